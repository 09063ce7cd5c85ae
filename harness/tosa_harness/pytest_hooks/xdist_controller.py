"""The hooks for the controller of a pytest-xdist run.

The controller collects and plans nothing. It knows only what its workers tell it, so these hooks
make sure that a worker which is lost cannot leave the run green, or a case without a result.
"""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pytest

from tosa_harness.case import BadInput
from tosa_harness.engine.execution import unrun_result
from tosa_harness.engine.planning import PlannedCase, empty_plan
from tosa_harness.pytest_hooks import reports
from tosa_harness.pytest_hooks.collection import Collection
from tosa_harness.pytest_hooks.nodes import file_id_of
from tosa_harness.pytest_hooks.recorder import WORKER_OUTPUT, Recorder, RunScope


class Controller:
    """Counts the tests that xdist's workers collect and finish, and passes their news on."""

    def __init__(self, collection: Collection, recorder: Recorder) -> None:
        self._collection, self._recorder = collection, recorder
        self._collected = self._finished = 0
        self._had_internal_error = False

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self._collected = len(ids)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if scope := getattr(node, "workeroutput", {}).get(WORKER_OUTPUT):
            self._recorder.begin(RunScope(**scope))

    def pytest_runtest_logfinish(self) -> None:
        self._finished += 1

    def pytest_internalerror(self) -> None:
        self._had_internal_error = True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        """Fail where xdist would end green: it lost a worker between tests and replaced none."""
        done = yield
        is_short = self._had_internal_error or self._finished < self._collected
        if is_short and not session.testsfailed:
            raise session.Interrupted(f"a worker was lost, after {self._finished} tests")
        return done

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport) -> None:
        """Give a result to the case that took a whole worker or host with it."""
        collection, catalog = self._collection, self._collection.catalog
        file_id, _, name = crashitem.partition("::")
        paths = (one for one in collection.tests if file_id_of(one, collection.config) == file_id)
        pairs = (pair for path in paths for pair in catalog.pairs_in(path, None))
        with suppress(BadInput):
            if pair := next((pair for pair in pairs if pair.name == name), None):
                plan = replace(empty_plan(catalog, collection.run_options), total=self._collected)
                result = unrun_result(plan, PlannedCase(*pair), "crash", str(report.longrepr))
                if other := self._recorder.latest:  # only the workers know the whole run
                    result = replace(
                        result,
                        total=other.total,
                        selection=other.selection,
                        filled_shards=other.filled_shards,
                        shard_group=other.shard_group,
                    )
                reports.attach(report, result)
