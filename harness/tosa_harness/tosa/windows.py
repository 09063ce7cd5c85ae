"""Sliding windows over numpy arrays, for our own convolutions and pools in `operators/`.

A loop over every output would be too slow in Python. `taps` loops over the kernel's positions
instead, with one slice of the input for each. `unfolded` lays many windows side by side, so that
one matrix product computes them all.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from operator import add, mul
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tosa_harness.tosa.types import Tensor

_UNFOLDED_AT_ONCE = 1 << 17
"""How many elements are unfolded in one step, so that they stay in the processor's cache."""
Tap = tuple[tuple[int, ...], tuple[slice, ...], tuple[slice, ...]]
"""A kernel position, the slice of inputs that it reads, and that of outputs that it adds to."""


def taps(
    sizes: Sequence[int],
    counts: Sequence[int],
    kernel: Sequence[int],
    before: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
) -> Iterator[Tap]:
    """Yield a `Tap` for each kernel position that reads any input.

    Along each spatial axis there are `counts` windows over `sizes` inputs, after a padding of
    `before`. The slices take the whole batch axis. They never touch padding, so that an infinite
    weight is not multiplied by a zero there.
    """
    axes = map(_taps_along, sizes, counts, kernel, before, stride, dilation)
    for combination in product(*axes):
        position, read, served = zip(*combination, strict=True)
        yield position, (slice(None), *read), (slice(None), *served)


def _taps_along(
    size: int, count: int, kernel: int, before: int, stride: int, dilation: int
) -> Iterator[tuple[int, slice, slice]]:
    """Along one axis, yield each kernel position with its slices of inputs and of outputs."""
    for position in range(kernel):
        # Output `i` reads input `i * stride + offset`. `first` and `last` are the outputs between
        # which that input exists.
        offset = position * dilation - before
        first, last = max(0, -(offset // stride)), min(count - 1, (size - 1 - offset) // stride)
        if first <= last:
            read = slice(first * stride + offset, last * stride + offset + 1, stride)
            yield position, read, slice(first, last + 1)


def with_zeros_around(image: Tensor, pad: Sequence[int]) -> Tensor:
    """Pad the spatial axes of [batch, *sizes, channel], in a fraction of `np.pad`'s time."""
    before, ends = pad[::2], list(map(add, pad[::2], image.shape[1:-1]))
    padded = np.empty((len(image), *map(add, ends, pad[1::2]), image.shape[-1]), image.dtype)
    padded[:, *map(slice, before, ends)] = image
    for axis, (start, end) in enumerate(zip(before, ends, strict=True), 1):
        along = padded.swapaxes(0, axis)
        along[:start] = along[end:] = 0
    return padded


def unfolded(
    image: Tensor,
    kernel: Sequence[int],
    counts: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
) -> Iterator[tuple[tuple[int | slice, ...], Tensor]]:
    """Yield the windows a block at a time: the block's index in the output, and its inputs.

    `image` is the padded input, with shape [batch, *sizes, channel]. A block's inputs are a view of
    shape [*block, *kernel, channel]. No block is larger than the first.
    """
    batch, *steps, channel = image.strides
    # The strides in bytes from one kernel position to the next, and from window to window.
    inner, outer = (list(map(mul, steps, factors)) for factors in (dilation, stride))
    places, window = (len(image), *counts), (*kernel, image.shape[-1])
    view = as_strided(image, (*places, *window), (batch, *outer, *inner, channel))
    # A matrix product reads all the weights for each block, so large windows get larger blocks.
    fitting = _UNFOLDED_AT_ONCE // math.prod(window)
    most = max(fitting, min(16 * fitting, 256), 64)
    # Blocks are cut along the first axis after which `most` windows hold all the rest. Each takes
    # `run` indices of that axis, and one of each axis before it.
    axis = next(a for a in range(len(places)) if math.prod(places[a + 1 :]) <= most)
    run = most // math.prod(places[axis + 1 :])
    for *leading, start in product(*map(range, places[:axis]), range(0, places[axis], run)):
        place: tuple[Any, ...] = (*leading, slice(start, start + run))
        yield place, view[place]
