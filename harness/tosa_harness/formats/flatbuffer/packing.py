"""Tensors as the bytes of a `.tosa` file: little-endian, two i4 to a byte, six bytes to an i48.

In memory an i4 takes a byte and an i48 eight, so those two are converted. The reader and the writer
of `.tosa` files use this for constants, as does the reader of Arm's generated data.
"""

from typing import Any

import numpy as np

from tosa_harness.case import BadInput
from tosa_harness.tosa.types import DType, Tensor, TensorType


def packed_size(tensor_type: TensorType) -> int:
    """Return the number of bytes that a tensor takes. A bool takes a whole byte."""
    return (
        tensor_type.size
        if tensor_type.dtype == "bool"
        else (tensor_type.size * tensor_type.dtype.bits + 7) // 8
    )


def unpack(data: Any, tensor_type: TensorType, name: str) -> Tensor:
    """Read a tensor from a buffer, or from a list of bytes. Writers may pad the end.

    `name` is the tensor's name, for the error if there are too few bytes.
    """
    data = bytes(data) if isinstance(data, list) else data
    if min(tensor_type.shape, default=0) < 0 or len(data) < packed_size(tensor_type):
        raise BadInput(f"{name!r} is {tensor_type}, but holds {len(data)} bytes")
    raw = np.frombuffer(data, np.uint8, packed_size(tensor_type))
    match tensor_type.dtype:
        case DType.BOOL:
            values = raw != 0
        case DType.I4:
            # The low half of a byte comes first. Shifting up and back extends the sign, as for i48.
            values = (np.stack([raw << 4, raw], 1).view(np.int8) >> 4).ravel()[: tensor_type.size]
        case DType.I48:
            values = np.pad(raw.reshape(-1, 6), ((0, 0), (2, 0))).view(np.int64) >> 16
        case _:
            values = raw.copy().view(tensor_type.dtype.numpy)
    return values.reshape(tensor_type.shape)


def pack(values: Tensor, dtype: DType) -> bytes:
    """Return a tensor's elements as the bytes that a file stores."""
    flat = np.ravel(values).astype(dtype.numpy, copy=False)
    if dtype == "i4":
        nibbles = np.pad(flat.view(np.uint8) & 15, (0, flat.size % 2))
        return (nibbles[::2] | nibbles[1::2] << 4).tobytes()
    if dtype == "i48":
        return flat.view(np.uint8).reshape(-1, 8)[:, :6].tobytes()
    return flat.tobytes()
