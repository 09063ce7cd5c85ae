"""Adding entries to a list in YAML text, and taking them out, however the list is written.

The functions here take the `Text` of a file and the `Span` of the mapping that has the list: a
target in BUILD.yaml, or the top level of a list file. After an edit, that span is out of date.

A plain list simply grows. One that cannot, because it is an alias, a single entry or a list that
others refer to, is wrapped in a new one: `*shared` becomes `[*shared, {test: ...}]`. `unwrap` takes
the wrapper off again, so that removing an entry restores the file byte for byte.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from tosa_harness.targets.splice import Span, Text, block, flow

_LONGEST_ONE_LINE_ENTRY = 200


def add_list(text: Text, mapping: Span, key: str, items: Sequence[Any]) -> None:
    """Write a list that the mapping does not have yet. An empty file counts as a mapping."""
    lines = [f"{key}:", *(f"  {line}" for item in items for line in block(item))]
    if mapping.is_null:
        text.add_lines(len(text.text.rstrip()), 0, lines)
    elif mapping.flow:
        is_one_entry = len(items) == 1 and not isinstance(items[0], list)
        text.add_to_flow(mapping, [f"{key}: {flow(items[0] if is_one_entry else items)}"])
    else:
        text.add_lines(mapping.end, text.column(mapping.children[0].start), lines)


def extend_list(text: Text, mapping: Span, key: str, items: Sequence[Any]) -> None:
    """Add entries at the end of a list that the mapping has, in the style of its last entry."""
    _, name, value = mapping.definition(key)
    column = text.column(name.start)
    lines = [line for item in items for line in block(item)]
    one_line_each = [f"- {flow(item)}" for item in items]
    can_grow = value.kind == "list" and not (value.anchor and f"*{value.anchor}" in text.text)
    if can_grow and value.flow:
        text.add_to_flow(value, [*map(flow, items)])
    elif can_grow:
        last = value.children[-1]
        is_short = max(map(len, one_line_each)) <= _LONGEST_ONE_LINE_ENTRY
        style = one_line_each if last.flow and last.kind == "map" and is_short else lines
        text.add_lines(value.end, text.column(text.dash(last)), style)
    elif value.start == value.end and not mapping.flow:  # nothing follows the colon
        text.add_lines(name.end, column + 2, one_line_each)
    elif value.flow:
        old = text.of(value)
        old = f"[{old}]" if value.resolved.is_entry else old  # how `unwrap` knows a single entry
        new = ", ".join(filter(None, [old, *map(flow, items)]))
        text.replace(value.start, value.end, f"[{new}]")
    else:
        colon = text.text.index(":", name.end) + 1
        text.add_lines(value.end, column + 2, lines)
        text.indent(colon, value.end, 4)
        text.replace(colon, colon, f"{text.newline}{' ' * column}  -")


def only_item(mapping: Span, key: str) -> Span | None:
    """Return the item of a list that has just one and no anchor, as a needless wrapper has."""
    _, value = mapping.own(key) or (None, None)
    if value and value.kind == "list" and not value.anchor and len(value.children) == 1:
        return value.children[0]
    return None


def unwrap(text: Text, mapping: Span, key: str) -> None:
    """Take off the wrapper that `extend_list` made, once the entries added with it are gone."""
    if not (item := only_item(mapping, key)):
        return
    _, name, value = mapping.definition(key)
    if text.of(value) == f"[{text.of(item)}]" and not item.resolved.is_entry:
        inner = item.children[0] if len(item.children) == 1 and not item.anchor else item
        text.replace(value.start, value.end, text.of(inner if inner.resolved.is_entry else item))
    elif not value.flow and not item.flow:
        colon, dash = text.text.index(":", name.end) + 1, text.dash(item)
        if text.line_end(dash) < item.children[0].start and not text.text[colon:dash].strip():
            text.indent(dash, item.end, -4)
            text.replace(colon, dash + 1)


def drop_if_bare(text: Text, mapping: Span, key: str) -> None:
    """Remove a key that has no value. Give it `[]` if it has a comment, or overrides a merge."""
    name, value = mapping.own(key) or (None, None)
    if not name or not value or value.start != value.end or mapping.flow:
        return
    colon = text.text.index(":", name.end) + 1
    if mapping.merges(key) or text.text[colon : text.line_end(colon)].strip():
        text.replace(colon, colon, " []")
    else:
        text.remove_lines(name.start, colon)


def spans_to_remove(
    text: Text, mapping: Span, key: str, entries: Collection[int], tests: Mapping[int, str]
) -> dict[Span, Span]:
    """Return the spans to delete, each with the collection that it is in.

    `entries` are the indices of the entries to remove. `tests` gives, by index, the entries that
    are only to lose one name from their `test`. Aliases are followed to the text they stand for.
    """
    owner, name, value = mapping.definition(key)
    found = list(_entry_spans(value, owner))
    removed = dict(found[index] for index in entries)
    # The key must stay where it overrides a list that the mapping would otherwise merge.
    if value in removed or (
        _loses_every_line(text, name, value, removed) and not owner.merges(key)
    ):
        removed = {name: owner}
    for index, test in tests.items():
        names = found[index][0]["test"].resolved
        removed |= {one: names for one in names.children if one.resolved.value == test}
    return removed


def entry_spans(mapping: Span, key: str) -> list[Span]:
    """Return the entries of a list that the mapping has, or merges, in order."""
    owner, _, value = mapping.definition(key)
    return [span for span, _ in _entry_spans(value, owner)]


def _entry_spans(value: Span, parent: Span) -> Iterator[tuple[Span, Span]]:
    """Yield each entry of a list, however nested, with the collection that it is in."""
    if value.resolved.kind == "list":
        for item in value.resolved.children:
            yield from _entry_spans(item, value.resolved)
    elif not value.resolved.is_null:
        yield value, parent


def _loses_every_line(text: Text, name: Span, value: Span, removed: Collection[Span]) -> bool:
    """Say whether a list in the style of `add_list` would leave only its key, and no comment."""
    if value.flow or value.kind != "list" or value.anchor:
        return False
    ends = [name.end, *(item.end for item in value.children)]
    return all(
        item in removed and not item.flow and "#" not in text.text[end : item.start]
        for end, item in zip(ends, value.children, strict=False)
    )
