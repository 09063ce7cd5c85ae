"""The hooks that collect cases and run them."""

from __future__ import annotations

import gc
import re
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pytest

from tosa_harness.case import BadInput
from tosa_harness.pytest_hooks.nodes import CaseFile, CaseFolders, CaseItem
from tosa_harness.pytest_hooks.recorder import Recorder
from tosa_harness.report.terminal import failure_text
from tosa_harness.run.result import Result
from tosa_harness.run.worker import Worker
from tosa_harness.suite.files import ARM_DESCRIPTION, MANIFESTS, is_test_file, tests_in

if TYPE_CHECKING:
    from tosa_harness.run.selection import Selection
    from tosa_harness.run.session import Run


class Driver:
    def __init__(self, config: pytest.Config, recorder: Recorder | None) -> None:
        self.config, self.option, self.recorder = config, config.option, recorder
        self.paths_given = config.args_source == pytest.Config.ArgsSource.ARGS
        self.only_cases = bool(
            self.option.tosa_cases_only or self.option.tosa_targets or self.option.tosa_backends
        )
        self.spare: list[Worker] = []
        self.had_cases = False
        if self.only_cases and self._runs_cases and self.option.tosa_jobs != 0:
            self.spare = [Worker() for _ in range(self.option.tosa_jobs or 1)]

    @property
    def _runs_cases(self) -> bool:
        is_controller = self.recorder is not None and getattr(self.option, "dist", "no") != "no"
        return not self.option.collectonly and not is_controller

    @cached_property
    def selection(self) -> Selection:
        from tosa_harness.run.selection import Selection

        try:
            return replace(Selection.of(self.option), paths_given=self.paths_given)
        except BadInput as error:
            raise pytest.UsageError(str(error)) from None

    @cached_property
    def run(self) -> Run:
        from tosa_harness.run.session import Run

        command = "tosa-harness run" if self.option.tosa_cases_only else "pytest"
        words = list(map(str, self.config.invocation_params.args))
        notify = self.recorder.notify if self.recorder else print
        return Run(self.option, self.selection, self._workers, notify, command, words)

    def _workers(self) -> Sequence[Worker]:
        cases = sum(self.selection.collected.values())
        count = self.selection.workers(self.option.tosa_jobs, most=1 + cases // 16)
        if self.recorder is None or not self._runs_cases:
            count = min(count, 1)  # xdist hands out one item at a time
        self.spare += [Worker() for _ in range(count - len(self.spare))]
        taken, self.spare = self.spare[:count], self.spare[count:]
        return taken

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        self.selection  # noqa: B018 - here a faulty BUILD.yaml is no traceback
        if self.only_cases and not self.paths_given:
            self.config.args = []
        elif self.only_cases:
            self.config.args = [path for word in self.config.args for path in self._paths(word)]

    def _paths(self, word: str) -> list[str]:
        where, colons, case = word.partition("::")
        if Path(where).exists():
            return [word]
        try:
            return [f"{path}{colons}{case}" for path in self.selection.named(where)]
        except BadInput as error:
            raise pytest.UsageError(str(error)) from None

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

    def pytest_collect_directory(
        self, path: Path, parent: pytest.Collector
    ) -> pytest.Collector | None:
        if not self.paths_given or not parent.session.isinitpath(path):
            return None
        if not self.only_cases and not (path / ARM_DESCRIPTION).is_file():
            return None
        return CaseFolders.from_parent(parent, path=path, selection=self.selection)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Add our tests beside the Python ones, by a walk that skips no part of a suite.

        Suites are no arguments, or pytest would load each `conftest.py` on the way to them.
        """
        report = yield
        if self.paths_given:
            is_folder = isinstance(collector, pytest.Dir | pytest.Package)
            wanted, find = is_folder and collector.session.isinitpath(collector.path), self._ours
        else:
            wanted, find = collector is collector.session, self._in_suites
        if wanted and report.passed:
            folders = CaseFolders.from_parent(
                collector, path=collector.path, selection=self.selection, find=find
            )
            report.result.append(folders)
        return report

    def _in_suites(self, folder: Path) -> list[Path]:
        return list(dict.fromkeys(t for suite in self.selection.suites for t in tests_in(suite)))

    def _ours(self, folder: Path) -> list[Path]:
        """Where another project's files may lie too, take only those that are surely tests."""
        real, suites = self.selection.spelt(folder), self.selection.suites
        has_python = (next(folder.rglob(p), None) for p in self.config.getini("python_files"))
        if any(map(real.is_relative_to, suites)) or not any(has_python):
            return tests_in(folder)
        inner = [folder / s.relative_to(real) for s in suites if s.is_relative_to(real)]
        found = [path for suite in inner for path in tests_in(suite)]
        found += filter(_has_cases, tests_in(folder))
        # pytest drops an argument that lies below another.
        named = (Path(word.partition("::")[0]).absolute() for word in self.config.args)
        found += (path for path in named if folder in path.parents and is_test_file(path.name))
        return list(dict.fromkeys(found))

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> CaseFile | None:
        named = self.paths_given and parent.session.isinitpath(file_path)
        if not named or not is_test_file(file_path.name):
            return None
        return CaseFile.from_parent(parent, path=file_path, selection=self.selection)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Apply the lists and the shard, now that `-k`, `--lf` and the like have chosen."""
        items = session.items
        ours = [item for item in items if isinstance(item, CaseItem)]
        if session.testsfailed or (self.paths_given and not ours):
            return
        self.had_cases = bool(ours)
        try:
            self.run.enforce_lists()
            excluded = [self.run.excluded(item.case, item.target) for item in ours]
            self.selection.setups()  # options are checked here, where a fault is no traceback
        except BadInput as error:
            raise pytest.UsageError(str(error)) from None
        pairs = [(item.case, item.target) for item in ours]
        in_shard = self.run.in_shard(pairs, [result is None for result in excluded])
        self.run.total = sum(in_shard)
        dropped = set()
        for item, result, wanted in zip(ours, excluded, in_shard, strict=True):
            if wanted and result and self.recorder:
                # Written directly: to pytest, a skipped item costs as much as one that runs.
                self.recorder.record(self.run.finish(result, item.case, item.target))
            elif wanted and result:
                item.result = Future()
                item.result.set_result(result)
            if not wanted or (result and self.recorder):
                dropped.add(item)
        if dropped:
            self.config.hook.pytest_deselected(items=[item for item in ours if item in dropped])
            items[:] = [item for item in items if item not in dropped]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if self.had_cases and self.recorder and self._runs_cases and self.run.pool.slots:
            self._submit([item for item in session.items if isinstance(item, CaseItem)])

    def _submit(self, items: Sequence[CaseItem]) -> None:
        futures = self.run.pool.submit((item.case, item.target.name) for item in items)
        for item, future in zip(items, futures, strict=True):
            item.result = future

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        """Report a case directly: it has no fixtures to set up, and no output to capture."""
        if not isinstance(item, CaseItem):
            return None
        hook = self.config.hook
        hook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        if item.result is None:
            self._submit([item])
        assert item.result is not None
        result = self.run.finish(item.result.result(), item.case, item.target)
        item.result = None
        hook.pytest_runtest_logreport(report=_report(item, result))
        if self.recorder is None or getattr(
            self.option, "xmlpath", None
        ):  # it is on this report that they close a test
            closing = pytest.TestReport(item.nodeid, item.location, {}, "passed", None, "teardown")
            hook.pytest_runtest_logreport(report=closing)
        hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self.had_cases:
            return
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK  # all are excluded, or in other shards
        if self.recorder and session.exitstatus == pytest.ExitCode.INTERRUPTED:
            for item in session.items:
                if isinstance(item, CaseItem) and item.result and item.result.done():
                    self.recorder.record(
                        self.run.finish(item.result.result(), item.case, item.target)
                    )

    def pytest_unconfigure(self) -> None:
        if "run" in vars(self) and "pool" in vars(self.run):
            self.run.pool.close()
        for worker in self.spare:
            worker.close()


def _has_cases(path: Path) -> bool:
    if path.is_dir() or path.suffix.lower() not in MANIFESTS:
        return path.is_dir()
    return not path.exists() or bool(re.search(rb"(?m)^\W{0,3}cases *:", path.read_bytes()))


def _report(item: CaseItem, result: Result) -> pytest.TestReport:
    outcome: Literal["passed", "failed", "skipped"] = "passed"
    text: Any = None
    extra: dict[str, Any] = {"tosa_result": vars(result)}
    if not result.is_green:
        outcome, text = "failed", failure_text(result)
    elif result.status == "xfail":
        outcome, text, extra["wasxfail"] = "skipped", failure_text(result), result.reason
    elif result.status == "excluded":
        outcome, text = "skipped", (result.file, result.line or 0, result.reason)
    return pytest.TestReport(
        item.nodeid,
        item.location,
        {"tosa": 1},
        outcome,
        text,
        "call",
        duration=result.seconds,
        **extra,
    )
