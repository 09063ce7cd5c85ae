"""Calling a backend without trusting it.

The backend gets copies of the graph and its data, so that it cannot change what it and other
backends are judged by. Its exceptions become statuses, and what it returns is checked for names,
types and shapes before any value is compared.
"""

import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from tosa_harness.backend import Answer, Backend, CompileError, Mismatch, Run
from tosa_harness.causes.diagnostics import Symptom
from tosa_harness.engine.outcome import Ended, NotRun, exception_text
from tosa_harness.formats.run_folder import ReportedError, ReportedTimeout
from tosa_harness.formats.writable import writable
from tosa_harness.judge.end_to_end import same_bits
from tosa_harness.judge.verdict import Values
from tosa_harness.tosa.errors import Refused, Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor

T = TypeVar("T")


@dataclass
class Guard:
    """Calls one backend on one set of inputs, for any number of graphs.

    Its methods let `NotRun` through, and the backend's `Refused`, since refusing is right for an
    invalid graph. They raise `Ended` for anything else that goes wrong. It carries the status, the
    stage (`compile`, `run` or `diff`), the message, and the symptom for the cause.
    """

    backend: Backend
    inputs: Values
    inside_backend: AbstractContextManager[None]
    """Entered for the length of each call, and of nothing else."""
    seconds: float = 0.0
    """The time spent in calls so far."""
    calls: int = 0
    left_graphs_unchanged: bool = True
    """Whether the backend said so of each graph for which it has returned outputs."""

    def outputs(self, graph: Graph) -> Values:
        """Run a graph, and return its outputs once they are known to be well formed."""
        returned = self.call(self.backend.run, graph)
        self.left_graphs_unchanged &= bool(self.backend.left_graph_unchanged)
        if not isinstance(returned, Mapping):
            message = f"run returned {type(returned).__name__}, not a dict"
            raise Ended("error", "run", message, Symptom("output-not-a-dict", message))
        if set(returned) != set(graph.outputs):
            wanted = f"the graph's outputs are {list(graph.outputs)}"
            message = f"it returned {list(returned)}, and {wanted}"
            raise Ended("mismatch", "diff", message, Symptom("output-names", message))
        for name, array in returned.items():
            # `kind` goes into the name of the failure's cause, and `fault` into its sentence.
            declared = graph.types[name]
            if not isinstance(array, np.ndarray | np.generic):
                kind, fault = "not-an-array", f"is a {type(array).__name__}, not a numpy array"
            elif array.dtype != declared.dtype.numpy:
                wanted = f"{declared.dtype.numpy} ({declared.dtype})"
                kind, fault = "type", f"has type {array.dtype}, not {wanted}"
            elif array.shape != declared.shape:
                kind, fault = "shape", f"has shape {list(array.shape)}, not {list(declared.shape)}"
            else:
                continue
            symptom = Symptom(f"output-{kind}", f"the output {fault}")
            raise Ended("mismatch", "diff", f"the output {name} {fault}", symptom)
        # Plain copies: a backend may reuse its buffers, and a masked array would hide elements.
        return {name: np.array(array, order="C") for name, array in returned.items()}

    def call(self, method: Callable[[Graph, dict[str, Tensor]], T], graph: Graph) -> T:
        """Call the backend's `run` or `code` method on copies of the graph and the inputs."""
        self.calls += 1
        original = Run(graph, dict(self.inputs))
        copy = copy_of_run(original)
        arrays = _arrays_of(copy)  # now, as the backend may empty the dicts that it is given
        start = time.perf_counter()
        try:
            with self.inside_backend:
                returned = method(copy.graph, copy.inputs)
        except (Refused, NotRun):
            raise
        except (Exception, SystemExit) as error:
            raise _ended_by(error) from None
        finally:
            self.seconds += time.perf_counter() - start
        if complaint := _changed_inputs(original, arrays):
            raise complaint
        return returned


def kept_answer(answer: Answer | None, original: Run, copy: Run) -> Answer | None:
    """Take one answer of a batch, in which the backend was given a `copy` of the run."""
    if answer is None or isinstance(answer, Exception):
        return answer
    if complaint := _changed_inputs(original, _arrays_of(copy)):
        return complaint
    # The backend may reuse its buffers for the next run. `Guard.outputs` checks the answer later.
    return deepcopy(dict(answer)) if isinstance(answer, Mapping) else answer


def _arrays_of(run: Run) -> dict[str, Tensor]:
    return {**run.graph.constants, **run.inputs}


def _changed_inputs(original: Run, copies: Values) -> Ended | None:
    arrays = _arrays_of(original)
    changed = [name for name in arrays if name in copies and differ(arrays[name], copies[name])]
    if not changed:
        return None
    message = f"it changed its input {', '.join(changed)}"
    return Ended("error", "run", message, Symptom("changes-its-input", message))


def _ended_by(error: BaseException) -> Ended:
    """Turn what a backend raised into a status, a message and the symptom of a cause."""
    text = str(error)
    if isinstance(error, Ended):  # stored in place of an answer, by `kept_answer`
        return error
    if isinstance(error, ReportedTimeout):
        return Ended("timeout", "run", text, Symptom("timeout", "the device gave no answer"))
    if isinstance(error, ReportedError):
        return Ended("error", "run", text, Symptom("error", "running fails", text))
    if isinstance(error, Unsupported):
        return Ended("unsupported", "compile", text, Symptom("unsupported", "unsupported", text))
    if isinstance(error, CompileError):
        symptom = Symptom("error", "compiling fails", text)
        return Ended("error", "compile", f"compiling failed: {text}", symptom)
    if isinstance(error, Mismatch):
        symptom = Symptom("bad-output", "the backend finds its own output wrong", text)
        return Ended("mismatch", "diff", text, symptom)
    if isinstance(error, SystemExit):
        message = f"the backend exited with code {error.code}"
        return Ended("crash", "run", message, Symptom("crash-exit", message))
    symptom = Symptom("error", "running fails", f"{type(error).__name__}: {text}")
    return Ended("error", "run", exception_text(error), symptom)


def copy_of_run(run: Run) -> Run:
    """Copy all of a graph and its inputs that can be changed in place."""

    def copied(attrs: Mapping[str, object]) -> dict[str, object]:
        return {
            k: deepcopy(v) if isinstance(v, np.ndarray | Graph) else v for k, v in attrs.items()
        }

    graph = writable(run.graph)
    graph = replace(
        graph,
        nodes=tuple(replace(node, attrs=copied(node.attrs)) for node in graph.nodes),
        types=dict(graph.types),
        constants={name: array.copy() for name, array in graph.constants.items()},
    )
    return Run(graph, {name: array.copy() for name, array in run.inputs.items()})


def differ(first: Tensor, second: Tensor | None) -> bool:
    """Compare two arrays bit by bit, so that equal NaNs do not differ."""
    return second is None or first.shape != second.shape or not same_bits(first, second)
