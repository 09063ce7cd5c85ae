"""Compiled code, kept on disk by its inputs and by the code that compiled it."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from tosa_harness.cache import cache_folder, sweep
from tosa_harness.case import BadInput
from tosa_harness.saving import save

_DIGEST_SIZE = hashlib.sha256().digest_size
_sweep_once = cache(sweep)


def remembered(folder: str, inputs: object, make: Callable[[], bytes]) -> bytes:
    """Return what `make` gives, or gave for the same `repr(inputs)` and the same package.

    A file starts with the digest of the rest, so one that is damaged is made again.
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
    with suppress(BadInput):  # A full disk, or on Windows a reader, need not fail the case.
        save(path, hashlib.sha256(made).digest() + made)
    return made


def _package_digest() -> bytes:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*")):
        if path.suffix in (".py", ".json"):
            digest.update(path.read_bytes())
    return digest.digest()


_PACKAGE_DIGEST = _package_digest()
"""Taken on import: after an edit in mid-run, the files would no longer be the code that runs."""
