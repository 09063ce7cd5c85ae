"""Other people's programs and libraries: how they ended, and what they print."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SIGNALS_BY_SHELL = range(128 + 1, 128 + 32)
_WINDOWS_EXCEPTIONS = range(0xC000_0000, 0xC001_0000)


def crashed(code: int) -> bool:
    """Tell a crash by its exit code, also behind a wrapper script or on Windows."""
    return code < 0 or code in _SIGNALS_BY_SHELL or code in _WINDOWS_EXCEPTIONS


def ending(code: int) -> str:
    if code >= 0:
        return f"exited with {code}"
    return f"was killed by signal {-code} ({signal.strsignal(-code)})"


@contextmanager
def silenced() -> Iterator[None]:
    """Drop what native code writes straight to standard output and error."""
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
