"""The REQUIREs on integer sums and differences.

A REQUIRE is the specification's condition on an operator's data, without which any result is
allowed. The specification adds integers with `apply_add_s`, which requires every result to fit its
type. So a sum must fit its accumulator after each term, and not only at the end: one that overflows
and comes back has an unpredictable result. The oracle, our own numpy version of each operator, sums
in whatever order is fastest. The functions here find the few sums that could overflow, and add
those up again in the pseudocode's order.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.record import require_within
from tosa_harness.tosa.types import DType, Tensor

_FP64_MARGIN = 1 + 2.0**-20
"""Covers the rounding of a sum of magnitudes that was computed in fp64."""


def largest_magnitude(values: Tensor) -> int:
    """Return the largest absolute value. As a Python integer it cannot wrap, as `np.abs` can."""
    return max(-int(values.min()), int(values.max()))


def exact_type(largest: int) -> Any:
    """Return a numpy type in which integers up to this magnitude do not wrap.

    Beyond int64 that is `object`, whose elements are Python's integers.
    """
    return np.int64 if largest <= DType.I64.max else object


def without_overflow(ufunc: np.ufunc, a: Tensor, b: Tensor, dtype: DType) -> Tensor:
    """Apply `np.add` or `np.subtract`, and require an integer result to fit `dtype`."""
    if not dtype.is_float and (largest := largest_magnitude(a) + largest_magnitude(b)) > dtype.max:
        exact = np.asarray(ufunc(a, b, dtype=exact_type(largest)))
        require_within(exact, dtype.min, dtype.max, f"the result overflows {dtype}")
    return ufunc(a, b)


def require_running_sums(
    totals: Tensor, magnitudes: Tensor, terms: Callable[..., Tensor], dtype: DType
) -> None:
    """Require each sum, and each of its terms, to fit `dtype` at every step.

    `totals` holds the sums, and `magnitudes` the same sums with every term counted as positive.
    Both may be rounded to fp64, but must not have wrapped. `terms(*index)` lists the exact terms
    of one sum, in the pseudocode's order.
    """
    # No partial sum is larger than all the positive terms together, P, or all the negative ones, N.
    # The magnitudes are P + N and the total is P - N, so this is the larger of the two.
    terms_of_one_sign = (magnitudes + np.abs(totals, dtype=np.float64)) / 2
    for index in np.argwhere(terms_of_one_sign * _FP64_MARGIN > dtype.max).tolist():
        wide = exact_type(int(magnitudes[*index] * _FP64_MARGIN))
        listed = terms(*index).astype(wide).ravel()
        steps = np.concatenate([listed, listed.cumsum()])
        if steps.min() < dtype.min or steps.max() > dtype.max:
            raise Unpredictable(f"the accumulator overflows {dtype} at index {index}")


def window_products(image: Tensor, kernel: Tensor, places: Sequence[Tensor]) -> Tensor:
    """Multiply a kernel by the elements of an image that it reads, leaving padding out.

    `places` gives, for each leading axis, the image position under each kernel position.
    """
    inside = [(at >= 0) & (at < size) for at, size in zip(places, image.shape, strict=False)]
    return image[np.ix_(*map(np.compress, inside, places))] * kernel[np.ix_(*inside)]
