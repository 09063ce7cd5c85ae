"""Turning an f32 network into an int8 one, as a front end does after training.

Each tensor gets a scale from its largest value in one run, and a zero point of 0. Sums and products
are made in i32 and rescaled to i8, and each function of one operand becomes a table.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from scripts.soundness.lowering import Builder
from tosa_harness import load_backend
from tosa_harness.case import Trial
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import DType, Tensor

_TABULATED = ("erf", "exp", "reciprocal", "rsqrt")
_GUARD_BITS = 12
"""The bits below the larger operand's unit that an i32 sum or difference keeps."""


def quantized(trial: Trial) -> Trial:
    """Return the int8 form of a network that `Builder` made in f32."""
    graph = trial.graph
    computed = load_backend("reference").run(graph.exposing(graph.intermediates), trial.inputs)
    quantizer = _Quantizer(graph, {**graph.constants, **trial.inputs, **computed})
    for node in graph.nodes:
        quantizer.add(node)
    builder = quantizer.builder
    return Trial(builder.graph(*map(quantizer.operand, graph.outputs)), builder.inputs)


@dataclass
class _Quantizer:
    graph: Graph
    values: dict[str, Tensor]
    """Every tensor of the f32 graph."""
    builder: Builder = field(default_factory=lambda: Builder(DType.I8, widens=False))
    names: dict[str, str] = field(default_factory=dict)
    """For a tensor of the f32 graph, its name in the new one."""
    scales: dict[str, float] = field(default_factory=dict)
    """For a tensor of the new graph, the real value that 1 stands for."""

    def scale_for(self, name: str) -> float:
        return float(np.abs(self.values[name]).max()) / 127 or 1.0

    def operand(self, name: str) -> str:
        """Return a tensor's new name, first adding it if it is an input or a constant."""
        if name not in self.names:
            values, dtype, scale = self.values[name], self.graph.types[name].dtype, 1.0
            if dtype.is_float:
                scale = self.scale_for(name)
                values, dtype = np.rint(values / scale), DType.I8
            if name in self.graph.inputs:
                self.names[name] = self.builder.input(name, values, dtype)
            else:
                self.names[name] = self.builder.constant(values, dtype)
            self.scales[self.names[name]] = scale
        return self.names[name]

    def rescale(self, x: str, scale: float, dtype: DType) -> str:
        b = self.builder
        fraction, exponent = math.frexp(self.scales[x] / scale)
        multiplier = b.constant([int(math.ldexp(fraction, 31))], DType.I32)
        shift = b.constant([min(31 - exponent, 62)])
        zero_points = b.constant([0], b.types[x].dtype), b.constant([0], dtype)
        flags = dict.fromkeys(("per_channel", "input_unsigned", "output_unsigned"), False)
        attrs = {"scale32": True, "rounding_mode": "SINGLE_ROUND", **flags}
        result = b.op("rescale", x, multiplier, shift, *zero_points, result=dtype, **attrs)
        self.scales[result] = scale
        return result

    def add(self, node: Node) -> None:
        """Add the integer operators that stand for one float operator."""
        b, op, attrs, [output] = self.builder, node.op, dict(node.attrs), node.outputs
        operands = [self.operand(name) for name in node.inputs]
        scale, wanted = self.scales[operands[0]], self.scale_for(output)
        if "acc_type" in attrs:
            attrs["acc_type"] = "INT32"
        if op in ("conv2d", "matmul", "mul"):
            scale *= self.scales[operands[1]]
        if op == "conv2d":
            operands[2] = b.constant(np.rint(self.values[node.inputs[2]] / scale), DType.I32)
        elif op in ("add", "sub", "reduce_sum"):
            scale = math.ldexp(max(map(self.scales.__getitem__, operands)), -_GUARD_BITS)
            operands = [self.rescale(x, scale, DType.I32) for x in operands]
        elif op == "clamp":
            attrs |= {"min_val": 0, "max_val": 127}
        elif op in _TABULATED:
            [real] = Evaluation.of(self.graph, node, [np.arange(-128, 128) * scale]).unrounded
            table = np.rint(np.clip(np.nan_to_num(real / wanted), -127, 127))
            op, operands, scale = "table", [operands[0], b.constant(table)], wanted
        result = b.op(op, *operands, result=DType.I8 if op == "cast" else None, **attrs)
        self.scales[result] = scale
        is_wide = b.types[result].dtype == "i32"
        self.names[output] = self.rescale(result, wanted, DType.I8) if is_wide else result
