"""Stands for the reader's compiler, as a library and as the runner that bin/my-runner starts."""

import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from tosa_harness import load_backend, read_graph


def load(content, suffix):
    """Return a graph's function, from a dict of inputs to a dict of outputs, and the graph."""
    with tempfile.NamedTemporaryFile(suffix=suffix) as file:
        Path(file.name).write_bytes(content)
        graph = read_graph(file.name)
    return lambda inputs: load_backend("reference").run(graph, inputs), graph


def compile(mlir, opt_level):
    function, graph = load(mlir.encode(), ".mlir")

    def main(*arrays):
        outputs = function(dict(zip(graph.inputs, arrays, strict=True)))
        return [outputs[name] for name in graph.outputs]

    return SimpleNamespace(main=main)


if __name__ == "__main__":
    model, _, inputs, _, outputs = map(Path, sys.argv[1:])
    function, _ = load(model.read_bytes(), ".tosa")
    for name, array in function({file.stem: np.load(file) for file in inputs.iterdir()}).items():
        np.save(outputs / f"{name}.npy", array)
