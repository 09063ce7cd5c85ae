"""Deciding what `disable` and `enable` change in a target's lists.

The user's request arrives as an entry, `wanted`, that selects a test or some of its cases. The
functions here turn it into `Change`s, which `edit.apply` then writes.
"""

from collections.abc import Iterable
from pathlib import Path

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import names_of, read_cases, test_name
from tosa_harness.targets.build import Target
from tosa_harness.targets.edit import Change, as_plain_data
from tosa_harness.targets.patterns import matches_patterns
from tosa_harness.targets.selectors import SELECTORS, Entry, Exclusion
from tosa_harness.targets.splice import flow
from tosa_harness.wording import unknown


def selectors_text(entry: Entry) -> str:
    """Write an entry for a message, without its reason."""
    return flow({key: value for key, value in as_plain_data(entry).items() if key in SELECTORS})


def _tests(target: Target, wanted: Entry) -> list[Path]:
    """Return the target's tests that the entry names, or raise `BadInput` if there is none."""
    tests = target.tests()
    if not (named := [path for path in tests if matches_patterns(test_name(path), wanted.test)]):
        cause = unknown("test", wanted.test[0], map(test_name, tests))
        raise BadInput(f"target {target.name}: {cause}")
    return named


def _cases(target: Target, wanted: Entry) -> list[Case]:
    """Return the target's cases that the entry selects, or raise `BadInput` if there is none."""
    cases = [case for path in _tests(target, wanted) for case in read_cases(path)]
    if selected := [case for case in cases if wanted.selects(case)]:
        return selected
    cause = f"{selectors_text(wanted)} matches no case"
    if wanted.case and not any(wanted.matches_names(case, None) for case in cases):
        names = [name for case in cases for name in names_of(case)]
        cause += f": {unknown('case', wanted.case[0], names)}"
    raise BadInput(cause)


def _same(entry: Entry, wanted: Entry, keys: Iterable[str] = SELECTORS) -> bool:
    return all(getattr(entry, key) == getattr(wanted, key) for key in keys)


def disabling(target: Target, entry: Exclusion) -> list[Change]:
    """Return the change that adds an entry to `exclude`, unless one like it is there."""
    require_a_match = _cases if entry.needs_cases else _tests
    require_a_match(target, entry)
    if any(_same(listed, entry) for listed in target.spec.exclude):
        return []
    return [Change(target.name, "exclude", [as_plain_data(entry)])]


def enabling(target: Target, wanted: Entry) -> list[Change]:
    """Return the changes that make the wanted cases run.

    The `exclude` entry with exactly the wanted selectors is removed, or if there is none, the
    narrower entries for that test. A broader entry is not cut into: `BadInput` names it.
    """
    [name] = wanted.test
    given = [key for key in SELECTORS if key != "test" and getattr(wanted, key)]
    naming = {i: entry for i, entry in enumerate(target.spec.exclude) if name in entry.test}
    found = {i: entry for i, entry in naming.items() if _same(entry, wanted)} or {
        i: entry for i, entry in naming.items() if _same(entry, wanted, given)
    }
    change = Change(target.name, "exclude")
    for index, entry in found.items():
        if set(entry.test) == {name}:
            change.removed.add(index)
        else:
            change.dropped_tests[index] = name
    for index, entry in enumerate(target.spec.exclude):
        if name in entry.cases and not given:
            found[index], keys = entry, as_plain_data(entry)
            del keys["cases"][name]
            if keys["cases"]:
                change.rewritten[index] = keys
            else:
                change.removed.add(index)
    if found:  # the test need not exist, so that an entry for a deleted test can be removed
        names = [test for test in map(test_name, target.tests()) if matches_patterns(test, [name])]
        return [change, *including(target, names)]
    if blocking := still_listed(target, wanted, "exclude"):
        raise BadInput("\n".join([*blocking, "nothing was changed: narrow or delete that entry"]))
    return including(target, map(test_name, _tests(target, wanted)))


def including(target: Target, tests: Iterable[str]) -> list[Change]:
    """Return the change that adds to `include` those of the tests that it does not name yet."""
    missing = [name for name in tests if not target.spec.entries_for_test("include", name)]
    return [Change(target.name, "include", [*dict.fromkeys(missing)])] if missing else []


def still_listed(target: Target, wanted: Entry, key: str) -> list[str]:
    """Return a message for each entry of the list `key` that selects one of the wanted cases."""
    names = [name for name in map(test_name, target.tests()) if matches_patterns(name, wanted.test)]
    entries = sorted(
        dict(pair for name in names for pair in target.spec.entries_for_test(key, name)).items()
    )
    cases = _cases(target, wanted) if entries else []
    return [
        str(target.place(key, index).error(f"still on `{key}` by {flow(as_plain_data(entry))}"))
        for index, entry in entries
        if any(entry.selects(case) for case in cases)
    ]
