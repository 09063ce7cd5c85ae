"""Converts between tensors and the bytes that IREE's functions take and return.

IREE stores elements in row-major order as numpy does, except that it packs two i4 to a byte.

`find_poison` looks for output elements that were never written. It relies on memory having been
filled beforehand with a known byte, the *poison*.
"""

from collections.abc import Mapping

import numpy as np

from tosa_backends.program import as_tensor
from tosa_harness.toolkit.graphs import Graph, Tensor, TensorType, unsigned
from tosa_harness.toolkit.tensor_files import pack, unpack


def to_bytes(tensor: Tensor, tensor_type: TensorType) -> Tensor:
    if tensor_type.dtype == "i4":
        return np.frombuffer(pack(tensor, tensor_type.dtype), np.uint8)
    return np.ascontiguousarray(tensor).reshape(-1).view(np.uint8)


def from_bytes(data: Tensor, tensor_type: TensorType) -> Tensor:
    dtype = tensor_type.dtype
    if dtype == "i4":
        return unpack(data, tensor_type, "the result")
    values = as_tensor(data[: tensor_type.size * dtype.numpy.itemsize], tensor_type)
    # An i48 is stored in eight bytes. The shifts replace the top two with copies of its sign.
    return np.asarray(values << 16 >> 16) if dtype == "i48" else values


def find_poison(outputs: Mapping[str, Tensor], graph: Graph, poison: int) -> dict[str, Tensor]:
    """Mark, in each output, the elements that read as memory filled with the byte `poison` would.

    Bools are left out, because `from_bytes` already refuses one that is neither 0 nor 1.
    """
    masks = {}
    for name, values in outputs.items():
        if (dtype := graph.types[name].dtype) != "bool":
            # Decode a buffer of pure poison, to see what an unwritten element looks like. For i4
            # and i48 that is not simply the poison's bytes.
            filled = np.full(to_bytes(values, graph.types[name]).size, poison, np.uint8)
            unwritten = from_bytes(filled, TensorType(dtype, values.shape))
            masks[name] = unsigned(values) == unsigned(unwritten)
    return masks
