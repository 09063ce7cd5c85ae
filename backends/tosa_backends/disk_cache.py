"""Keeps the shaders that this package compiles on disk, so that later runs need not compile them.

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
            os.utime(path)
            return kept[_DIGEST_SIZE:]
    made = make()
    _sweep_once(path.parent)
    with suppress(OSError):  # A full disk, or on Windows a reader, need not fail the case.
        write_entry(path, hashlib.sha256(made).digest() + made)
    return made


def _package_digest() -> bytes:
    digest = hashlib.sha256(f"{sys.version} {np.__version__}".encode())
    for path in sorted(Path(__file__).parent.rglob("*")):
        if path.suffix in (".py", ".json"):
            digest.update(path.read_bytes())
    return digest.digest()


_PACKAGE_DIGEST = _package_digest()
"""Taken on import: after an edit in mid-run, the files would no longer be the code that runs."""
