"""Checks the types of an instruction's operands and result, for the verifier.

Most instructions have a *signature* in `_TABLE`: a term for the result, then one for each operand
that is no literal. The last terms may be for optional operands.
For example, `b?.n iw.n iw.n` takes two integers of one width `w` and one component count `n`, and
gives `n` booleans. The few that no signature can describe have a function in `_SPECIAL`.

  SW.C     a scalar or vector. S is b(ool), i(nteger), f(loat), n(umber) or a(ny of these),
           W is the width in bits, and C the number of components
  SW.RxC   a matrix of R rows and C columns
  T        any type, the same wherever it appears
  *TERM    a pointer to TERM
  A,B      a struct of two members
  K        as a whole term: a constant integer, such as a scope or memory semantics
  -        no result

A width or a count is a number, `?` for any, or a letter that stands for the same number throughout.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.module import UNDEFINED_COMPONENT, Instruction, Value
from tosa_backends.spirv.types import (
    BOOL,
    VOID,
    Array,
    Bool,
    Constant,
    Float,
    Int,
    Matrix,
    Pointer,
    Struct,
    Type,
    Vector,
    part_count,
    part_type,
    scalar_of,
)
from tosa_harness import Unsupported

_GROUP = "OpGroupNonUniform"
_ORDERS = "LessThan LessThanEqual GreaterThan GreaterThanEqual"


def _prefixed(prefixes: str, names: str) -> str:
    """Join every prefix to every name.

    Both arguments and the result are lists separated by spaces.
    """
    return " ".join(prefix + name for prefix in prefixes.split() for name in names.split())


def _glsl(names: str) -> str:
    return _prefixed("GLSL.", names)


_TABLE = {
    "iw.n iw.n": "OpSNegate OpNot OpBitReverse " + _glsl("SAbs SSign FindILsb FindSMsb FindUMsb"),
    "iw.n iw.n iw.n": "OpIAdd OpISub OpIMul OpUDiv OpSDiv OpUMod OpSRem OpSMod OpBitwiseAnd "
    "OpBitwiseOr OpBitwiseXor " + _glsl("UMin UMax SMin SMax"),
    "iw.n iw.n iw.n iw.n": _glsl("UClamp SClamp"),
    "iw.n,iw.n iw.n iw.n": "OpIAddCarry OpISubBorrow OpUMulExtended OpSMulExtended",
    "iw.n iw.n i?.n": "OpShiftLeftLogical OpShiftRightLogical OpShiftRightArithmetic",
    "iw.n iw.n iw.n i?.1 i?.1": "OpBitFieldInsert",
    "iw.n iw.n i?.1 i?.1": "OpBitFieldSExtract OpBitFieldUExtract",
    "i?.n i?.n": "OpBitCount OpUConvert OpSConvert",
    "i?.n f?.n": "OpConvertFToU OpConvertFToS",
    "f?.n i?.n": "OpConvertUToF OpConvertSToF",
    "f?.n f?.n": "OpFConvert",
    "f32.n f32.n": "OpQuantizeToF16",
    "fw.n fw.n": "OpFNegate "
    + _glsl(
        "Round RoundEven Trunc FAbs FSign Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos "
        "Atan Sinh Cosh Tanh Asinh Acosh Atanh Exp Log Exp2 Log2 Sqrt InverseSqrt Normalize"
    ),
    "fw.n fw.n fw.n": "OpFAdd OpFSub OpFMul OpFDiv OpFRem OpFMod "
    + _glsl("Atan2 Pow FMin FMax NMin NMax Step Reflect"),
    "fw.n fw.n fw.n fw.n": _glsl("FClamp NClamp FMix SmoothStep Fma FaceForward"),
    "fw.n fw.n fw.n f?.1": "GLSL.Refract",
    "fw.3 fw.3 fw.3": "GLSL.Cross",
    "fw.1 fw.n": "GLSL.Length",
    "fw.1 fw.n fw.n": "OpDot GLSL.Distance",
    "fw.n fw.n i?.n": "GLSL.Ldexp",
    "fw.n,fw.n fw.n": "GLSL.ModfStruct",
    "fw.n,i32.n fw.n": "GLSL.FrexpStruct",
    "fw.n fw.n *fw.n": "GLSL.Modf",
    "fw.n fw.n *i32.n": "GLSL.Frexp",
    "i32.1 f32.4": _glsl("PackSnorm4x8 PackUnorm4x8"),
    "i32.1 f32.2": _glsl("PackSnorm2x16 PackUnorm2x16 PackHalf2x16"),
    "f32.4 i32.1": _glsl("UnpackSnorm4x8 UnpackUnorm4x8"),
    "f32.2 i32.1": _glsl("UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16"),
    "f64.1 i32.2": "GLSL.PackDouble2x32",
    "i32.2 f64.1": "GLSL.UnpackDouble2x32",
    "i?.1 iw.n iw.n": "OpSDot OpUDot OpSUDot",
    "iv.1 iw.n iw.n iv.1": "OpSDotAccSat OpUDotAccSat OpSUDotAccSat",
    # Matrices, as rows x columns
    "fw.n fw.n fw.1": "OpVectorTimesScalar",
    "fw.rxc fw.rxc fw.1": "OpMatrixTimesScalar",
    "fw.c fw.r fw.rxc": "OpVectorTimesMatrix",
    "fw.r fw.rxc fw.c": "OpMatrixTimesVector",
    "fw.rxc fw.rxk fw.kxc": "OpMatrixTimesMatrix",
    "fw.rxc fw.r fw.c": "OpOuterProduct",
    "fw.cxr fw.rxc": "OpTranspose",
    "fw.1 fw.nxn": "GLSL.Determinant",
    "fw.nxn fw.nxn": "GLSL.MatrixInverse",
    # Logic and comparisons
    "b?.n b?.n": "OpLogicalNot",
    "b?.n b?.n b?.n": _prefixed("OpLogical", "And Or Equal NotEqual"),
    "b?.1 b?.n": "OpAny OpAll",
    "b?.n f?.n": "OpIsNan OpIsInf",
    "b?.n iw.n iw.n": "OpIEqual OpINotEqual " + _prefixed("OpS OpU", _ORDERS),
    "b?.n fw.n fw.n": _prefixed("OpFOrd OpFUnord", f"Equal NotEqual {_ORDERS}"),
    "T T": "OpCopyObject",
    "T T T": "OpExpectKHR",
    "b?.1 *T *T": "OpPtrEqual OpPtrNotEqual",
    "i?.1 *T *T": "OpPtrDiff",
    "- b?.1": "OpAssumeTrueKHR",
    "aw.1 aw.n i?.1": "OpVectorExtractDynamic",
    "aw.n aw.n aw.1 i?.1": "OpVectorInsertDynamic",
    # Memory
    "T *T": "OpLoad",
    "- *T T": "OpStore",
    "- *T *T": "OpCopyMemory",
    "- K K K": "OpControlBarrier",
    "- K K": "OpMemoryBarrier",
    "nw.1 *nw.1 K K": "OpAtomicLoad",
    "- *nw.1 K K nw.1": "OpAtomicStore",
    "nw.1 *nw.1 K K nw.1": "OpAtomicExchange",
    "iw.1 *iw.1 K K": "OpAtomicIIncrement OpAtomicIDecrement",
    "iw.1 *iw.1 K K iw.1": _prefixed("OpAtomic", "IAdd ISub SMin UMin SMax UMax And Or Xor"),
    "iw.1 *iw.1 K K K iw.1 iw.1": "OpAtomicCompareExchange",
    "fw.1 *fw.1 K K fw.1": _prefixed("OpAtomic", "FAddEXT FMinEXT FMaxEXT"),
    # Subgroups
    "b?.1 K": _GROUP + "Elect",
    "b?.1 K b?.1": _prefixed(_GROUP, "All Any"),
    "b?.1 K a?.?": _GROUP + "AllEqual",
    "aw.n K aw.n": _GROUP + "BroadcastFirst",
    "aw.n K aw.n i?.1 K": _prefixed(
        _GROUP,
        "Broadcast Shuffle ShuffleXor ShuffleUp ShuffleDown QuadBroadcast QuadSwap RotateKHR",
    ),
    "i32.4 K b?.1": _GROUP + "Ballot",
    "b?.1 K i32.4 i?.1": _prefixed(_GROUP, "InverseBallot BallotBitExtract"),
    "i?.1 K i32.4": _prefixed(_GROUP + "Ballot", "BitCount FindLSB FindMSB"),
    "iw.n K iw.n K": _prefixed(
        _GROUP, "IAdd IMul SMin UMin SMax UMax BitwiseAnd BitwiseOr BitwiseXor"
    ),
    "fw.n K fw.n K": _prefixed(_GROUP, "FAdd FMul FMin FMax"),
    "b?.n K b?.n K": _prefixed(_GROUP, "LogicalAnd LogicalOr LogicalXor"),
}
_SIGNATURES = {op: signature.split() for signature, ops in _TABLE.items() for op in ops.split()}
_KINDS: dict[str, tuple[Any, str]] = {
    "b": (Bool, "a boolean"),
    "i": (Int, "an integer"),
    "f": (Float, "a float"),
    "n": (Int | Float, "a number"),
    "a": (Bool | Int | Float, "a scalar or vector"),
}
"""For each kind's letter: the classes of type that it allows, and its name in messages."""
_TERM = re.compile(r"(\w)(\d+|.)\.(.)(?:x(.))?")
_MEMORY_OPERANDS = {"OpLoad": 1, "OpStore": 2, "OpCopyMemory": 2}
"""How many operands come before the optional ones, which have no bearing on types."""
_SHOWN_OPERANDS = 8
"""The most operands whose types a message lists."""


