"""The checks behind `tosa-harness doctor`: installed packages, and whether backends start."""

import shlex
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, requires, version

from packaging.requirements import Requirement

from tosa_harness.backend import DISTRIBUTION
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
        if not (is_in_extra and not is_core if extra else is_core):
            continue
        found = ""
        with suppress(PackageNotFoundError):
            found = version(needed.name)
        if found and needed.specifier.contains(found, prereleases=True):
            yield Finding(needed.name, True, found)
        else:
            wanted = f"{DISTRIBUTION}[{extra}]" if extra else f"{needed.name}{needed.specifier}"
            fault = f"{found} is not {needed.specifier}" if found else "not installed"
            yield Finding(needed.name, False, f"{fault}: pip install {shlex.quote(wanted)}")


def try_starting(setup: Setup) -> Finding:
    """Start a backend in a worker, since a bad driver may crash or hang its process."""
    printed: list[str] = []
    with closing(WorkerPool(Settings({setup.name: setup}), 1, printed.append)) as pool:
        _, device, fault = pool.start(setup.name)
    return Finding(setup.name, not fault, "\n".join([fault or device, *printed]))
