"""Small pieces of text that messages at every layer share: suggestions, short values, tables.

This module imports nothing of ours, so that any layer can use it.
"""

import difflib
from collections.abc import Iterable
from typing import Any

_TOO_MANY_TO_LIST = 20
_TOO_LONG_TO_SHOW = 100
_ELLIPSIS = " ..."


def unknown(what: str, name: object, known: Iterable[str], adjective: str = "unknown") -> str:
    """Complain of a name that is not among those `known`, and suggest the one probably meant.

    For example: `unknown operator 'asb'; did you mean 'abs'?` The message starts with `adjective`,
    and then `what`, the kind of thing that was named. With no close match, it lists the known names
    if they are few.
    """
    spellings = {candidate.lower(): str(candidate) for candidate in known}
    close = difflib.get_close_matches(str(name).lower(), spellings, n=5)
    # A name with the same letters in another order is the likeliest.
    close.sort(key=lambda candidate: sorted(candidate) != sorted(str(name).lower()))
    if close:
        return f"{adjective} {what} {name!r}; did you mean {spellings[close[0]]!r}?"
    listed = ", ".join(spellings.values()) or "none"
    return f"{adjective} {what} {name!r}" + (
        f"; known: {listed}" if len(spellings) < _TOO_MANY_TO_LIST else ""
    )


def brief(value: Any) -> str:
    """Show a value in a message, cut short if it is long."""
    text = "nothing" if value is None else repr(value)
    if len(text) < _TOO_LONG_TO_SHOW:
        return text
    return text[: _TOO_LONG_TO_SHOW - len(_ELLIPSIS)] + _ELLIPSIS


def table(rows: Iterable[Iterable[str]], indent: str = "") -> str:
    """Lay rows of cells out in left-aligned columns."""
    cells = [list(row) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join((indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells)


def left_out_by(key: str) -> str:
    """Give the reason of a case that one of a target's keys, such as `level`, leaves out."""
    return f"left out by {key}"
