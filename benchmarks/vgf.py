"""The backend `vgf` beside one set of the SDK's processes a case: `python -m benchmarks vgf`."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.processes import Row
from benchmarks.samples import Sample
from tosa_backends.driver import prepare_driver
from tosa_backends.vgf.installed import program, runner_environment
from tosa_harness.case import Trial
from tosa_harness.formats.writable import writable
from tosa_harness.toolkit.tensor_files import save_npy

CASES, PEER_CASES = 400, 50


def run_by_hand(trial: Trial, commands: Sequence[Path]) -> None:
    """Convert and run one graph as the SDK's manual does, as far as the first failure."""
    converter, dumper, runner = commands
    with tempfile.TemporaryDirectory() as name, suppress(subprocess.CalledProcessError):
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


def rows() -> Iterator[Row]:
    """Compare CPU times. We run a whole command, which also judges.

    The peers have the user's own cache of Mesa, which may be warm.
    """
    prepare_driver()
    sample = Sample.of("vgf", CASES)
    # A worker is killed with its children, whose time would then go uncounted.
    ours = sample.cold_and_warm(jobs=0)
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
    for peer, commands in peers.items():
        theirs = sample.cpu_time_of_peer(partial(run_by_hand, commands=commands), PEER_CASES)
        yield from sample.rows(ours, peer, theirs)
