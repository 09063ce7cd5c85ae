"""The interface of whatever is under test, and how one is found by name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tosa_harness.tosa.graph import Graph
    from tosa_harness.tosa.types import Tensor

DISTRIBUTION = "tosa-harness"
ENTRY_POINTS = "tosa_harness.backends"


class Unavailable(Exception):
    """A backend cannot start. The message gives the command that would mend it."""


class CompileError(Exception):
    """A backend failed while compiling a graph that it should have taken."""


class Mismatch(Exception):
    """The backend itself sees that its outputs cannot be right, as when two runs differ."""


class Backend:
    """Runs TOSA graphs. `run` is the only method that a subclass must have.

    A target's backend is made in the folder of its BUILD.yaml: resolve relative paths among the
    options in `__init__`.
    """

    device: str = "cpu"
    """What the graphs run on, with its driver and version. Lists can select by it."""

    compile_only: bool = False
    """True where nothing can run, and cases are judged by `code` alone."""

    is_oracle: bool = False
    """True where `run` is the oracle's own arithmetic, so that agreeing with it proves nothing."""

    check_prefixes: Sequence[str] = ("CHECK",)
    """The FileCheck prefixes that apply to its code."""

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """Return an array for each of `graph.outputs`.

        Raise `Refused` for an invalid graph and `Unsupported` for one that cannot run here.
        """
        raise NotImplementedError(f"{type(self).__name__} has no run(graph, inputs) method")

    def prepare(self, graphs: Sequence[Graph]) -> None:
        """Get ready for graphs that are about to run, for instance by compiling them together.

        Only a hint: `run` must work without it, and it is `run` that reports a graph's failure.
        """

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        """Return the code made for a graph by stage name, in order, as far as compiling gets."""
        return {}


def load_backend(name: str, /, **options: Any) -> Backend:
    """Start the backend with this entry point's name, or given as `package.module:Class`."""
    from importlib.metadata import EntryPoint, entry_points

    if ":" in name:
        point = EntryPoint(name, name, ENTRY_POINTS)
    else:
        known = entry_points(group=ENTRY_POINTS)
        if name not in known.names:
            raise Unavailable(
                f"no backend is named {name!r}: use package.module:Class, "
                f"or one of {', '.join(sorted(known.names))}"
            )
        point = known[name]
    backend = point.load()(**options)
    if not isinstance(backend, Backend):
        raise Unavailable(f"{name} must be a subclass of tosa_harness.Backend")
    return backend
