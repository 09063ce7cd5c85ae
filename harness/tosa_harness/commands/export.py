"""`tosa-harness export`: cases as files that other tools run.

The formats are written by the package `export`. This module names the files, and sees to it that
none of the user's is lost.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tosa_harness.case import BadInput, Case, Trial, place
from tosa_harness.commands import case_arguments
from tosa_harness.engine.catalog import Catalog, Pair
from tosa_harness.export.arm_writer import write_folder
from tosa_harness.export.check_test import write_check_test
from tosa_harness.export.runner_test import write_runner_test
from tosa_harness.formats.names import file_name
from tosa_harness.saving import write_errors
from tosa_harness.targets.interface import with_constants
from tosa_harness.targets.lists import narrowed_by
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable, Unsupported

Writer = Callable[[Case, Trial, Path, argparse.Namespace], None]
"""Adds a case to its test's file or folder."""


def declare(parser: argparse.ArgumentParser) -> None:
    case_arguments.declare(parser)
    parser.add_argument(
        "--format",
        choices=_WRITERS,
        default="mlir",
        help="mlir: a file of IREE's check tests for each test (the default); runner: a file for "
        "upstream's mlir-runner for each case; arm: one of Arm's folders for each case",
    )
    case_arguments.declare_llvm(parser)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--force", action="store_true", help="replace files that are in the way")


def main(arguments: argparse.Namespace) -> int:
    suffix, write = _WRITERS[arguments.format]
    catalog = case_arguments.catalog_of(arguments)
    pairs = _with_targets(catalog)
    selected = [pair.case for pair in pairs.values()]
    tests = _by_destination(selected, arguments.output.resolve(), suffix)
    _check_room(list(tests), {case.path for case in selected}, arguments.force)
    written = 0
    for destination, cases in tests.items():
        with _replacing(destination) as scratch:
            for case in cases:
                try:
                    constants = pairs[id(case)].target.spec.constants
                    write(
                        case,
                        with_constants(case.trial(catalog.seed), constants),
                        scratch,
                        arguments,
                    )
                    written += 1
                except (Unsupported, Unpredictable, InvalidGraph) as error:
                    where = place(case.path, case.line)
                    print(f"{where}: left out {case.name}: {error}", file=sys.stderr)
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


def _write_mlir(case: Case, trial: Trial, path: Path, arguments: argparse.Namespace) -> None:
    # iree-check-module takes such functions for the compiler's own, and skips them in silence.
    is_skipped = case.name.startswith("__") or "$" in case.name
    text = write_check_test(trial, _plain(case.name) if is_skipped else case.name, arguments.llvm)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(["\n" * bool(file.tell()), text])


def _write_runner(case: Case, trial: Trial, path: Path, arguments: argparse.Namespace) -> None:
    name = f"{_plain(case.name)}.mlir"
    text = write_runner_test(trial, name, arguments.llvm)
    path.mkdir(exist_ok=True)
    (path / name).write_text(text, "utf-8")


def _write_arm(case: Case, trial: Trial, path: Path, arguments: argparse.Namespace) -> None:
    # Arm's runner, and this one, know a test by its folder's name alone.
    name = case.name if case.name == case.test else f"{case.test}_{case.name}"
    write_folder(trial, path / _plain(name))


_WRITERS: dict[str, tuple[str, Writer]] = {
    "mlir": (".mlir", _write_mlir),
    "runner": ("", _write_runner),
    "arm": ("", _write_arm),
}


def _plain(text: str) -> str:
    """Make text a name that any tool takes: Arm's, for one, split paths at commas."""
    return file_name(text, r"A-Za-z0-9-")


def _by_destination(selected: Sequence[Case], root: Path, suffix: str) -> dict[Path, list[Case]]:
    """Group cases by test. Tests of one name, from different folders, are numbered."""
    by_source: dict[Path, list[Case]] = {}
    for case in selected:
        by_source.setdefault(case.path, []).append(case)
    tests: dict[Path, list[Case]] = {}
    for cases in by_source.values():
        stem, count = _plain(cases[0].test), 1
        destination = root / f"{stem}{suffix}"
        while destination in tests:
            count += 1
            destination = root / f"{stem}_{count}{suffix}"
        tests[destination] = cases
    return tests


def _check_room(destinations: Sequence[Path], sources: set[Path], force: bool) -> None:
    """Refuse to replace anything without `--force`, and a test that is being exported even with."""
    # By their real paths, as the destinations are: a source may be named through a link.
    real = {
        path
        for source in sources
        for path in (source.resolve(), source.parent.resolve() / source.name)
    }
    protected = {path for source in real for path in (source, *source.parents)}
    for destination in filter(os.path.lexists, destinations):
        if destination in protected:
            raise BadInput.at(destination, None, "it is being exported: choose another --output")
        if not force:
            raise BadInput.at(destination, None, "it exists: choose another --output, or --force")


@contextmanager
def _replacing(destination: Path) -> Iterator[Path]:
    """Yield a path to write at. It takes the destination's place only once it is whole."""
    with write_errors(destination):
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=destination.parent) as folder:
            scratch = Path(folder, "new")
            yield scratch
            if scratch.is_dir() and destination.exists():  # its other files are not ours to remove
                shutil.copytree(scratch, destination, dirs_exist_ok=True, copy_function=shutil.move)
            elif scratch.exists():
                scratch.replace(destination)
