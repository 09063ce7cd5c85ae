"""Integer overflow makes a case `unpredictable`, at every width and after every term of a sum.

MLIR files may use types outside the profiles, such as i64, so the cases are functions of one file.
"""

import numpy as np
import pytest

from tests.command import run, write

I32, I48, I64 = 2**31 - 1, 2**47 - 1, 2**63 - 1
WINDOW = "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
CONVOLUTION = f"{WINDOW}, dilation = array<i64: 1, 1>"


def tensor_type(element, shape):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def function(op, operands, result, attrs=""):
    """Write a function's body. An operand is an element type with values, or with a shape."""
    arguments, lines, types = [], [], []
    for index, (element, values) in enumerate(operands):
        if isinstance(values, tuple):
            types.append(tensor_type(element, values))
            arguments.append(f"%v{index}: {types[-1]}")
            continue
        stored = tensor_type(element, np.shape(values))
        is_shape = element == "index"
        types.append(f"!tosa.shape<{len(values)}>" if is_shape else stored)
        constant = f'"tosa.const{"_shape" * is_shape}"() <{{values = dense<{values}> : {stored}}}>'
        lines.append(f"%v{index} = {constant} : () -> {types[-1]}")
    names, result = ", ".join(f"%v{index}" for index in range(len(types))), tensor_type(*result)
    lines.append(f'%r = "tosa.{op}"({names}) <{{{attrs}}}> : ({", ".join(types)}) -> {result}')
    body = "\n".join([*lines, f"return %r : {result}"])
    return f"({', '.join(arguments)}) -> {result} {{\n{body}\n}}"


def binary(op, a, b):
    return function(op, [("i64", a), ("i64", b)], ("i64", np.shape(a)))


def reduce_sum(element, values):
    return function("reduce_sum", [(element, values)], (element, [1]), "axis = 0 : i32")


def matmul(element, a, b, result, zero_point=0):
    factors = [(element, [[a]]), (element, [[[value] for value in b]])]
    zero_points = [(element, [zero_point]), (element, [0])]
    return function("matmul", factors + zero_points, (result, [1, 1, 1]))


def convolution(op, element, values, weights, bias, result, accumulator):
    """One output, whose terms lie along the channels, or for a depthwise one along the width."""
    depthwise = op == "depthwise_conv2d"
    input = np.array(values, object).reshape((1, 1, -1, 1) if depthwise else (1, 1, 1, -1))
    weight = np.array(weights, object).reshape((1, -1, 1, 1) if depthwise else (1, 1, 1, -1))
    attrs = {
        "transpose_conv2d": f"out_{WINDOW}",
        "conv3d": "pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, "
        "dilation = array<i64: 1, 1, 1>",
    }.get(op, CONVOLUTION)
    if op == "conv3d":
        input, weight = input[None], weight[None]
    operands = [(element, input.tolist()), (element, weight.tolist()), (result, [bias])]
    operands += [(element, [0])] * 2
    return function(op, operands, (result, [1] * input.ndim), f"{attrs}, acc_type = {accumulator}")


def avg_pool(element, values):
    operands = [(element, [[[[value] for value in values]]]), *[(element, [0])] * 2]
    attrs = f"kernel = array<i64: 1, {len(values)}>, {WINDOW}, acc_type = i32"
    return function("avg_pool2d", operands, (element, [1, 1, 1, 1]), attrs)


def resize(element, pair, result):
    """One output halfway between two inputs, each of which has the weight 4."""
    shapes = [("index", values) for values in ([1, 1, 8, 8], [0, 4], [0, -4])]
    operands = [(element, [[[[pair[0]], [pair[1]]]]] if pair else (1, 1, 2, 1)), *shapes]
    return function("resize", operands, (result, [1, 1, 1, 1]), "mode = BILINEAR")


def rescale(value, multiplier, shift, scale32):
    scales = [("i32" if scale32 else "i16", [multiplier]), ("i8", [shift])]
    operands = [("i64", [value] if value else (1,)), *scales, ("i64", [0]), ("i32", [0])]
    attrs = f"scale32 = {str(scale32).lower()}, rounding_mode = SINGLE_ROUND, per_channel = false"
    attrs += ", input_unsigned = false, output_unsigned = false"
    return function("rescale", operands, ("i32", [1]), attrs)


def negate(values):
    return function("negate", [("i64", values), *[("i64", [0])] * 2], ("i64", [1]))


