"""Writing a trial (a graph with all its data) as a manifest that reads back as the same trial.

A manifest is the YAML file in which users write tests. The command `show` prints tests in this
form, and `fuzz` and `reduce` save what they find in it. Every value is written out, so the manifest
depends on no seed and on no other file.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np
import yaml

from tosa_harness.case import Trial
from tosa_harness.cases.document import Hex, scalar
from tosa_harness.formats.mlir.expectations import ElementRanges
from tosa_harness.tosa.bounds import Tolerance
from tosa_harness.tosa.execute import variable_type
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import constant_node, operators_of, record_for
from tosa_harness.tosa.microscaling import SCALE_TYPE, decode, split
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import Tensor, TensorType, round_to, unsigned
from tosa_harness.tosa.validate import find_call, gives_unsigned
from tosa_harness.tosa.versions import DEFAULT_VERSION


class _OneLine(dict[str, Any]):
    """A mapping to be written on one line."""


class _Dumper(yaml.CSafeDumper):
    """Writes YAML that `document.py` and `templates.py` read back unchanged."""

    def ignore_aliases(self, data: Any) -> bool:
        """Have PyYAML write a repeated value out again, with no anchor."""
        return True

    def text(self, value: str) -> yaml.Node:
        """Quote text that would read as a number, and escape text that looks like a template."""
        if "{{" in value or "{%" in value:
            # Write a template that gives this very text, with its own braces as escapes.
            value = "{{ " + repr(value).replace("{", r"\x7b").replace("}", r"\x7d") + " }}"
        style = None if isinstance(scalar(value), str) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)


_Dumper.add_multi_representer(str, lambda dumper, value: dumper.text(str(value)))
_Dumper.add_representer(
    Hex, lambda dumper, value: dumper.represent_scalar("tag:yaml.org,2002:int", repr(value))
)
_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(
    _OneLine, lambda dumper, value: dumper.represent_mapping("tag:yaml.org,2002:map", value, True)
)


def write_manifest(trial: Trial, name: str) -> str:
    """Return the text of a manifest that has this trial as its one case."""
    graph = trial.graph
    data = {**trial.inputs, **graph.constants}
    case: dict[str, Any] = {"name": name}
    if _is_beyond_profiles(graph):
        case["beyond_profiles"] = True
    if _is_one_op(graph):
        case |= _node(graph, graph.nodes[0], data)
    else:
        # A named input is read back with the defaults of the first operand that it serves as, such
        # as being constant or unsigned. So it is written for that operand.
        first_user = {tensor: node for node in reversed(graph.nodes) for tensor in node.inputs}
        # The graph's inputs keep their order, and the constants follow as they are first used.
        used = [tensor for node in graph.nodes for tensor in node.inputs] + list(graph.outputs)
        case["inputs"] = {
            n: _operand(graph, first_user[n], n, data[n])
            if n in first_user
            else _passed_through(graph, n, data[n])
            for n in dict.fromkeys([*trial.inputs, *used])
            if n in data and (n in first_user or n in graph.outputs)
        }
        case |= _body(graph, {})
    # A manifest cannot state a range for each element, so the operators' own rules judge those.
    stated = [n for n, one in trial.expect.items() if not isinstance(one.tolerance, ElementRanges)]
    if trial.invalid or stated:
        case["expect"] = "error" if trial.invalid else {n: _expected(trial, n) for n in stated}
    options: dict[str, Any] = {
        "sort_keys": False,
        "default_flow_style": None,
        "allow_unicode": True,
    }
    version = {} if graph.version == DEFAULT_VERSION else {"spec": graph.version}
    return yaml.dump(version | {"cases": [case]}, Dumper=_Dumper, width=100, **options)


def _is_beyond_profiles(graph: Graph) -> bool:
    """Say whether a model uses its leave to have types that the specification's tables lack."""
    return graph.beyond_profiles and any(
        find_call(replace(region, beyond_profiles=False), node) is None
        for region, node in graph.walk()
    )


def _record(graph: Graph, node: Node) -> Operator:
    """Return a node's record. Every CUSTOM operator is written as CUSTOM, with its lists."""
    generic = operators_of(graph.version)[node.op]
    return generic if generic.is_custom else record_for(graph, node)


def _is_one_op(graph: Graph) -> bool:
    """Say whether the graph can be written with `op` and no `graph`, and keep its names."""
    if len(graph.nodes) != 1:
        return False
    [node] = graph.nodes
    record = _record(graph, node)
    operands = tuple(operand.name for operand in record.operands)
    return (
        node.inputs == operands
        and node.outputs == graph.outputs == record.results
        and not record.has_list
    )


def _body(graph: Graph, inline: Mapping[str, Tensor]) -> dict[str, Any]:
    """Write the keys `graph` and `results`. Tensors in `inline` stand where they are used."""
    nodes = [{"name": list(node.outputs)} | _node(graph, node, inline) for node in graph.nodes]
    # Merging into `{"op": None}` only makes `op` the first key.
    return {"graph": [{"op": None} | node for node in nodes], "results": list(graph.outputs)}


