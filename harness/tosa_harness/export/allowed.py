"""The values that a right backend may give, as a range of the element type for each element.

The harness states what the specification allows as `Bound`s: an expected value and an error in
fp64, with allowances for overflow and for flushing subnormals. An exported test can only compare
with constants. This module therefore turns the bounds into a lowest and a highest value for each
element, which `statements.py` writes out.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.bounds import Bound, outside
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable, Unsupported
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned


@dataclass(frozen=True)
class Allowed:
    """The values that one output may have: for each element a range, and perhaps NaN."""

    dtype: DType
    expected: Tensor
    low: Tensor
    high: Tensor
    """The ends are in fp64. Where only NaN will do, `low` is above `high`."""
    nan: Tensor
    """Marks the elements that may be NaN."""
    is_one_pattern: bool
    """Whether no other bits than those of `expected` are right."""
    unsigned: bool
    """Whether the ends are for the bits read as an unsigned integer."""

    @property
    def is_anything(self) -> bool:
        """Whether every range spans the whole type, so that a test of it would check nothing."""
        low, high = _extremes(self.dtype, self.unsigned)
        return bool(np.all((self.low <= low) & (self.high >= high)))

    def as_tolerance(self) -> float | None:
        """Return the absolute tolerance around `expected` that allows the same values, if any."""
        with np.errstate(all="ignore"):
            expected = self.expected.astype(np.float64)
            special = ~np.isfinite(expected)
            # A tolerance matches an expected infinity or NaN only with itself, so the rule must
            # too.
            has_one_answer = np.where(self.nan, self.low > self.high, self.low == self.high)
            if (self.nan != np.isnan(expected)).any() or not has_one_answer[special].all():
                return None
            expected, low, high = (one[~special] for one in (expected, self.low, self.high))
            largest_error = np.maximum(high - expected, expected - low).max(initial=0)
            atol = np.float32(largest_error)
            # A device may flush a subnormal tolerance, as it does the values that it compares.
            if atol != largest_error or not np.isfinite(atol) or 0 < atol < DType.F32.normal_min:
                return None
            # The tolerance must not admit the next value outside any element's range.
            for end in (low, high):
                for near in _neighbours(round_to(self.dtype, end)):
                    value = near.astype(np.float64)
                    if (
                        ((value < low) | (value > high)) & (abs(value - expected) <= largest_error)
                    ).any():
                        return None
            return float(atol)


def allowed_outputs(trial: Trial) -> dict[str, Allowed]:
    """Return what each output of a graph may be, given its data.

    Raises `InvalidGraph`, `Unpredictable` or `Unsupported` if no answer is right.
    """
    graph, judge = trial.graph, Judge(trial)
    judge.prepare()
    return {name: _allowed(judge.allowed(name), graph.types[name].dtype) for name in graph.outputs}


def outputs_to_check(trial: Trial) -> dict[str, Allowed]:
    """Return `allowed_outputs`, or raise `Unsupported` if a test of them would mean nothing."""
    if trial.invalid:
        raise Unsupported("a test of results cannot expect a refusal")
    graph = trial.graph
    if any(graph.types[name].dtype.is_block_scaled for name in graph.inputs) or any(
        graph.types[name].dtype.is_coded for name in graph.outputs
    ):
        raise Unsupported("outside TOSA, MLIR cannot make or compare its microscaling tensors")
    try:
        outputs = allowed_outputs(trial)
    except (InvalidGraph, Unpredictable) as error:
        raise Unsupported(f"no result is right: {error}") from None
    if all(allowed.is_anything for allowed in outputs.values()):
        raise Unsupported("the rules allow any result, so the test would check nothing")
    return outputs


def _allowed(bounds: list[Bound], dtype: DType) -> Allowed:
    """Find the lowest and the highest value that any of the bounds allows for each element.

    Each value at which a range could end is put to `outside`, the test by which a run is judged, so
    that an exported test agrees with the harness.
    """
    expected, is_unsigned = (
        round_to(dtype, bounds[0].expected),
        bounds[0].unsigned or dtype == "bool",
    )
    low, high = np.full(expected.shape, np.inf), np.full(expected.shape, -np.inf)
    nan, has_other_bits = np.zeros(expected.shape, np.bool_), np.zeros(expected.shape, np.bool_)
    with np.errstate(all="ignore"):
        for bound in bounds:
            for candidate in _candidates(bound, dtype):
                values = np.broadcast_to(candidate, expected.shape)
                fits = ~outside(bound, values, dtype)
                wide = (unsigned(values) if is_unsigned else values).astype(np.float64)
                low = np.where(fits, np.fmin(low, wide), low)
                high = np.where(fits, np.fmax(high, wide), high)
                nan |= fits & np.isnan(wide)
                has_other_bits |= fits & (unsigned(values) != unsigned(expected))
    return Allowed(
        dtype, expected, low, high, nan, not (nan.any() or has_other_bits.any()), is_unsigned
    )


def _candidates(bound: Bound, dtype: DType) -> Iterator[Tensor]:
    """Yield the values of the element type at which a bound's range could end."""
    yield round_to(dtype, bound.expected)
    # A bound with no error `above` is exact, and allows nothing else.
    if bound.above is None:
        return
    for end in bound.limits():
        # An integer's limits may be for its bits as unsigned: then they wrap, as those bits do.
        whole = end if dtype.is_float else np.nan_to_num(end).astype(np.int64)
        yield round_to(dtype, whole)
        yield from _neighbours(round_to(dtype, whole)) if dtype != "bool" else ()
    # Overflow and flushing allow values apart from the range, and a range may pass the type's ends.
    special = [dtype.min, dtype.max, *([0.0, -0.0, np.nan] if dtype.is_float else [])]
    yield from round_to(dtype, np.array(special))
    yield from round_to(dtype, np.array(_extremes(dtype, bound.unsigned)))


def _extremes(dtype: DType, is_unsigned: bool) -> tuple[float, float]:
    return (-np.inf, np.inf) if dtype.has_infinity else dtype.limits(is_unsigned)


def _neighbours(values: Tensor) -> Iterator[Tensor]:
    """Yield the next bit patterns on either side, and the one across zero from a zero."""
    bits = unsigned(np.asarray(values))
    one, sign = (bits.dtype.type(n) for n in (1, 1 << 8 * bits.itemsize - 1))
    for near in (bits + one, bits - one, (bits ^ sign) + one):
        yield np.asarray(near).view(values.dtype)
