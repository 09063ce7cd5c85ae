"""A backend as a Python class: the binary bitwise operators, computed by numpy."""

import numpy as np

from tosa_harness import Backend, Refused, Unsupported

FUNCTIONS = {f"bitwise_{name}": getattr(np, f"bitwise_{name}") for name in ("and", "or", "xor")}


class NumpyBackend(Backend):
    device = f"numpy {np.__version__}"

    def run(self, graph, inputs):
        values = {**graph.constants, **inputs}
        for node in graph.nodes:
            if node.op not in FUNCTIONS:
                raise Unsupported(f"there is no function for {node.op}")
            a, b = (values[name] for name in node.inputs)
            if a.dtype != b.dtype or a.dtype.kind != "i" or a.ndim != b.ndim:
                raise Refused("the operands must be integers of one type and rank")
            try:
                values[node.outputs[0]] = result = FUNCTIONS[node.op](a, b)
            except ValueError as error:
                raise Refused(f"the shapes do not broadcast: {error}") from None
            if result.shape != graph.types[node.outputs[0]].shape:
                raise Refused("the result does not have its stated shape")
        return {name: values[name] for name in graph.outputs}
