"""Reading YAML into mappings and lists that remember the line of each item.

Manifests (the YAML files in which users write tests) and BUILD.yaml (the configuration) are both
read here, so that any later error can give its file and line. The reader limits size and nesting,
refuses duplicate keys, and explains common typing mistakes.

Scalars follow YAML 1.2, so `no` is a word, `010` is ten and `1e-3` is a number.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tosa_harness.case import BadInput
from tosa_harness.cases.reading import read_bytes

MAX_BYTES = 8 << 20
MAX_DEPTH = 64
MAX_VALUES = 4_000_000
"""How many values a document may have once an alias is written out.

It is checked at each alias, since only aliases can make a document outgrow `MAX_BYTES`.
"""

_TEXT_KEYS = frozenset(["name", "test", "case", "device", "reason", "issue", "file", "model"])
"""Values of these keys stay text, so that `name: 1.10` is not the number 1.1."""
_OPEN_KEYS = frozenset(["options", "matrix", "let", "defaults"])
"""The keys whose values are mappings with names of the user's choice, such as variables.

Anywhere inside such a value, a key that happens to be in `_TEXT_KEYS` is not treated as text.
"""
_LEAST_DEPTH_OF_OPEN_KEYS = 2
"""Where a manifest's case or a BUILD.yaml target has its keys. The top-level mapping is at depth 0.

Nearer the top, a word such as `options` is only a name that the user gave to something.
"""
_LEAST_DEPTH_OF_TENSOR_VALUES = 4
"""Lists nested this deep may hold a tensor's numbers, of which there can be millions."""
_TOO_DEEP = f"nesting is over the limit of {MAX_DEPTH} levels"
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_SPECIAL_FLOATS = {".nan": "nan", ".inf": "inf", "+.inf": "inf", "-.inf": "-inf"}
# An integer has at most 41 digits here: far more than any element type holds, and far fewer than
# the thousands at which Python's `int` raises an error. A longer decimal is read as a float.
_NUMBER = re.compile(
    r"(?P<int>[-+]?\d[\d_]{0,40})|(?P<hex>[-+]?0x[\da-f][\da-f_]{0,40})"
    r"|(?P<float>[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)",
    re.ASCII,
)


class Place(NamedTuple):
    """A line of a file."""

    path: Path
    line: int

    def error(self, cause: str) -> BadInput:
        return BadInput.at(self.path, self.line, cause)


class Map(dict[str, Any]):
    """A YAML mapping, with the place where it starts and the place of each key."""

    place: Place
    places: dict[str, Place]
    is_shared = False
    """Whether an anchor offers its keys to other places, which may each use only some of them."""

    def copy(self) -> "Map":
        """Copy the places too, which `dict.copy` would drop."""
        copied = Map(self)
        copied.place, copied.places = self.place, dict(self.places)
        return copied


class Seq(list[Any]):
    """A YAML list, with the place where it starts and the places of its items.

    Deeply nested scalars on the list's first line have no place of their own, which saves memory in
    large tensors.
    """

    place: Place
    places: dict[int, Place]


class Hex(int):
    """An integer that was written in hex with no minus sign, and so stands for a bit pattern.

    `0xFF` is -1 as an i8. A negative one such as `-0x10` is no bit pattern, and stays a plain int.
    """

    def __repr__(self) -> str:
        return hex(self)


KeyPath = tuple[str | int, ...]
"""The keys and list indices that lead to a value, such as `("inputs", "x", "values", 3)`."""


class ErrorAtKey(Exception):
    """A mistake in the value at a `KeyPath`.

    Code that reads a value raises this, as it knows no lines. The code that holds the document
    catches it, and finds the file and line with `locate`.
    """

    def __init__(self, at: Sequence[str | int], cause: str) -> None:
        super().__init__(cause)
        self.at = tuple(at)


def locate(node: Map | Seq, at: Iterable[str | int]) -> Place:
    """Return the place of the value at a key path. Steps that the document lacks are skipped."""
    place = node.place
    inner: Any = node
    for step in at:
        if step in getattr(inner, "places", ()):
            place, inner = inner.places[step], inner[step]
    return place


