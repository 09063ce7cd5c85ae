"""Calling a backend without trusting it: on copies, with what it returns checked for form."""

import time
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from tosa_harness.backend import Backend, CompileError, Mismatch
from tosa_harness.engine.outcome import Ended, exception_text
from tosa_harness.formats.writable import WritableGraph, writable
from tosa_harness.judge.diff import Values
from tosa_harness.tosa.errors import Refused, Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor

T = TypeVar("T")


@dataclass
class Guard:
    """Its methods raise `Refused` as the backend does, and `Ended` for any other fault."""

    backend: Backend
    inputs: Values
    before_run: Callable[[], None]
    seconds: float = 0.0
    _runs: int = 0

    def outputs(self, graph: Graph) -> Values:
        returned = self.call(self.backend.run, graph)
        if not isinstance(returned, Mapping):
            raise Ended("error", "run", f"run returned {type(returned).__name__}, not a dict")
        if set(returned) != set(graph.outputs):
            wanted = f"the graph's outputs are {list(graph.outputs)}"
            raise Ended("mismatch", "diff", f"it returned {list(returned)}, and {wanted}")
        for name, tensor in returned.items():
            held = graph.types[name]
            if not isinstance(tensor, np.ndarray | np.generic):
                fault = f"is a {type(tensor).__name__}, not a numpy array"
            elif tensor.dtype != held.dtype.numpy:
                fault = f"has type {tensor.dtype}, not {held.dtype.numpy} ({held.dtype})"
            elif tensor.shape != held.shape:
                fault = f"has shape {list(tensor.shape)}, not {list(held.shape)}"
            else:
                continue
            raise Ended("mismatch", "diff", f"the output {name} {fault}")
        # Plain copies: a backend may reuse its buffers, and a masked array would hide elements.
        return {name: np.array(tensor, order="C") for name, tensor in returned.items()}

    def call(self, method: Callable[[Graph, dict[str, Tensor]], T], graph: Graph) -> T:
        """Call it on copies, so that it cannot spoil what it and others are judged by."""
        if self._runs:
            self.before_run()
        self._runs += 1
        originals = {**graph.constants, **self.inputs}
        copies = {name: tensor.copy() for name, tensor in originals.items()}
        handed = _handed(graph, copies)
        start = time.perf_counter()
        try:
            returned = method(handed, {name: copies[name] for name in self.inputs})
        except Refused:
            raise
        except Unsupported as error:
            raise Ended("unsupported", "compile", str(error)) from None
        except CompileError as error:
            raise Ended("error", "compile", f"compiling failed: {error}") from None
        except Mismatch as error:
            raise Ended("mismatch", "diff", str(error)) from None
        except SystemExit as error:
            raise Ended("crash", "run", f"the backend exited with code {error.code}") from None
        except Exception as error:
            raise Ended("error", "run", exception_text(error)) from None
        finally:
            self.seconds += time.perf_counter() - start
        if changed := [name for name, tensor in originals.items() if differ(tensor, copies[name])]:
            raise Ended("error", "run", f"it changed its input {', '.join(changed)}")
        return returned


def _handed(graph: Graph, copies: Values) -> WritableGraph:
    def copied(attrs: Mapping[str, object]) -> dict[str, object]:
        return {
            k: deepcopy(v) if isinstance(v, np.ndarray | Graph) else v for k, v in attrs.items()
        }

    graph = writable(graph)
    return replace(
        graph,
        nodes=tuple(replace(node, attrs=copied(node.attrs)) for node in graph.nodes),
        types=dict(graph.types),
        constants={name: copies[name] for name in graph.constants},
    )


def differ(first: Tensor, second: Tensor | None) -> bool:
    return second is None or first.shape != second.shape or first.tobytes() != second.tobytes()
