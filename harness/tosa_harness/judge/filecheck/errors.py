"""The two errors of the FileCheck matcher, of which its callers catch only `CheckFailed`.

The code that reads or searches for one pattern knows no line numbers, and raises `InvalidPattern`.
`directives.py` and `matcher.py` catch that, and raise a `CheckFailed` with the directive's line.
"""


class InvalidPattern(Exception):
    """A pattern is malformed or unsupported, or uses a variable that has no value.

    It never leaves this package.
    """


class CheckFailed(Exception):
    """A directive is invalid, or the checked text does not satisfy it.

    A *directive* is one line such as `CHECK-NEXT: ret`, and `line` is its line number. `offset` is
    the place in the checked text, in bytes from its start after spaces are normalised, that
    explains the failure, or None where the directive itself is at fault.
    """

    def __init__(self, line: int, cause: str, offset: int | None = None) -> None:
        super().__init__(cause)
        self.line = line
        self.offset = offset
