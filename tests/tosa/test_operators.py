"""The operator records, and the oracle on values that follow from the specification's rules."""

import numpy as np
import pytest

from tests.kernels.nodes import one_node
from tosa_harness import Refused, load_backend
from tosa_harness.formats.flatbuffer.schema import OPS
from tosa_harness.tosa.bounds import outside
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.extensions import claims_needed, within_claims
from tosa_harness.tosa.modes import EXTENSIONS, PROFILES
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import DType

MIN, MAX, NAN, INF = -(1 << 31), (1 << 31) - 1, np.nan, np.inf


def i8(*values):
    return "i8", values


def i16(*values):
    return "i16", values


def i32(*values):
    return "i32", values


def f32(*values):
    return "f32", values


def run(op, operands, attrs):
    graph, inputs = one_node(op, operands, **attrs)
    [result] = load_backend("reference").run(graph, inputs).values()
    return result


def rescale(input, multiplier, shift, output_zp, rounding_mode="SINGLE_ROUND", **flags):
    attrs = dict.fromkeys(("per_channel", "input_unsigned", "output_unsigned"), False) | flags
    attrs |= {"scale32": multiplier[0] == "i32", "rounding_mode": rounding_mode}
    return "rescale", [input, multiplier, i8(shift), (input[0], [0]), output_zp], attrs


def test_tosa_1_0_has_75_operators_in_389_type_modes():
    released = OPS.names[1 : OPS.names.index("CONST_SHAPE") + 1]
    modes = [mode for name in released for mode in OPERATORS[name.lower()].modes]
    assert (len(released), len(modes)) == (75, 389)
    needed = {name for mode in modes for claims in mode.sufficient_claims for name in claims}
    by_attribute = {"EXT-DOUBLEROUND", "EXT-INEXACTROUND", "EXT-DYNAMIC"}
    assert needed == {*PROFILES, *EXTENSIONS} - by_attribute


IGNORE = {"nan_mode": "IGNORE"}
WINDOW = {"kernel": (1, 2), "stride": (1, 1), "pad": (0, 0, 1, 0)}
VALUES = {
    "a product rounds half up": ("mul", [i32(3, -3), i32(1, 1), i8(1)], {}, [2, -1]),
    "the largest product": ("mul", [i32(MIN), i32(MIN), i8(63)], {}, [1]),
    "a product with no shift wraps": ("mul", [i32(MAX), i32(2), i8(0)], {}, [-2]),
    "division truncates": ("intdiv", [i32(-7, 7, MIN), i32(2, -2, 1)], {}, [-3, -3, MIN]),
    "a shift rounds": (
        "arithmetic_right_shift",
        [i8(-3, 127, 5), i8(1, 7, 0)],
        {"round": True},
        [-1, 1, 5],
    ),
    "a logical shift": ("logical_right_shift", [i16(-1, -32768), i16(1, 15)], {}, [32767, 1]),
    "leading zeros": ("clz", [i32(0, 1, -1, MAX)], {}, [32, 31, 0, 1]),
    "negation clips": ("negate", [i8(-128, 5), i8(1), i8(2)], {}, [127, -2]),
    "a table interpolates": (
        "table",
        [i16(-32768, 64, 32767), ("i16", np.arange(513) * 3)],
        {},
        [0, 768 * 128 + 192, 1533 * 128 + 381],
    ),
    "a cast rounds to even": (
        "cast",
        [f32(0.5, 1.5, -2.5, 1e9, -INF)],
        {"results": ["i8"]},
        [0, 2, -2, 127, -128],
    ),
    "a cast rounds once": (
        "cast",
        [i32(2**30 + 2**22 + 1)],
        {"results": ["bf16"]},
        [2**30 + 2**23],
    ),
    "fp8e4m3 overflows to NaN": ("cast", [f32(464, 465)], {"results": ["fp8e4m3"]}, [448, NAN]),
    "a NaN is the largest": ("argmax", [f32([1, NAN, NAN])], {"axis": 1}, [1]),
    "or the least": ("argmax", [f32([NAN, -INF], [NAN, NAN])], {"axis": 1, **IGNORE}, [1, 0]),
    "a NaN is clamped": ("clamp", [f32(NAN, 9)], {"min_val": -1, "max_val": 1, **IGNORE}, [-1, 1]),
    "infinity is a maximum": ("reduce_max", [f32(-INF, -INF)], {"axis": 0}, [-INF]),
    "padding is not averaged": (
        "avg_pool2d",
        [i8([[[-7], [2]]]), i8(0), i8(0)],
        {**WINDOW, "acc_type": "INT32"},
        [-7, -3],
    ),
    "a NaN times the only weight": (
        "transpose_conv2d",
        [f32([[[NAN], [INF]]]), f32([[[0]]]), *[f32(0)] * 3],
        {"out_pad": (0, 0, 0, 0), "stride": (1, 1), "acc_type": "FP32"},
        [NAN, NAN],
    ),
    "single rounding": (*rescale(i32(1, -1, -2), i32(MAX), 32, i32(0)), [0, 0, -1]),
    "double rounding": (*rescale(i32(1, -1), i32(MAX), 32, i32(0), "DOUBLE_ROUND"), [1, -1]),
    "an unsigned result clips at both ends": (
        *rescale(i16(-300, 0, 300), i16(1 << 14), 14, i8(-128), output_unsigned=True),
        [0, -128, -1],
    ),
    "integer resizing is not normalised": (
        "resize",
        [i8([[[1], [5]]]), ("shape", [1, 1, 4, 2]), ("shape", [0, -1]), ("shape", [0, 1])],
        {"mode": "BILINEAR"},
        [4, 8, 16, 20],
    ),
}


