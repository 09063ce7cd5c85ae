"""Parsing operations, in the generic form and in the custom forms of TOSA and IREE's tests."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tosa_harness.formats.mlir.scanner import WORD, Location, Scanner, Unreadable

_VALUE = re.compile(r"%[\w$.-]+(?:#\d+)?")
_COUNT = re.compile(r"\d{1,4}")
_LABEL = re.compile(r"\^[\w$.-]+")
_KEYWORD = re.compile(r"(?!loc\()\w+(?=[(<])")
_FULL_NAMES = {
    "return": "func.return",
    "util.return": "func.return",
    "call": "func.call",
    "util.call": "func.call",
    "unrealized_conversion_cast": "builtin.unrealized_conversion_cast",
    "tosa.int_div": "tosa.intdiv",
    "tosa.variable.read": "tosa.variable_read",
    "tosa.variable.write": "tosa.variable_write",
}

OPAQUE_CONSTANTS = (
    "util.unfoldable_constant",
    "flow.tensor.constant",
    "flow.tensor.dynamic_constant",
)
CASTS = ("tensor.cast", "quant.scast", "builtin.unrealized_conversion_cast")
COMPARISONS = ("arith.cmpf", "arith.cmpi")
RANGE_TESTS = (*COMPARISONS, "arith.andi", "arith.select")
BARRIER = "util.optimization_barrier"


@dataclass
class Region:
    arguments: list[str]
    operations: list["Operation"]
    at: int


@dataclass
class Operation:
    name: str
    at: int
    results: list[str]
    operands: list[str] = field(default_factory=list)
    attrs: dict[str, Any] = field(default_factory=dict)
    regions: list[Region] = field(default_factory=list)
    operand_types: list[str] = field(default_factory=list)
    """Empty where the form does not state them."""
    result_types: list[str] = field(default_factory=list)
    location: Location | None = None

    def fault(self, cause: str) -> Unreadable:
        return Unreadable(self.at, f"{self.name}: {cause}")


def argument(scanner: Scanner) -> tuple[str, str, dict[str, Any]]:
    """Read the name, type and attributes of an argument, or of a result, which has no name."""
    if name := scanner.match(_VALUE):
        scanner.need(":")
    found = name, scanner.type(), scanner.dictionary()
    scanner.location()
    return found


def block_arguments(scanner: Scanner) -> list[str] | None:
    """Read a block's label, if it has one."""
    if not scanner.match(_LABEL):
        return None
    arguments = scanner.listed("(", lambda: argument(scanner)[0]) if scanner.sees("(") else []
    scanner.need(":")
    return arguments


def region(scanner: Scanner, arguments: list[str] | None = None) -> Region:
    at, operations = scanner.at, []
    scanner.need("{")
    arguments = block_arguments(scanner) or arguments or []
    with scanner.nested():
        while not scanner.take("}"):
            operations.append(operation(scanner))
    return Region(arguments, operations, at)


def operation(scanner: Scanner) -> Operation:
    at, results = scanner.at, []
    if scanner.sees("%"):
        results = [name for group in scanner.separated(lambda: _results(scanner)) for name in group]
        scanner.need("=")
    is_generic = scanner.sees('"')
    name = scanner.name() if is_generic else scanner.need(WORD, "an operation")
    op = Operation(_FULL_NAMES.get(name, name), at, results)
    if op.name not in _FORMS and not name.startswith(("tosa.", "check.")):
        raise Unreadable(at, f"{name} is neither a TOSA operator nor part of a check")
    custom = _FORMS.get(op.name, _check if name.startswith("check.") else _plain)
    (_generic if is_generic else custom)(scanner, op)
    op.location = scanner.location()
    return op


def _results(scanner: Scanner) -> list[str]:
    name = _value(scanner)
    count = int(scanner.need(_COUNT, "a count")) if scanner.take(":") else 1
    return [name, *(f"{name}#{index}" for index in range(1, count))]


def _value(scanner: Scanner) -> str:
    return scanner.need(_VALUE, "a value").removesuffix("#0")


def _values(scanner: Scanner) -> list[str]:
    return scanner.listed("(", lambda: _value(scanner))


def properties(scanner: Scanner) -> dict[str, Any]:
    if not scanner.take("<"):
        return {}
    found = scanner.dictionary()
    scanner.need(">")
    return found


def _signature(scanner: Scanner, op: Operation) -> None:
    op.attrs |= scanner.dictionary()
    scanner.need(":")
    signature = scanner.signature()
    op.operand_types, op.result_types = signature.operands, signature.results


