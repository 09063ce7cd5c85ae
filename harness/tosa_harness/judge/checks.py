"""Checking the code that a backend generated against a test case's FileCheck lines.

A case may give lines for each stage of a backend's code, such as its SPIR-V or its assembly. Each
line starts with a prefix, and applies only where the backend, or its entry in BUILD.yaml, lists
that prefix. The matching is in the `filecheck` package beside this module; here its failures become
messages.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from tosa_harness.case import BadInput, CodeCheck
from tosa_harness.judge.filecheck.directives import (
    check_order,
    find_directives,
    normalize_spaces,
    parse_directive,
    parse_directives,
)
from tosa_harness.judge.filecheck.errors import CheckFailed
from tosa_harness.judge.filecheck.matcher import match_directives
from tosa_harness.judge.filecheck.numeric import Declarations

_LINES_SHOWN = 3
_COLUMNS_SHOWN = 160


def applies(check: CodeCheck, prefixes: Sequence[str]) -> bool:
    """Say whether any of the check's lines has one of these prefixes."""
    return any(find_directives(check.lines, prefixes))


def validate(check: CodeCheck, path: Path) -> None:
    """Raise `BadInput` for a line that is invalid whichever prefixes apply."""
    # FileCheck takes lines that start with COM or RUN for comments.
    prefixes = set(re.findall(r"^\s*(\w+)", check.lines, re.MULTILINE)) - {"COM", "RUN"}
    found = find_directives(check.lines, sorted(prefixes), _first_line(check))
    try:
        # Lines of different prefixes may never meet, so their variables cannot be said to clash.
        alone = [parse_directive(*parts, Declarations(has_earlier_lines=False)) for parts in found]
        check_order(alone)
    except CheckFailed as error:
        raise BadInput.at(path, error.line, _cause(check, error)) from None


def failure(check: CodeCheck, code: str, prefixes: Sequence[str], file: str) -> str:
    """Return why the code fails the lines that have these prefixes, or "" if it passes.

    At least one line must apply. `file` is the name by which the message calls the case's file.
    """
    text = normalize_spaces(code).encode(errors="replace")
    try:
        match_directives(parse_directives(check.lines, prefixes, _first_line(check)), text)
    except CheckFailed as error:
        excerpt = [] if error.offset is None else _excerpt(text, error.offset, check.stage)
        return "\n".join([f"{file}:{error.line}: {_cause(check, error)}", *excerpt])
    return ""


def _first_line(check: CodeCheck) -> int:
    """Return the line of the case's file on which the check's text starts.

    A YAML block starts on the line after its key, and a one-line string on the key's own.
    """
    return check.line + ("\n" in check.lines)


def _cause(check: CodeCheck, error: CheckFailed) -> str:
    written = check.lines.split("\n")[error.line - _first_line(check)].strip()
    return f"`{written[:_COLUMNS_SHOWN]}`: {error}"


def _excerpt(text: bytes, offset: int, stage: str) -> list[str]:
    """Show a few lines of the code from a byte offset on, with a caret under that offset."""
    before = text[:offset].decode(errors="replace").split("\n")
    rest, *following = text[offset:].decode(errors="replace").split("\n", _LINES_SHOWN)
    lead = f"  {stage}:{len(before)}: {before[-1][-_COLUMNS_SHOWN // 2 :]}"
    numbered = enumerate(following[: _LINES_SHOWN - 1], len(before) + 1)
    return [
        lead + rest[:_COLUMNS_SHOWN],
        " " * len(lead) + "^",
        *(f"  {stage}:{number}: {line[:_COLUMNS_SHOWN]}" for number, line in numbered if line),
    ]
