"""Joins the SDK's converter to its runner, and checks that each output was really written."""

import hashlib
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

from tosa_backends.compiling.library import Library
from tosa_backends.poison import holds_poison, run_checking_writes
from tosa_backends.vgf.converter import Converter
from tosa_backends.vgf.runner import Runner
from tosa_backends.vgf.scenario import SCENARIO, Scenario
from tosa_backends.vulkan import Vulkan
from tosa_harness import Backend, CompileError, Refused, Unsupported
from tosa_harness.toolkit.graphs import Graph, Tensor


class VgfBackend(Backend):
    """Converts each graph to a VGF file, and runs it on a Vulkan driver through Arm's layers."""

    def __init__(self) -> None:
        self._library = Library(Converter())
        # `Vulkan` installs lavapipe if need be, and chooses the same device as the SDK's runner.
        self.device = f"{Vulkan().device}, ML SDK {version('ai-ml-sdk-model-converter')}"
        self._runner = Runner()
        self._earlier_runs: set[bytes] = set()

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        scenario = self._scenario(graph)
        is_alone = self._is_rerun(scenario, inputs) or scenario.repeats_binding
        return run_checking_writes(
            partial(self._run_once, scenario, inputs, is_alone=is_alone),
            partial(_find_poison, scenario),
        )

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        """Return the converter's input as the stage `mlir`, and the runner's as `vgf.scenario`."""
        stages = {"mlir": self._library.source(graph).contents.decode()}
        with suppress(CompileError, Refused, Unsupported):  # `run` reports these
            stages["vgf.scenario"] = self._scenario(graph).text()
        return stages

    def _scenario(self, graph: Graph) -> Scenario:
        return Scenario.of(graph, self._library.get(graph).archive.files())

    def _is_rerun(self, scenario: Scenario, inputs: Mapping[str, Tensor]) -> bool:
        """Record a run, and say whether the same model has had the same inputs before.

        The harness confirms each wrong result by running it again. That run gets a process of its
        own, so no graph is a `mismatch` for what an earlier one left in the resident process.
        """
        key = hashlib.sha256(scenario.model)
        for values in inputs.values():
            key.update(values.tobytes())
        is_known = key.digest() in self._earlier_runs
        self._earlier_runs.add(key.digest())
        return is_known

    def _run_once(
        self, scenario: Scenario, inputs: Mapping[str, Tensor], poison: int, is_alone: bool
    ) -> dict[str, Tensor]:
        with tempfile.TemporaryDirectory(prefix="tosa-harness-") as scratch:
            folder = Path(scratch)
            scenario.write(folder, inputs, poison)
            (self._runner.run_alone if is_alone else self._runner.run)(folder / SCENARIO)
            return scenario.read_outputs(folder)


def _find_poison(
    scenario: Scenario, outputs: Mapping[str, Tensor], poison: int
) -> dict[str, Tensor]:
    """Return a flat mask of the elements that hold the poison, for each computed output."""
    return {
        name: holds_poison(outputs[name].ravel(), outputs[name].itemsize, poison)
        for name in scenario.computed_outputs
    }
