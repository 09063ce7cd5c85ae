"""The evidence about one wrong tensor, cut down to a size at which many guesses are cheap.

A sample has some of the tensor's wrong elements, followed by some of its right ones. The same
tensor always gives the same sample.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tosa_harness.judge.describe import call_behind, value_text
from tosa_harness.judge.footprint import Footprint, footprints
from tosa_harness.judge.verdict import Difference
from tosa_harness.tosa.arguments import Operand
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor, round_to

_ELEMENTS = 128
"""The most wrong elements in a sample, and the most right ones."""
_FOOTPRINTS = 8
"""For how many wrong elements, and how many right ones, the inputs behind them are looked up."""


def spread(indices: Tensor, most: int) -> Tensor:
    """Pick evenly among indices. The first and the last are always picked."""
    if len(indices) <= most:
        return indices
    return indices[np.arange(most) * (len(indices) - 1) // (most - 1)]


@dataclass
class Sample:
    """Elements of a tensor that a backend got wrong. Its arrays have one entry for each."""

    difference: Difference
    call: Call | None
    """The op that gave the tensor, on its whole operands, if they are known and the oracle can
    compute it."""
    indices: Tensor
    """The elements' flat indices in the tensor."""
    wrong_count: int
    """How many of the elements are wrong. They come first."""

    @classmethod
    def of(cls, difference: Difference, blames_node: bool) -> "Sample":
        """`blames_node` is false where any op before the tensor's own may be at fault."""
        marks = difference.wrong.ravel()
        wrong, right = (spread(np.flatnonzero(one), _ELEMENTS) for one in (marks, ~marks))
        call = call_behind(difference) if blames_node else None
        return cls(difference, call, np.concatenate([wrong, right]), len(wrong))

    @property
    def dtype(self) -> DType:
        return self.difference.dtype

    @property
    def is_elementwise(self) -> bool:
        return self.call is not None and self.call.op.is_elementwise

    def pick(self, tensor: Tensor | float) -> Tensor:
        """Take the sample's elements from a tensor that broadcasts to the wrong one's shape."""
        tensor, shape = np.asarray(tensor), self.difference.actual.shape
        if tensor.size == 1:
            return tensor.ravel().repeat(len(self.indices))
        return (tensor if tensor.shape == shape else np.broadcast_to(tensor, shape)).flat[
            self.indices
        ]

    def numbers(self, values: Tensor) -> Tensor:
        """Round results to the tensor's element type, and give them in fp64."""
        return self.difference.bound.numbers(round_to(self.dtype, values))

    @cached_property
    def actual(self) -> Tensor:
        return self.numbers(self.pick(self.difference.actual))

    @cached_property
    def expected(self) -> Tensor:
        return self.numbers(self.pick(self.difference.bound.expected))

    @cached_property
    def allowed(self) -> Tensor:
        """The error that the precision rule allows each element."""
        return self.pick(self.difference.bound.reach)

    @cached_property
    def small_call(self) -> Call:
        """The call to try changes on. An elementwise op is cut down to the sample's elements."""
        call = self.call
        assert call is not None
        if not call.op.is_elementwise:
            return call
        return call.on(
            [
                self.pick(tensor)
                if not operand.constant or self._is_per_channel(operand)
                else tensor
                for tensor, operand in zip(call.operands, call.op.operands, strict=True)
            ]
        )

    def one_element(self, call: Call, at: int) -> Call:
        """Cut an elementwise `small_call`, or a changed copy, down to the element at `at`."""
        return call.on(
            [
                tensor[at : at + 1]
                if tensor.size > 1 and (not operand.constant or self._is_per_channel(operand))
                else tensor
                for tensor, operand in zip(call.operands, call.op.operands, strict=True)
            ]
        )

    def _is_per_channel(self, operand: Operand) -> bool:
        """Say whether a constant operand has one value for each index along the last axis."""
        return bool(self.call and self.call.attrs.get("per_channel")) and not operand.single

    @cached_property
    def operands(self) -> list["OperandValues"]:
        """The operand values behind the elements, for the operands in which they can be found."""
        call = self.call
        if call is None:
            return []
        if call.op.is_elementwise:
            tensors = zip(
                call.op.operands, call.operand_types, self.small_call.operands, strict=True
            )
            return [
                OperandValues(operand.name, declared.dtype, tensor, None, self.wrong_count)
                for operand, declared, tensor in tensors
                if not operand.constant or self._is_per_channel(operand)
            ]
        wrong, right = self.footprints
        found = []
        for at, parts in enumerate(zip(*wrong, *right, strict=True)):
            rows = [footprint.of(call.operands[at]).ravel() for footprint in parts]
            owners = np.arange(len(rows)).repeat([len(row) for row in rows])
            name, dtype = call.op.operands[at].name, call.operand_types[at].dtype
            values = np.concatenate(rows)
            found.append(OperandValues(name, dtype, values, owners, len(wrong), len(rows)))
        return found

    @cached_property
    def footprints(self) -> tuple[list[list[Footprint]], list[list[Footprint]]]:
        """The footprints of a few wrong elements, and those of a few right ones."""
        call, shape = self.call, self.difference.actual.shape
        assert call is not None
        wrong, right = (
            [footprints(call, index_in(shape, flat)) for flat in spread(one, _FOOTPRINTS).tolist()]
            for one in (self.indices[: self.wrong_count], self.indices[self.wrong_count :])
        )
        return wrong, right

    def text(self, number: float) -> str:
        """Write one of the `actual` or `expected` numbers."""
        return number_text(number, self.dtype)


@dataclass
class OperandValues:
    """The values of one operand that lie behind some elements, of which the wrong come first."""

    name: str
    dtype: DType
    tensor: Tensor
    owners: Tensor | None
    """For each value, the element that it lies behind. None if each element has one value."""
    wrong_count: int
    count: int = 0
    """With `owners`, the number of elements."""

    @cached_property
    def values(self) -> Tensor:
        return self.tensor.astype(np.float64)

    def any(self, marks: Tensor) -> Tensor:
        """Given a mark for each value, mark the elements that have a marked value behind them."""
        if self.owners is None:
            return marks
        return np.bincount(self.owners[marks], minlength=self.count) > 0


def index_in(shape: tuple[int, ...], flat: int) -> tuple[int, ...]:
    """Turn a flat index into one for each axis."""
    index = []
    for size in reversed(shape):
        flat, at = divmod(flat, size)
        index.append(at)
    return tuple(reversed(index))


def number_text(number: float, dtype: DType) -> str:
    """Write an element that has been converted to fp64 as briefly as its own type allows."""
    if dtype.kind == "integer":
        return str(int(number))
    return value_text(round_to(dtype, np.array(number)), dtype, bits=False)
