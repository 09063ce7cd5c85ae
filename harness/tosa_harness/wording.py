"""Small pieces of text that messages at every layer share."""

import difflib
from collections.abc import Iterable
from typing import Any


def unknown(what: str, name: object, known: Iterable[str], word: str = "unknown") -> str:
    """Word a complaint about a name, with the one that was probably meant."""
    spellings = {spelt.lower(): str(spelt) for spelt in known}
    close = difflib.get_close_matches(str(name).lower(), spellings, n=5)
    close.sort(
        key=lambda spelt: sorted(spelt) != sorted(str(name).lower())
    )  # swapped letters first
    if close:
        return f"{word} {what} {name!r}; did you mean {spellings[close[0]]!r}?"
    listed = ", ".join(spellings.values()) or "none"
    return f"{word} {what} {name!r}" + (f"; known: {listed}" if len(spellings) < 20 else "")


def brief(value: Any) -> str:
    text = "nothing" if value is None else repr(value)
    return text if len(text) < 100 else text[:96] + " ..."


def table(rows: Iterable[Iterable[str]], indent: str = "") -> str:
    cells = [list(row) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join((indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells)
