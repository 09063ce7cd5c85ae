"""MLIR's text form of TOSA graphs, read and written with no MLIR installed."""

from tosa_harness.formats.mlir.writer import write_function, write_module

__all__ = ["write_function", "write_module"]
