"""The ERROR_IF checks of whole graphs, and the inference of result types that they rest on."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from tosa_harness.tosa.errors import InvalidGraph, Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.operators import CUSTOM_OPERATORS, OPERATORS
from tosa_harness.tosa.record import Call, Operator, error_if
from tosa_harness.tosa.types import SPEC_TYPES, DType, Tensor, TensorType

MAX_NESTING = 256


def record_of(op: str, attrs: Mapping[str, Any]) -> Operator:
    """Return an operator's record. A CUSTOM operator that has an oracle has its own."""
    if op not in OPERATORS:
        raise Unsupported(f"{op.upper()} is not an operator of TOSA 1.0")
    if op == "custom":
        key = (attrs.get("domain_name", ""), attrs.get("operator_name", ""))
        return CUSTOM_OPERATORS.get(key, OPERATORS[op])
    return OPERATORS[op]


def takes_unsigned(graph: Graph, name: str) -> bool:
    """Say whether an operator reads this tensor as unsigned."""
    return any(
        record.is_unsigned(operand.name, node.attrs)
        for node in graph.nodes
        if name in node.inputs and (record := OPERATORS.get(node.op))
        for operand, taken in zip(record.operands, node.inputs, strict=False)
        if taken == name
    )


def gives_unsigned(graph: Graph, name: str) -> bool:
    """Say whether the operator that computes this tensor writes it as unsigned."""
    return any(
        record.is_unsigned(record.results[0], node.attrs)
        for node in graph.nodes
        if name in node.outputs and (record := OPERATORS.get(node.op)) and record.results
    )


def matching_modes(
    record: Operator, inputs: Sequence[DType], outputs: Sequence[DType], attrs: Mapping[str, Any]
) -> list[Mode]:
    """List the type modes that fit. With no `outputs`, any result type does."""
    fitting = _fitting(record, tuple(inputs), tuple(outputs), _accumulator(attrs))
    return [mode for mode in fitting if record.admits(mode, attrs)]


def _accumulator(attrs: Mapping[str, Any]) -> DType | None:
    return SPEC_TYPES.get(attrs.get("acc_type") or attrs.get("type", ""))


@lru_cache(4096)
def _fitting(
    record: Operator, inputs: tuple[DType, ...], outputs: tuple[DType, ...], acc: DType | None
) -> list[Mode]:
    return [
        mode
        for mode in record.modes
        if _fit(mode.inputs, inputs) and _fit(mode.outputs, outputs) and acc in (None, mode.acc)
    ]


def _fit(slots: Sequence[DType | None], dtypes: Sequence[DType]) -> bool:
    last = len(slots) - 1  # a list operand repeats it
    return all(slots[min(index, last)] in (None, dtype) for index, dtype in enumerate(dtypes))


def make_call(
    record: Operator,
    types: Sequence[TensorType],
    operands: Sequence[Tensor] | None,
    attrs: Mapping[str, Any],
    declared: Sequence[TensorType] = (),
    outputs: Sequence[DType] = (),
    beyond_profiles: bool = False,
) -> Call:
    """Check operands and attributes against the record, and find their type mode."""
    _check_operands(record, types)
    if operands is None:
        operands = [held.placeholder() for held in types]
    attrs = {name: attrs[name] for name in record.attributes}
    _check_attributes(record, attrs)
    inputs, outputs = [held.dtype for held in types], [held.dtype for held in declared] or outputs
    if "output_list" not in record.results and outputs:
        wanted = len(record.results)
        error_if(len(outputs) != wanted, f"it has {len(outputs)} results, not {wanted}")
    found = matching_modes(record, inputs, outputs, attrs)
    if not found and beyond_profiles:
        found = _plain_mode(record, inputs, list(outputs), attrs)
    if len(found) != 1:
        raise InvalidGraph(_why_no_mode(record, inputs, outputs, attrs, found))
    return Call(record, found[0], types, operands, attrs, declared)


def _why_no_mode(
    record: Operator,
    inputs: Sequence[DType],
    outputs: Sequence[DType],
    attrs: Mapping[str, Any],
    found: list[Mode],
) -> str:
    if found:
        return f"its result could be {' or '.join(mode.output for mode in found)}: state which"
    given = ", ".join(inputs) + (f" -> {', '.join(outputs)}" if outputs else "")
    accumulator = f" with acc_type {attrs['acc_type']}" if "acc_type" in attrs else ""
    return (
        f"it has no type mode ({given}){accumulator}; its signature is "
        f"({record.table.signature.strip()}) for {' | '.join(mode.name for mode in record.modes)}"
    )


def _plain_mode(
    record: Operator, inputs: list[DType], outputs: list[DType], attrs: Mapping[str, Any]
) -> list[Mode]:
    """Make up a mode that is outside the profiles, if its meaning is plain."""
    slots = tuple(inputs[: len(record.operands)])
    complete = (len(slots), len(outputs)) == (len(record.operands), len(record.results))
    if not complete or not _fit(slots, inputs):
        return []
    name = ",".join(dict.fromkeys(dtype for dtype in (*inputs, *outputs) if dtype != "shape"))
    mode = Mode(name, slots, tuple(outputs), _accumulator(attrs))
    return [mode] if record.table.resembles(mode) and record.admits(mode, attrs) else []


