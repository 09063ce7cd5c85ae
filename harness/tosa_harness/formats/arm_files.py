"""The files that Arm's tools read and write: a graph, its tensors, and `desc.json` to list them.

Arm's tools are the TOSA reference model and its test runner. The backend for that model, the
exporter of Arm's test folders, and the reader of such folders share this module. In `desc.json`,
`ifm` (input feature map) means an input and `ofm` an output.

The tools keep fp4 and fp6 packed into bytes, and a block-scaled tensor's scales in a second file,
whose name has `_scale` after the first one's stem.
"""

from pathlib import Path

import ml_dtypes
import numpy as np

from tosa_harness.formats import npy
from tosa_harness.formats.flatbuffer import write_graph
from tosa_harness.formats.flatbuffer.packing import (
    joined,
    pack,
    packed_size,
    part_types,
    parts_of,
    unpack,
)
from tosa_harness.formats.flatbuffer.schema import Document
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor, TensorType

PART_SUFFIXES = ("", "_scale")
"""What the names of a tensor's parts end in: its values, and its scales if it has any."""
_SAVED_AS = {DType.MXINT8: np.uint8, DType.FP8UE8M0: ml_dtypes.float8_e8m0fnu}
"""The numpy types in which the tools want the codes of these element types."""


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
        if name not in graph.types:  # in an invalid graph
            npy.save(folder / file, inputs[name])
            continue
        parts = parts_of(inputs[name], graph.types[name].dtype)
        for (path, part_type), part in zip(
            _files(folder / file, graph.types[name]), parts, strict=True
        ):
            npy.save(path, _as_saved(part, part_type.dtype))
    return description


def read_output(path: Path, tensor_type: TensorType) -> Tensor:
    """Read a tensor that Arm's tools saved, with its scales if it has any."""
    files = _files(path, tensor_type)
    return joined([as_declared(npy.load(file, part.dtype), part) for file, part in files])


def _files(path: Path, tensor_type: TensorType) -> list[tuple[Path, TensorType]]:
    parts = zip(PART_SUFFIXES, part_types(tensor_type), strict=False)
    return [(path.with_stem(path.stem + suffix), part) for suffix, part in parts]


def _is_saved_packed(dtype: DType) -> bool:
    return dtype.is_float and dtype.is_packed


def _as_saved(values: Tensor, dtype: DType) -> Tensor:
    if not _is_saved_packed(dtype):
        return values.view(_SAVED_AS[dtype]) if dtype in _SAVED_AS else values
    packed = np.frombuffer(pack(values, dtype), np.uint8)
    has_whole_rows = values.ndim and values.size and values.shape[-1] * dtype.bits % 8 == 0
    return packed.reshape(*values.shape[:-1], -1) if has_whole_rows else packed


def as_declared(stored: Tensor, tensor_type: TensorType) -> Tensor:
    """Convert an array that Arm's tools saved to the type that the graph gives it.

    Raises `ValueError` if a value would change.
    """
    dtype, values = tensor_type.dtype, stored
    if _is_saved_packed(dtype) and stored.itemsize == 1 and stored.size == packed_size(tensor_type):
        return unpack(stored.tobytes(), tensor_type, "it")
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
