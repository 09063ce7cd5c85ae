"""The records of the draft's operators that take a block's values and scales as two tensors.

The draft marks these operators as deprecated, in favour of the block-scaled element types, but
compilers emit them. Each decorated function is an operator's *record*: see `tosa/record.py`.
`tosa/microscaling.py` explains blocks, and how arrays hold these types.

Where the specification has a list of one tensor or of two, chosen by `block_size`, the operator
has two *forms* here, each with plain operands.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from tosa_harness.tosa import block_examples, examples, microscaling
from tosa_harness.tosa.arguments import ConstShape, ConstSize, Rank1, Rank2, Rank3, Rank4, Ranked
from tosa_harness.tosa.block_precision import from_blocks, to_blocks
from tosa_harness.tosa.bounds import Bound
from tosa_harness.tosa.data_constraints.blocks import blocks_of_many_sizes
from tosa_harness.tosa.data_constraints.tensor_ops import valid_runs
from tosa_harness.tosa.dot_products import product_terms
from tosa_harness.tosa.microscaling import BLOCK_SCALED_TYPES, SCALE_TYPE, decode, per_element
from tosa_harness.tosa.modes import FLOATS, FP8, INTEGERS, Mode, any_of, modes
from tosa_harness.tosa.operators.contraction import conv2d, conv_terms_at
from tosa_harness.tosa.operators.layout import reshaped, row_gather, row_gather_shape
from tosa_harness.tosa.precision import FloatRule, Terms, dot_product, exact
from tosa_harness.tosa.record import (
    OPERATORS_BY_VERSION,
    Call,
    LevelValues,
    Precision,
    cost_by_weight,
    error_if,
    operator,
)
from tosa_harness.tosa.types import DType, Shape, Tensor, TensorType
from tosa_harness.tosa.versions import DRAFT

BlockSize: TypeAlias = Literal["BLOCK_SIZE_32", "BLOCK_SIZE_1"]
_WITHOUT_SCALES = {"block_size": "BLOCK_SIZE_1"}
_FLOAT_VALUES = ("fp4e2m1", "fp6e2m3", "fp6e3m2", *FP8)
_VALUES = (*_FLOAT_VALUES, "mxint8")

_draft_operator = partial(operator, since=DRAFT)


def _rows(row: str, values: tuple[str, ...] = _VALUES, more: str = "") -> list[str]:
    """Put each type of value into a row at `{}`, with the extensions that its blocks need."""
    return [f"{row.format(one)}@{BLOCK_SCALED_TYPES[DType(one)].extension}{more}" for one in values]


def _scale_shape(call: Call, name: str, shape: Shape) -> Shape:
    """Check that values of this shape make whole blocks, and return the shape of their scales."""
    error_if(call.block_size == "BLOCK_SIZE_1", "block_size must be BLOCK_SIZE_32")
    is_whole = microscaling.has_whole_blocks(shape)
    error_if(not is_whole, f"{name} is {list(shape)}, and needs whole blocks on its last axis")
    return microscaling.scale_shape(shape)


def _check_scales(call: Call, first: int = 0) -> None:
    """Check that the operand after the one at index `first` has a scale for each of its blocks."""
    values, scales = call.op.operands[first : first + 2]
    wanted = _scale_shape(call, values.name, call.operands[first].shape)
    given = call.operands[first + 1].shape
    error_if(given != wanted, f"{scales.name} is {list(given)}, not {list(wanted)}")


def _values_and_scales(call: Call, shape: Shape) -> list[TensorType]:
    scales = _scale_shape(call, "the result", shape)
    return [TensorType(call.types.output, shape), TensorType(SCALE_TYPE, scales)]


def _scaled(values: Tensor, scales: Tensor) -> Tensor:
    """Multiply values by their blocks' scales. Both are numbers, not codes."""
    return np.asarray(values * per_element(scales, values.shape))


@dataclass(frozen=True)
class FromBlocks(FloatRule):
    """CAST_FROM_BLOCK_SCALED's rule."""

    def bound(self, call: Call, result: Tensor) -> Bound:
        return from_blocks(call.types.output, result, per_element(call.input_scale, result.shape))


def _cast_from_shape(call: Call) -> Shape:
    _check_scales(call)
    return call.input_data.shape


@_draft_operator(
    modes=modes("in, fp8ue8m0 -> out", *_rows("{},bf16", more="+EXT-BF16"), *_rows("{},f32")),
    shape=_cast_from_shape,
    precision=Precision(FromBlocks()),
    results=("output_data",),
    example=block_examples.values_with_scales,
)
def cast_from_block_scaled(
    input_data: Ranked, input_scale: Ranked, *, block_size: BlockSize, types: Mode
) -> Tensor:
    values = decode(types.inputs[0] or DType.F32, input_data)
    return _scaled(values, decode(SCALE_TYPE, input_scale))


