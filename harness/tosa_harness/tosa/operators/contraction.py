"""The records of MATMUL, MATMUL_T and the convolutions.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.

For speed, sums go through BLAS. Integers are converted to a float type that holds every sum
exactly, and stay in int64 where there is none. Products use `@` and never `np.dot`, which gives 0
for a NaN times a matrix of one zero.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Annotated, Any

import numpy as np

from tosa_harness.tosa import examples
from tosa_harness.tosa.accumulator import (
    exact_type,
    require_running_sums,
    window_products,
    without_overflow,
)
from tosa_harness.tosa.arguments import (
    AccType,
    ConstScalar,
    Matrices,
    Pad2d,
    Pad3d,
    Pair,
    Rank1,
    Rank3,
    Rank4,
    Rank5,
    Triple,
)
from tosa_harness.tosa.modes import BLOCK_SCALED, FP8, Mode, any_of, modes
from tosa_harness.tosa.precision import Terms, dot_product
from tosa_harness.tosa.record import (
    Call,
    LevelValues,
    cost_by_weight,
    error_if,
    operator,
    require,
    require_within,
)
from tosa_harness.tosa.shapes import check_at_least, check_zero_points, windows
from tosa_harness.tosa.types import DType, Shape, Tensor
from tosa_harness.tosa.versions import DRAFT, revised
from tosa_harness.tosa.windows import taps, unfolded, with_zeros_around

_CONV_MODES = modes(
    "in, weight, out, in, weight -> out by acc",
    *("i8,i8,i32,i32", "i8,i4,i32,i32", "i16,i8,i48,i48"),
    *("fp8e4m3,fp8e4m3,f16,f16", "fp8e5m2,fp8e5m2,f16,f16"),
    *("f16,f16,f16,f16", "f16,f16,f16,f32", "bf16,bf16,bf16,f32", "f32,f32,f32,f32"),
)
_NARROW = any_of(*FP8, *BLOCK_SCALED)
_MIXED_CONV_MODES = _CONV_MODES.in_draft(
    f"{_NARROW}|f16|bf16,{_NARROW}|f16|bf16,f16,bf16|f32",
    f"{_NARROW}|f16|bf16|f32,{_NARROW}|f16|bf16|f32,f32,f32",
    # Arm's tools have these too.
    f"{_NARROW}|f16,{_NARROW}|f16,f16,f16",
    f"{_NARROW}|bf16,{_NARROW}|bf16,bf16,bf16|f32",
    signature="in, weight, out, in.access_type, weight.access_type -> out by acc",
)


def _dot_products(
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


def _add_bias(totals: Tensor, bias: Tensor, dtype: DType) -> Tensor:
    if dtype.is_float:
        # A whole row of biases makes numpy's inner loop longer than one pixel's channels.
        rows = totals.reshape(*totals.shape[:-2], -1)
        rows += np.tile(bias, rows.shape[-1] // len(bias))
        return rows.reshape(totals.shape)
    return without_overflow(np.add, totals, bias, dtype)


def product_shape(call: Call, right: Shape) -> Shape:
    """Return the shape of `A` times matrices of the shape `right`, after the ERROR_IF checks.

    In the draft the batch axes broadcast, aligned at the last, as Arm's tools define it.
    """
    # This follows the specification's prose. The pseudocode of 1.0 has the condition inverted.
    check_zero_points(call)
    left = call.A.shape
    batches = list(zip_longest(reversed(left[:-2]), reversed(right[:-2]), fillvalue=1))
    fit = all(a == b or (call.in_draft and 1 in (a, b)) for a, b in batches)
    error_if(
        not fit or left[-1] != right[-2], f"A {list(left)} does not fit B {list(call.B.shape)}"
    )
    return (*map(max, reversed(batches)), left[-2], right[-1])


def matrix_product(A: Tensor, B: Tensor, A_zp: Tensor, B_zp: Tensor, types: Mode) -> Tensor:
    """Multiply the matrices that lie in the last two axes. The axes before them broadcast."""
    return _dot_products([(A, A_zp), (B, B_zp)], A.shape[-1], np.matmul, _product_terms, types)


def _product_terms(a: Tensor, b: Tensor, *index: int) -> Tensor:
    """List the products that make up one element of a matrix product."""
    *batch, row, column = index
    rows, columns = np.broadcast_arrays(a[..., row, :], b[..., column])
    return rows[*batch] * columns[*batch]


def _matmul_terms(call: Call) -> Terms:
    """Describe MATMUL's sums, which run along the last axis of A and the last but one of B."""
    *leading, depth = call.A.shape
    kernels = (*[1] * len(leading), depth), (*[1] * len(call.B.shape[:-2]), depth, 1)
    return Terms(depth, kernels, has_weights=True)


