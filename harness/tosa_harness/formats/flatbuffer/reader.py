"""Reading a graph from a `.tosa` file's document, which is the file's contents as nested dicts.

An invalid graph is read with its fault, so that a test can see whether a backend refuses it. A file
differs from our graphs in three ways: constants are operators, variables are tensors that any
operator may read or write, and the operators need not be in order.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from heapq import heappop, heappush
from typing import Any

from tosa_harness.case import BadInput
from tosa_harness.formats.flatbuffer.packing import joined, part_types, unpack
from tosa_harness.formats.flatbuffer.schema import (
    BLOCK_SCALED_FEATURE,
    BLOCK_SCALING,
    DATA_FIELDS,
    DTYPES,
    FILE_SPELLING,
    OPS_WRITTEN_ON_BOOL,
    UNSIGNED_CAST_FEATURE,
    VARIABLE_ACCESS_OP,
    Document,
    stores_attributes_in_tensors,
)
from tosa_harness.formats.versions import of_the_draft, stated_version, with_own_version
from tosa_harness.tosa.arguments import REQUIRED, Attribute
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import operator_with_role, operators_of
from tosa_harness.tosa.microscaling import BLOCK_SCALED_TYPES
from tosa_harness.tosa.types import SPEC_NAMES, DType, Tensor, TensorType
from tosa_harness.tosa.validate import MAX_NESTING
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, Version

Supply = Callable[[str, TensorType], Tensor]
"""Gives the values of a constant that the file leaves out, from its name and its type."""
_SPEC_SPELLING = {theirs: ours for ours, theirs in FILE_SPELLING.items()}
_ABSENT = {"bool": False, "int": 0, "ints": (), "str": "", "graph": "", "element": b""}
"""What a file means by leaving out an attribute of each kind."""
_DECLARE = operator_with_role("declare_variable")
_READ, _WRITE = operator_with_role("read_variable"), operator_with_role("write_variable")


def file_version(document: Document) -> Version | None:
    """Return the version that a file states. The schema's default, -1, states none."""
    major, minor = (document["version"].get(part, -1) for part in ("_major", "_minor"))
    return None if major == minor == -1 else stated_version(f"{major}.{max(minor, 0)}")


def graph_of(
    document: Document, supply: Supply | None = None, version: Version | None = None
) -> Graph:
    """Make the graph. `supply` gives the constants that the file lists among its inputs.

    `version` overrides the one that the file states.
    """
    try:
        version = version or file_version(document)
        features = document.get("compatibility", {}).get("features", 0)
        if features & ~(BLOCK_SCALED_FEATURE | UNSIGNED_CAST_FEATURE):
            raise Unsupported("the file needs a feature of a later tosa-tools than 2026.11")
        blocks: dict[str, Document] = {}
        for region in document["regions"]:
            blocks |= {block.get("name", ""): block for block in region["blocks"]}
            blocks[region.get("name", "")] = region["blocks"][0]
        first = blocks.get("main") or document["regions"][0]["blocks"][0]
        graph = _File(blocks, supply, version or DRAFT).graph(first)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        what = f"{error} is missing" if isinstance(error, KeyError) else error
        raise BadInput(f"it does not hold a TOSA graph: {what}") from None
    if version is None:
        graph = with_own_version(graph)
    is_beyond = graph.version == DEFAULT_VERSION and _indexes_bools(graph)
    return replace(graph, beyond_profiles=True) if is_beyond else graph


def _indexes_bools(graph: Graph) -> bool:
    """Say whether the graph uses an operator on bool that the specification has only on numbers."""
    return any(
        node.op in OPS_WRITTEN_ON_BOOL and _first_type(node.inputs, graph.types) == "bool"
        for node in graph.nodes
    )


def _first_type(names: Sequence[str], types: Mapping[str, TensorType]) -> DType:
    """Return the element type of the first declared tensor. An invalid node with none gets f32."""
    return next((types[name].dtype for name in names if name in types), DType.F32)


def element_type(node: Node, types: Mapping[str, TensorType]) -> DType:
    """Return the type of `min_val` and `max_val`, even for a node that lacks its operand."""
    return _first_type((*node.inputs, *node.outputs), types)


def _tensor_type(tensor: Document, version: Version) -> TensorType:
    name = tensor.get("type", "UNKNOWN")
    if name == "UNKNOWN":
        raise BadInput(f"the tensor {tensor.get('name')!r} has no element type")
    if name not in DTYPES:
        raise Unsupported(f"no version of TOSA that we know has the element type {name}")
    dtype = DTYPES[name]
    scaling = {key: tensor.get(key, "UNKNOWN") for key in BLOCK_SCALING}
    if scaling["scale_type"] != "UNKNOWN":
        if scaling != BLOCK_SCALING or dtype not in BLOCK_SCALED_TYPES:
            kind = " and ".join(scaling.values())
            raise Unsupported(f"no version of TOSA that we know scales {name} by {kind}")
        dtype, name = BLOCK_SCALED_TYPES[dtype], f"block-scaled {name}"
    if dtype.since == DRAFT != version:
        raise of_the_draft(f"the element type {name}")
    if tensor.get("is_unranked"):
        raise Unsupported(f"the tensor {tensor.get('name')!r} is unranked, and needs a shape")
    return TensorType(dtype, tuple(map(int, tensor.get("shape", ()))))


