"""The index of a list gives a case the very entries that its names match, in the list's order."""

from itertools import product
from types import SimpleNamespace

from tosa_harness.targets.entry_index import EntryIndex
from tosa_harness.targets.selectors import ExpectedFailure

PATTERNS = ["*", "a", "a[n=1,m=2]", "a[n=1,*", "*,m=2]", "b*", "*n=*", "c"]
NAMES = ["a", "a[n=1,m=2]", "a[n=1,m=3]", "a[n=2,m=2]", "b[n=1]", "bb", "d"]


def test_the_index_agrees_with_asking_every_entry():
    selectors = [{"test": "t"}, {"test": "*"}, {"op": "abs"}]
    for patterns in map(list, product(PATTERNS, repeat=2)):
        selectors += [{"case": patterns}, {"test": "u*", "case": patterns}]
        selectors += [{"cases": {"t": patterns[:1], "u": patterns[1:]}}]
    entries = [ExpectedFailure(**one, status="mismatch", reason="r") for one in selectors]
    index = EntryIndex(entries)
    for test, name in product("tuv", NAMES):
        case = SimpleNamespace(test=test, name=name)
        matching = [pair for pair in enumerate(entries) if pair[1].matches_names(case, None)]
        assert index.for_case(case) == matching
