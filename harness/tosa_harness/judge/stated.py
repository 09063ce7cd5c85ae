"""How the values that a test states, with `expect`, change the bounds that the oracle gives.

A stated value is rounded like any other right answer, so a backend need not match its bits. Where
a bound allows the stated value, the bound stays. Elsewhere it moves onto the stated value, so that
a wrong `expect` fails. Where a bound is too wide to check anything, the stated value is required.

The *oracle* is the harness's own numpy version of each operator. A `Bound` allows the errors
`above` and `below` its `expected` values, or asks for their very bits if `above` is None. Its
`loose` elements are those whose allowed error is about as large as they are.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tosa_harness.judge.spread import SpreadBound
from tosa_harness.tosa.bounds import Bound, outside, same_number
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned


def for_one_op(bounds: list[Bound], stated: Tensor, dtype: DType) -> list[Bound]:
    """Adapt one operator's alternative bounds, the first of which is for unflushed operands."""
    if dtype.is_float and bounds[0].above is not None:
        hidden = _wrong_but_hidden(bounds[0], stated, dtype)
        bounds = [_requiring(bound, stated, hidden) for bound in bounds]
    return _moved(bounds, stated, dtype)


def for_joint_rule(
    alternatives: list[Sequence[Bound]], stated: list[Tensor]
) -> list[Sequence[Bound]]:
    """Keep the bounds of a `JointRule` if it allows the stated results, or else ask for those."""
    joint = alternatives[0][0].joint
    assert joint
    pairs = zip(joint.bounds_given(stated), stated, strict=True)
    if all(np.array_equal(unsigned(bound.expected), unsigned(one)) for bound, one in pairs):
        return alternatives
    return [[Bound("exact", one) for one in stated]]


def for_worst_case(bound: Bound, stated: Tensor, dtype: DType) -> Bound:
    """Adapt a graph's bound by interval arithmetic. Stated integers must be met exactly."""
    return _moved([bound], stated, dtype)[0] if dtype.is_float else Bound("exact", stated)


def for_spread(bound: SpreadBound, stated: Tensor, dtype: DType) -> SpreadBound:
    """Adapt a graph's bound by the spread of noisy runs.

    An integer, or an element whose bound is loose, must equal the stated value. Any other keeps its
    allowed error (`reach`), around the stated value if the bound did not allow that. `also`, the
    infinities and NaNs that some runs gave, no longer applies where the bound moves.
    """
    with np.errstate(all="ignore"):
        values = stated.astype(np.float64)
        is_required = bound.loose | (not dtype.is_float)
        moves = is_required | outside(bound, stated, dtype)
        return replace(
            bound,
            expected=np.where(moves, values, bound.expected),
            above=np.where(is_required, 0, bound.reach),
            also=tuple(np.where(moves, values, other) for other in bound.also),
        )


def _moved(bounds: list[Bound], stated: Tensor, dtype: DType) -> list[Bound]:
    """Move bounds onto the stated values, wherever the first bound does not allow those."""
    moved = outside(bounds[0], stated, dtype)
    if not moved.any():
        return bounds

    stated = unsigned(stated) if bounds[0].unsigned else stated

    # An infinite error would accept anything around the stated value too, so it becomes none.
    def finite(error: Tensor | float | None) -> Tensor | None:
        return None if error is None else np.where(moved & ~np.isfinite(error), 0.0, error)

    return [
        replace(
            bound,
            expected=np.where(moved, stated.astype(bound.expected.dtype), bound.expected),
            above=finite(bound.above),
            below=finite(bound.below),
        )
        for bound in bounds
    ]


def _requiring(bound: Bound, stated: Tensor, where: Tensor) -> Bound:
    """Allow only the stated values in the marked elements."""
    if bound.above is None or not np.any(where):
        return bound
    return replace(
        bound,
        rule=f"{bound.rule}, or where that says nothing, the stated value",
        expected=np.where(where, stated.astype(np.float64), bound.expected),
        above=np.where(where, 0, bound.above),
        below=None if bound.below is None else np.where(where, 0, bound.below),
    )


def _wrong_but_hidden(bound: Bound, stated: Tensor, dtype: DType) -> Tensor:
    """Mark stated floats that are wrong, though a loose bound or an overflow would hide it."""
    right = round_to(dtype, bound.expected).astype(np.float64)
    with np.errstate(invalid="ignore"):
        written = stated.astype(np.float64)
        # A loose bound cannot say whether a stated value is right, so it counts as wrong if it is
        # off by more than the right value's size, and by more than 1.
        near = np.isfinite(right) & (np.abs(written - right) <= np.maximum(np.abs(right), 1))
    overflows = ~np.isfinite(right) & outside(bound, stated, dtype)
    return overflows | bound.loose & ~near & ~same_number(written, right)
