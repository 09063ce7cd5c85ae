"""Parsing MLIR's operations into `Operation`s, which still hold types and attributes as text.

Every operation has a generic form, with its name in quotes, and most have a custom form of their
own. This module reads the generic form, and the custom forms of TOSA and of the few other
operations that IREE's tests use. `reader.py` then makes a graph of them.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from tosa_harness.formats.mlir.scanner import WORD, Location, Scanner, Unreadable

T = TypeVar("T")

_VALUE = re.compile(r"%[\w$.-]+(?:#\d+)?")
_COUNT = re.compile(r"\d{1,4}")
"""The number of results in `%name:2`. Four digits keep a typing mistake from exhausting memory."""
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
"""Short names, IREE's own, and those of older releases, with the name that we know each by."""

OPAQUE_CONSTANTS = (
    "util.unfoldable_constant",
    "flow.tensor.constant",
    "flow.tensor.dynamic_constant",
)
"""IREE's constants that the compiler may not fold. In our graphs they are inputs."""
CASTS = (
    *("tensor.cast", "quant.scast", "builtin.unrealized_conversion_cast"),
    *("bufferization.to_buffer", "bufferization.to_memref", "memref.cast"),
)
"""The operations that change only how a value's type is written. A result that is printed has
often been made a `memref` first."""
WIDENINGS = ("arith.extf", "arith.extsi", "arith.extui")
"""The operations with which a test gives a result a type that MLIR can print."""
WITHOUT_EFFECT = ("memref.dealloc", "bufferization.dealloc_tensor", "vector.print")
"""What a test for `mlir-runner` does beside printing tensors. Only text can be `vector.print`ed."""
COMPARISONS = ("arith.cmpf", "arith.cmpi")
RANGE_TESTS = (*COMPARISONS, "arith.andi", "arith.select")
"""The operations with which an exported test checks that each element lies in its own range."""
BARRIER = "util.optimization_barrier"
"""IREE's operation that passes values on, and keeps the compiler from seeing what they are."""
DECLARE_VARIABLE = "tosa.variable"
"""The operation that declares a variable. It has its own syntax, and may be outside a function."""


@dataclass
class Region:
    """A region of one block. `at` is its offset in the text."""

    arguments: list[str]
    operations: list["Operation"]
    at: int


@dataclass
class Operation:
    """One operation as it is written. Values go by their `%names`, and `at` is its offset."""

    name: str
    at: int
    results: list[str]
    operands: list[str] = field(default_factory=list)
    attrs: dict[str, Any] = field(default_factory=dict)
    regions: list[Region] = field(default_factory=list)
    operand_types: list[str] = field(default_factory=list)
    """Empty where the form does not state them."""
    result_types: list[str] = field(default_factory=list)
    successors: list[str] = field(default_factory=list)
    """The labels of the blocks to which it may branch."""
    location: Location | None = None
    discardable: frozenset[str] = frozenset()
    """The attributes in plain braces. There MLIR keeps any that a tool adds, and ignores them."""

    def add_dictionary(self, scanner: Scanner) -> None:
        """Read the attributes in plain braces, if there are any."""
        found = scanner.dictionary()
        self.attrs |= found
        self.discardable = self.discardable.union(found)

    def walk(self) -> Iterator["Operation"]:
        """Yield this operation, and all those within its regions."""
        yield self
        for inner in (op for region in self.regions for op in region.operations):
            yield from inner.walk()

    def fault(self, cause: str) -> Unreadable:
        """Make the error for something wrong with this operation."""
        return Unreadable(self.at, f"{self.name}: {cause}")


def argument(scanner: Scanner) -> tuple[str, str, dict[str, Any]]:
    """Read the name, type and attributes of an argument, or of a result, which has no name."""
    if name := scanner.match(_VALUE):
        scanner.need(":")
    found = name, scanner.type(), scanner.dictionary()
    scanner.location()
    return found


def block_label(scanner: Scanner) -> tuple[str, list[str]] | None:
    """Read a block's label and the names of its arguments, if a label comes next."""
    if not (label := scanner.match(_LABEL)):
        return None
    arguments = scanner.listed("(", lambda: argument(scanner)[0]) if scanner.sees("(") else []
    scanner.need(":")
    return label, arguments


def block_arguments(scanner: Scanner) -> list[str]:
    """Read the label that a region's only block may have, and return its arguments."""
    return label[1] if (label := block_label(scanner)) else []


def region(scanner: Scanner, arguments: list[str] | None = None) -> Region:
    """Read a region. `arguments` are those that its operation's custom form named before it."""
    at, operations = scanner.at, []
    scanner.need("{")
    arguments = block_arguments(scanner) or arguments or []
    with scanner.nested():
        while not scanner.take("}"):
            operations.append(operation(scanner))
    return Region(arguments, operations, at)


def operation(scanner: Scanner) -> Operation:
    """Read an operation of TOSA, or of a check, in either form."""
    at, results = scanner.at, result_names(scanner)
    is_generic = scanner.sees('"')
    name = scanner.name() if is_generic else scanner.need(WORD, "an operation")
    op = Operation(_FULL_NAMES.get(name, name), at, results)
    if op.name not in _CUSTOM_FORMS and not name.startswith(("tosa.", "check.")):
        raise Unreadable(at, f"{name} is neither a TOSA operator nor part of a check")
    custom = _CUSTOM_FORMS.get(op.name, _check if name.startswith("check.") else _usual_form)
    (_generic if is_generic else custom)(scanner, op)
    op.location = scanner.location()
    return op


