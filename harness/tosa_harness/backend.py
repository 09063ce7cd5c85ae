"""The interface that an implementation of TOSA offers to be tested, and how one is found by name.

A *backend* wraps whatever is under test, such as a compiler with its runtime. The harness hands it
a graph and inputs, and judges the outputs. A backend reports anything else by raising an exception:
one of those here, `Refused` for an invalid graph, or `Unsupported` for one that it cannot run.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from tosa_harness.wording import unknown

if TYPE_CHECKING:
    from tosa_harness.tosa.graph import Graph
    from tosa_harness.tosa.types import Tensor

DISTRIBUTION = "tosa-harness"
"""The name by which pip knows this project, for looking up its metadata."""
ENTRY_POINTS = "tosa_harness.backends"
"""The entry point group in which an installed package registers its backends."""


class Unavailable(Exception):
    """A backend cannot start, as when its driver is missing.

    The message should say how to fix that.
    """


class CompileError(Exception):
    """A backend failed while compiling a graph that it should have taken."""


class Mismatch(Exception):
    """The backend can tell that its own outputs are wrong, as when two runs differ."""


@dataclass(frozen=True, eq=False)
class Run:
    """One item of a batch: what `Backend.run` would be called with."""

    graph: Graph
    inputs: dict[str, Tensor]
    seconds: float | None = None
    """The time limit for this run, if there is one."""


Answer: TypeAlias = dict[str, "Tensor"] | Exception
"""What `Backend.run` would return for a run, or the exception that it would raise."""


class Backend:
    """Runs TOSA graphs. A subclass must have `run`, or else `run_batch`.

    The constructor gets the `options` that BUILD.yaml gives the backend as keyword arguments. It
    runs in the folder of that file, so it should resolve any relative path then. Each graph that
    the methods receive is a `tosa_harness.toolkit.graphs.WritableGraph`, which has `to_mlir` and
    `to_flatbuffer`.
    """

    device: str = "cpu"
    """What the graphs run on, with its driver and version.

    An entry in a list of expected failures can be limited to devices that match this text.
    """

    compile_only: bool = False
    """True if the backend can compile but not run. Cases are then judged by `code` alone."""

    is_oracle: bool = False
    """True if `run` is the harness's own arithmetic, so that agreeing with it proves nothing."""

    left_graph_unchanged: bool = False
    """For a backend that tests rewrites: true after a `run` in which none of them fired."""

    check_prefixes: Sequence[str] = ("CHECK",)
    """The FileCheck prefixes that apply when a test case checks the text from `code`."""

    times_its_batches: bool = False
    """True if `run_batch` itself ends a batch when a run exceeds its `seconds`.

    Otherwise the harness allows the time of one run from each answer to the next.
    """

    @property
    def runs_op_by_op(self) -> bool:
        """Whether no result can depend on which tensors are a graph's outputs.

        A graph is usually run twice: as it stands, where a compiler may fuse its operators, and
        with every intermediate as an output. If this is true, the second run serves as both.
        """
        return False

    @property
    def takes_batches(self) -> bool:
        """Whether the harness should gather runs for `run_batch`."""
        return type(self).run_batch is not Backend.run_batch

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """Return an array for each of `graph.outputs`.

        Raise `Refused` for an invalid graph and `Unsupported` for one that cannot run here.
        """
        if not self.takes_batches:
            raise NotImplementedError(f"{type(self).__name__} has no run(graph, inputs) method")
        given = iter(self.run_batch([Run(graph, inputs)]))
        answer = next(given, None)
        if isinstance(answer, Mapping):
            answer = deepcopy(dict(answer))  # the arrays may lie in the device's memory
        next(given, None)  # lets a generator finish, and so free its device
        if answer is None:
            raise RuntimeError("run_batch gave no answer")
        if isinstance(answer, Exception):
            raise answer
        return answer

    def run_batch(self, runs: Sequence[Run]) -> Iterable[Answer | None]:
        """Return or yield the answer to each run in order, for a device that is slow to start.

        A run whose answer is None, or that the method does not reach, is tried again.
        """
        raise NotImplementedError

    def prepare(self, graphs: Sequence[Graph]) -> None:
        """Get ready for graphs that are about to run, for instance by compiling them together.

        Only a hint: `run` must work without it, and it is `run` that reports a graph's failure.
        """

    def prepare_invalid(self, graphs: Sequence[Graph]) -> None:
        """As `prepare`, and after it, for the coming graphs that must be refused."""

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        """Return the code generated for a graph, as text by stage name, in the stages' order.

        If compiling fails part of the way, return the stages before the failure.
        """
        return {}

    def explain(
        self, graph: Graph, inputs: dict[str, Tensor], fails_on: Callable[[Backend], bool]
    ) -> str:
        """Return more to say about a case that has failed, such as which pass is at fault.

        `fails_on` runs the case on another backend, such as this one with fewer passes, and says
        whether it fails with the same status. If the text opens with a paragraph of one line,
        that line also joins the result's `why`. An exception here is ignored.
        """
        return ""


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
    backend = _construct(point.load(), options)
    if not isinstance(backend, Backend):
        raise Unavailable(f"{name} must be a subclass of tosa_harness.Backend")
    return backend


def _construct(factory: Callable[..., object], options: Mapping[str, Any]) -> object:
    """Call a backend's class. If it refuses an option, suggest the one that was probably meant."""
    try:
        return factory(**options)
    except TypeError as error:
        known = _option_names(factory)
        for name in (name for name in options if name not in known):
            # A class with `**options` may take any name, so only its error can tell.
            if not _takes_any_option(factory) or f"keyword argument {name!r}" in str(error):
                raise Unavailable(unknown("option", name, known)) from None
        raise


def _option_names(factory: Callable[..., object]) -> list[str]:
    """List a class's options, with those of the bases to which it may hand `**options` on."""
    names = []
    for owner in getattr(factory, "__mro__", [factory]):
        parameters = inspect.signature(owner).parameters.values()
        names += [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
        if not _takes_any_option(owner):
            break
    return names


def _takes_any_option(factory: Callable[..., object]) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(factory).parameters.values())
