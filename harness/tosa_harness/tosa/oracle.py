"""The oracle: what one operator gives by the specification, and what else a backend may give.

Integers are computed exactly, by the numpy function in the operator's *record* (its `Operator`
object). Floats are computed in fp64, unless the result is exact, as for a copy or a maximum. The
record's precision rule then gives a `Bound` around each result: the values that a backend may give.
"""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from tosa_harness.tosa.bounds import Bound
from tosa_harness.tosa.errors import Unpredictable, Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.microscaling import decode, flush_blocks
from tosa_harness.tosa.pieces import in_pieces
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor, TensorType, flush_subnormals, round_to
from tosa_harness.tosa.validate import call_of

_PIECE = 1 << 16
"""The elements in a piece of an elementwise call: enough to hide the cost of an `Evaluation`."""


class Evaluation:
    """One call of an operator, evaluated by the oracle.

    `unrounded` holds the results before they are rounded to their element types. A float operand
    may be given in fp64, to stand for an intermediate that a backend keeps in a wider type. Raises
    `Unpredictable` if the operands break a REQUIRE, the specification's kind of condition on data.
    """

    def __init__(self, call: Call, flushed: bool = False) -> None:
        """Evaluate the call.

        `flushed` says that subnormal operands may have been replaced by zeros, which can turn valid
        data into invalid, as when POW's base becomes 0. The record's `requires`, which holds the
        checks that flushing can break, is then skipped altogether. The REQUIREs in the operator's
        own function are always made.
        """
        if not call.op.has_oracle:
            raise Unsupported(f"CUSTOM {call.domain_name}.{call.operator_name} has no oracle")
        self._unconverted_call = call
        """The call as it was passed in, with each operand in its own numpy type."""
        self.call = as_computed(call)
        """The same call, with float operands in the type in which the operator is computed."""
        try:
            if call.op.requires and not flushed:
                call.op.requires(self.call)
            self.unrounded = self.call.evaluate()
        except Unpredictable as error:
            raise Unpredictable(f"{call.op.name}: {error}", error.holds) from None

    @classmethod
    def of(cls, graph: Graph, node: Node, operands: Sequence[Tensor]) -> "Evaluation":
        """Evaluate one node of a graph on these operands."""
        return cls(call_of(graph, node, operands))

    @cached_property
    def results(self) -> list[Tensor]:
        """The results in their element types.

        A result's type is None only for control flow and an unknown CUSTOM operator, whose tables
        of types leave it open. The oracle does not compute those.
        """
        pairs = zip(self.unrounded, self.call.types.outputs, strict=True)
        return [np.asarray(round_to(dtype, result), order="C") for result, dtype in pairs if dtype]

    @cached_property
    def bounds(self) -> list[Bound]:
        """What the precision rule allows for each result.

        The rule is given floats unrounded, and other results in their element types.
        """
        pairs = zip(self.unrounded, self.call.types.outputs, strict=True)
        results = [
            result if not dtype or dtype.is_float else round_to(dtype, result)
            for result, dtype in pairs
        ]
        with np.errstate(all="ignore"):
            return self.call.op.precision.bounds(self.call, results)

    def alternatives(self) -> Iterator[list[Bound]]:
        """Yield the bounds of the results, then those for flushed operands if these differ.

        An implementation flushes all subnormals of a type or none, so it must meet one set as a
        whole. Where the operands mix types, it may flush some types and keep others.
        """
        yield self.bounds
        if (flushed := self.flushed()) is None:
            return
        if self.call.op.is_elementwise:
            yield list(map(_keeping_signs, flushed.bounds, self.bounds))
        else:  # it combines several zeros, in an order that it may choose, and so to either sign
            yield flushed.bounds
        read_as = {one.dtype.access_type for one in self.call.operand_types}
        dtypes = sorted(dtype for dtype in read_as if dtype.may_flush)
        for count in range(1, len(dtypes)):
            partly = map(self.flushed, combinations(dtypes, count))
            yield from (evaluation.bounds for evaluation in partly if evaluation)

    def flushed(self, keeping: Container[DType] = ()) -> "Evaluation | None":
        """Evaluate the call with its subnormal operands flushed, but for the types in `keeping`.

        Return None if that adds no right answer: if there is no subnormal, or if the zeros break a
        REQUIRE in the operator's function, as a flushed divisor does.
        """
        call = self._unconverted_call
        # A CONST has no operand, so it is the attribute `values` that a backend may flush.
        if call.op.is_constant:
            # `flush_subnormals` returns the very same array if it holds no subnormal.
            values = flush_subnormals(call.types.output, call.values)
            return (
                None
                if values is call.values
                else Evaluation(replace(call, attrs={"values": values}))
            )
        pairs = zip(call.operands, call.operand_types, strict=True)
        operands = [
            one if tensor_type.dtype.access_type in keeping else _flushed(call, one, tensor_type)
            for one, tensor_type in pairs
        ]
        if all(new is old for new, old in zip(operands, call.operands, strict=True)):
            return None
        try:
            return Evaluation(call.on(operands), flushed=True)
        except Unpredictable:
            return None


