"""The kernel language's types, and the values of expressions while a kernel is lowered.

The kernel language is the subset of Python in which our compute shaders are written. `lower` turns
a kernel into a list of `Instruction`s, and `emit` writes those as SPIR-V. An expression is a
`Number` while it is an untyped literal, a `Constant` once it has a type, an `Instruction` if it is
computed at run time, or a tuple of these. Nothing converts implicitly: a literal takes the type of
its use, and every other mismatch is an error.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from tosa_harness import CompileError


class KernelError(CompileError):
    """A kernel is not in the language, or is ill-typed. The message has its file and line."""


class LanguageError(Exception):
    """A kernel breaks a rule of the language.

    `lower` adds the line, and raises it as a `KernelError`.
    """


Kind: TypeAlias = Literal["bool", "i", "u", "f"]


@dataclass(frozen=True)
class Type:
    """A scalar type, or a vector type of 2 to 4 `lanes`.

    `kind` is `bool`, `i`, `u` or `f`, as in `i32`.
    """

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
        """Reduce an integer to this type's range, as overflow does."""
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
"""Every type by its name in the language, such as `u8` or `f32x4`."""


@dataclass(frozen=True)
class Constant:
    """A number of a type. In a vector, every lane holds it."""

    type: Type
    number: int | float


@dataclass(frozen=True)
class Buffer:
    """A storage buffer that the kernel declares as an `Input` or an `Output`."""

    name: str
    element: Type
    binding: int
    writable: bool


@dataclass(eq=False)
class Instruction:
    """One instruction of a lowered kernel, which also stands for the value that it computes.

    `op` is a SPIR-V or GLSL.std.450 name with no prefix, such as `IAdd` or `Floor`. A `Label`
    stands for a block. Four ops are simpler than in SPIR-V: `Load` and `Store` take a `Buffer` and
    an index, `Parameter` takes a position in the parameter buffer, and `Invocation` gives the
    invocation's number. An instruction with no result has the type `BOOL`, which nothing reads.
    """

    op: str
    type: Type = BOOL
    operands: list[Instruction | Constant | Buffer | int] = field(default_factory=list)
    line: int = 0


Number: TypeAlias = int | float
"""A literal, which takes its type from where it is used."""
Typed: TypeAlias = Instruction | Constant
Value: TypeAlias = "Typed | Number | tuple[Value, ...]"
Annotation: TypeAlias = "Type | tuple[Annotation, ...]"
"""What a function's parameter or result is declared as. An empty tuple stands for `None`."""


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
            raise LanguageError(f"{value} does not fit in {wanted}")
        return Constant(wanted, value)
    raise LanguageError(f"expected {wanted}, but got {describe(value)}")


def as_annotated(value: Value, wanted: Annotation) -> Value:
    """Apply `as_type` to a value, or to each item of a tuple."""
    if isinstance(wanted, Type):
        return as_type(value, wanted)
    if not isinstance(value, tuple) or len(value) != len(wanted):
        raise LanguageError(f"expected {len(wanted)} values, but got {describe(value)}")
    return tuple(map(as_annotated, value, wanted))


def unify(*values: Value) -> list[Typed]:
    """Give literals the type of the other operands, which must all have one type."""
    for value in values:
        if isinstance(value, Typed):
            return [as_type(other, value.type) for other in values]
    raise LanguageError(f"the type of {describe(values[0])} is unknown: write it, as in u32(0)")
