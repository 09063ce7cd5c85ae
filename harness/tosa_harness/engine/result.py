"""The result of one case on one target: what the engine yields, and a line of a results file.

Reports and triage decide everything from these fields. `message` is for people only.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from tosa_harness.tosa.versions import DEFAULT_VERSION

FORMAT = 1
GREEN = ("pass", "tolerated", "xfail", "excluded")
"""The statuses that let a run succeed."""
RED = ("mismatch", "error", "crash", "timeout", "unsupported", "unpredictable", "flaky", "xpass")
"""The statuses that fail a run."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """What happened to one case on one target. docs/reference/results.md has every field.

    Files from earlier releases lack some fields, so a new field needs a default.
    """

    format: int = FORMAT
    target: str
    backend: str
    device: str = ""
    test: str
    case: str
    ops: list[str] = field(default_factory=list)
    spec: str = DEFAULT_VERSION
    """The version of the specification by which the graph was validated and judged."""
    status: str
    observed: str = ""
    """The status before the target's lists were applied: `mismatch`, say, behind an `xfail`."""
    stage: str = "run"
    """How far the case got: `compile`, `run`, or `diff` if outputs were compared."""
    against: str = "oracle"
    """What the backend was compared with: `oracle`, `expect` (stated values), `code` (FileCheck
    lines), `self` if the backend is the oracle's own arithmetic, or `unchanged` for a pass on a
    graph that a rewriting tool handed back as it was."""
    message: str = ""
    seconds: float = 0.0
    """The time spent inside the backend."""
    file: str = ""
    line: int | None = None
    modes: list[str] = field(default_factory=list)
    """Each op with its type mode, as in `mul i8,i32`."""
    features: list[str] = field(default_factory=list)
    """Each op with any extension that it needs beyond its type mode, as in `mul EXT-DYNAMIC`."""
    dtypes: list[str] = field(default_factory=list)
    size: int = 0
    """How many elements the graph's tensors have in all. Reports show a cause's smallest case."""
    invalid: bool = False
    """Whether the case tests that an invalid graph is refused."""
    elements: int = 0
    """How many output elements were compared."""
    constrained: int = 0
    """How many of those had a bound narrow enough to catch a wrong value."""
    wrong: int = 0
    """For wrong values that a rerun repeats, how many the first wrong tensor has."""
    end_to_end: dict[str, float] = field(default_factory=dict)
    """For a model or a graph of several ops, how far its outputs lie from the oracle's: `absolute`
    and `relative` and, if they passed the end-to-end check, `of_allowed`. Otherwise empty."""
    judged: str = ""
    """How finely values were judged: `per-op`; `per-group`, if the ops between the intermediates
    that the backend returned were judged as one; or `end-to-end`, if it returned none."""
    checked: list[str] = field(default_factory=list)
    """The stages of generated code on which the case's FileCheck lines were run."""
    unchecked: list[str] = field(default_factory=list)
    """The stages for which the case has FileCheck lines that did not apply to this target."""
    culprit: str = ""
    """The first op that gave wrong values."""
    cause: str = ""
    """For a failure, listed or not, a short name that one fault has in every case and run.
    A `tolerated` result is no failure, and has none."""
    why: str = ""
    """That cause in one sentence."""
    needs_follow_up: bool = False
    """Whether a pack lacks runs that would settle the case, or place its fault."""
    reached: bool = True
    """False for a failure that is not the backend's answer to this case: the backend did not
    start, say, or the test cannot be read. No xfail entry excuses such a failure."""
    ran: bool = False
    """Whether the backend was called with the case's graph."""
    reason: str = ""
    """Why a list excludes the case, or expects it to fail."""
    unlisted: bool = False
    """Whether an `xfail` is excused by its cause alone, at another seed than the target's: no entry
    for that cause selects the case."""
    left_out: bool = False
    """Whether the case is excluded as beyond what the target claims or can afford, as opposed to
    being named in its `exclude` list."""
    beyond_claims: bool = False
    """For an excluded case, whether the target's profiles, extensions and level do not ask it."""
    claims: list[str] = field(default_factory=list)
    """The profiles and extensions that the target claims. Empty if it states none."""
    rerun: str = ""
    """For a failure, the command that runs only this case."""
    seed: int = 0
    started: str = ""
    """When the run started: an ISO 8601 time, in UTC."""
    commit: str = ""
    """The commit of the user's project, if the run was started in a git checkout."""
    shard: str = "1/1"
    total: int = 0
    """How many results this shard was to have, so that a reader notices a file that is cut off."""
    selection: str = ""
    """In a sharded run, a digest of the cases of all shards. Shards of one run agree on it."""
    filled_shards: int = 0
    """In a sharded run, how many shards have cases. They are the first ones."""
    shard_group: str = ""
    """If the run's tests were shared out among groups of shards: the shards of this one's group,
    and a digest of the cases that they divided, as in `1-5:DIGEST`. `selection` then identifies
    the tests, and not their cases."""
    whole_suite: bool = True
    """Whether the run, over all its shards, selected every case of the target's suites."""
    detail: dict[str, Any] = field(default_factory=dict)
    """For a failure, the values and code that the HTML report shows."""

    @property
    def is_green(self) -> bool:
        return self.status in GREEN

    @property
    def has_wrong_values(self) -> bool:
        """Whether the backend returned well-formed outputs whose values were found wrong."""
        # A wrong shape, a missing refusal and a failed code check are mismatches too.
        compared_values = self.against != "code" and bool(self.elements or self.culprit)
        return self.observed == "mismatch" and compared_values

    @property
    def blamed_ops(self) -> list[str]:
        """The ops on which a failure was placed: its culprit, or those judged as one with it."""
        if self.judged not in ("per-group", "end-to-end"):
            return [self.culprit] if self.culprit else []
        subject, _, _ = self.cause.partition("/")
        return [op for op in self.ops if op in subject.split("+")]

    def changed(self, **fields: Any) -> "Result":
        """Do as `dataclasses.replace` does, for the paths that every case takes.

        With this many fields, going through `__init__` would cost a twentieth of a small case.
        """
        assert fields.keys() <= vars(self).keys()
        copy = object.__new__(Result)
        vars(copy).update(vars(self), **fields)
        return copy

    def to_json(self) -> str:
        return json.dumps(vars(self))