def read_document(path: Path) -> Map:
    """Read a YAML file whose top level is a mapping. Raise `BadInput` for any mistake in it."""
    try:
        source = read_bytes(path, MAX_BYTES)
    except OSError as error:
        raise BadInput.at(path, None, f"cannot read it: {error.strerror}") from None
    return parse_document(source, path)


def parse_document(source: bytes, path: Path) -> Map:
    """Read YAML that is already in memory. `path` is only for places and messages."""
    try:
        documents = list(_Reader(path, yaml.parse(source, Loader=yaml.CSafeLoader)).documents())
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, source, error) from None
    except yaml.reader.ReaderError as error:
        line = source.count(b"\n", 0, error.position) + 1
        raise BadInput.at(path, line, f"{error.reason}; save the file as UTF-8") from None
    if len(documents) > 1:
        raise documents[1][1].error("a second YAML document starts here; one file holds one")
    if not documents or not isinstance(documents[0][0], Map):
        raise BadInput.at(path, 1, "expected `key: value` lines at the top level")
    return documents[0][0]


def read_value(text: str) -> Any:
    """Read a value from the command line: a list, a mapping, a number, or else the text itself."""
    if not text.startswith(("[", "{")):
        return scalar(text) if text else text
    try:
        [(value, _)] = _Reader(Path(), yaml.parse(text, Loader=yaml.CSafeLoader)).documents()
    except (yaml.YAMLError, BadInput):
        return text
    return value


def _syntax_error(path: Path, source: bytes, error: yaml.MarkedYAMLError) -> BadInput:
    """Reword the parser's complaint, with the likely cause where the line shows one."""
    line = error.problem_mark.line if error.problem_mark else 0
    cause = str(error.problem)
    if error.context and error.context_mark:
        cause += f" ({error.context} that starts on line {error.context_mark.line + 1})"
    text = b"".join(source.splitlines()[line : line + 1])
    if "depth" in cause:  # the parser reads ahead, and may meet its own limit on depth before ours
        cause = _TOO_DEEP
    elif re.match(rb" *\t", text):
        cause = "a tab indents this line; YAML takes only spaces"
    elif "\N{NO-BREAK SPACE}".encode() in b"".join(
        source.splitlines()[max(line - 1, 0) : line + 1]
    ):
        cause += "; this line or the last has a no-break space, which YAML takes for a letter"
    elif re.search(rb"[:\[,-] *\*", text):
        cause += "; put a pattern that starts with * in quotes"
    return BadInput.at(path, line + 1, cause)


@lru_cache(1 << 16)
def scalar(text: str) -> Any:
    """Return what an unquoted word means. `inf` and `nan` stay words until a number is wanted."""
    word = text.lower()
    if number := _NUMBER.fullmatch(word):
        if number["float"]:
            # A number such as 1e999 stays text, so that it is refused and not taken for infinity.
            return text if math.isinf(float(word)) else float(word)
        if number["hex"]:
            value = int(word.replace("_", ""), 16)
            return value if word[0] == "-" else Hex(value)
        # An int has no negative zero, and in a float tensor that sign is what the test is about.
        return -0.0 if word == "-0" else int(word.replace("_", ""))
    return float(_SPECIAL_FLOATS[word]) if word in _SPECIAL_FLOATS else _WORDS.get(word, text)


class _Anchor(NamedTuple):
    """A value that aliases can repeat, with what each repetition adds to the document."""

    value: Any
    size: int
    levels: int


