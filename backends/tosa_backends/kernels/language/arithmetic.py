"""Lowers the kernel language's operators, conversions and built-in functions to instructions.

The kernel language is the subset of Python in which our compute shaders are written. `lower` walks
a kernel's syntax tree, with a subclass of `Arithmetic`. `OPERATIONS` gives each operator's SPIR-V
opcode for each kind of operand. `Arithmetic` checks the operands' types, folds what is constant,
and appends the instruction.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from tosa_backends.kernels.language.values import (
    BOOL,
    Buffer,
    Constant,
    Instruction,
    LanguageError,
    Number,
    Type,
    Typed,
    Value,
    as_type,
    describe,
    unify,
)


@dataclass(frozen=True)
class Operation:
    """An operator or built-in function. `i`, `u`, `f` and `bool` are its opcodes by operand type.

    An empty opcode means that it is not defined on that kind of type.
    """

    arity: int
    i: str = ""
    u: str = ""
    f: str = ""
    bool: str = ""
    fold: Callable[..., Any] | None = None
    """Computes it on constants, at compile time."""
    neutral: int | None = None
    """The integer on the right that leaves the left operand as it is."""


COMPARISONS = {
    "==": Operation(2, "IEqual", "IEqual", "FOrdEqual", "LogicalEqual"),
    "!=": Operation(2, "INotEqual", "INotEqual", "FUnordNotEqual", "LogicalNotEqual"),
    "<": Operation(2, "SLessThan", "ULessThan", "FOrdLessThan"),
    "<=": Operation(2, "SLessThanEqual", "ULessThanEqual", "FOrdLessThanEqual"),
    ">": Operation(2, "SGreaterThan", "UGreaterThan", "FOrdGreaterThan"),
    ">=": Operation(2, "SGreaterThanEqual", "UGreaterThanEqual", "FOrdGreaterThanEqual"),
}
# These give two values: the low half or the result, then the high half, the carry or the borrow.
EXTENDED = {
    "mul_extended": Operation(2, "SMulExtended", "UMulExtended"),
    "add_carry": Operation(2, u="IAddCarry"),
    "sub_borrow": Operation(2, u="ISubBorrow"),
}
OPERATIONS = {
    **COMPARISONS,
    **EXTENDED,
    "+": Operation(2, "IAdd", "IAdd", "FAdd", fold=operator.add, neutral=0),
    "-": Operation(2, "ISub", "ISub", "FSub", fold=operator.sub, neutral=0),
    "*": Operation(2, "IMul", "IMul", "FMul", fold=operator.mul, neutral=1),
    "/": Operation(2, f="FDiv", fold=operator.truediv),
    # Python floors and SPIR-V truncates, so `//` and `%` take only unsigned operands.
    "//": Operation(2, u="UDiv", fold=operator.floordiv, neutral=1),
    "%": Operation(2, u="UMod", fold=operator.mod),
    "<<": Operation(2, "ShiftLeftLogical", "ShiftLeftLogical", fold=operator.lshift, neutral=0),
    ">>": Operation(
        2, "ShiftRightArithmetic", "ShiftRightLogical", fold=operator.rshift, neutral=0
    ),
    "&": Operation(2, "BitwiseAnd", "BitwiseAnd", fold=operator.and_),
    "|": Operation(2, "BitwiseOr", "BitwiseOr", fold=operator.or_, neutral=0),
    "^": Operation(2, "BitwiseXor", "BitwiseXor", fold=operator.xor, neutral=0),
    "unary -": Operation(1, "SNegate", f="FNegate", fold=operator.neg),
    "~": Operation(1, "Not", "Not", fold=operator.invert),
    "and": Operation(2, bool="LogicalAnd"),
    "or": Operation(2, bool="LogicalOr"),
    "not": Operation(1, bool="LogicalNot"),
    "quotient": Operation(2, "SDiv"),
    "frem": Operation(2, f="FRem"),
    "fmod": Operation(2, f="FMod"),
    "abs": Operation(1, "SAbs", f="FAbs"),
    "min": Operation(2, "SMin", "UMin", "FMin"),
    "max": Operation(2, "SMax", "UMax", "FMax"),
    "clamp": Operation(3, "SClamp", "UClamp", "FClamp"),
    "floor": Operation(1, f="Floor"),
    "ceil": Operation(1, f="Ceil"),
    "round_even": Operation(1, f="RoundEven"),
    "inverse_sqrt": Operation(1, f="InverseSqrt"),
    "find_msb": Operation(1, u="FindUMsb"),
}

_CONVERSIONS = {
    ("i", "f"): "ConvertSToF",
    ("u", "f"): "ConvertUToF",
    ("f", "i"): "ConvertFToS",
    ("f", "u"): "ConvertFToU",
    ("f", "f"): "FConvert",
    ("i", "i"): "SConvert",
    ("u", "u"): "UConvert",
}


@dataclass
class Arithmetic:
    """Builds a kernel's list of instructions. Each is marked with the source line in `line`."""

    instructions: list[Instruction] = field(default_factory=list)
    line: int = 0

    def emit(self, op: str, type: Type = BOOL, *operands: Typed | Buffer | int) -> Instruction:
        """Append an instruction and return it. One with no result has the type `BOOL`, unused."""
        self.instructions.append(Instruction(op, type, list(operands), self.line))
        return self.instructions[-1]

    def apply(self, name: str, *values: Value) -> Value:
        """Lower a call of one of `OPERATIONS`."""
        operation = OPERATIONS[name]
        if len(values) != operation.arity:
            raise LanguageError(f"{name} takes {operation.arity} operands, not {len(values)}")
        # Literals have no type yet, so they fold exactly, to another literal. Typed constants fold
        # later, in `_simplify`, where the result wraps to their type.
        if operation.fold and all(isinstance(value, Number) for value in values):
            return _fold(operation.fold, values)
        operands = unify(*values)
        type = operands[0].type
        op = getattr(operation, type.kind)
        # GLSL.std.450 defines FindUMsb only for 32 bits.
        if not op or (name == "find_msb" and type.bits != 32):
            raise LanguageError(f"{name} is not defined on {type}")
        # Floats are left alone: `x * 0` and `x + 0` are no identities for NaN and -0.
        if type.is_integer and (known := _simplify(name, operands)) is not None:
            return known
        if name in COMPARISONS:
            return self.emit(op, replace(BOOL, lanes=type.lanes), *operands)
        instruction = self.emit(op, type, *operands)
        if name in EXTENDED:
            return tuple(self.emit("CompositeExtract", type, instruction, half) for half in (0, 1))
        return instruction

    def select(self, condition: Value, chosen: Value, otherwise: Value) -> Value:
        """Lower `chosen if condition else otherwise`. Both sides are computed."""
        if isinstance(chosen, tuple):
            return tuple(self.select(condition, *pair) for pair in pair_up(chosen, otherwise))
        first, second = unify(chosen, otherwise)
        flag = as_type(condition, replace(BOOL, lanes=first.type.lanes))
        return self.emit("Select", first.type, flag, first, second)

    def construct(self, target: Type, *values: Value) -> Typed:
        """Lower `target(...)`: a conversion, or a vector from its lanes."""
        if len(values) == 1:
            return self.convert(target, values[0])
        if len(values) != target.lanes:
            raise LanguageError(f"{target} cannot be made from {len(values)} values")
        lanes = [as_type(value, target.scalar) for value in values]
        return self.emit("CompositeConstruct", target, *lanes)

    def convert(self, target: Type, value: Value) -> Typed:
        if not isinstance(value, Typed) or value.type == target:
            return as_type(value, target)
        source = value.type
        if source.lanes != target.lanes or target.kind == "bool":
            raise LanguageError(f"{source} cannot be converted to {target}")
        if source.kind == "bool":
            return self.emit("Select", target, value, as_type(1, target), as_type(0, target))
        if source.is_integer and target.is_integer:
            if isinstance(value, Constant):
                return Constant(target, target.wrap(int(value.number)))
            if source.kind != target.kind:  # the source's signedness decides how it is extended
                return self.bitcast(target, self.convert(replace(source, bits=target.bits), value))
        return self.emit(_CONVERSIONS[source.kind, target.kind], target, value)

    def bitcast(self, target: Type, value: Value) -> Typed:
        [operand] = unify(value)
        if not target.bits or replace(operand.type, kind=target.kind) != target:
            raise LanguageError(f"{operand.type} and {target} differ in size")
        # A bitcast of a bitcast is one bitcast of the original value.
        if isinstance(operand, Instruction) and operand.op == "Bitcast":
            assert isinstance(operand.operands[0], Typed)
            operand = operand.operands[0]
        return operand if operand.type == target else self.emit("Bitcast", target, operand)

    def lane(self, vector: Value, index: Value) -> Value:
        """Lower `vector[index]`."""
        if not isinstance(vector, Instruction) or vector.type.lanes == 1:
            raise LanguageError(f"{describe(vector)} cannot be indexed")
        if not isinstance(index, int) or not 0 <= index < vector.type.lanes:
            raise LanguageError(f"a lane of {vector.type} is a literal below {vector.type.lanes}")
        return self.emit("CompositeExtract", vector.type.scalar, vector, index)


def pair_up(first: tuple[Value, ...], second: Value) -> list[tuple[Value, Value]]:
    """Pair the items of two tuples, which must have the same length."""
    if not isinstance(second, tuple) or len(first) != len(second):
        raise LanguageError(f"{describe(first)} does not match {describe(second)}")
    return list(zip(first, second, strict=True))


def _fold(fold: Callable[..., Any], numbers: Any) -> Any:
    try:
        return fold(*numbers)
    except (ArithmeticError, TypeError, ValueError) as error:
        raise LanguageError(str(error)) from None


def _simplify(name: str, operands: list[Typed]) -> Typed | None:
    """Return an integer operation's result if it needs no instruction, as for `x + 0`."""
    operation, type = OPERATIONS[name], operands[0].type
    numbers = [operand.number if isinstance(operand, Constant) else None for operand in operands]
    if operation.fold and None not in numbers:
        return Constant(type, type.wrap(_fold(operation.fold, numbers)))
    if name == "*" and 0 in numbers:
        return Constant(type, 0)
    if operation.neutral is not None:
        if numbers[1] == operation.neutral:
            return operands[0]
        if numbers[0] == operation.neutral and name in ("+", "*", "|", "^"):  # they commute
            return operands[1]
    return None
