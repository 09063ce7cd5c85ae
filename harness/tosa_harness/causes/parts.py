"""Cutting single ops and pairs of ops out of a trial, to find which of them fail by themselves.

A trial is a graph with its inputs. A part is a trial too: its inputs are the values that the oracle
gives those ops' operands, and its constants stay constants. The reducer starts from parts as well.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tosa_harness.case import Case, Trial
from tosa_harness.tosa.errors import Refused, Unpredictable, Unsupported
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import records_in
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import compile_time_values

_TURNS_OF_A_LOOP = 3
"""An op within a loop is cut out with its operands from this many turns."""
_MOST_PARTS = 48
"""How many single ops, and how many pairs, are offered. Each may cost a compilation."""


@dataclass(frozen=True, kw_only=True, eq=False)
class FixedCase(Case):
    """A case whose graph and data are given outright, whatever the seed."""

    fixed: Trial

    def trial(self, seed: int) -> Trial:
        return self.fixed


@dataclass(frozen=True)
class Trace:
    """The oracle's run of a trial, from which parts are cut."""

    trial: Trial
    values: Mapping[str, Tensor]
    """Every tensor of the graph, but for those within regions."""
    computed: Sequence[tuple[Graph, Node, Mapping[str, Tensor]]]
    """Each op that was computed, in order, with the graph or region around it and its operands."""

    @classmethod
    def of(cls, trial: Trial) -> "Trace | None":
        """Run the oracle. Return None if it cannot run this trial."""
        graph, computed = trial.graph, []
        turns: Counter[Node] = Counter()

        def compute(region: Graph, node: Node, operands: list[Tensor]) -> list[Tensor]:
            turns[node] += 1
            if turns[node] <= _TURNS_OF_A_LOOP:
                computed.append((region, node, dict(zip(node.inputs, operands, strict=True))))
            return results_of(region, node, operands)

        outputs = set(graph.outputs)
        hidden = [name for node in graph.nodes for name in node.outputs if name not in outputs]
        try:
            results = execute(graph.exposing(hidden), trial.inputs, compute)
        except (Refused, Unpredictable, Unsupported):
            return None
        return cls(trial, {**trial.inputs, **graph.constants, **results}, computed)

    def part(self, nodes: Sequence[Node]) -> Trial:
        """Make a trial of some nodes that lie in no region."""
        return self.part_of(self.trial.graph, nodes, self.values)

    def part_of(self, graph: Graph, nodes: Sequence[Node], values: Mapping[str, Tensor]) -> Trial:
        """Make a trial of some nodes of a graph or region. `values` has their operands."""
        results = {name: None for node in nodes for name in node.outputs}
        operands = {name: None for node in nodes for name in node.inputs}
        known = compile_time_values(graph)
        given = {name: values[name] for name in operands if name not in results}
        # A shape cannot be an output.
        tensors = [name for name in results if graph.types[name].dtype != "shape"]
        inputs = {name: tensor for name, tensor in given.items() if name not in known}
        part = replace(
            graph,
            nodes=tuple(nodes),
            types={name: graph.types[name] for name in (*operands, *results)},
            inputs=tuple(inputs),
            outputs=tuple(n for n in tensors if n not in operands or n in graph.outputs),
            constants={name: tensor for name, tensor in given.items() if name in known},
        )
        return replace(self.trial, graph=part, inputs=inputs, expect={})


def own_nodes(graph: Graph) -> Sequence[Node]:
    """Return the node to blame without a search: a graph's only one, if it has only one."""
    return graph.nodes if len(graph.nodes) == 1 else ()


def small_parts(trial: Trial) -> Iterator[Trial]:
    """Yield each op by itself, then each branch or loop, then each op with one that reads it.

    Of parts that have the same ops and types, only the first is yielded.
    """
    graph = trial.graph
    if trial.invalid or sum(1 for _ in graph.walk()) < 2 or not (trace := Trace.of(trial)):
        return
    yield from _distinct(
        trace.part_of(region, [node], operands)
        for region, node, operands in trace.computed
        if _gives_tensors(region, node)
    )
    # A node that uses a variable cannot run without the one that declares it.
    nodes = [
        node
        for node in graph.nodes
        if not any(
            record.is_variable or (record.is_constant and not node.regions)
            for record in records_in(replace(graph, nodes=(node,)))
        )
    ]
    if len(graph.nodes) > 1:
        yield from _distinct(trace.part([node]) for node in nodes if node.regions)
    sources = {name: node for node in nodes for name in node.outputs}
    readers = [node for node in nodes if _gives_tensors(graph, node)]
    pairs = ((sources[name], node) for node in readers for name in node.inputs if name in sources)
    yield from _distinct(map(trace.part, pairs))


def inner_ops(trial: Trial) -> Iterator[Trial]:
    """Yield by itself each op that runs within a branch or loop, on each of its first turns."""
    if trace := Trace.of(trial):
        inner = [call for call in trace.computed if call[0].nodes is not trial.graph.nodes]
        for region, node, operands in inner[:_MOST_PARTS]:
            if _gives_tensors(region, node):
                yield trace.part_of(region, [node], operands)


def _gives_tensors(graph: Graph, node: Node) -> bool:
    """Say whether a node has a result that a graph can return."""
    return any(graph.types[name].dtype != "shape" for name in node.outputs)


def _distinct(parts: Iterator[Trial]) -> Iterator[Trial]:
    seen: set[object] = set()
    for part in parts:
        key = (*(node.op for node in part.graph.nodes), *part.graph.types.values())
        if key not in seen and len(seen) < _MOST_PARTS:
            seen.add(key)
            yield part
