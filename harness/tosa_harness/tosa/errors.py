"""The ways in which a graph can have no result."""


class Refused(Exception):
    """The graph is invalid: it meets one of the specification's ERROR_IF conditions."""


class InvalidGraph(Refused):
    """A refusal by this package's own validator, which is no evidence about a backend."""


class Unsupported(Exception):
    """The graph may be valid, but cannot run here."""


class Unpredictable(Exception):
    """The inputs break a REQUIRE, so the specification allows any result."""
