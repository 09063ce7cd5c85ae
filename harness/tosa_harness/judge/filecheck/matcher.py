"""Applying FileCheck directives to a text, in LLVM's order.

Each `-LABEL` is found first, and ends a block of the text that only the directives before it may
match. Within a block, each directive searches on from the end of the previous match. A run of
`-DAG` lines matches in any order, without overlap. A `-NOT` line must not match in the text between
the matches on either side of it.
"""

import re
from bisect import insort
from collections.abc import Sequence
from itertools import groupby

from tosa_harness.judge.filecheck.directives import LINE_BREAKS_BEFORE, Directive
from tosa_harness.judge.filecheck.errors import CheckFailed, InvalidPattern
from tosa_harness.judge.filecheck.patterns import Variables
from tosa_harness.judge.filecheck.regex_search import Match

_LINE_BREAK = re.compile(rb"\r\n|\n\r|[\r\n]")
_EMPTY_LINE = re.compile(rb"\n$", re.MULTILINE)


def match_directives(directives: Sequence[Directive], text: bytes) -> None:
    """Raise `CheckFailed` at the first directive that the text does not satisfy.

    The text must have been through `normalize_spaces`.
    """
    if not text:  # otherwise lines that are all -NOT would pass on a backend that wrote nothing
        raise CheckFailed(directives[0].line, "there is no text to check")
    matcher = _Matcher(text)
    start = 0
    block: list[Directive] = []
    for directive in directives:
        block.append(directive)
        if directive.kind == "LABEL":
            end = matcher.require(directive, start, len(text)).end
            matcher.match_block(block, start, end)
            start, block = end, []
    matcher.match_block(block, start, len(text))


class _Matcher:
    """The text, and the variables that its matches have defined. Positions are byte offsets."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.variables = Variables()

    def match_block(self, directives: Sequence[Directive], start: int, end: int) -> None:
        """Apply the directives of one block, up to its -LABEL, to the text between two offsets."""
        forbidden: list[Directive] = []  # the -NOT lines since the previous match
        for kind, run in groupby(directives, key=lambda directive: directive.kind):
            if kind == "NOT":
                forbidden = list(run)
                continue
            # Neighbouring -DAG lines match as one group, and any other line by itself.
            for group in [list(run)] if kind == "DAG" else [[directive] for directive in run]:
                if kind == "DAG":
                    found = self.match_in_any_order(group, start, end)
                else:
                    found = self.match_in_order(group[0], start, end)
                self.forbid(forbidden, start, found.start)
                start, forbidden = found.end, []
        self.forbid(forbidden, start, end)

    def match_in_order(self, directive: Directive, start: int, end: int) -> Match:
        """Return the stretch of text from a directive's first match to its last."""
        first = last = self.require(directive, start, end)
        for count in range(1, directive.count):
            last = self.require(directive, last.end, end, f"found only {count} times")
        if directive.kind in LINE_BREAKS_BEFORE:
            breaks = len(_LINE_BREAK.findall(self.text, start, first.start))
            if breaks != LINE_BREAKS_BEFORE[directive.kind]:
                where = {0: "on the same line as", 1: "on the line after"}.get(
                    breaks, f"{breaks} lines after"
                )
                raise CheckFailed(directive.line, f"found {where} the previous match", first.start)
        return Match(first.start, last.end)

    def match_in_any_order(self, group: Sequence[Directive], start: int, end: int) -> Match:
        """Return the stretch of text that the matches of a run of -DAG lines cover."""
        taken: list[Match] = []
        for directive in group:
            found = self.require(directive, start, end)
            # `taken` is sorted by position. A match that overlaps one of them is sought again after
            # it, and so need only be compared with the later ones.
            for other in taken:
                if found.start >= other.end:
                    continue
                if found.end <= other.start:
                    break
                cause = "found only where an earlier -DAG line has matched"
                found = self.require(directive, other.end, end, cause)
            insort(taken, found)
        return Match(taken[0].start, taken[-1].end)

    def forbid(self, directives: Sequence[Directive], start: int, end: int) -> None:
        """Raise `CheckFailed` if any of these -NOT lines matches between the offsets."""
        for directive in directives:
            if found := self.find(directive, start, end):
                raise CheckFailed(directive.line, "found, where it must not be", found.start)

    def require(
        self, directive: Directive, start: int, end: int, cause: str = "not found"
    ) -> Match:
        """Return a directive's first match between the offsets, or fail with `cause`."""
        if found := self.find(directive, start, end):
            return found
        limit = "" if end == len(self.text) else ", up to the next label"
        raise CheckFailed(directive.line, f"{cause}; the search began here{limit}", start)

    def find(self, directive: Directive, start: int, end: int) -> Match | None:
        if directive.kind == "EMPTY":
            empty = _EMPTY_LINE.search(self.text, start, end)
            return Match(empty.end(), empty.end()) if empty else None
        try:
            return directive.pattern.search(self.text, start, end, self.variables)
        except (InvalidPattern, ValueError) as error:  # ValueError: a number too long for `int`
            raise CheckFailed(directive.line, str(error)) from None
