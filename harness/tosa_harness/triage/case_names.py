"""Finding a few patterns that match some of a test's cases by name, and none of certain others.

The fewest would take solving a set cover problem. Instead, each case that is not matched yet has
its name widened, one part at a time, for as long as no forbidden case matches. That takes about
the same time for each case however the failures lie. `targets/patterns.py` says what the parts of a
name are. A set of a test's cases is an integer, with one bit for each.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import and_, or_

from tosa_harness.targets.patterns import CasePatterns, part_spans, parts_of, sweep_of


def members(cases: int) -> Iterator[int]:
    """Yield the position of each case in a set."""
    while cases:
        yield (lowest := cases & -cases).bit_length() - 1
        cases ^= lowest


def set_of(positions: Iterable[int]) -> int:
    return reduce(or_, (1 << position for position in positions), 0)


class CaseNames:
    """The names of one test's cases, indexed by their parts."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self.all = (1 << len(names)) - 1
        self._positions = {name: position for position, name in enumerate(names)}
        self._with_part: dict[str, int] = defaultdict(int)
        for position, name in enumerate(names):
            for part in parts_of(name):
                self._with_part[part] |= 1 << position

    def candidates(self, pattern: str) -> int:
        """Return all the cases that a name or a pattern matches, and perhaps a few more."""
        if "*" in pattern:
            return self._with_parts(parts_of(pattern))
        named = 1 << self._positions[pattern] if pattern in self._positions else 0
        return named | self._with_part.get(f"{pattern}[", 0)

    def _with_parts(self, parts: Iterable[str]) -> int:
        return reduce(and_, (self._with_part.get(part, 0) for part in parts), self.all)

    def _matching(self, pattern: str, among: int) -> list[int]:
        patterns, candidates = CasePatterns([pattern]), self.candidates(pattern) & among
        return [position for position in members(candidates) if self._names[position] in patterns]

    def patterns_for(self, wanted: int, forbidden: int) -> dict[str, list[int]]:
        """Return patterns that match no forbidden case, each with the wanted ones that it matches.

        A case is left out if even its own name selects a forbidden one, as a name with `*` may.
        """
        if not forbidden:
            return {"*": list(members(wanted))}
        found, left = {}, wanted
        while left:
            position = next(members(left))
            name = self._names[position]
            pattern = self._widened(name, left, forbidden)
            if not self._matching(pattern, forbidden):
                found[pattern] = self._matching(pattern, wanted)
            left &= ~set_of([position, *found.get(pattern, ())])
        return _without_needless(found)

    def _widened(self, name: str, wanted: int, forbidden: int) -> str:
        """Leave parts out of a name, each time the one that gains most wanted cases."""
        parts = parts_of(name)
        kept, matched = list(range(len(parts))), 0
        while options := [
            ((cases & wanted).bit_count(), dropped, cases)
            for dropped in kept
            if not (cases := self._with_parts(parts[i] for i in kept if i != dropped)) & forbidden
        ]:
            _, dropped, matched = max(options)
            kept.remove(dropped)
        if (matched & wanted).bit_count() < 2:  # a pattern for one case says less than its name
            return name
        sweep = sweep_of(name)
        if parts[0] == f"{sweep}[" and not matched & wanted & ~self._with_part[parts[0]]:
            kept = sorted({0, *kept})  # all are of one sweep, which the pattern may as well say
            if kept == [0]:
                return sweep
        spans = part_spans(name)
        return _pattern(name, [spans[i] for i in kept])


def _pattern(name: str, kept: Sequence[tuple[int, int]]) -> str:
    """Write a name with `*` for all that lies outside the spans, which may overlap."""
    pattern, done = "", 0
    for start, end in kept:
        pattern += "*" * (start > done) + name[max(start, done) : end]
        done = end
    rest = name[done:]
    return pattern + ("*]" if rest.endswith("]") else "*" * bool(rest))


def _without_needless(found: dict[str, list[int]]) -> dict[str, list[int]]:
    """Drop each pattern whose cases other patterns match too, starting with the narrowest."""
    times_matched = Counter(position for positions in found.values() for position in positions)
    for pattern in sorted(found, key=lambda pattern: len(found[pattern])):
        if all(times_matched[position] > 1 for position in found[pattern]):
            times_matched.subtract(found.pop(pattern))
    return found
