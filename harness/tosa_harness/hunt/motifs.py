"""The shapes of graph on which rewrites go wrong, as steps that grow a random graph.

A *motif* adds a few nodes to a `GraphBuilder`: the next link of a chain, a diamond, a branch, and
so on. It may add fewer than it meant to, where no operator fits. `Grower.grow` draws motifs from
the table `_MOTIFS`, and `Steering` weighs each choice of an operator.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tosa_harness.hunt import structure
from tosa_harness.hunt.builder import GraphBuilder
from tosa_harness.hunt.steering import Steering, fed_by, in_mode
from tosa_harness.tosa.graph import Node
from tosa_harness.tosa.lookup import operator_with_role
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.record import Operator, Role
from tosa_harness.tosa.validate import call_of
from tosa_harness.tosa.versions import DEFAULT_VERSION

OperatorFilter = Callable[[Operator], bool]

_TRIES_FOR_A_NODE = 4
_DEEPEST_NESTING = 2
_WEIGHT_OF_MOVES = 3
"""How much operators that only move elements are preferred, as most rewrites are about them."""
_MODES_AT_FULL_WEIGHT = 8
"""The draft's convolutions have hundreds of modes, which would crowd out all other operators."""


class _Choice(NamedTuple):
    """An operator in one mode, with the tensors that it is to read by their positions."""

    record: Operator
    mode: Mode
    sources: dict[int, str]


@dataclass(frozen=True)
class Grower:
    """Grows one graph or region by motifs."""

    builder: GraphBuilder
    steering: Steering

    def grow(self, op_count: int) -> None:
        """Add about `op_count` operators, counting those in regions."""
        goal = self._op_count() + op_count
        for _ in range(3 * op_count):
            if (room := goal - self._op_count()) <= 0:
                return
            if not self.builder.types:
                self.read([])
                continue
            motifs = [m for m in _MOTIFS if m.least_ops <= room and self._allows(m.role)]
            [motif] = self.builder.rng.choices(motifs, [m.weight for m in motifs])
            motif.add(self, room)

    def read(self, names: Sequence[str], wanted: OperatorFilter = lambda _: True) -> Node | None:
        """Try to add a node of a `wanted` operator that reads all these tensors."""
        choices = list(self._choices(names, wanted))
        weights = self._weights(choices)
        for _ in range(_TRIES_FOR_A_NODE if choices else 0):
            [choice] = self.builder.rng.choices(choices, weights)
            if node := self.builder.grow(*choice):
                return node
        return None

    def recent(self) -> str:
        """Choose a tensor to go on from, which is mostly the latest result."""
        builder = self.builder
        known = builder.results or builder.inputs or list(builder.types)[:1]
        return builder.rng.choice(known[-1:] if builder.rng.random() < 0.75 else known)

    def fill_region(self, op_count: int) -> structure.Fill:
        """Return a function that grows a region by at most `op_count` operators."""
        rng = self.builder.rng
        return lambda inner: replace(self, builder=inner).grow(rng.randint(1, op_count))

    def _op_count(self) -> int:
        return sum(1 for _ in self.builder.graph(()).walk())

    def _allows(self, role: Role) -> bool:
        if role == "compute":
            return True
        is_too_deep = role in ("branch", "loop") and self.builder.depth >= _DEEPEST_NESTING
        return not is_too_deep and operator_with_role(role) in self.builder.space.modes

    def _choices(self, names: Sequence[str], wanted: OperatorFilter) -> Iterator[_Choice]:
        """Yield each way to put the tensors in neighbouring operands of an operator."""
        space = self.builder.space
        types = [self.builder.types[name] for name in names]
        forms = (form for op in space.computing_ops for form in space.forms(op))
        for record, modes in (form for form in forms if wanted(form[0])):
            positions = len(record.operands) + 2 * record.has_list
            for first in range(positions - len(names) + 1 if names else 1):
                operands = [record.operand_at(first + step) for step in range(len(names))]
                if any(
                    operand.constant or len(tensor_type.shape) not in operand.ranks
                    for operand, tensor_type in zip(operands, types, strict=True)
                ):
                    continue
                sources = dict(enumerate(names, first))
                last = len(record.operands) - 1
                for mode in modes:
                    dtypes = [mode.inputs[min(position, last)] for position in sources]
                    if dtypes == [tensor_type.dtype for tensor_type in types]:
                        yield _Choice(record, mode, sources)

    def _weights(self, choices: Sequence[_Choice]) -> list[float]:
        """Prefer the modes, and the pairs of operators, that have been drawn least."""
        sources = {name: node.op for node in self.builder.nodes for name in node.outputs}
        weights, counts = [], Counter(choice.record for choice in choices)
        for record, mode, names in choices:
            op = record.name
            pairs = [fed_by(op, at, sources[name]) for at, name in names.items() if name in sources]
            weight = self.steering.weight(in_mode(op, mode))
            if pairs:  # the pair matters more than the mode, which single ops try soon enough
                weight = weight**0.25 * max(map(self.steering.weight, pairs))
            if record.version != DEFAULT_VERSION:
                weight *= min(1, _MODES_AT_FULL_WEIGHT / counts[record])
            weights.append(weight * (_WEIGHT_OF_MOVES if record.only_moves and names else 1))
        return weights


