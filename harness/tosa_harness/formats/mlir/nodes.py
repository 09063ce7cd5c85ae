"""Making a node of one parsed TOSA operation: its record, attributes and result types.

An operator's *record* is the `Operator` object that holds all that is particular to it (see
`tosa/record.py`).

Every fault is a `ValueError`, to which `reader.py` adds the operation and its line.
"""

import math
from collections import ChainMap
from collections.abc import Sequence
from typing import Any

import numpy as np

from tosa_harness.formats.limits import sized
from tosa_harness.formats.mlir.inferred_sizes import INFERRED
from tosa_harness.formats.mlir.module import Module
from tosa_harness.formats.mlir.operations import Operation
from tosa_harness.formats.mlir.scanner import Elements, Number
from tosa_harness.formats.mlir.scope import Tensors
from tosa_harness.formats.mlir.spelling import ELEMENT_TYPES
from tosa_harness.formats.mlir.unsigned import only_orders
from tosa_harness.formats.mlir.values import Declared, attribute_value, declared
from tosa_harness.tosa.arguments import REQUIRED
from tosa_harness.tosa.errors import InvalidGraph, Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType, TensorType
from tosa_harness.tosa.validate import compile_time_values, make_call, result_types
from tosa_harness.tosa.versions import Version

_OTHER_VERSION = "the file may be of another version of TOSA than {}"

_NOT_ON_UNSIGNED = "it does not compute on unsigned types"


class SizeClash(ValueError):
    """An operation does not take the types that it is given. Other sizes of the inputs might do.

    The search in `sizes.py` is guided by `shapes`, those that the operation has or states, and by
    `wrong_sizes`, the number of sizes that differ from stated ones where that is the fault.
    """

    def __init__(
        self,
        cause: str,
        stated: Sequence[Declared],
        found: Sequence[TensorType],
        wrong_sizes: float = math.inf,
    ) -> None:
        super().__init__(cause)
        self.shapes = [one.shape or () for one in stated] + [one.shape for one in found]
        self.wrong_sizes = wrong_sizes


def record_for(op: Operation, version: Version) -> Operator:
    """Return an operation's record, having checked its numbers of operands and regions."""
    try:
        record = record_of(op.name.removeprefix("tosa."), {}, version)
    except Unsupported:
        raise ValueError(f"it is not an operator of TOSA {version}") from None
    if record.further_forms:  # the attribute that chooses among them is a plain word
        record = record_of(record.name, op.attrs, version)
    wanted = len(record.operands)
    # A list operand may be empty.
    if len(op.operands) < wanted - 1 if record.has_list else len(op.operands) != wanted:
        cause = f"it has {len(op.operands)} operands, not {wanted}"
        raise ValueError(f"{cause}: {_OTHER_VERSION.format(version)}")
    regions = sum(attribute.kind == "graph" for attribute in record.attributes.values())
    if len(op.regions) != regions:
        raise ValueError(f"it has {len(op.regions)} regions, not {regions}")
    return record


def attributes(module: Module, op: Operation, record: Operator, element: DType) -> dict[str, Any]:
    """Return all attributes but the regions, and refuse an unknown one that could matter.

    `element` is the first operand's type, which attributes such as CLAMP's `min_val` share.
    """
    stated = _variable(module, op) if record.role == "declare_variable" else op.attrs
    for name, value in stated.items():
        if name not in record.attributes and not _changes_nothing(op, name, value):
            raise ValueError(f"it has no attribute {name}: {_OTHER_VERSION.format(record.version)}")
    found = {}
    for name, attribute in record.attributes.items():
        if name in stated:
            try:
                found[name] = attribute_value(module, attribute, stated[name], element)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
        elif attribute.default is not REQUIRED:
            found[name] = attribute.default
        elif attribute.kind != "graph":
            raise ValueError(f"the attribute {name} is missing")
    return found


def _changes_nothing(op: Operation, name: str, value: Any) -> bool:
    """Say whether an attribute that TOSA 1.0 lacks is a tool's own mark, or has no effect."""
    # Newer releases of MLIR give CAST this attribute, and write it in plain braces too.
    if name == "input_unsigned":
        return value is False
    return name in op.discardable or "." in name


