"""Where a graph's data comes from, and how it is made when a case is run.

A *case* is a graph whose data is not made yet, and a *trial* is the graph with that data. Until it
is run, a case has only a source for each tensor that its graph does not compute: values that were
written out, a `.npy` file, or a recipe for generated data. YAML test files and model files both
turn their sources into arrays with `make_trial`, so a graph gets the same data by either route.
"""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tosa_harness.case import BadInput, Trial
from tosa_harness.cases.schema import element_type
from tosa_harness.data import Recipe, generate, test_set
from tosa_harness.formats import npy
from tosa_harness.formats.limits import sized
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor, TensorType


@dataclass(frozen=True)
class NpyFile:
    """A `.npy` file whose header has been read, and whose data is loaded only when needed."""

    path: Path
    type: TensorType
    unsigned: bool = False
    """Whether its values are in the unsigned range of the element type."""

    @classmethod
    def open(cls, path: Path, dtype: DType | None = None, unsigned: bool = False) -> "NpyFile":
        """Read only the header. With no `dtype`, the file's own must be an element type."""
        with _naming_file(path):
            stored = npy.header_of(path)
            try:
                tensor_type = sized(dtype or element_type(stored.dtype.name), stored.shape)
            except ValueError as error:
                raise ValueError(f"{error}; state its dtype, or save it as another") from None
        return cls(path, tensor_type, unsigned)

    def load(self) -> Tensor:
        dtype = self.type.dtype
        with _naming_file(self.path):
            return npy.converted(npy.load(self.path, dtype), dtype, self.unsigned)


@contextmanager
def _naming_file(path: Path) -> Iterator[None]:
    """Turn an error in reading a file into a `BadInput` that names the file."""
    try:
        yield
    except OSError as error:
        raise BadInput.at(path, None, f"cannot read it: {error.strerror}") from None
    except ValueError as error:
        raise BadInput.at(path, None, str(error)) from None


Source = Tensor | NpyFile | Recipe


def load(source: Tensor | NpyFile, tensor_type: TensorType) -> Tensor:
    """Return a source's array. A single value that stands for a whole tensor is repeated here."""
    if isinstance(source, NpyFile):
        return source.load()
    return source if source.shape == tensor_type.shape else np.full(tensor_type.shape, source)


def make_trial(graph: Graph, sources: Mapping[str, Source], seed: int, case_name: str) -> Trial:
    """Load or generate a graph's data. Generated data is fixed by the seed and the name."""
    recipes = {name: source for name, source in sources.items() if isinstance(source, Recipe)}
    arrays = {
        name: load(source, graph.types[name])
        for name, source in sources.items()
        if not isinstance(source, Recipe)
    }
    if recipes:
        digest = hashlib.sha256(f"{seed} {case_name}".encode()).digest()
        rng = np.random.default_rng(int.from_bytes(digest[:16]))
        # The generator needs a whole graph, so the constants that are not made yet are zeros in it.
        # Those zeros must not be handed to it as known values.
        graph_with_zeros = with_placeholders(graph, sources)
        constants = {
            n: array for n, array in graph_with_zeros.known_values().items() if n not in sources
        }
        arrays |= generate(graph_with_zeros, recipes, constants | arrays, rng)
    inputs = {name: arrays[name] for name in graph.inputs}
    # `test_set` says which of the specification's sets of dot-product data this is, if any.
    return Trial(with_arrays(graph, arrays), inputs, test_set=test_set(recipes))


def with_placeholders(graph: Graph, sources: Mapping[str, Source]) -> Graph:
    """Complete a graph without making data: each constant that has a source is all zeros."""
    return with_arrays(graph, {name: graph.types[name].placeholder() for name in sources})


def with_arrays(graph: Graph, arrays: Mapping[str, Tensor]) -> Graph:
    """Put each array that is no input of the graph into its CONST node, or among the constants."""
    nodes = tuple(
        replace(node, attrs={"values": arrays[node.outputs[0]]})
        if "values" in node.attrs and node.outputs and node.outputs[0] in arrays
        else node
        for node in graph.nodes
    )
    placed = {*graph.inputs, *(name for node in nodes for name in node.outputs)}
    constants = {name: array for name, array in arrays.items() if name not in placed}
    return replace(graph, nodes=nodes, constants=graph.constants | constants)
