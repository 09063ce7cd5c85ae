"""The kinds of file that hold tests, and where they are."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from tosa_harness.case import BadInput, Case, place

BUILD_FILE = "BUILD.yaml"
MANIFESTS = (".yaml", ".yml")
MODELS = (".mlir", ".mlirbc", ".tosa")
ARM_DESCRIPTION = "desc.json"
BUILTIN = "builtin:"


@cache
def builtin_suites() -> dict[str, Path]:
    package = Path(__file__).resolve().parents[1]
    folder = package / "suites"  # in a wheel; a checkout keeps them at its top
    folder = folder if folder.is_dir() else package.parents[1] / "suites"
    return {path.name: path for path in sorted(folder.iterdir()) if path.name.endswith("_ops")}


def portable(path: Path) -> str:
    """Name a test so that another machine finds it, wherever the package is installed there."""
    for name, folder in builtin_suites().items():
        if path.is_relative_to(folder) and not place(folder).startswith("suites"):
            return f"{BUILTIN}{name}/{path.relative_to(folder).as_posix()}"
    return place(path)


def keyword_of(path: Path) -> str:
    """Return what `-k` sees of a path: none of the folders above a project or an installation."""
    name = portable(path).removeprefix(BUILTIN)
    return "/".join(path.parts[-2:]) if Path(name).is_absolute() else name


def is_test_file(name: str) -> bool:
    return name.lower().endswith(MANIFESTS + MODELS) and name != BUILD_FILE and name[0] != "."


def tests_in(root: Path) -> list[Path]:
    """List the test files and Arm test folders at or below a path."""
    if not root.is_dir():
        return [root]
    found: list[Path] = []
    seen: set[tuple[int, int]] = set()
    for folder, below, files in os.walk(root, onerror=_unreadable, followlinks=True):
        status = os.stat(folder)  # noqa: PTH116 - pathlib is slow
        if (identity := (status.st_dev, status.st_ino)) in seen:
            below.clear()
            continue
        seen.add(identity)
        if ARM_DESCRIPTION in files:
            found.append(Path(folder))
            below.clear()
        else:
            below[:] = sorted(name for name in below if name[0] != ".")
            found += [Path(folder, name) for name in sorted(filter(is_test_file, files))]
    return _without_data(found)


def _unreadable(error: OSError) -> None:
    raise BadInput.at(Path(error.filename), None, f"cannot read it: {error.strerror}")


def _without_data(found: list[Path]) -> list[Path]:
    """A model that a manifest names is that manifest's data, and no test of its own."""
    if not any(path.suffix.lower() in MODELS for path in found):
        return found
    from tosa_harness.cases.manifest import models_named

    manifests = (path for path in found if path.suffix.lower() in MANIFESTS)
    used = {model for manifest in manifests for model in models_named(manifest)}
    return [
        path for path in found if path.suffix.lower() not in MODELS or path.resolve() not in used
    ]


def test_name(path: Path) -> str:
    return path.stem if is_test_file(path.name) else path.name


def names_of(case: Case, targets: Iterable[str] = ()) -> list[str]:
    """List what chooses a case after `::`: its name, its sweep's, and the ends of pytest's ids."""
    return [case.name, case.name.partition("[")[0], *(f"{case.name}[{one}]" for one in targets)]


def read_cases(
    path: Path, inputs: Mapping[str, Path] | None = None, marker: str = ""
) -> list[Case]:
    """Read a test of any kind. `inputs` are `.npy` files for a model's inputs, by name.

    With `marker`, cases that lack it may be left out.
    """
    if path.is_symlink() and path.is_file() and (real := path.resolve()).suffix == path.suffix:
        # It goes by the link's name, and finds the files that it names from where it really is.
        cases = read_cases(real, inputs, marker)
        return [replace(case, path=path, test=test_name(path)) for case in cases]
    if path.suffix.lower() in MANIFESTS:
        from tosa_harness.cases.manifest import read_manifest

        return read_manifest(path, marker)
    if path.suffix.lower() in MODELS:
        from tosa_harness.cases.model_file import read_cases as read_model_cases

        return read_model_cases(path, inputs or {})
    from tosa_harness.cases.arm_folder import read_cases as read_folder

    return read_folder(path)