def check_types(instruction: Instruction) -> None:
    """Raise `InvalidModule` if an instruction is ill-typed, and `Unsupported` if it is unknown."""
    op, operands = instruction.op, instruction.operands
    type_ = instruction.result.type if instruction.result else VOID
    if op not in _SIGNATURES and op not in _SPECIAL:
        raise Unsupported(f"{op} is not supported")
    values = [x for x in operands[: _MEMORY_OPERANDS.get(op)] if not isinstance(x, int | str)]
    if not all(isinstance(x, Value | Constant) for x in values):
        problem: str | None = "an operand is not a value"
    elif op in _SPECIAL:
        problem = _SPECIAL[op](type_, *operands)
    elif any(
        term == "K" and not (isinstance(x, Constant) and isinstance(x.value, int))
        for term, x in zip(_SIGNATURES[op][1:], values, strict=False)
    ):
        problem = "a scope, memory semantics or cluster size is not a constant"
    else:
        problem = _match(op, type_, *(x.type for x in values))
    if problem:
        types = ", ".join(str(getattr(x, "type", x)) for x in values[:_SHOWN_OPERANDS])
        raise InvalidModule(f"{instruction}: {problem} (operands: {types}; result: {type_})")


@lru_cache(maxsize=4096)
def _match(op: str, *types: Type) -> str | None:
    """Return what is wrong with the types of an instruction's result and operands, or None."""
    terms, bindings = _SIGNATURES[op], dict[str, Any]()
    # The grammar has already counted a core instruction's operands, but lets an OpExtInst have any
    # number. Below, a signature's last terms may go unused, for optional operands.
    if op.startswith("GLSL.") and len(types) != len(terms):
        return f"it takes {len(terms) - 1} operands"
    if op.endswith(("Dot", "DotAccSat")) and op != "OpDot" and part_count(types[1]) is None:
        bindings["w"] = 32  # a scalar operand of an integer dot product is four packed bytes
    for place, (term, type_) in enumerate(zip(terms, types, strict=False)):
        if problem := _match_term(term, type_, bindings):
            return f"{f'operand {place}' if place else 'the result'} {problem}"
    return None


