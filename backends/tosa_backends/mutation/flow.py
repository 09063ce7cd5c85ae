"""What is known of a module's integers, from the instructions that make and use them."""

from collections import defaultdict
from typing import Any

from tosa_backends.spirv.module import Instruction, Module, Value
from tosa_backends.spirv.types import Constant, Int, constant

CONVERSIONS = ("OpSConvert", "OpUConvert")
RIGHT_SHIFTS = ("OpShiftRightLogical", "OpShiftRightArithmetic")
_READ_THE_FIRST = (*RIGHT_SHIFTS, "OpUDiv", "OpUMod")
"""Their second operand is an amount or a size, and positive in any valid program."""
_REQUIRED_POSITIVE = ("multipliers", "shifts", "indices")
"""The buffers of operands that a REQUIRE keeps from being negative."""
_KEEPS_INDICES = ("OpIAdd", "OpIMul", "GLSL.UMax", "OpPhi")
_PER_BIT = ("OpBitcast", "OpBitwiseOr", "OpBitwiseXor", "OpNot", "OpSelect", "OpCopyObject")
_UPWARDS = ("OpIAdd", "OpISub", "OpIMul", "OpSNegate")


class Flow:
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
            return not bits_of(operand) >> (width_of(operand) - 1)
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
                return width_of(operand) > width_of(made.operands[0])
            case "OpSConvert":
                return known[0] and not _narrows(made)
            case "OpISub":  # the last index of a size, which is at least 1
                size = self.maker.get(made.operands[0])
                is_last = made.operands[1] == constant(operand.type, 1)
                return is_last and known[0] and size is not None and size.op == "OpLoad"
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

    def source(self, operand: Any, *ops: str) -> Instruction | None:
        """Follow first operands back through these ops in turn, and return what made the last."""
        made = self.maker.get(operand)
        for op in ops:
            made = self.maker.get(made.operands[0]) if made and made.op == op else None
        return made

    def used_bits(self, value: Value) -> int:
        """Return a mask of the bits that can reach a result."""
        mask = 0
        for user in self.users[value]:
            mask |= self._used_by(user, value)
        return mask & ((1 << width_of(value)) - 1)

    def _used_by(self, user: Instruction, value: Value) -> int:
        if not user.result or not isinstance(user.result.type, Int) or user.op == "OpPhi":
            return -1
        wanted, last = self.used_bits(user.result), user.operands[-1]
        fixed = bits_of(last) if isinstance(last, Constant) else None
        if user.op in _PER_BIT or (user.op in CONVERSIONS and _narrows(user)):
            return wanted
        if user.op in _UPWARDS:
            return (1 << wanted.bit_length()) - 1
        if user.op == "OpBitwiseAnd":
            return wanted if fixed is None else wanted & fixed
        if user.op == "OpShiftLeftLogical" and fixed is not None:
            return wanted >> fixed
        return -1


def bits_of(constant: Constant) -> int:
    assert isinstance(constant.value, int)
    return constant.value


def width_of(operand: Value | Constant) -> int:
    assert isinstance(operand.type, Int)
    return operand.type.width


def _narrows(conversion: Instruction) -> bool:
    assert conversion.result
    return width_of(conversion.result) < width_of(conversion.operands[0])
