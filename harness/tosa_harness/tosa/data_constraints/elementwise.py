"""The data constraints of elementwise operators.

A *data constraint* is a function that an operator's definition names, and that the data generator
calls with the operator's `Call`. The call's operands are then `GeneratedOperand`s (see
`operand.py`), which the function *draws* (fills with values) or adjusts. Its docstring states what
holds afterwards.

`draw(limits, usual)` keeps all values within `limits`, and plain random ones within `usual`. The
`usual` ranges only make results informative, so their exact ends do not matter. An operand's `kind`
is the kind of data that the test asks for, such as `random` or `ties`.
"""

import math

import numpy as np

from tosa_harness.tosa.data_constraints.blocks import blocks_of_many_sizes
from tosa_harness.tosa.data_constraints.operand import GeneratedOperand
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType

_I32 = DType.I32


def _larger_first(call: Call) -> list[tuple[GeneratedOperand, GeneratedOperand]]:
    """Pair each of two operands with the other, in the order in which to adjust them.

    An element of an operand that is broadcast has to suit many others, so that operand comes last.
    """
    first, second = sorted([call.input2, call.input1], key=lambda one: -math.prod(one.shape))
    return [(first, second), (second, first)]


def _draw_over_half_the_range(call: Call) -> None:
    """Draw two integer operands so that most of their sums and differences fit as they are."""
    dtype = call.types.output
    for operand in (call.input1, call.input2):
        operand.draw(usual=(dtype.min // 2, dtype.max // 2))


def sum_fits(call: Call) -> None:
    """No integer sum overflows."""
    dtype = call.types.output
    if dtype.is_float:
        return
    _draw_over_half_the_range(call)
    for operand, other in _larger_first(call):
        # Each end stops at the type's own, so that computing it cannot wrap in i64.
        negative, positive = np.minimum(other.values, 0), np.maximum(other.values, 0)
        operand.confine(dtype.min - negative, dtype.max - positive)


def difference_fits(call: Call) -> None:
    """No integer difference overflows."""
    dtype = call.types.output
    if dtype.is_float:
        return
    _draw_over_half_the_range(call)
    for operand, other in _larger_first(call):
        # Each end stops at the type's own, so that computing it cannot wrap in i64.
        values = other.values
        if operand is call.input1:
            operand.confine(dtype.min + np.maximum(values, 0), dtype.max + np.minimum(values, 0))
        else:
            operand.confine(np.maximum(values, -1) - dtype.max, np.minimum(values, -1) - dtype.min)


def magnitude_fits(call: Call) -> None:
    """No integer is its type's lowest, whose magnitude the type cannot hold."""
    dtype = call.types.output
    if not dtype.is_float:
        call.input1.draw((-dtype.max, dtype.max))


def negation_fits(call: Call) -> None:
    """No negation overflows. Narrower integers than i32 are negated in i32, and then clipped."""
    if call.types.output.bits >= _I32.bits:
        magnitude_fits(call)


def shift_within_width(call: Call) -> None:
    """Every shift is by fewer bits than the type has."""
    call.input1.draw()
    call.input2.draw((0, call.types.output.bits - 1))


def quotient_defined(call: Call) -> None:
    """No divisor is zero, and the lowest integer is not divided by -1."""
    dividend, divisor = call.input1, call.input2
    lowest = dividend.values == call.types.output.min
    divisor.draw(usual=(-1000, 1000))
    # Any other small divisor would do in place of a zero.
    divisor.overwrite(-3 if divisor.value_range[0] < 0 else 3, divisor.values == 0)
    # If the test gives the dividend, this changes nothing, and the divisor must give way below.
    dividend.overwrite(call.types.output.min + 1, lowest & (divisor.values == -1))
    overflows = (dividend.values == call.types.output.min) & (divisor.values == -1)
    divisor.overwrite(-2 if divisor.value_range[0] < -1 else 1, overflows)


def shifted_product_fits(call: Call) -> None:
    """Only i32 has a shift, and every shifted product fits i32."""
    a, b = call.input1, call.input2
    if a.dtype != "i32":
        call.shift.draw((0, 0))
        return
    # The largest product of the operands whose values or range the test gives, and that so cannot
    # be made smaller.
    fixed_product = math.prod(one.max_distance() if one.has_fixed_range else 1 for one in (a, b))
    # The specification allows shifts up to 63. One that is not 0 must bring given operands into
    # i32.
    call.shift.draw((0, 63), usual=(1, 40))
    if call.shift.values[0]:
        call.shift.confine((int(fixed_product) // _I32.max).bit_length(), 63)
    shift = int(call.shift.values[0])
    if not 0 < shift < 64:
        return
    # The result must fit i32, and the product with its rounding term i64.
    largest = min(_I32.max << shift, DType.I64.max - (1 << (shift - 1)))
    for operand in (a, b):
        operand.draw(usual=(-math.isqrt(largest), math.isqrt(largest)))
    if a.kind == b.kind == "ties" and a.shape == b.shape and shift < 62:
        # Give each operand a lowest set bit such that the product's is the highest bit that is
        # shifted out, which makes a tie. Each lies in bits 0 to 30, so the shift is at most 61.
        bit = a.rng.integers(max(shift - 31, 0), min(shift, 31), a.shape)
        for operand, place in ((a, bit), (b, shift - 1 - bit)):
            operand.overwrite((operand.values >> place | 1) << place)
    for operand, other in _larger_first(call):
        most = largest // np.maximum(np.abs(other.values), 1)
        operand.confine(-most, most)


def power_defined(call: Call) -> None:
    """Both operands are finite, no base is negative, and a zero base has a positive exponent."""
    base, exponent, dtype = call.input1, call.input2, call.types.output
    # Where every element is one end of the range, the type's own ends would only overflow.
    most = [8 if operand.is_extreme else dtype.max for operand in (base, exponent)]
    base.draw((0, most[0]), usual=(0.05, 4), infinities=False, nans=False)
    exponent.draw((-most[1], most[1]), usual=(-3, 3), infinities=False, nans=False)
    for operand, instead in ((base, 0.5), (exponent, 3.0)):
        # A subnormal counts as zero here, because a backend may flush it.
        operand.overwrite(
            instead, (base.values < dtype.normal_min) & (exponent.values < dtype.normal_min)
        )


def mostly_positive(call: Call) -> None:
    """Random values are positive, as a negative one gives only a NaN."""
    call.input1.draw(usual=(0.01, 8))


def sometimes_equal(call: Call) -> None:
    """About a third of the random pairs are equal, which chance would hardly ever bring about."""
    a, b = call.input1, call.input2
    if b.kind == "random" and np.broadcast_shapes(a.shape, b.shape) == b.shape:
        b.overwrite(a.values, b.rng.random(b.shape) < 0.3)
    elif a.kind == "random" and np.broadcast_shapes(a.shape, b.shape) == a.shape:
        a.overwrite(b.values, a.rng.random(a.shape) < 0.3)


def around_the_limits(call: Call) -> None:
    """Random values fall below, between and above CLAMP's limits, and `ties` right beside them."""
    operand, low, high = call.input, call.min_val, call.max_val
    margin = (high - low) / 2 + 1
    # Limits that are far apart, or infinite, leave the usual range as it is.
    operand.draw(usual=(low - margin, high + margin) if margin < 1e4 else None)
    if operand.kind == "ties":
        near = operand.rng.choice([low, high], operand.shape)
        steps = operand.rng.integers(-1, 2, operand.shape)
        dtype = operand.dtype
        moved = near * (1 + steps * 2.0**-dtype.fraction_bits) if dtype.is_float else near + steps
        operand.overwrite(moved, operand.rng.random(operand.shape) < 0.5)


def slopes_fit(call: Call) -> None:
    """In TABLE on i16, the difference of the two entries around each input fits an i16.

    A generated table is flattened until that holds. If the table is given, the inputs move to the
    steps that are flat enough.
    """
    table, operand, i16 = call.table, call.input1, DType.I16
    # The table has 512 steps of 128 inputs each. An input's step is `(input >> 7) + 256`.
    if operand.dtype != "i16" or table.shape != (513,):
        return
    table.draw(usual=(i16.min // 2, i16.max // 2))
    points = table.values.tolist()
    for index in range(1, len(points)):
        before = points[index - 1]
        points[index] = min(max(points[index], before + i16.min), before + i16.max)
    table.overwrite(points)
    slopes = np.diff(table.values)
    usable = (i16.min <= slopes) & (slopes <= i16.max)
    # The first input of each step that is flat enough. A moved input keeps its place in a step.
    starts = (np.flatnonzero(usable) - 256) << 7
    starts = starts[(starts + 127 >= operand.value_range[0]) & (starts <= operand.value_range[1])]
    if len(starts) and not usable.all():
        values = operand.values
        moved = operand.rng.choice(starts, operand.shape) + (values & 127)
        operand.overwrite(moved, ~usable[(values >> 7) + 256])


def around_the_target_range(call: Call) -> None:
    """In a CAST between floats and integers, values span a little more than the narrower range.

    Some then saturate or overflow. No NaN is cast to an integer.
    """
    source, target = call.input.dtype, call.types.output
    if target.is_block_scaled:
        blocks_of_many_sizes(call)
    if source.is_float == target.is_float or source.is_coded or target.is_coded:
        return
    if target == "bool":  # any value will do, and zeros are among the kinds
        return
    reach = 1.1 * min(source.max, target.max)
    call.input.draw(usual=(-reach, reach), nans=target.is_float)
