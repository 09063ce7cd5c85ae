"""FileCheck lines, held against the code that a backend made."""

import io
import re
from collections.abc import Sequence

from tosa_harness.case import CodeCheck


def applies(check: CodeCheck, prefixes: Sequence[str]) -> bool:
    used = re.findall(r"^\s*([A-Z][A-Z0-9_]*)", check.lines, re.MULTILINE)
    return not set(used).isdisjoint(prefixes)


def failure(check: CodeCheck, code: str, prefixes: Sequence[str], file: str) -> str:
    """Return FileCheck's complaint, or nothing if the code is as the lines say."""
    from filecheck.finput import FInput
    from filecheck.matcher import Matcher
    from filecheck.options import Options
    from filecheck.parser import Parser, pattern_for_opts

    options = Options(file, check.stage, list(prefixes))
    # Blank lines make its line numbers the manifest's, and stand in for comments.
    lines = "\n" * check.line + re.sub(r"(?m)^\s*#.*$", "", check.lines) + "\n"
    parser = Parser(options, io.StringIO(lines), *pattern_for_opts(options))
    matcher = Matcher(options, FInput(check.stage, code.rstrip("\n") + "\n"), parser)
    matcher.stderr = complaint = io.StringIO()
    if matcher.run() == 0:
        return ""
    return re.sub(r"\x1b\[[\d;]*m", "", complaint.getvalue()).strip()
