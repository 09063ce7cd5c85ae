"""Finding the record of a node's operator, through its graph's version of the specification.

An operator's *record* is the `Operator` object that holds all that is particular to it (see
`tosa/record.py`). Other code asks the record, so that it need not know operators by name.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.operators import CUSTOM_OPERATORS, OPERATORS_BY_VERSION
from tosa_harness.tosa.record import Operator, Role, cost_by_size
from tosa_harness.tosa.types import DType, Tensor
from tosa_harness.tosa.versions import DEFAULT_VERSION, Version


def operators_of(version: Version) -> Mapping[str, Operator]:
    """Return the records of one version of the specification, by the operators' names."""
    if version not in OPERATORS_BY_VERSION:
        known = " and ".join(OPERATORS_BY_VERSION)
        raise Unsupported(f"the graph is for TOSA {version}, and only {known} are supported")
    return OPERATORS_BY_VERSION[version]


def record_of(op: str, attrs: Mapping[str, Any], version: Version = DEFAULT_VERSION) -> Operator:
    """Return an operator's record. Each of its forms, and each known CUSTOM, has its own."""
    record = operators_of(version).get(op)
    if record is None:
        raise Unsupported(f"{op.upper()} is not an operator of TOSA {version}")
    if record.is_custom:
        key = (attrs.get("domain_name", ""), attrs.get("operator_name", ""))
        return CUSTOM_OPERATORS.get(key, record)
    for form in record.further_forms:
        if all(attrs.get(name) == value for name, value in form.when.items()):
            return form
    return record


def record_for(graph: Graph, node: Node) -> Operator:
    """Return a node's record. Raise `Unsupported` if the graph's version has no such operator."""
    return record_of(node.op, node.attrs, graph.version)


def find_record(graph: Graph, node: Node) -> Operator | None:
    """Return a node's record, or None if the graph's version has no such operator."""
    try:
        return record_for(graph, node)
    except Unsupported:
        return None


def records_in(graph: Graph) -> list[Operator]:
    """List, once each, the records of the known operators in a graph and in its regions."""
    records = (find_record(region, node) for region, node in graph.walk())
    return [record for record in dict.fromkeys(records) if record]


def operator_with_role(role: Role, version: Version = DEFAULT_VERSION) -> str:
    """Name the first operator that has a role, for code that must add such a node to a graph."""
    return next(name for name, record in operators_of(version).items() if record.role == role)


def constant_node(name: str, dtype: DType, values: Tensor) -> Node:
    """Make the CONST or CONST_SHAPE node whose result `name` has these values."""
    return Node(_constant_operator(dtype == "shape"), (), (name,), {"values": values})


@cache
def _constant_operator(gives_shape: bool) -> str:
    """Name the operator whose result is a constant: CONST_SHAPE for a shape, or else CONST."""
    records = operators_of(DEFAULT_VERSION).values()
    return next(one.name for one in records if one.is_constant and one.gives_shape == gives_shape)


def cost_of(graph: Graph, node: Node) -> int:
    """Estimate a node's work, in element operations. The node need not be valid."""
    record = find_record(graph, node)
    sizes = [graph.types[n].size for n in (*node.inputs, *node.outputs) if n in graph.types]
    return (record.cost if record else cost_by_size)(sizes)
