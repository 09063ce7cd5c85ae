"""MLIR text, for a backend that needs more than `graph.to_mlir()`.

`write_function` writes one graph as a function of any name, so that many graphs can share a
module. `type_in` spells the type that one of the graph's tensors has there, with any `?`.
`DTYPES` maps MLIR's names of element types to the harness's. `RETURN_AS_IS` is the operator that
`read_graph` adds where a function returns an argument, or one value twice.

`lowering_pipeline` gives the passes with which upstream MLIR lowers a graph to the LLVM dialect.

`read_generic` reads a compiler's own output, in MLIR's generic form, as a `GenericModule` of
`GenericOperation`s, and raises `Unreadable` if it cannot. A region is a set of `Block`s by label,
of which `ENTRY_BLOCK` is the first.
"""

from tosa_harness.formats.mlir import write_function
from tosa_harness.formats.mlir.generic import (
    ENTRY_BLOCK,
    Block,
    GenericModule,
    GenericOperation,
    read_generic,
)
from tosa_harness.formats.mlir.lowering import lowering_pipeline
from tosa_harness.formats.mlir.scanner import Unreadable
from tosa_harness.formats.mlir.spelling import DTYPES, RETURN_AS_IS
from tosa_harness.formats.mlir.target import target_extensions
from tosa_harness.formats.mlir.writer import type_in

__all__ = [
    "DTYPES",
    "ENTRY_BLOCK",
    "RETURN_AS_IS",
    "Block",
    "GenericModule",
    "GenericOperation",
    "Unreadable",
    "lowering_pipeline",
    "read_generic",
    "target_extensions",
    "type_in",
    "write_function",
]
