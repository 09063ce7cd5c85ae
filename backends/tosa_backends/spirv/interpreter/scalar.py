"""The rules for the core SPIR-V instructions that work on each component of a vector separately.

`CORE` maps each opcode to a `Rule`, which tells the interpreter how to compute it. A rule's
`Hazard`s are the operands for which SPIR-V gives it no meaning; the tuple in a hazard gives the
positions of the operands that can rule it out at compile time. A rule's *shadow* function says
which bits of the result are undefined. The functions take numpy scalars or arrays, with an element
for each invocation. Integers arrive unsigned, so a signed operation reinterprets them itself. In a
conversion, the last argument `like` is a zero of the result's type.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tosa_backends.spirv.interpreter.rules import (
    Hazard,
    Rule,
    shadow_of_and,
    shadow_of_arithmetic,
    shadow_of_bit_move,
    shadow_of_bitwise,
    shadow_of_or,
    shadow_of_select,
)
from tosa_backends.spirv.interpreter.values import (
    UNSIGNED,
    Data,
    any_lane,
    select,
    signed,
    unsigned,
)

_DIVIDE_FROM = 256
"""From this many elements, a remainder by a scalar is quicker as a division and a product."""
_SMALLEST_NORMAL_F16 = 2.0**-14
"""Any f16 of smaller magnitude is a subnormal or zero."""


def width(data: Data) -> int:
    return 8 * data.itemsize


def negative(data: Data) -> Data:
    """Say whether an integer, held as unsigned, has its sign bit set."""
    return data >= 1 << width(data) - 1


def _is_most_negative(data: Data) -> Data:
    return data == 1 << width(data) - 1


def as_signed(function: Callable[..., Data]) -> Callable[..., Data]:
    """Wrap a function so that it sees its operands as signed, and returns unsigned."""
    return lambda *operands: unsigned(function(*map(signed, operands)))


def _compare_signed(compare: Callable[[Data, Data], Data]) -> Rule:
    def compute(a: Data, b: Data) -> Data:
        if a.ndim or b.ndim:
            return compare(signed(a), signed(b))
        # Viewing a numpy scalar is slow. Flipping the sign bits gives the same order.
        sign = 1 << 8 * a.itemsize - 1
        return np.True_ if compare(int(a) ^ sign, int(b) ^ sign) else np.False_

    return Rule(compute)


def _remainder(a: Data, b: Data) -> Data:
    # numpy divides by a scalar with vector multiplications, and takes remainders one by one.
    return a % b if b.ndim or a.size < _DIVIDE_FROM else a - a // b * b


def _signed_divide(a: Data, b: Data) -> Data:
    if not any_lane(negative(a | b)):
        return a // b
    quotient = unsigned(abs(signed(a))) // unsigned(abs(signed(b)))
    return select(negative(a ^ b), -quotient, quotient)


def _cast_like(amount: Data, base: Data) -> Data:
    return amount if amount.dtype == base.dtype else amount.astype(base.dtype)


def _shift_arithmetic(base: Data, amount: Data) -> Data:
    return unsigned(signed(base) >> signed(_cast_like(amount, base)))


def _field_mask(base: Data, count: Data) -> Data:
    return ~(~base.dtype.type(0) << _cast_like(count, base))


def _insert_field(base: Data, insert: Data, offset: Data, count: Data) -> Data:
    offset = _cast_like(offset, base)
    mask = _field_mask(base, count) << offset
    return base & ~mask | insert << offset & mask


def _extract_field(base: Data, offset: Data, count: Data) -> Data:
    return base >> _cast_like(offset, base) & _field_mask(base, count)


def _extract_signed_field(base: Data, offset: Data, count: Data) -> Data:
    spare = width(base) - _cast_like(count, base)
    return _shift_arithmetic(_extract_field(base, offset, count) << spare, spare)


def _reverse_bits(base: Data) -> Data:
    """Reverse an integer's bits by swapping neighbouring bits, then pairs, and so on."""
    ones, step = (1 << width(base)) - 1, 1
    while step < width(base):
        # This gives 0x5555..., then 0x3333..., then 0x0F0F...: the lower of each two groups.
        mask = ones // ((1 << step) + 1)
        base = base >> step & mask | (base & mask) << step
        step *= 2
    return base


def _multiply_extended(a: Data, b: Data) -> tuple[Data, Data]:
    """Return the low and the high half of an unsigned product."""
    if a.itemsize < 8:
        wide = UNSIGNED[2 * a.itemsize]
        return a * b, (a.astype(wide) * b.astype(wide) >> width(a)).astype(a.dtype)
    # numpy has no 128-bit integer, so this is long multiplication of 32-bit halves.
    a_low, a_high, b_low, b_high = a & 0xFFFFFFFF, a >> 32, b & 0xFFFFFFFF, b >> 32
    middle = a_high * b_low + (a_low * b_low >> 32)
    carry = a_low * b_high + (middle & 0xFFFFFFFF) >> 32
    return a * b, a_high * b_high + (middle >> 32) + carry


