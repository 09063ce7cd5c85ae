"""Reading a case's `checks`: FileCheck lines for the code that a backend generates.

An *entry* is one item of `cases` in a YAML test file. A backend can show its code at several
stages, such as `spirv` or `asm`, and the lines are listed by stage. Lines that no backend would
ever apply are refused here, as they would pass for ever.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from tosa_harness.case import CodeCheck
from tosa_harness.cases.document import ErrorAtKey, Map, locate
from tosa_harness.judge.checks import validate
from tosa_harness.wording import unknown

STAGES = (
    *("kernel", "spirv", "wgsl", "mlir", "asm"),
    *("emulate-wide-integers", "emulate-narrow-types", "expand-extended-arithmetic"),
)
"""The stages of the shipped backends. A user's own stage must have a dot in its name.

A misspelt stage has neither form, and so is refused.
"""

_DIRECTIVE = re.compile(r"\s*([A-Z][A-Z0-9_]*)(-(NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT-\d+))?:")
_OPEN_REGEX = r"\{\{(?:(?!\}\}).)*|\[\[\$?\w+:(?>\[:\w+:\]|(?!\]\]).)*"
"""The start of a `{{regex}}` or of a `[[NAME:regex]]`, up to any point before its end."""
_PERL_ESCAPE = re.compile(rf"({_OPEN_REGEX})(?<!\\)(\\[bdswBDSW])")
"""In a regular expression of LLVM's, such an escape is only its letter, which nobody means."""
_validate_once = lru_cache(validate)  # the many cases of one entry have the same lines


def read_checks(entry: Map) -> Iterator[CodeCheck]:
    """Yield a check for each stage under an entry's `checks` key."""
    for stage, text in entry.get("checks", {}).items():
        at = ("checks", stage)
        if stage not in STAGES and "." not in stage:
            raise ErrorAtKey(at, unknown("stage", stage, STAGES))
        lines = [line for line in text.splitlines() if line.strip() and line.strip()[0] != "#"]
        # A stage with no lines is refused, in the same way as an empty line.
        for line in lines or [""]:
            if not (directive := _DIRECTIVE.match(line)) or _is_misspelt(directive[1]):
                cause = f"{line.strip()!r} is no FileCheck line, such as `CHECK-DAG: text`"
                raise ErrorAtKey(at, cause)
            if directive[1] not in ("COM", "RUN") and (found := _PERL_ESCAPE.search(line)):
                cause = f"`{found[2]}` in `{line.strip()}` would match the letter {found[2][1]}"
                raise ErrorAtKey(at, f"{cause}; write a set, such as `[0-9]` or `[[:space:]]`")
        path, line_number = locate(entry, at)
        check = CodeCheck(stage, text, line_number)
        _validate_once(check, path)
        yield check


def _is_misspelt(prefix: str) -> bool:
    """Say whether a prefix looks like a mistyped directive, such as `CHEKC` or `CHECK_NOT`."""
    # At this cutoff, four of CHECK's five letters must be in place. A longer prefix such as
    # `CHECK2` is taken to be the user's own.
    near = get_close_matches(prefix, ["CHECK"], cutoff=0.8) and not prefix.startswith("CHECK")
    # This catches a kind that is joined on without its hyphen, as in `CHECK_NOT` or `CHECKNEXT`.
    return bool(near or re.search(r"(_|CHECK)(NEXT|SAME|EMPTY|NOT|DAG|LABEL)$", prefix))
