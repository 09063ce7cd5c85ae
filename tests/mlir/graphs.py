"""Comparing graphs by what they compute, whatever their tensors are called."""

import numpy as np

from tosa_harness.tosa.graph import Graph


def structure(graph, inputs=None):
    """Describe a graph by plain values. A constant is its values, be it an operand or a node."""
    sources = {name: ("input", index) for index, name in enumerate(graph.inputs)}
    sources |= {name: plain(values) for name, values in graph.known_values().items()}
    nodes = [node for node in graph.nodes if node.op not in ("const", "const_shape")]
    nodes.sort(key=lambda node: node.attrs["name"] if node.op == "variable" else "\U0010ffff")
    for index, node in enumerate(nodes):
        sources |= {name: ("result", index, at) for at, name in enumerate(node.outputs)}

    def tensors(names):
        return [(sources[name], graph.types[name]) for name in names]

    return {
        "inputs": tensors(graph.inputs),
        "data": [plain(inputs[name]) for name in graph.inputs] if inputs else [],
        "nodes": [
            (n.op, tensors(n.inputs), tensors(n.outputs), {k: plain(v) for k, v in n.attrs.items()})
            for n in nodes
        ],
        "outputs": tensors(graph.outputs),
    }


def plain(value):
    if isinstance(value, Graph):
        return structure(value)
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, value.tobytes()
    return repr(value) if isinstance(value, float) else value
