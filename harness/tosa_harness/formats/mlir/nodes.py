"""One TOSA operation as a node: its attributes, and the types of its results."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tosa_harness.formats.limits import sized
from tosa_harness.formats.mlir.module import Module
from tosa_harness.formats.mlir.operations import Operation
from tosa_harness.formats.mlir.scanner import Elements, Number
from tosa_harness.formats.mlir.scope import Tensors
from tosa_harness.formats.mlir.spelling import ELEMENT_TYPES
from tosa_harness.formats.mlir.values import Declared, attribute_value, declared
from tosa_harness.tosa.errors import InvalidGraph, Unsupported
from tosa_harness.tosa.record import REQUIRED, Operator
from tosa_harness.tosa.types import DType, TensorType
from tosa_harness.tosa.validate import make_call, record_of, result_types

_MOVES_BITS = frozenset(
    {"concat", "pad", "reshape", "reverse", "slice", "tile", "transpose", "gather", "scatter"}
    | {"identity", "select", "custom", "cond_if", "while_loop", "variable_read", "variable_write"}
)
"""The operators that mean the same on unsigned integers."""
_OTHER_VERSION = "the file may be of another version of TOSA than 1.0"


def record_for(op: Operation) -> Operator:
    try:
        record = record_of(op.name.removeprefix("tosa."), {})
    except Unsupported:
        raise ValueError("it is not an operator of TOSA 1.0") from None
    wanted = len(record.operands)
    if len(op.operands) < wanted - 1 if record.has_list else len(op.operands) != wanted:
        raise ValueError(f"it has {len(op.operands)} operands, not {wanted}: {_OTHER_VERSION}")
    regions = sum(attribute.kind == "graph" for attribute in record.attributes.values())
    if len(op.regions) != regions:
        raise ValueError(f"it has {len(op.regions)} regions, not {regions}")
    return record


def attributes(module: Module, op: Operation, record: Operator, element: DType) -> dict[str, Any]:
    """Return all attributes but the regions. One that could change the meaning is never dropped."""
    stated = _variable(module, op) if record.name == "variable" else op.attrs
    for name, value in stated.items():
        # A name with a dot is another dialect's note.
        is_idle = "." in name or (name == "input_unsigned" and value is False)
        if name not in record.attributes and not is_idle:
            raise ValueError(f"it has no attribute {name}: {_OTHER_VERSION}")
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


def _variable(module: Module, op: Operation) -> dict[str, Any]:
    """Give a declaration the specification's attributes: its custom form has one tensor type."""
    attrs = {{"sym_name": "name"}.get(name, name): value for name, value in op.attrs.items()}
    initial = attrs.get("initial_value")
    if "var_shape" not in attrs:
        text = initial.type if isinstance(initial, Elements) else str(attrs.get("type"))
        if (held := declared(module, text).static) is None:
            raise ValueError("a variable's shape must be static")
        attrs["var_shape"] = [Number(str(size)) for size in held.shape]
        attrs["type"] = ELEMENT_TYPES[held.dtype]
    return attrs


def check_signs(
    op: str, attrs: dict[str, Any], operands: Sequence[bool], results: Sequence[Declared]
) -> None:
    """TOSA's integers are signless: refuse an unsigned type wherever it would be read as signed."""
    if op == "rescale":
        sides = {"input": operands[0], "output": any(one.unsigned for one in results)}
        for side, is_unsigned in sides.items():
            if is_unsigned and not attrs[f"{side}_unsigned"]:
                raise ValueError(f"its {side} has an unsigned type, but {side}_unsigned is false")
    elif op not in _MOVES_BITS and (any(operands) or any(one.unsigned for one in results)):
        raise ValueError("only RESCALE computes on unsigned types")


def with_sizes_filled(op: str, inputs: list[str], tensors: Tensors) -> list[str]:
    """Replace the -1 by which MLIR leaves a size of RESHAPE or SLICE to be inferred."""
    sizes = tensors.constants.get(inputs[-1]) if op in ("reshape", "slice") else None
    if sizes is None or not (sizes == -1).any():
        return inputs
    whole, start = tensors.types[inputs[0]], tensors.constants.get(inputs[1])
    if op == "reshape" and (rest := -int(sizes.prod())) > 0 and (sizes == -1).sum() == 1:
        filled = np.where(sizes == -1, whole.size // rest, sizes)
    elif op == "slice" and start is not None and start.shape == sizes.shape == (len(whole.shape),):
        filled = np.where(sizes == -1, whole.shape - start, sizes)
    else:
        return inputs
    return [*inputs[:-1], tensors.new(inputs[-1], tensors.types[inputs[-1]], filled)]


def fixed_types(
    op: str, attrs: dict[str, Any], inputs: list[str], results: list[Declared], tensors: Tensors
) -> list[TensorType]:
    """Return the results' types, with dynamic dimensions as the operands fix them."""
    static = [held for one in results if (held := one.static)]
    if len(static) == len(results):
        return static
    types = [tensors.types[name] for name in inputs]
    operands = [tensors.constants.get(n, tensors.types[n].placeholder()) for n in inputs]
    dtypes = [one.dtype for one in results]
    try:
        call = make_call(record_of(op, attrs), types, operands, attrs, (), dtypes, True)
        found = [sized(held.dtype, held.shape) for held in result_types(call)]
    except InvalidGraph as error:
        raise ValueError(f"with the sizes that the inputs have, {error}") from None
    check_fit("its results", results, found)
    return found


def check_fit(what: str, stated: Sequence[Declared], found: Sequence[TensorType]) -> None:
    if len(stated) != len(found) or not all(map(Declared.admits, stated, found)):
        said, actual = (", ".join(map(str, types)) for types in (stated, found))
        raise ValueError(f"{what} are stated as ({said}), but are ({actual})")