def _match_term(term: str, type_: Type, bindings: dict[str, Any]) -> str | None:
    """Return what is wrong with one type, or None.

    The answer is a phrase such as "must be a pointer", which `_match` puts after "the result" or
    "operand 1". `bindings` collects what each letter stands for.
    """
    if term == "-":
        return None
    if term == "T":
        return None if bindings.setdefault("T", type_) == type_ else f"must be {bindings['T']}"
    if term[0] == "*":
        is_pointer = isinstance(type_, Pointer)
        return _match_term(term[1:], type_.pointee, bindings) if is_pointer else "must be a pointer"  # type: ignore[union-attr]
    if "," in term:
        if not isinstance(type_, Struct) or len(type_.members) != 2:
            return "must be a struct of two members"
        pairs = zip(term.split(","), type_.members, strict=True)
        return next(filter(None, (_match_term(t, m.type, bindings) for t, m in pairs)), None)
    parsed = _TERM.fullmatch("i32.1" if term == "K" else term)
    assert parsed
    kind, width, rows, columns = parsed.groups()
    scalar, (classes, name) = scalar_of(type_), _KINDS[kind]
    if bool(columns) != isinstance(type_, Matrix):
        return "must be a matrix" if columns else "must not be a matrix"
    # The kinds `n` and `a` allow several classes of scalar. The first term to use one fixes the
    # class for the others, so that an atomic cannot mix an integer with a float.
    if not isinstance(scalar, classes) or bindings.setdefault(
        kind + width, type(scalar)
    ) is not type(scalar):
        return f"must be {name}" + " of the same kind" * (kind in "na")
    column = part_type(type_, 0) if columns else type_
    # A digit must match exactly. A letter takes the number that it first meets, and must then keep
    # it.
    for symbol, actual, unit in (
        (width, getattr(scalar, "width", 1), "bits"),
        (rows, part_count(column) or 1, "components"),
        (columns or "?", part_count(type_), "columns"),
    ):
        wanted = int(symbol) if symbol.isdigit() else bindings.setdefault(symbol, actual)
        if symbol != "?" and actual != wanted:
            return f"has {actual} {unit}, where {wanted} are needed"
    return None


def _type_at(type_: Type, indices: tuple[Any, ...]) -> Type | None:
    """Return the type of a composite's part at these indices, or None if there is no such part."""
    for index in indices:
        if not 0 <= index < (part_count(type_) or 0):
            return None
        type_ = part_type(type_, index)
    return type_


