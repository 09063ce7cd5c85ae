"""Bounds carried through a graph must hold every implementation whose ops each keep their rule."""

import numpy as np
import pytest

from tests.tosa.builder import Builder
from tosa_harness.judge.intervals import propagate_bounds
from tosa_harness.tosa.bounds import outside
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import DType, round_to, unsigned

SHAPE = (1, 6, 6)
UNARY = [
    "abs",
    "ceil",
    "cos",
    "erf",
    "exp",
    "floor",
    "log",
    "reciprocal",
    "rsqrt",
    "sigmoid",
    "sin",
    "tanh",
]
BINARY = ["add", "sub", "maximum", "minimum"]
REDUCING = ["reduce_sum", "reduce_max", "reduce_product"]


def random_graph(random, dtype):
    def data():
        values = random.normal(size=SHAPE) * random.choice([0.01, 1, 1, 8], SHAPE)
        special = [0, 1, -1, 2, DType(dtype).normal_min / 2]
        return dtype, np.where(random.random(SHAPE) < 0.2, random.choice(special, SHAPE), values)

    builder, names = Builder(a=data(), b=data()), ["a", "b"]
    add, zero = builder.add, (dtype, [0])
    steps = [
        lambda x, y: add(random.choice(UNARY), x),
        lambda x, y: add(random.choice(UNARY), x),
        lambda x, y: add(random.choice(BINARY), x, y),
        lambda x, y: add("pow", add("exp", add("sin", x)), add("cos", y)),
        lambda x, y: add("mul", x, y, ("i8", [0])),
        lambda x, y: add("sub", x, add(random.choice(REDUCING), y, axis=2)),
        lambda x, y: add("clamp", x, min_val=0, max_val=6),
        lambda x, y: add("select", add(random.choice(["greater", "equal"]), x, y), x, y),
        lambda x, y: add("cast", add("cast", x, results=["fp8e5m2"]), results=[dtype]),
        lambda x, y: add("cast", add("cast", x, results=["i8"]), results=[dtype]),
        lambda x, y: add("transpose", x, perms=(0, 2, 1)),
    ]
    if dtype != "bf16":
        steps.append(lambda x, y: add("matmul", x, y, zero, zero, results=[dtype]))
    for _ in range(4):
        names.append(steps[random.integers(len(steps))](names[-1], str(random.choice(names))))
    return builder.graph(), builder.inputs


def worst_implementation(random, flushes):
    """Give each element one of the farthest values that its op's rule allows."""

    def compute(graph, node, operands):
        evaluation = Evaluation.of(graph, node, operands)
        [bound] = list(evaluation.alternatives())[-1 if flushes else 0]
        dtype = graph.types[node.outputs[0]].dtype
        result = round_to(dtype, bound.expected)
        if bound.above is None:
            return [result]
        edge = np.where(random.random(result.shape) < 0.5, *bound.limits())
        bits = unsigned(round_to(dtype, edge))
        negated = np.where(result == 0, -result, result)
        for value in (negated, *(one.view(dtype.numpy) for one in (bits + 1, bits - 1, bits))):
            result = np.where(outside(bound, value, dtype), result, value)
        return [result]

    return compute


@pytest.mark.parametrize("dtype", ["f32", "f16", "bf16"])
def test_a_conforming_implementation_stays_within_the_propagate_bounds(dtype):
    constrained = elements = 0
    for seed in range(120):
        random = np.random.default_rng(seed)
        graph, inputs = random_graph(random, dtype)
        try:
            bounds = propagate_bounds(graph, inputs, lambda *_: None)
            with np.errstate(all="ignore"):
                runs = [execute(graph, inputs, worst_implementation(random, f)) for f in (0, 1)]
        except Unpredictable:
            continue
        for name, bound in bounds.items():
            constrained, elements = (
                constrained + bound.constrained(),
                elements + bound.expected.size,
            )
            for outputs in runs:
                wrong = outside(bound, outputs[name], graph.types[name].dtype)
                assert not wrong.any(), (seed, name, graph.ops)
    assert constrained > 0.8 * elements


def test_softmax_is_held_to_a_few_units_in_the_last_place():
    builder = Builder(x=("f32", np.random.default_rng(0).uniform(-2, 2, SHAPE)))
    powers = builder.add("exp", builder.add("sub", "x", builder.add("reduce_max", "x", axis=2)))
    scale = builder.add("reciprocal", builder.add("reduce_sum", powers, axis=2))
    name = builder.add("mul", powers, scale, ("i8", [0]))
    bound = propagate_bounds(builder.graph(), builder.inputs, lambda *_: None)[name]
    right = bound.expected.astype(np.float32)
    assert not outside(bound, right, DType.F32).any()
    assert outside(bound, right * np.float32(1 + 2.0**-17), DType.F32).all()


def test_a_result_that_may_overflow_is_still_bounded_below():
    builder = Builder(x=("f16", [65000, 32752, -65000]))
    name = builder.add("identity", builder.add("add", "x", "x"))
    bound = propagate_bounds(builder.graph(), builder.inputs, lambda *_: None)[name]
    for values, wrong in [
        ([np.inf, np.inf, -np.inf], [False] * 3),
        ([65504, 65504, -65504], [True, False, True]),
        ([0, -np.inf, np.nan], [True] * 3),
    ]:
        assert outside(bound, np.float16(values), DType.F16).tolist() == wrong


def test_a_graph_of_exact_ops_is_exact():
    builder = Builder(x=("i32", [[1, -5, 7]]))
    name = builder.add("reduce_sum", builder.add("abs", "x"), axis=1)
    bound = propagate_bounds(builder.graph(), builder.inputs, lambda *_: None)[name]
    assert (bound.above, bound.expected.tolist()) == (None, [[13]])


@pytest.mark.parametrize("name", ["FRem", "FMod"])
def test_a_remainder_may_be_any_value_between_its_operands_ends(name):
    builder = Builder(x=("f32", [1.0]))
    wave = builder.add("sin", "x")  # whose rule allows an error of 7e-4
    attrs = {"domain_name": "spirv", "operator_name": name}
    result = builder.add("custom", wave, ("f32", [np.sin(1.0)]), **attrs)
    bound = propagate_bounds(builder.graph(), builder.inputs, lambda *_: None)[result]
    assert not outside(bound, np.float32([np.sin(1.0) - 1e-4]), DType.F32).any()
