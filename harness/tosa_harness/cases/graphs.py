"""Building a `Graph` from the nodes that a manifest lists.

A manifest is a YAML file of tests. It names operands and attributes as the specification does, and
leaves out what can be inferred. `GraphBuilder` looks each operator up, orders its operands, reads
their tensors, infers the result types, and notes a source of data for each tensor that no node
computes: stated values, a file, or a recipe for generated data. An operator's *record* is the
`Operator` object that holds all that is particular to it (see `tosa/record.py`).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tosa_harness.case import BadInput
from tosa_harness.cases.attributes import operator_named, read_attributes
from tosa_harness.cases.document import ErrorAtKey, KeyPath
from tosa_harness.cases.result_types import inferred_results, overridden, stated_results
from tosa_harness.cases.schema import NodeSpec, RegionSpec, TensorSpec, TypeSpec
from tosa_harness.cases.sources import Source, load
from tosa_harness.cases.tensors import as_tensor_keys, check_dynamic_axes, read_number, read_tensor
from tosa_harness.cases.validation import parse
from tosa_harness.data import Recipe
from tosa_harness.tosa.arguments import Operand
from tosa_harness.tosa.dynamic import with_dynamic_axes
from tosa_harness.tosa.execute import variable_type
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import SPEC_TYPES, DType, Tensor, TensorType, round_to
from tosa_harness.tosa.validate import compile_time_values
from tosa_harness.tosa.versions import DEFAULT_VERSION, Version
from tosa_harness.wording import unknown


@dataclass
class GraphBuilder:
    """Collects the nodes of one graph or region: call `add` for each, and then `finish`.

    Each `at` is the key path of the value being read, for the `ErrorAtKey` that a mistake raises.
    """

    folder: Path
    """What the paths of `.npy` files are relative to."""
    invalid: bool = False
    """Whether the graph is meant to be refused, so that result types may have to be guessed."""
    version: Version = DEFAULT_VERSION
    unused_inputs: dict[str, Any] = field(default_factory=dict)
    """The case's named inputs. Each is read at its first use, which decides its defaults."""
    in_region: bool = False
    """Whether the graph is a region of a control-flow operator, whose stated data is constant."""
    beyond_profiles: bool = False
    """As `Graph.beyond_profiles`."""
    variables: dict[str, TensorType] = field(default_factory=dict)
    """The types of the TOSA variables declared so far. Regions share this with their graph."""
    nodes: list[Node] = field(default_factory=list)
    types: dict[str, TensorType] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)
    constants: dict[str, Tensor] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)
    """For the inputs, and for the constants whose arrays are made only when the case is run."""
    known_values: dict[str, Tensor] = field(default_factory=dict)
    """The values that shape rules may need, such as RESHAPE's `shape`."""
    dynamic: dict[str, list[int]] = field(default_factory=dict)
    """The axes that the tensors' `dynamic` keys name."""

    def add(self, spec: NodeSpec, at: KeyPath = (), location: str = "") -> None:
        """Add one of several nodes. Its unnamed tensors get its own name or index as a prefix."""
        self._add(spec, at, location, f"{spec.name[0] if spec.name else len(self.nodes)}_", {})

    def add_only_node(self, spec: NodeSpec, expected_dtypes: Mapping[str, DType]) -> None:
        """Add the node of a one-operator graph, whose tensors take the specification's names.

        `expected_dtypes`, by result, choose the results' types where the operands leave a choice.
        """
        self._add(spec, (), "", "", expected_dtypes)

    def finish(self, results: Sequence[str] = (), at: KeyPath = ()) -> Graph:
        """Return the graph. With no `results`, its outputs are the results that no node uses."""
        for name in [name for name in results if name in self.unused_inputs]:
            self._operand(name, name, Operand(), unsigned=False, at=at)  # it is passed through
        for name in self.unused_inputs:
            raise ErrorAtKey(("inputs", name), f"no operator takes the input {name!r}")
        for name in results:
            if name not in self.types:
                raise ErrorAtKey((*at, "results"), unknown("tensor", name, self.types))
        taken = {name for node in self.nodes for name in node.inputs}
        unused = [name for node in self.nodes for name in node.outputs if name not in taken]
        # A shape cannot be an output, so an unused one is dropped. If only shapes are left they
        # are kept, so that the validator reports that rule.
        tensors = [name for name in unused if self.types[name].dtype != "shape"]
        outputs = tuple(results or tensors or unused)
        graph = Graph(
            tuple(self.nodes),
            self.types,
            tuple(self.inputs),
            outputs,
            self.constants,
            beyond_profiles=self.beyond_profiles,
            version=self.version,
        )
        return with_dynamic_axes(graph, self.dynamic) if self.dynamic else graph

    def _add(
        self,
        spec: NodeSpec,
        at: KeyPath,
        location: str,
        prefix: str,
        expected_dtypes: Mapping[str, DType],
    ) -> None:
        """Read one node, infer its results' types, and append it.

        `location` is the node's file and line for later messages, and `prefix` starts the names of
        its unnamed tensors.
        """
        # `generic` and `record` differ only for a CUSTOM operator that we know. Its operands have
        # names of their own, though a manifest may also give them as CUSTOM's `input_list`.
        generic = operator_named(spec.op, (*at, "op"), self.version)
        attrs = read_attributes(generic, spec.attrs, (*at, "attrs"))
        record = record_of(generic.name, attrs, self.version)
        naming = generic if "input_list" in spec.inputs else record
        inputs = self._operands(spec, naming, attrs, prefix, at)
        self._check_inferred_sizes(record, inputs, at)
        stated = stated_results(spec, generic, record, at)
        recipe = self._finish_attributes(generic, attrs, inputs, stated, (*at, "attrs"))
        # VARIABLE_READ has no operand to infer its result from, so it takes the variable's type.
        if record.role == "read_variable" and attrs["name"] in self.variables and not stated:
            declared = self.variables[attrs["name"]]
            stated = [TypeSpec(dtype=declared.dtype, shape=list(declared.shape))]
        types = [self.types[name] for name in inputs]
        operands = [self.known_values.get(name, self.types[name].placeholder()) for name in inputs]
        results = inferred_results(
            record,
            types,
            operands,
            attrs,
            stated,
            expected_dtypes,
            self.invalid,
            self.beyond_profiles,
            at,
        )
        names = self._result_names(spec, record, len(results), prefix, at)
        node = Node(generic.name, tuple(inputs), tuple(names), attrs, location)
        self.nodes.append(node)
        self.types.update(zip(names, results, strict=True))
        if record.role == "declare_variable":
            self.variables[attrs["name"]] = variable_type(node)
        elif recipe is not None:
            self.sources[names[0]] = recipe
        elif record.is_constant:
            self.known_values[names[0]] = attrs["values"]
        elif record.computes_shape:
            self.known_values |= compile_time_values(
                Graph((node,), self.types, (), (), self.known_values, version=record.version)
            )

    def _operands(
        self, spec: NodeSpec, record: Operator, attrs: Mapping[str, Any], prefix: str, at: KeyPath
    ) -> list[str]:
        """Return the names of a node's operands, in the specification's order."""
        known = [operand.name for operand in record.operands]
        for name in spec.inputs:
            if name in record.attributes:
                cause = f"{name!r} is an attribute of {record.name}: put it under `attrs`"
                raise ErrorAtKey((*at, "inputs", name), cause)
            if name not in known:
                cause = unknown(f"operand of {record.name}:", name, known)
                raise ErrorAtKey((*at, "inputs", name), cause)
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
                item_name = f"{name}_{index}"
                names.append(self._operand(item, item_name, operand, unsigned, (*where, index)))
        return names

    def _operand(
        self, written: Any, name: str, operand: Operand, unsigned: bool, at: KeyPath
    ) -> str:
        """Return the name of the tensor that is written, adding it under `name` if it is new."""
        if isinstance(written, str):
            if written in self.types:
                return written
            if written not in self.unused_inputs:
                raise ErrorAtKey(at, unknown("tensor", written, [*self.types, *self.unused_inputs]))
            # This is the first use of one of the case's named inputs, so go on to read its
            # definition.
            name, at, written = written, ("inputs", written), self.unused_inputs.pop(written)
        elif name in self.types or name in self.unused_inputs:
            raise ErrorAtKey(at, f"this tensor would be named {name!r}, which is taken")
        spec = parse(TensorSpec, as_tensor_keys(written, operand.is_shape), at)
        default_dtype = DType.SHAPE if operand.is_shape else None
        tensor_type, source = read_tensor(spec, at, self.folder, default_dtype, unsigned)
        self.types[name] = tensor_type
        is_constant = self.in_region or (operand.constant if spec.const is None else spec.const)
        # No valid graph takes a shape as an input, whatever `const` says.
        is_constant = is_constant or (tensor_type.dtype == "shape" and not self.invalid)
        if not is_constant:
            self.inputs.append(name)
        if spec.dynamic:
            check_dynamic_axes(spec.dynamic, tensor_type, is_constant, (*at, "dynamic"))
            self.dynamic[name] = spec.dynamic
        # `operand.constant` says that the specification wants a compile-time constant here, and
        # `is_constant` that this test makes it one. Shape rules may read such an operand either
        # way, so its stated values are loaded now.
        if (operand.constant or self.in_region) and not isinstance(source, Recipe):
            source = self.known_values[name] = self._load_now(source, tensor_type, at)
            if is_constant:
                self.constants[name] = source
                return name
        if self.in_region:
            raise ErrorAtKey(at, "a region cannot generate data: hand it in through input_list")
        self.sources[name] = source
        return name

    def _check_inferred_sizes(self, record: Operator, inputs: list[str], at: KeyPath) -> None:
        """Refuse `dynamic` on a shape operand in which MLIR does not allow -1."""
        for name in inputs[:-1] if record.inferred_sizes else inputs:
            if name in self.dynamic and self.types[name].dtype == "shape":
                cause = f"{record.name} cannot infer the values of {name}, so none is `dynamic`"
                raise ErrorAtKey((*at, "inputs"), cause)

    def _load_now(self, source: Source, tensor_type: TensorType, at: KeyPath) -> Tensor:
        if isinstance(source, Recipe):
            raise ErrorAtKey(at, "this tensor cannot be generated: give `values` or `file`")
        try:
            return load(source, tensor_type)
        except BadInput as error:
            raise ErrorAtKey(at, str(error)) from None

    def _finish_attributes(
        self,
        record: Operator,
        attrs: dict[str, Any],
        inputs: list[str],
        stated: list[TypeSpec],
        at: KeyPath,
    ) -> Recipe | None:
        """Read, in place, the attributes that depend on the operands' or the results' types.

        A constant's values also put its element type in `stated`. If those values are to be
        generated, the attribute is a placeholder for now, and their recipe is returned.
        """
        recipe = None
        for name, attribute in record.attributes.items():
            written, where = attrs[name], (*at, name)
            # An `element` is a number of the first operand's type, such as CLAMP's `min_val`. A
            # `graph` is a region, and a `tensor` is a CONST's values or a VARIABLE's initial value.
            if attribute.kind == "element":
                dtype = self.types[inputs[0]].dtype
                attrs[name] = round_to(dtype, read_number(written, where, dtype)).item()
            elif attribute.kind == "graph":
                arguments = inputs[1:] if record.has_condition else inputs
                attrs[name] = self._region(written, [self.types[n] for n in arguments], where)
            elif attribute.kind == "tensor" and written is not None:
                result = stated[0] if stated else TypeSpec()
                default_dtype = SPEC_TYPES.get(attrs.get("type", "")) or result.dtype
                keys = written if isinstance(written, dict) else {"values": written}
                tensor_type, source = read_tensor(
                    parse(TensorSpec, keys, where),
                    where,
                    self.folder,
                    DType.SHAPE if record.gives_shape else default_dtype,
                )
                if record.is_constant and isinstance(source, Recipe) and not self.in_region:
                    attrs[name], recipe = tensor_type.placeholder(), source
                else:
                    attrs[name] = self._load_now(source, tensor_type, where)
                if record.results and not result.dtype:
                    stated[:] = [TypeSpec(dtype=tensor_type.dtype, shape=result.shape)]
        return recipe

    def _region(self, written: Any, arguments: list[TensorType], at: KeyPath) -> Graph:
        """Build a region, whose inputs have the types of `arguments` unless it states others."""
        if isinstance(written, Graph):  # a sketch builds its regions itself
            return written
        spec = parse(RegionSpec, written, at)
        inner = GraphBuilder(
            self.folder,
            self.invalid,
            self.version,
            in_region=True,
            beyond_profiles=self.beyond_profiles,
            variables=self.variables,
        )
        for index, name in enumerate(spec.inputs):
            stated = spec.inputs[name] if isinstance(spec.inputs, dict) else TypeSpec()
            if index < len(arguments):
                inner.types[name] = overridden(arguments[index], stated)
            elif stated.dtype and stated.shape is not None:
                inner.types[name] = TensorType(stated.dtype, tuple(stated.shape))
            else:
                cause = f"the region is given only {len(arguments)} tensors"
                raise ErrorAtKey((*at, "inputs"), cause)
            inner.inputs.append(name)
        for index, node in enumerate(spec.graph):
            inner.add(node, (*at, "graph", index))
        return inner.finish(spec.results, at)

    def _result_names(
        self, spec: NodeSpec, record: Operator, count: int, prefix: str, at: KeyPath
    ) -> list[str]:
        names = list(spec.name)
        if names and len(names) != count:
            cause = f"{record.name} has {count} results to name, not {len(names)}"
            raise ErrorAtKey((*at, "name"), cause)
        if not names and record.has_result_list:
            names = [f"{prefix}output_list_{index}" for index in range(count)]
        names = names or [prefix + name for name in record.results]
        for name in names:
            if name in self.types or name in self.unused_inputs or names.count(name) > 1:
                raise ErrorAtKey((*at, "name"), f"the name {name!r} is taken")
        return names
