"""Executes barriers and fences, and the ordering that atomics carry.

The interpreter executes a batch of whole workgroups, a *run*, in lockstep, with each invocation as
one *lane* of its numpy arrays. So none of these has to wait. Their work is to check that a barrier
is reached by all who must reach it, and to tell the race detectors which accesses are now ordered.
`semantics` is SPIR-V's bit mask of memory semantics throughout.
"""

from collections.abc import Iterator

import numpy as np

from tosa_backends.spirv.interpreter.exact_races import ExactRaceDetector
from tosa_backends.spirv.interpreter.memory import AccessSite, RunWithMemory
from tosa_backends.spirv.interpreter.races import (
    DEVICE,
    INVOCATION,
    SUBGROUP,
    WORKGROUP,
    FastRaceDetector,
    agents,
)
from tosa_backends.spirv.interpreter.run import Fault
from tosa_backends.spirv.interpreter.values import Data
from tosa_backends.spirv.module import ANY_MEMORY, BUFFER_MEMORY, WORKGROUP_MEMORY
from tosa_backends.spirv.types import Constant

_ACQUIRE, _RELEASE = 0x2 | 0x8 | 0x10, 0x4 | 0x8 | 0x10
"""Acquire and Release, each together with AcquireRelease and SequentiallyConsistent."""
_SCOPES = {0: DEVICE, 1: DEVICE, 5: DEVICE, 2: WORKGROUP, 3: SUBGROUP}
"""SPIR-V's CrossDevice, Device, QueueFamily, Workgroup and Subgroup, as our ordered scopes."""


def scope_of(operand: Constant) -> int:
    """Return our number for a SPIR-V scope. Ours grow with the scope's width, so they compare."""
    return _SCOPES.get(operand.number, INVOCATION)


def _detectors(
    run: RunWithMemory, semantics: int = ANY_MEMORY
) -> Iterator[FastRaceDetector | ExactRaceDetector]:
    """Yield the race detectors of the kinds of memory that the semantics name."""
    for memory in run.memories:
        bit = BUFFER_MEMORY if memory.variable.is_buffer else WORKGROUP_MEMORY
        if memory.detector and semantics & bit:
            yield memory.detector


def _missing_lane(run: RunWithMemory, scope: int) -> int | None:
    """Return a lane that is inactive although another of its subgroup or workgroup is active."""
    if run.lanes.mask is None:
        return None
    agent_of = agents(run, scope) - run.invocations[0]
    reached = np.zeros(run.size, bool)
    reached[run.lanes.active(agent_of)] = True
    missing = reached[agent_of] & ~run.lanes.mask
    return int(missing.argmax()) if missing.any() else None


def control_barrier(scope: int, memory_scope: int, semantics: int, run: RunWithMemory) -> None:
    """Execute OpControlBarrier. `scope` is its execution scope."""
    absent = _missing_lane(run, scope)
    # Only a workgroup's barrier must be reached by all. A subgroup's waits for just its active
    # invocations.
    if scope == WORKGROUP and absent is not None:
        present = run.lanes.first(agents(run, scope) == agents(run, scope)[absent])
        # `run.invocations` counts from 1, and `describe_invocation` from 0.
        other = run.launch.describe_invocation(int(run.invocations[absent]) - 1)
        raise Fault(
            present or 0,
            f"a barrier in divergent control flow: {other} does not reach it",
        )
    fence(memory_scope, semantics, run)
    # Variables that alias share a detector, which must hear of the barrier only once.
    for detector in set(_detectors(run)):
        detector.barrier(run, scope, all_present=absent is None)
    for memory in run.memories:
        if memory.variable.storage == "Workgroup":
            memory.allocation.drop_shadow_if_defined()


def fence(scope: int, semantics: int, run: RunWithMemory) -> None:
    """Execute OpMemoryBarrier, or the memory part of a control barrier."""
    for detector in _detectors(run, semantics):
        if semantics & _ACQUIRE:
            detector.acquire(run, scope)
        if semantics & _RELEASE:
            detector.release(run, scope)


def synchronize(
    scope: int, semantics: int, site: AccessSite, writes: bool, run: RunWithMemory, address: Data
) -> None:
    """Tell the race detectors of an atomic, which can order other accesses.

    It does so by its own semantics, or by linking a release fence before it to an acquire fence
    after another atomic on the same address.

    `site` and `address` are the atomic's place in memory. Workgroup memory is private to a
    workgroup, so an atomic on it reaches no further, whatever its `scope`.
    """
    if not run.launch.has_fences:
        return
    memory = run.memories[site.variable]
    elements = run.lanes.active_array(address).astype(np.int64) + site.offset
    places = memory.start + elements * site.dtype.itemsize
    effective_scope = scope if memory.variable.is_buffer else min(scope, WORKGROUP)
    # The order is release, the atomic itself, then acquire. Semantics of 0 name no memory, and so
    # select no detector.
    for detector in _detectors(run, semantics if writes and semantics & _RELEASE else 0):
        detector.release(run, scope)
    for detector in set(_detectors(run)):
        detector.atomic(run, effective_scope, id(memory.allocation), places, writes)
    for detector in _detectors(run, semantics if semantics & _ACQUIRE else 0):
        detector.acquire(run, scope)


def names_memory(semantics: int) -> bool:
    """Say whether semantics apply to buffers or to workgroup memory, and so can order anything."""
    return bool(semantics & ANY_MEMORY)