@pytest.mark.parametrize("name", VALUES)
def test_values(name):
    *call, wanted = VALUES[name]
    np.testing.assert_array_equal(run(*call).astype(np.float64).ravel(), wanted)


WIDE = [("i8", np.full((1, 1, 140_000), -128)), ("i8", np.full((1, 140_000, 1), -128))]
RETURNING = np.repeat([127, -127], 140_000)
REQUIRES = {
    r"overflows i32 at index \[1\]": ("add", [i32(0, MAX), i32(0, 1)], {}),
    "divisor is zero": ("intdiv", [i32(1), i32(0)], {}),
    "quotient overflows": ("intdiv", [i32(MIN), i32(-1)], {}),
    "outside the type's width": ("logical_left_shift", [i8(1), i8(8)], {}),
    "shifted product overflows": ("mul", [i32(MAX), i32(MAX), i8(1)], {}),
    "only i32 takes a shift": ("mul", [i8(1), i8(1), i8(1)], {}),
    "abs: the result overflows": ("abs", [i32(MIN)], {}),
    "base is negative": ("pow", [f32(-1), f32(2)], {}),
    "a NaN is cast": ("cast", [f32(NAN)], {"results": ["i32"]}),
    "running sum overflows": ("reduce_sum", [i32(MAX, 1, -1)], {"axis": 0}),
    "accumulator overflows": ("matmul", [*WIDE, i8(0), i8(0)], {}),
    r"accumulator overflows i32 at index \[0, 1, 0\]": (
        "matmul",
        [("i8", [[RETURNING * 0, RETURNING]]), ("i8", np.full((1, 280_000, 1), 127)), i8(0), i8(0)],
        {},
    ),
    "outside the values": ("gather", [i8([[1]]), i32([1])], {}),
    "index is repeated": ("scatter", [i8([[1], [2]]), i32([0, 0]), i8([[3], [4]])], {}),
    "too large for its shift": rescale(i32(2), i32(1), 2, i8(0)),
    "slope overflows": ("table", [i16(0), ("i16", np.resize([-20000, 20000], 513))], {}),
}


@pytest.mark.parametrize("cause", REQUIRES)
def test_a_broken_require_is_unpredictable(cause):
    with pytest.raises(Unpredictable, match=cause):
        run(*REQUIRES[cause])


