"""The pass `emulate-wide-integers`, which holds each 64-bit integer as a vector of two u32.

WGSL lacks 64-bit integers, so the pass runs before a module is translated to it. The *source* is
the module being rewritten, and an `old` operand is one of that module. The low word comes first, as
it does in memory. `RULES` gives each instruction in terms of `Pair`, whose operators emit 32-bit
code. That code uses OpIAddCarry and its relatives, which a later pass can remove.
"""

import operator
from collections.abc import Callable
from functools import partial

from tosa_backends.spirv.module import Instruction, Module, Operand, result_of
from tosa_backends.spirv.passes.emulation import Emulation
from tosa_backends.spirv.passes.pairs import Pair, divide, from_float, to_float, where
from tosa_backends.spirv.passes.rewrite import as_tuple
from tosa_backends.spirv.passes.words import Flag, Word, width_of
from tosa_backends.spirv.types import I64, U32, U64, Constant, Type, Vector, constant

_PAIR = Vector(U32, 2)


def _pack(pair: Pair) -> Operand:
    return pair.low.rewriter.construct(_PAIR, [pair.low.operand, pair.high.operand])


def _quotient(a: Pair, b: Pair) -> Pair:
    """Divide unsigned numbers.

    The code is long, so it is a SPIR-V function that all divisions call.
    """
    rewriter = a.low.rewriter

    def unpack(vector: Operand) -> Pair:
        return Pair(*(Word(rewriter, part) for part in rewriter.parts(vector)))

    def body(dividend: Operand, divisor: Operand) -> Operand:
        return _pack(divide(unpack(dividend), unpack(divisor)))

    return unpack(rewriter.call("divide_u64", body, _pack(a), _pack(b)))


def _remainder(a: Pair, b: Pair) -> Pair:
    return a - _quotient(a, b) * b


def _signed_remainder(a: Pair, b: Pair) -> Pair:
    return _remainder(abs(a), abs(b)).negate_if(a.negative())


def _signed_modulo(a: Pair, b: Pair) -> Pair:
    rest = _signed_remainder(a, b)
    return where((rest.negative() ^ b.negative()) & ~rest.equals(a.like(0)), rest + b, rest)


def _field_mask(offset: Pair, count: Pair) -> Pair:
    """Return a mask of `count` bits from bit `offset`. A count of 64 is too large to shift by."""
    ones = offset.like(-1)
    return where(count.low > 63, ones, ~(ones << count.low)) << offset.low


def _signed_field(base: Pair, offset: Pair, count: Pair) -> Pair:
    at_top = base << 64 - offset.low - count.low
    return where(count.low.equals(0), base.like(0), at_top.shift_right(64 - count.low, signed=True))


def _lowest_bit(a: Pair) -> Pair:
    """Return the position of the lowest set bit, or -1. `| 32` adds 32, but leaves -1 as it is."""
    low, high = (word.apply("GLSL.FindILsb") for word in (a.low, a.high))
    return Pair.extend(a.low.equals(0).choose(high | 32, low), signed=True)


def _highest_bit(a: Pair) -> Pair:
    return Pair.extend(a.high.equals(0).choose(a.low.top_bit(), a.high.top_bit() + 32), signed=True)


def _ordering_rules(sign: str) -> dict[str, Callable[..., Pair | Flag]]:
    """Return the rules for comparisons, minimum, maximum and clamp. `sign` is `S` or `U`."""
    less = partial(Pair.less, signed=sign == "S")
    return {
        f"Op{sign}LessThan": less,
        f"Op{sign}GreaterThan": lambda a, b: less(b, a),
        f"Op{sign}LessThanEqual": lambda a, b: ~less(b, a),
        f"Op{sign}GreaterThanEqual": lambda a, b: ~less(a, b),
        f"GLSL.{sign}Min": lambda a, b: where(less(b, a), b, a),
        f"GLSL.{sign}Max": lambda a, b: where(less(a, b), b, a),
        f"GLSL.{sign}Clamp": lambda x, low, high: where(
            less(x, low), low, where(less(high, x), high, x)
        ),
    }


RULES: dict[str, Callable[..., Pair | Flag]] = {
    "OpIAdd": operator.add,
    "OpISub": operator.sub,
    "OpIMul": operator.mul,
    "OpSNegate": operator.neg,
    "OpUDiv": _quotient,
    "OpUMod": _remainder,
    "OpSDiv": lambda a, b: _quotient(abs(a), abs(b)).negate_if(a.negative() ^ b.negative()),
    "OpSRem": _signed_remainder,
    "OpSMod": _signed_modulo,
    "OpNot": operator.invert,
    "OpBitwiseAnd": operator.and_,
    "OpBitwiseOr": operator.or_,
    "OpBitwiseXor": operator.xor,
    "OpShiftLeftLogical": lambda a, b: a << b.low,
    "OpShiftRightLogical": lambda a, b: a >> b.low,
    "OpShiftRightArithmetic": lambda a, b: a.shift_right(b.low, signed=True),
    "OpBitCount": lambda a: Pair.extend(a.low.apply("OpBitCount") + a.high.apply("OpBitCount")),
    "OpBitReverse": lambda a: Pair(a.high.apply("OpBitReverse"), a.low.apply("OpBitReverse")),
    "OpBitFieldInsert": lambda base, new, offset, count: (
        base ^ ((base ^ new << offset.low) & _field_mask(offset, count))
    ),
    "OpBitFieldUExtract": lambda base, offset, count: (
        (base & _field_mask(offset, count)) >> offset.low
    ),
    "OpBitFieldSExtract": _signed_field,
    # `WideIntegers.compute` extends the operands and truncates the result, which is all these do.
    "OpUConvert": lambda a: a,
    "OpSConvert": lambda a: a,
    "OpIEqual": Pair.equals,
    "OpINotEqual": lambda a, b: ~a.equals(b),
    "GLSL.SAbs": abs,
    "GLSL.SSign": lambda a: Pair.extend(
        a.equals(a.like(0)).choose(0, a.high.sign() | 1), signed=True
    ),
    "GLSL.FindILsb": _lowest_bit,
    "GLSL.FindUMsb": _highest_bit,
    "GLSL.FindSMsb": lambda a: _highest_bit(where(a.negative(), ~a, a)),
    **_ordering_rules("U"),
    **_ordering_rules("S"),
}
"""The rule for each integer opcode. Operands of other widths are extended to pairs first."""

