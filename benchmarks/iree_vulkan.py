"""The target `iree_vulkan` beside the last release: `python -m benchmarks iree_vulkan`.

The group `iree_vulkan_all` runs every case that both have. These are wall times, and need idle
cores: IREE's threads spin on lavapipe, and so take whatever CPU time they are given.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from benchmarks.processes import HARNESS, ROOT, Row, empty_caches, timed
from benchmarks.samples import Sample, collected, manifest_of

RELEASE = "a320060"
TARGET = "iree_vulkan"
CORES = 2


def check_out_release(folder: Path) -> list[object]:
    """Write the release from git's history, and return the command that starts it."""
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
    packages = [str(folder / name) for name in ("harness", "backends")]
    subprocess.run([sys.executable, "-m", "compileall", "-q", *packages], check=True)
    return ["env", f"PYTHONPATH={os.pathsep.join(packages)}", sys.executable, "-m", "tosa_harness"]


def command_for(sample: Sample, program: Sequence[object], has: Collection[str]) -> list[object]:
    """Return the command that runs just the sample, for a program that `has` these cases."""
    manifests = sample.manifests
    others = (name for name in has if manifest_of(name) in manifests and name not in sample.names)
    deselected = (f"--deselect={name}" for name in others)
    return [*program, "run", f"--target={TARGET}", f"--jobs={CORES}", *deselected, *manifests]


def rows(size: float) -> Iterator[Row]:
    """Compare on about `size` cases that both run, with every cache empty and then again."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        release = check_out_release(folder)
        old, new = collected(TARGET, release, folder), collected(TARGET)
        sample = Sample.of(TARGET, size, among=old & new)
        with empty_caches():
            # The release's lists need not fit today's driver, so its run may be red.
            theirs = timed(command_for(sample, release, old), folder, codes=(0, 1)).wall
    with empty_caches():
        command = command_for(sample, [HARNESS], new)
        ours = {state: timed(command).wall for state in ("cold", "warm")}
    yield from sample.rows(ours, f"the release {RELEASE}, cold, in wall time", theirs)
