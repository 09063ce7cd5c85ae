"""Telling when two nodes compute the same thing, so that the work for the first serves the second.

A graph is run twice, and on several backends, and a graph of many small tests repeats some nodes.
"""

from collections.abc import Hashable, Sequence

from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import Tensor

_MOST_BYTES = 1 << 14
"""Beyond this, the work on a tensor is no longer small beside keeping a copy of it."""


def fingerprint(graph: Graph, node: Node, tensors: Sequence[Tensor]) -> Hashable | None:
    """Return a key that is equal only for nodes of the same arguments, types and `tensors`.

    Return None for a node with large tensors, or with none, whose values would be an attribute.
    """
    if not node.inputs or sum(tensor.nbytes for tensor in tensors) > _MOST_BYTES:
        return None
    types = (graph.types[name] for name in (*node.inputs, *node.outputs))
    # As text, an attribute of -0.0 differs from one of 0.0.
    return node.op, graph.version, repr(node.attrs), *types, *(one.tobytes() for one in tensors)
