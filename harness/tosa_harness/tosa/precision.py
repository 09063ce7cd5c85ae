"""The kinds of precision rule in the specification.

Each operator's page ends in "Precision Requirements": how far a result may lie from the one that is
computed in fp64. A rule here is a frozen dataclass with that paragraph's numbers as its fields. The
oracle, our own numpy version of each operator, asks the rule for a `Bound` on each result (the
values that it may have), and an exporter reads the same fields to state the rule in another tool's
terms.

Every rule has the methods `bounds` and `is_exact` of `record.PrecisionRule`. The operators'
definitions use the lower-case names, such as `exact` and `ulps(0.5)`, which wrap a rule in a
`Precision`. Integer and bool results are exact under every rule here. The rules of CAST and RESCALE
serve no other operator, and are in `operators/conversion.py`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tosa_harness.tosa.block_precision import moved_blocks
from tosa_harness.tosa.bounds import Bound, DotProductLimits, ulp
from tosa_harness.tosa.record import Call, Precision
from tosa_harness.tosa.types import DType, Shape, Tensor, round_to


@dataclass(frozen=True)
class Exact:
    """The result must have the oracle's bits, but any NaN stands for a NaN."""

    def bounds(self, call: Call, results: list[Tensor]) -> list[Bound]:
        return [Bound("exact", result) for result in results]

    def is_exact(self, call: Call) -> bool:
        return True


exact = Precision(Exact(), operand_dtype=None)
bitwise = exact.propagating("unknown")
"""Exact, for an operator whose result can jump anywhere on a small change of an operand."""


class FloatRule(ABC):
    """A rule that bounds each float result by itself, and leaves the other results exact."""

    @abstractmethod
    def bound(self, call: Call, result: Tensor) -> Bound:
        """Give the values that are allowed around one float result."""

    def bounds(self, call: Call, results: list[Tensor]) -> list[Bound]:
        return [
            self.bound(call, result) if dtype and dtype.is_float else Bound("exact", result)
            for result, dtype in zip(results, call.types.outputs, strict=True)
        ]

    def is_exact(self, call: Call) -> bool:
        return not any(dtype and dtype.is_float for dtype in call.types.outputs)


@dataclass(frozen=True)
class Ordering(FloatRule):
    """Exact, for operators that compare. As -0 equals +0, a zero may have either sign.

    These operators' pages also allow a zero of either sign for each result that is subnormal.
    """

    def bound(self, call: Call, result: Tensor) -> Bound:
        dtype, expected = call.types.output, result.astype(np.float64)
        bound = Bound("exact, with either sign of zero", expected, 0.0)
        subnormal = (expected != 0) & (np.abs(expected) < dtype.normal_min)
        if dtype.may_flush and subnormal.any():
            return replace(bound, also=(np.where(subnormal, 0.0, expected),))
        return bound

    def is_exact(self, call: Call) -> bool:
        """Say yes even for floats, since the sign of a zero does not count."""
        return True


ordering = Precision(Ordering(), operand_dtype=np.float32)


@dataclass(frozen=True)
class Ulps(FloatRule):
    """The error may be `count` units in the last place of the result."""

    count: float
    special_values: bool = False
    """Whether the operator's page lists exact results for zeros and infinities."""
    by_type: Mapping[DType, float] = field(default_factory=dict)
    """The result types that have another count."""

    def count_for(self, call: Call) -> float:
        return self.by_type.get(call.types.output, self.count)

    def bound(self, call: Call, result: Tensor) -> Bound:
        count = self.count_for(call)
        bound = Bound(f"{count:g} ULP", result, count * ulp(call.types.output, result))
        return _exact_at_special_values(call, bound) if self.special_values else bound


def ulps(count: float, **fields: Any) -> Precision:
    """Allow an error of `count` units in the last place; see `Ulps`."""
    return Precision(Ulps(count, **fields))


def _exact_at_special_values(call: Call, bound: Bound) -> Bound:
    """Allow no error, and no other sign of zero, where the operand is a zero or an infinity."""
    special = (call.operands[0] == 0) | np.isinf(call.operands[0])
    if not special.any() or bound.above is None:
        return bound
    # `above` is the allowed error, and `signed` marks where a zero must have the expected sign.
    return replace(bound, above=np.where(special, 0.0, bound.above), signed=special)


def _absolute_bound(call: Call, result: Tensor, error: Tensor) -> Bound:
    return Bound(f"the error bound of {call.op.name.upper()}", result, error)


def abs_error_bound(
    dtype: DType, magnitude: Any, scale: Any, lower_bound: Any = 0, normal_divisor: int = 1
) -> Tensor:
    """Compute the specification's `calcAbsErrorBound`: `scale` ULPs of `magnitude`, roughly."""
    size = np.maximum(np.abs(magnitude), dtype.normal_min)
    error = 2.0 ** (-dtype.fraction_bits / normal_divisor) * np.maximum(size * scale, lower_bound)
    # An infinite scale on a magnitude of zero, as in `exp(-inf)`, allows no error.
    return np.where(np.isfinite(scale) | (magnitude != 0), error, 0.0)


