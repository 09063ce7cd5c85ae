"""Searching a text by the POSIX rule: the leftmost match, and of those the longest.

Python's `re` takes the first alternative that works, so `v|vec` would stop after the `v` where
FileCheck goes on, and the next directive would start from another place. So this module has a
search of its own. It keeps a set of positions as the bits of one integer, and moves the whole set
through each node of the expression at once. Bit i stands for the position just before byte i.
`patterns.py` calls `search` for each FileCheck line, whose verdict must be the one that LLVM's
program gives.
"""

import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tosa_harness.judge.filecheck.regex_syntax import (
    Anchor,
    AnyOf,
    Choice,
    Literal,
    Node,
    Regex,
    Repeat,
    single_set,
)

_CHUNK_BYTES = 2048
_NEWLINE = frozenset(b"\n")
_WORD = frozenset((string.ascii_letters + string.digits + "_").encode())


@dataclass(frozen=True)
class Mark:
    """Records the position that the match has reached. A capture lies between two marks."""


@dataclass(frozen=True)
class Backreference:
    """The same text again as lies between the marks `first_mark` and `first_mark + 1`.

    `regex` is the expression between those marks, which any such text also matches.
    """

    first_mark: int
    regex: Regex


Step = Node | Mark | Backreference


class Match(NamedTuple):
    """The offsets of a match's two ends, and of each `Mark` in order."""

    start: int
    end: int
    marks: tuple[int, ...] = ()


def search(steps: Sequence[Step], text: bytes, start: int, end: int) -> Match | None:
    """Find the steps in `text[start:end]`. As in FileCheck, its two ends count as a line's ends."""
    if len(steps) == 1 and isinstance(steps[0], Literal):
        found = text.find(steps[0].text, start, end)
        return Match(found, found + len(steps[0].text)) if found >= 0 else None
    # Most patterns stay within a line. Taking a few lines at a time makes their cost depend on how
    # far away the match is, and not on how much text follows it.
    chunk_bytes = len(text) if _can_match_newline(steps) else _CHUNK_BYTES
    while start <= end:
        newline = text.find(b"\n", start + chunk_bytes, end)
        stop = end if newline < 0 else newline
        if match := _Searcher(text[start:stop]).leftmost_longest(steps):
            marks = tuple(start + mark for mark in match.marks)
            return Match(start + match.start, start + match.end, marks)
        start = stop + 1
    return None


def _can_match_newline(steps: Sequence[Step]) -> bool:
    return any(
        (isinstance(step, Literal) and b"\n" in step.text)
        or (isinstance(step, AnyOf) and ord("\n") in step.members)
        or (isinstance(step, Repeat) and _can_match_newline(step.body))
        or (isinstance(step, Choice) and any(map(_can_match_newline, step.branches)))
        for step in steps
    )


def _can_be_empty(step: Step) -> bool:
    """Say whether a step can match nothing at a place where no anchor holds: between two spaces."""
    # `1 << 1` is the set that holds only position 1, between the two spaces.
    return bool(_Searcher(b"  ").move(step, 1 << 1, forwards=True) & 1 << 1)


@lru_cache(1024)
def _binary_digits(members: frozenset[int]) -> bytes:
    """Make a table for `bytes.translate` that turns members into `1` and other bytes into `0`."""
    return bytes(b"01"[byte in members] for byte in range(256))


def _ascending(positions: int) -> Iterator[int]:
    """Yield the positions in a set, lowest first."""
    while positions:
        yield (positions & -positions).bit_length() - 1
        positions &= positions - 1


