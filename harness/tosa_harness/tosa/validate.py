"""Validating a graph, and inferring the types of an operator's results.

`validate` raises `InvalidGraph` for a graph that meets one of the specification's ERROR_IF
conditions. For each node it takes two steps, which other code also uses by themselves. `make_call`
checks the operands and attributes against the operator's *record* (its `Operator` object), and
finds their *type mode*, a row of its table of supported types. `result_types` applies the record's
shape rule, which makes the operator's own checks.

A shape rule may read shape operands. In the draft those can be computed by other nodes, but always
from constants and from tensors' sizes, so `computed_shapes` works them out before the graph runs.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from tosa_harness.tosa.errors import InvalidGraph, Unpredictable, Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import find_record, operators_of, record_for
from tosa_harness.tosa.microscaling import has_whole_blocks
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.record import Call, Operator, error_if
from tosa_harness.tosa.types import SPEC_TYPES, DType, Tensor, TensorType

MAX_NESTING = 256
"""How deep regions may nest at any level of the specification."""


def takes_unsigned(graph: Graph, name: str) -> bool:
    """Say whether an operator reads this tensor as unsigned."""
    return any(
        record.is_unsigned(operand.name, node.attrs)
        for node in graph.nodes
        if name in node.inputs and (record := find_record(graph, node))
        for operand, taken in zip(record.operands, node.inputs, strict=False)
        if taken == name
    )


def gives_unsigned(graph: Graph, name: str) -> bool:
    """Say whether the operator that computes this tensor writes it as unsigned."""
    return any(
        record.is_unsigned(record.results[0], node.attrs)
        for node in graph.nodes
        if name in node.outputs and (record := find_record(graph, node)) and record.results
    )


def matching_modes(
    record: Operator, inputs: Sequence[DType], outputs: Sequence[DType], attrs: Mapping[str, Any]
) -> list[Mode]:
    """List the record's type modes for these types. With no `outputs`, any result type does."""
    fitting = modes_of_types(record, inputs, outputs, attrs)
    return [mode for mode in fitting if record.admits(mode, attrs)]


def modes_of_types(
    record: Operator, inputs: Sequence[DType], outputs: Sequence[DType], attrs: Mapping[str, Any]
) -> list[Mode]:
    """List the modes as `matching_modes` does, heeding no attribute but one that states a type."""
    return _modes_with_types(record, tuple(inputs), tuple(outputs), _accumulator(attrs))


def _accumulator(attrs: Mapping[str, Any]) -> DType | None:
    """Return the type that the attributes state for an accumulator or for a variable."""
    return SPEC_TYPES.get(attrs.get("acc_type") or attrs.get("type", ""))


@lru_cache(4096)
def _modes_with_types(
    record: Operator, inputs: tuple[DType, ...], outputs: tuple[DType, ...], acc: DType | None
) -> list[Mode]:
    return [
        mode
        for mode in _modes_that_start_with(record, inputs[:1])
        if _types_fit(mode.inputs, inputs)
        and _types_fit(mode.outputs, outputs)
        and acc in (None, mode.acc)
    ]


@cache
def _modes_that_start_with(record: Operator, inputs: tuple[DType, ...]) -> list[Mode]:
    """Narrow a table down by its first type. In the draft, some have hundreds of rows."""
    return [mode for mode in record.modes if _types_fit(mode.inputs, inputs)]


def _types_fit(slots: Sequence[DType | None], dtypes: Sequence[DType]) -> bool:
    last = len(slots) - 1  # every tensor of a list operand takes the last slot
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
    """Check operands and attributes against the record, and find their one type mode.

    With no `operands`, the call gets placeholders. Where the operands' types leave a choice of
    modes, `declared`, the results' whole types, or else `outputs`, their element types, decides.

    With `beyond_profiles`, types that the table lacks are accepted if they resemble one of its
    rows.
    """
    _check_operands(record, types)
    if operands is None:
        operands = [tensor_type.placeholder() for tensor_type in types]
    for name, default in record.later_defaults.items():
        error_if(attrs.get(name, default) != default, f"TOSA {record.version} has no {name}")
    attrs = {name: attrs[name] for name in record.attributes}
    _check_attributes(record, attrs)
    inputs, outputs = (
        [tensor_type.dtype for tensor_type in types],
        [tensor_type.dtype for tensor_type in declared] or outputs,
    )
    if not record.has_result_list and outputs:
        wanted = len(record.results)
        error_if(len(outputs) != wanted, f"it has {len(outputs)} results, not {wanted}")
    found = matching_modes(record, inputs, outputs, attrs)
    if not found and beyond_profiles:
        found = _mode_beyond_profiles(record, inputs, list(outputs), attrs)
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
    """Word the error for a call that has no type mode, or several, which `found` then lists."""
    if found:
        return f"its result could be {' or '.join(mode.output for mode in found)}: state which"
    given = ", ".join(inputs) + (f" -> {', '.join(outputs)}" if outputs else "")
    accumulator = f" with acc_type {attrs['acc_type']}" if "acc_type" in attrs else ""
    return (
        f"it has no type mode ({given}){accumulator}; its signature is "
        f"({record.table.signature.strip()}) for {' | '.join(mode.name for mode in record.modes)}"
    )


