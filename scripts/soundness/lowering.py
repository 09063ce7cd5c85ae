"""Builds a network's layers out of TOSA operators, the way that a front end lowers them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_of
from tosa_harness.tosa.types import DType, Shape, Tensor, TensorType, round_to
from tosa_harness.tosa.validate import make_call, result_types

Operand = str | float | Tensor
"""The name of a tensor, or the values of a new constant."""


@dataclass
class Builder:
    """A graph under construction. Each method adds operators, and returns its result's name."""

    dtype: DType
    """The type of the network's weights and activations."""
    widens: bool
    """Whether MATMUL, layer norm and GELU by TANH work in f32, with a CAST back after each."""
    nodes: list[Node] = field(default_factory=list)
    types: dict[str, TensorType] = field(default_factory=dict)
    constants: dict[str, Tensor] = field(default_factory=dict)
    inputs: dict[str, Tensor] = field(default_factory=dict)

    def graph(self, *outputs: str) -> Graph:
        return Graph(tuple(self.nodes), self.types, tuple(self.inputs), outputs, self.constants)

    def shape(self, name: str) -> Shape:
        return self.types[name].shape

    def input(self, name: str, values: Tensor, dtype: DType) -> str:
        self.inputs[name] = round_to(dtype, values)
        self.types[name] = TensorType(dtype, values.shape)
        return name

    def constant(self, values: Any, dtype: DType | None = None) -> str:
        name, dtype = f"constant{len(self.constants)}", dtype or self.dtype
        self.constants[name] = np.ascontiguousarray(round_to(dtype, np.asarray(values)))
        self.types[name] = TensorType(dtype, self.constants[name].shape)
        return name

    def op(self, op: str, *operands: str, result: DType | None = None, **attrs: Any) -> str:
        """Add one operator. `result` chooses its type where the operands leave that open."""
        record = record_of(op, attrs)
        attrs = {name: attribute.default for name, attribute in record.attributes.items()} | attrs
        types = [self.types[name] for name in operands]
        values = [self.constants.get(name, self.types[name].placeholder()) for name in operands]
        call = make_call(record, types, values, attrs, outputs=[result] if result else [])
        name = f"{op}{len(self.nodes)}"
        [self.types[name]] = result_types(call)
        self.nodes.append(Node(op, operands, (name,), attrs))
        return name

    def _like(self, x: str, other: Operand) -> str:
        """Name an operand, making a constant of the type and rank of `x` if it is none yet."""
        if isinstance(other, str):
            return other
        return self.constant(np.array(other, ndmin=len(self.shape(x))), self.types[x].dtype)

    def add(self, x: str, other: Operand) -> str:
        return self.op("add", x, self._like(x, other))

    def mul(self, x: str, other: Operand) -> str:
        return self.op("mul", x, self._like(x, other), self.constant([0], DType.I8))

    def cast(self, x: str, dtype: DType) -> str:
        return x if self.types[x].dtype == dtype else self.op("cast", x, result=dtype)

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("reshape", x, self.constant(shape, DType.SHAPE))

    def transpose(self, x: str, *perms: int) -> str:
        return self.op("transpose", x, perms=perms)

    def slice(self, x: str, start: Sequence[int], size: Sequence[int]) -> str:
        return self.op("slice", x, *(self.constant(one, DType.SHAPE) for one in (start, size)))

    def _zero_points(self) -> tuple[str, str]:
        return self.constant([0]), self.constant([0])

    def matmul(self, a: str, b: str) -> str:
        result = DType.F32 if self.widens else self.dtype
        return self.cast(self.op("matmul", a, b, *self._zero_points(), result=result), self.dtype)

    def linear(self, x: str, weight: Tensor, bias: Tensor) -> str:
        """Apply a weight of shape [inputs, outputs] to the rows of a [1, rows, inputs] tensor."""
        return self.add(self.matmul(x, self.constant(weight[None])), bias)

    def _windows(self, x: str, kernel: int, stride: int, pad: int) -> tuple[str, dict[str, Any]]:
        """Drop the padding, or else the input, that no window reads: TOSA allows none of it."""
        batches, size, _, channels = self.shape(x)
        after = pad - (size + 2 * pad - kernel) % stride
        if after < 0:
            x = self.slice(x, [0] * 4, [batches, size + after, size + after, channels])
        return x, {"pad": (pad, max(after, 0)) * 2, "stride": (stride, stride)}

    def conv(self, x: str, weight: Tensor, bias: Tensor, stride: int, pad: int) -> str:
        """Convolve a square NHWC image by a weight in PyTorch's layout, OIHW."""
        x, attrs = self._windows(x, weight.shape[-1], stride, pad)
        operands = self.constant(weight.transpose(0, 2, 3, 1)), self.constant(bias)
        attrs |= {"dilation": (1, 1), "acc_type": "FP32"}
        return self.op("conv2d", x, *operands, *self._zero_points(), **attrs)

    def max_pool(self, x: str, kernel: int, stride: int, pad: int) -> str:
        x, attrs = self._windows(x, kernel, stride, pad)
        return self.op("max_pool2d", x, kernel=(kernel, kernel), **attrs)

    def global_average(self, x: str) -> str:
        attrs = {"kernel": self.shape(x)[1:3], "stride": (1, 1), "pad": (0,) * 4}
        return self.op("avg_pool2d", x, *self._zero_points(), acc_type="FP32", **attrs)

    def relu(self, x: str) -> str:
        return self.op("clamp", x, min_val=0.0, max_val=self.dtype.max)

    def gelu(self, x: str) -> str:
        erf = self.op("erf", self.mul(x, math.sqrt(0.5)))
        return self.mul(self.mul(x, 0.5), self.add(erf, 1.0))

    def gelu_by_tanh(self, x: str) -> str:
        x = self.cast(x, DType.F32) if self.widens else x
        cubic = self.add(x, self.mul(self.mul(self.mul(x, x), x), 0.044715))
        tanh = self.op("tanh", self.mul(cubic, math.sqrt(2 / math.pi)))
        return self.cast(self.mul(self.mul(x, 0.5), self.add(tanh, 1.0)), self.dtype)

    def softmax(self, x: str) -> str:
        powers = self.op("exp", self.op("sub", x, self.op("reduce_max", x, axis=2)))
        return self.mul(powers, self.op("reciprocal", self.op("reduce_sum", powers, axis=2)))

    def _mean(self, x: str) -> str:
        return self.mul(self.op("reduce_sum", x, axis=2), 1 / self.shape(x)[2])

    def layer_norm(self, x: str, weight: Tensor, bias: Tensor, epsilon: float) -> str:
        x = self.cast(x, DType.F32) if self.widens else x
        centred = self.op("sub", x, self._mean(x))
        scale = self.op("rsqrt", self.add(self._mean(self.mul(centred, centred)), epsilon))
        return self.cast(self.add(self.mul(self.mul(centred, scale), weight), bias), self.dtype)

    def attention(self, query: str, key: str, value: str, heads: int, mask: str = "") -> str:
        """Attend over [1, tokens, width] tensors. A bool mask selects, and a float one is added."""
        _, tokens, width = self.shape(query)

        def by_head(x: str, *perms: int) -> str:
            return self.transpose(self.reshape(x, tokens, heads, width // heads), *perms)

        scores = self.matmul(by_head(query, 1, 0, 2), by_head(key, 1, 2, 0))
        scores = self.mul(scores, (width // heads) ** -0.5)
        if mask and self.types[mask].dtype == "bool":
            scores = self.op("select", mask, scores, self._like(scores, self.dtype.min))
        elif mask:
            scores = self.add(scores, mask)
        mixed = self.matmul(self.softmax(scores), by_head(value, 1, 0, 2))
        return self.reshape(self.transpose(mixed, 1, 0, 2), 1, tokens, width)
