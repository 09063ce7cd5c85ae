"""A random graph under construction, with the value of every tensor, for the fuzzer.

A node is added only if its operator's record accepts it, and if the *oracle*, our own numpy version
of the operator, finds its result defined: no REQUIRE of the specification is broken. So the graph
is valid and has one right answer after every step. `motifs.py` decides which nodes to add.
"""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np

from tosa_harness.data import Recipe, generate
from tosa_harness.hunt.proposals import ProposedOperand, Proposer, example_attributes, following
from tosa_harness.hunt.space import Space
from tosa_harness.tosa.arguments import Operand
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable
from tosa_harness.tosa.execute import array_walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_of
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import Tensor, TensorType
from tosa_harness.tosa.validate import make_call, result_types, validate

_PROPOSALS = 1500
"""How often shapes and attributes are proposed for one node, before it is given up."""
_PROPOSALS_BESIDE_THE_FIRST = 60
"""The same where an operand other than the first is given, which often fits no proposal."""
_DATA_TRIES = 12
"""How many valid proposals get data, before the node is given up."""
_PLAIN_DATA_TRIES = 8
"""After this many tries have broken a REQUIRE, integer operands but the first are only 0 or 1."""


@dataclass(frozen=True)
class Style:
    """How one graph's new tensors are drawn. Graphs of different styles meet different rewrites."""

    constant_share: float = 0.2
    kinds: tuple[str, ...] = ("random", "random", "edges")
    """The kinds of data to choose from, once for each node."""
    splats: tuple[str, ...] = ()
    """Kinds of data that are one value throughout, which some constants then have."""
    sizes: tuple[int, ...] = ()
    """If given, the sizes of the first input's axes. Equal sizes let more operators be paired."""


@dataclass(frozen=True)
class _Proposal:
    """A node that its record accepts, still without data."""

    operands: Sequence[ProposedOperand]
    attrs: Mapping[str, Any]
    results: Sequence[TensorType]


