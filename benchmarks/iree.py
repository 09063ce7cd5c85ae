"""The target `iree_cpu` beside one iree-compile process a case: `python -m benchmarks iree`."""

import os
import subprocess
from collections.abc import Iterator

from benchmarks.processes import Row
from benchmarks.samples import Sample
from tosa_backends.iree.backend import target_flags
from tosa_backends.iree.compiler import find_compiler
from tosa_harness.case import Trial
from tosa_harness.formats.writable import writable

CASES, PEER_CASES = 1000, 100


def compile_alone(trial: Trial) -> None:
    command = [find_compiler(None), "-", *target_flags("cpu"), f"-o={os.devnull}"]
    subprocess.run(command, input=writable(trial.graph).to_mlir().encode(), capture_output=True)


def rows() -> Iterator[Row]:
    """Compare CPU times. We run a whole command. The peer only compiles, with the bare binary.

    A warm run does all but compile, so the rest of a cold run's time is the compiler's.
    """
    sample = Sample.of("iree_cpu", CASES)
    theirs = sample.cpu_time_of_peer(compile_alone, PEER_CASES)
    yield from sample.rows(sample.cold_and_warm(jobs=1), "one iree-compile a case", theirs)
