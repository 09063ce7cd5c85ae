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


def _between_variables(graph: Graph) -> tuple[Graph, dict[str, Tensor]]:
    """Each input and output whose type a variable can have goes through one.

    An input's variable is overwritten with zeros after it is read, and before the value is used.
    """
    declare = operator_with_role("declare_variable")
    write, read = operator_with_role("write_variable"), operator_with_role("read_variable")
    storable = {mode.acc for mode in operators_of(graph.version)[declare].modes}
    types, constants = dict(graph.types), dict(graph.constants)

    def through_variable(source: str, result: str) -> list[Node]:
        tensor_type = types[source] = types[result] = types.get(source) or types[result]
        name = {"name": f"{source}_variable"}
        declared = {"var_shape": tensor_type.shape, "type": SPEC_NAMES[tensor_type.dtype]}
        zeros = f"{source}_zeros"
        types[zeros] = tensor_type
        constants.update(_zeros([zeros], types))
        return [
            Node(declare, (), (), {**name, **declared, "initial_value": None}),
            Node(write, (source,), (), name),
            Node(read, (), (result,), name),
            Node(write, (zeros,), (), name),
        ]

    inputs = {name: f"{name}_given" for name in graph.inputs if types[name].dtype in storable}
    outputs = {name: f"{name}_result" for name in graph.outputs if types[name].dtype in storable}
    nodes = (
        *(node for name, given in inputs.items() for node in through_variable(given, name)),
        *graph.nodes,
        *(node for name, result in outputs.items() for node in through_variable(name, result)),
    )
    new_inputs = tuple(inputs.get(name, name) for name in graph.inputs)
    new_outputs = tuple(outputs.get(name, name) for name in graph.outputs)
    return Graph(nodes, types, new_inputs, new_outputs, constants), {}


ENCLOSURES: dict[str, Callable[[Graph], tuple[Graph, dict[str, Tensor]]]] = {
    "then_branch": partial(_in_branch, condition=True),
    "else_branch": partial(_in_branch, condition=False),
    "loop": _in_loop,
    "variables": _between_variables,
}
"""By the values of the key `within`. Each function gives the new graph, and the values of any
inputs that it has put in front of the old ones."""
