"""Pointers that are chosen at run time, which the VariablePointers capabilities allow.

As data, a pointer is 64 bits: its variable's number plus one, above an offset in bytes. An access
through one branches to an ordinary access for each variable that it could name.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.interpreter.code import Branch, Move, Node, Registers
from tosa_backends.spirv.interpreter.memory import Term, Variable
from tosa_backends.spirv.interpreter.pointers import Pointers, Reference
from tosa_backends.spirv.interpreter.rules import Rule
from tosa_backends.spirv.interpreter.run import Fault, Run
from tosa_backends.spirv.interpreter.values import BOOLEAN, UNSIGNED, Data, select, signed
from tosa_backends.spirv.layout import Place, scalar_count, widest
from tosa_backends.spirv.module import Operand, Value
from tosa_backends.spirv.types import Array, Pointer, Type

_POINTER, _INDEX = UNSIGNED[8], UNSIGNED[4]
_NOWHERE = np.int64(0xFFFFFFF8)


class _Chosen(NamedTuple):
    register: int
    type: Pointer
    indices: tuple[Operand, ...] = ()


class AnyPointers(Pointers):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.chosen: dict[Operand, _Chosen] = {}
        self.code.encode_pointer = self.encode

    def hold(self, pointer: Value, register: int) -> None:
        assert isinstance(pointer.type, Pointer)
        self.references.pop(pointer, None)
        self.chosen[pointer] = _Chosen(register, pointer.type)

    def derive(self, result: Value, base: Any, *indices: Operand) -> None:
        if base in self.references:
            self.references[result] = self.chain(self.references[base], *indices)
        else:
            register, type_, earlier = self._choice(base)
            self.references.pop(result, None)
            self.chosen[result] = _Chosen(register, type_, earlier + indices)

    def _choice(self, pointer: Any) -> _Chosen:
        return self.chosen.get(pointer) or _Chosen(self.code.read(pointer)[0], pointer.type)

    def through(self, pointer: Any, access: Callable[[Reference], Registers | None]) -> Registers:
        """Lower an access to whatever a pointer names."""
        if reference := self.references.get(pointer):
            return access(reference) or ()
        code, (register, type_, indices) = self.code, self._choice(pointer)
        variables = [variable for variable in self.variables if variable.storage == type_.storage]
        if type_.storage not in ("StorageBuffer", "Workgroup") or not variables:
            raise InvalidModule(
                f"{code.instruction}: no variable pointer can be to {type_.storage}"
            )
        code.effect(_require_target, [register])
        outs: Registers = ()
        for variable in variables:
            hit = code.apply(Rule(partial(_names, variable.number + 1)), [register], BOOLEAN)
            arm: list[Node] = []
            outer, code.body = code.body, arm
            found = access(self.chain(self._within(variable, register, type_), *indices)) or ()
            outs = outs or [code.register(code.dtypes[part]) for part in found]
            arm += map(Move, outs, found)
            code.body = outer
            code.body.append(Branch(hit, arm, [], code.instruction))
        return outs

    def _within(self, variable: Variable, register: int, type_: Pointer) -> Reference:
        unit, length = variable.slot or widest(type_.pointee), None
        if variable.slot:
            length = max(variable.size // unit - scalar_count(type_.pointee) + 1, 0)
        index = self.code.apply(Rule(lambda p: p.astype(np.uint32) // unit), [register], _INDEX)
        return Reference(
            variable, Place(type_.pointee, variable.slot), ((index, Term(unit, length)),)
        )

    def encode(self, pointer: Any) -> Registers:
        if pointer not in self.references and not self._choice(pointer).indices:
            return [self._choice(pointer).register]
        return self.through(pointer, self._encode)

    def _encode(self, reference: Reference, *more: tuple[int, Term]) -> Registers:
        variable, place, indices = reference
        if not isinstance(variable, Variable) or variable.storage not in (
            "StorageBuffer",
            "Workgroup",
        ):
            raise InvalidModule(f"{self.code.instruction}: this pointer cannot be used as a value")
        indices += more

        def compute(*numbers: Data) -> Data:
            offset = np.int64(place.offset)
            for number, (_, term) in zip(numbers, indices, strict=True):
                offset = offset + signed(number).astype(np.int64) * term.stride
            offset = select((offset >= 0) & (offset < _NOWHERE), offset, _NOWHERE)
            return offset.astype(np.uint64) | variable.number + 1 << 32

        return [self.code.apply(Rule(compute), [register for register, _ in indices], _POINTER)]

    def step(self, result: Value, base: Any, element: Operand, *indices: Operand) -> None:
        """Lower OpPtrAccessChain."""

        def advance(reference: Reference) -> Registers:
            term = Term(_stride(base.type, reference.place), None)
            return self._encode(reference, (self.code.read(element)[0], term))

        self.references.pop(result, None)
        self.chosen[result] = _Chosen(self.through(base, advance)[0], base.type, indices)

    def difference(self, type_: Type, left: Any, right: Any) -> Registers:
        code, (dtype,) = self.code, self.code.dtypes_of(type_)
        inputs = [*code.read(left), *code.read(right)]

        def subtract(reference: Reference) -> Registers:
            stride = _stride(left.type, reference.place)
            rule = Rule(lambda a, b: (signed(a - b) // stride).astype(dtype))
            return [code.apply(rule, inputs, dtype)]

        return self.through(left, subtract)


def _stride(type_: Pointer, place: Place) -> int:
    if type_.stride and not place.slot:
        return type_.stride
    return Place(Array(place.type, None), place.slot or widest(place.type)).stride() or 1


def _names(number: int, pointer: Data) -> Data:
    return pointer >> 32 == number


def _require_target(run: Run, pointer: Any) -> None:
    if (lane := run.lanes.first(run.defined(pointer, "an address") == 0)) is not None:
        raise Fault(lane, "out of bounds: the pointer is null")
