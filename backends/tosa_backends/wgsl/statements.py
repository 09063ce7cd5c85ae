"""Writes each SPIR-V instruction that is not control flow as one WGSL statement, or a few.

A result becomes a `let`, unless it is *hoisted*: declared as a `var` at the top of the function,
because it is a phi or is used outside the braces that define it. A pointer becomes no statement at
all. Its WGSL reference, such as `data[i].m0`, is remembered, and written out wherever it is used.
"""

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
from tosa_backends.spirv.passes.rewrite import as_tuple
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
from tosa_backends.wgsl.syntax import Syntax
from tosa_harness import Unsupported

_ATOMIC_VALUES = 3
"""Where an atomic's values start among its operands: after a pointer, a scope and semantics."""
_WORKGROUP_SCOPE = 2
"""SPIR-V's number for the scope Workgroup."""


@dataclass
class ModuleContext:
    """What the writers of all the functions of one module share."""

    syntax: Syntax = field(default_factory=Syntax)
    references: dict[Value, str] = field(default_factory=dict)
    """The WGSL reference that each pointer stands for."""
    atomic: set[Value] = field(default_factory=set)
    """Pointers into arrays of atomics."""
    builtins: dict[Function, list[Value]] = field(default_factory=dict)
    """The built-in inputs that each function reads, directly or through calls.

    They are passed as parameters, and not in private variables, so that the uniformity analysis of
    Tint, Chrome's WGSL compiler, can follow them.
    """


