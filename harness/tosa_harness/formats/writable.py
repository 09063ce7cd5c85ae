"""The graph that a backend is handed: one that can write itself as MLIR or as a `.tosa` file.

The writers depend on `tosa.graph`, which therefore cannot import them. The methods that call them
belong to a subclass here. `dataclasses.replace` keeps the subclass.
"""

from dataclasses import dataclass, fields, replace

from tosa_harness.tosa.graph import Graph


@dataclass(frozen=True, eq=False)
class WritableGraph(Graph):
    """A graph with `to_mlir` and `to_flatbuffer`.

    Each writer is imported when it is first used, as most backends need neither.
    """

    def to_mlir(self, llvm: int | None = None) -> str:
        """Return an MLIR module whose function `main` takes `inputs` and returns `outputs`.

        `llvm` is the major version of the tool that will read it, if that may be older than 22.
        """
        from tosa_harness.formats.mlir import write_module

        return write_module(self, llvm) if llvm else write_module(self)

    def to_flatbuffer(self) -> bytes:
        """Return the contents of a `.tosa` file."""
        from tosa_harness.formats.flatbuffer import write_graph

        return write_graph(self)


def writable(graph: Graph) -> WritableGraph:
    """Return the same graph with the writers, which its regions get too."""
    nodes = tuple(
        replace(
            node,
            attrs={k: writable(v) if isinstance(v, Graph) else v for k, v in node.attrs.items()},
        )
        if node.regions
        else node
        for node in graph.nodes
    )
    values = {field.name: getattr(graph, field.name) for field in fields(graph)}
    return replace(WritableGraph(**values), nodes=nodes)
