"""A quick way to show that a deep graph's output is within its worst case.

Interval arithmetic over a whole network (`intervals.py`) costs dozens of runs of it, and allows
nearly anything. But a backend may compute all the earlier nodes exactly as the oracle does. So the
worst case of the last few nodes, on the oracle's own operands, lies within that of the whole graph,
and an output that meets it needs no more. One that does not is held to the whole graph's.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tosa_harness.judge.groups import as_graph
from tosa_harness.judge.intervals import propagate_bounds
from tosa_harness.judge.oracle_run import LAST_NODES, OracleRun
from tosa_harness.judge.rounding import is_float_dot_product
from tosa_harness.judge.widening import Widening
from tosa_harness.tosa.bounds import Bound, outside
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import call_of


@dataclass
class LastLayers:
    """The worst cases of ever longer endings of one graph, each computed when first needed."""

    oracle: OracleRun
    widening: Widening
    _bounds: dict[tuple[str, int], Bound] = field(default_factory=dict)
    """By the output's name, and the number of nodes in the ending."""

    def allow(self, name: str, actual: Tensor) -> bool:
        """Say whether the errors of some ending alone can give an output these values."""
        for ending in self._endings(name):
            key = name, len(ending.nodes)
            if key not in self._bounds:
                operands = {each: self.oracle.last_operands[each] for each in ending.inputs}
                self._bounds[key] = propagate_bounds(ending, operands, self.widening)[name]
            if not outside(self._bounds[key], actual, ending.types[name].dtype).any():
                return True
        return False

    def _endings(self, name: str) -> Iterator[Graph]:
        """Yield the nodes that lead to an output, as far back as each dot product in turn.

        Dot products have by far the widest bounds, so other places to start would add little.
        """
        graph, needed, nodes, sums = self.oracle.graph, {name}, list[Node](), 0
        for node in reversed(graph.nodes[-LAST_NODES:]):
            if record_for(graph, node).runs_on_host:
                return
            if needed.isdisjoint(node.outputs):
                continue
            needed.update(node.inputs)
            nodes.insert(0, node)
            if is_float_dot_product(call_of(graph, node)):
                sums += 1
                if sums.bit_count() == 1:  # doubling keeps the work in proportion to the last try
                    yield as_graph(graph, nodes, {name})
