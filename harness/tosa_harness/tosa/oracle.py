"""The oracle: what one operator gives by the specification, and what else a backend may give.

Integers are computed exactly, by the numpy function in the operator's *record* (its `Operator`
object). Floats are computed in fp64, unless the result is exact, as for a copy or a maximum. The
record's precision rule then gives a `Bound` around each result: the values that a backend may give.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tosa_harness.tosa.bounds import Bound
from tosa_harness.tosa.errors import Unpredictable, Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import Tensor, flush_subnormals, round_to
from tosa_harness.tosa.validate import call_of


class Evaluation:
    """One call of an operator, evaluated by the oracle.

    `unrounded` holds the results before they are rounded to their element types. A float operand
    may be given in fp64, to stand for an intermediate that a backend keeps in a wider type. Raises
    `Unpredictable` if the operands break a REQUIRE, the specification's kind of condition on data.
    """

    def __init__(self, call: Call, flushed: bool = False) -> None:
        """Evaluate the call.

        `flushed` says that its subnormal operands were replaced by zeros. The REQUIREs that this
        alone can break are then skipped.
        """
        if not call.op.has_oracle:
            raise Unsupported(f"CUSTOM {call.domain_name}.{call.operator_name} has no oracle")
        self.given = call
        operand_dtype = call.op.precision.operand_dtype
        with np.errstate(all="ignore"):  # converting a signalling NaN
            operands = [
                _converted(operand, operand_dtype)
                if operand_dtype and tensor_type.dtype.is_float
                else operand
                for operand, tensor_type in zip(call.operands, call.operand_types, strict=True)
            ]
        self.call = call.on(operands)
        try:
            if call.op.requires and not flushed:
                call.op.requires(self.call)
            self.unrounded = self.call.evaluate()
        except Unpredictable as error:
            raise Unpredictable(f"{call.op.name}: {error}") from None

    @classmethod
    def of(cls, graph: Graph, node: Node, operands: Sequence[Tensor]) -> "Evaluation":
        """Evaluate one node of a graph on these operands."""
        return cls(call_of(graph, node, operands))

    @cached_property
    def results(self) -> list[Tensor]:
        """The results in their element types."""
        pairs = zip(self.unrounded, self.call.types.outputs, strict=True)
        return [np.asarray(round_to(dtype, one), order="C") for one, dtype in pairs if dtype]

    @cached_property
    def bounds(self) -> list[Bound]:
        """What the precision rule allows for each result."""
        pairs = zip(self.unrounded, self.call.types.outputs, strict=True)
        results = [one if not t or t.is_float else round_to(t, one) for one, t in pairs]
        with np.errstate(all="ignore"):
            return self.call.op.precision.bounds(self.call, results)

    def alternatives(self) -> Iterator[list[Bound]]:
        """Yield the bounds of the results, then those for flushed operands if these differ.

        An implementation flushes all subnormals or none, so it must meet one set as a whole.
        """
        yield self.bounds
        if (flushed := self.flushed()) is not None:
            yield list(map(_keeping_signs, flushed.bounds, self.bounds))

    def flushed(self) -> "Evaluation | None":
        """Evaluate the call with its subnormal operands flushed to zero, if it has any."""
        call = self.given
        if call.op.is_constant:
            values = flush_subnormals(call.types.output, call.values)
            return (
                None
                if values is call.values
                else Evaluation(replace(call, attrs={"values": values}))
            )
        pairs = zip(call.operands, call.operand_types, strict=True)
        operands = [flush_subnormals(tensor_type.dtype, one) for one, tensor_type in pairs]
        if all(new is old for new, old in zip(operands, call.operands, strict=True)):
            return None
        try:
            return Evaluation(call.on(operands), flushed=True)
        except Unpredictable:
            return None


def results_of(graph: Graph, node: Node, operands: Sequence[Tensor]) -> list[Tensor]:
    """Compute one operator. This is the `compute` function that `execute` takes."""
    return Evaluation.of(graph, node, operands).results


def _keeping_signs(flushed: Bound, unflushed: Bound) -> Bound:
    """Make a zero keep its sign where only flushing makes the result zero, as in -1e-40 times 1.

    Comparing operators ignore the sign of a zero, and a dot product's bound has room for either.
    """
    if not unflushed.is_inexact or unflushed.ksb is not None:
        return flushed
    same_sign = np.signbit(flushed.expected) == np.signbit(unflushed.expected)
    made = (flushed.expected == 0) & (np.abs(unflushed.expected) > unflushed.reach) & same_sign
    return replace(flushed, signed=made if flushed.signed is None else made | flushed.signed)


def _converted(values: Tensor, operand_dtype: Any) -> Tensor:
    """Convert floats to the type in which the semantics take them, unless they are in fp64."""
    if values.dtype == np.float64:
        return values
    values = values.astype(operand_dtype)
    # `fmax` and `fmin` do not ignore a signalling NaN, so multiply to make every NaN a quiet one.
    return np.multiply(values, 1, out=values) if operand_dtype == np.float32 else values
