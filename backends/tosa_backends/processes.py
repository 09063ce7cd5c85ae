"""Running other people's programs, and containing what programs and native libraries print.

Every program that a backend of ours waits for goes through `run_program`. A faulty compiler can
print without end, or print bytes that are not text, and neither may harm the run.
"""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

LEFT_OUT = re.compile(r"^\[\d+ bytes left out\]$", re.MULTILINE)
"""Matches the line that stands for the middle of a long output."""

_KEPT_BYTES = 256 << 10
"""Of a long stream of output, this much of the start is kept, and about as much of the end."""

_POLL_SECONDS = 0.25
_LONGEST_MATCH = 4096
"""The most of a line that is searched for its start, or kept on each side of a watched match."""
_SIGNALS_BY_SHELL = range(128 + 1, 128 + 32)
"""A shell reports a child that a signal killed as 128 plus the signal's number."""
_WINDOWS_EXCEPTIONS = range(0xC000_0000, 0xC001_0000)
"""The status codes with which Windows ends a process that crashed."""


@dataclass(frozen=True)
class Finished:
    """How a program ended, and what it printed. Bytes that are not UTF-8 have become U+FFFD."""

    exit_code: int
    stdout: str
    stderr: str


def run_program(
    arguments: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float | None = None,
    watch: Sequence[re.Pattern[str]] = (),
    is_stalled: Callable[[], bool] | None = None,
    niceness: int = 0,
) -> Finished:
    """Run a program to its end. The middle of a long output is dropped as it arrives.

    The first lines of stderr to match each pattern in `watch` are kept wherever they lie. Raises
    `OSError` if the program cannot start, and `subprocess.TimeoutExpired` if it had to be killed:
    after `timeout` seconds, or when `is_stalled`, which is asked now and then, said so. `niceness`
    lowers the program's priority by so much, as the command `nice` does.
    """
    with TemporaryFile() as source, _Capture() as stdout, _Capture(watch) as stderr:
        source.write(stdin)
        source.seek(0)
        with subprocess.Popen(
            arguments,
            cwd=cwd,
            env=env,
            stdin=source,
            stdout=stdout.write_end,
            stderr=stderr.write_end,
        ) as process:
            try:
                if niceness:
                    with suppress(OSError):  # a sandbox may forbid it
                        os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + niceness)
                exit_code = _wait(process, timeout, is_stalled)
            finally:
                process.kill()  # does nothing once it has ended
    return Finished(exit_code, stdout.text(), stderr.text())


def _wait(
    process: subprocess.Popen[bytes], timeout: float | None, is_stalled: Callable[[], bool] | None
) -> int:
    if is_stalled is None:
        return process.wait(timeout)
    start = time.monotonic()
    while True:
        try:
            return process.wait(_POLL_SECONDS)
        except subprocess.TimeoutExpired:
            if is_stalled() or (timeout and time.monotonic() - start > timeout):
                raise


def crashed(exit_code: int) -> bool:
    """Say whether an exit code means a crash, also behind a wrapper script or on Windows."""
    return exit_code < 0 or exit_code in _SIGNALS_BY_SHELL or exit_code in _WINDOWS_EXCEPTIONS


def describe_exit(exit_code: int) -> str:
    """Return a phrase such as "exited with 1", to follow a program's name."""
    if exit_code >= 0:
        return f"exited with {exit_code}"
    return f"was killed by signal {-exit_code} ({signal.strsignal(-exit_code)})"


def as_text(printed: bytes | bytearray) -> str:
    return printed.decode(errors="replace").replace("\r\n", "\n")


class _Capture:
    """A pipe that a thread drains, keeping the start and the end of what comes through.

    The pipe's own end of file may never come, because a server that the program starts inherits
    the pipe. So leaving the `with` block writes a marker to the pipe, and waits only for that.
    """

    def __init__(self, watch: Sequence[re.Pattern[str]] = ()) -> None:
        self._read_end, self.write_end = os.pipe()
        self._marker = os.urandom(16)
        self._is_complete = threading.Event()
        self._unmatched = list(watch)
        self._kept = bytearray()
        self._dropped_size = 0
        self._matched_lines: list[str] = []
        self._cut = 0
        """The position in `_kept` from which bytes are dropped."""

    def __enter__(self) -> "_Capture":
        threading.Thread(target=self._drain, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        os.write(self.write_end, self._marker)
        os.close(self.write_end)
        self._is_complete.wait()

    def text(self) -> str:
        if not self._dropped_size:
            return as_text(self._kept)
        start, end = as_text(self._kept[: self._cut]), as_text(self._kept[self._cut :])
        note = f"[{self._dropped_size} bytes left out]"
        return "\n".join([start.removesuffix("\n"), note, *self._matched_lines, end])

    def _drain(self) -> None:
        while chunk := os.read(self._read_end, 1 << 16):
            if self._is_complete.is_set():
                continue  # a server that outlives the program must not block on a full pipe
            # The marker may arrive split between two chunks, so the search starts a little back.
            searched = max(len(self._kept) - len(self._marker), 0)
            self._kept += chunk
            if (end := self._kept.find(self._marker, searched)) >= 0:
                del self._kept[end:]
                self._is_complete.set()
            # Beyond the start and the end that are kept, let as much again gather before a cut.
            elif len(self._kept) > 3 * _KEPT_BYTES:
                self._drop_middle()
        os.close(self._read_end)

    def _drop_middle(self) -> None:
        """Drop what lies between the start and the end that are kept, but save watched lines.

        `_cut` is fixed by the first call, so the start never changes. The search covers the kept
        end too, so that it finds a match which straddles the edge of the dropped part.
        """
        self._cut = self._cut or self._line_start_near(_KEPT_BYTES)
        self._keep_matches(self._kept[self._cut : self._line_start_near(len(self._kept))])
        end = self._line_start_near(len(self._kept) - _KEPT_BYTES)
        self._dropped_size += end - self._cut
        del self._kept[self._cut : end]

    def _line_start_near(self, position: int) -> int:
        """Move back to the start of the line, unless the line is very long."""
        return self._kept.rfind(b"\n", position - _LONGEST_MATCH, position) + 1 or position

    def _keep_matches(self, lines: bytearray) -> None:
        """Save the first line to match each watched pattern, from text about to be dropped."""
        text = as_text(lines) if self._unmatched else ""
        for pattern in tuple(self._unmatched):
            if found := pattern.search(text):
                before = text[: found.start()][-_LONGEST_MATCH:].rpartition("\n")[2]
                after = text[found.end() :][:_LONGEST_MATCH].partition("\n")[0]
                self._matched_lines.append(before + found[0] + after)
                self._unmatched.remove(pattern)


@contextmanager
def silenced() -> Iterator[None]:
    """Drop what native code in this process writes straight to standard output and error."""
    sys.stdout.flush()
    sys.stderr.flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        with Path(os.devnull).open("wb") as nowhere:
            for descriptor in saved:
                os.dup2(nowhere.fileno(), descriptor)
        yield
    finally:
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)
