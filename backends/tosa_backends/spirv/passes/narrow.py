"""The pass `emulate-narrow-types`, which holds each 8- or 16-bit integer, and each f16, in a u32.

WGSL lacks these types, so the pass runs before a module is translated to it. The *source* is the
module being rewritten, and an `old` operand or type is one of that module. The bits above a value
mean nothing, and may be garbage. So addition needs no masking, and only an instruction that could
see those bits, such as a comparison, first extends its operands. An f16 is held as its bits: an
operation converts them to f32, computes, and rounds the result back.
"""

from collections.abc import Callable
from dataclasses import replace

from tosa_backends.spirv.module import Instruction, Operand, result_of
from tosa_backends.spirv.passes import half
from tosa_backends.spirv.passes.emulation import Emulation
from tosa_backends.spirv.passes.rewrite import as_tuple, contains, part_types
from tosa_backends.spirv.passes.words import Word, width_of
from tosa_backends.spirv.types import (
    F16,
    F32,
    F64,
    I8,
    I16,
    U8,
    U16,
    U32,
    Constant,
    Matrix,
    Struct,
    Type,
    Vector,
    constant,
    part_count,
    struct_of,
)

_ORDERED = ("Op{}LessThan", "Op{}LessThanEqual", "Op{}GreaterThan", "Op{}GreaterThanEqual")
_BY_SIGN = (*_ORDERED, "Op{}Div", "Op{}Mod", "Op{}Convert", "OpConvert{}ToF", "GLSL.Find{}Msb")
_BOUNDS = ("GLSL.{}Min", "GLSL.{}Max", "GLSL.{}Clamp")
OPERAND_EXTENSIONS = {
    **dict.fromkeys(("OpIAdd", "OpISub", "OpIMul", "OpSNegate", "OpNot", "OpBitReverse"), "--"),
    **dict.fromkeys(("OpBitwiseAnd", "OpBitwiseOr", "OpBitwiseXor"), "--"),
    **dict.fromkeys(("OpIEqual", "OpINotEqual", "OpBitCount", "GLSL.FindILsb"), "UU"),
    **dict.fromkeys(("OpSRem", "GLSL.SAbs", "GLSL.SSign", "GLSL.Ldexp"), "SS"),
    **{name.format(sign): sign * 3 for name in (*_BY_SIGN, *_BOUNDS) for sign in "SU"},
    "OpShiftLeftLogical": "-U",
    "OpShiftRightLogical": "UU",
    "OpShiftRightArithmetic": "SU",
    "OpBitFieldInsert": "--UU",
    "OpBitFieldSExtract": "-UU",
    "OpBitFieldUExtract": "-UU",
}
"""How each opcode needs its integer operands extended to 32 bits, with a letter for each operand.

`S` extends the sign, `U` extends with zeros, and `-` leaves the upper bits as they are.
"""

_INTEGERS = frozenset({I8, U8, I16, U16})
_HALF: frozenset[Type] = frozenset({F16})
_HALF_SIGN, _HALF_EXPONENT = 0x8000, 0x7C00


