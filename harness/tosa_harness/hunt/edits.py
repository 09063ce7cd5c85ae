"""Candidates for the reducer that have a simpler structure than a failing graph.

`shrink.fewer_ops` cuts runs of nodes out of a graph. That loses the dead code or the extra outputs
on which a fault may depend, and does not reach into a *region*, the graph that a branch or a loop
runs. The edits here make one small change each, at any depth, and keep all else. An edit need not
be valid: `reducer.py` drops the candidates that are not.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from tosa_harness.case import Trial
from tosa_harness.causes.parts import Trace
from tosa_harness.tosa.dynamic import with_dynamic_axes
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.types import Tensor

Edit = Callable[[Graph], Iterator[Graph]]
"""Yields variants of one graph or region that have the same inputs."""


def simpler_structure(trial: Trial) -> Iterator[Trial]:
    """Yield the trial with fewer outputs, nodes or regions, or with shorter lists of arguments."""
    if (trace := Trace.of(trial)) is None:
        return
    graph = trial.graph
    edited = [
        *_fewer_outputs(graph),
        *_earlier_outputs(graph),
        *_with_given_operands(graph, trace.values),
        *_with_constants_in_regions(graph, trace),
    ]
    for edit in (_inlined_regions, _without_an_unread_node, _bypassed, _shorter_signatures):
        edited += _at_any_depth(graph, edit)
    # Dead code is first dropped along with each edit, which is the larger step, and then kept.
    for tidy in (_without_dead_code, without_unused_tensors):
        for one in map(tidy, edited):
            inputs = {name: trace.values[name] for name in one.inputs}
            yield replace(trial, graph=_remarked(one), inputs=inputs, expect={})


def plainer_interface(trial: Trial) -> Iterator[Trial]:
    """Yield the trial with fewer dynamic axes, or with an input in place of a constant.

    What is left of either is then known to matter.
    """
    graph = trial.graph
    marks = {name: graph.dynamic[name] for name in graph.inputs if name in graph.dynamic}
    for kept in [{}, *({n: axes for n, axes in marks.items() if n != name} for name in marks)]:
        yield replace(trial, graph=with_dynamic_axes(graph, kept))
    fixed = {
        name
        for node in graph.nodes
        for index, name in enumerate(node.inputs)
        if record_for(graph, node).operand_at(index).constant
    }
    for name in [name for name in graph.constants if name not in fixed]:
        constants = {n: tensor for n, tensor in graph.constants.items() if n != name}
        freed = replace(graph, inputs=(*graph.inputs, name), constants=constants)
        yield replace(trial, graph=freed, inputs={**trial.inputs, name: graph.constants[name]})


def _remarked(graph: Graph) -> Graph:
    """Work out the dynamic axes anew, from the marks of the tensors that no node computes."""
    given = [
        *graph.inputs,
        *(name for name in graph.constants if graph.types[name].dtype == "shape"),
    ]
    marks = {name: graph.dynamic[name] for name in given if name in graph.dynamic}
    return with_dynamic_axes(graph, marks) if graph.dynamic else graph


def _with_node(graph: Graph, index: int, *nodes: Node) -> Graph:
    """Put any number of nodes in place of the one at `index`."""
    return replace(graph, nodes=(*graph.nodes[:index], *nodes, *graph.nodes[index + 1 :]))


def _regions(node: Node) -> dict[str, Graph]:
    return {name: value for name, value in node.attrs.items() if isinstance(value, Graph)}


def _with_regions(node: Node, regions: Mapping[str, Graph]) -> Node:
    return replace(node, attrs={**node.attrs, **regions})


def _at_any_depth(graph: Graph, edit: Edit) -> Iterator[Graph]:
    yield from edit(graph)
    yield from _within_regions(graph, edit)


def _within_regions(graph: Graph, edit: Edit) -> Iterator[Graph]:
    for index, node in enumerate(graph.nodes):
        for name, region in _regions(node).items():
            for edited in _at_any_depth(region, edit):
                yield _with_node(graph, index, _with_regions(node, {name: edited}))


def _renamed(graph: Graph, new_names: Mapping[str, str]) -> Graph:
    """Make the nodes and the outputs of a graph read other tensors."""

    def renamed(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(new_names.get(name, name) for name in names)

    nodes = tuple(replace(node, inputs=renamed(node.inputs)) for node in graph.nodes)
    return replace(graph, nodes=nodes, outputs=renamed(graph.outputs))


def _fewer_outputs(graph: Graph) -> Iterator[Graph]:
    for name in graph.outputs if len(graph.outputs) > 1 else ():
        yield replace(graph, outputs=(name,))
        yield replace(graph, outputs=tuple(other for other in graph.outputs if other != name))


def _earlier_outputs(graph: Graph) -> Iterator[Graph]:
    """Return an operand of a node in place of its result."""
    for node in graph.nodes:
        for result in filter(graph.outputs.__contains__, node.outputs):
            for operand in node.inputs[:3]:
                outputs = tuple(operand if name == result else name for name in graph.outputs)
                yield replace(graph, outputs=outputs)


def _with_given_operands(graph: Graph, values: Mapping[str, Tensor]) -> Iterator[Graph]:
    """Put inputs, or else constants, in place of a node."""
    for index, node in enumerate(graph.nodes):
        without = _with_node(graph, index)
        yield replace(without, inputs=(*graph.inputs, *node.outputs))
        yield replace(without, constants=graph.constants | {n: values[n] for n in node.outputs})


def _with_constants_in_regions(graph: Graph, trace: Trace) -> Iterator[Graph]:
    """Put a constant in place of a node of a region: its result on the first turn, if it ran."""

    def edit(region: Graph) -> Iterator[Graph]:
        ran = (operands for where, _, operands in reversed(trace.computed) if where is region)
        values = {name: tensor for operands in ran for name, tensor in operands.items()}
        for index, node in enumerate(region.nodes):
            results = {n: values.get(n, region.types[n].placeholder().copy()) for n in node.outputs}
            yield replace(_with_node(region, index), constants=region.constants | results)

    return _within_regions(graph, edit)


def _without_an_unread_node(graph: Graph) -> Iterator[Graph]:
    read = _names_read(graph)
    for index, node in enumerate(graph.nodes):
        if read.isdisjoint(node.outputs):
            yield _with_node(graph, index)


def _bypassed(graph: Graph) -> Iterator[Graph]:
    """Drop a node, and let its readers take an operand or an input of the same type."""
    for index, node in enumerate(graph.nodes):
        for result in node.outputs if len(node.outputs) == 1 else ():
            for other in dict.fromkeys((*node.inputs, *graph.inputs)):
                if graph.types[other] == graph.types[result]:
                    yield _renamed(_with_node(graph, index), {result: other})


def _inlined_regions(graph: Graph) -> Iterator[Graph]:
    """Put the nodes of a branch, or of one turn of a loop, in place of the node that runs them."""
    for index, node in enumerate(graph.nodes):
        for region in node.regions:
            if [region.types[n] for n in region.outputs] != [graph.types[n] for n in node.outputs]:
                continue
            # A name of the region may be taken in the graph, so each gets a prefix.
            names = {name: f"{node.outputs[0]}_{name}" for name in region.types}
            names |= zip(region.inputs, _arguments(graph, node), strict=True)
            inner = _renamed(region, names)
            nodes = [
                replace(n, outputs=tuple(map(names.__getitem__, n.outputs))) for n in inner.nodes
            ]
            merged = replace(
                _with_node(graph, index, *nodes),
                types={**graph.types, **{names[n]: one for n, one in region.types.items()}},
                constants=graph.constants | {names[n]: one for n, one in region.constants.items()},
            )
            yield _renamed(merged, dict(zip(node.outputs, inner.outputs, strict=True)))


def _arguments(graph: Graph, node: Node) -> tuple[str, ...]:
    """Return the operands that a node passes to its regions."""
    return node.inputs[record_for(graph, node).has_condition :]


def _shorter_signatures(graph: Graph) -> Iterator[Graph]:
    """Drop an argument or a result of a branch, or one tensor of a loop's state."""
    for index, node in enumerate(graph.nodes):
        if not node.regions:
            continue
        arguments, results = range(len(_arguments(graph, node))), range(len(node.outputs))
        if record_for(graph, node).role == "loop":
            shorter = [_without_result(_without_argument(graph, node, at), at) for at in arguments]
        else:
            shorter = [_without_argument(graph, node, at) for at in arguments]
            shorter += [_without_result(node, at) for at in results]
        yield from (_with_node(graph, index, one) for one in shorter if one.outputs)


