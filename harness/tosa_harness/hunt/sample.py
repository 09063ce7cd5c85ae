"""Random valid graphs, drawn from the operator records alone.

Operands and attributes are proposed by their kinds, and the record's own checks say which proposals
are valid. So a new operator is fuzzed as soon as it has a record.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tosa_harness.case import BadInput, Case, Trial
from tosa_harness.data import Recipe, generate
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.record import Attribute, Operand, Operator
from tosa_harness.tosa.types import SPEC_NAMES, DType, Shape, Tensor, TensorType, round_to
from tosa_harness.tosa.validate import make_call, result_types, validate

FUZZED = tuple(
    name for name, op in OPERATORS.items() if op.operands and op.results and op.modes[0].outputs[0]
)
"""The operators that compute results from operands."""

_SIZES = (1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 16, 17, 31, 32, 33, 64, 65, 129)
_TABLE_LENGTHS = (256, 513)
_MOST_ELEMENTS = 20_000
_PROPOSALS = 1500
_FILLINGS = 12
_PLAIN_FILLINGS = 8
"""After so many that break a REQUIRE, integers after the first operand are drawn as 0 or 1."""


@dataclass(frozen=True, kw_only=True)
class RandomCase(Case):
    """Its name and its seed decide the graph."""

    seed: int
    ops: tuple[str, ...] = FUZZED
    dtypes: tuple[str, ...] = tuple(DType)
    most_ops: int = 6

    def trial(self, seed: int) -> Trial:
        chance = random.Random(f"{self.seed} {self.name}")
        count = 1 if chance.random() < 0.5 else chance.randint(1, self.most_ops)
        return random_trial(chance, count, self.ops, self.dtypes)


def usable_modes(ops: Sequence[str], dtypes: Sequence[str]) -> dict[str, list[Mode]]:
    allowed = {*dtypes, None, "shape"}
    found = {
        op: [mode for mode in OPERATORS[op].modes if {mode.inputs[0], *mode.outputs} <= allowed]
        for op in ops
    }
    return {op: modes for op, modes in found.items() if modes}


def random_trial(
    chance: random.Random,
    count: int,
    ops: Sequence[str] = FUZZED,
    dtypes: Sequence[str] = tuple(DType),
) -> Trial:
    """Grow a graph of up to `count` ops, each fed by an earlier one, on data that it defines."""
    grower, modes = _Grower(chance), usable_modes(ops, dtypes)
    for _ in range(20 * count):
        if len(grower.nodes) == count:
            break
        results = [name for node in grower.nodes for name in node.outputs]
        source = (
            chance.choice(results[-1:] if chance.random() < 0.7 else results) if results else None
        )
        dtype = grower.types[source].dtype if source else None
        fitting = [op for op in modes if not dtype or any(m.inputs[0] == dtype for m in modes[op])]
        if fitting:
            op = chance.choice(fitting)
            mode = chance.choice([m for m in modes[op] if not dtype or m.inputs[0] == dtype])
            grower.grow(OPERATORS[op], mode, source)
    if not grower.nodes:
        raise BadInput(f"no valid use of {', '.join(modes)} could be drawn")
    taken = {name for node in grower.nodes for name in node.inputs}
    outputs = tuple(name for node in grower.nodes for name in node.outputs if name not in taken)
    graph = Graph(
        tuple(grower.nodes), grower.types, tuple(grower.inputs), outputs, grower.constants
    )
    return Trial(graph, grower.inputs, must_constrain=False)


@dataclass(frozen=True)
class _Slot:
    """One operand of a proposed node: an existing tensor, a stated shape, or one to generate."""

    operand: Operand
    type: TensorType
    name: str | None = None
    values: Tensor | None = None


@dataclass
class _Grower:
    chance: random.Random
    nodes: list[Node] = field(default_factory=list)
    types: dict[str, TensorType] = field(default_factory=dict)
    values: dict[str, Tensor] = field(default_factory=dict)
    inputs: dict[str, Tensor] = field(default_factory=dict)
    constants: dict[str, Tensor] = field(default_factory=dict)

    def grow(self, record: Operator, mode: Mode, source: str | None) -> None:
        if source and len(self.types[source].shape) not in record.operands[0].ranks:
            return
        fillings = 0
        for _ in range(_PROPOSALS):
            slots = self._slots(record, mode, source)
            first = slots[0].type
            attrs = {n: self._attribute(a, mode, first) for n, a in record.attributes.items()}
            try:
                operands = [s.type.placeholder() if s.values is None else s.values for s in slots]
                outputs = [dtype for dtype in mode.outputs if dtype]
                call = make_call(record, [s.type for s in slots], operands, attrs, outputs=outputs)
                results = result_types(call)
            except InvalidGraph:
                continue
            if all(held.size <= _MOST_ELEMENTS for held in (*results, *(s.type for s in slots))):
                fillings += 1
                small = fillings > _PLAIN_FILLINGS
                if self._fill(record, slots, attrs, results, small) or fillings == _FILLINGS:
                    return

    def _slots(self, record: Operator, mode: Mode, source: str | None) -> list[_Slot]:
        chance = self.chance
        if source:
            base = self.types[source].shape
        else:
            ranks = record.operands[0].ranks
            rank = chance.randint(ranks[0], max(ranks[0], min(ranks[-1], chance.choice((2, 4, 6)))))
            sizes = _SIZES[: chance.choice((8, 13, len(_SIZES)) if rank < 4 else (5, 10, 13))]
            base = tuple(chance.choice(sizes) for _ in range(rank))
        slots = [_Slot(record.operands[0], TensorType(mode.inputs[0] or DType.I32, base), source)]
        extra = chance.randint(0, 3) if record.has_list else 0
        for index in range(1, len(record.operands) + extra):
            operand = record.operand_at(index)
            dtype = mode.inputs[min(index, len(mode.inputs) - 1)] or chance.choice(
                (DType.I16, DType.I32)
            )
            if operand.is_shape:
                values = np.array(self._shape_values(base), np.int64)
                slots.append(_Slot(operand, TensorType(dtype, values.shape), values=values))
                continue
            if operand.single and dtype == "i32" and chance.random() < 0.2:
                # It may be a count, on which the result's shape depends.
                values = np.array([chance.randint(1, 4)], np.int32)
                slots.append(_Slot(operand, TensorType(dtype, values.shape), values=values))
                continue
            held = TensorType(dtype, self._shape(operand, base, slots[-1].type.shape))
            alike = [name for name, other in self.types.items() if other == held]
            shared = not operand.constant and alike and chance.random() < 0.5
            slots.append(_Slot(operand, held, chance.choice(alike) if shared else None))
        return slots

    def _shape(self, operand: Operand, base: Shape, previous: Shape) -> Shape:
        """Propose a shape that is likely to fit those before it."""
        chance = self.chance
        if operand.single:
            return (1,)
        if operand.constant:
            return (chance.choice((1, 1, *base[-1:] * 2, *_TABLE_LENGTHS)),)
        if len(operand.ranks) > 1:
            return tuple(
                chance.choice((1, size, chance.choice(_SIZES[:8])))
                if chance.random() < 0.3
                else size
                for size in base
            )
        near = (
            1,
            2,
            3,
            chance.choice(_SIZES[:13]),
            *base[-1:],
            *previous[:1],
            math.prod(previous[-2:]),
        )
        return tuple(
            chance.choice((*near, *base[axis : axis + 1] * 3, *previous[axis : axis + 1]))
            for axis in range(operand.ranks[0])
        )

    def _shape_values(self, base: Shape) -> list[int]:
        chance = self.chance
        match chance.randrange(6):
            case 0:  # the same elements in another shape
                sizes = [*chance.sample(base, len(base)), *[1] * chance.randint(0, 1)]
                cut = chance.randint(1, max(len(sizes), 1))
                return [math.prod(sizes[:cut]), *sizes[cut:]]
            case 1:
                return [chance.randrange(size) for size in base]
            case 2:
                return [chance.randint(1, max(size, 2)) for size in base]
            case 3:
                return [chance.randint(0, 3) for _ in range(2 * len(base))]
            case 4:
                return [chance.randint(-3, 3) for _ in range(2)]
        return [chance.choice((1, 1, 2, 3, 4, 7, 16)) for _ in range(4)]

    def _attribute(self, attribute: Attribute, mode: Mode, first: TensorType) -> Any:
        chance, rank = self.chance, len(first.shape)
        match attribute.kind:
            case "bool":
                return chance.random() < 0.4
            case "int":
                return chance.randrange(max(rank, 1))
            case "enum" if attribute.name == "acc_type" and mode.acc:
                return SPEC_NAMES[mode.acc]
            case "enum":
                return chance.choice(attribute.choices)
            case "element":
                dtype = first.dtype
                value = chance.choice(
                    (0, 1, -1, 6, dtype.min, dtype.max, chance.uniform(-100, 100))
                )
                return round_to(dtype, np.array(value)).item()
        if attribute.length is None:
            return tuple(chance.sample(range(rank), rank))
        least = chance.choice((-1, 0, 1, 1))
        return tuple(
            chance.randint(least, chance.choice((1, 3, 4))) for _ in range(attribute.length)
        )

    def _fill(
        self,
        record: Operator,
        slots: list[_Slot],
        attrs: dict[str, Any],
        results: list[TensorType],
        small: bool,
    ) -> bool:
        """Generate the new operands, and add the node if its result is defined on them."""
        chance, number = self.chance, len(self.nodes)
        names = [
            slot.name
            or f"{slot.operand.name}_{number}" + (f"_{index}" if slot.operand.is_list else "")
            for index, slot in enumerate(slots)
        ]
        outputs = tuple(f"{name}_{number}" for name in record.results)
        node = Node(record.name, tuple(names), outputs, attrs)
        types = dict(
            zip((*names, *outputs), (*(slot.type for slot in slots), *results), strict=True)
        )
        by_name = dict(zip(names, slots, strict=True))
        given = {n: self.values[n] if s.name else s.values for n, s in by_name.items()}
        values = {name: tensor for name, tensor in given.items() if tensor is not None}
        kind = chance.choice(("random", "random", "edges"))
        recipes = {
            name: Recipe(
                kind,
                (0, 1) if small and slot is not slots[0] and not slot.type.dtype.is_float else None,
                record.is_unsigned(slot.operand.name, attrs),
            )
            for name, slot in by_name.items()
            if name not in values
        }
        shapes = {name: values[name] for name, slot in by_name.items() if slot.operand.is_shape}
        inputs = tuple(name for name in by_name if name not in shapes)
        alone = Graph((node,), types, inputs, outputs, shapes)
        try:
            values |= generate(
                alone, recipes, values, np.random.default_rng(chance.getrandbits(64))
            )
            validate(alone, values)
            computed = results_of(alone, node, [values[name] for name in names])
        except (InvalidGraph, Unpredictable):
            return False
        for name, slot in by_name.items():
            if not slot.name:
                constant = slot.operand.constant or chance.random() < 0.2
                (self.constants if constant else self.inputs)[name] = values[name]
        self.nodes.append(node)
        self.types |= types
        self.values |= values | dict(zip(outputs, computed, strict=True))
        return True
