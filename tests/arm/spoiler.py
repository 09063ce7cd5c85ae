"""A backend that every test should fail: it refuses nothing, and spoils every output."""

import numpy as np

from tosa_harness import Backend, load_backend
from tosa_harness.tosa.errors import InvalidGraph
from tosa_harness.tosa.types import unsigned


def spoiled(dtype, tensor):
    """Invert each element's bits. A block-scaled value is inverted with its block's scale."""
    if dtype.is_float and dtype.is_packed:
        return np.asarray(unsigned(tensor) ^ (2**dtype.bits - 1)).view(tensor.dtype)
    return np.asarray(
        ~tensor if dtype == "bool" else np.asarray(~unsigned(tensor)).view(tensor.dtype)
    )


class Spoiler(Backend):
    def run(self, graph, inputs):
        try:
            outputs = load_backend("reference").run(graph, inputs)
        except InvalidGraph:
            return {}
        return {name: spoiled(graph.types[name].dtype, one) for name, one in outputs.items()}
