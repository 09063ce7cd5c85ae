"""The types that a backend is handed: graphs, their nodes, and tensors.

`Backend.run` receives a `WritableGraph`, which is a `Graph` with the methods `to_mlir` and
`to_flatbuffer`. `writable` gives those methods to a graph that a backend built for itself.
`tosa_harness.read_graph` reads one from a file, and raises `BadInput` if the file holds none.
"""

from tosa_harness.case import BadInput
from tosa_harness.formats.writable import WritableGraph, writable
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import DType, Shape, Tensor, TensorType, round_to, unsigned

__all__ = [
    "BadInput",
    "DType",
    "Graph",
    "Node",
    "Shape",
    "Tensor",
    "TensorType",
    "WritableGraph",
    "round_to",
    "unsigned",
    "writable",
]
