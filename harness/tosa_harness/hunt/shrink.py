"""Candidates for the reducer: smaller trials that may still fail as a given one does.

A trial is a graph with its inputs. `fewer_ops`, `smaller_shapes`, `plainer_attributes` and
`plainer_values` each yield valid candidates, the boldest first. `reducer.py` runs them, and keeps
one only if it is smaller by `size`.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.causes.parts import Trace
from tosa_harness.tosa import microscaling
from tosa_harness.tosa.errors import InvalidGraph
from tosa_harness.tosa.execute import variable_type
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType, Tensor, TensorType, round_to, unsigned
from tosa_harness.tosa.validate import computed_shapes, make_call, result_types

Data = Mapping[str, Tensor]
Resize = Callable[[Tensor], Tensor]
Axis = tuple[str, int]
"""A tensor's name, and one of its axes."""
_MOST_PIECES = 16
"""A tensor's values are simplified in ever smaller pieces, down to about this many."""


def _unchanged(tensor: Tensor) -> Tensor:
    return tensor


def size(trial: Trial) -> tuple[float, ...]:
    """Measure a trial. Tuples compare in order, so shrinking must end.

    The parts are the number of ops, of outputs and regions' arguments, of elements, of constants
    and dynamic axes, the size of list attributes, the number of nonzero values, and how long the
    values are to write.
    """
    graph = trial.graph
    regions = [region for _, node in graph.walk() for region in node.regions]
    data = _data(trial).values()
    lists = [v for node in trial.graph.nodes for v in node.attrs.values() if isinstance(v, tuple)]
    return (
        sum(1 for _ in graph.walk()),
        len(graph.outputs) + sum(len(region.inputs) + len(region.outputs) for region in regions),
        sum(tensor_type.size + len(tensor_type.shape) for tensor_type in graph.types.values()),
        len(graph.constants) + sum(len(graph.dynamic_axes(name)) for name in graph.inputs),
        sum(abs(item) for items in lists for item in items),
        sum(int(np.count_nonzero(unsigned(tensor))) for tensor in data),
        sum(_digits(tensor) for tensor in data),
    )


def _digits(tensor: Tensor) -> float:
    """Estimate how many bits it takes to write the values. Fractions and signs cost extra."""
    with np.errstate(all="ignore"):
        values = np.nan_to_num(tensor.astype(np.float64))
    return float((np.log2(np.abs(values) + 1) + 4 * (values % 1 != 0) + (values < 0)).sum())


def _data(trial: Trial) -> dict[str, Tensor]:
    return {**trial.inputs, **trial.graph.constants}


def fewer_ops(trial: Trial, suspect: str) -> Iterator[Trial]:
    """Keep some nodes, and feed them what the oracle gives for the others.

    `suspect` is the operator that the failure blames, if any. Each node of that operator is tried
    alone, then with each node that reads it. After that, ever shorter runs of nodes are dropped.
    """
    graph, trace = trial.graph, Trace.of(trial)
    if trace is None:
        return
    for region, node, operands in sorted(trace.computed, key=lambda call: call[1].op != suspect):
        if node.op == suspect or not suspect or region.nodes is not graph.nodes:
            yield trace.part_of(region, [node], operands)
    nodes = graph.nodes
    for source in (node for node in nodes if node.op == suspect):
        for reader in (node for node in nodes if set(node.inputs) & set(source.outputs)):
            yield trace.part([source, reader])
    run = len(nodes) // 2
    while run:
        for start in range(0, len(nodes), run):
            yield trace.part(nodes[:start] + nodes[start + run :])
        run //= 2


def _retyped(
    trial: Trial, changed: Data, nodes: Sequence[Node] | None = None, resize: Resize = _unchanged
) -> Iterator[Trial]:
    """Yield the trial with other data or nodes and its types inferred anew, if that is valid."""
    graph, data = trial.graph, {**_data(trial), **changed}
    for name in (name for name in changed if graph.types[name].dtype.is_block_scaled):
        try:
            microscaling.split(graph.types[name].dtype, data[name])
        except ValueError:
            return  # it was cut in the middle of a block
    inputs = {name: data[name] for name in trial.inputs}
    constants = {name: data[name] for name in graph.constants}
    graph = replace(graph, nodes=tuple(nodes or graph.nodes), constants=constants)
    types = [replace(graph.types[name], shape=inputs[name].shape) for name in graph.inputs]
    with suppress(InvalidGraph):
        graph = _TypeInference(resize).of_graph(graph, types, inputs)
        yield replace(trial, graph=graph, inputs=inputs, test_set=None)


