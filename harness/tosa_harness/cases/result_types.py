"""The types of an operator's results: what a manifest states, and what follows from the rest."""

from collections.abc import Mapping
from typing import Any

from tosa_harness.cases.document import ErrorAtKey, KeyPath
from tosa_harness.cases.schema import NodeSpec, TypeSpec
from tosa_harness.formats.limits import sized
from tosa_harness.tosa.errors import InvalidGraph
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType, Tensor, TensorType
from tosa_harness.tosa.validate import make_call, matching_modes, result_types
from tosa_harness.wording import unknown


def stated_results(
    spec: NodeSpec, listed: Operator, record: Operator, at: KeyPath
) -> list[TypeSpec]:
    known = list(dict.fromkeys((*record.results, *listed.results)))
    for name in spec.outputs:
        if name not in known:
            raise ErrorAtKey(
                (*at, "outputs", name), unknown(f"result of {record.name}:", name, known)
            )
    if "output_list" in spec.outputs or not spec.outputs:
        return list(spec.outputs.get("output_list", []))
    return [(spec.outputs.get(name) or [TypeSpec()])[0] for name in record.results]


def inferred_results(
    record: Operator,
    types: list[TensorType],
    operands: list[Tensor],
    attrs: Mapping[str, Any],
    stated: list[TypeSpec],
    hints: Mapping[str, DType],
    invalid: bool,
    at: KeyPath,
) -> list[TensorType]:
    """For a graph that is meant to be `invalid`, guess what no rule gives."""
    dtypes = [one.dtype for one in stated if one.dtype]
    fitting = matching_modes(record, [held.dtype for held in types], [], attrs)
    if not dtypes and len(fitting) > 1:
        dtypes = [hints[name] for name in record.results if name in hints]
    declared = [
        TensorType(one.dtype, tuple(one.shape))
        for one in stated
        if one.dtype and one.shape is not None
    ]
    try:
        found = result_types(make_call(record, types, operands, attrs, declared, dtypes))
    except InvalidGraph as error:
        if not invalid:
            hint = "`outputs` states result types; `expect: error` tests that a graph is refused"
            raise ErrorAtKey(at, f"invalid {record.name}: {error} ({hint})") from None
        like = types[-1 if record.name in ("cond_if", "select") else 0] if types else None
        dtype = fitting[0].outputs[0] if fitting and fitting[0].outputs else None
        guess = TensorType(dtype or (like.dtype if like else DType.I32), like.shape if like else ())
        found = [guess] * max(len(stated), len(record.results))
    if invalid and len(stated) > len(found):
        found += [TensorType(DType.I32, ())] * (len(stated) - len(found))
    results = [overridden(held, one) for held, one in zip(found, stated, strict=False)] or found
    if results != found and not invalid:
        listed = ", ".join(map(str, found))
        raise ErrorAtKey((*at, "outputs"), f"the result of {record.name} comes out as {listed}")
    try:
        return [sized(held.dtype, held.shape) for held in results]
    except ValueError as error:
        raise ErrorAtKey(at, f"the result's {error}") from None


def overridden(held: TensorType, stated: TypeSpec) -> TensorType:
    return TensorType(
        stated.dtype or held.dtype, held.shape if stated.shape is None else tuple(stated.shape)
    )
