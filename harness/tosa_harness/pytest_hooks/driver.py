"""The hooks that apply the targets' lists to the collected cases, and run the rest."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from concurrent.futures import Future
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import pytest

from tosa_harness.engine.result import Result
from tosa_harness.engine.worker import Worker
from tosa_harness.pytest_hooks.collection import Collection, as_usage_error
from tosa_harness.pytest_hooks.nodes import CaseItem
from tosa_harness.pytest_hooks.recorder import Recorder
from tosa_harness.report.terminal import failure_text

if TYPE_CHECKING:
    from tosa_harness.engine.session import Run

HAD_CASES = "tosa_had_cases"


class Driver:
    """Has no `recorder` in a worker of xdist's, which is handed one item at a time."""

    def __init__(self, collection: Collection, recorder: Recorder | None) -> None:
        self.collection, self.recorder = collection, recorder
        self.config, self.option = collection.config, collection.config.option
        self.is_controller = bool(
            recorder and getattr(self.option, "dist", "no") != "no" and self.option.tx
        )
        self.runs_all = bool(recorder and not self.is_controller and not self.option.collectonly)
        self.had_cases = False
        self.spare: list[Worker] = []
        jobs = 1 if self.option.tosa_jobs is None else self.option.tosa_jobs
        if collection.only_cases and not self.is_controller and not self.option.collectonly:
            self.spare = [Worker() for _ in range(jobs if self.runs_all else min(jobs, 1))]

    @cached_property
    def run(self) -> Run:
        from tosa_harness.engine.session import Run

        command = "tosa-harness run" if self.option.tosa_cases_only else "pytest"
        words = list(map(str, self.config.invocation_params.args))
        notify = self.recorder.notify if self.recorder else print
        return Run(self.option, self.collection.selection, self._workers, notify, command, words)

    def _workers(self) -> Sequence[Worker]:
        selection = self.collection.selection
        cases = sum(selection.collected.values())
        count = selection.workers(self.option.tosa_jobs, most=1 + cases // 16)
        count = count if self.runs_all else min(count, 1)
        self.spare += [Worker() for _ in range(count - len(self.spare))]
        taken, self.spare = self.spare[:count], self.spare[count:]
        return taken

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        """Come last, when `-k`, `--lf` and the like have chosen."""
        yield
        ours = [item for item in items if isinstance(item, CaseItem)]
        goes_on = self.option.continue_on_collection_errors or not self.recorder
        if (session.testsfailed and not goes_on) or (self.collection.paths_given and not ours):
            return
        self.had_cases = bool(ours)
        if not self.recorder:
            self.config.workeroutput[HAD_CASES] = self.had_cases  # type: ignore[attr-defined]
        with as_usage_error():
            dropped = self._apply_lists(ours)
        if dropped:
            self.config.hook.pytest_deselected(items=[item for item in ours if item in dropped])
            items[:] = [item for item in items if item not in dropped]

    def _apply_lists(self, ours: Sequence[CaseItem]) -> set[CaseItem]:
        """Settle the excluded cases, and return the items that pytest need not hear of again."""
        self.run.check()
        excluded = [self.run.excluded(item.case, item.target) for item in ours]
        pairs = [(item.case, item.target) for item in ours]
        in_shard = self.run.in_shard(pairs, [result is None for result in excluded])
        # A test that cannot be read leaves the results short, which `report` then notices.
        self.run.total = sum(in_shard) + self.collection.selection.unreadable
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
        return dropped

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if self.had_cases and self.runs_all and self.run.pool.slots:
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
        hook.pytest_runtest_logreport(report=_report(item, self._finish(item)))
        if self._must_close:
            closing = pytest.TestReport(item.nodeid, item.location, {}, "passed", None, "teardown")
            hook.pytest_runtest_logreport(report=closing)
        hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @cached_property
    def _must_close(self) -> bool:
        """JUnit, and other people's plug-ins, take a test to end with its teardown's report."""
        return not self.option.tosa_cases_only or bool(getattr(self.option, "xmlpath", None))

    def _finish(self, item: CaseItem) -> Result:
        assert item.result is not None
        result, item.result = item.result.result(), None
        with as_usage_error():
            return self.run.finish(result, item.case, item.target)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self.had_cases:
            return
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK  # all are excluded, or in other shards
        if self.recorder and session.exitstatus == pytest.ExitCode.INTERRUPTED:
            for item in session.items:
                future = item.result if isinstance(item, CaseItem) else None
                if future and future.done() and not future.exception():
                    self.recorder.record(self._finish(item))  # type: ignore[arg-type]

    def pytest_unconfigure(self) -> None:
        if "run" in vars(self) and "pool" in vars(self.run):
            self.run.pool.close()
        for worker in self.spare:
            worker.close()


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
    extra["duration"] = result.seconds
    return pytest.TestReport(
        item.nodeid, item.location, {"tosa": 1}, outcome, text, "call", **extra
    )
