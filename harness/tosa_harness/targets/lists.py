"""Applying a target's lists to its suite.

The engine asks here whether each case is excluded, not included, or beyond what the target claims
to support. Before a run, it also has the lists checked against the suite, so that a new test cannot
be forgotten and an entry cannot outlive the cases that it was written for.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tosa_harness.case import BadInput, Case, place
from tosa_harness.cases.files import test_name
from tosa_harness.targets.build import Target, TargetSpec
from tosa_harness.targets.list_files import LISTS
from tosa_harness.targets.patterns import matches_patterns
from tosa_harness.targets.selectors import Entry, Exclusion, outline_of
from tosa_harness.tosa.extensions import within_claims
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.levels import within_level_8k
from tosa_harness.tosa.versions import VERSIONS
from tosa_harness.wording import left_out_by

ReadCases = Callable[[Path], Sequence[Case]]


class Excluded(NamedTuple):
    """Why a target does not run a case. The fields are those of the engine's `Result`."""

    reason: str
    left_out: bool


def check_lists_fit_suite(
    target: Target, cases_of: ReadCases, read: Collection[Path], is_shared_out: bool = False
) -> None:
    """Raise `BadInput` unless the lists name every test, and every entry matches something.

    Reading a test's cases is slow, and `read` is the tests that the caller has read anyway. An
    entry that selects by case or by operator is checked only if all its tests are among those.

    `is_shared_out` says that other shards read the rest of the suite. Each entry is then checked by
    the shards that have the first of its tests, which read on until they find a match.
    """
    if target.source is None:
        return
    tests = {test_name(path): path for path in target.tests()}
    faults = []

    @cache
    def named_cases(key: str, path: Path) -> dict[int, list[Case]]:
        """List the cases of a test that each entry may select, by the entry's index."""
        found = defaultdict(list)
        for case in cases_of(path):
            for index, _ in target.spec.indexed(key).for_case(case):
                found[index].append(case)
        return found

    def matches(key: str, index: int, entry: Entry, path: Path) -> bool:
        if entry.case or entry.cases:
            return any(map(entry.selects, named_cases(key, path)[index]))
        return not entry.needs_cases or any(map(entry.selects, cases_of(path)))

    tests_of_entry: dict[tuple[str, int], list[str]] = defaultdict(list)
    for name, path in tests.items():
        for key in LISTS:
            for index, _ in target.spec.entries_for_test(key, name):
                tests_of_entry[key, index].append(name)
        if _is_forgotten(target.spec, path, name, cases_of, matches):
            cause = f"{place(path)} is in neither `include` nor `exclude` of target {target.name}"
            faults.append(target.place("include").error(cause))
    for key, index, entry in target.entries():
        names = tests_of_entry[key, index]
        stale = [
            p
            for p in (*entry.test, *entry.cases)
            if p not in tests and not any(matches_patterns(n, [p]) for n in names)
        ]
        # A test that is named after the entry's operator is the quickest place to find a match.
        likeliest = sorted(names, key=lambda name: not matches_patterns(name, entry.op))
        checkable = all(tests[name] in read for name in likeliest[: 1 if is_shared_out else None])
        is_matched = (matches(key, index, entry, tests[name]) for name in likeliest)
        if stale or (checkable and not any(is_matched)):
            what = f"no test is named {stale[0]!r}" if stale else "it matches no case"
            cause = f"stale entry in `{key}` of target {target.name}: {what}"
            faults.append(target.place(key, index).error(cause))
    if all(path in read for path in islice(tests.values(), 1 if is_shared_out else None)):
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


def _is_forgotten(
    spec: TargetSpec,
    path: Path,
    name: str,
    cases_of: ReadCases,
    matches: Callable[[str, int, Entry, Path], bool],
) -> bool:
    """Say whether a test has cases that would be left out though no one has thought of the test.

    An exclusion such as `{dtype: f16}` may happen to select a part of a new test. So one that does
    not spell out the test's name counts only for the cases that it selects on every device.
    """
    exclusions = spec.entries_for_test("exclude", name)
    listed = [("include", *pair) for pair in spec.entries_for_test("include", name)]
    listed += [("exclude", i, e) for i, e in exclusions if name in e.test or name in e.cases]
    listed.sort(key=lambda one: one[2].needs_cases)  # so that few tests have to be read
    if _is_excluded_by_name(spec, name) or any(matches(*one, path) for one in listed):
        return False
    cases = [case for case in cases_of(path) if takes_version(spec, case)]
    unlisted = [case for case in cases if not exclusion(spec, case, device=str)]
    is_untouched = len(unlisted) == len(cases)
    return any(is_untouched or not narrowed_by(spec, case) for case in unlisted)


