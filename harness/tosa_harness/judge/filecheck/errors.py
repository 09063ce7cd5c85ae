"""The two ways in which FileCheck lines fail: they cannot be read, or the text does not fit."""


class InvalidPattern(Exception):
    """A pattern is malformed or unsupported, or uses a variable that has no value."""


class CheckFailed(Exception):
    """A directive is invalid, or the checked text does not satisfy it.

    `line` is the directive's line number. `offset` is the place in the checked text that explains
    the failure, or None where the directive itself is at fault.
    """

    def __init__(self, line: int, cause: str, offset: int | None = None) -> None:
        super().__init__(cause)
        self.line = line
        self.offset = offset
