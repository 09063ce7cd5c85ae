"""A run's summary in Markdown, which `report` prints and adds to a CI step's summary.

Its lists and lines are cut short, to stay below GitHub's limit of 1 MiB.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tosa_harness.engine.result import GREEN, RED, Result
from tosa_harness.engine.text import printable
from tosa_harness.report.merge import Merged
from tosa_harness.report.words import counted, headline, name_of

_MOST_ROWS = 40
_MOST_CHARACTERS = 200
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def summary(merged: Merged, changes: Mapping[str, Sequence[Result]] | None) -> str:
    """Write the summary. `changes` come from `compare`, and are None if there is no baseline."""
    results, gaps, idle = merged.results, merged.gaps, merged.idle_complaints
    failures = [result for result in results if not result.is_green]
    verdict = f"{len(failures):,} of {counted(len(results), 'result')} fail"
    verdict += ", and the run is incomplete" if gaps else ""
    verdict += ", but a backend was given no case" if idle and not gaps else ""
    parts = [f"## {'✗' if failures or gaps or idle else '✓'} tosa-harness: {verdict}"]
    if gaps:
        parts.append("\n".join(_cut([f"- **Incomplete:** {_text(gap)}" for gap in gaps])))
    parts += [f"**The run fails:** {_text(complaint)}." for complaint in idle]
    ran = {result.target for result in results if result.status != "excluded"}
    for target in sorted({result.target for result in results} - ran):
        parts.append(f"**Nothing was checked** on {_text(target)}: every case is excluded.")
    parts.append(_totals(results))
    if changes is not None and not changes:
        parts.append("Nothing has changed since the baseline.")
    for heading, changed in (changes or {}).items():
        parts += [f"### {heading}: {len(changed):,}", _cases(changed)]
    if failures:
        parts += [f"### Failures: {len(failures):,}", _cases(failures)]
    return "\n\n".join(parts) + "\n"


def _text(text: str) -> str:
    """Keep text on one line, and from being read as markup, a link or a mention."""
    line = " ".join(printable(text).split())
    line = line if len(line) <= _MOST_CHARACTERS else line[:_MOST_CHARACTERS] + "…"
    return _MARKUP.sub(r"\\\g<0>", line)


def _cut(lines: Sequence[str]) -> list[str]:
    more = len(lines) - _MOST_ROWS
    return [*lines[:_MOST_ROWS], *([f"\n… and {more:,} more."] if more > 0 else [])]


def _table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    for row in [header, ["---"] * len(header), *rows]:
        yield f"| {' | '.join(map(_text, row))} |"


def _totals(results: Sequence[Result]) -> str:
    """Make a table of how many results of each status each target has."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    devices: dict[str, set[str]] = defaultdict(set)
    against_self = "of the passes, against self"
    for result in results:
        counts[result.target][result.status] += 1
        counts[result.target][against_self] += result.status == "pass" and result.against == "self"
        devices[result.target] |= {result.device} - {""}
    columns = [
        key for key in (*RED, *GREEN, against_self) if any(one[key] for one in counts.values())
    ]
    rows = (
        [target, "; ".join(sorted(devices[target])), *(f"{count[key]:,}" for key in columns)]
        for target, count in counts.items()
    )
    return "\n".join(_table(["target", "device", *columns], rows))


def _cases(results: Sequence[Result]) -> str:
    """List one case of each kind before a second of any, so that a flood hides nothing."""
    seen: Counter[tuple[str, str, str]] = Counter()

    def place_in_its_kind(result: Result) -> int:
        seen[kind := (result.target, " ".join(result.ops), result.status)] += 1
        return seen[kind]

    shown = sorted(results, key=place_in_its_kind)[:_MOST_ROWS]
    rows = ([r.target, name_of(r), r.status, headline(r)] for r in shown)
    more = f"\n\n… and {len(results) - len(shown):,} more." if len(results) > len(shown) else ""
    return "\n".join(_table(["target", "case", "status", "message"], rows)) + more
