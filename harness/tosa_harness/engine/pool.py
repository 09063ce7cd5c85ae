"""Spreading cases over worker processes, so that a crash or a hang costs one case.

Each worker is driven by a thread of the parent, which takes batches from a shared queue. When a
worker is lost, its thread makes a result for the case that was running, starts a new worker, and
goes on with the rest of the batch. `in_process.py` has the alternative with no workers.
A case is one graph with its data, and a target is a backend with its settings. The `Step`s of
`progress.py` say what a worker was doing when it was lost.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue
from typing import Protocol

from tosa_harness.case import Case
from tosa_harness.causes.diagnostics import Symptom, cause_of_symptom, complaint_in
from tosa_harness.causes.parts import FixedCase, own_nodes, small_parts
from tosa_harness.engine.batching import MOST_CASES
from tosa_harness.engine.describing import bare_result, not_run, with_cause, with_note
from tosa_harness.engine.hangs import HangDetector
from tosa_harness.engine.loading import trial_for
from tosa_harness.engine.progress import Started, Step, oracle_timeout_text
from tosa_harness.engine.result import Result
from tosa_harness.engine.runner import LARGEST_BATCH, Batch, jobs_of
from tosa_harness.engine.settings import Settings
from tosa_harness.engine.worker import Judged, Worker, WorkerLost
from tosa_harness.targets.selectors import outline_of


class PendingResult(Protocol):
    """The part of `concurrent.futures.Future` that callers of a pool use."""

    def result(self) -> Result: ...

    def done(self) -> bool: ...


class Pool(Protocol):
    """Somewhere to run cases. Backends stay started from one `submit` to the next."""

    def start(self, target: str) -> Started:
        """Start a target's backend if need be, and return its device or why it cannot start."""

    def submit(self, pairs: Iterable[tuple[Case, str]]) -> Sequence[PendingResult]:
        """Queue cases, each with a target's name. Ask for the results in the same order.

        Neighbours that have the same case share its data and oracle values.
        """

    def close(self) -> None:
        """Drop whatever is queued, and end what is running. The pool can still be used after."""


@dataclass(frozen=True, eq=False)
class _Task:
    case: Case
    target: str
    is_planned: bool = True
    """False for a case that is run only to learn more about another one's failure."""
    result: Future[Result] = field(default_factory=Future)


@dataclass(frozen=True)
class _Work:
    """What a thread takes from the queue: tasks to run, or backends to start."""

    tasks: Sequence[_Task] = ()
    start: Sequence[str] = ()
    share: int = 0
    """How many tasks each worker would have, if those submitted with these were divided evenly."""
    finished: Future[None] = field(default_factory=Future)


@dataclass(frozen=True)
class _GivenUp:
    """The status and message of every case of a target that is not worth trying any more."""

    status: str
    message: str


