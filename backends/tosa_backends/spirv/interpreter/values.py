"""What a register holds: one SPIR-V scalar, for every invocation of a run.

That is a numpy scalar where all invocations agree, and otherwise an array with a lane for each.
Integers are always unsigned. Arrays are never changed in place, so registers share them freely.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.layout import scalar_count
from tosa_backends.spirv.types import Array, Float, Int, Matrix, Pointer, Struct, Type, Vector

Data = Any
"""A numpy scalar or a one-dimensional array."""

UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
SIGNED = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}
BOOLEAN = np.dtype(bool)
_MAX_ORIGINS = 6
_BRANCHLESS_FROM = 1024  # below this many lanes, one call of np.where beats three quicker ones


class Origin(NamedTuple):
    """Where a value became undefined, in which lanes, and the words for it given a lane."""

    lanes: Data
    explain: Callable[[int], str]


class Tainted:
    """A value with undefined bits. Values with none are bare, and so pay nothing for tracking."""

    __slots__ = ("bits", "data", "origins")

    def __init__(self, data: Data, bits: Data, origins: tuple[Origin, ...]) -> None:
        self.data = data
        self.bits = bits
        self.origins = origins

    def explain(self, lane: int) -> str:
        fitting = (origin for origin in self.origins if at(origin.lanes, lane))
        return next(fitting, self.origins[0]).explain(lane)


@lru_cache(maxsize=256)
def dtypes_of(type_: Type) -> tuple[np.dtype[Any], ...]:
    """Return the dtype of each scalar in a type."""
    match type_:
        case Int(width) | Float(width):
            return (np.dtype(f"{'u' if isinstance(type_, Int) else 'f'}{width // 8}"),)
        case Struct(members):
            return tuple(dtype for member in members for dtype in dtypes_of(member.type))
        case Vector(element, length) | Matrix(element, length) | Array(element, int(length)):
            return dtypes_of(element) * length if scalar_count(element) else ()
    return (UNSIGNED[8] if isinstance(type_, Pointer) else BOOLEAN,)


def at(data: Data, lane: int) -> Any:
    return data[lane] if data.ndim else data


def signed(data: Data) -> Data:
    return data.view(SIGNED[data.itemsize])


def unsigned(data: Data) -> Data:
    return data.view(UNSIGNED[data.itemsize])


def raw(data: Data) -> Data:
    """View a float as its bits, and leave integers and booleans as they are."""
    return unsigned(data) if data.dtype.kind == "f" else data


def anywhere(condition: Data) -> bool:
    return bool(np.count_nonzero(condition) if condition.ndim else condition)


def select(condition: Data, yes: Data, no: Data) -> Data:
    if not condition.ndim:
        return yes if condition else no
    if condition.size < _BRANCHLESS_FROM:
        return np.where(condition, yes, no)
    # np.where branches on each lane, and pays for every misprediction.
    other = raw(no)
    chosen = (raw(yes) ^ other) * condition
    chosen ^= other
    return chosen.view(no.dtype)


def data_of(value: Data | Tainted) -> Data:
    return value.data if value.__class__ is Tainted else value


def bits_of(value: Any) -> Data:
    return value.bits if value.__class__ is Tainted else raw(value.dtype.type(0))


def all_bits(lanes: Data, like: Data) -> Data:
    """Return undefined bits for a value like `like`, which is wholly undefined in `lanes`."""
    return lanes * ~raw(like.dtype.type(0))


def origins_of(*values: Data | Tainted) -> tuple[Origin, ...]:
    found = {id(o): o for value in values if value.__class__ is Tainted for o in value.origins}
    return tuple(found.values())[:_MAX_ORIGINS]


def undefined(dtype: np.dtype[Any], why: str) -> Tainted:
    zero = dtype.type(0)
    return Tainted(zero, all_bits(np.True_, zero), (Origin(np.True_, lambda _: why),))


def merge(mask: Data, new: Data | Tainted, old: Data | Tainted) -> Data | Tainted:
    """Take `new` in the lanes of a mask, and `old` in the others."""
    if new.__class__ is not Tainted and old.__class__ is not Tainted:
        return select(mask, new, old)
    data = select(mask, data_of(new), data_of(old))
    bits = select(mask, bits_of(new), bits_of(old))
    return Tainted(data, bits, origins_of(new, old)) if anywhere(bits) else data


def spell(number: Any) -> str:
    if number.dtype.kind == "u" and signed(number) < 0:
        return f"{signed(number)} ({number:#x})"
    return str(number).lower()
