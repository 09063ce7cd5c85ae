"""From a graph to a file's document. An invalid graph is written with its fault."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tosa_harness.formats.flatbuffer.packing import pack
from tosa_harness.formats.flatbuffer.reader import element_type
from tosa_harness.formats.flatbuffer.schema import (
    FILE_SPELLING,
    HELD_BY_TENSORS,
    OPS,
    TYPE_NAMES,
    Document,
)
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.execute import variable_type
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.types import Tensor, TensorType

_VERSION = {"_major": 1, "_minor": 0, "_patch": 2, "_draft": False}


def document_of(graph: Graph) -> Document:
    declared = {node.attrs["name"]: node for _, node in graph.walk() if node.op == "variable"}
    file = _File(declared)
    file.add(graph, "main")
    return {"version": _VERSION, "regions": file.regions}


def _variable_tensor(name: str) -> str:
    """Name the tensor that stands for a variable, whose name another tensor may have."""
    return f"variable:{name}"


def _tensor(name: str, held: TensorType, values: Tensor | None) -> Document:
    data = b"" if values is None else pack(values, held.dtype)
    if held.dtype == "shape":
        return {"name": name, "rank": held.size, "data": data}
    return {"name": name, "shape": held.shape, "type": TYPE_NAMES[held.dtype], "data": data}


def _operator(node: Node, attribute: Document) -> Document:
    return {
        "op": node.op.upper(),
        "attribute_type": OPS.names.index(node.op.upper()),
        "attribute": attribute,
        "inputs": node.inputs,
        "outputs": node.outputs,
        "location": {"text": node.location},
    }


@dataclass
class _File:
    declared: Mapping[str, Node]
    regions: list[Document] = field(default_factory=list)

    def add(self, graph: Graph, name: str) -> str:
        block: Document = {"name": name, "inputs": graph.inputs, "outputs": graph.outputs}
        self.regions.append({"name": name, "blocks": [block]})
        sources = [
            Node("const_shape" if graph.types[n].dtype == "shape" else "const", (), (n,))
            for n in graph.constants
        ]
        nodes = [node for node in (*sources, *graph.nodes) if node.op != "variable"]
        block["operators"] = [self._operator(node, graph) for node in nodes]
        values = graph.known_values()
        described = [_tensor(n, held, values.get(n)) for n, held in graph.types.items()]
        block["shapes"] = [one for one in described if "rank" in one]
        block["tensors"] = [one for one in described if "rank" not in one] + self._variables(graph)
        return name

    def _variables(self, graph: Graph) -> list[Document]:
        tensors = {}
        for node in graph.nodes:
            if node.op.startswith("variable") and (name := node.attrs["name"]) not in tensors:
                if name in self.declared:
                    held = variable_type(self.declared[name])
                    initial = self.declared[name].attrs["initial_value"]
                else:
                    held, initial = graph.types[(*node.inputs, *node.outputs)[0]], None
                tensors[name] = _tensor(_variable_tensor(name), held, initial)
        return [one | {"variable": True, "variable_name": name} for name, one in tensors.items()]

    def _operator(self, node: Node, graph: Graph) -> Document:
        if node.op not in OPERATORS:
            raise Unsupported(f"{node.op.upper()} is not an operator of TOSA 1.0")
        if node.op.startswith("variable"):
            # As Arm's tools have it: an IDENTITY from or to the variable's tensor.
            side = "inputs" if node.op == "variable_read" else "outputs"
            copy = _operator(replace(node, op="identity"), {})
            return copy | {side: [_variable_tensor(node.attrs["name"])]}
        names = () if node.op in HELD_BY_TENSORS else OPERATORS[node.op].attributes
        return _operator(node, {name: self._attribute(name, node, graph) for name in names})

    def _attribute(self, name: str, node: Node, graph: Graph) -> Any:
        value = node.attrs[name]
        match OPERATORS[node.op].attributes[name].kind:
            case "enum":
                return FILE_SPELLING.get(value, value)
            case "element":
                return pack(np.array(value), element_type(node, graph.types)).ljust(8, b"\0")
            case "graph":
                return self.add(value, f"{name}_{len(self.regions)}")
            case "str" if name == "implementation_attrs":
                return value.encode(errors="surrogateescape")
        return value
