"""Writing Arm's test folders."""

import json
from pathlib import Path

from tosa_harness.case import Trial
from tosa_harness.formats import npy
from tosa_harness.formats.arm_compliance import judging
from tosa_harness.formats.arm_folder import DESCRIPTION
from tosa_harness.formats.flatbuffer import write_graph
from tosa_harness.formats.flatbuffer.schema import Document
from tosa_harness.formats.shape_inputs import with_constant_shapes
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor


def write_graph_and_inputs(graph: Graph, inputs: dict[str, Tensor], folder: Path) -> Document:
    """Write what Arm's model needs to run a graph, and return the description of those files."""
    graph = with_constant_shapes(graph, inputs)
    given = [name for name in graph.inputs if name in inputs]
    description: Document = {
        "tosa_file": "test.tosa",
        "ifm_name": given,
        "ifm_file": [f"input-{index}.npy" for index in range(len(given))],
        "ofm_name": list(graph.outputs),
        "ofm_file": [f"result-{index}.npy" for index in range(len(graph.outputs))],
    }
    (folder / "test.tosa").write_bytes(write_graph(graph))
    for name, file in zip(given, description["ifm_file"], strict=True):
        npy.save(folder / file, inputs[name])
    return description


def write_folder(trial: Trial, folder: Path) -> None:
    """Write a test that Arm's runner can run and judge."""
    rules = judging(trial)
    folder.mkdir(parents=True, exist_ok=True)
    description = write_graph_and_inputs(trial.graph, trial.inputs, folder) | rules
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n")
