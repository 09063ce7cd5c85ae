"""Judging each operator of a graph by its own rule, on the operands that the backend gave it.

The values come from a run in which every intermediate tensor was *exposed*: made an output of the
graph. So an error in one operator is not blamed on those after it. Where a tensor could not be
exposed, the operators around it are judged as one *group*; see `groups.py`.

The specification lets a backend keep a float intermediate in a wider type. The exposed tensor is
then only a rounded copy of what the next operator read. An operator that is wrong for its operands
as they were returned therefore gets a second chance, on every operand that rounds to those.
Where that bounds an element no longer, as at a pole, the element is not excused but *undecided*.

A *rule* is an operator's precision requirement, and a `Bound` is what it allows for one tensor. A
`Widening` gives the extra error that the user tolerates in a node.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tosa_harness.judge.end_to_end import same_bits
from tosa_harness.judge.groups import as_graph, groups_of
from tosa_harness.judge.intervals import Interval, propagate_bounds, propagate_node
from tosa_harness.judge.rounding import only_rounds
from tosa_harness.judge.unrounded import UnroundedValues
from tosa_harness.judge.verdict import Values, Verdict, hold, hold_to_any
from tosa_harness.judge.widening import Widening
from tosa_harness.judge.zeros import signed_by_rule, zeros_of_other_sign
from tosa_harness.tosa.bounds import Bound, Tolerance, outside
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.fingerprint import fingerprint
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.microscaling import decode
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.precision import Ordering
from tosa_harness.tosa.types import Tensor, flush_subnormals


def widened_bounds(
    evaluation: Evaluation, tolerance: Tolerance | None
) -> Iterator[Sequence[Bound]]:
    """Yield the sets of bounds of which a node's results must meet one, widened by a tolerance."""
    dtypes = [declared.dtype for declared in evaluation.call.declared]
    for bounds in evaluation.alternatives():
        yield list(map(tolerance.widen, bounds, dtypes)) if tolerance else bounds


def _is_nearest(evaluation: Evaluation, results: Sequence[Tensor]) -> bool:
    """Say whether results have the oracle's bits, under a rule that is never `loose`.

    They then pass with every element constrained, and their bounds need not be computed.
    """
    call = evaluation.call
    rule = call.op.precision.rule
    is_tight = isinstance(rule, Ordering) or only_rounds(call)
    return is_tight and all(map(same_bits, evaluation.results, results))