def _multiply_extended_signed(a: Data, b: Data) -> tuple[Data, Data]:
    low, high = _multiply_extended(a, b)
    # Read as unsigned, a negative factor is too large by 2^width, which adds the other factor to
    # the high half.
    return low, high - b * negative(a) - a * negative(b)


def _quantize(x: Data) -> Data:
    """OpQuantizeToF16: round to f16 and back, flushing subnormals to zero."""
    half = x.astype(np.float16)
    return select(
        abs(half) < _SMALLEST_NORMAL_F16, np.copysign(x.dtype.type(0), x), half.astype(x.dtype)
    )


def _out_of_range(is_signed: bool) -> tuple[Hazard, ...]:
    """Return the hazard of converting a float to an integer type that cannot hold it."""

    def test(x: Data, like: Data) -> Data:
        # The limits of the integer type may not fit in an f16.
        whole = np.trunc(x.astype(np.float32) if x.itemsize == 2 else x)
        top = 2.0 ** (width(like) - is_signed)
        # The test is negated, so that NaN, which fails both comparisons, is out of range too.
        return ~((whole >= -top * is_signed) & (whole < top))

    return (Hazard(test, "{0} is converted to an integer that cannot hold it"),)


def _field_past_width(offset: int) -> tuple[Hazard, ...]:
    """Return the hazard of a bit-field instruction whose Offset is the operand at this position."""

    def test(*operands: Data) -> Data:
        start, count, bits = operands[offset], operands[offset + 1], width(operands[0])
        return (start > bits) | (count > bits) | (start + count > bits)

    text = f"a field of {{{offset + 1}}} bits at bit {{{offset}}} reaches past the width"
    return (Hazard(test, text, (offset, offset + 1)),)


_BY_ZERO = Hazard(lambda _, b: b == 0, "integer division by zero: {0} / {1}", (1,), fatal=True)
_OVERFLOW = Hazard(
    lambda a, b: _is_most_negative(a) & (b == (1 << width(b)) - 1),
    "integer division overflows: {0} / {1}",
    (1,),
    fatal=True,
)
_NEGATIVE = Hazard(
    lambda a, b: negative(a | b), "Vulkan gives {0} % {1} no value, as an operand is negative"
)
_PAST_WIDTH = (
    Hazard(lambda a, b: b >= width(a), "{0} is shifted by {1}, which is past its width", (1,)),
)
_ARITHMETIC = {"Add": operator.add, "Sub": operator.sub, "Mul": operator.mul}
_ORDERS = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}
_CONVERT = Rule(lambda x, like: x.astype(like.dtype), converts=True)
_REMAINDER = Rule(_remainder, (_BY_ZERO, _OVERFLOW, _NEGATIVE))

