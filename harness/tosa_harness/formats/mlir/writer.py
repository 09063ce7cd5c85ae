"""Writing a graph as MLIR text, for a compiler to take.

Operations are in the generic form, since TOSA's custom syntax changes between releases of MLIR. An
invalid graph is written with its fault, so that a test can see whether the compiler refuses it.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tosa_harness.formats.mlir.inferred_sizes import with_sizes_as_written
from tosa_harness.formats.mlir.spelling import (
    ELEMENT_TYPES,
    LLVM,
    NAME_ATTRIBUTE,
    OLDEST_LLVM,
    TARGET_ATTRIBUTE,
    VERSION_ATTRIBUTE,
    VERSION_NAMES,
    dense,
    number,
    quoted,
    symbol,
    value_type,
)
from tosa_harness.formats.mlir.target import target_environment
from tosa_harness.formats.versions import version_by_contents
from tosa_harness.tosa.arguments import Attribute
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import constant_node, operators_of, record_of
from tosa_harness.tosa.types import SPEC_TYPES, DType, TensorType
from tosa_harness.tosa.versions import DEFAULT_VERSION

_ENUMS = {
    "nan_mode": "nan_mode",
    "rounding_mode": "rounding_mode",
    "mode": "resize_mode",
    "block_size": "block_size",
}
"""MLIR's name for the enum type of each attribute."""
_UNDECLARED = TensorType(DType.F32, ())
"""Stands for the type of a tensor that an invalid graph does not declare."""


def write_module(graph: Graph, llvm: int = LLVM) -> str:
    """Return a module whose function `main` takes the graph's inputs and returns its outputs.

    `llvm` is the major version of the tools that are to read it.
    """
    states_target = graph.version != DEFAULT_VERSION and llvm > OLDEST_LLVM
    target = f"attributes {{{TARGET_ATTRIBUTE} = {target_environment(graph, llvm)}}} "
    return f"module {target * states_target}{{\n{write_function(graph, 'main', llvm)}}}\n"


def write_function(graph: Graph, name: str, llvm: int = LLVM) -> str:
    """Return the text to put in a module: the variables' declarations, and then a function.

    A variable is named `FUNCTION.VARIABLE`, so that functions of one module share none.
    """
    return function_text(graph, Function(name, llvm))


def function_text(graph: Graph, function: "Function") -> str:
    """Write a graph as the body of a function that has no text yet."""
    scope = Scope(function, graph)
    arguments = [f"{scope.define(one)}: {scope.type(one)} {_named(one)}" for one in graph.inputs]
    results = [f"{scope.type(one)} {_named(one)}" for one in graph.outputs]
    body = [*scope.statements(), scope.operation("func.return", graph.outputs)]
    return function.text(f"({', '.join(arguments)}) -> ({', '.join(results)})", body, graph)


def type_in(graph: Graph, name: str) -> str:
    """Spell a tensor's type as the graph's function has it, with `?` for each dynamic axis."""
    if name not in graph.types:
        return value_type(_UNDECLARED)
    return value_type(graph.types[name], graph.dynamic_axes(name))


def _named(name: str) -> str:
    return f"{{{NAME_ATTRIBUTE} = {quoted(name)}}}"


def _indented(head: str, lines: Iterable[str], tail: str) -> str:
    """Indent lines between a head and a tail. One join does it, as a line may hold weights."""
    parts = (part for line in lines for part in ("  ", line.replace("\n", "\n  "), "\n"))
    return "".join([head, *parts, tail])


class Function:
    """What the regions of one function share: the names of values, and the variables."""

    def __init__(self, name: str, llvm: int = LLVM, is_private: bool = False) -> None:
        self.name = name
        self._keyword = "func.func private" if is_private else "func.func"
        self.is_for_llvm_21 = llvm <= OLDEST_LLVM
        """LLVM 21 has strings for enums, and calls a variable's `sym_name` its `name`."""
        self.variables: list[str] = []
        self._uses: dict[str, int] = {}

    def fresh(self, name: str) -> str:
        """Return a `%name` like this one that no other value of the function has."""
        # Keep to letters, digits and underscores, and put one in front of a digit or an empty name.
        stem = re.sub(r"^(?=\d|$)|\W", "_", name, flags=re.ASCII)
        self._uses[stem] = uses = self._uses.get(stem, 0) + 1
        return f"%{stem}" if uses == 1 else f"%{stem}.{uses}"

    def text(self, signature: str, body: Iterable[str], graph: Graph) -> str:
        """Return the whole function, with the declarations of its variables before it.

        It states the version of the `graph` that it runs, where a reader would take it for another.
        """
        if graph.version != version_by_contents(graph):
            signature += f' attributes {{{VERSION_ATTRIBUTE} = "{VERSION_NAMES[graph.version]}"}}'
        declarations = "".join(f"{line}\n" for line in self.variables)
        return _indented(
            f"{declarations}{self._keyword} {symbol(self.name)}{signature} {{\n", body, "}\n"
        )


