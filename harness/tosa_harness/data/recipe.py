"""What a manifest asks for, and what a kind of data is then told about the tensor to fill."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tosa_harness.tosa.types import DType, Shape, Tensor, round_to, unsigned

Span = tuple[Any, Any]
"""The lowest and the highest value: numbers, or arrays that broadcast to the tensor."""


@dataclass(frozen=True)
class Recipe:
    kind: str
    range: tuple[float, float] | None = None
    unsigned: bool = False
    """Whether the values are from the unsigned range, held as the signed type's bits."""


@dataclass
class Crossing:
    """Deals lists of values to the operands of one op, so that all their combinations turn up."""

    combinations: int = 1

    def deal(self, values: Tensor, count: int) -> Tensor:
        """The first elements pair like with like, so a short tensor still meets every value."""
        rounds, place = np.divmod(np.arange(count), self.combinations)
        self.combinations = min(self.combinations * len(values), 1 << 40)
        return values[(rounds + place) % len(values)]


@dataclass(frozen=True)
class Request:
    dtype: DType
    shape: Shape
    limits: tuple[float, float]
    """No finite value may lie outside."""
    usual: Span
    """Where random values lie."""
    infinities: bool
    nans: bool
    window: tuple[int, ...]
    """The axes along which the op combines elements."""
    crossing: Crossing
    rng: np.random.Generator

    def allows(self, values: Tensor) -> Tensor:
        values = widened(values)
        within = (self.limits[0] <= values) & (values <= self.limits[1])
        return within | np.isinf(values) & self.infinities | np.isnan(values) & self.nans


def widened(values: Tensor) -> Tensor:
    with np.errstate(invalid="ignore"):  # converting a signalling NaN
        return values.astype(np.int64 if values.dtype.kind in "biu" else np.float64)


def from_bits(dtype: DType, bits: Any) -> Tensor:
    return np.asarray(bits).astype(f"u{dtype.numpy.itemsize}").view(dtype.numpy)


def towards(dtype: DType, value: float, direction: int) -> float:
    """Round a float within the type's range up (1) or down (-1) to one that the type holds."""
    held = round_to(dtype, np.float64(value))  # type: ignore[arg-type]
    if (float(held) - value) * direction >= 0:
        return float(held)
    outwards = (value > 0) == (direction > 0)
    return float(from_bits(dtype, int(unsigned(held)) + (1 if outwards else -1)))
