"""Describes an arithmetic operation as a `Rule`, and evaluates one with all its checks.

The interpreter applies a rule to many invocations at once, each in one *lane* of a numpy array.
`scalar` and `glsl` define the rules, and use the shadow functions here. A rule has three parts.
`compute` gives the result from numpy values. Its `Hazard`s name the operands for which SPIR-V gives
it no meaning. Its shadow function says which bits of the result are undefined, given the *shadow*
of each operand: the mask of that operand's undefined bits.
"""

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
    all_bits_in,
    any_lane,
    data_of,
    format_scalar,
    lane_of,
    origins_of,
    select,
    undefined_bits_of,
)
from tosa_backends.spirv.module import Instruction

Shadow = Callable[["Rule", Sequence[Data], Sequence[Data]], tuple[Data, Sequence[Data]]]
"""Propagates undefined bits. It takes a rule, the operands' data, and the operands' shadows.

It returns the result's shadow, and the shadows in which any set bit makes the whole result
undefined.
"""


@dataclass(frozen=True)
class Hazard:
    """A condition on an operation's operands under which it has no defined result."""

    test: Callable[..., Data]
    """Takes the operands, and returns a mask of the lanes in which the condition holds."""
    text: str
    """The message, as a format string that takes the operands."""
    deciding_operands: tuple[int, ...] = ()
    """The operands that can rule the hazard out at compile time, such as a divisor.

    Empty means all.

    If these are constants, the compiler calls `test` once, with the most negative integer for the
    other operands, and omits the check if the answer is false. So that integer must be their worst
    case.
    """
    fatal: bool = False
    """True if the behaviour is undefined, which stops the run.

    False if only the result is undefined.
    """


@dataclass(frozen=True)
class Rule:
    """An operation on scalars, applied to all lanes at once."""

    compute: Callable[..., Any]
    """Returns a value, or a tuple of them."""
    hazards: tuple[Hazard, ...] = ()
    shadow: Shadow | None = None
    """If None, one undefined bit in any operand makes the whole result undefined."""
    converts: bool = False
    """Whether `compute` takes a zero of the result's type as its last operand."""


def shadow_of_and(
    _: Rule, data: Sequence[Data], bits: Sequence[Data]
) -> tuple[Data, Sequence[Data]]:
    """A defined 0 in either operand defines that bit of the result."""
    return bits[0] & (bits[1] | data[1]) | bits[1] & data[0], ()


def shadow_of_or(
    _: Rule, data: Sequence[Data], bits: Sequence[Data]
) -> tuple[Data, Sequence[Data]]:
    """A defined 1 in either operand defines that bit of the result."""
    return bits[0] & (bits[1] | ~data[1]) | bits[1] & ~data[0], ()


def shadow_of_bitwise(
    _: Rule, data: Sequence[Data], bits: Sequence[Data]
) -> tuple[Data, Sequence[Data]]:
    """For XOR and NOT: a bit is undefined if it is so in any operand."""
    return (bits[0] | bits[1] if len(bits) == 2 else bits[0]), ()


def shadow_of_arithmetic(
    _: Rule, data: Sequence[Data], bits: Sequence[Data]
) -> tuple[Data, Sequence[Data]]:
    """In sums and products, the bits below the lowest undefined one stay defined."""
    either = bits[0] | bits[-1]
    return either | -either, ()


def shadow_of_select(
    _: Rule, data: Sequence[Data], bits: Sequence[Data]
) -> tuple[Data, Sequence[Data]]:
    """The result has the shadow of the chosen operand, provided that the condition is defined."""
    return select(data[0], bits[1], bits[2]), bits[:1]


def shadow_of_bit_move(count: int) -> Shadow:
    """Return the shadow function of an operation that only moves its first `count` operands' bits.

    The same operation moves their shadows. The other operands, such as a shift's amount, must be
    defined.
    """
    return lambda rule, data, bits: (rule.compute(*bits[:count], *data[count:]), bits[count:])


def evaluate(
    rule: Rule, hazards: Sequence[Hazard], instruction: Instruction, run: Run, *operands: Any
) -> Any:
    """Apply a rule to operands that may be `Tainted`, and check the given hazards.

    A `Tainted` value is one with undefined bits. A fatal hazard raises a `Fault`, and any other
    makes the result undefined in the lanes where it occurs.
    """
    origins = origins_of(*operands) if Tainted in map(type, operands) else ()
    data = [data_of(operand) for operand in operands] if origins else operands
    result = rule.compute(*data)
    # `is_undefined` marks the lanes whose whole result is undefined. `exact` has the single
    # undefined bits that the rule's shadow function found. `origins`, above, are the reasons that a
    # message will give, and are empty if every operand is defined.
    is_undefined, exact = np.False_, None
    if origins:
        tainting: Sequence[Data] = [undefined_bits_of(operand) for operand in operands]
        if rule.shadow:
            exact, tainting = rule.shadow(rule, data, tainting)
        for bits in tainting:
            is_undefined = is_undefined | (bits != 0)
    for hazard in hazards:
        lanes = hazard.test(*data)
        if not any_lane(lanes):
            continue
        if not hazard.fatal:
            is_undefined = is_undefined | lanes
            place = partial(run.launch.describe_instruction, instruction)
            origins += (_origin(hazard, run.lanes.only_active(lanes), data, place),)
        # A lane with an undefined operand holds arbitrary data, so it does not count.
        elif (lane := run.lanes.first(lanes & ~is_undefined)) is not None:
            raise Fault(lane, _hazard_text(hazard, data, lane))
    if not origins:
        return result
    if isinstance(result, tuple):
        return tuple(run.taint(part, all_bits_in(is_undefined, part), origins) for part in result)
    bits = all_bits_in(is_undefined, result)
    return run.taint(result, bits if exact is None else bits | exact, origins)


def _origin(hazard: Hazard, lanes: Data, data: Sequence[Data], place: Callable[[], str]) -> Origin:
    return Origin(lanes, lambda lane: f"{_hazard_text(hazard, data, lane)}\n  made by {place()}")


def _hazard_text(hazard: Hazard, data: Sequence[Data], lane: int) -> str:
    return hazard.text.format(*(format_scalar(lane_of(operand, lane)) for operand in data))
