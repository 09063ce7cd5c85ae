"""A worker process, which runs batches of cases, and the parent's handle on it.

Three channels join the two:

- A connection carries any manifests to read, then the settings and batches, to the worker, and
  messages back.
- The worker's standard output and error go into a pipe, of which the parent keeps only the end.
  Before each message the worker writes a separator there, so the parent knows what was printed
  during which case.
- A few numbers in shared memory say which step the worker is in, and when that step's time is up.
  Steps change several times for each case, which would be too often for messages, and the numbers
  can still be read after a crash.

Importing this module loads nothing heavy, so that a worker can be started early.
"""

import gc
import multiprocessing
import os
import pickle
import secrets
import selectors
import signal
import threading
import time
from collections import deque
from collections.abc import MutableSequence, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from tosa_harness.case import Case
from tosa_harness.engine.process import (
    fit_lavapipe_threads,
    keep_freed_memory,
    tune_process,
)
from tosa_harness.engine.progress import Started, Step
from tosa_harness.engine.result import Result
from tosa_harness.engine.streams import StandardStreams, protected_streams

_KEPT_OUTPUT_BYTES = 4000
_POLL_SECONDS = 0.2
"""How often the parent looks at the deadline, which the worker moves without a message."""
_RECEIVE_SECONDS = 900.0
_DEADLINE, _SECONDS, _STEP, _TARGET = range(4)
"""The places of the shared numbers. The target is an index into the settings' targets."""


class Judged(NamedTuple):
    """The message that a case has failed, sent before the failure's details are collected."""

    result: Result


Message = Started | Judged | Result | list[Case] | None
"""A `Result` ends a case on one target, and None ends the batch. Cases answer `read`."""


@dataclass
class WorkerLost(Exception):
    """The worker died, or ran out of time, during a step."""

    step: Step
    target_index: int
    seconds: float
    """The step's time limit."""
    death: str
    """How the process ended. Empty if it is still alive, and so has run out of time."""
    output: str
    """The end of what it printed since its last message."""


def _set_step(shared: MutableSequence[float], step: Step, target: int, seconds: float) -> None:
    shared[_DEADLINE] = time.monotonic() + seconds
    shared[_SECONDS], shared[_STEP], shared[_TARGET] = seconds, step, target


@dataclass
class _ParentLink:
    """The worker's side of the three channels. It is the `Supervisor` of the worker's runner."""

    connection: Connection
    log: Connection
    separator: bytes
    shared: MutableSequence[float]
    streams: StandardStreams
    targets: Sequence[str] = ()

    def enter(self, step: Step, target: str, seconds: float) -> None:
        _set_step(self.shared, step, self.targets.index(target), seconds)

    def started(self, news: Started) -> None:
        self.send(news)

    def judged(self, result: Result) -> None:
        self.send(Judged(result))

    def send(self, message: Message) -> None:
        pickled = pickle.dumps(message)
        self.streams.repair()
        os.write(self.log.fileno(), self.separator)
        self.connection.send_bytes(pickled)


def _serve(
    connection: Connection, log: Connection, separator: bytes, shared: MutableSequence[float]
) -> None:
    """Run batches until the parent kills this process."""
    # In a group of its own, so that Ctrl-C reaches only the parent, and so that the parent can end
    # this process together with every program that a backend has started.
    os.setpgrp()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
    tune_process()
    keep_freed_memory()
    import faulthandler

    from tosa_harness.engine.runner import Runner

    faulthandler.enable(log.fileno())
    gc.freeze()  # so that no collection walks through all that has been imported
    with protected_streams() as streams:
        parent = _ParentLink(connection, log, separator, shared, streams)
        while isinstance(request := connection.recv(), partial):
            parent.send(_cases_if_readable(request))
        settings = request
        if settings.driver_cores:
            fit_lavapipe_threads(settings.driver_cores)
        parent.targets = list(settings.setups)
        runner = Runner(settings, parent)
        while True:
            for result in runner.run(connection.recv()):
                parent.send(result)
            parent.send(None)


def _cases_if_readable(reader: partial[list[Case]]) -> list[Case]:
    gc.disable()  # all that is made lives until it is sent
    try:
        return reader()
    except Exception:
        return []
    finally:
        gc.enable()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os.killpg(0, signal.SIGKILL)


