"""The faults that can be planted in a SPIR-V module, each of which changes one instruction.

Faults are planted in our compute shaders to measure how many of them a test suite catches. `KINDS`
maps each kind of fault to a function that lists its possible changes to an instruction. `faults_in`
applies them all to a module, and `plant` writes the binary with one fault in it.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tosa_backends.spirv.module import Instruction, Module, Value
from tosa_backends.spirv.types import BOOL, Constant, Float, Int, constant
from tosa_backends.spirv.writer import write


def _both_ways(*pairs: str) -> dict[str, str]:
    """Map each opcode of each pair, given as `"OpA OpB"`, to the other."""
    one_way = dict(pair.split() for pair in pairs)
    return one_way | {second: first for first, second in one_way.items()}


_ORDERS = ("LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual")
_SIGNEDNESS = _both_ways(
    *(f"OpS{name} OpU{name}" for name in (*_ORDERS, "Div", "Convert")),
    *(f"GLSL.S{name} GLSL.U{name}" for name in ("Min", "Max", "Clamp")),
    "OpSRem OpUMod",
    "OpShiftRightArithmetic OpShiftRightLogical",
    "OpConvertSToF OpConvertUToF",
    "OpConvertFToS OpConvertFToU",
    "GLSL.FindSMsb GLSL.FindUMsb",
)
_COMPARISONS = _both_ways(
    *(f"Op{kind}{n} Op{kind}{n}Equal" for kind in ("S", "U", "FOrd") for n in _ORDERS[::2]),
    "OpIEqual OpINotEqual",
    "OpFOrdEqual OpFUnordNotEqual",
    "OpLogicalEqual OpLogicalNotEqual",
)
_OTHER_OPERATIONS = _both_ways(
    *(f"Op{kind}Add Op{kind}Sub" for kind in "IF"),
    *(f"GLSL.{kind}Min GLSL.{kind}Max" for kind in "SUF"),
    *(f"Op{kind}And Op{kind}Or" for kind in ("Bitwise", "Logical")),
    "OpFMul OpFDiv",
    "GLSL.Floor GLSL.Ceil",
) | {
    "GLSL.RoundEven": "GLSL.Trunc",
    "OpBitwiseXor": "OpBitwiseOr",
    "OpIMul": "OpIAdd",
    "OpUDiv": "OpUMod",
    "OpUMod": "OpUDiv",
    "OpShiftLeftLogical": "OpShiftRightLogical",
}
_UNSIGNED_RESULT = ("OpUConvert", "OpConvertFToU", "OpUDiv", "OpUMod")
"""The opcodes whose result SPIR-V requires to have an unsigned type."""
_DATA_MOVEMENT = ("OpAccessChain", "OpLoad", "OpCompositeExtract", "OpCompositeConstruct")
"""The opcodes that are never dropped, and whose constants, mostly indices, are never changed."""


@dataclass(frozen=True, eq=False)
class Fault:
    """One instruction of a module, and the instructions, if any, that take its place."""

    kind: str
    """One of `KINDS`."""
    description: str
    original: Instruction
    replacement: tuple[Instruction, ...]


Change = tuple[str, tuple[Instruction, ...]]
"""A fault's description and its replacement instructions."""


def faults_in(module: Module) -> list[Fault]:
    return [
        Fault(kind, change, original, replacement)
        for function in module.functions
        for original in function.instructions()
        for kind, changes in KINDS.items()
        for change, replacement in changes(original)
    ]


def plant(module: Module, fault: Fault) -> bytes:
    """Return the binary with the fault in it. The module is left as it was."""
    blocks = (block for function in module.functions for block in function.blocks)
    block = next(block for block in blocks if fault.original in block.instructions)
    unchanged, at = block.instructions, block.instructions.index(fault.original)
    block.instructions = [*unchanged[:at], *fault.replacement, *unchanged[at + 1 :]]
    try:
        return write(module)
    finally:
        block.instructions = unchanged


def _swapping(table: dict[str, str]) -> Callable[[Instruction], Iterator[Change]]:
    """Return a kind of fault that replaces an instruction's opcode by its entry in the table."""

    def changes(original: Instruction) -> Iterator[Change]:
        if other := table.get(original.op):
            yield f"{original.op} became {other}", _well_typed(replace(original, op=other))

    return changes


def _well_typed(original: Instruction) -> tuple[Instruction, ...]:
    """Wrap the instruction in bitcasts if its new opcode works only on unsigned types.

    When a signed OpSDiv becomes OpUDiv, for example, the result is:

        %a2 = OpBitcast u32 %a
        %b2 = OpBitcast u32 %b
        %inner = OpUDiv u32 %a2 %b2
        %result = OpBitcast i32 %inner
    """
    result = original.result
    if original.op not in _UNSIGNED_RESULT or not result or not isinstance(result.type, Int):
        return (original,)
    if not result.type.signed:
        return (original,)
    unsigned = Int(result.type.width)
    before = [
        Instruction("OpBitcast", Value(unsigned), (operand,), original.line)
        for operand in original.operands
        if operand.type == result.type
    ]
    # A conversion's operand has another type than its result, and needs no cast.
    operands = tuple(cast.result for cast in before) or original.operands
    inner = Instruction(original.op, Value(unsigned), operands, original.line)
    return (*before, inner, Instruction("OpBitcast", result, (inner.result,), original.line))


def _constants(original: Instruction) -> Iterator[Change]:
    """Change one constant: add 1 to an integer, flip a bool, or double a float.

    A zero, an infinity or a NaN would stay the same if doubled, and becomes 1.
    """
    for at, operand in enumerate(() if original.op in _DATA_MOVEMENT else original.operands):
        if not isinstance(operand, Constant) or not isinstance(operand.value, int):
            continue
        number = operand.number
        if isinstance(operand.type, Float):
            number = 2 * number if number and math.isfinite(number) else 1
        else:
            number = not number if operand.type == BOOL else number + 1
        new = constant(operand.type, number)
        operands = (*original.operands[:at], new, *original.operands[at + 1 :])
        yield (
            f"{operand.number} became {new.number} in {original.op}",
            (replace(original, operands=operands),),
        )


def _dropped(original: Instruction) -> Iterator[Change]:
    """Drop the instruction: a store does nothing, and an operation passes an operand through."""
    if original.op == "OpStore":
        yield "OpStore was dropped", ()
    if not original.result or original.op in (*_DATA_MOVEMENT, "OpPhi", "OpSelect"):
        return
    for operand in original.operands:
        if isinstance(operand, Value) and operand.type == original.result.type:
            yield (
                f"{original.op} was dropped",
                (replace(original, op="OpCopyObject", operands=(operand,)),),
            )
            return


def _guards(original: Instruction) -> Iterator[Change]:
    """Make the condition of a branch or a select always true, or always false."""
    if original.op in ("OpSelect", "OpBranchConditional") and original.operands[0].type == BOOL:
        for always in (True, False):
            operands = (constant(BOOL, always), *original.operands[1:])
            change = f"the condition of {original.op} became {str(always).lower()}"
            yield change, (replace(original, operands=operands),)


KINDS: dict[str, Callable[[Instruction], Iterator[Change]]] = {
    "signedness": _swapping(_SIGNEDNESS),
    "comparison": _swapping(_COMPARISONS),
    "constant": _constants,
    "other operation": _swapping(_OTHER_OPERATIONS),
    "dropped operation": _dropped,
    "dropped guard": _guards,
}
