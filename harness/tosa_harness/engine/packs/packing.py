"""Filling a pack with the planned runs of a plan, and checking later that it still fits the plan.

Neither starts a backend or runs the oracle. A case that cannot be read gets no run, and `judge`
reports it as `run` would.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import filterfalse
from typing import NamedTuple

from tosa_harness.backend import Run
from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import ARM_DESCRIPTION
from tosa_harness.engine.answers import digest_of
from tosa_harness.engine.loading import runs_ahead, trial_for
from tosa_harness.engine.packs.pack import Pack
from tosa_harness.engine.planning import Plan, PlannedCase
from tosa_harness.targets.lists import why_excluded


class _PackedCase(NamedTuple):
    planned: PlannedCase
    runs: Sequence[Run]
    digest: str
    """Of the runs, and of what the case expects of them."""


def fill(pack: Pack, plan: Plan) -> None:
    """Write a folder for each run that judging the plan needs, and then complete the index."""
    cases = []
    for planned, runs, digest in _packed_cases(plan, pack.index.devices):
        for run in runs:
            pack.add(planned.target.name, planned.case, run)
        cases.append((_name_of(planned), digest))
    pack.index.tests, pack.index.cases = _file_digests(plan), cases
    pack.save_index()


def check_unchanged(pack: Pack, plan: Plan) -> None:
    """Raise `BadInput` unless the plan has the tests and cases that were packed.

    The target's lists may have changed, as long as no case needs a run that the pack lacks.
    """
    index = pack.index
    if not index.cases:
        raise BadInput.at(pack.path, None, "packing it was cut short: pack again")
    if change := next(_changes(pack, plan), ""):
        advice = "restore the project as it was when it was packed, or pack again"
        raise BadInput.at(pack.path, None, f"{change}: {advice}")


def _changes(pack: Pack, plan: Plan) -> Iterator[str]:
    tests, cases = set(pack.index.tests), set(pack.index.cases)
    packed_tests, packed_names = dict(tests), dict(cases)
    for test, digest in _file_digests(plan):
        if (test, digest) not in tests:
            yield f"the test {test} {'has changed' if test in packed_tests else 'is new'}"
    for name in sorted(packed_names.keys() - map(_name_of, plan.cases)):
        yield f"the case {name} is no longer selected"
    for planned, _, digest in _packed_cases(plan, pack.index.devices):
        if (name := _name_of(planned)) not in packed_names:
            yield f"the case {name} was not packed"
        elif (name, digest) not in cases:
            yield f"the case {name} has another graph, other data or other runs now"


def _packed_cases(plan: Plan, devices: Mapping[str, str]) -> Iterator[_PackedCase]:
    """Yield the cases of a plan that are not excluded on the target's device."""

    def is_excluded(planned: PlannedCase) -> bool:
        if not planned.depends_on_device:
            return planned.excluded is not None
        case, target, run_excluded = planned.case, planned.target, plan.selection.run_excluded
        return bool(why_excluded(case, target, lambda: devices.get(target.name, ""), run_excluded))

    for planned in filterfalse(is_excluded, plan.cases):
        case, target = planned.case, planned.target
        setup, packed = plan.settings.setups[target.name], _PackedCase(planned, [], "")
        with suppress(Exception):
            trial = trial_for(case, setup)
            runs = runs_ahead(trial, setup)
            packed = _PackedCase(
                planned, runs, digest_of([trial, [run.graph.outputs for run in runs]])
            )
        yield packed


def _name_of(planned: PlannedCase) -> str:
    return f"{planned.case.test}::{planned.case.name}[{planned.target.name}]"


def _file_digests(plan: Plan) -> list[tuple[str, str]]:
    one_of_each_test = {one.case.path: one.case for one in plan.cases}
    return [(case.test, _file_digest(case)) for case in one_of_each_test.values()]


def _file_digest(case: Case) -> str:
    """Digest a test's file. Another checkout may have other line endings."""
    path = case.path / ARM_DESCRIPTION if case.path.is_dir() else case.path
    return digest_of(path.read_bytes().replace(b"\r\n", b"\n"))
