"""The checks behind `tosa-harness doctor`: packages, the cache, and whether backends start.

Each check gives a `Finding`, which `commands/doctor.py` prints. A backend is started as one of the
targets in BUILD.yaml configures it, since its options may choose the driver.
"""

import os
import shlex
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, requires, version

from packaging.requirements import Requirement

from tosa_harness.backend import DISTRIBUTION, Unavailable
from tosa_harness.cache import REMEDY, cache_folder
from tosa_harness.engine.pool import WorkerPool
from tosa_harness.engine.settings import Settings, Setup


@dataclass(frozen=True)
class Finding:
    """The state of one package, target or other thing that a run needs."""

    subject: str
    is_ok: bool
    text: str
    """If it is in order, its version or device. If not, what is wrong and how to mend it."""


def packages(extra: str = "") -> Iterator[Finding]:
    """Check the harness's own dependencies or, given an extra's name, those that it adds."""
    for needed in map(Requirement, requires(DISTRIBUTION) or ()):
        is_core = not needed.marker or needed.marker.evaluate({"extra": ""})
        is_in_extra = bool(needed.marker and needed.marker.evaluate({"extra": extra}))
        is_asked_for = (is_in_extra and not is_core) if extra else is_core
        if not is_asked_for:
            continue
        found = ""
        with suppress(PackageNotFoundError):
            found = version(needed.name)
        if found and needed.specifier.contains(found, prereleases=True):
            yield Finding(needed.name, is_ok=True, text=found)
        else:
            wanted = f"{DISTRIBUTION}[{extra}]" if extra else f"{needed.name}{needed.specifier}"
            fault = f"{found} is not {needed.specifier}" if found else "not installed"
            advice = f"{fault}: pip install {shlex.quote(wanted)}"
            yield Finding(needed.name, is_ok=False, text=advice)


def cache_state() -> Finding:
    """Check that the cache folder can be written to, and measure it."""
    try:
        folder = cache_folder("")
    except Unavailable as error:
        return Finding("cache", False, str(error))
    if not os.access(folder, os.W_OK):
        return Finding("cache", False, f"{folder} is read-only: {REMEDY}")
    size = 0
    for inner, _, files in os.walk(folder):  # pathlib is slow
        for name in files:
            with suppress(FileNotFoundError):  # a run may be under way
                size += os.lstat(f"{inner}{os.sep}{name}").st_size
    return Finding("cache", True, f"{folder} ({size / 1e6:,.0f} MB)")


def try_starting(setup: Setup) -> Finding:
    """Start the backend of the target that `setup` describes.

    That happens in a worker process, since a bad driver may crash or hang.
    """
    printed: list[str] = []
    workers = 1
    with closing(WorkerPool(Settings({setup.name: setup}), workers, printed.append)) as pool:
        started = pool.start(setup.name)
    text = "\n".join([started.fault or started.device, *printed])
    return Finding(setup.name, not started.fault, text)
