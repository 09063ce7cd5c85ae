"""Generated input data, which meets the REQUIREs and ERROR_IFs of the ops that take it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from tosa_harness.data import dot_products, elementwise, rescale, tensor_ops  # noqa: F401
from tosa_harness.data.draft import Draft
from tosa_harness.data.kinds import PLAIN_KINDS
from tosa_harness.data.needs import NEEDS
from tosa_harness.data.recipe import Crossing, Recipe, Span
from tosa_harness.data.test_sets import TEST_SETS
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable, Unsupported
from tosa_harness.tosa.execute import array_walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.record import Operand
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import call_of, result_types

__all__ = ["KINDS", "Recipe", "generate", "test_set"]

KINDS = (*PLAIN_KINDS, *TEST_SETS)

_MILDER: tuple[tuple[Span, Span], ...] = (
    ((-(1 << 14), 1 << 14), (-2, 2)),
    ((-100, 100), (0.1, 2)),
    ((0, 7), (0.1, 1)),
    ((1, 3), (0.5, 1.5)),
    ((0, 1), (0, 1)),
    ((1, 1), (1, 1)),
    ((0, 0), (0, 0)),
)
"""Ranges for integers and for floats, tried in turn while a computed operand breaks a REQUIRE."""


def generate(
    graph: Graph,
    recipes: Mapping[str, Recipe],
    given: Mapping[str, Tensor],
    rng: np.random.Generator,
) -> dict[str, Tensor]:
    """Make an array for each recipe. `given` holds the tensors that the case states itself.

    Where no data can meet a REQUIRE, the first try is returned, and the oracle will name it.
    """
    tries = []
    for ranges in (None, *_MILDER):
        attempt = _Attempt(graph, recipes, dict(given), rng, ranges)
        with np.errstate(all="ignore"):
            tries.append(attempt.run())
        if not attempt.broke:
            return tries[-1]
    return tries[0]


def test_set(recipes: Mapping[str, Recipe]) -> int | None:
    """Return the number of the dot-product test set that these recipes make, if they make one."""
    kinds = {recipe.kind for recipe in recipes.values()} - {"zeros"}
    whole = len(kinds) == 1 and not any(recipe.range for recipe in recipes.values())
    return TEST_SETS.get(kinds.pop()) if whole else None


@dataclass
class _Attempt:
    """One pass over the graph. A tensor is made to suit the first op that takes it."""

    graph: Graph
    recipes: Mapping[str, Recipe]
    values: dict[str, Tensor]
    rng: np.random.Generator
    ranges: tuple[Span, Span] | None
    broke: bool = field(default=False, init=False)

    def run(self) -> dict[str, Tensor]:
        nodes = self.graph.nodes
        walker = array_walker(results_of)
        computes = len(nodes) > 1 or any(map(_is_opaque, nodes))
        for node in nodes:
            if any(name in self.recipes for name in node.outputs):
                continue  # a generated CONST, which suits its first user
            operands = self._operands(node)
            try:
                if computes and not self.broke:
                    results = walker.step(self.graph, node, operands)
                    self.values.update(zip(node.outputs, results, strict=True))
            except Unpredictable:
                self.broke = True
            except (InvalidGraph, Unsupported, ValueError):
                computes = False
        return {name: self._draft(name, {}).draw() for name in self.recipes}

    def _operands(self, node: Node) -> list[Tensor]:
        record, crossing = OPERATORS[node.op], Crossing()
        drafts: dict[str, Draft] = {}
        for index, name in enumerate(node.inputs):
            draft = drafts[name] = self._draft(name, drafts)
            draft.crossing, draft.window = crossing, _window(node, len(draft.shape))
            operand = record.operand_at(index) if record.operands else Operand()
            if operand.constant:
                draft.preferred = None
            if record.unsigned_if:
                draft.is_unsigned = record.is_unsigned(operand.name, node.attrs)
            if operand.name.endswith("_zp") and not (draft.dtype == "i8" or draft.is_unsigned):
                draft.draw((0, 0))
                draft.put(0)
        if node.op in NEEDS and any(draft.open for draft in drafts.values()):
            with suppress(InvalidGraph):  # a graph that is to be refused needs nothing
                known = [drafts[name].held for name in node.inputs]
                blanks = [self.graph.types[name].placeholder() for name in node.inputs]
                operands = [b if k is None else k for k, b in zip(known, blanks, strict=True)]
                result_types(call := call_of(self.graph, node, operands))
                NEEDS[node.op](call.on([drafts[name] for name in node.inputs]))  # type: ignore[misc]
        self.values.update({name: draft.draw() for name, draft in drafts.items()})
        return [self.values[name] for name in node.inputs]

    def _draft(self, name: str, drafts: Mapping[str, Draft]) -> Draft:
        if name in drafts:
            return drafts[name]
        held = self.graph.types[name]
        if name in self.values or name not in self.recipes:
            known = self.values[name] if name in self.values else held.placeholder()
            return Draft(held.dtype, held.shape, self.rng, held=known)
        recipe = self.recipes[name]
        draft = Draft(held.dtype, held.shape, self.rng, recipe, is_unsigned=recipe.unsigned)
        if self.ranges and not recipe.range and held.dtype != "bool":
            draft.preferred = self.ranges[held.dtype.is_float]
        return draft


def _is_opaque(node: Node) -> bool:
    """Say whether only running it shows that its REQUIREs hold."""
    return bool(node.regions) or node.op == "custom" or len(set(node.inputs)) < len(node.inputs)


def _window(node: Node, rank: int) -> tuple[int, ...]:
    """Return the axes along which an op combines elements: its `axis`, or an image's."""
    if "axis" in node.attrs:
        return tuple(axis for axis in range(rank) if axis == node.attrs["axis"])
    return tuple(range(1, rank - 1)) if "stride" in node.attrs else ()