CORE: dict[str, Rule] = {
    **{
        f"OpI{name}": Rule(compute, shadow=shadow_of_arithmetic)
        for name, compute in _ARITHMETIC.items()
    },
    **{f"OpF{name}": Rule(compute) for name, compute in _ARITHMETIC.items()},
    **dict.fromkeys(["OpVectorTimesScalar", "OpMatrixTimesScalar"], Rule(operator.mul)),
    "OpSNegate": Rule(operator.neg, shadow=shadow_of_arithmetic),
    "OpFNegate": Rule(operator.neg),
    "OpUDiv": Rule(operator.floordiv, (_BY_ZERO,)),
    "OpSDiv": Rule(_signed_divide, (_BY_ZERO, _OVERFLOW)),
    "OpUMod": Rule(_remainder, (_BY_ZERO,)),
    "OpSRem": _REMAINDER,
    "OpSMod": _REMAINDER,
    "OpFDiv": Rule(operator.truediv),
    "OpFRem": Rule(np.fmod),
    "OpFMod": Rule(np.mod),
    "OpIAddCarry": Rule(lambda a, b: (a + b, (a + b < a).astype(a.dtype))),
    "OpISubBorrow": Rule(lambda a, b: (a - b, (a < b).astype(a.dtype))),
    "OpUMulExtended": Rule(_multiply_extended),
    "OpSMulExtended": Rule(_multiply_extended_signed),
    # Bits and logic
    "OpShiftLeftLogical": Rule(
        lambda a, b: a << _cast_like(b, a), _PAST_WIDTH, shadow_of_bit_move(1)
    ),
    "OpShiftRightLogical": Rule(
        lambda a, b: a >> _cast_like(b, a), _PAST_WIDTH, shadow_of_bit_move(1)
    ),
    "OpShiftRightArithmetic": Rule(_shift_arithmetic, _PAST_WIDTH, shadow_of_bit_move(1)),
    **dict.fromkeys(["OpBitwiseAnd", "OpLogicalAnd"], Rule(operator.and_, shadow=shadow_of_and)),
    **dict.fromkeys(["OpBitwiseOr", "OpLogicalOr"], Rule(operator.or_, shadow=shadow_of_or)),
    **dict.fromkeys(["OpNot", "OpLogicalNot"], Rule(operator.invert, shadow=shadow_of_bitwise)),
    "OpBitwiseXor": Rule(operator.xor, shadow=shadow_of_bitwise),
    "OpBitFieldInsert": Rule(_insert_field, _field_past_width(2), shadow_of_bit_move(2)),
    "OpBitFieldUExtract": Rule(_extract_field, _field_past_width(1), shadow_of_bit_move(1)),
    "OpBitFieldSExtract": Rule(_extract_signed_field, _field_past_width(1), shadow_of_bit_move(1)),
    "OpBitReverse": Rule(_reverse_bits, shadow=shadow_of_bit_move(1)),
    "OpBitCount": Rule(lambda x, like: np.bitwise_count(x).astype(like.dtype), converts=True),
    "OpSelect": Rule(select, shadow=shadow_of_select),
    # Comparisons
    **dict.fromkeys(["OpIEqual", "OpPtrEqual", "OpLogicalEqual", "OpFOrdEqual"], Rule(operator.eq)),
    **dict.fromkeys(
        ["OpINotEqual", "OpPtrNotEqual", "OpLogicalNotEqual", "OpFUnordNotEqual"], Rule(operator.ne)
    ),
    **{f"Op{k}{name}": Rule(compare) for name, compare in _ORDERS.items() for k in ("U", "FOrd")},
    **{f"OpS{name}": _compare_signed(compare) for name, compare in _ORDERS.items()},
    "OpFOrdNotEqual": Rule(lambda a, b: (a < b) | (a > b)),
    "OpFUnordEqual": Rule(lambda a, b: ~((a < b) | (a > b))),
    "OpFUnordLessThan": Rule(lambda a, b: ~(a >= b)),
    "OpFUnordLessThanEqual": Rule(lambda a, b: ~(a > b)),
    "OpFUnordGreaterThan": Rule(lambda a, b: ~(a <= b)),
    "OpFUnordGreaterThanEqual": Rule(lambda a, b: ~(a < b)),
    "OpIsNan": Rule(np.isnan),
    "OpIsInf": Rule(np.isinf),
    # Conversions
    "OpUConvert": Rule(_CONVERT.compute, shadow=shadow_of_bit_move(1), converts=True),
    "OpSConvert": Rule(
        lambda x, like: signed(x).astype(like.dtype), (), shadow_of_bit_move(1), converts=True
    ),
    "OpFConvert": _CONVERT,
    "OpConvertUToF": _CONVERT,
    "OpConvertSToF": Rule(lambda x, like: signed(x).astype(like.dtype), converts=True),
    "OpConvertFToU": Rule(_CONVERT.compute, _out_of_range(is_signed=False), converts=True),
    "OpConvertFToS": Rule(
        lambda x, like: unsigned(x.astype(signed(like).dtype)),
        _out_of_range(is_signed=True),
        converts=True,
    ),
    "OpQuantizeToF16": Rule(_quantize),
}

_WRAPS: dict[str, dict[str, Any]] = {
    "NoUnsignedWrap": {
        "OpIAdd": lambda a, b: a + b < a,
        "OpISub": operator.lt,
        "OpIMul": lambda a, b: _multiply_extended(a, b)[1] != 0,
        "OpShiftLeftLogical": lambda a, b: a << _cast_like(b, a) >> _cast_like(b, a) != a,
    },
    "NoSignedWrap": {
        "OpIAdd": lambda a, b: negative((a ^ a + b) & (b ^ a + b)),
        "OpISub": lambda a, b: negative((a ^ b) & (a ^ a - b)),
        "OpIMul": lambda a, b: _multiply_extended_signed(a, b)[1] + negative(a * b) != 0,
        "OpShiftLeftLogical": lambda a, b: _shift_arithmetic(a << _cast_like(b, a), b) != a,
        "OpSNegate": _is_most_negative,
        "GLSL.SAbs": _is_most_negative,
    },
}
"""For each decoration that forbids wrapping, and each opcode: a test for the lanes that do wrap."""


def wrap_hazards(op: str, decorations: Iterable[str]) -> tuple[Hazard, ...]:
    """Return the hazards of an instruction whose decorations promise that it does not wrap."""
    return tuple(
        Hazard(_WRAPS[name][op], f"an operation on {{0}} wraps, though it is decorated {name}")
        for name in decorations
        if op in _WRAPS.get(name, ())
    )


REINTERPRET = Rule(
    lambda x, like: x.view(like.dtype), shadow=lambda _, data, bits: (bits[0], ()), converts=True
)
"""A bitcast between scalars of one size."""
