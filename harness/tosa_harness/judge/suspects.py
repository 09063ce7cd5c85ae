"""Finding an op that keeps its own rule, and yet errs more than rounding explains.

Such an op is to blame where a graph's outputs are wrong though every op has passed. Only two kinds
of node have rules loose enough for that. A dot product's bound is a worst case, and a group
(`groups.py`), such as a loop, is held to worst-case bounds on all its ops. Both are measured
against the error that rounding usually gives, on the operands that the backend itself gave them.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tosa_harness.judge.end_to_end import EndToEndCheck, same_bits
from tosa_harness.judge.groups import groups_of
from tosa_harness.judge.oracle_run import run_oracle
from tosa_harness.judge.rounding import (
    BY_ROUNDING,
    deviation_of_sum,
    dot_product_deviation,
    is_float_dot_product,
    without_nan,
)
from tosa_harness.judge.verdict import Difference, Values, hold, shares_of_allowed
from tosa_harness.judge.widening import Widening
from tosa_harness.tosa.bounds import Bound, ulp
from tosa_harness.tosa.fingerprint import fingerprint
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.pieces import in_pieces
from tosa_harness.tosa.precision import DotProduct
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import call_of

_DEVIATIONS = 10
"""How many standard deviations of its usual error a dot product must be off to be suspected."""
_TYPICAL_DEVIATIONS = 1.5
"""The same for the root mean square of a large tensor's errors."""
_SHARE_OF_OUTLIERS = 0.001
"""If no more of a dot product's elements are suspected, chance may explain them."""


