"""Having a random graph compute some of its constant shapes, with the draft's shape operators.

A shape operand must hold just the sizes that its node was drawn with. So operands are proposed from
which some operator might give those sizes, and the first operator that does is taken.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tosa_harness.hunt.space import Space
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType, Tensor, TensorType
from tosa_harness.tosa.validate import compile_time_values

_CHANCE = 0.4
"""The chance that a shape is computed, and then that each shape which that takes is."""


def with_computed_shapes(rng: random.Random, graph: Graph, space: Space) -> Graph:
    """Return a graph of the same meaning, in which operators give some of the shape operands."""
    if not space.shape_ops:
        return graph
    rewriter = _Rewriter(rng, space, dict(graph.types), dict(graph.constants))
    for node in graph.nodes:
        for name in node.inputs:
            rewriter.maybe_compute(name, node.inputs[0])
        rewriter.nodes.append(node)
    nodes = tuple(rewriter.nodes)
    return replace(graph, nodes=nodes, types=rewriter.types, constants=rewriter.constants)


@dataclass
class _Rewriter:
    rng: random.Random
    space: Space
    types: dict[str, TensorType]
    constants: dict[str, Tensor]
    nodes: list[Node] = field(default_factory=list)
    considered: set[str] = field(default_factory=set)

    def maybe_compute(self, name: str, data: str) -> None:
        """Perhaps add the nodes that give a constant shape. They may read the sizes of `data`."""
        if self.types[name].dtype != "shape" or name in self.considered:
            return
        self.considered.add(name)
        if name not in self.constants or self.rng.random() >= _CHANCE:
            return
        ops = self.rng.sample(self.space.shape_ops, len(self.space.shape_ops))
        # Few shapes can be read off the data, so an operator that does that is tried first.
        for record in sorted(map(self.space.record, ops), key=lambda one: one.operands[0].is_shape):
            for alone in self._proposals(record, name, data):
                computed = compile_time_values(alone)
                if name in computed and np.array_equal(computed[name], self.constants[name]):
                    del self.constants[name]
                    self.types |= alone.types
                    self.constants |= alone.constants
                    for operand in alone.constants:
                        self.maybe_compute(operand, data)
                    self.nodes += alone.nodes
                    return

    def _proposals(self, record: Operator, name: str, data: str) -> Iterator[Graph]:
        """Yield graphs of one node that may give the shape `name`. Most are invalid."""
        result = {name: self.types[name]}
        if not record.operands[0].is_shape:
            for axis in range(len(self.types[data].shape)):
                node = Node(record.name, (data,), (name,), dict.fromkeys(record.attributes, axis))
                types = result | {data: self.types[data]}
                yield Graph((node,), types, (data,), (), version=record.version)
            return
        for operands in self._operands(self.constants[name]):
            constants = {f"{name}_{index}": values for index, values in enumerate(operands)}
            types = result | {
                key: TensorType(
                    DType.I32 if values.dtype == np.int32 else DType.SHAPE, values.shape
                )
                for key, values in constants.items()
            }
            node = Node(record.name, tuple(constants), (name,))
            yield Graph((node,), types, (), (), constants, version=record.version)

    def _operands(self, sizes: Tensor) -> Sequence[Sequence[Tensor]]:
        """List operands that undo a sum, a product, a remainder, a power, a join or a slice."""
        other = np.array([self.rng.randint(2, 5) for _ in sizes], np.int64)
        cut, exponents = self.rng.randint(0, sizes.size), np.clip(sizes, 0, 20)
        return [
            *([first, other] for first in (sizes + other, sizes - other, sizes * other)),
            [sizes, sizes + other],
            [sizes - other, sizes],
            [sizes, np.ones_like(sizes)],
            [1 << exponents],
            [np.log2(np.maximum(sizes, 1)).astype(np.int64)],
            [sizes[:cut], sizes[cut:]] if self.rng.random() < 0.3 else list(sizes[:, None]),
            [np.append(7, sizes), np.array([1], np.int32), np.array([sizes.size], np.int32)],
        ]
