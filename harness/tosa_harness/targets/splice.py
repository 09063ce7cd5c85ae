"""Changing YAML text in place, so that its comments, quotes and layout stay as they were typed.

`spans` finds where each node lies in the text, `flow` and `block` write new nodes, and `Text` makes
the edits. Each insertion has a removal that undoes it byte for byte, which YAML libraries that load
and dump a document cannot promise. Nothing here knows about targets or their lists.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_PLAIN = re.compile(r"[A-Za-z]([\w ./()'=+-]*[\w./)])?", re.ASCII)
_PLAIN_IN_BLOCK = re.compile(r"[A-Za-z](([\w ./()'=+,;-]|:(?=\S))*[\w./)])?", re.ASCII)
_COMMA = re.compile(r"[ \t]*,[ \t]*")
_WIDTH = 90
"""How much of a line a list may fill. That leaves room for its indentation in 100 columns."""


@dataclass(eq=False)
class Span:
    """A YAML node, and the offsets of its text. A mapping's children are keys and values in turn.

    `flow` is false for a collection that is written with indentation, and true for all else.
    """

    kind: Literal["scalar", "alias", "list", "map"]
    start: int
    end: int
    value: str = ""
    anchor: str | None = None
    flow: bool = True
    children: list["Span"] = field(default_factory=list)
    source: "Span | None" = None
    """For an alias, the node that has its anchor."""

    @property
    def resolved(self) -> "Span":
        """The node itself, or the one that an alias stands for."""
        return self.source or self

    @property
    def is_null(self) -> bool:
        return self.kind == "scalar" and self.value.lower() in ("", "~", "null")

    @property
    def is_entry(self) -> bool:
        """Whether the node is one value of a list, and neither a list itself nor null."""
        return self.kind != "list" and not self.is_null

    def pairs(self) -> Iterator[tuple["Span", "Span"]]:
        return zip(self.children[::2], self.children[1::2], strict=True)

    def own(self, key: str) -> tuple["Span", "Span"] | None:
        """Return a key and its value if this mapping has it directly, and not by `<<`."""
        return next((pair for pair in self.pairs() if pair[0].value == key), None)

    def owner(self, key: str) -> "Span | None":
        """Return the mapping from which this one has a key: itself, or one that it merges."""
        mapping = self.resolved
        return mapping if mapping.own(key) else mapping.merges(key)

    def merges(self, key: str) -> "Span | None":
        """Return the mapping from which `<<` brings a key, even if this one overrides it."""
        for merged in (value.resolved for name, value in self.pairs() if name.value == "<<"):
            for source in merged.children if merged.kind == "list" else [merged]:
                if found := source.owner(key):
                    return found
        return None

    def definition(self, key: str) -> tuple["Span", "Span", "Span"]:
        """Return the mapping that holds a key, the key, and its value."""
        if (owner := self.owner(key)) and (pair := owner.own(key)):
            return owner, *pair
        raise KeyError(key)

    def __getitem__(self, key: str) -> "Span":
        return self.definition(key)[2]


def spans(text: str) -> Span:
    """Return the span of a document's top node, which is null for an empty file."""
    starts = [0, *(match.end() for match in _BREAK.finditer(text)), len(text)]
    anchors: dict[str, Span] = {}
    stack = [Span("list", 0, 0)]
    events: Iterator[Any] = yaml.parse(text, Loader=yaml.CSafeLoader)
    for event in events:
        start, end = (
            starts[mark.line] + mark.column for mark in (event.start_mark, event.end_mark)
        )
        if isinstance(event, yaml.CollectionEndEvent):
            closed = stack.pop()
            closed.end = end if closed.flow else closed.children[-1].end
        elif isinstance(event, yaml.AliasEvent):
            stack[-1].children.append(Span("alias", start, end, source=anchors[event.anchor or ""]))
        elif isinstance(event, yaml.NodeEvent):
            span = Span("scalar", start, start + len(text[start:end].rstrip()), anchor=event.anchor)
            stack[-1].children.append(span)
            anchors[event.anchor or ""] = span
            if isinstance(event, yaml.ScalarEvent):
                span.value = event.value
            elif isinstance(event, yaml.CollectionStartEvent):
                span.kind = "list" if isinstance(event, yaml.SequenceStartEvent) else "map"
                span.flow = bool(event.flow_style)
                stack.append(span)
    return stack[0].children[0] if stack[0].children else Span("scalar", 0, 0)


