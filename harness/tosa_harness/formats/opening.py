"""A cache for parsed model files.

Listing a file's cases, selecting among them and running each one all come back to the same file,
which may be hundreds of megabytes.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import TypeVar

from tosa_harness.case import BadInput

T = TypeVar("T")


def kept_open(read: Callable[[Path], T]) -> Callable[[Path], T]:
    """Decorate a file's reader so that it remembers the last two files, until they change."""

    # `version` is unused but for the cache's key, so that a changed file is read again.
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
