"""Each kind of LEVEL_CHECK, at level 8K's limit and one step beyond it."""

import numpy as np
import pytest

from tests.kernels.nodes import one_node
from tosa_harness.tosa.levels import within_level_8k


def zeros(*shape):
    return "f32", np.zeros(shape)


def convolution(op, weight, width=1, **attrs):
    operands = [zeros(1, 1, width, 1), zeros(*weight), *[zeros(1)] * 3]
    window = {"out_pad": (0,) * 4} if "transpose" in op else {"pad": (0,) * 4, "dilation": (1, 1)}
    return one_node(op, operands, **{"stride": (1, 1), "acc_type": "FP32", **window, **attrs})


def pool(width, **attrs):
    window = {"kernel": (1, 1), "stride": (1, 1), "pad": (0,) * 4}
    return one_node("max_pool2d", [zeros(1, 1, width, 1)], **window | attrs)


def resize(scale):
    shapes = [("shape", values) for values in ([1, 1, scale, 1], [0, 0], [0, 0])]
    return one_node("resize", [zeros(1, 1, 1, 1), *shapes], mode="BILINEAR")


LIMITS = {
    "pool kernel": (8192, lambda n: pool(n, kernel=(1, n))),
    "pool stride": (8192, lambda n: pool(1, stride=(n, 1))),
    "padding": (8192, lambda n: convolution("conv2d", (1, 1, 1, 1), pad=(0, 0, 0, n))),
    "dilated kernel": (4096, lambda n: convolution("conv2d", (1, 1, 2, 1), n + 1, dilation=(1, n))),
    "depthwise kernel": (8192, lambda n: convolution("depthwise_conv2d", (1, n, 1, 1), n)),
    "transposed kernel": (8192, lambda n: convolution("transpose_conv2d", (1, n, 1, 1))),
    "transform": (13, lambda n: one_node("rfft2d", [zeros(1, 1, 1 << n)])),
    "scale": (256, resize),
    "tensor list": (64, lambda n: one_node("concat", [zeros(1)] * n, axis=0)),
    "rank": (6, lambda n: one_node("abs", [zeros(*[1] * n)])),
}


@pytest.mark.parametrize("name", LIMITS)
def test_level_8k_ends_at_its_limit(name):
    limit, make = LIMITS[name]
    graphs = [make(n)[0] for n in (limit, limit + 1)]
    assert [within_level_8k(graph) for graph in graphs] == [True, False]