def _region(region: Graph) -> dict[str, Any]:
    """Write a region. Constants stand where they are used, but one that it returns needs a name."""
    inline = {n: values for n, values in region.constants.items() if n not in region.outputs}
    named = [
        constant_node(name, region.types[name].dtype, values)
        for name, values in region.constants.items()
        if name not in inline
    ]
    with_named = replace(region, nodes=(*named, *region.nodes))
    return {"inputs": list(region.inputs), **_body(with_named, inline)}


def _passed_through(graph: Graph, name: str, values: Tensor) -> _OneLine:
    """Write an input or a constant that the graph returns, and that no operator takes."""
    keys = {"const": name in graph.constants, "dynamic": list(graph.dynamic_axes(name))}
    return _OneLine(_tensor(graph.types[name], values) | {k: v for k, v in keys.items() if v})


def _node(graph: Graph, node: Node, inline: Mapping[str, Tensor]) -> dict[str, Any]:
    record = _record(graph, node)
    operands = [_operand(graph, node, n, inline[n]) if n in inline else n for n in node.inputs]
    attrs = {
        name: _attribute(graph, node, value)
        for name, value in node.attrs.items()
        if value is not None
    }
    results = [
        _OneLine(dtype=graph.types[n].dtype, shape=list(graph.types[n].shape)) for n in node.outputs
    ]
    outputs: Mapping[str, Any] = dict(zip(record.results, results, strict=False))
    if record.has_result_list:
        outputs = {"output_list": results}
    parts = {
        "op": node.op,
        "inputs": record.by_operand(operands),
        "attrs": attrs,
        "outputs": outputs,
    }
    return {key: value for key, value in parts.items() if value}


def _attribute(graph: Graph, node: Node, value: Any) -> Any:
    """Write an attribute: a region as a nested graph, and an array as a tensor."""
    if isinstance(value, Graph):
        return _region(value)
    if isinstance(value, np.ndarray):
        # The array is a CONST's values, or the initial value of a VARIABLE, which has no result.
        return _tensor(graph.types[node.outputs[0]] if node.outputs else variable_type(node), value)
    return list(value) if isinstance(value, tuple) else value


def _operand(graph: Graph, node: Node, name: str, values: Tensor) -> _OneLine:
    """Write an operand's tensor, with `const` only where that is not the operand's default."""
    record = _record(graph, node)
    operand = record.operand_at(node.inputs.index(name))
    is_unsigned = record.is_unsigned(operand.name, node.attrs)
    spec = _tensor(graph.types[name], unsigned(values) if is_unsigned else values)
    if operand.constant != (name in graph.constants):
        spec["const"] = name in graph.constants
    is_shape = graph.types[name].dtype == "shape"
    places = [place for place in graph.dynamic.get(name, ()) if place < values.size]
    if dynamic := places if is_shape else list(graph.dynamic_axes(name)):
        spec["dynamic"] = dynamic
    return spec


def _expected(trial: Trial, name: str) -> _OneLine:
    stated = trial.expect[name]
    values = unsigned(stated.values) if gives_unsigned(trial.graph, name) else stated.values
    spec = _tensor(trial.graph.types[name], values)
    if stated.tolerance:
        spec["tolerance"] = {f.name: getattr(stated.tolerance, f.name) for f in fields(Tolerance)}
    return spec


def _tensor(tensor_type: TensorType, values: Tensor) -> _OneLine:
    if (dtype := tensor_type.dtype).is_block_scaled:
        unscaled, scales = split(dtype, values)
        written = _tensor(TensorType(dtype.value_type, values.shape), unscaled)
        written.update(dtype=dtype, scales=_numbers(TensorType(SCALE_TYPE, scales.shape), scales))
        return written
    # A tensor whose elements all have the same bits is written as one value and a shape.
    if tensor_type.size > 1 and values.tobytes() == values.flat[0].tobytes() * tensor_type.size:
        return _OneLine(
            dtype=tensor_type.dtype,
            shape=list(tensor_type.shape),
            values=_numbers(tensor_type, values.flat[0]),
        )
    return _OneLine(dtype=tensor_type.dtype, values=_numbers(tensor_type, values))


def _numbers(tensor_type: TensorType, values: Any) -> Any:
    """Return nested lists of Python numbers that read back as the same bits."""
    if tensor_type.dtype.is_coded:
        return decode(tensor_type.dtype, values).tolist()
    if not tensor_type.dtype.is_float:
        return values.tolist()
    # By way of text, for the fewest digits that give the same value.
    with np.errstate(invalid="ignore"):  # a signalling NaN
        short = values if tensor_type.dtype == "f16" else values.astype(np.float32)
        numbers = np.asarray(short).astype(str).astype(np.float64).astype(object)
    # `.nan` always reads back as the usual NaN. Any other is written as its bits, since a backend
    # may fail on that NaN alone.
    bits, usual = (
        unsigned(np.asarray(values)),
        unsigned(round_to(tensor_type.dtype, np.array(np.nan))),
    )
    for index in map(tuple, np.argwhere(np.isnan(short) & (bits != usual))):
        numbers[index] = Hex(bits[index])
    return numbers.tolist()
