"""Walking a graph to generate its inputs and constants.

Each tensor has a `Recipe` from the test, and is *drawn* (filled with values) to suit the first node
that takes it. The operator's data constraints steer that, so as to meet its REQUIREs: the
specification's conditions on data, without which any result is allowed.

A later node's operands are computed, so no constraint can steer them. The generator therefore
computes each node as it goes, with the harness's own arithmetic (the *oracle*). If a later node
breaks a REQUIRE, it starts again with smaller values.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from tosa_harness.data.codes import pending_for
from tosa_harness.data.dot_products import draw_dot_product
from tosa_harness.data.pending import PendingOperand
from tosa_harness.data.recipe import Combinations, Recipe
from tosa_harness.tosa.arguments import Operand
from tosa_harness.tosa.data_constraints.operand import Span
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable, Unsupported
from tosa_harness.tosa.execute import array_walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.precision import DotProduct
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import call_of, known_operands, result_types


@dataclass(frozen=True)
class _Ranges:
    """The ranges of one further attempt, for integer tensors and for float ones."""

    integers: Span
    floats: Span


_MILDER_RANGES = (
    _Ranges((-(1 << 14), 1 << 14), (-2, 2)),
    _Ranges((-100, 100), (0.1, 2)),
    _Ranges((0, 7), (0.1, 1)),
    _Ranges((1, 3), (0.5, 1.5)),
    _Ranges((0, 1), (0, 1)),
    _Ranges((1, 1), (1, 1)),
    _Ranges((0, 0), (0, 0)),
)
"""Tried in turn, for as long as a computed operand breaks a REQUIRE."""


def generate(
    graph: Graph,
    recipes: Mapping[str, Recipe],
    given: Mapping[str, Tensor],
    rng: np.random.Generator,
) -> dict[str, Tensor]:
    """Make an array for each recipe. `given` holds the tensors that the test states itself.

    If every attempt breaks a REQUIRE, the first one's data is returned, and the oracle will say
    which REQUIRE that is.
    """
    attempts = []
    for ranges in (None, *_MILDER_RANGES):
        attempt = _Attempt(graph, recipes, dict(given), rng, ranges)
        with np.errstate(all="ignore"):
            attempts.append(attempt.run())
        if not attempt.broke_a_require:
            return attempts[-1]
    return attempts[0]


def generate_once(
    graph: Graph,
    recipes: Mapping[str, Recipe],
    given: Mapping[str, Tensor],
    rng: np.random.Generator,
) -> dict[str, Tensor] | None:
    """Make an array for each recipe with no second attempt. Return None if a REQUIRE is broken."""
    attempt = _Attempt(graph, recipes, dict(given), rng, None, runs_every_node=True)
    with np.errstate(all="ignore"):
        arrays = attempt.run()
    return None if attempt.broke_a_require else arrays


@dataclass
class _Attempt:
    """One pass over the graph, with the usual ranges or with one set of milder ones."""

    graph: Graph
    recipes: Mapping[str, Recipe]
    values: dict[str, Tensor]
    """The tensors that are stated, drawn or computed so far."""
    rng: np.random.Generator
    ranges: _Ranges | None
    runs_every_node: bool = False
    """Whether even a lone node is computed, to find out if its stated operands break a REQUIRE."""
    broke_a_require: bool = field(default=False, init=False)

    def run(self) -> dict[str, Tensor]:
        nodes = self.graph.nodes
        walker = array_walker(results_of)
        # A lone node's constraints usually ensure valid data, so computing it would only take time.
        runs_oracle = (
            self.runs_every_node
            or len(nodes) > 1
            or any(map(self._may_break_a_require_anyway, nodes))
        )
        for node in nodes:
            if any(name in self.recipes for name in node.outputs):
                continue  # a generated constant is drawn for the first node that takes it
            operands = self._draw_operands(node)
            try:
                if runs_oracle and not self.broke_a_require:
                    results = walker.step(self.graph, node, operands)
                    self.values.update(zip(node.outputs, results, strict=True))
            except Unpredictable:
                self.broke_a_require = True
            except (InvalidGraph, Unsupported, ValueError, IndexError):
                # The graph has no result to compute, so any data will do for the remaining nodes.
                runs_oracle = False
        return {name: self._pending(name).draw() for name in self.recipes}

    def _may_break_a_require_anyway(self, node: Node) -> bool:
        """Say whether data constraints cannot vouch for a node, so that it must be run.

        They do not see into regions, a CUSTOM operator may have none, and they assume that each
        operand is a tensor of its own.
        """
        repeats_operand = len(set(node.inputs)) < len(node.inputs)
        return bool(node.regions) or record_for(self.graph, node).is_custom or repeats_operand

    def _draw_operands(self, node: Node) -> list[Tensor]:
        """Fill those of a node's operands that have no values yet, and return them all.

        The node's `record` is the `Operator` object that defines its operator. The operands share
        one `Combinations`, so that lists of edge values meet in every pairing.
        """
        record, combinations = record_for(self.graph, node), Combinations()
        by_name = {name: self._pending(name) for name in node.inputs}
        operands = [by_name[name] for name in node.inputs]
        for index, pending in enumerate(operands):
            operand = record.operand_at(index) if record.operands else Operand()
            pending.combinations = combinations
            pending.window = _combined_axes(record, node, len(pending.shape))
            if operand.constant:
                # A compile-time constant, such as a multiplier, keeps the range that its
                # constraints choose.
                pending.milder_range = None
            if record.unsigned_if:
                pending.is_unsigned = record.is_unsigned(operand.name, node.attrs)
            # The specification lets only i8 and unsigned tensors have a zero point other than 0.
            if operand.is_zero_point and not (pending.dtype == "i8" or pending.is_unsigned):
                pending.draw((0, 0))
                pending.overwrite(0)  # the draw may have given -0
        if not all(pending.is_drawn for pending in operands):
            self._apply_constraints(record, node, operands)
        self.values.update({name: pending.draw() for name, pending in by_name.items()})
        return [self.values[name] for name in node.inputs]

    def _apply_constraints(
        self, record: Operator, node: Node, operands: Sequence[PendingOperand]
    ) -> None:
        rule = record.precision.rule
        if not (record.data_constraints or isinstance(rule, DotProduct)):
            return
        pairs = zip(node.inputs, operands, strict=True)
        drawn = {name: pending.array for name, pending in pairs if pending.array is not None}
        with suppress(InvalidGraph):  # any data will do for a graph that is to be refused
            call = call_of(self.graph, node, known_operands(self.graph, node, drawn))
            # Called only for its checks, since the constraints assume a valid call.
            result_types(call)
            if record.data_constraints:
                record.data_constraints(call.on(operands))
            if isinstance(rule, DotProduct):
                draw_dot_product(call.on(operands), rule.terms(call))

    def _pending(self, name: str) -> PendingOperand:
        """Wrap a tensor for drawing. One with values already, or with no recipe, is final."""
        tensor_type = self.graph.types[name]
        dtype, shape = tensor_type.dtype, tensor_type.shape
        if name in self.values or name not in self.recipes:
            array = self.values[name] if name in self.values else tensor_type.placeholder()
            return pending_for(dtype)(dtype, shape, self.rng, array=array)
        recipe = self.recipes[name]
        pending = pending_for(dtype)(dtype, shape, self.rng, recipe, is_unsigned=recipe.unsigned)
        if self.ranges and not recipe.range and dtype != "bool":
            is_real = dtype.is_float or dtype.is_coded
            pending.milder_range = self.ranges.floats if is_real else self.ranges.integers
        return pending


def _combined_axes(record: Operator, node: Node, rank: int) -> tuple[int, ...]:
    """Return the axes along which a node combines elements: its `axis`, or an image's sides."""
    if "axis" in node.attrs:
        return tuple(axis for axis in range(rank) if axis == node.attrs["axis"])
    has_stride = "stride" in node.attrs or any(one.name == "stride" for one in record.operands)
    return tuple(range(1, rank - 1)) if has_stride else ()
