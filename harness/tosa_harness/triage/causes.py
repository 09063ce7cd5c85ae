"""Grouping failures by what their messages have in common."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tosa_harness.report.words import headline
from tosa_harness.run.result import Result

_MOST_CHARACTERS = 160
_MOST_OPS = 8
_WRONG_VALUES = re.compile(r"elements differ; the rule is|each element is within its bound")
_ERROR_LINE = re.compile(r"\berror: (.+)")
_PARTICULARS = re.compile(
    r"(?:/[\w.@+-]+){2,}(?::\d+)*|\b(?:tensor|vector|memref)<[^ ]*>|\[[-\d, ]*\]|%\w+"
    r"|\b0x[\da-f]+\b|(?<![\w.])(?<!signal )(?<!code )-?\d+(?:\.\d+)?\b(?!-bit)"
)


class Cause(NamedTuple):
    status: str
    summary: str


def cause_of(result: Result) -> Cause:
    """Keep the telling line of a message, without the shapes, numbers and paths of one case."""
    if result.status == "flaky":
        return Cause("flaky", "the result changes from run to run")
    line = headline(result)
    if _WRONG_VALUES.search(line):
        return Cause(result.status, "wrong values")
    if found := _ERROR_LINE.search(result.message):  # as compilers word it
        line = found[1]
    for op in result.ops:
        line = re.sub(rf"(?<![A-Za-z_])(?i:{re.escape(op)})(?!\w)", "the op", line)
    line = " ".join(_PARTICULARS.sub("_", line).split())
    return Cause(result.status, line[:_MOST_CHARACTERS] or result.status)


def ops_text(results: Iterable[Result]) -> str:
    ops = sorted(
        {op for result in results for op in ([result.culprit] if result.culprit else result.ops)}
    )
    more = f" and {len(ops) - _MOST_OPS} more" if len(ops) > _MOST_OPS else ""
    return ", ".join(ops[:_MOST_OPS]) + more
