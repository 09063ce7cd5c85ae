"""What the checks of IREE's `check` dialect demand of a tensor, as our own expectations.

A check such as `check.expect_almost_eq` replaces the specification's precision rule. Each function
here makes an `Expected` whose bound allows the values that the check does, and no others.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tosa_harness.case import Expected
from tosa_harness.tosa.bounds import Bound, Tolerance
from tosa_harness.tosa.types import DType, Tensor


@dataclass(frozen=True, kw_only=True)
class _Between(Bound):
    """The values from `low` to `high`, and NaN where `expected` is NaN."""

    low: Tensor
    high: Tensor
    ksb: int = 0  # as for a dot product, overflow and flushing have no allowance of their own

    def limits(self) -> tuple[Tensor, Tensor]:
        return self.low, self.high

    @property
    def free(self) -> Any:
        return np.isnan(self.expected) & (self.low == -np.inf) & (self.high == np.inf)


@dataclass(frozen=True, kw_only=True)
class _Stated(Tolerance):
    """A tolerance whose bound is already worked out."""

    stated: Bound = field(compare=False)

    def __str__(self) -> str:
        return self.stated.rule

    def bound(self, expected: Tensor, dtype: DType) -> Bound:
        return self.stated


def equal(values: Tensor) -> Expected:
    return Expected(values, _Stated(stated=Bound("the check's: equal", values)))


def almost_equal(values: Tensor, dtype: DType, atol: float, rtol: float) -> Expected:
    with np.errstate(invalid="ignore"):
        wide = values.astype(np.float64)
        error = Tolerance(atol, rtol).around(wide, dtype)
        rule = f"the check's: atol {atol:g}, rtol {rtol:g}"
        bound = _Between(rule, wide, error, low=wide - error, high=wide + error)
    return Expected(values, _Stated(atol, rtol, stated=bound))


def between(low: Tensor, high: Tensor, nan: Tensor, dtype: DType, unsigned: bool) -> Expected:
    """Expect each element within its own range.

    `low` and `high` are in fp64, and `nan` marks the elements that may be NaN.
    """
    with np.errstate(all="ignore"):
        middle = np.where(np.isfinite(low + high), (low + high) / 2, np.clip(0, low, high))
        middle = np.where(nan, np.nan, np.where(np.isnan(middle), 0, middle))
        half_width = np.where(low < high, high - middle, 0)
        bound = _Between(
            "the check's range", middle, half_width, unsigned=unsigned, low=low, high=high
        )
        values = middle if dtype.is_float else middle.astype(np.int64)
        return Expected(values.astype(dtype.numpy), _Stated(stated=bound))
