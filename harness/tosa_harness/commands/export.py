"""`tosa-harness export`: cases as files that other tools run.

The package `export` writes them. This module chooses the cases, and the target for each.
"""

import argparse
import sys
from pathlib import Path

from tosa_harness.case import Case, Trial, place
from tosa_harness.commands import case_arguments
from tosa_harness.engine.catalog import Catalog, Pair
from tosa_harness.export.files import FORMATS, export_cases
from tosa_harness.targets.interface import with_constants
from tosa_harness.targets.lists import narrowed_by


def declare(parser: argparse.ArgumentParser) -> None:
    case_arguments.declare(parser)
    parser.add_argument(
        "--format",
        choices=FORMATS,
        default="mlir",
        help="mlir: a file of IREE's check tests for each test (the default); runner: a file for "
        "upstream's mlir-runner for each case; arm: one of Arm's folders for each case",
    )
    case_arguments.declare_llvm(parser)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--force", action="store_true", help="replace files that are in the way")


def main(arguments: argparse.Namespace) -> int:
    catalog = case_arguments.catalog_of(arguments)
    pairs = _with_targets(catalog)
    selected = [pair.case for pair in pairs.values()]

    def trial_of(case: Case) -> Trial:
        return with_constants(case.trial(catalog.seed), pairs[id(case)].target.spec.constants)

    left_out = export_cases(
        selected,
        trial_of,
        arguments.output,
        format=arguments.format,
        llvm=arguments.llvm,
        force=arguments.force,
    )
    for case, reason in left_out:
        print(f"{place(case.path, case.line)}: left out {case.name}: {reason}", file=sys.stderr)
    written = len(selected) - len(left_out)
    print(f"wrote {written} of {len(selected)} cases to {arguments.output}")
    return 0 if written else 1


def _with_targets(catalog: Catalog) -> dict[int, Pair]:
    """Pair each selected case, by its id, with the first target whose keys do not leave it out."""
    cases = catalog.selected_cases()
    pairs: dict[int, Pair] = {}
    for case in cases:
        for target in catalog.targets_for(case.path):
            if not narrowed_by(target.spec, case, target.has_in_suite(case.path)):
                pairs.setdefault(id(case), Pair(case, target))
    if left_out := len(cases) - len(pairs):
        print(f"the target's keys leave out {left_out} of {len(cases)} cases", file=sys.stderr)
    return pairs
