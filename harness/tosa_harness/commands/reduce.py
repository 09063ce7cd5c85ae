"""`tosa-harness reduce`: shrink a failing case to a manifest and an MLIR reproducer."""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from tosa_harness.case import BadInput
from tosa_harness.commands import cases
from tosa_harness.engine.pool import open_pool
from tosa_harness.engine.runner import with_constants
from tosa_harness.engine.selection import Selection
from tosa_harness.hunt.reducer import Reduction, extent
from tosa_harness.options import add_workers, at_least


def declare(parser: argparse.ArgumentParser) -> None:
    cases.declare(parser, count="+")
    add_workers(parser.add_argument)
    parser.add_argument("--output", type=Path, default=Path("reduced"), metavar="DIR")
    parser.add_argument(
        "--seconds",
        type=at_least(0, float),
        default=120,
        help="when to stop shrinking; default 120",
    )


def main(arguments: argparse.Namespace) -> int:
    selection = Selection.of(arguments)
    chosen = cases.selected(arguments, selection)
    with closing(open_pool(selection, arguments, most_workers=1)) as pool:
        pairs = [
            (case, target.name) for case in chosen for target in selection.targets_for(case.path)
        ]
        results = ((case, pool.submit([(case, target)])[0].result()) for case, target in pairs)
        case, result = next((pair for pair in results if not pair[1].is_green), (None, None))
        if case is None or result is None:
            targets = ", ".join(target.name for target in selection.targets)
            print(f"nothing to reduce: no selected case fails on {targets}", file=sys.stderr)
            return 1
        if not result.reached or not result.ops:
            raise BadInput(result.message)
        trial = with_constants(
            case.trial(arguments.tosa_seed), pool.settings.setups[result.target].constants
        )
        print(
            f"{case.test}::{case.name} on {result.target}: {result.status} with {extent(trial)}",
            flush=True,
        )
        reduction = Reduction(pool, case, trial, result)
        finished = reduction.run(arguments.seconds)
        note = "" if finished else "; the time was up, so it may shrink further"
        print(f"reduced to {extent(reduction.trial)}, in {reduction.tries} tries{note}\n")
        print(reduction.result.message, end="\n\n")
        for path in reduction.write(arguments.output, f"{case.test}_reduced"):
            print(f"wrote {path}")
    return 0
