"""Few list entries that select some cases and spare others.

That is set cover, so the search is greedy: take the broad selectors that cover most, then join
entries wherever their lists of names, multiplied out, still spare what they must. A set of cases is
an integer with a bit for each.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import combinations, product
from operator import or_
from typing import NamedTuple

from tosa_harness.case import Case
from tosa_harness.targets.selectors import fits, outline_of

_AXIS = re.compile(r",(?=\w+=)")
_MOST_FIXED_AXES = 3
_MOST_NAMED_CASES = 20


class Selector(NamedTuple):
    """The keys of an entry. An empty one selects anything."""

    test: tuple[str, ...] = ()
    op: tuple[str, ...] = ()
    dtype: tuple[str, ...] = ()
    case: tuple[str, ...] = ()

    def keys(self) -> dict[str, list[str]]:
        return {key: [*names] for key, names in self._asdict().items() if names} or {"test": ["*"]}

    def joined(self, other: "Selector") -> "Selector":
        pairs = zip(self, other, strict=True)
        return Selector(*(tuple(sorted({*a, *b})) if a and b else () for a, b in pairs))


def members(cases: int) -> Iterator[int]:
    while cases:
        yield (lowest := cases & -cases).bit_length() - 1
        cases ^= lowest


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


class Index:
    """Answers which cases a selector picks, as `Entry.selects` would, for all cases at once."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.cases, self.all = cases, (1 << len(cases)) - 1
        self.tests: dict[str, int] = defaultdict(int)
        self.names: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        """By the name of the sweep, and then by the whole name."""
        self.nodes: dict[tuple[str, str], int] = defaultdict(int)
        self.kinds = [_kinds(case) for case in cases]
        for index, case in enumerate(cases):
            self.tests[case.test] |= 1 << index
            self.names[case.name.partition("[")[0]][case.name] |= 1 << index
            for kind in self.kinds[index]:
                self.nodes[kind] |= 1 << index
        self._in_test = cache(self._find_tests)
        self._named = cache(self._find_names)

    def _find_tests(self, pattern: str) -> int:
        return union(cases for name, cases in self.tests.items() if fits(name, [pattern]))

    def _find_names(self, pattern: str) -> int:
        sweep, patterns = pattern.partition("[")[0], [pattern]
        groups = self.names.values() if "*" in sweep else [self.names[sweep]]
        whole = union(self.names[pattern].values()) if pattern in self.names else 0
        return whole | union(s for g in groups for name, s in g.items() if fits(name, patterns))

    def selected(self, selector: Selector) -> int:
        cases = union(map(self._in_test, selector.test)) if selector.test else self.all
        if selector.case:
            cases &= union(map(self._named, selector.case))
        if selector.op or selector.dtype:
            kinds = product(selector.op or [""], selector.dtype or [""])
            cases &= union(self.nodes[kind] for kind in kinds)
        return cases

    def cover(self, wanted: int, allowed: int) -> list[Selector]:
        """Select the `wanted` cases, as far as that can be done with only `allowed` ones more."""
        spared = self.all & ~(wanted | allowed)
        entries: list[Selector] = []
        for piece in self._pieces(wanted, spared):
            # One that keeps both entries' keys stays about what failed, and so is tried first.
            for entry in sorted(entries, key=lambda entry: _shape(entry) != _shape(piece)):
                joined = self._join(entry, piece, wanted, spared)
                if joined is not None:
                    entries[entries.index(entry)] = joined
                    break
            else:
                entries.append(piece)
        return entries

    def _pieces(self, wanted: int, spared: int) -> Iterator[Selector]:
        candidates = dict.fromkeys(s for index in members(wanted) for s in self._selectors(index))
        queue = []
        for order, selector in enumerate(candidates):
            if not (cases := self.selected(selector)) & spared:
                extra = (cases & ~wanted).bit_count()
                tie = (extra, _rank(selector), order)
                queue.append((-(cases & wanted).bit_count(), tie, cases, selector))
        heapq.heapify(queue)
        while wanted and queue:
            gain, tie, cases, selector = heapq.heappop(queue)
            if (now := -(cases & wanted).bit_count()) == gain:
                wanted &= ~cases
                yield selector
            elif now:
                heapq.heappush(queue, (now, tie, cases, selector))

    def _selectors(self, index: int) -> Iterator[Selector]:
        case = self.cases[index]
        yield Selector()
        for name in ("", *_patterns(case.name)):
            for op, dtype in ("", ""), *self.kinds[index]:
                names = [(value,) if value else () for value in (op, dtype, name)]
                yield Selector((case.test,), *names)
                if not name or not re.match(r"[^*]+\[", name):
                    yield Selector((), *names)

    def _join(self, first: Selector, second: Selector, wanted: int, spared: int) -> Selector | None:
        """Join two entries as they are, or with their tests, sweeps or cases spelt out."""
        for level in range(4):
            joined = self._spelt(first, wanted, level).joined(self._spelt(second, wanted, level))
            if not self.selected(joined) & spared:
                return joined
        return None

    def _spelt(self, selector: Selector, wanted: int, level: int) -> Selector:
        if level == 0 or (selector.test and (level == 1 or (level == 2 and selector.case))):
            return selector
        cases = [self.cases[index] for index in members(self.selected(selector) & wanted)]
        selector = selector._replace(test=tuple(sorted({case.test for case in cases})))
        if level == 3 and (selector.op or selector.dtype) and len(cases) <= _MOST_NAMED_CASES:
            return Selector(selector.test, case=tuple(sorted({case.name for case in cases})))
        if level >= 2 and not selector.case:
            sweeps = {case.name.partition("[")[0] for case in cases}
            return selector._replace(case=tuple(sorted(sweeps)))
        return selector


def _shape(selector: Selector) -> list[bool]:
    return [*map(bool, selector)]


def _rank(selector: Selector) -> tuple[int, ...]:
    """Order equally good selectors: by name before by pattern, and within a test before across."""
    pattern = "".join(selector.case)
    return bool(pattern), not selector.test, sum(_shape(selector)), "*" in pattern, len(pattern)


def _kinds(case: Case) -> list[tuple[str, str]]:
    """List the pairs of op and type that select a case. Either may be left open."""
    graph = outline_of(case)
    kinds = (
        kind
        for region, node in (graph.walk() if graph else ())
        for name in (*node.inputs, *node.outputs)
        if (held := region.types.get(name))
        for kind in ((node.op, ""), ("", str(held.dtype)), (node.op, str(held.dtype)))
    )
    return list(dict.fromkeys(kinds))


def _patterns(name: str) -> Iterator[str]:
    """Yield a case's sweep, the patterns that fix a few of its axes, and its whole name."""
    sweep, _, rest = name.partition("[")
    yield sweep
    axes = _AXIS.split(rest.removesuffix("]")) if rest else []
    for axis in axes:
        yield f"*{axis}]" if axis == axes[-1] else f"*{axis},*"
    for count in range(1, min(len(axes), _MOST_FIXED_AXES + 1)):
        for fixed in combinations(axes, count):
            labels = ",".join(axis if axis in fixed else "*" for axis in axes)
            yield f"{sweep}[{re.sub(r'[*](,[*])+', '*', labels)}]"
    yield name
