"""How one attempt at running a graph on a backend ended.

An `Outcome` stays inside the process that ran the backend, since it may hold arrays. `runner.py`
turns it into a `Result`, which adds the names of the case and the target.
"""

import traceback
from dataclasses import dataclass, field

from tosa_harness.backend import Run
from tosa_harness.causes.diagnostics import Symptom
from tosa_harness.judge.verdict import Difference, Values
from tosa_harness.tosa.graph import Node

_SHOWN_FRAMES = 4


@dataclass(frozen=True)
class WrongValues:
    """The wrong tensor that says most about a fault, and where the fault lies."""

    difference: Difference
    is_in_op: bool = True
    """Whether the op that gave the tensor is at fault, and not just any op before it."""
    fused: tuple[Node, Node | None] | None = None
    """An op, and the first that reads it, if the fault goes once its result is an output."""


@dataclass
class Outcome:
    """A status with its evidence. Fields that `Result` also has are described there."""

    status: str
    stage: str = "diff"
    message: str = ""
    against: str = "oracle"
    seconds: float = 0.0
    elements: int = 0
    constrained: int = 0
    end_to_end: dict[str, float] = field(default_factory=dict)
    checked: list[str] = field(default_factory=list)
    judged: str = ""
    culprit: str = ""
    evidence: WrongValues | Symptom | None = None
    """What `explaining.py` works out a failure's cause from."""
    is_repeatable: bool = True
    """False if a rerun gave another status, or other wrong values."""
    reached: bool = True
    ran: bool = False
    difference: Difference | None = None
    """For wrong values, the first tensor that is wrong."""
    outputs: Values = field(default_factory=dict)
    """For wrong values, all that the backend returned."""
    wanted: list[Run] = field(default_factory=list)
    """The runs that had no answer yet (see `answers.py`), and would settle or explain the case."""


class NotRun(Exception):
    """Raised in place of a backend's answer, where only stored answers can be had."""


class Ended(Exception):
    """Ends an attempt early, because the backend did something that settles the outcome."""

    def __init__(self, status: str, stage: str, message: str, symptom: Symptom) -> None:
        self.outcome = Outcome(status, stage, message, evidence=symptom)


def exception_text(error: BaseException) -> str:
    """Describe an exception, with the end of its traceback.

    The harness's own exceptions explain themselves, and get no traceback.
    """
    text = f"{type(error).__name__}: {error}"
    if type(error).__module__.startswith(("tosa_harness", "tosa_backends")):
        return text
    # The first frame is the harness's own, in which the exception was caught.
    frames = traceback.format_tb(error.__traceback__)[1:][-_SHOWN_FRAMES:]
    return f"{text}\n\n{''.join(frames)}".rstrip()
