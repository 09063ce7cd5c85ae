"""Whole runs of Arm's tests, in wall time, beside Arm's own test runner."""

import os
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.processes import HARNESS, Row, empty_caches, timed
from benchmarks.seed import seed
from tosa_harness.cases.arm_suite import official_suite, sample
from tosa_harness.cases.files import tests_in
from tosa_harness.formats.arm_tools import installed_file

RUNNER = "tosa_verif_run_tests -r -j 2"
ITS_PROGRAMS = {
    "--ref-model-path": "bin/tosa_reference_model",
    "--verify-path": "bin/tosa_verify",
    "--flatc-path": "bin/flatc",
}


def _our_times(folder: Path, backends: Sequence[str], repeats: int) -> dict[str, float]:
    """Return the median time on each backend: with empty caches, and with what that run left."""
    times = defaultdict(list)
    for backend in [*backends] * repeats:
        states = [""] if backend == "reference" else [", cold", ", warm"]  # it caches nothing
        with empty_caches():
            for state in states:
                command = [HARNESS, "run", "-q", "--jobs=2", f"--backend={backend}", "tests"]
                times[backend + state].append(timed(command, folder).wall)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def _runners_time(folder: Path) -> float:
    os.environ["TOSA_MODEL_NO_BACKTRACE"] = "1"  # or each ERROR_IF test starts a debugger
    runner = Path(sys.executable).with_name("tosa_verif_run_tests")
    # In some installs it would find Python wrappers of its programs, and take ten times as long.
    programs = [f"{option}={installed_file(path)}" for option, path in ITS_PROGRAMS.items()]
    # It fails a few of its own tests, which costs it no time.
    return timed([runner, *programs, "-r", "-j", "2", "-t", "tests"], folder, codes=(0, 1)).wall


def _beside_the_runner(
    what: str, tests: Sequence[Path], backends: Sequence[str], repeats: int
) -> Iterator[Row]:
    """Time whole commands on copies of the tests: Arm's runner writes into their folders."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for index, test in enumerate(tests):
            shutil.copytree(
                test, folder / "tests" / f"{index // 100:03}" / f"{index:05}_{test.name}"
            )
        ours, theirs = _our_times(folder, backends, repeats), _runners_time(folder)
    for name, seconds in ours.items():
        yield f"{len(tests):,} {what}, {name}", RUNNER, seconds, theirs


def rows(group: str) -> Iterator[Row]:
    if group == "official":
        tests = tests_in(official_suite())[seed() % 10 :: 10]
        yield from _beside_the_runner("official tests (every tenth)", tests, ["reference"], 1)
        return
    with empty_caches():  # so that the user's cache does not gain a sample with every run
        tests = tests_in(sample(seed()))
        yield from _beside_the_runner("small tests", tests, ["reference", "spirv", "wgsl"], 3)
