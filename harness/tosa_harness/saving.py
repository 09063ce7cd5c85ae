"""Writing a user's file so that a reader, or a kill, finds the old contents or the new."""

import os
import shutil
from pathlib import Path

from tosa_harness.case import BadInput


def save(path: Path, contents: bytes) -> None:
    """Replace a file's contents at once. It keeps its permissions, and a link stays a link."""
    real = path.resolve()
    draft = real.with_name(f".{real.name}.{os.getpid()}.tmp")
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout, which cannot be replaced
            path.write_bytes(contents)
            return
        if real.exists():
            real.open("a").close()  # a rename alone would replace a read-only file
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(contents)
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput.at(path, None, f"cannot write it: {error.strerror}") from None


def append(path: Path, contents: bytes) -> None:
    try:
        with path.open("ab") as file:
            file.write(contents)
    except OSError as error:
        raise BadInput.at(path, None, f"cannot write it: {error.strerror}") from None
