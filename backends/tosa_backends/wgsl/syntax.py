"""Writes the small pieces of WGSL text: names for values, types, and literals for constants.

Every SPIR-V integer becomes a `u32`, whatever its signedness. The opcode decides where an operation
converts to `i32`.
"""

import re
from collections.abc import Iterator

from tosa_backends.spirv.module import Function, Operand, Value
from tosa_backends.spirv.passes.rewrite import part_types
from tosa_backends.spirv.types import (
    BOOL,
    F32,
    Array,
    Bool,
    Constant,
    Int,
    Matrix,
    Pointer,
    Struct,
    Type,
    Vector,
    part_count,
)
from tosa_harness import Unsupported

_WORDS_IN_NAME = 6
"""The most words of a debug name that are kept in a WGSL name."""
_ADDRESS_SPACES = {"Function": "function", "Private": "private"}


class Syntax:
    """Gives each value, function and struct type of one module its name in WGSL."""

    def __init__(self) -> None:
        self._names: dict[Value | Function, str] = {}
        self._structs: dict[tuple[str, ...], str] = {}

    def name(self, named: Value | Function) -> str:
        """Return a unique name, based on the debug name.

        It ends in a number, so it is never a reserved word.
        """
        if named not in self._names:
            # glslang appends the parameters' types to a function's name, as in `scale(f1;`.
            words = re.findall("[A-Za-z][A-Za-z0-9]*", named.name.partition("(")[0])
            stem = "".join(f"{word}_" for word in words[:_WORDS_IN_NAME]) or "v"
            self._names[named] = f"{stem}{len(self._names)}"
        return self._names[named]

    def alias(self, value: Value, other: Value) -> None:
        """Give `value` the same name as `other`."""
        self._names[value] = self.name(other)

    def type(self, type_: Type) -> str:
        match type_:
            case Bool():
                return "bool"
            case Int(32):
                return "u32"
            case Vector(element, length):
                return f"vec{length}<{self.type(element)}>"
            case Matrix(Vector(element, rows), columns):
                return f"mat{columns}x{rows}<{self.type(element)}>"
            case Array(element, int(length)):
                return f"array<{self.type(element)}, {length}>"
            case Struct(members) if members:
                types = tuple(map(self.type, part_types(type_)))
                return self._structs.setdefault(types, f"Struct{len(self._structs)}")
            case Pointer(storage, inner) if storage in _ADDRESS_SPACES:
                return f"ptr<{_ADDRESS_SPACES[storage]}, {self.type(inner)}>"
            case _ if type_ == F32:
                return "f32"
        raise Unsupported(f"WGSL has no {type_}")

    def structs(self) -> Iterator[str]:
        """Yield the declaration of each struct type that `type` has been asked for."""
        for types, name in self._structs.items():
            members = ", ".join(f"m{at}: {type_}" for at, type_ in enumerate(types))
            yield f"struct {name} {{ {members} }}"

    def operand(self, operand: Operand, *, at_runtime: bool = False) -> str:
        """Return the text of a value or a constant.

        `at_runtime` wraps a constant in a function call. That hides it from WGSL's constant
        evaluation, which makes a compile error of overflow, infinity and division by zero.
        """
        if isinstance(operand, Value):
            return self.name(operand)
        type_, bits = operand.type, operand.value
        if count := part_count(type_):
            # A null or undefined composite is written with no arguments, as in `vec2<u32>()`, which
            # WGSL fills with zeros.
            parts = map(operand.part, range(count)) if bits or at_runtime else ()
            texts = (self.operand(part, at_runtime=at_runtime) for part in parts)
            return f"{self.type(type_)}({', '.join(texts)})"
        if type_ == BOOL:
            return "true" if bits else "false"
        assert not isinstance(bits, tuple)
        scalar = self.type(type_)
        text = _f32_literal(bits or 0) if scalar == "f32" else _u32_literal(bits or 0)
        return f"runtime_{scalar}({text})" if at_runtime else text


def _u32_literal(bits: int) -> str:
    """Write an integer: a small one in decimal, and a large one, often a mask, in hexadecimal."""
    return f"{bits}u" if bits < 0x7FFF else f"{bits:#x}u"


def _f32_literal(bits: int) -> str:
    """Write a float.

    No literal is sure to give an infinity, a NaN, a subnormal or -0, so those go by their bits.
    """
    # The exponent field is all zeros for a subnormal or -0, and all ones for an infinity or a NaN.
    if bits and bits >> 23 & 0xFF in (0, 0xFF):
        return f"from_bits({_u32_literal(bits)})"
    number = Constant(F32, bits).number
    return f"({number}f)" if number < 0 else f"{number}f"
