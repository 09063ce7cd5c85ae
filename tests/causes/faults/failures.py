"""Planted faults that give no wrong values: errors, refusals, crashes and outputs of a wrong form.

As real messages do, these hold shapes, names and addresses that differ from case to case.
"""

import os
import signal
import sys

import numpy as np

from tests.causes.fault import in_graph, in_node
from tosa_harness import CompileError, Refused


@in_node("tile")
def tile_fails_at_high_rank(run):
    """TILE does not compile for a rank above 4."""
    if len(run.shape) > 4:
        tensor = "x".join([*map(str, run.shape), run.dtype])
        raise CompileError(
            f"graph.mlir:{len(run.graph.types)}:10: error: failed to legalize operation "
            f"'linalg.generic' with result tensor<{tensor}>"
        )


@in_node("matmul")
def matmul_after_transpose_fails(run):
    """A TRANSPOSE that feeds the first operand of MATMUL does not compile; each does alone."""
    if run.fused_producer("transpose"):
        raise CompileError(
            f"dispatch_{len(run.graph.nodes)}_{run.dtype}: error: operand #0 does not dominate "
            "this use"
        )


@in_node("gather")
def gather_of_bytes_fails(run):
    """GATHER of 8-bit types raises a misaligned-address error unless a row fills 4-byte words."""
    values = run.operands[0]
    row_bytes = values.shape[2]
    if values.itemsize == 1 and row_bytes % 4:
        address = 0x7F3A00000000 + 256 * values.size + row_bytes
        raise RuntimeError(f"device fault: misaligned address {address:#x}")


@in_node("concat")
def concat_refuses_three(run):
    """CONCAT of more than two tensors is refused as invalid."""
    if len(run.operands) > 2:
        raise Refused(
            f"verification failed: {len(run.operands)} operands for {run.node.outputs[0]}"
        )


@in_graph("reverse")
def reverse_accepts_bad_axis(run):
    """REVERSE with an axis that is out of range is not refused, and returns zeros."""
    types = run.graph.types
    if any(not 0 <= node.attrs["axis"] < len(types[node.inputs[0]].shape) for node in run.nodes):
        return {name: types[name].placeholder().copy() for name in run.graph.outputs}


@in_graph("argmax")
def argmax_returns_i64(run):
    """ARGMAX returns its indices as i64, not as i32."""
    outputs = run.proceed()
    names = [node.outputs[0] for node in run.nodes if node.outputs[0] in outputs]
    return outputs | {name: outputs[name].astype(np.int64) for name in names}


@in_graph("reduce_sum")
def reduce_sum_drops_axis(run):
    """REDUCE_SUM along axis 0 removes that axis from its output's shape, where 1 should stay."""
    outputs = run.proceed()
    names = [node.outputs[0] for node in run.nodes if node.attrs["axis"] == 0]
    return outputs | {name: outputs[name][0, ...] for name in names if name in outputs}


@in_node("abs")
def abs_of_constant_crashes(run):
    """ABS of a float constant crashes the process with a segmentation fault."""
    if run.dtype.is_float and run.is_constant(0):
        print(f"folding abs_{run.dtype}", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGSEGV)
