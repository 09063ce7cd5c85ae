"""The steps that running a case consists of, and how a runner tells its supervisor of them.

Each step has its own time limit, and a hang or a crash means something else in each: the backend is
at fault for a hang in `RUN`, and not for one in `ORACLE`.
"""

from enum import IntEnum
from typing import NamedTuple, Protocol

from tosa_harness.engine.result import Result


class Step(IntEnum):
    RECEIVE = 0
    """A worker process is starting up, or reading its next batch."""
    START = 1
    """A backend is being imported and constructed."""
    PREPARE = 2
    """A batch's graphs are being made, or handed to the backend's `prepare`."""
    ORACLE = 3
    """The harness is making a case's data, running the oracle or comparing outputs."""
    RUN = 4
    """The backend's `run` or `code` has been called."""
    SAVE = 5
    """The harness is writing down a failure's tensors and code."""
    BATCH = 6
    """The runs of several cases are being gathered, or are with the backend's `run_batch`."""


class Started(NamedTuple):
    """The news that a backend has started. `fault` is empty unless it could not."""

    target: str
    device: str
    fault: str
    takes_batches: bool = False


class Supervisor(Protocol):
    """Whatever watches a `Runner`: a worker's link to its parent, or the in-process pool."""

    def enter(self, step: Step, target: str, seconds: float) -> None:
        """Note that a step begins, which may take this long. It ends when the next one begins."""

    def started(self, news: Started) -> None:
        """Note that a backend has started on a device, or why it could not."""

    def judged(self, result: Result) -> None:
        """Note a failure's result before its code and tensors are collected, which may crash."""


class OracleTimeout(BaseException):
    """Raised by a supervisor into an `ORACLE` step that has run out of time.

    Not an `Exception`, so that no handler on the way takes it for a fault of its own.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


def oracle_timeout_text(seconds: float) -> str:
    return (
        f"the oracle does not finish within {seconds:g} s, which is no fault of the backend's: "
        "the graph may hold an endless loop. If it is only large, raise --oracle-timeout"
    )
