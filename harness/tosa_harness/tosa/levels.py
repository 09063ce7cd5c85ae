"""Whether a graph keeps to level 8K.

A *level* is the specification's set of limits on ranks, sizes, kernels and nesting. An
implementation that claims level 8K need not run a graph beyond them. The limits on tensors and on
lists of them hold for every operator. The others are the specification's LEVEL_CHECKs, which each
operator's definition gives as `level_checks`.
"""

from collections.abc import Mapping

from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import find_record
from tosa_harness.tosa.types import Tensor, TensorType
from tosa_harness.tosa.validate import compile_time_values, find_call, known_operands
from tosa_harness.tosa.versions import DRAFT, Version

LEVEL_8K = {
    "MAX_RANK": 6,
    "MAX_KERNEL": 8192,
    "MAX_STRIDE": 8192,
    "MAX_SCALE": 256,
    "MAX_LOG2_SIZE": 31,
    "MAX_NESTING": 6,
    "MAX_TENSOR_LIST_SIZE": 64,
}
DRAFT_LEVEL_8K = LEVEL_8K | {"MAX_SHAPE_LEN": 16}
MAX_RANK_8K = LEVEL_8K["MAX_RANK"]


def level_8k(version: Version) -> dict[str, int]:
    """Return the limits of level 8K in one version of the specification, by their names there."""
    return DRAFT_LEVEL_8K if version == DRAFT else LEVEL_8K


def within_level_8k(graph: Graph, depth: int = 0) -> bool:
    """Say whether a graph, valid or not, keeps to level 8K. `depth` is a region's nesting."""
    known = compile_time_values(graph)
    return (
        depth <= LEVEL_8K["MAX_NESTING"]
        and all(map(_tensor_fits, graph.types.values()))
        and all(_node_fits(graph, node, known) for node in graph.nodes)
        and all(within_level_8k(inner, depth + 1) for node in graph.nodes for inner in node.regions)
    )


def _tensor_fits(tensor_type: TensorType) -> bool:
    size_in_bytes = tensor_type.size * max(tensor_type.dtype.bits // 8, 1)
    return len(tensor_type.shape) <= MAX_RANK_8K and size_in_bytes < 1 << LEVEL_8K["MAX_LOG2_SIZE"]


def _sizes_fit(shape: Tensor) -> bool:
    limit = 1 << LEVEL_8K["MAX_LOG2_SIZE"]
    return all(-limit <= size < limit for size in shape.tolist())


def _node_fits(graph: Graph, node: Node, known: Mapping[str, Tensor]) -> bool:
    """Say whether a node keeps to the limits. One too faulty to check counts as within them."""
    record = find_record(graph, node)
    if record is None:
        return True
    # The inputs beyond the operator's fixed operands are the tensors of its list operand.
    listed_inputs = len(node.inputs) - sum(not operand.is_list for operand in record.operands)
    if max(listed_inputs, len(node.outputs)) > LEVEL_8K["MAX_TENSOR_LIST_SIZE"]:
        return False
    # The level also sets how wide the integers are in which shapes are computed.
    if record.computes_shape:
        names = (name for name in (*node.inputs, *node.outputs) if name in known)
        shapes = (known[name] for name in names if graph.types[name].dtype == "shape")
        if not all(map(_sizes_fit, shapes)):
            return False
    if record.level_checks is None or (call := find_call(graph, node)) is None:
        return True
    # A check may read a constant operand, such as RESIZE's `scale`, so the call needs the values.
    checks = record.level_checks(call.on(known_operands(graph, node, known)))
    limits = level_8k(graph.version)
    return all(value <= limits[limit] for limit, values in checks.items() for value in values)