@dataclass
class GraphBuilder:
    """Collects the nodes of a graph, or of one region of a control-flow operator."""

    rng: random.Random
    space: Space
    style: Style = field(default_factory=Style)
    numbers: Iterator[int] = field(default_factory=count)
    """Numbers the nodes, for their tensors' names. Regions share it with their graph."""
    depth: int = 0
    """How many regions lie around this one."""
    nodes: list[Node] = field(default_factory=list)
    types: dict[str, TensorType] = field(default_factory=dict)
    values: dict[str, Tensor] = field(default_factory=dict)
    """The oracle's value of every tensor so far."""
    inputs: list[str] = field(default_factory=list)
    constants: dict[str, Tensor] = field(default_factory=dict)
    variables: dict[str, tuple[TensorType, Tensor | None]] = field(default_factory=dict)
    """The type and the present value of each TOSA variable."""

    @property
    def results(self) -> list[str]:
        """The tensors that nodes have computed, in order."""
        return [name for node in self.nodes for name in node.outputs]

    @property
    def unread_results(self) -> list[str]:
        read = {name for node in self.nodes for name in node.inputs}
        return [name for name in self.results if name not in read]

    def graph(self, outputs: Iterable[str]) -> Graph:
        return Graph(
            tuple(self.nodes),
            self.types,
            tuple(self.inputs),
            tuple(outputs),
            self.constants,
            version=self.space.version,
        )

    def region(self, arguments: Sequence[str]) -> "GraphBuilder":
        """Start a region that takes these tensors, under the same names."""
        inner = GraphBuilder(self.rng, self.space, self.style, self.numbers, self.depth + 1)
        inner.variables = dict(self.variables)
        for name in arguments:
            inner.add_tensor(name, self.types[name], self.values[name], is_constant=False)
        return inner

    def add_tensor(
        self, name: str, tensor_type: TensorType, values: Tensor, is_constant: bool
    ) -> None:
        """Add an input or a constant. One of a type that the target cannot take is a constant."""
        self.types[name], self.values[name] = tensor_type, values
        if is_constant or not (self.depth or self.space.takes(tensor_type.dtype)):
            self.constants[name] = values
        else:
            self.inputs.append(name)

    def add_node(self, node: Node, results: Sequence[TensorType]) -> bool:
        """Add a finished node of control flow or of a variable, if it is defined. Say if it was."""
        types = self.types | dict(zip(node.outputs, results, strict=True))
        walker = replace(array_walker(results_of), variables=dict(self.variables))
        operands = [self.values[name] for name in node.inputs]
        try:
            computed = walker.step(replace(self.graph(()), types=types), node, operands)
        except Unpredictable:
            return False
        self.nodes.append(node)
        self.types |= types
        self.values.update(zip(node.outputs, computed, strict=True))
        self.variables = walker.variables
        return True

    def grow(
        self,
        record: Operator,
        mode: Mode,
        sources: Mapping[int, str],
        attrs: Mapping[str, Any] | None = None,
    ) -> Node | None:
        """Try to add a node of this operator. `sources` gives some operands, by position.

        `attrs` gives some attributes. All else is drawn.
        """
        for index, name in sources.items():
            if len(self.types[name].shape) not in record.operand_at(index).ranks:
                return None
        proposals = self._valid_proposals(record, mode, sources, attrs or {})
        for tries, proposal in enumerate(proposals, start=1):
            node = self._fill(record, proposal, only_0_or_1=tries > _PLAIN_DATA_TRIES)
            if node or tries == _DATA_TRIES:
                return node
        return None

    def _valid_proposals(
        self, record: Operator, mode: Mode, sources: Mapping[int, str], given: Mapping[str, Any]
    ) -> Iterator[_Proposal]:
        proposer = Proposer(self.rng, self.types, self.style.sizes)
        outputs = [dtype for dtype in mode.outputs if dtype]
        for _ in range(_PROPOSALS_BESIDE_THE_FIRST if any(sources) else _PROPOSALS):
            slots = proposer.operands(record, mode, sources)
            example = proposer.example(record, mode, slots)
            slots = following(example, slots) if example else slots
            types = [slot.type for slot in slots]
            attrs = {n: proposer.attribute(a, mode, types[0]) for n, a in record.attributes.items()}
            attrs.update(
                {**(example_attributes(example) if example else {}), **given, **record.when}
            )
            if record_of(record.name, attrs, record.version) is not record:
                continue  # the attributes choose another form of the operator
            try:
                operands = [s.type.placeholder() if s.values is None else s.values for s in slots]
                results = result_types(make_call(record, types, operands, attrs, outputs=outputs))
            except InvalidGraph:
                continue
            must_be_new = (s for s in slots if s.operand.name in self.space.constant_operands)
            if all(map(self.space.holds, (*results, *types))) and not any(
                slot.name and slot.name not in self.constants for slot in must_be_new
            ):
                yield _Proposal(slots, attrs, results)

    def _fill(self, record: Operator, proposal: _Proposal, only_0_or_1: bool) -> Node | None:
        """Generate the new operands, and add the node if its result is defined."""
        slots, number = proposal.operands, next(self.numbers)
        names = [
            slot.name
            or f"{slot.operand.name}_{number}" + (f"_{index}" if slot.operand.is_list else "")
            for index, slot in enumerate(slots)
        ]
        outputs = tuple(f"{name}_{number}" for name in record.results)
        node = Node(record.name, tuple(names), outputs, proposal.attrs)
        by_name = dict(zip(names, slots, strict=True))
        types = {name: slot.type for name, slot in by_name.items()}
        types |= zip(outputs, proposal.results, strict=True)

        given = {n: self.values[n] if s.name else s.values for n, s in by_name.items()}
        values = {name: tensor for name, tensor in given.items() if tensor is not None}
        kind = self.rng.choice(self.style.kinds)
        splats = self._splat_kinds({n: s.operand for n, s in by_name.items() if n not in values})
        recipes = {
            name: Recipe(
                splats.get(name, kind),
                (0, 1)
                if only_0_or_1 and name != names[0] and slot.type.dtype.kind in ("bool", "integer")
                else None,
                record.is_unsigned(slot.operand.name, node.attrs),
            )
            for name, slot in by_name.items()
            if name not in values
        }

        shapes = {
            name: values[name] for name, slot in by_name.items() if slot.operand.stays_constant
        }
        inputs = tuple(name for name in by_name if name not in shapes)
        alone = Graph((node,), types, inputs, outputs, shapes, version=record.version)
        try:
            data_rng = np.random.default_rng(self.rng.getrandbits(64))
            values |= generate(alone, recipes, values, data_rng)
            validate(alone, values)
            computed = results_of(alone, node, [values[name] for name in names])
        except (InvalidGraph, Unpredictable):
            return None

        for name, slot in by_name.items():
            if not slot.name:
                self.add_tensor(
                    name, slot.type, values[name], self._is_constant(slot.operand) or name in splats
                )
        self.nodes.append(node)
        self.types |= types
        self.values.update(zip(outputs, computed, strict=True))
        return node

    def _is_constant(self, operand: Operand) -> bool:
        must_be = operand.constant or operand.name in self.space.constant_operands
        return must_be or self.rng.random() < self.style.constant_share

    def _splat_kinds(self, operands: Mapping[str, Operand]) -> dict[str, str]:
        """Choose the new operands that are to be constant splats, and the kind of data of each."""
        style = self.style
        return {
            name: self.rng.choice(style.splats)
            for name, operand in operands.items()
            if style.splats
            and not operand.constant
            and self.rng.random() < style.constant_share / 2
        }
