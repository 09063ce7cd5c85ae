"""The pattern of a FileCheck line: plain text, `{{regex}}` and `[[variable]]` blocks.

It is what follows the colon in a directive such as `CHECK: add [[R:r[0-9]+]]`. A pattern is read
once into parts. Each search puts in the values that its variables have by then, and a search that
succeeds stores the variables that the pattern defines.
"""

import re
from dataclasses import dataclass, field

from tosa_harness.judge.filecheck.errors import InvalidPattern
from tosa_harness.judge.filecheck.numeric import (
    NAME,
    Declarations,
    Format,
    NumericBlock,
    parse_numeric_block,
)
from tosa_harness.judge.filecheck.regex_search import Backreference, Mark, Match, Step, search
from tosa_harness.judge.filecheck.regex_syntax import Literal, Regex, parse_regex

_BLOCK_START = re.compile(r"\{\{|\[\[(?!\[)")  # of three brackets, the first is plain text


@dataclass
class Variables:
    """The values that the matches so far have defined."""

    strings: dict[str, bytes] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class StringBlock:
    """`[[NAME:regex]]`, which defines a variable, or with `regex` None, its use `[[NAME]]`."""

    name: str
    regex: Regex | None


Part = Regex | StringBlock | NumericBlock


@dataclass(frozen=True)
class Pattern:
    """What one directive searches for."""

    parts: tuple[Part, ...]

    @property
    def has_variables(self) -> bool:
        """Whether it uses or defines a variable in a way that LLVM forbids in a -LABEL line.

        LLVM does allow `[[#NAME:]]` there, so that does not count.
        """
        return any(
            isinstance(part, StringBlock) or (isinstance(part, NumericBlock) and part.expression)
            for part in self.parts
        )

    def search(self, text: bytes, start: int, end: int, variables: Variables) -> Match | None:
        """Find the pattern in `text[start:end]`, and store what it defines in `variables`."""
        # Each part becomes steps for the searcher. A definition, such as `[[R:r[0-9]+]]`, is put
        # between two `Mark`s, and listed in `captures` with its format if it is a number.
        steps: list[Step] = []
        captures: list[tuple[str, Format | None]] = []
        defined_here: dict[str, Backreference] = {}
        for part in self.parts:
            match part:
                case StringBlock(name, None):
                    # A variable that this same line defines has no value yet, so its use must refer
                    # back to those marks.
                    steps.append(defined_here.get(name) or _value_of(name, variables))
                case StringBlock(name, tuple() as regex):
                    # Each capture has two marks, one at each end.
                    defined_here[name] = Backreference(2 * len(captures), regex)
                    captures.append((name, None))
                    steps += [Mark(), *regex, Mark()]
                case NumericBlock(name=None):
                    steps += _number(part, variables)
                case NumericBlock(number_format, str() as name):
                    captures.append((name, number_format))
                    steps += [Mark(), *_number(part, variables), Mark()]
                case tuple():
                    steps += part
        if all(step == Literal(b"") for step in steps):
            return None  # only empty variables: to LLVM an empty expression, which matches nothing
        if found := search(steps, text, start, end):
            spans = zip(found.marks[::2], found.marks[1::2], strict=True)
            for (name, read_as), (first, last) in zip(captures, spans, strict=True):
                if read_as:
                    variables.numbers[name] = read_as.read(text[first:last])
                else:
                    variables.strings[name] = text[first:last]
        return found


def _value_of(name: str, variables: Variables) -> Literal:
    if name not in variables.strings:
        raise InvalidPattern(f"no earlier line has defined the variable {name}")
    return Literal(variables.strings[name])


def _number(block: NumericBlock, variables: Variables) -> Regex:
    if block.expression:
        return (Literal(block.format.write(block.expression(variables.numbers))),)
    return block.format.any_number()


def parse_pattern(source: str, line: int, declared: Declarations) -> Pattern:
    """Read a pattern, and add the variables that it defines to `declared`."""
    parts: list[Part] = []
    while source:
        opening = _BLOCK_START.search(source)
        if not opening or opening.start():
            length = opening.start() if opening else len(source)
            parts.append((Literal(source[:length].encode()),))
            source = source[length:]
        elif opening[0] == "{{":
            regex, closed, source = source[2:].partition("}}")
            if not closed:
                raise InvalidPattern("a `{{` has no `}}`")
            parts.append(parse_regex(regex))
        else:
            end = _block_end(source)
            parts.append(_variable_block(source[2:end], line, declared))
            source = source[end + 2 :]
    return Pattern(tuple(parts))


def _block_end(source: str) -> int:
    """Find the `]]` that closes the `[[` at the start, past the brackets of a regex within."""
    depth = 0
    for token in re.compile(r"\\.|[\[\]]").finditer(source, 2):
        if token[0] == "]" and depth == 0:
            if source.startswith("]]", token.start()):
                return token.start()
            raise InvalidPattern("a `]` within `[[...]]` has no `[`")
        depth += {"[": 1, "]": -1}.get(token[0], 0)
    raise InvalidPattern("a `[[` has no `]]`")


def _variable_block(source: str, line: int, declared: Declarations) -> Part:
    if source.startswith("#"):
        return parse_numeric_block(source[1:], line, declared)
    if relative := re.fullmatch(r"@LINE(?:([-+])(-?[0-9]{1,9}))?", source):
        offset = f"{relative[1]}{int(relative[2])}" if relative[1] else ""  # 010 is ten, not octal
        return parse_numeric_block(f"@LINE{offset}", line, declared)
    name, colon, regex = source.partition(":")
    if not re.fullmatch(NAME, name):
        raise InvalidPattern(
            f"`{name}` is no name for a variable; to match two brackets, write `{{{{\\[\\[}}}}`"
        )
    if not colon:
        return StringBlock(name, None)
    if name in declared.formats:
        raise InvalidPattern(f"{name} is already a numeric variable")
    declared.strings.add(name)
    return StringBlock(name, parse_regex(regex) if regex else ())
