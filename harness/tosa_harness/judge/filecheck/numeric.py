"""FileCheck's numeric blocks, `[[#%FORMAT,NAME: == EXPRESSION]]`, of which each part is optional.

`patterns.py` reads each such block of a check line with this module. A block with an expression
matches that value, written in the block's format. One without matches any number of that format.
With `NAME:`, the number that was matched is kept for later lines.
"""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tosa_harness.judge.filecheck.errors import InvalidPattern
from tosa_harness.judge.filecheck.regex_syntax import Regex, parse_regex

NAME = r"\$?[A-Za-z_][A-Za-z0-9_]*"
MAX_OPERANDS = 100

Expression = Callable[[Mapping[str, int]], int]
"""Computes a value from the numeric variables that have been matched so far."""

# The limits on digits in these two patterns keep a typing mistake from making a huge number.
_FORMAT = re.compile(r" ?%(?P<prefixed>#?)(\.(?P<digits>[0-9]{1,3}))?(?P<conversion>[udxX]?) ?")
_LITERAL = r"-?(0[xX][0-9a-fA-F]+|0[bB][01]+|0o[0-7]+|0[0-7]*|[1-9][0-9]{0,999})"


def _divide(left: int, right: int) -> int:
    """Divide and round towards zero, as LLVM does."""
    if right == 0:
        raise InvalidPattern("the expression divides by zero")
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


_FUNCTIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": _divide,
    "min": min,
    "max": max,
}


@dataclass(frozen=True)
class Format:
    """How a number is written: `%#.8x` is the conversion `x`, with `0x` and at least 8 digits."""

    conversion: str = "u"
    digits: int = 0
    prefix: str = ""

    def any_number(self) -> Regex:
        """Return the regular expression that matches any number in this format."""
        letters = {"x": "a-f", "X": "A-F"}.get(self.conversion, "")
        sign = "-?" if self.conversion == "d" else ""
        digit = f"[0-9{letters}]"
        # A padded number has exactly `digits` digits, or more of them with no leading zero.
        padded = f"([1-9{letters}]{digit}*)?{digit}{{{self.digits}}}"
        return parse_regex(sign + self.prefix + (padded if self.digits else f"{digit}+"))

    def write(self, value: int) -> bytes:
        """Return the text that stands for a value in this format."""
        if value < 0 and self.conversion != "d":
            raise InvalidPattern(f"the value {value} is negative, which needs the format %d")
        digits = format(abs(value), self.conversion.replace("u", "d")).zfill(self.digits)
        return f"{'-' if value < 0 else ''}{self.prefix}{digits}".encode()

    def read(self, text: bytes) -> int:
        return int(text, 16 if self.conversion in "xX" else 10)


@dataclass
class Declarations:
    """What the lines read so far say of each variable. A name is a string or a number, not both."""

    strings: set[str] = field(default_factory=set)
    formats: dict[str, Format] = field(default_factory=dict)
    """The format of each numeric variable. One that is used before it is defined is unsigned."""
    has_earlier_lines: bool = True
    """False when a line is read alone, so that a variable may well be defined before it."""


@dataclass(frozen=True)
class NumericBlock:
    """One `[[#...]]`. `name` is the variable that it defines, if any."""

    format: Format
    name: str | None
    expression: Expression | None


