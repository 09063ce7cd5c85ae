"""The base class of every pass: a `Rewriter` copies a SPIR-V module, one instruction at a time.

A pass never changes its input. It overrides `Rewriter.lower` to emit something else for the
instructions that it cares about, and the rewriter keeps track of what each old value has become.
"""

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

DATA_MOVES = ACCESS_CHAINS | {
    *("OpVariable", "OpLoad", "OpStore", "OpCopyMemory", "OpCopyObject", "OpCopyLogical"),
    *("OpPhi", "OpFunctionCall", "OpReturnValue", "OpArrayLength"),
    *("OpCompositeConstruct", "OpCompositeExtract", "OpCompositeInsert"),
}
"""The instructions that only move data about, and so work on any representation of it."""

Selector = Callable[[Instruction], bool]
"""Says whether an instruction is one that a pass should act on."""


def instructions(module: Module) -> Iterator[Instruction]:
    """Yield every instruction of a module, its global variables included."""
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
    """Say whether a type is one of these types, or has one within it."""
    return not types.isdisjoint(nested_types(type_))


def as_tuple(op: str, operands: Sequence[Any]) -> tuple[Any, ...]:
    """Return an opcode and its operands as one tuple, for a `match` statement to take apart."""
    return op, *operands


def part_types(composite: Type) -> list[Type]:
    return [part_type(composite, index) for index in range(part_count(composite) or 0)]


