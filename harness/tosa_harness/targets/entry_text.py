"""Changing some keys of one list entry in YAML text, where the entry stands.

Keys that keep their values keep their text, with any anchors and comments. A comment among the
lines that are replaced moves to just above the entry.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from tosa_harness.targets.selectors import SELECTORS
from tosa_harness.targets.splice import Span, Text, block_keys, flow

_COMMENT = re.compile(r"#[^\r\n]*")


def rewrite(text: Text, entry: Span, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """Make an entry, whose keys are `old`, have the keys `new`. Text before it does not move."""
    pairs = {name.value: (name, value) for name, value in entry.pairs()}
    # Keys that come by `<<` cannot be taken away, so all are written out in place of it.
    kept = {key for key in pairs if key in new and old.get(key) == new[key]}
    if kept >= new.keys() and kept != pairs.keys():  # something must take a dropped key's place
        kept.remove(next(key for key in SELECTORS if key in kept))
    stale = [pair for key, pair in pairs.items() if key not in kept]
    fresh = {key: value for key, value in new.items() if key not in kept}
    if not fresh:
        return
    comments = [comment for pair in stale for comment in _comments(text, *pair)]
    for name, value in reversed(stale[1:]):
        if not entry.flow:
            comments += _COMMENT.findall(text.text, value.end, text.line_end(value.end))
        text.remove(entry, name)
    name, value = stale[0] if stale else pairs["reason"]
    separator = ", " if entry.flow else text.newline + " " * text.column(name.start)
    lines = [flow(fresh)[1:-1]] if entry.flow else block_keys(fresh)
    if stale:
        text.replace(name.start, value.end, separator.join(lines))
    else:
        text.replace(name.start, name.start, separator.join([*lines, ""]))
    line = text.line_start(entry.start)
    indentation = re.match(" *", text.text[line : entry.start])
    assert indentation
    text.replace(line, line, "".join(indentation[0] + one + text.newline for one in comments))


def _comments(text: Text, name: Span, value: Span) -> Iterator[str]:
    """Yield the comments from a key to the end of its value, which lie between the scalars."""
    end = name.end
    for scalar in _scalars(value):
        yield from _COMMENT.findall(text.text, end, scalar.start)
        end = scalar.end
    yield from _COMMENT.findall(text.text, end, value.end)


def _scalars(span: Span) -> Iterator[Span]:
    if span.kind in ("scalar", "alias"):
        yield span
    for child in span.children:
        yield from _scalars(child)
