"""`tosa-harness triage`: say what can be enabled, and propose entries for new failures."""

import argparse
from functools import cache
from pathlib import Path

from tosa_harness.case import place
from tosa_harness.cases.files import read_cases
from tosa_harness.commands import evidence
from tosa_harness.report.merge import merge
from tosa_harness.targets.build import find_build
from tosa_harness.targets.edit import apply, editable
from tosa_harness.triage.advice import advice
from tosa_harness.triage.plan import plan


def declare(parser: argparse.ArgumentParser) -> None:
    evidence.declare(parser)
    parser.add_argument("--write", action="store_true", help="make the changes in BUILD.yaml")
    parser.add_argument(
        "--baseline",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="earlier results: what passed there is a regression, and is never listed",
    )


def main(arguments: argparse.Namespace) -> int:
    build = find_build(arguments.build)
    path = editable(build) if arguments.write else None
    for name in [*arguments.target, *arguments.backend]:
        build.target(name)
    baseline = merge(arguments.baseline).results
    results = evidence.results(arguments, "--run-excluded")
    cases_of, plans = cache(read_cases), []
    for name in dict.fromkeys(result.target for result in results):
        target = build.target(name)
        cases = [case for test in target.tests() for case in cases_of(test)]
        now, before = ([r for r in some if r.target == name] for some in (results, baseline))
        plans.append(plan(target, cases, now, before))
    changes = [change for one in plans for change in one.changes()]
    try:  # before printing, which ends the command if a reader such as `head` has gone
        if changes and path:
            apply(build, changes)
    finally:
        for one in plans:
            print(*advice(one), sep="\n", end="\n\n")
    if changes and path:
        print(f"wrote {place(path)}; put the true causes in the new entries' reasons")
    elif changes:
        print("--write makes these changes")
    return int(any(one.regressions or one.unlistable for one in plans))
