"""The legal backends meet each operator's own rule, and really do differ from the oracle."""

from dataclasses import replace

import numpy as np
import pytest

from tests.command import run
from tests.graphs import legal
from tests.tosa.builder import Builder
from tosa_harness import load_backend

EVERY_BACKEND = [f"--backend={legal.__name__}:{name}" for name in legal.NAMES]


def test_each_meets_the_rules_of_single_operators():
    tests = ["add", "avg_pool2d", "cast", "conv2d", "exp", "reduce_max", "transpose_conv2d"]
    done = run(*tests, *EVERY_BACKEND, "--shard=1/12", "--jobs=1")
    assert set(done.statuses) == {"pass"}, done.output
    assert any(result["invalid"] for result in done.results)


@pytest.fixture(scope="module")
def network():
    """An f32 convolution, then two products and a sum, which one subnormal also passes through."""
    chance = np.random.default_rng(0)
    image, zero, no_shift = chance.normal(size=(1, 6, 6, 8)), ("f32", [0]), ("i8", [0])
    builder = Builder(image=("f32", image), tiny=("f32", [1e-40]))
    weight, bias = ("f32", chance.normal(size=(8, 3, 3, 8))), ("f32", chance.normal(size=8))
    geometry = {"pad": (1, 1, 1, 1), "stride": (1, 1), "dilation": (1, 1), "acc_type": "FP32"}
    x = builder.add("conv2d", "image", weight, bias, zero, zero, **geometry)
    products = [builder.add("mul", x, y, no_shift) for y in ("image", builder.add("tanh", x))]
    half = builder.add("cast", builder.add("sub", *products), results=["f16"])
    outputs = (
        builder.add("sub", *products),
        builder.add("cast", half, results=["f32"]),
        builder.add("abs", "tiny"),
    )
    return replace(builder.graph(), outputs=outputs), builder.inputs


def test_no_two_give_the_same_bits_and_each_repeats_its_own(network):
    def bits(backend):
        return b"".join(output.tobytes() for output in backend.run(*network).values())

    backends = [load_backend("reference"), *(getattr(legal, name)() for name in legal.NAMES)]
    first = [bits(backend) for backend in backends]
    assert len(set(first)) == len(backends)
    assert [bits(backend) for backend in backends] == first
