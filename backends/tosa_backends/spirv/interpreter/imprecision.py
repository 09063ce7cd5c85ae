"""Float arithmetic that is as inexact as the Vulkan specification lets a driver be.

The appendix "Precision and Operation of SPIR-V Instructions" leaves a driver several *liberties*,
such as a division that is 2.5 ULP off. A kernel that passes only on exact arithmetic leans on its
driver, and may fail on another GPU. An `Imprecision` says which liberties to take, and `Arithmetic`
takes them, on numpy scalars or arrays of f16 and f32. `inexact` applies it to instructions.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from tosa_backends.spirv.interpreter.values import Data, unsigned

LIBERTIES = ("division", "functions", "fusing", "flushing", "rounding")
"""What a driver may do. docs/reference/interpreter.md gives the figures for each."""

DIRECTIONS = ("mixed", "away_from_zero", "towards_zero")
"""The ways in which errors can go. With `mixed`, a hash of the operands chooses for each result."""

_GOLDEN_RATIO = np.uint32(0x9E3779B1)
"""The multiplier of Fibonacci hashing, which spreads a change in any bit to the top bits."""


@dataclass(frozen=True)
class Imprecision:
    """The liberties that the interpreter takes, and the direction of its errors."""

    liberties: tuple[str, ...]
    direction: str = "mixed"

    @classmethod
    def of(cls, inexact: bool | str | Iterable[str], direction: str) -> "Imprecision | None":
        """Read the option `inexact`: true for all liberties, or their names. None means exact."""
        if isinstance(inexact, str):
            inexact = inexact.replace(",", " ").split()
        names = list(inexact) if isinstance(inexact, Iterable) else LIBERTIES if inexact else ()
        for name in names:
            if name not in LIBERTIES:
                raise ValueError(
                    f"inexact has {name!r}: use true, or any of {', '.join(LIBERTIES)}"
                )
        if direction not in DIRECTIONS:
            raise ValueError(f"error_direction is {direction!r}: use {', '.join(DIRECTIONS)}")
        if not names and direction != "mixed":
            raise ValueError("error_direction has no effect without `inexact`")
        return cls(tuple(each for each in LIBERTIES if each in names), direction) if names else None

    def __str__(self) -> str:
        which = "" if self.liberties == LIBERTIES else f" in {' and '.join(self.liberties)}"
        direction = "" if self.direction == "mixed" else f", {self.direction.replace('_', ' ')}"
        return f"inexact{which}{direction}"


class Arithmetic:
    """The operations whose precision the specification states outright.

    `modes` are an entry point's execution modes, by which it can ask for rounding to nearest and
    for subnormals, at each width. An operation's *exact* result is computed in f64.
    """

    def __init__(self, imprecision: Imprecision, modes: Iterable[tuple[Any, ...]]) -> None:
        self.liberties, self._direction = imprecision.liberties, imprecision.direction
        self._flushed_types = self._types_open_to("flushing", "DenormPreserve", modes)
        self._directed_types = self._types_open_to("rounding", "RoundingModeRTE", modes)

    def _types_open_to(
        self, liberty: str, forbidding_mode: str, modes: Iterable[tuple[Any, ...]]
    ) -> set[np.dtype[Any]]:
        widths = (16, 32) if liberty in self.liberties else ()
        return {np.dtype(f"f{w // 8}") for w in widths if (forbidding_mode, w) not in modes}

    def flush(self, x: Data) -> Data:
        """Replace each subnormal by a zero of its sign. A value that is no float is unchanged."""
        return self._flush_where_tiny(x, x)

    def _flush_where_tiny(self, result: Data, exact: Data) -> Data:
        """Flush a result where its exact value is subnormal, even if it was rounded up."""
        if result.dtype not in self._flushed_types:
            return result
        is_tiny = abs(exact) < np.finfo(result.dtype).smallest_normal
        return np.where(is_tiny, np.copysign(result.dtype.type(0), result), result)[()]

    def _errs_away_from_zero(self, operands: Iterable[Data]) -> Data:
        """Choose each result's direction. As on a GPU, the same operands give the same result."""
        if self._direction != "mixed":
            return np.bool_(self._direction == "away_from_zero")

        def stir(state: Data, operand: Data) -> Data:
            state = (state ^ unsigned(operand).astype(np.uint32)) * _GOLDEN_RATIO
            return (state ^ state >> 15) * _GOLDEN_RATIO

        return reduce(stir, operands, _GOLDEN_RATIO) >> 31 == 1

    def rounded(self, nearest: Data, exact: Data, operands: Iterable[Data]) -> Data:
        """Finish a "correctly rounded" result, which may be either neighbour of the exact value."""
        if nearest.dtype in self._directed_types:
            is_away = self._errs_away_from_zero(operands)
            must_move = np.where(is_away, abs(nearest) < abs(exact), abs(nearest) > abs(exact))
            goal = np.copysign(np.where(is_away, np.inf, 0), exact).astype(nearest.dtype)
            nearest = np.where(must_move, np.nextafter(nearest, goal), nearest)[()]
        return self._flush_where_tiny(nearest, exact)

    def _basic(self, function: Callable[..., Data], *operands: Data) -> Data:
        """Apply an operation that is correctly rounded, such as a sum.

        One operand may be an unrounded product, in f64. The result has the other's type.
        """
        flushed = list(map(self.flush, operands))
        exact = function(*(x.astype(np.float64) for x in flushed))
        dtype = min(x.dtype for x in operands)
        return self.rounded(exact.astype(dtype), exact, flushed)

    def add(self, x: Data, y: Data) -> Data:
        return self._basic(np.add, x, y)

    def subtract(self, x: Data, y: Data) -> Data:
        return self._basic(np.subtract, x, y)

    def multiply(self, x: Data, y: Data) -> Data:
        return self._basic(np.multiply, x, y)

    def unrounded_product(self, x: Data, y: Data) -> Data:
        """Return the product that a fused multiply-add works with, in f64."""
        return self.flush(x).astype(np.float64) * self.flush(y).astype(np.float64)

    def _off_by(self, allowance: Data, exact: Data, operands: list[Data]) -> Data:
        """Return the float that is farthest from an exact value, and within an allowance of it."""
        dtype = operands[0].dtype
        outwards = np.copysign(allowance, exact)
        bound = exact + np.where(self._errs_away_from_zero(operands), outwards, -outwards)
        farthest, nearest = bound.astype(dtype), exact.astype(dtype)
        # Past the largest float, the specification allows an infinity.
        is_beyond = (abs(farthest - exact) > allowance) & np.isfinite(farthest)
        inwards = np.where(farthest > exact, -np.inf, np.inf).astype(dtype)
        farthest = np.where(is_beyond, np.nextafter(farthest, inwards), farthest)
        # IEEE 754 dictates the results that are zeros, infinities or NaN.
        is_kept = (allowance == 0) | ~np.isfinite(nearest) | ~np.isfinite(allowance)
        return self.flush(np.where(is_kept, nearest, farthest)[()])

    def _approximate(
        self,
        liberty: str,
        function: Callable[..., Data],
        allowance: Callable[..., Data],
        *operands: Data,
    ) -> Data:
        """Apply a function with the most error that `allowance(result's ULP, *operands)` gives."""
        flushed = list(map(self.flush, operands))
        wide = [x.astype(np.float64) for x in flushed]
        exact, dtype = function(*wide), operands[0].dtype
        if liberty not in self.liberties:
            return self.flush(exact.astype(dtype))
        return self._off_by(allowance(_ulp(exact, dtype), *wide), exact, flushed)

    def divide(self, x: Data, y: Data) -> Data:
        quotient = self._approximate("division", np.divide, lambda ulp, *_: 2.5 * ulp, x, y)
        if "division" not in self.liberties:
            return quotient
        # Nothing is promised for a divisor whose reciprocal is subnormal. A GPU multiplies by that
        # reciprocal, which it has flushed to zero.
        is_huge = abs(y) > 1 / np.finfo(y.dtype).smallest_normal
        return np.where(is_huge, x * np.copysign(y.dtype.type(0), y), quotient)[()]

    def inverse_sqrt(self, x: Data) -> Data:
        return self._approximate("functions", lambda x: 1 / np.sqrt(x), lambda ulp, _: 2 * ulp, x)

    def exponential(self, function: Callable[[Data], Data], x: Data) -> Data:
        """Apply `np.exp` or `np.exp2`."""
        least = 1 if x.itemsize == 2 else 3
        return self._approximate(
            "functions", function, lambda ulp, x: (least + 2 * abs(x)) * ulp, x
        )

    def logarithm(self, function: Callable[[Data], Data], x: Data) -> Data:
        """Apply `np.log` or `np.log2`."""
        # The specification's bound is strict, so the error stays just below it.
        near_one = math.nextafter(2.0 ** (-7 if x.itemsize == 2 else -21), 0)

        def allowance(ulp: Data, x: Data) -> Data:
            return np.where((x >= 0.5) & (x <= 2), near_one, 3 * ulp)

        return self._approximate("functions", function, allowance, x)

    def sinusoid(self, function: Callable[[Data], Data], x: Data) -> Data:
        """Apply `np.sin` or `np.cos`. Past pi nothing is promised, and the error grows with x."""
        error = 2.0 ** (-7 if x.itemsize == 2 else -11)
        return self._approximate(
            "functions", function, lambda _, x: error * np.maximum(abs(x) / math.pi, 1), x
        )

    def arctangent(self, function: Callable[..., Data], *operands: Data) -> Data:
        """Apply `np.arctan` or `np.arctan2`."""
        ulps = 5 if operands[0].itemsize == 2 else 4096
        return self._approximate("functions", function, lambda ulp, *_: ulps * ulp, *operands)


def _ulp(exact: Data, dtype: np.dtype[Any]) -> Data:
    """Return the least gap between floats around a value: at a power of two, the gap below.

    Among subnormals it is 0, since an error of a few such gaps could turn a result's sign.
    """
    format_ = np.finfo(dtype)
    _, exponent = np.frexp(np.nextafter(abs(exact), 0))
    gap = np.ldexp(1.0, np.maximum(exponent - 1, format_.minexp) - format_.nmant)
    return np.where(abs(exact) < format_.smallest_normal, 0, gap)
