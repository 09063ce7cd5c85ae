"""Splits vector instructions into one scalar instruction for each component.

The passes that emulate missing types (`wide` and `narrow`) and the WGSL writer run this first, so
that they need rules for scalars only.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from tosa_backends.spirv.module import (
    UNDEFINED_COMPONENT,
    Instruction,
    Module,
    Operand,
    Value,
    pointee,
    result_of,
)
from tosa_backends.spirv.passes.rewrite import (
    DATA_MOVES,
    Rewriter,
    Selector,
    as_tuple,
    instructions,
    part_types,
)
from tosa_backends.spirv.passes.words import Word, width_of
from tosa_backends.spirv.types import BOOL, Constant, Struct, Type, Vector, scalar_of, struct_of

_NOT_COMPONENTWISE = (
    *("OpGroup", "OpSubgroup", "OpDot", "OpMatrix", "OpVectorTimesMatrix", "OpOuterProduct"),
    *("GLSL.Length", "GLSL.Distance", "GLSL.Cross", "GLSL.Normalize", "GLSL.FaceForward"),
    *("GLSL.Reflect", "GLSL.Refract", "GLSL.Pack", "GLSL.Unpack"),
)
"""Prefixes of the opcodes that mix components, and so cannot be split."""

_WITH_POINTER = ("GLSL.Modf", "GLSL.Frexp")
"""These return their second result through a pointer.

They become their `Struct` forms and a store.
"""


def scalarize(module: Module, select: Selector) -> Module:
    """Split the selected instructions. Vectors are then only built, moved and taken apart."""
    chosen = {each for each in instructions(module) if _splits(each) and select(each)}
    return _Scalarize(module, chosen).run() if chosen else module


def _splits(instruction: Instruction) -> bool:
    """Say whether an instruction is one that this pass can split."""
    op, result = instruction.op, instruction.result
    # A vector may be built from smaller vectors. Only that form needs splitting.
    if op == "OpCompositeConstruct" and isinstance(result_of(instruction).type, Vector):
        return any(isinstance(each.type, Vector) for each in instruction.operands)
    if result is None or op in DATA_MOVES or op.startswith(_NOT_COMPONENTWISE):
        return False
    values = (each for each in (result, *instruction.operands) if isinstance(each, Operand))
    return op in _WITH_POINTER or any(isinstance(value.type, Vector) for value in values)


class _Scalarize(Rewriter):
    """Rewrites the instructions in `chosen` as scalar ones, and copies all others."""

    def __init__(self, source: Module, chosen: set[Instruction]) -> None:
        super().__init__(source)
        self._chosen = chosen

    def lower(self, instruction: Instruction) -> Operand | None:
        if instruction not in self._chosen:
            return self.copy(instruction)
        op, result = instruction.op, result_of(instruction)
        operands = [self.mapped(operand) for operand in instruction.operands]
        match as_tuple(op, operands):
            case "OpCompositeConstruct", *pieces:
                parts = self._components(*pieces)
            case "OpVectorShuffle", first, second, *picks:
                candidates, undefined = (
                    self._components(first, second),
                    Constant(first.type.element, None),
                )
                parts = [
                    undefined if pick == UNDEFINED_COMPONENT else candidates[pick] for pick in picks
                ]
            case "OpVectorExtractDynamic", vector, index:
                chosen, *rest = self.parts(vector)
                for at, part in enumerate(rest, 1):
                    chosen = Word.of(self, index).equals(at).select(part, chosen)
                return chosen
            case "OpVectorInsertDynamic", vector, value, index:
                parts = [
                    Word.of(self, index).equals(at).select(value, part)
                    for at, part in enumerate(self.parts(vector))
                ]
            case "OpAny" | "OpAll", vector:
                join = "OpLogicalOr" if op == "OpAny" else "OpLogicalAnd"
                return reduce(lambda a, b: self.pure(join, BOOL, a, b), self.parts(vector))
            case "OpBitcast", value:
                parts = self._regroup(self._components(value), scalar_of(result.type))
            case _, value, pointer if op in _WITH_POINTER:
                both = replace(result, type=struct_of(result.type, pointee(pointer)))
                first, second = self.parts(self._per_component(f"{op}Struct", both, [value]))
                self.emit("OpStore", pointer, second)
                return first
            case _:
                return self._per_component(
                    "OpFMul" if op == "OpVectorTimesScalar" else op, result, operands
                )
        return self._gather(result.type, parts)

    def _components(self, *values: Operand) -> list[Operand]:
        """Return the scalars of these vectors and scalars, as one list."""
        return [
            part
            for value in values
            for part in (self.parts(value) if isinstance(value.type, Vector) else [value])
        ]

    def _gather(self, type_: Type, parts: Sequence[Operand]) -> Operand:
        return self.construct(type_, parts) if isinstance(type_, Vector) else parts[0]

    def _regroup(self, scalars: Sequence[Operand], target: Type) -> list[Operand]:
        """Bitcast scalars to another scalar type, joining or splitting them to fit its width."""
        words, width = [Word.of(self, scalar) for scalar in scalars], width_of(target)
        if (count := width // words[0].width) > 1:
            words = [Word.join(words[at : at + count]) for at in range(0, len(words), count)]
        return [piece.cast(target) for word in words for piece in word.split(width)]

    def _per_component(self, op: str, result: Value, operands: Sequence[Operand]) -> Operand:
        """Apply an instruction to each component. Its result may be a struct of vectors."""
        columns = [self._components(operand) for operand in operands]
        members = part_types(result.type) if isinstance(result.type, Struct) else []
        type_ = struct_of(*map(scalar_of, members)) if members else scalar_of(result.type)
        parts = []
        for at in range(max(map(len, columns))):
            # The `%` repeats a scalar operand for every component.
            parts.append(self.value(op, type_, *(column[at % len(column)] for column in columns)))
            parts[-1].decorations = result.decorations
        if not members:
            return self._gather(result.type, parts)
        # Each component gave a struct, as OpIAddCarry does. Turn those into one struct of vectors.
        rows = zip(*map(self.parts, parts), strict=True)
        return self.construct(result.type, list(map(self._gather, members, rows)))
