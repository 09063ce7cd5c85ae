"""Reads what a failed `iree-compile` printed: what the failure means, and which lines caused it.

`compiler` calls `failure_of` after a failed compile, and `library` calls it again on cached
diagnostics. A graph is *refused* if IREE finds it invalid, and *unsupported* if IREE does not
implement it. Any other error is a fault of the compiler.
"""

import re
import signal
from dataclasses import dataclass
from typing import Literal

from tosa_backends.processes import crashed
from tosa_harness import CompileError, Refused, Unsupported

MACHINE_FAULT = re.compile(r"No space left|out of memory|bad_alloc|failed to serialize exec")
"""Matches the diagnostics for which the machine, not the graph, may be to blame."""

_ERROR = re.compile(r"^(?:<stdin>:(\d+):\d+: |<unknown>:0: )error: (.*)", re.MULTILINE)
_LOCATION = re.compile(r"^(?:<stdin>:\d+:\d+|<unknown>:0): ", re.MULTILINE)
_NOT_IMPLEMENTED = re.compile(
    r"'tosa\.\w+' op .*requires .*(not enabled|extension \[)|failed to legalize operation 'tosa\."
)
"""IREE's errors for a TOSA operator that it cannot lower, or whose profile or extension is off."""
_VERIFIER_ERROR = re.compile(r"'(tosa\.\w+)' op ")
_MALFORMED = re.compile(r"use of undeclared SSA value|redefinition of SSA value")
"""The errors of MLIR's parser for a graph that uses an undefined tensor, or defines one twice."""
_EXCEPTIONS = {"refused": Refused, "unsupported": Unsupported}
_SHOWN_LINES, _SHOWN_WIDTH = 8, 400

Kind = Literal["refused", "unsupported", "error", "timeout"]


@dataclass(frozen=True)
class Failure:
    """Why a module did not compile."""

    kind: Kind
    message: str
    lines: tuple[int, ...] = ()
    """The lines of the module that the compiler's errors point to."""
    diagnostics: str | None = None
    """All that the compiler printed, if the module alone decides the failure, so it may be cached.

    None after a crash, a hang or a lack of memory or disk: another run might succeed.
    """

    def exception(self) -> Exception:
        """Return the exception by which a backend reports this failure to the harness."""
        return _EXCEPTIONS.get(self.kind, CompileError)(self.message)


def failure_of(source: str, exit_code: int, stderr: str) -> Failure:
    """Interpret a compile of the module `source` that ended with an exit code other than 0."""
    errors = _ERROR.findall(stderr)
    lines = tuple(int(line) for line, _ in errors if line)
    summary = _summarize(stderr)
    # A negative code is a signal that killed the compiler itself. `crashed`, below, also knows the
    # codes by which a wrapper script or Windows reports a crash.
    if exit_code < 0:
        cause = f"iree-compile died of signal {-exit_code} ({signal.strsignal(-exit_code)})"
        return Failure("error", f"{cause}\n{summary}".strip(), lines)
    if crashed(exit_code) or not errors:
        return Failure("error", summary or f"iree-compile exited with {exit_code}")
    diagnostics = None if MACHINE_FAULT.search(stderr) else stderr
    return Failure(_kind_of(source, errors[0][1]), summary, lines, diagnostics)


def _kind_of(source: str, error: str) -> Kind:
    if _NOT_IMPLEMENTED.match(error):
        return "unsupported"
    # A verifier error refuses the graph only if the operator is in the source. If IREE created that
    # operator itself while lowering, the error is the compiler's fault.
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
