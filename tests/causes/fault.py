"""What a planted fault is, and what it is handed to work on.

A fault is a function in `faults/`, marked with `in_node` or `in_graph`. Its docstring is the one
sentence that describes it. It gets the work that the backend is about to do, and returns the
outcome, or None where it does not apply. Most compute by calling `proceed`, which applies any
further faults and then the oracle. One that computes its whole result itself hides the further
faults of its operator, wherever it applies.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import round_to


@dataclass(frozen=True)
class Fault:
    """One bug of a compiler, kernel or driver, which shows in graphs with the operator `op`."""

    op: str
    function: Callable
    takes_graph: bool
    """Whether `function` takes a `GraphRun`. Otherwise it takes a `NodeRun`."""

    @property
    def name(self):
        return self.function.__name__

    @property
    def description(self):
        return " ".join(self.function.__doc__.split())


def in_node(op):
    """Mark a fault in running a node of `op`. It returns the result, or a list of several."""
    return lambda function: Fault(op, function, takes_graph=False)


def in_graph(op):
    """Mark a fault in taking a graph that has `op`, or in handing back that graph's outputs."""
    return lambda function: Fault(op, function, takes_graph=True)


@dataclass(frozen=True)
class NodeRun:
    """One node with its operands, about to run. `graph` is the graph or region that holds it."""

    graph: Graph
    node: Node
    operands: list
    walker: Walker
    """Runs the regions of control flow, with the same faults."""
    remaining: Callable
    """Takes a `NodeRun` through the further faults and the oracle, and returns its results."""

    @property
    def attrs(self):
        return self.node.attrs

    @property
    def input_dtype(self):
        return self.graph.types[self.node.inputs[0]].dtype

    @property
    def dtype(self):
        """The element type of the first result."""
        return self.graph.types[self.node.outputs[0]].dtype

    @property
    def shape(self):
        """The shape of the first result."""
        return self.graph.types[self.node.outputs[0]].shape

    def proceed(self, *leading, **attrs):
        """Replace the first operands, or attributes, and return the result or a list of several."""
        operands = [*leading, *self.operands[len(leading) :]]
        node = replace(self.node, attrs={**self.attrs, **attrs})
        results = self.remaining(replace(self, node=node, operands=operands))
        results = [np.array(result) for result in results]
        return results[0] if len(results) == 1 else results

    def stored(self, values):
        """Convert to the result's element type: floats round to nearest, and integers wrap."""
        return round_to(self.dtype, values)

    def is_constant(self, position):
        return self.node.inputs[position] in self.graph.known_values()

    def fused_producer(self, op):
        """Return the node of `op` that gives the first operand, unless that tensor is an output."""
        name = self.node.inputs[0]
        producers = (node for node in self.graph.nodes if node.op == op and name in node.outputs)
        return None if name in self.graph.outputs else next(producers, None)

    def value(self, name):
        """Return a tensor of this graph that has already been computed."""
        return self.walker.values[self.graph][name]


@dataclass(frozen=True)
class GraphRun:
    """A whole graph, about to be validated and run. `nodes` are those of the fault's operator."""

    graph: Graph
    nodes: list
    proceed: Callable
    """Validates and runs the graph with the further faults, and returns its outputs by name."""
