"""A small dataflow analysis of the integers in a kernel, for the rules in `equivalence`.

A kernel here is the SPIR-V of one of our compute shaders, and `equivalence` decides whether a fault
planted in it can change its results. The analysis answers two questions: can a value be negative,
and which of its bits can reach a result? The answers rely on the conventions of our own kernels,
such as that binding 0 holds sizes.
"""

from collections import defaultdict
from typing import Any

from tosa_backends.spirv.module import Instruction, Module, Value
from tosa_backends.spirv.types import Constant, Int, constant

CONVERSIONS = ("OpSConvert", "OpUConvert")
RIGHT_SHIFTS = ("OpShiftRightLogical", "OpShiftRightArithmetic")
_SIGN_OF_FIRST_ONLY = (*RIGHT_SHIFTS, "OpUDiv", "OpUMod")
"""The second operand of these is a shift amount or a size, which no valid program makes negative.
"""
_NONNEGATIVE_BUFFERS = ("multipliers", "shifts", "indices")
"""The kernels' buffers, by name, whose values TOSA's REQUIREs keep from being negative."""
_INDEX_ARITHMETIC = ("OpIAdd", "OpIMul", "GLSL.UMax", "OpPhi")
_PER_BIT = ("OpBitcast", "OpBitwiseOr", "OpBitwiseXor", "OpNot", "OpSelect", "OpCopyObject")
"""Each bit of the result depends only on the same bit of the operands."""

_CARRIES_UPWARDS = ("OpIAdd", "OpISub", "OpIMul", "OpSNegate")
"""Each bit of the result depends only on the same and lower bits of the operands."""


class Dataflow:
    """The definition and the users of each value in a module."""

    def __init__(self, module: Module) -> None:
        instructions = [each for function in module.functions for each in function.instructions()]
        self.instructions = instructions
        self.definitions = {each.result: each for each in instructions if each.result}
        self.users: dict[Value, list[Instruction]] = defaultdict(list)
        for each in instructions:
            for operand in each.operands:
                if isinstance(operand, Value):
                    self.users[operand].append(each)

    def is_nonnegative(self, operand: Any, assumed: frozenset[Value] = frozenset()) -> bool:
        """Say whether an integer's top bit is known to be clear.

        This assumes that sizes and indices are far below 2^31, so that their sums and products are
        too.

        `assumed` holds the values whose analysis is under way, which ends the recursion at a loop's
        phi.
        """
        if isinstance(operand, Constant):
            return not bits_of(operand) >> (width_of(operand) - 1)
        if not isinstance(operand, Value) or operand in assumed:
            return True  # not a value at all, or one that depends on itself through a loop
        if not isinstance(operand.type, Int):
            return False
        definition = self.definitions[operand]
        nonnegative = [
            self.is_nonnegative(each, assumed | {operand}) for each in self._integers(definition)
        ]
        match definition.op:
            case "OpLoad":
                return self._loads_nonnegative(definition, operand.type)
            case "OpCompositeExtract":
                return True  # taken to be the invocation's number, from GlobalInvocationId
            case "OpBitwiseAnd" | "GLSL.UMin":
                return any(nonnegative)
            case "OpUMod":
                return True  # the divisor is a size, and the remainder is smaller
            case "OpUDiv":
                return nonnegative[0]
            case "OpShiftRightLogical":
                # A constant amount is taken to be above 0, so a zero is shifted into the top bit.
                return nonnegative[0] or isinstance(definition.operands[1], Constant)
            case "OpUConvert":
                # Widening fills the top with zeros.
                return width_of(operand) > width_of(definition.operands[0])
            case "OpSConvert":
                return nonnegative[0] and not _narrows(definition)
            case "OpISub":  # only `size - 1` is known, as every size is at least 1
                size = self.definitions.get(definition.operands[0])
                is_last = definition.operands[1] == constant(operand.type, 1)
                return is_last and nonnegative[0] and size is not None and size.op == "OpLoad"
            case "OpBitcast" | "OpSelect":
                return bool(nonnegative) and all(nonnegative)
        return definition.op in _INDEX_ARITHMETIC and not operand.type.signed and all(nonnegative)

    def _loads_nonnegative(self, load: Instruction, type_: Int) -> bool:
        """Say whether a load reads a size, or an element of one of `_NONNEGATIVE_BUFFERS`.

        A size is an unsigned parameter, at binding 0. Our kernels load through one access chain,
        whose base is the buffer:

            %pointer = OpAccessChain %buffer ...
            %value = OpLoad %pointer
        """
        buffer = self.definitions[load.operands[0]].operands[0]
        is_size = buffer.decorations.get("Binding") == (0,) and not type_.signed
        return is_size or buffer.name in _NONNEGATIVE_BUFFERS

    @staticmethod
    def _integers(instruction: Instruction) -> list[Any]:
        typed = (each for each in instruction.operands if isinstance(each, Value | Constant))
        return [each for each in typed if isinstance(each.type, Int)]

    def reads_only_nonnegatives(self, instruction: Instruction) -> bool:
        """Say whether an instruction has integer operands, and none of them can be negative."""
        read = self._integers(instruction)[: 1 if instruction.op in _SIGN_OF_FIRST_ONLY else None]
        return bool(read) and all(map(self.is_nonnegative, read))

    def source(self, operand: Any, *ops: str) -> Instruction | None:
        """Walk back from a value through first operands, past these opcodes in turn.

        Return the instruction that this reaches, or None if an opcode on the way does not match.
        """
        definition = self.definitions.get(operand)
        for op in ops:
            definition = (
                self.definitions.get(definition.operands[0])
                if definition and definition.op == op
                else None
            )
        return definition

    def used_bits(self, value: Value) -> int:
        """Return a mask of the value's bits that can affect the kernel's results."""
        mask = 0
        for user in self.users[value]:
            mask |= self._used_by(user, value)
        return mask & ((1 << width_of(value)) - 1)

    def _used_by(self, user: Instruction, value: Value) -> int:
        """Return a mask of the value's bits that matter to one user. -1 means all of them."""
        # A phi is not followed, because a loop would lead back to this value without end.
        if not user.result or not isinstance(user.result.type, Int) or user.op == "OpPhi":
            return -1
        wanted, last = self.used_bits(user.result), user.operands[-1]
        literal = bits_of(last) if isinstance(last, Constant) else None
        if user.op in _PER_BIT or (user.op in CONVERSIONS and _narrows(user)):
            return wanted
        if user.op in _CARRIES_UPWARDS:
            return (1 << wanted.bit_length()) - 1
        if user.op == "OpBitwiseAnd":
            return wanted if literal is None else wanted & literal
        if user.op == "OpShiftLeftLogical" and literal is not None:
            return wanted >> literal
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
