"""Random valid graphs with their data, for `fuzz`, drawn from the operator records alone.

An operator's record (see `tosa/record.py`) lists its operands, attributes and type modes, and has
its ERROR_IF checks. Shapes and attributes are proposed at random by their kinds, until the record
accepts a proposal. Data is then generated until the oracle finds the result defined, which means
that no REQUIRE is broken. So a new operator is fuzzed as soon as it has a record.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tosa_harness.case import BadInput, Case, Trial
from tosa_harness.data import Recipe, generate
from tosa_harness.tosa.arguments import Attribute, Operand
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import SPEC_NAMES, DType, Shape, Tensor, TensorType, round_to
from tosa_harness.tosa.validate import make_call, result_types, validate

FUZZED = tuple(
    name for name, op in OPERATORS.items() if op.operands and op.results and op.modes[0].outputs[0]
)
"""The operators that compute results from operands."""

_SIZES = (1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 16, 17, 31, 32, 33, 64, 65, 129)
"""The sizes of dimensions. A prefix of this list gives small tensors."""
_TABLE_LENGTHS = (256, 513)
"""The lengths of lookup tables, which a constant operand may be."""
_MOST_ELEMENTS = 20_000
_PROPOSALS = 1500
"""How often shapes and attributes are proposed for one node, before it is given up."""
_DATA_TRIES = 12
"""How many valid proposals get data, before the node is given up."""
_PLAIN_DATA_TRIES = 8
"""After this many tries have broken a REQUIRE, integer operands but the first are only 0 or 1."""


@dataclass(frozen=True, kw_only=True)
class RandomCase(Case):
    """A case whose graph is drawn at random. The same `name` and `seed` give the same graph."""

    seed: int
    ops: tuple[str, ...] = FUZZED
    dtypes: tuple[str, ...] = tuple(DType)
    most_ops: int = 6

    def trial(self, seed: int) -> Trial:
        rng = random.Random(f"{self.seed} {self.name}")
        count = 1 if rng.random() < 0.5 else rng.randint(1, self.most_ops)
        return random_trial(rng, count, self.ops, self.dtypes)


def usable_modes(ops: Sequence[str], dtypes: Sequence[str]) -> dict[str, list[Mode]]:
    """List, by operator, the type modes whose first operand and results have allowed types."""
    allowed = {*dtypes, None, "shape"}
    found = {
        op: [mode for mode in OPERATORS[op].modes if {mode.inputs[0], *mode.outputs} <= allowed]
        for op in ops
    }
    return {op: modes for op, modes in found.items() if modes}


def random_trial(
    rng: random.Random,
    count: int,
    ops: Sequence[str] = FUZZED,
    dtypes: Sequence[str] = tuple(DType),
) -> Trial:
    """Draw a graph of up to `count` ops, each fed by an earlier one, and inputs that suit it."""
    builder, modes = _GraphBuilder(rng), usable_modes(ops, dtypes)
    for _ in range(20 * count):
        if len(builder.nodes) == count:
            break
        results = [name for node in builder.nodes for name in node.outputs]
        source = rng.choice(results[-1:] if rng.random() < 0.7 else results) if results else None
        dtype = builder.types[source].dtype if source else None
        fitting = [op for op in modes if not dtype or any(m.inputs[0] == dtype for m in modes[op])]
        if fitting:
            op = rng.choice(fitting)
            mode = rng.choice([m for m in modes[op] if not dtype or m.inputs[0] == dtype])
            builder.grow(OPERATORS[op], mode, source)
    if not builder.nodes:
        raise BadInput(f"no valid use of {', '.join(modes)} could be drawn")
    read = {name for node in builder.nodes for name in node.inputs}
    outputs = tuple(name for node in builder.nodes for name in node.outputs if name not in read)
    graph = Graph(
        tuple(builder.nodes), builder.types, tuple(builder.inputs), outputs, builder.constants
    )
    return Trial(graph, builder.inputs, must_constrain=False)


@dataclass(frozen=True)
class _ProposedOperand:
    """One operand of a proposed node.

    With a `name`, it is a tensor that the graph has already. With `values`, it is a new constant on
    which the result's shape depends. With neither, its data is still to be generated.
    """

    operand: Operand
    type: TensorType
    name: str | None = None
    values: Tensor | None = None


@dataclass
class _GraphBuilder:
    """A graph under construction. `values` holds the oracle's value of every tensor so far."""

    rng: random.Random
    nodes: list[Node] = field(default_factory=list)
    types: dict[str, TensorType] = field(default_factory=dict)
    values: dict[str, Tensor] = field(default_factory=dict)
    inputs: dict[str, Tensor] = field(default_factory=dict)
    constants: dict[str, Tensor] = field(default_factory=dict)

    def grow(self, record: Operator, mode: Mode, source: str | None) -> None:
        """Try to add a node of this operator, whose first operand is `source` if that is given."""
        if source and len(self.types[source].shape) not in record.operands[0].ranks:
            return
        data_tries = 0
        for _ in range(_PROPOSALS):
            slots = self._propose_operands(record, mode, source)
            first = slots[0].type
            attrs = {n: self._attribute(a, mode, first) for n, a in record.attributes.items()}
            try:
                operands = [s.type.placeholder() if s.values is None else s.values for s in slots]
                outputs = [dtype for dtype in mode.outputs if dtype]
                call = make_call(record, [s.type for s in slots], operands, attrs, outputs=outputs)
                results = result_types(call)
            except InvalidGraph:
                continue
            if all(
                tensor_type.size <= _MOST_ELEMENTS
                for tensor_type in (*results, *(s.type for s in slots))
            ):
                data_tries += 1
                only_0_or_1 = data_tries > _PLAIN_DATA_TRIES
                if (
                    self._fill(record, slots, attrs, results, only_0_or_1)
                    or data_tries == _DATA_TRIES
                ):
                    return

    def _propose_operands(
        self, record: Operator, mode: Mode, source: str | None
    ) -> list[_ProposedOperand]:
        rng = self.rng
        if source:
            base = self.types[source].shape
        else:
            ranks = record.operands[0].ranks
            rank = rng.randint(ranks[0], max(ranks[0], min(ranks[-1], rng.choice((2, 4, 6)))))
            sizes = _SIZES[: rng.choice((8, 13, len(_SIZES)) if rank < 4 else (5, 10, 13))]
            base = tuple(rng.choice(sizes) for _ in range(rank))
        slots = [
            _ProposedOperand(
                record.operands[0], TensorType(mode.inputs[0] or DType.I32, base), source
            )
        ]
        extra = rng.randint(0, 3) if record.has_list else 0
        for index in range(1, len(record.operands) + extra):
            operand = record.operand_at(index)
            dtype = mode.inputs[min(index, len(mode.inputs) - 1)] or rng.choice(
                (DType.I16, DType.I32)
            )
            if operand.is_shape:
                values = np.array(self._shape_values(base), np.int64)
                slots.append(
                    _ProposedOperand(operand, TensorType(dtype, values.shape), values=values)
                )
                continue
            if operand.single and dtype == "i32" and rng.random() < 0.2:
                # A single integer may be a count on which the result's shape depends.
                values = np.array([rng.randint(1, 4)], np.int32)
                slots.append(
                    _ProposedOperand(operand, TensorType(dtype, values.shape), values=values)
                )
                continue
            tensor_type = TensorType(dtype, self._shape(operand, base, slots[-1].type.shape))
            alike = [name for name, other in self.types.items() if other == tensor_type]
            shared = not operand.constant and alike and rng.random() < 0.5
            slots.append(
                _ProposedOperand(operand, tensor_type, rng.choice(alike) if shared else None)
            )
        return slots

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

    def _attribute(self, attribute: Attribute, mode: Mode, first: TensorType) -> Any:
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

    def _fill(
        self,
        record: Operator,
        slots: list[_ProposedOperand],
        attrs: dict[str, Any],
        results: list[TensorType],
        only_0_or_1: bool,
    ) -> bool:
        """Generate the new operands, and add the node if its result is defined. Say if it was."""
        rng, number = self.rng, len(self.nodes)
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
        kind = rng.choice(("random", "random", "edges"))
        recipes = {
            name: Recipe(
                kind,
                (0, 1)
                if only_0_or_1 and slot is not slots[0] and not slot.type.dtype.is_float
                else None,
                record.is_unsigned(slot.operand.name, attrs),
            )
            for name, slot in by_name.items()
            if name not in values
        }
        shapes = {name: values[name] for name, slot in by_name.items() if slot.operand.is_shape}
        inputs = tuple(name for name in by_name if name not in shapes)
        alone = Graph((node,), types, inputs, outputs, shapes)
        try:
            values |= generate(alone, recipes, values, np.random.default_rng(rng.getrandbits(64)))
            validate(alone, values)
            computed = results_of(alone, node, [values[name] for name in names])
        except (InvalidGraph, Unpredictable):
            return False
        for name, slot in by_name.items():
            if not slot.name:
                constant = slot.operand.constant or rng.random() < 0.2
                (self.constants if constant else self.inputs)[name] = values[name]
        self.nodes.append(node)
        self.types |= types
        self.values |= values | dict(zip(outputs, computed, strict=True))
        return True
