"""ResNet-50 and MiniLM with random weights, which need no download.

The layers are those of `scripts/soundness/networks.py`. The weights are scaled so that activations
keep their size from layer to layer, as a trained network's do.
"""

import math

import numpy as np

from scripts.soundness import networks
from scripts.soundness.lowering import Builder
from tosa_harness.case import Trial
from tosa_harness.tosa.types import DType, Tensor


class _Weights(dict[str, Tensor]):
    """Parameters by their names in the published files."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random

    def normal(self, deviation: float, *shape: int) -> Tensor:
        return self.random.standard_normal(shape, np.float32) * deviation

    def layer(self, name: str, *shape: int) -> None:
        """Add a weight whose first axis is its outputs, and a bias."""
        self[f"{name}.weight"] = self.normal(math.prod(shape[1:]) ** -0.5, *shape)
        self[f"{name}.bias"] = self.normal(0.1, shape[0])

    def norm(self, name: str, size: int, gain: float = 1) -> None:
        self[f"{name}.weight"] = gain * (1 + self.normal(0.1, size))
        self[f"{name}.bias"] = self.normal(0.1, size)
        self[f"{name}.running_mean"] = self.normal(0.1, size)
        self[f"{name}.running_var"] = np.ones(size, np.float32)


def resnet50(random: np.random.Generator, side: int = 224) -> Trial:
    weights = _Weights(random)

    def convolution(conv: str, norm: str, outputs: int, inputs: int, size: int, gain: float) -> int:
        weights.layer(conv, outputs, inputs, size, size)
        weights.norm(norm, outputs, gain)
        return outputs

    before_relu = math.sqrt(2)
    channels = convolution("conv1", "bn1", 64, 3, 7, before_relu)
    for stage, blocks in enumerate((3, 4, 6, 3), 1):
        width = 32 << stage
        shortcut = f"layer{stage}.0.downsample"
        convolution(f"{shortcut}.0", f"{shortcut}.1", 4 * width, channels, 1, 1)
        layers = (width, 1, before_relu), (width, 3, before_relu), (4 * width, 1, 0.4)
        for block in (f"layer{stage}.{index}" for index in range(blocks)):
            for index, (outputs, size, gain) in enumerate(layers, 1):
                names = f"{block}.conv{index}", f"{block}.bn{index}"
                channels = convolution(*names, outputs, channels, size, gain)
    weights.layer("fc", 1000, channels)
    builder = Builder(DType.F32, widens=False)
    graph = networks.resnet(builder, weights, weights.normal(1, side, side, 3))
    return Trial(graph, builder.inputs)


def minilm(random: np.random.Generator, tokens: int = 128) -> Trial:
    weights, width, words = _Weights(random), 384, 1000
    for table, rows in (("word", words), ("token_type", 2), ("position", 512)):
        weights[f"embeddings.{table}_embeddings.weight"] = weights.normal(0.05, rows, width)
    weights.norm("embeddings.LayerNorm", width)
    for layer in (f"encoder.layer.{index}" for index in range(6)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            weights.layer(f"{layer}.attention.{part}", width, width)
        weights.layer(f"{layer}.intermediate.dense", 4 * width, width)
        weights.layer(f"{layer}.output.dense", width, 4 * width)
        for part in ("attention.output", "output"):
            weights.norm(f"{layer}.{part}.LayerNorm", width)
    builder = Builder(DType.F32, widens=False)
    sentence, mask = random.integers(words, size=tokens), np.ones(tokens, np.int32)
    graph = networks.minilm(builder, weights, np.arange(words), sentence, mask)
    return Trial(graph, builder.inputs)
