"""`tosa-harness list`: the tests of each target, with the reasons why any is excluded or fails.

`targets/listing.py` makes the rows.
"""

import argparse
from functools import cache
from pathlib import Path

from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases, test_name
from tosa_harness.options import add_targets
from tosa_harness.report.words import counted
from tosa_harness.targets.build import Target, find_build
from tosa_harness.targets.listing import case_rows, test_rows
from tosa_harness.targets.patterns import matches_patterns
from tosa_harness.wording import table, unknown

_NARROWING = (
    *("spec", "profiles", "extensions", "level", "max_elements", "max_rank"),
    *("takes", "returns", "markers"),
)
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
        rows = case_rows(target, cases) if arguments.cases else test_rows(target, paths, cases_of)
        print(_heading(target, len(paths)), table(rows, "  "), sep="\n", end="\n\n")
    return 0


def _heading(target: Target, tests: int) -> str:
    spec = target.spec
    facts = [f"backend {spec.backend}", counted(tests, "test")]
    facts += [] if spec.default else ["runs only when asked for"]
    narrowing = [key for key in _NARROWING if key in spec.model_fields_set]
    facts += [f"narrowed by {' and '.join(narrowing)}"] if narrowing else []
    return f"{target.name}: {', '.join(facts)}"