_SIGNED_OPERANDS = {"OpSConvert", "OpShiftRightArithmetic"}
"""The opcodes whose narrower operands are extended with their sign, and not with zeros."""


class WideIntegers(Emulation):
    """Emulates i64 and u64."""

    types = frozenset({I64, U64})

    def __init__(self, source: Module) -> None:
        super().__init__(source)
        self._sign_extended: set[Operand] = set()
        """The 64-bit values of the source that OpSConvert made from narrower ones."""

    def scalar_type(self, type_: Type) -> Type:
        """Return a vector of two u32 for a 64-bit integer type, and any other type as it is."""
        return _PAIR if type_ in self.types else type_

    def scalar_constant(self, old: Constant) -> Constant:
        """Return a 64-bit constant as its low and high words."""
        return Constant(_PAIR, (constant(U32, old.number), constant(U32, old.number >> 32)))

    def index(self, old: Operand) -> Word:
        """Return the i32 that is nearest to a 64-bit integer.

        Its low word alone could turn an index that is out of bounds into one that is in bounds.
        """
        pair = self._pair(old)
        if self._fits_i32(old):
            return pair.low
        return pair.high.equals(pair.low.sign()).choose(pair.low, pair.high.sign() ^ 0x7FFFFFFF)

    def matches(self, old: Operand, literal: int) -> Operand:
        """Emit a test of whether a 64-bit integer equals the literal of a switch's case."""
        pair = self._pair(old)
        return pair.equals(pair.like(literal)).operand

    def compute(self, instruction: Instruction) -> Operand | None:
        """Emit an instruction's equivalent on 32-bit words, or return None if there is none."""
        op, result = instruction.op, result_of(instruction)
        type_ = result.type
        match as_tuple(op, instruction.operands):
            # A product of two sign-extended i32 is one 32-bit multiplication with both halves kept.
            # `index` then gives an operand's low word.
            case "OpIMul", a, b if self._fits_i32(a) and self._fits_i32(b):
                return _pack(Pair(*self.index(a).extended("OpSMulExtended", self.index(b))))
            case "OpSelect", condition, yes, no if type_ in self.types:
                flag = Flag(self, self.mapped(condition))
                return _pack(where(flag, self._pair(yes), self._pair(no)))
            # A vector of two u32 has the same bits as the integer, so a bitcast stays valid. So
            # does a select between composites that only contain such integers.
            case "OpSelect" | "OpBitcast", *_:
                return self.copy(instruction)
            case "OpConvertUToF", value:
                return to_float(self._pair(value), type_)
            case "OpConvertSToF", value:
                pair = self._pair(value)
                magnitude = to_float(abs(pair), type_)
                return pair.negative().select(self.pure("OpFNegate", type_, magnitude), magnitude)
            case "OpConvertFToU" | "OpConvertFToS", value:
                # Convert the magnitude, which is the float without its sign bit, then apply the
                # sign.
                bits = Word.of(self, self.mapped(value))
                pair = from_float(bits & (1 << bits.width - 1) - 1, value.type)
                return _pack(pair.negate_if(bits.less_signed(0)))
            case "GLSL.Ldexp", value, exponent:
                return self.copy(instruction, [self.mapped(value), self.index(exponent).operand])
        if op not in RULES:
            return None
        if op == "OpSConvert" and type_ in self.types:
            self._sign_extended.add(result)
        signed = op in _SIGNED_OPERANDS
        answer = RULES[op](*(self._pair(each, signed=signed) for each in instruction.operands))
        if isinstance(answer, Flag):
            return answer.operand
        if type_ in self.types:
            return _pack(answer)
        return answer.low.resize(width_of(type_)).cast(type_)

    def _pair(self, old: Operand, *, signed: bool = False) -> Pair:
        """Return an integer operand of the source as a pair, extending it if it is narrower."""
        if old.type in self.types:
            return Pair(*(Word(self, part) for part in self.parts(self.mapped(old))))
        return Pair.extend(Word.of(self, self.mapped(old)).resize(32, signed=signed), signed=signed)

    def _fits_i32(self, old: Operand) -> bool:
        """Say whether an operand is known to be a sign-extended i32.

        The product of two such operands takes only one OpSMulExtended.
        """
        if isinstance(old, Constant) and isinstance(old.value, int):
            return -(2**31) <= Constant(I64, old.value).number < 2**31
        return old in self._sign_extended
