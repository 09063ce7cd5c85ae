"""`tosa-harness doctor`: check drivers, extras and versions.

It starts each target's backend, and fails only if one that runs by default, or was named, cannot.
"""

import argparse
import platform
from collections.abc import Iterable
from functools import partial
from importlib.metadata import version
from textwrap import indent

from tosa_harness.backend import DISTRIBUTION
from tosa_harness.case import BadInput
from tosa_harness.engine.health import Finding, cache_state, packages, try_starting
from tosa_harness.engine.settings import RunOptions, Setup
from tosa_harness.engine.text import printable
from tosa_harness.options import add_offline, add_targets, add_timeout
from tosa_harness.targets.build import Target, find_build

_EXTRAS = ("arm", "dawn", "iree", "vgf")


def declare(parser: argparse.ArgumentParser) -> None:
    add_targets(parser.add_argument, "every target")
    add_offline(parser.add_argument)
    add_timeout(parser.add_argument, "--start-timeout")


def main(arguments: argparse.Namespace) -> int:
    build = find_build(arguments.tosa_build)
    needed = [build.target(name) for name in arguments.tosa_targets] or build.defaults
    others = [t for t in build.targets.values() if t not in needed and not arguments.tosa_targets]
    print(f"{DISTRIBUTION} {version(DISTRIBUTION)}, Python {platform.python_version()}")
    faults = _show("Packages", [*packages(), cache_state()], "FAULT")
    _show("Extras", (finding for extra in _EXTRAS for finding in packages(extra)), "absent")
    start = partial(_target, options=RunOptions(start_timeout=arguments.tosa_start_timeout))
    faults += _show("Targets", map(start, needed), "FAULT")
    if others:
        _show("Targets that run only when asked for", map(start, others), "absent")
    return int(faults > 0)


def _show(heading: str, findings: Iterable[Finding], label_if_not_ok: str) -> int:
    """Print findings as they come, and return how many are not in order."""
    print(f"\n{heading}")
    faults = 0
    for finding in findings:
        faults += not finding.is_ok
        start = f"  {'ok' if finding.is_ok else label_if_not_ok:6}  {finding.subject:18}  "
        print(start + indent(printable(finding.text), " " * len(start)).lstrip(), flush=True)
    return faults


def _target(target: Target, options: RunOptions) -> Finding:
    try:
        return try_starting(Setup.of(target, {}, options))
    except BadInput as error:
        return Finding(target.name, False, str(error))
