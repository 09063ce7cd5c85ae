"""How much error rounding gives: in one elementwise result, and in a dot product.

The specification bounds a dot product by its worst case, in which every rounding errs the same
way. Real roundings mostly cancel, so `dot_product_deviation` estimates the usual error instead.
All values here are in fp64, and all functions expect numpy's warnings to be switched off.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from tosa_harness.tosa.bounds import Bound, ulp
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.pieces import in_pieces
from tosa_harness.tosa.precision import Ulps, with_overflows
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Shape, Tensor

BY_ROUNDING = "what rounding explains"
"""The name of each rule that is the harness's own estimate of rounding error starts so."""
_TERMS_OF_A_CHANNEL = 9
"""How many terms of a convolution can meet its largest input: those of one 3x3 kernel."""
_COMPARED_ELEMENTS = 1 << 16
"""About how many elements of an operand are sampled to see how often its values repeat."""


def is_correctly_rounded(bound: Bound, dtype: DType) -> bool:
    """Say whether a rule allows a float result no more than rounding to nearest, as ADD's does."""
    # Only a dot product's bound has `ksb`, its number of roundings. `reach` is the allowed error.
    if not dtype.is_float or bound.ksb is not None:
        return False
    return not np.any(bound.reach > ulp(dtype, np.asarray(bound.expected, np.float64)) / 2)


def only_rounds(call: Call) -> bool:
    """Say whether a call's rule is half a ULP of a float, whatever its operands are."""
    rule = call.op.precision.rule
    if not isinstance(rule, Ulps) or rule.special_values:
        return False
    return call.types.output.is_float and rule.count_for(call) == 0.5


def onto_grid(values: Tensor, dtype: DType, to_whole: Callable[[Tensor], Tensor]) -> Tensor:
    """Round to a float type's precision, in the direction of `to_whole`. Nothing overflows."""
    step = ulp(dtype, values)
    return np.where(step > 0, to_whole(values / step) * step, values)


def is_representable(values: Tensor, dtype: DType) -> Tensor:
    """Mark the values that need no rounding to fit a float type's precision."""
    return onto_grid(values, dtype, np.rint) == values


def with_local_bound(call: Call) -> Call:
    """Make a dot product's `magnitude` count each input as it is, and not as the largest one.

    `magnitude` is the operator's function that sums its terms with each one positive. `local_bound`
    is the TOSA attribute that chooses between those two ways.
    """
    if call.attrs.get("local_bound", True):
        return call
    return replace(call, attrs={**call.attrs, "local_bound": True})


def is_float_dot_product(call: Call) -> bool:
    return call.op.precision.length is not None and call.types.output.is_float


def dot_product_deviation(evaluation: Evaluation) -> list[Tensor]:
    """Estimate the standard deviation of each element's error, for each result of a dot product.

    The estimate is for the least accurate of the usual methods, which adds one term after another
    in the accumulator's type. It is infinite where a partial sum may overflow that type.
    """
    call = evaluation.call
    result_type = call.types.output
    accumulator = call.types.acc or result_type
    formula = partial(_deviation, accumulator, result_type)
    pairs = zip(evaluation.unrounded, _terms_of(call, accumulator), strict=True)
    return [in_pieces(formula, np.float64, result, *terms) for result, terms in pairs]


def deviation_of_sum(call: Call, terms: Tensor) -> float:
    """Return the standard deviation of one sum's error, from the partial sums that it really has.

    It is for adding the terms one by one, from whichever end gives the larger error.
    """
    terms = terms[terms != 0]
    partial_sums = max(np.square(one.cumsum()).sum() for one in (terms, terms[::-1]))
    return _rounding_unit(call.types.acc or call.types.output) * math.sqrt(partial_sums)


def _deviation(accumulator: DType, result_type: DType, result: Tensor, *fields: Any) -> Tensor:
    """Estimate each element's deviation from its result and the `fields` of its `_Terms`."""
    terms, unit = _Terms(*fields), _rounding_unit(accumulator)
    squares, count, squared_result = terms.squares, np.float64(terms.nonzero), np.square(result)
    # Roundings err the same way where terms repeat, and where they vanish beside the sum.
    vanishing = np.minimum(without_nan(count * unit**2 * squared_result / squares), 1) ** 2
    correlation = 1 + count * np.maximum(terms.repetition, vanishing)
    # Each addition errs in proportion to its partial sum, whose mean square has three parts: a
    # random walk that ends at the result, a straight line to it, and room for sorted data.
    partial_sums = squares / 6 + squared_result * correlation / 3 + terms.sortable**2 / 24
    all_squares = squares + terms.at_largest * terms.mixed_share
    # About four more roundings go into each term, as for a twiddle or a Winograd transform.
    variance = unit**2 * (count * partial_sums + 4 * all_squares)
    # The terms and the result may each be rounded once to the result's type.
    variance += _rounding_unit(result_type) ** 2 * (squares + squared_result)
    # A subnormal term or partial sum may be flushed, which loses half the smallest normal.
    variance += count * np.minimum((accumulator.normal_min / 2) ** 2, all_squares)
    may_overflow = np.maximum(terms.at_largest, np.square(terms.magnitude)) > accumulator.max**2
    is_unbounded = may_overflow | np.isnan(variance)
    deviation = np.sqrt(variance)
    return np.where(is_unbounded, np.inf, deviation) if is_unbounded.any() else deviation


