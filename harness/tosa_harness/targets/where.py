"""The `where` of a list entry: a jinja2 expression about one operator of a graph.

The expression sees the operator's attributes, operands and results by name, as in
`input1.rank > 4 and axis == 0`. An entry is tried on operators of every kind, so an expression that
needs a name which this operator lacks is false for it. Any other error is the user's to mend, and
so is a name that no operator has.
"""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import jinja2
import numpy as np
from jinja2 import nodes

from tosa_harness.cases.sandbox import OverLimit
from tosa_harness.cases.templates import cause_of, expression
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import operators_of, record_for
from tosa_harness.tosa.versions import VERSIONS
from tosa_harness.wording import brief, unknown

_MAX_VALUES = 64
"""A constant or an attribute with more elements than this shows none to the expression."""
_NAMES_OF_EVERY_OPERATOR = ("op", "shape", "rank", "size", "tensors")


class BadExpression(ValueError):
    """A `where` cannot be compiled, names something unknown, or failed on an operator."""


@dataclass(frozen=True)
class TensorFacts:
    """What an expression can ask about an operand or a result."""

    dtype: str
    shape: list[int]
    rank: int
    size: int
    bytes: int
    const: bool
    values: list[Any]


_TENSOR_FIELDS = [field.name for field in fields(TensorFacts)]


@dataclass(frozen=True)
class Where:
    """An expression whose names are all known."""

    source: str
    tensor_names: frozenset[str]
    """The names that it uses as tensors, as in `weight.rank`."""
    other_names: frozenset[str]
    """The names that it uses in any other way, as in `stride[0]`."""

    def is_true_of(self, graph: Graph, node: Node) -> bool:
        variables = _variables(graph, node, self.tensor_names | self.other_names)
        try:
            return bool(expression(self.source)(variables))
        except Exception as error:
            if not isinstance(error, OverLimit) and self._needs_another_operator(variables):
                return False
            cause = f"`where` fails on {node.op}: in {brief(self.source)}: {cause_of(error)}"
            advice = "if it is not meant for this one, test `op` or `rank` first"
            raise BadExpression(f"{cause}; {advice}") from None

    def _needs_another_operator(self, variables: dict[str, Any]) -> bool:
        """Say whether a name is missing here, or is another kind of thing than the use needs.

        The second happens because a name such as `input1` is a tensor in most operators, and a
        list of tensors in some.
        """
        tensors = {name for name, value in variables.items() if isinstance(value, TensorFacts)}
        usable_otherwise = variables.keys() - (tensors & _known_names().others)
        return not (self.tensor_names <= tensors and self.other_names <= usable_otherwise)


@cache
def compile_where(source: str) -> Where:
    """Check an expression's syntax and names. Raise `BadExpression` for a fault in either."""
    try:
        variable_names = expression(source).names
        has_braces = source.lstrip().startswith("{{")
        tree = jinja2.Environment().parse(source if has_braces else f"{{{{ {source} }}}}")
    except Exception as error:
        raise BadExpression(f"bad expression {brief(source)}: {cause_of(error)}") from None

    def fault(cause: str) -> BadExpression:
        return BadExpression(f"in {brief(source)}: {cause}")

    owners = set()  # the occurrences of names before a tensor's field, by identity
    for access in tree.find_all(nodes.Getattr):
        if access.attr in _TENSOR_FIELDS:
            owners.add(id(access.node))
        elif not any(hasattr(kind, access.attr) for kind in (str, list, int, float)):
            raise fault(unknown("field", access.attr, _TENSOR_FIELDS))
    known, as_tensors, otherwise = _known_names(), set(), set()
    for use in tree.find_all(nodes.Name):
        if use.name not in known.tensors | known.others:
            if use.name in variable_names:  # and not a function, such as `max`
                raise fault(unknown("name", use.name, sorted(known.tensors | known.others)))
        elif id(use) not in owners:
            otherwise.add(use.name)
        elif use.name in known.tensors:
            as_tensors.add(use.name)
        else:
            raise fault(f"{use.name} is not a tensor in any operator")
    return Where(source, frozenset(as_tensors), frozenset(otherwise))


@dataclass(frozen=True)
class _KnownNames:
    """The names that are one tensor in some operator, and those that are anything else in some."""

    tensors: set[str]
    others: set[str]


@cache
def _known_names() -> _KnownNames:
    tensors, others = set[str](), set(_NAMES_OF_EVERY_OPERATOR)
    for record in (one for version in VERSIONS for one in operators_of(version).values()):
        tensors.update(record.results)
        others.update(record.attributes)
        for operand in record.operands:
            (others if operand.is_list else tensors).add(operand.name)
    return _KnownNames(tensors - set(_NAMES_OF_EVERY_OPERATOR), others)


def _variables(graph: Graph, node: Node, wanted: frozenset[str]) -> dict[str, Any]:
    """Give those of the wanted names that the node has. The graph need not be valid."""
    constants = graph.known_values()

    def facts(names: Any) -> Any:
        if not isinstance(names, str):
            return [facts(name) for name in names if name in graph.types]
        tensor_type = graph.types[names]
        return TensorFacts(
            dtype=tensor_type.dtype,
            shape=list(tensor_type.shape),
            rank=len(tensor_type.shape),
            size=tensor_type.size,
            bytes=tensor_type.size * tensor_type.dtype.numpy.itemsize,
            const=names in constants,
            values=_plain(constants.get(names, [])),
        )

    tensors: dict[str, Any] = {"tensors": [*node.inputs, *node.outputs]}
    if record := operators_of(graph.version).get(node.op):
        record = record if record.is_custom else record_for(graph, node)
        for index, operand in enumerate(record.operands):
            if operand.is_list:
                tensors[operand.name] = node.inputs[index:]
            elif index < len(node.inputs):
                tensors[operand.name] = node.inputs[index]
        tensors |= zip(record.results, node.outputs, strict=False)
    variables = {
        name: facts(given)
        for name, given in tensors.items()
        if name in wanted and (not isinstance(given, str) or given in graph.types)
    }
    variables |= {name: _plain(value) for name, value in node.attrs.items() if name in wanted}
    if node.outputs and (first := graph.types.get(node.outputs[0])):
        variables |= {"shape": list(first.shape), "rank": len(first.shape), "size": first.size}
    return variables | {"op": node.op}


def _plain(value: Any) -> Any:
    """Give only plain values, since the sandbox cannot limit the methods of an array or a graph."""
    if isinstance(value, np.ndarray):
        return value.ravel().tolist() if value.size <= _MAX_VALUES else []
    if isinstance(value, Graph):
        return value.ops
    return list(value) if isinstance(value, tuple) else value
