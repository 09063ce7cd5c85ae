"""`tosa-harness fuzz`: run random valid graphs for a time, then group and reduce what fails.

`hunt/search.py` draws and runs the graphs, and `hunt/reducer.py` shrinks one of each finding.
"""

import argparse
import sys
from pathlib import Path

from tosa_harness.case import BadInput
from tosa_harness.engine.catalog import Catalog
from tosa_harness.engine.execution import case_runner
from tosa_harness.engine.text import printable
from tosa_harness.hunt.reducer import Reduction, extent
from tosa_harness.hunt.search import Finding, Search
from tosa_harness.hunt.space import STRUCTURAL, Space, fuzzed_ops
from tosa_harness.options import add_selection, add_workers, at_least, run_options_of, selection_of
from tosa_harness.report.outputs import check_folder
from tosa_harness.targets.interface import with_constants
from tosa_harness.tosa.types import DType
from tosa_harness.tosa.versions import DRAFT, VERSIONS, Version
from tosa_harness.wording import unknown


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_selection(add)
    add_workers(add)
    add("--seconds", type=at_least(0, float), default=60, help="how long to search; default 60")
    add("--cases", type=at_least(1), metavar="N", help="stop after this many graphs")
    add("--op", action="append", type=str.lower, help="use only these operators")
    add("--dtype", action="append", type=str.lower, help="use only these element types")
    add("--max-ops", type=at_least(1), default=8, metavar="N", help="in one graph; default 8")
    add("--output", type=Path, default=Path("findings"), metavar="DIR")
    add(
        "--reduce-seconds",
        type=at_least(0, float),
        default=30,
        metavar="S",
        help="for each finding; default 30",
    )


def _version(catalog: Catalog) -> Version:
    """Return the version that was asked for, or else the oldest that all the targets take."""
    common = (v for v in VERSIONS if all(v in target.spec.spec for target in catalog.targets))
    if version := catalog.selection.spec or next(common, None):
        return version
    raise BadInput("these targets take no version of TOSA in common: name one with --spec")


def _space(arguments: argparse.Namespace, version: Version) -> Space:
    """Return the graphs that the arguments allow."""
    every_op = (*fuzzed_ops(version), *STRUCTURAL)
    ops, dtypes = tuple(arguments.op or every_op), tuple(arguments.dtype or DType)
    for op in set(ops).intersection(fuzzed_ops(DRAFT)).difference(every_op):
        raise BadInput(f"{op} belongs to the TOSA {DRAFT} draft: add --spec={DRAFT}")
    for what, names, known in (
        ("operator to fuzz:", ops, every_op),
        ("element type", dtypes, tuple(DType)),
    ):
        for name in set(names) - set(known):
            raise BadInput(unknown(what, name, known))
    if set(ops) <= set(STRUCTURAL):
        raise BadInput("control flow and variables need an operator that computes: add an --op")
    if not Space.of(ops, version=version).computing_ops:
        raise BadInput("shape operators need an operator that takes a shape: add --op=reshape")
    if not (space := Space.of(ops, dtypes, version)).computing_ops:
        raise BadInput("none of these operators has a type mode in these element types")
    return space


def _report(finding: Finding, reduction: Reduction, folder: Path) -> None:
    """Print a reduced finding, and write its reproducers."""
    result = reduction.result
    modes = f" in {'; '.join(sorted(finding.modes))}" if finding.modes else ""
    print(f"\n== {result.status} on {result.target}, {finding.count} times{modes}")
    print(printable(f"{result.cause}: {result.why}"))
    print(f"first met at run {finding.first_run}; reduced to {extent(reduction.trial)}")
    print(printable(result.message), end="\n\n")
    stem = f"{result.target}_{result.status}_{'_'.join(result.ops[:3])}"
    print("wrote", *reduction.write(folder, stem), flush=True)


def main(arguments: argparse.Namespace) -> int:
    catalog = Catalog(selection_of(arguments))
    space = _space(arguments, _version(catalog))
    search = Search(catalog.targets, space, arguments.max_ops, catalog.seed)
    check_folder(arguments.output)
    specs = {target.name: target.spec for target in catalog.targets}
    with case_runner(catalog, run_options_of(arguments)) as run_cases:
        search.run(run_cases, arguments.seconds, arguments.cases)
        print(f"seed {catalog.seed}: {search.summary()}", flush=True)
        written: set[tuple[str, str]] = set()
        for finding in sorted(search.findings.values(), key=lambda found: -found.count):
            spec = specs[finding.result.target]
            trial = with_constants(finding.case.trial(0), spec.constants)
            reduction = Reduction(run_cases, spec, finding.case, trial, finding.result)
            reduction.run(arguments.reduce_seconds)
            # Two findings may have been reduced to one.
            if (key := (reduction.result.target, reduction.result.cause)) not in written:
                written.add(key)
                _report(finding, reduction, arguments.output)
    if not search.statuses["pass"] + search.statuses["tolerated"] and not search.findings:
        print("no graph was checked", file=sys.stderr)
        return 1
    return int(bool(search.findings))
