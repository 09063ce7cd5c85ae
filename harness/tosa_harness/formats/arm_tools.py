"""Where the extra `[arm]` keeps Arm's programs and libraries."""

from importlib.util import find_spec
from pathlib import Path

from tosa_harness.backend import Unavailable

INSTALL = "pip install 'tosa-harness[arm]'"


def installed_file(relative: str) -> Path:
    """Find a file of the package `tosa_tools`, without importing it."""
    package = find_spec("tosa_tools")
    for folder in (package and package.submodule_search_locations) or ():
        if (path := Path(folder, relative)).exists():
            return path
    raise Unavailable(f"Arm's tosa-tools are not installed: {INSTALL}")