def as_computed(call: Call) -> Call:
    """Convert a call's float and coded operands to what the operator's function takes."""
    operand_dtype = call.op.precision.operand_dtype
    with np.errstate(all="ignore"):  # converting a signalling NaN
        operands = [
            _converted(operand, operand_dtype)
            if operand_dtype and tensor_type.dtype.is_float
            else operand
            for operand, tensor_type in zip(call.operands, call.operand_types, strict=True)
        ]
    if call.op.precision.propagation == "multilinear":
        operands = list(map(_decoded, operands, call.operand_types))
    return call.on(operands)


def results_of(graph: Graph, node: Node, operands: Sequence[Tensor]) -> list[Tensor]:
    """Compute one node's results. Pass this to `execute`, in `execute.py`, to run a whole graph."""
    return rounded_results(call_of(graph, node, operands))


def rounded_results(call: Call) -> list[Tensor]:
    """Give `Evaluation(call).results`, without a whole copy in a wider type if that can be done."""
    if _can_go_in_pieces(call):

        def formula(*pieces: Tensor) -> Tensor:
            operands = map(np.atleast_1d, pieces)
            wide = [one.astype(np.float64) if one.dtype.kind == "f" else one for one in operands]
            return call.on(wide).evaluate()[0]

        # A broken REQUIRE is left to the whole evaluation, whose message has the right index.
        with suppress(Unpredictable), np.errstate(all="ignore"):
            return [in_pieces(formula, call.types.output.numpy, *call.operands, size=_PIECE)]
    return Evaluation(call).results


def _can_go_in_pieces(call: Call) -> bool:
    """Say whether a call is large, elementwise, and on floats that numpy itself can round."""
    if not call.op.is_elementwise or len(call.declared) != 1 or call.declared[0].size < 4 * _PIECE:
        return False
    dtypes = [one.dtype for one in (*call.operand_types, *call.declared)]
    # A constant operand of several elements, such as a table, does not go with the result's.
    pairs = zip(call.operands, call.op.operands, strict=True)
    return (
        call.op.precision.operand_dtype == np.float64
        and dtypes[0].is_float
        and call.op.has_oracle
        and not call.op.requires
        and call.operand_types[0].shape == call.declared[0].shape
        and all(dtype.is_native and not dtype.is_coded for dtype in dtypes)
        and all(values.size == 1 for values, operand in pairs if operand.constant)
    )


def _keeping_signs(flushed: Bound, unflushed: Bound) -> Bound:
    """Return the `flushed` bound, with the sign fixed on the zeros that flushing caused.

    `unflushed` bounds the same result for the original operands. A bound around zero usually
    accepts both +0 and -0. But -1e-40 times 1 is certainly negative, and flushing keeps an
    operand's sign, so a backend that flushes must give -0.
    """
    # A rule that allows no error either compares bits already, or, as for MAXIMUM, accepts both
    # zeros on purpose.
    if not unflushed.is_inexact:
        return flushed
    same_sign = np.signbit(flushed.expected) == np.signbit(unflushed.expected)
    # `reach` is the allowed error. A result larger than that cannot have the other sign.
    has_certain_sign = np.abs(unflushed.expected) > unflushed.reach
    keeps_sign = (flushed.expected == 0) & has_certain_sign & same_sign
    # `signed` marks the elements in which a zero must have the sign of the expected value.
    signed = keeps_sign if flushed.signed is None else keeps_sign | flushed.signed
    return replace(flushed, signed=signed)


def _flushed(call: Call, values: Tensor, tensor_type: TensorType) -> Tensor:
    """Flush an operand's subnormals. A dot product reads a block-scaled element as an f32."""
    dtype = tensor_type.dtype
    if dtype.is_block_scaled and call.op.precision.length and values.dtype == dtype.numpy:
        return flush_blocks(dtype, values)
    return flush_subnormals(dtype, values)


def _decoded(values: Tensor, tensor_type: TensorType) -> Tensor:
    """Give a dot product the numbers of a coded operand, unless it has them in fp64 already."""
    has_codes = tensor_type.dtype.is_coded and values.dtype != np.float64
    return decode(tensor_type.dtype, values) if has_codes else values


def _converted(values: Tensor, operand_dtype: Any) -> Tensor:
    """Convert a float operand to the type in which its operator is computed.

    An fp64 operand stands for a wide intermediate, and is never narrowed.
    """
    if values.dtype == np.float64:
        return values
    values = values.astype(operand_dtype)
    # `fmax` and `fmin` do not ignore a signalling NaN, so multiply to make every NaN a quiet one.
    return np.multiply(values, 1, out=values) if operand_dtype == np.float32 else values