def _check_operands(record: Operator, types: Sequence[TensorType]) -> None:
    wanted = len(record.operands)
    enough = len(types) >= wanted - 1 if record.has_list else len(types) == wanted
    error_if(not enough, f"it has {len(types)} operands, not {wanted}")
    for index, held in enumerate(types):
        operand = record.operand_at(index)
        if len(held.shape) not in operand.ranks:
            least = "" if len(operand.ranks) == 1 else "at least "
            raise InvalidGraph(
                f"{operand.name} is {held}, and needs rank {least}{operand.ranks[0]}"
            )
        if operand.single and held.shape != (1,):
            raise InvalidGraph(f"{operand.name} is {held}, and needs shape [1]")
        _check_size(operand.name, held)


def _check_size(name: str, held: TensorType) -> None:
    least = 0 if held.dtype == "shape" else 1  # the shape of a scalar is empty
    if held.shape and min(held.shape) < least:
        raise InvalidGraph(f"{name} is {held}, and no dimension may be below {least}")


def _check_attributes(record: Operator, attrs: Mapping[str, Any]) -> None:
    for name, attribute in record.attributes.items():
        value = attrs[name]
        if attribute.choices and value not in attribute.choices:
            raise InvalidGraph(f"{name} is {value}, not one of {', '.join(attribute.choices)}")
        if attribute.length is not None and len(value) != attribute.length:
            raise InvalidGraph(f"{name} has {len(value)} values, not {attribute.length}")


def result_types(call: Call) -> list[TensorType]:
    """Apply the operator's shape rule, with its ERROR_IF checks."""
    found = call.op.shape(call)
    if not isinstance(found, list):
        found = [TensorType(dtype, found) for dtype in call.types.outputs if dtype]
    for held in found:
        _check_size("the result", held)
    return found


def call_of(graph: Graph, node: Node, operands: Sequence[Tensor] | None = None) -> Call:
    """Return a node's call, on `operands`, or on placeholders for them."""
    types = [graph.types[name] for name in node.inputs]
    return make_call(
        record_of(node.op, node.attrs),
        types,
        operands,
        node.attrs,
        [graph.types[name] for name in node.outputs],
        beyond_profiles=graph.beyond_profiles,
    )


def validate(graph: Graph, inputs: Mapping[str, Tensor] | None = None, depth: int = 0) -> None:
    """Raise `InvalidGraph` if the graph meets an ERROR_IF, in any region."""
    error_if(depth > MAX_NESTING, f"regions are nested more than {MAX_NESTING} deep")
    values = {**graph.known_values(), **(inputs or {})}
    defined = {*graph.inputs, *graph.constants}
    for name in (*defined, *graph.outputs):
        error_if(name not in graph.types, f"the tensor {name!r} is not declared")
    # The section "Operator Graphs" says so of every tosa_graph_t, which a region is too.
    for side, names in (("input", graph.inputs), ("output", graph.outputs)):
        for name in names:
            is_shape = graph.types[name].dtype == "shape"
            error_if(is_shape, f"{name!r} is a shape, which cannot be an {side} of a graph")
    for name, held in graph.types.items():
        if len(held.shape) > graph.max_rank:
            raise InvalidGraph(f"{name} is {held}, and the level allows rank {graph.max_rank}")
    for name in defined:
        _check_size(name, graph.types[name])
    for node in graph.nodes:
        try:
            _validate_node(graph, node, values, defined, depth)
        except InvalidGraph as error:
            where = f" at {node.location}" if node.location and len(graph.nodes) > 1 else ""
            raise InvalidGraph(f"{node.op}{where}: {error}") from None
        defined.update(node.outputs)
    for name in graph.outputs:
        error_if(name not in defined, f"nothing computes the output {name!r}")


def _validate_node(
    graph: Graph, node: Node, values: Mapping[str, Tensor], defined: set[str], depth: int
) -> None:
    for name in node.inputs:
        error_if(name not in defined, f"nothing gives its operand {name!r}")
    for name in node.outputs:
        error_if(name not in graph.types, f"its result {name!r} is not declared")
        error_if(name in defined, f"its result {name!r} has another source")
        _check_size("its result", graph.types[name])
    for region in node.regions:
        validate(region, depth=depth + 1)
    operands = [values[n] if n in values else graph.types[n].placeholder() for n in node.inputs]
    call = call_of(graph, node, operands)
    if any(graph.types[name].dtype == "shape" and name not in values for name in node.inputs):
        return  # checked once the shape is there
    check_results(call)


def check_results(call: Call) -> None:
    """Make the operator's ERROR_IF checks, and hold its stated results to its shape rule."""
    if (found := result_types(call)) != list(call.declared):
        stated, computed = (", ".join(map(str, types)) for types in (call.declared, found))
        raise InvalidGraph(f"its result is stated as ({stated}), but comes out as ({computed})")
