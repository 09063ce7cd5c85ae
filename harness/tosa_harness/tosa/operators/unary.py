"""The records of the elementwise unary operators.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.

The functions get float operands in fp64, unless the rule is exact, and their results are rounded
afterwards. The numbers in the precision rules are the specification's.
"""

import numpy as np

from tosa_harness.tosa.arguments import ConstScalar
from tosa_harness.tosa.data_constraints.elementwise import (
    magnitude_fits,
    mostly_positive,
    negation_fits,
)
from tosa_harness.tosa.modes import FLOATS, INTEGERS, Mode, same_type
from tosa_harness.tosa.precision import bitwise, exact, exp_error_base, scaled_error, ulps
from tosa_harness.tosa.record import Call, elementwise, require
from tosa_harness.tosa.shapes import check_zero_points, unchanged
from tosa_harness.tosa.types import Shape, Tensor, unsigned

_FLOATS = same_type(*FLOATS)


@elementwise(
    modes=same_type("i32", *FLOATS).in_draft("i64"),
    shape=unchanged,
    precision=exact.propagating("lipschitz"),
    data_constraints=magnitude_fits,
)
def abs_(input1: Tensor, *, types: Mode) -> Tensor:
    if not types.output.is_float:
        require(input1 != types.output.min, f"the result overflows {types.output}")
    return np.abs(input1)


@elementwise(
    modes=same_type(*INTEGERS, "bool@none").in_draft("i64"), shape=unchanged, precision=exact
)
def bitwise_not(input1: Tensor) -> Tensor:
    return ~input1


@elementwise(
    modes=_FLOATS, shape=unchanged, precision=ulps(0.5, special_values=True), is_discontinuous=True
)
def ceil(input1: Tensor) -> Tensor:
    return np.ceil(input1)


@elementwise(
    modes=_FLOATS, shape=unchanged, precision=ulps(0.5, special_values=True), is_discontinuous=True
)
def floor(input1: Tensor) -> Tensor:
    return np.floor(input1)


@elementwise(modes=same_type("i32").in_draft("i64"), shape=unchanged, precision=bitwise)
def clz(input1: Tensor) -> Tensor:
    bits = unsigned(input1)
    if bits.itemsize == 8:
        # With no two neighbouring bits set, converting to fp64 cannot round up to a power of two.
        bits = bits & ~(bits >> 1)
    # The exponent that `frexp` gives is the number's length in bits.
    _, length = np.frexp(bits.astype(np.float64))
    return 8 * input1.itemsize - length


@elementwise(
    modes=_FLOATS,
    shape=unchanged,
    precision=scaled_error(
        magnitude=lambda x: 1 + np.abs(x), base_scale=lambda _: 1, normal_divisor=2
    ).propagating("lipschitz"),
)
def cos(input1: Tensor) -> Tensor:
    return np.cos(input1)


@elementwise(
    modes=_FLOATS,
    shape=unchanged,
    precision=scaled_error(
        magnitude=np.abs, base_scale=lambda _: 2, normal_divisor=2, least_normals=np.pi
    ).propagating("lipschitz"),
)
def sin(input1: Tensor) -> Tensor:
    return np.sin(input1)


@elementwise(
    modes=_FLOATS,
    shape=unchanged,
    precision=scaled_error(base_scale=exp_error_base, element_scale=lambda x: 2 * np.abs(x)),
)
def exp(input1: Tensor) -> Tensor:
    return np.exp(input1)


@elementwise(
    modes=_FLOATS,
    shape=unchanged,
    precision=scaled_error(element_scale=lambda _: 5, lower_bound=0.5),
    data_constraints=mostly_positive,
)
def log(input1: Tensor) -> Tensor:
    return np.log(input1)


@elementwise(modes=same_type("bool@both"), shape=unchanged, precision=exact)
def logical_not(input1: Tensor) -> Tensor:
    return ~input1


def _negate_shape(call: Call) -> Shape:
    check_zero_points(call)
    return call.input1.shape


@elementwise(
    modes=same_type(*INTEGERS, *FLOATS).in_draft("i64"),
    shape=_negate_shape,
    precision=exact,
    data_constraints=negation_fits,
)
def negate(
    input1: Tensor, input1_zp: ConstScalar, output_zp: ConstScalar, *, types: Mode
) -> Tensor:
    if types.output.is_float:
        return -input1
    # The specification negates in i32 and then clips, so only the lowest i32 or i64 overflows.
    # `-(input1 - input1_zp) + output_zp` is computed as one subtraction.
    dtype, wide = types.output, np.promote_types(input1.dtype, np.int32)
    require(input1 != wide.type(np.iinfo(wide).min), f"the result overflows {dtype}")
    negated = np.subtract(int(input1_zp[0]) + int(output_zp[0]), input1, dtype=wide)
    return np.clip(negated, dtype.min, dtype.max)


@elementwise(
    modes=_FLOATS, shape=unchanged, precision=ulps(1, special_values=True).propagating("pole")
)
def reciprocal(input1: Tensor) -> Tensor:
    return 1 / input1


@elementwise(
    modes=_FLOATS,
    shape=unchanged,
    precision=ulps(2, special_values=True).propagating("pole"),
    data_constraints=mostly_positive,
)
def rsqrt(input1: Tensor) -> Tensor:
    return 1 / np.sqrt(input1)
