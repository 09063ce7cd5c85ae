"""Tensors as the bytes of a `.tosa` file: little-endian, and with no bit to spare.

In memory an i4, an fp4 or an fp6 takes a byte and an i48 eight, so those are converted. The reader
and the writer of `.tosa` files use this for constants, as does the reader of Arm's generated data.
A block-scaled tensor is stored as two, its values and its scales, which are the *parts* here.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tosa_harness.case import BadInput
from tosa_harness.tosa import microscaling
from tosa_harness.tosa.types import DType, Tensor, TensorType


def part_types(tensor_type: TensorType) -> list[TensorType]:
    """Return the types of a block-scaled tensor's values and scales, or else the type itself."""
    dtype, shape = tensor_type.dtype, tensor_type.shape
    if not dtype.is_block_scaled:
        return [tensor_type]
    scales = TensorType(microscaling.SCALE_TYPE, microscaling.scale_shape(shape))
    return [TensorType(dtype.value_type, shape), scales]


def parts_of(values: Tensor, dtype: DType) -> Sequence[Tensor]:
    """Return a tensor's parts, whose types are its `part_types`."""
    return microscaling.split(dtype, values) if dtype.is_block_scaled else [values]


def joined(parts: Sequence[Tensor]) -> Tensor:
    """Return the tensor that has these parts."""
    return parts[0] if len(parts) == 1 else microscaling.join(*parts)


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
        case dtype if dtype.is_packed:
            bits = np.unpackbits(raw, count=tensor_type.size * dtype.bits, bitorder="little")
            values = np.packbits(bits.reshape(-1, dtype.bits), 1, "little").view(dtype.numpy)
        case _:
            values = raw.copy().view(tensor_type.dtype.numpy)
    return values.reshape(tensor_type.shape)


def pack(values: Tensor, dtype: DType) -> bytes:
    """Return a tensor's elements as the bytes that a file stores."""
    flat = np.ravel(values).astype(dtype.numpy, copy=False)
    if dtype.bits == 4:
        nibbles = np.pad(flat.view(np.uint8) & 15, (0, flat.size % 2))
        return (nibbles[::2] | nibbles[1::2] << 4).tobytes()
    if dtype.bits == 6:
        bits = np.unpackbits(flat.view(np.uint8)[:, None], 1, dtype.bits, "little")
        return np.packbits(bits, bitorder="little").tobytes()
    if dtype == "i48":
        return flat.view(np.uint8).reshape(-1, 8)[:, :6].tobytes()
    return flat.tobytes()
