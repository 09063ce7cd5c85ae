"""The extra error that a user allows some operators, as a function from a node to a tolerance.

In BUILD.yaml, a *target* (a backend with its options) may have `tolerate` entries that loosen the
specification's precision rule for chosen operators. They reach the code that judges results as a
`Widening`, so that it need know nothing of that file.
"""

from collections.abc import Callable

from tosa_harness.tosa.bounds import Tolerance
from tosa_harness.tosa.graph import Graph, Node

Widening = Callable[[Graph, Node], Tolerance | None]
"""Gives the extra error that a node is allowed, if any. The graph is the region that holds it."""


def as_specified(graph: Graph, node: Node) -> None:
    """The `Widening` that holds every node to the specification's own rule."""
