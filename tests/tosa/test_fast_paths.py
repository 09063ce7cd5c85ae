"""The oracle's fast convolutions and transforms, beside plain sums over every term."""

import itertools

import numpy as np
import pytest

from tests.kernels.nodes import one_node
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.oracle import Evaluation, results_of


def evaluate(op, operands, **attrs):
    graph, inputs = one_node(op, operands, **attrs)
    return Evaluation.of(graph, graph.nodes[0], list(inputs.values()))


def plain_convolution(input, weight, shape, pad, stride, dilation, depthwise):
    total = np.zeros(shape)
    for oy, ox, ky, kx in np.ndindex(*shape[1:3], *weight.shape[1 - depthwise :][:2]):
        y, x = (
            oy * stride[0] - pad[0] + ky * dilation[0],
            ox * stride[1] - pad[2] + kx * dilation[1],
        )
        if 0 <= y < input.shape[1] and 0 <= x < input.shape[2]:
            taken = weight[ky, kx] if depthwise else weight[:, ky, kx].T
            terms = input[:, y, x, :, None] * taken
            total[:, oy, ox] += terms.reshape(len(input), -1) if depthwise else terms.sum(1)
    return total


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.filterwarnings("ignore:invalid value")
def test_convolutions(seed):
    random, depthwise = np.random.default_rng(seed), seed % 2
    kernel, stride, dilation = (tuple(random.integers(1, 4, 2).tolist()) for _ in range(3))
    sizes = (70, 40) if seed < 2 else random.integers(7, 10, 2)  # the first, in several blocks
    pad = []
    for size, k, step, gap in zip(sizes, kernel, stride, dilation, strict=True):
        before = 70 if seed % 8 > 5 else int(random.integers(3))
        pad += [before, int(((k - 1) * gap + 1 - size - before) % step)]
    input = random.integers(-9, 9, (2, *sizes, 16)).astype(float)
    weight = random.integers(-9, 9, (*kernel, 16, 2) if depthwise else (3, *kernel, 16)) * 1.0
    if seed % 3 == 2:
        weight.flat[0] = np.inf  # padding must not make a NaN of it
    operands = [("f32", values) for values in (input, weight, [0], [0], [0])]
    attrs = {"pad": tuple(pad), "stride": stride, "dilation": dilation, "acc_type": "FP32"}
    [result] = evaluate("depthwise_conv2d" if depthwise else "conv2d", operands, **attrs).results
    wanted = plain_convolution(input, weight, result.shape, pad, stride, dilation, depthwise)
    np.testing.assert_array_equal(result, wanted)


def overflows(terms, most):
    running = np.cumsum(terms)
    return running.size and not -most - 1 <= running.min() <= running.max() <= most


