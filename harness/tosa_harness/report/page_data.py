"""The data that the HTML report embeds, in the form that `page/results.js` unpacks.

It comes in two parts, so that a page of 60,000 results opens quickly. The overview is parsed at
once, and has a few fields of every result. The details are the values and code of the failures,
with a line for each, which is parsed only when that failure is opened. Failures are grouped by
cause, the fault behind them, and compared with a baseline, an earlier run, if one is given.
"""

import json
from collections.abc import Callable, Hashable, Sequence
from itertools import zip_longest
from operator import attrgetter
from typing import Any, NamedTuple

from tosa_harness.engine.result import GREEN, RED, Result
from tosa_harness.report import overview
from tosa_harness.report.compare import REGRESSIONS, Change, Comparison
from tosa_harness.report.conformance import DISCLAIMER, statements_of
from tosa_harness.report.overview import Cause
from tosa_harness.report.words import LEFT_OUT, headline

_PLAIN_FIELDS = (
    *("target", "device", "test", "case", "seed", "file", "line", "size", "spec"),
    *("observed", "against", "message", "why", "reason", "rerun"),
)
"""The fields of a result that the page gets as they are."""
_GONE = "gone"
"""The page's status for a case that only the baseline has."""
_MOST_DETAIL_CHARACTERS = 16_000_000
"""Enough for some thousands of failures. Those beyond it keep their message and rerun command."""


class PageData(NamedTuple):
    """The two parts of a report's data, as text that can stand in a script element."""

    overview: str
    details: str


def page_data(
    results: Sequence[Result],
    notes: Sequence[str],
    comparison: Comparison | None,
    shows_conformance: bool,
) -> PageData:
    """Pack a run for the page. `notes` are the complaints about the run as a whole.

    Cases that only the baseline has are added to the results, so that a filter can list them.
    """
    changes = comparison.changes if comparison else {}
    causes = overview.causes_of(results)
    details = _Details(causes)
    gone = [change.result for found in changes.values() for change in found if change.is_gone]
    shown = [*results, *gone]
    fields = _fields(causes, changes, details)
    with_claims = [result for result in results if result.claims or shows_conformance]
    data = {
        "count": len(shown),
        "columns": {name: _column(list(map(read, shown))) for name, read in fields.items()},
        # From the worst to the most harmless. Known failures are green, but come before passes.
        "statuses": (*RED, "xfail", *(s for s in GREEN if s != "xfail"), LEFT_OUT, _GONE),
        "red": RED,
        "verdict": overview.verdict_of(results, notes, comparison)._asdict(),
        "notes": list(notes),
        "unchecked": overview.unchecked_targets(results),
        "origin": overview.origin_of(results),
        "baseline": comparison and overview.baseline_phrase(comparison),
        "changes": [{"heading": heading, "count": len(of)} for heading, of in changes.items()],
        "regressions": REGRESSIONS,
        "conformance": {
            "statements": [one._asdict() for one in statements_of(with_claims, notes)],
            "disclaimer": DISCLAIMER,
            "isOpen": shows_conformance,
        },
    }
    return PageData(_embedded(data), "\n".join(details.lines))


class _Details:
    """The lines of the details: one for each failure's `detail`, and one for each text of code.

    Failures often share their code, so a detail refers to it by line number. The causes take turns,
    each starting with its smallest case, so that a flood of one cause cannot crowd out another.
    """

    def __init__(self, causes: Sequence[Cause]) -> None:
        self.lines: dict[str, int] = {}
        """Each distinct line, with its number."""
        self.line_by_result_id: dict[int, int] = {}
        self._characters = 0
        queues = [[cause.group.smallest, *cause.group.results] for cause in causes]
        in_turns = (result for turn in zip_longest(*queues) for result in turn if result)
        for result in filter(attrgetter("detail"), in_turns):
            if self._characters > _MOST_DETAIL_CHARACTERS:
                break
            code = {stage: self._add(text) for stage, text in result.detail.get("code", {}).items()}
            self.line_by_result_id[id(result)] = self._add(result.detail | {"code": code})

    def _add(self, value: Any) -> int:
        if (line := _embedded(value)) not in self.lines:
            self.lines[line] = len(self.lines)
            self._characters += len(line)
        return self.lines[line]


def _fields(
    causes: Sequence[Cause], changes: dict[str, list[Change]], details: _Details
) -> dict[str, Callable[[Result], Hashable]]:
    """Give each field that a result has in the page's scripts, with the function that reads it."""
    # A result cannot be hashed, so these tables go by its id.
    cause_names = {id(r): cause.name for cause in causes for r in cause.group.results}
    sentences = {id(r): cause.why for cause in causes for r in cause.group.results}
    smallest = {id(cause.group.smallest) for cause in causes}
    headings = {id(one.result): heading for heading, found in changes.items() for one in found}
    changed = [one for found in changes.values() for one in found]
    earlier = {id(one.result): _in_the_baseline(one.before) for one in changed}
    gone = {id(one.result) for one in changed if one.is_gone}
    return {
        **{name: attrgetter(name) for name in _PLAIN_FIELDS},
        "ops": lambda r: tuple(r.ops),
        "dtypes": lambda r: tuple(r.dtypes),
        "status": lambda r: _GONE if id(r) in gone else LEFT_OUT if r.left_out else r.status,
        "stage": lambda r: "" if r.status == "excluded" else r.stage,
        "gridRows": _grid_rows,
        "cause": lambda r: cause_names.get(id(r), ""),
        "whyOfCause": lambda r: sentences.get(id(r), ""),
        "isSmallestOfCause": lambda r: id(r) in smallest,
        "change": lambda r: headings.get(id(r), ""),
        "before": lambda r: earlier.get(id(r), ""),
        "detailLine": lambda r: details.line_by_result_id.get(id(r)),
        "isDetailDropped": lambda r: bool(r.detail) and id(r) not in details.line_by_result_id,
    }


def _grid_rows(result: Result) -> tuple[str, ...]:
    """Name the rows of the grid in which a result counts. Only a pass speaks for all of its ops."""
    if result.status == "pass" and result.ops:
        return tuple(result.ops)
    return (overview.op_at_fault(result),)


def _in_the_baseline(before: Result | None) -> str:
    if before is None:
        return "The baseline does not have this case."
    why = before.why or headline(before)
    return f"In the baseline it gave {before.status}" + (f": {why}" if why else ".")


def _column(cells: Sequence[Hashable]) -> dict[str, Any]:
    """Store each distinct value of a field once and, if there are several, each result's index."""
    indices = {value: index for index, value in enumerate(dict.fromkeys(cells))}
    picks = list(map(indices.__getitem__, cells)) if len(indices) > 1 else []
    return {"values": list(indices), "picks": picks}


def _embedded(value: Any) -> str:
    """Write one line of JSON with every `<` escaped, so that no text can end a script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
