"""The hooks that find our tests among pytest's arguments, and add them to its collection.

The engine's catalog finds them, and not pytest's own walk through the folders. That walk would skip
parts of a suite (a folder named `build`, say), and list a folder again for each file named in it.
"""

import gc
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pytest

from tosa_harness.case import BadInput
from tosa_harness.cases.files import ARM_DESCRIPTION, MANIFESTS, is_test_file
from tosa_harness.engine.catalog import Catalog, Tests
from tosa_harness.engine.planning import count_workers
from tosa_harness.engine.reading_ahead import read_ahead, worth_reading_ahead
from tosa_harness.engine.settings import RunOptions
from tosa_harness.engine.shard_groups import ShardGroup, group_of_shard
from tosa_harness.engine.worker import Worker
from tosa_harness.options import run_options_of, selection_of
from tosa_harness.pytest_hooks import internals
from tosa_harness.pytest_hooks.ignoring import is_ignored_by_options
from tosa_harness.pytest_hooks.modes import is_xdist_worker, needs_backends_in_process
from tosa_harness.pytest_hooks.nodes import AllCases

_OPTIONS_THAT_SELECT_ITEMS = ("keyword", "markexpr", "deselect", "lf", "stepwise")


@contextmanager
def as_usage_error() -> Iterator[None]:
    """Report a fault in the user's files or arguments in pytest's way, with exit code 4."""
    try:
        yield
    except BadInput as error:
        raise pytest.UsageError(str(error)) from None


class Collection:
    """Turns pytest's arguments into the engine's catalog, and the catalog's tests into nodes."""

    def __init__(self, config: pytest.Config, early_workers: list[Worker]) -> None:
        self.config, option = config, config.option
        self.early_workers = early_workers
        """The worker processes that have been started before the run is planned, if any may be."""
        self.has_paths = config.args_source == pytest.Config.ArgsSource.ARGS
        self.only_cases = bool(
            option.tosa_cases_only or option.tosa_targets or option.tosa_backends
        )
        """Whether the run is about cases, so that Python tests run only if their file is named."""
        self.tests: Tests = {}
        self.shard_group: ShardGroup | None = None
        self._paths = internals.paths_to_collect(config)
        self._folders: dict[Path, pytest.Directory] = {}

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(selection_of(self.config.option, self._paths if self.has_paths else ()))

    @cached_property
    def run_options(self) -> RunOptions:
        options = run_options_of(self.config.option)
        if not self.config.option.tosa_cases_only:
            options = replace(options, rerun_command=["pytest"])
        if options.jobs is None and needs_backends_in_process(self.config):
            options = replace(options, jobs=0)
        if options.jobs and is_xdist_worker(self.config):  # it is handed one case at a time
            options = replace(options, jobs=1)
        return options

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        """Find our tests, and leave to pytest the arguments that may hold Python tests.

        This comes before xdist starts its workers, so that a faulty argument is reported once.
        """
        with as_usage_error():
            catalog = self.catalog
            if self.has_paths:
                ours = dict.fromkeys(filter(self._is_ours, self._paths))
                others = [word for word in self._paths if word not in ours]
                tests = catalog.find_tests(list(ours)) if ours else {}
                for folder in (Path(word) for word in others if Path(word).is_dir()):
                    found = self._tests_among_others(catalog.canonical(folder))
                    tests |= dict.fromkeys(map(catalog.canonical, found))
            else:
                tests, others = catalog.find_tests([]), [] if self.only_cases else self._paths
            internals.set_paths_to_collect(self.config, others)
            tests = self._without_ignored(tests)
            if catalog.selection.inputs or catalog.selection.expected:
                # A name or an array that does not fit a model is a faulty argument. If it were
                # found while pytest collects, it would have the exit code of a faulty manifest.
                for path in tests:
                    if path.is_file() and path.suffix.lower() not in MANIFESTS:
                        catalog.cases_in(path)
            if not any(self.config.getoption(name, None) for name in _OPTIONS_THAT_SELECT_ITEMS):
                self.shard_group = group_of_shard(catalog, tests)
            self.tests = self.shard_group.tests if self.shard_group else tests

    def _is_ours(self, word: str) -> bool:
        path = Path(word.partition("::")[0])
        if self.only_cases:
            return path.suffix != ".py"
        is_arm_test = path.name == ARM_DESCRIPTION or (path / ARM_DESCRIPTION).is_file()
        return is_arm_test or is_test_file(path.name)

    def _tests_among_others(self, folder: Path) -> list[Path]:
        """List our tests in a folder that pytest searches too.

        Beside Python tests there may be YAML and MLIR files that have nothing to do with us, so
        only the files that are surely our tests are taken there.
        """
        has_python = (next(folder.rglob(p), None) for p in self.config.getini("python_files"))
        if any(target.has_in_suite(folder) for target in self.catalog.targets) or not any(
            has_python
        ):
            return self.catalog.tests_below(folder)
        suites_inside = (suite for suite in self.catalog.suites if suite.is_relative_to(folder))
        found = [path for suite in suites_inside for path in self.catalog.tests_below(suite)]
        return [*found, *filter(_is_surely_a_test, self.catalog.tests_below(folder))]

    def _without_ignored(self, tests: Tests) -> Tests:
        return {
            path: names
            for path, names in tests.items()
            if not is_ignored_by_options(path, self.config, self.catalog)
        }

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        """Pause the garbage collector: cases live to the end, and it takes a third of the time."""
        if not self.config.option.tosa_cases_only:
            return (yield)
        gc.disable()
        try:
            self._read_in_workers()
            return (yield)
        finally:
            gc.freeze()
            gc.enable()

    def _read_in_workers(self) -> None:
        """Have the run's workers expand a large suite, if there are to be several of them."""
        workers, manifests = self.early_workers, worth_reading_ahead(self.catalog, self.tests)
        if workers and manifests and (count := count_workers(self.catalog, self.run_options)) > 1:
            workers += [Worker() for _ in range(count - len(workers))]
            read_ahead(self.catalog, manifests, workers)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Add our tests after all that pytest finds."""
        report = yield
        if isinstance(collector, pytest.Directory):
            # A conftest's fixtures are visible only below the first node made for its folder.
            self._folders.setdefault(collector.path, collector)
        if collector is collector.session and report.passed and self.tests:
            ours = AllCases.from_parent(
                collector,
                path=collector.path,
                nodeid="cases",
                catalog=self.catalog,
                tests=self.tests,
                folders=self._folders,
            )
            report.result.append(ours)
        return report


def _is_surely_a_test(path: Path) -> bool:
    """Say whether a path is one of Arm's folders, or a YAML file with the key `cases`."""
    if path.is_dir() or path.suffix.lower() not in MANIFESTS:
        return path.is_dir()
    key = rb"(?m)(^\W{0,3}|[{,] *\W?)cases\W? *:"
    # A broken link is kept, to be reported. Without its zero bytes, UTF-16 reads as ASCII.
    return not path.exists() or bool(re.search(key, path.read_bytes().replace(b"\0", b"")))