@dataclass
class PerOpCheck:
    """The check of one exposed run."""

    graph: Graph
    given: Values
    """The graph's inputs and constants."""
    exposed: Values
    """What the backend returned."""
    widening: Widening
    test_set: int | None = None
    """The specification's dot-product test set that the inputs are, if any."""
    passed: dict[Hashable, Verdict] = field(default_factory=dict)
    """The verdicts on nodes that kept their rule, by the fingerprint of their operands and results.

    Most backends give most nodes the same bits, so the checks of one trial share this.
    """
    on_evaluation: Callable[[Node, Evaluation], None] | None = None
    """Is given each node that passes by itself, with the oracle's work on it, for other checks."""
    _group_bounds: dict[tuple[Graph, bool], dict[str, Bound]] = field(default_factory=dict)
    """By the group, and whether its operands were taken as unrounded."""

    @cached_property
    def values(self) -> Values:
        return {**self.given, **self.exposed}

    @cached_property
    def _unrounded(self) -> UnroundedValues:
        return UnroundedValues(self.graph, self.values, self.widening)

    def verdict(self) -> Verdict:
        """Judge the nodes in order, up to the first that is wrong.

        A result of a group that involves any inexact op is reported as `unchecked`, as only
        a worst-case bound held it.
        """
        verdict, groups = Verdict(), groups_of(self.graph, self.values)
        given = {*self.graph.inputs, *self.graph.constants}
        for name in filter(given.__contains__, self.graph.outputs):
            verdict.add(self._returned_unchanged(name))
        for node in self.graph.nodes:
            if verdict.difference:
                break
            if not any(name in self.exposed for name in node.outputs):
                continue
            group = groups.get(node)
            verdict.add(self._in_group(node, group) if group else self._computed(node))
        return verdict

    def _returned_unchanged(self, name: str) -> Verdict:
        """Judge an input or a constant that is also an output. Only flushing may change it."""
        given, dtype = self.given[name], self.graph.types[name].dtype
        bounds = [[Bound("exact", one)] for one in (given, flush_subnormals(dtype, given))]
        return hold_to_any(self.graph, [name], bounds, self.values)

    def _computed(self, node: Node) -> Verdict:
        """Judge an ordinary operator on its operands as returned, or else as unrounded."""
        graph, tolerance = self.graph, self.widening(self.graph, node)
        given = [self.values[name] for name in node.inputs]
        results_seen = [self.values[name] for name in node.outputs if name in self.values]
        is_plain = tolerance is None and len(results_seen) == len(node.outputs)
        key = fingerprint(graph, node, [*given, *results_seen]) if is_plain else None
        if key in self.passed:
            return self.passed[key]
        evaluation = Evaluation.of(graph, node, given)
        if is_plain and _is_nearest(evaluation, results_seen):
            verdict = Verdict(size := sum(result.size for result in results_seen), size)
        else:
            bounds = widened_bounds(evaluation, tolerance)
            verdict = hold_to_any(graph, node.outputs, bounds, self.values, self.test_set)
        if self.on_evaluation and not verdict.difference:
            self.on_evaluation(node, evaluation)
        if key and not verdict.difference:
            self.passed[key] = verdict
        # The second chance tests single elements, so it cannot excuse a failed `statistic`, which
        # is a check of bias or variance over the whole tensor.
        # Nor can it excuse a coded result, whose interval would hold every code.
        has_codes = any(graph.types[name].dtype.is_coded for name in node.outputs)
        if verdict.difference and not (verdict.difference.statistic or has_codes):
            operands = [self._unrounded.of(name) for name in node.inputs]
            if any(map(self._unrounded.was_rounded, node.inputs)):
                with np.errstate(all="ignore"):
                    results = propagate_node(graph, node, operands, tolerance)
                    self._give_second_chance(verdict, node, results, evaluation)
            if verdict.difference and self._suits_uncast_blocks(node, tolerance):
                verdict.difference = None
        return verdict

    def _give_second_chance(
        self, verdict: Verdict, node: Node, results: list[Interval], first: Evaluation
    ) -> None:
        """Take back a verdict's difference if the node's results lie within these intervals."""
        undecided = 0
        for name, interval, bound in zip(node.outputs, results, first.bounds, strict=True):
            if name not in self.values:  # a hidden result that nothing reads
                continue
            actual, dtype = self.values[name], self.graph.types[name].dtype
            if outside(interval.as_bound(), actual, dtype).any():
                return
            # An interval does not tell -0 from +0, and rounding an operand keeps its sign.
            if dtype.is_float and not self.widening(self.graph, node):
                signed = signed_by_rule(first.call, bound, self._unrounded.of(node.inputs[0]))
                if np.any(signed & zeros_of_other_sign(actual, bound.expected)):
                    return
            undecided += np.count_nonzero(outside(bound, actual, dtype) & interval.unbounded(dtype))
        verdict.difference = None
        verdict.leave_undecided(undecided)

    def _suits_uncast_blocks(self, node: Node, tolerance: Tolerance | None) -> bool:
        """Say whether a node is right for the numbers from which its blocks were cast.

        A backend that keeps such an intermediate in a wider type hands on those numbers.
        """
        graph = self.graph
        uncast = {
            name: decode(graph.types[cast.inputs[0]].dtype, self.values[cast.inputs[0]])
            for cast in graph.nodes
            for name in set(cast.outputs) & set(node.inputs)
            if graph.types[name].dtype.is_block_scaled
            and record_for(graph, cast).precision.propagation == "narrowing"
            and cast.inputs[0] in self.values
        }
        if not uncast:
            return False
        operands = [uncast.get(name, self.values[name]) for name in node.inputs]
        bounds = widened_bounds(Evaluation.of(graph, node, operands), tolerance)
        return not hold_to_any(graph, node.outputs, bounds, self.values, self.test_set).difference

    def _in_group(self, node: Node, group: Graph) -> Verdict:
        """Judge a node's known results by its group's worst-case bounds, with a second chance."""
        verdict = Verdict()
        for name in filter(self.exposed.__contains__, node.outputs):
            bound = self._bounds(group, node, unrounded=False)[name]
            found = hold(self.graph, name, bound, self.values)
            if found.difference:
                bound = self._bounds(group, node, unrounded=True)[name]
                if outside(bound, self.values[name], self.graph.types[name].dtype).any():
                    found.difference = found.difference.blaming_group()
                else:
                    found.leave_undecided(np.count_nonzero(found.difference.wrong & bound.free))
                    found.difference = None
            found.unchecked = name if bound.is_inexact else ""
            verdict.add(found)
        return verdict

    def _bounds(self, group: Graph, last: Node, unrounded: bool) -> dict[str, Bound]:
        """Bound a group's results, at least as far as those of the node `last`."""
        value_of = self._unrounded.of if unrounded else self.values.__getitem__

        def propagated(part: Graph) -> dict[str, Bound]:
            return propagate_bounds(part, {n: value_of(n) for n in part.inputs}, self.widening)

        try:
            if (group, unrounded) not in self._group_bounds:
                self._group_bounds[group, unrounded] = propagated(group)
            return self._group_bounds[group, unrounded]
        except Unpredictable:
            # A later operand of the group may be a wrong value that has not been judged yet.
            nodes = group.nodes[: group.nodes.index(last) + 1]
            return propagated(as_graph(self.graph, nodes, self.values))
