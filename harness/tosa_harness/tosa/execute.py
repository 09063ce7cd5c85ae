"""Running a graph node by node, with control flow and variables handled on the host.

The oracle (our own numpy version of each operator) and the backends that run one kernel for each
operator differ only in how they compute a node's results. They hand that function to a `Walker`,
which does the rest.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import find_record
from tosa_harness.tosa.types import SPEC_TYPES, Tensor, TensorType

Value = TypeVar("Value")
RunNode = Callable[[Graph, Node, list[Value]], Sequence[Value]]
"""Gives a node's results from its operands. The graph is the one, or the region, that holds it."""


@dataclass
class Walker(Generic[Value]):
    """Runs graphs over any kind of value, such as arrays or buffers on a device.

    It takes branches, repeats loops and keeps variables itself, and hands every other node to
    `compute`. A variable lasts as long as the walker, so use a new walker for each run.
    """

    compute: RunNode[Value]
    constant: Callable[[Tensor], Value]
    """Turns a numpy array into a value, for constants and for variables' initial values."""
    truth: Callable[[Value], bool]
    """Reads the value of a condition."""
    variables: dict[str, tuple[TensorType, Value | None]] = field(default_factory=dict)
    """The type of each declared variable, and its value once it has one."""

    def run(self, graph: Graph, inputs: Mapping[str, Value]) -> dict[str, Value]:
        """Run a valid graph, and return its outputs by name."""
        values = {name: self.constant(tensor) for name, tensor in graph.constants.items()}
        values.update(inputs)
        # A value is dropped after its last reader, so that the next results reuse its memory.
        last_readers: dict[str, Node | None] = {n: v for v in graph.nodes for n in v.inputs}
        last_readers.update(dict.fromkeys(graph.outputs))
        for node in graph.nodes:
            results = self.step(graph, node, [values[name] for name in node.inputs])
            for name in node.inputs:
                if last_readers[name] is node:
                    values.pop(name, None)
            values.update(zip(node.outputs, results, strict=True))
        return {name: values[name] for name in graph.outputs}

    def step(self, graph: Graph, node: Node, operands: list[Value]) -> Sequence[Value]:
        """Run one node, and return its results.

        The operator's `role`, from its definition, says whether the walker runs the node itself.
        """
        attrs, record = node.attrs, find_record(graph, node)
        match record.role if record else None:
            case "branch":
                taken = "then_graph" if self.truth(operands[0]) else "else_graph"
                return self._call(attrs[taken], operands[1:])
            case "loop":
                while self.truth(self._call(attrs["cond_graph"], operands)[0]):
                    operands = self._call(attrs["body_graph"], operands)
                return operands
            case "declare_variable":
                if attrs["name"] in self.variables:
                    raise Unpredictable(f"variable {attrs['name']!r} is declared twice")
                initial = attrs["initial_value"]
                value = None if initial is None else self.constant(initial)
                self.variables[attrs["name"]] = (variable_type(node), value)
                return []
            case "write_variable":
                declared, _ = self._variable(attrs["name"], graph.types[node.inputs[0]])
                self.variables[attrs["name"]] = (declared, operands[0])
                return []
            case "read_variable":
                _, value = self._variable(attrs["name"], graph.types[node.outputs[0]])
                if value is None:
                    raise Unpredictable(f"variable {attrs['name']!r} is read before it is written")
                return [value]
        return self.compute(graph, node, operands)

    def _call(self, region: Graph, arguments: Sequence[Value]) -> list[Value]:
        results = self.run(region, dict(zip(region.inputs, arguments, strict=True)))
        return [results[name] for name in region.outputs]

    def _variable(self, name: str, used_as: TensorType) -> tuple[TensorType, Value | None]:
        if name not in self.variables:
            raise Unpredictable(f"variable {name!r} is not declared")
        declared = self.variables[name][0]
        if declared != used_as:
            raise Unpredictable(f"variable {name!r} is {declared}, but is used as {used_as}")
        return self.variables[name]


def variable_type(node: Node) -> TensorType:
    """Return the type that a VARIABLE node declares."""
    return TensorType(SPEC_TYPES[node.attrs["type"]], tuple(node.attrs["var_shape"]))


def array_walker(compute: RunNode[Tensor]) -> Walker[Tensor]:
    """Make a walker whose values are numpy arrays."""
    return Walker(compute, lambda tensor: tensor, lambda flag: bool(flag.item()))


def execute(
    graph: Graph, inputs: Mapping[str, Tensor], compute: RunNode[Tensor]
) -> dict[str, Tensor]:
    """Run a graph on arrays. `compute(graph, node, operands)` gives one operator's results."""
    return array_walker(compute).run(graph, inputs)
