"""A cache for parsed model files.

Listing a file's cases, selecting among them and running each one all come back to the same file,
which may be hundreds of megabytes.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from pathlib import Path
from typing import TypeVar

from tosa_harness.case import BadInput

T = TypeVar("T")


def kept_open(read: Callable[..., T]) -> Callable[..., T]:
    """Decorate a file's reader so that it remembers the last two files, until they change.

    The reader takes a path, and then any options.
    """

    # `stamp` is unused but for the cache's key, so that a changed file is read again.
    @lru_cache(maxsize=2)
    def cached(path: Path, options: tuple[Hashable, ...], *stamp: int) -> T:
        return read(path, *options)

    @wraps(read)
    def opened(path: Path, *options: Hashable) -> T:
        try:
            status = path.stat()
            return cached(path, options, status.st_ino, status.st_mtime_ns, status.st_size)
        except OSError as error:
            raise BadInput.at(path, None, f"cannot read it: {error.strerror}") from None

    return opened
