"""The SPIR-V grammar: the names, numbers and operands of instructions and enumerants.

The data is in `grammar.json`, which `scripts/spirv_grammar.py` generates from Khronos' headers. It
has a table for each *kind*: `Op` for opcodes, `GLSL` for GLSL.std.450, and each enumeration, such
as `StorageClass`. A table maps a name to its number and the kinds of the operands that follow it.
"""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tosa_backends.spirv.errors import InvalidModule

_TABLE = json.loads(Path(__file__).with_name("grammar.json").read_bytes())
MASKS = frozenset(_TABLE["masks"])
"""The enumerations whose values are bit masks."""


class Form(NamedTuple):
    """The shape of one opcode's instructions."""

    has_type: bool
    has_result: bool
    operands: tuple[str, ...]
    """The operands' kinds.

    `?` marks an optional one, `*` a repeated one, and `A,B*` a repeated pair.
    """

    def takes_ids(self, count: int) -> bool:
        """Say whether this many operands are all ids, and so need no further decoding."""
        # This accepts the forms that start with plain ids and go on with nothing, with optional
        # operands that are all absent, or with `Id*`. For any other, the caller uses `walk`.
        fixed = self.operands.count("Id")
        rest = self.operands[fixed:]
        if not rest or (count == fixed and all(kind[-1] in "?*" for kind in rest)):
            return count == fixed
        return rest == ("Id*",) and count > fixed


def _row(kind: str, name: str) -> tuple[int, str]:
    if name not in _TABLE[kind]:
        raise InvalidModule(f"{name} is no known {'instruction' if kind == 'Op' else kind}")
    return _TABLE[kind][name]


@cache
def _names(kind: str) -> dict[int, str]:
    """Return a table's names by number. Where a number has several names, the first one wins."""
    return {number: name for name, (number, _) in reversed(_TABLE[kind].items())}


def is_enum(kind: str) -> bool:
    return kind in _TABLE


@cache
def name_of(kind: str, number: int) -> str:
    """Name a number of an operand kind, or of `Op` or `GLSL`. A mask reads `Volatile|Aligned`."""
    parts = [number]
    if kind in MASKS and number:
        parts = [1 << bit for bit in range(32) if number >> bit & 1]
    if not all(part in _names(kind) for part in parts):
        raise InvalidModule(f"{number} is no known {'opcode' if kind == 'Op' else kind}")
    return "|".join(_names(kind)[part] for part in parts)


@cache
def number_of(kind: str, name: str) -> int:
    """Undo `name_of`: return the number of an opcode, an enumerant, or a mask joined by `|`."""
    return sum({_row(kind, part)[0] for part in (name.split("|") if kind in MASKS else [name])})


@cache
def parameters(kind: str, name: str) -> tuple[str, ...]:
    """Return the kinds of the operands that follow an enumerant."""
    parts = name_of(kind, number_of(kind, name)).split("|")
    return tuple(operand for part in parts for operand in _row(kind, part)[1].split())


@cache
def form(op: str) -> Form:
    kinds = parameters("Op", op)
    operands = tuple(kind for kind in kinds if not kind.startswith("IdResult"))
    return Form("IdResultType" in kinds, "IdResult" in kinds, operands)


def walk(op: str, more: Callable[[], bool], last: Callable[[], str]) -> Iterator[str]:
    """Yield the kind of each operand of an instruction, while the caller consumes them.

    `more` tells whether any operand is left, and `last` gives the enumerant just consumed,
    since it decides which operands follow.
    """

    def expand(kinds: tuple[str, ...]) -> Iterator[str]:
        for kind in kinds:
            if kind[-1] == "*":
                while more():
                    yield from expand(tuple(kind[:-1].split(",")))
            elif kind[-1] == "?":
                if more():
                    yield from expand((kind[:-1],))
            elif not more():
                raise InvalidModule(f"{op} lacks an operand ({kind})")
            elif kind == "LiteralSpecConstantOpInteger":
                # OpSpecConstantOp holds an opcode, followed by that opcode's operands.
                yield "Op"
                yield from expand(form(last()).operands)
            else:
                yield kind
                if is_enum(kind):
                    yield from expand(parameters(kind, last()))

    yield from expand(form(op).operands)
    if more():
        raise InvalidModule(f"{op} has too many operands")