def conv_terms(op, input, weight, shape, pad, stride):
    """Yield each result's terms, in the order of the pseudocode."""
    depthwise = op == "depthwise_conv2d"
    for oy, ox, oc in np.ndindex(*shape[1:]):
        terms = []
        for ky, kx in np.ndindex(2, 3):
            y, x = oy * stride[0] - pad[0] + ky, ox * stride[1] - pad[2] + kx
            if op == "transpose_conv2d":
                y, x = (oy - pad[0] - ky) / stride[0], (ox - pad[2] - kx) / stride[1]
            if y in range(input.shape[1]) and x in range(input.shape[2]):
                pixel = input[0, int(y), int(x)]
                taken = weight[ky, kx, oc // 2, oc % 2] if depthwise else weight[oc, ky, kx]
                terms += np.ravel((pixel[oc // 2] if depthwise else pixel) * taken).tolist()
        yield terms


@pytest.mark.parametrize("op", ["conv2d", "depthwise_conv2d", "transpose_conv2d"])
def test_a_sum_must_fit_after_every_term(op):
    """Operands of i32 are outside the profiles, but overflow within a few terms."""
    returning = fitting = 0
    for seed in range(150):
        random = np.random.default_rng(seed)
        most = random.integers(6, 11)
        shapes = [(1, 3, 3, 2), (2, 2, 3, 2)]
        input, weight = (random.integers(-most, most + 1, shape) << 12 for shape in shapes)
        weight = weight.swapaxes(1, 2) if op == "depthwise_conv2d" else weight
        pad, stride = (1, 0, 1, 1), (2, 1)
        attrs = {"out_pad": pad} if "transpose" in op else {"pad": pad, "dilation": (1, 1)}
        attrs |= {"stride": stride, "acc_type": "INT32", "results": ["i64"]}
        attrs |= {"beyond_profiles": True}
        operands = [("i32", input), ("i32", weight), ("i64", [0]), ("i32", [0]), ("i32", [0])]
        shape = one_node(op, operands, **attrs)[0].types["out0"].shape
        sums = list(conv_terms(op, input, weight, shape, pad, stride))
        if any(overflows(terms, 2**31 - 1) for terms in sums):
            returning += not any(overflows([sum(terms)], 2**31 - 1) for terms in sums)
            with pytest.raises(Unpredictable, match="accumulator overflows"):
                evaluate(op, operands, **attrs)
        else:
            fitting += 1
            assert evaluate(op, operands, **attrs).results[0].ravel().tolist() == [*map(sum, sums)]
    assert min(returning, fitting) > 2


def test_a_pool_sums_row_by_row():
    halves = np.repeat([[32767, -32767]], 200, 1).repeat(400, 0)[None, :, :, None]
    window = {"kernel": (400, 400), "stride": (1, 1), "pad": (0, 0, 0, 0), "acc_type": "INT32"}
    zeros = [("i16", [0])] * 2
    assert evaluate("avg_pool2d", [("i16", halves), *zeros], **window).results[0].item() == 0
    with pytest.raises(Unpredictable, match="accumulator overflows"):
        evaluate("avg_pool2d", [("i16", halves.swapaxes(1, 2)), *zeros], **window)


def test_an_infinity_meets_the_zero_sine_of_a_plane_of_one():
    parts = [("f32", [[[np.inf]]]), ("f32", [[[1]]])]
    results = evaluate("fft2d", parts, inverse=False).results
    np.testing.assert_array_equal(np.ravel(results), [np.inf, np.nan])


@pytest.mark.parametrize("op", ["fft2d", "rfft2d"])
@pytest.mark.parametrize("plane", [(1, 1), (1, 2), (2, 2), (4, 1), (4, 8), (16, 4)])
@pytest.mark.parametrize("local_bound", [False, True])
@pytest.mark.parametrize("spread", [0, 25])
def test_transforms_and_their_bounds(op, plane, local_bound, spread):
    random, (height, width) = np.random.default_rng(spread), plane
    scales = 10.0 ** (spread * (random.random((2, 2, *plane)) < 0.1))
    parts = (random.normal(size=scales.shape) * scales).astype(np.float32).astype(float)
    parts = parts[: 2 if op == "fft2d" else 1]
    attrs = {"local_bound": local_bound} | ({"inverse": False} if op == "fft2d" else {})
    bounds = evaluate(op, [("f32", part) for part in parts], **attrs).bounds

    iy, ix, oy, ox = np.ogrid[:height, :width, :height, : bounds[0].expected.shape[2]]
    angle = 2 * np.pi * (iy * oy % height / height + ix * ox % width / width)
    cos, sin = np.cos(angle), np.sin(angle)
    if op == "rfft2d":
        sin = np.where((2 * iy * oy % height == 0) & (2 * ix * ox % width == 0), 0, sin)
    sizes = np.abs(parts) if local_bound else np.full_like(parts, np.abs(parts).max())
    for bound, row in zip(bounds, [(cos, sin), (-sin, cos)], strict=True):
        literal = np.stack(row)[: len(parts)]
        weights = np.where(np.abs(literal) < 1e-9, 0, literal)
        wanted = np.einsum("pnyx,pyxab->nab", parts, weights)
        counted = np.abs(weights) + np.abs(literal - weights) * 2.0**24
        total = np.einsum("pnyx,pyxab->nab", sizes, np.maximum(counted, 2.0**-126))
        unit = np.maximum(total * 2.0**-24, 2.0**-126)
        assert (np.abs(bound.expected - wanted) < unit / 10).all()
        np.testing.assert_allclose(
            np.broadcast_to(bound.above, unit.shape), 2 * bound.ksb * unit, 1e-4
        )


@pytest.mark.parametrize("seed", range(16))
def test_a_large_rescale(seed):
    random, is_double = np.random.default_rng(seed), seed % 2
    channels, output = (7 if seed & 2 else 1), ("i32" if seed & 4 else "i8")
    shift = random.integers(32 if seed < 8 else 24, 63 if seed % 3 == 0 else 44, channels)
    most = 2**31 if seed in (5, 6) else 2**22 if seed % 5 < 2 else 2**18
    values = random.integers(-most, most, (14_000, 7)) >> random.integers(0, 16, (14_000, 7))
    multiplier = random.integers(2**30, 2**31, channels)
    multiplier[0] = 2**30  # a power of two gives ties
    zero_point = -5 if output == "i8" else 0
    operands = [("i32", values), ("i32", multiplier), ("i8", shift), ("i32", [0])]
    attrs = {"rounding_mode": "DOUBLE_ROUND" if is_double else "SINGLE_ROUND", "scale32": True}
    attrs |= {"per_channel": channels > 1, "input_unsigned": False, "output_unsigned": False}
    [result] = evaluate("rescale", [*operands, (output, [zero_point])], **attrs).results
    rounding = (1 << shift - 1) + is_double * (shift > 31) * np.where(values < 0, -(2**30), 2**30)
    wanted = (values * multiplier + rounding >> shift) + zero_point
    limits = np.iinfo(result.dtype)
    np.testing.assert_array_equal(result, wanted.clip(limits.min, limits.max))


@pytest.mark.parametrize("other", [(3, 301, 307), (1, 1, 307), (3, 1, 307), (1, 301, 1), (1, 1, 1)])
def test_a_large_elementwise_result_is_the_same_in_pieces(other):
    random = np.random.default_rng(0)
    operands = [("f32", random.normal(size=shape)) for shape in ((3, 301, 307), other)]
    graph, inputs = one_node("sub", operands)
    [result] = results_of(graph, graph.nodes[0], list(inputs.values()))
    assert result.tobytes() == (inputs["in0"] - inputs["in1"]).tobytes()


def test_a_broken_require_in_a_late_piece_has_its_own_index():
    values = np.zeros((600, 600))
    values[555, 3] = np.nan
    graph, inputs = one_node("cast", [("f32", values)], results=["i32"])
    with pytest.raises(Unpredictable, match=r"at index \[555, 3\]"):
        results_of(graph, graph.nodes[0], list(inputs.values()))


@pytest.mark.parametrize("perms", list(itertools.permutations(range(3))))
def test_a_large_transpose(perms):
    values = np.arange(70 * 9 * 131).reshape(70, 9, 131)
    [result] = evaluate("transpose", [("i32", values)], perms=perms).results
    np.testing.assert_array_equal(result, values.transpose(perms))


def test_a_large_pool():
    values = np.random.default_rng(0).integers(-128, 128, (2, 61, 41, 90))
    window = {"kernel": (3, 2), "stride": (2, 1), "pad": (2, 0, 0, 1)}
    [result] = evaluate("max_pool2d", [("i8", values)], **window).results
    padded = np.pad(values, [(0, 0), (2, 0), (0, 1), (0, 0)], constant_values=-128)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 2), (1, 2))
    np.testing.assert_array_equal(result, windows[:, ::2].max((-2, -1)))
    operands = [("f32", values), ("f32", [0]), ("f32", [0])]
    [means] = evaluate("avg_pool2d", operands, acc_type="FP32", **window).unrounded
    padded = np.pad(values * 1.0, [(0, 0), (2, 0), (0, 1), (0, 0)], constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 2), (1, 2))
    np.testing.assert_array_equal(means, np.nanmean(windows[:, ::2], (-2, -1)))
