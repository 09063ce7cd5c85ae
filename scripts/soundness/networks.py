"""Five pretrained networks, each written as calls on a `Builder` from its published weights.

The weights come from Hugging Face, and are all under the Apache 2.0 licence:

- sentence-transformers/all-MiniLM-L6-v2, by the Sentence Transformers project
- timm/resnet18.a1_in1k and timm/resnet50.a1_in1k, by Ross Wightman
- facebook/dinov2-small, by Meta AI
- distilbert/distilgpt2, by Hugging Face

The two language models keep only the rows of their embedding tables that `rows` names, and their
token ids index those rows.
"""

from collections.abc import Mapping
from itertools import count, takewhile

import numpy as np

from scripts.soundness.lowering import Builder
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor

Weights = Mapping[str, Tensor]


def _parameters(weights: Weights, name: str) -> tuple[Tensor, Tensor]:
    """Return a layer's weight and bias. A matrix is transposed to [inputs, outputs]."""
    return weights[f"{name}.weight"].T, weights[f"{name}.bias"]


def resnet(b: Builder, weights: Weights, image: Tensor) -> Graph:
    """Give the ImageNet logits of an HWC image, by a ResNet of any depth."""

    def conv_with_norm(x: str, conv: str, norm: str, stride: int = 1) -> str:
        weight = weights[f"{conv}.weight"]
        scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
        return b.conv(x, weight * scale[:, None, None, None], bias, stride, weight.shape[-1] // 2)

    def block(x: str, name: str, stride: int) -> str:
        depth = 3 if f"{name}.conv3.weight" in weights else 2
        y = x
        for index in range(1, depth + 1):
            step = stride if index == depth - 1 else 1
            y = conv_with_norm(y, f"{name}.conv{index}", f"{name}.bn{index}", step)
            y = b.relu(y) if index < depth else y
        if f"{name}.downsample.0.weight" in weights:
            x = conv_with_norm(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return b.relu(b.add(y, x))

    x = b.input("image", image[None], b.dtype)
    x = b.max_pool(b.relu(conv_with_norm(x, "conv1", "bn1", 2)), 3, 2, 1)
    for stage in range(1, 5):
        names = (f"layer{stage}.{index}" for index in count())
        for index, name in enumerate(takewhile(lambda n: f"{n}.conv1.weight" in weights, names)):
            x = block(x, name, 2 if stage > 1 and index == 0 else 1)
    features = b.reshape(b.global_average(x), 1, 1, b.shape(x)[3])
    return b.graph(b.linear(features, *_parameters(weights, "fc")))


def minilm(b: Builder, weights: Weights, rows: Tensor, tokens: Tensor, mask: Tensor) -> Graph:
    """Give a sentence's embedding, of unit length, and each token's last hidden state."""

    def dense(x: str, name: str) -> str:
        return b.linear(x, *_parameters(weights, name))

    def norm(x: str, name: str) -> str:
        return b.layer_norm(x, *_parameters(weights, f"{name}.LayerNorm"), 1e-12)

    length = len(tokens)
    table = b.constant(weights["embeddings.word_embeddings.weight"][None, rows])
    x = b.op("gather", table, b.input("tokens", tokens[None], DType.I32))
    x = b.add(x, weights["embeddings.token_type_embeddings.weight"][0])
    x = norm(b.add(x, weights["embeddings.position_embeddings.weight"][:length]), "embeddings")
    present = b.cast(b.input("mask", mask[None, None], DType.I32), b.dtype)
    penalty = b.mul(b.add(present, -1.0), 10000.0)
    for layer in (f"encoder.layer.{index}" for index in range(6)):
        parts = [dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        y = dense(b.attention(*parts, heads=12, mask=penalty), f"{layer}.attention.output.dense")
        x = norm(b.add(y, x), f"{layer}.attention.output")
        y = dense(b.gelu(dense(x, f"{layer}.intermediate.dense")), f"{layer}.output.dense")
        x = norm(b.add(y, x), f"{layer}.output")
    total = b.op("reduce_sum", b.mul(x, b.reshape(present, 1, length, 1)), axis=1)
    mean = b.mul(total, b.op("reciprocal", b.op("reduce_sum", present, axis=2)))
    embedding = b.mul(mean, b.op("rsqrt", b.op("reduce_sum", b.mul(mean, mean), axis=2)))
    return b.graph(embedding, x)


def dinov2(b: Builder, weights: Weights, image: Tensor) -> Graph:
    """Give the features of an HWC image: those of the whole first, then those of each patch."""
    from skimage.transform import resize  # the benchmarks use this module without scikit-image

    def dense(x: str, name: str) -> str:
        return b.linear(x, *_parameters(weights, name))

    def norm(x: str, name: str) -> str:
        return b.layer_norm(x, *_parameters(weights, name), 1e-6)

    projection = "embeddings.patch_embeddings.projection"
    x = b.input("image", image[None], b.dtype)
    x = b.conv(x, weights[f"{projection}.weight"], weights[f"{projection}.bias"], 14, 0)
    _, side, _, width = b.shape(x)
    patches = b.reshape(x, 1, side * side, width)
    x = b.op("concat", b.constant(weights["embeddings.cls_token"]), patches, axis=1)
    positions = weights["embeddings.position_embeddings"][0]
    grid = resize(positions[1:].reshape(37, 37, width), (side, side), order=3, anti_aliasing=False)
    x = b.add(x, np.concatenate([positions[:1], grid.reshape(-1, width)]))
    for layer in (f"encoder.layer.{index}" for index in range(12)):
        y = norm(x, f"{layer}.norm1")
        parts = [dense(y, f"{layer}.attention.attention.{p}") for p in ("query", "key", "value")]
        y = dense(b.attention(*parts, heads=6), f"{layer}.attention.output.dense")
        x = b.add(b.mul(y, weights[f"{layer}.layer_scale1.lambda1"]), x)
        y = dense(b.gelu(dense(norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1")), f"{layer}.mlp.fc2")
        x = b.add(b.mul(y, weights[f"{layer}.layer_scale2.lambda1"]), x)
    return b.graph(norm(x, "layernorm"))


def distilgpt2(b: Builder, weights: Weights, rows: Tensor, tokens: Tensor) -> Graph:
    """Give, after each token, the logits of the next one."""

    def parameters(name: str) -> tuple[Tensor, Tensor]:
        """GPT-2 stores its matrices as [inputs, outputs] already."""
        return weights[f"transformer.{name}.weight"], weights[f"transformer.{name}.bias"]

    def norm(x: str, name: str) -> str:
        return b.layer_norm(x, *parameters(name), 1e-5)

    table = weights["transformer.wte.weight"][None, rows]
    length, width = len(tokens), table.shape[2]
    x = b.op("gather", b.constant(table), b.input("tokens", tokens[None], DType.I32))
    x = b.add(x, weights["transformer.wpe.weight"][:length])
    causal = b.constant(np.tri(length)[None], DType.BOOL)
    for layer in (f"h.{index}" for index in range(6)):
        y = b.linear(norm(x, f"{layer}.ln_1"), *parameters(f"{layer}.attn.c_attn"))
        parts = [b.slice(y, [0, 0, part * width], [1, length, width]) for part in range(3)]
        y = b.attention(*parts, heads=12, mask=causal)
        x = b.add(b.linear(y, *parameters(f"{layer}.attn.c_proj")), x)
        y = b.gelu_by_tanh(b.linear(norm(x, f"{layer}.ln_2"), *parameters(f"{layer}.mlp.c_fc")))
        x = b.add(b.linear(y, *parameters(f"{layer}.mlp.c_proj")), x)
    return b.graph(b.matmul(norm(x, "ln_f"), b.constant(table.mT)))
