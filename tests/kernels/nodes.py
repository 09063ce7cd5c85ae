"""One-node graphs for each type mode, and a judge of their results."""

import numpy as np

from tosa_harness.tosa.arguments import REQUIRED
from tosa_harness.tosa.bounds import outside
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_of
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import DType, TensorType
from tosa_harness.tosa.validate import make_call, result_types


def one_node(op, operands, results=(), beyond_profiles=False, **attrs):
    """Return a graph and its inputs. Each operand is a pair of element type and values.

    Operands that are shapes become constants.
    """
    record = record_of(op, attrs)
    defaults = {n: a.default for n, a in record.attributes.items() if a.default is not REQUIRED}
    attrs = defaults | attrs
    arrays = [np.asarray(values).astype(DType(dtype).numpy) for dtype, values in operands]
    types = [TensorType(DType(d), a.shape) for (d, _), a in zip(operands, arrays, strict=True)]
    wanted = [DType(dtype) for dtype in results]
    call = make_call(record, types, arrays, attrs, (), wanted, beyond_profiles)
    inputs = {f"in{at}": array for at, array in enumerate(arrays)}
    outputs = {f"out{at}": tensor_type for at, tensor_type in enumerate(result_types(call))}
    node = Node(op, tuple(inputs), tuple(outputs), attrs)
    named = dict(zip(inputs, types, strict=True)) | outputs
    shapes = {name: inputs.pop(name) for name in node.inputs if named[name].dtype == "shape"}
    return Graph((node,), named, tuple(inputs), node.outputs, shapes, beyond_profiles), inputs


def assert_right(backend, graph, inputs):
    """Hold a backend's results to the operator's precision rule."""
    [node] = graph.nodes
    values = {**graph.constants, **inputs}
    evaluation = Evaluation.of(graph, node, [values[name] for name in node.inputs])
    actual = backend.run(graph, inputs)
    faults = []
    for bounds in evaluation.alternatives():
        wrong = [
            (name, bound, mask)
            for name, bound in zip(node.outputs, bounds, strict=True)
            if (mask := outside(bound, actual[name], graph.types[name].dtype)).any()
        ]
        if not wrong:
            return
        name, bound, mask = wrong[0]
        operands = [array[mask][:4] for array in inputs.values() if array.shape == mask.shape]
        faults.append(
            f"{mask.sum()} of {mask.size} wrong: {actual[name][mask][:4]} "
            f"for {bound.expected[mask][:4]}, from {operands}"
        )
    raise AssertionError(f"{node.op} {', '.join(map(str, graph.types.values()))}: {faults}")
