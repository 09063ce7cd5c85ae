"""Finding the programs and libraries of Arm's tosa-tools, which `INSTALL` below installs.

This module imports nothing heavy, since it is loaded whenever tests are collected.
"""

import re
import sys
from importlib.util import find_spec
from pathlib import Path

from tosa_harness.backend import Unavailable

DESCRIPTION = "desc.json"
"""The file that makes a folder one of Arm's tests, and lists the test's other files."""
INSTALL = "pip install 'tosa-harness[arm]'"
"""The command that messages suggest when the tools are missing."""

_SPELLINGS = {
    "darwin": [(r"\.so$", ".dylib")],
    "win32": [(r"/lib(\w+)\.so$", r"/\1.dll"), (r"^bin/\w+$", r"\g<0>.exe")],
}
"""How to turn a file's name on Linux into its name on each other platform."""


def installed_file(relative: str) -> Path:
    """Find a file of the package `tosa_tools` by its name on Linux, without importing it."""
    for pattern, replacement in _SPELLINGS.get(sys.platform, ()):
        relative = re.sub(pattern, replacement, relative)
    package = find_spec("tosa_tools")
    if package is None:
        raise Unavailable(f"Arm's tosa-tools are not installed: {INSTALL}")
    for folder in package.submodule_search_locations or ():
        if (path := Path(folder, relative)).exists():
            return path
    raise Unavailable(f"the installed tosa-tools lack {relative}: {INSTALL}")
