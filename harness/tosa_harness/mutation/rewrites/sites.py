"""What a wrong rewrite is, and what it sees of the node at which it may fire.

A rewrite is planted by its effect. The graph stays as it is, and the last node that the rewrite
matches gives the results that the rewritten graph would. `kinds.py` finds such nodes.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tosa_harness.tosa.errors import InvalidGraph, Unpredictable
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import Tensor, TensorType
from tosa_harness.tosa.validate import make_call, result_types


class Rewrite(NamedTuple):
    """One wrong rewrite. It fires on every graph that has its pattern."""

    kind: str
    ops: tuple[str, ...]
    """The operators of its pattern, in the order in which they run."""
    number_kind: str
    """Whether the pattern's data is `bool`, `integer` or `float`."""
    detail: str
    """The rest of the pattern, and what it becomes, in words."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}, on {self.number_kind}s"


class Typed(NamedTuple):
    """A tensor's values with its type, which tells apart the types that numpy stores alike."""

    type: TensorType
    array: Tensor


@dataclass
class RegionState:
    """The tensors of one graph or region during a run."""

    values: dict[str, Tensor] = field(default_factory=dict)
    """The latest value of each tensor that a node has read or computed."""
    first_results: dict[str, Tensor] = field(default_factory=dict)
    """The first value of each result. It differs from the latest only in a loop."""


Effect = Callable[[RegionState], Sequence[Tensor] | None]
"""Gives a node's wrong results, after its right ones are computed. None leaves those."""


@dataclass(frozen=True)
class Region:
    """A graph or a region, indexed for matching patterns."""

    graph: Graph
    enclosed_by: tuple[Operator, ...]
    """The control-flow operators around it, the outermost first."""

    @cached_property
    def constants(self) -> Mapping[str, Tensor]:
        return self.graph.known_values()

    @cached_property
    def producers(self) -> Mapping[str, Node]:
        return {name: node for node in self.graph.nodes for name in node.outputs}

    @cached_property
    def readers(self) -> Mapping[str, list[Node]]:
        """The nodes that read each tensor, in order."""
        found = defaultdict(list)
        for node in self.graph.nodes:
            for name in dict.fromkeys(node.inputs):
                found[name].append(node)
        return found


@dataclass(frozen=True)
class Site:
    """One node, in its region."""

    region: Region
    node: Node

    @cached_property
    def record(self) -> Operator:
        return record_for(self.region.graph, self.node)

    @property
    def op(self) -> str:
        return self.node.op

    @property
    def result_type(self) -> TensorType:
        return self.region.graph.types[self.node.outputs[0]]

    @cached_property
    def data_positions(self) -> list[int]:
        """The positions of the operands that are not compile-time constants, as zero points are."""
        positions = range(len(self.node.inputs))
        return [at for at in positions if not self.record.operand_at(at).constant]

    def operand_type(self, position: int) -> TensorType:
        return self.region.graph.types[self.node.inputs[position]]

    def operand_name(self, position: int) -> str:
        """Return the specification's name for an operand."""
        return self.record.operand_at(position).name

    def operand(self, state: RegionState, position: int) -> Typed:
        return Typed(self.operand_type(position), state.values[self.node.inputs[position]])

    def private_producers(self) -> Iterator[tuple[int, "Site"]]:
        """Yield each operand's position and the node that computes it for this node alone."""
        region = self.region
        for position in self.data_positions:
            name = self.node.inputs[position]
            if name in region.producers and name not in region.graph.outputs:
                producer = Site(region, region.producers[name])
                if producer.computes and len(region.readers[name]) == 1:
                    yield position, producer

    @property
    def computes(self) -> bool:
        """Whether the node computes a single result from operands."""
        return self.record.role == "compute" and len(self.node.outputs) == 1

    def recomputed(
        self, state: RegionState, replaced: Mapping[int, Typed | None], keep_type: bool = True
    ) -> Typed | None:
        """Compute the node with some operands replaced. None means that this is not defined.

        Without `keep_type`, the result may have whichever type follows from the new operands.
        """
        operands = []
        for position in range(len(self.node.inputs)):
            if (operand := replaced.get(position, self.operand(state, position))) is None:
                return None
            operands.append(operand)
        types, arrays = zip(*operands, strict=True)
        # Where the operands leave a choice of result types, as for a cast, the node's own stays.
        for outputs in ([self.result_type.dtype], *([] if keep_type else [[]])):
            try:
                call = make_call(self.record, types, arrays, self.node.attrs, outputs=outputs)
                [result_type] = result_types(call)
                if not keep_type or result_type == self.result_type:
                    return Typed(result_type, Evaluation(call).results[0])
            except (InvalidGraph, Unpredictable):
                continue
        return None


def sites_in(graph: Graph, enclosed_by: tuple[Operator, ...] = ()) -> Iterator[Site]:
    """Yield each node of a graph and of its regions."""
    region = Region(graph, enclosed_by)
    for node in graph.nodes:
        yield (site := Site(region, node))
        for inner in node.regions:
            yield from sites_in(inner, (*enclosed_by, site.record))
