"""Elementwise unary operators."""

import numpy as np

from tosa_harness.tosa.modes import FLOATS, INTEGERS, Mode, same_type
from tosa_harness.tosa.precision import (
    bitwise,
    error_bound,
    exact,
    exp_error_base,
    scaled_error,
    ulps,
)
from tosa_harness.tosa.record import Call, ConstScalar, elementwise, require
from tosa_harness.tosa.shapes import check_zero_points, unchanged
from tosa_harness.tosa.types import Shape, Tensor, unsigned

_FLOATS = same_type(*FLOATS)


@elementwise(modes=same_type("i32", *FLOATS), shape=unchanged, precision=exact.carried("lipschitz"))
def abs_(input1: Tensor, *, types: Mode) -> Tensor:
    if not types.output.is_float:
        require(input1 != types.output.min, f"the result overflows {types.output}")
    return np.abs(input1)


@elementwise(modes=same_type(*INTEGERS, "bool@none"), shape=unchanged, precision=exact)
def bitwise_not(input1: Tensor) -> Tensor:
    return ~input1


@elementwise(modes=_FLOATS, shape=unchanged, precision=ulps(0.5, table=True), is_discontinuous=True)
def ceil(input1: Tensor) -> Tensor:
    return np.ceil(input1)


@elementwise(modes=_FLOATS, shape=unchanged, precision=ulps(0.5, table=True), is_discontinuous=True)
def floor(input1: Tensor) -> Tensor:
    return np.floor(input1)


@elementwise(modes=same_type("i32"), shape=unchanged, precision=bitwise)
def clz(input1: Tensor) -> Tensor:
    bits = unsigned(input1)
    if bits.itemsize == 8:  # with no two neighbours set, fp64 cannot round up to a power of two
        bits = bits & ~(bits >> 1)
    _, length = np.frexp(bits.astype(np.float64))
    return 8 * input1.itemsize - length


def _cos_error(call: Call, _: Tensor) -> Tensor:
    return scaled_error(call, 1 + np.abs(call.input1), 1, divisor=2)


def _sin_error(call: Call, _: Tensor) -> Tensor:
    floor = np.pi * call.types.output.normal_min
    return np.maximum(scaled_error(call, call.input1, 2, divisor=2), floor)


@elementwise(
    modes=_FLOATS,
    shape=unchanged,
    precision=error_bound(_cos_error, table=True).carried("lipschitz"),
)
def cos(input1: Tensor) -> Tensor:
    return np.cos(input1)


@elementwise(
    modes=_FLOATS,
    shape=unchanged,
    precision=error_bound(_sin_error, table=True).carried("lipschitz"),
)
def sin(input1: Tensor) -> Tensor:
    return np.sin(input1)


def _exp_error(call: Call, result: Tensor) -> Tensor:
    return scaled_error(call, result, exp_error_base(call) + 2 * np.abs(call.input1))


@elementwise(modes=_FLOATS, shape=unchanged, precision=error_bound(_exp_error, table=True))
def exp(input1: Tensor) -> Tensor:
    return np.exp(input1)


@elementwise(
    modes=_FLOATS,
    shape=unchanged,
    precision=error_bound(lambda call, result: scaled_error(call, result, 5, 0.5), table=True),
)
def log(input1: Tensor) -> Tensor:
    return np.log(input1)


@elementwise(modes=same_type("bool@both"), shape=unchanged, precision=exact)
def logical_not(input1: Tensor) -> Tensor:
    return ~input1


def _negate_shape(call: Call) -> Shape:
    check_zero_points(call)
    return call.input1.shape


@elementwise(modes=same_type(*INTEGERS, *FLOATS), shape=_negate_shape, precision=exact)
def negate(
    input1: Tensor, input1_zp: ConstScalar, output_zp: ConstScalar, *, types: Mode
) -> Tensor:
    if types.output.is_float:
        return -input1
    dtype, wide = types.output, np.promote_types(input1.dtype, np.int32)
    require(input1 != wide.type(np.iinfo(wide).min), f"the result overflows {dtype}")
    negated = np.subtract(int(input1_zp[0]) + int(output_zp[0]), input1, dtype=wide)
    return np.clip(negated, dtype.min, dtype.max)


@elementwise(modes=_FLOATS, shape=unchanged, precision=ulps(1, table=True).carried("pole"))
def reciprocal(input1: Tensor) -> Tensor:
    return 1 / input1


@elementwise(modes=_FLOATS, shape=unchanged, precision=ulps(2, table=True).carried("pole"))
def rsqrt(input1: Tensor) -> Tensor:
    return 1 / np.sqrt(input1)
