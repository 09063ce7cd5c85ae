"""The groups of ops that must be judged as one, as no value between them is known.

A graph is judged on a run in which its intermediates are *exposed*, that is, made outputs. A device
may be unable to return some of them, such as a convolution's i32 accumulators. Those are *hidden*,
and the ops that a hidden tensor joins form a group. So do all the control-flow and variable nodes:
nothing within a region can be exposed, and variables tie their nodes together.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace

from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for


def groups_of(graph: Graph, known: Container[str]) -> dict[Node, Graph]:
    """Map each node that cannot be judged by itself to its group, as a graph of its own.

    `known` names the tensors that were given to the backend or returned by it.
    """
    # Union-find: following `joined_to` from any node of a group leads to the same node.
    joined_to = {node: node for node in graph.nodes}

    def leader(node: Node) -> Node:
        while joined_to[node] is not node:
            joined_to[node] = joined_to[joined_to[node]]
            node = joined_to[node]
        return node

    hidden = {name: node for node in graph.nodes for name in node.outputs if name not in known}
    on_host = [node for node in graph.nodes if record_for(graph, node).runs_on_host]
    links = [(hidden[name], node) for node in graph.nodes for name in node.inputs if name in hidden]
    links += [(on_host[0], node) for node in on_host]
    for first, second in links:
        joined_to[leader(second)] = leader(first)

    linked = {node for link in links for node in link}
    members = defaultdict(list)
    for node in filter(linked.__contains__, graph.nodes):
        members[leader(node)].append(node)
    groups = (as_graph(graph, nodes, known) for nodes in members.values())
    return {node: group for group in groups for node in group.nodes}


def as_graph(graph: Graph, nodes: Sequence[Node], known: Container[str]) -> Graph:
    """Cut nodes out of a graph. Their operands become inputs, and their known results outputs."""
    results = dict.fromkeys(name for node in nodes for name in node.outputs)
    operands = dict.fromkeys(name for node in nodes for name in node.inputs if name not in results)
    outputs = tuple(name for name in results if name in known)
    return replace(graph, nodes=tuple(nodes), inputs=tuple(operands), outputs=outputs, constants={})


def nodes_behind(graph: Graph, name: str, known: Container[str]) -> tuple[Node, ...]:
    """List in order the node that gives a tensor, and all that reach it through hidden tensors."""
    needed, found = {name}, []
    for node in reversed(graph.nodes):
        if not needed.isdisjoint(node.outputs):
            found.append(node)
            needed.update(operand for operand in node.inputs if operand not in known)
    return tuple(reversed(found))
