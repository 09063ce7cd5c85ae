"""MLIR's text form of TOSA graphs, read and written with no MLIR installed.

Reading goes from `scanner.py` (tokens) through `module.py` and `operations.py` (syntax) to
`reader.py`, which makes a graph of one function. Writing is `writer.py`, the shorter half and the
place to start. `spelling.py` serves both. Outside `formats`, the package imports only `tosa` and
`case.py`.
"""

from tosa_harness.formats.mlir.writer import write_function, write_module

__all__ = ["write_function", "write_module"]
