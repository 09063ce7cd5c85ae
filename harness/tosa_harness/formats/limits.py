"""The limits on what any file may describe.

They lie well above real models. A file beyond them is refused before it can exhaust memory.
"""

import math

from tosa_harness.tosa.types import DType, Shape, TensorType

MAX_ELEMENTS = 1 << 27
"""The number of elements in one tensor."""
MAX_RANK = 32
MAX_MODEL_BYTES = 2 << 30


def sized(dtype: DType, shape: Shape) -> TensorType:
    """Return a tensor type, or raise `ValueError` if it is beyond the limits."""
    if len(shape) > MAX_RANK:
        raise ValueError(f"rank {len(shape)} is over the limit of {MAX_RANK}")
    # A dimension of 0 counts as 1, so that it cannot hide a huge one beside it.
    if math.prod(max(size, 1) for size in shape) > MAX_ELEMENTS:
        raise ValueError(f"shape {list(shape)} is over the limit of {MAX_ELEMENTS:,} elements")
    return TensorType(dtype, shape)
