"""Arm's reference model, which we did not write, as a backend."""

import json
import os
import subprocess
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np

from tosa_backends.processes import ending, silenced
from tosa_harness import Backend, Refused, Unsupported
from tosa_harness.formats import npy
from tosa_harness.formats.arm_files import DESCRIPTION, as_declared, write_graph_and_inputs
from tosa_harness.formats.arm_tools import installed_file
from tosa_harness.formats.shape_inputs import with_constant_shapes
from tosa_harness.formats.writable import writable
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.needs import MAX_RANK_8K
from tosa_harness.tosa.types import Tensor, unsigned

_UNPREDICTABLE, _ERROR = 1, 2
_UNSAFE = frozenset(["intdiv", "scatter"])
"""Given bad operands, the one divides by zero and the other writes past its result."""


class ArmBackend(Backend):
    def __init__(self) -> None:
        self.program = installed_file("bin/tosa_reference_model")
        self.device = f"tosa-tools {version('tosa-tools')}"
        os.environ["TOSA_MODEL_NO_BACKTRACE"] = "1"  # or each ERROR_IF starts a debugger
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # cases run in parallel already
        from tosa_tools import tosa_reference_model

        self.model = tosa_reference_model

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        _check_support(graph)
        graph = with_constant_shapes(graph, inputs)
        outputs = self._in_process(graph, inputs) if _suits_library(graph) else None
        return self._in_program(graph, inputs) if outputs is None else outputs

    def _in_process(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor] | None:
        """Return None unless all goes well: only the program tells an error from a failure."""
        # As bits, since no buffer can hold bf16 or fp8.
        given = [unsigned(np.asarray(inputs[n], order="C")) for n in graph.inputs if n in inputs]
        data = writable(graph).to_flatbuffer()
        with silenced():  # it warns about each file's version
            try:
                results, status = self.model.run(data, given, tosa_level=_level(graph))
            except (ValueError, RuntimeError):
                return None
        if status != self.model.GraphStatus.TOSA_VALID:
            return None
        return {
            name: np.frombuffer(result, graph.types[name].dtype.numpy).reshape(
                graph.types[name].shape
            )
            for name, result in zip(graph.outputs, results, strict=True)
        }

    def _in_program(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        with tempfile.TemporaryDirectory(prefix="tosa-harness-") as scratch:
            folder = Path(scratch)
            description = write_graph_and_inputs(graph, inputs, folder)
            (folder / DESCRIPTION).write_text(json.dumps(description))
            done = subprocess.run(
                [
                    self.program,
                    f"--test_desc={folder / DESCRIPTION}",
                    "--tosa_level",
                    _level(graph),
                ],
                capture_output=True,
                text=True,
                errors="replace",
                check=False,
            )
            if done.returncode:
                raise _failure(done.returncode, done.stderr + done.stdout)
            return {
                name: as_declared(
                    npy.load(folder / file, graph.types[name].dtype), graph.types[name]
                )
                for name, file in zip(graph.outputs, description["ofm_file"], strict=True)
            }


def _level(graph: Graph) -> str:
    return "EIGHTK" if graph.max_rank <= MAX_RANK_8K else "NONE"


def _check_support(graph: Graph) -> None:
    if "custom" in graph.ops:
        raise Unsupported("Arm's model has no CUSTOM operators")
    for region in {region for region, _ in graph.walk()}:
        rank = max((len(held.shape) for held in region.types.values()), default=0)
        if MAX_RANK_8K < rank <= graph.max_rank:
            raise Unsupported(f"Arm's model has no tensors of a rank above {MAX_RANK_8K}")


def _suits_library(graph: Graph) -> bool:
    """The library cannot pass i4, i48 or shapes."""
    ends = [graph.types.get(name) for name in (*graph.inputs, *graph.outputs)]
    return _UNSAFE.isdisjoint(graph.ops) and all(
        held is not None and held.dtype not in ("i4", "i48", "shape") for held in ends
    )


def _failure(status: int, log: str) -> Exception:
    lines = [line for line in log.splitlines() if line and not line.startswith("WARNING")]
    said = " ".join(" ".join(lines[:3]).split())
    if status == _ERROR:
        return Refused(f"Arm's model refuses the graph: {said}")
    if status == _UNPREDICTABLE:
        return RuntimeError(f"Arm's model calls the result unpredictable: {said}")
    return RuntimeError(f"Arm's model {ending(status)}: {said}")