OVERFLOWS = {
    "add": binary("add", [0, I64], [0, 1]),
    "add_scalars": binary("add", -I64, -2),
    "sub": binary("sub", [0], [-I64 - 1]),
    "intdiv": binary("intdiv", [-I64 - 1], [-1]),
    "abs": function("abs", [("i64", [-I64 - 1])], ("i64", [1])),
    "negate": negate([-I64 - 1]),
    "sum": reduce_sum("i64", [I64, 1]),
    "sum_comes_back": reduce_sum("i64", [I64, 1, -1]),
    "i32_sum_comes_back": reduce_sum("i32", [I32, 1, -1]),
    "matmul_wraps_to_zero": matmul("i64", [2**62] * 4, [1] * 4, "i64"),
    "matmul_comes_back": matmul("i64", [I64, 1, -1], [1, 1, 1], "i64"),
    "matmul_product": matmul("i64", [2**32], [2**32], "i64"),
    "matmul_product_is_cancelled": matmul("i32", [-I32, 2**16], [1, 2**15], "i32"),
    "matmul_i48_comes_back": matmul("i32", [2**24, 2**24, -(2**24)], [2**22] * 3, "i48"),
    "matmul_zero_point": matmul("i8", [127], [0], "i8", zero_point=-1),
    "pool_comes_back": avg_pool("i32", [I32, 1, -I32]),
    "pool_wraps_to_zero": avg_pool("i64", [2**62] * 4),
    "resize": resize("i32", [2**14, 2**14], "i16"),
    "resize_comes_back": resize("i64", [2**29, -(2**29)], "i32"),
    "rescale_32": rescale(2**40, 2**30, 62, scale32=True),
    "rescale_16": rescale(2**60, 2**14, 40, scale32=False),
}
FITS = {
    "add": binary("add", [I64, -I64, I64], [0, -1, -I64]),
    "sub": binary("sub", [-1, -I64], [-I64 - 1, 1]),
    "negate": negate([-I64]),
    "mul_keeps_low_bits": function("mul", [*[("i64", [I64])] * 2, ("i8", [0])], ("i64", [1])),
    "sum": reduce_sum("i64", [I64, -1, 1]),
    "matmul": matmul("i64", [I64, -1, 1], [1, 1, 1], "i64"),
    "pool": avg_pool("i64", [I32, -I32, 1]),
    "resize": resize("i64", [-(2**29), 2**29], "i32"),
    "rescale": rescale(I48, 2**14, 40, scale32=False),
    "generated_add": function("add", [("i64", (64,))] * 2, ("i64", [64])),
    "generated_sub": function("sub", [("i64", (64,))] * 2, ("i64", [64])),
    "generated_resize": resize("i64", None, "i32"),
    "generated_rescale": rescale(None, 2**30, 62, scale32=True),
    "generated_sum": reduce_sum("i64", (64,)),
    "generated_matmul": function(
        "matmul", [*[("i64", (1, 8, 8))] * 2, *[("i64", [0])] * 2], ("i64", [1, 8, 8])
    ),
}
for op in ("conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d"):
    ones = [1, 1, 1]
    OVERFLOWS |= {
        f"{op}_comes_back": convolution(op, "i32", [I32, 1, -1], ones, 0, "i32", "i32"),
        f"{op}_bias_brings_it_back": convolution(op, "i32", [I32, 1], [1, 1], -1, "i32", "i32"),
        f"{op}_narrow_accumulator": convolution(op, "i32", [I32, 1], [1, 1], 0, "i64", "i32"),
        f"{op}_i64_bias": convolution(op, "i32", [1], [1], I64, "i64", "i32"),
        f"{op}_i48_bias": convolution(op, "i16", [1], [1], I48, "i48", "i48"),
    }
    FITS |= {
        op: convolution(op, "i32", [I32, -1, 1], ones, 0, "i32", "i32"),
        f"{op}_wide_accumulator": convolution(op, "i8", [127, 1, -1], ones, 0, "i8", "i32"),
    }


@pytest.mark.parametrize(("functions", "status"), [(OVERFLOWS, "unpredictable"), (FITS, "pass")])
def test_only_overflow_is_unpredictable(tmp_path, functions, status):
    text = "\n".join(f"func.func @{name}{body}" for name, body in functions.items())
    done = run(write(tmp_path / "t.mlir", text), "--backend=reference", "--jobs=0", cwd=tmp_path)
    found = {name: result["status"] for name, result in done.by_case().items()}
    assert found == dict.fromkeys(functions, status), done.output
    if status == "unpredictable":
        assert all("overflows" in result["message"] for result in done.results)
