"""The files that Arm's tools read and write: a graph, its tensors, and `desc.json` to list them.

Arm's tools are the TOSA reference model and its test runner. The backend for that model, the
exporter of Arm's test folders, and the reader of such folders share this module. In `desc.json`,
`ifm` (input feature map) means an input and `ofm` an output.
"""

from pathlib import Path

import numpy as np

from tosa_harness.formats import npy
from tosa_harness.formats.flatbuffer import write_graph
from tosa_harness.formats.flatbuffer.schema import Document
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor, TensorType


def write_graph_and_inputs(graph: Graph, inputs: dict[str, Tensor], folder: Path) -> Document:
    """Write what Arm's model needs to run a graph, and return the description of those files."""
    given = [name for name in graph.inputs if name in inputs]
    description: Document = {
        "tosa_file": "test.tosa",
        "ifm_name": given,
        "ifm_file": [f"input-{index}.npy" for index in range(len(given))],
        "ofm_name": list(graph.outputs),
        "ofm_file": [f"result-{index}.npy" for index in range(len(graph.outputs))],
    }
    (folder / "test.tosa").write_bytes(write_graph(graph))
    for name, file in zip(given, description["ifm_file"], strict=True):
        npy.save(folder / file, inputs[name])
    return description


def as_declared(stored: Tensor, tensor_type: TensorType) -> Tensor:
    """Convert an array that Arm's tools saved to the type that the graph gives it.

    Raises `ValueError` if a value would change.
    """
    dtype, values = tensor_type.dtype, stored
    if stored.shape != tensor_type.shape:
        # A tensor of at most one element may have been saved with another rank.
        if stored.size != tensor_type.size or tensor_type.size > 1:
            raise ValueError(
                f"it has shape {list(stored.shape)}, and the graph needs {tensor_type}"
            )
        values = stored = stored.reshape(tensor_type.shape)
    if stored.dtype.kind == "u" and stored.itemsize == dtype.numpy.itemsize and dtype != "bool":
        return stored.view(dtype.numpy)  # as for a RESCALE of unsigned values
    # The tools save some types in wider ones. Converting back and forth shows that none is rounded.
    if stored.dtype != dtype.numpy:
        values = npy.converted(stored, dtype)
        if not np.array_equal(values.astype(stored.dtype), stored, equal_nan=dtype.is_float):
            raise ValueError(f"it holds {stored.dtype} values that do not fit {dtype}")
    return values
