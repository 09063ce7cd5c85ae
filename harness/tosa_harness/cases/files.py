"""Finding test files, naming them, and handing each to the loader for its kind.

A test is a manifest (a YAML file of cases), a model file or one of Arm's test folders, and is named
after its file. It holds *cases*, each one graph with a recipe for its data. The pytest plug-in
imports this module when it starts, so the loaders, which need numpy, pydantic and jinja2, are
imported only when a test of their kind is read.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tosa_harness.case import BadInput, Case, place
from tosa_harness.cases.shipped import BUILTIN as BUILTIN
from tosa_harness.cases.shipped import builtin_suites as builtin_suites
from tosa_harness.formats.arm_tools import DESCRIPTION
from tosa_harness.tosa.versions import Version

BUILD_FILE = "BUILD.yaml"
MANIFESTS = (".yaml", ".yml")
MODELS = (".mlir", ".mlirbc", ".tosa")
ARM_DESCRIPTION = DESCRIPTION
"""The file that marks a folder as one of Arm's tests."""


def read_cases(
    path: Path,
    inputs: Mapping[str, Path] | None = None,
    marker: str = "",
    expected: Mapping[str, Path] | None = None,
    version: Version | None = None,
) -> list[Case]:
    """Read a test of any kind. `inputs` and `expected` are `.npy` files for a model, by tensor.

    With `marker`, cases that lack that marker may be left out, which saves building them. With
    `version`, the test is read by that version of the specification, whatever it states. The
    shipped suites keep their own, as what they expect holds for that one alone.
    """
    if path.is_symlink() and path.is_file() and (real := path.resolve()).suffix == path.suffix:
        # A linked test goes by the link's name, but finds its own files from where it really is.
        cases = read_cases(real, inputs, marker, expected, version)
        return [replace(case, path=path, test=test_name(path)) for case in cases]
    if path.suffix.lower() in MANIFESTS:
        from tosa_harness.cases.manifest import read_manifest

        is_shipped = version and any(map(path.is_relative_to, builtin_suites().values()))
        return read_manifest(path, marker, None if is_shipped else version)
    if path.suffix.lower() in MODELS:
        from tosa_harness.cases.model_file import read_model_cases

        return read_model_cases(path, test_name(path), inputs or {}, expected or {}, version)
    from tosa_harness.cases.arm_folder import read_cases as read_folder

    return read_folder(path, version)


def is_test_file(name: str) -> bool:
    return name.lower().endswith(MANIFESTS + MODELS) and name != BUILD_FILE and name[0] != "."


def tests_in(root: Path) -> list[Path]:
    """List the test files and Arm test folders at or below a path."""
    if not root.is_dir():
        return [root]
    found: list[Path] = []
    visited: set[tuple[int, int]] = set()
    for folder, subfolders, files in os.walk(root, onerror=_raise_unreadable, followlinks=True):
        status = os.stat(folder)  # noqa: PTH116 - pathlib is slow
        if (identity := (status.st_dev, status.st_ino)) in visited:  # links can form a loop
            subfolders.clear()
            continue
        visited.add(identity)
        if ARM_DESCRIPTION in files:
            found.append(Path(folder))
            subfolders.clear()
        else:
            subfolders[:] = sorted(name for name in subfolders if name[0] != ".")
            found += [Path(folder, name) for name in sorted(filter(is_test_file, files))]
    return _without_models_of_manifests(found)


def _raise_unreadable(error: OSError) -> None:
    raise BadInput.at(Path(error.filename), None, f"cannot read it: {error.strerror}")


def _without_models_of_manifests(found: list[Path]) -> list[Path]:
    """Drop each model whose only function a manifest already runs, with `model: FILE`.

    A manifest takes one function, so a file that has more remains a test of its own.
    """
    models = [path for path in found if path.suffix.lower() in MODELS]
    manifests = [path for path in found if path.suffix.lower() in MANIFESTS]
    if not models or not manifests:
        return found
    from tosa_harness.cases.manifest import models_named
    from tosa_harness.cases.model_file import has_several_functions

    named = {model for manifest in manifests for model in models_named(manifest)}
    covered = {one for one in models if one.resolve() in named and not has_several_functions(one)}
    return [path for path in found if path not in covered]


def test_name(path: Path) -> str:
    """Return the name by which lists and results know a test: usually its file's stem.

    A model beside a manifest of the same stem keeps its suffix, so that the two differ.
    """
    is_model = path.suffix.lower() in MODELS
    if is_model and any(path.with_suffix(suffix).is_file() for suffix in MANIFESTS):
        return path.name
    return path.stem if is_test_file(path.name) else path.name


def names_of(case: Case, targets: Iterable[str] = ()) -> list[str]:
    """List the words that select a case after `::` on the command line.

    They are its full name, its name without labels such as `[dtype=i8]`, and its pytest id on each
    target. A target is a backend with its options, as BUILD.yaml names it.
    """
    return [case.name, case.name.partition("[")[0], *(f"{case.name}[{one}]" for one in targets)]


def portable(path: Path) -> str:
    """Name a test so that another machine finds it, wherever the package is installed there."""
    for name, folder in builtin_suites().items():
        # In a checkout, the shipped suites are below the working folder, and that path is portable.
        if path.is_relative_to(folder) and not place(folder).startswith("suites"):
            return f"{BUILTIN}{name}/{path.relative_to(folder).as_posix()}"
    return place(path)


def keyword_of(path: Path) -> str:
    """Return the part of a test's path that `-k` matches: no folder above the project."""
    name = portable(path).removeprefix(BUILTIN)
    # A test outside the working folder goes by its own folder and name.
    return "/".join(path.parts[-2:]) if Path(name).is_absolute() else name