class Rewriter(Builder):
    """Copies the module `source` into `module`. `run` does the work, and returns the copy.

    A pass overrides `lower`. To change types, it also overrides `scalar_type` and
    `scalar_constant`, and every composite and pointer follows. Blocks are copied one for one, so
    whatever `lower` emits must be free of branches.
    """

    def __init__(self, source: Module) -> None:
        super().__init__(replace(source, entry_points=[], variables=[], functions=[]))
        self.source = source
        self._mapping: dict[Any, Any] = {}
        """What each value, block and function of the source has become, if it has changed."""
        self._types: dict[Type, Type] = {}
        self._parts: dict[Value, Sequence[Operand]] = {}
        """The parts of each composite that `construct` made, so that none has to be extracted."""
        self._removable: set[Value] = set()
        """The results of `pure`."""
        self._helpers: dict[str, Function] = {}

    def lower(self, instruction: Instruction) -> Operand | None:
        """Emit what replaces an instruction, and return what stands for its result.

        Phis and merge instructions never come here: they are always copied.
        """
        return self.copy(instruction)

    def scalar_type(self, type_: Type) -> Type:
        """Return the type that replaces a scalar type of the source."""
        return type_

    def scalar_constant(self, constant: Constant) -> Constant:
        """Return the constant that replaces a scalar constant whose type has changed."""
        return Constant(self.scalar_type(constant.type), constant.value)

    def run(self) -> Module:
        """Rewrite the whole source, and return the new module."""
        source = self.source
        for function in source.functions:
            self._declare_function(function)
        for variable in source.variables:
            self._rewrite_instruction(variable)
        # No function has begun, so the rewritten variables were emitted to a scratch block.
        self.module.variables += self.block.instructions
        for function in source.functions:
            self._rewrite_body(function)
        self.module.entry_points = [
            replace(entry, function=self._mapping[entry.function]) for entry in source.entry_points
        ]
        return self.module

    def type(self, old: Type) -> Type:
        """Return the type that replaces any type of the source."""
        if (new := self._types.get(old)) is None:
            new = self._types[old] = self._convert_type(old)
        return new

    def mapped(self, old: Any) -> Any:
        """Return what stands for an operand of the source in the new module."""
        if not isinstance(old, Constant):
            return self._mapping.get(old, old)
        type_ = self.type(old.type)
        if type_ is old.type or type_ == old.type:
            return old
        if isinstance(old.value, tuple):
            return Constant(type_, tuple(map(self.mapped, old.value)))
        if old.value is None or part_count(old.type):
            return Constant(type_, old.value)
        return self.scalar_constant(old)

    def copy(
        self, instruction: Instruction, operands: Sequence[Any] | None = None
    ) -> Operand | None:
        """Emit an instruction of the source again, on its mapped operands or on those given."""
        operands = tuple(map(self.mapped, instruction.operands) if operands is None else operands)
        result = self._retype(instruction.result) if instruction.result else None
        # Two shortcuts: a cast between types that have become the same is dropped, and a part of a
        # composite that `construct` made is taken directly.
        match as_tuple(instruction.op, operands):
            case "OpBitcast" | "OpCopyLogical", value if result and result.type == value.type:
                return value
            case "OpCompositeExtract", composite, index if composite in self._parts:
                return self._parts[composite][index]
        self.block.instructions.append(Instruction(instruction.op, result, operands, self.line))
        return result

    def pure(self, op: str, type_: Type, *operands: Any) -> Value:
        """Emit an instruction with no effect, which is dropped if nothing uses it."""
        result = self.value(op, type_, *operands)
        self._removable.add(result)
        return result

    def bitcast(self, value: Operand, type_: Type) -> Operand:
        if value.type == type_:
            return value
        if isinstance(value, Constant) and not part_count(type_) and not part_count(value.type):
            return Constant(type_, value.value)
        return self.pure("OpBitcast", type_, value)

    def construct(self, type_: Type, parts: Sequence[Operand]) -> Value:
        """Emit a composite, and remember its parts so that `parts` need not extract them again."""
        result = self.pure("OpCompositeConstruct", type_, *parts)
        self._parts[result] = parts
        return result

    def parts(self, composite: Operand) -> Sequence[Operand]:
        """Return the parts of a composite of the new module, extracting them if need be."""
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
            # The result's type is not known until `body` has run, so any type stands in for now.
            self._helpers[name] = helper = self.begin_function(name, parameters[0].type, parameters)
            result = body(*parameters)
            helper.result = result.type
            self.emit("OpReturnValue", result)
            self._drop_unused(helper)
            self.function, self.block, self.line = caller
        helper = self._helpers[name]
        return self.pure("OpFunctionCall", helper.result, helper, *arguments)

    def _convert_type(self, old: Type) -> Type:
        match old:
            case Pointer(storage, inner):
                return Pointer(storage, self.type(inner))
            case Struct(members):
                return replace(
                    old, members=tuple(replace(m, type=self.type(m.type)) for m in members)
                )
            # A vector's components must be scalars, so one whose components no longer are, and
            # a matrix whose columns have changed, become arrays.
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

    def _declare_function(self, old: Function) -> None:
        parameters = [self._retype(parameter) for parameter in old.parameters]
        blocks = [Block(id=block.id) for block in old.blocks]
        self._mapping[old] = Function(old.name, self.type(old.result), parameters, blocks, old.id)
        self._mapping.update(zip(old.parameters, parameters, strict=True))
        self._mapping.update(zip(old.blocks, blocks, strict=True))

    def _rewrite_body(self, old: Function) -> None:
        self.function = function = self._mapping[old]
        phis = []
        for block in old.blocks:
            self.block = self._mapping[block]
            merge = None
            for instruction in block.instructions:
                if instruction.op.endswith("Merge"):
                    merge = replace(
                        instruction, operands=tuple(map(self.mapped, instruction.operands))
                    )
                    continue
                # A phi can use a value that is defined later, so its position is noted for below.
                if instruction.op == "OpPhi":
                    phis.append(
                        (self.block.instructions, len(self.block.instructions), instruction)
                    )
                self._rewrite_instruction(instruction)
            if merge:  # it goes in last, as nothing may come between it and the terminator
                self.block.instructions.insert(-1, merge)
        for emitted, at, phi in phis:  # Only now is every operand of a phi known.
            emitted[at] = replace(emitted[at], operands=tuple(map(self.mapped, phi.operands)))
        self._drop_unused(function)
        self.module.functions.append(function)

    def _rewrite_instruction(self, instruction: Instruction) -> None:
        self.line = instruction.line
        lower = self.copy if instruction.op == "OpPhi" else self.lower
        if (result := lower(instruction)) is not instruction.result:
            self._mapping[instruction.result] = result

    def _drop_unused(self, function: Function) -> None:
        """Remove the instructions from `pure` whose results nothing uses.

        Going backwards meets each use before its definition, so one sweep is enough. Only a phi can
        use a later value, so the phis' operands are marked first.
        """
        if not self._removable:
            return
        used: set[Value] = set()

        def keep(instruction: Instruction) -> bool:
            if instruction.result in self._removable and instruction.result not in used:
                return False
            used.update(each for each in instruction.operands if isinstance(each, Value))
            return True

        for instruction in function.instructions():
            if instruction.op == "OpPhi":
                keep(instruction)
        for block in reversed(function.blocks):
            block.instructions = list(filter(keep, reversed(block.instructions)))[::-1]
