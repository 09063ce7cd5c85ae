"""Keeps the shaders that `tosa_backends` compiles on disk, so that later runs can reuse them.

The key is a digest of the caller's inputs and of this package's own source, so an edit to the
compiler never serves stale code.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from tosa_harness.toolkit.cache import cache_folder, sweep, write_entry

_DIGEST_SIZE = hashlib.sha256().digest_size
_sweep_once = cache(sweep)
"""Deletes a cache folder's stale files, the first time that this process writes to that folder."""


def cached_on_disk(folder: str, inputs: object, make: Callable[[], bytes]) -> bytes:
    """Return what `make` returns, from the cache's subfolder `folder` if it is there.

    `repr(inputs)` must cover everything outside this package that `make` depends on. Each file
    starts with a digest of the rest of it, so a damaged one is noticed and made again.
    """
    key = hashlib.sha256(_PACKAGE_DIGEST + repr(inputs).encode())
    path = cache_folder(folder) / key.hexdigest()
    with suppress(OSError):
        kept = path.read_bytes()
        if kept[:_DIGEST_SIZE] == hashlib.sha256(kept[_DIGEST_SIZE:]).digest():
            os.utime(path)  # marks the file as in use, so that `sweep` keeps it
            return kept[_DIGEST_SIZE:]
    made = make()
    _sweep_once(path.parent)
    # The write can fail on a full disk, or on Windows while another process reads the file. The
    # caller can do without the cached copy.
    with suppress(OSError):
        write_entry(path, hashlib.sha256(made).digest() + made)
    return made


def _package_digest() -> bytes:
    digest = hashlib.sha256(f"{sys.version} {np.__version__}".encode())
    for path in sorted(Path(__file__).parent.rglob("*")):
        if path.suffix in (".py", ".json"):
            digest.update(path.read_bytes())
    return digest.digest()


_PACKAGE_DIGEST = _package_digest()
"""Taken on import, because files that are edited later are not the code that this process runs."""