def exp_error_base(dtype: DType) -> int:
    """Return the constant part of EXP's error scale, on which TANH and POW build too."""
    return 3 if dtype == "f32" else 1


@dataclass(frozen=True, kw_only=True)
class ScaledError(FloatRule):
    """The error of a function of one operand is bounded by `abs_error_bound`.

    The scale is `base_scale` of the element type plus `element_scale` of the operand. Results for
    zeros and infinities are exact, as each of these operators lists them on its page.
    """

    base_scale: Callable[[DType], float] = lambda dtype: 0
    element_scale: Callable[[Tensor], Any] = lambda operand: 0
    magnitude: Callable[[Tensor], Tensor] | None = None
    """What the error is relative to, given the operand. By default it is relative to the result."""
    lower_bound: float = 0
    """The least value of the magnitude times the scale; a parameter of `calcAbsErrorBound`."""
    normal_divisor: int = 1
    """Divides the number of fraction bits that must be right; a parameter of `calcAbsErrorBound`.
    """
    least_normals: float = 0
    """The error that is always allowed, in multiples of the type's smallest normal value."""

    def bound(self, call: Call, result: Tensor) -> Bound:
        dtype, operand = call.types.output, call.operands[0]
        magnitude = self.magnitude(operand) if self.magnitude else result
        scale = self.base_scale(dtype) + self.element_scale(operand)
        error = abs_error_bound(dtype, magnitude, scale, self.lower_bound, self.normal_divisor)
        if self.least_normals:
            error = np.maximum(error, self.least_normals * dtype.normal_min)
        return _exact_at_special_values(call, _absolute_bound(call, result, error))


def scaled_error(**fields: Any) -> Precision:
    return Precision(ScaledError(**fields))


@dataclass(frozen=True)
class RelativeToLargest(FloatRule):
    """The error may be a `share` of the largest input, or `ulps` ULPs of it if that is more."""

    share: float
    ulps: float
    unless: Callable[[Call], bool] = lambda call: False
    """Says whether a call must be exact instead."""

    def is_exact(self, call: Call) -> bool:
        is_exact = super().is_exact(call) or self.unless(call)
        return is_exact and not call.types.output.is_block_scaled

    def bounds(self, call: Call, results: list[Tensor]) -> list[Bound]:
        if call.types.output.is_block_scaled:
            return moved_blocks(call.types.output, *results)
        return super().bounds(call, results)

    def largest_input(self, call: Call) -> Any:
        return np.abs(call.operands[0].astype(np.float64, copy=False)).max()

    def bound(self, call: Call, result: Tensor) -> Bound:
        if self.unless(call):
            return Bound("exact", result, 0.0, signed=np.True_)
        largest = self.largest_input(call)
        in_ulps = abs_error_bound(call.types.output, largest, self.ulps)
        return _absolute_bound(call, result, np.maximum(in_ulps, largest * self.share))


def relative_to_largest(**fields: Any) -> Precision:
    return Precision(RelativeToLargest(**fields))


@dataclass(frozen=True)
class RoundedProduct(FloatRule):
    """The error of a product may be that of one rounding for each of its factors."""

    factors: Callable[[Call], int]
    """Gives the number of factors in one product."""

    def bound(self, call: Call, result: Tensor) -> Bound:
        dtype = call.types.output
        growth = np.power(1 + 2.0 ** (-dtype.fraction_bits - 1), self.factors(call)) - 1
        return _absolute_bound(call, result, np.maximum(np.abs(result), dtype.normal_min) * growth)


def rounded_product(factors: Callable[[Call], int]) -> Precision:
    return Precision(RoundedProduct(factors), "multilinear", magnitude=Call.evaluate)


@dataclass(frozen=True)
class ComputedError(FloatRule):
    """The error is a function of the call and its fp64 result, which fits no other kind of rule."""

    error: Callable[[Call, Tensor], Tensor]

    def bound(self, call: Call, result: Tensor) -> Bound:
        return _absolute_bound(call, result, self.error(call, result))


def error_bound(error: Callable[[Call, Tensor], Tensor]) -> Precision:
    return Precision(ComputedError(error))


@dataclass(frozen=True)
class Terms:
    """How the terms of a dot product's sums lie in its first operands.

    The precision rule needs the number of terms. The data generator also needs to know which term
    each element is, because the specification's test sets give some terms special values.
    """

    length: int
    """The number of terms in one sum, which the specification calls KS."""
    kernels: tuple[Shape, ...]
    """For each operand that holds terms, the extent of one sum along each of the operand's axes.

    An element's index, taken modulo these extents and flattened, is the number of its term. For
    MATMUL's `A` of shape [N, H, C] they are (1, 1, C).
    """
    has_weights: bool
    """Whether a term is the first operand times the second, not an element times a constant."""
    has_scales: bool = False
    """Whether each operand that holds terms is followed by one with the scales of its blocks."""

    @property
    def positions(self) -> range:
        """The positions of the operands that hold terms."""
        step = 1 + self.has_scales
        return range(0, step * len(self.kernels), step)


