"""Finding the few entries of a list that can be about a test, a case or a cause.

With this index, a long list costs no more for each case than a short one.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from tosa_harness.case import Case
from tosa_harness.targets.patterns import CasePatterns
from tosa_harness.targets.selectors import Entry, ExpectedFailure

Listed = TypeVar("Listed", bound=Entry)


class EntryIndex(Generic[Listed]):
    """An index of one list. Its answers are in the list's order, each entry after its position."""

    def __init__(self, entries: Sequence[Listed]) -> None:
        self._entries = entries
        self._by_test: dict[str, list[int]] = defaultdict(list)  # patterns are all under "*"
        self._for_test: dict[str, list[tuple[int, Listed]]] = {}
        self._by_case: dict[str, _ByCase] = {}
        for position, entry in enumerate(entries):
            for pattern in entry.cases or entry.test or ["*"]:
                self._by_test["*" if "*" in pattern else pattern].append(position)

    def for_test(self, test: str) -> Sequence[tuple[int, Listed]]:
        """Return the entries that can select a test's cases."""
        if test not in self._for_test:
            pairs = self._at([*self._by_test["*"], *self._by_test.get(test, ())])
            self._for_test[test] = [pair for pair in pairs if pair[1].matches_test(test)]
        return self._for_test[test]

    def for_case(self, case: Case) -> Sequence[tuple[int, Listed]]:
        """Return the entries that can select a case, going by its name and its test's."""
        if case.test not in self._by_case:
            self._by_case[case.test] = _ByCase(case.test, self.for_test(case.test))
        return self._at(self._by_case[case.test].positions(case.name))

    def for_cause(self, cause: str) -> Sequence[tuple[int, Listed]]:
        """Return the `xfail` entries that name a cause."""
        return self._at(self._by_cause.get(cause, ()))

    @cached_property
    def _by_cause(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for position, entry in enumerate(self._entries):
            for cause in entry.cause if isinstance(entry, ExpectedFailure) else ():
                found[cause].append(position)
        return found

    def _at(self, positions: Iterable[int]) -> list[tuple[int, Listed]]:
        return [(position, self._entries[position]) for position in sorted(set(positions))]


class _ByCase:
    """The positions of one test's entries, by the names and patterns of their cases."""

    def __init__(self, test: str, entries: Iterable[tuple[int, Entry]]) -> None:
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, entry in entries:
            for pattern in entry.cases.get(test) or entry.case or ["*"]:
                self._positions[pattern].append(position)
        self._for_all = self._positions.pop("*", [])
        self._patterns = CasePatterns(self._positions)

    def positions(self, name: str) -> list[int]:
        matching = self._patterns.matching(name)
        return [*self._for_all, *(one for pattern in matching for one in self._positions[pattern])]
