"""Random proposals of a node's operand shapes and attributes, for the fuzzer.

A proposal knows only the kinds of an operator's arguments, and not the conditions between them.
`builder.py` asks for proposals until the operator's record (see `tosa/record.py`) accepts one. So a
new operator is fuzzed as soon as it has a record.

The draft's operators ask more of their shapes than chance will meet, such as one scale for each 32
values. So half of the proposals for the draft follow the `example` in the operator's record.
"""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tosa_harness.tosa.arguments import Attribute, Operand
from tosa_harness.tosa.examples import Example, Given
from tosa_harness.tosa.microscaling import BLOCK_SIZE
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import SPEC_NAMES, DType, Shape, Tensor, TensorType, round_to
from tosa_harness.tosa.versions import DEFAULT_VERSION

_SIZES = (1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 16, 17, 31, 32, 33, 64, 65, 129)
"""The sizes of dimensions. A prefix of this list gives small tensors."""
_TABLE_LENGTHS = (256, 513)
"""The lengths of lookup tables, which a constant operand may be."""


@dataclass(frozen=True)
class ProposedOperand:
    """One operand of a proposed node.

    With a `name`, it is a tensor that the graph has already. With `values`, it is a new constant on
    which the result's shape depends. With neither, its data is still to be generated.
    """

    operand: Operand
    type: TensorType
    name: str | None = None
    values: Tensor | None = None