_Factor = Annotated[Tensor, revised(Rank3, in_draft=Matrices)]


@operator(
    modes=modes(
        "in, in, in, in -> out",
        *("i8,i32", "i16,i48", "fp8e4m3,f16", "fp8e5m2,f16"),
        *("f16,f16", "f16,f32", "bf16,f32", "f32,f32"),
    )
    .in_draft("fp8e4m3|fp8e5m2,f32")
    .in_draft("fp8e4m3,fp8e5m2,f16|f32", "fp8e5m2,fp8e4m3,f16|f32", signature="A, B, A, B -> out"),
    shape=lambda call: product_shape(call, call.B.shape),
    precision=dot_product(
        _matmul_terms, terms_at=lambda call, index: _product_terms(call.A, call.B, *index)
    ),
    cost=cost_by_weight,
    example=examples.square_product,
)
def matmul(A: _Factor, B: _Factor, A_zp: ConstScalar, B_zp: ConstScalar, *, types: Mode) -> Tensor:
    return matrix_product(A, B, A_zp, B_zp, types)


def _matmul_t_terms(call: Call) -> Terms:
    """Describe MATMUL_T's sums, which run along the last axis of both factors."""
    depth = call.A.shape[-1]
    kernels = tuple((*[1] * len(factor.shape[1:]), depth) for factor in (call.A, call.B))
    return Terms(depth, kernels, has_weights=True)


_BF16_OR_LESS = any_of(*FP8, "bf16", *BLOCK_SCALED)


@operator(
    since=DRAFT,
    modes=modes(
        "A, B, A.access_type, B.access_type -> out",
        *("i8,i8,i32", "i16,i16,i48", "f16,f16,f16"),
        f"{_BF16_OR_LESS},{_BF16_OR_LESS}|f16,bf16",
        f"f16,{_BF16_OR_LESS},bf16",
        f"{_BF16_OR_LESS}|f16|f32,{_BF16_OR_LESS}|f16|f32,f32@PRO-FP+DEDUCE-EXT",
    ),
    shape=lambda call: product_shape(call, call.B.mT.shape),
    precision=dot_product(
        _matmul_t_terms, terms_at=lambda call, index: _product_terms(call.A, call.B.mT, *index)
    ),
    cost=cost_by_weight,
    example=examples.transposed_product,
)
def matmul_t(
    A: Matrices, B: Matrices, A_zp: ConstScalar, B_zp: ConstScalar, *, types: Mode
) -> Tensor:
    return matrix_product(A, B.mT, A_zp, B_zp, types)


def _check_channels(call: Call, inputs: int, outputs: int) -> None:
    check_zero_points(call)
    given = call.input.shape[-1]
    error_if(given != inputs, f"input has {given} channels, and weight is for {inputs}")
    error_if(
        len(call.bias) not in (1, outputs), f"bias has {len(call.bias)} values, not {outputs} or 1"
    )


def _positions(
    input: Tensor, kernel: Shape, pad: Sequence[int], stride: Shape, dilation: Shape
) -> Shape:
    """Count the outputs along each spatial axis."""
    check_at_least("dilation", dilation, 1)
    extents = [(size - 1) * step + 1 for size, step in zip(kernel, dilation, strict=True)]
    return windows(input.shape[1:-1], extents, pad, stride)


def _conv_shape(call: Call) -> Shape:
    outputs, *kernel, inputs = call.weight.shape
    _check_channels(call, inputs, outputs)
    counts = _positions(call.input, tuple(kernel), call.pad, call.stride, call.dilation)
    return (len(call.input), *counts, outputs)


