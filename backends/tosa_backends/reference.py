"""The specification's semantics in numpy, as a backend."""

from tosa_harness import Backend
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import validate


class ReferenceBackend(Backend):
    device = "numpy"
    is_oracle = True

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        validate(graph, inputs)
        return execute(graph, inputs, results_of)
