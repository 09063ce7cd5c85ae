"""Reads the part of a SPIR-V listing that declares things: names, decorations, types and constants.

`reader` offers each instruction to `Declarations.take`, and later looks ids up in it.
Specialization constants become ordinary constants here.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from tosa_backends.spirv.binary import Id, Statement
from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.module import Instruction, Value
from tosa_backends.spirv.specialization import SpecConstant, describe_unset, specialized
from tosa_backends.spirv.types import (
    BOOL,
    VOID,
    Array,
    Bool,
    Constant,
    Float,
    FunctionType,
    Int,
    Matrix,
    Member,
    Pointer,
    Struct,
    Type,
    Vector,
    constant,
    part_count,
    part_type,
)
from tosa_harness import Unsupported

MAX_DEPTH = 64
"""The deepest that types or constants may be nested in one another."""
MAX_PARTS = 1 << 17
"""The most parts that a type or constant may have when written out in full.

A few declarations that each use the last one twice can describe something of astronomical size.
"""

_DATA = Bool | Int | Float | Vector | Matrix | Array | Struct | Pointer
Decorations = dict[str, tuple[Any, ...]]


class Declarations:
    """What the ids of a module stand for, as far as it has been read.

    `objects` maps an id to its type, constant, value, block or function. `specialization` gives the
    values of specialization constants by SpecId.
    """

    def __init__(self, specialization: Mapping[int, float]) -> None:
        self.specialization = specialization
        self.objects: dict[int, Any] = {}
        self.names: dict[int, str] = {}
        self.decorations: dict[int, Decorations] = defaultdict(dict)
        self.spec_constants: list[SpecConstant] = []
        self._defaults: dict[int, frozenset[SpecConstant]] = {}
        self._member_names: dict[tuple[int, int], str] = {}
        self._member_decorations: dict[tuple[int, int], Decorations] = defaultdict(dict)
        self._depth_and_parts: dict[int, tuple[int, int]] = {}

    def get(self, id_: int, kind: Any, what: str) -> Any:
        """Return what an id stands for, which must be an instance of `kind`.

        `what` is the noun for that kind in the error message, such as "vector type".
        """
        found = self.objects.get(id_)
        if not isinstance(found, kind):
            raise InvalidModule(f"%{id_} is used as a {what}, and is not defined as one")
        return found

    def type(self, id_: int) -> Type:
        return self.get(id_, Type, "type")

    def integer(self, id_: int) -> int:
        found = self.get(id_, Constant, "constant")
        if not isinstance(found.type, Int) or found.value is None:
            raise InvalidModule(f"%{id_} must be an integer constant")
        return found.number

    def operand(self, operand: Any) -> Any:
        """Return what an operand stands for if it is an id, and any other operand unchanged."""
        if not isinstance(operand, Id):
            return operand
        if operand not in self.objects:
            raise InvalidModule(f"%{operand} is used and never defined")
        return self.objects[operand]

    def defaults_in(self, *operands: Any) -> frozenset[SpecConstant]:
        """Return the specialization constants whose defaults went into these operands' values."""
        found = (self._defaults.get(each, ()) for each in operands if isinstance(each, Id))
        return frozenset().union(*found)

    def take(self, statement: Statement) -> bool:
        """Record a statement if it is a declaration or an annotation, and say whether it was."""
        op, _, id_, operands = statement
        if op.startswith(("OpType", "OpConstant", "OpSpecConstant", "OpUndef")):
            self._check_size(statement)
            self.objects[id_] = (
                self._constant(statement) if statement.type else self._type(statement)
            )
            if op.startswith("OpSpecConstant"):
                self._specialize(statement)
        elif op == "OpName":
            self.names[operands[0]] = operands[1]
        elif op == "OpMemberName":
            self._member_names[operands[:2]] = operands[2]
        elif op == "OpDecorate":
            self.decorations[operands[0]][operands[1]] = operands[2:]
        elif op == "OpMemberDecorate":
            self._member_decorations[operands[:2]][operands[2]] = operands[3:]
        elif op == "OpGroupDecorate":
            for target in operands[1:]:
                self.decorations[target].update(self.decorations[operands[0]])
        elif op == "OpGroupMemberDecorate":
            for member in zip(operands[1::2], operands[2::2], strict=True):
                self._member_decorations[member].update(self.decorations[operands[0]])
        else:
            return False
        return True

    def _specialize(self, statement: Statement) -> None:
        """Put the given value in place of a constant's default, or note that the default stands."""
        id_ = statement.result
        (spec_id,) = self.decorations.get(id_, {}).get("SpecId", (None,))
        type_ = self.objects[id_].type
        if spec_id is None or not isinstance(type_, Bool | Int | Float):
            self._defaults[id_] = self.defaults_in(*statement.operands)
            return
        is_default = spec_id not in self.specialization
        if not is_default:
            self.objects[id_] = specialized(spec_id, type_, self.specialization[spec_id])
        found = SpecConstant(spec_id, self.names.get(id_, ""), self.objects[id_], is_default)
        self.spec_constants.append(found)
        self._defaults[id_] = frozenset([found] if is_default else [])

    def _check_size(self, statement: Statement) -> None:
        """Refuse a type or constant that is beyond `MAX_DEPTH` or `MAX_PARTS`."""
        inner = [
            self._depth_and_parts.get(x, (0, 0)) for x in statement.operands if isinstance(x, Id)
        ]
        # OpSpecConstantOp is folded to its result, so a long chain of them nests nothing.
        if inner and statement.op != "OpSpecConstantOp":
            depth, parts = 1 + max(d for d, _ in inner), 1 + sum(p or 1 for _, p in inner)
            if depth > MAX_DEPTH or parts > MAX_PARTS:
                raise InvalidModule(
                    f"%{statement.result} is nested {depth} deep with {parts} parts; "
                    f"the limits are {MAX_DEPTH} and {MAX_PARTS}"
                )
            self._depth_and_parts[statement.result] = depth, parts

    def _type(self, statement: Statement) -> Type:
        id_ = statement.result
        words: tuple[Any, ...] = (statement.op, *statement.operands)
        match words:
            case ("OpTypeVoid",):
                return VOID
            case ("OpTypeBool",):
                return BOOL
            case "OpTypeInt", 8 | 16 | 32 | 64 as width, 0 | 1 as signed:
                return Int(width, bool(signed))
            case "OpTypeFloat", 16 | 32 | 64 as width:
                return Float(width)
            case "OpTypeVector", element, 2 | 3 | 4 as length:
                return Vector(self.get(element, Bool | Int | Float, "scalar type"), length)
            case "OpTypeMatrix", column, 2 | 3 | 4 as length:
                return Matrix(self.get(column, Vector, "vector type"), length)
            case "OpTypeArray" | "OpTypeRuntimeArray", element, *size:
                count = self.integer(size[0]) if size else None
                if count is not None and count < 1:
                    if defaults := self.defaults_in(*size):
                        what = f"the length of array %{id_}, which is {count} by default,"
                        raise Unsupported(describe_unset(what, defaults))
                    raise InvalidModule(f"array %{id_} has length {count}")
                (stride,) = self.decorations[id_].get("ArrayStride", (None,))
                return Array(self.get(element, _DATA, "data type"), count, stride)
            case "OpTypeStruct", *members:
                block = next(
                    (b for b in ("Block", "BufferBlock") if b in self.decorations[id_]), None
                )
                parts = tuple(self._member(id_, *member) for member in enumerate(members))
                return Struct(parts, block, self.names.get(id_, ""))
            case "OpTypePointer", storage, pointee:
                (stride,) = self.decorations[id_].get("ArrayStride", (None,))
                return Pointer(storage, self.get(pointee, _DATA, "data type"), stride)
            case "OpTypeFunction", result, *parameters:
                return FunctionType(self.type(result), tuple(map(self.type, parameters)))
        literals = (str(x) for x in statement.operands[:3] if not isinstance(x, Id))
        raise Unsupported(f"{' '.join([statement.op, *literals])} is not supported")

    def _member(self, struct: int, index: int, type_: int) -> Member:
        decorations = dict(self._member_decorations.get((struct, index), {}))
        (offset,) = decorations.pop("Offset", (None,))
        others = tuple((name, *values) for name, values in sorted(decorations.items()))
        name = self._member_names.get((struct, index), "")
        return Member(self.get(type_, _DATA, "data type"), offset, others, name)

    def _constant(self, statement: Statement) -> Constant:
        """Return the constant that a statement declares.

        Each OpSpecConstant opcode is read as its plain twin, which gives its default. So
        OpSpecConstantOp appears below as `OpConstantOp`. A `Constant` holds a scalar's bits, a
        composite's parts, 0 for a null of any type, or None for OpUndef.
        """
        op, operands = statement.op.replace("OpSpec", "Op"), statement.operands
        type_ = self.get(statement.type, _DATA, "data type")
        match op, type_:
            case "OpUndef", _:
                return Constant(type_, None)
            case "OpConstantNull", Vector():
                return constant(type_, 0)
            case ("OpConstantNull", _) | ("OpConstantFalse", Bool()):
                return Constant(type_, 0)
            case "OpConstantTrue", Bool():
                return Constant(type_, 1)
            case "OpConstant", Int(width) | Float(width):
                return Constant(type_, operands[0] % (1 << width))
            case "OpConstantComposite", _ if part_count(type_) == len(operands):
                parts = tuple(self.get(part, Constant, "constant") for part in operands)
                if all(part.type == part_type(type_, i) for i, part in enumerate(parts)):
                    return Constant(type_, parts)
            case "OpConstantOp", _:
                # Imported here because it brings in the interpreter, which few readers need.
                from tosa_backends.spirv.interpreter.folding import fold

                result = Value(type_, id=statement.result)
                return fold(
                    Instruction(operands[0], result, tuple(map(self.operand, operands[1:])))
                )
            case (("OpConstantTrue" | "OpConstantFalse" | "OpConstant" | "OpConstantComposite"), _):
                pass  # a known opcode that matched nothing above has the wrong type
            case _:
                raise Unsupported(f"{statement.op} is not supported")
        raise InvalidModule(f"%{statement.result} = {statement.op} does not fit its type {type_}")