def _generic(scanner: Scanner, op: Operation) -> None:
    op.operands = _values(scanner)
    op.attrs = properties(scanner)
    if scanner.sees("("):
        scanner.need("(")
        op.regions = scanner.separated(lambda: region(scanner))
        scanner.need(")")
    _signature(scanner, op)


def _plain(scanner: Scanner, op: Operation) -> None:
    """Read `%a, %b {axis = 0} : ...`, or `%a, %b axis(0) nan_mode<IGNORE> : ...`."""
    if scanner.sees("@"):
        op.attrs["name"] = scanner.symbol()
        scanner.take(",")
    if scanner.sees("%"):
        op.operands = scanner.separated(lambda: _value(scanner))
    while keyword := scanner.match(_KEYWORD):
        values = scanner.listed("(" if scanner.sees("(") else "<", scanner.attribute)
        if len(values) != 1 or keyword in op.attrs:
            raise op.fault(f"{keyword} takes one value")
        op.attrs[keyword] = values[0]
    op.attrs |= scanner.dictionary()
    if not scanner.take(":"):
        return
    op.result_types = scanner.types() if scanner.sees("(") else scanner.separated(scanner.type)
    if scanner.take("->") or scanner.take("to "):
        op.operand_types, op.result_types = op.result_types, scanner.types()


def _constant(scanner: Scanner, op: Operation) -> None:
    op.attrs = scanner.dictionary() | {"value": scanner.attribute()}
    if scanner.take("->"):
        scanner.type()


def _comparison(scanner: Scanner, op: Operation) -> None:
    op.attrs["predicate"] = scanner.name()
    scanner.need(",")
    _plain(scanner, op)


def _call(scanner: Scanner, op: Operation) -> None:
    op.attrs["callee"] = scanner.symbol()
    op.operands = _values(scanner)
    _signature(scanner, op)


def _check(scanner: Scanner, op: Operation) -> None:
    def part() -> None:
        if scanner.sees("%"):
            op.operands.append(_value(scanner))
        else:
            key = "value" if scanner.sees(("dense", "sparse", "opaque", "#")) else scanner.name()
            op.attrs[key] = scanner.attribute()

    scanner.listed("(", part)
    op.attrs |= scanner.dictionary()
    scanner.need(":")
    scanner.type()


def _variable(scanner: Scanner, op: Operation) -> None:
    op.attrs = {"name": scanner.symbol(), **scanner.dictionary()}
    if scanner.take("="):
        op.attrs["initial_value"] = scanner.attribute()
    else:
        scanner.need(":")
        op.attrs["type"] = scanner.type()


def _bindings(scanner: Scanner, op: Operation) -> list[str]:
    """Read `(%inner = %outer, ...)`: return the inner names, and take the outer as operands."""

    def binding() -> str:
        inner = _value(scanner)
        scanner.need("=")
        op.operands.append(_value(scanner))
        return inner

    return scanner.listed("(", binding) if scanner.sees("(") else []


def _cond_if(scanner: Scanner, op: Operation) -> None:
    op.operands = [_value(scanner)]
    inner = _bindings(scanner, op)
    if scanner.take(":"):
        op.operand_types = [scanner.type(), *(scanner.types() if scanner.sees("(") else [])]
    if scanner.take("->"):
        op.result_types = scanner.types()
    _two_regions(scanner, op, inner, "else")
    op.attrs = scanner.dictionary()


def _while_loop(scanner: Scanner, op: Operation) -> None:
    inner = _bindings(scanner, op)
    _signature(scanner, op)
    _two_regions(scanner, op, inner, "do")
    op.attrs = scanner.dictionary() if scanner.take("attributes") else {}


def _two_regions(scanner: Scanner, op: Operation, arguments: list[str], between: str) -> None:
    op.regions.append(region(scanner, arguments))
    scanner.need(between)
    op.regions.append(region(scanner, arguments))


_FORMS: dict[str, Callable[[Scanner, Operation], None]] = {
    **dict.fromkeys(("func.return", BARRIER, *CASTS, *RANGE_TESTS), _plain),
    **dict.fromkeys(("arith.constant", *OPAQUE_CONSTANTS), _constant),
    **dict.fromkeys(COMPARISONS, _comparison),
    "func.call": _call,
    "tosa.variable": _variable,
    "tosa.cond_if": _cond_if,
    "tosa.while_loop": _while_loop,
}
