"""The needs of reductions, of ops that index or resample, and of loops."""

import math

import numpy as np

from tosa_harness.data.needs import need
from tosa_harness.tosa.record import Call


@need("reduce_all", "reduce_any")
def _undecided(call: Call) -> None:
    """With even odds, every long row would give the same answer."""
    operand = call.input
    if operand.kind == "random":
        neutral = operand.rng.random(operand.shape) < 0.5 ** (1 / operand.shape[call.axis])
        operand.put(neutral == (call.op.name == "reduce_all"))


@need("reduce_product")
def _normal_products(call: Call) -> None:
    """Draw the factors towards 1, until a product of any of them, in any order, stays normal."""
    operand = call.input
    if not operand.dtype.is_float:
        return
    operand.draw(infinities=not operand.is_extreme)
    if operand.shape[call.axis] <= 2 and not operand.is_extreme:
        return  # there is no product on the way to the result
    values = operand.values
    ordinary = np.isfinite(values) & (values != 0)
    exponents = np.log2(np.abs(np.where(ordinary, values, 1)))
    up, down = (np.maximum(e, 0).sum(call.axis, keepdims=True) for e in (exponents, -exponents))
    room = -math.log2(operand.dtype.normal_min) - 2
    shrink = room / np.maximum(np.maximum(up, down), room)
    operand.put(np.copysign(np.exp2(exponents * shrink), values), ordinary & (shrink < 1))


@need("gather")
def _indices(call: Call) -> None:
    call.indices.draw((0, call.values.shape[1] - 1))


@need("scatter")
def _distinct_indices(call: Call) -> None:
    indices, rows = call.indices, call.values_in.shape[1]
    indices.draw((0, rows - 1))
    allowed = np.arange(max(indices.bounds[0], 0), min(indices.bounds[1] + 1, rows))
    batches = indices.values
    for batch in batches if indices.kind and len(allowed) >= indices.shape[1] else ():
        repeated = np.ones(len(batch), bool)
        repeated[np.unique(batch, return_index=True)[1]] = False
        unused = np.setdiff1d(allowed, batch)
        batch[repeated] = indices.rng.choice(unused, repeated.sum(), replace=False)
    indices.put(batches)


@need("resize")
def _level(call: Call) -> None:
    """The bound is a share of the largest input."""
    if call.input.dtype.is_float and not call.input.chosen:
        call.input.draw((-4, 4), infinities=False, nans=False)


@need("while_loop")
def _few_turns(call: Call) -> None:
    """Any integer may be the counter or its limit."""
    for operand in call.input_list:
        operand.draw(usual=None if operand.dtype.is_float else (0, 6))