class Statements:
    """Writes the instructions of one function. `write` yields the lines for one of them."""

    def __init__(self, context: ModuleContext, hoisted: set[Value]) -> None:
        self._context = context
        self._hoisted = hoisted
        self._operand = context.syntax.operand
        self._type = context.syntax.type

    def write(self, instruction: Instruction) -> Iterator[str]:
        op, operands, result = instruction.op, instruction.operands, instruction.result
        references = self._context.references
        if is_alias(instruction):
            self._record_reference(result_of(instruction), *operands)
            return
        match as_tuple(op, operands):
            case "OpVariable", _, *initial:
                references[result_of(instruction)] = name = self._operand(result_of(instruction))
                start = f" = {self._operand(initial[0])}" if initial else ""
                yield f"var {name}: {self._type(pointee(result_of(instruction)))}{start};"
            case "OpBitcast", Value() as value if self._can_alias(result_of(instruction), value):
                self._context.syntax.alias(result_of(instruction), value)
            case "OpStore", pointer, value, *_:
                yield self._store(pointer, self._operand(value))
            case "OpCopyMemory", target, source, *_:
                yield self._store(target, self._load(source))
            case "OpCompositeInsert", value, composite, *path:
                name = self._operand(result_of(instruction))
                yield self._assign(result, self._operand(composite), "var")
                yield f"{name}{self._path(composite.type, path)} = {self._operand(value)};"
            # WGSL's `select` takes no struct, array or matrix, so a composite gets an `if`.
            case "OpSelect", condition, yes, no if part_count(yes.type):
                name = self._operand(result_of(instruction))
                yield self._assign(result, self._operand(no), "var")
                yield f"if {self._operand(condition)} {{ {name} = {self._operand(yes)}; }}"
            case "OpControlBarrier" | "OpMemoryBarrier", *_:
                yield from self._barrier(instruction)
            case _, pointer, *_ if op in EXCHANGES:
                yield from self._exchange(instruction, f"&{references[pointer]}")
            case _:
                yield self._assign(result, self._expression(instruction))

    def _can_alias(self, result: Value, value: Value) -> bool:
        """Say whether a bitcast's result can share its operand's name.

        Both must have the same WGSL type, and neither may be a `var`.
        """
        constant = self._hoisted.isdisjoint((result, value))
        return constant and self._type(result.type) == self._type(value.type)

    def _assign(self, result: Value | None, text: str, keyword: str = "let") -> str:
        """Return the statement that gives an instruction's result the value of an expression."""
        if result is None or result.type == VOID:
            return f"{text};"
        declaration = "" if result in self._hoisted else f"{keyword} "
        return f"{declaration}{self._operand(result)} = {text};"

    def _expression(self, instruction: Instruction) -> str:
        op, operands, references = instruction.op, instruction.operands, self._context.references
        if op in ATOMICS:
            return ATOMICS[op].format(
                f"&{references[operands[0]]}", *map(self._operand, operands[_ATOMIC_VALUES:])
            )
        match as_tuple(op, operands):
            case "OpLoad", pointer, *_:
                return self._load(pointer)
            case "OpArrayLength", buffer, _:
                return f"arrayLength(&{references[buffer]})"
            case "OpFunctionCall", function, *arguments:
                passed = [
                    f"&{references[a]}" if a in references else self._operand(a) for a in arguments
                ]
                passed += map(self._operand, self._context.builtins[function])
                return f"{self._context.syntax.name(function)}({', '.join(passed)})"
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
            # Pad each scalar to a vector with a zero, which leaves the first component's result as
            # it would be.
            count = VECTORS_ONLY[op]
            padded = [*(f"vec2({text}, 0f)" for text in texts[:count]), *texts[count:]]
            return f"{FUNCTIONS[op]}({', '.join(padded)}).x"
        if op in FUNCTIONS:
            return f"{FUNCTIONS[op]}({', '.join(texts)})"
        return TEMPLATES[op].format(*texts, type=self._type(type_))

    def _arguments(self, op: str, operands: Sequence[Operand]) -> list[str]:
        """Return the operands' text, hiding any constant that WGSL's evaluation might refuse."""
        # WGSL evaluates an operation on constants as it compiles, and refuses one that overflows. A
        # few also have one operand checked, such as a divisor: `safe` has its accepted values.
        all_constant = all(isinstance(operand, Constant) for operand in operands)
        safe = CHECKED_CONSTANTS.get(op)

        def may_be_refused(operand: Operand) -> bool:
            if safe is None or not isinstance(operand, Constant):
                return False
            return not isinstance(operand.value, int) or operand.value not in safe

        return [
            self._operand(each, at_runtime=all_constant or may_be_refused(each))
            for each in operands
        ]

    def _load(self, pointer: Value) -> str:
        reference = self._context.references[pointer]
        return f"atomicLoad(&{reference})" if pointer in self._context.atomic else reference

    def _store(self, pointer: Value, text: str) -> str:
        reference = self._context.references[pointer]
        atomic = pointer in self._context.atomic
        return f"atomicStore(&{reference}, {text});" if atomic else f"{reference} = {text};"

    def _record_reference(self, result: Value, base: Value, *indices: Operand) -> None:
        """Remember the WGSL reference for the pointer that an access chain gives."""
        type_ = pointee(base)
        if storage_of(base) in BUFFERS and isinstance(type_, Struct):
            # A buffer is declared as the array of words that is its only member.
            type_, indices = part_type(type_, 0), indices[1:]
        self._context.references[result] = self._context.references[base] + self._path(
            type_, indices
        )
        if base in self._context.atomic:
            self._context.atomic.add(result)

    def _path(self, type_: Type, indices: Sequence[Any]) -> str:
        """Return the suffix, such as `.m1[i].x`, that applies these indices to a composite."""
        text = ""
        for index in indices:
            known: Any = index.value if isinstance(index, Constant) else index
            if isinstance(type_, Struct):
                text += f".m{known}"
            # WGSL refuses a constant index that is out of bounds, so that is passed as a run-time
            # value. For an array of unknown length, the bound is what fits in an i32.
            elif isinstance(known, int) and known < (part_count(type_) or 2**31):
                text += f".{'xyzw'[known]}" if isinstance(type_, Vector) else f"[{known}]"
            else:
                text += f"[{self._operand(index, at_runtime=True)}]"
            type_ = part_type(type_, known if isinstance(type_, Struct) else 0)
        return text

    def _exchange(self, instruction: Instruction, pointer: str) -> Iterator[str]:
        """Write an atomic that WGSL lacks as a loop of compare-exchanges."""
        old = self._operand(result_of(instruction))
        # A compare-exchange has one more operand of semantics, for when the comparison fails.
        first = _ATOMIC_VALUES + (instruction.op == "OpAtomicCompareExchange")
        new = EXCHANGES[instruction.op].format(
            *map(self._operand, instruction.operands[first:]), old=old
        )
        yield self._assign(instruction.result, f"atomicLoad({pointer})", "var")
        yield "loop {"
        yield f"  let attempt = atomicCompareExchangeWeak({pointer}, {old}, {new});"
        yield "  if attempt.exchanged { break; }"
        yield f"  {old} = attempt.old_value;"
        yield "}"

    def _barrier(self, instruction: Instruction) -> Iterator[str]:
        """Write a control barrier.

        A memory barrier is dropped, which `check_fences` has found to be safe.
        """
        if instruction.op == "OpMemoryBarrier":
            return
        if instruction.operands[0].value != _WORKGROUP_SCOPE:
            raise Unsupported(f"WGSL has no barrier but the workgroup's: {instruction}")
        # Both are always written, so they also do the work of any memory barrier that was dropped.
        yield "storageBarrier();"
        yield "workgroupBarrier();"

    def _inverse(self, matrix: str, type_: Type) -> str:
        """Return an expression for a matrix's inverse, by Cramer's rule.

        WGSL has no function for it.
        """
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
"""The opcodes on values for which `Statements._expression` has a translation."""