class NarrowTypes(Emulation):
    """Emulates i8, i16 and f16. It also removes OpQuantizeToF16, which drivers get wrong."""

    types = _INTEGERS | _HALF

    @classmethod
    def selects(cls, instruction: Instruction) -> bool:
        """Say whether an instruction involves a narrow type, or is OpQuantizeToF16."""
        return instruction.op == "OpQuantizeToF16" or super().selects(instruction)

    def scalar_type(self, type_: Type) -> Type:
        """Return u32 for a narrow type, and any other type as it is."""
        return U32 if type_ in self.types else type_

    def index(self, old: Operand) -> Word:
        """Return a narrow integer as a 32-bit index. SPIR-V treats indices as signed."""
        return self._extend(old, "S")

    def matches(self, old: Operand, literal: int) -> Operand:
        """Emit a test of whether a narrow integer equals the literal of a switch's case."""
        return self._extend(old, "U").equals(literal % (1 << width_of(old.type))).operand

    def compute(self, instruction: Instruction) -> Operand | None:
        """Emit an instruction's equivalent on 32-bit operands, or return None if there is none."""
        op, result = instruction.op, result_of(instruction)
        type_ = result.type
        match as_tuple(op, instruction.operands):
            case "OpSelect" | "OpBitcast", *_:
                return self.copy(instruction)
            case "OpSConvert" | "OpUConvert", value:
                width = max(width_of(type_), 32)
                widens = width_of(type_) > width_of(value.type)
                # `op[2]` is the S or U of the opcode.
                word = self._extend(value, op[2] if widens else "-")
                return word.resize(width, signed=op == "OpSConvert").cast(self.type(type_))
            # These two change only the sign bit, so they need no conversion to f32 and back.
            case "OpFNegate", value:
                return (self._extend(value, "-") ^ _HALF_SIGN).operand
            case "GLSL.FAbs", value:
                return (self._extend(value, "-") & _HALF_SIGN - 1).operand
            case "OpQuantizeToF16", value:
                bits = Word(
                    self, self._call_conversion("f32_to_f16", half.narrow, self.mapped(value), U32)
                )
                # This instruction flushes a subnormal, whose exponent is zero, to a zero of its
                # sign.
                flushed = (bits & _HALF_EXPONENT).equals(0).choose(bits & _HALF_SIGN, bits)
                return self._widen(flushed.operand, F16)
            case "OpFConvert", value:
                # `half.narrow` can only round to nearest even, which SPIR-V calls RTE.
                if result.decorations.get("FPRoundingMode", ("RTE",)) != ("RTE",):
                    return None
                if value.type == F64:
                    return self._narrow(self._round_to_odd(self.mapped(value)), type_)
                single = self._widen(self.mapped(value), value.type)
                if type_ == F64:
                    return self.pure(op, type_, single)
                return self._narrow(single, type_)
        # Any other opcode is kept, and runs on wider operands: integers extended as the table says,
        # and f16 converted to f32. One on narrow integers that the table lacks has no rule.
        signs = OPERAND_EXTENSIONS.get(op, "")
        if not signs and any(each.type in _INTEGERS for each in instruction.operands):
            return None
        operands = [
            self._extend(each, signs[at]).operand
            if each.type in _INTEGERS
            else self._widen(self.mapped(each), each.type)
            for at, each in enumerate(instruction.operands)
        ]
        answer = self.value(op, _computed_as(type_), *operands)
        # Decorations such as NoSignedWrap are dropped: the bits above a value may well overflow.
        answer.decorations = {k: v for k, v in result.decorations.items() if k == "NoContraction"}
        if op == "OpBitReverse":
            # Reversing all 32 bits leaves the narrow value's bits at the top.
            return (Word(self, answer) >> 32 - width_of(type_)).operand
        return self._narrow(answer, type_)

    def _extend(self, old: Operand, sign: str) -> Word:
        """Return the word of a narrow operand of the source, extended as the letter `sign` says."""
        word = Word.of(self, self.mapped(old))
        upper_bits = word.width - width_of(old.type)
        if sign == "S":
            return (word << upper_bits).shift_arithmetic(upper_bits)
        return word & (1 << word.width - upper_bits) - 1 if sign == "U" else word

    def _widen(self, value: Operand, old: Type) -> Operand:
        """Convert each f16 within a value to f32. `old` is the value's type in the source."""
        if not contains(old, _HALF):
            return value
        if part_count(old):
            parts = map(self._widen, self.parts(value), part_types(old))
            return self.construct(_computed_as(old), list(parts))
        if isinstance(value, Constant) and value.value is not None:
            return constant(F32, Constant(F16, value.value).number)
        return self._call_conversion("f16_to_f32", half.widen, value, F32)

    def _narrow(self, value: Operand, old: Type) -> Operand:
        """Round to f16 each f32 within a value for which the source's type `old` has an f16."""
        if not contains(old, _HALF):
            return value
        if part_count(old):
            parts = map(self._narrow, self.parts(value), part_types(old))
            return self.construct(self.type(old), list(parts))
        return self._call_conversion("f32_to_f16", half.narrow, value, U32)

    def _call_conversion(
        self, name: str, rule: Callable[[Word], Word], value: Operand, to: Type
    ) -> Operand:
        """Call a conversion from `half` as a SPIR-V function, so that its code appears once."""
        return self.call(name, lambda parameter: rule(Word.of(self, parameter)).cast(to), value)

    def _round_to_odd(self, double: Operand) -> Operand:
        """Convert an f64 to an f32 that rounds to the same f16, which avoids rounding twice.

        The low word is dropped, and a sticky bit records whether it was nonzero.
        """
        words = Vector(U32, 2)
        low, high = (Word(self, part) for part in self.parts(self.bitcast(double, words)))
        sticky = low.equals(0).choose(high, high | 1)
        short = self.construct(words, [low.like(0).operand, sticky.operand])
        return self.pure("OpFConvert", F32, self.bitcast(short, F64))


def _computed_as(type_: Type) -> Type:
    """Return the type to compute this type in: f32 for f16, and u32 for narrow integers."""
    if isinstance(type_, Vector | Matrix):
        return replace(type_, element=_computed_as(type_.element))
    if isinstance(type_, Struct):
        return struct_of(*map(_computed_as, part_types(type_)))
    return F32 if type_ == F16 else U32 if type_ in _INTEGERS else type_
