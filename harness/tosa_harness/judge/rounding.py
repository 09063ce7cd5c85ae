"""How much error rounding gives: in one elementwise result, and in a dot product.

The specification bounds a dot product by its worst case, in which every rounding errs the same
way. Real roundings mostly cancel, so `dot_product_deviation` estimates the usual error instead.
All values here are in fp64, and all functions expect numpy's warnings to be switched off.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tosa_harness.tosa.bounds import Bound, ulp
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor

BY_ROUNDING = "what rounding explains"
"""The name of each rule that is the harness's own estimate of rounding error starts so."""
_COMPARED_ELEMENTS = 1 << 16
"""About how many elements of an operand are sampled to see how often its values repeat."""


def is_correctly_rounded(bound: Bound, dtype: DType) -> bool:
    """Say whether a rule allows a float result no more than rounding to nearest, as ADD's does."""
    # Only a dot product's bound has `ksb`, its number of roundings. `reach` is the allowed error.
    if not dtype.is_float or bound.ksb is not None:
        return False
    return not np.any(bound.reach > ulp(dtype, np.asarray(bound.expected, np.float64)) / 2)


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
    call, precision = evaluation.call, evaluation.call.op.precision
    assert precision.length and precision.magnitude
    terms, result_type = precision.length(call), call.types.output
    accumulator = call.types.acc or result_type
    is_data = [not operand.constant for operand in call.op.operands]
    data = [operand for operand, kept in zip(call.operands, is_data, strict=True) if kept]

    # An operator's `magnitude` sums its terms, so on squared operands it sums their squares.
    squared = call.on([np.square(operand) for operand in call.operands])
    squares = precision.magnitude(with_local_bound(squared))
    # Without `local_bound`, a method such as Winograd's may mix the largest input into any result.
    mixed_in = [np.zeros(())] * len(squares)
    if with_local_bound(squared) is not squared:
        mixed_in = precision.magnitude(squared)
    # An operator that has no weights may get sorted data, whose partial sums all grow one way. Its
    # data operands all have one shape, and it has a result for each, as a complex FFT does.
    has_weights = len({operand.shape for operand in data}) > 1 or len(data) > len(squares)
    magnitudes = [np.zeros(())] * len(squares)
    if not has_weights:
        magnitudes = precision.magnitude(with_local_bound(call.on(list(map(abs, call.operands)))))
        # A mean divides its terms, which squaring the operands does not account for.
        squares = [
            np.minimum(one, np.square(m)) for one, m in zip(squares, magnitudes, strict=True)
        ]
    repeats = _repetition(data[:2] if has_weights else data[:1], terms)

    found = []
    for result, square, mixed, magnitude in zip(
        evaluation.unrounded, squares, mixed_in, magnitudes, strict=True
    ):
        squared_result, unit = np.square(result), _rounding_unit(accumulator)
        # Roundings err the same way where terms repeat, and where they vanish beside the sum.
        vanishing = np.minimum(np.nan_to_num(terms * unit**2 * squared_result / square), 1) ** 2
        correlation = 1 + terms * np.maximum(repeats, vanishing)
        # Each addition errs in proportion to its partial sum, whose mean square has three parts: a
        # random walk that ends at the result, a straight line to it, and room for sorted data.
        partial_sums = square / 6 + squared_result * correlation / 3 + np.square(magnitude) / 24
        # About four more roundings go into each term, as for a twiddle or a Winograd transform.
        variance = unit**2 * (terms * partial_sums + 4 * (square + mixed))
        # The terms and the result may each be rounded once to the result's type.
        variance += _rounding_unit(result_type) ** 2 * (square + squared_result)
        # A subnormal term or partial sum may be flushed, which loses half the smallest normal.
        variance += terms * np.minimum((accumulator.normal_min / 2) ** 2, square + mixed)
        overflows = np.maximum(terms * square, mixed) > accumulator.max**2
        found.append(np.where(overflows | np.isnan(variance), np.inf, np.sqrt(variance)))
    return found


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
    random = np.random.default_rng(0)
    count = min(tensor.size, _COMPARED_ELEMENTS)
    first = [random.integers(size, size=count) for size in tensor.shape]
    second = [*first]
    second[axis] = (first[axis] + random.integers(1, length, count)) % length
    a, b = tensor[tuple(first)], tensor[tuple(second)]
    nonzero = (a != 0) & (b != 0)
    return np.count_nonzero(nonzero & (a == b)) / max(np.count_nonzero(nonzero), 1)
