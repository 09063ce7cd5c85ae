"""How the values that a test states change the bounds which the oracle gives."""

from dataclasses import replace

import numpy as np

from tosa_harness.tosa.bounds import Bound, outside
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned


def for_one_op(bounds: list[Bound], stated: Tensor, dtype: DType) -> list[Bound]:
    """Keep the op's rule, around the stated values wherever those are not right by it."""
    if dtype.is_float and bounds[0].above is not None:
        astray = _astray(bounds[0], stated, dtype)
        bounds = [_pinned(bound, stated, astray) for bound in bounds]
    return _moved(bounds, stated, dtype)


def for_a_graph(carried: Bound, stated: Tensor, dtype: DType) -> list[Bound]:
    """Stated integers hold exactly, and so do floats where the carried bound says nothing."""
    if not dtype.is_float:
        return [Bound("exact", stated)]
    return for_one_op([_pinned(carried, stated, carried.loose)], stated, dtype)


def _moved(bounds: list[Bound], stated: Tensor, dtype: DType) -> list[Bound]:
    """Move bounds onto the values that a test states, wherever they would not allow those.

    Where they do, the stated value is one right answer among others, and the bound stays.
    """
    moved = outside(bounds[0], stated, dtype)
    if not moved.any():
        return bounds

    stated = unsigned(stated) if bounds[0].unsigned else stated

    def narrow(error: Tensor | float | None) -> Tensor | None:
        return None if error is None else np.where(moved & ~np.isfinite(error), 0.0, error)

    return [
        replace(
            bound,
            expected=np.where(moved, stated.astype(bound.expected.dtype), bound.expected),
            above=narrow(bound.above),
            below=narrow(bound.below),
        )
        for bound in bounds
    ]


def _pinned(bound: Bound, stated: Tensor, where: Tensor) -> Bound:
    """Allow only the stated values in these elements."""
    if bound.above is None or not np.any(where):
        return bound
    return replace(
        bound,
        rule=f"{bound.rule}, or where that says nothing, the stated value",
        expected=np.where(where, stated.astype(np.float64), bound.expected),
        above=np.where(where, 0, bound.above),
        below=None if bound.below is None else np.where(where, 0, bound.below),
    )


def _astray(bound: Bound, stated: Tensor, dtype: DType) -> Tensor:
    """Mark stated floats that are wrong, though a loose bound or an overflow would hide it."""
    right = round_to(dtype, bound.expected).astype(np.float64)
    with np.errstate(invalid="ignore"):
        written = stated.astype(np.float64)
        near = np.isfinite(right) & (np.abs(written - right) <= np.maximum(np.abs(right), 1))
    same = (written == right) | np.isnan(written) & np.isnan(right)
    overflows = ~np.isfinite(right) & outside(bound, stated, dtype)
    return overflows | bound.loose & ~near & ~same
