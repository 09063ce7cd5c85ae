"""One definition of an operator, validated and judged by each version of the specification."""

from dataclasses import replace

import numpy as np
import pytest

from tosa_harness import load_backend
from tosa_harness.tosa.bounds import failed_statistic, outside
from tosa_harness.tosa.draft import needs_draft, with_version
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable
from tosa_harness.tosa.extensions import within_claims
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import DType, TensorType
from tosa_harness.tosa.validate import validate

ZERO_POINTS = "f32[1] f32[1]"


def tensor_type(text):
    dtype, _, shape = text.removesuffix("]").partition("[")
    return TensorType(DType(dtype), tuple(int(size) for size in shape.split(",") if size))


def graph_of(op, signature, version="1.0", **attrs):
    """Make a graph of one node from a signature such as `i8[2] i8[2] -> i8[2]`."""
    *operands, _, result = signature.split()
    inputs = tuple(f"in{index}" for index in range(len(operands)))
    types = dict(zip((*inputs, "out"), map(tensor_type, (*operands, result)), strict=True))
    return Graph((Node(op, inputs, ("out",), attrs),), types, inputs, ("out",), version=version)


def bound_of(graph, *values):
    """Bound the result for these operands, each broadcast to its shape. The rest are zeros."""
    types = [graph.types[name] for name in graph.inputs]
    values = [*values, *[0] * (len(types) - len(values))]
    operands = [
        np.full(t.shape, v).astype(t.dtype.numpy) for t, v in zip(types, values, strict=True)
    ]
    [bound] = Evaluation.of(graph, graph.nodes[0], operands).bounds
    return bound


@pytest.mark.parametrize(
    ("op", "signature", "attrs", "found"),
    [
        ("add", "i32[2] i32[2] -> i32[2]", {}, ""),
        ("add", "i64[2] i64[2] -> i64[2]", {}, "ADD of i64"),
        ("add", "i8[2] i8[2] -> i8[2]", {}, ""),
        ("argmax", "f32[2] -> i64[]", {"axis": 0}, "ARGMAX of f32,i64"),
        ("argmin", "f32[2] -> i32[]", {"axis": 0}, "ARGMIN"),
        ("gather", "bool[1,1,1] i32[1,1] -> bool[1,1,1]", {}, ""),
        ("gather", "i8[1,1,1] i32[1,1] -> i8[1,1,1]", {}, ""),
        ("gather", "bool[1,1,1] i64[1,1] -> bool[1,1,1]", {}, "GATHER of bool,i64"),
        ("matmul", f"f32[2,1,1] f32[1,1,1] {ZERO_POINTS} -> f32[2,1,1]", {}, ""),
        ("matmul", f"f32[1,1] f32[1,1] {ZERO_POINTS} -> f32[1,1]", {}, ""),
        ("cast", "i8[2] -> i32[2]", {"input_unsigned": False}, ""),
        ("cast", "i8[2] -> i32[2]", {"input_unsigned": True}, "CAST's input_unsigned"),
        ("teleport", "i64[2] -> i64[2]", {}, ""),
    ],
)
def test_what_only_the_draft_has(op, signature, attrs, found):
    assert needs_draft(graph_of(op, signature, **attrs)) == found


def test_a_region_counts_and_takes_the_version():
    region = graph_of("abs", "i64[2] -> i64[2]")
    graph = graph_of("cond_if", "bool[] i64[2] -> i64[2]", then_graph=region, else_graph=region)
    assert needs_draft(graph) == "ABS of i64"
    validate(with_version(graph, "1.1"))


@pytest.mark.parametrize(
    ("op", "signature"),
    [
        ("add", "i64[2] i64[2] -> i64[2]"),
        ("gather", "bool[1,1,1] i32[1,1] -> bool[1,1,1]"),
        ("matmul", f"f32[2,3,4] f32[1,4,5] {ZERO_POINTS} -> f32[2,3,5]"),
        ("matmul", f"f32[3,4] f32[4,5] {ZERO_POINTS} -> f32[3,5]"),
    ],
)
def test_valid_in_the_draft_alone(op, signature):
    validate(graph_of(op, signature, "1.1"))
    with pytest.raises(InvalidGraph):
        validate(graph_of(op, signature, "1.0"))


