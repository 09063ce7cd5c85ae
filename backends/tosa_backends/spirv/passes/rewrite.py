"""What every pass shares: a copy of a module, made one instruction at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from tosa_backends.spirv.builder import Builder
from tosa_backends.spirv.module import (
    ACCESS_CHAINS,
    Block,
    Function,
    Instruction,
    Module,
    Operand,
    Value,
)
from tosa_backends.spirv.types import (
    Array,
    Constant,
    Matrix,
    Pointer,
    Struct,
    Type,
    Vector,
    nested_types,
    part_count,
    part_type,
)

MOVES = ACCESS_CHAINS | {
    *("OpVariable", "OpLoad", "OpStore", "OpCopyMemory", "OpCopyObject", "OpCopyLogical"),
    *("OpPhi", "OpFunctionCall", "OpReturnValue", "OpArrayLength"),
    *("OpCompositeConstruct", "OpCompositeExtract", "OpCompositeInsert"),
}
"""Instructions that only move data about, and so work on any representation of it."""

Selector = Callable[[Instruction], bool]


def instructions(module: Module) -> Iterator[Instruction]:
    for function in module.functions:
        yield from function.instructions()
    yield from module.variables


def involves(instruction: Instruction, types: frozenset[Type]) -> bool:
    """Tell whether any of these types is within an instruction's result or operands."""
    for each in (instruction.result, *instruction.operands):
        if isinstance(each, Operand) and contains(each.type, types):
            return True
    return False


@lru_cache(4096)
def contains(type_: Type, types: frozenset[Type]) -> bool:
    return not types.isdisjoint(nested_types(type_))


def pattern(op: str, operands: Sequence[Any]) -> tuple[Any, ...]:
    """Put an opcode before its operands, for `match` to take apart."""
    return op, *operands


def part_types(composite: Type) -> list[Type]:
    return [part_type(composite, index) for index in range(part_count(composite) or 0)]


