"""Tests and cases as pytest sees them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from tosa_harness.case import BadInput, Case
from tosa_harness.run.result import Result
from tosa_harness.suite.files import tests_in

if TYPE_CHECKING:
    from tosa_harness.run.selection import Selection
    from tosa_harness.suite.build import Target


class CaseItem(pytest.Item):
    """One case on one target. The driver runs it, as a worker may have the answer already."""

    def __init__(self, *, case: Case, target: Target, **more: Any) -> None:
        super().__init__(**more)
        self.case, self.target = case, target
        self.result: Future[Result] | None = None
        self.extra_keyword_matches.update((target.name, case.test))
        if (folder := case.path.parent) != self.config.rootpath:
            self.extra_keyword_matches.add(folder.name)
        for marker in case.markers:
            self.add_marker(getattr(pytest.mark, marker))

    def runtest(self) -> None:
        raise NotImplementedError("cases are run by the plug-in's own test protocol")

    def reportinfo(self) -> tuple[Path, int, str]:
        return (
            self.path,
            (self.case.line or 1) - 1,
            f"{self.case.test}: {self.case.name} on {self.target.name}",
        )


class _Tests:
    """What the two collectors share."""

    config: pytest.Config

    def __init__(self, *, selection: Selection, **more: Any) -> None:
        super().__init__(**more)
        self.selection = selection

    def items(self, parent: pytest.Collector, path: Path) -> Iterator[CaseItem]:
        selection = self.selection
        real = selection.spelt(path)
        try:
            cases = selection.marked(real, self.config.option.markexpr)
        except BadInput as error:
            raise pytest.Collector.CollectError(str(error)) from None
        # pytest finds `file::name` by an item's name, so it takes the form that was asked for.
        asked = {argument.partition("::")[2] for argument in self.config.args}
        prefix = str(path).removeprefix(f"{self.config.rootpath}{os.sep}").replace(os.sep, "/")
        targets = selection.targets_for(real)
        for marker in {marker for case in cases for marker in case.markers}:
            self.config.addinivalue_line("markers", f"{marker}: from a manifest")
        for case in cases:
            for target in targets:
                full = f"{case.name}[{target.name}]"
                forms = (case.name, case.name.partition("[")[0])
                name = next((form for form in forms if form in asked), full)
                yield CaseItem.from_parent(
                    parent, name=name, nodeid=f"{prefix}::{full}", case=case, target=target
                )


class CaseFile(_Tests, pytest.File):
    def collect(self) -> Iterator[CaseItem]:
        return self.items(self, self.path)


class CaseFolders(_Tests, pytest.Directory):
    """The tests at any depth, under one collector: pytest's own walk would cost more."""

    def __init__(self, *, find: Callable[[Path], list[Path]] = tests_in, **more: Any) -> None:
        super().__init__(**more)
        self.find = find

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        try:
            paths = self.find(self.path)
        except BadInput as error:
            raise pytest.Collector.CollectError(str(error)) from None
        option = self.config.option
        ignored = [os.path.abspath(one) for one in option.ignore or ()]  # noqa: PTH100 - as pytest
        patterns = [os.path.abspath(one) for one in option.ignore_glob or ()]  # noqa: PTH100
        for path in paths:
            if any(map(path.is_relative_to, ignored)) or any(
                fnmatch(str(path), p) for p in patterns
            ):
                continue
            if path.is_dir():
                yield from self.items(self, path)
            else:
                yield CaseFile.from_parent(self, path=path, selection=self.selection)