ERRORS = {
    "ranks": ("add", [i32(1), i32([1])], {}),
    "do not broadcast": ("add", [i32(1, 2), i32(1, 2, 3)], {}),
    "no type mode": ("add", [i8(1), i8(1)], {}),
    "must be 0 for i16": ("matmul", [i16([[1]]), i16([[1]]), i16(1), i16(0)], {}),
    "a limit is NaN": ("clamp", [f32(1)], {"min_val": NAN, "max_val": 1}),
    "leaves the input": ("slice", [i8(1), ("shape", [2**63 - 1]), ("shape", [1])], {}),
    "powers of two": ("rfft2d", [f32([[1, 2, 3]])], {}),
    "not smaller than kernel": ("max_pool2d", [i8([[[1]]])], WINDOW | {"pad": (1, 0, 1, 0)}),
    "DOUBLE_ROUND needs scale32": rescale(i8(1), i16(1), 8, i8(0), "DOUBLE_ROUND"),
    "nothing can be unsigned": rescale(i8(1), i16(1), 8, i32(0), input_unsigned=True),
}


@pytest.mark.parametrize("cause", ERRORS)
def test_an_error_if_is_refused(cause):
    with pytest.raises(Refused, match=cause):
        run(*ERRORS[cause])


def beyond(op, operands, result, **attrs):
    return run(op, operands, {"results": [result], "beyond_profiles": True, **attrs}).tolist()


def test_i64_is_computed_at_its_own_width():
    assert beyond("negate", [("i64", [1 << 40]), *[("i64", [0])] * 2], "i64") == [-(1 << 40)]
    assert beyond("clz", [("i64", [(1 << 62) - 1, -1, 0])], "i64") == [2, 0, 64]
    assert beyond("cast", [f32(1e30, -INF, 2.5)], "i64") == [(1 << 63) - 1, -(1 << 63), 2]


@pytest.mark.parametrize(
    ("op", "operands", "result", "attrs"),
    [
        ("logical_not", [i8(1)], "i8", {}),
        ("sub", [("bool", [1])] * 2, "bool", {}),
        ("clz", [("i48", [1])], "i48", {}),
        ("mul", [i8(100), i8(100), i8(0)], "f32", {}),
        ("matmul", [f32([[1.5]]), f32([[1.5]]), f32(0), f32(0)], "i32", {}),
        ("table", [i32(1 << 20), ("i32", [0] * 513)], "i32", {}),
        ("concat", [("i64", [1]), f32(1)], "i64", {"axis": 0}),
        (
            "avg_pool2d",
            [f32([[[1], [2]]]), f32(0), f32(0)],
            "f32",
            {**WINDOW, "acc_type": "INT32"},
        ),
    ],
)
def test_types_with_no_plain_meaning_are_refused(op, operands, result, attrs):
    with pytest.raises(Refused):
        beyond(op, operands, result, **attrs)


@pytest.mark.parametrize("dtype", [DType.F16, DType.BF16])
def test_a_cast_may_flush_only_what_is_below_the_normal_range(dtype):
    values = np.array([0.999, 1, -1, 1.0001]) * dtype.normal_min
    graph, inputs = one_node("cast", [("f32", values)], [dtype])
    [bound] = Evaluation.of(graph, graph.nodes[0], list(inputs.values())).bounds
    zeros = (values * 0).astype(dtype.numpy)
    assert outside(bound, zeros, dtype).tolist() == [False, True, True, True]


def test_flushing_a_base_to_zero_frees_only_that_power():
    graph, inputs = one_node("pow", [f32(1e-40, 2), f32(-0.5, 3)])
    _, [flushed] = Evaluation.of(graph, graph.nodes[0], list(inputs.values())).alternatives()
    assert outside(flushed, np.float32([NAN, 8.1]), DType.F32).tolist() == [False, True]


def test_a_graph_needs_the_extensions_of_its_types_and_attributes():
    op, operands, attrs = rescale(i32(1), i32(1), 40, i8(0), "DOUBLE_ROUND")
    graph, _ = one_node(op, operands, **attrs)
    assert claims_needed(graph) == (["PRO-INT"], ["EXT-DOUBLEROUND", "EXT-DYNAMIC"])
    assert not within_claims(graph, ["PRO-INT", "EXT-DYNAMIC"])
    assert claims_needed(one_node("exp", [("bf16", [1])])[0]) == (list(PROFILES), ["EXT-BF16"])
