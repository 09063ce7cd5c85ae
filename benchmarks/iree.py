"""The backend `iree` beside one iree-compile process for each case: `python -m benchmarks.iree`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from tosa_backends.iree.backend import target_flags
from tosa_backends.iree.compiler import find_compiler
from tosa_harness.cases.files import read_cases
from tosa_harness.formats.writable import writable

SUITE = Path(__file__).resolve().parents[1] / "suites" / "tosa_ops"
TESTS = [SUITE / f"{name}.yaml" for name in ("add", "clamp", "max_pool2d", "reduce_sum", "slice")]
PEER = "one iree-compile process a case"


def spent() -> float:
    """Return the CPU time of all the processes that this one has run."""
    times = os.times()
    return times.children_user + times.children_system


def time_run(target: str, cache: str, tests: Sequence[Path] = ()) -> float:
    """Return the CPU time of a whole command that runs a target on one worker, with this cache."""
    start = spent()
    subprocess.run(
        [sys.executable, "-m", "tosa_harness", "run", f"--target={target}", "--jobs=1", *tests],
        cwd=SUITE,
        env={**os.environ, "TOSA_HARNESS_CACHE": cache},
        capture_output=True,
        check=True,
    )
    return spent() - start


def rows() -> Iterator[tuple[str, str, float, float]]:
    """Yield what was timed, the peer, our seconds of CPU and the peer's.

    We run a whole command on one worker. The peer only compiles, with the bare binary.
    """
    modules = [
        writable(case.trial(0).graph).to_mlir() for test in TESTS for case in read_cases(test)
    ]
    command = [find_compiler(None), "-", *target_flags("cpu"), f"-o={os.devnull}"]
    start = spent()
    for module in modules:
        subprocess.run(command, input=module.encode(), capture_output=True)
    theirs = spent() - start
    with tempfile.TemporaryDirectory() as cache:
        for state in ("cold", "warm"):
            ours = time_run("iree_cpu", cache, TESTS)
            yield f"{len(modules)} cases on iree_cpu, {state}", PEER, ours, theirs


if __name__ == "__main__":
    for what, peer, ours, theirs in rows():
        print(f"{what}: {ours:.1f} s; {peer}: {theirs:.1f} s; {theirs / ours:.1f}x")
