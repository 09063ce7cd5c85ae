"""What `tosa-harness triage` prints: the review of one target's lists, in words."""

from collections.abc import Iterator, Sequence

from tosa_harness.case import place
from tosa_harness.engine.result import Result
from tosa_harness.report.causes import by_cause
from tosa_harness.report.terminal import cause_lines
from tosa_harness.report.words import counted, headline, name_of
from tosa_harness.targets.build import Target
from tosa_harness.targets.edit import PlainEntry
from tosa_harness.targets.splice import block
from tosa_harness.targets.switch import selectors_text
from tosa_harness.triage.findings import OutdatedEntry, Review

_MOST_CASES = 20
_MOST_SELECTOR_CHARACTERS = 100


def advice(review: Review) -> Iterator[str]:
    """Yield a line that sums the review up, and then each change that it calls for."""
    target = review.target
    yield f"{target.name}: {'; '.join(_summary(review)) or 'the lists fit the results'}"
    if review.unknown:
        yield f"  left aside: {counted(review.unknown, 'result')} for no case of its suites"
    if review.at_other_seeds:
        yield (
            f"  only new causes are taken from {counted(review.at_other_seeds, 'result')} at other "
            f"seeds: the lists are exact at the target's `seed`, {target.spec.seed}"
        )
    for outdated in review.outdated:
        yield ""
        yield from _outdated(target, outdated)
    for proposal in review.proposals:
        yield ""
        yield from (f"  {line}" for line in cause_lines(proposal.failures))
        yield f"  add to `{proposal.key}`:"
        yield from _entries([proposal.entry])
    yield from _cases(
        "Regressions from the baseline, where they passed or had another cause", review.regressions
    )
    yield from _cases("No list can hold these; mend the test or the set-up", review.unlistable)
    if review.doubts_setup and review.unlistable:
        yield (
            "  No valid graph ran to its end, so the set-up may be broken. If these are bugs of "
            "the backend, triage them together with a case that passes."
        )


def _summary(review: Review) -> Iterator[str]:
    if wrong := sum(entry.is_wrong for entry in review.outdated):
        yield f"{_entry_count(wrong)} to drop or narrow"
    if vague := sum(not (entry.is_wrong or entry.gained) for entry in review.outdated):
        yield f"{_entry_count(vague)} with no `cause` yet"
    if entries := len(review.proposals) + sum(bool(entry.gained) for entry in review.outdated):
        yield f"{counted(review.new_failures, 'new failure')}, in {_entry_count(entries)}"
    if review.regressions:
        yield counted(len(review.regressions), "regression")
    if review.unlistable:
        yield f"{counted(len(review.unlistable), 'failure')} that no list can hold"


def _outdated(target: Target, outdated: OutdatedEntry) -> Iterator[str]:
    where = f"{place(*target.place(outdated.key, outdated.index))}: {outdated.key}"
    selectors = selectors_text(getattr(target.spec, outdated.key)[outdated.index])
    if len(selectors) > _MOST_SELECTOR_CHARACTERS:
        selectors = f"{selectors[:_MOST_SELECTOR_CHARACTERS]} ...}}"
    yield f"  {where} {selectors}: {_what_to_do(outdated)}"
    yield from _entries(outdated.replacements)
    if outdated.obstacle:
        yield f"    edit by hand: {outdated.obstacle}"
    for group in by_cause(outdated.gained):
        yield from (f"    {line}" for line in cause_lines(group))


def _what_to_do(outdated: OutdatedEntry) -> str:
    count = len(outdated.replacements)
    facts = []
    if outdated.is_wrong and outdated.passing and outdated.key == "xfail":
        facts.append(f"{counted(outdated.passing, 'case')} passed")
        if outdated.failing_otherwise:
            facts.append(f"{counted(outdated.failing_otherwise, 'case')} failed in another way")
    elif outdated.is_wrong and outdated.passing:
        facts.append(f"{counted(outdated.passing, 'case')} can be enabled")
    elif outdated.is_wrong:
        facts.append(
            "some cases now fail otherwise" if count else "nothing fails that way any more"
        )
    if outdated.gained:
        facts.append(f"its cause is behind {counted(len(outdated.gained), 'new failure')}")
    if count > 1:
        return "; ".join([*facts, f"it hides {count} causes", "split it into"])
    if not facts:
        return "it names no cause; make it"
    action = "make it" if outdated.gained else "narrow it to"
    return "; ".join([*facts, action if count else "drop it"])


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
