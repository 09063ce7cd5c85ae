"""Reading a user's file whole, after checking that it is not too large to hold in memory."""

import os
from io import FileIO
from pathlib import Path

from tosa_harness.case import BadInput


def read_bytes(path: Path | str, limit: int) -> bytes:
    """Return a file's contents. Raise `BadInput` if it is unreadable or has over `limit` bytes."""
    try:
        with FileIO(path) as file:  # much faster than pathlib, for Arm's thousands of small files
            if os.fstat(file.fileno()).st_size <= limit:
                return file.readall()
    except OSError as error:
        raise BadInput.at(Path(path), None, f"cannot read it: {error.strerror}") from None
    size = f"{limit >> 30} GiB" if limit >> 30 else f"{limit >> 20} MiB"
    raise BadInput.at(Path(path), None, f"the file is over the limit of {size}")
