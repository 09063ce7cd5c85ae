"""The reference backend with one fault planted in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tosa_harness import Backend
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.oracle import Evaluation, results_of
from tosa_harness.tosa.types import round_to
from tosa_harness.tosa.validate import call_of, validate


class Site:
    """A node in its graph. Its operands and attributes go by the specification's names.

    Without `known` values, the operands are placeholders: all that a compiler knows.
    """

    def __init__(self, graph, node, known=None):
        self.graph, self.node, self.known = graph, node, known
        operands = known and [known[graph, name] for name in node.inputs]
        self.call = call_of(graph, node, operands)
        self.dtype = graph.types[node.inputs[0]].dtype
        self.result = graph.types[node.outputs[0]]

    def __getattr__(self, name):
        return getattr(self.call, name)

    def right(self, **changed):
        """Give the right result, for these operands and attributes in place of the node's."""
        call = self.call
        names = [call.op.operand_at(index).name for index in range(len(call.operands))]
        operands = [changed.pop(n, old) for n, old in zip(names, call.operands, strict=True)]
        results = Evaluation(replace(call, operands=operands, attrs={**call.attrs, **changed}))
        return np.array(results.results if len(results.results) > 1 else results.results[0])

    def is_constant(self, operand):
        return self.call.op.by_operand(self.node.inputs)[operand] in self.graph.known_values()

    def fused_with(self, op):
        """Give the `op` that makes the first operand, if that operand is no output."""
        name = self.node.inputs[0]
        makers = [node for node in self.graph.nodes if node.op == op and name in node.outputs]
        hidden = makers and name not in self.graph.outputs
        return Site(self.graph, makers[0], self.known) if hidden else None


@dataclass(frozen=True)
class Fault:
    op: str
    when: Callable[[Site], object]
    """Whether the faulty code is chosen, by types, shapes and attributes alone."""
    wrong: Callable[[Site], np.ndarray]

    def applies(self, graph, node):
        return node.op == self.op and bool(self.when(Site(graph, node)))


class Planted(Backend):
    def __init__(self, fault: Fault | None):
        self.fault, self.values = fault, {}

    def run(self, graph, inputs):
        validate(graph, inputs)
        self.values = {}
        return execute(graph, inputs, self.compute)

    def compute(self, graph, node, operands):
        self.values |= {(graph, n): one for n, one in zip(node.inputs, operands, strict=True)}
        if not (self.fault and self.fault.applies(graph, node)):
            return results_of(graph, node, operands)
        site = Site(graph, node, self.values)
        with np.errstate(all="ignore"):
            wrong = round_to(site.result.dtype, self.fault.wrong(site))
        results = wrong if len(node.outputs) > 1 else [wrong]
        return [np.broadcast_to(one, site.result.shape).copy() for one in results]