@dataclass
class _File:
    """The state of reading one file. Each of its blocks becomes a graph or a region."""

    blocks: Mapping[str, Document]
    supply: Supply | None
    version: Version
    enclosing: list[Document] = field(default_factory=list)
    """The blocks that are being read, from the outermost in."""
    regions: dict[str, Graph] = field(default_factory=dict)
    variables: dict[str, Node] = field(default_factory=dict)
    """The nodes that declare the variables, which go first in the outermost graph."""

    def __post_init__(self) -> None:
        self.records = operators_of(self.version)

    def graph(self, block: Document) -> Graph:
        """Read one block as a graph. The blocks that its operators name become their regions."""
        if len(self.enclosing) > MAX_NESTING or any(block is b for b in self.enclosing):
            raise BadInput(f"a region holds itself, or is nested more than {MAX_NESTING} deep")
        outermost = not self.enclosing
        self.enclosing.append(block)
        types = {one["name"]: _tensor_type(one, self.version) for one in block.get("tensors", ())}
        for shape in block.get("shapes", ()):
            types[shape["name"]] = TensorType(DType.SHAPE, (shape.get("rank", 0),))
        # Each tensor's and shape's table in the file, by name. A constant's values are its `data`.
        stored = {one["name"]: one for k in ("tensors", "shapes") for one in block.get(k, ())}
        inputs, outputs = list(block.get("inputs", ())), tuple(block.get("outputs", ()))
        nodes, constants, graph_outputs = [], {}, set(outputs if outermost else ())
        for operator in block.get("operators", ()):
            node = self._node(operator, types)
            if not self.records[node.op].is_constant:
                nodes.append(node)
                continue
            name = next((name for name in node.outputs if name in types), None)
            if name in inputs and not stored[name].get("data") and not self.supply:
                continue  # its values come from outside, so it stays an input
            values = self._values(name, types, stored, inputs)
            # A constant stays a node if it is an output, or if the node is malformed.
            if name in graph_outputs or name is None or node.inputs or len(node.outputs) > 1:
                nodes.append(replace(node, attrs={"values": values}))
            else:
                constants[name] = values
        variables = {name: one for name, one in stored.items() if one.get("variable")}
        if variables:
            nodes = list(self._with_variables(nodes, types, variables, outputs))
        if outermost:
            nodes[:0] = self.variables.values()
        has_i64 = any(tensor_type.dtype == "i64" for tensor_type in types.values())
        # TOSA 1.0 has no i64, but our own CUSTOM operators take it.
        is_custom = (self.records[node.op].is_custom for node in nodes)
        if has_i64 and self.version != DRAFT and not all(is_custom):
            raise of_the_draft("the element type INT64")
        self.enclosing.pop()
        return Graph(
            _in_order(nodes), types, tuple(inputs), outputs, constants, version=self.version
        )

    def _values(
        self, name: str | None, types: Mapping[str, TensorType], stored: Document, inputs: list[str]
    ) -> Tensor:
        """Read a constant's values. If the block lists it among its `inputs`, take it off there."""
        if name is None:
            # The node has no declared result, so it is invalid whatever its values are.
            return TensorType(DType.I8, ()).placeholder()
        if name in inputs and len(self.enclosing) == 1:
            inputs.remove(name)
        if self.supply and types[name].size and not stored[name].get("data"):
            return self.supply(name, types[name])
        parts = zip(DATA_FIELDS, part_types(types[name]), strict=False)
        return joined([unpack(stored[name].get(key, b""), part, name) for key, part in parts])

    def _node(self, operator: Document, types: Mapping[str, TensorType]) -> Node:
        op, given = operator.get("op", "UNKNOWN"), operator.get("attribute", {})
        if op == "UNKNOWN":
            raise BadInput("an operator has no name")
        if op.lower() not in operators_of(DRAFT):
            raise Unsupported(f"no version of TOSA that we know has the operator {op}")
        if (record := self.records.get(op.lower())) is None:
            raise of_the_draft(f"the operator {op}")
        for name in record.later_defaults:
            if given.get(name):
                raise of_the_draft(f"{op}'s {name}")
        attrs: dict[str, Any] = {}
        node = Node(
            op.lower(),
            tuple(operator.get("inputs", ())),
            tuple(operator.get("outputs", ())),
            attrs,
            operator.get("location", {}).get("text", ""),
        )
        if not stores_attributes_in_tensors(record):
            for name, attribute in record.attributes.items():
                value = given.get(name, _ABSENT.get(attribute.kind, "UNKNOWN"))
                attrs[name] = self._attribute(attribute, value, node, types)
        return node

    def _attribute(
        self, attribute: Attribute, value: Any, node: Node, types: Mapping[str, TensorType]
    ) -> Any:
        """Convert an attribute from the file's form to that of `Node.attrs`."""
        match attribute.kind:
            case "ints":
                return tuple(value)
            case "enum" if value == "UNKNOWN" and attribute.default is not REQUIRED:
                return attribute.default
            case "enum":
                return _SPEC_SPELLING.get(value, value)
            case "str" if not isinstance(value, str):
                return bytes(value).decode(errors="surrogateescape")
            case "element":
                dtype = element_type(node, types)
                number = unpack(value, TensorType(dtype, ()), attribute.name)
                return float(number) if dtype.is_float else int(number)
            case "graph":
                if value not in self.blocks:
                    raise BadInput(f"{attribute.name} is {value!r}, and no region has that name")
                if value not in self.regions:
                    self.regions[value] = self.graph(self.blocks[value])
                return self.regions[value]
        return value

    def _with_variables(
        self,
        nodes: list[Node],
        types: dict[str, TensorType],
        variables: Mapping[str, Document],
        outputs: Sequence[str],
    ) -> Iterator[Node]:
        """Turn the uses of variable tensors, which any operator may name, into reads and writes.

        `variables` has those tensors' tables by name. In a file, `y = identity(v)` reads the
        variable `v`, and `v = identity(x)` writes it. Any other use, such as `v = add(v, x)`,
        becomes a read into a new tensor, the operator, and a write from another new tensor.
        """
        name_attrs = {
            name: {"name": one.get("variable_name") or name} for name, one in variables.items()
        }
        for name, tensor in variables.items():
            tensor_type, data = types[name], tensor.get("data")
            attrs = name_attrs[name] | {
                "var_shape": tensor_type.shape,
                "type": SPEC_NAMES[tensor_type.dtype],
                "initial_value": unpack(data, tensor_type, name) if data else None,
            }
            self.variables[name_attrs[name]["name"]] = Node(_DECLARE, (), (), attrs)
        for index, node in enumerate(nodes):
            read, written = (
                [n for n in side if n in name_attrs] for side in (node.inputs, node.outputs)
            )
            copies = node.op in (VARIABLE_ACCESS_OP, _READ, _WRITE)
            if node.op == _DECLARE:
                continue
            if copies and len(read) == 1 and not written:
                yield replace(node, op=_READ, inputs=(), attrs=name_attrs[read[0]])
            elif copies and len(written) == 1 and not read:
                yield replace(node, op=_WRITE, outputs=(), attrs=name_attrs[written[0]])
            else:
                before = {name: f"{name} before {index}" for name in read}
                after = {name: f"{name} after {index}" for name in written}
                types |= {new: types[old] for old, new in (*before.items(), *after.items())}
                yield from (Node(_READ, (), (before[n],), name_attrs[n]) for n in before)
                yield replace(
                    node,
                    inputs=tuple(before.get(name, name) for name in node.inputs),
                    outputs=tuple(after.get(name, name) for name in node.outputs),
                )
                yield from (Node(_WRITE, (after[n],), (), name_attrs[n]) for n in after)
        # A variable is no tensor of our graph. One that is an output is read once more, at the end.
        for name, attrs in name_attrs.items():
            if name in outputs:
                yield Node(_READ, (), (name,), attrs)
            else:
                del types[name]


