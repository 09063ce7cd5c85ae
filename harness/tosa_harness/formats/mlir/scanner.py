"""The scanner for MLIR's text: tokens, types and attributes.

The parsers in `module.py`, `operations.py` and `generic.py` are recursive descent over a `Scanner`.
It has no list of tokens, but a position in the text, so a parser can skip a bracket with all that
it holds and come back later. That matters because most of a model's file is weights.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

MAX_NESTING = 64

T = TypeVar("T")

STRING = r'"(?:[^"\\\n]++|\\.)*+"'
WORD = re.compile(r"[A-Za-z_][\w$.]*")
ALIAS = re.compile(r"[#!][\w$.-]+")
"""The name of an attribute, such as `#loc3`, or of a type, such as `!qtype`."""
_BLANK = re.compile(r"(?:\s++|//[^\r\n]*+)*+")
_STRING = re.compile(STRING)
_NUMBER = re.compile(r"[-+]?(?:0x[0-9A-Fa-f]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)")
_TYPE = re.compile(r"!?[A-Za-z_][\w$.]*(?:<[\w?*]*>)?")
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_ENUM = re.compile(r"#tosa(?:\.\w+<\s*|<\w+\s+)(\w+)\s*>")
"""A TOSA enum in either spelling, `#tosa.nan_mode<IGNORE>` or `#tosa<nan_mode IGNORE>`."""
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
"""What decoding makes of a byte that is not UTF-8."""
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_BRACKETS = {
    opening: re.compile(rf'"0x(?=\w{{64}})|{STRING}|//[^\r\n]*+|->|>=|\{opening}|\{closing}')
    for opening, closing in _CLOSING.items()
}
"""For each opening bracket, the tokens that matter while looking for its partner.