def _mode_beyond_profiles(
    record: Operator, inputs: list[DType], outputs: list[DType], attrs: Mapping[str, Any]
) -> list[Mode]:
    """Make up a mode that the operator's table lacks, if it resembles one of the table's rows."""
    # A mode has one type for each operand, so all the tensors of a list must share the first's.
    slots = tuple(inputs[: len(record.operands)])
    complete = (len(slots), len(outputs)) == (len(record.operands), len(record.results))
    if not complete or not _types_fit(slots, inputs):
        return []
    name = ",".join(dict.fromkeys(dtype for dtype in (*inputs, *outputs) if dtype != "shape"))
    mode = Mode(name, slots, tuple(outputs), _accumulator(attrs))
    return [mode] if record.table.resembles(mode) and record.admits(mode, attrs) else []


def _check_operands(record: Operator, types: Sequence[TensorType]) -> None:
    wanted = len(record.operands)
    # A list operand may be empty.
    enough = len(types) >= wanted - 1 if record.has_list else len(types) == wanted
    error_if(not enough, f"it has {len(types)} operands, not {wanted}")
    for index, tensor_type in enumerate(types):
        operand = record.operand_at(index)
        if len(tensor_type.shape) not in operand.ranks:
            least = "" if len(operand.ranks) == 1 else "at least "
            raise InvalidGraph(
                f"{operand.name} is {tensor_type}, and needs rank {least}{operand.ranks[0]}"
            )
        if operand.single and tensor_type.shape != (1,):
            raise InvalidGraph(f"{operand.name} is {tensor_type}, and needs shape [1]")
        _check_size(operand.name, tensor_type)


def _check_size(name: str, tensor_type: TensorType) -> None:
    least = 0 if tensor_type.dtype == "shape" else 1  # the shape of a scalar is empty
    if tensor_type.shape and min(tensor_type.shape) < least:
        raise InvalidGraph(f"{name} is {tensor_type}, and no dimension may be below {least}")
    # Every operator that takes or gives a block-scaled tensor has this ERROR_IF.
    if tensor_type.dtype.is_block_scaled and not has_whole_blocks(tensor_type.shape):
        raise InvalidGraph(f"{name} is {tensor_type}, and needs whole blocks on its last axis")


def _check_attributes(record: Operator, attrs: Mapping[str, Any]) -> None:
    for name, attribute in record.attributes.items():
        value = attrs[name]
        if attribute.choices and value not in attribute.choices:
            raise InvalidGraph(f"{name} is {value}, not one of {', '.join(attribute.choices)}")
        if attribute.length is not None and len(value) != attribute.length:
            raise InvalidGraph(f"{name} has {len(value)} values, not {attribute.length}")


def result_types(call: Call) -> list[TensorType]:
    """Apply the operator's shape rule, with its ERROR_IF checks, and return the results' types."""
    found = call.op.shape(call)
    if not isinstance(found, list):
        found = [TensorType(dtype, found) for dtype in call.types.outputs if dtype]
    for tensor_type in found:
        _check_size("the result", tensor_type)
    return found


def call_of(graph: Graph, node: Node, operands: Sequence[Tensor] | None = None) -> Call:
    """Return a node's call, on `operands`, or on placeholders for them."""
    types = [graph.types[name] for name in node.inputs]
    return make_call(
        record_for(graph, node),
        types,
        operands,
        node.attrs,
        [graph.types[name] for name in node.outputs],
        beyond_profiles=graph.beyond_profiles,
    )


def find_call(graph: Graph, node: Node) -> Call | None:
    """Return a node's call on placeholders, or None if the node does not fit any record."""
    try:
        return call_of(graph, node)
    except (InvalidGraph, Unsupported, KeyError):  # the last for a missing tensor or attribute
        return None


