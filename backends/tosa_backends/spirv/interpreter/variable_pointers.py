"""Lowers pointers that are chosen at run time, which the VariablePointers capabilities allow.

The base class, in `pointers`, lowers to the interpreter's register code those pointers whose
variable is known in advance. A *dynamic* pointer comes instead from a select, a phi, a load or
OpPtrAccessChain, and is held in a register of 64 bits. The high word is its variable's number plus
one, so that null is 0, and the low word is an offset in bytes. An access through it becomes a
branch to an ordinary access, for each variable that it could point into.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.interpreter.code import Branch, Move, Node, Registers
from tosa_backends.spirv.interpreter.memory import IndexTerm, Variable
from tosa_backends.spirv.interpreter.pointers import Pointers, Reference
from tosa_backends.spirv.interpreter.rules import Rule
from tosa_backends.spirv.interpreter.run import Fault, Run
from tosa_backends.spirv.interpreter.values import BOOLEAN, UNSIGNED, Data, select, signed
from tosa_backends.spirv.layout import Place, largest_scalar_size, scalar_count
from tosa_backends.spirv.module import Operand, Value
from tosa_backends.spirv.types import Array, Pointer, Type

_POINTER, _INDEX = UNSIGNED[8], UNSIGNED[4]
_INVALID_OFFSET = np.int64(0xFFFFFFF8)
"""Replaces an offset that does not fit in 32 bits. It is out of every variable's bounds."""


class _DynamicPointer(NamedTuple):
    """A pointer in a register, with the indices of any access chains applied to it since."""

    register: int
    type: Pointer
    indices: tuple[Operand, ...] = ()


class VariablePointers(Pointers):
    """Extends `Pointers` to dynamic pointers, which it keeps in `dynamic`, not `references`."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.dynamic: dict[Operand, _DynamicPointer] = {}
        self.code.encode_pointer = self.encode

    def bind_register(self, pointer: Value, register: int) -> None:
        """Record that a pointer's value is in a register."""
        assert isinstance(pointer.type, Pointer)
        self.references.pop(pointer, None)
        self.dynamic[pointer] = _DynamicPointer(register, pointer.type)

    def derive(self, result: Value, base: Any, *indices: Operand) -> None:
        """Lower an access chain, or with no indices, a copy of a pointer."""
        if base in self.references:
            self.references[result] = self.chain(self.references[base], *indices)
        else:
            register, type_, earlier = self._dynamic_pointer(base)
            self.references.pop(result, None)
            self.dynamic[result] = _DynamicPointer(register, type_, earlier + indices)

    def _dynamic_pointer(self, pointer: Any) -> _DynamicPointer:
        return self.dynamic.get(pointer) or _DynamicPointer(
            self.code.read(pointer)[0], pointer.type
        )

    def lower_access(
        self, pointer: Any, access: Callable[[Reference], Registers | None]
    ) -> Registers:
        """Call `access` on what a pointer refers to, and return the registers of any result.

        For a dynamic pointer, `access` is called once for each variable, inside a branch.
        """
        if reference := self.references.get(pointer):
            return access(reference) or ()
        code, (register, type_, indices) = self.code, self._dynamic_pointer(pointer)
        variables = [variable for variable in self.variables if variable.storage == type_.storage]
        if type_.storage not in ("StorageBuffer", "Workgroup") or not variables:
            raise InvalidModule(
                f"{code.instruction}: no variable pointer can be to {type_.storage}"
            )
        code.effect(_require_not_null, [register])
        outs: Registers = ()
        for variable in variables:
            is_target = code.apply(
                Rule(partial(_points_into, variable.number + 1)), [register], BOOLEAN
            )
            arm: list[Node] = []
            outer, code.body = code.body, arm
            found = (
                access(self.chain(self._reference_into(variable, register, type_), *indices)) or ()
            )
            # Every branch moves its result to the same registers, which the first one makes.
            outs = outs or [code.register(code.dtypes[part]) for part in found]
            arm += map(Move, outs, found)
            code.body = outer
            code.body.append(Branch(is_target, arm, [], code.instruction))
        return outs

    def _reference_into(self, variable: Variable, register: int, type_: Pointer) -> Reference:
        """Return a reference to where a dynamic pointer points, if that is in `variable`.

        The variable is seen as an array, and the pointer's low word becomes a run-time index into
        it. Workgroup memory has a `slot`, the bytes that we give each scalar, and a known size, so
        the index gets a bound. A buffer has neither, and is checked when it is accessed.
        """
        unit, length = variable.slot or largest_scalar_size(type_.pointee), None
        if variable.slot:
            length = max(variable.size // unit - scalar_count(type_.pointee) + 1, 0)
        index = self.code.apply(Rule(lambda p: p.astype(np.uint32) // unit), [register], _INDEX)
        return Reference(
            variable, Place(type_.pointee, variable.slot), ((index, IndexTerm(unit, length)),)
        )

    def encode(self, pointer: Any) -> Registers:
        """Return the register of a pointer that is used as data."""
        if pointer not in self.references and not self._dynamic_pointer(pointer).indices:
            return [self._dynamic_pointer(pointer).register]
        return self.lower_access(pointer, self._encode)

    def _encode(self, reference: Reference, *more: tuple[int, IndexTerm]) -> Registers:
        """Emit the 64-bit form of a reference, with any `more` indices added to its own."""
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
            offset = select((offset >= 0) & (offset < _INVALID_OFFSET), offset, _INVALID_OFFSET)
            return offset.astype(np.uint64) | variable.number + 1 << 32

        return [self.code.apply(Rule(compute), [register for register, _ in indices], _POINTER)]

    def offset_pointer(self, result: Value, base: Any, element: Operand, *indices: Operand) -> None:
        """Lower OpPtrAccessChain."""

        def advance(reference: Reference) -> Registers:
            term = IndexTerm(_stride(base.type, reference.place), None)
            return self._encode(reference, (self.code.read(element)[0], term))

        self.references.pop(result, None)
        self.dynamic[result] = _DynamicPointer(
            self.lower_access(base, advance)[0], base.type, indices
        )

    def difference(self, type_: Type, left: Any, right: Any) -> Registers:
        """Lower OpPtrDiff."""
        code, (dtype,) = self.code, self.code.dtypes_of(type_)
        inputs = [*code.read(left), *code.read(right)]

        def subtract(reference: Reference) -> Registers:
            stride = _stride(left.type, reference.place)
            rule = Rule(lambda a, b: (signed(a - b) // stride).astype(dtype))
            return [code.apply(rule, inputs, dtype)]

        return self.lower_access(left, subtract)


def _stride(type_: Pointer, place: Place) -> int:
    """Return the bytes by which a pointer steps: its ArrayStride, or else our layout's."""
    if type_.stride and not place.slot:
        return type_.stride
    return (
        Place(Array(place.type, None), place.slot or largest_scalar_size(place.type)).stride() or 1
    )


def _points_into(number: int, pointer: Data) -> Data:
    return pointer >> 32 == number


def _require_not_null(run: Run, pointer: Any) -> None:
    if (lane := run.lanes.first(run.require_defined(pointer, "an address") == 0)) is not None:
        raise Fault(lane, "out of bounds: the pointer is null")
