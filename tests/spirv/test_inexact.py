"""The inexact interpreter errs as far as Vulkan allows and no farther, and catches who leans."""

from functools import cache

import numpy as np
import pytest

from tests.command import write
from tests.kernels.nodes import assert_right, one_node
from tests.spirv.glsl import tool
from tosa_backends.spirv import interpret
from tosa_harness import load_backend

SOURCE = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { T xs[]; };
layout(binding = 1) writeonly buffer Output { T results[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= results.length()) return;
    T x = xs[i];
    BODY
}
"""
TYPES = {"f4": "float", "f2": "float16_t"}
DIRECTIONS = ["mixed", "away_from_zero", "towards_zero"]


@cache
def compiled(expressions, dtype):
    """Compile a shader in which specialization constant 0 chooses one of the expressions."""
    body = "".join(
        f"if (CHOICE == {at}) {{ {each if ';' in each else f'results[i] = {each};'} }}"
        for at, each in enumerate(expressions)
    )
    text = SOURCE.replace("BODY", body).replace(
        "void main", "layout(constant_id = 0) const int CHOICE = 0;\nvoid main"
    )
    return tool("glslang", "-V", f"-DT={TYPES[dtype]}", data=text.encode())


def compute(expressions, expression, values, **options):
    results, binary = np.empty_like(values), compiled(tuple(expressions), values.dtype.str[1:])
    choice = {0: list(expressions).index(expression)}
    groups = [-(-values.size // 64)]
    interpret(binary, {0: values, 1: results}, groups, specialization=choice, **options)
    return results


# For each expression: its exact value, and the specification's bound for f32 and for f16, given
# the operand and the result's ULP.
BOUNDS = {
    "T(3) / x": (lambda x: 3 / x, lambda x, ulp: (2.5 * ulp, 2.5 * ulp)),
    "inversesqrt(x)": (lambda x: x**-0.5, lambda x, ulp: (2 * ulp, 2 * ulp)),
    "exp(x)": (np.exp, lambda x, ulp: ((3 + 2 * x) * ulp, (1 + 2 * x) * ulp)),
    "log2(x)": (
        np.log2,
        lambda x, ulp: [np.where((x >= 0.5) & (x <= 2), 2.0**e, 3 * ulp) for e in (-21, -7)],
    ),
    "cos(x)": (np.cos, lambda x, ulp: (2.0**-11, 2.0**-7)),
    "atan(x)": (np.arctan, lambda x, ulp: (4096 * ulp, 5 * ulp)),
    "x * T(3)": (lambda x: x * 3, lambda x, ulp: (ulp, ulp)),
}


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("expression", BOUNDS)
def test_errors_reach_the_bound_and_stay_within_it(expression, dtype):
    values = np.random.default_rng(3).uniform(0.01, 3, 2000).astype(dtype)
    function, bounds = BOUNDS[expression]
    exact = function(wide := values.astype("f8"))
    ulp = 2.0 ** (np.ceil(np.log2(abs(exact) + 1e-300)) - 1 - np.finfo(dtype).nmant)
    bound, is_zero = bounds(wide, ulp)[dtype == "f2"], exact == 0
    signs = {}
    for direction in DIRECTIONS:
        results = compute(BOUNDS, expression, values, inexact=True, error_direction=direction)
        share = ((results - exact) * np.sign(exact) / bound)[~is_zero]
        assert 0.7 < abs(share).max() <= 1
        signs[direction] = set(np.sign(share)) - {0}
    assert signs == {"mixed": {-1, 1}, "away_from_zero": {1}, "towards_zero": {-1}}


INHERITED = {
    "sqrt(x)": np.sqrt,
    "pow(x, 1.5)": lambda x: x**1.5,
    "acosh(x + 1)": lambda x: np.arccosh(x + 1),
    "mod(x + 6, 2)": lambda x: x,
    "mix(2, 5, x)": lambda x: 2 + 3 * x,
    **{f"{name}(x)": getattr(np, name) for name in ("tan", "sinh", "cosh", "tanh")},
    **{f"a{name}(x)": getattr(np, f"arc{name}") for name in ("sin", "cos", "sinh", "tanh")},
}


@pytest.mark.parametrize("expression", INHERITED)
def test_a_function_inherits_the_errors_of_its_formula(expression):
    values = np.linspace(0.3, 0.9, 50, dtype="f4")
    results = compute(INHERITED, expression, values, inexact=True)
    assert results == pytest.approx(INHERITED[expression](values), rel=3e-3)
    assert (results != compute(INHERITED, expression, values)).any()


TINY, NEXT = 2.0**-127, 1 + 2.0**-13
LIBERTIES = [
    # expression, x, the liberty, the exact interpreter's result, the result with that liberty
    ("x * 4", TINY, "flushing", 4 * TINY, 0),
    ("x * 0.25", 2 * TINY, "flushing", TINY / 2, 0),
    ("ceil(x)", TINY, "flushing", 1, 0),
    ("float(x > 0)", TINY, "flushing", 1, 0),
    ("i < 9 ? x : 1", TINY, "flushing", TINY, TINY),
    ("unpackHalf2x16(floatBitsToUint(x)).x", 2.0**-149, "flushing", 2.0**-24, 0),
    ("x * x - 1", NEXT, "fusing", 2.0**-12, 2.0**-12 + 2.0**-26),
    ("1 - x * x", NEXT, "fusing", -(2.0**-12), -(2.0**-12) - 2.0**-26),
    ("precise float y = x * x - 1; results[i] = y;", NEXT, "fusing", 2.0**-12, 2.0**-12),
    ("fma(x, x, -1)", NEXT, "fusing", 2.0**-12 + 2.0**-26, 2.0**-12),
    ("float(float16_t(x))", NEXT, "rounding", 1, 1 + 2.0**-10),
    ("float(int(x) + 1)", 2.0**24, "rounding", 2.0**24, 2.0**24 + 2),
    ("x / x", 2.0**127, "division", 1, 0),
    ("1 / x", 0, "division", np.inf, np.inf),
    ("tanh(x)", 100, "functions", 1, np.nan),
]


@pytest.mark.parametrize(("expression", "x", "liberty", "exact", "inexact"), LIBERTIES)
def test_each_liberty_is_taken_only_if_chosen(expression, x, liberty, exact, inexact):
    def result(**options):
        return compute([row[0] for row in LIBERTIES], expression, np.float32([x]), **options)[0]

    other = "functions" if liberty != "functions" else "fusing"
    assert result() == result(inexact=[other]) == exact
    np.testing.assert_equal(result(inexact=[liberty], error_direction="away_from_zero"), inexact)


def test_a_kernel_that_leans_on_division_is_caught(tmp_path):
    kernel = {
        "file": write(tmp_path / "leans.comp", SOURCE),
        "defines": {"T": "float", "BODY": "results[i] = 1 / x;"},
        "bindings": ["input1", "output"],
        "groups": 1,
    }
    case = one_node("reciprocal", [("f32", np.linspace(1, 9, 64))])
    assert_right(load_backend("spirv", kernels={"reciprocal": kernel}), *case)
    assert_right(load_backend("spirv", inexact=True), *case)
    with pytest.raises(AssertionError, match="63 of 64 wrong"):
        assert_right(load_backend("spirv", inexact=True, kernels={"reciprocal": kernel}), *case)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"inexact": ["divide"]}, "any of division, functions"),
        ({"inexact": True, "error_direction": "up"}, "use mixed"),
        ({"error_direction": "towards_zero"}, "no effect without"),
    ],
)
def test_a_faulty_option_is_named(options, words):
    with pytest.raises(ValueError, match=words):
        interpret(b"", {}, **options)