def _problem_unless(is_valid: bool, problem: str) -> str | None:
    return None if is_valid else problem


def _access_chain(result: Type, base: Value, *indices: Any) -> str | None:
    if not isinstance(base.type, Pointer):
        return "the base must be a pointer"
    type_: Type | None = base.type.pointee
    for index in indices:
        if not isinstance(index.type, Int):
            return "an index must be an integer"
        if isinstance(type_, Vector | Matrix | Array):
            type_ = type_.element
        elif type_ and isinstance(index, Constant) and index.value is not None:
            type_ = _type_at(type_, (index.value,))
        else:
            type_ = None
    if type_ is None:
        return "the indices lead to no member"
    return _problem_unless(
        result == Pointer(base.type.storage, type_), f"the result must point to {type_}"
    )


def _construct(result: Type, *parts: Value) -> str | None:
    types = [part.type for part in parts]
    if isinstance(result, Vector):
        types = [
            t
            for part in types
            for t in ([part.element] * part.length if isinstance(part, Vector) else [part])
        ]
    fits = part_count(result) == len(types) and all(
        t == part_type(result, i) for i, t in enumerate(types)
    )
    return _problem_unless(fits, "the parts do not make up the result")


def _shuffle(result: Type, a: Value, b: Value, *indices: int) -> str | None:
    if not all(isinstance(x.type, Vector) and x.type.element == scalar_of(result) for x in (a, b)):
        return "both operands must be vectors of the result's components"
    count = sum(part_count(x.type) or 0 for x in (a, b))
    fits = result == Vector(scalar_of(result), len(indices))
    return _problem_unless(
        fits and all(i < count or i == UNDEFINED_COMPONENT for i in indices),
        "the components do not fit",
    )


def _select(result: Type, condition: Value, yes: Value, no: Value) -> str | None:
    per_component = isinstance(result, Vector) and condition.type == Vector(BOOL, result.length)
    if condition.type != BOOL and not per_component:
        return "the condition must be a boolean, or one for each component"
    return _problem_unless(
        yes.type == no.type == result, "both choices must have the result's type"
    )


def _bit_count(type_: Type) -> int | None:
    scalar = scalar_of(type_)
    if isinstance(type_, Matrix) or not isinstance(scalar, Int | Float):
        return None
    return scalar.width * (part_count(type_) or 1)


def _bitcast(result: Type, operand: Value) -> str | None:
    bits = _bit_count(result)
    return _problem_unless(
        bool(bits) and bits == _bit_count(operand.type), "both must be numbers of as many bits"
    )


def _without_layout(type_: Type) -> Any:
    if isinstance(type_, Struct):
        return [_without_layout(member.type) for member in type_.members]
    return (type_.length, _without_layout(type_.element)) if isinstance(type_, Array) else type_


def _array_length(result: Type, pointer: Value, member: int) -> str | None:
    struct = pointer.type.pointee if isinstance(pointer.type, Pointer) else VOID
    array = _type_at(struct, (member,))
    fits = isinstance(struct, Struct) and isinstance(array, Array) and array.length is None
    return _problem_unless(
        fits and result in (Int(32), Int(32, True)), "it takes a runtime array to a 32-bit integer"
    )


def _variable(result: Type, storage: str, *initial: Value) -> str | None:
    if not isinstance(result, Pointer) or result.storage != storage:
        return f"the result must be a pointer to {storage}"
    return _problem_unless(
        all(x.type == result.pointee for x in initial), "the initializer has another type"
    )


_SPECIAL: dict[str, Callable[..., str | None]] = {
    "OpAccessChain": _access_chain,
    "OpInBoundsAccessChain": _access_chain,
    "OpPtrAccessChain": lambda result, base, element, *indices: (
        _problem_unless(isinstance(element.type, Int), "the element must be an integer")
        or _access_chain(result, base, *indices)
    ),
    "OpArrayLength": _array_length,
    "OpVariable": _variable,
    "OpCompositeConstruct": _construct,
    "OpCompositeExtract": lambda result, whole, *indices: _problem_unless(
        _type_at(whole.type, indices) == result, "the indices lead to no part of the result's type"
    ),
    "OpCompositeInsert": lambda result, part, whole, *indices: _problem_unless(
        whole.type == result and _type_at(result, indices) == part.type,
        "the indices lead to no part of the object's type",
    ),
    "OpCopyLogical": lambda result, operand: _problem_unless(
        _without_layout(result) == _without_layout(operand.type),
        "the types differ in more than layout",
    ),
    "OpVectorShuffle": _shuffle,
    "OpSelect": _select,
    "OpBitcast": _bitcast,
}
"""Checks that take the result's type and the operands, and return what is wrong, or None."""
