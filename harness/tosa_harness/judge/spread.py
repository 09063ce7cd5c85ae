"""Holding a graph's outputs to the spread of noisy runs: the error that rounding explains.

The oracle, our numpy implementation of TOSA, runs the graph many times with noise
(`noise.py`). Each output element may lie `MARGIN` times as far from the noiseless result as it does
in any of those runs. No intermediate has to be visible, so the check serves loops and fused graphs.

The allowance only grows with each run, so the runs are made in stages, and outputs that an early
stage accepts need no more. Most backends need only a few runs. The verdict is always
that of all the runs.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from tosa_harness.judge.noise import NOISELESS, NoisyOracle, Path, TooLong, style_of
from tosa_harness.judge.oracle_run import OracleRun
from tosa_harness.judge.rounding import BY_ROUNDING
from tosa_harness.judge.widening import Widening
from tosa_harness.tosa.bounds import Bound, same_number, ulp
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.types import DType, Tensor, round_to

MARGIN = 2.0
_LEAST_ULPS = 2
"""What a float is always allowed. The noise leaves results alone that need no rounding, though the
specification lets some be a step off. Where it does not, the worst-case check holds them exact."""
_STAGES = (0, 4, 8, 16, 48)
"""How many noisy runs have been made at the end of each stage."""
_LAST_STAGE_OF_SMALL_GRAPHS = 128
"""More runs cost such graphs little, and their special values need more combinations of styles."""
_EARLY_STAGES = (1, 2, 3, 5, 6, 7, 10, 12, 14, 20, 24, 28, 32, 40)
"""A larger graph's runs are costly, so it may also pass after this many, but only by a bound that
is `loose` nowhere. Whether a graph is too chaotic to check is left to the `_STAGES`."""
_FEW_OPERATORS = 8
_MOST_PATHS = 3
"""Up to this many ways through the control flow, outputs must match one of them."""
_SMALLEST_SCALE = 0.01
"""An error below half of this is never loose, since outputs that should be zero have no size."""
_SPECIAL_VALUES = (np.inf, -np.inf, np.nan)


def sizes_of(values: Tensor) -> Tensor:
    """Return each element's size, or the median of the finite, nonzero sizes if that is more."""
    sizes = np.abs(np.nan_to_num(values, posinf=0, neginf=0))
    usual = np.median(found) if (found := sizes[sizes > 0]).size else _SMALLEST_SCALE
    return np.maximum(sizes, usual)


@dataclass(frozen=True)
class SpreadBound(Bound):
    """What the runs allow for one output. `also` holds the infinities and NaNs that they gave."""

    plain: tuple[Tensor, ...] = ()
    """The outputs without noise: with every intermediate rounded, and with none."""

    @property
    def gross_error(self) -> Tensor:
        """For each element, half its size, or half the tensor's usual size if that is more."""
        return np.maximum(sizes_of(self.expected), _SMALLEST_SCALE) / 2

    @property
    def loose(self) -> Any:
        """Marks the elements whose `reach`, the error that they are allowed, is a gross error.

        The limit of 1 that single operators have would call any value between 0 and 1 checked.
        """
        return self.reach > self.gross_error

    def allowing(self, right: Tensor) -> "SpreadBound":
        """Also allow these values, which are known to be right."""
        with np.errstate(all="ignore"):
            return replace(self, also=(*self.also, right.astype(np.float64)))

    def checked(self, actual: Tensor) -> int:
        """Count the elements that are finite within a narrow bound, or equal a `plain` value."""
        with np.errstate(all="ignore"):
            values = actual.astype(np.float64)
            is_plain = np.any([same_number(one, values) for one in self.plain], axis=0)
            return int(np.count_nonzero(is_plain | np.isfinite(values) & ~self.loose))


@dataclass
class _Envelope:
    """The range of one output's elements over the runs so far."""

    dtype: DType
    plain: list[Tensor]
    """As in `SpreadBound`."""
    centre: Tensor
    """The noiseless result, or where that is not finite, the first finite one of any run."""
    reach: Tensor
    """How far from `centre` the farthest finite result has been."""
    gave: list[Tensor]
    """For each of `_SPECIAL_VALUES`, the elements that had it in some run."""

    @classmethod
    def around(cls, dtype: DType, noiseless: Tensor, rounded: Tensor | None) -> "_Envelope":
        plain = [round_to(dtype, noiseless), *([] if rounded is None else [rounded])]
        envelope = cls(
            dtype,
            [one.astype(np.float64) for one in plain],
            noiseless.astype(np.float64),
            np.zeros(noiseless.shape),
            [np.zeros(noiseless.shape, np.bool_) for _ in _SPECIAL_VALUES],
        )
        for one in (noiseless, *plain):
            envelope.add(one)
        return envelope

    def add(self, output: Tensor) -> None:
        values = output.astype(np.float64)
        is_finite = np.isfinite(values)
        self.centre = np.where(is_finite & ~np.isfinite(self.centre), values, self.centre)
        self.reach = np.where(is_finite, np.fmax(self.reach, abs(values - self.centre)), self.reach)
        if not is_finite.all():
            pairs = zip(self.gave, _SPECIAL_VALUES, strict=True)
            self.gave = [gave | same_number(values, np.array(value)) for gave, value in pairs]

    def bound(self) -> SpreadBound:
        # An element that is finite in some runs only lies at an overflow, a pole, or the edge of a
        # domain. Which infinity or NaN it becomes there can hang on the sign of a zero.
        erratic = np.isfinite(self.centre) & np.any(self.gave, axis=0)
        pairs = zip([gave | erratic for gave in self.gave], _SPECIAL_VALUES, strict=True)
        also = tuple(np.where(gave, value, self.centre) for gave, value in pairs if gave.any())
        least = _LEAST_ULPS * ulp(self.dtype, self.centre) if self.dtype.is_float else 0
        reach = np.clip(self.reach * MARGIN, least, np.finfo(np.float64).max)
        if self.dtype.is_coded:  # the distance between two codes says nothing of their numbers
            reach = np.where(reach > 0, np.finfo(np.float64).max, 0)
        return SpreadBound(BY_ROUNDING, self.centre, reach, also=also, plain=tuple(self.plain))