class _Reader:
    """Builds values from PyYAML's events, and so can stop at a limit before memory is spent."""

    def __init__(self, path: Path, events: Iterator[Any]) -> None:
        self.path, self.events = path, events
        self.anchors: dict[str, _Anchor] = {}
        self.count = 0  # of the values so far, with aliases written out
        self.deepest = 0  # the greatest depth within the node that is being read
        self.text_keys = _TEXT_KEYS
        self.open_anchors = 0  # of the nodes that are being read

    def documents(self) -> Iterator[tuple[Any, Place]]:
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (node := self.node(event, 0)) is not None:
                yield node, self.place(event)

    def place(self, event: Any) -> Place:
        return Place(self.path, event.start_mark.line + 1)

    def node(self, event: Any, depth: int, as_text: bool = False) -> Any:
        """Read the value that starts at an event. With `as_text`, scalars stay strings."""
        # An anchor must know how many values and levels lie within it, as each alias adds them
        # again. So note the count so far, and measure the depth afresh for this node.
        count_before, deepest_before, self.deepest = self.count, self.deepest, depth
        self.count += 1
        if depth > MAX_DEPTH:
            raise self.place(event).error(_TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            value = self.alias(event, depth)
        else:
            # Only YAML's standard tags, such as `!!str`, are allowed.
            if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
                raise self.place(event).error(f"the tag {event.tag} means nothing here")
            if event.anchor:
                self.open_anchors += 1
            if isinstance(event, yaml.ScalarEvent):
                quoted = event.style or (event.tag or "").endswith(":str")
                value = event.value if quoted or (as_text and event.value) else scalar(event.value)
            elif isinstance(event, yaml.SequenceStartEvent):
                value = self.sequence(event, depth, as_text)
            else:
                value = self.mapping(event, depth)
            if event.anchor:
                self.open_anchors -= 1
                self.anchors[event.anchor] = _Anchor(
                    value, self.count - count_before, self.deepest - depth
                )
        self.deepest = max(deepest_before, self.deepest)
        return value

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            cause = (
                f"no anchor is named {event.anchor!r}; put a pattern that starts with * in quotes"
            )
            raise self.place(event).error(cause)
        value, size, levels = self.anchors[event.anchor]
        self.count += size
        self.deepest = depth + levels
        if self.count > MAX_VALUES or self.deepest > MAX_DEPTH:
            limit = f"{MAX_VALUES:,} values or {MAX_DEPTH} levels"
            raise self.place(event).error(f"aliases expand past the limit of {limit}")
        return value

    def sequence(self, start: Any, depth: int, as_text: bool) -> Seq:
        items = Seq()
        items.place, items.places = self.place(start), {}
        place = items.place
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            if event.start_mark.line + 1 != place.line:
                place = self.place(event)
            is_scalar = isinstance(event, yaml.ScalarEvent)
            # Every item gets a place, but for a tensor's numbers on the list's own first line.
            if place is not items.place or not is_scalar or depth < _LEAST_DEPTH_OF_TENSOR_VALUES:
                items.places[len(items)] = place
            items.append(self.node(event, depth + 1, as_text))
        return items

    def mapping(self, start: Any, depth: int) -> Map:
        items = Map()
        items.place, items.places = self.place(start), {}
        items.is_shared = self.open_anchors > 0
        # Unlike `items`, this leaves out the keys that `<<` merged in, which may be overridden.
        written: set[str] = set()
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key, place = self.node(event, depth + 1, as_text=True), self.place(event)
            if not isinstance(key, str):
                raise place.error('a key must be a word; put a template in quotes: "{{ name }}"')
            text_keys = self.text_keys
            if key in _OPEN_KEYS and depth >= _LEAST_DEPTH_OF_OPEN_KEYS:
                self.text_keys = frozenset()
            value = self.node(next(self.events), depth + 1, as_text=key in text_keys)
            self.text_keys = text_keys
            if key == "<<":
                _merge(items, value if isinstance(value, list) else [value], place)
                continue
            if key in written:
                raise place.error(f"duplicate key {key!r}, first on line {items.places[key].line}")
            written.add(key)
            items[key], items.places[key] = value, place
        return items


def _merge(items: Map, sources: list[Any], place: Place) -> None:
    """Apply YAML's merge key, `<<`: add the sources' keys that `items` lacks."""
    for source in sources:
        if not isinstance(source, Map):
            raise place.error("<< takes a mapping, or a list of them")
        items.is_shared |= source.is_shared
        for key in [key for key in source if key not in items]:
            items[key], items.places[key] = source[key], source.places[key]
