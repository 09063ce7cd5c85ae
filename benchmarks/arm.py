"""Our speed beside Arm's test runner: `python -m benchmarks.arm`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tosa_harness.cases.arm_suite import official_suite, sample
from tosa_harness.cases.files import tests_in

Row = tuple[str, str, float, float]
"""What was timed, the peer, our seconds and the peer's."""

SEED = 27
RUNNER = "tosa_verif_run_tests -r -j 2"


def _wall_time(command: Sequence[Any], folder: Path, check: bool = True) -> float:
    start = time.perf_counter()
    environment = {**os.environ, "TOSA_MODEL_NO_BACKTRACE": "1"}
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=check)
    return time.perf_counter() - start


def _beside_the_runner(what: str, tests: Sequence[Path], backends: Sequence[str]) -> Iterator[Row]:
    """Time whole commands on copies of the tests: Arm's runner writes into their folders."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for index, test in enumerate(tests):
            shutil.copytree(test, folder / "tests" / str(index // 100) / f"{index}_{test.name}")
        ours = {}
        for backend in backends:
            command = [sys.executable, "-m", "tosa_harness", "run", "-q", "--jobs=2"]
            command += [f"--backend={backend}", "tests"]
            if backend != "reference":
                _wall_time(command, folder)  # to warm the kernel caches
            ours[backend] = _wall_time(command, folder)
        runner = Path(sys.executable).with_name("tosa_verif_run_tests")
        # It fails a few of its own tests, which costs it no time.
        theirs = _wall_time([runner, "-r", "-j", "2", "-t", "tests"], folder, check=False)
    for backend, seconds in ours.items():
        yield f"{len(tests):,} {what}, {backend}", RUNNER, seconds, theirs


GROUPS: dict[str, Callable[[], Iterator[Row]]] = {
    "small": lambda: _beside_the_runner(
        "small tests", tests_in(sample(SEED)), ["reference", "spirv", "wgsl"]
    ),
    "official": lambda: _beside_the_runner(
        "official tests (every tenth)", tests_in(official_suite())[::10], ["reference"]
    ),
}


def rows(groups: Sequence[str] = tuple(GROUPS)) -> Iterator[Row]:
    for group in groups:
        yield from GROUPS[group]()


if __name__ == "__main__":
    for what, peer, ours, theirs in rows(sys.argv[1:] or tuple(GROUPS)):
        print(
            f"{what:48} {ours:8.4f} s  {theirs:8.4f} s  {theirs / ours:6.1f}x  {peer}", flush=True
        )
