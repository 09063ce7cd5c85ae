"""The backend `mlir`: upstream MLIR's lowering of TOSA under test, run on the CPU.

Start with `backend`. `tools` finds `mlir-opt` and `mlir-runner`. To compile, `lowering` has
`mlir-opt` take each graph to the LLVM dialect, with the user's passes or those of `pipeline`. To
run, `linking` joins many lowered graphs into one program, `runner` keeps that program running in
one `mlir-runner`, and `memrefs` lays tensors out as its functions take and return them.
`locating` names the pass at which a graph goes wrong.
"""

from tosa_backends.mlir.backend import MlirBackend

__all__ = ["MlirBackend"]
