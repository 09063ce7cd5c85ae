"""Sums of integers, which must stay within their accumulator after every term."""

from collections.abc import Callable, Sequence

import numpy as np

from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.types import DType, Tensor


def require_running_sums(
    totals: Tensor, magnitudes: Tensor, terms: Callable[..., Tensor], dtype: DType
) -> None:
    """Check each sum whose terms of one sign could overflow, in the order of `terms(*index)`.

    `magnitudes` holds the same sums as `totals`, with every term counted as positive.
    """
    one_sign = (magnitudes + np.abs(totals, dtype=np.float64)) / 2
    for index in np.argwhere(one_sign > dtype.max).tolist():
        running = terms(*index).astype(np.int64).cumsum()
        if running.min() < dtype.min or running.max() > dtype.max:
            raise Unpredictable(f"the accumulator overflows {dtype} at index {index}")


def products(image: Tensor, kernel: Tensor, places: Sequence[Tensor]) -> Tensor:
    """Multiply a kernel by what it reads of an image: along each leading axis, at `places`."""
    inside = [(at >= 0) & (at < size) for at, size in zip(places, image.shape, strict=False)]
    return image[np.ix_(*map(np.compress, inside, places))] * kernel[np.ix_(*inside)]
