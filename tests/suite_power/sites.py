"""A short way to write a fault of one operator: where it is chosen, and what it gives."""

import numpy as np

from tests.suite_power.planting import Fault
from tests.suite_power.values import Value
from tosa_harness.tosa.validate import call_of


class Site:
    """A node in its graph. Its operands, as arrays, and attributes go by the specification's names.

    Until the graph is `running`, the operands are placeholders: all that a compiler knows.
    """

    def __init__(self, value: Value, running=False):
        self.value, self.running, self.node = value, running, value.node
        graph = value.scope.graph
        operands = [one.data for one in value.operands] if running else None
        self.call = call_of(graph, self.node, operands)
        self.dtype = value.operands[0].dtype
        self.result = graph.types[value.name]

    def __getattr__(self, name):
        return getattr(self.call, name)

    def right(self, **changed):
        """Give the right result, for these operands and attributes in place of the node's."""
        return np.array(self.value.recomputed(**changed))

    def is_constant(self, operand):
        return getattr(self.value, operand).is_constant

    def fused_with(self, op):
        """Give the `op` that makes the first operand, if that operand is no output."""
        first = self.value.operands[0]
        return Site(first, self.running) if first.op == op and not first.is_output else None


def fault_of(op, when, wrong) -> Fault:
    """Make a fault that gives `wrong(site)` at each site of `op` where `when(site)` holds."""

    def results(value):
        given = wrong(Site(value, running=True))
        each = given if len(value.node.outputs) > 1 else [given]
        return [np.broadcast_to(one, value.shape) for one in each]

    return Fault((op,), lambda value: (lambda: results(value)) if when(Site(value)) else None)
