"""Compiles a kernel's source text to a SPIR-V compute module for Vulkan.

A kernel is a compute shader in this package's subset of Python. `lower` checks its types, and gives
a list of instructions. This module declares the buffers and the entry point, and writes each
instruction through the SPIR-V `Builder`.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from tosa_backends.kernels.language.arithmetic import EXTENDED
from tosa_backends.kernels.language.lower import EFFECTS, lower
from tosa_backends.kernels.language.values import Buffer, Constant, Instruction, Type
from tosa_backends.spirv import types
from tosa_backends.spirv.builder import Builder
from tosa_backends.spirv.module import Block, EntryPoint, Line, Value
from tosa_backends.spirv.writer import write

Modes = tuple[tuple[str, int], ...]
"""The execution modes that control float behaviour, each with the bit width that it applies to."""

_GLSL = frozenset(
    {kind + name for kind in "SUF" for name in ("Abs", "Min", "Max", "Clamp")}
    | {"Floor", "Ceil", "RoundEven", "InverseSqrt", "FindUMsb"}
)
"""The ops that belong to the extended instruction set GLSL.std.450, and not to core SPIR-V."""

_TWO_RESULTS = frozenset(op for operation in EXTENDED.values() for op in (operation.i, operation.u))
_READ_ONLY = (("NonWritable",),)


def compile_kernel(source: str, file: str, workgroup_size: int, modes: Modes = ()) -> bytes:
    """Return a SPIR-V binary.

    Binding 0 holds the parameters, and the declared buffers follow from 1.

    `file` is the name under which errors and debug lines show the source.
    """
    kernel = lower(source, file)
    emitter = _Emitter(kernel.parameters)
    function = emitter.begin_function("main", types.VOID)
    # The first instruction is the label of the entry block, which `begin_function` has made.
    for instruction in kernel.instructions[1:]:
        emitter.line = Line(file, instruction.line)
        emitter.add(instruction)
    entry = EntryPoint("main", function, (workgroup_size, 1, 1), list(modes))
    emitter.module.entry_points.append(entry)
    emitter.module.sources[file] = source
    emitter.resolve_operands(kernel.instructions[0], function.blocks[0])
    return write(emitter.module)


@cache
def _type(type_: Type) -> types.Type:
    if type_.lanes > 1:
        return types.Vector(_type(type_.scalar), type_.lanes)
    if type_.is_integer:
        return types.Int(type_.bits, signed=type_.kind == "i")
    return types.Float(type_.bits) if type_.kind == "f" else types.BOOL


def _index(number: int) -> types.Constant:
    return types.constant(types.U32, number)


class _Emitter(Builder):
    """Writes a lowered kernel as a SPIR-V function.

    A branch or a phi can refer forwards. So the SPIR-V instructions at first hold the kernel's own
    instructions as operands, and `resolve_operands` replaces those at the end.
    """

    def __init__(self, parameters: Mapping[str, Type]) -> None:
        super().__init__()
        self.emitted: dict[Instruction, Value | Block] = {}
        self.buffers: dict[int, Value] = {}
        self.parameters = tuple(
            # Every parameter has 32 bits, so they lie four bytes apart.
            types.Member(_type(type_), 4 * position, _READ_ONLY, name)
            for position, (name, type_) in enumerate(parameters.items())
        )

    def add(self, instruction: Instruction) -> None:
        """Write one of the kernel's instructions as SPIR-V.

        Most become the SPIR-V instruction of the same name. `Invocation` is the x of
        GlobalInvocationId. `Parameter` loads a member of the struct at binding 0. `Load` and
        `Store` get the access chain that SPIR-V needs. `EFFECTS` are the ops with no result.
        """
        type_ = _type(instruction.type)
        match instruction.op, instruction.operands:
            case "Label", _:
                self.begin_block(Block())
                self.emitted[instruction] = self.block
            case "Invocation", _:
                position = types.Vector(types.U32, 3)
                built_in = self.variable("Input", position, "id", BuiltIn="GlobalInvocationId")
                self.emitted[instruction] = self.extract(self.load(built_in), 0)
            case "Parameter", [int(member)]:
                block = self.buffer(0, "parameters", self.parameters)
                self.emitted[instruction] = loaded = self.load(self.access(block, _index(member)))
                loaded.name = self.parameters[member].name
            case "Load", [Buffer() as buffer, index]:
                self.emitted[instruction] = self.load(self.element(buffer, index))
            case "Store", [Buffer() as buffer, index, value]:
                self.emit("OpStore", self.element(buffer, index), value)
            case "SelectionMerge" | "LoopMerge", [*blocks, _]:
                # The last operand is SPIR-V's mask of hints, such as Unroll, of which we give none.
                self.emit(f"Op{instruction.op}", *blocks, "None")
            case op, operands if op in EFFECTS:
                self.emit(f"Op{op}", *operands)
            case op, operands:
                result = types.struct_of(type_, type_) if op in _TWO_RESULTS else type_
                name = f"GLSL.{op}" if op in _GLSL else f"Op{op}"
                self.emitted[instruction] = self.value(name, result, *operands)

    def buffer(self, binding: int, name: str, members: tuple[types.Member, ...]) -> Value:
        """Return the variable of a binding.

        It is declared on first use, so unused buffers are left out.
        """
        if binding not in self.buffers:
            self.buffers[binding] = self.variable(
                "StorageBuffer",
                types.Struct(members, "Block"),
                name,
                DescriptorSet=0,
                Binding=binding,
            )
        return self.buffers[binding]

    def element(self, buffer: Buffer, index: Any) -> Value:
        """Return a pointer to an element of a buffer."""
        array = types.Array(_type(buffer.element), None, buffer.element.bits // 8)
        member = types.Member(array, 0, () if buffer.writable else _READ_ONLY)
        return self.access(self.buffer(buffer.binding, buffer.name, (member,)), _index(0), index)

    def resolve_operands(self, entry: Instruction, first: Block) -> None:
        """Replace the kernel's instructions and constants, wherever they are operands, by SPIR-V's.

        `entry` is the label of the entry block, and `first` is that block.
        """
        self.emitted[entry] = first
        for block in self.function.blocks:
            block.instructions = [
                replace(instruction, operands=tuple(map(self.operand, instruction.operands)))
                for instruction in block.instructions
            ]

    def operand(self, operand: Any) -> Any:
        if isinstance(operand, Constant):
            return types.constant(_type(operand.type), operand.number)
        return self.emitted[operand] if isinstance(operand, Instruction) else operand
