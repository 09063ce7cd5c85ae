"""Writing the selectors of one list entry, so that it selects some cases and no others.

Selectors are the keys, such as `test` and `dtype`, that say which cases an entry is about. Whole
tests, ops and element types are tried first, since they read best and also hold for cases that are
added later. Otherwise the cases are named test by test, with patterns from `case_names.py`. A case
is known here by its index among all the cases of a target's suites.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from functools import cache, reduce
from operator import or_
from typing import Any, NamedTuple

from tosa_harness.case import Case
from tosa_harness.targets.patterns import matches_patterns
from tosa_harness.targets.selectors import Entry, outline_of
from tosa_harness.triage.case_names import CaseNames, members, set_of

_GRAPH_SELECTORS = ("op", "dtype", "where")
_FEW_CASES = 2
"""So few cases are no sign of a fault in a whole op or type, and are named instead."""


class Index:
    """All the cases of a target's suites, arranged to find quickly which ones an entry selects."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.cases = cases
        self.tests: dict[str, list[int]] = defaultdict(list)
        self.positions: list[int] = []
        """For each case, its position within its test."""
        for index, case in enumerate(cases):
            self.positions.append(len(self.tests[case.test]))
            self.tests[case.test].append(index)
        self.names = cache(lambda test: CaseNames([cases[i].name for i in self.tests[test]]))
        self.nodes = cache(lambda index: _ops_and_types(cases[index]))

    def selected_by(self, entries: Sequence[Entry], device: str) -> list[set[int]]:
        """Return the cases that each entry selects on a device."""
        to_ask: dict[int, list[int]] = defaultdict(list)
        for number, entry in enumerate(entries):
            for index in self._candidates(entry) if matches_patterns(device, entry.device) else ():
                to_ask[index].append(number)
        selected: list[set[int]] = [set() for _ in entries]
        for index, numbers in to_ask.items():  # case by case, so that each graph is built once
            for number in (n for n in numbers if entries[n].selects(self.cases[index])):
                selected[number].add(index)
        return selected

    def _candidates(self, entry: Entry) -> Iterator[int]:
        for test in filter(entry.matches_test, self.tests):
            if patterns := entry.cases.get(test) or entry.case:
                positions = reduce(or_, map(self.names(test).candidates, patterns))
                yield from (self.tests[test][position] for position in members(positions))
            else:
                yield from self.tests[test]


class Cover(NamedTuple):
    """The selectors of an entry, and those of the wanted cases that they select."""

    selectors: dict[str, Any]
    cases: set[int]


