"""The rules by which a fault is known to leave a kernel right, before any case runs."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tosa_backends.mutation.faults import Fault
from tosa_backends.mutation.flow import CONVERSIONS, RIGHT_SHIFTS, Flow, bits_of, width_of
from tosa_backends.spirv.module import Instruction
from tosa_backends.spirv.types import I32, U32, Constant, constant

_NAN_KEY = constant(I32, -0x7FFFFFFF)
_INFINITY = constant(U32, 0x7F800000)
_SIXTEEN = constant(U32, 16)


def _positive_operands(flow: Flow, fault: Fault) -> bool:
    return fault.kind == "signedness" and flow.reads_only_positives(fault.site)


def _unused_sign_bits(flow: Flow, fault: Fault) -> bool:
    site = fault.site
    if fault.kind != "signedness" or not site.result:
        return False
    if site.op in CONVERSIONS:
        return not flow.used_bits(site.result) >> width_of(site.operands[0])
    if site.op not in RIGHT_SHIFTS:
        return False
    width, amount = width_of(site.result), site.operands[1]
    filled = bits_of(amount) if isinstance(amount, Constant) else width - 1
    return not flow.used_bits(site.result) >> (width - filled)


def _tested_for_zero(flow: Flow, fault: Fault) -> bool:
    site = fault.site
    if fault.kind != "signedness" or site.op not in RIGHT_SHIFTS or not site.result:
        return False
    return all(
        user.op in ("OpIEqual", "OpINotEqual") and user.operands[1] == Constant(site.result.type, 0)
        for user in flow.users[site.result]
    )


def _shift_amount(flow: Flow, fault: Fault) -> bool:
    site = fault.site
    if fault.kind != "signedness" or site.op not in CONVERSIONS or not site.result:
        return False
    users = flow.users[site.result]
    return all("Shift" in user.op and user.operands[0] is not site.result for user in users)


def _untested_nan_key(flow: Flow, fault: Fault) -> bool:
    """The key is then still below that of every number, and still gives a NaN."""
    if fault.kind != "constant" or fault.instead[0].operands.count(_NAN_KEY) == (
        fault.site.operands.count(_NAN_KEY)
    ):
        return False
    return fault.site.op in ("OpSelect", "OpPhi") and not any(
        _NAN_KEY in one.operands and one.op not in ("OpSelect", "OpPhi")
        for one in flow.instructions
    )


class _Rounding(NamedTuple):
    """`bits + (half - 1) + (bits >> dropped & 1)`, by which a float loses its low bits."""

    first_sum: Instruction
    shift: Instruction
    tie_bit: Instruction
    last_sum: Instruction


def _roundings(flow: Flow) -> Iterator[_Rounding]:
    for last in (one for one in flow.instructions if one.op == "OpIAdd"):
        first, bit = (flow.maker.get(operand) for operand in last.operands)
        shift = flow.source(last.operands[1], "OpBitwiseAnd")
        if not (first and bit and shift) or (first.op, shift.op) != ("OpIAdd", RIGHT_SHIFTS[0]):
            continue
        if isinstance(amount := shift.operands[1], Constant):
            added = [constant(amount.type, n) for n in ((1 << bits_of(amount) - 1) - 1, 1)]
            if [first.operands[1], bit.operands[1]] == added:
                yield _Rounding(first, shift, bit, last)


def _tie_breaker(flow: Flow, fault: Fault) -> bool:
    """With any bit added there, or none, it still rounds to nearest."""
    return any(
        (fault.site is one.shift and flow.users[one.tie_bit.operands[0]] == [one.tie_bit])
        or (fault.site is one.last_sum and fault.kind == "dropped operation")
        for one in _roundings(flow)
    )


def _near_tie_of_a_sum(flow: Flow, fault: Fault) -> bool:
    """What a sum of two bf16 has below its last place is a tie, or 64 units of f32 from one."""
    for one in _roundings(flow):
        total = flow.source(one.first_sum.operands[0], "OpBitcast")
        if not total or total.op not in ("OpFAdd", "OpFSub"):
            continue
        terms = [flow.source(term, "OpBitcast") for term in total.operands]
        of_bf16 = all(
            t and t.op == "OpShiftLeftLogical" and t.operands[1] == _SIXTEEN for t in terms
        )
        nudged = fault.kind == "constant" and fault.site in (one.first_sum, one.tie_bit)
        if of_bf16 and (nudged or (fault.site is one.last_sum and fault.kind == "other operation")):
            return True
    return False


def _signalling_result(flow: Flow, fault: Fault) -> bool:
    site = fault.site
    if fault.kind != "constant" or site.op != "OpUGreaterThan" or site.operands[1] != _INFINITY:
        return False
    made = flow.source(site.operands[0], "OpBitwiseAnd", "OpBitcast")
    return made is not None and made.op in ("OpFAdd", "OpFSub", "OpFMul", "OpFDiv")


RULES: dict[str, Callable[[Flow, Fault], bool]] = {
    "signedness where every operand is a size or an index, or else cannot be negative": (
        _positive_operands
    ),
    "signedness that fills only bits which are then dropped": _unused_sign_bits,
    "signedness of a shift that is only compared with zero": _tested_for_zero,
    "signedness of the amount of a shift, which cannot be negative": _shift_amount,
    "the key that orders NaN below all numbers moves up by one, and nothing tests for it": (
        _untested_nan_key
    ),
    "the way in which a tie between two floats rounds, which TOSA leaves open": _tie_breaker,
    "rounding moves by two units of f32, where no sum of two bf16 lies": _near_tie_of_a_sum,
    "a test misses one signalling NaN, which arithmetic never gives": _signalling_result,
}


def rule_for(flow: Flow, fault: Fault) -> str | None:
    """Return the rule by which a fault changes nothing, if there is one."""
    return next((name for name, holds in RULES.items() if holds(flow, fault)), None)
