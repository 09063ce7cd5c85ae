"""However a graph is malformed, the validator refuses it, and raises nothing else."""

from dataclasses import replace

import pytest

from tests.arm.test_verifier import GRAPHS
from tests.kernels.nodes import one_node
from tests.tosa.test_operators import VALUES
from tosa_harness.tosa.errors import InvalidGraph, Unsupported
from tosa_harness.tosa.extensions import claims_needed
from tosa_harness.tosa.levels import within_level_8k
from tosa_harness.tosa.types import DType, TensorType
from tosa_harness.tosa.validate import validate

VALID = [*GRAPHS.values(), *(one_node(op, given, **a) for op, given, a, _ in VALUES.values())]
VALID += [one_node("gather", [("bool", [[[1]]]), ("i32", [[0]])], ["bool"], beyond_profiles=True)]
BY_OP = {graph.nodes[0].op: graph for graph, _ in VALID}


def malformed(graph):
    [node] = graph.nodes
    for side in ("inputs", "outputs"):
        names = getattr(node, side)
        for changed in ((), names[1:], (*names, "undeclared"), (*names, names[0])):
            yield replace(graph, nodes=(replace(node, **{side: changed}),))
    for name, tensor_type in graph.types.items():
        for shape in ((-1, *tensor_type.shape[1:]), (1,) * 70):
            yield replace(graph, types=graph.types | {name: TensorType(tensor_type.dtype, shape)})
        yield replace(graph, types={k: v for k, v in graph.types.items() if k != name})
    first = graph.types[node.inputs[0]]
    yield replace(
        graph, types=graph.types | {node.outputs[0]: TensorType(DType.SHAPE, first.shape)}
    )


@pytest.mark.parametrize("beyond_profiles", [False, True])
@pytest.mark.parametrize("op", BY_OP)
def test_a_malformed_graph_is_refused_and_can_still_be_listed(op, beyond_profiles):
    validate(replace(BY_OP[op], beyond_profiles=True))
    for graph in malformed(replace(BY_OP[op], beyond_profiles=beyond_profiles)):
        claims_needed(graph), within_level_8k(graph)
        with pytest.raises(InvalidGraph):
            validate(graph)


def test_a_graph_is_validated_by_its_own_version():
    with pytest.raises(Unsupported, match=r"TOSA 2\.0"):
        validate(replace(BY_OP["add"], version="2.0"))
