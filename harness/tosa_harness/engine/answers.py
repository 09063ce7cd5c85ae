"""Judging a case by answers that were given earlier, in a batch or on a device out of reach.

A *run* is one graph with its inputs, and its *answer* is the outputs, or the exception that the
backend raised. The engine judges every case in one way, by calling a backend. Where the answers are
at hand already, that backend is a `Replay`, which looks each run up by a digest of its contents. A
run that has no answer yet raises `NotRun`. The case's outcome then lists the runs that it wants,
and an `AnswerSource` may get them, so that the case can be judged again. The two sources are
`batching.py` and `packs/answers.py`.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from typing import Protocol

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
    """Digest arrays and plain values, within any dataclasses and containers."""
    digest = hashlib.sha256()
    for piece in _pieces(value):
        digest.update(piece)
    return digest.hexdigest()


def _pieces(value: object) -> Iterator[bytes]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode()
        yield value.tobytes()
    elif is_dataclass(value):
        # A node's `location` may be a path, which changes when the project is moved.
        names = (field.name for field in fields(value) if field.name != "location")
        yield from _pieces([getattr(value, name) for name in names])
    elif isinstance(value, Mapping):
        yield from _pieces([(key, value[key]) for key in sorted(value)])
    elif isinstance(value, Set):
        yield from _pieces(sorted(value))
    elif isinstance(value, list | tuple):
        yield b"("
        for item in value:
            yield from _pieces(item)
        yield b")"
    else:
        yield f"{value!a},".encode()
