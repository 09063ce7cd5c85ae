"""The ways in which a graph can have no result."""


class Refused(Exception):
    """The graph is invalid: it meets one of the specification's ERROR_IF conditions."""


class InvalidGraph(Refused):
    """A refusal by our own validator, so it does not show that a backend refuses the graph."""


class Unsupported(Exception):
    """The graph may be valid, but uses something that this backend or file format lacks."""


class Unpredictable(Exception):
    """The inputs break a REQUIRE, so the specification allows any result."""
