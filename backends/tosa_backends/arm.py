"""The backend `arm`: Arm's TOSA reference model, from the `tosa-tools` package.

It is an implementation that we did not write, and so a check on the harness's oracle, the numpy
code that computes the expected results. The package has the model both as a library and as a
program. The library is far faster, and is tried first. The program runs whatever the library
cannot, and explains failures.
"""

import json
import os
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np

from tosa_backends.processes import describe_exit, run_program, silenced
from tosa_harness import Backend, Refused, Unsupported
from tosa_harness.toolkit.arm import (
    DESCRIPTION,
    installed_file,
    read_output,
    write_graph_and_inputs,
)
from tosa_harness.toolkit.graphs import Graph, Tensor, unsigned, writable
from tosa_harness.toolkit.operators import MAX_RANK_8K, records_in, validate, within_level_8k

_UNPREDICTABLE, _ERROR = 1, 2
"""The program's exit codes for the two kinds of check in the TOSA specification.

A REQUIRE that does not hold makes the result unpredictable. An ERROR_IF makes the graph invalid.
"""


class ArmBackend(Backend):
    """Runs each graph as a `.tosa` file on Arm's model."""

    def __init__(self) -> None:
        self.program = installed_file("bin/tosa_reference_model")
        self.device = f"tosa-tools {version('tosa-tools')}"
        os.environ["TOSA_MODEL_NO_BACKTRACE"] = "1"  # or each ERROR_IF starts a debugger
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # cases run in parallel already
        from tosa_tools import tosa_reference_model

        self.model = tosa_reference_model

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        _check_support(graph)
        outputs = self._run_library(graph, inputs) if _suits_library(graph, inputs) else None
        return self._run_program(graph, inputs) if outputs is None else outputs

    def _run_library(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor] | None:
        """Run a graph in this process, or return None if that fails in any way.

        The caller then runs the program, because only the program tells an invalid graph from a
        failed run.
        """
        # Inputs go as unsigned integers, because Python's buffer protocol has no bf16 or fp8.
        given = [unsigned(np.asarray(inputs[name], order="C")) for name in graph.inputs]
        # `writable` returns the same graph with methods that write it in TOSA's file formats.
        data = writable(graph).to_flatbuffer()
        with silenced():  # the library prints a warning about each graph's format version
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

    def _run_program(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        with tempfile.TemporaryDirectory(prefix="tosa-harness-") as scratch:
            folder = Path(scratch)
            description = write_graph_and_inputs(graph, inputs, folder)
            (folder / DESCRIPTION).write_text(json.dumps(description))
            finished = run_program(
                [
                    self.program,
                    f"--test_desc={folder / DESCRIPTION}",
                    "--tosa_level",
                    _level(graph),
                ],
            )
            if finished.exit_code:
                raise _failure(finished.exit_code, finished.stderr + finished.stdout)
            return {
                name: read_output(folder / file, graph.types[name])
                # `ofm_file`, for "output feature map", lists the files of the outputs.
                for name, file in zip(graph.outputs, description["ofm_file"], strict=True)
            }


def _level(graph: Graph) -> str:
    """Return the TOSA level, or set of size limits, for the model to check the graph against.

    `graph.max_rank` is the highest rank that the graph is allowed to have, whatever ranks it does
    have. The level 8K applies if that limit is within 8K's own. It also applies to a graph within
    it that computes shapes, since without a level the model's EXP2_SHAPE accepts no exponent.
    """
    if any(record.computes_shape for record in records_in(graph)) and within_level_8k(graph):
        return "EIGHTK"
    return "EIGHTK" if graph.max_rank <= MAX_RANK_8K else "NONE"


def _check_support(graph: Graph) -> None:
    """Raise `Unsupported` for a graph that uses something which the model lacks."""
    if any(record.is_custom for record in records_in(graph)):
        raise Unsupported("Arm's model has no CUSTOM operators")
    # A region is the graph itself, or the body of a loop or a branch within it.
    for region in {region for region, _ in graph.walk()}:
        rank = max((len(tensor_type.shape) for tensor_type in region.types.values()), default=0)
        # The model stops at 8K's rank whatever the level. But a rank above the allowed
        # `graph.max_rank` makes the graph invalid, so that one is run, for the model to refuse.
        if MAX_RANK_8K < rank <= graph.max_rank:
            raise Unsupported(f"Arm's model has no tensors of a rank above {MAX_RANK_8K}")


def _suits_library(graph: Graph, inputs: dict[str, Tensor]) -> bool:
    """Say whether a graph is safe to run in this process.

    The library cannot take or return shapes, or the types that files pack or hold as codes, such as
    i4 and mxint8. An operator whose description in the harness (its `record`) has `may_trap` can
    crash the library if its operands are bad. So can an invalid graph: the library runs on after
    some errors, and writes past the end of a result that is stated too small.
    """
    try:
        validate(graph, inputs)
    except (Refused, Unsupported):
        return False
    interface = [graph.types.get(name) for name in (*graph.inputs, *graph.outputs)]
    return not any(record.may_trap for record in records_in(graph)) and all(
        one is not None and not (one.dtype.is_packed or one.dtype.is_coded or one.dtype == "shape")
        for one in interface
    )


def _failure(status: int, log: str) -> Exception:
    """Return the exception for the program's exit code, with the start of its log as the cause."""
    lines = [line for line in log.splitlines() if line and not line.startswith("WARNING")]
    summary = " ".join(" ".join(lines[:3]).split())
    if status == _ERROR:
        return Refused(f"Arm's model refuses the graph: {summary}")
    if status == _UNPREDICTABLE:
        return RuntimeError(f"Arm's model calls the result unpredictable: {summary}")
    return RuntimeError(f"Arm's model {describe_exit(status)}: {summary}")
