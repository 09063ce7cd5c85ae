"""The backend `vgf` beside one set of the SDK's processes a case: `python -m benchmarks vgf`."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.iree import SUITE, spent
from tosa_backends.driver import prepare_driver
from tosa_backends.vgf.installed import program, runner_environment
from tosa_harness.cache import cache_folder
from tosa_harness.case import Trial
from tosa_harness.cases.files import read_cases
from tosa_harness.formats.writable import writable
from tosa_harness.toolkit.tensor_files import save_npy

TESTS = [SUITE / f"{name}.yaml" for name in ("add", "reduce_sum", "slice")]
SAMPLE_STEP = 5
"""The peers keep nothing between cases, so they run every fifth case, and their time is scaled."""


def run_by_hand(trial: Trial, commands: Sequence[Path]) -> None:
    """Convert and run one graph as the SDK's manual does."""
    converter, dumper, runner = commands
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def call(*words: str | Path) -> bytes:
            environment = runner_environment()
            return subprocess.check_output(
                words, cwd=folder, env=environment, stderr=subprocess.DEVNULL
            )

        (folder / "graph.mlir").write_text(writable(trial.graph).to_mlir())
        call(converter, "-i", "graph.mlir", "-o", "model.vgf")
        scenario = json.loads(call(dumper, "-i", "model.vgf", "--scenario-template"))
        tensors = [each["tensor"] for each in scenario["resources"] if "tensor" in each]
        for tensor, input_name in zip(tensors, trial.graph.inputs, strict=False):
            tensor["src"] = f"{input_name}.npy"
            save_npy(folder / tensor["src"], trial.inputs[input_name])
        (folder / "scenario.json").write_text(json.dumps(scenario))
        call(runner, "--scenario", "scenario.json", "--output", ".")


def rows() -> Iterator[tuple[str, str, float, float]]:
    """Yield what was timed, the peer, our seconds of CPU and the peer's.

    We run a whole command, which also judges: first with no cache, ours or Mesa's, and then again.
    The peers run last, and so find Mesa's cache warm. They run only the valid graphs.
    """
    prepare_driver()
    trials = [case.trial(0) for test in TESTS for case in read_cases(test)]
    valid = [trial for trial in trials if not trial.invalid]
    peers = {
        "the SDK's three commands a case": [
            Path(sys.executable).with_name(name)
            for name in ("model-converter", "vgf_dump", "scenario_runner")
        ],
        "the same without their Python wrappers": [
            program("model_converter", "model-converter"),
            program("vgf_lib", "vgf_dump"),
            program("scenario_runner", "scenario-runner"),
        ],
    }
    with tempfile.TemporaryDirectory() as cache:
        Path(cache, "tools").symlink_to(cache_folder("tools"))  # lavapipe need not install again
        os.environ.update(TOSA_HARNESS_CACHE=cache, MESA_SHADER_CACHE_DIR=cache)
        ours = {}
        for state in ("cold", "warm"):
            start = spent()
            # A worker is killed with its children, whose time would then go uncounted.
            words = ["-m", "tosa_harness", "run", "--target=vgf", "--jobs=0", *TESTS]
            subprocess.run([sys.executable, *words], cwd=SUITE, capture_output=True, check=True)
            ours[state] = spent() - start
        for peer, commands in peers.items():
            start, sample = spent(), valid[::SAMPLE_STEP]
            for trial in sample:
                run_by_hand(trial, commands)
            theirs = (spent() - start) * len(valid) / len(sample)
            for state, seconds in ours.items():
                yield f"{len(trials)} cases on vgf, {state}", peer, seconds, theirs
