"""The records of the draft's shape operators, which compute with `shape_t` values.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.

A shape is a vector of int64, which is `tensor_size_t` where no level applies. It may be empty. Its
values follow from constants and from the sizes of tensors, so the validator computes them too.
"""

from functools import partial

import numpy as np

from tosa_harness.tosa import examples
from tosa_harness.tosa.arguments import ConstShape, ConstShapeList, ConstSize, Ranked
from tosa_harness.tosa.modes import BLOCK_SCALED, FP8, INTEGERS, MICROSCALING, any_of, modes
from tosa_harness.tosa.precision import exact
from tosa_harness.tosa.record import Call, LevelValues, error_if, operator, require
from tosa_harness.tosa.shapes import check_at_least, check_axis, unchanged
from tosa_harness.tosa.types import DType, Shape, Tensor, TensorType
from tosa_harness.tosa.versions import DRAFT

_MAX_LOG2_SIZE = DType.I64.bits - 1


def _common_length(call: Call) -> Shape:
    first, second = len(call.input1), len(call.input2)
    error_if(first != second, f"input1 has {first} values, and input2 has {second}")
    return (first,)


def _level_checks(call: Call) -> LevelValues:
    shapes = (one for one in (*call.operand_types, *call.declared) if one.dtype == "shape")
    return {"MAX_SHAPE_LEN": [shape.size for shape in shapes]}


_shape_operator = partial(operator, since=DRAFT, precision=exact, level_checks=_level_checks)
_unary = partial(
    _shape_operator,
    modes=modes("shape -> shape", "@EXT-SHAPE"),
    shape=unchanged,
    example=examples.small_size,
)
_binary = partial(
    _shape_operator,
    modes=modes("shape, shape -> shape", "@EXT-SHAPE"),
    shape=_common_length,
    example=examples.small_sizes,
)


def _without_wrapping(ufunc: np.ufunc, input1: Tensor, input2: Tensor) -> Tensor:
    """Compute in Python's integers, and require the result to fit a `tensor_size_t`."""
    sizes = ufunc(input1, input2, dtype=object)
    require((sizes >= DType.I64.min) & (sizes <= DType.I64.max), "the size overflows")
    return sizes.astype(np.int64)


def _divide(dividend: Tensor, divisor: Tensor) -> tuple[Tensor, Tensor]:
    """Return the quotient, rounded down, and the remainder."""
    require(dividend >= 0, "input1 is negative")
    require(divisor >= 1, "input2 is below 1")
    return np.divmod(dividend, divisor)


def _bit_lengths(input: Tensor, less: int) -> Tensor:
    """Count the bits of each size, which must be positive, after subtracting `less`."""
    require(input >= 1, "input is below 1")
    return np.array([(size - less).bit_length() for size in input.tolist()], np.int64)


def _dim_shape(call: Call) -> Shape:
    check_axis(call.axis, call.input1.shape)
    return (1,)


@_shape_operator(
    modes=modes(
        "T -> shape",
        "bool@both+EXT-SHAPE",
        f"{any_of(*INTEGERS)}@PRO-INT+EXT-SHAPE",
        "f16|f32@PRO-FP+EXT-SHAPE",
        f"{any_of('i64', *FP8, 'bf16', *MICROSCALING)}@EXT-SHAPE+DEDUCE-EXT",
        any_of(*BLOCK_SCALED),
    ),
    shape=_dim_shape,
    level_checks=None,
)
def dim(input1: Ranked, *, axis: int) -> Tensor:
    return np.array([input1.shape[axis]], np.int64)


@_binary()
def add_shape(input1: ConstShape, input2: ConstShape) -> Tensor:
    return _without_wrapping(np.add, input1, input2)


def _check_equal(call: Call) -> list[TensorType]:
    _common_length(call)
    first, second = call.input1.tolist(), call.input2.tolist()
    may_differ = {1} if call.allow_broadcast else set()
    error_if(
        any(len({*sizes} - may_differ) > 1 for sizes in zip(first, second, strict=True)),
        f"the shapes {first} and {second} {'do not broadcast' if may_differ else 'differ'}",
    )
    return []


@_shape_operator(
    modes=modes("shape, shape ->", "@EXT-SHAPE"),
    shape=_check_equal,
    results=(),
    example=examples.equal_sizes,
)
def assert_equal_shape(
    input1: ConstShape, input2: ConstShape, *, allow_broadcast: bool
) -> list[Tensor]:
    return []  # its checks are ERROR_IFs, which the shape rule makes


def _total_length(call: Call) -> Shape:
    lengths = [len(shape) for shape in call.input]
    error_if(not lengths, "there is no input")
    error_if(0 in lengths, "an input is the empty shape")
    return (sum(lengths),)


@_unary(shape=_total_length, example=examples.small_sizes)
def concat_shape(input: ConstShapeList) -> Tensor:
    return np.concatenate(input)


@_binary()
def div_ceil_shape(input1: ConstShape, input2: ConstShape) -> Tensor:
    quotient, remainder = _divide(input1, input2)
    return quotient + (remainder != 0)


@_binary()
def div_floor_shape(input1: ConstShape, input2: ConstShape) -> Tensor:
    return _divide(input1, input2)[0]


@_unary()
def exp2_shape(input: ConstShape) -> Tensor:
    require((input >= 0) & (input < _MAX_LOG2_SIZE), "input is negative or too large")
    return 1 << input


@_unary()
def log2_ceil_shape(input: ConstShape) -> Tensor:
    return _bit_lengths(input, less=1)


@_unary()
def log2_floor_shape(input: ConstShape) -> Tensor:
    return _bit_lengths(input, less=0) - 1


@_binary()
def max_shape(input1: ConstShape, input2: ConstShape) -> Tensor:
    return np.maximum(input1, input2)


@_binary()
def min_shape(input1: ConstShape, input2: ConstShape) -> Tensor:
    return np.minimum(input1, input2)


@_binary()
def mod_shape(input1: ConstShape, input2: ConstShape) -> Tensor:
    return _divide(input1, input2)[1]


@_binary()
def mul_shape(input1: ConstShape, input2: ConstShape) -> Tensor:
    return _without_wrapping(np.multiply, input1, input2)


def _slice_length(call: Call) -> Shape:
    [start], [size], length = call.start.tolist(), call.size.tolist(), len(call.input)
    check_at_least("start", [start], 0)
    check_at_least("size", [size], 1)
    error_if(start + size > length, f"{start} + {size} leaves the input of {length} values")
    return (size,)


@_shape_operator(
    modes=modes("shape, i32, i32 -> shape", "@EXT-SHAPE"),
    shape=_slice_length,
    example=examples.last_size,
)
def slice_shape(input: ConstShape, start: ConstSize, size: ConstSize) -> Tensor:
    return input[start[0] :][: size[0]]


@_binary()
def sub_shape(input1: ConstShape, input2: ConstShape) -> Tensor:
    return _without_wrapping(np.subtract, input1, input2)