def parse_numeric_block(source: str, line: int, declared: Declarations) -> NumericBlock:
    """Read the text between `[[#` and `]]`, and add the variable that it defines to `declared`."""
    stated, digits = None, 0
    # A comma before any parenthesis ends a format. A later one separates a call's arguments.
    if "," in source.partition("(")[0]:
        written, source = source.split(",", 1)
        parts = _FORMAT.fullmatch(written)
        if not parts or (parts["prefixed"] and parts["conversion"] not in ("x", "X")):
            raise InvalidPattern(f"`{written}` is no format, such as %u, %d, %X or %#.8x")
        digits = int(parts["digits"] or 0)
        if parts["conversion"]:
            stated = Format(parts["conversion"], digits, "0x" if parts["prefixed"] else "")
    name = None
    if ":" in source:
        name, source = (part.strip(" ") for part in source.split(":", 1))
    parser = _ExpressionParser(source, line, declared)
    expression = parser.whole() if source.strip(" ") else None
    if not stated and len(parser.formats) > 1:
        raise InvalidPattern("the variables differ in format, so state one, as in `[[#%x,A+B]]`")
    # With no format stated, the block takes that of the variables in it, or else is unsigned.
    number_format = stated or next(iter(parser.formats), Format(digits=digits))
    if name is not None:
        _declare(name, number_format, declared)
    return NumericBlock(number_format, name, expression)


def _declare(name: str, number_format: Format, declared: Declarations) -> None:
    if not re.fullmatch(NAME, name):
        raise InvalidPattern(f"`{name}` is no name for a variable")
    if name in declared.strings:
        raise InvalidPattern(f"{name} is already a string variable")
    if declared.formats.setdefault(name, number_format) != number_format:
        raise InvalidPattern(f"{name} had another format on an earlier line")


class _ExpressionParser:
    """Reads sums and differences of numbers, variables, calls and expressions in parentheses."""

    def __init__(self, source: str, line: int, declared: Declarations) -> None:
        self.rest = source.strip(" ")
        self.line = line
        self.declared = declared
        self.formats: set[Format] = set()
        self.operands = 0

    def take(self, token: str) -> str:
        found = re.match(token, self.rest)
        if found:
            self.rest = self.rest[found.end() :].lstrip(" ")
        return found[0] if found else ""

    def expect(self, token: str, what: str) -> str:
        if not (found := self.take(token)):
            where = f"at `{self.rest}`" if self.rest else "at its end"
            raise InvalidPattern(f"the numeric expression needs {what} {where}")
        return found

    def whole(self) -> Expression:
        self.take("==")
        expression = self.sum()
        if self.rest:
            raise InvalidPattern(f"the numeric expression needs + or - at `{self.rest}`")
        return expression

    def sum(self) -> Expression:
        total = self.operand()
        while sign := self.take("[-+]"):
            total = _call("add" if sign == "+" else "sub", total, self.operand())
        return total

    def operand(self) -> Expression:
        self.operands += 1
        if self.operands > MAX_OPERANDS:
            raise InvalidPattern(f"the expression is over the limit of {MAX_OPERANDS} operands")
        if self.take(r"\("):
            inner = self.sum()
            self.expect(r"\)", "`)`")
            return inner
        if self.take(r"@LINE\b"):
            self.formats.add(Format())
            return lambda _: self.line
        if name := self.take(NAME):
            return self.call(name) if self.take(r"\(") else self.variable(name)
        literal = self.expect(_LITERAL, "a number or a variable")
        # A leading zero means octal, as in C. Base 0 lets Python read the other prefixes.
        value = int(literal, 8 if re.fullmatch("-?0[0-7]+", literal) else 0)
        return lambda _: value

    def call(self, name: str) -> Expression:
        if name not in _FUNCTIONS:
            raise InvalidPattern(f"unknown function {name}; known: {', '.join(_FUNCTIONS)}")
        left = self.sum()
        self.expect(",", "a second argument")
        right = self.sum()
        self.expect(r"\)", "`)`")
        return _call(name, left, right)

    def variable(self, name: str) -> Expression:
        if self.declared.has_earlier_lines:
            self.formats.add(self.declared.formats.setdefault(name, Format()))

        def value(numbers: Mapping[str, int]) -> int:
            if name not in numbers:
                raise InvalidPattern(f"no earlier line has defined the numeric variable {name}")
            return numbers[name]

        return value


def _call(function: str, left: Expression, right: Expression) -> Expression:
    return lambda numbers: _FUNCTIONS[function](left(numbers), right(numbers))