def _in_order(nodes: list[Node]) -> tuple[Node, ...]:
    """Sort nodes after their operands' sources, keeping the file's order as far as that allows.

    The uses of one variable keep their order too. Nodes in a cycle come last.
    """
    if len(nodes) < 2:
        return tuple(nodes)
    source = {name: index for index, node in enumerate(nodes) for name in node.outputs}
    waits_for = [{source[name] for name in node.inputs if name in source} for node in nodes]
    last_use: dict[str, int] = {}
    followers: list[list[int]] = [[] for _ in nodes]
    for index, node in enumerate(nodes):
        # Only the operators on variables have the attribute `name`. Each use waits for the one
        # before.
        inner = (one for region in node.regions for _, one in region.walk())
        for name in {one.attrs["name"] for one in (node, *inner) if "name" in one.attrs}:
            waits_for[index] |= {last_use[name]} if name in last_use else set()
            last_use[name] = index
        for earlier in waits_for[index]:
            followers[earlier].append(index)
    # A topological sort that always takes the earliest node that is ready.
    ready, done = [index for index, earlier in enumerate(waits_for) if not earlier], []
    while ready:
        done.append(index := heappop(ready))
        for later in followers[index]:
            waits_for[later].remove(index)
            if not waits_for[later]:
                heappush(ready, later)
    in_cycles = (index for index, earlier in enumerate(waits_for) if earlier)
    return tuple(nodes[index] for index in (*done, *in_cycles))
