"""Finds the graphs of a batch that fail by themselves, with one process of a tool built on MLIR.

Under `--split-input-file`, such a tool treats each part of a file as a file of its own, and writes
the result of each part that succeeds. An error message alone does not show that a part failed: a
faulty pass may report an error and carry on. So the errors must agree with what was written.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tosa_backends.compiling.diagnostics import failures_by_graph
from tosa_backends.compiling.failure import Failure

SPLIT = "--split-input-file"
SEPARATOR = "// -----\n"
"""The line at which `SPLIT` cuts a file."""

_END_OF_RESULT = re.compile(rb"^\}", re.MULTILINE)
"""Matches once for each part that was written, as all else that MLIR closes is indented."""


def separated(texts: Sequence[str]) -> list[str]:
    """Return the parts of one file that `SPLIT` cuts into these texts again."""
    return [*(text + SEPARATOR for text in texts[:-1]), texts[-1]]


def screen(
    tool: str, texts: Sequence[str], compile: Callable[[list[str], list[str]], Failure | None]
) -> Mapping[int, Failure]:
    """Return the failure of each text that fails by itself, or nothing if that is in doubt.

    `compile` runs the named tool on the parts of a file, with some more flags.
    """
    parts = separated(texts)
    with (
        TemporaryDirectory(prefix="tosa-harness-") as folder,
        # A tool that fails deletes its output, which can still be read if it is open already.
        Path(folder, "output.mlir").open("w+b") as output,
    ):
        failure = compile(parts, [SPLIT, "-o", output.name])
        return failures_of_parts(failure, tool, parts, output.read()) if failure else {}


def failures_of_parts(
    failure: Failure, tool: str, parts: Sequence[str], written: bytes
) -> Mapping[int, Failure]:
    """Share out the errors of a split file, if as many parts have errors as have no result."""
    failures = failures_by_graph(failure, tool, parts)
    unwritten = len(parts) - len(_END_OF_RESULT.findall(written))
    return failures if len(failures) == unwritten else {}