@dataclass
class Suspects:
    """The search of one exposed run. It is costly, so it is made only on demand."""

    graph: Graph
    values: Values
    """The inputs, the constants, and the intermediates that the backend returned."""
    widening: Widening
    """Gives the extra error, if any, that the user tolerates in a node."""
    cleared: dict[Hashable, float] = field(default_factory=dict)
    """The share of its allowed error of each dot product that is no suspect, by its fingerprint.

    Backends often give a small one the same bits, so the searches of one trial share this.
    """
    share_of_allowed: float = 0.0
    """The largest error of any dot product so far, as a share of what would make it a suspect."""
    _by_node: dict[Node, list[Difference | None]] = field(default_factory=dict)
    _has_found: bool = False

    def worst(self) -> Difference | None:
        """Return the result that lies farthest beyond what rounding explains, if any does."""
        return max(
            self._found,
            key=lambda one: shares_of_allowed(one.bound, one.actual, one.wrong).max(),
            default=None,
        )

    def exist(self) -> bool:
        """Say whether there is a suspect, which may take less work than finding the worst."""
        return self._has_found or bool(self._found)

    @cached_property
    def _found(self) -> list[Difference]:
        graph, values, widening = self.graph, self.values, self.widening
        groups = groups_of(graph, values)
        found = [_group(graph, group, values, widening) for group in dict.fromkeys(groups.values())]
        for node in graph.nodes:
            if node not in groups and node not in self._by_node and self._is_sum(node):
                self._examine(node)
            found += self._by_node.get(node, ())
        return list(filter(None, found))

    def _is_sum(self, node: Node) -> bool:
        is_sum = isinstance(record_for(self.graph, node).precision.rule, DotProduct)
        return is_sum and is_float_dot_product(call_of(self.graph, node))

    def examine(self, node: Node, evaluation: Evaluation) -> None:
        """If a node is a float dot product, hold each of its results to its usual error.

        A caller that has evaluated the node on the backend's operands saves the search that work.
        """
        if self._is_sum(node) and not self._has_found:
            self._examine(node, evaluation)

    def _examine(self, node: Node, evaluation: Evaluation | None = None) -> None:
        graph, found = self.graph, self._by_node.setdefault(node, [])
        operands = [self.values[name] for name in node.inputs]
        results = [self.values[name] for name in node.outputs if name in self.values]
        is_plain = self.widening(graph, node) is None and len(results) == len(node.outputs)
        key = fingerprint(graph, node, [*operands, *results]) if is_plain else None
        if key in self.cleared:
            share = self.cleared[key]
        else:
            share = self._hold_all(node, evaluation or Evaluation.of(graph, node, operands))
        if any(found):
            self._has_found = True
        elif key:
            self.cleared[key] = share
        self.share_of_allowed = max(self.share_of_allowed, share)

    def _hold_all(self, node: Node, evaluation: Evaluation) -> float:
        """Note a node's suspect results, and return its largest share of the allowed error."""
        pairs = zip(node.outputs, evaluation.results, strict=True)
        if all(same_bits(self.values[name], right) for name, right in pairs if name in self.values):
            return 0.0
        if_flushed = (evaluation.flushed() or evaluation).unrounded
        with np.errstate(all="ignore"):
            deviations = dot_product_deviation(evaluation)
            each = zip(node.outputs, evaluation.unrounded, if_flushed, deviations, strict=True)
            return max(
                self._hold(node, evaluation.call, *one) for one in each if one[0] in self.values
            )

    def _hold(
        self, node: Node, call: Call, name: str, result: Tensor, flushed: Tensor, deviation: Tensor
    ) -> float:
        dtype, tolerance = self.graph.types[name].dtype, self.widening(self.graph, node)
        # Rounding the result, flushing subnormal operands and tolerated errors come on top.
        slack = ulp(dtype, result) / 2
        if flushed is not result:
            slack = slack + without_nan(abs(flushed - result))
        if tolerance:
            slack = slack + tolerance.around(result, dtype)
        actual = self.values[name]
        errors = in_pieces(_in_deviations, np.float64, actual, result, slack, deviation).ravel()
        # Slightly too much error in every element would pass a test of each by itself, so the root
        # mean square is tested too. Its margin shrinks with the number of elements, as chance does.
        # If it fails, the narrower bound makes the worst elements show as wrong.
        typical = np.sqrt(np.dot(errors, errors) / errors.size)
        is_widespread = typical > _TYPICAL_DEVIATIONS + _DEVIATIONS / np.sqrt(result.size)
        limit = _TYPICAL_DEVIATIONS if is_widespread else _DEVIATIONS
        outliers = np.flatnonzero(errors > _DEVIATIONS)
        if not is_widespread and 0 < outliers.size <= result.size * _SHARE_OF_OUTLIERS:
            deviation = _measured_again(call, deviation, outliers)
            errors = _in_deviations(actual, result, slack, deviation)
        bound = Bound(BY_ROUNDING, result, limit * deviation + slack)
        self._by_node[node].append(hold(self.graph, name, bound, self.values).difference)
        return min(float(errors.max()) / limit, 1)


def _measured_again(call: Call, deviation: Tensor, places: Tensor) -> Tensor:
    """Return the deviations, with those at some flat indices taken from their sums' own terms.

    The estimate is for partial sums of the usual size. Among a million sums, a few have far larger
    ones by chance, and so larger errors too.
    """
    rule, deviation = call.op.precision.rule, deviation.copy()
    if isinstance(rule, DotProduct) and rule.terms_at:
        terms_at = rule.terms_at(call)
        for index in zip(*np.unravel_index(places, deviation.shape), strict=True):
            measured = deviation_of_sum(call, terms_at(*index))
            deviation[index] = np.fmax(deviation[index], measured)
    return deviation


def _in_deviations(actual: Tensor, result: Tensor, slack: Tensor, deviation: Tensor) -> Tensor:
    """Return the part of each error that is beyond the slack, in standard deviations."""
    return without_nan(np.maximum(abs(actual.astype(np.float64) - result) - slack, 0) / deviation)


def _group(graph: Graph, part: Graph, values: Values, widening: Widening) -> Difference | None:
    """Judge one of a graph's groups end to end, as a graph of its own."""
    if not part.outputs:
        return None
    oracle = run_oracle(part, {name: values[name] for name in part.inputs})
    difference = EndToEndCheck(oracle, widening, list(part.outputs)).verdict(values).difference
    # Reports need the whole graph, and not just the part that was judged.
    return difference and replace(difference, graph=graph, values=values).blaming_group()