class Rewriter(Builder):
    """Copies a module. A pass overrides `lower`, and to change types, the two `scalar` methods.

    Blocks are copied one for one, so whatever `lower` emits must be free of branches.
    """

    def __init__(self, source: Module) -> None:
        super().__init__(replace(source, entry_points=[], variables=[], functions=[]))
        self.source = source
        self._new: dict[Any, Any] = {}
        self._types: dict[Type, Type] = {}
        self._parts: dict[Value, Sequence[Operand]] = {}
        self._optional: set[Value] = set()
        self._helpers: dict[str, Function] = {}

    def lower(self, instruction: Instruction) -> Operand | None:
        """Emit what replaces an instruction, and return what stands for its result."""
        return self.copy(instruction)

    def scalar_type(self, type_: Type) -> Type:
        return type_

    def scalar_constant(self, constant: Constant) -> Constant:
        """Convert a scalar that has a value."""
        return Constant(self.scalar_type(constant.type), constant.value)

    def run(self) -> Module:
        source = self.source
        for function in source.functions:
            self._declare(function)
        for variable in source.variables:
            self._replace(variable)
        self.module.variables += self.block.instructions
        for function in source.functions:
            self._define(function)
        self.module.entry_points = [
            replace(entry, function=self._new[entry.function]) for entry in source.entry_points
        ]
        return self.module

    def type(self, old: Type) -> Type:
        if (new := self._types.get(old)) is None:
            new = self._types[old] = self._convert(old)
        return new

    def new(self, old: Any) -> Any:
        """Return what stands for an operand of the source."""
        if not isinstance(old, Constant):
            return self._new.get(old, old)
        type_ = self.type(old.type)
        if type_ is old.type or type_ == old.type:
            return old
        if isinstance(old.value, tuple):
            return Constant(type_, tuple(map(self.new, old.value)))
        if old.value is None or part_count(old.type):
            return Constant(type_, old.value)
        return self.scalar_constant(old)

    def copy(
        self, instruction: Instruction, operands: Sequence[Any] | None = None
    ) -> Operand | None:
        """Emit an instruction again, on its new operands or on those given."""
        operands = tuple(map(self.new, instruction.operands) if operands is None else operands)
        result = self._retype(instruction.result) if instruction.result else None
        match pattern(instruction.op, operands):
            case "OpBitcast" | "OpCopyLogical", value if result and result.type == value.type:
                return value
            case "OpCompositeExtract", composite, index if composite in self._parts:
                return self._parts[composite][index]
        self.block.instructions.append(Instruction(instruction.op, result, operands, self.line))
        return result

    def pure(self, op: str, type_: Type, *operands: Any) -> Value:
        """Emit an instruction with no effect, which is dropped if nothing uses it."""
        result = self.value(op, type_, *operands)
        self._optional.add(result)
        return result

    def bitcast(self, value: Operand, type_: Type) -> Operand:
        if value.type == type_:
            return value
        if isinstance(value, Constant) and not part_count(type_) and not part_count(value.type):
            return Constant(type_, value.value)
        return self.pure("OpBitcast", type_, value)

    def construct(self, type_: Type, parts: Sequence[Operand]) -> Value:
        result = self.pure("OpCompositeConstruct", type_, *parts)
        self._parts[result] = parts
        return result

    def parts(self, composite: Operand) -> Sequence[Operand]:
        types = part_types(composite.type)
        if isinstance(composite, Constant):
            return [composite.part(index) for index in range(len(types))]
        return self._parts.get(composite) or [
            self.pure("OpCompositeExtract", type_, composite, index)
            for index, type_ in enumerate(types)
        ]

    def call(self, name: str, body: Callable[..., Operand], *arguments: Operand) -> Value:
        """Call a helper function, which `body` builds from its parameters on first use."""
        if name not in self._helpers:
            caller = self.function, self.block, self.line
            self.line = None
            parameters = [Value(argument.type) for argument in arguments]
            self._helpers[name] = helper = self.begin_function(name, parameters[0].type, parameters)
            result = body(*parameters)
            helper.result = result.type
            self.emit("OpReturnValue", result)
            self._drop_unused(helper)
            self.function, self.block, self.line = caller
        helper = self._helpers[name]
        return self.pure("OpFunctionCall", helper.result, helper, *arguments)

    def _convert(self, old: Type) -> Type:
        match old:
            case Pointer(storage, inner):
                return Pointer(storage, self.type(inner))
            case Struct(members):
                return replace(
                    old, members=tuple(replace(m, type=self.type(m.type)) for m in members)
                )
            case Vector(element, length) if part_count(self.type(element)):
                return Array(self.type(element), length)
            case Matrix(column, length) if self.type(column) != column:
                return Array(self.type(column), length)
            case Vector(element) | Array(element):
                return replace(old, element=self.type(element))
        return self.scalar_type(old)

    def _retype(self, value: Value) -> Value:
        type_ = self.type(value.type)
        return value if type_ == value.type else replace(value, type=type_)

    def _declare(self, old: Function) -> None:
        parameters = [self._retype(parameter) for parameter in old.parameters]
        blocks = [Block(id=block.id) for block in old.blocks]
        self._new[old] = Function(old.name, self.type(old.result), parameters, blocks, old.id)
        self._new.update(zip(old.parameters, parameters, strict=True))
        self._new.update(zip(old.blocks, blocks, strict=True))

    def _define(self, old: Function) -> None:
        self.function = function = self._new[old]
        phis = []
        for block in old.blocks:
            self.block = self._new[block]
            merge = None
            for instruction in block.instructions:
                if instruction.op.endswith("Merge"):
                    merge = replace(
                        instruction, operands=tuple(map(self.new, instruction.operands))
                    )
                    continue
                if instruction.op == "OpPhi":
                    phis.append(
                        (self.block.instructions, len(self.block.instructions), instruction)
                    )
                self._replace(instruction)
            if merge:  # It must stay next to the terminator, whose lowering may have emitted more.
                self.block.instructions.insert(-1, merge)
        for emitted, at, phi in phis:  # Only now is every operand of a phi known.
            emitted[at] = replace(emitted[at], operands=tuple(map(self.new, phi.operands)))
        self._drop_unused(function)
        self.module.functions.append(function)

    def _replace(self, instruction: Instruction) -> None:
        self.line = instruction.line
        lower = self.copy if instruction.op == "OpPhi" else self.lower
        if (result := lower(instruction)) is not instruction.result:
            self._new[instruction.result] = result

    def _drop_unused(self, function: Function) -> None:
        if not self._optional:
            return
        used: set[Value] = set()

        def keep(instruction: Instruction) -> bool:
            if instruction.result in self._optional and instruction.result not in used:
                return False
            used.update(each for each in instruction.operands if isinstance(each, Value))
            return True

        for instruction in function.instructions():
            if instruction.op == "OpPhi":
                keep(instruction)
        for block in reversed(function.blocks):
            block.instructions = list(filter(keep, reversed(block.instructions)))[::-1]
