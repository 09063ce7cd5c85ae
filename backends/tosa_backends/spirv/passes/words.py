"""Lets a pass over a SPIR-V module write integer code as Python expressions.

A `Word` wraps an unsigned integer value of the module that a `Rewriter` is writing, and a `Flag`
wraps a boolean. Each operator emits the instruction and wraps its result, so `(a < b).choose(a, b +
1)` emits a comparison, an addition and a select. Most operations on constants are folded, and
results that nothing uses are dropped.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tosa_backends.spirv.module import Operand
from tosa_backends.spirv.passes.rewrite import Rewriter
from tosa_backends.spirv.types import BOOL, Constant, Float, Int, Type, constant, struct_of

_FOLDS: dict[str, Callable[[int, int], int]] = {
    "OpIAdd": operator.add,
    "OpISub": operator.sub,
    "OpIMul": operator.mul,
    "OpBitwiseAnd": operator.and_,
    "OpBitwiseOr": operator.or_,
    "OpBitwiseXor": operator.xor,
    "OpShiftLeftLogical": operator.lshift,
    "OpShiftRightLogical": operator.rshift,
    "OpIEqual": operator.eq,
    "OpULessThan": operator.lt,
}
"""The Python function that computes each opcode when both operands are constants."""
_COMMUTATIVE = {"OpIAdd", "OpIMul", "OpBitwiseAnd", "OpBitwiseOr", "OpBitwiseXor"}
_ZERO_ABSORBS = {"OpIMul", "OpBitwiseAnd"}
"""The operations that give zero if an operand is zero."""

_IDENTITIES = {"OpIMul": 1, "OpUDiv": 1, "OpBitwiseAnd": -1}
"""The right operand that changes nothing, where that is not zero."""


def width_of(type_: Type) -> int:
    assert isinstance(type_, Int | Float)
    return type_.width


@dataclass(frozen=True, eq=False)
class Flag:
    """A boolean value in the module being written."""

    rewriter: Rewriter
    operand: Operand

    def _join(self, op: str, *others: Flag) -> Flag:
        operands = (flag.operand for flag in (self, *others))
        return Flag(self.rewriter, self.rewriter.pure(op, BOOL, *operands))

    def __and__(self, other: Flag) -> Flag:
        return self._join("OpLogicalAnd", other)

    def __or__(self, other: Flag) -> Flag:
        return self._join("OpLogicalOr", other)

    def __xor__(self, other: Flag) -> Flag:
        return self._join("OpLogicalNotEqual", other)

    def __invert__(self) -> Flag:
        return self._join("OpLogicalNot")

    def select(self, yes: Operand, no: Operand) -> Operand:
        """Emit a select between two operands of any one type."""
        if isinstance(self.operand, Constant):
            return yes if self.operand.value else no
        return self.rewriter.pure("OpSelect", yes.type, self.operand, yes, no)

    def choose(self, yes: Word | int, no: Word | int) -> Word:
        """Emit a select between words.

        A Python integer takes the other side's width, or else 32 bits.
        """
        model = next((x for x in (yes, no) if isinstance(x, Word)), Word.literal(self.rewriter, 0))
        return Word(self.rewriter, self.select(model.like(yes).operand, model.like(no).operand))


@dataclass(frozen=True, eq=False)
class Word:
    """An unsigned integer value, of any width, in the module being written.

    Comparisons, division and `>>` are unsigned. A Python integer operand becomes a constant.
    """

    rewriter: Rewriter
    operand: Operand

    @classmethod
    def of(cls, rewriter: Rewriter, scalar: Operand) -> Word:
        """Take the bits of an integer or a float."""
        return cls(rewriter, rewriter.bitcast(scalar, Int(width_of(scalar.type))))

    @classmethod
    def literal(cls, rewriter: Rewriter, number: int, width: int = 32) -> Word:
        return cls(rewriter, constant(Int(width), number))

    @classmethod
    def join(cls, parts: Sequence[Word]) -> Word:
        """Put words side by side, the least significant first."""
        width = parts[0].width
        whole = parts[0].resize(width * len(parts))
        for index, part in enumerate(parts[1:], 1):
            whole |= part.resize(whole.width) << index * width
        return whole

    def split(self, width: int) -> list[Word]:
        """Cut into words of a narrower width, the least significant first."""
        return [(self >> at).resize(width) for at in range(0, self.width, width)]

    @property
    def width(self) -> int:
        return width_of(self.operand.type)

    @property
    def known(self) -> int | None:
        """The value if this is a constant, and otherwise None."""
        value = self.operand.value if isinstance(self.operand, Constant) else None
        return value if isinstance(value, int) else None

    def like(self, other: Word | int) -> Word:
        """Return `other` as a word. A Python integer becomes a constant of this word's width."""
        return other if isinstance(other, Word) else Word.literal(self.rewriter, other, self.width)

    def cast(self, type_: Type) -> Operand:
        """Bitcast to another type of the same width."""
        return self.rewriter.bitcast(self.operand, type_)

    def resize(self, width: int, *, signed: bool = False) -> Word:
        """Truncate or extend to another width."""
        if width == self.width:
            return self
        if self.known is not None:
            number = Constant(Int(self.width, signed), self.known).number
            return Word.literal(self.rewriter, number, width)
        op = "OpSConvert" if signed else "OpUConvert"
        return Word(self.rewriter, self.rewriter.pure(op, Int(width), self.operand))

    def apply(self, op: str, *others: Word | int) -> Word:
        """Emit any instruction whose first operand and result have this word's type."""
        operands = (self.like(other).operand for other in others)
        return Word(
            self.rewriter, self.rewriter.pure(op, self.operand.type, self.operand, *operands)
        )

    def extended(self, op: str, other: Word) -> tuple[Word, Word]:
        """Emit an instruction with two results, such as OpIAddCarry, and return both."""
        type_ = self.operand.type
        both = self.rewriter.pure(op, struct_of(type_, type_), self.operand, other.operand)
        low, high = self.rewriter.parts(both)
        return Word(self.rewriter, low), Word(self.rewriter, high)

    def _binary(self, op: str, operand: Word | int) -> Word:
        """Emit an operation of two operands, unless constant operands make its result known."""
        other = self.like(operand)
        if self.known is not None and other.known is not None and op in _FOLDS:
            # A shift by the width already clears the word, and a huge one would exhaust memory.
            amount = min(other.known, self.width) if "Shift" in op else other.known
            return self.like(_FOLDS[op](self.known, amount))
        # Put the constant on the right, where the tests below look for it.
        if self.known is not None and op in _COMMUTATIVE and other.known is None:
            return other._binary(op, self)
        if other.known == _IDENTITIES.get(op, 0) % (1 << self.width):
            return self
        if (other.known == 0 and op in _ZERO_ABSORBS) or (self.known == 0 and "Shift" in op):
            return self.like(0)
        return self.apply(op, other)

    def _compare(self, op: str, operand: Word | int) -> Flag:
        other = self.like(operand)
        if self.known is not None and other.known is not None and op in _FOLDS:
            return Flag(self.rewriter, constant(BOOL, _FOLDS[op](self.known, other.known)))
        return Flag(self.rewriter, self.rewriter.pure(op, BOOL, self.operand, other.operand))

    def __add__(self, other: Word | int) -> Word:
        return self._binary("OpIAdd", other)

    def __sub__(self, other: Word | int) -> Word:
        return self._binary("OpISub", other)

    def __rsub__(self, other: int) -> Word:
        return self.like(other) - self

    def __mul__(self, other: Word | int) -> Word:
        return self._binary("OpIMul", other)

    def __floordiv__(self, other: Word | int) -> Word:
        return self._binary("OpUDiv", other)

    def __and__(self, other: Word | int) -> Word:
        return self._binary("OpBitwiseAnd", other)

    def __or__(self, other: Word | int) -> Word:
        return self._binary("OpBitwiseOr", other)

    def __xor__(self, other: Word | int) -> Word:
        return self._binary("OpBitwiseXor", other)

    def __lshift__(self, other: Word | int) -> Word:
        return self._binary("OpShiftLeftLogical", other)

    def __rshift__(self, other: Word | int) -> Word:
        return self._binary("OpShiftRightLogical", other)

    def __invert__(self) -> Word:
        return self.apply("OpNot") if self.known is None else self.like(~self.known)

    def __lt__(self, other: Word | int) -> Flag:
        return self._compare("OpULessThan", other)

    def __gt__(self, other: Word | int) -> Flag:
        return self.like(other) < self

    def equals(self, other: Word | int) -> Flag:
        return self._compare("OpIEqual", other)

    def less_signed(self, other: Word | int) -> Flag:
        return self._compare("OpSLessThan", other)

    def shift_arithmetic(self, amount: Word | int) -> Word:
        amount = self.like(amount)
        if self.known is not None and amount.known is not None:
            return self.like(Constant(Int(self.width, True), self.known).number >> amount.known)
        return self._binary("OpShiftRightArithmetic", amount)

    def sign(self) -> Word:
        """Return all ones if the top bit is set, and zero if not."""
        return self.shift_arithmetic(self.width - 1)

    def top_bit(self) -> Word:
        """Return the place of the highest set bit of a 32-bit word, or -1."""
        return self.apply("GLSL.FindUMsb")
