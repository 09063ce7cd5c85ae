"""What a precision rule allows for one result tensor, and the test of actual values against it.

An operator's *precision rule* is the specification's limit on its error. Given the operands, the
rule yields a `Bound` for each result: the values that each element may have. `outside` marks the
elements of a backend's result that break the bound, and `failed_statistic` applies the checks that
the specification makes over a whole tensor of dot products. A `Tolerance` is a bound that a user
states, either in place of the rule or to widen it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from tosa_harness.tosa.microscaling import scales_of, values_of
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned

MIN_DOT_PRODUCTS = 1000
"""The specification's checks of bias and variance apply from this many dot products up."""


class DotProductLimits(NamedTuple):
    """The specification's ABS_BOUND and VARIANCE_ERROR_BOUND.

    Their unit of error is half an ULP of the sum of the terms' magnitudes, roughly.
    """

    error: int
    variance: float


class JointRule(Protocol):
    """A rule under which what one element may be depends on what a backend gave for others."""

    def bounds_given(self, results: Sequence[Tensor]) -> "list[Bound]":
        """Return a bound for each of a node's results, knowing all that the backend gave."""

    def sample(self, random: np.random.Generator) -> list[Tensor]:
        """Draw results that err about as far as the rule allows."""


@dataclass(frozen=True)
class Bound:
    """The values that each element of a tensor may have: a range around an expected value.

    A float may also be an infinity where the range passes its type's largest value, and a zero
    where the range reaches a subnormal value of that sign, which a backend may flush to zero. See
    `allows_overflow_and_flush` for the exceptions.
    """

    rule: str
    """The rule's name, which failure messages quote after "the rule is"."""
    expected: Tensor
    """In the element type if the rule is exact. Otherwise in fp64, or for wide integers int64."""
    above: Tensor | float | None = None
    """How far above `expected` a value may lie. None asks for its bits, or any NaN for a NaN."""
    below: Tensor | float | None = None
    """How far below `expected` a value may lie. None means as far as `above`."""
    signed: Tensor | np.bool_ | None = None
    """Marks the elements in which a zero must have the sign of the expected value."""
    ksb: int | None = None
    """For a dot product, the specification's `ksb`: the number of roundings in one sum."""
    dot_product_limits: DotProductLimits | None = None
    """For a dot product, how many units of error `above` is, and the limit on their variance."""
    dot_products: int = 0
    """How many dot products the specification counts, where that is more than the elements."""
    unsigned: bool = False
    """Whether the limits are for the bits read as an unsigned integer."""
    also: tuple[Tensor, ...] = ()
    """More tensors, in fp64, whose elements are right too, though they lie outside the range."""
    widened: "tuple[Bound, Tensor] | None" = None
    """Where a tolerance widened this bound: the original, and the error tolerated per element."""
    joint: JointRule | None = None
    """The rule that takes this bound's place once all of a node's results are known."""
    excused: int = 0
    """How many elements a `JointRule` took from the backend unchecked, as it allows anything."""

    def limits(self) -> tuple[Tensor, Tensor]:
        """Return the lowest and the highest value that each element may have."""
        if self.above is None:
            return self.expected, self.expected
        below = self.above if self.below is None else self.below
        with np.errstate(invalid="ignore"):
            return self.expected - below, self.expected + self.above

    @property
    def allows_overflow_and_flush(self) -> bool:
        """Whether an infinity or a zero may stand for a value beyond the type's normal range.

        The specification's check of a dot product has no allowance of this kind.
        """
        return self.ksb is None

    @property
    def reach(self) -> Any:
        """The largest distance from `expected`, on either side, that each element may have."""
        if self.above is None:
            return 0.0
        return self.above if self.below is None else np.maximum(self.above, self.below)

    @property
    def free(self) -> Any:
        """Marks the elements that may have any value at all."""
        return False if self.above is None else ~np.isfinite(self.above) & ~np.isnan(self.expected)

    @property
    def loose(self) -> Any:
        """Marks the elements whose allowed error is above their own magnitude, and above 1.

        Such a bound accepts zero or the wrong sign as readily as the right value.
        """
        if np.max(reach := self.reach) <= 1:
            return False
        return self.free | (reach > np.maximum(np.abs(self.expected), 1))

    def constrained(self) -> int:
        """Count the elements that are not `loose`, and so are really checked."""
        return self.expected.size - self.excused - int(np.count_nonzero(self.loose))

    @property
    def is_inexact(self) -> bool:
        """Whether any element may differ from its expected value."""
        return any(error is not None and np.any(error) for error in (self.above, self.below))

    def numbers(self, tensor: Tensor) -> Tensor:
        """Convert expected or actual values to fp64, reading them as unsigned if the limits do."""
        as_bits = self.unsigned and tensor.dtype.kind == "i"
        return (unsigned(tensor) if as_bits else tensor).astype(np.float64)

    def errors(self, actual: Tensor) -> Tensor:
        """Return in fp64 how far each value lies above the expected one."""
        expected = self.expected
        if not actual.dtype == expected.dtype == np.int64:
            return self.numbers(actual) - self.numbers(expected)
        # fp64 would lose the low bits of the values, and int64 may not hold their difference.
        (high, low), (right_high, right_low) = (divmod(one, 1 << 32) for one in (actual, expected))
        return (high - right_high) * 2.0**32 + (low - right_low)

    def allowed_for(self, errors: Tensor) -> Tensor | float:
        """Return the size of error that each element may have, on the side on which it errs."""
        above = 0.0 if self.above is None else self.above
        return above if self.below is None else np.where(errors < 0, self.below, above)


