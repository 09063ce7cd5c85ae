"""Finds MLIR's programs and run-time libraries: the user's own build, or the newest installed."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from tosa_backends.processes import run_program
from tosa_harness import Unavailable

INSTALL = "sudo apt-get install mlir-22-tools"

_PACKAGE_FOLDERS = ("usr/lib/llvm-*/bin", "opt/homebrew/opt/llvm*/bin", "usr/local/opt/llvm*/bin")
"""Where Debian, Ubuntu and Homebrew put the programs, none of which is on the PATH."""
_LIBRARIES = ("mlir_c_runner_utils", "mlir_apfloat_wrappers")
"""What lowered code calls: to copy memrefs, and to compute on floats that LLVM lacks."""


def find_tools(given: str | None, programs: Sequence[str]) -> Path:
    """Return the folder that has these programs: the one given, or else the newest release's."""
    if given is not None:
        folder = Path(str(given)).expanduser().absolute()
        if missing := [name for name in programs if not shutil.which(name, path=folder)]:
            raise Unavailable(
                f"tools={given} has no {' and no '.join(missing)}. Name the `bin` folder of a "
                f"build of MLIR, or leave the option out and run: {INSTALL}"
            )
        return folder
    if not (folders := _installed(programs)):
        raise Unavailable(f"MLIR is not installed ({', '.join(programs)}). Run: {INSTALL}")
    if len(folders) == 1:
        return folders[0]
    versions = {each: run_program([each / programs[0], "--version"]).stdout for each in folders}
    return max(folders, key=lambda folder: llvm_version(versions[folder]))


def is_packaged(folder: Path) -> bool:
    """Say whether a folder holds a release's programs. One on the PATH may be the user's build."""
    return folder.resolve() in _packaged()


def llvm_version(printed: str) -> tuple[int, ...]:
    """Read the numbers in what `--version` printed. There are none unless it is a tool of LLVM."""
    found = re.search(r"LLVM version (\d+(?:\.\d+)*)", printed)
    return tuple(map(int, found[1].split("."))) if found else ()


def runtime_libraries(runner: Path) -> list[Path]:
    """List the libraries of the build that a `mlir-runner` belongs to.

    A folder of wrapper scripts has none, and then an installed release's serve.
    """
    for folder in (runner.resolve().parent, *_installed([runner.name])):
        found = [sorted(folder.parent.glob(f"lib/lib{name}.*[!a]")) for name in _LIBRARIES]
        if any(found):
            return [versions[0] for versions in found if versions]
    return []


def _packaged() -> list[Path]:
    folders = (folder for pattern in _PACKAGE_FOLDERS for folder in Path("/").glob(pattern))
    return [folder.resolve() for folder in sorted(folders)]


def _installed(programs: Sequence[str]) -> list[Path]:
    folders = [*(Path(each).resolve() for each in os.get_exec_path()), *_packaged()]
    return [
        folder
        for folder in dict.fromkeys(folders)
        if all(shutil.which(name, path=folder) for name in programs)
    ]