@dataclass(frozen=True)
class DotProduct:
    """The error may be two roundings for each term, relative to the sum of the terms' magnitudes.

    This is the specification's `tosa_reference_check_dotproduct`. An operand named `bias` counts
    as one more term. The draft allows more to some types: see `limits`.
    """

    terms: Callable[[Call], Terms]
    magnitude: Callable[[Call], list[Tensor]]
    """Gives the sums of magnitudes, for a call whose operands are already positive."""
    count: Callable[[Call], int]
    """Gives the number of dot products by the specification, if that is above the result's size."""
    terms_at: Callable[[Call], Callable[..., Tensor]] | None = None
    """Gives a function that takes an index of the result, and lists that float sum's terms.

    They are in the pseudocode's order. An operator with weights needs this, so that the judge can
    tell a sum whose partial sums are large by chance from one that errs too much.
    """

    def roundings(self, call: Call) -> int:
        """Return `ksb`: the number of terms, scaled down if the accumulator has bits to spare.

        `ksb` is the specification's name, and a bias that is not zero adds one to it.
        """
        dtype = call.types.output
        spare_bits = (call.types.acc or dtype).fraction_bits - dtype.fraction_bits
        has_bias = "bias" in call.arguments and bool(np.any(call.bias != 0))
        return math.ceil(self.terms(call).length / 2 ** (spare_bits / 2)) + has_bias

    def limits(self, call: Call) -> DotProductLimits:
        """Return the specification's limits on the errors, by the types of the factors.

        Its table names only the first factor's type. As Arm's tools do, we ask it of every factor.
        """
        ksb = self.roundings(call)
        factors = [call.operand_types[position].dtype for position in self.terms(call).positions]
        accumulator = call.types.acc or call.types.output
        if call.in_draft and accumulator == "f32" and all(map(_is_narrow, factors)):
            # Partial sums of up to 64 terms may be kept with 10 bits fewer.
            return DotProductLimits(
                2 * max(ksb, min(ksb, 64) << 10), 1.6 * max(ksb, min(ksb, 64) << 20)
            )
        # One product in f32 may be made of three in bf16.
        parts = 3 if call.in_draft and set(factors) == {"f32"} else 1
        return DotProductLimits(2 * parts * ksb, 1.6 * ksb)

    def bounds(self, call: Call, results: list[Tensor]) -> list[Bound]:
        if self.is_exact(call):
            return exact.bounds(call, results)
        limits = self.limits(call)
        # The specification counts each factor as at least the smallest normal value, which leaves
        # room for flushing. The constant operands are zero points, and stay as they are.
        positive = [
            values if operand.constant else _factor_magnitudes(call, index, values)
            for index, (values, operand) in enumerate(
                zip(call.operands, call.op.operands, strict=True)
            )
        ]
        return [
            Bound(
                "the dot-product bound",
                result,
                _dot_product_error(magnitude, limits.error, call.types.output),
                ksb=self.roundings(call),
                dot_product_limits=limits,
                dot_products=self.count(call),
            )
            for result, magnitude in zip(results, self.magnitude(call.on(positive)), strict=True)
        ]

    def is_exact(self, call: Call) -> bool:
        return not call.types.output.is_float


def _is_narrow(dtype: DType) -> bool:
    """Say whether a factor is of fp8, or of one of the microscaling types."""
    return dtype.value_type.bits <= DType.FP8E4M3.bits


def _factor_magnitudes(call: Call, index: int, values: Tensor) -> Tensor:
    """Raise magnitudes to the smallest normal value of their type, or in 1.0, of the first's."""
    dtype = call.operand_types[index if call.in_draft else 0].dtype
    return with_overflows(call, index, np.maximum(np.abs(values), dtype.normal_min))


def with_overflows(call: Call, index: int, values: Tensor) -> Tensor:
    """Make infinite the elements of a block-scaled factor that the accumulator cannot hold.

    The pseudocode scales each value in the accumulator's type, before it multiplies.
    """
    if not call.operand_types[index].dtype.is_block_scaled:
        return values
    return np.where(np.abs(values) > (call.types.acc or call.types.output).max, np.inf, values)


def dot_product(
    terms: Callable[[Call], Terms],
    magnitude: Callable[[Call], list[Tensor]] = Call.evaluate,
    count: Callable[[Call], int] = lambda call: 0,
    terms_at: Callable[[Call], Callable[..., Tensor]] | None = None,
) -> Precision:
    """Declare a dot product. It gets this rule, data that cannot overflow, and the test sets."""
    rule = DotProduct(terms, magnitude, count, terms_at)
    return Precision(rule, "multilinear", magnitude=magnitude, length=lambda c: terms(c).length)


def _dot_product_error(magnitude: Tensor, units: int, dtype: DType) -> Tensor:
    """Return the allowed error, which is infinite where the sum may overflow within its bound."""
    half_ulp = 2.0 ** (-1 - dtype.fraction_bits)
    error = np.maximum(magnitude * (units * half_ulp), units * dtype.normal_min)
    # A sum with all its allowed error is at most `worst` times its magnitude.
    worst = 1 + units * half_ulp
    if magnitude.max() * worst <= dtype.max:
        return error
    return np.where(np.isfinite(round_to(dtype, magnitude * worst)), error, np.inf)