@dataclass
class _TypeInference:
    """Infers the types of a graph and of its regions, after tensors have changed their shapes."""

    resize: Resize
    """Changes the data within regions and variables, as the graph's own data was changed."""
    variables: dict[str, TensorType] = field(default_factory=dict)

    def of_graph(self, graph: Graph, input_types: Sequence[TensorType], inputs: Data) -> Graph:
        """Return the graph with new types. `inputs` has the inputs' values, where known."""
        constants = dict(graph.constants)
        types = dict(zip(graph.inputs, input_types, strict=True))
        types |= {n: replace(graph.types[n], shape=one.shape) for n, one in constants.items()}
        stated = graph.known_values()
        known, nodes = {**stated, **inputs}, []
        for node in graph.nodes:
            record = record_for(graph, node)
            # A computed shape cannot be mended. If it follows the tensors' sizes, it needs no help.
            if record.refit_shape and node.inputs[1] in stated:
                first, name = node.inputs[:2]
                known[name] = record.refit_shape(types[first], known[name])
                types[name] = replace(types[name], shape=known[name].shape)
                constants |= {name: known[name]} if name in constants else {}
            operand_types = [types[name] for name in node.inputs]
            nodes.append(replace(node, attrs=self._attributes(record, node, operand_types)))
            declared = [graph.types[name] for name in node.outputs]
            if record.role == "declare_variable":
                self.variables[node.attrs["name"]] = variable_type(nodes[-1])
            elif record.role == "read_variable":
                declared = [self.variables.get(node.attrs["name"], declared[0])]
            call = make_call(
                record,
                operand_types,
                [known[n] if n in known else types[n].placeholder() for n in node.inputs],
                nodes[-1].attrs,
                declared,
                beyond_profiles=graph.beyond_profiles,
            )
            types.update(zip(node.outputs, result_types(call), strict=True))
            known |= computed_shapes(call, node, known)
        return replace(graph, nodes=tuple(nodes), types=types, constants=constants)

    def _attributes(
        self, record: Operator, node: Node, operand_types: Sequence[TensorType]
    ) -> dict[str, Any]:
        """Return a node's attributes, with its regions or its variable resized."""
        attrs = dict(node.attrs)
        for name, region in attrs.items():
            if isinstance(region, Graph):
                constants = {
                    n: one if region.types[n].dtype == "shape" else self.resize(one)
                    for n, one in region.constants.items()
                }
                arguments = operand_types[record.has_condition :]
                attrs[name] = self.of_graph(replace(region, constants=constants), arguments, {})
        if record.role == "declare_variable":
            attrs["var_shape"] = self.resize(variable_type(node).placeholder()).shape
            if attrs["initial_value"] is not None:
                attrs["initial_value"] = self.resize(attrs["initial_value"])
        return attrs


def _cut_axes(length: int, kept: range, tensor: Tensor) -> Tensor:
    """Keep some indices of each axis of this length."""
    for axis, size in enumerate(tensor.shape):
        tensor = tensor.take(kept, axis) if size == length else tensor
    return tensor


def _tensors(trial: Trial, shapes: bool = False) -> dict[str, Tensor]:
    """Return the inputs and constants that are data, or with `shapes`, those that are shapes."""
    types = trial.graph.types
    return {n: t for n, t in _data(trial).items() if (types[n].dtype == "shape") == shapes}


