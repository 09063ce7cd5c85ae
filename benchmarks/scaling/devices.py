"""The backends of the benchmark. As a script, it answers the runs of a pack: devices.py PACK."""

import sys
from pathlib import Path

import numpy as np

from tosa_harness import Backend, read_graph
from tosa_harness.toolkit.graphs import Graph, Node, Tensor
from tosa_harness.toolkit.operators import execute, results_of


class Right(Backend):
    """Gives the oracle's results, but is judged as any other backend is."""

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return execute(graph, inputs, self.results)

    def results(self, graph: Graph, node: Node, operands: list[Tensor]) -> tuple[Tensor, ...]:
        return tuple(results_of(graph, node, operands))

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, str]:
        """Return a line of made-up code for each element of the input."""
        lines = range(inputs["input1"].size)
        return {"toy.asm": "".join(f"%r{n + 1} = step{n} %r{n}, {n}\n" for n in lines)}


class RoundsOtherwise(Right):
    """Rounds a graph's outputs otherwise than it does when intermediates are exposed."""

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        outputs = super().run(graph, inputs)
        if any(name in outputs for node in graph.nodes for name in node.inputs):
            return outputs
        return {name: np.nextafter(output, np.inf) for name, output in outputs.items()}


class WrongAbs(Right):
    """Its ABS does nothing."""

    def results(self, graph: Graph, node: Node, operands: list[Tensor]) -> tuple[Tensor, ...]:
        return (operands[0],) if node.op == "abs" else super().results(graph, node, operands)


class FusesAbs(Right):
    """Its ABS does nothing unless the operand is an input or an output of the graph."""

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        self._stored = {*graph.inputs, *graph.outputs}
        return super().run(graph, inputs)

    def results(self, graph: Graph, node: Node, operands: list[Tensor]) -> tuple[Tensor, ...]:
        is_fused = node.op == "abs" and node.inputs[0] not in self._stored
        return (operands[0],) if is_fused else super().results(graph, node, operands)


if __name__ == "__main__":
    for run in Path(sys.argv[1], "runs").iterdir():
        given = {path.stem: np.load(path) for path in (run / "inputs").iterdir()}
        for name, output in Right().run(read_graph(run / "graph.tosa"), given).items():
            np.save(run / "outputs" / f"{name}.npy", output)
