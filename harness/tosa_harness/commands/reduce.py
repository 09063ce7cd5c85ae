"""`tosa-harness reduce`: shrink a failing case to a manifest and MLIR reproducers.

This module finds the first selected case that fails. `hunt/reducer.py` shrinks it.
"""

import argparse
import sys
from pathlib import Path

from tosa_harness.case import BadInput
from tosa_harness.commands import case_arguments
from tosa_harness.engine.execution import case_runner
from tosa_harness.engine.planning import setups_of
from tosa_harness.engine.text import printable
from tosa_harness.hunt.reducer import Reduction, extent
from tosa_harness.options import add_workers, at_least, run_options_of
from tosa_harness.report.outputs import check_folder
from tosa_harness.targets.interface import with_constants


def declare(parser: argparse.ArgumentParser) -> None:
    case_arguments.declare(parser, nargs="+")
    add_workers(parser.add_argument)
    case_arguments.declare_llvm(parser)
    parser.add_argument("--output", type=Path, default=Path("reduced"), metavar="DIR")
    parser.add_argument(
        "--seconds",
        type=at_least(0, float),
        default=120,
        help="when to stop shrinking; default 120",
    )


def main(arguments: argparse.Namespace) -> int:
    catalog, options = case_arguments.catalog_of(arguments), run_options_of(arguments)
    chosen = catalog.selected_cases()
    check_folder(arguments.output)
    with case_runner(catalog, options) as run_cases:
        # One at a time, since only the first failure is wanted.
        pairs = [(c, target.name) for c in chosen for target in catalog.targets_for(c.path)]
        results = ((case, next(run_cases([(case, target)]))) for case, target in pairs)
        case, result = next((pair for pair in results if not pair[1].is_green), (None, None))
        if case is None or result is None:
            targets = ", ".join(target.name for target in catalog.targets)
            print(f"nothing to reduce: no selected case fails on {targets}", file=sys.stderr)
            return 1
        if not result.reached or not result.ops:
            raise BadInput(printable(result.message))
        constants = setups_of(catalog)[result.target].constants
        trial = with_constants(case.trial(result.seed), constants)
        print(
            f"{case.test}::{case.name} on {result.target}: {result.status} with {extent(trial)}",
            flush=True,
        )
        [spec] = [target.spec for target in catalog.targets if target.name == result.target]
        reduction = Reduction(run_cases, spec, case, trial, result)
        finished = reduction.run(arguments.seconds)
        note = "" if finished else "; the time was up, so it may shrink further"
        print(f"reduced to {extent(reduction.trial)}, in {reduction.tries} tries{note}\n")
        print(printable(reduction.result.message), end="\n\n")
        for path in reduction.write(arguments.output, f"{case.test}_reduced", arguments.llvm):
            print(f"wrote {path}")
    return 0
