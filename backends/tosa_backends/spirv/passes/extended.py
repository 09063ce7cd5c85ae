"""The pass `expand-extended-arithmetic`, which removes the integer instructions with two results.

OpIAddCarry, OpISubBorrow, OpUMulExtended and OpSMulExtended become plain arithmetic of the same
width. The operators on `Word` emit instructions, and `flag.choose(a, b)` emits a select.
"""

from collections.abc import Callable

from tosa_backends.spirv.module import Instruction, Module, Operand, result_of
from tosa_backends.spirv.passes.rewrite import Rewriter, Selector, instructions
from tosa_backends.spirv.passes.scalarize import scalarize
from tosa_backends.spirv.passes.words import Word
from tosa_backends.spirv.types import part_type


def add_carry(a: Word, b: Word) -> tuple[Word, Word]:
    """Return the wrapped sum, and a carry of 0 or 1."""
    total = a + b
    return total, (total < a).choose(a.like(1), 0)


def subtract_borrow(a: Word, b: Word) -> tuple[Word, Word]:
    """Return the wrapped difference, and a borrow of 0 or 1."""
    return a - b, (a < b).choose(a.like(1), 0)


def multiply_unsigned(a: Word, b: Word) -> tuple[Word, Word]:
    """Return the low and high words of a product, by schoolbook multiplication of half words.

    No sum overflows: a product of two half words, plus two more half words, still fits in a word.
    """
    half = a.width // 2
    mask = (1 << half) - 1
    a_low, a_high, b_low, b_high = a & mask, a >> half, b & mask, b >> half
    first = a_high * b_low + (a_low * b_low >> half)
    second = a_low * b_high + (first & mask)
    return a * b, a_high * b_high + (first >> half) + (second >> half)


def multiply_signed(a: Word, b: Word) -> tuple[Word, Word]:
    """Return the low and high words of a signed product, by correcting the unsigned one.

    A negative factor, read as unsigned, adds the other factor to the high word, so that is
    subtracted again.
    """
    low, high = multiply_unsigned(a, b)
    return low, high - (a.sign() & b) - (b.sign() & a)


RULES: dict[str, Callable[[Word, Word], tuple[Word, Word]]] = {
    "OpIAddCarry": add_carry,
    "OpISubBorrow": subtract_borrow,
    "OpUMulExtended": multiply_unsigned,
    "OpSMulExtended": multiply_signed,
}


def is_extended(instruction: Instruction) -> bool:
    return instruction.op in RULES


def expand_extended(module: Module, select: Selector = is_extended) -> Module:
    """Expand the extended instructions among those selected."""

    def chosen(instruction: Instruction) -> bool:
        return is_extended(instruction) and select(instruction)

    if not any(map(chosen, instructions(module))):
        return module
    return _Expand(scalarize(module, chosen), chosen).run()


class _Expand(Rewriter):
    """Replaces each selected instruction, which must be on scalars, by its entry in `RULES`."""

    def __init__(self, source: Module, select: Selector) -> None:
        super().__init__(source)
        self._select = select

    def lower(self, instruction: Instruction) -> Operand | None:
        if not self._select(instruction):
            return self.copy(instruction)
        type_ = result_of(instruction).type
        a, b = (Word.of(self, self.mapped(operand)) for operand in instruction.operands)
        halves = RULES[instruction.op](a, b)
        return self.construct(type_, [half.cast(part_type(type_, 0)) for half in halves])
