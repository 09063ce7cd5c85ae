"""Grouping failures by their likely cause, so that each cause can have list entries of its own.

Wrong values and flaky results are known by a result's fields. For other failures the only evidence
is the backend's message, and two messages have one cause if they agree but for ops, types, numbers
and paths.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tosa_harness.engine.result import Result
from tosa_harness.engine.text import printable
from tosa_harness.report.words import counted, headline

_MOST_CHARACTERS = 160
_MOST_OPS = 8
_MOST_CAUSES = 3
_ERROR_LINE = re.compile(r"\berror: (.+)")
_DUMP = re.compile(r"(: [%\"]|, got \().*")
"""The IR or the types that MLIR's tools print after their complaint."""
_PARTICULARS = re.compile(
    r"(?:/[\w.@+-]+){2,}(?::\d+)*|\b(?:tensor|vector|memref)<[^ ]*>|\[[-\d, ]*\]|%\w+"
    r"|(?<=tosa\.)\w+|\b(?:[iu]\d+|b?f\d+|fp?8[eE]\w+|\w*\dx\w+)\b"
    r"|(?<![\w.])(?<!signal )(?<!code )(?<!status )-?\d+(?:\.\d+)?\b(?!-bit)"
)
"""What varies between messages of one cause: paths, tensor types, shapes, value and op names,
element types, and numbers other than signals and exit codes."""


class Cause(NamedTuple):
    """Equal for failures that seem to come from one fault."""

    status: str
    pattern: str


def _complaint(result: Result) -> str:
    """Return the most telling line about a failure."""
    if result.status == "flaky":
        return "the result changes from run to run"
    if result.has_wrong_values:
        return "wrong values"
    line = headline(result)
    if found := _ERROR_LINE.search(result.message):  # as compilers word it
        line = printable(found[1])
    return " ".join(_DUMP.sub("", line).split())[:_MOST_CHARACTERS] or result.status


def cause_of(result: Result) -> Cause:
    """Keep the telling line of a message, with `_` for its ops, types, numbers and paths."""
    line = _complaint(result)
    for op in result.ops:
        line = re.sub(rf"\b(?i:{re.escape(op)})\b", "_", line)
    if result.status == "mismatch":  # what follows a colon is the particulars of one case
        line = line.partition(": ")[0]
    return Cause(result.status, _PARTICULARS.sub("_", line))


def by_cause(results: Iterable[Result]) -> list[list[Result]]:
    """Group results, the commonest cause first."""
    groups = defaultdict(list)
    for result in results:
        groups[cause_of(result)].append(result)
    return sorted(groups.values(), key=len, reverse=True)


def reason_for(results: Sequence[Result]) -> str:
    """Write the `reason` of an entry that covers these failures."""
    groups = by_cause(results)
    causes = [f"{cause_text(group)} ({ops_text(group)})" for group in groups[:_MOST_CAUSES]]
    more = len(groups) - _MOST_CAUSES
    return "; ".join(causes + [f"and {counted(more, 'rarer cause')}"] * (more > 0))


def cause_text(results: Sequence[Result]) -> str:
    """Word the cause of a group as its first message does."""
    first, *others = dict.fromkeys(map(_complaint, results))
    return f"{first}, and the like" if others else first


def ops_text(results: Iterable[Result]) -> str:
    """Name the ops at fault in these failures or, where none is known, all their ops."""
    ops = sorted(
        {op for result in results for op in ([result.culprit] if result.culprit else result.ops)}
    )
    more = f" and {len(ops) - _MOST_OPS} more" if len(ops) > _MOST_OPS else ""
    return ", ".join(ops[:_MOST_OPS]) + more
