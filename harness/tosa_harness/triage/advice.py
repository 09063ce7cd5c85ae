"""What `tosa-harness triage` prints: the review of one target's lists, in words."""

from collections.abc import Iterator, Sequence

from tosa_harness.case import place
from tosa_harness.engine.result import Result
from tosa_harness.report.words import counted, headline, name_of
from tosa_harness.targets.edit import PlainEntry
from tosa_harness.targets.splice import block
from tosa_harness.targets.switch import selectors_text
from tosa_harness.triage.causes import by_cause, cause_text, ops_text
from tosa_harness.triage.review import Review

_MOST_CASES = 20


def advice(review: Review) -> Iterator[str]:
    """Yield a line that sums the review up, and then each change that it calls for."""
    target = review.target
    failures = sum(len(proposal.failures) for proposal in review.proposals)
    entries = sum(len(proposal.entries) for proposal in review.proposals)
    found = [
        review.outdated and f"{_entry_count(len(review.outdated))} to drop or narrow",
        failures and f"{counted(failures, 'new failure')}, in {_entry_count(entries)}",
        review.regressions and counted(len(review.regressions), "regression"),
        review.unlistable and f"{counted(len(review.unlistable), 'failure')} that no list can hold",
    ]
    summary = "; ".join(str(part) for part in found if part)
    yield f"{target.name}: {summary or 'the lists fit the results'}"
    if review.unknown:
        yield f"  left aside: {counted(review.unknown, 'result')} for no case of its suites"
    for outdated in review.outdated:
        entry = getattr(target.spec, outdated.key)[outdated.index]
        where = f"{place(*target.place(outdated.key, outdated.index))}: {outdated.key}"
        verdict = f"{counted(outdated.passing, 'case')} can be enabled"
        verdict = verdict if outdated.passing else "nothing fails that way any more"
        action = "narrow it to" if outdated.replacements else "drop it"
        yield f"\n  {where} {selectors_text(entry)}: {verdict}; {action}"
        yield from _entries(outdated.replacements)
        if outdated.obstacle:
            yield f"    edit by hand: {outdated.obstacle}"
    for proposal in review.proposals:
        yield ""
        for group in by_cause(proposal.failures):
            yield f"  {len(group)} {group[0].status}: {cause_text(group)}"
            yield f"    in {ops_text(group)}"
            yield f"    such as: {group[0].rerun or name_of(group[0])}"
        if proposal.entries:
            yield f"  add to `{proposal.key}`:"
            yield from _entries(proposal.entries)
    yield from _cases("Regressions, which passed in the baseline", review.regressions)
    yield from _cases("No list can hold these; mend the test or the set-up", review.unlistable)


def _entry_count(count: int) -> str:
    return counted(count, "entry", "entries")


def _entries(entries: Sequence[PlainEntry]) -> Iterator[str]:
    return (f"      {line}" for entry in entries for line in block(entry))


def _cases(heading: str, results: Sequence[Result]) -> Iterator[str]:
    if results:
        yield f"\n  {heading}:"
    for result in results[:_MOST_CASES]:
        yield f"    {name_of(result)}: {result.status}: {headline(result)}"
    if len(results) > _MOST_CASES:
        yield f"    and {len(results) - _MOST_CASES} more"
