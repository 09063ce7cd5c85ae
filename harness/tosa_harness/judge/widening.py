"""How a target's `tolerate` entries reach the judge: as a function from a node to a tolerance."""

from collections.abc import Callable

from tosa_harness.tosa.bounds import Tolerance
from tosa_harness.tosa.graph import Graph, Node

Widening = Callable[[Graph, Node], Tolerance | None]
"""Gives the extra error that a node is allowed, if any. The graph is the region that holds it."""


def as_specified(graph: Graph, node: Node) -> None:
    """The `Widening` that holds every node to the specification's own rule."""
