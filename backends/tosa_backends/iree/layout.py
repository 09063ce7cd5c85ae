"""Tensors as the bytes that IREE's functions take and return."""

import numpy as np

from tosa_backends.program import elements
from tosa_harness.formats.flatbuffer.packing import pack, unpack
from tosa_harness.tosa.types import Tensor, TensorType


def to_bytes(tensor: Tensor, held: TensorType) -> Tensor:
    if held.dtype == "i4":
        return np.frombuffer(pack(tensor, held.dtype), np.uint8)
    return np.ascontiguousarray(tensor).reshape(-1).view(np.uint8)


def from_bytes(data: Tensor, held: TensorType) -> Tensor:
    if held.dtype == "i4":
        return unpack(data, held, "the result")
    values = elements(data[: held.size * held.dtype.numpy.itemsize], held)
    # An i48 takes eight bytes, of which the last two mean nothing.
    return np.asarray(values << 16 >> 16) if held.dtype == "i48" else values
