"""What the suites cannot afford or cannot express: huge launches, long folds, module reuse."""

import numpy as np
import pytest

from tests.kernels.nodes import assert_right, one_node
from tosa_backends.kernels.shipped import TEMPLATES, shipped_launch
from tosa_harness import Refused, Unsupported, load_backend
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.types import DType

CONVOLUTION = {"pad": (0, 0, 0, 0), "stride": (1, 1), "dilation": (1, 1), "acc_type": "INT32"}


@pytest.fixture(scope="module", params=["spirv", "inexact", "wgsl", "vulkan"])
def backend(request):
    if request.param == "inexact":
        return load_backend("spirv", inexact=True)
    return load_backend(request.param)


@pytest.fixture(scope="module", params=["wgsl", "vulkan"])
def driver(request):
    return load_backend(request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def program_of(graph, inputs):
    return shipped_launch(graph, graph.nodes[0], list(inputs.values())).program


def test_every_operator_that_computes_has_a_template():
    without = set(OPERATORS) - {path.stem for path in (TEMPLATES / "operators").iterdir()}
    assert without == {
        *("cond_if", "while_loop", "variable", "variable_read", "variable_write", "custom")
    }


@pytest.mark.parametrize(
    "op", ["exp", "log", "tanh", "sigmoid", "erf", "sin", "cos", "reciprocal", "rsqrt"]
)
def test_a_function_meets_its_bound_over_all_f32_exponents(backend, rng, op):
    anywhere = rng.integers(0, 2**32, 30_000, np.uint32).view(np.float32)
    nearby = [rng.uniform(-limit, limit, 10_000).astype(np.float32) for limit in (1, 5, 90)]
    special = np.float32([0, -0.0, np.inf, -np.inf, 1e-45, -1e-45])
    assert_right(backend, *one_node(op, [("f32", np.concatenate([anywhere, *nearby, special]))]))


@pytest.mark.parametrize("dtype", ["fp8e4m3", "fp8e5m2"])
def test_every_bf16_rounds_to_fp8(backend, dtype):
    values = np.arange(2**16, dtype=np.uint16).view(DType.BF16.numpy)
    assert_right(backend, *one_node("cast", [("bf16", values)], [dtype]))


def test_i32_rounds_to_bf16_once(backend):
    graph, inputs = one_node("cast", [("i32", [2**30 + 2**22 + 1, -(2**30) - 2**22 - 1])], ["bf16"])
    assert backend.run(graph, inputs)["out0"].tolist() == [2**30 + 2**23, -(2**30) - 2**23]


def test_the_largest_product_rounds_without_overflow(backend):
    lowest = ("i32", [-(2**31)])
    assert backend.run(*one_node("mul", [lowest, lowest, ("i8", [63])]))["out0"].item() == 1


def test_resize_keeps_the_shares_of_tiny_samples(backend):
    samples = np.array([2.0, -1.5, 3, 1.25]).reshape(1, 2, 2, 1) * 2.0**-126
    shapes = [("shape", [8, 1, 8, 1]), ("shape", [0, 0]), ("shape", [0, 0])]
    assert_right(backend, *one_node("resize", [("f32", samples), *shapes], mode="BILINEAR"))


def test_a_partial_product_does_not_overflow(backend):
    values = [[1e30, 1e30, 1e-30, 1e-30], [1e-30, 1e-30, -1e30, 1e30]]
    graph, inputs = one_node("reduce_product", [("f32", values)], axis=1)
    assert backend.run(graph, inputs)["out0"].ravel() == pytest.approx([1, -1])


def test_a_mean_is_finite_though_its_sum_is_not(backend):
    operands = [("f32", np.full((1, 2, 2, 1), 2.0**127)), ("f32", [0]), ("f32", [0])]
    attrs = {"kernel": (2, 2), "stride": (1, 1), "pad": (0, 0, 0, 0), "acc_type": "FP32"}
    assert backend.run(*one_node("avg_pool2d", operands, **attrs))["out0"].item() == 2.0**127


def test_a_mean_is_divided_to_the_nearest_float(backend, rng):
    values = np.zeros((1, 1, 7, 500), np.float32)
    values[0, 0, 0] = rng.normal(size=500)
    attrs = {"kernel": (1, 7), "stride": (1, 1), "pad": (0, 0, 0, 0), "acc_type": "FP32"}
    case = one_node("avg_pool2d", [("f32", values), ("f32", [0]), ("f32", [0])], **attrs)
    assert backend.run(*case)["out0"].ravel().tolist() == (values[0, 0, 0] / 7).tolist()


def test_a_launch_beyond_65535_workgroups_is_split(driver, rng):
    column, row = rng.integers(-128, 128, (2053, 1)), rng.integers(-128, 128, (1, 2049))
    graph, inputs = one_node("bitwise_xor", [("i8", column), ("i8", row)])
    assert max(dispatch.groups[0] for dispatch in program_of(graph, inputs).dispatches) <= 65_535
    assert_right(driver, graph, inputs)


def test_a_long_reduction_hands_its_state_on(driver, rng):
    values = rng.permutation(140_000).reshape(2, -1)
    values[0, 3] = values[0, -1] = values[1, -1] = 200_000
    graph, inputs = one_node("argmax", [("f32", values)], axis=1)
    assert len(program_of(graph, inputs).dispatches) > 4
    assert driver.run(graph, inputs)["out0"].tolist() == [3, 69_999]


@pytest.mark.parametrize("shape", [(2, 1, 2, 40_000), (2, 150, 150, 3)])
def test_a_long_convolution_is_cut_on_either_loop(driver, rng, shape):
    values, weights = rng.integers(-100, 100, (2, *shape))
    operands = [("i8", values), ("i8", weights), ("i32", [5, -9]), ("i8", [3]), ("i8", [-2])]
    assert_right(driver, *one_node("conv2d", operands, **CONVOLUTION))


def test_one_set_of_modules_serves_every_shape_and_shift():
    def modules(first, second, shift):
        operands = [("i32", np.ones(first)), ("i32", np.ones(second)), ("i8", [shift])]
        return {dispatch.shader for dispatch in program_of(*one_node("mul", operands)).dispatches}

    assert modules((3, 1), (1, 5), 1) == modules((2, 1, 4, 1, 3, 1, 2), (1, 3, 4, 2, 1, 1, 2), 40)
    assert modules((), (), 7) == modules((65, 3), (65, 3), 63)


@pytest.mark.parametrize(
    ("op", "operands", "attrs"),
    [
        ("clamp", [("i32", [-70_000, 5, 70_000])], {"min_val": -40_000, "max_val": 9}),
        ("maximum", [("i8", [-5, 7]), ("i8", [3, -9])], {}),
        ("equal", [("i16", [-5, 7]), ("i16", [-5, -9])], {}),
        ("reduce_product", [("i32", [[-5, 7], [3, 4]])], {"axis": 0}),
    ],
)
def test_types_beyond_the_profiles(backend, op, operands, attrs):
    results = ["bool" if op == "equal" else operands[0][0]]
    assert_right(backend, *one_node(op, operands, results, beyond_profiles=True, **attrs))


def test_an_invalid_graph_is_refused(backend):
    graph, inputs = one_node("reduce_sum", [("i32", [[1, 2]])], axis=0)
    graph.nodes[0].attrs["axis"] = 2
    with pytest.raises(Refused, match="axis 2"):
        backend.run(graph, inputs)


def test_only_a_shift_makes_i32_mul_need_a_pass():
    unprepared = load_backend("wgsl", passes=[])
    assert_right(unprepared, *one_node("mul", [("i32", [7, -3]), ("i32", [5]), ("i8", [0])]))
    shifted = one_node("mul", [("i32", [7, -3]), ("i32", [5, 3]), ("i8", [1])])
    with pytest.raises(Unsupported, match="emulate-wide-integers"):
        unprepared.run(*shifted)
    code = unprepared.code(*shifted)
    assert list(code) == ["kernel", "spirv"]
    assert "i64(a) * i64(b)" in code["kernel"]
