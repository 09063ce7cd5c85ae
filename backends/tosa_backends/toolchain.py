"""Finds the programs and libraries that PyPI lacks, such as glslang and a software Vulkan driver.

A program on PATH is preferred. Otherwise, on Linux, it is installed from conda-forge into the
user's cache, without root.
"""

import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tosa_harness import Unavailable
from tosa_harness.toolkit.cache import cache_folder

OFFLINE = "TOSA_HARNESS_OFFLINE"
"""The environment variable that forbids installs."""


@dataclass(frozen=True)
class Bundle:
    """Packages from conda-forge that are installed together, into a cache folder called `name`."""

    name: str
    packages: tuple[str, ...]
    remedy: str
    """A command by which the user can install the same things system-wide."""


_SPIRV_TOOLS = Bundle("spirv-tools", ("spirv-tools",), "sudo apt install spirv-tools")
_GLSLANG = Bundle("glslang", ("glslang",), "sudo apt install glslang-tools")
_PROGRAMS = {
    "glslang": _GLSLANG,
    "glslangValidator": _GLSLANG,
    **{f"spirv-{tool}": _SPIRV_TOOLS for tool in ("as", "cfg", "dis", "link", "opt", "val")},
}


def program(name: str) -> Path:
    """Return the path of glslang or one of the SPIR-V tools, installing it if PATH lacks it."""
    if found := shutil.which(name):
        return Path(found)
    if name not in _PROGRAMS:
        raise Unavailable(f"{name} is not on PATH, and is none of {', '.join(_PROGRAMS)}")
    return install(_PROGRAMS[name], f"{name} is not on PATH") / "bin" / name


def install(bundle: Bundle, why: str) -> Path:
    """Return the folder that holds a bundle, installing it on first use.

    `why` says what is missing, and starts each message to the user.
    """
    home = cache_folder("tools")
    prefix = home / bundle.name
    # Packages record their own path, so the folder cannot be built elsewhere and renamed. The
    # marker comes last instead, and a folder without it is what a killed install left behind.
    marker = prefix / ".complete"
    if marker.exists():
        return prefix
    if sys.platform != "linux":
        wanted = " ".join(bundle.packages)
        raise Unavailable(f"{why}. Install it: conda install -c conda-forge {wanted}")
    if os.environ.get(OFFLINE, "") not in ("", "0"):
        raise Unavailable(
            f"{why}, and --offline ({OFFLINE}) forbids installing {bundle.name}. "
            f"Run once without it, or: {bundle.remedy}"
        )

    from filelock import FileLock

    with FileLock(home / f"{bundle.name}.lock"):
        if not marker.exists():
            print(f"tosa-harness: {why}; installing {bundle.name} into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            prefix.mkdir()
            try:
                _download(bundle.packages, prefix)
            except Exception as error:  # rattler's errors share no narrower base
                raise Unavailable(
                    f"{why}, and {bundle.name} could not be installed from conda-forge ({error}). "
                    f"Install it yourself: {bundle.remedy}"
                ) from error
            marker.touch()
    return prefix


def _download(packages: tuple[str, ...], prefix: Path) -> None:
    import asyncio

    import rattler

    async def solve_and_install(downloads: Path) -> None:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, downloads / "packages", show_progress=False)

    with tempfile.TemporaryDirectory(dir=prefix) as downloads:
        asyncio.run(solve_and_install(Path(downloads)))
