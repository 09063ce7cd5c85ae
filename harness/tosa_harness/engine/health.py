"""Whether the packages are as required, and whether a target's backend starts."""

import pickle
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, requires, version

from packaging.requirements import Requirement

from tosa_harness.backend import DISTRIBUTION, Unavailable
from tosa_harness.engine.pool import START_TIMEOUT
from tosa_harness.engine.runner import Setup


@dataclass(frozen=True)
class Finding:
    subject: str
    is_well: bool
    text: str
    """A version or a device; or else what is wrong, with the command that mends it."""


def packages(extra: str = "") -> Iterator[Finding]:
    """Check the dependencies, or those that an extra adds."""
    for needed in map(Requirement, requires(DISTRIBUTION) or ()):
        always = not needed.marker or needed.marker.evaluate({"extra": ""})
        asked = bool(needed.marker and needed.marker.evaluate({"extra": extra}))
        if not (asked and not always if extra else always):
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


def starts(setup: Setup) -> Finding:
    """Start a backend in a process of its own, since a bad driver may take that with it."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],  # -P: a stray file must shadow nothing
            input=pickle.dumps(setup),
            capture_output=True,
            timeout=START_TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Finding(setup.name, False, f"it did not start within {START_TIMEOUT:g} s")
    _, answered, answer = done.stdout.decode(errors="replace").rpartition("\0")
    printed = done.stderr.decode(errors="replace").strip()
    if not answered:
        text = f"its process ended with status {done.returncode} while starting\n{printed}"
        return Finding(setup.name, False, text.strip())
    return Finding(setup.name, answer[0] == "+", f"{answer[1:]}\n{printed}".strip())


if __name__ == "__main__":
    try:
        print(f"\0+{pickle.load(sys.stdin.buffer).start().device}")
    except Unavailable as error:
        print(f"\0-{error}")
