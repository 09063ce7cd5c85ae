"""Float dot products computed as hardware computes them, for the backends in legal.py.

The oracle sums in fp64 and rounds once. Here every product and every partial sum is rounded to the
operator's accumulator type, in a chosen order. Each operator is first rewritten as a batch of
matrix products, so that an order is written once and serves them all.
"""

import math
from functools import reduce

import numpy as np


def in_order(left, right, indices):
    """Sum the terms of `left @ right` that have these indices, one after another."""
    total = np.zeros((len(left), left.shape[1], right.shape[2]), left.dtype)
    term = np.empty_like(total)
    for index in indices:
        total += np.multiply(left[:, :, index, None], right[:, None, index], out=term)
    return total


def sequential(left, right):
    return in_order(left, right, range(left.shape[2]))


def reversed_order(left, right):
    return in_order(left, right, reversed(range(left.shape[2])))


def pairwise(left, right):
    """Sum each half of the terms in this same way, and add the two sums."""
    half = left.shape[2] // 2
    if not half:
        return left * right
    total = pairwise(left[:, :, :half], right[:, :half])
    total += pairwise(left[:, :, half:], right[:, half:])
    return total


def blocked(left, right):
    """Leave an f32 sum to BLAS, and sum an f16 one in blocks of 32 terms."""
    if left.dtype == np.float32:
        return left @ right
    indices = range(left.shape[2])
    blocks = (in_order(left, right, indices[start : start + 32]) for start in indices[::32])
    return reduce(np.add, blocks)


def accumulator(call):
    """Return the numpy type in which a call sums. MATMUL names none, and sums in its result's."""
    return (call.types.acc or call.types.output).numpy


def _patches(image, places):
    """Gather the windows of an [N, *sizes, C] image, as [N, *counts, *kernel, C].

    `places` has a [count, kernel] array of input positions for each axis. A position outside the
    image reads zero.
    """
    rank = len(places)
    padded = np.pad(image, [(0, 0), *[(0, 1)] * rank, (0, 0)])
    index = []
    for axis, (positions, size) in enumerate(zip(places, image.shape[1:-1], strict=True)):
        shape = [1] * 2 * rank
        shape[axis], shape[rank + axis] = positions.shape
        index.append(
            np.where((positions >= 0) & (positions < size), positions, size).reshape(shape)
        )
    return padded[:, *index]


def _window_places(call, kernel):
    dilation = call.attrs.get("dilation", (1, 1))
    axes = zip(
        call.declared[0].shape[1:-1], call.stride, call.pad[::2], kernel, dilation, strict=True
    )
    return [
        np.arange(count)[:, None] * step - before + np.arange(extent) * gap
        for count, step, before, extent, gap in axes
    ]


def _dense(patches, weight, order):
    filters = np.ascontiguousarray(weight.reshape(len(weight), -1).T)
    return order(patches.reshape(1, -1, len(filters)), filters[None])


def _convolution(call, order):
    places = _window_places(call, call.weight.shape[1:-1])
    return _dense(_patches(call.input, places), call.weight, order)


def _transposed_convolution(call, order):
    sizes, kernel = call.declared[0].shape[1:3], call.weight.shape[1:3]
    places = []
    for size, before, extent, step in zip(
        sizes, call.out_pad[::2], kernel, call.stride, strict=True
    ):
        whole, rest = np.divmod(np.arange(size)[:, None] - before - np.arange(extent), step)
        places.append(np.where(rest == 0, whole, -1))
    return _dense(_patches(call.input, places), call.weight, order)


def _depthwise_convolution(call, order):
    *kernel, channels, multiplier = call.weight.shape
    patches = _patches(call.input, _window_places(call, kernel))
    left = patches.reshape(-1, math.prod(kernel), channels).transpose(2, 0, 1)
    right = call.weight.reshape(-1, channels, multiplier).swapaxes(0, 1)
    return order(left, right).swapaxes(0, 1)


def _sum_along(values, axis, order):
    rows = np.moveaxis(values, axis, -1).reshape(1, -1, values.shape[axis])
    return order(rows, np.ones((1, rows.shape[2], 1), rows.dtype))


def _average_pool(call, order):
    places, length = _window_places(call, call.kernel), math.prod(call.kernel)
    batches, height, width, channels = shape = call.declared[0].shape
    patches = _patches(call.input, places).reshape(batches, height, width, length, channels)
    inside = _patches(np.ones((1, *call.input.shape[1:3], 1), bool), places)
    totals = _sum_along(patches, 3, order).reshape(shape)
    return (totals / inside.sum((3, 4))).astype(totals.dtype)


SUMS = {
    "matmul": lambda call, order: order(call.A, call.B),
    "conv2d": _convolution,
    "conv3d": _convolution,
    "transpose_conv2d": _transposed_convolution,
    "depthwise_conv2d": _depthwise_convolution,
    "avg_pool2d": _average_pool,
    "reduce_sum": lambda call, order: _sum_along(call.input, call.axis, order),
}
"""For each operator, its sums without the bias, given operands in the accumulator's type."""

# The three matrices of F(2x2, 3x3): Lavin and Gray, "Fast Algorithms for Convolutional Neural
# Networks", 2015.
_INPUT_TRANSFORM = [[1, 0, -1, 0], [0, 1, 1, 0], [0, -1, 1, 0], [0, 1, 0, -1]]
_FILTER_TRANSFORM = [[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]]
_OUTPUT_TRANSFORM = [[1, 1, 1, 0], [0, 1, -1, -1]]


def _transformed(matrix, tiles):
    """Apply a matrix along each of the first two axes, in the type of `tiles`."""
    for _ in range(2):
        rows = [sum(by * part for by, part in zip(row, tiles, strict=True) if by) for row in matrix]
        tiles = np.stack(rows, axis=1)
    return tiles


def winograd(call, order):
    """Compute the sums of a 3x3 CONV2D of unit stride and dilation, two by two outputs a tile."""
    batches, height, width, outputs = call.declared[0].shape
    places = [
        np.arange(0, size, 2)[:, None] - before + np.arange(4)
        for size, before in zip((height, width), call.pad[::2], strict=True)
    ]
    down, across = map(len, places)
    tiles = _transformed(_INPUT_TRANSFORM, _patches(call.input, places).transpose(3, 4, 0, 1, 2, 5))
    filters = _transformed(_FILTER_TRANSFORM, call.weight.transpose(1, 2, 3, 0))
    inputs = call.input.shape[3]
    sums = order(tiles.reshape(16, -1, inputs), filters.reshape(16, inputs, outputs))
    sums = _transformed(_OUTPUT_TRANSFORM, sums.reshape(4, 4, batches, down, across, outputs))
    image = sums.transpose(2, 3, 0, 4, 1, 5).reshape(batches, 2 * down, 2 * across, outputs)
    return image[:, :height, :width]
