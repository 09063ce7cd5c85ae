"""Timing whole commands, with the user's caches or with empty ones."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from tosa_harness.cache import cache_folder

ROOT = Path(__file__).resolve().parents[1]
HARNESS = Path(sys.executable).with_name("tosa-harness")

Row = tuple[str, str, float, float]
"""What was timed, the peer, our seconds and the peer's."""


class Times(NamedTuple):
    wall: float
    cpu: float
    """With that of the command's workers."""


def clocks() -> Times:
    """Return the wall clock, and the CPU time of all the commands that have ended so far."""
    return Times(time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))


def timed(command: Sequence[object], folder: Path = ROOT, codes: Sequence[int] = (0,)) -> Times:
    """Run a command, and end the benchmark unless it exits with one of these codes."""
    words, before = list(map(str, command)), clocks()
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    after = clocks()
    if done.returncode not in codes or "Traceback" in done.stderr:
        sys.exit(f"{words[:3]} failed in {folder}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return Times(after.wall - before.wall, after.cpu - before.cpu)


class Usage(NamedTuple):
    seconds: float
    """Of CPU time, with that of the command's workers."""
    memory: float
    """The peak of its largest process, in MiB."""


def usage_of(command: Sequence[object], folder: str | Path, code: int | None = None) -> Usage:
    """Run a command, and end the benchmark if `code` is given and it exits otherwise."""
    words = list(map(str, command))
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with subprocess.Popen(words, cwd=folder, stdout=log, stderr=log) as process:
            _, status, used = os.wait4(process.pid, 0)
        log.seek(0)
        text = log.read()
    if code is not None and (code != os.waitstatus_to_exitcode(status) or "Traceback" in text):
        sys.exit(f"{words[:3]} failed in {folder}:\n{text[-2000:]}")
    return Usage(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


@contextmanager
def empty_caches() -> Iterator[None]:
    """Point our caches and Mesa's at new folders. Installed drivers and tools stay installed."""
    tools = cache_folder("tools")
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as mesas:
        Path(ours, "tools").symlink_to(tools)
        with patch.dict(os.environ, TOSA_HARNESS_CACHE=ours, MESA_SHADER_CACHE_DIR=mesas):
            yield
