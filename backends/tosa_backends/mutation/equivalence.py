"""Recognises *equivalent* faults: those that leave a kernel right for every valid input.

A fault is one changed instruction in the SPIR-V of a compute shader, or *kernel*, planted to
measure a test suite. No test can catch an equivalent fault, so it must not count against the suite.
Each entry of `RULES` pairs the reason that the report gives with a predicate on a fault and the
kernel's `Dataflow`. The rules match idioms of our own kernel templates, and are not valid for
SPIR-V in general.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tosa_backends.mutation.dataflow import CONVERSIONS, RIGHT_SHIFTS, Dataflow, bits_of, width_of
from tosa_backends.mutation.faults import Fault
from tosa_backends.spirv.module import Instruction
from tosa_backends.spirv.types import I32, U32, Constant, constant

_NAN_KEY = constant(I32, -0x7FFFFFFF)
"""The kernels compare floats by integer keys. This is NaN's key where NaN sorts below all else."""

_INFINITY = constant(U32, 0x7F800000)
"""The bits of f32's infinity. Any greater magnitude is a NaN."""
_SIXTEEN = constant(U32, 16)
"""The left shift that turns the bits of a bf16 into those of an f32."""


def _nonnegative_operands(flow: Dataflow, fault: Fault) -> bool:
    """An instruction changed its signedness, but none of its operands can be negative."""
    return fault.kind == "signedness" and flow.reads_only_nonnegatives(fault.original)


def _unused_sign_bits(flow: Dataflow, fault: Fault) -> bool:
    """An extension or a right shift changed signedness, but nothing reads the bits it fills."""
    original = fault.original
    if fault.kind != "signedness" or not original.result:
        return False
    if original.op in CONVERSIONS:
        return not flow.used_bits(original.result) >> width_of(original.operands[0])
    if original.op not in RIGHT_SHIFTS:
        return False
    width, amount = width_of(original.result), original.operands[1]
    filled = bits_of(amount) if isinstance(amount, Constant) else width - 1
    return not flow.used_bits(original.result) >> (width - filled)


def _tested_for_zero(flow: Dataflow, fault: Fault) -> bool:
    """A right shift changed its signedness, but its result is only compared with zero."""
    original = fault.original
    if fault.kind != "signedness" or original.op not in RIGHT_SHIFTS or not original.result:
        return False
    return all(
        user.op in ("OpIEqual", "OpINotEqual")
        and user.operands[1] == Constant(original.result.type, 0)
        for user in flow.users[original.result]
    )


def _shift_amount(flow: Dataflow, fault: Fault) -> bool:
    """A conversion changed its signedness, but its result is only used as the amount of a shift."""
    original = fault.original
    if fault.kind != "signedness" or original.op not in CONVERSIONS or not original.result:
        return False
    users = flow.users[original.result]
    return all("Shift" in user.op and user.operands[0] is not original.result for user in users)


def _untested_nan_key(flow: Dataflow, fault: Fault) -> bool:
    """The key of NaN grew by one: it is still below every number's, and still decodes to NaN.

    That is harmless only if the key is merely passed along, by selects and phis. Any other use,
    such as a comparison with it, would notice the change.
    """
    if fault.kind != "constant" or fault.replacement[0].operands.count(_NAN_KEY) == (
        fault.original.operands.count(_NAN_KEY)
    ):
        return False
    return fault.original.op in ("OpSelect", "OpPhi") and not any(
        _NAN_KEY in each.operands and each.op not in ("OpSelect", "OpPhi")
        for each in flow.instructions
    )


class _Rounding(NamedTuple):
    """The instructions of `bits + (half - 1) + (bits >> dropped & 1)`, which rounds a float."""

    first_sum: Instruction
    shift: Instruction
    tie_bit: Instruction
    last_sum: Instruction


def _roundings(flow: Dataflow) -> Iterator[_Rounding]:
    """Find each place where the kernel rounds a float's bits to nearest, with ties to even.

    The kernels' function `drop_bits` compiles to this, where `half` is 1 << (dropped - 1):

        %first = OpIAdd %bits (half - 1)
        %shift = OpShiftRightLogical %bits dropped
        %bit   = OpBitwiseAnd %shift 1
        %last  = OpIAdd %first %bit
    """
    for last in (each for each in flow.instructions if each.op == "OpIAdd"):
        first, bit = (flow.definitions.get(operand) for operand in last.operands)
        shift = flow.source(last.operands[1], "OpBitwiseAnd")
        if not (first and bit and shift) or (first.op, shift.op) != ("OpIAdd", RIGHT_SHIFTS[0]):
            continue
        if isinstance(amount := shift.operands[1], Constant):
            added = [constant(amount.type, n) for n in ((1 << bits_of(amount) - 1) - 1, 1)]
            if [first.operands[1], bit.operands[1]] == added:
                yield _Rounding(first, shift, bit, last)


def _tie_breaker(flow: Dataflow, fault: Fault) -> bool:
    """The fault changes only how rounding breaks a tie, so results are still the nearest."""
    return any(
        (fault.original is each.shift and flow.users[each.tie_bit.operands[0]] == [each.tie_bit])
        or (fault.original is each.last_sum and fault.kind == "dropped operation")
        for each in _roundings(flow)
    )


def _near_tie_of_a_sum(flow: Dataflow, fault: Fault) -> bool:
    """The fault moves the point at which a sum of two bf16 rounds up, by two f32 units at most.

    The bits that such a sum drops are an exact tie, or at least 64 units from one, so it rounds as
    before.
    """
    for each in _roundings(flow):
        # The idiom is bitcast(bitcast(a << 16) + bitcast(b << 16)), or the same with a minus: two
        # bf16 are widened to f32, and the bits of their sum are then rounded.
        total = flow.source(each.first_sum.operands[0], "OpBitcast")
        if not total or total.op not in ("OpFAdd", "OpFSub"):
            continue
        terms = [flow.source(term, "OpBitcast") for term in total.operands]
        of_bf16 = all(
            t and t.op == "OpShiftLeftLogical" and t.operands[1] == _SIXTEEN for t in terms
        )
        nudged = fault.kind == "constant" and fault.original in (each.first_sum, each.tie_bit)
        if of_bf16 and (
            nudged or (fault.original is each.last_sum and fault.kind == "other operation")
        ):
            return True
    return False


def _signalling_result(flow: Dataflow, fault: Fault) -> bool:
    """A test for NaN now misses the smallest signalling NaN, which arithmetic never returns."""
    original = fault.original
    if (
        fault.kind != "constant"
        or original.op != "OpUGreaterThan"
        or original.operands[1] != _INFINITY
    ):
        return False
    # The kernels' `is_nan(x)` is `bitcast(u32, x) & 0x7FFFFFFF > infinity`. This finds x.
    definition = flow.source(original.operands[0], "OpBitwiseAnd", "OpBitcast")
    return definition is not None and definition.op in ("OpFAdd", "OpFSub", "OpFMul", "OpFDiv")


RULES: dict[str, Callable[[Dataflow, Fault], bool]] = {
    "signedness where every operand is a size or an index, or else cannot be negative": (
        _nonnegative_operands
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


def rule_for(flow: Dataflow, fault: Fault) -> str | None:
    """Return the rule by which a fault changes nothing, if there is one."""
    return next((name for name, holds in RULES.items() if holds(flow, fault)), None)
