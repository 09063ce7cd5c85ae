"""Tells whether a command handed a graph back as it was, so that no rewrite was put to the test.

The two texts cannot tell, since a tool prints a graph in its own way. So the graphs are compared,
apart from what writing and reading may alter: the tensors' names, where constants and variables are
declared, and the IDENTITY by which a reader gives an output a name of its own.
"""

from typing import Any

import numpy as np

from tosa_harness.toolkit.graphs import Graph
from tosa_harness.toolkit.mlir import RETURN_AS_IS


def is_unchanged(original: Graph, rewritten: Graph, format: str) -> bool:
    """`format` is that of the command's files. Only MLIR keeps a graph's dynamic axes."""
    with_dynamic_axes = format == "mlir"
    return _structure(original, with_dynamic_axes) == _structure(rewritten, with_dynamic_axes)


def _structure(graph: Graph, with_dynamic_axes: bool) -> list[object]:
    """Restate a graph, valid or not, as steps in which a tensor goes by origin and not by name."""

    def comparable(value: Any) -> object:
        if isinstance(value, Graph):
            return _structure(value, with_dynamic_axes)
        if isinstance(value, np.ndarray):
            return value.tobytes()
        # As text, -0.0 differs from 0.0, and a NaN is equal to itself.
        return repr(value) if isinstance(value, float) else value

    origins: dict[str, object] = {name: place for place, name in enumerate(graph.inputs)}
    origins |= {name: comparable(values) for name, values in graph.known_values().items()}
    dynamic = {name: graph.dynamic_axes(name) for name in graph.types if with_dynamic_axes}

    def tensors(names: tuple[str, ...]) -> list[object]:
        return [(origins.get(name), graph.types.get(name), dynamic.get(name)) for name in names]

    steps: list[object] = []
    declarations = []
    for node in (node for node in graph.nodes if "values" not in node.attrs):
        attrs = {name: comparable(node.attrs[name]) for name in sorted(node.attrs)}
        if not node.inputs and not node.outputs:
            declarations.append(attrs)
        elif node.op == RETURN_AS_IS and set(node.outputs) <= set(graph.outputs):
            origins |= zip(node.outputs, map(origins.get, node.inputs), strict=False)
        else:
            origins |= {name: (len(steps), place) for place, name in enumerate(node.outputs)}
            steps.append((node.op, attrs, tensors(node.inputs), tensors(node.outputs)))
    return [*steps, tensors(graph.inputs), tensors(graph.outputs), sorted(declarations, key=repr)]
