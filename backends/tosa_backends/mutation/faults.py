"""The faults that can be planted in a module, each in one instruction."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tosa_backends.spirv.module import Instruction, Module, Value
from tosa_backends.spirv.types import BOOL, Constant, Float, Int, constant
from tosa_backends.spirv.writer import write


def _both_ways(*pairs: str) -> dict[str, str]:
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
_OPPOSITES = _both_ways(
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
_NO_ARITHMETIC = ("OpAccessChain", "OpLoad", "OpCompositeExtract", "OpCompositeConstruct")


@dataclass(frozen=True, eq=False)
class Fault:
    kind: str
    """One of `KINDS`."""
    change: str
    site: Instruction
    instead: tuple[Instruction, ...]


Change = tuple[str, tuple[Instruction, ...]]


def faults_in(module: Module) -> list[Fault]:
    return [
        Fault(kind, change, site, instead)
        for function in module.functions
        for site in function.instructions()
        for kind, changes in KINDS.items()
        for change, instead in changes(site)
    ]


def planted(module: Module, fault: Fault) -> bytes:
    """Return the binary with the fault in it. The module is left as it was."""
    blocks = (block for function in module.functions for block in function.blocks)
    block = next(block for block in blocks if fault.site in block.instructions)
    sound, at = block.instructions, block.instructions.index(fault.site)
    block.instructions = [*sound[:at], *fault.instead, *sound[at + 1 :]]
    try:
        return write(module)
    finally:
        block.instructions = sound


def _swapping(table: dict[str, str]) -> Callable[[Instruction], Iterator[Change]]:
    def changes(site: Instruction) -> Iterator[Change]:
        if other := table.get(site.op):
            yield f"{site.op} became {other}", _well_typed(replace(site, op=other))

    return changes


def _well_typed(site: Instruction) -> tuple[Instruction, ...]:
    """Some instructions take or give only unsigned types, so signed ones are cast around them."""
    result = site.result
    if site.op not in _UNSIGNED_RESULT or not result or not isinstance(result.type, Int):
        return (site,)
    plain = Int(result.type.width)
    before = [
        Instruction("OpBitcast", Value(plain), (operand,), site.line)
        for operand in site.operands
        if operand.type == result.type and result.type.signed
    ]
    operands = tuple(cast.result for cast in before) or site.operands
    if not result.type.signed:
        return (site,)
    inner = Instruction(site.op, Value(plain), operands, site.line)
    return (*before, inner, Instruction("OpBitcast", result, (inner.result,), site.line))


def _constants(site: Instruction) -> Iterator[Change]:
    """An integer grows by one, a float doubles or else becomes 1, and a truth value flips."""
    for at, operand in enumerate(() if site.op in _NO_ARITHMETIC else site.operands):
        if not isinstance(operand, Constant) or not isinstance(operand.value, int):
            continue
        number = operand.number
        if isinstance(operand.type, Float):
            number = 2 * number if number and math.isfinite(number) else 1
        else:
            number = not number if operand.type == BOOL else number + 1
        new = constant(operand.type, number)
        operands = (*site.operands[:at], new, *site.operands[at + 1 :])
        yield (
            f"{operand.number} became {new.number} in {site.op}",
            (replace(site, operands=operands),),
        )


def _dropped(site: Instruction) -> Iterator[Change]:
    """An operation gives its first computed operand as it is, and a store does nothing."""
    if site.op == "OpStore":
        yield "OpStore was dropped", ()
    if not site.result or site.op in (*_NO_ARITHMETIC, "OpPhi", "OpSelect"):
        return
    for operand in site.operands:
        if isinstance(operand, Value) and operand.type == site.result.type:
            yield f"{site.op} was dropped", (replace(site, op="OpCopyObject", operands=(operand,)),)
            return


def _guards(site: Instruction) -> Iterator[Change]:
    if site.op in ("OpSelect", "OpBranchConditional") and site.operands[0].type == BOOL:
        for always in (True, False):
            operands = (constant(BOOL, always), *site.operands[1:])
            change = f"the condition of {site.op} became {str(always).lower()}"
            yield change, (replace(site, operands=operands),)


KINDS: dict[str, Callable[[Instruction], Iterator[Change]]] = {
    "signedness": _swapping(_SIGNEDNESS),
    "comparison": _swapping(_COMPARISONS),
    "constant": _constants,
    "other operation": _swapping(_OPPOSITES),
    "dropped operation": _dropped,
    "dropped guard": _guards,
}