@dataclass(frozen=True)
class ToBlocks:
    """CAST_TO_BLOCK_SCALED's rule."""

    def bounds(self, call: Call, results: list[Tensor]) -> list[Bound]:
        dtype = BLOCK_SCALED_TYPES[call.types.output]
        return to_blocks(dtype, call.input_data, is_split=True).bounds(results)

    def is_exact(self, call: Call) -> bool:
        return False


@_draft_operator(
    modes=modes(
        "in -> out, fp8ue8m0",
        # The specification's table does not ask for EXT-BF16 in the first row.
        *_rows("bf16,{}", _VALUES[:1]),
        *_rows("bf16,{}", _VALUES[1:], "+EXT-BF16"),
        *_rows("f32,{}"),
    ),
    shape=lambda call: _values_and_scales(call, call.input_data.shape),
    precision=Precision(ToBlocks(), propagation="unknown"),
    results=("output_data", "output_scale"),
    data_constraints=blocks_of_many_sizes,
)
def cast_to_block_scaled(input_data: Ranked, *, block_size: BlockSize, types: Mode) -> list[Tensor]:
    dtype = BLOCK_SCALED_TYPES[types.output]
    values, scales = microscaling.split(dtype, microscaling.encode(dtype, input_data))
    return [values.astype(np.float64) if types.output.is_float else values, scales]


def _matmul_shape(call: Call) -> Shape:
    _check_scales(call, 0)
    _check_scales(call, 2)
    left, right = call.A_data.shape, call.B_data.shape
    fit = right[0] in (1, left[0]) and left[2] == right[2]
    error_if(not fit, f"A_data {list(left)} does not fit B_data {list(right)}")
    return (*left[:2], right[1])


def _matmul_terms(call: Call) -> Terms:
    kernel = (1, 1, call.A_data.shape[2])
    return Terms(kernel[2], (kernel, kernel), has_weights=True, has_scales=True)


def _factors(call: Call) -> tuple[Tensor, Tensor]:
    """Return a dot product's two factors, each with its scales multiplied in."""
    return _scaled(*call.operands[:2]), _scaled(*call.operands[2:4])


def _matmul_terms_at(call: Call) -> Callable[..., Tensor]:
    left, right = _factors(call)
    return partial(product_terms, left, right.mT)


@_draft_operator(
    modes=modes("in, fp8ue8m0, in, fp8ue8m0 -> out", *_rows("{},f32")),
    shape=_matmul_shape,
    precision=dot_product(_matmul_terms, terms_at=_matmul_terms_at),
    results=("output_data",),
    cost=cost_by_weight,
    example=block_examples.product_of_blocks,
)
def matmul_t_block_scaled(
    A_data: Rank3, A_scale: Rank3, B_data: Rank3, B_scale: Rank3, *, block_size: BlockSize
) -> Tensor:
    return np.asarray(_scaled(A_data, A_scale) @ _scaled(B_data, B_scale).mT)


def _as_conv2d(call: Call, input: Tensor, weight: Tensor) -> Call:
    """Return the CONV2D that a call of CONV2D_BLOCK_SCALED amounts to, with these factors."""
    attrs = {name: tuple(call.arguments[name].tolist()) for name in ("pad", "stride", "dilation")}
    operands = [input, weight, call.bias, np.zeros(1), np.zeros(1)]
    types = [TensorType(DType.F32, one.shape) for one in operands]
    record = OPERATORS_BY_VERSION[DRAFT][conv2d.__name__]
    return Call(record, call.types, types, operands, attrs | _CONV2D_ATTRIBUTES)


_CONV2D_ATTRIBUTES = {"acc_type": "FP32", "local_bound": True}


def _conv_shape(call: Call) -> Shape | list[TensorType]:
    _check_scales(call, 0)
    _check_scales(call, 2)
    lengths = [len(call.pad), len(call.stride), len(call.dilation)]
    error_if(lengths != [4, 2, 2], f"pad, stride and dilation have {lengths} values, not [4, 2, 2]")
    plain = _as_conv2d(call, call.input_data, call.weight_data)
    return plain.op.shape(plain)


def _conv_level_checks(call: Call) -> LevelValues:
    sizes = call.weight_data.shape[1:3]
    extents = [size * step for size, step in zip(sizes, call.dilation.tolist(), strict=False)]
    return {"MAX_KERNEL": extents + call.pad.tolist(), "MAX_STRIDE": call.stride.tolist()}


