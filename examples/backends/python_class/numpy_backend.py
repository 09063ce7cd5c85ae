"""A backend as a Python class: three elementwise operators, computed by numpy."""

import numpy as np

from tosa_harness import Backend, Refused, Unsupported

FUNCTIONS = {"bitwise_and": np.bitwise_and, "bitwise_or": np.bitwise_or, "sub": np.subtract}


class NumpyBackend(Backend):
    device = f"numpy {np.__version__}"

    def run(self, graph, inputs):
        values = {**graph.constants, **inputs}
        for node in graph.nodes:
            if node.op not in FUNCTIONS:
                raise Unsupported(f"there is no function for {node.op}")
            first, second = (values[name] for name in node.inputs)
            [output] = node.outputs
            values[output] = compute(FUNCTIONS[node.op], first, second, graph.types[output])
        return {name: values[name] for name in graph.outputs}


def compute(function, first, second, stated):
    if first.ndim != second.ndim:
        raise Refused("the operands' ranks differ")
    try:
        with np.errstate(all="ignore"):
            result = np.asarray(function(first, second))
    except (TypeError, ValueError) as error:
        raise Refused(str(error)) from None
    if (result.dtype, result.shape) != (stated.dtype.numpy, stated.shape):
        raise Refused(f"the result is not {stated}")
    return result
