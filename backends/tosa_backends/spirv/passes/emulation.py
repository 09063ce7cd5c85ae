"""The outline shared by the passes that emulate some scalar types with 32-bit words.

The passes are `wide`, for 64-bit integers, and `narrow`, for 8- and 16-bit types. Three steps
prepare the module: extended arithmetic on those types, such as OpIAddCarry, is expanded, vector
instructions are split into scalar ones, and buffers that hold the types become arrays of words.
What is left for a subclass is arithmetic on scalars.
"""

from typing import ClassVar

from tosa_backends.spirv.module import (
    ACCESS_CHAINS,
    BUFFERS,
    Instruction,
    Module,
    Operand,
    storage_of,
)
from tosa_backends.spirv.passes.extended import expand_extended
from tosa_backends.spirv.passes.flatten import flatten
from tosa_backends.spirv.passes.rewrite import DATA_MOVES, Rewriter, contains, involves
from tosa_backends.spirv.passes.scalarize import scalarize
from tosa_backends.spirv.passes.words import Word
from tosa_backends.spirv.types import Type
from tosa_harness import Unsupported

_CANNOT_EMULATE = ("OpAtomic", "OpGroup", "OpSDot", "OpUDot", "OpSUDot")
"""Prefixes of the opcodes that have no emulation: atomics, subgroup operations and dot products."""


class Emulation(Rewriter):
    """A pass that removes the scalar types in `types`. `apply` runs it on a module.

    A subclass gives the types' new representation, and implements `compute`, `index` and `matches`.
    Those three take instructions and operands of the source module.
    """

    types: ClassVar[frozenset[Type]]

    @classmethod
    def selects(cls, instruction: Instruction) -> bool:
        """Say whether an instruction involves an emulated type, and so must be rewritten."""
        return involves(instruction, cls.types)

    @classmethod
    def apply(cls, module: Module) -> Module:
        """Prepare a module, and return a copy of it without the emulated types."""
        module = scalarize(expand_extended(module, cls.selects), cls.selects)
        module = flatten(
            module, lambda each: storage_of(each) in BUFFERS and contains(each.type, cls.types)
        )
        return cls(module).run()

    def compute(self, instruction: Instruction) -> Operand | None:
        """Emit an arithmetic instruction on scalars, or return None if there is no rule for it."""
        raise NotImplementedError

    def index(self, old: Operand) -> Word:
        """Return an emulated integer as a 32-bit index."""
        raise NotImplementedError

    def matches(self, old: Operand, literal: int) -> Operand:
        """Compare an emulated integer with a case of a switch."""
        raise NotImplementedError

    def lower(self, instruction: Instruction) -> Operand | None:
        """Copy an instruction that only moves emulated values, and pass arithmetic to `compute`."""
        if not self.selects(instruction):
            return self.copy(instruction)
        op, operands = instruction.op, instruction.operands
        # An access chain only moves data too, but an index of an emulated type must become a u32.
        if op in ACCESS_CHAINS:
            indices = [
                self.index(each).operand if each.type in self.types else self.mapped(each)
                for each in operands[1:]
            ]
            return self.copy(instruction, [self.mapped(operands[0]), *indices])
        if op in DATA_MOVES:
            return self.copy(instruction)
        if op == "OpSwitch":
            return self._switch(instruction)
        if op.startswith(_CANNOT_EMULATE) or (result := self.compute(instruction)) is None:
            raise Unsupported(f"{instruction}: {op} cannot be emulated in 32-bit words")
        return result

    def _switch(self, instruction: Instruction) -> Operand | None:
        """Rewrite a switch on an emulated type as a switch on the matching case's number.

        An OpSwitch's literals have its selector's width, so they cannot stay. Instead:

            choice = 2 if x == b else 1 if x == a else 0
            OpSwitch choice, default, 1 -> target of a, 2 -> target of b
        """
        selector, default, *cases = instruction.operands
        choice, numbered = Word.literal(self, 0).operand, []
        for number, (literal, target) in enumerate(zip(cases[::2], cases[1::2], strict=True), 1):
            case_number = Word.literal(self, number).operand
            choice = self.pure(
                "OpSelect", case_number.type, self.matches(selector, literal), case_number, choice
            )
            numbered += [number, self.mapped(target)]
        return self.copy(instruction, [choice, self.mapped(default), *numbered])
