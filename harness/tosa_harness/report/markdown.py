"""A run's summary in Markdown, which `report` prints and adds to a CI step's summary.

After the verdict it gives the causes of the failures, which are the faults that the engine found
behind them. The totals of each target and the changes since a baseline follow. Its lists and lines
are cut short, to stay below GitHub's limit of 1 MiB.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from tosa_harness.engine.result import GREEN, RED, Result
from tosa_harness.engine.text import printable
from tosa_harness.report import overview
from tosa_harness.report.compare import Change, Comparison
from tosa_harness.report.conformance import DISCLAIMER, Statement, statements_of
from tosa_harness.report.merge import Merged
from tosa_harness.report.words import LEFT_OUT, headline, name_of, unlisted_note

_MOST_ROWS = 40
_MOST_CHARACTERS = 500
"""In one cell or line. A cause's sentence fits whole."""
_APART_FROM_THE_VERDICT = (
    "This part does not change the verdict above. It asks more than a green run does: that every "
    "operator and type of the target's `profiles` and `extensions` was tested, and passed."
)
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
"""What GitHub would act on: its punctuation, an underscore at the edge of a word, and the colon or
dot that makes a web address into a link."""


def summary(merged: Merged, comparison: Comparison | None) -> str:
    """Write the summary of a run. `comparison` is None if there is no baseline."""
    results, gaps, idle = merged.results, merged.gaps, merged.idle_complaints
    verdict = overview.verdict_of(results, [*gaps, *idle], comparison)
    parts = [f"## {verdict.mark} tosa-harness: {verdict.text}", _text(overview.origin_of(results))]
    parts.append("\n".join(f"- **Incomplete:** {_text(gap)}" for gap in gaps[:_MOST_ROWS]))
    parts.append(_count_of_rest(gaps))
    parts += [f"**The run fails:** {_text(complaint)}." for complaint in idle]
    for target in overview.unchecked_targets(results):
        parts.append(
            f"**Nothing was checked** on {_text(target)}: every case is excluded or left out."
        )
    for target in overview.targets_with_no_pass(results):
        parts.append(f"**No valid graph passed** on {_text(target)}.")
    for target, count in Counter(result.target for result in results if result.unlisted).items():
        parts.append(_text(f"{unlisted_note(target, count)}."))
    if causes := overview.causes_of([result for result in results if not result.is_green]):
        parts += [f"### Causes: {len(causes):,}", _causes(causes), _count_of_rest(causes)]
    parts.append(_totals(results))
    if statements := statements_of([result for result in results if result.claims], gaps):
        parts += [
            "### Conformance",
            _APART_FROM_THE_VERDICT,
            *map(_claims, statements),
            _text(DISCLAIMER),
        ]
    if comparison:
        lead = "These have changed" if comparison.changes else "Nothing has changed"
        parts.append(f"{lead} since {_text(overview.baseline_phrase(comparison))}.")
        for heading, changes in comparison.changes.items():
            parts += [f"### {heading}: {len(changes):,}", _changes(changes)]
            parts.append(_count_of_rest(changes))
    return "\n\n".join(filter(None, parts)) + "\n"


def conformance(statements: Sequence[Statement]) -> str:
    """Write the whole conformance statement, as `conformance --format=markdown` prints it."""
    mark = "✓" if all(statement.is_met for statement in statements) else overview.FAILS
    parts = [f"## {mark} tosa-harness: conformance to TOSA"]
    for statement in statements:
        parts.append(_claims(statement))
        if rows := statement.shortfalls:
            parts.append(_table(rows[0], rows[1:]))
    return "\n\n".join([*parts, _text(DISCLAIMER)]) + "\n"


def _claims(statement: Statement) -> str:
    header, *rows = statement.totals
    notes = "\n".join(f"- {_text(note)}" for note in statement.notes[:_MOST_ROWS])
    return f"**{_text(statement.headline)}**\n\n{notes}\n\n{_table(header, rows)}"


def _text(text: str) -> str:
    """Keep text on one line, and from being read as markup, a link or a mention."""
    line = " ".join(printable(text).split())
    line = line if len(line) <= _MOST_CHARACTERS else line[:_MOST_CHARACTERS] + "…"
    return _MARKUP.sub(r"\\\g<0>", line)


def _count_of_rest(rows: Sequence[object]) -> str:
    """Say how many rows of a list were cut off, if any were."""
    return f"… and {len(rows) - _MOST_ROWS:,} more." if len(rows) > _MOST_ROWS else ""


def _table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(_text, line))} |" for line in lines)


def _causes(causes: Sequence[overview.Cause]) -> str:
    rows = (
        [f"{len(group.results):,}", name, why, ", ".join(group.targets), name_of(group.smallest)]
        for name, why, group in causes[:_MOST_ROWS]
    )
    return _table(["results", "cause", "why", "targets", "smallest case"], rows)


def _totals(results: Sequence[Result]) -> str:
    """Make a table of how many results of each status each target has."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    devices: dict[str, set[str]] = defaultdict(set)
    weak_passes = {
        "self": "of the passes, harness against itself",
        "unchanged": "of the passes, unchanged",
    }
    for result in results:
        counts[result.target][LEFT_OUT if result.left_out else result.status] += 1
        if result.status == "pass" and result.against in weak_passes:
            counts[result.target][weak_passes[result.against]] += 1
        devices[result.target] |= {result.device} - {""}
    keys = (*RED, *GREEN, LEFT_OUT, *weak_passes.values())
    columns = [key for key in keys if any(one[key] for one in counts.values())]
    rows = (
        [target, "; ".join(sorted(devices[target])), *(f"{count[key]:,}" for key in columns)]
        for target, count in counts.items()
    )
    return _table(["target", "device", *columns], rows)


def _changes(changes: Sequence[Change]) -> str:
    """List one case of each kind before a second of any, so that a flood hides nothing."""
    seen: Counter[tuple[str, ...]] = Counter()

    def place_in_its_kind(change: Change) -> int:
        result = change.result
        seen[kind := (result.target, result.status, result.cause, *result.ops)] += 1
        return seen[kind]

    rows = (
        [now.target, name_of(now), _outcome(before), _outcome(now if now is not before else None)]
        for now, before in sorted(changes, key=place_in_its_kind)[:_MOST_ROWS]
    )
    return _table(["target", "case", "before", "now"], rows)


def _outcome(result: Result | None) -> str:
    if result is None:
        return "absent"
    return ": ".join(filter(None, [result.status, result.why or headline(result)]))
