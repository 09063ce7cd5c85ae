"""Refuses a SPIR-V module that relies on memory ordering which WGSL cannot express.

WGSL orders memory only at a workgroup's barriers, and its atomics are relaxed. The writer drops
every other fence. That is safe unless the shader uses an atomic as a *signal*: one invocation reads
the atomic's result to learn that another's writes are done.
"""

from itertools import groupby

from tosa_backends.spirv.module import (
    ANY_MEMORY,
    BUFFER_MEMORY,
    BUFFERS,
    Instruction,
    Module,
    Value,
    storage_of,
)
from tosa_backends.spirv.passes.rewrite import instructions
from tosa_harness import Unsupported

_WORKGROUP_OR_LESS = (2, 3, 4)
"""SPIR-V's scopes Workgroup, Subgroup and Invocation."""


def check_fences(module: Module) -> None:
    """Raise `Unsupported` if the module has signals, and ordering that WGSL would lose."""
    all_instructions = list(instructions(module))
    used = {
        operand
        for each in all_instructions
        for operand in each.operands
        if isinstance(operand, Value)
    }
    atomics = [each for each in all_instructions if each.op.startswith("OpAtomic")]
    if not (signals := [each for each in atomics if each.result in used]):
        return
    for atomic in atomics:
        if atomic.operands[2].number & ANY_MEMORY:  # its memory semantics
            raise Unsupported(f"WGSL's atomics give no order to other memory: {atomic}")
    # A memory barrier can be dropped only if a control barrier is beside it, with nothing between
    # them that may signal.
    for block in (block for function in module.functions for block in function.blocks):
        events = (each for each in block.instructions if _is_barrier(each) or _may_signal(each))
        # Each group is a series of barriers with no atomic or call between them. GLSL's usual
        # `memoryBarrierBuffer(); barrier();` is one such group, and is accepted.
        for are_barriers, (*neighbours,) in groupby(events, _is_barrier):
            if are_barriers and all(each.op == "OpMemoryBarrier" for each in neighbours):
                raise Unsupported(f"WGSL has no memory barrier that does not wait: {neighbours[0]}")
    # A signal in a buffer can reach another workgroup, and WGSL's barriers order nothing that far.
    # OpAtomicLoad does not count here, because the pass that emulates 8- and 16-bit types uses it
    # for ordinary loads.
    if any(storage_of(s.operands[0]) in BUFFERS and s.op != "OpAtomicLoad" for s in signals):
        for barrier in filter(_is_barrier, all_instructions):
            scope, semantics = (operand.number for operand in barrier.operands[-2:])
            if scope not in _WORKGROUP_OR_LESS and semantics & BUFFER_MEMORY:
                raise Unsupported(f"WGSL gives no order between workgroups: {barrier}")


def _is_barrier(instruction: Instruction) -> bool:
    return instruction.op.endswith("Barrier")


def _may_signal(instruction: Instruction) -> bool:
    return instruction.op.startswith(("OpAtomic", "OpFunctionCall"))
