"""The nodes of pytest's collection tree: a `CaseFile` for each test, an item for each of its cases.

An item stands for one case on one target. It is a `CaseFunction`, to which fixtures apply as to
any test function, unless the run can have no fixtures; a plain `CaseItem` is then cheaper.
"""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from tosa_harness.case import BadInput
from tosa_harness.cases.files import keyword_of, portable
from tosa_harness.engine.catalog import Catalog, Pair, Tests
from tosa_harness.engine.result import Result
from tosa_harness.engine.smoke import SMOKE
from tosa_harness.pytest_hooks.ignoring import is_ignored_by_conftest, loaded_conftests
from tosa_harness.pytest_hooks.modes import runs_alone
from tosa_harness.report.terminal import failure_text

RUN_CASE = pytest.StashKey[Callable[["CaseItem"], Result]]()
"""In the config's stash, the driver's function that gets an item's result from the engine."""


class CaseFailed(Exception):
    """Fails a case's test. Its text is the whole failure, with the rerun command."""


class CaseItem(pytest.Item):
    """One case on one target."""

    pair: Pair
    result: Result | None = None
    """The engine's result, from the time that the item is run until it has been reported."""
    hooks_from: pytest.Collector
    """The folder whose `conftest.py` files apply to the item."""

    def describe(self, pair: Pair, file_id: str, hooks_from: pytest.Collector) -> None:
        """Complete a new item. `file_id` is its node id up to the `::`."""
        case, target = self.pair = pair
        self.hooks_from = hooks_from
        # Set here, as pytest would work the file's relative path out anew for each item.
        heading = f"{case.test}: {case.name} on {target.name}"
        self.location = (file_id, (case.line or 1) - 1, heading)
        for marker in case.markers:
            self.add_marker(getattr(pytest.mark, marker))

    @property
    def ihook(self) -> Any:
        """pytest goes by the item's path, which leaves a packaged suite with no conftest at all."""
        return self.hooks_from.ihook

    def runtest(self) -> None:
        self.check()

    def check(self) -> None:
        """Run the case, and end in the way that tells pytest its status."""
        result = self.result = self.config.stash[RUN_CASE](self)
        if result.status == "excluded":
            pytest.skip(result.reason)
        if result.status == "xfail":
            pytest.xfail(result.reason)  # returns under --runxfail
        if result.status not in ("pass", "tolerated"):
            raise CaseFailed(failure_text(result))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """Show the result in place of a traceback, which would say nothing about the backend."""
        if self.result and excinfo.errisinstance((CaseFailed, pytest.xfail.Exception)):
            return failure_text(self.result)
        return super().repr_failure(excinfo)

    def reportinfo(self) -> tuple[Path, int | None, str]:
        return self.pair.case.path, *self.location[1:]


def _check_case(request: pytest.FixtureRequest) -> None:
    """The test function of every `CaseFunction`."""
    request.node.check()


class _ItemWithTextId(pytest.Item):
    """Comes after `pytest.Function` among a class's bases, to replace the id that it makes.

    That id does not equal the one that `--last-failed` parses from its text, as the brackets in
    our names are not pytest's own parameters.
    """

    def __init__(self, name: str, parent: pytest.Collector, **more: Any) -> None:
        more["nodeid"] = f"{parent.nodeid}::{name}"
        super().__init__(name, parent, **more)


class CaseFunction(CaseItem, pytest.Function, _ItemWithTextId):
    """A `CaseItem` that pytest treats as a test function."""

    runtest = pytest.Function.runtest


def file_id_of(path: Path, config: pytest.Config) -> str:
    """Return the part of a node id that names a test.

    As a rule it is a real path, which `--last-failed` needs. Across hosts, a packaged suite goes by
    its `builtin:` name, since xdist's workers must agree on ids wherever each has the package.
    """
    gateways = config.getoption("tx", None) or ()  # such as 2*popen//chdir=FOLDER
    has_other_hosts = any("popen" not in re.split(r"\*|//", spec) for spec in gateways)
    name = portable(path) if has_other_hosts else str(path)
    return name.removeprefix(f"{config.rootpath}{os.sep}").replace(os.sep, "/")


