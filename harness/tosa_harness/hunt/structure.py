"""Adding control flow and variables to a random graph.

A *region* is a graph that a control-flow operator runs. Each function here starts the regions on
tensors of the outer graph, lets its caller `fill` them with nodes, and then chooses results whose
types agree as the operator demands. Operators are found by the `role` in their records.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tosa_harness.hunt.builder import GraphBuilder
from tosa_harness.hunt.space import FUZZED
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import operator_with_role
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.types import SPEC_NAMES, DType, Tensor, TensorType

Fill = Callable[[GraphBuilder], None]
"""Adds nodes to a region."""

OPS_OF_AN_EMPTY_LOOP = 3
"""The loop itself, and the two operators that test and step its counter."""
_TURNS = (0, 1, 2, 2, 3, 3, 4)
_COUNTER = TensorType(DType.I32, ())


def add_branch(builder: GraphBuilder, source: str, fill: Fill) -> None:
    """Add a branch that takes `source`, and perhaps another tensor."""
    rng, number = builder.rng, next(builder.numbers)
    arguments = _arguments(builder, source)
    first, second = builder.region(arguments), builder.region(arguments)
    fill(first)
    fill(second)
    # Each region in turn offers a result, and the other finds a tensor of that type.
    offered = _last_tensor(first), _last_tensor(second)
    pairs = [
        (offered[0], _of_same_type(second, first, offered[0])),
        (_of_same_type(first, second, offered[1]), offered[1]),
    ]
    pairs = list(dict.fromkeys(pairs))[: rng.randint(1, 2)]
    arguments = _pass_in_new_inputs(builder, [first, second])

    condition = f"condition_{number}"
    truth = np.full(rng.choice([(), (), (1,)]), rng.random() < 0.5)
    is_constant = rng.random() < builder.style.constant_share
    builder.add_tensor(condition, TensorType(DType.BOOL, truth.shape), truth, is_constant)
    record = OPERATORS[operator_with_role("branch")]
    regions = [first.graph(name for name, _ in pairs), second.graph(name for _, name in pairs)]
    outputs = tuple(f"chosen_{number}_{index}" for index in range(len(pairs)))
    attrs = dict(zip(record.attributes, rng.sample(regions, 2), strict=True))
    node = Node(record.name, (condition, *arguments), outputs, attrs)
    builder.add_node(node, [first.types[name] for name, _ in pairs])


def add_loop(builder: GraphBuilder, source: str, fill: Fill) -> None:
    """Add a loop of a few turns whose state has `source`, unless a turn breaks a REQUIRE."""
    rng, number = builder.rng, next(builder.numbers)
    body = builder.region(_arguments(builder, source))
    fill(body)
    state = _pass_in_new_inputs(builder, [body])
    # Each tensor of the state becomes the latest one of its type, which may be another's.
    by_type = {body.types[name]: name for name in (*state, *body.results)}
    next_state = [
        by_type[body.types[name]] if name == source or rng.random() < 0.5 else name
        for name in state
    ]
    # But an inner loop's counter keeps its start. From any other, that loop might never end.
    record = OPERATORS[operator_with_role("loop")]
    starts = {node.inputs[0] for _, node in body.graph(()).walk() if node.op == record.name}
    next_state = [old if old in starts else new for old, new in zip(state, next_state, strict=True)]

    counting = rng.choice(_countings(rng.choice(_TURNS)))
    counter = f"counter_{number}"
    is_constant = rng.random() < 0.5
    builder.add_tensor(counter, _COUNTER, _scalar(counting.start), is_constant)
    body.add_tensor(counter, _COUNTER, _scalar(counting.start), is_constant=False)
    # The counter goes first, so that the graph goes on from the loop's data.
    body.inputs = [counter, *state]
    test = builder.region(body.inputs)
    regions = [
        test.graph([counting.test.add_to(test, counter)]),
        body.graph([counting.step.add_to(body, counter), *next_state]),
    ]
    outputs = tuple(f"looped_{number}_{index}" for index in range(len(state) + 1))
    attrs = dict(zip(record.attributes, regions, strict=True))
    node = Node(record.name, (counter, *state), outputs, attrs)
    builder.add_node(node, [builder.types[name] for name in node.inputs])


def use_variable(builder: GraphBuilder, source: str) -> None:
    """Write `source` to a variable, and read the variable before that, or after, or both."""
    rng, tensor_type = builder.rng, builder.types[source]
    declaring = operator_with_role("declare_variable")
    fitting = [name for name, (held, _) in builder.variables.items() if held == tensor_type]
    can_declare = any(mode.acc == tensor_type.dtype for mode in builder.space.modes[declaring])
    if not fitting and can_declare and not builder.depth:
        fitting = [f"variable_{next(builder.numbers)}"]
        initial = np.asarray(np.roll(builder.values[source], 1)).copy()
        initial.flat[0] = 1  # so that it differs from `source` even where that is a splat
        attrs = {"name": fitting[0], "var_shape": tensor_type.shape, "initial_value": initial}
        builder.add_node(
            Node(declaring, (), (), attrs | {"type": SPEC_NAMES[tensor_type.dtype]}), []
        )
    if not fitting:
        return
    named = {"name": rng.choice(fitting)}
    write = Node(operator_with_role("write_variable"), (source,), (), named)
    for action in rng.choice([("write", "read"), ("read", "write"), ("read", "write", "read")]):
        if action == "write":
            builder.add_node(replace(write), [])
        else:
            result = f"read_{next(builder.numbers)}"
            read = Node(operator_with_role("read_variable"), (), (result,), named)
            builder.add_node(read, [tensor_type])


def _arguments(builder: GraphBuilder, source: str) -> list[str]:
    other = builder.rng.choice([*builder.inputs, *builder.results, source])
    return list(dict.fromkeys([other, source]))


def _last_tensor(region: GraphBuilder) -> str:
    return (region.results or region.inputs)[-1]


def _of_same_type(region: GraphBuilder, other: GraphBuilder, name: str) -> str:
    """Name a tensor of `region` with the type that `name` has in `other`: if none, a constant."""
    tensor_type = other.types[name]
    alike = [one for one in (*region.inputs, *region.results) if region.types[one] == tensor_type]
    if alike:
        return alike[-1]
    constant = f"instead_of_{name}"
    region.add_tensor(constant, tensor_type, np.ones_like(other.values[name]), is_constant=True)
    return constant


def _pass_in_new_inputs(builder: GraphBuilder, regions: Sequence[GraphBuilder]) -> list[str]:
    """Give the outer graph the inputs that its regions drew, and all regions one list of inputs."""
    owners = {name: region for region in regions for name in region.inputs}
    for name, owner in owners.items():
        for graph in (builder, *regions):
            if name not in graph.types:
                graph.add_tensor(name, owner.types[name], owner.values[name], is_constant=False)
    for region in regions:
        region.inputs = list(owners)
    return list(owners)


def _scalar(value: int) -> Tensor:
    return np.array(value, _COUNTER.dtype.numpy)


@dataclass(frozen=True)
class _WithConstant:
    """An operator applied to a loop's counter and a constant."""

    op: str
    constant: int
    result_dtype: DType

    def add_to(self, region: GraphBuilder, counter: str) -> str:
        """Add the node to a region, and return its result's name."""
        constant, result = f"{self.op}_by_{counter}", f"{self.op}_of_{counter}"
        region.add_tensor(constant, _COUNTER, _scalar(self.constant), is_constant=True)
        region.add_node(Node(self.op, (counter, constant), (result,)), [self._result_type])
        return result

    @property
    def _result_type(self) -> TensorType:
        return TensorType(self.result_dtype, ())

    def __call__(self, value: int) -> int:
        node = Node(self.op, ("a", "b"), ("c",))
        graph = Graph((node,), {"a": _COUNTER, "b": _COUNTER, "c": self._result_type}, (), ())
        return int(results_of(graph, node, [_scalar(value), _scalar(self.constant)])[0])


