"""The hooks of xdist's controller, which collects nothing and hears only what its workers tell."""

from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from tosa_harness.case import BadInput
from tosa_harness.engine.runner import blank_result
from tosa_harness.pytest_hooks.driver import HAD_CASES, Driver
from tosa_harness.pytest_hooks.nodes import id_of
from tosa_harness.pytest_hooks.recorder import Recorder
from tosa_harness.targets.selectors import outline_of


class Controller:
    def __init__(self, driver: Driver, recorder: Recorder) -> None:
        self.driver, self.recorder = driver, recorder
        self.collected = self.finished = 0
        self.is_broken = False

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.collected = len(ids)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.driver.had_cases |= getattr(node, "workeroutput", {}).get(HAD_CASES, False)

    def pytest_runtest_logfinish(self) -> None:
        self.finished += 1

    def pytest_internalerror(self) -> None:
        self.is_broken = True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        """xdist ends green where it loses a worker between tests and does not replace it."""
        done = yield
        is_short = self.is_broken or self.finished < self.collected
        if is_short and not session.testsfailed:
            raise session.Interrupted(f"a worker was lost, after {self.finished} tests")
        return done

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any) -> None:
        """Give a result to the case that took a whole worker or host with it."""
        run, config = self.driver.run, self.driver.config
        prefix, _, name = crashitem.partition("::")
        paths = (path for path in self.driver.collection.wanted if id_of(path, config) == prefix)
        run.total = self.recorder.total or self.collected
        with suppress(BadInput):
            for case in (case for path in paths for case in run.selection.cases(path)):
                for target in run.selection.targets:
                    if name == f"{case.name}[{target.name}]":
                        setup = run.settings.setups[target.name]
                        result = blank_result(case, setup, outline_of(case), "crash")
                        result.message, result.reached = str(report.longrepr), False
                        report.tosa_result = vars(run.finish(result, case, target))
