"""Emits 64-bit integer arithmetic on pairs of 32-bit words, for the pass `emulate-wide-integers`.

A `Word` stands for a 32-bit value in the SPIR-V module being written, a `Flag` for a boolean, and a
`Pair` for two words. Their operators emit instructions, and `flag.choose(a, b)` emits a select.
There are no branches: every case is computed, and a select picks one.
"""

from __future__ import annotations

from dataclasses import dataclass

from tosa_backends.spirv.module import Operand
from tosa_backends.spirv.passes.words import Flag, Word
from tosa_backends.spirv.types import F32, F64, U32, Type, constant


@dataclass(frozen=True, eq=False)
class Pair:
    """A 64-bit integer.

    As with `Word`, comparisons and `>>` are unsigned. Shifts count modulo 64.
    """

    low: Word
    high: Word

    @classmethod
    def extend(cls, word: Word, *, signed: bool = False) -> Pair:
        return cls(word, word.sign() if signed else word.like(0))

    def like(self, number: int) -> Pair:
        """Return a constant pair, for the same module as this one."""
        return Pair(self.low.like(number), self.low.like(number >> 32))

    def __add__(self, other: Pair) -> Pair:
        low, carry = self.low.extended("OpIAddCarry", other.low)
        return Pair(low, self.high + other.high + carry)

    def __sub__(self, other: Pair) -> Pair:
        low, borrow = self.low.extended("OpISubBorrow", other.low)
        return Pair(low, self.high - other.high - borrow)

    def __mul__(self, other: Pair) -> Pair:
        low, high = self.low.extended("OpUMulExtended", other.low)
        return Pair(low, high + self.low * other.high + self.high * other.low)

    def __neg__(self) -> Pair:
        return self.like(0) - self

    def __and__(self, other: Pair) -> Pair:
        return Pair(self.low & other.low, self.high & other.high)

    def __or__(self, other: Pair) -> Pair:
        return Pair(self.low | other.low, self.high | other.high)

    def __xor__(self, other: Pair) -> Pair:
        return Pair(self.low ^ other.low, self.high ^ other.high)

    def __invert__(self) -> Pair:
        return Pair(~self.low, ~self.high)

    def __lshift__(self, amount: Word) -> Pair:
        remainder = amount & 31
        # These bits cross into the high word. `remainder ^ 31` is 31 - remainder, so the two shifts
        # add up to 32 - remainder. A single shift by 32 would be undefined.
        carried = self.low >> 1 >> (remainder ^ 31)
        short_shift = Pair(self.low << remainder, self.high << remainder | carried)
        return where((amount & 32).equals(0), short_shift, Pair(amount.like(0), short_shift.low))

    def shift_right(self, amount: Word, *, signed: bool = False) -> Pair:
        """Shift right, in the same way as `__lshift__`.

        With `signed`, the sign fills the top bits.
        """
        remainder = amount & 31
        carried = self.high << 1 << (remainder ^ 31)
        high = self.high.shift_arithmetic(remainder) if signed else self.high >> remainder
        short_shift = Pair(self.low >> remainder | carried, high)
        return where((amount & 32).equals(0), short_shift, Pair.extend(high, signed=signed))

    def __rshift__(self, amount: Word) -> Pair:
        return self.shift_right(amount)

    def equals(self, other: Pair) -> Flag:
        return self.low.equals(other.low) & self.high.equals(other.high)

    def less(self, other: Pair, *, signed: bool = False) -> Flag:
        above = self.high.less_signed(other.high) if signed else self.high < other.high
        return above | (self.high.equals(other.high) & (self.low < other.low))

    def negative(self) -> Flag:
        return self.high.less_signed(0)

    def negate_if(self, flag: Flag) -> Pair:
        return where(flag, -self, self)

    def __abs__(self) -> Pair:
        return self.negate_if(self.negative())


def where(flag: Flag, yes: Pair, no: Pair) -> Pair:
    """Emit a select between two pairs."""
    return Pair(flag.choose(yes.low, no.low), flag.choose(yes.high, no.high))


