"""What a precision rule allows for one result, and the test of actual values against it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned

MIN_DOT_PRODUCTS = 1000


@dataclass(frozen=True)
class Bound:
    rule: str
    expected: Tensor
    """In the element type if the rule is exact, and otherwise in fp64."""
    above: Tensor | float | None = None
    """How far above `expected` a value may lie. None asks for its bits, or any NaN for a NaN."""
    below: Tensor | float | None = None
    """How far below, where that differs."""
    signed: Tensor | np.bool_ | None = None
    """The elements whose sign counts even on a zero."""
    ksb: int | None = None
    """For a dot product, the number of roundings that `above` stands for."""
    dot_products: int = 0
    """How many the specification counts, where that is more than the elements."""
    unsigned: bool = False
    """Whether the limits are for the bits read as an unsigned integer."""

    def limits(self) -> tuple[Tensor, Tensor]:
        if self.above is None:
            return self.expected, self.expected
        below = self.above if self.below is None else self.below
        with np.errstate(invalid="ignore"):
            return self.expected - below, self.expected + self.above

    @property
    def free(self) -> Any:
        """The elements that may be anything at all."""
        return False if self.above is None else ~np.isfinite(self.above) & ~np.isnan(self.expected)

    @property
    def loose(self) -> Any:
        """The elements whose bound is above their own magnitude, and above 1.

        Such a bound accepts zero or the wrong sign as readily as the right value.
        """
        if self.above is None:
            return False
        reach = self.above if self.below is None else np.maximum(self.above, self.below)
        if np.max(reach) <= 1:
            return False
        return self.free | (reach > np.maximum(np.abs(self.expected), 1))

    def constrained(self) -> int:
        return self.expected.size - int(np.count_nonzero(self.loose))

    @property
    def is_inexact(self) -> bool:
        return any(error is not None and np.any(error) for error in (self.above, self.below))

    def numbers(self, tensor: Tensor) -> Tensor:
        """Read expected or actual values in fp64, as the limits are meant."""
        as_bits = self.unsigned and tensor.dtype.kind == "i"
        return (unsigned(tensor) if as_bits else tensor).astype(np.float64)


@dataclass(frozen=True)
class Tolerance:
    """A bound that a test or a target states. The three parts add up."""

    abs: float = 0.0
    rel: float = 0.0
    ulp: float = 0.0

    def __str__(self) -> str:
        return " + ".join(f"{value:g} {unit}" for unit, value in vars(self).items() if value) or "0"

    def around(self, expected: Tensor, dtype: DType) -> Tensor:
        magnitude = np.where(np.isfinite(expected), np.abs(expected), 0)
        step = ulp(dtype, expected) if dtype.is_float else 1
        return self.abs + self.rel * magnitude + self.ulp * step

    def bound(self, expected: Tensor, dtype: DType) -> Bound:
        """An unsigned array stands for a tensor whose bits are read so."""
        exact = Bound("exact", expected, unsigned=expected.dtype.kind == "u")
        return replace(self.widen(exact, dtype), rule=f"the stated tolerance, {self}")

    def widen(self, bound: Bound, dtype: DType) -> Bound:
        expected = bound.numbers(bound.expected)
        error = self.around(expected, dtype)
        above = error if bound.above is None else np.maximum(error, bound.above)
        below = None if bound.below is None else np.maximum(error, bound.below)
        return Bound(
            f"{bound.rule}, widened to {self}", expected, above, below, unsigned=bound.unsigned
        )


def ulp(dtype: DType, values: Tensor) -> Tensor:
    """Return the unit in the last place at each fp64 value: 0 for zeros, infinities and NaNs."""
    power = np.asarray(unsigned(np.asarray(values)) & np.uint64(0x7FF << 52)).view(np.float64)
    step = np.maximum(power, dtype.normal_min) * 2.0**-dtype.fraction_bits
    return np.where((power > 0) & (power < np.inf), step, 0.0)


def outside(bound: Bound, actual: Tensor, dtype: DType) -> Tensor:
    """Mark the elements that the bound does not allow."""
    with np.errstate(all="ignore"):
        if bound.above is None:
            return _differs(round_to(dtype, bound.expected), actual, dtype)
        values = bound.numbers(actual)
        low, high = bound.limits()
        wrong = np.asarray(~((low <= values) & (values <= high)))
        if wrong.any():
            wrong &= ~(bound.free | np.isnan(bound.expected) & np.isnan(values))
            if dtype.is_float and bound.ksb is None:
                wrong &= ~_overflows_or_flushes(low, high, values, dtype)
        if bound.signed is not None:
            wrong |= (
                bound.signed & (values == 0) & (np.signbit(values) != np.signbit(bound.expected))
            )
        return wrong


def _differs(expected: Tensor, actual: Tensor, dtype: DType) -> Tensor:
    wrong = np.asarray(unsigned(expected) != unsigned(actual))
    if dtype.is_float and wrong.any():
        wrong &= ~(np.isnan(expected) & np.isnan(actual))
    return wrong


def _overflows_or_flushes(low: Tensor, high: Tensor, values: Tensor, dtype: DType) -> Tensor:
    """Mark the infinities and zeros that stand for values beyond the type's normal range."""
    too_high, too_low = high > dtype.max, low < dtype.min
    if dtype == "fp8e4m3":  # it has no infinities, and overflows to NaN
        return np.isnan(values) & (too_high | too_low)
    allowed = (values == np.inf) & too_high | (values == -np.inf) & too_low
    if dtype.may_flush:
        allowed |= (values == 0) & (low < dtype.normal_min) & (high > -dtype.normal_min)
    return allowed


def failed_statistic(bound: Bound, actual: Tensor, test_set: int | None) -> str:
    """Name the check over a whole dot-product test set that the values fail, if any."""
    if bound.ksb is None or bound.above is None or test_set is None:
        return ""
    if max(actual.size, bound.dot_products) < MIN_DOT_PRODUCTS:
        return ""
    with np.errstate(all="ignore"):
        errors = (actual.astype(np.float64) - bound.expected) / bound.above * (2 * bound.ksb)
    errors = errors[np.isfinite(errors)]
    variance = 1.6 * bound.ksb * actual.size
    total, squares = abs(errors.sum()), np.dot(errors, errors)
    if test_set >= 3 and total > (limit := np.sqrt(10 * variance)):
        return f"the errors are biased: they sum to {total:.4g}, and {limit:.4g} is allowed"
    if squares > variance:
        return f"the squared errors sum to {squares:.4g}, and {variance:.4g} is allowed"
    return ""
