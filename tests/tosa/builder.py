"""Graphs of several operators, with their result types inferred."""

from tests.kernels.nodes import one_node
from tosa_harness.tosa.graph import Graph, Node


class Builder:
    def __init__(self, **inputs):
        self.nodes, self.types, self.constants, self.inputs = [], {}, {}, {}
        for name, (dtype, values) in inputs.items():
            graph, given = one_node("identity", [(dtype, values)])
            self.types[name], self.inputs[name] = graph.types["in0"], given["in0"]

    def add(self, op, *operands, results=(), **attrs):
        """Add a node. An operand is a name, or the type and values of a constant."""
        typed = [
            (self.types[o].dtype, self.types[o].placeholder()) if isinstance(o, str) else o
            for o in operands
        ]
        alone, values = one_node(op, typed, results, **attrs)
        values |= alone.constants
        names = []
        for operand, slot in zip(operands, alone.nodes[0].inputs, strict=True):
            names.append(operand if isinstance(operand, str) else f"c{len(self.types)}")
            if names[-1] not in self.types:
                self.types[names[-1]], self.constants[names[-1]] = alone.types[slot], values[slot]
        result = f"t{len(self.nodes)}"
        self.nodes.append(Node(op, tuple(names), (result,), alone.nodes[0].attrs))
        self.types[result] = alone.types["out0"]
        return result

    def graph(self):
        """Every result is an output."""
        outputs = tuple(node.outputs[0] for node in self.nodes)
        return Graph(tuple(self.nodes), self.types, tuple(self.inputs), outputs, self.constants)
