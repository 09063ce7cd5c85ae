"""Arithmetic on shapes and loop ranges, which kernel templates do on the host as they render.

A kernel template is a jinja2 file that writes the compute shader for a TOSA operator. `shipped`
gives every template the functions `collapse`, `dot` and `pieces`.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

LOOP_BUDGET = 16_384
"""The most loop iterations in one dispatch. Mesa 22 silently ends loops after 65,535 in all."""


class Axis(NamedTuple):
    """An axis of a traversal: how many steps it has, and how many elements each step moves by."""

    size: int
    stride: int


def collapse(shape: Sequence[int], strides: Sequence[int]) -> list[Axis]:
    """Describe the same strided traversal with as few axes as possible, the innermost first.

    An axis merges with the one inside it if its stride carries on where that one ends, and an axis
    of size 1 is dropped. The shape (2, 3, 4) with strides (12, 4, 1) gives one `Axis(24, 1)`.
    """
    axes: list[Axis] = []
    for size, stride in zip(reversed(shape), reversed(strides), strict=True):
        if axes and stride == axes[-1].size * axes[-1].stride:
            axes[-1] = Axis(axes[-1].size * size, axes[-1].stride)
        elif size > 1:
            axes.append(Axis(size, stride))
    return axes or [Axis(1, 1)]


def dot(first: Sequence[int], second: Sequence[int]) -> int:
    """Return the sum of pairwise products, such as an offset from an index and strides."""
    return sum(map(math.prod, zip(first, second, strict=True)))


def pieces(outer: int, inner: int) -> Iterator[tuple[range, range]]:
    """Cut two nested loops of these lengths into pairs of ranges, each within `LOOP_BUDGET`.

    Running the pieces one after another keeps the order of the iterations.
    """
    return product(_cut(outer, max(LOOP_BUDGET // inner, 1)), _cut(inner, LOOP_BUDGET))


def _cut(length: int, step: int) -> list[range]:
    return [range(begin, min(begin + step, length)) for begin in range(0, length, step)]
