"""One target's results, sorted by case and by seed, as they were before its lists were applied.

A target's lists are exact at one seed, the target's own. Results at that seed say which cases each
entry must select. Results at other seeds can only show causes that no entry names yet. A case is
known here by its index among all the cases of the target's suites.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tosa_harness.case import BadInput, Case
from tosa_harness.engine.result import Result
from tosa_harness.targets.build import Target

_STATUSES_WITH_OUTPUTS = ("pass", "mismatch", "flaky")
_STATUSES_OF_A_BROKEN_SETUP = ("error", "crash", "timeout")


@dataclass(frozen=True)
class Evidence:
    """What the results given to `triage` say about one target."""

    exact: dict[int, Result]
    """One result for each case that ran at the target's seed."""
    at_other_seeds: list[tuple[int, Result]]
    baseline: dict[int, dict[int, Result]]
    """The earlier results, by case and then by seed."""
    device: str
    unknown: int
    """How many results name no case of the target's suites."""
    doubts_setup: bool
    """Whether errors were kept off the lists because no valid graph ran to its end."""

    def is_regression(self, index: int, result: Result) -> bool:
        """Say whether a failed case passed in the baseline, or failed there with another cause."""
        by_seed = self.baseline.get(index, {})
        earlier = [by_seed[result.seed]] if result.seed in by_seed else by_seed.values()
        return any(
            old.status == "pass" or (old.cause and result.cause and old.cause != result.cause)
            for old in earlier
        )


def is_listable(failure: Result) -> bool:
    """Say whether a failure is the backend's answer, and not a fault of the test or the set-up."""
    return failure.reached and failure.status != "unpredictable"


def gather(
    target: Target, cases: Sequence[Case], results: Sequence[Result], baseline: Iterable[Result]
) -> Evidence:
    named = {(case.test, case.name): index for index, case in enumerate(cases)}

    def by_case(some: Iterable[Result]) -> Iterator[tuple[int, Result]]:
        for result in some:
            index = named.get((result.test, result.case))
            if index is not None and result.status != "excluded":
                yield index, _without_xfails(result)

    doubted = _perhaps_of_a_broken_setup(results)
    ran = list(by_case(r.changed(reached=False) if id(r) in doubted else r for r in results))
    unknown = sum(result.status != "excluded" for result in results) - len(ran)
    if unknown and not ran:
        raise BadInput(f"none of the results for {target.name} is for a case of its suites")
    # Files of release 0.1.0 have no causes, so entries can only be fitted to their very cases.
    failures = [result for _, result in ran if result.status != "pass" and is_listable(result)]
    has_no_causes = bool(failures) and not any(result.cause for result in failures)
    exact: dict[int, Result] = {}
    at_other_seeds = []
    for index, result in ran:
        if has_no_causes or result.seed == target.spec.seed:
            exact[index] = _combined(exact.get(index, result), result)
        else:
            at_other_seeds.append((index, result))
    earlier: dict[int, dict[int, Result]] = {}
    for index, result in by_case(baseline):
        if result.seed not in earlier.setdefault(index, {}) or result.status == "pass":
            earlier[index][result.seed] = result
    device = next((result.device for result in results if result.device), "")
    return Evidence(exact, at_other_seeds, earlier, device, unknown, bool(doubted))


def _perhaps_of_a_broken_setup(results: Sequence[Result]) -> set[int]:
    """Return the `id` of each unlisted error, unless some result shows that the set-up works.

    A mistyped path in a command fails every case just as a compiler's bug fails some. Only a valid
    graph that ran to its end tells the two apart: a refusal takes no more than the first step.
    """
    if any(not r.invalid and _without_xfails(r).status in _STATUSES_WITH_OUTPUTS for r in results):
        return set()
    return {id(r) for r in results if r.reached and r.status in _STATUSES_OF_A_BROKEN_SETUP}


def _without_xfails(result: Result) -> Result:
    """Undo what the xfail list made of a result. `tolerate` entries are not under review."""
    if result.status in ("xpass", "tolerated"):
        return result.changed(status="pass")
    return result.changed(status=result.observed) if result.status == "xfail" else result


def _combined(first: Result, second: Result) -> Result:
    """Make one result of two for the same case. If their values disagree, the case is flaky."""
    if first.status == second.status:
        return first
    worse = second if first.status == "pass" else first
    if {first.status, second.status} <= {"pass", "mismatch", "flaky"}:
        return worse.changed(status="flaky", cause="", why="the result changes from run to run")
    return worse
