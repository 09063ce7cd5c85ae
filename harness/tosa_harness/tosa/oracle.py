"""What an operator gives by the specification, and what else an implementation may give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tosa_harness.tosa.bounds import Bound
from tosa_harness.tosa.errors import Unpredictable, Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import Tensor, flush_subnormals, round_to
from tosa_harness.tosa.validate import call_of


class Evaluation:
    """One call, evaluated exactly or in fp64. Each part is computed once, when it is asked for."""

    def __init__(self, call: Call, flushed: bool = False) -> None:
        if call.op.name == "custom":
            raise Unsupported(f"CUSTOM {call.domain_name}.{call.operator_name} has no oracle")
        self.given = call
        holder = call.op.precision.holder
        with np.errstate(all="ignore"):  # converting a signalling NaN
            operands = [
                _quiet(operand.astype(holder)) if holder and held.dtype.is_float else operand
                for operand, held in zip(call.operands, call.operand_types, strict=True)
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
        return cls(call_of(graph, node, operands))

    @cached_property
    def results(self) -> list[Tensor]:
        """The results in their element types."""
        pairs = zip(self.unrounded, self.call.types.outputs, strict=True)
        return [np.asarray(round_to(dtype, one), order="C") for one, dtype in pairs if dtype]

    @cached_property
    def bounds(self) -> list[Bound]:
        pairs = zip(self.unrounded, self.call.types.outputs, strict=True)
        results = [one if not t or t.is_float else round_to(t, one) for one, t in pairs]
        with np.errstate(all="ignore"):
            return self.call.op.precision.bounds(self.call, results)

    def alternatives(self) -> Iterator[list[Bound]]:
        """Yield the bounds of the results, then those for flushed operands if these differ.

        An implementation flushes all subnormals or none, so it must meet one set as a whole.
        """
        yield self.bounds
        if (flushed := self._flushed()) is not None:
            yield flushed.bounds

    def _flushed(self) -> "Evaluation | None":
        call = self.given
        if call.op.name == "const":
            values = flush_subnormals(call.types.output, call.values)
            return (
                None
                if values is call.values
                else Evaluation(replace(call, attrs={"values": values}))
            )
        pairs = list(zip(call.operands, call.operand_types, strict=True))
        operands = [flush_subnormals(held.dtype, operand) for operand, held in pairs]
        if all(new is old for new, old in zip(operands, call.operands, strict=True)):
            return None
        try:
            return Evaluation(call.on(operands), flushed=True)
        except Unpredictable:
            return None


def results_of(graph: Graph, node: Node, operands: Sequence[Tensor]) -> list[Tensor]:
    """Compute one operator, as `execute` asks for it."""
    return Evaluation.of(graph, node, operands).results


def _quiet(values: Tensor) -> Tensor:
    """Make every NaN a quiet one: `fmax` and `fmin` do not ignore a signalling NaN."""
    return np.multiply(values, 1, out=values) if values.dtype == np.float32 else values
