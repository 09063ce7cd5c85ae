"""What a test asks of a generated tensor, and what a kind of data is told in order to fill it.

A *kind of data* is a function in `kinds.py`, such as `random` or `edges`. A `Recipe` comes from the
test file. A `Request` adds what the tensor's type and its operator allow.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tosa_harness.tosa.data_constraints.operand import Span
from tosa_harness.tosa.types import DType, Shape, Tensor, round_to, unsigned


@dataclass(frozen=True)
class Recipe:
    """How a test wants one tensor generated: a kind of data, such as `edges`, and a range."""

    kind: str
    range: tuple[float, float] | None = None
    unsigned: bool = False
    """Whether the values are from the unsigned range, stored as the signed type's bits."""


@dataclass
class Combinations:
    """Fills the operands of one node from lists of values, so that every combination turns up.

    Each operand cycles through its list, and shifts by one place each time that the earlier
    operands have been through all their combinations.
    """

    period: int = 1
    """How many elements it takes for the operands so far to show all their combinations."""

    def fill(self, values: Tensor, count: int) -> Tensor:
        """Return `count` elements for the next operand.

        The first ones pair each value with itself, so that even a short tensor meets every value.
        """
        rounds, place = np.divmod(np.arange(count), self.period)
        # The cap is above any tensor's size, and keeps the period within numpy's integers.
        self.period = min(self.period * len(values), 1 << 40)
        return values[(rounds + place) % len(values)]


@dataclass(frozen=True)
class Request:
    """All that a kind of data knows about the tensor that it is to fill."""

    dtype: DType
    shape: Shape
    limits: tuple[float, float]
    """No finite value may lie outside."""
    usual: Span
    """Where random values lie."""
    infinities: bool
    nans: bool
    """Whether infinities, and NaNs, may be among the values."""
    window: tuple[int, ...]
    """The axes along which the operator combines elements."""
    combinations: Combinations
    rng: np.random.Generator

    def allows(self, values: Tensor) -> Tensor:
        """Mark the values that the tensor may hold."""
        values = widened(values)
        within = (self.limits[0] <= values) & (values <= self.limits[1])
        return within | np.isinf(values) & self.infinities | np.isnan(values) & self.nans


def widened(values: Tensor) -> Tensor:
    """Convert to int64 or fp64."""
    with np.errstate(invalid="ignore"):  # converting a signalling NaN
        return values.astype(np.int64 if values.dtype.kind in "biu" else np.float64)


def from_bits(dtype: DType, bits: Any) -> Tensor:
    """Make elements of a type from their bit patterns, given as integers."""
    return np.asarray(bits).astype(f"u{dtype.numpy.itemsize}").view(dtype.numpy)


def round_towards(dtype: DType, value: float, direction: int) -> float:
    """Round a float within the type's range up (1) or down (-1) to one that the type holds."""
    nearest = round_to(dtype, np.float64(value))  # type: ignore[arg-type]
    if (float(nearest) - value) * direction >= 0:
        return float(nearest)
    # The nearest value lies on the wrong side. Adding 1 to a float's bits moves it away from zero.
    outwards = (value > 0) == (direction > 0)
    return float(from_bits(dtype, int(unsigned(nearest)) + (1 if outwards else -1)))
