"""A worker process, and its handle in the parent. Importing this module loads nothing heavy."""

import ctypes
import gc
import multiprocessing
import os
import platform
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

_KEPT_OUTPUT = 4000


def _serve(connection: Connection, log: str) -> None:
    if hasattr(os, "setpgrp"):
        os.setpgrp()  # Ctrl-C goes to the parent alone, which can then end all that a backend began
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with Path(log).open("ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin when cores are busy
    _keep_freed_memory()
    gc.set_threshold(20_000)  # parsers and compilers make many objects, and few cycles
    import faulthandler

    from tosa_harness.engine.runner import Runner

    faulthandler.enable()

    def send(*message: Any) -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        connection.send((*message, os.fstat(2).st_size))

    runner = Runner(connection.recv())
    runner.announce = lambda step, target: send(step, target, runner.device(target))
    while True:
        jobs, prepare, probe = connection.recv()
        for target in probe:
            runner.backend(target)
        send("run", None, "")
        for result in runner.run(jobs, prepare):
            send("result", result, "")
        send("idle", None, "")


def _keep_freed_memory() -> None:
    """glibc returns each large array's pages to the system, and faulting them in again can take
    half of a worker's time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, most_mappings = -1, -4
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 1 << 29)
        mallopt(most_mappings, 0)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


class Worker:
    """Starts at once, so that its imports overlap with the parent's own work."""

    def __init__(self) -> None:
        descriptor, self.log_path = tempfile.mkstemp(prefix="tosa-harness-", suffix=".log")
        self.log = os.fdopen(descriptor, "rb")
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, self.log_path))
        self.process.start()
        theirs.close()
        self.briefed, self.read_to = False, 0

    def output(self, end: int | None = None) -> str:
        """Return the last of what it printed since the last call, up to an offset in its log."""
        start, self.read_to = self.read_to, self.log.seek(0, os.SEEK_END) if end is None else end
        if start >= self.read_to:
            return ""
        start = self.log.seek(max(start, self.read_to - _KEPT_OUTPUT))
        return self.log.read(self.read_to - start).decode(errors="replace").strip()

    def death(self) -> str:
        """Say how it ended."""
        self.process.join(5)
        code = self.process.exitcode
        if code is None or code >= 0:
            return f"exited with code {code}"
        name = signal.strsignal(-code)
        hint = ", perhaps for want of memory" if name == "Killed" else ""
        return f"died of signal {-code} ({name}){hint}"

    def kill(self) -> None:
        if hasattr(os, "killpg") and self.process.pid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()

    def close(self) -> None:
        self.kill()
        self.process.join()
        self.connection.close()
        self.log.close()
        Path(self.log_path).unlink(missing_ok=True)