class Scope:
    """Writes one graph: a function's body, or a region."""

    def __init__(self, function: Function, graph: Graph) -> None:
        self.function, self.graph = function, with_sizes_as_written(graph)
        self._values: dict[str, str] = {}

    def define(self, name: str) -> str:
        """Return the `%name` of a tensor, choosing one at its first use."""
        # A tensor with two sources keeps one name, so that an invalid graph stays invalid.
        if name not in self._values:
            self._values[name] = self.function.fresh(name)
        return self._values[name]

    def type(self, name: str) -> str:
        return type_in(self.graph, name)

    def statements(self) -> list[str]:
        """Write the constants and the nodes."""
        lines = [self.constant(name, values) for name, values in self.graph.constants.items()]
        for node in self.graph.nodes:
            is_declaration = record_of(node.op, {}, self.graph.version).role == "declare_variable"
            (self.function.variables if is_declaration else lines).append(self._node(node))
        return lines

    def constant(self, name: str, values: Any) -> str:
        return self._node(constant_node(name, self._dtype([name]), values))

    def operation(
        self, op: str, inputs: Sequence[str], outputs: Sequence[str] = (), middle: str = ""
    ) -> str:
        """Write one operation. `middle` holds its attributes and regions."""
        results = ", ".join(map(self.define, outputs)) + " = " if outputs else ""
        operands = ", ".join(map(self.define, inputs))
        taken, given = (", ".join(map(self.type, names)) for names in (inputs, outputs))
        given = given if len(outputs) == 1 else f"({given})"
        return f'{results}"{op}"({operands}){middle} : ({taken}) -> {given}'

    def _node(self, node: Node) -> str:
        # The record is the `Operator` that lists the attributes. Looking it up without the node's
        # own gives a CUSTOM node that of CUSTOM itself, which is what MLIR has.
        record = record_of(node.op, {}, self.graph.version)
        attrs = [a for a in record.attributes.values() if _is_written(node, a)]
        texts = {a.name: self._attribute(node, a) for a in attrs if a.kind != "graph"}
        if record.role == "declare_variable" and not self.function.is_for_llvm_21:
            texts["sym_name"] = texts.pop("name")
        regions = [self._region(node.attrs[a.name]) for a in attrs if a.kind == "graph"]
        middle = _properties(texts) + (f" ({', '.join(regions)})" if regions else "")
        location = f" loc({quoted(node.location)})" if node.location else ""
        return self.operation(f"tosa.{node.op}", node.inputs, node.outputs, middle) + location

    def _region(self, graph: Graph) -> str:
        scope = Scope(self.function, graph)
        arguments = ", ".join(f"{scope.define(name)}: {scope.type(name)}" for name in graph.inputs)
        body = [*scope.statements(), scope.operation("tosa.yield", graph.outputs)]
        return _indented(f"{{\n^bb0({arguments}):\n", body, "}")

    def _dtype(self, names: Sequence[str]) -> DType:
        return self.graph.types.get(names[0] if names else "", _UNDECLARED).dtype

    def _attribute(self, node: Node, attribute: Attribute) -> str:
        """Spell an attribute's value in the type that MLIR's TOSA dialect gives that attribute."""
        name, value = attribute.name, node.attrs[attribute.name]
        match attribute.kind:
            case "bool":
                return number(DType.BOOL, value)
            case "int":
                return f"{value} : i32"
            # The dialect has lists as `array<i64>`, but for VARIABLE's shape and TRANSPOSE's
            # `perms`.
            case "ints" if name == "var_shape":
                return dense(DType.SHAPE, np.asarray(value))
            case "ints":
                listed = f": {', '.join(map(str, value))}" if value else ""
                return f"array<{'i32' if name == 'perms' else 'i64'}{listed}>"
            case "str":
                return quoted(f"{self.function.name}.{value}" if name == "name" else value)
            case "enum" if value in SPEC_TYPES:
                return ELEMENT_TYPES[SPEC_TYPES[value]]
            case "enum" if name in _ENUMS and value in attribute.choices:
                is_string = self.function.is_for_llvm_21
                return quoted(value) if is_string else f"#tosa.{_ENUMS[name]}<{value}>"
            case "enum":
                # Only an invalid graph has such a value. As a string, it is the compiler's to
                # refuse.
                return quoted(str(value))
            case "element":
                dtype = self._dtype(node.inputs)
                suffix = "" if dtype == "bool" else f" : {ELEMENT_TYPES[dtype]}"
                return number(dtype, value) + suffix
            case _:
                # A tensor: a variable's initial value, or a constant's values.
                variable = SPEC_TYPES.get(node.attrs.get("type", ""))
                return dense(variable or self._dtype(node.outputs), value)


def _is_written(node: Node, attribute: Attribute) -> bool:
    """Leave out an attribute that is absent, or that old tools lack and that has its default."""
    value = node.attrs.get(attribute.name)
    released = operators_of(DEFAULT_VERSION).get(node.op)
    is_new = released is not None and attribute.name in released.later_defaults
    return value is not None and not (is_new and value == attribute.default)


def _properties(texts: Mapping[str, str]) -> str:
    listed = ", ".join(f"{name} = {value}" for name, value in texts.items())
    return f" <{{{listed}}}>" if listed else ""
