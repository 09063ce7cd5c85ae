"""The result of one case on one target."""

import json
from dataclasses import dataclass, field
from typing import Any

FORMAT = 1
GREEN = ("pass", "tolerated", "xfail", "excluded")
RED = ("mismatch", "error", "crash", "timeout", "unsupported", "unpredictable", "flaky", "xpass")


@dataclass(kw_only=True)
class Result:
    """One line of a results file. docs/results.md describes the fields."""

    format: int = FORMAT
    target: str
    backend: str
    device: str = ""
    test: str
    case: str
    ops: list[str] = field(default_factory=list)
    status: str
    stage: str = "run"
    against: str = "oracle"
    message: str = ""
    seconds: float = 0.0
    file: str = ""
    line: int | None = None
    modes: list[str] = field(default_factory=list)
    """Each op with its type mode, as in `mul i8,i32`."""
    dtypes: list[str] = field(default_factory=list)
    invalid: bool = False
    """Whether the case tests that a graph is refused."""
    elements: int = 0
    constrained: int = 0
    end_to_end: dict[str, float] = field(default_factory=dict)
    """For a graph of several ops, how far its outputs lie from the oracle's."""
    checked: list[str] = field(default_factory=list)
    """The stages whose code was checked."""
    unchecked: list[str] = field(default_factory=list)
    """Those for which the case has lines that were not applied here."""
    culprit: str = ""
    """The first op that went wrong."""
    reached: bool = True
    """False if the fault lies before the backend saw the case. No xfail covers that."""
    reason: str = ""
    """Why a list excludes the case, or expects it to fail."""
    left_out: bool = False
    """Whether it is excluded as beyond what the target claims or can afford."""
    rerun: str = ""
    seed: int = 0
    shard: str = "1/1"
    total: int = 0
    """How many results the run that wrote this one was to have."""
    detail: dict[str, Any] = field(default_factory=dict)
    """For a failure, what the HTML report shows."""

    @property
    def is_green(self) -> bool:
        return self.status in GREEN

    def to_json(self) -> str:
        return json.dumps(vars(self))
