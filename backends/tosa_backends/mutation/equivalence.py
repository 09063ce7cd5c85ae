"""The rules by which a fault is known to change no result, before any case runs."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from tosa_backends.mutation.faults import Fault
from tosa_backends.spirv.module import Instruction, Module, Value
from tosa_backends.spirv.types import Constant, Int, constant

_KEEPS_INDICES = ("OpIAdd", "OpIMul", "GLSL.UMax", "OpPhi")
_READ_THE_FIRST = ("OpShiftRightLogical", "OpShiftRightArithmetic", "OpUDiv", "OpUMod")
"""Their second operand is an amount or a size, and positive in any valid program."""
_REQUIRED_POSITIVE = ("multipliers", "shifts", "indices")
"""The buffers of operands that a REQUIRE keeps from being negative."""
_NAN_KEY = constant(Int(32, signed=True), -0x7FFFFFFF)
_PER_BIT = ("OpBitcast", "OpBitwiseOr", "OpBitwiseXor", "OpNot", "OpSelect", "OpCopyObject")
_UPWARDS = ("OpIAdd", "OpISub", "OpIMul", "OpSNegate")
_RIGHT_SHIFTS = ("OpShiftRightLogical", "OpShiftRightArithmetic")
_CONVERSIONS = ("OpSConvert", "OpUConvert")


class Flow:
    """What is known of a module's integers from the instructions that make and use them."""

    def __init__(self, module: Module) -> None:
        instructions = [one for function in module.functions for one in function.instructions()]
        self.instructions = instructions
        self.maker = {one.result: one for one in instructions if one.result}
        self.users: dict[Value, list[Instruction]] = defaultdict(list)
        for one in instructions:
            for operand in one.operands:
                if isinstance(operand, Value):
                    self.users[operand].append(one)

    def is_positive(self, operand: Any, assumed: frozenset[Value] = frozenset()) -> bool:
        """Say whether an integer's top bit is clear. Sizes and indices are far below 2^31."""
        if isinstance(operand, Constant):
            return not _bits(operand) >> (_width(operand) - 1)
        if not isinstance(operand, Value) or operand in assumed:
            return True  # a block of a phi, or a counter on its way round a loop
        if not isinstance(operand.type, Int):
            return False
        made = self.maker[operand]
        known = [self.is_positive(one, assumed | {operand}) for one in self._integers(made)]
        match made.op:
            case "OpLoad":
                return self._loads_positive(made, operand.type)
            case "OpCompositeExtract":
                return True  # the invocation's number
            case "OpBitwiseAnd" | "GLSL.UMin":
                return any(known)
            case "OpUMod":
                return True  # it is below a size
            case "OpUDiv":
                return known[0]
            case "OpShiftRightLogical":
                return known[0] or isinstance(made.operands[1], Constant)
            case "OpUConvert":
                return _width(operand) > _width(made.operands[0])
            case "OpBitcast" | "OpSelect":
                return bool(known) and all(known)
        return made.op in _KEEPS_INDICES and not operand.type.signed and all(known)

    def _loads_positive(self, load: Instruction, type_: Int) -> bool:
        buffer = self.maker[load.operands[0]].operands[0]
        is_size = buffer.decorations.get("Binding") == (0,) and not type_.signed
        return is_size or buffer.name in _REQUIRED_POSITIVE

    @staticmethod
    def _integers(instruction: Instruction) -> list[Any]:
        typed = (one for one in instruction.operands if isinstance(one, Value | Constant))
        return [one for one in typed if isinstance(one.type, Int)]

    def reads_only_positives(self, instruction: Instruction) -> bool:
        read = self._integers(instruction)[: 1 if instruction.op in _READ_THE_FIRST else None]
        return bool(read) and all(map(self.is_positive, read))

    def used_bits(self, value: Value) -> int:
        """Return a mask of the bits that can reach a result."""
        mask = 0
        for user in self.users[value]:
            mask |= self._used_by(user, value)
        return mask & ((1 << _width(value)) - 1)

    def _used_by(self, user: Instruction, value: Value) -> int:
        if not user.result or not isinstance(user.result.type, Int) or user.op == "OpPhi":
            return -1
        wanted, last = self.used_bits(user.result), user.operands[-1]
        fixed = _bits(last) if isinstance(last, Constant) else None
        if user.op in _PER_BIT or (user.op in _CONVERSIONS and _narrows(user)):
            return wanted
        if user.op in _UPWARDS:
            return (1 << wanted.bit_length()) - 1
        if user.op == "OpBitwiseAnd":
            return wanted if fixed is None else wanted & fixed
        if user.op == "OpShiftLeftLogical" and fixed is not None:
            return wanted >> fixed
        return -1


def _bits(constant: Constant) -> int:
    assert isinstance(constant.value, int)
    return constant.value


def _width(operand: Value | Constant) -> int:
    assert isinstance(operand.type, Int)
    return operand.type.width


def _narrows(conversion: Instruction) -> bool:
    assert conversion.result
    return _width(conversion.result) < _width(conversion.operands[0])


def _positive_operands(flow: Flow, fault: Fault) -> bool:
    return fault.kind == "signedness" and flow.reads_only_positives(fault.site)


def _unused_sign_bits(flow: Flow, fault: Fault) -> bool:
    site = fault.site
    if fault.kind != "signedness" or not site.result:
        return False
    if site.op in _CONVERSIONS:
        return not flow.used_bits(site.result) >> _width(site.operands[0])
    if site.op not in _RIGHT_SHIFTS:
        return False
    width, amount = _width(site.result), site.operands[1]
    filled = _bits(amount) if isinstance(amount, Constant) else width - 1
    return not flow.used_bits(site.result) >> (width - filled)


def _tested_for_zero(flow: Flow, fault: Fault) -> bool:
    site = fault.site
    if fault.kind != "signedness" or site.op not in _RIGHT_SHIFTS or not site.result:
        return False
    return all(
        user.op in ("OpIEqual", "OpINotEqual") and user.operands[1] == Constant(site.result.type, 0)
        for user in flow.users[site.result]
    )


def _shift_amount(flow: Flow, fault: Fault) -> bool:
    site = fault.site
    if fault.kind != "signedness" or site.op not in _CONVERSIONS or not site.result:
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


def _tie_breaker(flow: Flow, fault: Fault) -> bool:
    """Rounding adds just under a half, and then one bit. Any bit there rounds to nearest."""
    for last in flow.instructions:
        if last.op != "OpIAdd":
            continue
        first, bit = (flow.maker.get(operand) for operand in last.operands)
        if not first or not bit or (first.op, bit.op) != ("OpIAdd", "OpBitwiseAnd"):
            continue
        chooser = flow.maker.get(bit.operands[0])
        if not chooser or chooser.op != "OpShiftRightLogical" or not chooser.result:
            continue
        amount = chooser.operands[1]
        if not isinstance(amount, Constant) or (first.operands[1], bit.operands[1]) != (
            constant(amount.type, (1 << _bits(amount) - 1) - 1),
            constant(amount.type, 1),
        ):
            continue
        if fault.site is chooser and len(flow.users[chooser.result]) == 1:
            return True
        if fault.site is last and fault.kind == "dropped operation":
            return True
    return False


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
}


def rule_for(flow: Flow, fault: Fault) -> str | None:
    """Return the rule by which a fault changes nothing, if there is one."""
    return next((name for name, holds in RULES.items() if holds(flow, fault)), None)
