"""Telling from a graph's contents whether it was written for the draft.

A file that states no version is read as the released one, unless it holds an operator, a type mode
or an attribute that only the draft has. An ERROR_IF that the draft relaxes never counts: a graph
that differs in nothing else may as well be an invalid one of the released version.
"""

from collections.abc import Iterator
from dataclasses import replace

from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import constant_node, operators_of
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.validate import modes_of_types
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, Version


def needs_draft(graph: Graph) -> str:
    """Name the first thing in a graph that only the draft has, or return "" if there is none.

    The graph need not be valid, and the version that it has does not matter. An attribute counts
    only where it differs from its default, as a node holds the defaults too.
    """
    found = (_only_in_draft(region, node) for region, node in _nodes(graph))
    return next(filter(None, found), "")


def with_version(graph: Graph, version: Version) -> Graph:
    """Return the same graph, regions included, to be validated and judged by another version.

    Each node gains the defaults of attributes that only this version has, and loses those of
    attributes that it lacks.
    """
    nodes = tuple(_node_with_version(node, version) for node in graph.nodes)
    return replace(graph, nodes=nodes, version=version)


def _node_with_version(node: Node, version: Version) -> Node:
    attrs = {
        name: with_version(value, version) if isinstance(value, Graph) else value
        for name, value in node.attrs.items()
    }
    if released := operators_of(DEFAULT_VERSION).get(node.op):
        for name, default in released.later_defaults.items():
            if version == DRAFT:
                attrs.setdefault(name, default)
            elif attrs.get(name) == default:
                del attrs[name]
    return replace(node, attrs=attrs)


def _nodes(graph: Graph) -> Iterator[tuple[Graph, Node]]:
    """Yield every node, and a CONST for each constant that is returned as it is."""
    yield from graph.walk()
    for name in graph.outputs:
        if name in graph.constants and name in graph.types:
            yield graph, constant_node(name, graph.types[name].dtype, graph.constants[name])


def _only_in_draft(graph: Graph, node: Node) -> str:
    released, draft = (operators_of(one).get(node.op) for one in (DEFAULT_VERSION, DRAFT))
    if draft is None:
        return ""
    if released is None:
        return node.op.upper()
    for name, default in released.later_defaults.items():
        if node.attrs.get(name, default) != default:
            return f"{node.op.upper()}'s {name}"
    modes = _modes(graph, node, draft)
    if modes and all(mode.since == DRAFT and not _is_used_by_arm(released, mode) for mode in modes):
        return f"{node.op.upper()} of {modes[0].name}"
    return ""


def _modes(graph: Graph, node: Node, record: Operator) -> list[Mode]:
    if any(name not in graph.types for name in (*node.inputs, *node.outputs)):
        return []
    inputs, outputs = ([graph.types[n].dtype for n in side] for side in (node.inputs, node.outputs))
    if (inputs and not record.operands) or (outputs and not record.results):
        return []
    return modes_of_types(record, inputs, outputs, node.attrs)


def _is_used_by_arm(released: Operator, mode: Mode) -> bool:
    """Say whether Arm's generator uses a mode of the draft in tests of the released version."""
    return any(map(mode.has_types_of, released.table.added_by_arm()))
