"""Computing matrix products and convolutions, for the records in `operators/contraction.py`.

For speed, sums go through BLAS. Integers are converted to a float type that holds every sum
exactly, and stay in int64 where there is none. Products use `@` and never `np.dot`, which gives 0
for a NaN times a matrix of one zero.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tosa_harness.tosa.accumulator import (
    exact_type,
    require_running_sums,
    window_products,
    without_overflow,
)
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.record import require, require_within
from tosa_harness.tosa.shapes import check_at_least, windows
from tosa_harness.tosa.types import DType, Shape, Tensor
from tosa_harness.tosa.windows import taps, unfolded, with_zeros_around


def sum_products(
    factors: Sequence[tuple[Tensor, Tensor]],
    length: int,
    sums: Callable[[Tensor, Tensor], Tensor],
    terms: Callable[..., Tensor],
    types: Mode,
) -> Tensor:
    """Apply `sums` to two factors, each given with the zero point to subtract from it.

    Each sum has at most `length` terms. `terms` takes the two factors and a result's index, and
    lists that result's terms in the pseudocode's order, for the check on integer overflow.
    """
    output, accumulator = types.output, types.acc or types.output
    if output.is_float:
        return sums(*(factor for factor, _ in factors))
    pairs = [(factor, int(zero_point[0])) for factor, zero_point in factors]
    largest_term = 1
    for factor, zero_point in pairs:
        low, high = int(factor.min()) - zero_point, int(factor.max()) - zero_point
        fits = accumulator.min <= low and high <= accumulator.max
        require(fits, f"an operand less its zero point overflows {accumulator}")
        largest_term *= max(-low, high, 1)
    largest = length * largest_term
    # f32 holds every integer below 2^24, and fp64 every one below 2^53.
    fast: Any = np.float32 if largest < 1 << 24 else np.float64 if largest < 1 << 53 else np.int64
    a, b = (np.subtract(factor, zero_point, dtype=fast) for factor, zero_point in pairs)
    totals = sums(a, b)
    # Only if the largest possible sum does not fit must the sums be checked term by term. That
    # check picks its candidates from the sums and their magnitudes, which may be rounded but must
    # not have wrapped, and then adds up their exact terms.
    if largest > accumulator.max:
        rounded = [factor.astype(np.float64) for factor in (a, b)]
        unwrapped = totals if largest <= DType.I64.max else sums(*rounded)
        exact = [factor.astype(exact_type(largest_term)) for factor in (a, b)]
        magnitudes = sums(*map(np.abs, rounded))
        require_running_sums(unwrapped, magnitudes, partial(terms, *exact), accumulator)
    if output.bits < accumulator.bits:
        require_within(totals, output.min, output.max, f"the sum overflows {output}")
    return totals.astype(output.numpy)


def add_bias(totals: Tensor, bias: Tensor, dtype: DType) -> Tensor:
    if dtype.is_float:
        # A whole row of biases makes numpy's inner loop longer than one pixel's channels.
        rows = totals.reshape(*totals.shape[:-2], -1)
        rows += np.tile(bias, rows.shape[-1] // len(bias))
        return rows.reshape(totals.shape)
    return without_overflow(np.add, totals, bias, dtype)


def matrix_product(A: Tensor, B: Tensor, A_zp: Tensor, B_zp: Tensor, types: Mode) -> Tensor:
    """Multiply the matrices that lie in the last two axes. The axes before them broadcast."""
    return sum_products([(A, A_zp), (B, B_zp)], A.shape[-1], np.matmul, product_terms, types)


def product_terms(a: Tensor, b: Tensor, *index: int) -> Tensor:
    """List the products that make up one element of a matrix product."""
    *batch, row, column = index
    rows, columns = np.broadcast_arrays(a[..., row, :], b[..., column])
    return rows[*batch] * columns[*batch]


def window_positions(
    input: Tensor, kernel: Shape, pad: Sequence[int], stride: Shape, dilation: Shape
) -> Shape:
    """Count the outputs along each spatial axis."""
    check_at_least("dilation", dilation, 1)
    extents = [(size - 1) * step + 1 for size, step in zip(kernel, dilation, strict=True)]
    return windows(input.shape[1:-1], extents, pad, stride)


def _convolve(
    input: Tensor, weight: Tensor, pad: Sequence[int], stride: Shape, dilation: Shape
) -> Tensor:
    """Convolve groups of channels, by a weight of shape [*kernel, group, input, output].

    There is one group, or else each group has one input.
    """
    *kernel, groups, inputs, outputs = weight.shape
    counts = window_positions(input, tuple(kernel), pad, stride, dilation)
    shape, sizes = (len(input), *counts, groups, outputs), input.shape[1:-1]
    padded = [size + a + b for size, a, b in zip(sizes, pad[::2], pad[1::2], strict=True)]
    # Products over a padded copy are fastest, if the copy is small or not much larger than the
    # input.
    is_compact = math.prod(padded) <= max(4 * math.prod(sizes), 4096)
    if is_compact and (not any(pad) or np.isfinite(weight).all()):
        image = with_zeros_around(input, pad) if any(pad) else input
        total = np.empty(shape, input.dtype)
        blocks = ((total[at], one) for at, one in unfolded(image, kernel, counts, stride, dilation))
        (_sum_dense if groups == 1 else _sum_depthwise)(blocks, weight)
    else:
        # A padded copy would be mostly zeros, or would make a NaN of a weight that is not finite.
        # So go by kernel position: `read` is the inputs under it, and `served` their outputs.
        total = np.zeros(shape, input.dtype)
        for position, read, served in taps(sizes, counts, kernel, pad[::2], stride, dilation):
            values = input[read].reshape(-1, groups, inputs).swapaxes(0, 1)
            total[served] += (values @ weight[position]).swapaxes(0, 1).reshape(total[served].shape)
    return total.reshape(len(input), *counts, -1)


def _sum_dense(blocks: Iterable[tuple[Tensor, Tensor]], weight: Tensor) -> None:
    """Fill each block of outputs from its windows, by one matrix product."""
    matrix = weight.reshape(-1, weight.shape[-1])
    for total, patches in blocks:
        np.matmul(patches.reshape(-1, len(matrix)), matrix, out=total.reshape(-1, matrix.shape[1]))


def _sum_depthwise(blocks: Iterable[tuple[Tensor, Tensor]], weight: Tensor) -> None:
    """Fill each block of outputs from its windows, where no sum runs over the channels.

    A row's columns and channels become one long axis, along which numpy's loops are quick.
    """
    height, width, _, _, multiplier = weight.shape
    tiled = None
    for total, patches in blocks:
        if tiled is None:
            tiled = np.tile(weight.reshape(height, width, -1), total.shape[-3])
        length = math.prod(total.shape[-3:])
        values = np.moveaxis(patches, (-3, -2), (0, 1))
        values = values.repeat(multiplier, -1) if multiplier > 1 else values
        rows = values.reshape(height, width, -1, length)
        np.einsum("ijrx,ijx->rx", rows, tiled[..., :length], out=total.reshape(-1, length))


def convolution(
    factors: Sequence[tuple[Tensor, Tensor]],
    pad: Sequence[int],
    stride: Shape,
    dilation: Shape,
    types: Mode,
) -> Tensor:
    """Convolve without a bias. The factors are the input and a weight as `_convolve` takes it."""
    *kernel, _, inputs, _ = factors[1][0].shape
    terms = partial(window_terms, pad, stride, dilation)
    sums = partial(_convolve, pad=pad, stride=stride, dilation=dilation)
    return sum_products(factors, math.prod(kernel) * inputs, sums, terms, types)


def window_terms(
    pad: Sequence[int],
    stride: Shape,
    dilation: Shape,
    input: Tensor,
    weight: Tensor,
    batch: int,
    *index: int,
) -> Tensor:
    """List the products that make up the output at one index. `weight` is as `_convolve`'s."""
    *kernel, _, inputs, outputs = weight.shape
    group, output = divmod(index[-1], outputs)
    along = zip(index[:-1], stride, pad[::2], kernel, dilation, strict=True)
    places = [at * step - before + np.arange(k) * gap for at, step, before, k, gap in along]
    image = input[batch, ..., group * inputs : (group + 1) * inputs]
    return window_products(image, weight[..., group, :, output], places)


def transposed_window_terms(
    out_pad: Sequence[int], stride: Shape, input: Tensor, weight: Tensor, batch: int, *index: int
) -> Tensor:
    """List the products that make up a transposed convolution's output at one index."""
    along = zip(index[:-1], out_pad[::2], weight.shape[1:-1], stride, strict=True)
    steps = [np.divmod(at - before - np.arange(k), step) for at, before, k, step in along]
    # A kernel position that falls between two inputs reads none, which -1 marks.
    places = [np.where(rest == 0, whole, -1) for whole, rest in steps]
    return window_products(input[batch], weight[index[-1]], places)


def group_per_channel(weight: Tensor) -> Tensor:
    """Turn a depthwise weight, [*kernel, channel, multiplier], into the form `_convolve` takes."""
    return weight[..., None, :]


def one_group(weight: Tensor) -> Tensor:
    """Turn a weight of shape [output, *kernel, input] into the form that `_convolve` takes."""
    return np.moveaxis(weight, 0, -1)[..., None, :, :]
