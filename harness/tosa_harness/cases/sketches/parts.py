"""Parts of a graph that have no data yet, and the ways to combine them.

A sketch's graph is put together from parts: first each node with its new operands, and then whole
strands, the independent graphs that stand side by side in one case.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from tosa_harness.cases.graphs import GraphBuilder
from tosa_harness.cases.sources import Source
from tosa_harness.tosa.graph import Graph, Node


@dataclass(frozen=True, eq=False)
class Part:
    """Some nodes, and a source of data for each input or constant that first appears with them."""

    graph: Graph
    sources: Mapping[str, Source]

    @classmethod
    def built_by(cls, builder: GraphBuilder) -> "Part":
        return cls(builder.finish(), builder.sources)

    def renamed(self, new_name: Callable[[str], str]) -> "Part":
        """Give every tensor the name that the function makes of its own."""
        graph = self.graph
        new = {name: new_name(name) for name in graph.types}

        def names(tensors: Sequence[str]) -> tuple[str, ...]:
            return tuple([new[name] for name in tensors])

        renamed = Graph(
            tuple([Node(n.op, names(n.inputs), names(n.outputs), n.attrs) for n in graph.nodes]),
            {new[name]: tensor_type for name, tensor_type in graph.types.items()},
            names(graph.inputs),
            names(graph.outputs),
            {new[name]: values for name, values in graph.constants.items()},
        )
        return Part(renamed, {new[name]: source for name, source in self.sources.items()})


class Strand(NamedTuple):
    """One of a sketch's independent graphs."""

    label: str
    """What starts the names of its tensors in the case's graph. A lone strand may have none."""
    part: Part
    is_optional: bool
    """Whether it is left out if no data meets its REQUIREs. Otherwise the case then fails."""

    def labelled(self) -> Part:
        return self.part.renamed(f"{self.label}_".__add__) if self.label else self.part


def joined(parts: Sequence[Part]) -> Part:
    """Make one part of several, with the inputs and outputs of them all."""
    graphs = [part.graph for part in parts]
    whole = Graph(
        tuple(node for graph in graphs for node in graph.nodes),
        {name: one for graph in graphs for name, one in graph.types.items()},
        tuple(name for graph in graphs for name in graph.inputs),
        tuple(name for graph in graphs for name in graph.outputs),
        {name: one for graph in graphs for name, one in graph.constants.items()},
    )
    return Part(whole, {name: one for part in parts for name, one in part.sources.items()})


def side_by_side(strands: Sequence[Part]) -> Part:
    """Join strands so that all take their first step, then all their second, and so on.

    A backend can then run the nodes of one step together.
    """
    whole = joined(strands)
    steps = zip_longest(*(strand.graph.nodes for strand in strands))
    nodes = tuple(node for step in steps for node in step if node)
    return Part(replace(whole.graph, nodes=nodes), whole.sources)