def without_nan(values: Tensor) -> Tensor:
    """Do what `np.nan_to_num` does, but quickly where there is nothing to replace."""
    return values if np.isfinite(values).all() else np.nan_to_num(values)


class _Terms(NamedTuple):
    """What is known of the terms behind each element of one result of a dot product."""

    nonzero: Tensor
    """How many are not zero. Adding a zero rounds nothing."""
    squares: Tensor
    """The sum of their squares."""
    sortable: Tensor
    """The sum of their magnitudes if they may come sorted, so that all partial sums grow one way.
    It is 0 for an operator with weights, which are taken to be in no such order."""
    at_largest: Tensor
    """The sum of their squares if every input were the largest. It is 0 with `local_bound`."""
    mixed_share: float
    """The share of `at_largest` that stands for terms which are not its own, and which a method
    such as Winograd's may add and then take away again."""
    repetition: float
    """The chance that two terms are the same number."""
    magnitude: Tensor
    """The sum of their magnitudes, or 0 if that is known not to overflow and is not `sortable`."""


def _terms_of(call: Call, accumulator: DType) -> list[_Terms]:
    """Measure the terms of each result, by running the operator on changed operands."""
    precision = call.op.precision
    assert precision.length and precision.magnitude
    length, sum_terms = precision.length(call), precision.magnitude
    call = call.on([with_overflows(call, *each) for each in enumerate(call.operands)])

    def changed(change: Callable[[Tensor], Tensor]) -> Call:
        pairs = zip(call.operands, call.op.operands, strict=True)
        return call.on([one if operand.is_shape else change(one) for one, operand in pairs])

    def sums(change: Callable[[Tensor], Tensor]) -> list[Tensor]:
        return sum_terms(with_local_bound(changed(change)))

    squared = changed(np.square)
    squares = sum_terms(with_local_bound(squared))
    zeros = [np.zeros(())] * len(squares)
    pairs = zip(call.operands, call.op.operands, strict=True)
    data = [values for values, operand in pairs if not operand.constant]
    # With no weights, the data operands have one shape and a result each, as a complex FFT's do.
    has_weights = len({values.shape for values in data}) > 1 or len(data) > len(squares)
    # The sum of n magnitudes is at most the root of n times their squares, which spares the sum.
    is_safe = all(length * one.max() <= accumulator.max**2 for one in squares)
    magnitudes = zeros if has_weights and is_safe else sums(np.abs)
    if has_weights:
        # f32 is quicker, and counts exactly up to 2^24.
        counter = np.float32 if length < 1 << 23 else np.float64
        counts = sums(lambda values: (values != 0).astype(counter))
    else:
        counts = [np.array(float(length))] * len(squares)
        # A mean divides its terms, which squaring the operands does not account for.
        squares = [np.minimum(one, m**2) for one, m in zip(squares, magnitudes, strict=True)]
    # Without `local_bound`, the operator's `magnitude` counts every input as the largest one.
    largest = zeros if with_local_bound(call) is call else sum_terms(squared)
    repetition = _repetition(data[:2] if has_weights else data[:1], length)
    return [
        _Terms(
            nonzero=count,
            squares=own,
            sortable=zeros[0] if has_weights else magnitude,
            at_largest=at_largest,
            mixed_share=min(_TERMS_OF_A_CHANNEL / length, 1),
            repetition=repetition,
            magnitude=magnitude,
        )
        for count, own, magnitude, at_largest in zip(
            counts, squares, magnitudes, largest, strict=True
        )
    ]


def _rounding_unit(dtype: DType) -> float:
    """Return the standard deviation of one rounding's relative error: about 0.21 ULP at 1."""
    return 0.21 * 2.0**-dtype.fraction_bits


def _repetition(factors: list[Tensor], terms: int) -> float:
    """Estimate the chance that two terms of one sum are the same number, other than zero."""
    chance = 1.0
    for factor in factors:
        chance *= max((_repetition_along(factor, axis) for axis in range(factor.ndim)), default=1)
        if chance * terms < 0.1:  # too small to matter, so spare the larger operands
            return 0.0
    return chance


def _repetition_along(tensor: Tensor, axis: int) -> float:
    """Estimate the chance that two nonzero elements are equal, if only their `axis` differs."""
    length = tensor.shape[axis]
    if length == 1:
        return float(tensor.size == 1)
    a, b = map(tensor.ravel().take, _sampled_pairs(tensor.shape, axis))
    nonzero = (a != 0) & (b != 0)
    return np.count_nonzero(nonzero & (a == b)) / max(np.count_nonzero(nonzero), 1)


@lru_cache(maxsize=32)
def _sampled_pairs(shape: Shape, axis: int) -> tuple[Tensor, Tensor]:
    """Return the flat indices of random pairs of elements that differ only in their `axis`."""
    random = np.random.default_rng(0)
    count, length = min(math.prod(shape), _COMPARED_ELEMENTS), shape[axis]
    first = [random.integers(size, size=count) for size in shape]
    second = [*first]
    second[axis] = (first[axis] + random.integers(1, length, count)) % length
    return np.ravel_multi_index(first, shape), np.ravel_multi_index(second, shape)