@dataclass(frozen=True)
class Tolerance:
    """An error that a test or BUILD.yaml allows: absolute, relative and in ULPs. The parts add up.

    Only floats have a unit in the last place, so `ulp` allows an integer nothing. No part allows a
    bool, or the code of a coded type, to differ.
    """

    abs: float = 0.0
    rel: float = 0.0
    ulp: float = 0.0

    def __str__(self) -> str:
        return " + ".join(f"{value:g} {unit}" for unit, value in vars(self).items() if value) or "0"

    def around(self, expected: Tensor, dtype: DType) -> Tensor:
        """Return the error allowed at each expected value, which is in fp64."""
        if not _has_magnitude(dtype):
            return np.zeros(expected.shape)
        magnitude = np.where(np.isfinite(expected), np.abs(expected), 0)
        step = ulp(dtype, expected) if dtype.is_float else 0
        return self.abs + self.rel * magnitude + self.ulp * step

    def bound(self, expected: Tensor, dtype: DType) -> Bound:
        """Allow this error around stated values. Pass an unsigned array for an unsigned result."""
        exact = Bound("exact", expected, unsigned=expected.dtype.kind == "u")
        return replace(self.widen(exact, dtype), rule=f"the stated tolerance, {self}", signed=None)

    def widen(self, bound: Bound, dtype: DType) -> Bound:
        """Allow this error wherever it is larger than the bound's. All other checks stay."""
        expected, rule = bound.numbers(bound.expected), f"{bound.rule}, widened to {self}"
        if not _has_magnitude(dtype):
            return replace(bound, rule=rule)
        error = self.around(expected, dtype)
        # An exact bound compared bits, and so the signs of zeros. As a range it must ask for those
        # itself, though only where the tolerance adds no error.
        signed = np.True_ if bound.above is None and dtype.is_float else bound.signed
        return replace(
            bound,
            rule=rule,
            expected=bound.expected if bound.expected.dtype == np.int64 else expected,
            above=error if bound.above is None else np.maximum(error, bound.above),
            below=None if bound.below is None else np.maximum(error, bound.below),
            signed=None if signed is None else signed & (error == 0),
            widened=(bound, error),
        )


def _has_magnitude(dtype: DType) -> bool:
    """Say whether one element of an array can be near another, as a bool or a code cannot."""
    return dtype != "bool" and not dtype.is_coded


def binade(values: Tensor) -> Tensor:
    """Return the power of two at or below each fp64 magnitude, and infinity for a NaN."""
    return np.asarray(unsigned(np.asarray(values)) & np.uint64(0x7FF << 52)).view(np.float64)


def ulp(dtype: DType, values: Tensor) -> Tensor:
    """Return the unit in the last place at each fp64 value: 0 for zeros, infinities and NaNs."""
    power = binade(values)
    if power.size and power.min() >= dtype.normal_min and power.max() < np.inf:
        return np.multiply(power, 2.0**-dtype.fraction_bits, out=power)
    step = np.maximum(power, dtype.normal_min) * 2.0**-dtype.fraction_bits
    return np.where((power > 0) & (power < np.inf), step, 0.0)


