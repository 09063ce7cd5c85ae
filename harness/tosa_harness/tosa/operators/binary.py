"""The records of the elementwise binary operators.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.

The functions get float operands in fp64, unless the rule is exact, and their results are rounded
afterwards. The numbers in the precision rules are the specification's.
"""

import numpy as np

from tosa_harness.tosa import examples
from tosa_harness.tosa.accumulator import without_overflow
from tosa_harness.tosa.arguments import ConstScalar, ConstVector, NanMode
from tosa_harness.tosa.data_constraints.elementwise import (
    difference_fits,
    power_defined,
    quotient_defined,
    shift_within_width,
    shifted_product_fits,
    slopes_fit,
    sum_fits,
)
from tosa_harness.tosa.modes import FLOATS, INTEGERS, Mode, modes, same_type
from tosa_harness.tosa.precision import (
    abs_error_bound,
    bitwise,
    error_bound,
    exact,
    exp_error_base,
    ordering,
    ulps,
)
from tosa_harness.tosa.record import Call, elementwise, error_if, require, require_within
from tosa_harness.tosa.shapes import broadcast
from tosa_harness.tosa.types import DType, Shape, Tensor, unsigned
from tosa_harness.tosa.versions import revised

_ARITHMETIC = same_type("i32@both", *FLOATS).in_draft("i64")
_BITWISE = same_type(*INTEGERS, "bool@none").in_draft("i64")
_LOGICAL = same_type("bool@both")
_SHIFTS = same_type("i8@both", "i16@both", "i32@both").in_draft("i64")
_ORDERED = same_type("i32", *FLOATS).in_draft("i64")
_ROUNDED_ONCE = revised(ulps(0.5), in_draft=ulps(0.5, by_type={DType.BF16: 1.0}))


def _require_shift(amount: Tensor) -> None:
    require_within(amount, 0, 8 * amount.itemsize - 1, "shift is outside the type's width")


@elementwise(modes=_ARITHMETIC, shape=broadcast, precision=_ROUNDED_ONCE, data_constraints=sum_fits)
def add(input1: Tensor, input2: Tensor, *, types: Mode) -> Tensor:
    return without_overflow(np.add, input1, input2, types.output)


@elementwise(
    modes=_ARITHMETIC, shape=broadcast, precision=_ROUNDED_ONCE, data_constraints=difference_fits
)
def sub(input1: Tensor, input2: Tensor, *, types: Mode) -> Tensor:
    return without_overflow(np.subtract, input1, input2, types.output)


@elementwise(
    modes=same_type(*INTEGERS).in_draft("i64"),
    shape=broadcast,
    precision=exact,
    extensions_by_attribute=revised({}, in_draft={"round": {True: "PRO-INT"}}),
    data_constraints=shift_within_width,
    strength_reduced_by=(4,),
)
def arithmetic_right_shift(input1: Tensor, input2: Tensor, *, round: bool) -> Tensor:
    _require_shift(input2)
    result = input1 >> input2
    if round:
        # Rounding adds the last bit that was shifted out, if any was.
        result = result + ((input1 >> np.maximum(input2 - 1, 0)) & (input2 > 0))
    return result