Strings, comments, `->` and `>=` are matched so that a bracket in them is not counted. A long
hexadecimal string is matched by its start alone, and `skip_brackets` jumps over the rest.
"""


class Unreadable(Exception):
    """The text is faulty, or goes beyond what we read. `at` is the offset of the fault."""

    def __init__(self, at: int, cause: str) -> None:
        super().__init__(cause)
        self.at = at


@dataclass(frozen=True)
class Number:
    """A number attribute as it is written, with its type if it states one."""

    text: str
    type: str = ""


@dataclass(frozen=True)
class Elements:
    """A tensor attribute, such as `dense<...>`. Its values stay in the text until needed."""

    form: str
    """The word before the bracket: `dense`, `dense_resource`, `sparse` or `opaque`."""
    span: slice
    """The text between the brackets."""
    type: str


@dataclass(frozen=True)
class Location:
    """What a `loc(...)` holds."""

    text: str


@dataclass(frozen=True)
class Signature:
    """A function type."""

    operands: list[str]
    results: list[str]


def unquoted(literal: str) -> str:
    """Return the text that a string literal stands for."""

    def unescaped(escape: re.Match[bytes]) -> bytes:
        code = escape[1]
        return (
            {b"n": b"\n", b"t": b"\t"}.get(code, code) if len(code) == 1 else bytes([int(code, 16)])
        )

    raw = literal[1:-1].encode(errors="surrogateescape")
    return _ESCAPE.sub(unescaped, raw).decode(errors="replace")


@dataclass
class Scanner:
    """A position in MLIR text, with methods that read what stands there and move past it.

    The position is never on white space or a comment. A type is returned as its text, with aliases
    resolved. Strings, symbols, enum cases and other dialects' attributes all become `str`.
    """

    text: str = field(repr=False)
    aliases: Mapping[str, Any] = field(repr=False)
    """What each `#name` or `!name` that the file defines stands for.

    `Module.declare`, in `module.py`, fills this as it meets the definitions, and all the scanners
    of one module share it.
    """
    end: int
    """Where the file, or the part of it that is being read, ends. No bracket reaches beyond."""
    at: int = 0
    depth: int = 0

    def move(self, to: int) -> None:
        """Go to an offset, and on past any white space and comments."""
        blank = _BLANK.match(self.text, to)
        assert blank
        self.at = blank.end()

    def sees(self, literal: str | tuple[str, ...]) -> bool:
        """Say whether this text comes next, without moving."""
        return self.text.startswith(literal, self.at)

    def take(self, literal: str) -> bool:
        """Move past this text if it comes next, and say whether it did."""
        if found := self.text.startswith(literal, self.at):
            self.move(self.at + len(literal))
        return found

    def match(self, pattern: re.Pattern[str]) -> str:
        """Move past what the pattern matches here, and return that text, which may be empty."""
        found = pattern.match(self.text, self.at)
        if not found:
            return ""
        self.move(found.end())
        return found[0]

    def need(self, wanted: str | re.Pattern[str], what: str = "") -> str:
        """Read what must come next. `what` names it in the error."""
        if isinstance(wanted, str):
            if self.take(wanted):
                return wanted
        elif found := self.match(wanted):
            return found
        raise self.expected(what or repr(wanted))

    def expected(self, what: str) -> Unreadable:
        """Make the error for finding something other than `what` here."""
        found = self.text[self.at : self.at + 30].partition("\n")[0]
        shown = repr(found) if found and self.at < self.end else "the end"
        if _STRAY_BYTE.search(found):
            shown += ", with a byte that is not UTF-8: save the file as UTF-8"
        return Unreadable(self.at, f"expected {what}, found {shown}")

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Count one more level of nesting, so that deep input cannot overflow Python's stack."""
        if self.depth >= MAX_NESTING:
            raise Unreadable(self.at, f"the nesting is over the limit of {MAX_NESTING} levels")
        self.depth += 1
        yield
        self.depth -= 1

    def skip_brackets(self) -> slice:
        """Move past the bracket that opens here and its partner. Return the span between them."""
        start, opening, depth = self.at, self.text[self.at], 0
        text, search, at = self.text, _BRACKETS[opening].search, start
        while found := search(text, at, self.end):
            token, at = found[0], found.end()
            if token == '"0x':
                # These are weights, and `find` reaches their end far sooner than a pattern does.
                at = text.find('"', at) + 1 or len(text)
            elif len(token) == 1:
                depth += 1 if token == opening else -1
                if not depth:
                    self.move(at)
                    return slice(start + 1, at - 1)
        raise Unreadable(start, f"this {opening!r} is never closed")

    def listed(self, opening: str, item: Callable[[], T]) -> list[T]:
        """Read items that are separated by commas, between brackets."""
        self.need(opening)
        if self.take(_CLOSING[opening]):
            return []
        with self.nested():
            items = self.separated(item)
        self.need(_CLOSING[opening])
        return items

    def separated(self, item: Callable[[], T]) -> list[T]:
        """Read one or more items that are separated by commas."""
        items = [item()]
        while self.take(","):
            items.append(item())
        return items

    def name(self) -> str:
        """Read a bare word or a quoted string."""
        return self.match(WORD) or unquoted(self.need(_STRING, "a name"))

    def symbol(self) -> str:
        """Read `@name`, or a nested `@outer::@inner`, which becomes `outer::inner`."""
        self.need("@")
        names = [self.name()]
        while self.take("::@"):
            names.append(self.name())
        return "::".join(names)

    def type(self) -> str:
        text = self.need(_TYPE, "a type")
        if self.sees("<"):
            return f"{text}<{self.text[self.skip_brackets()]}>"
        return self.aliases.get(text, text)

    def types(self) -> list[str]:
        """Read one type, or any number in parentheses."""
        return self.listed("(", self.type) if self.sees("(") else [self.type()]

    def signature(self) -> Signature:
        operands = self.types()
        self.need("->")
        return Signature(operands, self.types())

    def location(self) -> Location | None:
        """Read a `loc(...)`, if one comes next."""
        return Location(self.text[self.skip_brackets()]) if self.opens("loc", "(") else None

    def opens(self, word: str, bracket: str) -> bool:
        """Move past a word if this bracket follows it at once, and say whether it did."""
        return self.sees(word + bracket) and self.take(word)

    def dictionary(self) -> dict[str, Any]:
        """Read the attributes in braces, if there are any."""
        # `{-#` opens the file's metadata, not a dictionary.
        if not self.sees("{") or self.sees("{-#"):
            return {}
        start = self.at
        pairs = self.listed(
            "{", lambda: (self.name(), self.attribute() if self.take("=") else True)
        )
        if len(attributes := dict(pairs)) < len(pairs):
            raise Unreadable(start, "an attribute is given twice")
        return attributes

    def attribute(self) -> Any:
        """Read any attribute. A list or an `array<...>` becomes a list, and a dictionary a dict."""
        if text := self.match(_NUMBER):
            return Number(text, self.type() if self.take(":") else "")
        if self.sees("["):
            return self.listed("[", self.attribute)
        if self.sees("{"):
            return self.dictionary()
        if self.sees("("):
            return self.signature()
        if self.sees('"'):
            text = self.name()
            if self.take(":"):
                self.type()
            return text
        if self.opens("distinct", "["):
            self.skip_brackets()
            return self.listed("<", self.attribute)
        if self.sees("@"):
            return self.symbol()
        if self.sees("#"):
            return self._dialect_attribute()
        if self.take("array<"):
            self.type()
            items = self.separated(self.attribute) if self.take(":") else []
            self.need(">")
            return items
        for form in ("dense", "dense_resource", "sparse", "opaque"):
            if self.opens(form, "<"):
                span = self.skip_brackets()
                if self.text.startswith("tensor<", span.start):
                    return self._typed_elements(form, span)
                self.need(":")
                return Elements(form, span, self.type())
        if location := self.location():
            return location
        word = self.type()
        return {"true": True, "false": False}.get(word, word)

    def _typed_elements(self, form: str, span: slice) -> Elements:
        """Read the form with the type first, as in `dense<tensor<2xmxi8> : [1 : i8, 2 : i8]>`."""
        after, self.at = self.at, span.start
        tensor_type = self.type()
        self.need(":")
        values, self.at = slice(self.at, span.stop), after
        return Elements(form, values, tensor_type)

    def _dialect_attribute(self) -> Any:
        """Read what starts with `#`: an alias's value, a TOSA enum's case, or else the text."""
        text = self.need(ALIAS, "an attribute")
        if not self.sees("<"):
            return self.aliases.get(text, text)
        text += f"<{self.text[self.skip_brackets()]}>"
        if self.take(":"):
            self.type()
        return enum[1] if (enum := _ENUM.fullmatch(text)) else text