def why_excluded(
    case: Case, target: Target, device: Callable[[], str], run_excluded: bool
) -> Excluded | None:
    """Say why a target does not run a case. `device` is called only if an entry names a device."""
    is_in_suite = target.has_in_suite(case.path)
    # The lists speak only of the versions that the target takes.
    if is_in_suite and not run_excluded and takes_version(target.spec, case):
        if entry := exclusion(target.spec, case, device):
            return Excluded(entry.reason, left_out=False)
        if not_included(target.spec, case, device):
            return Excluded(left_out_by("include"), left_out=True)
    spec = target.spec
    if target.stands_for_backend and not is_in_suite:
        spec = spec.model_copy(update={"profiles": None, "extensions": None, "level": "NONE"})
    if key := narrowed_by(spec, case, is_in_suite):
        return Excluded(left_out_by(key), left_out=True)
    return None


def exclusion(spec: TargetSpec, case: Case, device: Callable[[], str]) -> Exclusion | None:
    """Return the first entry that excludes a case, if any does.

    `device` starts the backend to learn its device, so it is called only for an entry that has one.
    """
    entries = (entry for _, entry in spec.indexed("exclude").for_case(case))
    return next((e for e in entries if _applies(e, case, device, without_device=False)), None)


def not_included(spec: TargetSpec, case: Case, device: Callable[[], str]) -> bool:
    """Say whether no entry of `include` selects a case."""
    entries = (entry for _, entry in spec.indexed("include").for_case(case))
    return not any(_applies(entry, case, device, without_device=True) for entry in entries)


def may_run_test(spec: TargetSpec, test: str) -> bool:
    """Say whether the lists may leave a test a case to run, going by its name alone."""
    return bool(spec.entries_for_test("include", test)) and not _is_excluded_by_name(spec, test)


def _is_excluded_by_name(spec: TargetSpec, test: str) -> bool:
    exclusions = (entry for _, entry in spec.entries_for_test("exclude", test))
    return any(not entry.needs_cases and not entry.device for entry in exclusions)


def _applies(entry: Entry, case: Case, device: Callable[[], str], without_device: bool) -> bool:
    """Say whether an entry selects a case on the backend's device.

    A backend that cannot start has no device, and the answer is then `without_device`. Callers
    choose it so that the case runs, and the run fails.
    """
    if not entry.selects(case):
        return False
    return not entry.device or (
        matches_patterns(device(), entry.device) if device() else without_device
    )


def narrowed_by(spec: TargetSpec, case: Case, in_suite: bool = True) -> str:
    """Name the key, such as `level`, by which a target leaves a case out, or return "".

    `spec`, `markers` and `dynamic_shapes` apply only to cases `in_suite`: in its own suites.
    """
    if in_suite and not takes_version(spec, case):
        return "spec"
    if in_suite and spec.markers and case.markers.isdisjoint(spec.markers):
        return "markers"
    if in_suite and case.needs_dynamic_shapes and not spec.dynamic_shapes:
        return "dynamic_shapes"
    limits = (spec.max_elements, spec.max_rank, spec.takes, spec.returns)
    has_limits = (
        spec.states_claims or spec.level == "8K" or any(limit is not None for limit in limits)
    )
    if not has_limits or not (graph := outline_of(case)):
        return ""
    if spec.max_elements and any(type_.size > spec.max_elements for type_ in graph.types.values()):
        return "max_elements"
    if key := _unclaimed_key(spec, graph):
        return key
    if spec.max_rank is not None and _highest_rank(graph) > spec.max_rank:
        return "max_rank"
    return spec.interface.unfit_key(graph, spec.constants)


def takes_version(spec: TargetSpec, case: Case) -> bool:
    """Say whether a target takes a case's version. It takes an unreadable one, to fail."""
    return set(spec.spec) == set(VERSIONS) or case.version_if_readable() in (None, *spec.spec)


def is_beyond_claims(spec: TargetSpec, case: Case) -> bool:
    """Say whether the specification does not ask a case of a target, given what that claims."""
    graph = outline_of(case)
    if not takes_version(spec, case):
        return True
    return case.needs_dynamic_shapes or bool(graph and _unclaimed_key(spec, graph))


def _unclaimed_key(spec: TargetSpec, graph: Graph) -> str:
    if spec.level == "8K" and not within_level_8k(graph):
        return "level"
    if spec.states_claims and not within_claims(graph, spec.claims):
        return "profiles and extensions"
    return ""


def _highest_rank(graph: Graph) -> int:
    """Return the highest rank of any tensor in a graph or its regions. A shape is no tensor."""
    graphs = {graph, *(region for region, _ in graph.walk())}
    types = (declared for one in graphs for declared in one.types.values())
    return max((len(one.shape) for one in types if one.dtype != "shape"), default=0)