@elementwise(modes=_BITWISE, shape=broadcast, precision=bitwise)
def bitwise_and(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 & input2


@elementwise(modes=_BITWISE, shape=broadcast, precision=bitwise)
def bitwise_or(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 | input2


@elementwise(modes=_BITWISE, shape=broadcast, precision=bitwise)
def bitwise_xor(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 ^ input2


@elementwise(
    modes=same_type("i32@both").in_draft("i64"),
    shape=broadcast,
    precision=bitwise,
    may_trap=True,
    data_constraints=quotient_defined,
    strength_reduced_by=(4, -8, 7, 2**30),
)
def intdiv(input1: Tensor, input2: Tensor, *, types: Mode) -> Tensor:
    require(input2 != 0, "the divisor is zero")
    require((input1 != types.output.min) | (input2 != -1), f"the quotient overflows {types.output}")
    # Taking off the remainder first makes the quotient round towards zero.
    return (input1 - np.fmod(input1, input2)) // input2


@elementwise(modes=_LOGICAL, shape=broadcast, precision=exact)
def logical_and(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 & input2


@elementwise(modes=_LOGICAL, shape=broadcast, precision=exact)
def logical_or(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 | input2


@elementwise(modes=_LOGICAL, shape=broadcast, precision=exact)
def logical_xor(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 ^ input2


@elementwise(
    modes=_SHIFTS,
    shape=broadcast,
    precision=bitwise,
    data_constraints=shift_within_width,
    strength_reduced_by=(4,),
)
def logical_left_shift(input1: Tensor, input2: Tensor) -> Tensor:
    _require_shift(input2)
    return (unsigned(input1) << unsigned(input2)).view(input1.dtype)


@elementwise(
    modes=_SHIFTS,
    shape=broadcast,
    precision=bitwise,
    data_constraints=shift_within_width,
    strength_reduced_by=(4,),
)
def logical_right_shift(input1: Tensor, input2: Tensor) -> Tensor:
    _require_shift(input2)
    return (unsigned(input1) >> unsigned(input2)).view(input1.dtype)


def larger(nan_mode: NanMode) -> np.ufunc:
    """Return the function that takes the larger of two values, and treats a NaN as asked."""
    return np.fmax if nan_mode == "IGNORE" else np.maximum


def smaller(nan_mode: NanMode) -> np.ufunc:
    """Return the function that takes the smaller of two values, and treats a NaN as asked."""
    return np.fmin if nan_mode == "IGNORE" else np.minimum


@elementwise(modes=_ORDERED, shape=broadcast, precision=ordering)
def maximum(input1: Tensor, input2: Tensor, *, nan_mode: NanMode = "PROPAGATE") -> Tensor:
    return larger(nan_mode)(input1, input2)


@elementwise(modes=_ORDERED, shape=broadcast, precision=ordering)
def minimum(input1: Tensor, input2: Tensor, *, nan_mode: NanMode = "PROPAGATE") -> Tensor:
    return smaller(nan_mode)(input1, input2)


@elementwise(
    modes=modes(
        "in, in, i8 -> out", "i8,i32", "i16,i32", "i32,i32@both", "f16,f16", "bf16,bf16", "f32,f32"
    ).in_draft("i64,i64"),
    shape=broadcast,
    precision=_ROUNDED_ONCE,
    data_constraints=shifted_product_fits,
    strength_reduced_by=(4,),
)
def mul(input1: Tensor, input2: Tensor, shift: ConstScalar, *, types: Mode) -> Tensor:
    require_within(shift, 0, 63, "shift is outside 0 to 63")
    require((shift == 0) | (types.inputs[0] == "i32"), "only i32 takes a shift")
    if types.output.is_float:
        return input1 * input2
    if shift[0] == 0:  # `apply_mul_s` keeps the low bits of the product, and requires nothing
        return np.multiply(input1, input2, dtype=types.output.numpy)
    product = np.multiply(input1, input2, dtype=np.int64)
    # In two steps, because adding the half first would overflow for (-2^31)^2 with shift 63.
    product >>= int(shift[0]) - 1
    product += 1
    product >>= 1
    require_within(product, DType.I32.min, DType.I32.max, "the shifted product overflows i32")
    return product.astype(np.int32)


def _pow_error(call: Call, result: Tensor) -> Tensor:
    """Return the error allowed to POW: that of both steps of computing `exp(y * log(x))`."""
    dtype, x, y = call.types.output, call.input1, call.input2
    exponent = y * np.log(x)
    # `abs_error_bound` allows about as many ULPs as its third argument says. An error `e` in the
    # exponent then multiplies the result by `exp(e)`, and EXP's own error comes on top.
    in_product = abs_error_bound(dtype, exponent, 5.5, np.abs(0.55 * y))
    exp_scale = exp_error_base(dtype) + 2 * np.abs(exponent + in_product)
    in_exp = abs_error_bound(dtype, result, exp_scale)
    error = np.where((x == 0) | (y == 0), 0.0, result * np.expm1(in_product) + in_exp)
    # Only flushing a subnormal operand leads outside the domain, and then any result is allowed.
    return np.where((x == 0) & (y <= 0), np.inf, error)


def _require_pow_domain(call: Call) -> None:
    x, y = call.input1, call.input2
    require(np.isfinite(x) & np.isfinite(y), "an operand is not finite")
    require(x >= 0, "the base is negative")
    require((x > 0) | (y > 0), "the base is zero and the exponent is not positive")


@elementwise(
    modes=same_type(*FLOATS),
    shape=broadcast,
    precision=error_bound(_pow_error),
    requires=_require_pow_domain,
    data_constraints=power_defined,
)
def pow_(input1: Tensor, input2: Tensor) -> Tensor:
    return np.power(np.abs(input1), input2)


def _table_shape(call: Call) -> Shape:
    error_if(call.types not in call.op.modes, "it has a meaning only for i8 and i16")
    return call.input1.shape


@elementwise(
    modes=modes("in, in -> out", "i8,i8", "i16,i32@EXT-INT16"),
    shape=_table_shape,
    precision=bitwise,
    data_constraints=slopes_fit,
    example=examples.lookup_table,
)
def table(input1: Tensor, table: ConstVector) -> Tensor:
    length = 256 if input1.dtype == np.int8 else 513
    require(len(table) == length, f"the table does not have {length} entries")
    if input1.dtype == np.int8:
        # Entry 0 is for the input -128. Rolling the table lets the input's bits index it.
        return np.roll(table, 128).take(unsigned(input1), mode="wrap")
    # The top nine bits of an i16 choose one of 512 steps, and the low seven interpolate within it.
    points = table.astype(np.int32)
    index, slopes = (input1 >> 7) + 256, np.diff(points)
    slope = slopes.take(index)
    require_within(slope, DType.I16.min, DType.I16.max, "the table's slope overflows i16")
    return (points << 7).take(index) + slope * (input1 & 0x7F)
