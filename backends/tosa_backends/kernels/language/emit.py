"""From a kernel's text to a Vulkan compute module."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from tosa_backends.kernels.language.arithmetic import EXTENDED
from tosa_backends.kernels.language.lower import EFFECTS, lower
from tosa_backends.kernels.language.values import Constant, Step, Storage, Type
from tosa_backends.spirv import types
from tosa_backends.spirv.builder import Builder
from tosa_backends.spirv.module import Block, EntryPoint, Line, Value
from tosa_backends.spirv.writer import write

Modes = tuple[tuple[str, int], ...]
"""Float controls: each an execution mode, with the width that it is for."""

_GLSL = frozenset(
    {kind + name for kind in "SUF" for name in ("Abs", "Min", "Max", "Clamp")}
    | {"Floor", "Ceil", "RoundEven", "InverseSqrt", "FindUMsb"}
)
_PAIRED = frozenset(op for operation in EXTENDED.values() for op in (operation.i, operation.u))
_READ_ONLY = (("NonWritable",),)


def compile_kernel(source: str, file: str, workgroup_size: int, modes: Modes = ()) -> bytes:
    """Return a module whose binding 0 holds the parameters, and 1 onwards the buffers declared."""
    kernel = lower(source, file)
    emitter = _Emitter(kernel.parameters)
    function = emitter.begin_function("main", types.VOID)
    for step in kernel.steps[1:]:
        emitter.line = Line(file, step.line)
        emitter.add(step)
    entry = EntryPoint("main", function, (workgroup_size, 1, 1), list(modes))
    emitter.module.entry_points.append(entry)
    emitter.module.sources[file] = source
    emitter.link(kernel.steps[0], function.blocks[0])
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
    """Instructions name steps as their operands until `link`, since a phi can look forwards."""

    def __init__(self, parameters: Mapping[str, Type]) -> None:
        super().__init__()
        self.made: dict[Step, Value | Block] = {}
        self.buffers: dict[int, Value] = {}
        self.parameters = tuple(
            types.Member(_type(type_), 4 * position, _READ_ONLY, name)
            for position, (name, type_) in enumerate(parameters.items())
        )

    def add(self, step: Step) -> None:
        type_ = _type(step.type)
        match step.op, step.operands:
            case "Label", _:
                self.begin_block(Block())
                self.made[step] = self.block
            case "Invocation", _:
                position = types.Vector(types.U32, 3)
                built_in = self.variable("Input", position, "id", BuiltIn="GlobalInvocationId")
                self.made[step] = self.extract(self.load(built_in), 0)
            case "Parameter", [int(member)]:
                block = self.buffer(0, "parameters", self.parameters)
                self.made[step] = loaded = self.load(self.access(block, _index(member)))
                loaded.name = self.parameters[member].name
            case "Load", [Storage() as storage, index]:
                self.made[step] = self.load(self.element(storage, index))
            case "Store", [Storage() as storage, index, value]:
                self.emit("OpStore", self.element(storage, index), value)
            case "SelectionMerge" | "LoopMerge", [*blocks, _]:
                self.emit(f"Op{step.op}", *blocks, "None")
            case op, operands if op in EFFECTS:
                self.emit(f"Op{op}", *operands)
            case op, operands:
                result = types.struct_of(type_, type_) if op in _PAIRED else type_
                name = f"GLSL.{op}" if op in _GLSL else f"Op{op}"
                self.made[step] = self.value(name, result, *operands)

    def buffer(self, binding: int, name: str, members: tuple[types.Member, ...]) -> Value:
        if binding not in self.buffers:
            self.buffers[binding] = self.variable(
                "StorageBuffer",
                types.Struct(members, "Block"),
                name,
                DescriptorSet=0,
                Binding=binding,
            )
        return self.buffers[binding]

    def element(self, storage: Storage, index: Any) -> Value:
        array = types.Array(_type(storage.element), None, storage.element.bits // 8)
        member = types.Member(array, 0, () if storage.writable else _READ_ONLY)
        return self.access(self.buffer(storage.binding, storage.name, (member,)), _index(0), index)

    def link(self, entry: Step, first: Block) -> None:
        self.made[entry] = first
        for block in self.function.blocks:
            block.instructions = [
                replace(instruction, operands=tuple(map(self.operand, instruction.operands)))
                for instruction in block.instructions
            ]

    def operand(self, operand: Any) -> Any:
        if isinstance(operand, Constant):
            return types.constant(_type(operand.type), operand.number)
        return self.made[operand] if isinstance(operand, Step) else operand