def _is_elementwise(record: Operator) -> bool:
    return record.is_elementwise


def _like(node: Node) -> OperatorFilter:
    return lambda record: record.name == node.op


def _chain(grower: Grower, _: int) -> None:
    grower.read([grower.recent()])


def _same_op_again(grower: Grower, _: int) -> None:
    """An operator reads its own kind, which a compiler may cancel or merge."""
    nodes = grower.builder.nodes
    if nodes and nodes[-1].outputs:
        grower.read(nodes[-1].outputs[:1], _like(nodes[-1]))


def _between_moves(grower: Grower, _: int) -> None:
    """An operator stands between two layout operators, which a compiler may move through it."""
    if (before := grower.read([grower.recent()], lambda record: record.only_moves)) and (
        middle := grower.read(before.outputs[:1])
    ):
        grower.read(middle.outputs[:1], _like(before))


def _two_readers(grower: Grower, _: int) -> None:
    """A tensor that is read already gets another reader, so it must outlive the first."""
    builder = grower.builder
    read = [n for node in builder.nodes for n in node.inputs if builder.types[n].dtype != "shape"]
    results = set(builder.results)
    computed = [name for name in read if name in results]
    if read:
        grower.read(
            [builder.rng.choice(computed if computed and builder.rng.random() < 0.7 else read)]
        )


def _one_value_twice(grower: Grower, _: int) -> None:
    grower.read([grower.recent()] * 2)


def _diamond(grower: Grower, _: int) -> None:
    """Two operators read one tensor, and a third reads both results."""
    top = grower.recent()
    left, right = grower.read([top]), grower.read([top], _is_elementwise)
    if left and right:
        grower.read(grower.builder.rng.sample([left.outputs[0], right.outputs[0]], 2))


def _bypass(grower: Grower, _: int) -> None:
    """An operator reads a tensor and what was made from it, as in a residual connection."""
    top = grower.recent()
    if middle := grower.read([top]):
        grower.read(grower.builder.rng.sample([top, middle.outputs[0]], 2))


def _twin(grower: Grower, _: int) -> None:
    """A node is repeated with one argument drawn anew, or with its operands in another order."""
    builder, rng = grower.builder, grower.builder.rng
    nodes = [node for node in builder.nodes if node.op in builder.space.computing_ops]
    if not nodes:
        return
    model = rng.choice(nodes)
    call = call_of(builder.graph(()), model)
    sources, attrs = dict(enumerate(model.inputs)), dict(model.attrs)
    varied = rng.randrange(len(sources) + len(attrs))
    if varied >= len(sources):
        del attrs[list(attrs)[varied - len(sources)]]
    elif varied:
        del sources[varied]
    elif len(sources) > 1 and call.operand_types[0] == call.operand_types[1]:
        sources |= {0: sources[1], 1: sources[0]}
    builder.grow(call.op, call.types, sources, attrs)


def _branch(grower: Grower, room: int) -> None:
    structure.add_branch(grower.builder, grower.recent(), grower.fill_region((room - 1) // 2))


def _loop(grower: Grower, room: int) -> None:
    body_ops = room - structure.OPS_OF_AN_EMPTY_LOOP
    structure.add_loop(grower.builder, grower.recent(), grower.fill_region(body_ops))


def _variable(grower: Grower, _: int) -> None:
    structure.use_variable(grower.builder, grower.recent())


class _Motif(NamedTuple):
    add: Callable[[Grower, int], None]
    """Adds the nodes. Its second argument is how many operators the graph still has room for."""
    least_ops: int
    weight: float
    role: Role = "compute"
    """The role of the operator without which the motif cannot be drawn."""


_MOTIFS = (
    _Motif(_chain, 1, 8),
    _Motif(_same_op_again, 1, 2),
    _Motif(_two_readers, 1, 2),
    _Motif(_one_value_twice, 1, 1),
    _Motif(_twin, 1, 2),
    _Motif(_bypass, 2, 1.5),
    _Motif(_between_moves, 3, 2),
    _Motif(_diamond, 3, 2),
    _Motif(_branch, 3, 1.5, "branch"),
    _Motif(_loop, structure.OPS_OF_AN_EMPTY_LOOP + 1, 2, "loop"),
    _Motif(_variable, 3, 1.5, "declare_variable"),
)