@pytest.mark.parametrize(
    ("op", "signature", "attrs", "must_run"),
    [
        ("gather", "i8[1,1,1] i32[1,1] -> i8[1,1,1]", {}, True),
        ("arithmetic_right_shift", "i64[1] i64[1] -> i64[1]", {"round": False}, True),
        ("arithmetic_right_shift", "i64[1] i64[1] -> i64[1]", {"round": True}, False),
    ],
)
def test_what_a_float_profile_with_i64_must_run(op, signature, attrs, must_run):
    graph = graph_of(op, signature, "1.1", **attrs)
    assert within_claims(graph, ["PRO-FP", "EXT-INT64"]) == must_run
    assert within_claims(graph, ["PRO-INT", "EXT-INT64"])


@pytest.mark.parametrize(
    ("dtype", "version", "ulps"), [("bf16", "1.0", 0.5), ("bf16", "1.1", 1), ("f16", "1.1", 0.5)]
)
def test_the_error_of_a_sum(dtype, version, ulps):
    bound = bound_of(graph_of("add", f"{dtype}[] {dtype}[] -> {dtype}[]", version), 1, 0.5)
    assert bound.above == ulps * 2.0 ** -DType(dtype).fraction_bits


@pytest.mark.parametrize(
    ("a", "b", "result", "version", "units", "variance"),
    [
        ("f32", "f32", "f32", "1.0", 2 * 100, 1.6 * 100),
        ("f32", "f32", "f32", "1.1", 6 * 100, 1.6 * 100),
        ("f16", "f16", "f32", "1.1", 2 * 100, 1.6 * 100),
        ("fp8e4m3", "fp8e5m2", "f16", "1.1", 2 * 100, 1.6 * 100),
        ("fp8e4m3", "fp8e5m2", "f32", "1.1", 2 * 64 * 2**10, 1.6 * 64 * 2**20),
    ],
)
def test_the_error_of_a_dot_product(a, b, result, version, units, variance):
    signature = f"{a}[1,40,100] {b}[1,100,25] {a}[1] {b}[1] -> {result}[1,40,25]"
    bound = bound_of(graph_of("matmul", signature, version), 1, 1)
    unit = 100 * 2.0 ** -(DType(result).fraction_bits + 1)
    np.testing.assert_allclose(bound.above, units * unit)
    for share, fails in [(0.99, False), (1.01, True)]:
        actual = bound.expected + share * np.sqrt(variance) * unit
        assert bool(failed_statistic(bound, actual, test_set=1)) == fails


@pytest.mark.parametrize(("version", "is_wrong"), [("1.0", False), ("1.1", True)])
def test_the_nearest_neighbour_is_exact_in_the_draft(version, is_wrong):
    signature = "f32[1,1,1,1] shape[4] shape[2] shape[2] -> f32[1,1,1,1]"
    bound = bound_of(graph_of("resize", signature, version, mode="NEAREST_NEIGHBOR"), 1, 1)
    assert outside(bound, np.full((1, 1, 1, 1), 1.0000001, "f4"), DType.F32).all() == is_wrong


def test_a_sum_overflows_in_a_batch_that_is_broadcast():
    graph = graph_of("matmul", "i8[2,1,1,131072] i8[131072,1] i8[1] i8[1] -> i32[2,1,1,1]", "1.1")
    bound_of(graph, -127, -128)
    with pytest.raises(Unpredictable, match=r"overflows i32 at index \[1, 0, 0, 0\]"):
        bound_of(graph, np.reshape([-127, -128], (2, 1, 1, 1)), -128)


@pytest.mark.parametrize("dtype", ["fp8e4m3", "fp8e5m2"])
def test_our_kernel_blends_fp8_better_than_the_loose_rule_asks(dtype):
    signature = f"{dtype}[1,1,2,1] shape[4] shape[2] shape[2] -> {dtype}[1,1,5,1]"
    shapes = {"in1": np.array([1, 1, 4, 1]), "in2": np.array([0, 0]), "in3": np.array([0, 0])}
    graph = graph_of("resize", signature, "1.1", mode="BILINEAR")
    inputs = {"in0": np.reshape([2.0, 6.0], (1, 1, 2, 1)).astype(DType(dtype).numpy)}
    outputs = load_backend("spirv").run(replace(graph, inputs=("in0",), constants=shapes), inputs)
    assert outputs["out"].ravel().tolist() == [2, 3, 4, 5, 6]
