"""What a failure of `iree-compile` means, and where in its input the cause lies."""

import re
import signal
from dataclasses import dataclass

from tosa_harness import CompileError, Refused, Unsupported

_ERROR = re.compile(r"^(?:<stdin>:(\d+):\d+: |<unknown>:0: )error: (.*)", re.MULTILINE)
_LOCATION = re.compile(r"^<stdin>:\d+:\d+: ", re.MULTILINE)
_KINDS = {
    # TOSA's validation pass: the operator is valid, and IREE does not claim it.
    r"'tosa\.\w+' op (illegal: )?requires .* (but|not) (not )?enabled": "unsupported",
    r"'tosa\.\w+' op (illegal: )?requires .* (profile|extension)": "unsupported",
    r"'tosa\.\w+' op ": "refused",
    r"failed to legalize operation 'tosa\.": "unsupported",
}
"""By the first error. Only TOSA's own verifiers refuse: any other failure is the compiler's."""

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


def failure_of(code: int, printed: str) -> Failure:
    """Read the exit code and the standard error of a compile that failed."""
    errors = _ERROR.findall(printed)
    lines = tuple(int(line) for line, _ in errors if line)
    shown = _shortened(printed)
    repeatable = not _OF_THE_MACHINE.search(printed)
    if code < 0:
        message = f"iree-compile died of signal {-code} ({signal.strsignal(-code)})\n{shown}"
        return Failure("error", message.strip(), lines, repeatable and -code in _FAULTS)
    if not errors:
        return Failure("error", shown or f"iree-compile exited with {code}", repeatable=False)
    kind = next((kind for words, kind in _KINDS.items() if re.match(words, errors[0][1])), "error")
    return Failure(kind, shown, lines, repeatable)


def _shortened(printed: str) -> str:
    """Keep the first lines, without dumps of IR, which can run to megabytes."""
    start = found.start() if (found := _ERROR.search(printed)) else 0
    first = re.split(r"\n[^\n]*note: see current operation|\nStack dump", printed[start:])[0]
    lines = _LOCATION.sub("", first).removeprefix("error: ").splitlines()
    kept = [line for line in lines if line.strip(" ^")][:_SHOWN_LINES]
    return "\n".join(line[:_SHOWN_WIDTH] + "..." * (len(line) > _SHOWN_WIDTH) for line in kept)
