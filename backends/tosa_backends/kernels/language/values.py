"""The kernel language's types, and the values that lowering works on."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from tosa_harness import CompileError


class KernelError(CompileError):
    """A kernel is not in the language, or is ill-typed."""


class Misuse(Exception):
    """The cause of a `KernelError`, raised where the line is not known."""


Kind: TypeAlias = Literal["bool", "i", "u", "f"]


@dataclass(frozen=True)
class Type:
    kind: Kind
    bits: int = 0
    lanes: int = 1

    def __str__(self) -> str:
        return f"{self.kind}{self.bits or ''}{f'x{self.lanes}' if self.lanes > 1 else ''}"

    @property
    def scalar(self) -> Type:
        return replace(self, lanes=1)

    @property
    def is_integer(self) -> bool:
        return self.kind in ("i", "u")

    @property
    def range(self) -> range:
        low = -(1 << (self.bits - 1)) if self.kind == "i" else 0
        return range(low, low + (1 << self.bits))

    def wrap(self, number: int) -> int:
        return (number - self.range.start) % (1 << self.bits) + self.range.start


BOOL, U32 = Type("bool"), Type("u", 32)
_SCALARS = [
    BOOL,
    *(Type("i", bits) for bits in (8, 16, 32, 64)),
    *(Type("u", bits) for bits in (8, 16, 32, 64)),
    *(Type("f", bits) for bits in (16, 32)),
]
TYPES = {
    str(vector): vector
    for scalar in _SCALARS
    for vector in (replace(scalar, lanes=lanes) for lanes in (1, 2, 3, 4))
}


@dataclass(frozen=True)
class Constant:
    """A number of a type. In a vector, every lane holds it."""

    type: Type
    number: int | float


@dataclass(frozen=True)
class Storage:
    """A buffer of the kernel."""

    name: str
    element: Type
    binding: int
    writable: bool


@dataclass(eq=False)
class Step:
    """One instruction, named as in SPIR-V or GLSL.std.450, and the value that it gives.

    `Load` and `Store` take a buffer and an index, `Parameter` a position in the parameter buffer,
    and `Invocation` nothing.
    """

    op: str
    type: Type = BOOL
    operands: list[Step | Constant | Storage | int] = field(default_factory=list)
    line: int = 0


Number: TypeAlias = int | float
"""A literal, which takes its type from where it is used."""
Typed: TypeAlias = Step | Constant
Value: TypeAlias = "Typed | Number | tuple[Value, ...]"
Annotation: TypeAlias = "Type | tuple[Annotation, ...]"


def describe(value: Value) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(describe, value))})"
    return str(value.type) if isinstance(value, Typed) else f"the literal {value!r}"


def as_type(value: Value, wanted: Type) -> Typed:
    """Give a literal this type, or check that a value has it. Nothing converts by itself."""
    if isinstance(value, Typed):
        if value.type == wanted:
            return value
    elif isinstance(value, int | float) and wanted.kind == "f":
        return Constant(wanted, float(value))
    elif isinstance(value, int) and wanted.is_integer:
        if not wanted.range.start <= value < wanted.range.stop:
            raise Misuse(f"{value} does not fit in {wanted}")
        return Constant(wanted, value)
    raise Misuse(f"expected {wanted}, but got {describe(value)}")


def as_annotated(value: Value, wanted: Annotation) -> Value:
    if isinstance(wanted, Type):
        return as_type(value, wanted)
    if not isinstance(value, tuple) or len(value) != len(wanted):
        raise Misuse(f"expected {len(wanted)} values, but got {describe(value)}")
    return tuple(map(as_annotated, value, wanted))


def alike(*values: Value) -> list[Typed]:
    """Give literals the type of the other operands, which must all have one type."""
    for value in values:
        if isinstance(value, Typed):
            return [as_type(other, value.type) for other in values]
    raise Misuse(f"the type of {describe(values[0])} is unknown: write it, as in u32(0)")
