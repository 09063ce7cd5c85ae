"""Working out which sizes of a graph's results a compiler cannot know.

A *dynamic* axis is one whose size the compiler is not told: MLIR writes it as `?`. A graph's types
always have real sizes, and `Graph.dynamic` marks the dynamic axes beside them. A file states the
marks of every tensor. A manifest or a fuzzer marks only inputs, and `with_dynamic_axes` marks what
follows from those.

No operator needs a rule of its own for that. An axis of a result is dynamic if the operator's shape
rule gives it another size when the dynamic axes of the operands have other sizes. A computed
shape is marked in the same way, at the places whose values change.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from tosa_harness.tosa.errors import InvalidGraph, Unpredictable
from tosa_harness.tosa.graph import Axes, Graph, Node
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Shape, Tensor
from tosa_harness.tosa.validate import compile_time_values, find_call, known_operands, result_types

_LARGEST_STEP = 8
"""How far an axis is grown in search of another valid size. A window moves by whole strides."""


class _OperandAxis(NamedTuple):
    operand: int
    axis: int


def with_dynamic_axes(graph: Graph, marked: Mapping[str, Iterable[int]]) -> Graph:
    """Return the graph with these axes of its inputs dynamic, and all the axes that depend on them.

    `marked` may also have the shape operands that `Graph.dynamic` describes. The graph's earlier
    marks are dropped.
    """
    dynamic = {name: tuple(sorted(set(axes))) for name, axes in marked.items()}
    known, nodes = compile_time_values(graph), []
    for node in graph.nodes:
        operand_axes = [dynamic.get(name, ()) for name in node.inputs]
        result_axes: Sequence[Axes] = ()
        call = find_call(graph, node) if any(operand_axes) else None
        if call and call.op.is_control_flow:
            node, result_axes = _through_regions(node, call, operand_axes)
        elif call and call.op.role == "compute":
            call = call.on(known_operands(graph, node, known))
            result_axes = [_axes_that_vary(call, operand_axes)] * len(node.outputs)
        dynamic.update(zip(node.outputs, result_axes, strict=False))
        nodes.append(node)
    return replace(graph, nodes=tuple(nodes), dynamic={n: a for n, a in dynamic.items() if a})


def _through_regions(node: Node, call: Call, operand_axes: list[Axes]) -> tuple[Node, list[Axes]]:
    """Mark the regions of a control-flow node. Return the new node, and its results' marks."""
    is_loop = call.op.role == "loop"
    arguments = operand_axes[call.op.has_condition :]
    while True:
        regions = {
            name: with_dynamic_axes(
                region, {**region.dynamic, **dict(zip(region.inputs, arguments, strict=False))}
            )
            for name, region in node.attrs.items()
            if isinstance(region, Graph)
        }
        returned = [list(map(one.dynamic_axes, one.outputs)) for one in regions.values()]
        # A loop's last region is its body, whose results are the next turn's arguments.
        results = _unions([arguments, returned[-1]] if is_loop else returned)
        if not is_loop or results == arguments:
            return replace(node, attrs={**node.attrs, **regions}), results
        arguments = results


def _unions(alternatives: Sequence[Sequence[Axes]]) -> list[Axes]:
    """Merge the marks of several lists of tensors, position by position."""
    return [tuple(sorted(set().union(*axes))) for axes in zip(*alternatives, strict=False)]


def _axes_that_vary(call: Call, operand_axes: Sequence[Axes]) -> Axes:
    """Return the axes of an operator's results that its dynamic operand axes decide."""
    if not call.declared:
        return ()
    # A size that a shape operand leaves to be inferred is that of the same axis of the result.
    varying = set(operand_axes[-1]) if call.op.inferred_sizes else set()
    try:
        stated = _result_sizes(call) if call.op.computes_shape else call.declared[0].shape
    except (InvalidGraph, Unpredictable):
        return ()
    for group in _groups(call, operand_axes[: -1 if call.op.inferred_sizes else None]):
        grown = _results_if_grown(call, group)
        # One other size can leave a quotient as it is, so a computed shape is tried with all.
        for other in grown if call.op.computes_shape else islice(grown, 1):
            varying.update(axis for axis, size in enumerate(stated) if other[axis] != size)
    return tuple(sorted(varying))


def _groups(call: Call, operand_axes: Sequence[Axes]) -> Iterable[tuple[_OperandAxis, ...]]:
    """List the sets of dynamic axes to grow together, as axes that must agree have one size."""
    groups: dict[object, list[_OperandAxis]] = defaultdict(list)
    for index, axes in enumerate(operand_axes):
        for axis, size in enumerate(_operand_sizes(call, index)):
            keys = ((index, axis, size), (axis, size), size) if axis in axes else ()
            for key in keys:
                groups[key].append(_OperandAxis(index, axis))
    return dict.fromkeys(map(tuple, groups.values()))


def _results_if_grown(call: Call, group: Sequence[_OperandAxis]) -> Iterator[Shape]:
    """Yield the first result's sizes for each larger size of these axes that is valid."""
    size = _operand_sizes(call, group[0].operand)[group[0].axis]
    for grown in (*range(size + 1, size + 1 + _LARGEST_STEP), 2 * size):
        types = list(call.operand_types)
        operands: list[Tensor] = list(call.operands)
        for index, axis in group:
            if types[index].dtype == "shape":
                operands[index] = operands[index].copy()
                operands[index][axis] = min(max(grown, DType.I64.min), DType.I64.max)
                continue
            shape = types[index].shape
            types[index] = replace(types[index], shape=(*shape[:axis], grown, *shape[axis + 1 :]))
            operands[index] = types[index].placeholder()
        with suppress(InvalidGraph, Unpredictable):
            yield _result_sizes(replace(call, operand_types=types, operands=operands))


def _operand_sizes(call: Call, index: int) -> Shape:
    """Return what an operand's marks refer to: a tensor's sizes, or a shape's values."""
    tensor_type = call.operand_types[index]
    return (
        tuple(call.operands[index].tolist()) if tensor_type.dtype == "shape" else tensor_type.shape
    )


def _result_sizes(call: Call) -> Shape:
    """Return the same for the first result, after the ERROR_IF checks."""
    shape = result_types(call)[0].shape
    return tuple(call.evaluate()[0].tolist()) if call.op.computes_shape else shape