def _without(names: tuple[str, ...], position: int) -> tuple[str, ...]:
    return (*names[:position], *names[position + 1 :])


def _without_argument(graph: Graph, node: Node, position: int) -> Node:
    regions = {
        n: replace(r, inputs=_without(r.inputs, position)) for n, r in _regions(node).items()
    }
    inputs = _without(node.inputs, position + record_for(graph, node).has_condition)
    return replace(_with_regions(node, regions), inputs=inputs)


def _without_result(node: Node, position: int) -> Node:
    # The region that gives a loop its condition has one result, and keeps it.
    regions = {
        name: replace(region, outputs=_without(region.outputs, position))
        for name, region in _regions(node).items()
        if len(region.outputs) == len(node.outputs)
    }
    return replace(_with_regions(node, regions), outputs=_without(node.outputs, position))


def _names_read(graph: Graph) -> set[str]:
    return {*graph.outputs, *(name for node in graph.nodes for name in node.inputs)}


def _without_dead_code(graph: Graph, is_region: bool = False) -> Graph:
    """Drop the nodes whose results nothing needs. A node with no result acts on a variable."""
    live, kept = set(graph.outputs), []
    for node in reversed(graph.nodes):
        if not node.outputs or not live.isdisjoint(node.outputs):
            live.update(node.inputs)
            regions = {n: _without_dead_code(r, is_region=True) for n, r in _regions(node).items()}
            kept.append(_with_regions(node, regions))
    return without_unused_tensors(replace(graph, nodes=tuple(reversed(kept))), is_region)


def without_unused_tensors(graph: Graph, is_region: bool = False) -> Graph:
    """Drop the constants that nothing reads. Outside regions, drop such inputs too."""
    nodes = tuple(
        _with_regions(
            node, {n: without_unused_tensors(r, is_region=True) for n, r in _regions(node).items()}
        )
        for node in graph.nodes
    )
    read = _names_read(graph)
    inputs = tuple(name for name in graph.inputs if is_region or name in read)
    used = {*read, *inputs, *(name for node in nodes for name in node.outputs)}
    return replace(
        graph,
        nodes=nodes,
        types={name: one for name, one in graph.types.items() if name in used},
        inputs=inputs,
        outputs=graph.outputs if is_region else tuple(dict.fromkeys(graph.outputs)),
        constants={name: one for name, one in graph.constants.items() if name in read},
    )
