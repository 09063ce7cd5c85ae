"""Where downloads and compiled code are kept between runs."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """Return a folder of the user's cache, which `TOSA_HARNESS_CACHE` moves."""
    folder = Path(os.environ.get("TOSA_HARNESS_CACHE") or user_cache_path("tosa-harness")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
