"""Reading a user's file whole, after checking that it is not too large to hold in memory.

The loaders of test files and models use this, each with its own limit.
"""

import os
from io import FileIO
from pathlib import Path

from tosa_harness.case import BadInput


def read_bytes(path: Path | str, limit: int) -> bytes:
    """Return a file's contents, or raise `BadInput` if it has more than `limit` bytes."""
    # Arm's TOSA conformance suite has thousands of small files, so the cost of opening each one
    # counts, and `FileIO` is much faster at that than pathlib.
    with FileIO(path) as file:
        if os.fstat(file.fileno()).st_size <= limit:
            return file.readall()
    size = f"{limit >> 30} GiB" if limit >> 30 else f"{limit >> 20} MiB"
    raise BadInput.at(Path(path), None, f"the file is over the limit of {size}")
