"""TOSA flatbuffers: `.tosa` files, and the JSON that `flatc` makes of them.

Both forms meet in a *document*: the nested dicts of that JSON. `binary.py` turns bytes into a
document and back, by the tables of `schema.py`, which is the place to start. `reader.py` and
`writer.py` turn a document into a graph and back. Outside `formats`, the package imports `tosa` and
the errors in `case.py`.
"""

from tosa_harness.formats.flatbuffer.binary import decode, encode
from tosa_harness.formats.flatbuffer.reader import graph_of
from tosa_harness.formats.flatbuffer.writer import document_of
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.versions import Version

__all__ = ["read_graph", "write_graph"]


def read_graph(data: bytes, version: Version | None = None) -> Graph:
    """Read a `.tosa` file's contents, valid as a graph or not. `version` overrides the file's.

    Raises `Unsupported` for a feature that the version lacks, and `BadInput`, which names no file,
    for bytes that hold no graph.
    """
    return graph_of(decode(data), version=version)


def write_graph(graph: Graph) -> bytes:
    """Return the contents of a `.tosa` file for a graph, valid or not."""
    return encode(document_of(graph))
