"""The second half of a run: from a `Plan` to its results.

`execute` hands the plan's cases to a pool, and completes each result that comes back: it applies
the target's `xfail` list, and adds the rerun command and the facts about the run as a whole.
A case is one graph with its data. A target is a backend with its settings and its lists, which say
which cases are excluded, and so not run, and which are expected to fail.
"""

import shlex
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from tosa_harness.case import Case, place
from tosa_harness.cases.files import portable
from tosa_harness.engine import artifacts
from tosa_harness.engine.catalog import Catalog
from tosa_harness.engine.describing import bare_result, not_run
from tosa_harness.engine.in_process import InProcessPool
from tosa_harness.engine.planning import Plan, PlannedCase, empty_plan
from tosa_harness.engine.pool import PendingResult, Pool, WorkerPool
from tosa_harness.engine.provenance import STARTED, project_commit
from tosa_harness.engine.result import Result
from tosa_harness.engine.settings import RunOptions
from tosa_harness.engine.text import printable
from tosa_harness.engine.worker import Worker
from tosa_harness.engine.xfails import apply_xfails
from tosa_harness.targets.lists import Excluded, is_beyond_claims, why_excluded
from tosa_harness.targets.selectors import outline_of

Notify = Callable[[str], None]
"""Gets each line that a backend prints while it starts, such as that it is installing a driver."""
RunCases = Callable[[Iterable[tuple[Case, str]]], Iterator[Result]]
"""Runs cases, each on the target of the given name, and yields their results in order."""


def _print_notice(line: str) -> None:
    print(printable(line), file=sys.stderr)


def open_pool(
    plan: Plan, notify: Notify = _print_notice, early_workers: Sequence[Worker] = ()
) -> Pool:
    """Make the pool that a plan asks for. The caller must close it.

    `early_workers` are processes that were started ahead, so that their imports overlap planning.
    """
    if plan.workers:
        return WorkerPool(plan.settings, plan.workers, notify, early_workers)
    for worker in early_workers:
        worker.close()
    return InProcessPool(plan.settings)


def execute(plan: Plan, pool: Pool | None = None) -> "Execution":
    """Run a plan, and return an iterator of one result for each of its cases, in their order.

    To execute several parts of a plan without starting the backends again, pass a pool from
    `open_pool`. A caller that stops early should close the iterator.
    """
    return Execution(plan, pool)


class Execution(Iterator[Result]):
    """The results of a plan that is being executed. Workers run ahead of the reader."""

    def __init__(self, plan: Plan, pool: Pool | None) -> None:
        self._plan, self._owns_pool = plan, pool is None
        self._pool = pool or open_pool(plan)
        self._remaining: deque[tuple[PlannedCase, Excluded | PendingResult]] = deque()
        try:
            exclusions = [(one, self._exclusion(one)) for one in plan.cases]
            pairs = [(one.case, one.target.name) for one, excluded in exclusions if not excluded]
            pending = iter(self._pool.submit(pairs))
        except BaseException:
            self._pool.close()
            raise
        self._remaining.extend((one, excluded or next(pending)) for one, excluded in exclusions)

    def _exclusion(self, planned: PlannedCase) -> Excluded | None:
        """Say why a case is excluded, if it is. Excluding by device needs the backend started."""
        if not planned.depends_on_device:
            return planned.excluded

        def device() -> str:
            return self._pool.start(planned.target.name).device

        return why_excluded(planned.case, planned.target, device, self._plan.selection.run_excluded)

    @property
    def next_case(self) -> PlannedCase | None:
        """The case whose result comes next, if any is left."""
        return self._remaining[0][0] if self._remaining else None

    def __next__(self) -> Result:
        if not self._remaining:
            self.close()
            raise StopIteration
        result = self._result(*self._remaining[0])
        self._remaining.popleft()
        return result

    def close(self) -> list[Result]:
        """Stop running cases. Return the results that were ready and had not been read yet."""
        remaining, self._remaining = self._remaining, deque()
        if remaining or self._owns_pool:
            self._pool.close()
        ready = []
        for planned, source in remaining:
            if not isinstance(source, Excluded) and source.done():
                with suppress(Exception):  # whatever stopped the run is what the user should see
                    ready.append(self._result(planned, source))
        return ready

    def _result(self, planned: PlannedCase, source: Excluded | PendingResult) -> Result:
        """Complete the result of a case that was excluded, or wait for that of one that runs."""
        if isinstance(source, Excluded):
            reason, left_out = source
            result = unrun_result(self._plan, planned, "excluded", reason)
            beyond_claims = is_beyond_claims(planned.target.spec, planned.case)
            return result.changed(reason=reason, left_out=left_out, beyond_claims=beyond_claims)
        result = source.result()
        # A pack brings no code back, so a case with checks on code may only seem to pass.
        is_judged_in_part = self._plan.settings.options.packs and result.unchecked
        if planned.applies_xfails and not (is_judged_in_part and result.is_green):
            result = apply_xfails(result, planned.case, planned.target)
        result = _as_part_of(self._plan, planned, result)
        if not result.is_green and (root := self._plan.settings.options.artifacts):
            # A worker saves a failure's graph and tensors, unless it died or hung on that case.
            if result.status in ("crash", "timeout") and result.ran:
                with suppress(Exception):  # the log is still worth having without them
                    trial = planned.case.trial(result.seed)
                    result = artifacts.save_data(root, result, trial, outcome=None, code={})
            result = artifacts.save_log(root, result)
        return result


