"""`tosa-harness mutate`: plant faults in implementations, and list those that the suite misses."""

import argparse
from pathlib import Path

from tosa_harness.case import BadInput
from tosa_harness.cases.files import builtin_suites, read_cases, tests_in
from tosa_harness.mutation.campaign import installed_mutators, measure
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.wording import unknown


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, help="tests, or folders of them (default: builtin:tosa_ops)")
    add("--op", action="append", default=[], help="only this op's kernels and cases; repeatable")
    add("--count", type=int, default=2000, help="how many mutants to try; 0 is all (default: 2000)")
    add("--seed", type=int, default=0, help="chooses the mutants and the cases' data")
    add("--fail-under", type=float, default=0, metavar="PERCENT", help="exit with 1 below it")


def main(arguments: argparse.Namespace) -> int:
    ops = [op.lower() for op in arguments.op]
    for op in ops:
        if op not in OPERATORS:
            raise BadInput(f"--op: {unknown('operator', op, OPERATORS)}")
    if arguments.count < 0:
        raise BadInput(f"--count: {arguments.count} is below 0")
    roots = arguments.paths or [builtin_suites()["tosa_ops"]]
    for root in roots:
        if not root.exists():
            raise BadInput.at(root, None, "there is no such file or folder")
    cases = [case for root in roots for path in tests_in(root) for case in read_cases(path)]
    mutators = installed_mutators()
    if not mutators:
        raise BadInput("no mutator is installed: install tosa-harness again")
    scores = [
        measure(each, cases, ops, arguments.count or None, arguments.seed) for each in mutators
    ]
    scores = [score for score in scores if score.killed_by]
    if not scores:
        raise BadInput("there is nothing to mutate: no valid case of one op here runs a kernel")
    print(*scores, sep="\n\n")
    return int(any(score.percent < arguments.fail_under for score in scores))
