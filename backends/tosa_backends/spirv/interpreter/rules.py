"""How an operation on scalars is described, and how undefined bits pass through it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tosa_backends.spirv.interpreter.run import Fault, Run
from tosa_backends.spirv.interpreter.values import (
    Data,
    Origin,
    Tainted,
    all_bits,
    anywhere,
    at,
    bits_of,
    data_of,
    origins_of,
    select,
    spell,
)
from tosa_backends.spirv.module import Instruction

Shadow = Callable[["Rule", Sequence[Data], Sequence[Data]], tuple[Data, Sequence[Data]]]
"""From operands and their undefined bits to the result's, and the bits that spoil all of it."""


@dataclass(frozen=True)
class Hazard:
    """Operands for which an operation has no meaning."""

    test: Callable[..., Data]
    text: str
    """The operands fill its braces."""
    decided_by: tuple[int, ...] = ()
    """If these operands are constants that are safe beside the least integer, any value is."""
    fatal: bool = False
    """Whether the behaviour is undefined, and not just the result."""


@dataclass(frozen=True)
class Rule:
    compute: Callable[..., Any]
    """Returns a value, or a tuple of them."""
    hazards: tuple[Hazard, ...] = ()
    shadow: Shadow | None = None
    """With none, one undefined bit in an operand spoils the whole result."""
    converts: bool = False
    """Whether `compute` takes a zero of the result's type as its last operand."""


def through_and(_: Rule, data: Sequence[Data], bits: Sequence[Data]) -> tuple[Data, Sequence[Data]]:
    return bits[0] & (bits[1] | data[1]) | bits[1] & data[0], ()


def through_or(_: Rule, data: Sequence[Data], bits: Sequence[Data]) -> tuple[Data, Sequence[Data]]:
    return bits[0] & (bits[1] | ~data[1]) | bits[1] & ~data[0], ()


def in_place(_: Rule, data: Sequence[Data], bits: Sequence[Data]) -> tuple[Data, Sequence[Data]]:
    return (bits[0] | bits[1] if len(bits) == 2 else bits[0]), ()


def carried(_: Rule, data: Sequence[Data], bits: Sequence[Data]) -> tuple[Data, Sequence[Data]]:
    """Sums and products keep the bits below the lowest undefined one."""
    either = bits[0] | bits[-1]
    return either | -either, ()


def chosen(_: Rule, data: Sequence[Data], bits: Sequence[Data]) -> tuple[Data, Sequence[Data]]:
    return select(data[0], bits[1], bits[2]), bits[:1]


def moved(count: int) -> Shadow:
    """For operations that only move the bits of their first `count` operands about."""
    return lambda rule, data, bits: (rule.compute(*bits[:count], *data[count:]), bits[count:])


def evaluate(
    rule: Rule, hazards: Sequence[Hazard], instruction: Instruction, run: Run, *operands: Any
) -> Any:
    """Apply a rule with all its checks."""
    origins = origins_of(*operands) if Tainted in map(type, operands) else ()
    data = [data_of(operand) for operand in operands] if origins else operands
    result = rule.compute(*data)
    spoilt, exact = np.False_, None
    if origins:
        whole: Sequence[Data] = [bits_of(operand) for operand in operands]
        if rule.shadow:
            exact, whole = rule.shadow(rule, data, whole)
        for bits in whole:
            spoilt = spoilt | (bits != 0)
    for hazard in hazards:
        lanes = hazard.test(*data)
        if not anywhere(lanes):
            continue
        if not hazard.fatal:
            spoilt = spoilt | lanes
            origins += (_origin(hazard, lanes, data, partial(run.launch.quote, instruction)),)
        elif (lane := run.lanes.first(lanes & ~spoilt)) is not None:
            raise Fault(lane, _fill(hazard, data, lane))
    if not origins:
        return result
    if isinstance(result, tuple):
        return tuple(run.taint(part, all_bits(spoilt, part), origins) for part in result)
    bits = all_bits(spoilt, result)
    return run.taint(result, bits if exact is None else bits | exact, origins)


def _origin(hazard: Hazard, lanes: Data, data: Sequence[Data], place: Callable[[], str]) -> Origin:
    return Origin(lanes, lambda lane: f"{_fill(hazard, data, lane)}\n  made by {place()}")


def _fill(hazard: Hazard, data: Sequence[Data], lane: int) -> str:
    return hazard.text.format(*(spell(at(operand, lane)) for operand in data))
