"""Writing a file so that a reader, or a kill, finds either the old contents or the new.

The new contents go to a temporary file, which is then renamed over the old one. Whether a file may
be replaced at all is for the caller to decide; see `report/outputs.py`.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tosa_harness.case import BadInput


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """Report an `OSError` in this context as the user's file that cannot be written."""
    try:
        yield
    except OSError as error:
        raise BadInput.at(path, None, f"cannot write it: {error.strerror or error}") from None


def save(path: Path, contents: bytes) -> None:
    """Replace a file's contents at once. Its permissions are kept, and a link stays a link."""
    real = path.resolve()
    temporary = real.with_name(f".{real.name}.{os.getpid()}.tmp")
    with write_errors(path):
        if path.exists() and not path.is_file():  # a device or a pipe, which cannot be replaced
            path.write_bytes(contents)
            return
        if real.exists():
            real.open("a").close()  # fails for a read-only file, which a rename would replace
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.write_bytes(contents)
            if real.exists():
                shutil.copymode(real, temporary)
            temporary.replace(real)
        finally:
            temporary.unlink(missing_ok=True)
