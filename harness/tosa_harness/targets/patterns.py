"""Matching names against the patterns of list entries, in which only `*` is special.

A manifest's matrix makes a *sweep* of cases, named `SWEEP[AXIS=VALUE,...]`. An entry may name
thousands of those, so `CasePatterns` does not try each pattern in turn. It goes by a name's
*parts*: the sweep and each axis, with the brackets and commas round them. A pattern can match only
a name that has every part which the pattern spells out in full.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

# A lookahead, since neighbouring parts share a comma.
_PART = re.compile(r"(?=((?:^[^\[,\]*]|[\[,\]])[^\[,\]*]*[\[,\]]))")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    first, *middle = map(re.escape, pattern.split("*"))
    # Atomic groups keep a pattern with many stars from backtracking.
    rest = "".join(f"(?>.*?{part})" for part in middle[:-1]) + f".*{middle[-1]}" if middle else ""
    return re.compile(first + rest, re.DOTALL)


def matches_patterns(name: str, patterns: Sequence[str]) -> bool:
    """Say whether a name matches one of the patterns.

    An empty list of patterns stands for a selector that was left out, and matches every name.
    """
    if not patterns or name in patterns:
        return True
    return any(_compiled(pattern).fullmatch(name) for pattern in patterns if "*" in pattern)


def sweep_of(name: str) -> str:
    """Return a case's name without its axes."""
    return name.partition("[")[0]


def parts_of(name: str) -> list[str]:
    """Split `sizes[dtype=i8,n=3]` into `sizes[`, `[dtype=i8,` and `,n=3]`.

    Given a pattern, return the parts that have no `*`.
    """
    return _PART.findall(name)


def part_spans(name: str) -> list[tuple[int, int]]:
    """Return the start and the end of each of `parts_of(name)`."""
    return [found.span(1) for found in _PART.finditer(name)]


@dataclass
class _Trie:
    """Patterns, each filed under the sequence of the parts that it spells out."""

    patterns: list[str] = field(default_factory=list)
    children: dict[str, "_Trie"] = field(default_factory=dict)

    def candidates(self, parts: set[str]) -> Iterator[str]:
        """Yield the patterns that need no parts but these."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield from node.patterns
            pending += [node.children[part] for part in parts if part in node.children]


class CasePatterns:
    """The names and patterns by which an entry selects cases. A sweep's name selects all of it."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._names = set(patterns)
        self._trie = _Trie()
        for pattern in (name for name in self._names if "*" in name):
            node = self._trie
            for part in parts_of(pattern):
                node = node.children.setdefault(part, _Trie())
            node.patterns.append(pattern)

    def __contains__(self, name: str) -> bool:
        return next(self.matching(name), None) is not None

    def matching(self, name: str) -> Iterator[str]:
        """Yield the names and patterns that select a case."""
        yield from (own for own in (name, sweep_of(name)) if own in self._names)
        parts = set(parts_of(name)) if self._trie.children else set()
        yield from (one for one in self._trie.candidates(parts) if _compiled(one).fullmatch(name))