@dataclass(frozen=True)
class Proposer:
    """Proposes the arguments of nodes for one graph."""

    rng: random.Random
    types: Mapping[str, TensorType]
    """The tensors that the graph has so far, which a new node may read."""
    sizes: tuple[int, ...] = ()
    """If given, the only sizes that the axes of a node's first operand may have."""

    def operands(
        self, record: Operator, mode: Mode, sources: Mapping[int, str]
    ) -> list[ProposedOperand]:
        """Propose all operands. `sources` names the tensors that some must be, by position."""
        rng, first = self.rng, record.operands[0]
        if 0 in sources:
            base = self.types[sources[0]].shape
        elif sources:
            other = self.types[next(iter(sources.values()))].shape
            base = self._shape(first, other, other[1:])
        else:
            base = self._free_shape(first)
            if base and any(dtype and dtype.is_coded for dtype in (*mode.inputs, *mode.outputs)):
                base = (*base[:-1], BLOCK_SIZE * rng.choice((1, 1, 2, 3)))
        slots = [ProposedOperand(first, TensorType(mode.inputs[0] or DType.I32, base))]
        extra = max([rng.randint(0, 3), *sources]) if record.has_list else 0
        for index in range(1, len(record.operands) + extra):
            dtype = mode.inputs[min(index, len(mode.inputs) - 1)] or rng.choice(
                (DType.I16, DType.I32)
            )
            slots.append(self._later_operand(record.operand_at(index), dtype, base, slots[-1]))
        for index, name in sources.items():
            slots[index] = replace(slots[index], type=self.types[name], name=name, values=None)
        return slots

    def example(self, record: Operator, mode: Mode, slots: list[ProposedOperand]) -> Example | None:
        """Return the record's example for the first operand, if the proposal is to follow it."""
        if record.version == DEFAULT_VERSION or self.rng.random() < 0.5:
            return None
        first = slots[0].type
        if len(first.shape) not in record.operands[0].ranks:
            return None
        return record.example(Given(0, first.dtype, first.shape, mode.outputs[0], {}))

    def _free_shape(self, operand: Operand) -> Shape:
        """Propose a shape for the first operand of a node that reads nothing of the graph."""
        rng, ranks = self.rng, operand.ranks
        rank = rng.randint(ranks[0], max(ranks[0], min(ranks[-1], rng.choice((2, 4, 6)))))
        sizes = _SIZES[: rng.choice((8, 13, len(_SIZES)) if rank < 4 else (5, 10, 13))]
        return tuple(rng.choice(self.sizes or sizes) for _ in range(rank))

    def _later_operand(
        self, operand: Operand, dtype: DType, base: Shape, previous: ProposedOperand
    ) -> ProposedOperand:
        """Propose an operand to go with the first, whose shape is `base`."""
        rng, values = self.rng, None
        if operand.is_shape:
            values = np.array(self._shape_values(base), np.int64)
        elif operand.single and dtype == "i32" and rng.random() < 0.2:
            # A single integer may be a count on which the result's shape depends.
            values = np.array([rng.randint(1, 4)], np.int32)
        if values is not None:
            return ProposedOperand(operand, TensorType(dtype, values.shape), values=values)
        tensor_type = TensorType(dtype, self._shape(operand, base, previous.type.shape))
        alike = [name for name, other in self.types.items() if other == tensor_type]
        shared = not operand.constant and alike and rng.random() < 0.5
        return ProposedOperand(operand, tensor_type, rng.choice(alike) if shared else None)

    def _shape(self, operand: Operand, base: Shape, previous: Shape) -> Shape:
        """Propose a shape to go with the first operand's, `base`, and the previous operand's."""
        rng = self.rng
        if operand.single:
            return (1,)
        if operand.constant:
            return (rng.choice((1, 1, *base[-1:] * 2, *_TABLE_LENGTHS)),)
        if len(operand.ranks) > 1:
            return tuple(
                rng.choice((1, size, rng.choice(_SIZES[:8]))) if rng.random() < 0.3 else size
                for size in base
            )
        near = (
            1,
            2,
            3,
            rng.choice(_SIZES[:13]),
            *base[-1:],
            *previous[:1],
            math.prod(previous[-2:]),
        )
        return tuple(
            rng.choice((*near, *base[axis : axis + 1] * 3, *previous[axis : axis + 1]))
            for axis in range(operand.ranks[0])
        )

    def _shape_values(self, base: Shape) -> list[int]:
        """Propose a shape operand, of one of the kinds that go with a tensor of shape `base`."""
        rng = self.rng
        match rng.randrange(6):
            case 0:  # the same elements in another shape
                sizes = [*rng.sample(base, len(base)), *[1] * rng.randint(0, 1)]
                cut = rng.randint(1, max(len(sizes), 1))
                return [math.prod(sizes[:cut]), *sizes[cut:]]
            case 1:  # a position within the tensor
                return [rng.randrange(size) for size in base]
            case 2:  # a size, or a number of repeats, for each axis
                return [rng.randint(1, max(size, 2)) for size in base]
            case 3:  # padding before and after each axis
                return [rng.randint(0, 3) for _ in range(2 * len(base))]
            case 4:  # an offset or a border in an image
                return [rng.randint(-3, 3) for _ in range(2)]
        return [rng.choice((1, 1, 2, 3, 4, 7, 16)) for _ in range(4)]  # two scale fractions

    def attribute(self, attribute: Attribute, mode: Mode, first: TensorType) -> Any:
        """Propose an attribute's value. `first` is the type of the node's first operand."""
        rng, rank = self.rng, len(first.shape)
        match attribute.kind:
            case "bool":
                return rng.random() < 0.4
            case "int":
                return rng.randrange(max(rank, 1))
            case "enum" if attribute.name == "acc_type" and mode.acc:
                return SPEC_NAMES[mode.acc]
            case "enum":
                return rng.choice(attribute.choices)
            case "element":
                dtype = first.dtype
                value = rng.choice((0, 1, -1, 6, dtype.min, dtype.max, rng.uniform(-100, 100)))
                return round_to(dtype, np.array(value)).item()
        if attribute.length is None:  # a list as long as the rank is a permutation of the axes
            return tuple(rng.sample(range(rank), rank))
        least = rng.choice((-1, 0, 1, 1))
        return tuple(rng.randint(least, rng.choice((1, 3, 4))) for _ in range(attribute.length))


def following(example: Example, slots: list[ProposedOperand]) -> list[ProposedOperand]:
    """Give the example's shapes and values to those proposed operands that are new tensors."""
    found = list(slots)
    for index, slot in enumerate(slots):
        operand, dtype = slot.operand, slot.type.dtype
        sizes = example.shapes[index] if index < len(example.shapes) else None
        stated = example.values.get(operand.name, sizes if operand.is_shape else None)
        if slot.name is None and stated is not None and operand.stays_constant:
            values = np.array(stated, dtype.numpy)
            found[index] = ProposedOperand(operand, TensorType(dtype, values.shape), values=values)
        elif slot.name is None and sizes is not None:
            found[index] = ProposedOperand(operand, TensorType(dtype, tuple(sizes)))
    return found


def example_attributes(example: Example) -> dict[str, Any]:
    """Return an example's attributes in the form that a node holds."""
    return {name: tuple(v) if isinstance(v, list) else v for name, v in example.attrs.items()}
