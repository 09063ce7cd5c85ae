"""Writing a graph as a `.tosa` file's document, which is the file's contents as nested dicts.

An invalid graph is written with its fault, so that a test can see whether a backend refuses it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tosa_harness.formats.flatbuffer.packing import pack, part_types, parts_of
from tosa_harness.formats.flatbuffer.reader import element_type
from tosa_harness.formats.flatbuffer.schema import (
    BLOCK_SCALED_FEATURE,
    BLOCK_SCALING,
    DATA_FIELDS,
    FEATURES_BY_ATTRIBUTE,
    FILE_SPELLING,
    FILE_VERSIONS,
    OLDEST_READER_OF_FEATURES,
    OPS,
    TYPE_NAMES,
    VARIABLE_ACCESS_OP,
    Document,
    stores_attributes_in_tensors,
)
from tosa_harness.tosa.arguments import Attribute
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.execute import variable_type
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import constant_node, record_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import Tensor, TensorType


def _record(graph: Graph, node: Node) -> Operator:
    """Return the `Operator` object that defines a node's operator.

    A CUSTOM node always gets that of CUSTOM itself, as that is what the file stores.
    """
    return record_of(node.op, {}, graph.version)


def document_of(graph: Graph) -> Document:
    """Return a file's contents for a graph, which becomes the region `main`."""
    declared = {
        node.attrs["name"]: node
        for region, node in graph.walk()
        if _record(region, node).role == "declare_variable"
    }
    file = _File(declared)
    file.add(graph, "main")
    document = {"version": FILE_VERSIONS[graph.version], "regions": file.regions}
    if file.features:
        needs = {"min_reader_version": OLDEST_READER_OF_FEATURES, "features": file.features}
        document["compatibility"] = needs
    return document


def _variable_tensor(name: str) -> str:
    """Name the tensor that stands for a variable. The prefix keeps it apart from other tensors."""
    return f"variable:{name}"


def _tensor(name: str, tensor_type: TensorType, values: Tensor | None) -> Document:
    dtype, data = tensor_type.dtype, {"data": b""}
    if values is not None:
        parts = zip(DATA_FIELDS, parts_of(values, dtype), part_types(tensor_type), strict=False)
        data = {key: pack(part, part_type.dtype) for key, part, part_type in parts}
    if dtype == "shape":
        return {"name": name, "rank": tensor_type.size, **data}
    scaling = BLOCK_SCALING if dtype.is_block_scaled else {}
    return {"name": name, "shape": tensor_type.shape, "type": TYPE_NAMES[dtype], **data, **scaling}


def _operator(node: Node, attribute: Document) -> Document:
    if node.op.upper() not in OPS.names:
        raise Unsupported(f"a .tosa file has no number for the operator {node.op.upper()}")
    return {
        "op": node.op.upper(),
        # This tags the union of attribute tables, which lists them in the operators' order.
        "attribute_type": OPS.names.index(node.op.upper()),
        "attribute": attribute,
        "inputs": node.inputs,
        "outputs": node.outputs,
        "location": {"text": node.location},
    }


@dataclass
class _File:
    """The regions of one file so far. `declared` holds the node that declares each variable."""

    declared: Mapping[str, Node]
    regions: list[Document] = field(default_factory=list)
    features: int = 0
    """The bits of the features that a reader must know."""

    def add(self, graph: Graph, name: str) -> str:
        """Add a graph as a region of this name, and return the name."""
        block: Document = {"name": name, "inputs": graph.inputs, "outputs": graph.outputs}
        self.regions.append({"name": name, "blocks": [block]})
        constants = [constant_node(n, graph.types[n].dtype, v) for n, v in graph.constants.items()]
        nodes = [
            n for n in (*constants, *graph.nodes) if _record(graph, n).role != "declare_variable"
        ]
        block["operators"] = [self._operator(node, graph) for node in nodes]
        if any(tensor_type.dtype.is_block_scaled for tensor_type in graph.types.values()):
            self.features |= BLOCK_SCALED_FEATURE
        values = graph.known_values()
        described = [
            _tensor(n, tensor_type, values.get(n)) for n, tensor_type in graph.types.items()
        ]
        # `_tensor` gives a `rank` only to shapes, which a block lists apart from its tensors.
        block["shapes"] = [one for one in described if "rank" in one]
        block["tensors"] = [one for one in described if "rank" not in one] + self._variables(graph)
        return name

    def _variables(self, graph: Graph) -> list[Document]:
        """Describe the variable tensors that a graph's nodes use."""
        tensors = {}
        for node in graph.nodes:
            if _record(graph, node).is_variable and (name := node.attrs["name"]) not in tensors:
                if name in self.declared:
                    tensor_type = variable_type(self.declared[name])
                    initial = self.declared[name].attrs["initial_value"]
                else:
                    # Nothing declares the variable, so it takes the type of the tensor that is read
                    # or written.
                    tensor_type, initial = graph.types[(*node.inputs, *node.outputs)[0]], None
                tensors[name] = _tensor(_variable_tensor(name), tensor_type, initial)
        return [one | {"variable": True, "variable_name": name} for name, one in tensors.items()]

    def _operator(self, node: Node, graph: Graph) -> Document:
        record = _record(graph, node)
        if record.is_variable:
            # A file has no operators for variables. A read copies from the variable's tensor, and a
            # write copies to it.
            side = "inputs" if record.role == "read_variable" else "outputs"
            copy = _operator(replace(node, op=VARIABLE_ACCESS_OP), {})
            return copy | {side: [_variable_tensor(node.attrs["name"])]}
        for (op, name), feature in FEATURES_BY_ATTRIBUTE.items():
            if node.op == op and node.attrs.get(name):
                self.features |= feature
        listed = () if stores_attributes_in_tensors(record) else record.attributes.values()
        return _operator(node, {one.name: self._attribute(one, node, graph) for one in listed})

    def _attribute(self, attribute: Attribute, node: Node, graph: Graph) -> Any:
        name, value = attribute.name, node.attrs[attribute.name]
        match attribute.kind:
            case "enum":
                return FILE_SPELLING.get(value, value)
            case "element":
                # The value's bytes are padded to eight, the size of the widest element.
                return pack(np.array(value), element_type(node, graph.types)).ljust(8, b"\0")
            case "graph":
                return self.add(value, f"{name}_{len(self.regions)}")
            case "str" if name == "implementation_attrs":
                return value.encode(errors="surrogateescape")
        return value
