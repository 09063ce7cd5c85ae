"""The records of operators that compute nothing: data nodes, control flow, variables and CUSTOM.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.

`execute.py` gives control flow and variables their meaning, by each record's `role`. A CUSTOM
operator that we can compute has a record of its own. The functions for all those therefore have no
body, and only declare the arguments.

In a table of types, `*` is any type, and what follows `@` says which implementations must support
the row: `both` is either profile, and `none` marks a row that the specification lacks.
"""

from typing import Literal

from tosa_harness.tosa import examples
from tosa_harness.tosa.arguments import Condition, TensorList
from tosa_harness.tosa.data_constraints.tensor_ops import few_iterations
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.modes import BLOCK_SCALED, FLOATS, FP8, MICROSCALING, modes, same_type
from tosa_harness.tosa.precision import exact
from tosa_harness.tosa.record import Call, error_if, operator
from tosa_harness.tosa.shapes import unchanged
from tosa_harness.tosa.types import SPEC_TYPES, Tensor, TensorType

_ANY_TENSOR = same_type(
    "bool@both", "i4", "i8@both", "i16@both", "i32@both", "i48", *FP8, *FLOATS
).in_draft("i64", *BLOCK_SCALED)
_VARIABLE_ROWS = (
    *("i8@PRO-INT+EXT-VARIABLE", "f16@PRO-FP+EXT-VARIABLE", "f32@PRO-FP+EXT-VARIABLE"),
    "bool@none",
)


@operator(
    modes=_ANY_TENSOR.in_draft(*MICROSCALING),
    shape=lambda call: call.values.shape,
    precision=exact,
    role="constant",
)
def const(*, values: Tensor) -> Tensor:
    return values


@operator(
    modes=modes("-> shape", "@both"),
    shape=lambda call: (call.values.size,),
    precision=exact,
    role="constant",
)
def const_shape(*, values: Tensor) -> Tensor:
    return values


@operator(modes=_ANY_TENSOR, shape=unchanged, precision=exact, only_moves=True, is_elementwise=True)
def identity(input1: Tensor) -> Tensor:
    return input1


def _types(region: Graph, names: tuple[str, ...]) -> list[TensorType]:
    return [region.types[name] for name in names]


def _check_same(what: str, actual: list[TensorType], wanted: list[TensorType]) -> None:
    listed = [", ".join(map(str, types)) for types in (actual, wanted)]
    error_if(actual != wanted, f"{what} ({listed[0]}), not ({listed[1]})")


def _check_condition(types: list[TensorType]) -> None:
    single = [(one.dtype, one.size) for one in types] == [("bool", 1)]
    error_if(not single, "the condition is not a single bool")


def _cond_if_types(call: Call) -> list[TensorType]:
    condition, *arguments = call.operand_types
    _check_condition([condition])
    results = _types(call.then_graph, call.then_graph.outputs)
    for name in ("then_graph", "else_graph"):
        region = call.attrs[name]
        _check_same(f"{name} takes", _types(region, region.inputs), arguments)
        _check_same(f"{name} returns", _types(region, region.outputs), results)
    return results


@operator(
    modes=modes("*, * -> *", "@EXT-CONTROLFLOW"),
    shape=_cond_if_types,
    precision=exact,
    results=("output_list",),
    role="branch",
)
def cond_if(
    condition: Condition, input_list: TensorList, *, then_graph: Graph, else_graph: Graph
) -> None: ...


def _while_loop_types(call: Call) -> list[TensorType]:
    state, cond, body = list(call.operand_types), call.cond_graph, call.body_graph
    _check_same("cond_graph takes", _types(cond, cond.inputs), state)
    _check_same("body_graph takes", _types(body, body.inputs), state)
    _check_same("body_graph returns", _types(body, body.outputs), state)
    _check_condition(_types(cond, cond.outputs))
    return state


@operator(
    modes=modes("* -> *", "@EXT-CONTROLFLOW"),
    shape=_while_loop_types,
    precision=exact,
    results=("output_list",),
    role="loop",
    data_constraints=few_iterations,
)
def while_loop(input_list: TensorList, *, cond_graph: Graph, body_graph: Graph) -> None: ...


def _variable_types(call: Call) -> list[TensorType]:
    initial, numpy_type = call.initial_value, SPEC_TYPES[call.type].numpy
    error_if(
        initial is not None and (initial.shape, initial.dtype) != (call.var_shape, numpy_type),
        "initial_value does not have the variable's type and shape",
    )
    return []


@operator(
    modes=modes("-> by T", *_VARIABLE_ROWS),
    shape=_variable_types,
    precision=exact,
    results=(),
    role="declare_variable",
    example=examples.of_the_given_type,
)
def variable(
    *,
    name: str,
    var_shape: tuple[int, ...],
    type: Literal["BOOLEAN", "INT8", "INT16", "INT32", "FP16", "BF16", "FP32"],
    initial_value: Tensor | None = None,
) -> None: ...


@operator(
    modes=same_type(*_VARIABLE_ROWS),
    shape=lambda _: [],
    precision=exact,
    results=(),
    role="write_variable",
)
def variable_write(input1: Tensor, *, name: str) -> None: ...


def _as_declared(call: Call) -> list[TensorType]:
    """Take the results' types from the graph, as the operands do not decide them."""
    error_if(not call.declared, "the type of its result cannot be inferred")
    return list(call.declared)


@operator(
    modes=same_type(*_VARIABLE_ROWS),
    shape=_as_declared,
    precision=exact,
    results=("output1",),
    role="read_variable",
)
def variable_read(*, name: str) -> None: ...


@operator(
    modes=modes("* -> *", "@both"),
    shape=_as_declared,
    precision=exact,
    results=("output_list",),
    role="custom",
)
def custom(
    input_list: TensorList, *, operator_name: str, domain_name: str, implementation_attrs: str = ""
) -> None: ...
