"""The backend `reference`: the specification's semantics in numpy.

It computes with the harness's *oracle*, the same code that gives the expected results for other
backends, so its agreement with those proves nothing. Running it checks the tests themselves: that a
test's graph is valid, and that any outputs which the test's author wrote down are right.
"""

from tosa_harness import Backend
from tosa_harness.toolkit.graphs import Graph, Tensor
from tosa_harness.toolkit.operators import execute, results_of, validate


class ReferenceBackend(Backend):
    """Refuses invalid graphs, and runs valid ones node by node."""

    device = "numpy"
    is_oracle = True

    @property
    def runs_op_by_op(self) -> bool:
        return type(self).run is ReferenceBackend.run  # a subclass may rewrite the graph first

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        validate(graph, inputs)
        return execute(graph, inputs, results_of)
