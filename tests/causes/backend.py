"""A backend that computes with the oracle, but for the faults that its option `faults` names.

    tosa-harness run mul --backend=tests.causes.backend:Planted --option=faults=mul_skips_rounding

The option takes one name of `faults.FAULTS`, or a list of them.
"""

from collections import defaultdict
from functools import partial

import numpy as np

from tests.causes.fault import GraphRun, NodeRun
from tests.causes.faults import FAULTS
from tosa_harness import Backend
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.validate import validate


class Planted(Backend):
    """Runs graphs with the named faults. Of two in one operator, the first named acts first."""

    device = "Test Device 1.0"

    def __init__(self, faults=()):
        chosen = [FAULTS[name] for name in ([faults] if isinstance(faults, str) else faults)]
        self.graph_faults = [fault for fault in chosen if fault.takes_graph]
        self.node_faults = [fault for fault in chosen if not fault.takes_graph]

    def run(self, graph, inputs):
        with np.errstate(all="ignore"):
            return self._run_with(self.graph_faults, graph, inputs)

    def _run_with(self, faults, graph, inputs):
        if not faults:
            validate(graph, inputs)
            return _FaultyWalker(self.node_faults).run(graph, inputs)
        fault, *further = faults
        proceed = partial(self._run_with, further, graph, inputs)
        nodes = [node for node in graph.nodes if node.op == fault.op]
        outputs = fault.function(GraphRun(graph, nodes, proceed)) if nodes else None
        return proceed() if outputs is None else outputs


class _FaultyWalker(Walker):
    """Offers each node, control flow included, to the faults of its operator before running it."""

    def __init__(self, faults):
        super().__init__(_compute, lambda tensor: tensor, lambda flag: bool(flag.item()))
        self.faults = faults
        # The operands seen so far, by graph and name. A faulty fusion reads its producer's.
        self.values = defaultdict(dict)

    def step(self, graph, node, operands):
        self.values[graph].update(zip(node.inputs, operands, strict=True))
        faults = [fault for fault in self.faults if fault.op == node.op]
        return self._step_with(faults, NodeRun(graph, node, operands, self, None))

    def _step_with(self, faults, run):
        if not faults:
            return super().step(run.graph, run.node, run.operands)
        fault, *further = faults
        remaining = partial(self._step_with, further)
        outcome = fault.function(NodeRun(run.graph, run.node, run.operands, self, remaining))
        if outcome is None:
            return remaining(run)
        results = outcome if isinstance(outcome, list) else [outcome]
        return [np.array(result, order="C") for result in results]


def _compute(graph, node, operands):
    """Give the oracle's results, or zeros where a fault has made the operands break a REQUIRE.

    A real kernel does not check a REQUIRE, and so gives some value and no error.
    """
    try:
        return results_of(graph, node, operands)
    except Unpredictable:
        return [graph.types[name].placeholder().copy() for name in node.outputs]
