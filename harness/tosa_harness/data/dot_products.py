"""Data for operators that add up many terms: no sum overflows, and errors can still show.

`generator.py` uses this to *draw* (fill with values) the operands of every operator whose precision
rule is a `DotProduct`. The rule's `Terms` say how long a sum is and where its terms lie. From that
follows how large each factor may be, and the values of the specification's test sets. An operand
named `bias` is added to each sum.
"""

import math
from typing import Any

import numpy as np

from tosa_harness.data.codes import as_blocks
from tosa_harness.data.test_sets import BIAS_PARAMETER, TEST_SETS, Place, test_set_values
from tosa_harness.tosa.data_constraints.operand import GeneratedOperand
from tosa_harness.tosa.microscaling import split
from tosa_harness.tosa.precision import Terms
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import Shape, Tensor

_LARGEST_UNDER_GLOBAL_BOUND = 4.0
"""The largest float factor for an operator whose attribute `local_bound` is false.

The allowed error then grows with the largest input, so one huge input would let any result pass.
"""
_FEW_TERMS = 4
"""In a longer sum, infinities and NaNs among the edge values would reach nearly every result."""
_LARGEST_INTEGER_SUM = 1 << 62
"""Ranges are worked out in fp64, whose rounding must not carry a sum past the end of i64."""
_USUAL_INTEGER_BIAS = (-(1 << 14), 1 << 14)


def draw_dot_product(call: Call, terms: Terms) -> None:
    """Draw the factors and the bias of a call whose operands are `GeneratedOperand`s."""
    operands: dict[str, GeneratedOperand] = call.op.by_operand(call.operands)
    given: list[Any] = list(operands.values())
    factors, bias = [given[position] for position in terms.positions], operands.get("bias")
    if not terms.has_scales:
        return _draw_terms(call, terms, factors, bias)
    # Values and scales are drawn as one block-scaled tensor, and then parted.
    pairs = [(given[position], given[position + 1]) for position in terms.positions]
    blocks = [as_blocks(*pair) for pair in pairs]
    _draw_terms(call, terms, list(blocks), bias)
    for joined, (values, scales) in zip(blocks, pairs, strict=True):
        values.array, scales.array = split(joined.dtype, joined.draw())


def _draw_terms(
    call: Call, terms: Terms, factors: list[GeneratedOperand], bias: GeneratedOperand | None
) -> None:
    given_zero_points = [
        int(call.arguments[one.name].values[0]) for one in call.op.operands if one.is_zero_point
    ]
    # One zero point for each factor. An operator may have none, or a further one for its output.
    zero_points = [*given_zero_points, *[0] * len(factors)][: len(factors)]
    if call.types.output.is_float:
        _fill_test_sets(call, terms, factors, bias)
    # A bias that is given takes its part of the sum first. Any other counts as one more term.
    largest_sum = _largest_sum(call, terms)
    if bias and bias.has_fixed_range:
        largest_sum -= bias.max_distance()
    count = terms.length + bool(bias and not bias.has_fixed_range)
    _draw_factors(call, terms, factors, zero_points, max(largest_sum, 0) / count)
    if bias:
        distances = (one.max_distance(zp) for one, zp in zip(factors, zero_points, strict=True))
        _draw_bias(bias, terms.length * math.prod(distances), largest_sum)


def _largest_sum(call: Call, terms: Terms) -> float:
    output = call.types.output
    accumulator = call.types.acc or output
    # Without weights only the accumulator limits the sum, which an average then scales down.
    largest = min(accumulator.max, output.max) if terms.has_weights else accumulator.max
    # A float sum keeps a tenth of the range spare for its rounding errors.
    return 0.9 * largest if output.is_float else min(largest, _LARGEST_INTEGER_SUM)


def _draw_factors(
    call: Call,
    terms: Terms,
    factors: list[GeneratedOperand],
    zero_points: list[int],
    largest_term: float,
) -> None:
    """Draw each factor near enough to its zero point that no term exceeds `largest_term`."""
    # An operator that lacks this attribute, such as MATMUL, bounds each sum by its own terms.
    has_local_bound = call.attrs.get("local_bound", True)
    for index, (factor, zero_point) in enumerate(zip(factors, zero_points, strict=True)):
        distance = largest_term
        if terms.has_weights:
            # With weights there are exactly two factors, so `1 - index` is the other one.
            other = factors[1 - index]
            other_distance = other.max_distance(zero_points[1 - index])
            if not (other.has_fixed_range or other.is_drawn):  # then each takes an equal part
                other_distance = min(other_distance, math.sqrt(largest_term))
            distance /= max(other_distance, 1)
        if call.types.output.is_float and not (has_local_bound or factor.has_fixed_range):
            distance = min(distance, _LARGEST_UNDER_GLOBAL_BOUND)
        # Without a local bound, one infinity or NaN would lift the bound on every result. With one,
        # they go where the test's kind of data is about them, or where sums are short.
        allows_specials = has_local_bound and (
            factor.kind in ("specials", "windows") or terms.length <= _FEW_TERMS
        )
        factor.draw(
            (zero_point - distance, zero_point + distance),
            infinities=allows_specials and not factor.is_extreme,
            nans=allows_specials,
        )


def _draw_bias(bias: GeneratedOperand, used: float, largest_sum: float) -> None:
    """Draw the bias within what the terms, which add up to `used` at most, leave of the sum."""
    spare, usual = largest_sum - used, None
    if bias.dtype.is_float:  # a bias far above the terms would hide their errors
        spare = min(max(spare, 0), max(used, _LARGEST_UNDER_GLOBAL_BOUND))
    else:
        usual = _USUAL_INTEGER_BIAS
    bias.draw((-spare, spare), usual, infinities=False, nans=False)


def _fill_test_sets(
    call: Call, terms: Terms, factors: list[GeneratedOperand], bias: GeneratedOperand | None
) -> None:
    """Give its values to each operand that asks for one of the specification's test sets."""

    def fill(operand: GeneratedOperand, parameter: int, first: int, kernel: Shape) -> None:
        if operand.kind in TEST_SETS and not operand.is_drawn:
            place = Place(parameter, first, _term_numbers(operand.shape, kernel))
            types = [factor.dtype.access_type for factor in factors], call.types.output
            operand.overwrite(test_set_values(TEST_SETS[operand.kind], terms.length, place, *types))

    for index, (factor, kernel) in enumerate(zip(factors, terms.kernels, strict=True)):
        if terms.has_weights:
            fill(factor, index, 0, kernel)
        else:  # the operands are parts of one input, and follow each other in its sequence
            fill(factor, 0, index * math.prod(factor.shape), kernel)
    if bias:
        fill(bias, BIAS_PARAMETER, 0, bias.shape)


def _term_numbers(shape: Shape, kernel: Shape) -> Tensor:
    """Say, for each element of an operand, which term of its sums that element is."""
    indices = np.indices(shape, sparse=True)
    return np.asarray(np.ravel_multi_index(indices, kernel, mode="wrap"))
