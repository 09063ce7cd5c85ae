"""The backend `reference`: the specification's semantics in numpy.

It computes with the harness's own oracle, so agreeing with the oracle proves nothing. Running it
shows that a case is valid, and that any values which the case states are right.
"""

from tosa_harness import Backend
from tosa_harness.toolkit.graphs import Graph, Tensor
from tosa_harness.toolkit.operators import execute, results_of, validate


class ReferenceBackend(Backend):
    """Refuses invalid graphs, and runs valid ones node by node."""

    device = "numpy"
    is_oracle = True

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        validate(graph, inputs)
        return execute(graph, inputs, results_of)