def smaller_shapes(trial: Trial) -> Iterator[Trial]:
    """Shorten axes, first by halves and then more finely, and at last drop those of size 1.

    Axes that must agree have the same size, so groups of axes of one size are shortened together.
    """
    tensors = _tensors(trial)
    axes = [
        (name, axis) for name, t in tensors.items() for axis in range(t.ndim) if t.shape[axis] > 1
    ]
    groups: dict[tuple[Axis, ...], int] = {}
    for name, axis in sorted(axes, key=lambda pair: -tensors[pair[0]].shape[pair[1]]):
        length = tensors[name].shape[axis]
        alike = [(n, a) for n, a in axes if tensors[n].shape[a] == length]
        found = [alike, [pair for pair in alike if pair[1] == axis], [(name, axis)]]
        found += [sorted([(name, axis), other]) for other in alike[:8] if other[0] != name]
        groups |= {tuple(group): length for group in found}
    for fine in (False, True):
        for group, length in groups.items():
            half, quarter = length // 2, max(length // 4, 2)
            ends = [(0, length - quarter), (quarter, length), (0, length - 1), (1, length)]
            for start, stop in ends if fine else [(0, 1), (0, half), (half, length)]:
                cut = {name: tensors[name] for name, _ in group}
                kept = range(start, max(start, stop))
                for name, axis in group:
                    cut[name] = cut[name].take(kept, axis)
                yield from _retyped(trial, cut, resize=partial(_cut_axes, length, kept))
    rank = max((tensor.ndim for tensor in tensors.values()), default=0)
    for axis in range(rank if rank > 1 else 0):
        full = {name: tensor for name, tensor in tensors.items() if tensor.ndim == rank}
        if all(tensor.shape[axis] == 1 for tensor in full.values()):
            yield from _retyped(
                trial, {name: tensor.squeeze(axis) for name, tensor in full.items()}
            )


def _plainer_lists(items: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Yield all zeros, all ones, and then the list with one item made smaller."""
    for plain in (0, 1):
        yield (plain,) * len(items)
    for index, item in enumerate(items):
        for plain in dict.fromkeys((0, 1, item // 2, item - 1)):
            yield (*items[:index], plain, *items[index + 1 :])


def plainer_attributes(trial: Trial) -> Iterator[Trial]:
    """Make the numbers smaller in list attributes, such as strides, and in shape operands."""
    nodes = trial.graph.nodes
    for index, node in enumerate(nodes):
        for name, value in node.attrs.items():
            for plain in _plainer_lists(value) if isinstance(value, tuple) else ():
                changed = replace(node, attrs={**node.attrs, name: plain})
                yield from _retyped(trial, {}, [*nodes[:index], changed, *nodes[index + 1 :]])
    for name, tensor in _tensors(trial, shapes=True).items():
        for plain in _plainer_lists(tensor.tolist()):
            yield from _retyped(trial, {name: np.array(plain, np.int64)})


def plainer_values(trial: Trial) -> Iterator[Trial]:
    """Replace runs of values by 0, by 1, or by smaller whole numbers.

    Scales stay as they are. Their smallest code is a subnormal, which would invite other faults.
    """
    for name, tensor in _tensors(trial).items():
        dtype = trial.graph.types[name].dtype
        if dtype.is_block_scaled:
            values, scales = microscaling.split(dtype, tensor)
            plainer = (microscaling.join(one, scales) for one in _plainer(values, dtype.value_type))
        else:
            plainer = _plainer(tensor, dtype)
        for changed in () if dtype == microscaling.SCALE_TYPE else plainer:
            yield from _retyped(trial, {name: changed})


def _plainer(tensor: Tensor, dtype: DType) -> Generator[Tensor, None, None]:
    with np.errstate(all="ignore"):
        wide = tensor.astype(np.float64).ravel()
    run = tensor.size
    while run >= max(1, tensor.size // _MOST_PIECES):
        for start in range(0, tensor.size, run):
            part = wide[start : start + run]
            with np.errstate(invalid="ignore"):  # a signalling NaN
                shrunk = [np.trunc(part / divisor) for divisor in (1, 65536, 256, 16, 2)]
            for plain in (0, 1, *(shrunk if run in (1, tensor.size) else ())):
                changed = tensor.flatten()
                changed[start : start + run] = round_to(dtype, np.asarray(plain))
                yield changed.reshape(tensor.shape)
        run //= 2
