"""The `generate` key: deriving an operator's operands and result types from a short description.

Given a type mode (a row of the operator's table of supported types) and a shape for each operand,
this writes out the `inputs`, `attrs` and `outputs` that a YAML test file could have stated by hand.
All that it knows of an operator comes from the operator's *record*, the `Operator` object that
defines it. From Python, hand the result of `generated_node` to `GraphBuilder.add`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from tosa_harness.cases.attributes import operator_named
from tosa_harness.cases.document import ErrorAtKey, KeyPath
from tosa_harness.cases.schema import GenerateSpec, NodeSpec, TypeSpec
from tosa_harness.cases.type_modes import one_mode
from tosa_harness.tosa.arguments import Operand
from tosa_harness.tosa.lookup import record_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType
from tosa_harness.tosa.versions import DEFAULT_VERSION, Version
from tosa_harness.wording import unknown

_ZERO_POINTS = (-3, 5)
"""The values of i8 zero points, taken in turn by an operator's operands.

They differ, and are not 0, so a backend that drops or swaps them gives a wrong result.
"""


def generated_node(
    written: NodeSpec, spec: GenerateSpec, version: Version = DEFAULT_VERSION
) -> NodeSpec:
    """Complete a node with the operands, attributes and results that `spec` describes.

    What `written` already states is kept. Errors are at paths that start with `generate`.
    """
    # `layout` and `fault` each bundle keys that vary together, such as shapes with the attributes
    # that suit them, and `fault` does so for an invalid graph. Either overrides the keys beside it.
    # If both are given, the fault wins.
    variant_key = "fault" if spec.fault else "layout"
    variant = spec.fault or spec.layout
    if variant:
        given = {
            key: value
            for key in ("shapes", "stated", "dynamic", "result")
            if (value := getattr(variant, key)) is not None
        }
        spec = spec.model_copy(update=given)

    def path_of(key: str) -> KeyPath:
        """Return where the user wrote the value that is in force for a key of `generate`."""
        is_overridden = variant is not None and getattr(variant, key, None) is not None
        return ("generate", variant_key, key) if is_overridden else ("generate", key)

    attrs = {**spec.attrs, **written.attrs, **(variant.attrs if variant else {})}
    record = record_of(operator_named(written.op, ("op",), version).name, attrs, version)
    # A shape operand may stand among the attributes, so that one sweep serves an operator that has
    # an argument as an attribute and its sibling that has it as an operand.
    shapes = {
        op.name: attrs.pop(op.name) for op in record.operands if op.is_shape and op.name in attrs
    }
    try:
        mode = _check(record, spec)
        inputs = _operands(record, mode, spec, shapes | written.inputs)
    except ErrorAtKey as error:
        key, *rest = error.at
        raise ErrorAtKey((*path_of(str(key)), *rest), str(error)) from None
    if "acc_type" in record.attributes and mode.get("acc"):
        attrs.setdefault("acc_type", mode["acc"])
    outputs = {name: [TypeSpec(dtype=mode[name], shape=spec.result)] for name in record.results}
    completed = {"inputs": inputs, "attrs": attrs, "outputs": outputs | written.outputs}
    return written.model_copy(update=completed)


def _check(record: Operator, spec: GenerateSpec) -> Mapping[str, DType | None]:
    """Check that `spec` fits the operator, and return the type mode that it names."""
    names = [operand.name for operand in record.operands]
    if not names or record.runs_on_host or not record.has_oracle:
        cause = f"the operands of {record.name} cannot be generated: write them under `inputs`"
        raise ErrorAtKey(("dtype",), cause)
    _check_names(record, "stated", spec.stated or {}, names)
    _check_names(record, "constant", filter(None, spec.constant), [*names, "all", "none"])
    for key in ("shapes", "data", "dynamic"):
        values = getattr(spec, key) or []
        if len(values) > len(names) and not record.has_list:
            cause = (
                f"{key} has {len(values)} items, but {record.name} takes only {', '.join(names)}"
            )
            raise ErrorAtKey((key,), f"{cause}; to try several, make it an axis of `matrix`")
    try:
        return one_mode(record, spec.dtype)
    except ValueError as error:
        raise ErrorAtKey(("dtype",), str(error)) from None


def _check_names(record: Operator, key: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise ErrorAtKey((key, name), unknown(f"operand of {record.name}:", name, known))


def _operands(
    record: Operator,
    mode: Mapping[str, DType | None],
    spec: GenerateSpec,
    written: Mapping[str, Any],
) -> dict[str, Any]:
    inputs = dict(written)
    for index, operand in enumerate(record.operands):
        if operand.name in inputs:
            continue
        dtype = mode[operand.name]
        common = {"dtype": dtype, "const": _is_constant(operand, spec.constant)}
        # A list operand is the last, and takes all the shapes that remain.
        end = max(len(spec.shapes or ()), index + 1) if operand.is_list else index + 1
        tensors = [{**common, **_contents(operand, at, dtype, spec)} for at in range(index, end)]
        for keys, axes in zip(tensors, (spec.dynamic or [])[index:], strict=False):
            keys["dynamic"] = axes
        inputs[operand.name] = tensors if operand.is_list else tensors[0]
    return inputs


def _is_constant(operand: Operand, constant: list[str]) -> bool | None:
    """Return the operand's `const` key. None leaves it to the specification's default."""
    if operand.name in constant or "all" in constant:
        return True
    return False if "none" in constant and not operand.stays_constant else None


def _contents(
    operand: Operand, index: int, dtype: DType | None, spec: GenerateSpec
) -> Mapping[str, Any]:
    """Return the keys that give an operand its shape and values."""
    if spec.stated and operand.name in spec.stated:
        stated = spec.stated[operand.name]
        return stated if isinstance(stated, dict) else {"values": stated}
    if spec.shapes and index < len(spec.shapes):
        if operand.is_shape:
            return {"values": spec.shapes[index]}
        return {"shape": spec.shapes[index], "data": spec.data[min(index, len(spec.data) - 1)]}
    # Only an operand of one element, such as a zero point or a shift, has a default value.
    if not operand.single:
        problem = "the key 'shapes' is missing" if spec.shapes is None else "shapes is too short"
        raise ErrorAtKey(("shapes",), f"{problem}: the operand {operand.name!r} needs a shape")
    # The specification lets only an i8 zero point be other than 0.
    is_free_zero_point = dtype == "i8" and operand.is_zero_point
    return {"values": [_ZERO_POINTS[index % 2] if is_free_zero_point else 0]}
