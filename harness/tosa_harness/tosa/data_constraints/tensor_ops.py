"""The data constraints of reductions, of operators that index or resample, and of loops.

A *data constraint* is a function that an operator's definition names, and that the data generator
calls with the operator's `Call`. The call's operands are then `GeneratedOperand`s (see
`operand.py`), which the function *draws* (fills with values) or adjusts. Its docstring states what
holds afterwards.
"""

import math

import numpy as np

from tosa_harness.tosa.record import Call


def _mostly(call: Call, usual: bool) -> None:
    """Give about half of the rows along the reduced axis only the `usual` value.

    With even odds for each element, every long row would reduce to the same result.
    """
    operand = call.input
    if operand.kind == "random":
        # With these odds for each element, a whole row is usual with a chance of one half.
        is_usual = operand.rng.random(operand.shape) < 0.5 ** (1 / operand.shape[call.axis])
        operand.overwrite(is_usual == usual)


def mostly_true(call: Call) -> None:
    """About half of the random rows are all true, so REDUCE_ALL gives both results."""
    _mostly(call, usual=True)


def mostly_false(call: Call) -> None:
    """About half of the random rows are all false, so REDUCE_ANY gives both results."""
    _mostly(call, usual=False)


def products_stay_normal(call: Call) -> None:
    """A product of any of a row's factors, in any order, neither overflows nor is subnormal.

    The factors are moved towards 1 until that holds.
    """
    operand = call.input
    if not operand.dtype.is_float:
        return
    operand.draw(infinities=not operand.is_extreme)
    if operand.shape[call.axis] <= 2 and not operand.is_extreme:
        return  # there is no product on the way to the result
    values = operand.values
    ordinary = np.isfinite(values) & (values != 0)
    # The largest partial product takes all the factors above 1, and the smallest all those below.
    # `up` and `down` are the sizes of those two products' exponents.
    exponents = np.log2(np.abs(np.where(ordinary, values, 1)))
    up, down = (np.maximum(e, 0).sum(call.axis, keepdims=True) for e in (exponents, -exponents))
    # How far a product's exponent may move either way, with two to spare for rounding.
    room = -math.log2(operand.dtype.normal_min) - 2
    shrink = room / np.maximum(np.maximum(up, down), room)
    operand.overwrite(np.copysign(np.exp2(exponents * shrink), values), ordinary & (shrink < 1))


def valid_indices(call: Call) -> None:
    """Every index names a row of the values."""
    call.indices.draw((0, call.values.shape[1] - 1))


def valid_runs(call: Call) -> None:
    """Every index names a row of the values that has `row_count` rows from it to the end."""
    call.indices.draw((0, max(call.values.shape[1] - int(call.row_count.values[0]), 0)))


def distinct_indices(call: Call) -> None:
    """Every index names a row of the values, and no batch names a row twice."""
    indices, rows = call.indices, call.values_in.shape[1]
    indices.draw((0, rows - 1))
    allowed = np.arange(max(indices.value_range[0], 0), min(indices.value_range[1] + 1, rows))
    batches = indices.values
    # Only generated indices are changed, and only if there are enough rows for them to differ.
    for batch in batches if indices.kind and len(allowed) >= indices.shape[1] else ():
        repeated = np.ones(len(batch), bool)
        repeated[np.unique(batch, return_index=True)[1]] = False
        unused = np.setdiff1d(allowed, batch)
        batch[repeated] = indices.rng.choice(unused, repeated.sum(), replace=False)
    indices.overwrite(batches)


def no_huge_inputs(call: Call) -> None:
    """Floats are small and finite where the allowed error is a share of the largest input.

    Integers that are blended stay small enough for the result's type, even outside the profiles.
    """
    if call.input.dtype.is_float:
        if not (call.input.has_fixed_range or call.op.precision.rule.is_exact(call)):
            call.input.draw((-4, 4), infinities=False, nans=False)
    elif call.mode == "BILINEAR":
        # The weights of a blend add up to the product of the scale's two numerators.
        total_weight = math.prod(call.scale.values[::2].tolist())
        largest = call.types.output.max // total_weight
        call.input.draw((-largest, largest))


def few_iterations(call: Call) -> None:
    """Random integers are small, as any of them may be the loop's counter or its limit."""
    for operand in call.input_list:
        operand.draw(usual=None if operand.dtype.is_float else (0, 6))
