"""The core instructions that work on each component alone."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tosa_backends.spirv.interpreter.rules import (
    Hazard,
    Rule,
    carried,
    chosen,
    in_place,
    moved,
    through_and,
    through_or,
)
from tosa_backends.spirv.interpreter.values import (
    UNSIGNED,
    Data,
    anywhere,
    select,
    signed,
    unsigned,
)


def width(data: Data) -> int:
    return 8 * data.itemsize


def negative(data: Data) -> Data:
    return data >= 1 << width(data) - 1


def _is_least(data: Data) -> Data:
    return data == 1 << width(data) - 1


def as_signed(function: Callable[..., Data]) -> Callable[..., Data]:
    return lambda *operands: unsigned(function(*map(signed, operands)))


def _compare_signed(compare: Callable[[Data, Data], Data]) -> Rule:
    return Rule(lambda a, b: compare(signed(a), signed(b)))


def _remainder(a: Data, b: Data) -> Data:
    # numpy divides by a scalar with vector multiplications, and takes remainders one by one.
    return a % b if b.ndim or a.size < 256 else a - a // b * b


def _signed_divide(a: Data, b: Data) -> Data:
    if not anywhere(negative(a | b)):
        return a // b
    quotient = unsigned(abs(signed(a))) // unsigned(abs(signed(b)))
    return select(negative(a ^ b), -quotient, quotient)


def _like(amount: Data, base: Data) -> Data:
    return amount if amount.dtype == base.dtype else amount.astype(base.dtype)


def _shift_arithmetic(base: Data, amount: Data) -> Data:
    return unsigned(signed(base) >> signed(_like(amount, base)))


def _field_mask(base: Data, count: Data) -> Data:
    return ~(~base.dtype.type(0) << _like(count, base))


def _insert_field(base: Data, insert: Data, offset: Data, count: Data) -> Data:
    offset = _like(offset, base)
    mask = _field_mask(base, count) << offset
    return base & ~mask | insert << offset & mask


def _extract_field(base: Data, offset: Data, count: Data) -> Data:
    return base >> _like(offset, base) & _field_mask(base, count)


def _extract_signed_field(base: Data, offset: Data, count: Data) -> Data:
    spare = width(base) - _like(count, base)
    return _shift_arithmetic(_extract_field(base, offset, count) << spare, spare)


def _reverse_bits(base: Data) -> Data:
    ones, step = (1 << width(base)) - 1, 1
    while step < width(base):
        mask = ones // ((1 << step) + 1)
        base = base >> step & mask | (base & mask) << step
        step *= 2
    return base


def _multiply_extended(a: Data, b: Data) -> tuple[Data, Data]:
    if a.itemsize < 8:
        wide = UNSIGNED[2 * a.itemsize]
        return a * b, (a.astype(wide) * b.astype(wide) >> width(a)).astype(a.dtype)
    a_low, a_high, b_low, b_high = a & 0xFFFFFFFF, a >> 32, b & 0xFFFFFFFF, b >> 32
    middle = a_high * b_low + (a_low * b_low >> 32)
    carry = a_low * b_high + (middle & 0xFFFFFFFF) >> 32
    return a * b, a_high * b_high + (middle >> 32) + carry


def _multiply_extended_signed(a: Data, b: Data) -> tuple[Data, Data]:
    low, high = _multiply_extended(a, b)
    return low, high - b * negative(a) - a * negative(b)


def _quantize(x: Data) -> Data:
    half = x.astype(np.float16)
    return select(abs(half) < 2.0**-14, np.copysign(x.dtype.type(0), x), half.astype(x.dtype))


def _out_of_range(is_signed: bool) -> tuple[Hazard, ...]:
    def test(x: Data, like: Data) -> Data:
        whole = np.trunc(x.astype(np.float32) if x.itemsize == 2 else x)
        top = 2.0 ** (width(like) - is_signed)
        return ~((whole >= -top * is_signed) & (whole < top))

    return (Hazard(test, "{0} is converted to an integer that cannot hold it"),)


def _field_past_width(offset: int) -> tuple[Hazard, ...]:
    def test(*operands: Data) -> Data:
        start, count, bits = operands[offset], operands[offset + 1], width(operands[0])
        return (start > bits) | (count > bits) | (start + count > bits)

    text = f"a field of {{{offset + 1}}} bits at bit {{{offset}}} reaches past the width"
    return (Hazard(test, text, (offset, offset + 1)),)


_BY_ZERO = Hazard(lambda _, b: b == 0, "integer division by zero: {0} / {1}", (1,), fatal=True)
_OVERFLOW = Hazard(
    lambda a, b: _is_least(a) & (b == (1 << width(b)) - 1),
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
    **{f"OpI{name}": Rule(compute, shadow=carried) for name, compute in _ARITHMETIC.items()},
    **{f"OpF{name}": Rule(compute) for name, compute in _ARITHMETIC.items()},
    **dict.fromkeys(["OpVectorTimesScalar", "OpMatrixTimesScalar"], Rule(operator.mul)),
    "OpSNegate": Rule(operator.neg, shadow=carried),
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
    "OpShiftLeftLogical": Rule(lambda a, b: a << _like(b, a), _PAST_WIDTH, moved(1)),
    "OpShiftRightLogical": Rule(lambda a, b: a >> _like(b, a), _PAST_WIDTH, moved(1)),
    "OpShiftRightArithmetic": Rule(_shift_arithmetic, _PAST_WIDTH, moved(1)),
    **dict.fromkeys(["OpBitwiseAnd", "OpLogicalAnd"], Rule(operator.and_, shadow=through_and)),
    **dict.fromkeys(["OpBitwiseOr", "OpLogicalOr"], Rule(operator.or_, shadow=through_or)),
    **dict.fromkeys(["OpNot", "OpLogicalNot"], Rule(operator.invert, shadow=in_place)),
    "OpBitwiseXor": Rule(operator.xor, shadow=in_place),
    "OpBitFieldInsert": Rule(_insert_field, _field_past_width(2), moved(2)),
    "OpBitFieldUExtract": Rule(_extract_field, _field_past_width(1), moved(1)),
    "OpBitFieldSExtract": Rule(_extract_signed_field, _field_past_width(1), moved(1)),
    "OpBitReverse": Rule(_reverse_bits, shadow=moved(1)),
    "OpBitCount": Rule(lambda x, like: np.bitwise_count(x).astype(like.dtype), converts=True),
    "OpSelect": Rule(select, shadow=chosen),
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
    "OpUConvert": Rule(_CONVERT.compute, shadow=moved(1), converts=True),
    "OpSConvert": Rule(lambda x, like: signed(x).astype(like.dtype), (), moved(1), converts=True),
    "OpFConvert": _CONVERT,
    "OpConvertUToF": _CONVERT,
    "OpConvertSToF": Rule(lambda x, like: signed(x).astype(like.dtype), converts=True),
    "OpConvertFToU": Rule(_CONVERT.compute, _out_of_range(False), converts=True),
    "OpConvertFToS": Rule(
        lambda x, like: unsigned(x.astype(signed(like).dtype)), _out_of_range(True), converts=True
    ),
    "OpQuantizeToF16": Rule(_quantize),
}

_WRAPS: dict[str, dict[str, Any]] = {
    "NoUnsignedWrap": {
        "OpIAdd": lambda a, b: a + b < a,
        "OpISub": operator.lt,
        "OpIMul": lambda a, b: _multiply_extended(a, b)[1] != 0,
        "OpShiftLeftLogical": lambda a, b: a << _like(b, a) >> _like(b, a) != a,
    },
    "NoSignedWrap": {
        "OpIAdd": lambda a, b: negative((a ^ a + b) & (b ^ a + b)),
        "OpISub": lambda a, b: negative((a ^ b) & (a ^ a - b)),
        "OpIMul": lambda a, b: _multiply_extended_signed(a, b)[1] + negative(a * b) != 0,
        "OpShiftLeftLogical": lambda a, b: _shift_arithmetic(a << _like(b, a), b) != a,
        "OpSNegate": _is_least,
        "GLSL.SAbs": _is_least,
    },
}


def wrapping(op: str, decorations: Iterable[str]) -> tuple[Hazard, ...]:
    """Return the hazards of an instruction whose decorations promise that it does not wrap."""
    return tuple(
        Hazard(_WRAPS[name][op], f"an operation on {{0}} wraps, though it is decorated {name}")
        for name in decorations
        if op in _WRAPS.get(name, ())
    )


REINTERPRET = Rule(
    lambda x, like: x.view(like.dtype), shadow=lambda _, data, bits: (bits[0], ()), converts=True
)
