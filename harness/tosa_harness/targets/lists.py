"""Applying a target's lists: what it runs, and whether the lists still fit its suite."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from tosa_harness.case import BadInput, Case, place
from tosa_harness.cases.files import test_name
from tosa_harness.targets.build import LISTS, Target, TargetSpec
from tosa_harness.targets.selectors import Entry, Exclusion, fits, outline_of
from tosa_harness.tosa.modes import PROFILES
from tosa_harness.tosa.needs import within_claims, within_level_8k

ReadCases = Callable[[Path], Sequence[Case]]


def enforce_glob(target: Target, cases_of: ReadCases, read: Collection[Path]) -> None:
    """Check that the lists name every test of the suite, and that every entry matches something.

    An entry about cases is checked only if it can match no test outside `read`, the tests that
    have been expanded anyway.
    """
    if target.source is None:
        return
    tests = {test_name(path): path for path in target.tests()}
    faults = []

    def matches(entry: Entry, path: Path) -> bool:
        return not entry.needs_cases or any(entry.selects(case) for case in cases_of(path))

    named: dict[tuple[str, int], list[str]] = defaultdict(list)
    for name, path in tests.items():
        for key in LISTS:
            for index, _ in target.spec.about(key, name):
                named[key, index].append(name)
        listed = [e for key in ("include", "exclude") for _, e in target.spec.about(key, name)]
        if not any(matches(e, path) for e in sorted(listed, key=lambda e: e.needs_cases)):
            cause = f"{place(path)} is in neither `include` nor `exclude` of target {target.name}"
            faults.append(target.place("include").error(cause))
    for key, index, entry in target.entries():
        names = named[key, index]
        stale = [p for p in entry.test if p not in tests and not any(fits(n, [p]) for n in names)]
        checkable = all(tests[name] in read for name in names)
        likeliest = sorted(names, key=lambda name: not fits(name, entry.op))
        if stale or (checkable and not any(matches(entry, tests[name]) for name in likeliest)):
            what = f"no test is named {stale[0]!r}" if stale else "it matches no case"
            cause = f"stale entry in `{key}` of target {target.name}: {what}"
            faults.append(target.place(key, index).error(cause))
    if all(path in read for path in tests.values()):
        for index, marker in enumerate(target.spec.markers):
            if not any(
                marker in case.markers for path in tests.values() for case in cases_of(path)
            ):
                cause = f"no case of target {target.name} has the marker {marker!r}"
                faults.append(target.place("markers", index).error(cause))
    if not tests:
        faults = [target.place("suite").error(f"the suite of target {target.name} holds no test")]
    if faults:
        raise BadInput("\n".join(map(str, faults)))


def exclusion(spec: TargetSpec, case: Case, device: Callable[[], str]) -> Exclusion | None:
    """Return the entry that excludes a case. `device` is asked only where an entry names one."""
    about = spec.about("exclude", case.test)
    return next((e for _, e in about if _holds(e, case, device, unknown=False)), None)


def not_included(spec: TargetSpec, case: Case, device: Callable[[], str]) -> bool:
    about = spec.about("include", case.test)
    return not any(_holds(entry, case, device, unknown=True) for _, entry in about)


def _holds(entry: Entry, case: Case, device: Callable[[], str], unknown: bool) -> bool:
    """A backend that cannot start has no device. Its cases must run, so that they fail."""
    if not entry.selects(case):
        return False
    return not entry.device or (fits(device(), entry.device) if device() else unknown)


def narrowed_by(spec: TargetSpec, case: Case, in_suite: bool = True) -> str:
    """Name the key that leaves a case out of what a target claims or can afford, if one does."""
    if in_suite and spec.markers and case.markers.isdisjoint(spec.markers):
        return "markers"
    claims = spec.profiles is not None or spec.extensions is not None
    if not (claims or spec.max_elements or spec.level == "8K") or not (graph := outline_of(case)):
        return ""
    if spec.max_elements and any(held.size > spec.max_elements for held in graph.types.values()):
        return "max_elements"
    if spec.level == "8K" and not within_level_8k(graph):
        return "level"
    if claims and not within_claims(
        graph, [*(spec.profiles or PROFILES), *(spec.extensions or ())]
    ):
        return "profiles and extensions"
    return ""
