"""Sliding windows, as slices: which inputs each kernel position carries to which outputs."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tosa_harness.tosa.types import Tensor

_UNFOLDED_AT_ONCE = 1 << 16
Tap = tuple[tuple[int, ...], tuple[slice, ...], tuple[slice, ...]]


def taps(
    sizes: Sequence[int],
    counts: Sequence[int],
    kernel: Sequence[int],
    before: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
) -> Iterator[Tap]:
    """Yield each kernel position with the inputs that it reads and the windows that it serves.

    There are `counts` windows over `sizes` inputs. The slices skip the batch dimension, and never
    touch padding, so that an infinite weight meets no zero there.
    """
    axes = map(_taps_along, sizes, counts, kernel, before, stride, dilation)
    for combination in product(*axes):
        position, read, served = zip(*combination, strict=True)
        yield position, (slice(None), *read), (slice(None), *served)


def _taps_along(
    size: int, count: int, kernel: int, before: int, stride: int, dilation: int
) -> Iterator[tuple[int, slice, slice]]:
    for position in range(kernel):
        offset = position * dilation - before
        first, last = max(0, -(offset // stride)), min(count - 1, (size - 1 - offset) // stride)
        if first <= last:
            read = slice(first * stride + offset, last * stride + offset + 1, stride)
            yield position, read, slice(first, last + 1)


def unfolded(
    planes: Tensor,
    kernel: Sequence[int],
    counts: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
) -> Iterator[tuple[tuple[int | slice, ...], Tensor]]:
    """Yield blocks of windows that fit in the cache: their place, and a view of their inputs.

    `planes` is padded, with shape [channel, batch, *sizes]. A view is [channel, *kernel, *block].
    """
    channel, batch, *steps = planes.strides
    inner, outer = (np.multiply(steps, factors).tolist() for factors in (dilation, stride))
    places, window = (planes.shape[1], *counts), (len(planes), *kernel)
    view = as_strided(planes, (*window, *places), (channel, *inner, batch, *outer))
    most = max(_UNFOLDED_AT_ONCE // math.prod(window), 64)
    axis = next(a for a in range(len(places)) if math.prod(places[a + 1 :]) <= most)
    run = most // math.prod(places[axis + 1 :])
    for *leading, start in product(*map(range, places[:axis]), range(0, places[axis], run)):
        place: tuple[Any, ...] = (*leading, slice(start, start + run))
        yield place, view[(slice(None),) * len(window) + place]
