"""The user's cache folder, where downloads and compiled code are kept between runs.

Several worker processes, and several runs, use the cache at once. An entry is therefore named by a
digest of all that went into it, and is written in one step.
"""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from string import hexdigits
from uuid import uuid4

from platformdirs import user_cache_path

from tosa_harness.backend import Unavailable

REMEDY = "export TOSA_HARNESS_CACHE=FOLDER"
"""The command that messages suggest when the cache folder cannot be used."""

_KEPT_SECONDS = 14 * 24 * 3600
_DIGEST = re.compile(r"[0-9a-f]{32,}")
_PARTIAL_SUFFIX = ".partial"


def cache_folder(name: str) -> Path:
    """Return a subfolder of the cache, which is created if need be.

    The environment variable `TOSA_HARNESS_CACHE` moves the whole cache.
    """
    moved = os.environ.get("TOSA_HARNESS_CACHE")
    folder = (Path(moved).expanduser() if moved else user_cache_path("tosa-harness")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Unavailable(
            f"the cache {folder} cannot be made ({error.strerror}). Move it: {REMEDY}"
        ) from None
    return folder.absolute()


def write_entry(path: Path, contents: bytes) -> None:
    """Write a file of the cache in one step, so that no other process sees a part of it.

    Raises `OSError` if the file cannot be written.
    """
    partial = path.with_name(uuid4().hex + _PARTIAL_SUFFIX)
    try:
        partial.write_bytes(contents)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sweep(folder: Path, suffixes: tuple[str, ...] = ("",)) -> None:
    """Delete the entries of a cache folder that were last modified over 14 days ago.

    An entry's name is a digest of at least 32 hexadecimal digits, followed by one of `suffixes`.
    What an interrupted `write_entry` left behind is deleted too. Other files are left alone,
    because the user may have put the cache among files of their own. To keep an entry that is in
    use, touch it on each use.
    """
    oldest = time.time() - _KEPT_SECONDS
    suffixes += (_PARTIAL_SUFFIX,)
    with os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):  # another process may sweep too
                # The name must be a digest, and what follows the digest must be one of the
                # suffixes.
                is_ours = _DIGEST.match(entry.name) and entry.name.lstrip(hexdigits) in suffixes
                if is_ours and entry.stat().st_mtime < oldest:
                    (shutil.rmtree if entry.is_dir() else os.unlink)(entry.path)
