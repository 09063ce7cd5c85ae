"""Small pieces of text that messages at every layer share: suggestions, short values, tables.

This module imports nothing of ours, so that any layer can use it.
"""

import difflib
from collections.abc import Iterable
from typing import Any


def unknown(what: str, name: object, known: Iterable[str], word: str = "unknown") -> str:
    """Complain of a name that is not among those `known`, and suggest the one probably meant.

    For example: `unknown operator 'asb'; did you mean 'abs'?`
    """
    spellings = {candidate.lower(): str(candidate) for candidate in known}
    close = difflib.get_close_matches(str(name).lower(), spellings, n=5)
    # A name with the same letters in another order is the likeliest.
    close.sort(key=lambda candidate: sorted(candidate) != sorted(str(name).lower()))
    if close:
        return f"{word} {what} {name!r}; did you mean {spellings[close[0]]!r}?"
    listed = ", ".join(spellings.values()) or "none"
    return f"{word} {what} {name!r}" + (f"; known: {listed}" if len(spellings) < 20 else "")


def brief(value: Any) -> str:
    """Show a value in a message, cut short if it is long."""
    text = "nothing" if value is None else repr(value)
    return text if len(text) < 100 else text[:96] + " ..."


def table(rows: Iterable[Iterable[str]], indent: str = "") -> str:
    """Lay rows of cells out in left-aligned columns."""
    cells = [list(row) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join((indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells)
