"""A graph as a compiler's patterns see it: values that know their operator, operands and readers.

Only `Value.data`, and what is built on it, needs the graph to be running.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.validate import call_of


@dataclass(eq=False)
class Scope:
    """A graph or a region, with the arrays of its tensors once it runs."""

    graph: Graph
    walker: Walker | None = None
    arrays: dict = field(default_factory=dict)

    @cached_property
    def constants(self):
        return self.graph.known_values()

    @cached_property
    def makers(self):
        """The node that computes each tensor, by the tensor's name."""
        return {name: node for node in self.graph.nodes for name in node.outputs}

    def __getitem__(self, name):
        return Value(self, name, self.makers.get(name))

    def result_of(self, node):
        """Give a node's first result, which has no name if the node has no results."""
        return Value(self, next(iter(node.outputs), ""), node)


@dataclass(frozen=True)
class Value:
    """A tensor, with the node that computes it, if any.

    The node's operands and attributes go by the specification's names, as in `conv.weight` and
    `conv.stride`. Each operand is a `Value` too.
    """

    scope: Scope
    name: str
    node: Node | None

    def __getattr__(self, argument):
        if argument in self.node.attrs:
            return self.node.attrs[argument]
        return self.scope[self._record.by_operand(self.node.inputs)[argument]]

    @property
    def _record(self):
        return record_for(self.scope.graph, self.node)

    @property
    def op(self):
        return self.node.op if self.node else ""

    @property
    def operands(self):
        return [self.scope[name] for name in self.node.inputs]

    @property
    def either_way(self):
        """The first two operands in both orders, for matching a commutative operator."""
        first, second = self.operands[:2]
        return [(first, second), (second, first)]

    @property
    def dtype(self):
        return self.scope.graph.types[self.name].dtype

    @property
    def shape(self):
        return self.scope.graph.types[self.name].shape

    @property
    def position(self):
        """The node's place in the order of the graph."""
        return self.scope.graph.nodes.index(self.node)

    @property
    def is_constant(self):
        return self.name in self.scope.constants

    @property
    def constant(self):
        return self.scope.constants[self.name]

    @property
    def splat(self):
        """The one number that fills a constant. NaN, which equals nothing, for any other tensor."""
        if self.is_constant and self.constant.size:
            first = self.constant.flat[0]
            if (self.constant == first).all():
                return float(first) if self.dtype.is_float else int(first)
        return np.nan

    @property
    def is_splat(self):
        return not np.isnan(self.splat)

    @property
    def is_computed(self):
        return bool(self.node) and not self.is_constant

    @property
    def is_output(self):
        return self.name in self.scope.graph.outputs

    @property
    def is_on_host(self):
        """Whether the node is control flow, or declares, reads or writes a variable."""
        return self._record.runs_on_host

    @property
    def readers(self):
        nodes = self.scope.graph.nodes
        return [self.scope.result_of(node) for node in nodes if self.name in node.inputs]

    @property
    def has_one_use(self):
        """Whether one node reads it, and it is no output, so that a fusion may remove it."""
        return len(self.readers) == 1 and not self.is_output

    @property
    def data(self):
        return self.scope.arrays[self.name]

    @property
    def wide(self):
        """The data in 64 bits, for arithmetic."""
        return self.data.astype(np.float64 if self.dtype.is_float else np.int64)

    def overwrite(self, array):
        """Change what later readers and the graph's outputs get, as a write to its buffer does."""
        self.scope.arrays[self.name] = np.reshape(array, self.shape)

    def recomputed(self, **changed):
        """Give the node's right result, with these operands and attributes in place of its own."""
        names = [self._record.operand_at(index).name for index in range(len(self.operands))]
        pairs = zip(names, self.operands, strict=True)
        arrays = [changed.pop(name, operand.data) for name, operand in pairs]
        return self._evaluated(arrays, changed)

    def recomputed_with(self, replacements):
        """Give the node's right result, with arrays in place of some values that it reads."""
        return self._evaluated([replacements.get(one, one.data) for one in self.operands], {})

    def _evaluated(self, arrays, attrs):
        call = call_of(self.scope.graph, self.node, arrays)
        results = Evaluation(replace(call, attrs={**call.attrs, **attrs})).results
        return results if len(results) > 1 else results[0]