def _variable(module: Module, op: Operation) -> dict[str, Any]:
    """Give a declaration the specification's attributes: its custom form has one tensor type.

    That form is `tosa.variable @v : tensor<2xf32>`, or `tosa.variable @v = dense<0.0> : ...`. The
    specification has `name`, `var_shape` and the element's `type` instead.
    """
    attrs = {{"sym_name": "name"}.get(name, name): value for name, value in op.attrs.items()}
    initial = attrs.get("initial_value")
    if "var_shape" not in attrs:
        text = initial.type if isinstance(initial, Elements) else str(attrs.get("type"))
        if (tensor_type := declared(module, text).static) is None:
            raise ValueError("a variable's shape must be static")
        attrs["var_shape"] = [Number(str(size)) for size in tensor_type.shape]
        attrs["type"] = ELEMENT_TYPES[tensor_type.dtype]
    return attrs


def check_signs(
    record: Operator, attrs: dict[str, Any], operands: list[Declared], results: list[Declared]
) -> None:
    """TOSA's integers are signless: refuse an unsigned type wherever it would be read as signed."""
    # `unsigned_if` names the attributes that make a tensor unsigned, as RESCALE's `input_unsigned`
    # does. Without those, only an operator that does no arithmetic of ours may have such types.
    if record.unsigned_if:
        named = {record.operands[0].name: operands[0]} if operands else {}
        for name, one in (named | dict(zip(record.results, results, strict=False))).items():
            if one.unsigned and not record.is_unsigned(name, attrs):
                flag = record.unsigned_if.get(name)
                cause = f"its {name} has an unsigned type, but {flag} is false"
                raise ValueError(cause if flag else _NOT_ON_UNSIGNED)
    elif any(one.unsigned for one in (*operands, *results)) and not (
        record.only_moves or record.runs_on_host or record.is_custom or only_orders(record)
    ):
        raise ValueError(_NOT_ON_UNSIGNED)


def with_sizes_filled(record: Operator, inputs: list[str], tensors: Tensors) -> list[str]:
    """Return the operands, with a new constant for the sizes if MLIR left some to be inferred."""
    if not record.inferred_sizes or not all(name in tensors.constants for name in inputs[1:]):
        return inputs
    data, *shapes = inputs
    written = [tensors.constants[name] for name in shapes]
    if not (places := tuple(map(int, np.flatnonzero(written[-1] == INFERRED)))):
        return inputs
    # A -1 that has no meaning stays, for the validator to refuse.
    filled = record.inferred_sizes(tensors.types[data], *written)
    name = tensors.new(shapes[-1], tensors.types[shapes[-1]], filled, dynamic=places)
    return [*inputs[:-1], name]


def fixed_types(
    record: Operator,
    attrs: dict[str, Any],
    inputs: list[str],
    results: list[Declared],
    tensors: Tensors,
    must_fit: bool,
) -> list[TensorType]:
    """Return the results' types, with dynamic dimensions as the operands fix them.

    Where every size is stated, checking the operation is left to the validator, unless `must_fit`.
    """
    static = [tensor_type for one in results if (tensor_type := one.static)]
    is_static = len(static) == len(results)
    if is_static and not must_fit:
        return static
    types = [tensors.types[name] for name in inputs]
    operands = [tensors.for_shape_rule(name) for name in inputs]
    dtypes = [one.dtype for one in results]
    try:
        record = record_of(record.name, attrs, record.version)
        declared_types = static if is_static else ()
        call = make_call(
            record, types, operands, attrs, declared_types, dtypes, beyond_profiles=True
        )
        found = [sized(tensor_type.dtype, tensor_type.shape) for tensor_type in result_types(call)]
    except (InvalidGraph, ValueError) as error:  # the second for a result beyond the limits
        raise SizeClash(f"with the sizes that the inputs have, {error}", results, types) from None
    check_fit("its results", results, found)
    return found


def note_computed_shapes(record: Operator, node: Node, tensors: Tensors) -> None:
    """Work out a shape operator's result, which the shape rules of later operations may need."""
    if record.computes_shape:
        known = ChainMap(tensors.constants, tensors.computed_shapes)
        operands = {name: known[name] for name in node.inputs if name in known}
        graph = Graph((node,), tensors.types, (), (), operands, True, version=record.version)
        tensors.computed_shapes |= compile_time_values(graph)


def check_fit(what: str, stated: Sequence[Declared], found: Sequence[TensorType]) -> None:
    """Check that the types that the file states agree with those that the graph has."""
    if len(stated) == len(found) and all(map(Declared.admits, stated, found)):
        return
    said, actual = (", ".join(map(str, types)) for types in (stated, found))
    wrong_sizes = sum(
        wanted not in (None, size)
        for one, tensor_type in zip(stated, found, strict=False)
        for wanted, size in zip(one.shape or (), tensor_type.shape, strict=False)
    )
    cause = f"{what} are stated as ({said}), but are ({actual})"
    raise SizeClash(cause, stated, found, wrong_sizes or math.inf)
