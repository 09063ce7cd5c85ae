"""Moving a whole graph inside a branch or a loop, or between variables.

A compiler that rewrites a graph rightly may still do it wrongly in a region, where values come from
outside and buffers serve again in the next iteration. Each function here returns a graph with the
same inputs and the same values as outputs. The operators are found by their roles.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import operator_with_role, operators_of
from tosa_harness.tosa.types import SPEC_NAMES, DType, Tensor, TensorType

_FLAG = TensorType(DType.BOOL, ())


def _zeros(names: Sequence[str], types: Mapping[str, TensorType]) -> dict[str, Tensor]:
    return {name: np.zeros(types[name].shape, types[name].dtype.numpy) for name in names}


def _outputs_as(graph: Graph, suffix: str) -> dict[str, TensorType]:
    """Return new names for tensors of the outputs' types."""
    return {f"{name}_{suffix}": graph.types[name] for name in graph.outputs}


def _input_types(graph: Graph) -> dict[str, TensorType]:
    return {name: graph.types[name] for name in graph.inputs}


def _in_branch(graph: Graph, *, condition: bool) -> tuple[Graph, dict[str, Tensor]]:
    """The graph is the branch that an input chooses, and the other branch gives zeros."""
    inputs, results = _input_types(graph), _outputs_as(graph, "result")
    other = Graph((), inputs | results, graph.inputs, (*results,), _zeros([*results], results))
    branches = (graph, other) if condition else (other, graph)
    attrs = dict(zip(("then_graph", "else_graph"), branches, strict=True))
    node = Node(operator_with_role("branch"), ("condition", *inputs), (*results,), attrs)
    whole = Graph((node,), {"condition": _FLAG} | inputs | results, node.inputs, node.outputs)
    return whole, {"condition": np.array(condition)}


def _in_loop(graph: Graph) -> tuple[Graph, dict[str, Tensor]]:
    """The graph is the body of a loop that runs twice, on inputs that must still be intact.

    The loop needs no counter. It goes on while the first of two flags is set, and each iteration
    moves the second flag into the first.
    """
    flags = {"go_on": _FLAG, "go_on_next": _FLAG}
    earlier, results = _outputs_as(graph, "earlier"), _outputs_as(graph, "result")
    state = flags | _input_types(graph) | earlier
    body = replace(
        graph,
        types={**graph.types, **state, "stop": _FLAG},
        inputs=(*state,),
        outputs=("go_on_next", "stop", *graph.inputs, *graph.outputs),
        constants=graph.constants | {"stop": np.array(False)},
    )
    regions = {"cond_graph": Graph((), state, (*state,), ("go_on",)), "body_graph": body}
    final = {f"{name}_final": state[name] for name in (*flags, *graph.inputs)} | results
    node = Node(operator_with_role("loop"), (*state,), (*final,), regions)
    inputs = (*flags, *graph.inputs)
    whole = Graph((node,), state | final, inputs, (*results,), _zeros([*earlier], earlier))
    return whole, dict.fromkeys(flags, np.array(True))


def _declared(variable: str, tensor_type: TensorType) -> Node:
    declared = {"var_shape": tensor_type.shape, "type": SPEC_NAMES[tensor_type.dtype]}
    attrs = {"name": variable, **declared, "initial_value": None}
    return Node(operator_with_role("declare_variable"), (), (), attrs)


def _written(variable: str, source: str) -> Node:
    return Node(operator_with_role("write_variable"), (source,), (), {"name": variable})


def _written_and_read(variable: str, source: str, result: str) -> list[Node]:
    read = Node(operator_with_role("read_variable"), (), (result,), {"name": variable})
    return [_written(variable, source), read]


def _storable(graph: Graph, names: Sequence[str]) -> list[str]:
    """List those of the tensors whose type a variable can have."""
    declare = operators_of(graph.version)[operator_with_role("declare_variable")]
    dtypes = {mode.acc for mode in declare.modes}
    return [name for name in names if graph.types[name].dtype in dtypes]


def _surrounded(
    graph: Graph,
    inputs: Mapping[str, str],
    before: Sequence[Node],
    after: Sequence[Node],
    outputs: Mapping[str, str],
) -> Graph:
    """Put nodes round a graph. The mappings name what takes an input's or an output's place."""
    new_types = {new: graph.types[old] for old, new in (*inputs.items(), *outputs.items())}
    return replace(
        graph,
        nodes=(*before, *graph.nodes, *after),
        types={**graph.types, **new_types},
        inputs=tuple(inputs.get(name, name) for name in graph.inputs),
        outputs=tuple(outputs.get(name, name) for name in graph.outputs),
    )


def _between_variables(graph: Graph) -> tuple[Graph, dict[str, Tensor]]:
    """Each input and output whose type a variable can have goes through one.

    An input's variable is overwritten with zeros after it is read, and before the value is used.
    """
    zeros: dict[str, TensorType] = {}

    def through_variable(source: str, result: str, tensor_type: TensorType) -> list[Node]:
        variable = f"{source}_variable"
        zeros[f"{source}_zeros"] = tensor_type
        passed = _written_and_read(variable, source, result)
        return [_declared(variable, tensor_type), *passed, _written(variable, f"{source}_zeros")]

    types = graph.types
    inputs = {name: f"{name}_given" for name in _storable(graph, graph.inputs)}
    outputs = {name: f"{name}_result" for name in _storable(graph, graph.outputs)}
    before = [n for old, new in inputs.items() for n in through_variable(new, old, types[old])]
    after = [n for old, new in outputs.items() for n in through_variable(old, new, types[old])]
    constants = graph.constants | _zeros([*zeros], zeros)
    with_zeros = replace(graph, types={**types, **zeros}, constants=constants)
    return _surrounded(with_zeros, inputs, before, after, outputs), {}


def _as_update(graph: Graph) -> tuple[Graph, dict[str, Tensor]]:
    """An input is read from a variable, and an output that depends on it is written back there.

    That is how front ends write an update in place. Each output takes the first input that it can:
    one of its own type, which no other output has taken.
    """
    origins = {name: [name] for name in _storable(graph, graph.inputs)}
    for node in graph.nodes:
        found = dict.fromkeys(one for name in node.inputs for one in origins.get(name, ()))
        origins.update({key: [*found] for key in node.outputs})
    inputs, outputs, before, after = {}, {}, [], []
    for output in graph.outputs:
        tensor_type = graph.types[output]
        fitting = (one for one in origins.get(output, ()) if graph.types[one] == tensor_type)
        if state := next((one for one in fitting if one not in inputs), None):
            variable = f"{state}_variable"
            inputs[state], outputs[output] = f"{state}_given", f"{output}_result"
            before += [_declared(variable, tensor_type)]
            before += _written_and_read(variable, inputs[state], state)
            after += _written_and_read(variable, output, outputs[output])
    return _surrounded(graph, inputs, before, after, outputs), {}


ENCLOSURES: dict[str, Callable[[Graph], tuple[Graph, dict[str, Tensor]]]] = {
    "then_branch": partial(_in_branch, condition=True),
    "else_branch": partial(_in_branch, condition=False),
    "loop": _in_loop,
    "variables": _between_variables,
    "update": _as_update,
}
"""By the values of the key `within`. Each function gives the new graph, and the values of any
inputs that it has put in front of the old ones."""
