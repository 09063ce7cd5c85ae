"""`tosa-harness check`: validate manifests and lists without running them.

It starts no backend, so it is quick enough for a pre-commit hook, which passes the changed files.
`targets/checking.py` does the work.
"""

import argparse
from pathlib import Path

from tosa_harness.case import BadInput
from tosa_harness.options import add_build
from tosa_harness.report.words import counted
from tosa_harness.targets.checking import check


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="tests, or folders of them; with none, a BUILD.yaml, list or shared file: everything",
    )
    add_build(parser.add_argument)


def main(arguments: argparse.Namespace) -> int:
    checked = check(arguments.paths, arguments.tosa_build)
    if not checked.tests and not checked.faults:
        raise BadInput("there is no test to check")
    verdict = counted(len(checked.faults), "fault") if checked.faults else "no faults"
    totals = f"{counted(checked.tests, 'test')}, {counted(checked.cases, 'case')}: {verdict}"
    print(*checked.faults, totals, sep="\n")
    return int(bool(checked.faults))
