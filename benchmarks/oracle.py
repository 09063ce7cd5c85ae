"""The oracle on large tensors, beside Arm's C++ model in the same process."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cpu_time import least_cpu_time
from benchmarks.seed import seed
from tests.kernels.nodes import one_node
from tosa_backends.arm import ArmBackend
from tosa_backends.processes import silenced
from tosa_harness import load_backend
from tosa_harness.formats.writable import writable
from tosa_harness.tosa.types import DType

MODEL = "Arm's C++ model in process"


def _large_operations() -> Iterator[tuple[str, Any, Any]]:
    """Yield one operator of each family on an integer and a float type, with graph and inputs."""
    random = np.random.default_rng(seed())

    def data(dtype: str, *shape: int, most: int = 127) -> tuple[str, Any]:
        if DType(dtype).is_float:
            return dtype, random.uniform(-2, 2, shape)
        return dtype, random.integers(-most, most + 1, shape)

    def made(op: str, *operands: Any, results: Sequence[str] = (), **attrs: Any) -> Any:
        return f"{op} {operands[-1 if op == 'select' else 0][0]}", *one_node(
            op, operands, results, **attrs
        )

    flat, image = (1, 1024, 1024), (1, 128, 128, 32)
    window = {"pad": (1, 1, 1, 1), "stride": (1, 1)}
    for dtype, shift in (("i32", 9), ("f32", 0)):
        pair = [data(dtype, *flat, most=1 << 18) for _ in range(2)]
        yield made("add", *pair)
        yield made("mul", *pair, ("i8", [shift]))
        yield made("greater", *pair)
        yield made("select", ("bool", random.random(flat) < 0.5), *pair)
        yield made("reduce_sum", pair[0], axis=1)
        yield made("transpose", pair[0], perms=(0, 2, 1))
        yield made("gather", pair[0], ("i32", random.integers(0, 1024, (1, 1024))))
    for dtype, wide, acc_type in (("i8", "i32", "INT32"), ("f32", "f32", "FP32")):
        zeros = [(dtype, [3 * (dtype == "i8")])] * 2
        input, bias = data(dtype, *image), data(wide, 32)
        conv = {**window, "dilation": (1, 1), "acc_type": acc_type}
        yield made("matmul", data(dtype, 1, 384, 384), data(dtype, 1, 384, 384), *zeros)
        yield made("conv2d", input, data(dtype, 32, 3, 3, 32), bias, *zeros, **conv)
        yield made("depthwise_conv2d", input, data(dtype, 3, 3, 32, 1), bias, *zeros, **conv)
        yield made("avg_pool2d", input, *zeros, kernel=(3, 3), acc_type=acc_type, **window)
        yield made("clamp", data(dtype, *flat), min_val=-1, max_val=1)
        scaling = [("shape", values) for values in ([4, 2, 4, 2], [-1, -1], [1, 1])]
        yield made("resize", input, *scaling, mode="BILINEAR")
    yield made("clz", data("i32", *flat, most=1 << 30))
    yield made("exp", data("f32", *flat))
    yield made("table", data("i8", *flat), data("i8", 256))
    yield made("cast", data("f32", *flat), results=["f16"])
    yield made("fft2d", data("f32", 4, 32, 32), data("f32", 4, 32, 32), inverse=False)
    scale = [("i32", [1518500250]), ("i8", [42]), ("i32", [0]), ("i8", [-5])]
    flags = dict.fromkeys(("per_channel", "input_unsigned", "output_unsigned"), False)
    accumulated = data("i32", *flat, most=1 << 18)
    yield made("rescale", accumulated, *scale, scale32=True, rounding_mode="DOUBLE_ROUND", **flags)


def rows() -> Iterator[tuple[str, str, float, float]]:
    """Compare CPU times on one thread. Arm's model gets its flatbuffer ready made."""
    model, oracle = ArmBackend().model, load_backend("reference")
    times = []
    for what, graph, inputs in _large_operations():
        arguments = writable(graph).to_flatbuffer(), [inputs[name] for name in graph.inputs]
        with threadpool_limits(1), silenced():
            _, status = model.run(*arguments)
            assert status == model.GraphStatus.TOSA_VALID, what
            ours = least_cpu_time(oracle.run, graph, inputs)
            times.append((ours, least_cpu_time(model.run, *arguments)))
        yield f"the oracle, {what}", MODEL, *times[-1]
    yield "the oracle, geometric mean", MODEL, *np.exp(np.log(times).mean(0))
