"""A mock of an NPU on a board, with the script that drives it: board.py PACK.

Like many a real one, it is slow to start, moves only i8 tensors to and from memory, and needs its
weights when a graph is compiled. For arithmetic it borrows the harness's own, where a real script
would call a compiler and a driver. With BOARD_FAULT=1, convolutions with a stride lose their bias.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

from tosa_harness import Refused, Unsupported, read_graph
from tosa_harness.toolkit.operators import execute, record_for, results_of, validate

SECONDS_TO_START = 2


def run_op(graph, node, operands):
    if os.environ.get("BOARD_FAULT") and node.op == "conv2d" and max(node.attrs["stride"]) > 1:
        operands[2] = np.zeros_like(operands[2])
    return results_of(graph, node, operands)


def run_graph(folder):
    graph = read_graph(folder / "graph.tosa")
    inputs = {path.stem: np.load(path) for path in (folder / "inputs").glob("*.npy")}
    validate(graph, inputs)
    if any(graph.types[name].dtype != "i8" for name in (*graph.inputs, *graph.outputs)):
        raise Unsupported("only i8 passes to and from memory")
    for node in graph.nodes:
        for operand, name in zip(record_for(graph, node).operands, node.inputs, strict=False):
            if operand.name == "weight" and name not in graph.known_values():
                raise Unsupported("weights must be constants")
    for name, output in execute(graph, inputs, run_op).items():
        np.save(folder / "outputs" / f"{name}.npy", output)


time.sleep(SECONDS_TO_START)
for folder in sorted(Path(sys.argv[1], "runs").iterdir()):
    try:
        run_graph(folder)
    except Refused as error:
        (folder / "refused").write_text(str(error))
    except Unsupported as error:
        (folder / "unsupported").write_text(str(error))
    except Exception as error:
        (folder / "error").write_text(repr(error))
