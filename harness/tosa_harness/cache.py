"""Where downloads and compiled code are kept between runs."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from string import hexdigits

from platformdirs import user_cache_path

from tosa_harness.backend import Unavailable

REMEDY = "export TOSA_HARNESS_CACHE=FOLDER"

_KEPT_SECONDS = 14 * 24 * 3600
_DIGEST = re.compile(r"[0-9a-f]{32,}")


def cache_folder(name: str) -> Path:
    """Return a folder of the user's cache, which `TOSA_HARNESS_CACHE` moves."""
    moved = os.environ.get("TOSA_HARNESS_CACHE")
    folder = (Path(moved).expanduser() if moved else user_cache_path("tosa-harness")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Unavailable(
            f"the cache {folder} cannot be made ({error.strerror}). Move it: {REMEDY}"
        ) from None
    return folder.absolute()


def sweep(folder: Path, suffixes: tuple[str, ...] = ("",)) -> None:
    """Delete the entries that nothing has touched for 14 days.

    An entry's name is a digest and one of these suffixes. All else is left: the cache may be moved
    among a user's files.
    """
    oldest = time.time() - _KEPT_SECONDS
    with os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):  # another process may sweep too
                is_ours = _DIGEST.match(entry.name) and entry.name.lstrip(hexdigits) in suffixes
                if is_ours and entry.stat().st_mtime < oldest:
                    (shutil.rmtree if entry.is_dir() else os.unlink)(entry.path)
