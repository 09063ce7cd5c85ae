"""A TOSA graph: operators in order over named tensors.

Every source of tests is read into this one form, and a backend is handed it to run. A graph may be
invalid on purpose, to test that a backend refuses it, so nothing here checks it: see `validate.py`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tosa_harness.tosa.types import Tensor, TensorType
from tosa_harness.tosa.versions import DEFAULT_VERSION, Version

Axes = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Node:
    """One use of an operator. Its tensors are named in the order of the specification's arguments.

    `op` is the operator's name in lower case. `attrs` holds every attribute, defaults included:
    lists as tuples, enums as the specification's strings, `min_val` and `max_val` as Python
    numbers, tensors as arrays and regions as graphs. `location` says where in a file the node came
    from.
    """

    op: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attrs: Mapping[str, Any] = field(default_factory=dict)
    location: str = ""

    @property
    def regions(self) -> list[Graph]:
        """The graphs that a control-flow operator runs: its branches, or its condition and body."""
        return [value for value in self.attrs.values() if isinstance(value, Graph)]


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes in an order in which they can run, and the type of every tensor by its name.

    A tensor is an input, one of the `constants`, or the result of a node. A region is a graph too,
    with names of its own.
    """

    nodes: tuple[Node, ...]
    types: Mapping[str, TensorType]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    constants: dict[str, Tensor] = field(default_factory=dict)
    beyond_profiles: bool = False
    """Whether types that the specification's tables lack are valid where their meaning is plain.

    Front ends write such graphs, for example with an ADD of i64.
    """
    max_rank: int = 32
    """The highest rank that is valid: the specification's limit, unless a test lowers it."""
    version: Version = DEFAULT_VERSION
    """The version of the specification by which the graph is validated and judged."""
    dynamic: Mapping[str, Axes] = field(default_factory=dict)
    """By tensor, the axes whose size a compiler is not told: see `dynamic.py`.

    For a shape operand such as RESHAPE's, these are the places of the sizes that the compiler must
    infer, or that follow from dynamic axes if the shape is computed. Only the MLIR writer heeds
    the marks, and `types` has the real sizes either way.
    """

    def dynamic_axes(self, name: str) -> Axes:
        """Return the axes of a tensor that MLIR writes as `?`. A constant has none."""
        if name not in self.dynamic or name in self.constants or self.types[name].dtype == "shape":
            return ()
        return tuple(axis for axis in self.dynamic[name] if axis < len(self.types[name].shape))

    def walk(self) -> Iterator[tuple[Graph, Node]]:
        """Yield each node, those of regions too, with the graph or region that holds it."""
        for node in self.nodes:
            yield self, node
            for region in node.regions:
                yield from region.walk()

    @property
    def ops(self) -> list[str]:
        """The names of the operators in the graph and its regions, once each."""
        return list(dict.fromkeys(node.op for _, node in self.walk()))

    @property
    def intermediates(self) -> list[str]:
        """The results that are not outputs but could be, which a shape cannot."""
        results = (name for node in self.nodes for name in node.outputs)
        outputs = set(self.outputs)
        return [n for n in results if n not in outputs and self.types[n].dtype != "shape"]

    def known_values(self) -> dict[str, Tensor]:
        """Return the constants, and the results of the nodes that state their `values`."""
        sources = (node for node in self.nodes if "values" in node.attrs)
        return self.constants | {name: n.attrs["values"] for n in sources for name in n.outputs}

    def exposing(self, names: Iterable[str]) -> Graph:
        """Return the same graph with these tensors as further outputs."""
        return replace(self, outputs=(*self.outputs, *names))
