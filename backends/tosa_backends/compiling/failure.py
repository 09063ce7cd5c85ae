"""Why a compile failed, as data that a `Library` can act on and cache."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tosa_harness import CompileError, Refused, Unsupported

Kind = Literal["refused", "unsupported", "error", "timeout"]
"""A graph is *refused* if the compiler finds it invalid, and *unsupported* if the compiler does not
implement it. Any other failure is a fault of the compiler."""

_EXCEPTIONS = {"refused": Refused, "unsupported": Unsupported}


@dataclass(frozen=True)
class Failure:
    """Why a batch of graphs, or a single graph, did not compile."""

    kind: Kind
    message: str
    blamed: frozenset[int] = frozenset()
    """The positions in the batch of the graphs that the compiler's errors point to, if any."""
    diagnostics: str | None = None
    """All that the compiler printed, if its input alone decides the failure, so it may be cached.

    None after a crash, a hang or a lack of memory or disk: another run might succeed.
    """
    own: Mapping[int, "Failure"] = field(default_factory=dict)
    """By position in the batch, the failure of each graph that the errors point to.

    Only a compiler that keeps the graphs of a batch apart can know these.
    """

    def exception(self) -> Exception:
        """Return the exception by which a backend reports this failure to the harness."""
        return _EXCEPTIONS.get(self.kind, CompileError)(self.message)
