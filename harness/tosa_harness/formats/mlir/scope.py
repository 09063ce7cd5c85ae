"""The graphs that `reader.py` is building while it reads one MLIR function.

`Tensors` knows every tensor of the function. There is one `Scope` for its body and one for each
region, and each becomes a `Graph`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tosa_harness.tosa.graph import Axes, Graph, Node
from tosa_harness.tosa.types import Tensor, TensorType
from tosa_harness.tosa.versions import DEFAULT_VERSION, Version


@dataclass
class Tensors:
    """All the tensors of a function. No two share a name, so a region can use an outer one."""

    types: dict[str, TensorType] = field(default_factory=dict)
    constants: dict[str, Tensor] = field(default_factory=dict)
    opaque: dict[str, Tensor] = field(default_factory=dict)
    """The constants that the compiler may not see. They become inputs with these values."""
    dynamic: dict[str, Axes] = field(default_factory=dict)
    """What becomes `Graph.dynamic`: the axes that the file writes as `?`."""
    computed_shapes: dict[str, Tensor] = field(default_factory=dict)
    """The results of shape operators, for the sizes that the function's arguments were given."""
    version: Version = DEFAULT_VERSION
    _uses: dict[str, int] = field(default_factory=dict)

    def new(
        self, wanted: str, tensor_type: TensorType, values: Tensor | None = None, dynamic: Axes = ()
    ) -> str:
        """Add a tensor, or with `values` a constant, and return the unused name that it gets."""
        name = wanted
        while name in self.types:
            self._uses[wanted] = self._uses.get(wanted, 1) + 1
            name = f"{wanted}.{self._uses[wanted]}"
        self.types[name] = tensor_type
        if values is not None:
            self.constants[name] = values
        if dynamic:
            self.dynamic[name] = dynamic
        return name

    def like(self, wanted: str, other: str) -> str:
        """Add a tensor with another's type and dynamic axes, and return its name."""
        return self.new(wanted, self.types[other], dynamic=self.dynamic.get(other, ()))

    def hidden(self, wanted: str, other: str, dynamic: Axes = ()) -> str:
        """Add an `opaque` tensor with the values of a `known` one, and return its name."""
        name = self.new(wanted, self.types[other], dynamic=dynamic)
        self.opaque[name] = (self.constants if other in self.constants else self.opaque)[other]
        return name

    def for_shape_rule(self, name: str) -> Tensor:
        """Return the values of a constant or a shape, or a placeholder for any other tensor."""
        values = self.constants.get(name, self.computed_shapes.get(name))
        return self.types[name].placeholder() if values is None else values

    def known(self, name: str) -> Tensor | None:
        """Return a tensor's values if the file states them, even if they are `opaque`."""
        return self.constants.get(name, self.opaque.get(name))


@dataclass
class Scope:
    """The inputs, nodes and outputs so far of a function's body, or of a region."""

    tensors: Tensors
    inputs: list[str] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    is_branch: bool = False
    """Whether this is a branch of COND_IF. It runs once at most, so a check in it can be read."""
    verdicts: list[str] = field(default_factory=list)
    """Bools that are false if a check in this region has failed."""

    def add(self, op: str, inputs: list[str], name: str, **attrs: Any) -> str:
        """Append a node that the file does not have, and return the name of its result.

        The result has the first operand's type.
        """
        name = self.tensors.like(name, inputs[0])
        self.nodes.append(Node(op, tuple(inputs), (name,), attrs))
        return name

    @property
    def _used(self) -> list[str]:
        operands = (name for node in self.nodes for name in node.inputs)
        return list(dict.fromkeys([*operands, *self.outputs]))

    @property
    def _results(self) -> list[str]:
        return [name for node in self.nodes for name in node.outputs]

    def captured(self) -> list[str]:
        """List the tensors used here that come from outer scopes. Constants are copied instead."""
        own = {*self.inputs, *self._results}
        return [n for n in self._used if n not in own and n not in self.tensors.constants]

    def graph(self) -> Graph:
        """Return the finished graph, with its own copy of each constant that it uses."""
        # A constant that is an output has a CONST node, and so is left out of the graph's
        # constants.
        results, known = set(self._results), self.tensors.constants
        constants = {
            name: np.asarray(known[name], order="C")
            for name in self._used
            if name in known and name not in results
        }
        types = {n: self.tensors.types[n] for n in (*self.inputs, *constants, *self._results)}
        inputs, outputs = tuple(self.inputs), tuple(self.outputs)
        nodes, marks = tuple(self.nodes), self.tensors.dynamic
        dynamic = {name: marks[name] for name in types if name in marks}
        return Graph(
            nodes,
            types,
            inputs,
            outputs,
            constants,
            beyond_profiles=True,
            dynamic=dynamic,
            version=self.tensors.version,
        )