class Coverer:
    """Finds selectors. `harmless` cases will not run, so an entry may select them or not."""

    def __init__(self, index: Index, harmless: Set[int]) -> None:
        self._index, self._harmless = index, harmless
        self._harmless_in = cache(
            lambda test: self._in_test(i for i in index.tests[test] if i in harmless)
        )

    def cover(self, wanted: Set[int], replacing: Entry | None = None) -> Cover:
        """Select the wanted cases. The entry to replace keeps its `op`, `dtype` and `where`.

        Those three are dropped if they would leave out a wanted case.
        """
        keys = {key: value for key in _GRAPH_SELECTORS if (value := getattr(replacing, key, None))}
        condition = Entry(**keys) if keys else None
        if condition and all(condition.selects(self._index.cases[index]) for index in wanted):
            by_name = self._by_name(wanted, condition)
            return Cover(by_name.selectors | keys, by_name.cases)
        by_name = self._by_name(wanted, None)
        is_whole_tests = by_name.selectors.keys() == {"test"}
        is_few = len(wanted) <= _FEW_CASES
        by_type = None if is_whole_tests or is_few else self._by_op_and_type(wanted)
        return Cover(by_type, set(wanted)) if by_type else by_name

    def _in_test(self, cases: Iterable[int]) -> int:
        """Turn some of one test's cases into the kind of set that `CaseNames` takes."""
        return set_of(self._index.positions[index] for index in cases)

    def _by_test(self, cases: Iterable[int]) -> dict[str, list[int]]:
        by_test = defaultdict(list)
        for index in cases:
            by_test[self._index.cases[index].test].append(index)
        return dict(sorted(by_test.items()))

    def _by_name(self, wanted: Set[int], condition: Entry | None) -> Cover:
        """Name the wanted cases among those that meet a condition on their graphs."""
        index, patterns, covered = self._index, {}, set[int]()
        for test, cases in self._by_test(wanted).items():
            names, all_cases, in_test = index.names(test), index.tests[test], self._in_test(cases)
            forbidden = names.all & ~in_test & ~self._harmless_in(test)
            if condition:
                others = members(forbidden)
                forbidden = set_of(
                    p for p in others if condition.selects(index.cases[all_cases[p]])
                )
            if found := names.patterns_for(in_test, forbidden):
                patterns[test] = sorted(found)
                covered |= {all_cases[p] for positions in found.values() for p in positions}
        first = next(iter(patterns.values()), ["*"])
        if any(one != first for one in patterns.values()):
            return Cover({"cases": patterns}, covered)
        return Cover(
            {"test": list(patterns)} | ({} if first == ["*"] else {"case": first}), covered
        )

    def _by_op_and_type(self, wanted: Set[int]) -> dict[str, list[str]] | None:
        """Select exactly the wanted cases by ops, by types or by both, if that can be done."""
        index, tests = self._index, list(self._by_test(wanted))
        nearby = [i for test in tests for i in index.tests[test]]
        ops = [{node.op for node in index.nodes(i)} for i in wanted]
        # Each attempt is a key whose values are sought, and an op that the entry is limited to.
        attempts = [("dtype", ""), *(("dtype", op) for op in sorted(set.intersection(*ops)))]
        if all(len(of_case) == 1 for of_case in ops):  # else some bystander may happen to fit
            attempts.insert(1, ("op", ""))
        for key, op in attempts:
            if values := self._values_that_select(wanted, nearby, key, op):
                selectors = ({"op": [op]} if op else {}) | {key: values}
                # `test` is needless if the cases lie in several, and no other test has such cases.
                is_general = len(tests) > 1 and not any(
                    self._values(i, key, op).intersection(values)
                    for i in self._forbidden(wanted, range(len(index.cases)))
                )
                return selectors if is_general else {"test": tests} | selectors
        return None

    def _forbidden(self, wanted: Set[int], among: Iterable[int]) -> Iterator[int]:
        return (index for index in among if index not in wanted and index not in self._harmless)

    def _values(self, index: int, key: str, op: str) -> set[str]:
        """Return the values of `op` or of `dtype` that select a case. `op` may be "" for any."""
        nodes = (node for node in self._index.nodes(index) if op in ("", node.op))
        return {getattr(node, key) for node in nodes}

    def _values_that_select(
        self, wanted: Set[int], among: Collection[int], key: str, op: str
    ) -> list[str]:
        """Return the values of a key that together select just the wanted cases, or else none."""
        of_wanted = {frozenset(self._values(index, key, op)) for index in wanted}
        usable = set[str]().union(*of_wanted)
        for index in self._forbidden(wanted, among):
            if ruled_out := usable & self._values(index, key, op):
                usable -= ruled_out
                if any(usable.isdisjoint(values) for values in of_wanted):
                    return []
        return [] if any(usable.isdisjoint(values) for values in of_wanted) else sorted(usable)


class _Node(NamedTuple):
    """An op of a graph, with the element type of one of its operands or results."""

    op: str
    dtype: str


def _ops_and_types(case: Case) -> set[_Node]:
    graph = outline_of(case)
    return {
        _Node(node.op, str(tensor_type.dtype))
        for region, node in (graph.walk() if graph else ())
        for name in (*node.inputs, *node.outputs)
        if (tensor_type := region.types.get(name))
    }