@dataclass
class _Series:
    """Noisy runs that are all forced along one `path`. If that is None, each goes its own way."""

    oracle: NoisyOracle
    rounded: OracleRun
    path: Path | None
    stages: list[dict[str, SpreadBound]] = field(default_factory=list)
    envelopes: dict[str, _Envelope] = field(default_factory=dict)
    paths_taken: dict[Path, None] = field(default_factory=dict)
    made: int = 0
    """How many noisy runs have been made."""
    abandoned: int = 0
    """How many runs gave no outputs, as their noise broke a REQUIRE or kept a loop going."""

    def __iter__(self) -> Iterator[dict[str, SpreadBound]]:
        """Yield the bounds of each stage, making the runs that an earlier call has not made."""
        extra = [_LAST_STAGE_OF_SMALL_GRAPHS] if self.rounded.is_small else _EARLY_STAGES
        for index, count in enumerate(sorted([*_STAGES, *extra])):
            if index == len(self.stages):
                with np.errstate(all="ignore"):
                    self._run_up_to(count)
                    self.stages.append({n: one.bound() for n, one in self.envelopes.items()})
            bounds = self.stages[index]
            if count not in _EARLY_STAGES or not any(one.loose.any() for one in bounds.values()):
                yield bounds

    def _run_up_to(self, count: int) -> None:
        if not self.envelopes:
            self._start()
        for number in range(self.made, count):
            try:
                outputs, path = self.oracle.run(style_of(number), number, self.path)
            except (Unpredictable, TooLong):
                self.abandoned += 1
                continue
            self.paths_taken[path] = None
            for name, envelope in self.envelopes.items():
                envelope.add(outputs[name])
        self.made = count

    def _start(self) -> None:
        noiseless = self.rounded.outputs
        with suppress(Unpredictable, TooLong):
            noiseless, path = self.oracle.run(NOISELESS, 0, self.path)
            self.paths_taken[path] = None
        # The plain run's outputs are right only for the path that it took.
        rounded = self.rounded.outputs if self.path in (None, self.rounded.path) else {}
        types = self.oracle.graph.types
        self.envelopes = {
            name: _Envelope.around(types[name].dtype, output, rounded.get(name))
            for name, output in noiseless.items()
        }


class Spread:
    """The bounds that noisy runs give for a graph's outputs, on one set of inputs."""

    def __init__(
        self, rounded: OracleRun, widening: Widening, frees_undefined: bool = False
    ) -> None:
        """`rounded` is the oracle's plain run, in which each result is rounded to its type.

        A run whose noise breaks a REQUIRE is abandoned, but see `NoisyOracle.frees_undefined`.
        """
        self.rounded = rounded
        # Noise may lengthen a loop. One that runs far longer than the oracle's may never end.
        most_steps = 4 * rounded.steps + 5000
        self.oracle = NoisyOracle(
            rounded.graph, rounded.inputs, widening, most_steps, frees_undefined=frees_undefined
        )
        self._series: dict[Path | None, _Series] = {}

    def candidates(self) -> Iterator[Mapping[str, SpreadBound]]:
        """Yield bounds for all the outputs, the cheapest first. Meeting any one set is enough.

        Where rounding can change which branch is taken or when a loop ends, each way has bounds of
        its own, so that a value between two right ones is still wrong.
        """
        yield from self._along(self.rounded.path)
        if not self.rounded.path:
            return
        unforced = self._along(None)
        stages = list(unforced)
        others = [path for path in unforced.paths_taken if path != self.rounded.path]
        if len(others) >= _MOST_PATHS:
            yield from stages
            return
        for path in others:
            yield from self._along(path)

    @cached_property
    def erring_when_exact(self) -> Iterable[Mapping[str, SpreadBound]]:
        """The stages of runs in which results that need no rounding may be a step off too.

        The specification allows that, as in 0.5 + 0.5 giving the float below 1. A model can amplify
        such a step beyond all real error, so only a graph of a few operators has these runs.
        """
        if self.rounded.steps > _FEW_OPERATORS:
            return ()
        oracle = replace(self.oracle, errs_when_exact=True)
        return _Series(oracle, self.rounded, self.rounded.path)

    def widest(self) -> Mapping[str, SpreadBound]:
        """Return one set of bounds that covers every way through the graph."""
        return list(self._along(None if self.rounded.path else self.rounded.path))[-1]

    def along_oracle_path(self) -> Mapping[str, SpreadBound]:
        """Return the last stage's bounds for the way through the graph that the oracle takes."""
        return list(self._along(self.rounded.path))[-1]

    def so_far(self) -> Mapping[str, SpreadBound] | None:
        """Return the bounds of the runs that have been made along the oracle's path, if any."""
        stages = self._along(self.rounded.path).stages
        return stages[-1] if stages else None

    @property
    def is_reliable(self) -> bool:
        """Whether enough runs gave outputs to call a value beyond their spread wrong."""
        return all(series.abandoned <= series.made / 2 for series in self._series.values())

    def _along(self, path: Path | None) -> _Series:
        if path not in self._series:
            self._series[path] = _Series(self.oracle, self.rounded, path)
        return self._series[path]
