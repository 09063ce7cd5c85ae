"""The kernel language: what its programs compute, and what it says of faulty ones."""

import textwrap

import numpy as np
import pytest

from tosa_backends.kernels.language.emit import compile_kernel
from tosa_backends.kernels.language.values import KernelError
from tosa_backends.spirv import UndefinedBehavior, disassemble, interpret

HEADER = "values: Input[i32]\nresults: Output[i32]\n"
MAIN = "def main(invocation: u32) -> None:\n    results[invocation] = f(values[invocation])\n"
VALUES = [-300, -7, 0, 5, 130, 70_000]


def compiled(body, helpers=""):
    function = "def f(x: i32) -> i32:\n" + textwrap.indent(body, "    ")
    return compile_kernel(f"{HEADER}{function}\n{helpers}\n{MAIN}", "test.kernel", 1)


def run(binary):
    results = np.zeros(len(VALUES), np.int32)
    interpret(binary, {1: np.array(VALUES, np.int32), 2: results}, groups=(len(VALUES), 1, 1))
    return results.tolist()


@pytest.mark.parametrize(
    ("body", "meaning"),
    [
        ("return i32(i8(x))", lambda x: (x + 128) % 256 - 128),
        ("return i32(u8(x))", lambda x: x % 256),
        ("return i32(u64(x) >> 40)", lambda x: x % 2**64 >> 40),
        ("return quotient(x, 4)", lambda x: int(x / 4)),
        ("return i32(x > 0 and not x > 100)", lambda x: 0 < x <= 100),
        ("return i32(f32(x) * 0.5 + 0.25)", lambda x: int(x * 0.5 + 0.25)),
        ("return (i32x2(x, 3) * i32x2(2, x))[1]", lambda x: 3 * x),
        ("low, high = mul_extended(x, 1 << 20)\nreturn high", lambda x: x >> 12),
        ("if x < 0:\n    return 0\nif x > 9:\n    x = 9\nreturn x", lambda x: min(max(x, 0), 9)),
        (
            "if x < 1:\n    if x < -9:\n        return 1\n    x = 2\nreturn x * 3",
            lambda x: 1 if x < -9 else 6 if x < 1 else 3 * x,
        ),
        (
            "a, b = i32(0), i32(1)\nfor i in range(u32(x) % 8):\n    a, b = b, a + b\nreturn a",
            lambda x: [0, 1, 1, 2, 3, 5, 8, 13][x % 8],
        ),
        (
            "for i in range(2, 5):\n    for j in range(i):\n        if j != 1:\n"
            "            x += i32(j)\nreturn x",
            lambda x: x + 7,
        ),
    ],
)
def test_a_function_means_what_it_says(body, meaning):
    assert run(compiled(body)) == [meaning(x) for x in VALUES]


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("return x + u32(1)", 4, "expected i32, but got u32"),
        ("y = x\nreturn f32(y)", 5, "expected i32, but got f32"),
        ("return x + 0.5", 4, "expected i32, but got the literal 0.5"),
        ("return i32(i8(x) + 200)", 4, "200 does not fit in i8"),
        ("return x % 3", 4, "% is not defined on i32"),
        ("return x ** 2", 4, "the operator Pow is not in the kernel language"),
        ("return y", 4, "y has no value here"),
        ("if x > 0:\n    y = x\nreturn y", 6, "y has no value here"),
        ("if x:\n    x = 1\nreturn x", 4, "expected bool, but got i32"),
        ("x = f32(x)\nreturn 0", 4, "expected i32, but got f32"),
        ("if x > 0:\n    return x", 3, "f can end without returning a value"),
        ("return f(x)", 4, "f is recursive"),
        ("return g(x)", 4, "no function g"),
        ("values[0] = x\nreturn x", 4, "values is an Input"),
        ("return bitcast(i32, i16(x))", 4, "i16 and i32 differ in size"),
        ("while True:\n    x = 1", 4, "this statement is not in the kernel language"),
        ("for i in range(3):\n    return x", 4, "a loop can have no `return`"),
        ("n = 0\nfor i in range(3):\n    n += 1\nreturn x", 5, "type of the literal 0 is unknown"),
        ("for i in range(3):\n    pi = f32(i)\nreturn i32(pi * f32(x))", 5, "pi is global"),
        ("i = u32(9)\nfor i in range(3):\n    x += 1\nreturn i32(i)", 5, "i already has a value"),
        ("return x +", 4, "invalid syntax"),
    ],
)
def test_a_fault_is_reported_at_its_line(body, line, cause):
    with pytest.raises(KernelError) as caught:
        compiled(body)
    assert str(caught.value).startswith(f"test.kernel:{line}: ")
    assert cause in str(caught.value)


def test_nothing_unused_is_emitted():
    unused = "def never_called(x: f16) -> f16:\n    return x + x"
    text = disassemble(compiled("wide = i64(x) * 3\nreturn (x + 0) * 1 + x * 0", unused))
    for absent in ("OpIMul", "OpIAdd", "OpFAdd", "Int64", "Float16"):
        assert absent not in text


def test_the_sanitizer_names_the_line_of_the_kernel():
    with pytest.raises(UndefinedBehavior, match=r"test\.kernel:5"):
        run(compiled("y = x + 1\nreturn values[u32(y)]"))
