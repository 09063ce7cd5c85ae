"""The needs of elementwise ops."""

import math

import numpy as np

from tosa_harness.data.draft import Draft
from tosa_harness.data.needs import need
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType

_I32 = DType.I32


def _larger_first(call: Call) -> list[tuple[Draft, Draft]]:
    """An operand that is broadcast would have to suit many elements, so it gives way last."""
    first, second = sorted([call.input2, call.input1], key=lambda one: -math.prod(one.shape))
    return [(first, second), (second, first)]


@need("add", "sub")
def _sum(call: Call) -> None:
    dtype = call.types.output
    if dtype.is_float:
        return
    for operand in (call.input1, call.input2):
        operand.draw(usual=(dtype.min // 2, dtype.max // 2))
    for operand, other in _larger_first(call):
        # Each end is cut off at the type's own, so that computing it cannot wrap in i64.
        values = other.values
        negative, positive = np.minimum(values, 0), np.maximum(values, 0)
        if call.op.name == "add":
            operand.confine(dtype.min - negative, dtype.max - positive)
        elif operand is call.input1:
            operand.confine(dtype.min + positive, dtype.max + negative)
        else:
            operand.confine(np.maximum(values, -1) - dtype.max, np.minimum(values, -1) - dtype.min)


@need("abs", "negate")
def _negatable(call: Call) -> None:
    dtype = call.types.output
    if not dtype.is_float and (dtype.bits >= 32 or call.op.name == "abs"):
        call.input1.draw((-dtype.max, dtype.max))


@need("arithmetic_right_shift", "logical_left_shift", "logical_right_shift")
def _shift(call: Call) -> None:
    call.input1.draw()
    call.input2.draw((0, call.types.output.bits - 1))


@need("intdiv")
def _quotient(call: Call) -> None:
    dividend, divisor = call.input1, call.input2
    lowest = dividend.values == call.types.output.min
    divisor.draw(usual=(-1000, 1000))
    divisor.put(-3 if divisor.bounds[0] < 0 else 3, divisor.values == 0)
    dividend.put(call.types.output.min + 1, lowest & (divisor.values == -1))
    overflows = (dividend.values == call.types.output.min) & (divisor.values == -1)
    divisor.put(-2 if divisor.bounds[0] < -1 else 1, overflows)


@need("mul")
def _product(call: Call) -> None:
    a, b = call.input1, call.input2
    if a.dtype != "i32":
        call.shift.draw((0, 0))
        return
    fixed = math.prod(one.reach() if one.chosen else 1 for one in (a, b))
    call.shift.draw((0, 63), usual=(1, 40))
    if call.shift.values[0]:
        call.shift.confine((int(fixed) // _I32.max).bit_length(), 63)
    shift = int(call.shift.values[0])
    if not 0 < shift < 64:
        return
    # The result must fit i32, and the product with its rounding term i64.
    largest = min(_I32.max << shift, DType.I64.max - (1 << (shift - 1)))
    for operand in (a, b):
        operand.draw(usual=(-math.isqrt(largest), math.isqrt(largest)))
    if a.kind == b.kind == "ties" and a.shape == b.shape and shift < 62:
        # The product's lowest set bit is then the one just below the cut.
        bit = a.rng.integers(max(shift - 31, 0), min(shift, 31), a.shape)
        for operand, place in ((a, bit), (b, shift - 1 - bit)):
            operand.put((operand.values >> place | 1) << place)
    for operand, other in _larger_first(call):
        most = largest // np.maximum(np.abs(other.values), 1)
        operand.confine(-most, most)


@need("pow")
def _power(call: Call) -> None:
    base, exponent, dtype = call.input1, call.input2, call.types.output
    most = [8 if operand.is_extreme else dtype.max for operand in (base, exponent)]
    base.draw((0, most[0]), usual=(0.05, 4), infinities=False, nans=False)
    exponent.draw((-most[1], most[1]), usual=(-3, 3), infinities=False, nans=False)
    for operand, instead in ((base, 0.5), (exponent, 3.0)):
        # Either may be flushed to zero.
        operand.put(
            instead, (base.values < dtype.normal_min) & (exponent.values < dtype.normal_min)
        )


@need("log", "rsqrt")
def _positive(call: Call) -> None:
    call.input1.draw(usual=(0.01, 8))


@need("equal", "greater", "greater_equal")
def _sometimes_equal(call: Call) -> None:
    a, b = call.input1, call.input2
    if b.kind == "random" and np.broadcast_shapes(a.shape, b.shape) == b.shape:
        b.put(a.values, b.rng.random(b.shape) < 0.3)
    elif a.kind == "random" and np.broadcast_shapes(a.shape, b.shape) == a.shape:
        a.put(b.values, a.rng.random(a.shape) < 0.3)


@need("clamp")
def _around_the_limits(call: Call) -> None:
    operand, low, high = call.input, call.min_val, call.max_val
    margin = (high - low) / 2 + 1
    operand.draw(usual=(low - margin, high + margin) if margin < 1e4 else None)
    if operand.kind == "ties":
        near = operand.rng.choice([low, high], operand.shape)
        steps = operand.rng.integers(-1, 2, operand.shape)
        dtype = operand.dtype
        moved = near * (1 + steps * 2.0**-dtype.fraction_bits) if dtype.is_float else near + steps
        operand.put(moved, operand.rng.random(operand.shape) < 0.5)


@need("table")
def _slopes(call: Call) -> None:
    table, operand, i16 = call.table, call.input1, DType.I16
    if operand.dtype != "i16" or table.shape != (513,):
        return
    table.draw(usual=(i16.min // 2, i16.max // 2))
    points = table.values.tolist()
    for index in range(1, len(points)):
        before = points[index - 1]
        points[index] = min(max(points[index], before + i16.min), before + i16.max)
    table.put(points)
    slopes = np.diff(table.values)
    usable = (i16.min <= slopes) & (slopes <= i16.max)
    starts = (np.flatnonzero(usable) - 256) << 7
    starts = starts[(starts + 127 >= operand.bounds[0]) & (starts <= operand.bounds[1])]
    if len(starts) and not usable.all():
        values = operand.values
        moved = operand.rng.choice(starts, operand.shape) + (values & 127)
        operand.put(moved, ~usable[(values >> 7) + 256])


@need("cast")
def _castable(call: Call) -> None:
    source, target = call.input.dtype, call.types.output
    if source.is_float == target.is_float:
        return
    reach = 1.1 * min(source.max, target.max)
    call.input.draw(usual=(-reach, reach), nans=target.is_float)
