"""Making a backend's text safe: first to store, in a result, and then to print.

A backend's messages, its device name and its output can hold anything, from bytes that are not
UTF-8 to terminal escape sequences.
"""

import re

_LONGEST_TEXT = 64_000
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""All control characters but tab and newline, those that reorder text, and lone surrogates."""
_WORKFLOW_COMMAND = re.compile(r"(?m)^([^\S\n]*:)(?=:)|(#)(?=#(?:vso)?\[)")
"""The first character of `::name::`, `##[name]` or `##vso[name]`, which CI runners obey."""


def storable(text: str) -> str:
    """Return valid Unicode of limited length, which any file or pipe can take.

    Bytes that are not UTF-8 reach Python as lone surrogates, and are written out as escapes.
    """
    if len(text) > _LONGEST_TEXT:
        half, cut = _LONGEST_TEXT // 2, len(text) - _LONGEST_TEXT
        text = f"{text[:half]}\n[{cut:,} characters are left out]\n{text[-half:]}"
    return text.encode(errors="backslashreplace").decode()


def printable(text: str) -> str:
    """Return text that a terminal or a CI runner shows, and does not act on."""
    text = _COLOUR.sub("", text).replace("\r\n", "\n")
    text = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
    # A backslash after its first character keeps a CI runner from seeing a command.
    return _WORKFLOW_COMMAND.sub(r"\g<0>\\", text)
