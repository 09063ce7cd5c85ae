"""One WGSL statement, or a few, for each instruction that is not control flow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from tosa_backends.spirv.module import (
    BUFFERS,
    Function,
    Instruction,
    Operand,
    Value,
    is_alias,
    pointee,
    result_of,
    storage_of,
)
from tosa_backends.spirv.passes.rewrite import pattern
from tosa_backends.spirv.types import (
    VOID,
    Constant,
    Matrix,
    Struct,
    Type,
    Vector,
    part_count,
    part_type,
)
from tosa_backends.wgsl.operations import (
    ATOMICS,
    CHECKED_CONSTANTS,
    EXCHANGES,
    FUNCTIONS,
    TEMPLATES,
    VECTORS_ONLY,
)
from tosa_backends.wgsl.spelling import Spelling
from tosa_harness import Unsupported

_WORKGROUP_SCOPE = 2


@dataclass
class Scope:
    """What the statements of every function share."""

    spelling: Spelling = field(default_factory=Spelling)
    places: dict[Value, str] = field(default_factory=dict)
    """The memory that each pointer names. WGSL cannot keep a pointer in a variable."""
    atomic: set[Value] = field(default_factory=set)
    """Pointers into arrays of atomics."""
    builtins: dict[Function, list[Value]] = field(default_factory=dict)
    """The inputs that each function reads. As parameters, Tint can see that they are uniform."""


class Statements:
    def __init__(self, scope: Scope, hoisted: set[Value]) -> None:
        self._scope = scope
        self._hoisted = hoisted
        self._spell = scope.spelling.operand
        self._type = scope.spelling.type

    def write(self, instruction: Instruction) -> Iterator[str]:
        op, operands, result = instruction.op, instruction.operands, instruction.result
        places = self._scope.places
        if is_alias(instruction):
            self._name_place(result_of(instruction), *operands)
            return
        match pattern(op, operands):
            case "OpVariable", _, *initial:
                places[result_of(instruction)] = name = self._spell(result_of(instruction))
                start = f" = {self._spell(initial[0])}" if initial else ""
                yield f"var {name}: {self._type(pointee(result_of(instruction)))}{start};"
            case "OpBitcast", Value() as value if self._is_same(result_of(instruction), value):
                self._scope.spelling.alias(result_of(instruction), value)
            case "OpStore", pointer, value, *_:
                yield self._store(pointer, self._spell(value))
            case "OpCopyMemory", target, source, *_:
                yield self._store(target, self._load(source))
            case "OpCompositeInsert", value, composite, *path:
                name = self._spell(result_of(instruction))
                yield self._assign(result, self._spell(composite), "var")
                yield f"{name}{self._path(composite.type, path)} = {self._spell(value)};"
            case "OpSelect", condition, yes, no if part_count(yes.type):
                name = self._spell(result_of(instruction))
                yield self._assign(result, self._spell(no), "var")
                yield f"if {self._spell(condition)} {{ {name} = {self._spell(yes)}; }}"
            case "OpControlBarrier" | "OpMemoryBarrier", *_:
                yield from self._barrier(instruction)
            case _, pointer, *_ if op in EXCHANGES:
                yield from self._exchange(instruction, f"&{places[pointer]}")
            case _:
                yield self._assign(result, self._expression(instruction))

    def _is_same(self, result: Value, value: Value) -> bool:
        """Tell whether a bitcast changes nothing, and neither side is a variable that may."""
        constant = self._hoisted.isdisjoint((result, value))
        return constant and self._type(result.type) == self._type(value.type)

    def _assign(self, result: Value | None, text: str, keyword: str = "let") -> str:
        if result is None or result.type == VOID:
            return f"{text};"
        declaration = "" if result in self._hoisted else f"{keyword} "
        return f"{declaration}{self._spell(result)} = {text};"

    def _expression(self, instruction: Instruction) -> str:
        op, operands, places = instruction.op, instruction.operands, self._scope.places
        if op in ATOMICS:
            return ATOMICS[op].format(f"&{places[operands[0]]}", *map(self._spell, operands[3:]))
        match pattern(op, operands):
            case "OpLoad", pointer, *_:
                return self._load(pointer)
            case "OpArrayLength", buffer, _:
                return f"arrayLength(&{places[buffer]})"
            case "OpFunctionCall", function, *arguments:
                passed = [f"&{places[a]}" if a in places else self._spell(a) for a in arguments]
                passed += map(self._spell, self._scope.builtins[function])
                return f"{self._scope.spelling.name(function)}({', '.join(passed)})"
        if op not in _KNOWN:
            raise Unsupported(f"WGSL without optional features has no {op}: {instruction}")
        type_ = result_of(instruction).type
        texts = self._arguments(op, [each for each in operands if not isinstance(each, int)])
        match op:
            case "OpCopyObject" | "OpCopyLogical":
                return texts[0]
            case "OpBitcast" if self._type(type_) == self._type(operands[0].type):
                return texts[0]
            case "OpCompositeExtract":
                return texts[0] + self._path(operands[0].type, operands[1:])
            case "OpCompositeConstruct":
                return f"{self._type(type_)}({', '.join(texts)})"
            case "OpOuterProduct":
                columns = (f"{texts[0]} * {texts[1]}[{at}]" for at in range(part_count(type_) or 0))
                return f"{self._type(type_)}({', '.join(columns)})"
            case "GLSL.MatrixInverse":
                return self._inverse(texts[0], type_)
        if op in VECTORS_ONLY and not isinstance(type_, Vector):
            count = VECTORS_ONLY[op]
            padded = [*(f"vec2({text}, 0f)" for text in texts[:count]), *texts[count:]]
            return f"{FUNCTIONS[op]}({', '.join(padded)}).x"
        if op in FUNCTIONS:
            return f"{FUNCTIONS[op]}({', '.join(texts)})"
        return TEMPLATES[op].format(*texts, type=self._type(type_))

    def _arguments(self, op: str, operands: Sequence[Operand]) -> list[str]:
        all_constant = all(isinstance(operand, Constant) for operand in operands)
        safe = CHECKED_CONSTANTS.get(op)

        def risky(operand: Operand) -> bool:
            if safe is None or not isinstance(operand, Constant):
                return False
            return not isinstance(operand.value, int) or operand.value not in safe

        return [self._spell(each, at_runtime=all_constant or risky(each)) for each in operands]

    def _load(self, pointer: Value) -> str:
        place = self._scope.places[pointer]
        return f"atomicLoad(&{place})" if pointer in self._scope.atomic else place

    def _store(self, pointer: Value, text: str) -> str:
        place = self._scope.places[pointer]
        atomic = pointer in self._scope.atomic
        return f"atomicStore(&{place}, {text});" if atomic else f"{place} = {text};"

    def _name_place(self, result: Value, base: Value, *indices: Operand) -> None:
        type_ = pointee(base)
        if storage_of(base) in BUFFERS and isinstance(type_, Struct):
            # A buffer is declared as the array of words that is its only member.
            type_, indices = part_type(type_, 0), indices[1:]
        self._scope.places[result] = self._scope.places[base] + self._path(type_, indices)
        if base in self._scope.atomic:
            self._scope.atomic.add(result)

    def _path(self, type_: Type, indices: Sequence[Any]) -> str:
        text = ""
        for index in indices:
            known: Any = index.value if isinstance(index, Constant) else index
            if isinstance(type_, Struct):
                text += f".m{known}"
            elif isinstance(known, int) and known < (part_count(type_) or 2**31):
                text += f".{'xyzw'[known]}" if isinstance(type_, Vector) else f"[{known}]"
            else:
                text += f"[{self._spell(index, at_runtime=True)}]"
            type_ = part_type(type_, known if isinstance(type_, Struct) else 0)
        return text

    def _exchange(self, instruction: Instruction, pointer: str) -> Iterator[str]:
        old = self._spell(result_of(instruction))
        first = 4 if instruction.op == "OpAtomicCompareExchange" else 3
        new = EXCHANGES[instruction.op].format(
            *map(self._spell, instruction.operands[first:]), old=old
        )
        yield self._assign(instruction.result, f"atomicLoad({pointer})", "var")
        yield "loop {"
        yield f"  let attempt = atomicCompareExchangeWeak({pointer}, {old}, {new});"
        yield "  if attempt.exchanged { break; }"
        yield f"  {old} = attempt.old_value;"
        yield "}"

    def _barrier(self, instruction: Instruction) -> Iterator[str]:
        """A memory barrier that `check_fences` has let through adds nothing to these."""
        if instruction.op == "OpMemoryBarrier":
            return
        if instruction.operands[0].value != _WORKGROUP_SCOPE:
            raise Unsupported(f"WGSL has no barrier but the workgroup's: {instruction}")
        yield "storageBarrier();"
        yield "workgroupBarrier();"

    def _inverse(self, matrix: str, type_: Type) -> str:
        """Apply Cramer's rule."""
        assert isinstance(type_, Matrix)
        indices, whole = range(type_.length), self._type(type_)

        def element(column: int, row: int) -> str:
            unit = ", ".join(f"{int(at == column)}f" for at in indices)
            columns = (
                f"{self._type(type_.element)}({unit})" if at == row else f"{matrix}[{at}]"
                for at in indices
            )
            return f"determinant({whole}({', '.join(columns)}))"

        elements = ", ".join(element(column, row) for column in indices for row in indices)
        return f"{whole}({elements}) * (1f / determinant({matrix}))"


_KNOWN = {
    *FUNCTIONS,
    *TEMPLATES,
    *("OpCopyObject", "OpCopyLogical", "OpCompositeExtract", "OpCompositeConstruct"),
    *("OpOuterProduct", "GLSL.MatrixInverse"),
}
