"""Running cases in the calling process, as `--jobs=0` asks, so that a debugger can follow them.

Nothing can stop a backend that hangs or crashes here. The lesser accidents are still handled: an
oracle that does not finish, a backend that closes standard output, and one that calls C's `exit`.
"""

import atexit
import ctypes
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from tosa_harness.case import Case
from tosa_harness.engine.pool import PendingResult
from tosa_harness.engine.progress import OracleTimeout, Started, Step
from tosa_harness.engine.result import Result
from tosa_harness.engine.runner import LARGEST_BATCH, Batch, Job, Runner, jobs_of
from tosa_harness.engine.settings import Settings
from tosa_harness.engine.streams import protected_streams

_LONGEST_TIMER_SECONDS = 1e8
_EXIT_MESSAGE = (
    b"\ntosa-harness: a backend called exit() before the run was over. "
    b"Without --jobs=0, that costs only one case.\n"
)


class _ExitTrap:
    """Makes the process fail if C code calls `exit` in mid-run, even with the status 0.

    The handler is Python code, so it must be removed before the interpreter shuts down. `atexit`
    cannot remove one; the C++ ABI's `__cxa_atexit` can, by the handle that it was registered with.
    """

    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None)
        self._stderr: int | None = os.dup(2)  # before pytest's capture can redirect it
        self._handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._on_exit)
        self._handle = ctypes.c_void_p(id(self))
        self._libc["__cxa_atexit"](self._handler, None, self._handle)
        atexit.register(self.remove)

    def _on_exit(self, _argument: object) -> None:
        if self._stderr is not None:
            try:
                os.write(self._stderr, _EXIT_MESSAGE)
            finally:
                os._exit(1)

    def remove(self) -> None:
        if self._stderr is not None:
            os.close(self._stderr)
            self._stderr = None
            self._libc["__cxa_finalize"](self._handle)  # calls the handler, and then forgets it
            atexit.unregister(self.remove)


@dataclass(frozen=True)
class _NextResult:
    """A `PendingResult` whose case runs only when its result is asked for."""

    pool: "InProcessPool"
    results: Iterator[Result]

    def result(self) -> Result:
        with self.pool.supervising():
            return next(self.results)

    def done(self) -> bool:
        return False


class InProcessPool:
    """A `Pool` with no workers. It is also the `Supervisor` of its runner."""

    def __init__(self, settings: Settings) -> None:
        self._runner = Runner(settings, self)
        self._started: dict[str, Started] = {}
        self._exit_trap: _ExitTrap | None = _ExitTrap()
        self._has_timer = False
        self._step_seconds = 0.0

    def start(self, target: str) -> Started:
        if target not in self._started:
            with self.supervising():
                list(self._runner.run(Batch([], start=[target])))
        return self._started[target]

    def submit(self, pairs: Iterable[tuple[Case, str]]) -> Sequence[PendingResult]:
        jobs = jobs_of(pairs)
        # Results are asked for in order, so one object that gives the next can stand for them all.
        return [_NextResult(self, self._results(jobs))] * sum(len(job.targets) for job in jobs)

    def close(self) -> None:
        if self._exit_trap:
            self._exit_trap.remove()
            self._exit_trap = None

    def _results(self, jobs: Sequence[Job]) -> Iterator[Result]:
        for first in range(0, len(jobs), LARGEST_BATCH):
            yield from self._runner.run(Batch(jobs[first : first + LARGEST_BATCH]))

    @contextmanager
    def supervising(self) -> Iterator[None]:
        """Be the context of all the runner's work. Between two results, the caller's code runs."""
        self._exit_trap = self._exit_trap or _ExitTrap()
        # The timer counts CPU time, so that a pause in a debugger does not use it up. Only the
        # main thread can have a signal handler.
        self._has_timer = threading.current_thread() is threading.main_thread()
        previous = signal.signal(signal.SIGPROF, self._on_timer) if self._has_timer else None
        try:
            with protected_streams():
                yield
        finally:
            if self._has_timer:
                signal.setitimer(signal.ITIMER_PROF, 0)
                signal.signal(signal.SIGPROF, previous or signal.SIG_DFL)

    def enter(self, step: Step, target: str, seconds: float) -> None:
        """Time a step of the runner's. Only the oracle's are limited: nothing stops a backend."""
        self._step_seconds = seconds
        if self._has_timer:  # a limit of 0 turns the timer off
            limit = min(seconds, _LONGEST_TIMER_SECONDS) if step == Step.ORACLE else 0
            signal.setitimer(signal.ITIMER_PROF, limit)

    def started(self, news: Started) -> None:
        self._started[news.target] = news

    def judged(self, result: Result) -> None:
        """Do nothing: no crash can be survived here."""

    def _on_timer(self, _signal: int, _frame: object) -> None:
        raise OracleTimeout(self._step_seconds)
