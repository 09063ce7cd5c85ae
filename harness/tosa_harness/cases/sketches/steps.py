"""Completing one step of a sketch to a node, from the example in its operator's record.

A *step* names an operator, says which earlier tensors it takes, and may state some arguments. The
*record* is the `Operator` object that defines the operator, and its *example* chooses the shapes
and attributes that go with one known operand. This module writes out the keys that a manifest's
`graph` could have had for the node, and `GraphBuilder` then reads and checks them as usual.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tosa_harness.cases.document import ErrorAtKey
from tosa_harness.cases.generate import generated_node
from tosa_harness.cases.graphs import GraphBuilder
from tosa_harness.cases.schema import GenerateSpec, NodeSpec, StepSpec, TensorSpec, TypeSpec
from tosa_harness.cases.sketches.choices import PREVIOUS, Choice, data_positions
from tosa_harness.cases.sketches.omissions import Mistake
from tosa_harness.cases.sketches.parts import Part
from tosa_harness.cases.tensors import read_tensor
from tosa_harness.cases.type_modes import TypeMode, modes_of
from tosa_harness.cases.validation import parse
from tosa_harness.tosa.arguments import REQUIRED, Attribute
from tosa_harness.tosa.examples import Given
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType, TensorType
from tosa_harness.wording import unknown

_NO_FOLDER = Path()
"""Stands for the folder of `.npy` files, of which a sketch has none."""
_LONGEST_NEAR_SPLAT = 100_000
_TENSOR_KEYS = (*TensorSpec.model_fields, "last")


@dataclass(frozen=True)
class Use:
    """One choice of a step, in its place in a strand: all that decides its node."""

    choice: Choice
    name: str
    """The name of its first result, with which the names of its new operands start."""
    previous: str
    """The name for which `_` stands."""
    types: Mapping[str, TensorType]
    """The types of the earlier tensors that it takes."""
    usual_type: TensorType
    """The type of the sketch's input, for a step that takes no earlier tensor."""
    data: str
    in_region: bool = False
    regions: Mapping[str, Graph] = field(default_factory=dict)
    variables: Mapping[str, TensorType] = field(default_factory=dict)

    @property
    def step(self) -> StepSpec:
        return self.choice.step

    @property
    def record(self) -> Operator:
        return self.choice.record

    @property
    def operands(self) -> dict[int, Any]:
        """By position, the name of an earlier tensor, or a new tensor as the step writes it."""
        return {at: self.resolved(one) for at, one in self.choice.operands.items()}

    def resolved(self, written: Any) -> Any:
        return self.previous if written == PREVIOUS else written

    def builder(self) -> GraphBuilder:
        """Return an empty graph that knows the earlier tensors."""
        types, variables = dict(self.types), dict(self.variables)
        return GraphBuilder(_NO_FOLDER, in_region=self.in_region, variables=variables, types=types)


def input_part(name: str, written: Any, usual_type: TensorType, data: str) -> Part:
    """Read a tensor that a sketch can name from the start, as a part with no node."""
    at = ("sketch", "inputs", name)
    usual = {"dtype": usual_type.dtype, "shape": list(usual_type.shape), "data": data}
    keys = parse(TensorSpec, tensor_keys(written, usual), at)
    tensor_type, source = read_tensor(keys, at, _NO_FOLDER)
    return Part(Graph((), {name: tensor_type}, () if keys.const else (name,), ()), {name: source})


def completions(use: Use) -> Iterator[Part]:
    """Yield the step's node in each type mode that fits, the preferred one first.

    Raises `ErrorAtKey`, with the first mode's reason, if there is none.
    """
    has_fitted, errors = False, []
    for spec in _node_specs(use):
        try:
            (builder := use.builder()).add(spec)
        except ErrorAtKey as error:
            errors.append(error)
        else:
            has_fitted = True
            yield Part.built_by(builder)
    if not has_fitted:
        raise ErrorAtKey((), str(errors[0]))


def _node_specs(use: Use) -> Iterator[NodeSpec]:
    record, step = use.record, use.step
    attrs = {name: value for name, value in step.args.items() if not _is_operand(record, name)}
    index, known = _known_operand(use)
    if record.runs_on_host or not record.operands:
        example = record.example(Given(index, known.dtype, known.shape, None, attrs))
        inputs = record.by_operand(list(use.operands.values())) if record.operands else {}
        attrs = {**example.attrs, **attrs, **use.regions}
        yield NodeSpec.model_construct(op=record.name, name=_names(use), inputs=inputs, attrs=attrs)
        return
    operand = record.operand_at(index)
    wanted = use.choice.result_dtypes
    modes = _modes_taking(record, operand.name, known.dtype, wanted)
    if not modes or len(known.shape) not in operand.ranks:
        giving = f" and gives {' or '.join(wanted)}" if wanted else ""
        raise ErrorAtKey((), f"no {record.name} takes {known} as {operand.name}{giving}")
    for mode in modes:
        given = Given(index, known.dtype, known.shape, mode[record.results[0]], attrs)
        yield _with_stated_operands(_example_node(use, mode, given), use)


