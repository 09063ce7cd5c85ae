"""SPIR-V's types and constants, as immutable values.

They compare by content, so there is no table in which to declare them: `writer` gives them ids when
a module is written. A *composite* is a vector, matrix, array or struct, and its *parts* are its
components, columns, elements or members.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Void:
    """The result type of a function that returns nothing."""

    def __str__(self) -> str:
        return "void"


@dataclass(frozen=True)
class Bool:
    """The boolean type, which has no size and cannot be in a buffer."""

    def __str__(self) -> str:
        return "bool"


@dataclass(frozen=True)
class Int:
    """An integer type of `width` bits. The opcode, not `signed`, decides how it is read."""

    width: int
    signed: bool = False

    def __str__(self) -> str:
        return f"{'i' if self.signed else 'u'}{self.width}"


@dataclass(frozen=True)
class Float:
    """An IEEE 754 binary float of `width` bits."""

    width: int

    def __str__(self) -> str:
        return f"f{self.width}"


@dataclass(frozen=True)
class Vector:
    """A vector of 2 to 4 scalars."""

    element: Type
    length: int

    def __str__(self) -> str:
        return f"vec{self.length}<{self.element}>"


@dataclass(frozen=True)
class Matrix:
    """A matrix of `length` columns, each of which is a vector."""

    element: Type
    """The type of a column."""
    length: int

    def __str__(self) -> str:
        return f"mat{self.length}<{self.element}>"


@dataclass(frozen=True)
class Array:
    """An array of a fixed length, or a runtime array, which takes up the rest of its buffer."""

    element: Type
    length: int | None
    """None for a runtime array."""
    stride: int | None = None
    """The ArrayStride decoration in bytes, if it has one."""

    def __str__(self) -> str:
        return f"array<{self.element}{'' if self.length is None else f', {self.length}'}>"


@dataclass(frozen=True)
class Member:
    """A member of a struct.

    `offset` is in bytes, and is None in a struct with no explicit layout.
    """

    type: Type
    offset: int | None = None
    decorations: tuple[tuple[Any, ...], ...] = ()
    """Those other than Offset, such as `("NonWritable",)` and `("MatrixStride", 16)`."""
    name: str = field(default="", compare=False)


@dataclass(frozen=True)
class Struct:
    """A struct. Two that differ only in their names, or their members' names, are equal."""

    members: tuple[Member, ...]
    block: str | None = None
    """`Block` or `BufferBlock`, where it is so decorated."""
    name: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"struct<{', '.join(str(member.type) for member in self.members)}>"


@dataclass(frozen=True)
class Pointer:
    """A pointer into a storage class, such as `Function` or `StorageBuffer`."""

    storage: str
    pointee: Type
    stride: int | None = field(default=None, compare=False)
    """The ArrayStride decoration, by which OpPtrAccessChain steps."""

    def __str__(self) -> str:
        return f"ptr<{self.storage}, {self.pointee}>"


@dataclass(frozen=True)
class FunctionType:
    """The types that a function takes and returns."""

    result: Type
    parameters: tuple[Type, ...]


Type = Void | Bool | Int | Float | Vector | Matrix | Array | Struct | Pointer | FunctionType

VOID, BOOL = Void(), Bool()
I8, I16, I32, I64 = (Int(width, signed=True) for width in (8, 16, 32, 64))
U8, U16, U32, U64 = (Int(width) for width in (8, 16, 32, 64))
F16, F32, F64 = (Float(width) for width in (16, 32, 64))
_FLOAT_FORMATS = {16: "<e", 32: "<f", 64: "<d"}


@dataclass(frozen=True)
class Constant:
    """A constant of any type, or OpUndef."""

    type: Type
    value: int | tuple[Constant, ...] | None
    """A scalar's bits as an unsigned number, a composite's parts, or None for OpUndef.

    A composite whose value is 0 is OpConstantNull.
    """

    @property
    def number(self) -> Any:
        """A scalar's value as a Python int, float or bool."""
        assert isinstance(self.value, int)
        match self.type:
            case Float(width):
                bits = self.value.to_bytes(width // 8, "little")
                return struct.unpack(_FLOAT_FORMATS[width], bits)[0]
            case Int(width, signed):
                # If the top bit of a signed integer is set, subtract 2^width.
                return self.value - ((self.value >> width - 1 << width) if signed else 0)
        return bool(self.value)

    def part(self, index: int) -> Constant:
        """Return a part of a composite.

        The parts of a null or an OpUndef are null or OpUndef too.
        """
        if isinstance(self.value, tuple):
            return self.value[index]
        return Constant(part_type(self.type, index), self.value)


def constant(type_: Type, number: float) -> Constant:
    """Make a constant from a number. Integers wrap, floats round, and a vector repeats it."""
    match type_:
        case Vector(element, length):
            return Constant(type_, (constant(element, number),) * length)
        case Float(width):
            try:
                packed = struct.pack(_FLOAT_FORMATS[width], number)
            except OverflowError:
                # The number is too large for this width, and rounds to an infinity of its sign.
                packed = struct.pack(_FLOAT_FORMATS[width], number * float("inf"))
            return Constant(type_, int.from_bytes(packed, "little"))
        case Int(width):
            return Constant(type_, int(number) % (1 << width))
    return Constant(type_, int(bool(number)))


def struct_of(*types: Type) -> Struct:
    """Make a struct with no layout, such as the result of OpIAddCarry."""
    return Struct(tuple(map(Member, types)))


def scalar_of(type_: Type) -> Type:
    """Return the component type of a vector or matrix, and any other type as it is."""
    return scalar_of(type_.element) if isinstance(type_, Vector | Matrix) else type_


def part_count(type_: Type) -> int | None:
    """Return how many parts a composite has. A runtime array, and any other type, gives None."""
    if isinstance(type_, Struct):
        return len(type_.members)
    return type_.length if isinstance(type_, Vector | Matrix | Array) else None


def part_type(type_: Type, index: int) -> Type:
    """Return the type of a composite's part. Only for a struct does the index matter."""
    if isinstance(type_, Struct):
        return type_.members[index].type
    assert isinstance(type_, Vector | Matrix | Array)
    return type_.element


def nested_types(type_: Type) -> Iterator[Type]:
    """Yield a type and every type within it."""
    yield type_
    match type_:
        case Vector(inner) | Matrix(inner) | Array(inner) | Pointer(_, inner):
            yield from nested_types(inner)
        case Struct(members):
            for member in members:
                yield from nested_types(member.type)