class ConftestFolder(pytest.Directory):
    """A folder on the way to a test. Collecting it makes pytest load its `conftest.py`."""

    def collect(self) -> list[pytest.Item]:
        return []


class AllCases(pytest.Directory):
    """The collector of all our tests, which stands for pytest's root folder."""

    def __init__(
        self, *, catalog: Catalog, tests: Tests, folders: dict[Path, pytest.Directory], **more: Any
    ) -> None:
        """`folders` are the nodes that pytest has made while it looked for Python tests."""
        super().__init__(**more)
        self.catalog, self.tests, self.folders = catalog, tests, folders
        self._is_alone = runs_alone(self.config)
        self._registered_markers: set[str] = set()

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        for path in self.tests:
            if self._is_alone and path.is_dir():
                # One of Arm's folders. A collector of its own would cost as much as its one case.
                yield from self.items_of(path, self, self)
                continue
            parent: pytest.Directory = self
            for folder in self._conftest_folders(path):
                if folder not in self.folders:
                    self.folders[folder] = ConftestFolder.from_parent(parent, path=folder)
                    yield self.folders[folder]
                parent = self.folders[folder]
            nodeid = file_id_of(path, self.config)
            yield CaseFile.from_parent(parent, name=path.name, path=path, nodeid=nodeid, root=self)

    def _conftest_folders(self, path: Path) -> list[Path]:
        """List the folders between the root and a test that have a `conftest.py`, top first."""
        if self._is_alone:
            return []
        inside = (one for one in reversed(path.parents) if self.path in one.parents)
        found = (folder for folder in inside if (folder / "conftest.py").is_file())
        return [self._loaded_conftests.get(folder.resolve(), folder) for folder in found]

    @cached_property
    def _loaded_conftests(self) -> dict[Path, Path]:
        """Map real folders to the paths, perhaps through links, by which pytest has loaded them."""
        return {folder.resolve(): folder for folder in loaded_conftests(self.config)}

    @cached_property
    def _named_paths(self) -> set[Path]:
        """The paths on the command line or, with none, the targets' suites."""
        words = self.catalog.selection.paths
        paths = (self.catalog.canonical(Path(word.partition("::")[0])) for word in words)
        return set(paths if words else self.catalog.suites)

    def items_of(
        self, path: Path, parent: pytest.Collector, hooks_from: pytest.Collector
    ) -> Iterator[CaseItem]:
        if not self._is_alone and is_ignored_by_conftest(
            path, self._named_paths, self.config, self.catalog
        ):
            return
        try:
            pairs = list(self.catalog.pairs_in(path, self.tests[path]))
        except BadInput as error:
            raise self.CollectError(str(error)) from None
        for marker in {m for case, _ in pairs for m in case.markers} - self._registered_markers:
            self.config.addinivalue_line("markers", f"{marker}: from a manifest")
            self._registered_markers.add(marker)
        file_id = file_id_of(path, self.config)
        keywords = [keyword_of(path)] if self.config.option.keyword else []
        for pair in pairs:
            name = pair.name
            if self._is_alone:
                item = CaseItem.from_parent(parent, name=name, nodeid=f"{file_id}::{name}")
            else:
                item = CaseFunction.from_parent(parent, name=name, callobj=_check_case)
            item.describe(pair, file_id, hooks_from)
            if SMOKE in self.config.option.markexpr and self.catalog.is_stand_in(pair):
                item.add_marker(SMOKE)
            item.extra_keyword_matches.update(keywords)
            yield item


class CaseFile(pytest.File):
    """The collector of one test: a manifest, a model or one of Arm's folders."""

    def __init__(self, *, root: AllCases, **more: Any) -> None:
        super().__init__(**more)
        self._root = root

    def collect(self) -> Iterator[CaseItem]:
        assert isinstance(self.parent, pytest.Collector)
        return self._root.items_of(self.path, self, self.parent)
