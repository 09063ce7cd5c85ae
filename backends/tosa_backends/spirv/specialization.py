"""The values that a host gives to a module's *specialization constants*.

Such a constant has a number, its *SpecId*, and a default. `reader` replaces each one by the value
given for its SpecId, or else by its default. This module checks the SpecIds and the values, and
describes what `reader` did, so that a caller can tell where a default stood in.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from tosa_backends.spirv.types import Constant, Int, Type, constant

Specialization = Mapping[Any, float]
"""Values by SpecId. A SpecId is an integer, or a string of digits as in a JSON object."""


class SpecConstant(NamedTuple):
    """A specialization constant of a module that has been read."""

    spec_id: int
    name: str
    value: Constant
    is_default: bool
    """True if no value was given for its SpecId."""


def by_spec_id(specialization: Specialization | None) -> dict[int, float]:
    """Return the same values under integer keys, or raise `ValueError` for a key that is none."""
    values = {}
    for key, value in (specialization or {}).items():
        if not str(key).isdecimal():
            raise ValueError(f"{key!r} is no SpecId: give the number after `constant_id =`")
        values[int(key)] = value
    return values


def specialized(spec_id: int, type_: Type, value: float) -> Constant:
    """Return a value as a constant, or raise `ValueError` if an integer type cannot hold it."""
    if isinstance(type_, Int):
        # Either sign is taken, as a host passes only the bits.
        fits = -(1 << type_.width - 1) <= value < 1 << type_.width
        if not fits or value != int(value):
            raise ValueError(f"SpecId {spec_id} has the type {type_}, which cannot hold {value}")
    return constant(type_, value)


def describe_unset(what: str, constants: Iterable[SpecConstant]) -> str:
    """Say that `what` depends on these constants, and how to give them values."""
    spec_ids = sorted({each.spec_id for each in constants})
    example = ", ".join(f"{spec_id}: ..." for spec_id in spec_ids)
    return (
        f"{what} depends on SpecId {' and '.join(map(str, spec_ids))}, which the host must set: "
        f"give `specialization` the values {{{example}}}"
    )
