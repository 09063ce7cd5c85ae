"""Judging a case by answers that were given earlier, in a batch or on a device out of reach.

A *run* is one graph with its inputs, and its *answer* is the outputs, or the exception that the
backend raised. The engine judges every case in one way, by calling a backend. Where the answers are
at hand already, that backend is a `Replay`, which looks each run up by a digest of its contents. A
run that has no answer yet raises `NotRun`. The case's outcome then lists the runs that it wants,
and an `AnswerSource` may get them, so that the case can be judged again. The two sources are
`batching.py` and `packs/answers.py`.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np

from tosa_harness.backend import Answer, Backend, Run
from tosa_harness.case import Case
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor


class AnswerSource(Protocol):
    """Where the answers of one target's cases come from."""

    def backend_for(self, case: Case) -> Backend:
        """Return the backend by which to judge a case, from its first run on."""

    def supply(self, case: Case, wanted: Sequence[Run]) -> bool:
        """See to the runs that a case lacks. Return whether to judge the case again."""

    def finish(self, case: Case) -> float:
        """Forget a case, and return the seconds that the backend spent on it ahead of time."""


class Replay(Backend):
    """Stands in for a backend. `look_up` gives a run's answer, or raises `NotRun`."""

    def __init__(self, look_up: Callable[[Run], Answer], original: Backend) -> None:
        self._look_up, self._original = look_up, original
        self.device, self.is_oracle = original.device, original.is_oracle
        self.check_prefixes = original.check_prefixes

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        answer = self._look_up(Run(graph, inputs))
        if isinstance(answer, BaseException):
            raise answer
        return answer

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        return self._original.code(graph, inputs)


def key_of(run: Run) -> str:
    """Digest all that a backend is told of a run. The key is the same on every machine."""
    return digest_of((run.graph, run.inputs))


def digest_of(value: object) -> str:
    """Digest arrays, bytes and plain values, within any dataclasses and containers."""
    return hashlib.sha256(ascii(_plain(value)).encode()).hexdigest()


def _plain(value: Any) -> object:
    """Restate a value in lists, text and numbers, whose `repr` is the same everywhere."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, list | tuple):
        return [item if type(item) in (int, str) else _plain(item) for item in value]
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, _plain(value.tobytes())]
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if is_dataclass(value):
        kind: type = type(value)
        return [_plain(getattr(value, name)) for name in _field_names(kind)]
    if isinstance(value, Mapping):
        return [(key, _plain(value[key])) for key in sorted(value)]
    return _plain(sorted(value)) if isinstance(value, Set) else value


@cache
def _field_names(kind: Any) -> list[str]:
    # A node's `location` may be a path, which changes when the project is moved.
    return [field.name for field in fields(kind) if field.name != "location"]
