"""Tests and cases as pytest sees them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import keyword_of, names_of, portable
from tosa_harness.engine.result import Result

if TYPE_CHECKING:
    from tosa_harness.engine.selection import Selection, Wanted
    from tosa_harness.targets.build import Target


class CaseItem(pytest.Item):
    """One case on one target. The driver runs it, as a worker may have the answer already."""

    def __init__(self, *, case: Case, target: Target, file: str, **more: Any) -> None:
        super().__init__(nodeid=f"{file}::{more['name']}", **more)
        # pytest would work the file out anew for each item.
        self.location = (file, (case.line or 1) - 1, f"{case.test}: {case.name} on {target.name}")
        self.case, self.target = case, target
        self.result: Future[Result] | None = None
        for marker in case.markers:
            self.add_marker(getattr(pytest.mark, marker))

    def runtest(self) -> None:
        raise NotImplementedError("cases are run by the plug-in's own test protocol")

    def reportinfo(self) -> tuple[Path, int | None, str]:
        return self.case.path, *self.location[1:]


def id_of(path: Path, config: pytest.Config) -> str:
    """Hosts must agree on ids, wherever each has the packaged suites. `--lf` needs real paths."""
    gateways = getattr(config.option, "tx", ())  # such as 2*popen//chdir=FOLDER
    is_spread = any("popen" not in re.split(r"\*|//", spec) for spec in gateways)
    name = portable(path) if is_spread else str(path)
    return name.removeprefix(f"{config.rootpath}{os.sep}").replace(os.sep, "/")


class AllCases(pytest.Directory):
    def __init__(self, *, selection: Selection, wanted: Wanted, **more: Any) -> None:
        super().__init__(**more)
        self.selection, self.wanted = selection, wanted
        self.markers: set[str] = set()

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        for path in self.wanted:
            if path.is_dir():  # a collector for each Arm test would cost as much as its case
                yield from self.items(self, path)
            else:
                nodeid = id_of(path, self.config)
                yield CaseFile.from_parent(self, name=path.name, path=path, nodeid=nodeid)

    def items(self, parent: pytest.Collector, path: Path) -> Iterator[CaseItem]:
        option, names = self.config.option, self.wanted[path]
        try:
            cases = self.selection.marked(path, option.markexpr)
        except BadInput as error:
            self.selection.unreadable += 1
            raise self.CollectError(str(error)) from None
        for marker in {marker for case in cases for marker in case.markers} - self.markers:
            self.config.addinivalue_line("markers", f"{marker}: from a manifest")
            self.markers.add(marker)
        prefix, targets = id_of(path, self.config), self.selection.targets_for(path)
        keywords = [keyword_of(path)] if option.keyword else []
        for case in cases:
            for target in targets:
                if names is None or not names.isdisjoint(names_of(case, [target.name])):
                    name = f"{case.name}[{target.name}]"
                    item = CaseItem.from_parent(
                        parent, name=name, file=prefix, case=case, target=target
                    )
                    item.extra_keyword_matches.update(keywords)
                    yield item


class CaseFile(pytest.File):
    def collect(self) -> Iterator[CaseItem]:
        assert isinstance(self.parent, AllCases)
        return self.parent.items(self, self.path)
