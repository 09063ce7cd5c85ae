"""A case that is a graph, with a source for each tensor that the graph does not compute."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from tosa_harness.case import Case, Expected, Trial
from tosa_harness.cases.tensors import NpyFile, Source, loaded
from tosa_harness.data import Recipe, generate, test_set
from tosa_harness.tosa.bounds import Tolerance
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor


@dataclass(frozen=True, kw_only=True, eq=False)
class GraphCase(Case):
    graph: Graph
    """Constants that have a source are missing from it, and a CONST node's values are None."""
    sources: Mapping[str, Source]
    """For each input, and for constants and CONST results that are not in the graph."""
    expect: Mapping[str, tuple[Tensor | NpyFile, Tolerance | None]] = field(default_factory=dict)
    invalid: bool = False

    def outline(self) -> Graph:
        blank = {name: self.graph.types[name].placeholder() for name in self.sources}
        return self._filled(blank)

    def trial(self, seed: int) -> Trial:
        types = self.graph.types
        recipes = {n: source for n, source in self.sources.items() if isinstance(source, Recipe)}
        tensors = {
            name: loaded(source, types[name])
            for name, source in self.sources.items()
            if not isinstance(source, Recipe)
        }
        if recipes:
            digest = hashlib.sha256(f"{seed} {self.name}".encode()).digest()
            rng = np.random.default_rng(int.from_bytes(digest[:16]))
            outline = self.outline()
            stated = {n: v for n, v in outline.known_values().items() if n not in self.sources}
            tensors |= generate(outline, recipes, stated | tensors, rng)
        return Trial(
            self._filled(tensors),
            {name: tensors[name] for name in self.graph.inputs},
            {n: Expected(loaded(v, types[n]), within) for n, (v, within) in self.expect.items()},
            self.invalid,
            test_set(recipes),
        )

    def _filled(self, tensors: Mapping[str, Tensor]) -> Graph:
        graph = self.graph
        nodes = tuple(
            replace(node, attrs={"values": tensors[node.outputs[0]]})
            if node.op == "const" and node.outputs[0] in tensors
            else node
            for node in graph.nodes
        )
        computed = {*graph.inputs, *(name for node in nodes for name in node.outputs)}
        constants = {name: tensor for name, tensor in tensors.items() if name not in computed}
        return replace(graph, nodes=nodes, constants=graph.constants | constants)
