"""MLIR text, for a backend that needs more than `graph.to_mlir()`.

`write_function` writes one graph as a function of any name, so that many graphs can share a
module. `DTYPES` maps MLIR's names of element types to the harness's.
"""

from tosa_harness.formats.mlir import write_function
from tosa_harness.formats.mlir.spelling import DTYPES

__all__ = ["DTYPES", "write_function"]