def known_operands(graph: Graph, node: Node, values: Mapping[str, Tensor]) -> list[Tensor]:
    """Return a node's operands, with a placeholder for each one that `values` lacks."""
    return [values[n] if n in values else graph.types[n].placeholder() for n in node.inputs]


def computed_shapes(call: Call, node: Node, values: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return the shapes that a valid node computes, by name. `values` has the known operands.

    There are none if it gives tensors, if an operand that it reads is unknown, or if it breaks a
    REQUIRE.
    """
    if not call.op.computes_shape or _lacks_sizes(call.op, node, values):
        return {}
    try:
        return dict(zip(node.outputs, call.evaluate(), strict=True))
    except Unpredictable:
        return {}


def compile_time_values(graph: Graph) -> dict[str, Tensor]:
    """Return a graph's constants and the shapes that it computes. The graph need not be valid."""
    values = graph.known_values()
    for node in graph.nodes:
        record = find_record(graph, node)
        if record and record.computes_shape and (call := find_call(graph, node)):
            call = call.on(known_operands(graph, node, values))
            with suppress(InvalidGraph):
                check_results(call)
                values |= computed_shapes(call, node, values)
    return values


def _lacks_sizes(record: Operator, node: Node, values: Mapping[str, Tensor]) -> bool:
    """Say whether `values` lacks an operand that the node's shape rule needs."""
    return any(
        record.operand_at(index).stays_constant and name not in values
        for index, name in enumerate(node.inputs)
    )


def validate(graph: Graph, inputs: Mapping[str, Tensor] | None = None, depth: int = 0) -> None:
    """Raise `InvalidGraph` if the graph, or any region in it, meets an ERROR_IF.

    Some conditions are on values, such as zero points. They are checked for constants and for the
    `inputs` that are given. `depth` is a region's nesting.
    """
    operators_of(graph.version)  # raises `Unsupported` for a version that we do not know
    error_if(depth > MAX_NESTING, f"regions are nested more than {MAX_NESTING} deep")
    # `values` has the tensors whose data is known, and `defined` all that a node may read so far.
    values = {**graph.known_values(), **(inputs or {})}
    defined = {*graph.inputs, *graph.constants}
    for name in (*defined, *graph.outputs):
        error_if(name not in graph.types, f"the tensor {name!r} is not declared")
    # No graph or region may take or return a shape: see the specification's "Operator Graphs".
    for side, names in (("input", graph.inputs), ("output", graph.outputs)):
        for name in names:
            is_shape = graph.types[name].dtype == "shape"
            error_if(is_shape, f"{name!r} is a shape, which cannot be an {side} of a graph")
    for name, tensor_type in graph.types.items():
        if len(tensor_type.shape) > graph.max_rank:
            raise InvalidGraph(
                f"{name} is {tensor_type}, and the level allows rank {graph.max_rank}"
            )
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
    graph: Graph, node: Node, values: dict[str, Tensor], defined: set[str], depth: int
) -> None:
    """Validate one node, and add any shape that it computes to `values`."""
    for name in node.inputs:
        error_if(name not in defined, f"nothing gives its operand {name!r}")
    for name in node.outputs:
        error_if(name not in graph.types, f"its result {name!r} is not declared")
        error_if(name in defined, f"its result {name!r} has another source")
        _check_size("its result", graph.types[name])
    for region in node.regions:
        error_if(region.version != graph.version, f"its region is of TOSA {region.version}")
        validate(region, depth=depth + 1)
    call = call_of(graph, node, known_operands(graph, node, values))
    for index, name in enumerate(node.inputs):
        if (operand := call.op.operand_at(index)).sizes_result:
            is_constant = name in values and name not in graph.inputs
            error_if(not is_constant, f"{operand.name} must be a compile-time constant")
    # A shape is unknown only if its operator broke a REQUIRE, and then any result is allowed.
    if not _lacks_sizes(call.op, node, values):
        check_results(call)
        values |= computed_shapes(call, node, values)


def check_results(call: Call) -> None:
    """Make the operator's ERROR_IF checks, and compare its stated results with its shape rule's."""
    if (found := result_types(call)) != list(call.declared):
        stated, computed = (", ".join(map(str, types)) for types in (call.declared, found))
        raise InvalidGraph(f"its result is stated as ({stated}), but comes out as ({computed})")
