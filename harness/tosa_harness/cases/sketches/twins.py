"""The twins of a node: copies of it that differ in one argument, or in none.

A compiler computes equal values once. Beside its twins, a node shows whether the compiler's test of
equality overlooks an attribute, an operand, the operands' order or the result's type. The changes
follow from the kinds of the arguments in the operator's record, so no operator is named here.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tosa_harness.cases.document import ErrorAtKey
from tosa_harness.cases.schema import NodeSpec, TypeSpec
from tosa_harness.cases.sketches.choices import data_positions
from tosa_harness.cases.sketches.parts import Part
from tosa_harness.cases.sketches.steps import Use
from tosa_harness.tosa.arguments import Attribute
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.types import DType, Tensor
from tosa_harness.tosa.validate import known_operands


def twins_of(original: Part, use: Use) -> list[Part]:
    """Return one twin for each argument that can be changed alone, and one exact copy."""
    graph, record = original.graph, use.record
    [node] = graph.nodes
    dtype = graph.types[node.outputs[0]].dtype
    is_defined = _is_defined_on_zeros(graph, graph.constants)

    def twin(label: str, inputs: Sequence[Any], attrs: Any, result: DType | None) -> Part:
        builder = replace(use, types=graph.types).builder()
        builder.known_values.update(graph.constants)
        spec = NodeSpec.model_construct(
            op=node.op,
            name=[f"{name}_{label}" for name in node.outputs],
            inputs=record.by_operand(inputs),
            attrs={name: list(v) if isinstance(v, tuple) else v for name, v in attrs.items()},
            outputs={name: [TypeSpec(dtype=result)] for name in record.results},
        )
        builder.add(spec)
        if is_defined and not _is_defined_on_zeros(builder.finish(), builder.known_values):
            raise ErrorAtKey((), "the changed constant breaks a REQUIRE")
        return Part.built_by(builder)

    inputs, attrs = list(node.inputs), dict(node.attrs)
    # Under each label are the changes to try. The first that is valid makes the twin.
    changes = {"again": [(inputs, attrs, dtype)]}
    for name, attribute in record.attributes.items():
        values = other_values(attribute, attrs[name])
        changes[f"other_{name}"] = [(inputs, attrs | {name: value}, dtype) for value in values]
    for at, name in enumerate(inputs):
        others = (
            [*inputs[:at], one, *inputs[at + 1 :]] for one in _other_tensors(original, name, use)
        )
        changes[f"other_operand{at}"] = [(one, attrs, dtype) for one in others]
    if len(positions := data_positions(record)) > 1:
        swapped, (first, second) = list(inputs), positions[-2:]
        swapped[first], swapped[second] = inputs[second], inputs[first]
        changes["swapped"] = [(swapped, attrs, dtype)]
    results = dict.fromkeys(mode.output for mode in record.modes if mode.output != dtype)
    changes["other_type"] = [(inputs, attrs, result) for result in results]

    found = []
    for label, candidates in changes.items():
        for candidate in candidates:
            with suppress(ErrorAtKey):
                found.append(twin(label, *candidate))
                break
    return found


def _is_defined_on_zeros(graph: Graph, constants: Mapping[str, Tensor]) -> bool:
    """Say whether a lone node meets its REQUIREs with these constants, and zeros elsewhere."""
    [node] = graph.nodes
    try:
        results_of(graph, node, known_operands(graph, node, constants))
    except Unpredictable:
        return False
    return True


def other_values(attribute: Attribute, value: Any) -> list[Any]:
    """List the values near this one that an attribute of its kind might have."""
    match attribute.kind:
        case "bool":
            return [not value]
        case "enum":
            return [choice for choice in attribute.choices if choice != value]
        case "int" | "element":
            return [value + 1, value - 1]
        case "ints":
            return list(other_lists(list(value)))
    return []


def other_lists(values: list[int]) -> Iterator[list[int]]:
    """Yield lists near this one. Other orders come first, as they tend to keep the shape."""
    swapped_pairs = [values[min(at ^ 1, len(values) - 1)] for at in range(len(values))]
    yield from (other for other in (swapped_pairs, values[::-1]) if other != values)
    for step in (-1, 1):
        for at in reversed(range(len(values))):
            yield [*values[:at], values[at] + step, *values[at + 1 :]]


def _other_tensors(original: Part, name: str, use: Use) -> list[Any]:
    """Write tensors of the same type as an operand, with other values."""
    graph = original.graph
    dtype, shape = graph.types[name].dtype, list(graph.types[name].shape)
    if name not in graph.constants:
        is_constant = name in original.sources and name not in graph.inputs
        return [{"dtype": dtype, "shape": shape, "data": use.data, "const": is_constant}]
    values = graph.constants[name]
    if dtype == "shape":
        return list(other_lists(values.tolist()))
    return [{"dtype": dtype, "values": (values.astype(int) + step).tolist()} for step in (1, -1)]
