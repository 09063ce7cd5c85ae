"""The hooks that have the engine plan the collected cases, and that give each item its result."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any

import pytest

from tosa_harness.engine.execution import Execution, execute, open_pool, unrun_result
from tosa_harness.engine.planning import Plan, PlannedCase, plan_pairs
from tosa_harness.engine.pool import Pool
from tosa_harness.engine.result import Result
from tosa_harness.pytest_hooks import modes, reports
from tosa_harness.pytest_hooks.collection import Collection, as_usage_error
from tosa_harness.pytest_hooks.nodes import RUN_CASE, CaseItem
from tosa_harness.pytest_hooks.recorder import WORKER_OUTPUT, Recorder, RunScope


class Driver:
    """Connects pytest's run of its items with the engine's execution of a plan.

    In a worker of xdist's there is no `recorder`: the results travel to the controller's.
    """

    _plan: Plan
    _pool: Pool

    def __init__(self, collection: Collection, recorder: Recorder | None) -> None:
        self._collection, self._recorder = collection, recorder
        self._config, self._early_workers = collection.config, collection.early_workers
        self._planned: dict[pytest.Item, PlannedCase] = {}
        self._execution: Execution | None = None
        """Runs the current item, and perhaps later ones."""
        self._reports_directly = False
        self._short_lived_fixtures: set[str] = set()
        self._timed_item: pytest.Item | None = None
        self._config.stash[RUN_CASE] = self._run_case

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        """Plan the cases that are left when `--last-failed`, `-k` and the like have chosen."""
        yield
        ours = [item for item in items if isinstance(item, CaseItem)]
        goes_on = self._config.option.continue_on_collection_errors or not self._recorder
        if (session.testsfailed and not goes_on) or (self._collection.has_paths and not ours):
            return
        with as_usage_error():
            catalog, options = self._collection.catalog, self._collection.run_options
            pairs = [item.pair for item in ours]
            self._plan = plan_pairs(catalog, pairs, options, self._collection.shard_group)
            if not ours:
                return
            self._start(ours)
        dropped = dict.fromkeys(item for item in ours if item not in self._planned)
        if dropped:
            # Our summary counts these cases, and pytest's word for them would be a second name.
            if not self._config.option.tosa_cases_only:
                self._config.hook.pytest_deselected(items=list(dropped))
            items[:] = [item for item in items if item not in dropped]

    def _start(self, items: Sequence[CaseItem]) -> None:
        """Open the pool and the output files, and find the items that pytest is to run."""
        plan, recorder = self._plan, self._recorder
        self._pool = open_pool(plan, recorder.notify if recorder else print, self._early_workers)
        self._config.add_cleanup(self._pool.close)
        markers = {marker for item in items for marker in item.pair.case.markers}
        self._reports_directly = modes.can_report_directly(self._config, markers)
        to_run = plan.cases
        if recorder:
            recorder.begin(RunScope.of(plan))
        else:
            output: dict[str, Any] = self._config.workeroutput  # type: ignore[attr-defined]
            output[WORKER_OUTPUT] = RunScope.of(plan)._asdict()
        if recorder and not self._config.getoption("lf", False):
            # Excluded cases are recorded here, since to pytest a skipped item costs as much as one
            # that runs. But `--last-failed` forgets a failure only when it sees it skipped.
            to_run = [one for one in plan.cases if not one.excluded]
            for result in execute(plan.only(one for one in plan.cases if one.excluded), self._pool):
                recorder.record(result)
        by_pair = {(id(item.pair.case), item.pair.target): item for item in items}
        self._planned = {by_pair[id(one.case), one.target]: one for one in to_run}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        """Report a case directly where `modes.py` allows it. Otherwise leave it to pytest."""
        if not self._reports_directly or not isinstance(item, CaseItem):
            return None
        hook = self._config.hook
        hook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        hook.pytest_runtest_logreport(report=reports.direct_report(item, self._run_case(item)))
        if self._config.getoption("xmlpath", None):  # JUnit ends a test at its teardown's report
            closing = pytest.TestReport(item.nodeid, item.location, {}, "passed", None, "teardown")
            hook.pytest_runtest_logreport(report=closing)
        hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def _run_case(self, item: CaseItem) -> Result:
        planned = self._planned[item]
        if self._execution is None or self._execution.next_case is None:
            cases = [planned, *(self._planned[later] for later in self._items_to_run_ahead(item))]
            self._execution = execute(self._plan.only(cases), self._pool)
        # A rerun of a failure comes out of turn, and so gets an execution of its own.
        is_next = self._execution.next_case is planned
        execution = self._execution if is_next else execute(self._plan.only([planned]), self._pool)
        try:
            with as_usage_error():  # an entry of the `xfail` list may be faulty
                return next(execution)
        except (Exception, pytest.fail.Exception):
            # pytest-timeout has struck, say, and pytest will go on. The backend must be stopped.
            execution.close()
            self._execution.close()
            raise

    def _items_to_run_ahead(self, item: CaseItem) -> list[pytest.Item]:
        """Return the items after this one that can start now, with no one able to tell."""
        if modes.is_xdist_worker(self._config):  # it does not know which items it will be given
            return []
        if self._reports_directly:
            return [later for later in _items_after(item) if later in self._planned]
        fixtures = getattr(item, "fixturenames", ())
        if (
            item is self._timed_item
            or not self._plan.workers
            or not self._short_lived_fixtures.isdisjoint(fixtures)
            or modes.has_marker_that_acts(item)
            or modes.has_hooks_around_tests(self._config)
        ):
            return []

        def is_like_this_item(later: pytest.Item) -> bool:
            return (
                later in self._planned
                and getattr(later, "fixturenames", ()) == fixtures
                and not modes.has_marker_that_acts(later)
            )

        return list(takewhile(is_like_this_item, _items_after(item)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> None:
        """Note the fixtures that are set up anew for later cases, which must wait for that."""
        if fixturedef.scope != "session":
            self._short_lived_fixtures.add(fixturedef.argname)

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self, item: pytest.Item) -> None:
        """Hear from pytest-timeout that an item has a limit, which must cover its case alone."""
        self._timed_item = item

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Put a result on the report that decides a case, also if pytest never let the case run."""
        report = yield
        is_deciding = call.when == "call" or (call.when == "setup" and not report.passed)
        if isinstance(item, CaseItem) and is_deciding:
            result, item.result = item.result, None
            if result:
                report.duration = result.seconds  # not the wait for a worker that ran ahead
                result = reports.as_pytest_judged(result, report, raised=call.excinfo is not None)
            reports.attach(report, result or self._result_from_pytest(item, call, report))
        return report

    def _result_from_pytest(
        self, item: CaseItem, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> Result:
        """Return the result of a case that pytest skipped, failed in its setup, or cut short."""
        error = call.excinfo
        cause = error.exconly() if error else "a plug-in kept the case from running"
        if not report.failed:
            result = unrun_result(self._plan, self._planned[item], "excluded", cause)
            return replace(result, reason=cause)
        is_timeout = item is self._timed_item and error and error.type is pytest.fail.Exception
        status = "timeout" if is_timeout else "error"
        message = f"in pytest's {call.when} of the test: {cause}"
        return unrun_result(self._plan, self._planned[item], status, message)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """After Ctrl-C, record the results that workers had finished ahead of pytest."""
        if self._recorder and self._execution and session.exitstatus == pytest.ExitCode.INTERRUPTED:
            for result in self._execution.close():
                self._recorder.record(result)


def _items_after(item: pytest.Item) -> Iterator[pytest.Item]:
    items = item.session.items
    return islice(items, items.index(item) + 1, None)