def same_number(first: Tensor, second: Tensor) -> Tensor:
    """Mark the elements that are equal, or that are both NaN."""
    return (first == second) | np.isnan(first) & np.isnan(second)


def outside(bound: Bound, actual: Tensor, dtype: DType) -> Tensor:
    """Mark the elements that the bound does not allow."""
    with np.errstate(all="ignore"):
        if bound.above is None:
            return _differs(round_to(dtype, bound.expected), actual, dtype)
        if bound.expected.dtype == np.int64:  # its limits, in fp64, would lose the low bits
            errors = bound.errors(actual)
            return np.asarray(~(np.abs(errors) <= bound.allowed_for(errors)))
        values = bound.numbers(actual)
        low, high = bound.limits()
        wrong = np.asarray(~((low <= values) & (values <= high)))
        if wrong.any():
            # Excuse what is right though outside the range. NaN lies in no range, so it is among
            # these.
            wrong &= ~(bound.free | np.isnan(bound.expected) & np.isnan(values))
            if dtype.is_float and bound.allows_overflow_and_flush:
                wrong &= ~_overflows_or_flushes(low, high, values, dtype)
            for other in bound.also:
                wrong &= ~same_number(other, values)
        if bound.signed is not None:
            wrong |= (
                bound.signed & (values == 0) & (np.signbit(values) != np.signbit(bound.expected))
            )
        return wrong


def _differs(expected: Tensor, actual: Tensor, dtype: DType) -> Tensor:
    """Mark the elements whose bits differ. Any NaN stands for any other."""
    wrong = np.asarray(unsigned(expected) != unsigned(actual))
    if dtype.is_float and wrong.any():
        wrong &= ~(np.isnan(expected) & np.isnan(actual))
    if dtype.is_block_scaled and wrong.any():
        differ = _differs(values_of(dtype, expected), values_of(dtype, actual), dtype.value_type)
        return differ | (scales_of(expected) != scales_of(actual))
    return wrong


def _overflows_or_flushes(low: Tensor, high: Tensor, values: Tensor, dtype: DType) -> Tensor:
    """Mark the infinities and zeros that stand for values beyond the type's normal range."""
    too_high, too_low = high > dtype.max, low < dtype.min
    if not dtype.has_infinity:  # such a type overflows to NaN
        return np.isnan(values) & (too_high | too_low)
    allowed = (values == np.inf) & too_high | (values == -np.inf) & too_low
    if dtype.may_flush:
        # A flushed value keeps its sign, so the range must reach subnormals of the zero's sign.
        subnormal = (low < dtype.normal_min) & (high > -dtype.normal_min)
        allowed |= (values == 0) & subnormal & np.where(np.signbit(values), low < 0, high > 0)
    return allowed


def failed_statistic(bound: Bound, actual: Tensor, test_set: int | None) -> str:
    """Describe the check of bias or variance that a tensor of dot products fails, if any.

    The specification makes these checks only on its six sets of test data, of which `test_set` is
    the number. Of each error, only the part beyond what a tolerance allows is counted.
    """
    original, tolerated = bound.widened or (bound, 0.0)
    limits = bound.dot_product_limits
    if limits is None or original.above is None or test_set is None:
        return ""
    if max(actual.size, bound.dot_products) < MIN_DOT_PRODUCTS:
        return ""
    with np.errstate(all="ignore"):
        errors = actual.astype(np.float64) - bound.expected
        if bound.widened:
            errors -= np.clip(errors, -tolerated, tolerated)
        errors *= limits.error / original.above  # into the specification's units
    errors = errors[np.isfinite(errors)]
    # The factor 10 is the specification's, which limits the bias only on sets 3 to 5.
    variance = limits.variance * actual.size
    total, squares = abs(errors.sum()), np.dot(errors, errors)
    if test_set >= 3 and total > (limit := np.sqrt(10 * variance)):
        return f"the errors are biased: they sum to {total:.4g}, and {limit:.4g} is allowed"
    if squares > variance:
        return f"the squared errors sum to {squares:.4g}, and {variance:.4g} is allowed"
    return ""