@dataclass(frozen=True)
class _Counting:
    """How a loop counts: it goes on while `test` of the counter holds, and applies `step`."""

    start: int
    test: _WithConstant
    step: _WithConstant

    def takes(self, turns: int) -> bool:
        """Say whether the loop ends after exactly this many turns."""
        value = self.start
        try:
            for _ in range(turns):
                if not self.test(value):
                    return False
                value = self.step(value)
            self.step(value)  # a compiler may compute one step ahead
            return not self.test(value)
        except Unpredictable:
            return False


@cache
def _countings(turns: int) -> list[_Counting]:
    """Find, among the operators of two i32 and no attribute, some ways to count these turns."""
    rng = random.Random(turns)

    def random_op(result_dtype: DType) -> _WithConstant:
        signature = ((DType.I32, DType.I32), (result_dtype,))
        ops = [
            op
            for op in FUZZED
            if not OPERATORS[op].attributes
            and OPERATORS[op].is_elementwise
            and any((mode.inputs, mode.outputs) == signature for mode in OPERATORS[op].modes)
        ]
        return _WithConstant(rng.choice(ops), rng.choice((-1, 0, 1, 1, 2)), result_dtype)

    found: list[_Counting] = []
    while len(found) < 6:
        counting = _Counting(rng.randint(0, 8), random_op(DType.BOOL), random_op(DType.I32))
        if counting.takes(turns):
            found.append(counting)
    return found