class _Log:
    """The parent's end of a worker's output: for each message, the last bytes printed before it."""

    def __init__(self, pipe: Connection, separator: bytes) -> None:
        self.pipe, self._separator = pipe, separator
        self._finished: deque[bytes] = deque()
        self._unfinished = b""
        self._buffer = bytearray(1 << 20)  # no smaller than a pipe, so that one read empties it
        os.set_blocking(pipe.fileno(), False)

    def read(self) -> bool:
        """Take in what is in the pipe. Return False if every writer has closed it."""
        try:
            count = os.readv(self.pipe.fileno(), [self._buffer])
        except BlockingIOError:
            return True
        *finished, unfinished = (self._unfinished + self._buffer[:count]).split(self._separator)
        self._finished.extend(part[-_KEPT_OUTPUT_BYTES:] for part in finished)
        self._unfinished = unfinished[-_KEPT_OUTPUT_BYTES:]
        return count > 0

    def take(self) -> str:
        """Return what was printed before the message just received, or before the worker's end."""
        if not self._finished:
            self.read()
        printed = self._finished.popleft() if self._finished else self._unfinished
        return printed.decode(errors="replace").strip()


class Worker:
    """The parent's handle on a worker process.

    The process starts at once, so that its imports overlap with the parent's own work.
    """

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, their_connection = context.Pipe()
        log, their_log = context.Pipe(duplex=False)
        separator = secrets.token_bytes(16)
        self._log = _Log(log, separator)
        self._shared: Any = context.RawArray("d", 4)
        self._process = context.Process(
            target=_serve, args=(their_connection, their_log, separator, self._shared)
        )
        self._process.start()
        their_connection.close()
        their_log.close()
        self._selector = selectors.DefaultSelector()
        # The sentinel too: a child of the backend's may hold the pipes open after the worker dies.
        for source in (self._connection.fileno(), log.fileno(), self._process.sentinel):
            self._selector.register(source, selectors.EVENT_READ)
        self.has_settings = False
        self.has_answered = False

    def send(self, request: object) -> None:
        """Send the settings, or a batch. If the worker is dead, the next `receive` says so."""
        _set_step(self._shared, Step.RECEIVE, 0, _RECEIVE_SECONDS)
        with suppress(OSError):
            self._connection.send(request)

    def read(self, reader: partial[list[Case]]) -> list[Case]:
        """Have the worker read a test, before it has the settings. A faulty one has no cases."""
        self.send(reader)
        cases, _ = self.receive()
        assert isinstance(cases, list)
        return cases

    def receive(self) -> tuple[Message, str]:
        """Wait for the next message, and return it with what was printed since the last one.

        Raise `WorkerLost` if the worker dies or its current step runs out of time.
        """
        log = self._log.pipe.fileno()
        while True:
            # Read the clock first: a message that was sent in time is then always seen below.
            is_late = time.monotonic() > self._shared[_DEADLINE]
            ready = {key.fd for key, _ in self._selector.select(0 if is_late else _POLL_SECONDS)}
            # A pipe that every writer has closed is always ready, and would make this loop spin.
            if log in ready and not self._log.read():
                self._selector.unregister(log)
            if self._connection.fileno() in ready:
                try:
                    message = pickle.loads(self._connection.recv_bytes())
                except (EOFError, OSError):
                    raise self._lost(self._death()) from None
                self.has_answered = True
                return message, self._log.take()
            # A child of the backend's can inherit the sentinel too, so ask the system as well.
            if self._process.sentinel in ready or (not ready and not self._process.is_alive()):
                raise self._lost(self._death())
            # Look again, as the worker may have begun a step with a new deadline meanwhile.
            if is_late and time.monotonic() > self._shared[_DEADLINE]:
                raise self._lost(death="")

    def _lost(self, death: str) -> WorkerLost:
        step, target = Step(int(self._shared[_STEP])), int(self._shared[_TARGET])
        return WorkerLost(step, target, self._shared[_SECONDS], death, self._log.take())

    def _death(self) -> str:
        """Say how the process ended, in words that can follow "its process"."""
        self._process.join(timeout=5)  # its pipes close a moment before it has an exit code
        code = self._process.exitcode
        if code is None or code >= 0:
            return f"ended with status {code}"
        name = signal.strsignal(-code)
        hint = ", perhaps for want of memory" if name == "Killed" else ""
        return f"died of signal {-code} ({name}){hint}"

    def kill(self) -> None:
        """End the process and all that it started. Any thread may call this."""
        if self._process.pid and not self._connection.closed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.join()
        self._selector.close()
        self._connection.close()
        self._log.pipe.close()
