"""Inputs that are shapes, which neither a `.tosa` file nor a check test can take."""

from dataclasses import replace

from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor


def with_constant_shapes(graph: Graph, inputs: dict[str, Tensor]) -> Graph:
    """Make constants of the inputs that are shapes."""
    shapes = {n: inputs[n] for n in graph.inputs if n in inputs and graph.types[n].dtype == "shape"}
    kept = tuple(name for name in graph.inputs if name not in shapes)
    return replace(graph, inputs=kept, constants=graph.constants | shapes)
