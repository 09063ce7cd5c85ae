"""What has changed since an earlier run, the baseline: regressions, fixes, new and lost cases.

`tosa-harness report --baseline` makes one `Comparison`, which the Markdown summary and the HTML
report both show. A case is compared with the case of the same name on the same target, which is a
backend with its settings. It is a regression if it passed and now fails, and also if its cause, the
name of the fault behind its failure, has changed. That holds even where an `xfail` entry expects
both failures, as such an entry would otherwise hide every later bug in the case.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tosa_harness.engine.result import Result

REGRESSIONS = "Regressions"
_WORSE = "Failing before, and in more elements now"
"""A second bug with the symptom of the first keeps the cause, and may show only in this way."""
_STATES = {"pass": "passes", "tolerated": "passes", "xpass": "passes"}
_STATES |= {"xfail": "listed", "excluded": "listed"}
"""What each status counts as in a comparison. Any other `fails`. A case is `listed` if an entry
of the target's lists excludes it or expects it to fail."""
_HEADINGS = {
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


class Change(NamedTuple):
    """One case whose outcome differs from the baseline's."""

    result: Result
    """The present result or, if the case is gone, the baseline's."""
    before: Result | None
    """The baseline's result. None if the case is new."""

    @property
    def is_gone(self) -> bool:
        return self.result is self.before


@dataclass(frozen=True)
class Comparison:
    """A run beside its baseline."""

    baseline: Sequence[Result]
    changes: dict[str, list[Change]]
    """The changes under their headings, the worst kind first. No list is empty."""

    @property
    def regressions(self) -> list[Change]:
        return self.changes.get(REGRESSIONS, [])


def compare(results: Sequence[Result], baseline: Sequence[Result]) -> Comparison:
    """Find the cases that have changed. Each counts once, however many results it has."""
    cases, old_cases = _by_case(results), _by_case(baseline)
    old_causes = {(result.target, result.cause) for result in baseline if _has_cause(result)}
    headings = (REGRESSIONS, _WORSE, *_HEADINGS.values())
    changes: dict[str, list[Change]] = {heading: [] for heading in headings}
    for key in old_cases | cases:
        now, before = cases.get(key, []), old_cases.get(key, [])
        if change := _change_of_cause(now, before, old_causes):
            changes[REGRESSIONS].append(change)
        elif change := _more_wrong_elements(now, before):
            changes[_WORSE].append(change)
        elif heading := _HEADINGS.get((_state(before), _state(now))):
            changes[heading].append(Change((now or before)[0], before[0] if before else None))
    return Comparison(baseline, {heading: found for heading, found in changes.items() if found})


def _by_case(results: Iterable[Result]) -> dict[tuple[str, str, str], list[Result]]:
    """Collect each case's results, one for each seed and device, with the failures first."""
    cases = defaultdict(list)
    for result in sorted(results, key=lambda one: (not _fails(one), one.status != "xfail")):
        cases[result.target, result.test, result.case].append(result)
    return cases


def _state(results_of_case: Sequence[Result]) -> str:
    return _STATES.get(results_of_case[0].status, "fails") if results_of_case else "absent"


def _fails(result: Result) -> bool:
    return result.status not in _STATES


def _has_cause(result: Result) -> bool:
    """Say whether a result is a failure with a recorded cause. Release 0.1.0 recorded none."""
    return bool(result.cause) and (_fails(result) or result.status == "xfail")


def _more_wrong_elements(now: Sequence[Result], before: Sequence[Result]) -> Change | None:
    """Find a result of one case that has more wrong elements than it had with the same data."""
    changes = (
        Change(result, old)
        for result in now
        for old in before
        if 0 < old.wrong < result.wrong
        and (old.seed, old.device, old.cause) == (result.seed, result.device, result.cause)
    )
    return next(changes, None)


def _change_of_cause(
    now: Sequence[Result], before: Sequence[Result], old_causes: set[tuple[str, str]]
) -> Change | None:
    """Find a result of one case that fails for another cause than the case had in the baseline.

    `old_causes` holds every target and cause of the baseline. Another seed gives a case other data,
    which may meet another of those known bugs first. So between seeds, only a cause that is new to
    the target counts.
    """
    if not (old_failures := list(filter(_has_cause, before))):
        return None
    for result in filter(_has_cause, now):
        if same_seed := [old for old in old_failures if old.seed == result.seed]:
            if all(old.cause != result.cause for old in same_seed):
                return Change(result, same_seed[0])
        elif (result.target, result.cause) not in old_causes:
            return Change(result, old_failures[0])
    return None
