"""A backend that gets one shape operator wrong, and runs the rest of a graph without any check."""

import numpy as np

from tests.harness.faulty import Wrapped

FAULTS = {
    "add_shape": np.bitwise_or,
    "concat_shape": lambda *shapes: np.concatenate(shapes[::-1]),
    "dim": lambda tensor: np.array(tensor.shape[:1]),
    "div_ceil_shape": lambda a, b: a // b + 1,
    "div_floor_shape": lambda a, b: (a.astype(np.float32) // b).astype(np.int64),
    "exp2_shape": lambda a: 2 * a,
    "log2_ceil_shape": lambda a: np.ceil(np.log2(a.astype(np.float32))).astype(np.int64),
    "log2_floor_shape": lambda a: np.rint(np.log2(a)).astype(np.int64),
    "max_shape": lambda a, b: np.where(abs(a) > abs(b), a, b),
    "min_shape": lambda a, b: np.where(a.view(np.uint64) < b.view(np.uint64), a, b),
    "mod_shape": lambda a, b: a & (b - 1),
    "mul_shape": lambda a, b: (a * b).astype(np.int32).astype(np.int64),
    "slice_shape": lambda shape, start, size: shape[: size[0]],
    "sub_shape": lambda a, b: abs(a - b),
}


class WrongShape(Wrapped):
    def spoil(self, graph, node, operands, result):
        return FAULTS[node.op](*operands)
