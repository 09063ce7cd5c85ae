"""Changing YAML text in place. Each insertion has a removal that undoes it, byte for byte."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_PLAIN = re.compile(r"[A-Za-z]([\w ./()'=+-]*[\w./)])?", re.ASCII)
_PLAIN_IN_BLOCK = re.compile(r"[A-Za-z](([\w ./()'=+,;-]|:(?=\S))*[\w./)])?", re.ASCII)
_COMMA = re.compile(r"[ \t]*,[ \t]*")
_WIDTH = 100


@dataclass(eq=False)
class Span:
    """A node, and where its text is. A mapping's children are its keys and values in turn."""

    kind: Literal["scalar", "alias", "list", "map"]
    start: int
    end: int
    value: str = ""
    anchor: str | None = None
    flow: bool = True
    children: list["Span"] = field(default_factory=list)
    source: "Span | None" = None
    """What an alias stands for."""

    @property
    def meant(self) -> "Span":
        return self.source or self

    @property
    def is_null(self) -> bool:
        return self.kind == "scalar" and self.value.lower() in ("", "~", "null")

    def pairs(self) -> Iterator[tuple["Span", "Span"]]:
        return zip(self.children[::2], self.children[1::2], strict=True)

    def own(self, key: str) -> tuple["Span", "Span"] | None:
        """Return a key that this mapping spells out, with its value."""
        return next((pair for pair in self.pairs() if pair[0].value == key), None)

    def holder(self, key: str) -> "Span | None":
        """Return the mapping from which this one has a key: itself, or one that it merges."""
        mapping = self.meant
        if mapping.own(key):
            return mapping
        for merged in (value.meant for name, value in mapping.pairs() if name.value == "<<"):
            for source in merged.children if merged.kind == "list" else [merged]:
                if found := source.holder(key):
                    return found
        return None

    def written(self, key: str) -> tuple["Span", "Span", "Span"]:
        """Return the mapping that holds a key, the key, and its value."""
        if (holder := self.holder(key)) and (pair := holder.own(key)):
            return holder, *pair
        raise KeyError(key)

    def __getitem__(self, key: str) -> "Span":
        return self.written(key)[2]


def spans(text: str) -> Span:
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
    return stack[0].children[0]


def flow(value: Any, plain: re.Pattern[str] = _PLAIN) -> str:
    """Write text, and lists and mappings of it, on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {flow(item)}" for key, item in value.items()) + "}"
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
    lines = []
    for key, item in value.items():
        line = f"{key}: {flow(item, _PLAIN_IN_BLOCK)}"
        is_long = isinstance(item, list) and len(line) > _WIDTH - 8
        lines += [f"{key}:", *(f"  - {flow(one)}" for one in item)] if is_long else [line]
    return [f"- {lines[0]}", *(f"  {line}" for line in lines[1:])]


@dataclass
class Text:
    """Text under edit. An edit leaves the spans before it valid, so work from the end."""

    text: str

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
        end = self.line_end(after)
        self.replace(end, end, "".join(self.newline + " " * column + line for line in lines))

    def remove_lines(self, start: int, end: int) -> None:
        first = self.line_start(start)
        previous = first - (2 if self.text.endswith("\r\n", 0, first) else 1)
        self.replace(previous, self.line_end(end))

    def shift(self, start: int, end: int, by: int) -> None:
        """Change the indentation of the lines that begin between two places."""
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
        step = 2 if parent.kind == "map" else 1
        if not parent.children:
            opened = self.text.index("[", parent.start) + 1
            self.replace(opened, opened, self._gap(opened, items).join(items))
            return
        start, end = parent.children[-step].start, parent.children[-1].end
        if self._has_own_lines(start, end):
            self.add_lines(end, self.column(start), [f"{item}," for item in items])
        else:
            gap = self._gap(parent.children[0].start, items)
            self.replace(end, end, "".join(gap + item for item in items))

    def _gap(self, first: int, items: Sequence[str]) -> str:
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
