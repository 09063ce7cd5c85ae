"""The hooks that find our tests among pytest's arguments.

They are taken from pytest's own walk, which would skip parts of a suite, load each `conftest.py` on
the way to one, and list a folder again for each file that is named in it.
"""

from __future__ import annotations

import gc
import os
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from tosa_harness.case import BadInput
from tosa_harness.cases.files import ARM_DESCRIPTION, MANIFESTS, is_test_file, tests_in
from tosa_harness.pytest_hooks.nodes import AllCases

if TYPE_CHECKING:
    from tosa_harness.engine.selection import Selection, Wanted


@contextmanager
def as_usage_error() -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise pytest.UsageError(str(error)) from None


class Collection:
    def __init__(self, config: pytest.Config) -> None:
        self.config, option = config, config.option
        self.paths_given = config.args_source == pytest.Config.ArgsSource.ARGS
        self.only_cases = bool(
            option.tosa_cases_only or option.tosa_targets or option.tosa_backends
        )
        self.wanted: Wanted = {}

    @cached_property
    def selection(self) -> Selection:
        from tosa_harness.engine.selection import Selection

        selection = Selection.of(self.config.option)
        selection.paths_given = self.paths_given
        return selection

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        """Before xdist starts its workers."""
        with as_usage_error():
            self.wanted = self._without_ignored(self._take_arguments())

    def _take_arguments(self) -> Wanted:
        """Find our tests, and leave to pytest the arguments that may hold Python ones."""
        selection, words = self.selection, self.config.args
        if not self.paths_given:
            self.config.args = [] if self.only_cases else words
            return selection.wanted([])
        ours = dict.fromkeys(filter(self._is_ours, words))
        self.config.args = [word for word in words if word not in ours]
        shared = (selection.spelt(Path(word)) for word in self.config.args if Path(word).is_dir())
        found = [selection.spelt(path) for folder in shared for path in self._surely_ours(folder)]
        return (selection.wanted(list(ours)) if ours else {}) | dict.fromkeys(found)

    def _is_ours(self, word: str) -> bool:
        path = Path(word.partition("::")[0])
        if self.only_cases:
            return path.suffix != ".py"
        is_arms = path.name == ARM_DESCRIPTION or (path / ARM_DESCRIPTION).is_file()
        return is_arms or is_test_file(path.name)

    def _surely_ours(self, folder: Path) -> list[Path]:
        """Where another project's files may lie too, take only those that are surely tests."""
        has_python = (next(folder.rglob(p), None) for p in self.config.getini("python_files"))
        targets = self.selection.targets
        if any(target.holds(folder) for target in targets) or not any(has_python):
            return tests_in(folder)
        inner = (suite for suite in self.selection.suites if suite.is_relative_to(folder))
        found = [path for suite in inner for path in tests_in(suite)]
        return [*found, *filter(_has_cases, tests_in(folder))]

    def _without_ignored(self, wanted: Wanted) -> Wanted:
        option = self.config.option
        ignored = [self.selection.spelt(Path(one)) for one in option.ignore or ()]
        patterns = [os.path.abspath(one) for one in option.ignore_glob or ()]  # noqa: PTH100 - as pytest

        def is_ignored(path: Path) -> bool:
            return any(map(path.is_relative_to, ignored)) or any(
                fnmatch(str(outer), one) for one in patterns for outer in (path, *path.parents)
            )

        return {path: names for path, names in wanted.items() if not is_ignored(path)}

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        """Cases live to the end, so looking for garbage among them is a third of collecting."""
        if not self.only_cases:
            return (yield)
        gc.disable()
        try:
            return (yield)
        finally:
            gc.freeze()
            gc.enable()

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Ours share only the session with Python tests, and so never hold a fixture open."""
        report = yield
        if collector is collector.session and report.passed and self.wanted:
            ours = AllCases.from_parent(
                collector,
                path=collector.path,
                nodeid="cases",
                selection=self.selection,
                wanted=self.wanted,
            )
            report.result.append(ours)
        return report


def _has_cases(path: Path) -> bool:
    if path.is_dir() or path.suffix.lower() not in MANIFESTS:
        return path.is_dir()
    key = rb"(?m)(^\W{0,3}|[{,] *\W?)cases\W? *:"
    return not path.exists() or bool(re.search(key, path.read_bytes().replace(b"\0", b"")))
