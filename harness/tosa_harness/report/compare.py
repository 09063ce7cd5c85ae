"""What has changed since an earlier run, the baseline: regressions, fixes, new and lost cases."""

from collections.abc import Iterable, Sequence

from tosa_harness.engine.result import Result

REGRESSIONS = "Regressions"
_STATES = {"pass": "passes", "tolerated": "passes", "xpass": "passes"}
_STATES |= {"xfail": "listed", "excluded": "listed"}
"""What each status counts as in a comparison. Any other `fails`."""
_CHANGES = {
    ("passes", "fails"): REGRESSIONS,
    ("absent", "fails"): "New cases that fail",
    ("listed", "fails"): "Listed before, and failing now",
    ("fails", "passes"): "Fixed",
    ("listed", "passes"): "Listed before, and passing now",
    ("passes", "listed"): "Passing before, and listed now",
    ("fails", "listed"): "Failing before, and listed now",
    ("absent", "passes"): "New cases that pass",
    ("passes", "absent"): "Passing before, and gone now",
}
"""The heading for each change of state, from the baseline's to the present one."""


def _by_case(results: Iterable[Result]) -> dict[tuple[str, str, str], Result]:
    """Keep one result for each case. If it has several, from several seeds, keep a failure."""
    ordered = sorted(results, key=lambda result: not result.is_green)
    return {(result.target, result.test, result.case): result for result in ordered}


def _state(result: Result | None) -> str:
    return _STATES.get(result.status, "fails") if result else "absent"


def compare(results: Sequence[Result], baseline: Sequence[Result]) -> dict[str, list[Result]]:
    """Group the results that have changed, under headings, the worst first."""
    now, before = _by_case(results), _by_case(baseline)
    changes: dict[str, list[Result]] = {heading: [] for heading in _CHANGES.values()}
    for key, result in (before | now).items():
        if heading := _CHANGES.get((_state(before.get(key)), _state(now.get(key)))):
            changes[heading].append(result)
    return {heading: found for heading, found in changes.items() if found}