def divide(dividend: Pair, divisor: Pair) -> Pair:
    """Return the unsigned quotient.

    A divisor of one word takes two long divisions. For a larger one, dividing by its top 32 bits
    gives an estimate that is at most one too large.
    """
    # Both cases share one call of `_divide_by_word`, whose quotient must fit in a word. With a
    # one-word divisor, the high word is divided first, and the remainder goes on. With a larger
    # one, `word` is its top 32 bits, and the dividend is halved to make the quotient fit.
    is_one_word = divisor.high.equals(0)
    excess = divisor.high.top_bit() & 31
    one = excess.like(1)
    word = is_one_word.choose(divisor.low, (divisor >> excess + one).low)
    high = is_one_word.choose(dividend.high // word, 0)
    rest = where(is_one_word, Pair(dividend.low, dividend.high - high * word), dividend >> one)
    low = _divide_by_word(rest, word)

    # The rest is for the larger divisor. Undo the scaling, and subtract one, so that the estimate
    # is exact or one too small. The remainder then shows which.
    estimate = low >> excess
    estimate = estimate.equals(0).choose(0, estimate - 1)
    too_small = ~(dividend - Pair.extend(estimate) * divisor).less(divisor)
    return Pair(is_one_word.choose(low, too_small.choose(estimate + 1, estimate)), high)


def _divide_by_word(dividend: Pair, divisor: Word) -> Word:
    """Knuth's algorithm D on 16-bit digits, for a quotient that fits one word."""
    scale = (31 - divisor.top_bit()) & 31
    dividend, divisor = dividend << scale, divisor << scale
    divisor_high, divisor_low = divisor >> 16, divisor & 0xFFFF
    quotient, rest = divisor.like(0), dividend.high
    for next_digit in (dividend.low >> 16, dividend.low & 0xFFFF):
        digit = rest // divisor_high
        remainder_high = rest - digit * divisor_high
        # The estimated digit is at most two too large.
        for _ in range(2):
            overshoots = (digit > 0xFFFF) | (
                digit * divisor_low > (remainder_high << 16 | next_digit)
            )
            overshoots &= remainder_high < 0x10000
            digit = overshoots.choose(digit - 1, digit)
            remainder_high = overshoots.choose(remainder_high + divisor_high, remainder_high)
        quotient, rest = quotient << 16 | digit, (rest << 16 | next_digit) - digit * divisor
    return quotient


def to_float(value: Pair, type_: Type) -> Operand:
    """Convert an unsigned number, rounding once."""
    rewriter = value.low.rewriter
    if type_ == F64:
        low, high = (
            rewriter.pure("OpConvertUToF", F64, w.operand) for w in (value.low, value.high)
        )
        scaled = rewriter.pure("OpFMul", F64, high, constant(F64, 2.0**32))
        return rewriter.pure("OpFAdd", F64, scaled, low)
    # Keep the top 32 bits, with the lowest set if any that are dropped were: that breaks ties.
    dropped = value.high.top_bit() + 1
    kept = value >> dropped
    sticky = (kept << dropped).equals(value).choose(0, 1)
    rounded = rewriter.pure("OpConvertUToF", F32, (kept.low | sticky).operand)
    # Scale back by 2 to the power `dropped`, which is built from f32's bias and exponent field.
    single = rewriter.pure("OpFMul", F32, rounded, (dropped + 127 << 23).cast(F32))
    return single if type_ == F32 else rewriter.pure("OpFConvert", type_, single)


def from_float(magnitude: Word, type_: Type) -> Pair:
    """Convert a float that is not negative to an integer, rounding towards zero.

    Every step is exact.

    `magnitude` holds the float's bits, and `type_` is its type.
    """
    rewriter, value = magnitude.rewriter, magnitude.cast(type_)
    if type_ not in (F32, F64):
        type_, value = F32, rewriter.pure("OpFConvert", F32, value)
    scaled = rewriter.pure("OpFMul", type_, value, constant(type_, 2.0**-32))
    high = rewriter.pure("OpConvertFToU", U32, scaled)
    taken = rewriter.pure("OpConvertUToF", type_, high)
    rest = rewriter.pure(
        "OpFSub", type_, value, rewriter.pure("OpFMul", type_, taken, constant(type_, 2.0**32))
    )
    return Pair(Word(rewriter, rewriter.pure("OpConvertFToU", U32, rest)), Word(rewriter, high))
