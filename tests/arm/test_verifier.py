"""Our diff beside Arm's verifier, on outputs just inside and just outside each kind of bound."""

import numpy as np
import pytest

from tests.arm.verifier import Verdicts
from tests.kernels.nodes import one_node
from tosa_harness.tosa.types import DType

FLOATS = ["f32", "f16", "bf16"]
BOTH, NEITHER, ONLY_ARM, ONLY_WE = (True, True), (False, False), (False, True), (True, False)
X = [0.37, 1.0, 2.9, 7.3]
Y = [-1.21, 0.003, 2.5, 0.7]


def noise(dtype, *shape):
    return dtype, np.random.default_rng(len(shape) + sum(shape)).uniform(-1, 1, shape)


def zeros(dtype):
    return [(dtype, [0])] * 2


def conv(op, dtype, acc_type, weight, local_bound, out=None):
    spatial = len(weight) - 2
    attrs = {"stride": (2,) * spatial, "acc_type": acc_type, "local_bound": local_bound}
    if op == "transpose_conv2d":
        attrs["out_pad"] = (0, 1, -1, 0)
    else:
        attrs |= {"pad": (1, 1) * spatial, "dilation": (1,) * spatial}
    input, bias = noise(dtype, 1, *[5] * spatial, 2), noise(out or dtype, 4)
    return one_node(op, [input, noise(dtype, *weight), bias, *zeros(dtype)], **attrs)


def rescale(output, output_zp, output_unsigned):
    return one_node(
        "rescale",
        [
            ("i16", [15, -25, 32767, 10005]),
            *[("i32", [1717986918]), ("i8", [34 + 3 * (output == "i8")]), ("i16", [0])],
            (output, [output_zp]),
        ],
        scale32=True,
        rounding_mode="INEXACT_ROUND",
        per_channel=False,
        input_unsigned=False,
        output_unsigned=output_unsigned,
    )


def graphs():
    for dtype in FLOATS:
        x, y = (dtype, X), (dtype, Y)
        for op in ("exp", "log", "sin", "cos", "tanh", "sigmoid", "erf", "rsqrt", "reciprocal"):
            yield f"{op} {dtype}", one_node(op, [x])
        for op in ("ceil", "floor", "abs"):
            yield f"{op} {dtype}", one_node(op, [y])
        for op in ("add", "sub", "pow", "maximum"):
            yield f"{op} {dtype}", one_node(op, [x, y])
        yield f"mul {dtype}", one_node("mul", [x, y, ("i8", [0])])
        yield f"reduce_product {dtype}", one_node("reduce_product", [noise(dtype, 5, 4)], axis=0)
        yield f"reduce_sum {dtype}", one_node("reduce_sum", [noise(dtype, 9, 4)], axis=0)
        scaling = [("shape", values) for values in ([4, 2, 3, 1], [-1, 0], [1, 0])]
        for mode in ("BILINEAR", "NEAREST_NEIGHBOR"):
            image = noise(dtype, 1, 2, 2, 1)
            yield f"resize {dtype} {mode}", one_node("resize", [image, *scaling], mode=mode)
        yield f"cast i32 {dtype}", one_node("cast", [("i32", [2049, -259, 7, 60001])], [dtype])
    for dtype in ("f16", "bf16", "fp8e4m3", "fp8e5m2"):
        yield f"cast f32 {dtype}", one_node("cast", [("f32", [0.37, -1.21, 1, -300.1])], [dtype])
    for dtype, out in [("f32", "f32"), ("f16", "f16"), ("bf16", "f32"), ("fp8e4m3", "f16")]:
        operands = [noise(dtype, 1, 2, 9), noise(dtype, 1, 9, 3), *zeros(dtype)]
        yield f"matmul {dtype}", one_node("matmul", operands, [out])
    for dtype, acc_type in [("f32", "FP32"), ("f16", "FP32"), ("fp8e5m2", "FP16")]:
        window = {"kernel": (3, 3), "stride": (1, 1), "pad": (1, 0, 2, 0), "acc_type": acc_type}
        operands = [noise(dtype, 1, 3, 3, 1), *zeros(dtype)]
        yield f"avg_pool2d {dtype}", one_node("avg_pool2d", operands, **window)
    for local in (True, False):
        yield f"conv2d f32 {local}", conv("conv2d", "f32", "FP32", (4, 3, 3, 2), local)
        yield f"conv2d fp8 {local}", conv("conv2d", "fp8e4m3", "FP16", (4, 3, 3, 2), local, "f16")
        yield f"conv3d bf16 {local}", conv("conv3d", "bf16", "FP32", (4, 3, 3, 3, 2), local)
        yield f"depthwise f16 {local}", conv("depthwise_conv2d", "f16", "FP32", (3, 3, 2, 2), local)
        yield f"transposed {local}", conv("transpose_conv2d", "f32", "FP32", (4, 3, 3, 2), local)
        planes = [noise("f32", 1, 4, 8), ("f32", -noise("f32", 1, 8, 4)[1].mT)]
        yield f"fft2d {local}", one_node("fft2d", planes, inverse=local, local_bound=local)
        yield f"rfft2d {local}", one_node("rfft2d", planes[:1], local_bound=local)
    yield "rescale i32", rescale("i32", 0, False)
    yield "rescale i8", rescale("i8", -7, False)
    yield "rescale u8", rescale("i8", 100, True)
    yield "add i32", one_node("add", [("i32", [1, 2, 3, 4])] * 2)


