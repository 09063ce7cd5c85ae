"""Skipping an operation of another dialect that stands outside any function, such as a global.

Its syntax is its dialect's own, so only its brackets and lines can say where it ends.
"""

import re

from tosa_harness.formats.mlir.scanner import STRING, Scanner

_UP_TO_A_BRACKET = re.compile(rf'(?:[^\n"/(\[{{}}]++|{STRING}|/(?!/))++')
"""What a line holds before its next bracket or comment."""
_NEXT_MEMBER = re.compile(
    r'}|{-#|\Z|module\b|"?\w+\.\w|[%#!][\w$.-]+(?::\d+)?\s*(?:=|,\s*%[^=\n]*=)'
)
"""The start of what can follow in a module: its end, an operation, or an alias's definition."""
_TOSA_OPERATION = re.compile(r"(?<![#!\w.])tosa\.\w++(?!\s*=)")


def skip_operation(scanner: Scanner) -> bool:
    """Move past the rest of an operation, and say whether TOSA operations stand within it."""
    start = scanner.at
    while not _NEXT_MEMBER.match(scanner.text, scanner.at) and scanner.at < scanner.end:
        if scanner.sees(("(", "[", "{")):
            scanner.skip_brackets()
        else:
            scanner.need(_UP_TO_A_BRACKET, "the rest of the operation")
    return bool(_TOSA_OPERATION.search(scanner.text, start, scanner.at))
