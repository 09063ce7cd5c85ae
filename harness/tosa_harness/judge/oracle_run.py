"""The oracle's plain run of a whole graph, in which each result is rounded to its element type.

The *oracle* is the harness's own numpy version of each operator. This run gives the reference
outputs, with which a backend's are compared, and around which `spread.py` makes noisy runs.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import cost_of
from tosa_harness.tosa.oracle import rounded_results
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import call_of, check_results

_COST_OF_A_CALL = 4000
"""What calling any operator costs, in the element operations that `cost_of` counts."""
_SMALL_COST = 2_000_000
"""A graph is small if its cost is below this: a few milliseconds a run."""
LAST_NODES = 64
"""For how many of a graph's last nodes the operands are kept, for `last_layers.py`."""


@dataclass(frozen=True)
class OracleRun:
    """The outputs of the run, and what it took to get them, by which `spread.py` plans its runs."""

    graph: Graph
    inputs: Mapping[str, Tensor]
    outputs: Mapping[str, Tensor]
    path: tuple[bool, ...]
    """The value of each condition of a branch or loop, in the order in which they came up."""
    steps: int
    """How many operators were computed, counting each turn of a loop."""
    cost: int
    """An estimate of the run's work, in element operations."""
    last_operands: Mapping[str, Tensor]
    """The operands of the graph's `LAST_NODES`, by name."""

    @property
    def is_small(self) -> bool:
        return self.cost < _SMALL_COST


def run_oracle(graph: Graph, inputs: Mapping[str, Tensor]) -> OracleRun:
    """Run a validated graph.

    Raises `InvalidGraph` if a computed operand meets one of the specification's ERROR_IFs, and
    `Unpredictable` if one breaks a REQUIRE, as an integer overflow does.
    """
    path: list[bool] = []
    steps = cost = 0
    last_nodes, last_operands = set(graph.nodes[-LAST_NODES:]), dict[str, Tensor]()

    def compute(region: Graph, node: Node, operands: list[Tensor]) -> list[Tensor]:
        nonlocal steps, cost
        steps, cost = steps + 1, cost + _COST_OF_A_CALL + cost_of(region, node)
        if region is graph and node in last_nodes:
            last_operands.update(zip(node.inputs, operands, strict=True))
        call = call_of(region, node, operands)
        check_results(call)  # some ERROR_IFs are on values, such as a computed zero point's
        return rounded_results(call)

    def truth(condition: Tensor) -> bool:
        path.append(bool(condition.item()))
        return path[-1]

    outputs = Walker(compute, constant=lambda tensor: tensor, truth=truth).run(graph, inputs)
    return OracleRun(graph, inputs, outputs, tuple(path), steps, cost, last_operands)
