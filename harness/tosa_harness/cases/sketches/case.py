"""A case whose graph is sketched, and the search for its data.

The graph is one or more *strands*, small graphs that share no tensor. Each strand gets its data by
itself, so that one whose operators are hard to please does not narrow the values of the others.

The data does not depend on the run's seed. A sketch is there to show one wrong rewrite, and so it
must show it in every run.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.cases.manifest_case import ManifestCase
from tosa_harness.cases.sketches.enclosing import ENCLOSURES
from tosa_harness.cases.sketches.parts import Part, side_by_side
from tosa_harness.cases.sources import load, with_arrays, with_placeholders
from tosa_harness.data import Recipe, generate_once
from tosa_harness.tosa.data_constraints.operand import Span
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import Tensor, round_to
from tosa_harness.tosa.validate import call_of


@dataclass(frozen=True)
class _Ranges:
    """The ranges of one attempt: for a strand's first generated tensor, and for the others."""

    integers: tuple[Span, Span]
    floats: tuple[Span, Span]


_NARROWER_RANGES = (
    _Ranges(((-20_000, 20_000), (-20_000, 20_000)), ((-70_000, 70_000), (-70_000, 70_000))),
    _Ranges(((-100, 100), (-100, 100)), ((0.1, 1.5), (0.1, 1.5))),
    _Ranges(((0, 7), (0, 7)), ((2, 3), (0.1, 1.5))),
    _Ranges(((4, 7), (1, 3)), ((-3, -1), (0.1, 1.5))),
    _Ranges(((-7, -1), (1, 3)), ((1, 2), (0, 0))),
    _Ranges(((1, 3), (0, 1)), ((0.1, 0.5), (0.1, 0.5))),
    # These two lie beside the zero points of i8 examples, so that sums of products are small.
    _Ranges(((5, 6), (-2, -1)), ((1, 2), (1, 1))),
    _Ranges(((-2, -1), (5, 6)), ((1, 1), (1, 2))),
    _Ranges(((5, 5), (0, 7)), ((1, 1), (1, 2))),
    _Ranges(((9, 14), (2, 2)), ((1, 1), (1, 2))),
    _Ranges(((17, 24), (2, 2)), ((1, 1), (1, 2))),
    _Ranges(((0, 60), (0, 3)), ((1, 1), (1, 2))),
)
"""Tried in turn while a computed operand breaks a REQUIRE, as a negative shift or index does."""


@dataclass(frozen=True, kw_only=True, eq=False)
class SketchCase(ManifestCase):
    """A case of the key `sketch`. Its `graph` has all the strands, and nothing around them."""

    strands: Sequence[Part]
    within: str | None = None
    """What encloses the graph: a key of `ENCLOSURES`."""
    optional: frozenset[Part] = frozenset()
    """The strands that are left out of the trial if no data is found for them."""

    def outline(self) -> Graph:
        return self._enclosed(Trial(super().outline(), {})).graph

    def trial(self, seed: int) -> Trial:
        """Make the data, which is the same for every seed."""
        arrays: dict[str, Tensor] = {}
        kept = []
        for strand in self.strands:
            # Strands that start alike get the same data, for which some work is done only once.
            rng = np.random.default_rng(zlib.crc32(self.name.encode()))
            if (found := _valid_data(strand, rng)) is not None:
                arrays |= found
                kept.append(strand)
        if not kept or not self.optional.union(kept).issuperset(self.strands):
            # With data that breaks a REQUIRE, the case fails, and the oracle says why.
            return self._enclosed(super().trial(0))
        graph = with_arrays(side_by_side(kept).graph, arrays)
        return self._enclosed(Trial(graph, {name: arrays[name] for name in graph.inputs}))

    def _enclosed(self, trial: Trial) -> Trial:
        graph, flags = ENCLOSURES[self.within](trial.graph) if self.within else (trial.graph, {})
        arrays = [*flags.values(), *trial.inputs.values()]
        return Trial(graph, dict(zip(graph.inputs, arrays, strict=False)), measures_margin=False)


def _valid_data(strand: Part, rng: np.random.Generator) -> dict[str, Tensor] | None:
    """Return an array for each of a strand's sources, or None if all attempts break a REQUIRE."""
    graph, sources = with_placeholders(strand.graph, strand.sources), strand.sources
    stated = {
        name: load(source, graph.types[name])
        for name, source in sources.items()
        if not isinstance(source, Recipe)
    }
    given = {n: array for n, array in graph.known_values().items() if n not in sources} | stated
    recipes = _suited_recipes(strand)
    for ranges in (None, *(_NARROWER_RANGES if recipes else ())):
        attempt = _narrowed(recipes, ranges, graph) if ranges else recipes
        generated = generate_once(graph, attempt, given, rng)
        if generated is not None and _survives_legal_errors(graph, stated | generated):
            return stated | generated
    return None


def _survives_legal_errors(graph: Graph, arrays: Mapping[str, Tensor]) -> bool:
    """Say whether the REQUIREs on floats hold even if each result is at either end of its bound."""
    if not any(record_for(region, node).requires for region, node in graph.walk()):
        return True
    inputs = {name: arrays[name] for name in graph.inputs}
    try:
        for end in (0, 1):
            execute(with_arrays(graph, arrays), inputs, partial(_results_at_limit, end))
    except Unpredictable:
        return False
    return True


def _results_at_limit(
    end: int, graph: Graph, node: Node, operands: Sequence[Tensor]
) -> list[Tensor]:
    """Return a node's results, with inexact floats at their lower limit (0) or their upper (1)."""
    oracle = Evaluation.of(graph, node, operands)
    dtypes = [graph.types[name].dtype for name in node.outputs]
    with np.errstate(all="ignore"):
        return [
            round_to(dtype, bound.limits()[end]) if dtype.is_float and bound.is_inexact else result
            for dtype, bound, result in zip(dtypes, oracle.bounds, oracle.results, strict=True)
        ]


def _suited_recipes(strand: Part) -> dict[str, Recipe]:
    """Return the recipes, with `random` for `mixed` floats that an inexact op would combine.

    One infinity or huge value in a sum leaves its result without a useful bound.
    """
    graph = strand.graph
    combines_floats = any(
        not record.is_elementwise and not record.precision.rule.is_exact(call_of(region, node))
        for region, node in graph.walk()
        if (record := record_for(region, node)).role == "compute"
    )
    return {
        name: replace(source, kind="random")
        if combines_floats and source.kind == "mixed" and graph.types[name].dtype.is_float
        else source
        for name, source in strand.sources.items()
        if isinstance(source, Recipe)
    }


def _narrowed(recipes: Mapping[str, Recipe], ranges: _Ranges, graph: Graph) -> dict[str, Recipe]:
    """Give a range to each recipe that has none, but for the last node's own operands.

    The data constraints of the last node see to those, and no other node can suffer from them.
    """
    *earlier, last = graph.nodes
    own = {name for name in last.inputs if earlier and last.inputs.count(name) == 1}
    own -= {name for node in earlier for name in node.inputs}
    narrowed = dict(recipes)
    for index, (name, recipe) in enumerate(recipes.items()):
        dtype = graph.types[name].dtype
        if not (recipe.range or name in own or dtype == "bool"):
            spans = ranges.floats if dtype.is_float else ranges.integers
            narrowed[name] = replace(recipe, range=spans[min(index, 1)])
    return narrowed
