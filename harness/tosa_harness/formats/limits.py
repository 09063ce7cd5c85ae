"""The limits on the size of a tensor that any file may describe."""

import math

from tosa_harness.tosa.types import DType, Shape, TensorType

MAX_ELEMENTS = 1 << 27
MAX_RANK = 32
MAX_MODEL_BYTES = 2 << 30


def sized(dtype: DType, shape: Shape) -> TensorType:
    """Return a tensor type, if it is within the limits."""
    if len(shape) > MAX_RANK:
        raise ValueError(f"rank {len(shape)} is over the limit of {MAX_RANK}")
    if math.prod(max(size, 1) for size in shape) > MAX_ELEMENTS:
        raise ValueError(f"shape {list(shape)} is over the limit of {MAX_ELEMENTS:,} elements")
    return TensorType(dtype, shape)
