"""The ways in which a graph can have no result.

The validator, our own arithmetic and backends all raise these. An ERROR_IF and a REQUIRE are the
specification's two kinds of check: the first is on the graph, and the second on its data.
"""

from typing import Any


class Refused(Exception):
    """The graph is invalid: it meets one of the specification's ERROR_IF conditions."""


class InvalidGraph(Refused):
    """The harness's own validator found the graph invalid.

    If a backend only passes this on, that does not show that the implementation refuses the graph.
    """


class Unsupported(Exception):
    """The graph may be valid, but uses something that this backend or file format lacks."""


class Unpredictable(Exception):
    """The inputs break a REQUIRE, so the specification allows any result."""

    def __init__(self, message: str, holds: Any = False) -> None:
        super().__init__(message)
        self.holds = holds
        """The REQUIRE's condition: an array of truth values, if it was tested for each element."""
