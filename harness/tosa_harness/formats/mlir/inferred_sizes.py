"""The -1 that MLIR allows in some shape operands, such as RESHAPE's, and TOSA does not.

It stands for a size that follows from the input's. A graph holds the real size, and marks its place
in `Graph.dynamic`, so that the writer can hand a compiler the -1 again.
"""

from dataclasses import replace

import numpy as np

from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import find_record
from tosa_harness.tosa.types import Tensor

INFERRED = -1


def with_sizes_as_written(graph: Graph) -> Graph:
    """Return the graph to write: one in which each marked shape operand holds its -1."""
    if not graph.dynamic:
        return graph
    known, types, constants = graph.known_values(), dict(graph.types), dict(graph.constants)
    nodes, replaced = [], set()
    for node in graph.nodes:
        if (written := _sizes_as_written(graph, node, known)) is not None:
            # Other nodes may share the operand, so this node gets a constant of its own.
            sizes, name = node.inputs[-1], f"{node.outputs[0]}:sizes"
            types[name], constants[name] = types[sizes], written
            replaced.add(sizes)
            node = replace(node, inputs=(*node.inputs[:-1], name))
        nodes.append(node)
    unused = replaced.difference(*(node.inputs for node in nodes))
    constants = {name: values for name, values in constants.items() if name not in unused}
    return replace(graph, nodes=tuple(nodes), types=types, constants=constants)


def _sizes_as_written(graph: Graph, node: Node, known: dict[str, Tensor]) -> Tensor | None:
    """Return the node's last operand with -1 in its marked places, or None if it has no such form.

    The graph may have been resized since it was marked, so the -1 must still mean the same size.
    """
    record = find_record(graph, node)
    if not (record and record.inferred_sizes and len(node.inputs) == len(record.operands)):
        return None
    data, *shapes = node.inputs
    if not graph.dynamic.get(shapes[-1]) or not all(name in known for name in shapes):
        return None
    *others, sizes = (known[name] for name in shapes)
    is_marked = np.isin(np.arange(sizes.size), graph.dynamic[shapes[-1]])
    written = np.where(is_marked, INFERRED, sizes)
    meant = record.inferred_sizes(graph.types[data], *others, written)
    return written if np.array_equal(meant, sizes) else None
