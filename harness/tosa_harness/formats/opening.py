"""Reading a model's file once, though listing, selecting and each of its cases come back to it."""

from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import TypeVar

from tosa_harness.case import BadInput

T = TypeVar("T")


def kept_open(read: Callable[[Path], T]) -> Callable[[Path], T]:
    """Keep what `read` made of the last two files, for as long as they are unchanged."""

    @lru_cache(maxsize=2)
    def cached(path: Path, *version: int) -> T:
        return read(path)

    @wraps(read)
    def opened(path: Path) -> T:
        try:
            status = path.stat()
            return cached(path, status.st_ino, status.st_mtime_ns, status.st_size)
        except OSError as error:
            raise BadInput.at(path, None, f"cannot read it: {error.strerror}") from None

    return opened
