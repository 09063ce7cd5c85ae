"""Building a graph from a case's operators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tosa_harness.case import BadInput
from tosa_harness.cases.attributes import read_attributes
from tosa_harness.cases.document import ErrorAtKey, KeyPath
from tosa_harness.cases.result_types import inferred_results, overridden, stated_results
from tosa_harness.cases.schema import NodeSpec, RegionSpec, TensorSpec, TypeSpec
from tosa_harness.cases.tensors import Source, loaded, number, read_tensor
from tosa_harness.cases.validation import parse
from tosa_harness.data import Recipe
from tosa_harness.tosa.execute import variable_type
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.record import Operand, Operator
from tosa_harness.tosa.types import SPEC_TYPES, DType, Tensor, TensorType, round_to
from tosa_harness.tosa.validate import record_of
from tosa_harness.wording import unknown


def operator_named(name: str, at: KeyPath) -> Operator:
    op = name.lower().removeprefix("tosa.")
    if op not in OPERATORS:
        raise ErrorAtKey(at, unknown("operator", name, OPERATORS))
    return OPERATORS[op]


def as_tensor_spec(written: Any, is_shape: bool) -> Any:
    """A shape may be a plain list."""
    return (
        {"dtype": "shape", "values": written} if is_shape and isinstance(written, list) else written
    )


@dataclass
class GraphBuilder:
    folder: Path
    invalid: bool
    """Whether the graph is meant to be refused, so that result types may have to be guessed."""
    waiting: dict[str, Any] = field(default_factory=dict)
    """The case's named inputs. Each is read when first used, as its use gives its defaults."""
    in_region: bool = False
    variables: dict[str, TensorType] = field(default_factory=dict)
    nodes: list[Node] = field(default_factory=list)
    types: dict[str, TensorType] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)
    constants: dict[str, Tensor] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)
    values: dict[str, Tensor] = field(default_factory=dict)
    """The values that shape rules may need."""

    def finish(self, results: Sequence[str], at: KeyPath) -> Graph:
        """With no `results`, the outputs are the results that no operator takes."""
        for name in self.waiting:
            raise ErrorAtKey(("inputs", name), f"no operator takes the input {name!r}")
        for name in results:
            if name not in self.types:
                raise ErrorAtKey((*at, "results"), unknown("tensor", name, self.types))
        taken = {name for node in self.nodes for name in node.inputs}
        left = [name for node in self.nodes for name in node.outputs if name not in taken]
        # An unused shape is no output. If there is nothing else, the validator says why not.
        tensors = [name for name in left if self.types[name].dtype != "shape"]
        outputs = tuple(results or tensors or left)
        return Graph(tuple(self.nodes), self.types, tuple(self.inputs), outputs, self.constants)

    def add(
        self,
        spec: NodeSpec,
        at: KeyPath,
        location: str = "",
        hints: Mapping[str, DType] | None = None,
    ) -> None:
        """Add a node. `hints`, the types that `expect` states, marks a case of this one op."""
        listed = operator_named(spec.op, (*at, "op"))
        attrs = read_attributes(listed, spec.attrs, (*at, "attrs"))
        record = record_of(listed.name, attrs)
        prefix = "" if hints is not None else f"{spec.name[0] if spec.name else len(self.nodes)}_"
        inputs = self._operands(
            spec, listed if "input_list" in spec.inputs else record, attrs, prefix, at
        )
        stated = stated_results(spec, listed, record, at)
        own = self._finish_attributes(listed, attrs, inputs, stated, (*at, "attrs"))
        if listed.name == "variable_read" and attrs["name"] in self.variables and not stated:
            declared = self.variables[attrs["name"]]
            stated = [TypeSpec(dtype=declared.dtype, shape=list(declared.shape))]
        types = [self.types[name] for name in inputs]
        operands = [self.values.get(name, self.types[name].placeholder()) for name in inputs]
        results = inferred_results(
            record, types, operands, attrs, stated, hints or {}, self.invalid, at
        )
        names = self._result_names(spec, record, len(results), prefix, at)
        node = Node(listed.name, tuple(inputs), tuple(names), attrs, location)
        self.nodes.append(node)
        self.types.update(zip(names, results, strict=True))
        if listed.name == "variable":
            self.variables[attrs["name"]] = variable_type(node)
        elif own is not None:
            self.sources[names[0]] = own
        elif "values" in attrs:
            self.values[names[0]] = attrs["values"]

    def _operands(
        self, spec: NodeSpec, record: Operator, attrs: Mapping[str, Any], prefix: str, at: KeyPath
    ) -> list[str]:
        known = [operand.name for operand in record.operands]
        for name in spec.inputs:
            if name in record.attributes:
                cause = f"{name!r} is an attribute of {record.name}: put it under `attrs`"
                raise ErrorAtKey((*at, "inputs", name), cause)
            if name not in known:
                raise ErrorAtKey(
                    (*at, "inputs", name), unknown(f"operand of {record.name}:", name, known)
                )
        names = []
        for operand in record.operands:
            where = (*at, "inputs", operand.name)
            if operand.name not in spec.inputs and not operand.is_list:
                raise ErrorAtKey(where, f"{record.name} needs the operand {operand.name!r}")
            written, name = spec.inputs.get(operand.name, []), prefix + operand.name
            unsigned = record.is_unsigned(operand.name, attrs)
            if not operand.is_list:
                names.append(self._operand(written, name, operand, unsigned, where))
                continue
            for index, item in enumerate(written if isinstance(written, list) else [written]):
                names.append(
                    self._operand(item, f"{name}_{index}", operand, False, (*where, index))
                )
        return names

    def _operand(
        self, written: Any, name: str, operand: Operand, unsigned: bool, at: KeyPath
    ) -> str:
        if isinstance(written, str):
            if written in self.types:
                return written
            if written not in self.waiting:
                raise ErrorAtKey(at, unknown("tensor", written, [*self.types, *self.waiting]))
            name, at, written = written, ("inputs", written), self.waiting.pop(written)
        elif name in self.types or name in self.waiting:
            raise ErrorAtKey(at, f"this tensor would be named {name!r}, which is taken")
        spec = parse(TensorSpec, as_tensor_spec(written, operand.is_shape), at)
        default = DType.SHAPE if operand.is_shape else None
        held, source = read_tensor(spec, at, self.folder, default, unsigned)
        self.types[name] = held
        constant = self.in_region or (operand.constant if spec.const is None else spec.const)
        # No valid graph takes a shape as an input, whatever `const` says.
        constant = constant or (held.dtype == "shape" and not self.invalid)
        if not constant:
            self.inputs.append(name)
        if (operand.constant or self.in_region) and not isinstance(source, Recipe):
            source = self.values[name] = self._load(source, held, at)
            if constant:
                self.constants[name] = source
                return name
        if self.in_region:
            raise ErrorAtKey(at, "a region cannot generate data: hand it in through input_list")
        self.sources[name] = source
        return name

    def _load(self, source: Source, held: TensorType, at: KeyPath) -> Tensor:
        if isinstance(source, Recipe):
            raise ErrorAtKey(at, "this tensor cannot be generated: give `values` or `file`")
        try:
            return loaded(source, held)
        except BadInput as error:
            raise ErrorAtKey(at, str(error)) from None

    def _finish_attributes(
        self,
        record: Operator,
        attrs: dict[str, Any],
        inputs: list[str],
        stated: list[TypeSpec],
        at: KeyPath,
    ) -> Source | None:
        """Read what depends on the operands. Return a CONST's source, if its values come later."""
        own = None
        for name, attribute in record.attributes.items():
            written, where = attrs[name], (*at, name)
            if attribute.kind == "element":
                dtype = self.types[inputs[0]].dtype
                attrs[name] = round_to(dtype, number(written, where, dtype)).item()
            elif attribute.kind == "graph":
                arguments = inputs[1:] if record.name == "cond_if" else inputs
                attrs[name] = self._region(written, [self.types[n] for n in arguments], where)
            elif attribute.kind == "tensor" and written is not None:
                is_shape = record.name == "const_shape"
                default = SPEC_TYPES.get(attrs.get("type", "")) or (
                    stated[0].dtype if stated else None
                )
                written = written if isinstance(written, dict) else {"values": written}
                spec = parse(TensorSpec, written, where)
                held, source = read_tensor(
                    spec, where, self.folder, DType.SHAPE if is_shape else default
                )
                if record.name == "const" and isinstance(source, Recipe) and not self.in_region:
                    attrs[name], own = held.placeholder(), source
                else:
                    attrs[name] = self._load(source, held, where)
                if record.results and not (stated and stated[0].dtype):
                    stated[:] = [
                        TypeSpec(dtype=held.dtype, shape=stated[0].shape if stated else None)
                    ]
        return own

    def _region(self, written: Any, arguments: list[TensorType], at: KeyPath) -> Graph:
        spec = parse(RegionSpec, written, at)
        inner = GraphBuilder(self.folder, self.invalid, in_region=True, variables=self.variables)
        for index, name in enumerate(spec.inputs):
            stated = spec.inputs[name] if isinstance(spec.inputs, dict) else TypeSpec()
            if index >= len(arguments) and (stated.dtype is None or stated.shape is None):
                raise ErrorAtKey(
                    (*at, "inputs"), f"the region is given only {len(arguments)} tensors"
                )
            fallback = arguments[index] if index < len(arguments) else TensorType(DType.BOOL, ())
            inner.types[name] = overridden(fallback, stated)
            inner.inputs.append(name)
        for index, node in enumerate(spec.graph):
            inner.add(node, (*at, "graph", index))
        return inner.finish(spec.results, at)

    def _result_names(
        self, spec: NodeSpec, record: Operator, count: int, prefix: str, at: KeyPath
    ) -> list[str]:
        names = list(spec.name)
        if names and len(names) != count:
            raise ErrorAtKey(
                (*at, "name"), f"{record.name} has {count} results to name, not {len(names)}"
            )
        if not names and "output_list" in record.results:
            names = [f"{prefix}output_list_{index}" for index in range(count)]
        names = names or [prefix + name for name in record.results]
        for name in names:
            if name in self.types or name in self.waiting or names.count(name) > 1:
                raise ErrorAtKey((*at, "name"), f"the name {name!r} is taken")
        return names