class _Searcher:
    """Moves sets of positions through one text, forwards or backwards."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.masks: dict[frozenset[int], int] = {}

    def leftmost_longest(self, steps: Sequence[Step]) -> Match | None:
        """Return the match that starts first, and of those the longest, or None.

        Going backwards finds every possible start. Only a back-reference can then make a start or
        an end fail, so without one the first that are tried succeed.
        """
        everywhere = (2 << len(self.text)) - 1
        starts = self.through(steps, everywhere, forwards=False)
        if starts and any(isinstance(step, Choice | Repeat) for step in steps):
            # LLVM skips some starts that POSIX would try, so drop those too.
            starts &= -1 << self.first_start_that_llvm_tries(steps, everywhere)
        for start in _ascending(starts):
            ends = self.through(steps, 1 << start, forwards=True)
            while ends:
                end = ends.bit_length() - 1
                if (marks := self.place_marks(steps, start, end)) is not None:
                    return Match(start, end, marks)
                ends ^= 1 << end
        return None

    def first_start_that_llvm_tries(self, steps: Sequence[Step], everywhere: int) -> int:
        """Return the last position, up to the earliest end of a match, with no match under way.

        LLVM looks for no match before it. That departs from POSIX in one case, which we follow to
        give the same verdicts: where a pattern starts with a choice that can be empty, LLVM cannot
        tell the end of the last branch from a fresh start. So `([0-9]*|add)3` finds `3` in `add3`.
        """
        first_end = next(_ascending(self.through(steps, everywhere, forwards=True)))
        idle = ~self.under_way(steps, everywhere, at_start=True) & (2 << first_end) - 1
        return idle.bit_length() - 1

    def under_way(self, steps: Sequence[Step], positions: int, at_start: bool) -> int:
        """Return the positions at which LLVM sees that the steps have just consumed a byte.

        `at_start` says that the pattern can reach these steps without consuming anything.
        """
        found = 0
        for step in steps:
            can_be_empty = at_start and _can_be_empty(step)
            match step:
                case Literal(text):
                    single_bytes = [AnyOf(frozenset([byte])) for byte in text]
                    found |= self.under_way(single_bytes, positions, at_start=False)
                case AnyOf():
                    found |= self.move(step, positions, forwards=True)
                case Choice((*others, last), ends_with_bare_byte):
                    # This is the quirk that `first_start_that_llvm_tries` describes: LLVM takes the
                    # last byte of such a choice for no match under way.
                    seen_of_last = last[:-1] if can_be_empty and ends_with_bare_byte else last
                    for branch in (*others, seen_of_last):
                        found |= self.under_way(branch, positions, at_start)
                case Repeat(body, _, most) if most != 0:
                    all_but_one_turn = Repeat(body, 0, most and most - 1)
                    turn_starts = self.move(all_but_one_turn, positions, forwards=True)
                    found |= self.under_way(body, turn_starts, at_start)
                case Backreference(regex=regex):
                    found |= self.under_way(regex, positions, at_start)
            positions, at_start = self.move(step, positions, forwards=True), can_be_empty
        return found

    def place_marks(self, steps: Sequence[Step], start: int, end: int) -> tuple[int, ...] | None:
        """Return where each `Mark` falls in a match, or None if a back-reference cannot be met.

        Each step takes as much of the text as the later ones can spare.
        """
        viable = [1 << end]  # viable[i]: the positions from which steps[i:] reach the end
        for step in reversed(steps):
            viable.append(self.move(step, viable[-1], forwards=False))
        viable.reverse()
        # With a back-reference, LLVM prefers the first branch of a choice to the longest.
        branches_in_order = any(isinstance(step, Backreference) for step in steps)
        # A depth-first search, whose states are the next step's index, the position, and the marks
        # so far. The farthest position is pushed last, and so is tried first.
        pending: list[tuple[int, int, tuple[int, ...]]] = [(0, start, ())]
        seen = set()
        while pending:
            index, position, marks = state = pending.pop()
            if state in seen or not viable[index] >> position & 1:
                continue
            seen.add(state)
            if index == len(steps):
                return marks
            match steps[index]:
                case Mark():
                    pending.append((index + 1, position, (*marks, position)))
                case Backreference(first_mark):
                    captured = self.text[marks[first_mark] : marks[first_mark + 1]]
                    if self.text.startswith(captured, position):
                        pending.append((index + 1, position + len(captured), marks))
                case step:
                    options: Sequence[Sequence[Step]] = [[step]]
                    if branches_in_order and isinstance(step, Choice):
                        options = step.branches[::-1]  # what is pushed last is tried first
                    for option in options:
                        ends = self.through(option, 1 << position, forwards=True)
                        ends &= viable[index + 1]
                        pending += [(index + 1, after, marks) for after in _ascending(ends)]
        return None

    def through(self, steps: Sequence[Step], positions: int, forwards: bool) -> int:
        """Return the positions that can be reached from these by matching all the steps."""
        for step in steps if forwards else reversed(steps):
            positions = positions and self.move(step, positions, forwards)
        return positions

    def move(self, step: Step, positions: int, forwards: bool) -> int:
        """Return the positions that can be reached from these by matching one step."""
        match step:
            case Literal(text):
                for byte in text if forwards else reversed(text):
                    if positions:
                        positions = _cross(positions, self.mask(frozenset([byte])), 1, forwards)
            case AnyOf(members):
                positions = _cross(positions, self.mask(members), 1, forwards)
            case Anchor():
                positions &= self.anchored(step)
            case Choice(branches):
                starts, positions = positions, 0
                for branch in branches:
                    positions |= self.through(branch, starts, forwards)
            case Repeat():
                positions = self.repeat(step, positions, forwards)
            case Backreference(regex=regex):  # too generous, until `place_marks` compares the text
                positions = self.through(regex, positions, forwards)
        return positions

    def repeat(self, repeat: Repeat, positions: int, forwards: bool) -> int:
        """Return the positions that any allowed number of turns of a `Repeat` can reach."""
        for _ in range(repeat.least):
            before, positions = positions, self.through(repeat.body, positions, forwards)
            if positions == before:
                break
        if repeat.most is None and (one_byte := single_set(repeat.body)):
            # `runs` marks where `length` members stand in a row, and the length doubles each time.
            runs, length = self.mask(one_byte.members), 1
            while runs:
                positions |= _cross(positions, runs, length, forwards)
                runs, length = runs & runs >> length, 2 * length
            return positions
        newest, count = positions, repeat.least
        while newest and count != repeat.most:
            newest = self.through(repeat.body, newest, forwards) & ~positions
            positions, count = positions | newest, count + 1
        return positions

    def mask(self, members: frozenset[int]) -> int:
        """Return the positions that stand just before one of these bytes."""
        if members not in self.masks:
            self.masks[members] = int(self.text.translate(_binary_digits(members))[::-1] or b"0", 2)
        return self.masks[members]

    def anchored(self, anchor: Anchor) -> int:
        """Return the positions at which an anchor holds."""
        if anchor is Anchor.LINE_START:
            return self.mask(_NEWLINE) << 1 | 1
        if anchor is Anchor.LINE_END:
            return self.mask(_NEWLINE) | 1 << len(self.text)
        word = self.mask(_WORD)
        return word & ~(word << 1) if anchor is Anchor.WORD_START else word << 1 & ~word


def _cross(positions: int, starts: int, length: int, forwards: bool) -> int:
    """Move positions across the stretches of `length` bytes that begin at `starts`."""
    return (positions & starts) << length if forwards else positions >> length & starts
