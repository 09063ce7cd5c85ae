"""Grouping failures by what their messages have in common."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tosa_harness.engine.result import Result
from tosa_harness.report.words import counted, headline

_MOST_CHARACTERS = 160
_MOST_OPS = 8
_MOST_CAUSES = 3
_WRONG_VALUES = re.compile(r"elements differ; the rule is|each element is within its bound")
_ERROR_LINE = re.compile(r"\berror: (.+)")
_DUMP = re.compile(r"(: [%\"]|, got \().*")
"""The IR or the types that MLIR's tools print after their complaint."""
_PARTICULARS = re.compile(
    r"(?:/[\w.@+-]+){2,}(?::\d+)*|\b(?:tensor|vector|memref)<[^ ]*>|\[[-\d, ]*\]|%\w+"
    r"|(?<=tosa\.)\w+|\b(?:[iu]\d+|b?f\d+|fp?8[eE]\w+|\w*\dx\w+)\b"
    r"|(?<![\w.])(?<!signal )(?<!code )-?\d+(?:\.\d+)?\b(?!-bit)"
)


class Cause(NamedTuple):
    status: str
    gist: str


def _complaint(result: Result) -> str:
    if result.status == "flaky":
        return "the result changes from run to run"
    if _WRONG_VALUES.search(line := headline(result)):
        return "wrong values"
    if found := _ERROR_LINE.search(result.message):  # as compilers word it
        line = found[1]
    return " ".join(_DUMP.sub("", line).split())[:_MOST_CHARACTERS] or result.status


def cause_of(result: Result) -> Cause:
    """Keep the telling line of a message, with `_` for its ops, types, numbers and paths."""
    line = _complaint(result)
    for op in result.ops:
        line = re.sub(rf"\b(?i:{re.escape(op)})\b", "_", line)
    if result.status == "mismatch":  # the harness's own words, before a colon and the particulars
        line = line.partition(": ")[0]
    return Cause(result.status, _PARTICULARS.sub("_", line))


def by_cause(results: Iterable[Result]) -> list[list[Result]]:
    """Group results, the commonest cause first."""
    groups = defaultdict(list)
    for result in results:
        groups[cause_of(result)].append(result)
    return sorted(groups.values(), key=len, reverse=True)


def reason_for(results: Sequence[Result]) -> str:
    groups = by_cause(results)
    causes = [f"{cause_text(group)} ({ops_text(group)})" for group in groups[:_MOST_CAUSES]]
    more = len(groups) - _MOST_CAUSES
    return "; ".join(causes + [f"and {counted(more, 'rarer cause')}"] * (more > 0))


def cause_text(results: Sequence[Result]) -> str:
    """Word the cause of a group as its first message does."""
    first, *others = dict.fromkeys(map(_complaint, results))
    return f"{first}, and the like" if others else first


def ops_text(results: Iterable[Result]) -> str:
    ops = sorted(
        {op for result in results for op in ([result.culprit] if result.culprit else result.ops)}
    )
    more = f" and {len(ops) - _MOST_OPS} more" if len(ops) > _MOST_OPS else ""
    return ", ".join(ops[:_MOST_OPS]) + more
