"""Reading POSIX extended regular expressions, in the dialect of LLVM's regex library.

Python's `re` reads the same text differently: it has no `[[:digit:]]`, a backslash escapes within
its brackets, and its `\\d` is a digit where LLVM's is the letter d. An expression is read here into
a sequence of nodes, which `regex_search.py` matches. As in LLVM, the unit is the byte.
"""

import re
import string
from dataclasses import dataclass
from enum import Enum, auto

from tosa_harness.judge.filecheck.errors import InvalidPattern

MAX_NESTING = 32
_MAX_COUNT = 255
"""The largest count in `{m,n}`, which is POSIX's `RE_DUP_MAX`."""
_ALL_BUT_NEWLINE = frozenset(range(256)) - {ord("\n")}
_VISIBLE = string.ascii_letters + string.digits + string.punctuation
_CLASSES = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "blank": " \t",
    "cntrl": "".join(map(chr, [*range(1, 32), 127])),
    "digit": string.digits,
    "graph": _VISIBLE,
    "lower": string.ascii_lowercase,
    "print": _VISIBLE + " ",
    "punct": string.punctuation,
    "space": string.whitespace,
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}
_REPETITION = rb"[*+?]|\{\d"
_COUNTS = {b"*": (0, None), b"+": (1, None), b"?": (0, 1)}


@dataclass(frozen=True)
class Literal:
    """These bytes, in order."""

    text: bytes


@dataclass(frozen=True)
class AnyOf:
    """One byte out of a set."""

    members: frozenset[int]


class Anchor(Enum):
    """A condition on a position, which consumes no text."""

    LINE_START = auto()
    LINE_END = auto()
    WORD_START = auto()
    WORD_END = auto()


@dataclass(frozen=True)
class Repeat:
    """The body, from `least` to `most` times. With `most` None there is no upper limit."""

    body: "Regex"
    least: int
    most: int | None


@dataclass(frozen=True)
class Choice:
    """Any one of the branches."""

    branches: tuple["Regex", ...]
    ends_with_bare_byte: bool
    """Whether the last branch ends with a character or a set that is not in a group of its own.

    `regex_search.py` needs this to follow a quirk of LLVM's in where a match starts.
    """


Node = Literal | AnyOf | Anchor | Repeat | Choice
Regex = tuple[Node, ...]
"""Nodes that match one after another. Parentheses only group, so they leave no node."""


def parse_regex(source: str) -> Regex:
    """Read an expression. Raise `InvalidPattern` for one that LLVM refuses or that we lack."""
    try:
        return _Parser(source.encode()).alternatives(depth=0)
    except InvalidPattern as error:
        raise InvalidPattern(f"in the regular expression `{source}`: {error}") from None