GRAPHS = dict(graphs())


@pytest.mark.parametrize("name", GRAPHS)
def test_the_verdicts_change_at_the_same_values(name, tmp_path):
    verdicts = Verdicts(tmp_path, *GRAPHS[name])
    found = {
        (index, float(value)): pair
        for index in (0, 1, verdicts.right.size - 1)
        for value, pair in verdicts.around_limits(index)
    }
    assert {place: pair for place, pair in found.items() if pair not in (BOTH, NEITHER)} == {}
    assert set(found.values()) == {BOTH, NEITHER}


# Arm's verifier ignores the sign of a zero, the operators' tables of special values and the order
# of CAST's steps, and knows nothing of flushed operands. The rules are in
# docs/design/checking-the-oracle.md.
TINY = 2.0**-130
SPECIAL = {
    "a subnormal kept": ("negate", [[TINY], [0], [0]], -TINY, BOTH),
    "a subnormal flushed": ("negate", [[TINY], [0], [0]], -0.0, BOTH),
    "another subnormal": ("negate", [[TINY], [0], [0]], -2 * TINY, NEITHER),
    "a subnormal flushed to the other zero": ("negate", [[TINY], [0], [0]], 0.0, ONLY_ARM),
    "the smallest normal flushed": ("abs", [[2.0**-126]], 0.0, NEITHER),
    "the other zero, where its sign is exact": ("abs", [[-0.0]], -0.0, ONLY_ARM),
    "the other zero, by the operator's table": ("tanh", [[-0.0]], 0.0, ONLY_ARM),
    "the other zero of a comparison": ("maximum", [[0.0], [-1.0]], -0.0, BOTH),
    "the other zero of a sum": ("add", [[1.0], [-1.0]], -0.0, BOTH),
    "a result flushed": ("add", [[2.0**-125], [-1.5 * 2.0**-126]], 0.0, BOTH),
    "an operand flushed": ("reciprocal", [[2.0**-127]], np.inf, ONLY_WE),
    "another NaN": ("abs", [[np.nan]], -np.nan, BOTH),
    "a number for a NaN": ("log", [[-1.0]], 0.0, NEITHER),
    "a NaN for a number": ("exp", [[1.0]], np.nan, NEITHER),
    "an overflow": ("exp", [[100.0]], np.inf, BOTH),
    "saturation for an overflow": ("exp", [[100.0]], DType.F32.max, NEITHER),
    "near the table's value": ("exp", [[0.0]], 1 + 2.0**-23, ONLY_ARM),
}


@pytest.mark.parametrize("name", SPECIAL)
def test_special_values(name, tmp_path):
    op, operands, actual, wanted = SPECIAL[name]
    verdicts = Verdicts(tmp_path, *one_node(op, [("f32", values) for values in operands]))
    assert verdicts.with_element(0, actual) == wanted


@pytest.mark.parametrize(
    ("source", "dtype", "actual", "wanted"),
    [
        (65519, "f16", 65504, BOTH),
        (65519, "f16", np.inf, ONLY_ARM),
        (65520, "f16", np.inf, BOTH),
        (65535, "f16", 65504, BOTH),
        (65536, "f16", 65504, ONLY_ARM),
        (464, "fp8e4m3", np.nan, ONLY_ARM),
        (465, "fp8e4m3", np.nan, BOTH),
        (480, "fp8e4m3", 448, ONLY_ARM),
        (-1e-9, "f16", 0.0, ONLY_ARM),
        (2.0**-14, "f16", 0.0, ONLY_ARM),
        (2.0**-8, "fp8e4m3", 0.0, NEITHER),
    ],
)
def test_the_ends_of_a_cast(source, dtype, actual, wanted, tmp_path):
    verdicts = Verdicts(tmp_path, *one_node("cast", [("f32", [source])], [dtype]))
    assert verdicts.with_element(0, actual) == wanted


@pytest.mark.parametrize(
    ("test_set", "signs", "limit"),
    [(3, [1], "bias"), (5, [-1], "bias"), (0, [1], "variance"), (4, [1, -1], "variance")],
)
def test_the_statistics_of_a_test_set(test_set, signs, limit, tmp_path):
    length, results = 200, 1024
    operands = [noise("f32", 1, 32, length), noise("f32", 1, length, 32), *zeros("f32")]
    verdicts = Verdicts(tmp_path, *one_node("matmul", operands), test_set)
    variance = 1.6 * length
    largest = np.sqrt(10 * variance / results if limit == "bias" else variance)
    unit = verdicts.bound.above / (2 * length) * np.resize(signs, verdicts.right.shape)
    found = [
        verdicts.on((verdicts.bound.expected + share * largest * unit).astype(np.float32))
        for share in (0.99, 1.01)
    ]
    assert found == [BOTH, NEITHER]
