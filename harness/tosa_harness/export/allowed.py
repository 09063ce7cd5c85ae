"""The values that a right backend may give, as a range of the element type for each element."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.bounds import Bound, outside
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned


@dataclass(frozen=True)
class Allowed:
    dtype: DType
    expected: Tensor
    low: Tensor
    high: Tensor
    """The ends are in fp64. Where only NaN will do, `low` is above `high`."""
    nan: Tensor
    is_one_pattern: bool
    """Whether no other bits than those of `expected` are right."""
    unsigned: bool
    """Whether the ends are for the bits read as an unsigned integer."""

    @property
    def is_anything(self) -> bool:
        low, high = _extremes(self.dtype, self.unsigned)
        return bool(np.all((self.low <= low) & (self.high >= high)))

    def as_tolerance(self) -> float | None:
        """Return the absolute tolerance around `expected` that allows the same values, if any."""
        with np.errstate(all="ignore"):
            expected = self.expected.astype(np.float64)
            special = ~np.isfinite(expected)
            alone = np.where(self.nan, self.low > self.high, self.low == self.high)
            if (self.nan != np.isnan(expected)).any() or not alone[special].all():
                return None
            expected, low, high = (one[~special] for one in (expected, self.low, self.high))
            reach = np.maximum(high - expected, expected - low).max(initial=0)
            atol = np.float32(reach)
            # A device may flush a subnormal tolerance, as it does the values that it compares.
            if atol != reach or not np.isfinite(atol) or 0 < atol < DType.F32.normal_min:
                return None
            for end in (low, high):
                for near in _neighbours(round_to(self.dtype, end)):
                    value = near.astype(np.float64)
                    if (((value < low) | (value > high)) & (abs(value - expected) <= reach)).any():
                        return None
            return float(atol)


def allowed_outputs(trial: Trial) -> dict[str, Allowed]:
    """Raises `InvalidGraph`, `Unpredictable` or `Unsupported` if no answer is right."""
    graph, judge = trial.graph, Judge(trial)
    judge.prepare()
    return {name: _allowed(judge.allowed(name), graph.types[name].dtype) for name in graph.outputs}


def _allowed(bounds: list[Bound], dtype: DType) -> Allowed:
    """Try the values at which a bound can end against the bound itself, so as to agree with it."""
    expected, is_unsigned = (
        round_to(dtype, bounds[0].expected),
        bounds[0].unsigned or dtype == "bool",
    )
    low, high = np.full(expected.shape, np.inf), np.full(expected.shape, -np.inf)
    nan, other = np.zeros(expected.shape, np.bool_), np.zeros(expected.shape, np.bool_)
    with np.errstate(all="ignore"):
        for bound in bounds:
            for candidate in _candidates(bound, dtype):
                values = np.broadcast_to(candidate, expected.shape)
                fits = ~outside(bound, values, dtype)
                wide = (unsigned(values) if is_unsigned else values).astype(np.float64)
                low = np.where(fits, np.fmin(low, wide), low)
                high = np.where(fits, np.fmax(high, wide), high)
                nan |= fits & np.isnan(wide)
                other |= fits & (unsigned(values) != unsigned(expected))
    return Allowed(dtype, expected, low, high, nan, not (nan.any() or other.any()), is_unsigned)


def _candidates(bound: Bound, dtype: DType) -> Iterator[Tensor]:
    yield round_to(dtype, bound.expected)
    if bound.above is None:
        return
    for end in bound.limits():
        # An integer's limits may be for its bits as unsigned: then they wrap, as those bits do.
        whole = end if dtype.is_float else np.nan_to_num(end).astype(np.int64)
        yield round_to(dtype, whole)
        yield from _neighbours(round_to(dtype, whole)) if dtype != "bool" else ()
    special = [dtype.min, dtype.max, *([0.0, -0.0, np.nan] if dtype.is_float else [])]
    yield from round_to(dtype, np.array(special))
    yield from round_to(dtype, np.array(_extremes(dtype, bound.unsigned)))


def _extremes(dtype: DType, is_unsigned: bool) -> tuple[float, float]:
    return (-np.inf, np.inf) if dtype.has_infinity else dtype.limits(is_unsigned)


def _neighbours(values: Tensor) -> Iterator[Tensor]:
    """Yield the next bit patterns on either side, and with the other sign, for zero's sake."""
    bits = unsigned(np.asarray(values))
    one, sign = (bits.dtype.type(n) for n in (1, 1 << 8 * bits.itemsize - 1))
    for near in (bits + one, bits - one, (bits ^ sign) + one):
        yield np.asarray(near).view(values.dtype)
