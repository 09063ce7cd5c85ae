"""The memory layout of SPIR-V types: how many scalars a type has, and at which offsets they lie.

In a buffer, decorations such as Offset and ArrayStride give the layout. Elsewhere the layout is
ours to choose, and every scalar gets a *slot* of the same size.

The interpreter and the pass `flatten` both use `Place` to turn an access chain into an offset.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.types import (
    Array,
    Bool,
    Float,
    Int,
    Matrix,
    Pointer,
    Struct,
    Type,
    Vector,
    nested_types,
    part_count,
    part_type,
)
from tosa_harness import Unsupported


@lru_cache(maxsize=1024)
def scalar_count(type_: Type) -> int:
    """Return how many scalars a value of this type has in all. A pointer counts as one."""
    match type_:
        case Bool() | Int() | Float() | Pointer():
            return 1
        case Struct(members):
            return sum(scalar_count(member.type) for member in members)
        case Vector(element, length) | Matrix(element, length) | Array(element, int(length)):
            return length * scalar_count(element)
        case Array():
            raise InvalidModule("a runtime array is used outside a buffer")
    raise Unsupported(f"a value of type {type_} is not supported here")


def size_of(scalar: Type) -> int:
    """Return a scalar's size in bytes. A pointer is held in 64 bits."""
    if isinstance(scalar, Int | Float):
        return scalar.width // 8
    return 8 if isinstance(scalar, Pointer) else 1


def packed_size(type_: Type) -> int:
    """Return a type's size with no padding, and a word for a boolean."""
    if isinstance(type_, Struct):
        return sum(packed_size(member.type) for member in type_.members)
    if isinstance(type_, Array | Matrix | Vector):
        return (type_.length or 0) * packed_size(type_.element)
    return 4 if isinstance(type_, Bool) else size_of(type_)


def largest_scalar_size(type_: Type) -> int:
    """Return the size of the largest scalar in a type."""
    return max(map(size_of, nested_types(type_)))


class Place(NamedTuple):
    """A part of a variable: its type, and its offset from the variable's start.

    With a `slot` of 1, offsets count scalars, which gives positions in a flat list of them.
    """

    type: Type
    slot: int | None
    """The size of every scalar's slot, or None if decorations give the layout."""
    offset: int = 0
    matrix_stride: int | None = None
    row_major: bool = False

    def stride(self) -> int:
        """Return the distance between the parts of anything but a struct.

        In a buffer, a matrix has two strides: one scalar, and its MatrixStride. If it is
        column-major, columns are MatrixStride apart, and their components one scalar. If it is
        row-major, the two swap. A column's place inherits `row_major` from its matrix.
        """
        type_ = self.type
        element = part_type(type_, 0)
        if self.slot:
            return self.slot * scalar_count(element)
        if isinstance(type_, Array):
            stride = type_.stride
        elif isinstance(type_, Matrix) == self.row_major:
            # A row-major matrix's columns, and any other vector's components, are one scalar apart.
            stride = largest_scalar_size(element)
        else:
            # These are a column-major matrix's columns, or the components of a row-major column.
            stride = self.matrix_stride
        if not stride:
            raise InvalidModule(f"{type_} is in a buffer, and has no ArrayStride or MatrixStride")
        return stride

    def part(self, index: int) -> "Place":
        """Return the place of a member, an element, a column or a component."""
        type_, slot, offset = self[:3]
        if not isinstance(type_, Struct):
            return Place(part_type(type_, 0), slot, offset + index * self.stride(), *self[3:])
        member = type_.members[index]
        if slot:
            before = sum(scalar_count(earlier.type) for earlier in type_.members[:index])
            return Place(member.type, slot, offset + slot * before)
        if member.offset is None:
            raise InvalidModule(f"member {index} of {type_} is in a buffer, and has no Offset")
        decorations = {name: values for name, *values in member.decorations}
        (stride,) = decorations.get("MatrixStride", [None])
        row_major = stride is not None and "RowMajor" in decorations
        return Place(member.type, None, offset + member.offset, stride, row_major)

    def offsets(self) -> Iterator[int]:
        """Yield the offset of each scalar."""
        if self.slot:
            yield from range(
                self.offset, self.offset + self.slot * scalar_count(self.type), self.slot
            )
        elif isinstance(self.type, Bool | Pointer):
            raise InvalidModule(f"a {self.type} is in a buffer")
        elif isinstance(self.type, Int | Float):
            yield self.offset
        elif scalar_count(self.type):
            for index in range(part_count(self.type) or 0):
                yield from self.part(index).offsets()
