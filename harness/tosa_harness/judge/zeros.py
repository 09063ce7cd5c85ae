"""The signs that the zeros among a graph's outputs must have.

The other end-to-end bounds are ranges of numbers, in which -0 equals +0. Here each element's
`Interval` (`intervals.py`) goes through the graph with a mark that says whether its sign is fixed.
A sign is fixed only by the rules that hold for single operators. So a zero from ADD, MUL, MAXIMUM
or a dot product may have either sign, and so may every copy of that zero.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tosa_harness.judge.intervals import Interval, Undecided, decided, propagate_node
from tosa_harness.judge.widening import Widening
from tosa_harness.tosa.bounds import Bound
from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.precision import Exact
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import call_of

RULE = "that a zero has the sign which the graph's ops give it"


class _Signed(NamedTuple):
    """What a tensor may hold."""

    interval: Interval
    is_fixed: Tensor | np.bool_
    """Marks the floats that have the sign of the interval's `value` on every legal backend."""

    @classmethod
    def of(cls, tensor: Tensor) -> "_Signed":
        """Describe a known tensor. Flushing keeps the sign of a subnormal."""
        return cls(Interval.of(tensor), np.True_)


def zeros_of_other_sign(actual: Tensor, right: Tensor) -> Tensor:
    """Mark the zeros in a float tensor whose sign is not that of the right value."""
    with np.errstate(invalid="ignore"):  # comparing a signalling NaN
        is_zero = np.asarray(actual == 0)
        return is_zero & (np.signbit(actual) != np.signbit(right)) if is_zero.any() else is_zero


def fixed_signs(
    graph: Graph, inputs: Mapping[str, Tensor], widening: Widening
) -> dict[str, Tensor | np.bool_]:
    """Mark, in each float output, the elements that must have the sign of the oracle's."""

    def compute(region: Graph, node: Node, operands: list[_Signed]) -> list[_Signed]:
        tolerance = widening(region, node)
        results = propagate_node(region, node, [one.interval for one in operands], tolerance)
        call = call_of(region, node, [one.interval.value for one in operands])
        if len(results) != 1 or not call.declared[0].dtype.is_float:
            return [_Signed(one, np.bool_(one.ends is None)) for one in results]
        [result] = results
        if result.ends is None:
            return [_Signed(result, np.True_)]
        is_fixed = (result.ends[0] > 0) | (result.ends[1] < 0)
        if tolerance:
            return [_Signed(result, is_fixed)]
        by_rule = _copied if isinstance(call.op.precision.rule, Exact) else _computed
        return [_Signed(result, is_fixed | by_rule(call, operands))]

    walker = Walker(compute, _Signed.of, lambda condition: decided(condition.interval))
    try:
        with np.errstate(all="ignore"):
            outputs = walker.run(graph, {name: _Signed.of(one) for name, one in inputs.items()})
    except Undecided:
        return dict.fromkeys(graph.outputs, np.False_)
    return {name: one.is_fixed for name, one in outputs.items()}


def _copied(call: Call, operands: list[_Signed]) -> Tensor | np.bool_:
    """Mark the fixed signs after an exact operator, each of whose results comes from one float.

    Such a result's sign is fixed if it is the same whether the open signs are all + or all -.
    """
    is_chosen: Tensor | np.bool_ = np.True_
    positive, negative = list(call.operands), list(call.operands)
    for index, (operand, declared) in enumerate(zip(operands, call.operand_types, strict=True)):
        if declared.dtype.is_float:
            value = operand.interval.value.astype(np.float64)
            positive[index] = np.where(operand.is_fixed, value, 1.0)
            negative[index] = np.where(operand.is_fixed, value, -1.0)
        elif call.op.is_elementwise:  # a condition
            is_chosen = is_chosen & _is_point(operand.interval)
        elif operand.interval.ends:  # indices, which may then choose any element
            return np.False_
    [first], [second] = (call.on(one).evaluate() for one in (positive, negative))
    return is_chosen & (np.signbit(first) == np.signbit(second))


def _computed(call: Call, operands: list[_Signed]) -> Tensor | np.bool_:
    """Mark the fixed signs after an operator that is not exact."""
    if len(operands) != 1 or not call.op.is_elementwise:
        return np.False_
    [operand], [bound] = operands, Evaluation(call).bounds
    return operand.is_fixed & signed_by_rule(call, bound, operand.interval)


def signed_by_rule(call: Call, bound: Bound, operand: Interval) -> Tensor | np.bool_:
    """Mark the results whose sign follows from that of the first operand, wherever that lies.

    `bound` is for the operand's `value`. CAST keeps every sign. A function such as TANH has a fixed
    sign only at a zero or an infinity, and not beside them.
    """
    if bound.above is None:
        return np.True_
    if bound.signed is None or not call.op.is_elementwise:
        return np.False_
    return bound.signed & (call.op.precision.propagation == "narrowing" or _is_point(operand))


def _is_point(interval: Interval) -> Tensor | np.bool_:
    return np.equal(*interval.ends) if interval.ends else np.True_
