"""What a register of the interpreter holds: one SPIR-V scalar, for every invocation at once.

Each invocation is a *lane*. A value on which all lanes agree is *uniform*, and is one numpy scalar;
any other is an array with an element for each lane. Integers are always held as unsigned, since in
SPIR-V the opcode decides the signedness. Arrays are never changed in place, so registers share
them.

A value with undefined bits is wrapped in `Tainted`, whose mask of those bits is its *shadow*.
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
"""The most reasons that an undefined value keeps, so that a loop cannot pile them up without end.
"""
_BRANCHLESS_FROM = 1024  # below this many lanes, one call of np.where beats three quicker ones


class Origin(NamedTuple):
    """A reason why a value is undefined: the lanes concerned, and a function that describes it."""

    lanes: Data
    explain: Callable[[int], str]


class Tainted:
    """A value that has undefined bits, with the reasons why.

    Fully defined values are never wrapped, and so pay nothing for the tracking. Hot paths test for
    this class by `value.__class__ is Tainted`, which is quicker than `isinstance`.
    """

    __slots__ = ("data", "origins", "undefined_bits")

    def __init__(self, data: Data, undefined_bits: Data, origins: tuple[Origin, ...]) -> None:
        self.data = data
        self.undefined_bits = undefined_bits
        self.origins = origins

    def explain(self, lane: int) -> str:
        """Say why the value is undefined in one lane."""
        in_lane = (origin for origin in self.origins if lane_of(origin.lanes, lane))
        return next(in_lane, self.origins[0]).explain(lane)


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
    # What is left is a bool, or a pointer, which `variable_pointers` encodes in 64 bits.
    return (UNSIGNED[8] if isinstance(type_, Pointer) else BOOLEAN,)


def lane_of(data: Data, lane: int) -> Any:
    """Return a value's element in one lane."""
    return data[lane] if data.ndim else data


def signed(data: Data) -> Data:
    return data.view(SIGNED[data.itemsize])


def unsigned(data: Data) -> Data:
    return data.view(UNSIGNED[data.itemsize])


def as_bits(data: Data) -> Data:
    """View a float as its bits, and leave integers and booleans as they are."""
    return unsigned(data) if data.dtype.kind == "f" else data


def any_lane(condition: Data) -> bool:
    """Say whether a value is nonzero in any lane, active or not."""
    return bool(np.count_nonzero(condition) if condition.ndim else condition)


def select(condition: Data, yes: Data, no: Data) -> Data:
    """Return `yes` in the lanes where the condition holds, and `no` in the others."""
    if not condition.ndim:
        return yes if condition else no
    if condition.size < _BRANCHLESS_FROM:
        return np.where(condition, yes, no)
    # np.where branches on each lane, and pays for every misprediction. This computes
    # `no ^ (yes ^ no)` where the condition is 1, and `no ^ 0` where it is 0.
    other = as_bits(no)
    chosen = (as_bits(yes) ^ other) * condition
    chosen ^= other
    return chosen.view(no.dtype)


def data_of(value: Data | Tainted) -> Data:
    return value.data if value.__class__ is Tainted else value


def undefined_bits_of(value: Any) -> Data:
    """Return a value's shadow, which is zero unless it is `Tainted`."""
    return value.undefined_bits if value.__class__ is Tainted else as_bits(value.dtype.type(0))


def all_bits_in(lanes: Data, like: Data) -> Data:
    """Return a shadow, for a value of the type of `like`, that is all ones in these lanes only."""
    return lanes * ~as_bits(like.dtype.type(0))


def origins_of(*values: Data | Tainted) -> tuple[Origin, ...]:
    """Return the reasons why these values are undefined, without repeats."""
    found = {id(o): o for value in values if value.__class__ is Tainted for o in value.origins}
    return tuple(found.values())[:_MAX_ORIGINS]


def undefined(dtype: np.dtype[Any], why: str) -> Tainted:
    """Return a value that is wholly undefined in every lane, for the given reason."""
    zero = dtype.type(0)
    return Tainted(zero, all_bits_in(np.True_, zero), (Origin(np.True_, lambda _: why),))


def merge(mask: Data, new: Data | Tainted, old: Data | Tainted) -> Data | Tainted:
    """Take `new` in the lanes of a mask, and `old` in the others."""
    if new.__class__ is not Tainted and old.__class__ is not Tainted:
        return select(mask, new, old)
    data = select(mask, data_of(new), data_of(old))
    bits = select(mask, undefined_bits_of(new), undefined_bits_of(old))
    return Tainted(data, bits, origins_of(new, old)) if any_lane(bits) else data


def format_scalar(number: Any) -> str:
    """Write a scalar for a message.

    An integer whose top bit is set is shown both signed and in hex.
    """
    if number.dtype.kind == "u" and signed(number) < 0:
        return f"{signed(number)} ({number:#x})"
    return str(number).lower()
