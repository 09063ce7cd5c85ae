"""The passes with which upstream MLIR lowers TOSA to loops by way of Linalg, and on to LLVM.

The backend `mlir` runs them, and the tests that are exported for `mlir-runner` name them in their
commands, so that both meet the same faults. Only the passes for narrow floats depend on the graph.
"""

import re
from functools import cache

from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType

_TO_LOOPS = """
    tosa-to-mlprogram,
    func.func(
        tosa-to-scf, tosa-optional-decompositions, canonicalize, tosa-infer-shapes,
        tosa-make-broadcastable, tosa-to-linalg-named, canonicalize, tosa-layerwise-constant-fold,
        tosa-make-broadcastable, tosa-to-linalg, tosa-to-arith{include-apply-rescale=true},
        tosa-to-tensor),
    canonicalize,
    one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops
        function-boundary-type-conversion=identity-layout-map},
    convert-bufferization-to-memref, convert-linalg-to-loops, expand-strided-metadata, lower-affine
"""
# Some processors have an instruction for rounding to bf16, which flushes subnormals, and LLVM uses
# it. These passes do the rounding in integers, so that every machine gives the same results.
_BF16 = """
    math-extend-to-supported-types{extra-types=f16},
    arith-emulate-unsupported-floats{source-types=bf16 target-type=f32},
    arith-expand{include-bf16}
"""
# LLVM has no fp8. These passes turn all float arithmetic into calls to a library, which is slow.
_FP8 = "convert-math-to-apfloat, convert-arith-to-apfloat"
_TO_LLVM = """
    convert-scf-to-cf, convert-math-to-llvm, convert-math-to-libm, convert-to-llvm,
    reconcile-unrealized-casts
"""


def lowering_pipeline(graph: Graph, llvm: int) -> str:
    """Return the passes for a module that holds this graph, on one line.

    `llvm` is the major version of the tools.
    """
    regions = {graph, *(region for region, _ in graph.walk())}
    dtypes = {each.dtype for region in regions for each in region.types.values()}
    has_fp8 = any(dtype.is_float and dtype.bits <= 8 for dtype in dtypes)
    floats = _FP8 if has_fp8 and llvm >= 22 else _BF16 if DType.BF16 in dtypes else ""
    return _with_float_passes(floats)


@cache
def _with_float_passes(floats: str) -> str:
    words = ",".join(filter(None, (_TO_LOOPS, floats, _TO_LLVM))).split()
    # A space means something only between a pass's options.
    return re.sub(r" ?([,()]) ?", r"\1", " ".join(words))
