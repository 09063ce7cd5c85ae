"""Compiled code, kept on disk by its inputs and by the code that compiled it."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from tosa_harness.cache import cache_folder
from tosa_harness.saving import save

_DIGEST_SIZE = hashlib.sha256().digest_size


def remembered(folder: str, inputs: object, make: Callable[[], bytes]) -> bytes:
    """Return what `make` gives, or gave for the same `repr(inputs)` and the same package.

    A file starts with the digest of the rest, so one that is damaged is made again.
    """
    key = hashlib.sha256(_package_digest() + repr(inputs).encode())
    path = cache_folder(folder) / key.hexdigest()
    with suppress(FileNotFoundError):
        kept = path.read_bytes()
        if kept[:_DIGEST_SIZE] == hashlib.sha256(kept[_DIGEST_SIZE:]).digest():
            return kept[_DIGEST_SIZE:]
    made = make()
    save(path, hashlib.sha256(made).digest() + made)
    return made


@cache
def _package_digest() -> bytes:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*")):
        if path.suffix in (".py", ".json"):
            digest.update(path.read_bytes())
    return digest.digest()