def _is_operand(record: Operator, name: str) -> bool:
    return any(operand.name == name for operand in record.operands)


def _known_operand(use: Use) -> tuple[int, TensorType]:
    """Return the position and the type of the operand that the example is fitted to.

    It is the first earlier tensor, unless that is a condition and there is another.
    """
    named = [(at, use.types[one]) for at, one in use.operands.items() if isinstance(one, str)]
    data = [(at, one) for at, one in named if at or not use.record.has_condition]
    return (*data, *named, (int(use.record.has_condition), use.usual_type))[0]


def _modes_taking(
    record: Operator, operand: str, dtype: DType, wanted: Sequence[DType]
) -> list[TypeMode]:
    """List one type mode for each result type that goes with an operand's type, best first.

    `wanted` limits and orders the result types. Without it, a result of the operand's own type
    comes first, and a bool, which shows the least, comes last.
    """
    by_result: dict[DType | None, TypeMode] = {}
    for mode in modes_of(record).values():
        if mode[operand] == dtype:
            by_result.setdefault(mode[record.results[0]], mode)
    preferred = sorted(by_result, key=lambda result: (result != dtype, result == "bool"))
    return [by_result[result] for result in wanted or preferred if result in by_result]


def _example_node(use: Use, mode: TypeMode, given: Given) -> NodeSpec:
    """Write the record's example as a node, all of whose operands are new tensors."""
    record, example = use.record, use.record.example(given)
    shapes = [list(shape) for shape in example.shapes]
    if not shapes:
        count = max(len(data_positions(record)), len(use.operands) if record.has_list else 0)
        shapes = [list(given.shape)] * count
    attrs = {
        name: _usual_value(attribute, given)
        for name, attribute in record.attributes.items()
        if attribute.default is REQUIRED and name != "acc_type"  # the type mode gives that one
    }
    spec = GenerateSpec.model_construct(
        dtype={**mode, **example.dtypes},
        shapes=shapes,
        stated=dict(example.values),
        attrs={**attrs, **example.attrs, **given.attrs},
        data=[use.data],
    )
    return generated_node(NodeSpec.model_construct(op=record.name, name=_names(use)), spec)


def _usual_value(attribute: Attribute, given: Given) -> Any:
    """Choose an attribute that has no default, and that the record's example may leave out."""
    values = {"bool": False, "int": given.axis, "enum": next(iter(attribute.choices), None)}
    return values.get(attribute.kind)


def _names(use: Use) -> list[str]:
    """Name the results. Control flow has as many as its last region."""
    results = [*use.regions.values()][-1].outputs if use.regions else use.record.results
    return use.step.name or [f"{use.name}_{at}" if at else use.name for at in range(len(results))]


def _with_stated_operands(node: NodeSpec, use: Use) -> NodeSpec:
    """Put what the step says of its operands in place of the example's."""
    record, step = use.record, use.step
    usual = [one for value in node.inputs.values() for one in _as_items(value)]
    if max(use.operands, default=0) >= len(usual):
        raise ErrorAtKey((), f"{record.name} takes only {len(usual)} operands")
    if record.has_list and len(step.of) == 1 and step.at is None and step.others is None:
        usual = usual[:1]
    operands = []
    for at, keys in enumerate(usual):
        operand = record.operand_at(at)
        if at in use.operands and operand.name in step.args and step.at != "each":
            raise Mistake(f"{record.name} is given its {operand.name} both by position and by name")
        otherwise = None if operand.constant else step.others
        written = use.resolved(use.operands.get(at, step.args.get(operand.name, otherwise)))
        operands.append(written if isinstance(written, str) else tensor_keys(written, keys))
    return node.model_copy(update={"inputs": record.by_operand(operands)})


def _as_items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def tensor_keys(written: Any, usual: Mapping[str, Any]) -> Mapping[str, Any]:
    """Write out a tensor's keys, taking from the `usual` ones what the sketch leaves out.

    A number or a list is a constant of those values. Beside a number, `last` is another value for
    the last element.
    """
    if written is None:
        return usual
    keys = dict(written) if isinstance(written, dict) else {"values": written, "const": True}
    for key in keys.keys() & {"dynamic", "file"}:
        raise Mistake(f"a sketch takes no `{key}`: write the case as a `graph`")
    for key in keys.keys() - _TENSOR_KEYS:
        raise Mistake(unknown("key", key, _TENSOR_KEYS))
    inherited = {"dtype": usual["dtype"], "const": usual.get("const")}
    if not isinstance(keys.get("values"), list):
        inherited["shape"] = usual.get("shape", [1])
    if "values" not in keys:
        if "values" in usual and "data" not in keys:
            return {**usual, **keys}
        inherited["data"] = usual.get("data")
    keys = inherited | keys
    if "last" in keys:
        count = math.prod(parse(TypeSpec, {"shape": keys.get("shape")}).shape or ())
        if count > _LONGEST_NEAR_SPLAT:
            raise ErrorAtKey((), f"`last` goes with at most {_LONGEST_NEAR_SPLAT:,} elements")
        keys["values"] = [keys.get("values")] * (count - 1) + [keys.pop("last")]
    return keys
