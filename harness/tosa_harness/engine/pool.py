"""Spreading jobs over worker processes, so that a crash or a hang costs one case."""

import threading
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from multiprocessing.connection import wait
from queue import SimpleQueue
from typing import Any

from tosa_harness.case import Case
from tosa_harness.engine.result import Result
from tosa_harness.engine.runner import Job, Runner, Settings, blank_result
from tosa_harness.engine.selection import MOST_DEFAULT_WORKERS, Selection
from tosa_harness.engine.worker import Worker
from tosa_harness.targets.selectors import outline_of

START_TIMEOUT = 900.0
"""Long enough to install a driver."""
_LARGEST_BATCH = 64
_LONGEST_WAIT = 2e6
"""`poll` counts milliseconds in 31 bits."""


@dataclass(frozen=True, eq=False)
class Task:
    case: Case
    target: str
    result: Future[Result]


class _Lost(Exception):
    """A worker died, or stopped answering."""

    def __init__(self, status: str, cause: str) -> None:
        self.status, self.cause = status, cause


class Pool:
    """With no workers, cases run in this process, each when it is submitted."""

    def __init__(
        self, settings: Settings, workers: Sequence[Worker], notify: Callable[[str], None] = print
    ) -> None:
        self.settings, self.notify = settings, notify
        self.devices: dict[str, str] = {}
        self.dead_targets: dict[str, str] = {}
        self.batches: SimpleQueue[list[Task] | None] = SimpleQueue()
        self.slots = [_Slot(self, worker) for worker in workers]
        self.runner = Runner(settings)
        self.closed = False

    def submit(self, pairs: Iterable[tuple[Case, str]]) -> list[Future[Result]]:
        """Queue cases, each with a target. Neighbours that share a case share its oracle values."""
        tasks = [Task(case, target, Future()) for case, target in pairs]
        if not self.slots:
            for task, result in zip(tasks, self.runner.run(_jobs(tasks)), strict=True):
                task.result.set_result(result)
            return [task.result for task in tasks]
        for slot in self.slots:
            slot.ensure_running()
        jobs, start = _jobs(tasks), 0
        while jobs:
            # Batches shrink towards the end, so that no worker is left with all the rest.
            count = max(1, min(_LARGEST_BATCH, -(-len(jobs) // (2 * len(self.slots) - 1))))
            size = sum(len(job.targets) for job in jobs[:count])
            self.batches.put(tasks[start : start + size])
            jobs, start = jobs[count:], start + size
        return [task.result for task in tasks]

    def device(self, target: str) -> str:
        """Start a target's backend to learn its device. Call this before `submit`."""
        if target not in self.devices:
            if self.slots:
                self.slots[0].serve([], probe=[target])
            else:
                self.runner.backend(target)
            self.devices.setdefault(target, self.runner.device(target))
        return self.devices[target]

    def close(self) -> None:
        self.closed = True
        for slot in self.slots:
            self.batches.put(None)
            slot.worker.kill()
        for slot in self.slots:
            slot.stop()


def open_pool(
    selection: Selection, arguments: Namespace, most_workers: int = MOST_DEFAULT_WORKERS
) -> Pool:
    """Start a pool for a command that has the options of `add_workers`."""
    settings = Settings(selection.setups(arguments.tosa_case_timeout), arguments.tosa_seed)
    count = selection.workers(arguments.tosa_jobs, most_workers)
    return Pool(settings, [Worker() for _ in range(count)])


def _jobs(tasks: Iterable[Task]) -> list[Job]:
    jobs: list[Job] = []
    for task in tasks:
        if jobs and jobs[-1].case is task.case:
            jobs[-1] = Job(task.case, (*jobs[-1].targets, task.target))
        else:
            jobs.append(Job(task.case, (task.target,)))
    return jobs


class _Slot:
    """Keeps one worker busy from a thread, and replaces it when it is lost."""

    def __init__(self, pool: Pool, worker: Worker) -> None:
        self.pool, self.worker = pool, worker
        self.thread = threading.Thread(target=self._work, daemon=True)
        self.step, self.target = "start", ""

    def ensure_running(self) -> None:
        if self.thread.ident is None:
            self.thread.start()

    def stop(self) -> None:
        while self.thread.is_alive():
            self.worker.kill()
            self.thread.join(0.05)
        self.worker.close()

    def _work(self) -> None:
        while (batch := self.pool.batches.get()) is not None and not self.pool.closed:
            try:
                self.serve(batch)
            except Exception as error:
                for task in batch:
                    if not task.result.done():
                        task.result.set_exception(error)

    def serve(self, batch: Sequence[Task], probe: Sequence[str] = ()) -> None:
        waiting, prepare = deque(batch), True
        while not self.pool.closed:
            for task in [task for task in waiting if task.target in self.pool.dead_targets]:
                waiting.remove(task)
                self._fail(task, "crash", self.pool.dead_targets[task.target], reached=False)
            if not waiting and not probe:
                return
            try:
                return self._converse(waiting, prepare, probe)
            except _Lost as lost:
                printed = self.worker.output()
                cause = lost.cause + (f"\n\nits last output:\n{printed}" if printed else "")
                if self.pool.closed:
                    return
                self.worker.close()
                self.worker, probe = Worker(), ()
                if self.step == "start":
                    names = [self.target] if self.target else self.pool.settings.setups
                    self.pool.dead_targets |= dict.fromkeys(names, f"while starting, {cause}")
                elif self.step == "run" and waiting:
                    self._fail(waiting.popleft(), lost.status, cause)
                prepare = False  # it is done already, or is what killed the worker

    def _converse(self, waiting: deque[Task], prepare: bool, probe: Sequence[str]) -> None:
        setups = self.pool.settings.setups
        self.step, self.target = "start", ""
        try:
            if not self.worker.briefed:
                self.worker.connection.send(self.pool.settings)
                self.worker.briefed = True
            self.worker.connection.send((_jobs(waiting), prepare, probe))
        except OSError:
            raise _Lost("crash", f"the backend's process {self.worker.death()}") from None
        while True:
            limit = START_TIMEOUT
            if self.step != "start" and waiting:
                limit = setups[waiting[0].target].timeout
            if self.step == "prepare":
                limit = setups[self.target].timeout + len(waiting)
            step, subject, device, logged = self._receive(limit)
            if step == "idle":
                return
            if step == "result":
                if (printed := self.worker.output(logged)) and not subject.is_green:
                    subject.message += f"\n\nthe backend printed:\n{printed}"
                waiting.popleft().result.set_result(subject)
                continue
            self.step, self.target = "run" if step == "started" else step, subject
            if step == "started":
                self.pool.devices[subject] = device
                for line in self.worker.output(logged).splitlines():
                    self.pool.notify(line)

    def _receive(self, limit: float) -> tuple[str, Any, str, int]:
        # The sentinel too: a child of the backend's may hold the pipe open after the worker dies.
        ready = wait(
            [self.worker.connection, self.worker.process.sentinel], min(limit, _LONGEST_WAIT)
        )
        if not ready and self.worker.process.is_alive():
            raise _Lost("timeout", f"the backend gave no answer within {limit:g} s")
        try:
            if self.worker.connection in ready:
                return self.worker.connection.recv()
        except (EOFError, OSError):
            pass
        raise _Lost("crash", f"the backend's process {self.worker.death()}")

    def _fail(self, task: Task, status: str, message: str, reached: bool = True) -> None:
        setup = self.pool.settings.setups[task.target]
        result = blank_result(task.case, setup, outline_of(task.case), status)
        result.device = self.pool.devices.get(task.target, "")
        result.message, result.reached = message, reached
        task.result.set_result(result)