class _Parser:
    """A recursive-descent parser, with one method for each rule of the grammar.

    `sees` looks ahead and `take` consumes. Both are given the token as a Python regular expression.
    """

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.offset = 0
        self.last_group_end = 0

    def sees(self, token: bytes) -> re.Match[bytes] | None:
        return re.compile(token).match(self.source, self.offset)

    def take(self, token: bytes) -> re.Match[bytes] | None:
        if found := self.sees(token):
            self.offset = found.end()
        return found

    def next_byte(self, complaint_at_end: str) -> int:
        if self.offset == len(self.source):
            raise InvalidPattern(complaint_at_end)
        self.offset += 1
        return self.source[self.offset - 1]

    def alternatives(self, depth: int) -> Regex:
        if depth > MAX_NESTING:
            raise InvalidPattern(f"parentheses are nested over the limit of {MAX_NESTING} levels")
        branches = [self.branch(depth)]
        while self.take(rb"\|"):
            branches.append(self.branch(depth))
        if len(branches) == 1:
            return branches[0]
        sets = [found.members for found in map(single_set, branches) if found]
        if len(sets) == len(branches):  # a repeated set is searched much faster than a choice
            return (AnyOf(frozenset().union(*sets)),)
        last = branches[-1][-1:]
        # The `b` of `a|b` is bare and that of `a|(b)` is not. Groups leave no node, so only the
        # position of the last `)` tells them apart.
        is_bare = single_set(last) is not None and self.offset != self.last_group_end
        return (Choice(tuple(branches), is_bare),)

    def branch(self, depth: int) -> Regex:
        start = self.offset
        nodes: list[Node] = []
        while not self.sees(rb"\||\Z|\)" if depth else rb"\||\Z"):
            nodes += self.repeated(depth)
        if self.offset == start:
            raise InvalidPattern("an expression or an alternative is empty")
        return tuple(nodes)

    def repeated(self, depth: int) -> Regex:
        if self.sees(_REPETITION):
            raise InvalidPattern("a repetition must follow a character, a set or a group")
        if self.take(rb"\^"):
            return (Anchor.LINE_START,)
        body = self.atom(depth)
        if sign := self.take(rb"[*+?]"):
            return (Repeat(body, *_COUNTS[sign[0]]),)
        if not self.sees(_REPETITION):
            return body
        if not (counts := self.take(rb"\{(\d{1,9})(,?)(\d{0,9})\}")):
            raise InvalidPattern("a count is not closed; before `}}`, write it as `(x{2})`")
        least = int(counts[1])
        # The three forms are `{2,5}`, `{2,}` with no upper limit, and `{2}`.
        most = int(counts[3]) if counts[3] else None if counts[2] else least
        if not least <= (least if most is None else most) <= _MAX_COUNT:
            raise InvalidPattern(f"counts must be in order, and at most {_MAX_COUNT}")
        return (Repeat(body, least, most),)

    def atom(self, depth: int) -> Regex:
        if self.take(rb"\("):
            group = () if self.sees(rb"\)") else self.alternatives(depth + 1)
            if not self.take(rb"\)"):
                raise InvalidPattern("a `(` is not closed")
            self.last_group_end = self.offset
            return group
        if self.sees(rb"\)"):
            raise InvalidPattern("a `)` has no `(`")
        if self.sees(rb"\\([1-9]|g\{)"):
            raise InvalidPattern("numbered back-references are not supported; use a variable")
        if self.take(rb"\$"):
            return (Anchor.LINE_END,)
        if boundary := self.take(rb"\[\[:([<>]):\]\]"):
            return (Anchor.WORD_START if boundary[1] == b"<" else Anchor.WORD_END,)
        if self.take(rb"\."):
            return (AnyOf(_ALL_BUT_NEWLINE),)
        if self.take(rb"\["):
            return (self.bracket(),)
        self.take(rb"\\")
        return (AnyOf(frozenset([self.next_byte("it ends with a backslash")])),)

    def bracket(self) -> AnyOf:
        """Read a bracket expression, from after its `[`."""
        negated = self.take(rb"\^")
        # A `]` or a `-` that comes first stands for itself, as does a `-` that comes last.
        members = set(first[0]) if (first := self.take(rb"[\]-]")) else set()
        while not (end := self.take(rb"(-?)\]")):
            members |= self.bracket_term()
        members |= set(end[1])
        return AnyOf(_ALL_BUT_NEWLINE - members if negated else frozenset(members))

    def bracket_term(self) -> set[int]:
        if self.take(rb"\[:"):
            name = self.take(rb"([a-z]+):\]")
            if not name or name[1].decode() not in _CLASSES:
                raise InvalidPattern(f"unknown character class; known: {', '.join(_CLASSES)}")
            return set(_CLASSES[name[1].decode()].encode())
        if self.sees(rb"-"):
            raise InvalidPattern("a `-` in brackets must be first, last or within a range")
        low = self.bracket_byte()
        high = self.bracket_byte() if self.take(rb"-(?=[^\]])") else low
        if low > high:
            raise InvalidPattern("a range runs backwards")
        if low < 128 <= high:  # LLVM's answer depends on whether the machine's `char` is signed
            raise InvalidPattern("a range from ASCII to beyond it is not supported")
        return set(range(low, high + 1))

    def bracket_byte(self) -> int:
        if self.sees(rb"\[[.=]"):
            raise InvalidPattern("`[.x.]` and `[=x=]` are not supported")
        return self.next_byte("a `[` is not closed")


def single_set(regex: Regex) -> AnyOf | None:
    """Return the set of bytes if the expression is that set alone."""
    return regex[0] if len(regex) == 1 and isinstance(regex[0], AnyOf) else None
