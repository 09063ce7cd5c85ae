"""`tosa-harness mutate`: plant faults in implementations, and list those that the suite misses."""

import argparse
from functools import cache
from pathlib import Path

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import builtin_suites, read_cases, tests_in
from tosa_harness.mutation.campaign import REWRITES, installed_mutators, measure
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.versions import DRAFT
from tosa_harness.wording import unknown


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, help="tests, or folders of them (default: the shipped ones)")
    add("--mutator", action="append", help="only `kernels` or `rewrites`; repeatable")
    add("--op", action="append", default=[], help="only this op's mutants; repeatable")
    add("--count", type=int, default=2000, help="how many mutants to try; 0 is all (default: 2000)")
    add("--seed", type=int, default=0, help="chooses the mutants and the cases' data")
    add("--fail-under", type=float, default=0, metavar="PERCENT", help="exit with 1 below it")


def main(arguments: argparse.Namespace) -> int:
    ops = [op.lower() for op in arguments.op]
    for op in ops:
        if op not in operators_of(DRAFT):
            raise BadInput(f"--op: {unknown('operator', op, operators_of(DRAFT))}")
    if arguments.count < 0:
        raise BadInput(f"--count: {arguments.count} is below 0")
    mutators = installed_mutators(arguments.seed)
    for name in set(arguments.mutator or ()) - set(mutators):
        raise BadInput(f"--mutator: {unknown('mutator', name, mutators)}")
    scores = []
    for name in dict.fromkeys(arguments.mutator or mutators):
        roots = arguments.paths or _shipped_suites(name)
        cases = [case for root in roots for case in _cases_in(root)]
        score = measure(mutators[name], cases, ops, arguments.count or None, arguments.seed)
        scores += [score] if score.killed_by else []
    if not scores:
        raise BadInput(
            "there is nothing to mutate: kernels need a valid case of one op that runs a kernel,"
            " and rewrites a case of several ops"
        )
    print(*scores, sep="\n\n")
    return int(any(score.percent < arguments.fail_under for score in scores))


def _shipped_suites(mutator: str) -> list[Path]:
    """Return the suites that are meant to catch a mutator's faults."""
    names = ["tosa_ops", "tosa_rewrites"] if mutator == REWRITES else ["tosa_ops"]
    return [builtin_suites()[name] for name in names]


@cache
def _cases_in(root: Path) -> list[Case]:
    if not root.exists():
        raise BadInput.at(root, None, "there is no such file or folder")
    return [case for path in tests_in(root) for case in read_cases(path)]
