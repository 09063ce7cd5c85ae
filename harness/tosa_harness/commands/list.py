"""`tosa-harness list`: the tests of each target, with the reasons why any is excluded or fails.

It answers from the targets' lists alone. Only `--cases` reads the manifests.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import read_cases, test_name
from tosa_harness.options import add_targets
from tosa_harness.report.words import counted
from tosa_harness.targets.build import Target, find_build
from tosa_harness.targets.lists import narrowed_by
from tosa_harness.targets.patterns import matches_patterns
from tosa_harness.targets.selectors import SELECTORS, Entry, Exclusion
from tosa_harness.wording import table, unknown

_STATES = {"exclude": "excluded", "xfail": "xfail", "tolerate": "tolerated"}
"""For each list, what is printed for a test that is on it."""
_NARROWING = ("spec", "profiles", "extensions", "level", "max_elements", "markers")
"""The keys by which a target leaves cases out, beside its lists."""


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tests", nargs="*", metavar="TEST", help="only these: names, files or * patterns")
    add_targets(add, "every target")
    add("--cases", action="store_true", help="list each case")


def main(arguments: argparse.Namespace) -> int:
    build = find_build(arguments.tosa_build)
    targets = build.chosen(arguments.tosa_targets or [*build.targets])
    patterns = [test_name(Path(word)) for word in arguments.tests]
    known = {test_name(path) for target in targets for path in target.tests()}
    for pattern in patterns:
        if not any(matches_patterns(name, [pattern]) for name in known):
            raise BadInput(unknown("test", pattern, known))
    cases_of = cache(read_cases)
    for target in targets:
        paths = [path for path in target.tests() if matches_patterns(test_name(path), patterns)]
        cases = (case for path in paths for case in cases_of(path))
        rows = _case_rows(target, cases) if arguments.cases else _test_rows(target, paths)
        print(_heading(target, len(paths)), table(rows, "  "), sep="\n", end="\n\n")
    return 0


def _heading(target: Target, tests: int) -> str:
    spec = target.spec
    facts = [f"backend {spec.backend}", counted(tests, "test")]
    facts += [] if spec.default else ["runs only when asked for"]
    narrowing = [key for key in _NARROWING if key in spec.model_fields_set]
    facts += [f"narrowed by {' and '.join(narrowing)}"] if narrowing else []
    return f"{target.name}: {', '.join(facts)}"


def _listed(target: Target, test: str) -> list[tuple[str, Exclusion]]:
    """Return the entries that can select cases of a test, each with the name of its list."""
    return [(key, entry) for key in _STATES for _, entry in target.spec.entries_for_test(key, test)]


def _why(entry: Exclusion) -> str:
    return " ".join(entry.reason.split()) + (f" ({entry.issue})" if entry.issue else "")


def _scope(entry: Entry, test: str = "") -> str:
    """Say which part of a test an entry selects, as in `[dtype i16] `."""
    keys = {key: getattr(entry, key) for key in SELECTORS if key != "test"}
    keys["cases"] = entry.cases.get(test)
    parts = (f"{k} {v if isinstance(v, str) else ' '.join(v)}" for k, v in keys.items() if v)
    return f"[{scope}] " if (scope := "; ".join(parts)) else ""


def _test_rows(target: Target, paths: Sequence[Path]) -> Iterator[list[str]]:
    for name in map(test_name, paths):
        naming_it = [(key, one) for key, one in _listed(target, name) if one.test or one.cases]
        for key, entry in naming_it:
            yield [name, _STATES[key], _scope(entry, name) + _why(entry)]
        if not naming_it:
            included = target.spec.entries_for_test("include", name)
            yield [name, "enabled" if included else "UNLISTED", ""]
    for key, _, any_test in target.entries():
        if isinstance(any_test, Exclusion) and not (any_test.test or any_test.cases):
            yield ["(any test)", _STATES[key], _scope(any_test) + _why(any_test)]


def _case_rows(target: Target, cases: Iterable[Case]) -> Iterator[list[str]]:
    def state(case: Case) -> list[str]:
        listed = (
            (key, one) for key in _STATES for _, one in target.spec.indexed(key).for_case(case)
        )
        key, entry = next((pair for pair in listed if pair[1].selects(case)), ("", None))
        if key != "exclude":
            included = any(
                one.selects(case) for _, one in target.spec.indexed("include").for_case(case)
            )
            if narrowing := narrowed_by(target.spec, case) if included else "include":
                return ["left out", f"by {narrowing}"]
        if entry is None:
            return ["enabled", ""]
        device = f"[device {' '.join(entry.device)}] " if entry.device else ""
        return [_STATES[key], device + _why(entry)]

    for case in cases:
        yield [f"{case.test}::{case.name}", *state(case)]
