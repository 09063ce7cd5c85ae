"""A program for `backend: command`: program.py MOOD GRAPH INPUTS OUTPUTS."""

import sys
from pathlib import Path

import numpy as np

from tosa_harness import load_backend
from tosa_harness.cases.model_file import read_model

mood, file, inputs, outputs = sys.argv[1:]
graph = read_model(Path(file), {})
given = {n: np.load(f"{inputs}/{n}.npy").view(graph.types[n].dtype.numpy) for n in graph.inputs}
for name, values in load_backend("reference").run(graph, given).items():
    np.save(f"{outputs}/{name}.npy", values.astype(np.float64) if mood == "wide" else values)
