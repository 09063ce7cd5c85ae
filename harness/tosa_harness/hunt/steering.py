"""Steering the fuzzer towards what a backend has not yet been seen to do.

A *feature* is one small fact about a node of a graph: its type mode, which operator feeds which of
its operands, that an operand is a constant, and so on. `Steering` counts how often each feature has
been drawn, and makes the fuzzer prefer the rare ones. It also learns which features fail. A known
fault hides whatever else its graph would show, so graphs with those features are mostly passed up.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tosa_harness.tosa.extensions import modes_used
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.modes import Mode

_LEAST_CHANCE = 0.02
"""How often a graph that is all but sure to fail still runs, as it may fail in a new way."""


class Feature(NamedTuple):
    """A fact about a node of the operator `op`."""

    op: str
    fact: str


def in_mode(op: str, mode: Mode) -> Feature:
    return Feature(op, f"in {mode.name}")


def fed_by(op: str, position: int, source_op: str) -> Feature:
    return Feature(op, f"operand {position} from {source_op}")


def features_of(graph: Graph) -> set[Feature]:
    """Collect the features of all nodes, those of regions too."""
    found = set()
    for region, node, mode in modes_used(graph):
        found.add(in_mode(node.op, mode))
        found.update(_surroundings(region, node))
        if region is not graph:
            found.add(Feature(node.op, "in a region"))
    return found


def _surroundings(graph: Graph, node: Node) -> Iterator[Feature]:
    """Yield the features of where a node's operands come from, and of where its results go."""
    sources = {name: other.op for other in graph.nodes for name in other.outputs}
    readers = sum(name in node.outputs for other in graph.nodes for name in other.inputs)
    is_output = any(name in graph.outputs for name in node.outputs)
    facts = [f"{min(readers, 2)} readers{' and an output' * is_output}"]
    facts += [f"rank {len(graph.types[name].shape)}" for name in node.inputs[:1]]
    for position, name in enumerate(node.inputs):
        if name in sources:
            yield fed_by(node.op, position, sources[name])
        holds = {
            f"a constant {graph.types[name].dtype}": name in graph.constants,
            "dynamic": bool(graph.dynamic_axes(name)),
            "repeated": name in node.inputs[:position],
            "an output": name in graph.outputs,
        }
        facts += [f"operand {position} is {what}" for what, is_so in holds.items() if is_so]
    yield from (Feature(node.op, fact) for fact in facts)


@dataclass
class Steering:
    """What the fuzzer has drawn for one backend, and how that backend fared."""

    drawn: Counter[Feature] = field(default_factory=Counter)
    passed: Counter[Feature] = field(default_factory=Counter)
    failed: Counter[Feature] = field(default_factory=Counter)

    def weight(self, feature: Feature) -> float:
        """Say how much a step that adds this feature is preferred, from 0 to 1."""
        return self._pass_rate(feature) / (1 + self.drawn[feature]) ** 2

    def chance_to_run(self, features: Collection[Feature]) -> float:
        """Say how likely a graph should be to run, which is about how likely it is to pass."""
        return min(map(self._pass_rate, features), default=1)

    def learn(self, features: Collection[Feature], blamed_ops: Collection[str] | None) -> None:
        """Note a graph that has run. `blamed_ops` is None for a pass.

        A failure counts against the features of the blamed operators, or with none against all.
        """
        if blamed_ops is None:
            self.passed.update(features)
        else:
            self.failed.update([one for one in features if one.op in blamed_ops] or features)

    def _pass_rate(self, feature: Feature) -> float:
        # The odds of passing are squared, so that a feature that only fails is soon rare.
        passes, failures = self.passed[feature] + 1, self.failed[feature]
        return max(passes**2 / (passes**2 + failures**2), _LEAST_CHANCE)
