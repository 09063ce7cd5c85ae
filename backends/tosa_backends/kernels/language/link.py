"""Joins a kernel's source with the source of the library functions that it calls.

A kernel is a compute shader in this package's subset of Python, and the library is the shared
functions in `kernels/templates/library`. Linking text, and not syntax trees, gives each kernel one
listing whose line numbers all errors and sanitizer reports refer to.
"""

import ast
import re
from collections.abc import Mapping

from tosa_backends.kernels.language.lower import parse

_CALL = re.compile(r"\b(\w+)\(")


def functions_of(source: str, file: str) -> dict[str, str]:
    """Return the text of each function that a library defines."""
    lines = source.splitlines()
    return {
        node.name: "\n".join(lines[node.lineno - 1 : node.end_lineno])
        for node in parse(source, file).body
        if isinstance(node, ast.FunctionDef)
    }


def link(source: str, library: Mapping[str, str]) -> str:
    """Append each library function that the kernel calls, directly or through another."""
    parts, seen = [source], set()
    for part in parts:  # the list grows as we go, so appended functions are searched too
        for name in _CALL.findall(part):
            if name in library and name not in seen:
                seen.add(name)
                parts.append(library[name])
    # Put exactly one blank line before each function, since users read this listing.
    return re.sub(r"\n+(?=def )", "\n\n", "\n".join(parts)).strip() + "\n"
