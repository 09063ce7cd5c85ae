"""The rows of `tosa-harness list`: each test or case of a target, its state, and the reason.

A test's row comes from the lists alone, unless the test may be of a version of TOSA that the target
does not take. Only such a test is read, since reading them all would take seconds.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import MANIFESTS, test_name
from tosa_harness.targets.build import Target, TargetSpec
from tosa_harness.targets.lists import ReadCases, narrowed_by, takes_version
from tosa_harness.targets.selectors import SELECTORS, Entry, Exclusion
from tosa_harness.tosa.versions import DEFAULT_VERSION, VERSIONS

_STATES = {"exclude": "excluded", "xfail": "xfail", "tolerate": "tolerated"}
"""For each list, what is printed for a test that is on it."""
_LEFT_OUT_BY_SPEC = ["left out", "by spec"]
_KEY_THAT_SETS_A_VERSION = re.compile(rb"\b(spec|model)\W? *:")
"""A manifest that has neither key is of the default version."""


def _listed(target: Target, test: str) -> list[tuple[str, Exclusion]]:
    """Return the entries that can select cases of a test, each with the name of its list."""
    return [(key, entry) for key in _STATES for _, entry in target.spec.entries_for_test(key, test)]


def _why(entry: Exclusion) -> str:
    return " ".join(entry.reason.split()) + (f" ({entry.issue})" if entry.issue else "")


def _scope(entry: Entry, test: str = "") -> str:
    """Say which part of a test an entry selects, as in `[dtype i16] `."""
    keys = {key: getattr(entry, key) for key in SELECTORS if key != "test"}
    keys["cases"] = entry.cases.get(test)
    parts = (f"{k} {v if isinstance(v, str) else ' '.join(v)}" for k, v in keys.items() if v)
    return f"[{scope}] " if (scope := "; ".join(parts)) else ""


def test_rows(target: Target, paths: Sequence[Path], cases_of: ReadCases) -> Iterator[list[str]]:
    """Yield a row for each entry that names a test, and one for its other cases; then the rest."""
    for path in paths:
        name = test_name(path)
        if _is_of_another_version(target.spec, path, cases_of):
            yield [name, *_LEFT_OUT_BY_SPEC]
            continue
        naming_it = [(key, one) for key, one in _listed(target, name) if one.test or one.cases]
        for key, entry in naming_it:
            yield [name, _STATES[key], _scope(entry, name) + _why(entry)]
        included = target.spec.entries_for_test("include", name)
        if not naming_it:
            yield [name, "enabled" if included else "UNLISTED", ""]
        elif included and all(_scope(entry, name) for _, entry in naming_it):
            yield [name, "enabled", "[any other case]"]
    for key, _, any_test in target.entries():
        if isinstance(any_test, Exclusion) and not (any_test.test or any_test.cases):
            yield ["(any test)", _STATES[key], _scope(any_test) + _why(any_test)]


def case_rows(target: Target, cases: Iterable[Case]) -> Iterator[list[str]]:
    """Yield a row for each case, with the first key or entry that bears on it."""

    def state(case: Case) -> list[str]:
        if not takes_version(target.spec, case):  # the lists speak only of the other cases
            return _LEFT_OUT_BY_SPEC
        listed = (
            (key, one) for key in _STATES for _, one in target.spec.indexed(key).for_case(case)
        )
        key, entry = next((pair for pair in listed if pair[1].selects(case)), ("", None))
        if key != "exclude":
            included = any(
                one.selects(case) for _, one in target.spec.indexed("include").for_case(case)
            )
            if narrowing := narrowed_by(target.spec, case) if included else "include":
                return ["left out", f"by {narrowing}"]
        if entry is None:
            return ["enabled", ""]
        device = f"[device {' '.join(entry.device)}] " if entry.device else ""
        return [_STATES[key], device + _why(entry)]

    for case in cases:
        yield [f"{case.test}::{case.name}", *state(case)]


def _is_of_another_version(spec: TargetSpec, path: Path, cases_of: ReadCases) -> bool:
    """Say whether a target takes the version of none of a test's cases."""
    if set(spec.spec) == set(VERSIONS):
        return False
    try:
        if path.suffix.lower() in MANIFESTS and not _KEY_THAT_SETS_A_VERSION.search(
            path.read_bytes()
        ):
            return DEFAULT_VERSION not in spec.spec
        return not any(takes_version(spec, case) for case in cases_of(path))
    except (BadInput, OSError):  # `check` reports a faulty test
        return False
