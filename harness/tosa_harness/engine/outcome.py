"""How one attempt at a trial ended."""

import traceback
from dataclasses import dataclass, field

from tosa_harness.judge.diff import Difference, Values


@dataclass
class Outcome:
    """The fields that a `Result` also has mean the same there."""

    status: str
    stage: str = "diff"
    message: str = ""
    against: str = "oracle"
    seconds: float = 0.0
    elements: int = 0
    constrained: int = 0
    end_to_end: dict[str, float] = field(default_factory=dict)
    checked: list[str] = field(default_factory=list)
    culprit: str = ""
    reached: bool = True
    difference: Difference | None = None
    outputs: Values = field(default_factory=dict)


class Ended(Exception):
    """The backend did something that settles the outcome."""

    def __init__(self, status: str, stage: str, message: str) -> None:
        self.outcome = Outcome(status, stage, message)


def exception_text(error: BaseException) -> str:
    """Give an exception, and unless it is one of ours with its own story, where it was raised."""
    text = f"{type(error).__name__}: {error}"
    if type(error).__module__.startswith(("tosa_harness", "tosa_backends")):
        return text
    frames = traceback.format_tb(error.__traceback__)[1:][-4:]
    return f"{text}\n\n{''.join(frames)}".rstrip()
