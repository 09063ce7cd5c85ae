"""The types of a node's results: what its `outputs` key states, and what the shape rule infers.

`graphs.py` uses this for each node of a YAML test file. The *shape rule* is the function in an
operator's record (its `Operator` object) that gives its results' shapes.

For a valid graph, stated and inferred types must agree. A graph that is meant to be refused breaks
the shape rule on purpose, so there the stated types win, and a plausible guess fills in the rest.
"""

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
    spec: NodeSpec, generic: Operator, record: Operator, at: KeyPath
) -> list[TypeSpec]:
    """Return what a node states of each result, or an empty list if it has no `outputs`.

    For a CUSTOM operator that we know, `generic` is the record of CUSTOM and `record` the
    operator's own, and results may go by the names in either. Otherwise the two are the same.
    """
    known = list(dict.fromkeys((*record.results, *generic.results)))
    for name in spec.outputs:
        if name not in known:
            raise ErrorAtKey(
                (*at, "outputs", name), unknown(f"result of {record.name}:", name, known)
            )
    # `output_list` is the specification's name for any number of results, as COND_IF has.
    if "output_list" in spec.outputs or not spec.outputs:
        return list(spec.outputs.get("output_list", []))
    return [(spec.outputs.get(name) or [TypeSpec()])[0] for name in record.results]


def inferred_results(
    record: Operator,
    types: list[TensorType],
    operands: list[Tensor],
    attrs: Mapping[str, Any],
    stated: list[TypeSpec],
    expected_dtypes: Mapping[str, DType],
    invalid: bool,
    beyond_profiles: bool,
    at: KeyPath,
) -> list[TensorType]:
    """Return the types of a node's results. `invalid` says that the graph is to be refused.

    `types` and `operands` are the operands' types and values. `expected_dtypes` are the types under
    the test's `expect` key, which decide where the operands allow several result types.
    """
    dtypes = [one.dtype for one in stated if one.dtype]
    # The rows of the operator's table of supported types that take these operands.
    fitting = matching_modes(record, [tensor_type.dtype for tensor_type in types], [], attrs)
    if not dtypes and len(fitting) > 1:
        dtypes = [expected_dtypes[name] for name in record.results if name in expected_dtypes]
    fully_stated = [
        TensorType(one.dtype, tuple(one.shape))
        for one in stated
        if one.dtype and one.shape is not None
    ]
    try:
        inferred_types = result_types(
            make_call(record, types, operands, attrs, fully_stated, dtypes, beyond_profiles)
        )
    except InvalidGraph as error:
        if not invalid:
            hint = "`outputs` states result types; `expect: error` tests that a graph is refused"
            raise ErrorAtKey(at, f"invalid {record.name}: {error} ({hint})") from None
        # Guess that the result is like the data: the first operand, or the last where the first is
        # a condition. With nothing to go by, any type will do, and i32 is taken.
        data_operand = types[-1 if record.has_condition else 0] if types else None
        dtype = fitting[0].outputs[0] if fitting and fitting[0].outputs else None
        guess = TensorType(
            dtype or (data_operand.dtype if data_operand else DType.I32),
            data_operand.shape if data_operand else (),
        )
        inferred_types = [guess] * max(len(stated), len(record.results))
    # An invalid node may state more results than its operator has. Any type will do for those.
    if invalid and len(stated) > len(inferred_types):
        inferred_types += [TensorType(DType.I32, ())] * (len(stated) - len(inferred_types))
    results = [
        overridden(tensor_type, one)
        for tensor_type, one in zip(inferred_types, stated, strict=False)
    ] or inferred_types
    if results != inferred_types and not invalid:
        inferred = ", ".join(map(str, inferred_types))
        raise ErrorAtKey((*at, "outputs"), f"the result of {record.name} comes out as {inferred}")
    try:
        return [sized(tensor_type.dtype, tensor_type.shape) for tensor_type in results]
    except ValueError as error:
        raise ErrorAtKey(at, f"the result's {error}") from None


def overridden(tensor_type: TensorType, stated: TypeSpec) -> TensorType:
    """Replace the parts of a type that are stated."""
    return TensorType(
        stated.dtype or tensor_type.dtype,
        tensor_type.shape if stated.shape is None else tuple(stated.shape),
    )
