"""`tosa-harness fuzz`: run random valid graphs for a time, then group and reduce what fails.

`hunt/sample.py` makes the graphs, and `hunt/reducer.py` shrinks one example of each finding.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path

from tosa_harness.case import BadInput, Case
from tosa_harness.engine.catalog import Catalog
from tosa_harness.engine.execution import RunCases, case_runner
from tosa_harness.engine.result import Result
from tosa_harness.engine.text import printable
from tosa_harness.hunt.reducer import Reduction, extent
from tosa_harness.hunt.sample import FUZZED, RandomCase, usable_modes
from tosa_harness.options import add_selection, add_workers, at_least, run_options_of, selection_of
from tosa_harness.report.outputs import check_folder
from tosa_harness.report.words import counted
from tosa_harness.targets.lists import exclusion, narrowed_by
from tosa_harness.targets.patterns import matches_patterns
from tosa_harness.tosa.types import DType
from tosa_harness.wording import unknown

_NO_FINDING = ("pass", "tolerated", "unpredictable")
"""`unpredictable` is among them because a backend's legal rounding can give a later op operands
that break one of the specification's REQUIRE conditions, though the oracle's values meet it."""
_SECONDS_BETWEEN_UPDATES = 3
_FIRST_ROUND, _LARGEST_ROUND = 8, 512


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_selection(add)
    add_workers(add)
    add("--seconds", type=at_least(0, float), default=60, help="how long to search; default 60")
    add("--cases", type=at_least(1), metavar="N", help="stop after this many graphs")
    add("--op", action="append", type=str.lower, help="use only these operators")
    add("--dtype", action="append", type=str.lower, help="use only these element types")
    add("--max-ops", type=at_least(1), default=6, metavar="N", help="in one graph; default 6")
    add("--output", type=Path, default=Path("findings"), metavar="DIR")
    add(
        "--reduce-seconds",
        type=at_least(0, float),
        default=30,
        metavar="S",
        help="for each finding; default 30",
    )


@dataclass
class _Finding:
    """The failures on one target that have one cause."""

    case: Case
    result: Result
    """The case and result of the failure with the fewest ops."""
    count: int = 0
    modes: set[str] = field(default_factory=set)


@dataclass
class _Search:
    """Runs graphs on the catalog's targets, and collects their failures into findings."""

    run_cases: RunCases
    catalog: Catalog
    statuses: Counter[str] = field(default_factory=Counter)
    findings: dict[tuple[str, ...], _Finding] = field(default_factory=dict)

    def run(self, cases: Iterator[Case], seconds: float) -> None:
        """Work in rounds that grow, since a compiler is cheaper on many graphs at once."""
        start, size, shown = time.monotonic(), _FIRST_ROUND, 0.0
        while (before := time.monotonic() - start) < seconds:
            if not (batch := list(islice(cases, size))):
                return
            targets = self.catalog.targets
            pairs = [
                (c, t.name)
                for c in batch
                for t in targets
                if not narrowed_by(t.spec, c, in_suite=False)
            ]
            for (case, _), result in zip(pairs, self.run_cases(pairs), strict=True):
                self._note(case, result)
                if (now := time.monotonic() - start) - shown >= _SECONDS_BETWEEN_UPDATES:
                    shown = now
                    print(f"{now:5.0f} s: {self.summary()}", file=sys.stderr, flush=True)
            now = time.monotonic() - start
            growth = min(2, (seconds - now) / max(now - before, 1e-3))
            size = max(_FIRST_ROUND, min(int(size * growth), _LARGEST_ROUND))

    def _note(self, case: Case, result: Result) -> None:
        if not result.reached:
            raise BadInput(printable(result.message))
        is_listed = result.status not in _NO_FINDING and self._is_listed(case, result)
        self.statuses["listed" if is_listed else result.status] += 1
        if is_listed or result.status in _NO_FINDING:
            return
        finding = self.findings.setdefault((result.target, result.cause), _Finding(case, result))
        blamed = result.cause.partition("/")[0].split("+")
        finding.count += 1
        finding.modes.update(mode for mode in result.modes if mode.split()[0] in blamed)
        if len(result.ops) < len(finding.result.ops):
            finding.case, finding.result = case, result

    def _is_listed(self, case: Case, result: Result) -> bool:
        """Say whether the target's lists know of the failure.

        They do if an entry names its cause, or has no cause and selects the graph by its ops and
        types. No entry that names a test selects a random graph.
        """
        spec = next(t.spec for t in self.catalog.targets if t.name == result.target)
        expected = (e for e in spec.xfail if e.expects(result.status, result.stage, result.cause))
        return bool(exclusion(spec, case, lambda: result.device)) or any(
            matches_patterns(result.device, e.device) if e.cause else e.selects(case, result.device)
            for e in expected
        )

    def summary(self) -> str:
        counts = ", ".join(f"{number} {status}" for status, number in self.statuses.most_common())
        runs, causes = counted(self.statuses.total(), "run"), counted(len(self.findings), "cause")
        return f"{runs} ({counts}), {causes}"


def _cases(arguments: argparse.Namespace, seed: int) -> Iterator[Case]:
    """Yield the random cases that the arguments ask for, without end unless `--cases` is given."""
    ops, dtypes = tuple(arguments.op or FUZZED), tuple(arguments.dtype or DType)
    for what, names, known in (
        ("operator to fuzz:", ops, FUZZED),
        ("element type", dtypes, tuple(DType)),
    ):
        for name in set(names) - set(known):
            raise BadInput(unknown(what, name, known))
    if not usable_modes(ops, dtypes):
        raise BadInput("none of these operators has a type mode in these element types")
    shared = {
        "seed": seed,
        "ops": ops,
        "dtypes": dtypes,
        "most_ops": arguments.max_ops,
    }
    every = (RandomCase(test="fuzz", name=str(n), path=Path("fuzz"), **shared) for n in count(1))
    return islice(every, arguments.cases)


def main(arguments: argparse.Namespace) -> int:
    catalog = Catalog(selection_of(arguments))
    cases = _cases(arguments, catalog.seed)
    check_folder(arguments.output)
    with case_runner(catalog, run_options_of(arguments)) as run_cases:
        search = _Search(run_cases, catalog)
        search.run(cases, arguments.seconds)
        print(f"seed {catalog.seed}: {search.summary()}", flush=True)
        written: set[tuple[str, str]] = set()
        for finding in sorted(search.findings.values(), key=lambda found: -found.count):
            reduction = Reduction(run_cases, finding.case, finding.case.trial(0), finding.result)
            reduction.run(arguments.reduce_seconds)
            result = reduction.result
            if (result.target, result.cause) in written:  # two findings were reduced to one
                continue
            written.add((result.target, result.cause))
            modes = f" in {'; '.join(sorted(finding.modes))}" if finding.modes else ""
            print(f"\n== {result.status} on {result.target}, {finding.count} times{modes}")
            print(printable(f"{result.cause}: {result.why}"))
            print(f"reduced to {extent(reduction.trial)}\n{printable(result.message)}\n")
            stem = f"{result.target}_{result.status}_{'_'.join(result.ops[:3])}"
            print("wrote", *reduction.write(arguments.output, stem), flush=True)
    if not search.statuses["pass"] + search.statuses["tolerated"] and not search.findings:
        print("no graph was checked", file=sys.stderr)
        return 1
    return int(bool(search.findings))
