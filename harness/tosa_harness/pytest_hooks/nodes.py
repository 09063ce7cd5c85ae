"""Tests and cases as pytest sees them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from tosa_harness.case import BadInput, Case, place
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

    selection: Callable[[], Selection]
    config: pytest.Config

    def items(self, parent: pytest.Collector, path: Path) -> Iterator[CaseItem]:
        real, selection = path.resolve(), self.selection()
        try:
            cases = selection.marked(real, self.config.option.markexpr)
        except BadInput as error:
            raise pytest.Collector.CollectError(str(error)) from None
        # pytest finds `file::name` by an item's name, so it takes the form that was asked for.
        asked = {argument.partition("::")[2] for argument in self.config.args}
        prefix, targets = place(path), selection.targets_for(real)
        for marker in {marker for case in cases for marker in case.markers}:
            self.config.addinivalue_line("markers", f"{marker}: from a manifest")
        for case in cases:
            for target in targets:
                full = f"{case.name}[{target.name}]"
                name = case.name if case.name in asked else full
                yield CaseItem.from_parent(
                    parent, name=name, nodeid=f"{prefix}::{full}", case=case, target=target
                )


class CaseFile(_Tests, pytest.File):
    def collect(self) -> Iterator[CaseItem]:
        return self.items(self, self.path)


class CaseFolders(_Tests, pytest.Directory):
    """Arm test folders at any depth, under one collector: pytest's own walk would cost more."""

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        for path in tests_in(self.path):
            if path.is_dir():
                yield from self.items(self, path)
            else:
                file = CaseFile.from_parent(self, path=path)
                file.selection = self.selection
                yield file
