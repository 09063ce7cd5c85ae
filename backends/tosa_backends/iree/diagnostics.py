"""What a failure of `iree-compile` means, and where in its input the cause lies."""

import re
import signal
from dataclasses import dataclass

from tosa_backends.processes import crashed
from tosa_harness import CompileError, Refused, Unsupported

_ERROR = re.compile(r"^(?:<stdin>:(\d+):\d+: |<unknown>:0: )error: (.*)", re.MULTILINE)
_LOCATION = re.compile(r"^(?:<stdin>:\d+:\d+|<unknown>:0): ", re.MULTILINE)
_UNCLAIMED = re.compile(
    r"'tosa\.\w+' op .*requires .*(not enabled|extension \[)|failed to legalize operation 'tosa\."
)
_VERIFIED = re.compile(r"'(tosa\.\w+)' op ")
_MALFORMED = re.compile(r"use of undeclared SSA value|redefinition of SSA value")
_EXCEPTIONS = {"refused": Refused, "unsupported": Unsupported}
_FAULTS = (signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV)
_OF_THE_MACHINE = re.compile(r"No space left|out of memory|bad_alloc|failed to serialize exec")
_SHOWN_LINES, _SHOWN_WIDTH = 8, 400


@dataclass(frozen=True)
class Failure:
    kind: str
    """`refused`, `unsupported`, `error` or `timeout`."""
    message: str
    lines: tuple[int, ...] = ()
    """The lines of the input that its errors name."""
    repeatable: bool = True
    """False where the machine may be the cause, so that another try could succeed."""

    def exception(self) -> Exception:
        return _EXCEPTIONS.get(self.kind, CompileError)(self.message)


def failure_of(source: str, code: int, printed: str) -> Failure:
    """Read the exit code and the standard error of a compile that failed."""
    errors = _ERROR.findall(printed)
    lines = tuple(int(line) for line, _ in errors if line)
    shown = _shortened(printed)
    repeatable = not _OF_THE_MACHINE.search(printed)
    if code < 0:
        message = f"iree-compile died of signal {-code} ({signal.strsignal(-code)})\n{shown}"
        return Failure("error", message.strip(), lines, repeatable and -code in _FAULTS)
    if crashed(code) or not errors:
        return Failure("error", shown or f"iree-compile exited with {code}", repeatable=False)
    return Failure(_kind(source, errors[0][1]), shown, lines, repeatable)


def _kind(source: str, error: str) -> str:
    if _UNCLAIMED.match(error):
        return "unsupported"
    # An operator that IREE made for itself, and then rejects, says nothing about the graph.
    verified = _VERIFIED.match(error)
    refused = (verified and f'"{verified[1]}"' in source) or _MALFORMED.match(error)
    return "refused" if refused else "error"


def _shortened(printed: str) -> str:
    """Keep the first lines, without dumps of IR, which can run to megabytes."""
    start = found.start() if (found := re.search(r"(?m)^\S+ error: ", printed)) else 0
    first = re.split(r"\n[^\n]*note: see current operation|\nStack dump", printed[start:])[0]
    lines = _LOCATION.sub("", first).removeprefix("error: ").splitlines()
    kept = [line for line in lines if line.strip(" ^")][:_SHOWN_LINES]
    return "\n".join(line[:_SHOWN_WIDTH] + "..." * (len(line) > _SHOWN_WIDTH) for line in kept)