def flow(value: Any, plain: re.Pattern[str] = _PLAIN) -> str:
    """Write a value on one line. A string is quoted unless it matches `plain` and stays text."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    if not isinstance(value, str):
        return str(value)
    if plain.fullmatch(value) and yaml.load(value, yaml.CSafeLoader) == value:
        return value
    return yaml.safe_dump(str(value), default_style='"', width=1 << 30, allow_unicode=True).strip()


def block(value: Any) -> list[str]:
    """Write one item of a block list."""
    if not isinstance(value, Mapping):
        return [f"- {flow(value)}"]
    lines = block_keys(value)
    return [f"- {lines[0]}", *(f"  {line}" for line in lines[1:])]


def block_keys(mapping: Mapping[str, Any]) -> list[str]:
    """Write the lines of a block mapping. A long list fills several."""
    lines = []
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            lines += [f"{flow(key)}:", *(f"  {line}" for line in block_keys(value))]
        elif isinstance(value, list) and value:
            first, *others = map(flow, value)
            lines.append(f"{flow(key)}: [{first}")
            for item in others:
                if len(lines[-1]) + len(item) < _WIDTH:
                    lines[-1] += f", {item}"
                else:
                    lines[-1:] = [f"{lines[-1]},", f"  {item}"]
            lines[-1] += "]"
        else:
            lines.append(f"{flow(key)}: {flow(value, _PLAIN_IN_BLOCK)}")
    return lines


@dataclass
class Text:
    """Text under edit. An edit leaves the spans before it valid, so work from the end."""

    text: str

    def of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def replace(self, start: int, end: int, new: str = "") -> None:
        self.text = self.text[:start] + new + self.text[end:]

    @property
    def newline(self) -> str:
        return match[0] if (match := re.search("\r\n|[\n\r]", self.text)) else "\n"

    def line_start(self, at: int) -> int:
        return max(self.text.rfind(end, 0, at) for end in "\r\n") + 1

    def line_end(self, at: int) -> int:
        return match.start() if (match := _BREAK.search(self.text, at)) else len(self.text)

    def column(self, at: int) -> int:
        return at - self.line_start(at)

    def dash(self, item: Span) -> int:
        """Find the dash of a block list's item, which may be on an earlier line."""
        end = item.start
        while not (found := re.match(r" *-", self.text[self.line_start(end) : end])):
            end = self.line_start(end) - 1
        return self.line_start(end) + found.end() - 1

    def add_lines(self, after: int, column: int, lines: Sequence[str]) -> None:
        """Insert lines, indented to a column, below the line that holds the offset `after`."""
        end = self.line_end(after)
        new = "".join(self.newline + " " * column + line for line in lines)
        self.replace(end, end, new if self.text else new[1:] + "\n")

    def remove_lines(self, start: int, end: int) -> None:
        """Delete the lines from one offset to another, with the line break before them."""
        first, last = self.line_start(start), self.line_end(end)
        if first == 0:
            self.replace(0, last + len(self.newline))
        else:
            self.replace(first - (2 if self.text.endswith("\r\n", 0, first) else 1), last)

    def indent(self, start: int, end: int, by: int) -> None:
        """Change the indentation of the lines that begin between two offsets."""
        pattern = rf"(?<=[\r\n]) {{0,{max(-by, 0)}}}(?=[^\r\n])"
        self.replace(start, end, re.sub(pattern, " " * by, self.text[start:end]))

    def _has_own_lines(self, start: int, end: int) -> bool:
        """Say whether an item of a flow collection stands alone, with a comma after it."""
        before, after = (
            self.text[self.line_start(start) : start],
            self.text[end : self.line_end(end)],
        )
        return not before.strip() and bool(re.fullmatch(r"\s*,\s*(#.*)?", after))

    def add_to_flow(self, parent: Span, items: Sequence[str]) -> None:
        """Append items to a `[...]` or a `{...}`, on lines of their own if its last one is."""
        step, bracket = (2, "{") if parent.kind == "map" else (1, "[")
        if not parent.children:
            opened = self.text.index(bracket, parent.start) + 1
            self.replace(opened, opened, self._separator(opened, items).join(items))
            return
        start, end = parent.children[-step].start, parent.children[-1].end
        if self._has_own_lines(start, end):
            self.add_lines(end, self.column(start), [f"{item}," for item in items])
        else:
            separator = self._separator(parent.children[0].start, items)
            self.replace(end, end, "".join(separator + item for item in items))

    def _separator(self, first: int, items: Sequence[str]) -> str:
        return ", " if len(items) == 1 else f",{self.newline}{' ' * self.column(first)}"

    def remove(self, parent: Span, child: Span) -> None:
        """Remove an item of a list, or a key with its value."""
        index = parent.children.index(child)
        start, end = child.start, parent.children[index + (parent.kind == "map")].end
        previous = parent.children[index - 1].end if index else start
        if not parent.flow:
            self.remove_lines(self.dash(child) if parent.kind == "list" else start, end)
        elif self._has_own_lines(start, end):
            self.remove_lines(start, end)
        elif self.text[previous:start].strip() == ",":
            self.replace(previous, end)
        else:
            self.replace(start, comma.end() if (comma := _COMMA.match(self.text, end)) else end)
