"""What the checks of IREE's `check` dialect demand of a tensor, as our own expectations.

A check such as `check.expect_almost_eq` replaces the specification's precision rule. Each function
here makes an `Expected`: the values that a test states for an output. It carries a `Bound`, the set
of values that each element may have, which allows what the check does and no more.

A bound's first argument is its name. Failure messages print it after "the rule is", as in "the rule
is the check's: equal".
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tosa_harness.case import Expected
from tosa_harness.tosa.bounds import Bound, Tolerance
from tosa_harness.tosa.types import DType, Tensor


@dataclass(frozen=True, kw_only=True)
class _ExplicitRange(Bound):
    """A bound given by its two ends: each element may lie from `low` to `high`.

    Where `expected` is NaN, a NaN is allowed as well. It is required only if the range there is
    empty, or has NaN for its ends.
    """

    low: Tensor
    high: Tensor

    @property
    def allows_overflow_and_flush(self) -> bool:
        """False, as IREE's checks accept no infinity or zero that lies outside their range."""
        return False

    def limits(self) -> tuple[Tensor, Tensor]:
        """Return the ends as they were given, since `expected` plus an error could round them."""
        return self.low, self.high

    @property
    def free(self) -> Any:
        """Marks the elements that may have any value at all: NaN, and every number."""
        return np.isnan(self.expected) & (self.low == -np.inf) & (self.high == np.inf)


@dataclass(frozen=True, kw_only=True)
class _FixedBound(Tolerance):
    """A `Tolerance` that gives a ready-made bound, in place of computing one.

    The judge asks an `Expected`'s tolerance for the bound, so this is how a check supplies its own.
    """

    stated: Bound = field(compare=False)

    def __str__(self) -> str:
        return self.stated.rule

    def bound(self, expected: Tensor, dtype: DType) -> Bound:
        """Return the ready-made bound, which was built from these same expected values."""
        return self.stated


class ElementRanges(_FixedBound):
    """A range for each element, which no absolute or relative tolerance describes."""


def equal(values: Tensor) -> Expected:
    """Expect these very values, for `check.expect_eq` and the checks that a bool is true."""
    return Expected(values, _FixedBound(stated=Bound("the check's: equal", values)))


def almost_equal(values: Tensor, dtype: DType, atol: float, rtol: float) -> Expected:
    """Expect each element within `atol + rtol * |value|`, for `check.expect_almost_eq`."""
    with np.errstate(invalid="ignore"):
        wide = values.astype(np.float64)
        error = Tolerance(atol, rtol).around(wide, dtype)
        rule = f"the check's: atol {atol:g}, rtol {rtol:g}"
        bound = _ExplicitRange(rule, wide, error, low=wide - error, high=wide + error)
    return Expected(values, _FixedBound(atol, rtol, stated=bound))


def between(low: Tensor, high: Tensor, nan: Tensor, dtype: DType, unsigned: bool) -> Expected:
    """Expect each element within its own range.

    This serves the tests that we export, which compare a result with two tensors of limits and
    check that all the comparisons hold; see `RangeTest` in `checks.py`. `low` and `high` are in
    fp64, and `nan` marks the elements that may be NaN. With `unsigned`, the limits are for an
    integer's bits read as unsigned.
    """
    with np.errstate(all="ignore"):
        # The ends decide the verdict. Messages also need one expected value, so take the middle, or
        # for an endless range the value nearest to zero.
        middle = np.where(np.isfinite(low + high), (low + high) / 2, np.clip(0, low, high))
        # A NaN as the expected value is how `_ExplicitRange` marks an element that may be NaN.
        middle = np.where(nan, np.nan, np.where(np.isnan(middle), 0, middle))
        half_width = np.where(low < high, high - middle, 0)
        bound = _ExplicitRange(
            "the check's range", middle, half_width, unsigned=unsigned, low=low, high=high
        )
        values = middle if dtype.is_float else middle.astype(np.int64)
        return Expected(values.astype(dtype.numpy), ElementRanges(stated=bound))
