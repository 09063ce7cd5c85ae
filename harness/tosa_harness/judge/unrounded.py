"""What a backend's intermediates may have been before it rounded them to return them.

A backend may keep a float intermediate in a wider type, and round it only because the harness made
it an output. The next operator then reads the wider value, as a fused multiply-add does. That value
rounds to the returned one, and is one that its own operator can give. So a result that needed no
rounding has no room at all, and an infinity may stand for the finite sum that overflowed.

An `Interval` holds the lowest and the highest value of each element. A `Widening` gives the extra
error that the user tolerates in a node.
"""

from collections.abc import Sequence

import numpy as np

from tosa_harness.judge.intervals import Ends, Interval, propagate_node
from tosa_harness.judge.verdict import Values
from tosa_harness.judge.widening import Widening
from tosa_harness.tosa.bounds import ulp
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.types import DType, Tensor


class UnroundedValues:
    """The intervals of a graph's tensors. Nodes are worked through only as far as is asked for."""

    def __init__(self, graph: Graph, values: Values, widening: Widening) -> None:
        """`values` has the inputs, the constants, and the intermediates that were returned."""
        self.graph, self.values, self.widening = graph, values, widening
        self._nodes = iter(graph.nodes)
        self._pending = {name for node in graph.nodes for name in node.outputs}
        self._rounded: dict[str, Interval] = {}

    def was_rounded(self, name: str) -> bool:
        """Say whether a tensor may have been other than it was returned."""
        while name in self._pending:
            node = next(self._nodes)
            self._pending.difference_update(node.outputs)
            with np.errstate(all="ignore"):
                self._add(node)
        return name in self._rounded

    def of(self, name: str) -> Interval:
        return self._rounded[name] if self.was_rounded(name) else Interval.of(self.values[name])

    def _add(self, node: Node) -> None:
        """Note the interval of each float result of a node that may have been rounded.

        The interval is where two ranges meet: the numbers that round to the returned value, and
        those that the operator may compute from its own operands' intervals.
        """
        graph, record = self.graph, record_for(self.graph, node)
        if record.is_constant or not any(graph.types[n].dtype.is_float for n in node.outputs):
            return
        # The second range is left out for control flow and for sums or products of many terms
        # (`multilinear`). Theirs is wider than one rounding, so it would narrow nothing, and is
        # costly to compute. Nor can it be known where the backend did not return an operand.
        computed: Sequence[Interval | None] = [None] * len(node.outputs)
        has_operands = all(name in self.values for name in node.inputs)
        is_multilinear = not record.runs_on_host and record.precision.propagation == "multilinear"
        if has_operands and not record.runs_on_host and not is_multilinear:
            operands = [self.of(name) for name in node.inputs]
            computed = propagate_node(graph, node, operands, self.widening(graph, node))
        for name, possible in zip(node.outputs, computed, strict=True):
            dtype, returned = graph.types[name].dtype, self.values.get(name)
            if returned is None or not dtype.is_float:
                continue
            value = returned.astype(np.float64)
            low, high = _rounding_to(value, dtype)
            if possible:
                least, most = possible.wide_ends
                low, high = np.maximum(low, least), np.minimum(high, most)
            # The returned value itself is always possible, even if the two ranges do not meet.
            low, high = np.fmin(low, value), np.fmax(high, value)
            if np.any(low < high):
                self._rounded[name] = Interval(returned, (low, high))


def _rounding_to(values: Tensor, dtype: DType) -> Ends:
    """Return the ends of the numbers that become these values when they are stored in a type."""
    half = ulp(dtype, values) / 2
    # A zero stands for any subnormal if the type may be flushed, and else for what rounds to it.
    smallest = dtype.normal_min if dtype.may_flush else ulp(dtype, np.array(dtype.normal_min)) / 2
    low = np.where(values == 0, -smallest, values - half)
    high = np.where(values == 0, smallest, values + half)
    # An infinity stands for anything past the largest value. A type with no infinity overflows to
    # NaN, which may stand for either side.
    overflowed = np.isnan(values) & (not dtype.has_infinity)
    low = np.select([values == np.inf, overflowed], [dtype.max, -np.inf], low)
    high = np.select([values == -np.inf, overflowed], [dtype.min, np.inf], high)
    return low, high
