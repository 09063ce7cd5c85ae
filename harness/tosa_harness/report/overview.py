"""What the Markdown summary and the HTML report both say about a run as a whole.

That is its verdict, when and on which commit it ran, and the causes of its failures. A cause is
the engine's name for the fault behind a failure, and is the same in every case that the fault
breaks. A target is a backend with its settings and lists; a case that they exclude does not run.
A red result is one that fails the run. All text here is plain: each format escapes it itself.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tosa_harness.engine.result import Result
from tosa_harness.report.causes import CauseGroup, by_cause
from tosa_harness.report.compare import Comparison
from tosa_harness.report.words import commit_of, counted

FAILS = "✗"
"""The mark of a verdict that fails the run."""
_MOST_COMMITS = 3


class Verdict(NamedTuple):
    """The one line that heads a report."""

    mark: str
    """✗ if the run fails, ✓ if it succeeds, and ○ if it succeeds without having checked a case, as
    one shard of a run may."""
    text: str


def verdict_of(
    results: Sequence[Result], complaints: Sequence[str], comparison: Comparison | None
) -> Verdict:
    """Sum up a run. `complaints` are the reasons, such as a missing shard, that fail it anyway."""
    failing = sum(not result.is_green for result in results)
    regressions = len(comparison.regressions) if comparison else 0
    if all(result.status == "excluded" for result in results):
        why = "every case is excluded or left out" if results else "there are no results"
        return Verdict(FAILS if complaints else "○", f"nothing was checked: {why}")
    text = f"{failing:,} of {counted(len(results), 'result')} fail"
    text += f", with {counted(regressions, 'regression')}" if regressions else ""
    text += ", and the run is incomplete" if complaints else ""
    return Verdict(FAILS if failing or regressions or complaints else "✓", text)


def unchecked_targets(results: Sequence[Result]) -> list[str]:
    """List the targets on which every case is excluded."""
    checked = {result.target for result in results if result.status != "excluded"}
    return sorted({result.target for result in results} - checked)


def targets_with_no_pass(results: Sequence[Result]) -> list[str]:
    """List the targets that have known failures, and on which no valid graph passed."""
    working = {result.target for result in results if shows_a_working_backend(result)}
    return sorted({result.target for result in results if result.status == "xfail"} - working)


def shows_a_working_backend(result: Result) -> bool:
    """Say whether a valid graph passed. A backend that does nothing can refuse an invalid one."""
    return result.status in ("pass", "tolerated", "xpass") and not result.invalid


def origin_of(results: Sequence[Result]) -> str:
    """Say when a run started and on which commits. Files of release 0.1.0 record neither."""
    started = min((result.started for result in results if result.started), default="")
    date, _, time = started.partition("T")
    commits = list(dict.fromkeys(commit_of(r) for r in results if r.commit))
    named = ", ".join(commits[:_MOST_COMMITS]) + (", …" if commits[_MOST_COMMITS:] else "")
    parts = [started and f"{date} {time[: len('hh:mm')]} UTC", named and f"commit {named}"]
    return ", ".join(filter(None, parts))


def baseline_phrase(comparison: Comparison) -> str:
    """Name the baseline, to complete a sentence such as "Nothing has changed since ..."."""
    origin = origin_of(comparison.baseline)
    return f"the baseline ({origin})" if origin else "the baseline"


def op_at_fault(result: Result) -> str:
    """Name the one op that a failure counts against, or say in parentheses why there is none.

    A graph that does not compile, say, is no evidence against each of the ops in it.
    """
    if len(blamed := result.blamed_ops) == 1:
        return blamed[0]
    if len(result.ops) > 1:
        return "(several ops)"
    return result.ops[0] if result.ops else "(unread)"


class Cause(NamedTuple):
    """One entry in a report's list of causes."""

    name: str
    why: str
    group: CauseGroup


def causes_of(results: Sequence[Result]) -> list[Cause]:
    """List the causes of the failures, known ones too, from the most red results to the fewest."""
    failures = [result for result in results if not result.is_green or result.status == "xfail"]
    explained = by_cause(result for result in failures if result.cause)
    causes = [Cause(group.name, group.why, group) for group in explained]
    causes += _stand_in_causes([result for result in failures if not result.cause])
    return sorted(causes, key=_red_and_all_results, reverse=True)


def _red_and_all_results(cause: Cause) -> tuple[int, int]:
    results = cause.group.results
    return sum(not result.is_green for result in results), len(results)


def _stand_in_causes(failures: Sequence[Result]) -> Iterator[Cause]:
    """Group failures that have no cause by their op and status.

    These are unexpected passes, and all failures in files of release 0.1.0.
    """
    by_op = defaultdict(list)
    for result in failures:
        by_op[op_at_fault(result)].append(result)
    for op, of_op in by_op.items():
        for group in by_cause(of_op):
            name = f"{group.status} in {op}"
            if group.status == "xpass":
                # There is a group for each list entry, so its reason has to be part of the name.
                why = "The cases pass, though an xfail entry expects them to fail."
                yield Cause(f"{name}: {group.smallest.reason}", why, group)
            else:
                yield Cause(name, group.why and f"For instance: {group.why}", group)