def result_names(scanner: Scanner) -> list[str]:
    """Read the `%a, %b:2 =` before an operation's name, if it has results."""
    if not scanner.sees("%"):
        return []
    groups = scanner.separated(lambda: _result_group(scanner))
    scanner.need("=")
    return [name for group in groups for name in group]


def _result_group(scanner: Scanner) -> list[str]:
    name = _value(scanner)
    count = int(scanner.need(_COUNT, "a count")) if scanner.take(":") else 1
    return [name, *(f"{name}#{index}" for index in range(1, count))]


def _value(scanner: Scanner) -> str:
    return scanner.need(_VALUE, "a value").removesuffix("#0")


def _values(scanner: Scanner) -> list[str]:
    return scanner.listed("(", lambda: _value(scanner))


def properties(scanner: Scanner) -> dict[str, Any]:
    """Read the attributes in `<{...}>`, if there are any."""
    if not scanner.take("<"):
        return {}
    found = scanner.dictionary()
    scanner.need(">")
    return found


def _signature(scanner: Scanner, op: Operation) -> None:
    op.add_dictionary(scanner)
    scanner.need(":")
    signature = scanner.signature()
    op.operand_types, op.result_types = signature.operands, signature.results


def generic_form(scanner: Scanner, op: Operation, read_region: Callable[[], T]) -> list[T]:
    """Read into `op` what follows its name in the generic form, and return its regions."""
    op.operands, regions = _values(scanner), []
    if scanner.sees("["):
        op.successors = scanner.listed("[", lambda: scanner.need(_LABEL, "a block's label"))
    op.attrs = properties(scanner)
    if scanner.take("("):
        regions = scanner.separated(read_region)
        scanner.need(")")
    _signature(scanner, op)
    return regions


def _generic(scanner: Scanner, op: Operation) -> None:
    op.regions = generic_form(scanner, op, lambda: region(scanner))
    if op.successors:
        raise op.fault("it cannot branch to another block")


def _usual_form(scanner: Scanner, op: Operation) -> None:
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
    scanner.take("read_only")  # of `bufferization.to_buffer`
    op.add_dictionary(scanner)
    if not scanner.take(":"):
        return
    # The types may be `: T`, `: (A, B) -> T` or `: A to T`. The first ones are the results' unless
    # more follow.
    op.result_types = scanner.types() if scanner.sees("(") else scanner.separated(scanner.type)
    if scanner.take("->") or scanner.take("to "):
        op.operand_types, op.result_types = op.result_types, scanner.types()


def _constant(scanner: Scanner, op: Operation) -> None:
    """Read `dense<...> : T`, which IREE's dynamic constants follow with `-> T`."""
    op.attrs = scanner.dictionary() | {"value": scanner.attribute()}
    if scanner.take("->"):
        op.result_types = [scanner.type()]


def _print_text(scanner: Scanner, op: Operation) -> None:
    """Read `str "text"` or `punctuation <newline>`."""
    if scanner.take("str"):
        scanner.name()
    else:
        scanner.need("punctuation", "text to print")
        scanner.listed("<", scanner.name)


def _comparison(scanner: Scanner, op: Operation) -> None:
    op.attrs["predicate"] = scanner.name()
    scanner.need(",")
    _usual_form(scanner, op)


def _call(scanner: Scanner, op: Operation) -> None:
    op.attrs["callee"] = scanner.symbol()
    op.operands = _values(scanner)
    _signature(scanner, op)


def _check(scanner: Scanner, op: Operation) -> None:
    """Read a check of IREE's, such as `(%a, dense<1> : tensor<i32>, atol 0.1) : ...`."""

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
    """Read `@name = dense<...> : T`, or `@name : T` for a variable with no initial value."""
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
    """Read `%cond (%inner = %outer) : C (A) -> T {...} else {...}`, or a shorter form of it."""
    op.operands = [_value(scanner)]
    inner = _bindings(scanner, op)
    if scanner.take(":"):
        op.operand_types = [scanner.type(), *(scanner.types() if scanner.sees("(") else [])]
    if scanner.take("->"):
        op.result_types = scanner.types()
    _two_regions(scanner, op, inner, "else")
    op.add_dictionary(scanner)


def _while_loop(scanner: Scanner, op: Operation) -> None:
    """Read `(%inner = %outer) : (T) -> T {...} do {...}`: the condition, and then the body."""
    inner = _bindings(scanner, op)
    _signature(scanner, op)
    _two_regions(scanner, op, inner, "do")
    if scanner.take("attributes"):
        op.add_dictionary(scanner)


def _two_regions(scanner: Scanner, op: Operation, arguments: list[str], between: str) -> None:
    op.regions.append(region(scanner, arguments))
    scanner.need(between)
    op.regions.append(region(scanner, arguments))


_CUSTOM_FORMS: dict[str, Callable[[Scanner, Operation], None]] = {
    **dict.fromkeys(("func.return", BARRIER, *CASTS, *WIDENINGS, *RANGE_TESTS), _usual_form),
    **dict.fromkeys(WITHOUT_EFFECT, _usual_form),
    "vector.print": _print_text,
    **dict.fromkeys(("arith.constant", *OPAQUE_CONSTANTS), _constant),
    **dict.fromkeys(COMPARISONS, _comparison),
    "func.call": _call,
    DECLARE_VARIABLE: _variable,
    "tosa.cond_if": _cond_if,
    "tosa.while_loop": _while_loop,
}
"""The parser of each custom form. `operation` has defaults for other TOSA and check operations."""
