"""Leaving tests out as pytest is told to: by `--ignore`, or by a conftest's `collect_ignore`.

pytest applies these while it walks through folders, and our tests are not found by that walk. Its
hook for them cannot be asked either, as it would also skip a suite's folder named `build`, say.
"""

import os
from collections.abc import Collection, Iterable
from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path
from types import ModuleType

import pytest

from tosa_harness.engine.catalog import Catalog


def loaded_conftests(config: pytest.Config) -> dict[Path, ModuleType]:
    """Return the conftests so far, by the path of their folder, which may go through links."""
    plugins = ((Path(name), plugin) for name, plugin in config.pluginmanager.list_name_plugin())
    return {
        path.parent: plugin
        for path, plugin in plugins
        if path.name == "conftest.py" and isinstance(plugin, ModuleType)
    }


def is_ignored_by_options(path: Path, config: pytest.Config, catalog: Catalog) -> bool:
    """Apply `--ignore` and `--ignore-glob` to a test."""
    names, patterns = config.option.ignore or (), config.option.ignore_glob or ()
    return bool(names or patterns) and _is_listed(
        [path, *path.parents], Path(), names, patterns, catalog
    )


def is_ignored_by_conftest(
    path: Path, named: Collection[Path], config: pytest.Config, catalog: Catalog
) -> bool:
    """Apply `collect_ignore` and `collect_ignore_glob`, once the conftests above a test are loaded.

    As in pytest, they apply only to what is found by searching the `named` files and folders.
    """
    searched = list(takewhile(lambda one: one not in named, [path, *path.parents]))
    if searched[-1:] == [Path(path.anchor)]:  # it was asked for by its name
        return False
    for folder, conftest in loaded_conftests(config).items():
        names = getattr(conftest, "collect_ignore", ())
        patterns = getattr(conftest, "collect_ignore_glob", ())
        if names or patterns:
            folder = catalog.canonical(folder)
            below = [one for one in searched if folder in one.parents]
            if _is_listed(below, folder, names, patterns, catalog):
                return True
    return False


def _is_listed(
    paths: Collection[Path],
    folder: Path,
    names: Iterable[str],
    patterns: Iterable[str],
    catalog: Catalog,
) -> bool:
    """Say whether one of the paths has one of these names or patterns, relative to a folder."""
    globs = (os.path.abspath(folder / one) for one in patterns)  # noqa: PTH100 - as pytest does
    return any(catalog.canonical(folder / name) in paths for name in names) or any(
        fnmatch(str(path), glob) for glob in globs for path in paths
    )
