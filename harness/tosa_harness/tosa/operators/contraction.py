"""The records of MATMUL, MATMUL_T and the convolutions.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.
The sums themselves are computed in `tosa/dot_products.py`.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Annotated

import numpy as np

from tosa_harness.tosa import examples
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
from tosa_harness.tosa.dot_products import (
    add_bias,
    convolution,
    group_per_channel,
    matrix_product,
    one_group,
    product_terms,
    sum_products,
    transposed_window_terms,
    window_positions,
    window_terms,
)
from tosa_harness.tosa.modes import BLOCK_SCALED, FP8, Mode, any_of, modes
from tosa_harness.tosa.precision import Terms, dot_product
from tosa_harness.tosa.record import Call, LevelValues, cost_by_weight, error_if, operator
from tosa_harness.tosa.shapes import check_at_least, check_zero_points
from tosa_harness.tosa.types import Shape, Tensor
from tosa_harness.tosa.versions import DRAFT, revised
from tosa_harness.tosa.windows import taps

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
        _matmul_terms, terms_at=lambda call: partial(product_terms, call.A, call.B)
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
        _matmul_t_terms, terms_at=lambda call: partial(product_terms, call.A, call.B.mT)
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


def _conv_shape(call: Call) -> Shape:
    outputs, *kernel, inputs = call.weight.shape
    _check_channels(call, inputs, outputs)
    counts = window_positions(call.input, tuple(kernel), call.pad, call.stride, call.dilation)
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


def conv_terms_at(
    call: Call, grouped: Callable[[Tensor], Tensor] = one_group
) -> Callable[..., Tensor]:
    """Give a convolution's `terms_at`. `grouped` puts its weight into groups of channels."""
    geometry = call.pad, call.stride, call.dilation
    return partial(window_terms, *geometry, call.input, grouped(call.weight))


_CONV_PRECISION = dot_product(_conv_terms, _conv_magnitude(channel_axis=-1), terms_at=conv_terms_at)


def _dilated_level_checks(call: Call, kernel: Shape) -> LevelValues:
    extents = (size * step for size, step in zip(kernel, call.dilation, strict=True))
    return {"MAX_KERNEL": (*extents, *call.pad), "MAX_STRIDE": call.stride}


def _conv_level_checks(call: Call) -> LevelValues:
    return _dilated_level_checks(call, call.weight.shape[1:-1])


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
    factors = [(input, input_zp), (one_group(weight), weight_zp)]
    return add_bias(convolution(factors, pad, stride, dilation, types), bias, types.output)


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
    factors = [(input, input_zp), (one_group(weight), weight_zp)]
    return add_bias(convolution(factors, pad, stride, dilation, types), bias, types.output)


def _depthwise_shape(call: Call) -> Shape:
    *kernel, channels, multiplier = call.weight.shape
    _check_channels(call, channels, channels * multiplier)
    counts = window_positions(call.input, tuple(kernel), call.pad, call.stride, call.dilation)
    return (len(call.input), *counts, channels * multiplier)


def _depthwise_terms(call: Call) -> Terms:
    kernel = call.weight.shape[:2]
    return Terms(math.prod(kernel), ((1, *kernel, 1), (*kernel, 1, 1)), has_weights=True)


@operator(
    modes=_CONV_MODES.in_draft("fp8e4m3,fp8e4m3,f32,f32", "fp8e5m2,fp8e5m2,f32,f32"),
    shape=_depthwise_shape,
    precision=dot_product(
        _depthwise_terms,
        _conv_magnitude(channel_axis=None),
        terms_at=partial(conv_terms_at, grouped=group_per_channel),
    ),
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
    factors = [(input, input_zp), (group_per_channel(weight), weight_zp)]
    return add_bias(convolution(factors, pad, stride, dilation, types), bias, types.output)


def _transposed_sizes(input: Tensor, kernel: Shape, out_pad: Pad2d, stride: Pair) -> Shape:
    along = zip(input.shape[1:3], kernel, out_pad[::2], out_pad[1::2], stride, strict=True)
    return tuple((size - 1) * step + k + before + after for size, k, before, after, step in along)


def _transposed_terms_at(call: Call) -> Callable[..., Tensor]:
    return partial(transposed_window_terms, call.out_pad, call.stride, call.input, call.weight)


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
    precision=dot_product(
        _conv_terms, _conv_magnitude(channel_axis=-1), terms_at=_transposed_terms_at
    ),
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

    terms = partial(transposed_window_terms, out_pad, stride)
    factors = [(input, input_zp), (weight, weight_zp)]
    totals = sum_products(factors, weight[0].size, sums, terms, types)
    return add_bias(totals, bias, types.output)
