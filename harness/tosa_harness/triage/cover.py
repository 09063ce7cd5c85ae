"""Finding few list entries that select some cases, and none of certain others.

That is the set cover problem, so the search is greedy: take the broad selectors that cover most,
then join two entries into one wherever the joined entry still selects no forbidden case. A set of
cases is an integer with one bit for each.

A case from a matrix is named `SWEEP[AXIS=VALUE,...]`, and selectors may match parts of that name.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache, reduce
from itertools import combinations, product
from operator import or_
from typing import NamedTuple

from tosa_harness.case import Case
from tosa_harness.targets.selectors import matches_patterns, outline_of

_AXIS = re.compile(r",(?=\w+=)")
_MOST_FIXED_AXES = 3
_MOST_NAMED_CASES = 20


class _Naming(IntEnum):
    """How exactly a selector is made to name its cases, from the broadest to the narrowest."""

    AS_IT_IS = 0
    TESTS = 1
    SWEEPS = 2
    CASES = 3


class Selector(NamedTuple):
    """The keys by which a list entry selects cases. An empty key selects any."""

    test: tuple[str, ...] = ()
    op: tuple[str, ...] = ()
    dtype: tuple[str, ...] = ()
    case: tuple[str, ...] = ()

    def keys(self) -> dict[str, list[str]]:
        return {key: [*names] for key, names in self._asdict().items() if names} or {"test": ["*"]}

    def joined(self, other: "Selector") -> "Selector":
        """Return the narrowest selector that selects all that either does."""
        pairs = zip(self, other, strict=True)
        return Selector(*(tuple(sorted({*a, *b})) if a and b else () for a, b in pairs))


def members(cases: int) -> Iterator[int]:
    """Yield the index of each case in a set."""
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
        """By a pair of op and element type, either of which may be "" for any."""
        self.kinds = [_kinds(case) for case in cases]
        for index, case in enumerate(cases):
            self.tests[case.test] |= 1 << index
            self.names[case.name.partition("[")[0]][case.name] |= 1 << index
            for kind in self.kinds[index]:
                self.nodes[kind] |= 1 << index
        self._in_test = cache(self._find_tests)
        self._named = cache(self._find_names)

    def _find_tests(self, pattern: str) -> int:
        return union(
            cases for name, cases in self.tests.items() if matches_patterns(name, [pattern])
        )

    def _find_names(self, pattern: str) -> int:
        sweep, patterns = pattern.partition("[")[0], [pattern]
        groups = self.names.values() if "*" in sweep else [self.names[sweep]]
        whole = union(self.names[pattern].values()) if pattern in self.names else 0
        return whole | union(
            s for g in groups for name, s in g.items() if matches_patterns(name, patterns)
        )

    def selected(self, selector: Selector) -> int:
        cases = union(map(self._in_test, selector.test)) if selector.test else self.all
        if selector.case:
            cases &= union(map(self._named, selector.case))
        if selector.op or selector.dtype:
            kinds = product(selector.op or [""], selector.dtype or [""])
            cases &= union(self.nodes[kind] for kind in kinds)
        return cases

    def cover(self, wanted: int, allowed: int) -> list[Selector]:
        """Select as many of the `wanted` cases as can be, and no others but `allowed` ones."""
        forbidden = self.all & ~(wanted | allowed)
        entries: list[Selector] = []
        for piece in self._pieces(wanted, forbidden):
            # Joining entries that use the same keys loses none of them, so those are tried first.
            for entry in sorted(entries, key=lambda entry: _keys_used(entry) != _keys_used(piece)):
                joined = self._join(entry, piece, wanted, forbidden)
                if joined is not None:
                    entries[entries.index(entry)] = joined
                    break
            else:
                entries.append(piece)
        return entries

    def _pieces(self, wanted: int, forbidden: int) -> Iterator[Selector]:
        """Yield simple selectors, each the one that covers most of the cases still wanted."""
        candidates = dict.fromkeys(s for index in members(wanted) for s in self._selectors(index))
        queue = []
        for order, selector in enumerate(candidates):
            if not (cases := self.selected(selector)) & forbidden:
                extra = (cases & ~wanted).bit_count()
                tie = (extra, _rank(selector), order)
                queue.append((-(cases & wanted).bit_count(), tie, cases, selector))
        heapq.heapify(queue)
        while wanted and queue:
            gain, tie, cases, selector = heapq.heappop(queue)
            # Gains only fall, so an item whose stored gain is still right is the best one.
            if (now := -(cases & wanted).bit_count()) == gain:
                wanted &= ~cases
                yield selector
            elif now:
                heapq.heappush(queue, (now, tie, cases, selector))

    def _selectors(self, index: int) -> Iterator[Selector]:
        """Yield the simple selectors that select one case."""
        case = self.cases[index]
        yield Selector()
        for name in ("", *_patterns(case.name)):
            for op, dtype in ("", ""), *self.kinds[index]:
                names = [(value,) if value else () for value in (op, dtype, name)]
                yield Selector((case.test,), *names)
                if not name or not re.match(r"[^*]+\[", name):
                    yield Selector((), *names)

    def _join(
        self, first: Selector, second: Selector, wanted: int, forbidden: int
    ) -> Selector | None:
        """Join two entries as they are or, if that selects too much, after narrowing both."""
        for naming in _Naming:
            one, other = (self._narrowed(entry, wanted, naming) for entry in (first, second))
            if not self.selected(joined := one.joined(other)) & forbidden:
                return joined
        return None

    def _narrowed(self, selector: Selector, wanted: int, naming: _Naming) -> Selector:
        """Make a selector name the tests, sweeps or cases of the wanted cases that it selects."""
        if (
            naming == _Naming.AS_IT_IS
            or (naming == _Naming.TESTS and selector.test)
            or (naming == _Naming.SWEEPS and selector.test and selector.case)
        ):
            return selector
        cases = [self.cases[index] for index in members(self.selected(selector) & wanted)]
        selector = selector._replace(test=tuple(sorted({case.test for case in cases})))
        is_few = len(cases) <= _MOST_NAMED_CASES
        if naming == _Naming.CASES and (selector.op or selector.dtype) and is_few:
            return Selector(selector.test, case=tuple(sorted({case.name for case in cases})))
        if naming >= _Naming.SWEEPS and not selector.case:
            sweeps = {case.name.partition("[")[0] for case in cases}
            return selector._replace(case=tuple(sorted(sweeps)))
        return selector


def _keys_used(selector: Selector) -> list[bool]:
    return [*map(bool, selector)]


def _rank(selector: Selector) -> tuple[int, ...]:
    """Order equally good selectors: by name before by pattern, and within a test before across."""
    pattern = "".join(selector.case)
    return bool(pattern), not selector.test, sum(_keys_used(selector)), "*" in pattern, len(pattern)


def _kinds(case: Case) -> list[tuple[str, str]]:
    """List the pairs of op and type that select a case. Either may be left open."""
    graph = outline_of(case)
    kinds = (
        kind
        for region, node in (graph.walk() if graph else ())
        for name in (*node.inputs, *node.outputs)
        if (tensor_type := region.types.get(name))
        for kind in ((node.op, ""), ("", str(tensor_type.dtype)), (node.op, str(tensor_type.dtype)))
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