def unrun_result(plan: Plan, planned: PlannedCase, status: str, message: str) -> Result:
    """Return the result of a planned case that no backend gave an answer to."""
    setup = plan.settings.setups[planned.target.name]
    result = bare_result(planned.case, setup, outline_of(planned.case), status)
    # It got no further than the first stage. Unless its status lets the run succeed ("green"), as
    # `excluded` does, it is marked as not having reached the backend, so that no xfail excuses it.
    result = result.changed(message=message, stage="compile", reached=result.is_green)
    return _as_part_of(plan, planned, result if result.is_green else not_run(result))


def _as_part_of(plan: Plan, planned: PlannedCase, result: Result) -> Result:
    """Add what only the run as a whole knows, by which `report` checks that shards add up."""
    spec = planned.target.spec
    return result.changed(
        rerun="" if result.status in ("pass", "excluded") else _rerun_command(plan, planned),
        started=STARTED,
        commit=project_commit(),
        shard=str(plan.selection.shard),
        total=plan.total,
        selection=plan.digest,
        filled_shards=plan.filled_shards,
        shard_group=plan.shard_group,
        claims=spec.claims if spec.states_claims else [],
        whole_suite=result.target in plan.whole_suites,
    )


def _rerun_command(plan: Plan, planned: PlannedCase) -> str:
    case, target, options = planned.case, planned.target, plan.settings.options
    # A target that comes from no BUILD.yaml was made up for a bare `--backend`.
    # With `--target`, a case that is beyond the target's claims would be left out.
    needs_backend_flag = target.stands_for_backend and is_beyond_claims(target.spec, case)
    flag = "--backend" if target.source is None or needs_backend_flag else "--target"
    where = place(case.path) if case.path.is_dir() else f"{portable(case.path)}::{case.name}"
    words = [*options.rerun_command, f"{flag}={target.name}", *options.rerun_options, where]
    return shlex.join(words)


@contextmanager
def case_runner(catalog: Catalog, options: RunOptions) -> Iterator[RunCases]:
    """Provide a function that runs any cases on the catalog's targets, for fuzzing and reducing.

    The backends stay started between its calls. No case is excluded, and no failure is expected.
    """
    base = empty_plan(catalog, options)
    targets = {target.name: target for target in catalog.targets}
    with closing(open_pool(base)) as pool:
        yield lambda pairs: execute(
            base.only(PlannedCase(case, targets[name]) for case, name in pairs), pool
        )
