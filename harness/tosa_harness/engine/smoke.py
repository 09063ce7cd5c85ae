"""Keeping `-m smoke` true to its word on every target: it touches each op that the target can run.

Each op has a case with the marker `smoke`. A target, which is a backend with its settings and
lists, may leave that very case out, as one that claims integers alone does with a case in f32. The
first other case of the op that the target runs then *stands in*, and counts as marked.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import test_name
from tosa_harness.targets.build import Target
from tosa_harness.targets.lists import why_excluded
from tosa_harness.targets.selectors import outline_of
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.lookup import records_in

SMOKE = "smoke"
ReadCases = Callable[[Path], Sequence[Case]]


def stand_ins(
    target: Target, tests: Sequence[Path], marked_in: ReadCases, cases_in: ReadCases
) -> set[tuple[Path, str]]:
    """Choose the stand-ins among some tests, and return each one's test and name.

    `marked_in` is the quicker way to read a test, and may give only the marked cases.
    """

    def is_run(case: Case) -> bool:
        return not why_excluded(case, target, device=str, run_excluded=False)

    marked = [case for case in _readable(tests, marked_in) if SMOKE in case.markers]
    dropped = [case for case in marked if not is_run(case)]
    missing = {op for case in dropped for op in _claimed_ops(case, target)}
    if missing:
        missing -= {op for case in marked if is_run(case) for op in _ops(case)}
    # An op's own test comes first, so that the other tests seldom have to be read.
    likeliest = sorted(tests, key=lambda path: test_name(path) not in missing)
    chosen = set()
    for case in _readable(likeliest if missing else (), cases_in):
        if not missing.isdisjoint(ops := _ops(case)) and is_run(case) and _is_valid(case, target):
            chosen.add((case.path, case.name))
            if not (missing := missing.difference(ops)):
                break
    return chosen


def _readable(tests: Sequence[Path], read: ReadCases) -> Iterator[Case]:
    for path in tests:
        with suppress(BadInput):  # reported when the test is collected
            yield from read(path)


def _ops(case: Case) -> list[str]:
    return graph.ops if (graph := outline_of(case)) else []


def _claimed_ops(case: Case, target: Target) -> list[str]:
    """List those ops of a case that have a type mode which the target claims."""
    graph, claims = outline_of(case), set(target.spec.claims)
    return [
        record.name
        for record in (records_in(graph) if graph else ())
        if any(mode.is_required_by(claims) for mode in record.modes)
    ]


def _is_valid(case: Case, target: Target) -> bool:
    """A graph that must be refused runs no op."""
    try:
        return not case.trial(target.spec.seed).invalid
    except (BadInput, Unsupported):
        return False