def _conv_terms(call: Call) -> Terms:
    kernel = (1, *call.weight_data.shape[1:])
    return Terms(int(np.prod(kernel)), (kernel, kernel), has_weights=True, has_scales=True)


def _conv_magnitude(call: Call) -> list[Tensor]:
    plain = _as_conv2d(call, *_factors(call))
    assert plain.op.precision.magnitude
    return plain.op.precision.magnitude(plain)


@_draft_operator(
    modes=modes(
        "in, fp8ue8m0, in, fp8ue8m0, out, shape, shape, shape -> out",
        *_rows("{},f32", _FLOAT_VALUES, "+EXT-MXFP-CONV"),
    ),
    shape=_conv_shape,
    precision=dot_product(
        _conv_terms,
        _conv_magnitude,
        terms_at=lambda call: conv_terms_at(_as_conv2d(call, *_factors(call))),
    ),
    cost=cost_by_weight,
    level_checks=_conv_level_checks,
    example=block_examples.convolution_of_blocks,
)
def conv2d_block_scaled(
    input_data: Rank4,
    input_scale: Rank4,
    weight_data: Rank4,
    weight_scale: Rank4,
    bias: Rank1,
    pad: ConstShape,
    stride: ConstShape,
    dilation: ConstShape,
    *,
    block_size: BlockSize,
    types: Mode,
) -> Tensor:
    return conv2d(
        _scaled(input_data, input_scale),
        _scaled(weight_data, weight_scale),
        bias,
        np.zeros(1),
        np.zeros(1),
        pad=tuple(pad.tolist()),
        stride=tuple(stride.tolist()),
        dilation=tuple(dilation.tolist()),
        acc_type="FP32",
        types=types,
    )


def _reshaped_types(call: Call) -> list[TensorType]:
    _check_scales(call)
    return _values_and_scales(call, reshaped(call))


_moving_operator = partial(
    _draft_operator,
    precision=exact,
    only_moves=True,
    extensions_by_attribute={"block_size": {"BLOCK_SIZE_1": "EXT-MX-COMMON"}},
)


@_moving_operator(
    modes=modes("T, scale, shape -> T, scale", *_rows("{},fp8ue8m0")),
    shape=_reshaped_types,
    results=("output", "output_scale"),
    example=block_examples.regrouped_blocks,
)
def reshape_block_scaled(
    input: Ranked, input_scale: Ranked, new_value_shape: ConstShape, *, block_size: BlockSize
) -> list[Tensor]:
    shape = tuple(new_value_shape.tolist())
    return [input.reshape(shape), input_scale.reshape(microscaling.scale_shape(shape))]


@_moving_operator(
    name="reshape_block_scaled",
    when=_WITHOUT_SCALES,
    modes=modes("T, shape -> T", "bool@both", *INTEGERS, "i64", *FP8, *FLOATS),
    shape=reshaped,
)
def _reshape_without_scales(
    input: Tensor, new_value_shape: ConstShape, *, block_size: BlockSize
) -> Tensor:
    return input.reshape(new_value_shape)


def _gathered_types(call: Call) -> list[TensorType]:
    _check_scales(call)
    return _values_and_scales(call, row_gather_shape(call))


_gathering_operator = partial(
    _moving_operator, precision=exact.propagating("indexed"), data_constraints=valid_runs
)


@_gathering_operator(
    modes=modes(
        "T, scale, index, i32 -> T, scale",
        *_rows("{},fp8ue8m0,i32"),
        *_rows("{},fp8ue8m0,i64", more="+EXT-INT64"),
    ),
    shape=_gathered_types,
    results=("output", "output_scale"),
    example=block_examples.gathered_blocks,
)
def row_gather_block_scaled(
    values: Rank3,
    values_scale: Rank3,
    indices: Rank2,
    row_count: ConstSize,
    *,
    block_size: BlockSize,
) -> list[Tensor]:
    return [row_gather(one, indices, row_count) for one in (values, values_scale)]


@_gathering_operator(
    name="row_gather_block_scaled",
    when=_WITHOUT_SCALES,
    modes=modes(
        "T, index, i32 -> T",
        f"{any_of('bool', *INTEGERS)},i32|i64@both+DEDUCE-EXT",
        f"{any_of(*FP8, 'bf16')},i32|i64",
        "f16|f32,i32|i64@PRO-FP+DEDUCE-EXT",
        "i64,i64",
    ),
    shape=row_gather_shape,
    example=examples.gathered_runs,
)
def _row_gather_without_scales(
    values: Rank3, indices: Rank2, row_count: ConstSize, *, block_size: BlockSize
) -> Tensor:
    return row_gather(values, indices, row_count)
