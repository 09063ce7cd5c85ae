"""Putting exported cases into a folder: naming their files, and losing none of the user's."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tosa_harness.case import BadInput, Case, Trial
from tosa_harness.export.arm_writer import write_folder
from tosa_harness.export.check_test import write_check_test
from tosa_harness.export.runner_test import write_runner_test
from tosa_harness.formats.names import file_name
from tosa_harness.saving import write_errors
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable, Unsupported

Writer = Callable[[Case, Trial, Path, int], None]
"""Adds a case to its test's file or folder. The number is the major version of LLVM."""


def export_cases(
    selected: Sequence[Case],
    trial_of: Callable[[Case], Trial],
    root: Path,
    *,
    format: str,
    llvm: int,
    force: bool,
) -> list[tuple[Case, str]]:
    """Write cases below `root`. Return those that the format cannot hold, each with the reason."""
    suffix, write = FORMATS[format]
    tests = _by_destination(selected, root.resolve(), suffix)
    _check_room(list(tests), {case.path for case in selected}, force)
    left_out = []
    for destination, cases in tests.items():
        with _replacing(destination) as scratch:
            for case in cases:
                try:
                    write(case, trial_of(case), scratch, llvm)
                except (Unsupported, Unpredictable, InvalidGraph) as error:
                    left_out.append((case, str(error)))
    return left_out


def _write_mlir(case: Case, trial: Trial, path: Path, llvm: int) -> None:
    # iree-check-module takes such functions for the compiler's own, and skips them in silence.
    is_skipped = case.name.startswith("__") or "$" in case.name
    text = write_check_test(trial, _plain(case.name) if is_skipped else case.name, llvm)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(["\n" * bool(file.tell()), text])


def _write_runner(case: Case, trial: Trial, path: Path, llvm: int) -> None:
    name = f"{_plain(case.name)}.mlir"
    text = write_runner_test(trial, name, llvm)
    path.mkdir(exist_ok=True)
    (path / name).write_text(text, "utf-8")


def _write_arm(case: Case, trial: Trial, path: Path, llvm: int) -> None:
    # Arm's runner, and this one, know a test by its folder's name alone.
    name = case.name if case.name == case.test else f"{case.test}_{case.name}"
    write_folder(trial, path / _plain(name))


FORMATS: dict[str, tuple[str, Writer]] = {
    "mlir": (".mlir", _write_mlir),
    "runner": ("", _write_runner),
    "arm": ("", _write_arm),
}
"""For each format, the suffix of a test's file, or "" if it has a folder, and its writer."""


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
