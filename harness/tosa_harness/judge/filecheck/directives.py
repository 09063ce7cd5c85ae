"""Reading FileCheck lines into directives.

A directive is a prefix, an optional kind and a pattern, as in `CHECK-NEXT: ret`. The caller names
the prefixes that apply, and lines with other prefixes are passed over.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tosa_harness.judge.filecheck.errors import CheckFailed, InvalidPattern
from tosa_harness.judge.filecheck.numeric import Declarations
from tosa_harness.judge.filecheck.patterns import Pattern, parse_pattern

MAX_COUNT = 100_000
MAX_LINE_LENGTH = 10_000
UNORDERED = ("DAG", "NOT")
"""The kinds that are matched in the text between two other directives."""
LINE_BREAKS_BEFORE = {"NEXT": 1, "EMPTY": 1, "SAME": 0}
"""The kinds that fix how many line breaks lie between the previous match and their own."""

_COMMENT_PREFIXES = ("COM", "RUN")
_KINDS = ("", "NEXT", "SAME", "EMPTY", "NOT", "DAG", "LABEL")


@dataclass(frozen=True)
class Directive:
    """One line that applies. `line` is its line number.

    `kind` is the suffix, such as `NEXT`, and is empty for a plain line and for `-COUNT-n`. `count`
    is how many times the pattern must match in a row, which only `-COUNT-n` makes more than 1.
    """

    line: int
    kind: str
    count: int
    pattern: Pattern


def normalize_spaces(text: str) -> str:
    """Make each run of spaces and tabs one space, as FileCheck does to its lines and the text."""
    return re.sub("[ \t]+", " ", text.replace("\r\n", "\n"))


def find_directives(
    lines: str, prefixes: Sequence[str], first_line: int = 1
) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, suffix and pattern of each line that has one of the prefixes."""
    names = "|".join(map(re.escape, [*prefixes, *_COMMENT_PREFIXES]))
    # This matches `CHECK:`, `CHECK-NEXT:` or `CHECK{LITERAL}:`. It also matches `COM:` and `RUN:`,
    # which make the rest of their line a comment, so that a prefix after them is not found.
    head = re.compile(rf"(?<![\w-])({names})((?:-[A-Z0-9-]+)?(?:\{{.*?\}})?):", re.ASCII)
    for number, line in enumerate(normalize_spaces(lines).split("\n"), first_line):
        found = head.search(line)
        if found and found[1] in prefixes and not line.lstrip().startswith("#"):
            yield number, found[2].removeprefix("-"), line[found.end() :].strip(" ")


def parse_directive(line: int, suffix: str, source: str, declared: Declarations) -> Directive:
    """Read one directive. Raise `CheckFailed` if it is invalid, whatever the other lines are."""
    kind, count = suffix, 1
    if counted := re.fullmatch("COUNT-([0-9]{1,9})", suffix):
        kind, count = "", int(counted[1])
    if kind not in _KINDS:
        raise CheckFailed(line, f"the suffix {suffix} is not supported")
    if not 1 <= count <= MAX_COUNT:
        raise CheckFailed(line, f"a count must be from 1 to {MAX_COUNT:,}")
    if len(source) > MAX_LINE_LENGTH:
        raise CheckFailed(line, f"the line is over the limit of {MAX_LINE_LENGTH:,} characters")
    # -EMPTY must have no pattern, and every other kind must have one.
    if (kind == "EMPTY") == bool(source):
        raise CheckFailed(line, "-EMPTY takes no pattern" if source else "the pattern is empty")
    try:
        pattern = parse_pattern(source, line, declared)
    except InvalidPattern as error:
        raise CheckFailed(line, str(error)) from None
    if kind == "LABEL" and pattern.has_variables:
        raise CheckFailed(line, "-LABEL cannot define or use a variable")
    return Directive(line, kind, count, pattern)


def check_order(directives: Sequence[Directive]) -> None:
    """Refuse a directive that is placed relative to a previous match, and has none."""
    first = next((one for one in directives if one.kind not in UNORDERED), None)
    if first and first.kind in LINE_BREAKS_BEFORE:
        cause = f"-{first.kind} needs a line before it that is not -DAG or -NOT"
        raise CheckFailed(first.line, cause)


def parse_directives(lines: str, prefixes: Sequence[str], first_line: int = 1) -> list[Directive]:
    """Read the lines that have one of the prefixes. Raise `CheckFailed` at an invalid one."""
    declared = Declarations()
    found = find_directives(lines, prefixes, first_line)
    directives = [parse_directive(*parts, declared) for parts in found]
    check_order(directives)
    return directives
