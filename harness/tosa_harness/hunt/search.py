"""The fuzzer's search: drawing graphs for some targets, running them, and grouping failures.

A *target* is a backend with its settings. The targets take turns to have a graph drawn within their
own limits and by their own `Steering`, and each graph runs on all the targets that can take it.
"""

import random
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path

from tosa_harness.case import BadInput, Case
from tosa_harness.causes.parts import FixedCase
from tosa_harness.engine.execution import RunCases
from tosa_harness.engine.result import Result
from tosa_harness.engine.text import printable
from tosa_harness.hunt.sample import shaped_trial
from tosa_harness.hunt.space import Space
from tosa_harness.hunt.steering import Feature, Steering, features_of
from tosa_harness.report.words import counted
from tosa_harness.targets.build import Target
from tosa_harness.targets.lists import exclusion, narrowed_by
from tosa_harness.targets.patterns import matches_patterns

_NO_FINDING = ("pass", "tolerated", "unpredictable")
"""`unpredictable` is among them because a backend's legal rounding can give a later op operands
that break one of the specification's REQUIRE conditions, though the oracle's values meet it."""
_SECONDS_BETWEEN_UPDATES = 3
_SMALLEST_ROUND = 8
_FIRST_STAGE, _LARGEST_STAGE = 32, 512
"""How many graphs are drawn before their results start to steer; see `Search.run`."""
_MOST_DRAWS = 500
"""After this many draws in a row that a target cannot take, it is taken to have no graph."""


@dataclass
class Finding:
    """The failures on one target that have one cause."""

    case: Case
    result: Result
    """The case and result of the failure with the fewest ops."""
    first_run: int
    """How many runs the search had made when it first met the cause."""
    count: int = 0
    modes: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class _Fuzzed:
    """A target, with what may be drawn for it and what has been."""

    target: Target
    space: Space
    steering: Steering = field(default_factory=Steering)

    def takes(self, case: FixedCase) -> bool:
        spec = self.target.spec
        is_static_enough = spec.dynamic_shapes or not case.fixed.graph.dynamic
        return is_static_enough and not narrowed_by(spec, case, in_suite=False)


@dataclass(frozen=True)
class _Run:
    """One graph on one target."""

    case: FixedCase
    fuzzed: _Fuzzed
    features: set[Feature]


class Search:
    """Runs random graphs on some targets, and collects their failures into findings."""

    def __init__(self, targets: Sequence[Target], space: Space, most_ops: int, seed: int) -> None:
        self._targets = [_Fuzzed(target, space.within(target.spec)) for target in targets]
        self._most_ops, self._rng = most_ops, random.Random(seed)
        self.statuses: Counter[str] = Counter()
        self.findings: dict[tuple[str, str], Finding] = {}
        """By target and cause."""

    def run(self, run_cases: RunCases, seconds: float, most_graphs: int | None) -> None:
        """Search until the time is up, or until `most_graphs` have run.

        Graphs run in *rounds*, since a compiler is cheaper on many at once. A round's size depends
        on the time that is left. Results steer only from the end of their *stage*, whose size does
        not, so that the seed and the results alone fix the sequence of graphs.
        """
        graphs, start, shown = islice(self._draws(), most_graphs), time.monotonic(), 0.0
        round_size, stage_size = _SMALLEST_ROUND, _FIRST_STAGE
        left_in_stage, finished = stage_size, list[tuple[_Run, Result]]()
        while (before := time.monotonic() - start) < seconds:
            if not (batch := list(islice(graphs, min(round_size, left_in_stage)))):
                return
            runs = [run for runs in batch for run in runs]
            results = run_cases([(run.case, run.fuzzed.target.name) for run in runs])
            for run, result in zip(runs, results, strict=True):
                self._note(run, result)
                finished.append((run, result))
                if (now := time.monotonic() - start) - shown >= _SECONDS_BETWEEN_UPDATES:
                    shown = now
                    print(f"{now:5.0f} s: {self.summary()}", file=sys.stderr, flush=True)
            if not (left_in_stage := left_in_stage - len(batch)):
                _learn(finished)
                stage_size = min(stage_size + _FIRST_STAGE, _LARGEST_STAGE)
                left_in_stage, finished = stage_size, []
            now = time.monotonic() - start
            affordable = int(len(batch) * (seconds - now) / max(now - before, 1e-3))
            round_size = max(_SMALLEST_ROUND, min(2 * round_size, affordable, _LARGEST_STAGE))

    def _draws(self) -> Iterator[list[_Run]]:
        """Yield, for each graph in turn, its runs. End if no target has a graph to be drawn."""
        turns = list(self._targets)
        for number in count(1):
            case = None
            while turns and not (case := self._draw(turns[number % len(turns)], str(number))):
                del turns[number % len(turns)]
            if case is None:
                return
            features = features_of(case.fixed.graph)
            runs = [_Run(case, one, features) for one in self._targets if one.takes(case)]
            for run in runs:
                run.fuzzed.steering.drawn.update(features)
            yield runs

    def _draw(self, fuzzed: _Fuzzed, name: str) -> FixedCase | None:
        """Draw a graph that the target takes. One that is likely to fail is mostly redrawn."""
        steering, taken = fuzzed.steering, None
        for _ in range(_MOST_DRAWS if fuzzed.space.computing_ops else 0):
            if not (trial := shaped_trial(self._rng, self._most_ops, fuzzed.space, steering)):
                continue
            case = FixedCase(test="fuzz", name=name, path=Path("fuzz"), fixed=trial)
            if fuzzed.takes(case):
                taken = case
                if self._rng.random() < steering.chance_to_run(features_of(trial.graph)):
                    break
        return taken

    def _note(self, run: _Run, result: Result) -> None:
        if not result.reached:
            raise BadInput(printable(result.message))
        is_listed = result.status not in _NO_FINDING and _is_listed(run, result)
        self.statuses["listed" if is_listed else result.status] += 1
        if is_listed or result.status in _NO_FINDING:
            return
        first = Finding(run.case, result, self.statuses.total())
        finding = self.findings.setdefault((result.target, result.cause), first)
        finding.count += 1
        blamed = _blamed_ops(result)
        finding.modes.update(mode for mode in result.modes if mode.split()[0] in blamed)
        if len(result.ops) < len(finding.result.ops):
            finding.case, finding.result = run.case, result

    def summary(self) -> str:
        counts = ", ".join(f"{number} {status}" for status, number in self.statuses.most_common())
        runs, causes = counted(self.statuses.total(), "run"), counted(len(self.findings), "cause")
        return f"{runs} ({counts}), {causes}"


def _blamed_ops(result: Result) -> list[str]:
    return result.cause.partition("/")[0].split("+")


def _learn(finished: Sequence[tuple[_Run, Result]]) -> None:
    for run, result in finished:
        blamed = None if result.status in _NO_FINDING else _blamed_ops(result)
        run.fuzzed.steering.learn(run.features, blamed)


def _is_listed(run: _Run, result: Result) -> bool:
    """Say whether the target's lists know of the failure.

    They do if an entry names its cause, or has no cause and selects the graph by its ops and types.
    No entry that names a test selects a random graph.
    """
    spec, case = run.fuzzed.target.spec, run.case
    expected = (e for e in spec.xfail if e.expects(result.status, result.stage, result.cause))
    return bool(exclusion(spec, case, lambda: result.device)) or any(
        matches_patterns(result.device, e.device) if e.cause else e.selects(case, result.device)
        for e in expected
    )
