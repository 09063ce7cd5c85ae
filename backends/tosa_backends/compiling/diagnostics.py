"""Reads what a failed tool that is built on MLIR printed: what the failure means, and for whom.

`Tool` calls `failure_of` after a failed compile, and `Compiler.read_failure` calls it again on
cached diagnostics. The tool must have read the graphs from its standard input.
"""

import re
import signal
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from tosa_backends.compiling.failure import Failure, Kind
from tosa_backends.processes import LEFT_OUT, crashed

MACHINE_FAULT = re.compile(r"No space left|out of memory|bad_alloc|failed to serialize exec")
"""Matches the diagnostics for which the machine, not the graph, may be to blame."""

_ERROR = re.compile(r"^(?:<stdin>:(\d+):\d+: |<unknown>:0: )error: (.*)", re.MULTILINE)
_LOCATION = re.compile(r"^(?:<stdin>:\d+:\d+|<unknown>:0): ", re.MULTILINE)
_IN_SPLIT = re.compile(r"^within split at <stdin>:(\d+) offset :(\d+)(?=:\d+: )", re.MULTILINE)
"""A location in one part of a file, under `--split-input-file`: the part's line, and one in it."""
_NOT_IMPLEMENTED = re.compile(
    r"'tosa\.\w+' op .*requires .*(not enabled|extension \[)|failed to legalize operation 'tosa\."
    r"|unregistered operation 'tosa\.|.* for supported TOSA extensions|.*tosa::BlockSize to be"
    r"|invalid properties .* does not support properties"
)
"""The errors for a TOSA operator that has no lowering, or whose profile or extension is off, and
for what the tool's dialect is too old to have."""
_VERIFIER_ERROR = re.compile(r"'(tosa\.\w+)' op ")
_MALFORMED = re.compile(r"use of undeclared SSA value|redefinition of SSA value")
"""The errors of MLIR's parser for a graph that uses an undefined tensor, or defines one twice."""
_SHOWN_LINES, _SHOWN_WIDTH = 8, 400


def failure_of(tool: str, texts: Sequence[str], exit_code: int, stderr: str) -> Failure:
    """Interpret a run of the named tool that ended with an exit code other than 0.

    Its input was `texts` joined, with one text for each graph.
    """
    stderr = _IN_SPLIT.sub(lambda at: f"<stdin>:{int(at[1]) + int(at[2]) - 1}", stderr)
    errors = _ERROR.findall(stderr)
    blamed = _texts_holding([int(line) for line, _ in errors if line], texts)
    summary = _summarize(stderr)
    # A negative code is a signal that killed the compiler itself. `crashed`, below, also knows the
    # codes by which a wrapper script or Windows reports a crash.
    if exit_code < 0:
        cause = f"{tool} died of signal {-exit_code} ({signal.strsignal(-exit_code)})"
        return Failure("error", f"{cause}\n{summary}".strip(), blamed)
    if crashed(exit_code) or not errors:
        return Failure("error", summary or f"{tool} exited with {exit_code}")
    diagnostics = None if MACHINE_FAULT.search(stderr) else stderr
    return Failure(_kind_of("".join(texts), errors[0][1]), summary, blamed, diagnostics)


def failures_by_graph(failure: Failure, tool: str, texts: Sequence[str]) -> dict[int, Failure]:
    """Give each graph its share of the errors, for a tool that kept the graphs of a batch apart."""
    printed, shares = failure.diagnostics or "", dict[int, str]()
    errors = list(_ERROR.finditer(printed))
    # An error with no line may be any graph's, and so may one that was cut from a long output.
    if not all(error[1] for error in errors) or LEFT_OUT.search(printed):
        return {}
    ends = [*(error.start() for error in errors[1:]), len(printed)]
    for error, end in zip(errors, ends, strict=False):
        for index in _texts_holding([int(error[1])], texts):
            shares[index] = shares.get(index, "") + printed[error.start() : end]
    return {index: failure_of(tool, [texts[index]], 1, share) for index, share in shares.items()}


def _texts_holding(lines: Sequence[int], texts: Sequence[str]) -> frozenset[int]:
    """Return the positions of the texts in which these lines of the joined texts lie."""
    last_lines = list(accumulate(text.count("\n") for text in texts))
    return frozenset(bisect_left(last_lines, line) for line in lines) - {len(texts)}


def _kind_of(source: str, error: str) -> Kind:
    if _NOT_IMPLEMENTED.match(error):
        return "unsupported"
    # A verifier error refuses the graph only if the operator is in the source. If the tool made
    # that operator while lowering, the error is the compiler's fault.
    rejected = _VERIFIER_ERROR.match(error)
    is_refusal = (rejected and f'"{rejected[1]}"' in source) or _MALFORMED.match(error)
    return "refused" if is_refusal else "error"


def _summarize(stderr: str) -> str:
    """Keep the first lines of the first error, without dumps of IR, which can run to megabytes.

    From the following, only the message and the line of source remain:

        <stdin>:3:8: error: 'tosa.add' op operands don't have broadcast-compatible shapes
          %0 = "tosa.add"(%a, %b) ...
               ^
        <stdin>:3:8: note: see current operation: ...
    """
    start = found.start() if (found := re.search(r"(?m)^\S+ error: ", stderr)) else 0
    first = re.split(r"\n[^\n]*note: see current operation|\nStack dump", stderr[start:])[0]
    lines = _LOCATION.sub("", first).removeprefix("error: ").splitlines()
    kept = [line for line in lines if line.strip(" ^")][:_SHOWN_LINES]
    return "\n".join(line[:_SHOWN_WIDTH] + "..." * (len(line) > _SHOWN_WIDTH) for line in kept)