class WorkerPool:
    """A `Pool` of worker processes, which are started as they are needed."""

    def __init__(
        self,
        settings: Settings,
        size: int,
        notify: Callable[[str], None],
        early_workers: Sequence[Worker] = (),
    ) -> None:
        """`notify` gets each line that a backend prints while it starts.

        The pool takes over `early_workers`, which the caller started ahead of time.
        """
        self.settings, self.notify = settings, notify
        self.started: dict[str, Started] = {}
        self.given_up: dict[str, _GivenUp] = {}
        self.hangs = HangDetector()
        self._size, self._unused_workers = size, list(early_workers)
        self._queue: SimpleQueue[_Work | None] = SimpleQueue()
        self._threads: list[_WorkerThread] = []

    def start(self, target: str) -> Started:
        if target not in self.started and target not in self.given_up:
            self._queue.put(work := _Work(start=[target]))
            self._ensure_threads(1)
            work.finished.result()
        return self.started.get(target) or Started(target, "", self.given_up[target].message)

    def submit(self, pairs: Iterable[tuple[Case, str]]) -> Sequence[PendingResult]:
        tasks = [_Task(case, target) for case, target in pairs]
        # A job is one case with all its targets, and a task is one case on one target.
        sizes = [len(job.targets) for job in jobs_of((task.case, task.target) for task in tasks)]
        share = -(-len(tasks) // self._size)
        next_job = next_task = 0
        while left := len(sizes) - next_job:
            # Batches shrink towards the end, so that no worker is left with all the rest. Each is
            # about half of one worker's share of what is left, or all of it for a single worker.
            jobs = min(LARGEST_BATCH, -(-left // (2 * self._size - 1)))
            count = sum(sizes[next_job : next_job + jobs])
            self._queue.put(_Work(tasks[next_task : next_task + count], share=share))
            next_job, next_task = next_job + jobs, next_task + count
        self._ensure_threads(len(sizes))
        return [task.result for task in tasks]

    def close(self) -> None:
        for thread in self._threads:
            thread.interrupt()
            self._queue.put(None)
        for thread in self._threads:
            thread.finish()
        for worker in self._unused_workers:
            worker.close()
        self._queue, self._threads, self._unused_workers = SimpleQueue(), [], []

    def _ensure_threads(self, wanted: int) -> None:
        while len(self._threads) < min(wanted, self._size):
            worker = self._unused_workers.pop(0) if self._unused_workers else Worker()
            self._threads.append(_WorkerThread(self, self._queue, worker))


class _WorkerThread:
    """Keeps one worker busy, and replaces it when it is lost."""

    def __init__(self, pool: WorkerPool, queue: SimpleQueue[_Work | None], worker: Worker) -> None:
        self._pool, self._queue, self._worker = pool, queue, worker
        self._is_interrupted = False
        self._judged: Result | None = None
        """The running case's result, if only the collection of its details is outstanding."""
        self._printed = ""
        """What the running case printed before it was judged."""
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def interrupt(self) -> None:
        self._is_interrupted = True
        self._worker.kill()

    def finish(self) -> None:
        """After `interrupt`, wait for the thread to end."""
        while self._thread.is_alive():
            self._worker.kill()  # it may have started another worker meanwhile
            self._thread.join(0.05)
        self._worker.close()

    def _work(self) -> None:
        while (work := self._queue.get()) is not None and not self._is_interrupted:
            try:
                work = self._enlarged(work)
                self._run(work.tasks, Batch([], work.start, self._pool.hangs.not_worth_preparing()))
                work.finished.set_result(None)
            except Exception as error:  # a fault of ours, to be raised in whoever waits
                work.finished.set_exception(error)
                for task in work.tasks:
                    if not task.result.done() and not self._is_interrupted:
                        task.result.set_exception(error)

    def _enlarged(self, work: _Work) -> _Work:
        """Add later work from the queue if a backend takes batches, as it starts anew for each."""
        targets, started = list(dict.fromkeys(t.target for t in work.tasks)), self._pool.started
        if unknown := [target for target in targets if target not in started]:
            self._run([], Batch([], unknown))
        if not any(started[target].takes_batches for target in targets if target in started):
            return work
        tasks = list(work.tasks)
        with suppress(Empty):
            while len(tasks) < min(work.share, MOST_CASES - LARGEST_BATCH):
                if not (later := self._queue.get_nowait()) or not later.tasks:
                    self._queue.put(later)
                    break
                tasks += later.tasks
        return replace(work, tasks=tasks)

    def _run(self, tasks: Sequence[_Task], batch: Batch, detect_hangs: bool = True) -> None:
        """Give each task its result, through as many workers as that takes.

        `batch` says how to run them. Its jobs are filled in from the tasks that are left.
        """
        waiting, given_up = deque(tasks), self._pool.given_up
        while not self._is_interrupted:
            for task in [task for task in waiting if task.target in given_up]:
                waiting.remove(task)
                reason = given_up[task.target]
                self._fail(task, reason.status, reason.message)
            start = [target for target in batch.start if target not in given_up]
            if not waiting and not start:
                return
            jobs = jobs_of((task.case, task.target) for task in waiting)
            try:
                return self._exchange(replace(batch, jobs=jobs, start=start), waiting)
            except WorkerLost as lost:
                if self._is_interrupted:
                    return
                lost_worker, self._worker = self._worker, Worker()
                lost_worker.close()
                if lost.step == Step.BATCH:
                    return self._run_in_halves(list(waiting), batch, detect_hangs)
                self._account_for(lost, waiting, lost_worker.has_answered)
                if lost.step == Step.RUN and detect_hangs:
                    self._check_for_hangs(self._target_of(lost))
                if lost.step == Step.PREPARE and not lost.death:
                    self._pool.hangs.note_hang_in_prepare(self._target_of(lost))
                if lost.step > Step.START:  # preparing is done, or is what killed the worker
                    batch = replace(batch, unprepared=list(self._pool.settings.setups))

    def _run_in_halves(self, tasks: Sequence[_Task], batch: Batch, detect_hangs: bool) -> None:
        """Close in on the case that cost a worker in a batch of runs, and run that one alone."""
        self._judged, self._printed = None, ""
        middle = len(tasks) // 2
        for half in filter(None, (tasks[:middle], tasks[middle:])):
            self._run(half, replace(batch, gathers_runs=len(half) > 1), detect_hangs)

    def _exchange(self, batch: Batch, waiting: deque[_Task]) -> None:
        """Send a batch, and hand each result that comes back to the first waiting task."""
        if not self._worker.has_settings:
            self._worker.send(self._pool.settings)
            self._worker.has_settings = True
        self._worker.send(batch)
        while True:
            message, printed = self._worker.receive()
            if isinstance(message, Result):
                self._settle(waiting.popleft(), message, printed)
            elif isinstance(message, Judged):
                self._judged, self._printed = message.result, f"{self._printed}\n{printed}"
            elif isinstance(message, Started):
                self._pool.started[message.target] = message
                for line in printed.splitlines():
                    self._pool.notify(line)
            else:
                return

    def _settle(self, task: _Task, result: Result, printed: str) -> None:
        printed = f"{self._printed}\n{printed}".strip()
        self._judged, self._printed = None, ""
        if printed and not result.is_green:
            result = with_note(result, f"the backend printed:\n{printed}")
        if task.is_planned:
            self._pool.hangs.note(result)
        task.result.set_result(result)

    def _target_of(self, lost: WorkerLost) -> str:
        return list(self._pool.settings.setups)[lost.target_index]

    def _account_for(self, lost: WorkerLost, waiting: deque[_Task], had_answered: bool) -> None:
        """Fail the case or the target that a lost worker was busy with.

        `lost.death` is empty if it ran out of time. `had_answered` says whether it ever sent a
        message. The case that it was running, if any, is the first of `waiting`.
        """
        output = f"\n\nits last output:\n{lost.output}" if lost.output else ""
        status = "crash" if lost.death else "timeout"
        if lost.step == Step.START or (lost.step == Step.RECEIVE and not had_answered):
            text = f"its process {lost.death} while starting"
            if not lost.death:
                text = f"it did not start within {lost.seconds:g} s; --start-timeout allows more"
            # A worker that cannot even read its first batch is of no use to any target.
            every = self._pool.settings.setups
            targets = [self._target_of(lost)] if lost.step == Step.START else every
            self._pool.given_up |= dict.fromkeys(targets, _GivenUp(status, text + output))
        elif lost.step in (Step.RECEIVE, Step.PREPARE) or not waiting:
            return  # no case had begun
        elif self._judged:  # the case had failed already, and keeps that status
            note = f"Explaining it, or collecting its code and tensors, ended in a {status}."
            self._settle(waiting.popleft(), with_note(self._judged, note), lost.output)
        elif lost.death:
            text = f"the backend's process {lost.death}"
            symptom = Symptom("crash", "it crashes", f"{lost.death} {complaint_in(lost.output)}")
            self._fail(waiting.popleft(), status, text + output, symptom)
        elif lost.step == Step.RUN:
            text = f"the backend gave no answer within {lost.seconds:g} s"
            self._fail(waiting.popleft(), status, text + output, Symptom("timeout", text))
        else:  # the harness's own work ran out of time, which is no fault of the backend's
            case, text = waiting[0].case, oracle_timeout_text(lost.seconds)
            while waiting and waiting[0].case is case:  # the oracle is the same for each target
                self._fail(waiting.popleft(), "error", text)

    def _run_aside(self, case: Case, target: str) -> Result:
        """Run a case that is not in the plan. Raise `TimeoutError` if the pool is closed first."""
        task = _Task(case, target, is_planned=False)
        batch = Batch([], unprepared=[target], keep_failures=False, gathers_runs=False)
        self._run([task], batch, detect_hangs=False)
        return task.result.result(timeout=0)

    def _check_for_hangs(self, target: str) -> None:
        with suppress(TimeoutError):
            if reason := self._pool.hangs.diagnose(target, lambda c: self._run_aside(c, target)):
                self._pool.given_up[target] = _GivenUp("timeout", reason)

    def _fail(self, task: _Task, status: str, message: str, symptom: Symptom | None = None) -> None:
        """Give a task the result that no worker lived to make.

        There is a `symptom` only if the backend was at work on this very case.
        """
        setup, started = self._pool.settings.setups[task.target], self._pool.started
        graph = outline_of(task.case)
        result = replace(
            bare_result(task.case, setup, graph, status),
            device=started[task.target].device if task.target in started else "",
            message=message,
            reached=symptom is not None,
            ran=symptom is not None,
        )
        if symptom is None or graph is None:
            result = not_run(result)
        else:
            # A case that is run aside is a single op or a pair, and is to blame as a whole.
            blamed = own_nodes(graph) if task.is_planned else graph.nodes
            result = with_cause(result, cause_of_symptom(symptom, graph, blamed))
            if task.is_planned and sum(1 for _ in graph.walk()) > 1:
                result = self._narrowed(task, result)
        self._settle(task, result, printed="")

    def _narrowed(self, task: _Task, result: Result) -> Result:
        """Give a crash or time-out the cause of the first op or pair that does the same alone."""
        case, setup = task.case, self._pool.settings.setups[task.target]
        with suppress(Exception):  # the result stands, with the cause that it has
            trial = trial_for(case, setup)
            for part in small_parts(trial):
                if setup.interface.unfit_key(part.graph):
                    continue
                fixed = FixedCase(test=case.test, name=case.name, path=case.path, fixed=part)
                again = self._run_aside(fixed, task.target)
                if again.status == result.status and again.reached:
                    return result.changed(cause=again.cause, why=again.why)
        return result