def _conv_magnitude(channel_axis: int | None) -> Callable[[Call], list[Tensor]]:
    """Make the function that gives a convolution's sums of magnitudes.

    Unless `local_bound` is set, every input counts as the largest one. `channel_axis` is the
    weight's axis of input channels over which a sum runs, which a depthwise convolution lacks.
    """

    def magnitude(call: Call) -> list[Tensor]:
        input, weight, *rest = call.operands
        if not call.local_bound:
            # With all inputs equal, one batch and one input channel stand for the others.
            channels = 1 if channel_axis else input.shape[-1]
            input = np.full((1, *input.shape[1:-1], channels), input.max())
            weight = weight.sum(channel_axis, keepdims=True) if channel_axis else weight
        [total] = call.on([input, weight, *rest]).evaluate()
        # An implementation may multiply a weight by the padding's zeros. So a weight that is not
        # finite leaves its whole output channel without a bound.
        finite = np.isfinite(weight)
        # `whole` marks the output channels whose weights are all finite.
        if not finite.all():
            whole = finite.reshape(len(weight), -1).all(1) if channel_axis else finite.all((0, 1))
            total[..., ~np.ravel(whole)] = np.inf
        return [total]

    return magnitude


def _conv_terms(call: Call) -> Terms:
    kernel = (1, *call.weight.shape[1:])
    return Terms(math.prod(kernel), (kernel, kernel), has_weights=True)


def _conv_terms_at(call: Call, index: tuple[int, ...]) -> Tensor:
    geometry = call.pad, call.stride, call.dilation
    return _window_terms(*geometry, call.input, _one_group(call.weight), *index)


_CONV_PRECISION = dot_product(
    _conv_terms, _conv_magnitude(channel_axis=-1), terms_at=_conv_terms_at
)


def _dilated_level_checks(call: Call, kernel: Shape) -> LevelValues:
    extents = (size * step for size, step in zip(kernel, call.dilation, strict=True))
    return {"MAX_KERNEL": (*extents, *call.pad), "MAX_STRIDE": call.stride}


def _conv_level_checks(call: Call) -> LevelValues:
    return _dilated_level_checks(call, call.weight.shape[1:-1])


def _convolve(
    input: Tensor, weight: Tensor, pad: Sequence[int], stride: Shape, dilation: Shape
) -> Tensor:
    """Convolve groups of channels, by a weight of shape [*kernel, group, input, output].

    There is one group, or else each group has one input.
    """
    *kernel, groups, inputs, outputs = weight.shape
    counts = _positions(input, tuple(kernel), pad, stride, dilation)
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


def _convolution(
    factors: Sequence[tuple[Tensor, Tensor]],
    pad: Sequence[int],
    stride: Shape,
    dilation: Shape,
    types: Mode,
) -> Tensor:
    """Convolve without a bias. The factors are the input and a weight as `_convolve` takes it."""
    *kernel, _, inputs, _ = factors[1][0].shape
    terms = partial(_window_terms, pad, stride, dilation)
    sums = partial(_convolve, pad=pad, stride=stride, dilation=dilation)
    return _dot_products(factors, math.prod(kernel) * inputs, sums, terms, types)


