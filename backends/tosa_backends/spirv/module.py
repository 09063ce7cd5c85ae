"""A SPIR-V module as objects that refer directly to one another, so there are no ids to allocate.

This is the form that the verifier, the passes, the WGSL writer and the interpreter work on. An
instruction's operand is a `Value`, a `Constant`, a `Block`, a `Function`, a literal number or
string, or the name of an enumerant. Types and constants are in `types`. Specialization constants
become ordinary ones when a module is read.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.specialization import SpecConstant
from tosa_backends.spirv.types import Constant, FunctionType, Pointer, Type

ACCESS_CHAINS = frozenset({"OpAccessChain", "OpInBoundsAccessChain"})
BUFFERS = frozenset({"StorageBuffer", "Uniform", "PushConstant"})
"""The storage classes whose layout the host sees."""
BUFFER_MEMORY, WORKGROUP_MEMORY = 0x40, 0x100
"""The bits of memory semantics that name each kind of memory."""
ANY_MEMORY = BUFFER_MEMORY | WORKGROUP_MEMORY
UNDEFINED_COMPONENT = 0xFFFFFFFF
"""In OpVectorShuffle, this index leaves a component of the result undefined."""
_SHOWN_PARTS = 16
"""The most parts of a composite constant that a message shows."""


@dataclass(eq=False, slots=True)
class Value:
    """The result of an instruction, or a function's parameter. Values compare by identity."""

    type: Type
    name: str = ""
    decorations: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    """Such as `{"Binding": (0,), "BuiltIn": ("WorkgroupId",), "NoContraction": ()}`."""
    id: int = 0
    """Its id in the binary that it was read from, for messages."""


Operand = Value | Constant


class Line(NamedTuple):
    """A position in the shader's source, from OpLine."""

    file: str
    line: int


@dataclass(frozen=True, eq=False, slots=True)
class Instruction:
    """One instruction. `str` gives it in the style of a disassembly, for messages."""

    op: str
    """`OpIAdd`, or for an instruction of GLSL.std.450, `GLSL.FAbs`."""
    result: Value | None
    operands: tuple[Any, ...] = ()
    """In the order of the binary form: for OpPhi, value and block in turn."""
    line: Line | None = None

    def __str__(self) -> str:
        result = f"{_format_operand(self.result)} = " if self.result else ""
        return " ".join([result + self.op, *map(_format_operand, self.operands)])


@dataclass(eq=False)
class Block:
    """A basic block. `id` is its label in the binary that it was read from, for messages."""

    instructions: list[Instruction] = field(default_factory=list)
    """Phis first, and at the end any merge instruction and the terminator."""
    id: int = 0


@dataclass(eq=False)
class Function:
    """A function, whose first block is its entry. `result` is the type that it returns."""

    name: str
    result: Type
    parameters: list[Value] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    id: int = 0

    @property
    def type(self) -> FunctionType:
        return FunctionType(self.result, tuple(value.type for value in self.parameters))

    def instructions(self) -> Iterator[Instruction]:
        return (instruction for block in self.blocks for instruction in block.instructions)


@dataclass(eq=False)
class EntryPoint:
    """A compute entry point. `local_size` is its workgroup size."""

    name: str
    function: Function
    local_size: tuple[int, int, int]
    modes: list[tuple[Any, ...]] = field(default_factory=list)
    """Execution modes other than the local size, such as `("DenormPreserve", 32)`."""
    size_defaults: frozenset[SpecConstant] = frozenset()
    """The specialization constants that `local_size` depends on, and that were given no value."""


@dataclass(eq=False)
class Module:
    """A module of compute shaders."""

    entry_points: list[EntryPoint] = field(default_factory=list)
    variables: list[Instruction] = field(default_factory=list)
    """Each OpVariable outside the functions."""
    functions: list[Function] = field(default_factory=list)
    version: tuple[int, int] = (1, 3)
    memory_model: str = "GLSL450"
    capabilities: list[str] = field(default_factory=list)
    """The capabilities that `writer` cannot work out from the types and instructions in use."""
    extensions: list[str] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)
    """Source text by the file name in a `Line`."""
    spec_constants: list[SpecConstant] = field(default_factory=list)
    """The specialization constants of the binary that it was read from."""

    def entry_point(self, name: str | None = None) -> EntryPoint:
        """Return the entry point of this name. With no name: the only one, or else `main`."""
        if name is None and len(self.entry_points) == 1:
            return self.entry_points[0]
        for entry in self.entry_points:
            if entry.name == (name or "main"):
                return entry
        names = ", ".join(repr(entry.name) for entry in self.entry_points) or "none"
        raise InvalidModule(f"no compute entry point is named {name or 'main'!r}; it has {names}")


def result_of(instruction: Instruction) -> Value:
    """Return the result of an instruction that is known to have one."""
    assert instruction.result is not None
    return instruction.result


def is_alias(instruction: Instruction) -> bool:
    """Say whether an instruction gives a pointer into the same variable as its first operand."""
    pointer = instruction.result is not None and isinstance(instruction.result.type, Pointer)
    return pointer and (instruction.op in ACCESS_CHAINS or instruction.op == "OpCopyObject")


def pointee(pointer: Operand) -> Type:
    """Return the type that a pointer points to."""
    assert isinstance(pointer.type, Pointer)
    return pointer.type.pointee


def storage_of(pointer: Operand) -> str:
    """Return a pointer's storage class, such as `StorageBuffer`."""
    assert isinstance(pointer.type, Pointer)
    return pointer.type.storage


def _format_operand(operand: object) -> str:
    if isinstance(operand, Constant):
        if operand.value is None:
            return f"undef<{operand.type}>"
        if isinstance(operand.value, tuple):
            return f"({', '.join(map(_format_operand, operand.value[:_SHOWN_PARTS]))})"
        return f"{operand.type}({operand.number})"
    if isinstance(operand, Value | Function):
        return f"%{operand.name or operand.id}"
    return f"%{operand.id}" if isinstance(operand, Block) else str(operand)