def _window_terms(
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


def _one_group(weight: Tensor) -> Tensor:
    """Turn a weight of shape [output, *kernel, input] into the form that `_convolve` takes."""
    return np.moveaxis(weight, 0, -1)[..., None, :, :]


@operator(
    modes=_MIXED_CONV_MODES,
    shape=_conv_shape,
    precision=_CONV_PRECISION,
    cost=cost_by_weight,
    level_checks=_conv_level_checks,
    example=examples.convolution_2d,
)
def conv2d(
    input: Rank4,
    weight: Rank4,
    bias: Rank1,
    input_zp: ConstScalar,
    weight_zp: ConstScalar,
    *,
    pad: Pad2d,
    stride: Pair,
    dilation: Pair,
    acc_type: AccType,
    local_bound: bool = False,
    types: Mode,
) -> Tensor:
    factors = [(input, input_zp), (_one_group(weight), weight_zp)]
    return _add_bias(_convolution(factors, pad, stride, dilation, types), bias, types.output)


@operator(
    modes=_MIXED_CONV_MODES,
    shape=_conv_shape,
    precision=_CONV_PRECISION,
    cost=cost_by_weight,
    level_checks=_conv_level_checks,
    example=examples.convolution_3d,
)
def conv3d(
    input: Rank5,
    weight: Rank5,
    bias: Rank1,
    input_zp: ConstScalar,
    weight_zp: ConstScalar,
    *,
    pad: Pad3d,
    stride: Triple,
    dilation: Triple,
    acc_type: AccType,
    local_bound: bool = False,
    types: Mode,
) -> Tensor:
    factors = [(input, input_zp), (_one_group(weight), weight_zp)]
    return _add_bias(_convolution(factors, pad, stride, dilation, types), bias, types.output)


def _depthwise_shape(call: Call) -> Shape:
    *kernel, channels, multiplier = call.weight.shape
    _check_channels(call, channels, channels * multiplier)
    counts = _positions(call.input, tuple(kernel), call.pad, call.stride, call.dilation)
    return (len(call.input), *counts, channels * multiplier)


def _depthwise_terms(call: Call) -> Terms:
    kernel = call.weight.shape[:2]
    return Terms(math.prod(kernel), ((1, *kernel, 1), (*kernel, 1, 1)), has_weights=True)


@operator(
    modes=_CONV_MODES.in_draft("fp8e4m3,fp8e4m3,f32,f32", "fp8e5m2,fp8e5m2,f32,f32"),
    shape=_depthwise_shape,
    precision=dot_product(_depthwise_terms, _conv_magnitude(channel_axis=None)),
    cost=cost_by_weight,
    level_checks=lambda call: _dilated_level_checks(call, call.weight.shape[:2]),
    example=examples.depthwise_convolution,
)
def depthwise_conv2d(
    input: Rank4,
    weight: Rank4,
    bias: Rank1,
    input_zp: ConstScalar,
    weight_zp: ConstScalar,
    *,
    pad: Pad2d,
    stride: Pair,
    dilation: Pair,
    acc_type: AccType,
    local_bound: bool = False,
    types: Mode,
) -> Tensor:
    factors = [(input, input_zp), (weight[:, :, :, None], weight_zp)]
    return _add_bias(_convolution(factors, pad, stride, dilation, types), bias, types.output)


def _transposed_sizes(input: Tensor, kernel: Shape, out_pad: Pad2d, stride: Pair) -> Shape:
    along = zip(input.shape[1:3], kernel, out_pad[::2], out_pad[1::2], stride, strict=True)
    return tuple((size - 1) * step + k + before + after for size, k, before, after, step in along)


def _transpose_conv_level_checks(call: Call) -> LevelValues:
    return {"MAX_KERNEL": (*call.weight.shape[1:3], *call.out_pad), "MAX_STRIDE": call.stride}


def _transpose_conv_shape(call: Call) -> Shape:
    outputs, *kernel, inputs = call.weight.shape
    _check_channels(call, inputs, outputs)
    check_at_least("stride", call.stride, 1)
    error_if(
        any(pad <= -kernel[index // 2] for index, pad in enumerate(call.out_pad)),
        f"out_pad {list(call.out_pad)} removes a whole kernel {kernel}",
    )
    return (
        len(call.input),
        *_transposed_sizes(call.input, tuple(kernel), call.out_pad, call.stride),
        outputs,
    )


@operator(
    modes=_MIXED_CONV_MODES,
    shape=_transpose_conv_shape,
    precision=dot_product(_conv_terms, _conv_magnitude(channel_axis=-1)),
    cost=cost_by_weight,
    level_checks=_transpose_conv_level_checks,
    example=examples.transposed_convolution,
)
def transpose_conv2d(
    input: Rank4,
    weight: Rank4,
    bias: Rank1,
    input_zp: ConstScalar,
    weight_zp: ConstScalar,
    *,
    out_pad: Pad2d,
    stride: Pair,
    acc_type: AccType,
    local_bound: bool = False,
    types: Mode,
) -> Tensor:
    kernel, before = weight.shape[1:3], [-pad for pad in out_pad[::2]]
    sizes = _transposed_sizes(input, kernel, out_pad, stride)

    def sums(input: Tensor, weight: Tensor) -> Tensor:
        total = np.zeros((len(input), *sizes, len(weight)), input.dtype)
        # Each input is a window onto the output: a convolution with the roles exchanged.
        for position, written, read in taps(
            sizes, input.shape[1:3], kernel, before, stride, (1, 1)
        ):
            values = input[read].reshape(-1, input.shape[3])
            total[written] += (values @ weight[:, *position].T).reshape(total[written].shape)
        return total

    def terms(input: Tensor, weight: Tensor, batch: int, *index: int) -> Tensor:
        along = zip(index[:-1], before, kernel, stride, strict=True)
        steps = [np.divmod(at + shift - np.arange(k), step) for at, shift, k, step in along]
        # A kernel position that falls between two inputs reads none, which -1 marks.
        places = [np.where(rest == 0, whole, -1) for whole, rest in steps]
        return window_products(input[batch], weight[index[-1]], places)

    factors = [(input, input_zp), (weight, weight_zp)]
    totals = _dot_products(factors, weight[0].size, sums, terms, types)
    return _add_bias(totals, bias, types.output)
