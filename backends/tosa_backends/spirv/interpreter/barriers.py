"""Barriers, fences and atomics: which memory they put in order, and who must reach them."""

from collections.abc import Iterator

import numpy as np

from tosa_backends.spirv.interpreter.history import History
from tosa_backends.spirv.interpreter.memory import RunWithMemory, Site
from tosa_backends.spirv.interpreter.races import (
    DEVICE,
    INVOCATION,
    SUBGROUP,
    WORKGROUP,
    Watch,
    agents,
)
from tosa_backends.spirv.interpreter.run import Fault
from tosa_backends.spirv.interpreter.values import Data
from tosa_backends.spirv.module import ANY_MEMORY, BUFFER_MEMORY, WORKGROUP_MEMORY
from tosa_backends.spirv.types import Constant

_ACQUIRE, _RELEASE = 0x2 | 0x8 | 0x10, 0x4 | 0x8 | 0x10
_SCOPES = {0: DEVICE, 1: DEVICE, 5: DEVICE, 2: WORKGROUP, 3: SUBGROUP}


def scope_of(operand: Constant) -> int:
    return _SCOPES.get(operand.number, INVOCATION)


def _watches(run: RunWithMemory, semantics: int = ANY_MEMORY) -> Iterator[Watch | History]:
    for memory in run.memories:
        bit = BUFFER_MEMORY if memory.variable.is_buffer else WORKGROUP_MEMORY
        if memory.watch and semantics & bit:
            yield memory.watch


def _absent(run: RunWithMemory, scope: int) -> int | None:
    """Return a lane that is not active, though another of its subgroup or workgroup is."""
    if run.lanes.mask is None:
        return None
    names = agents(run, scope) - run.invocations[0]
    reached = np.zeros(run.size, bool)
    reached[run.lanes.pick(names)] = True
    missing = reached[names] & ~run.lanes.mask
    return int(missing.argmax()) if missing.any() else None


def control_barrier(scope: int, memory_scope: int, semantics: int, run: RunWithMemory) -> None:
    absent = _absent(run, scope)
    if scope == WORKGROUP and absent is not None:
        present = run.lanes.first(agents(run, scope) == agents(run, scope)[absent])
        other = run.launch.name(int(run.invocations[absent]) - 1)
        raise Fault(present or 0, f"a barrier in divergent control flow: {other} does not reach it")
    fence(memory_scope, semantics, run)
    for watch in set(_watches(run)):
        watch.barrier(run, scope, whole=absent is None)
    for memory in run.memories:
        if memory.variable.storage == "Workgroup":
            memory.allocation.review()


def fence(scope: int, semantics: int, run: RunWithMemory) -> None:
    for watch in _watches(run, semantics):
        if semantics & _ACQUIRE:
            watch.acquire(run, scope)
        if semantics & _RELEASE:
            watch.release(run, scope)


def synchronize(
    scope: int, semantics: int, site: Site, writes: bool, run: RunWithMemory, address: Data
) -> None:
    """Pass order on through an atomic, by its own semantics or those of the fences around it."""
    if not run.launch.has_fences:
        return
    memory = run.memories[site.variable]
    elements = run.lanes.spread(address).astype(np.int64) + site.offset
    places = memory.start + elements * site.dtype.itemsize
    reach = scope if memory.variable.is_buffer else min(scope, WORKGROUP)
    for watch in _watches(run, semantics if writes and semantics & _RELEASE else 0):
        watch.release(run, scope)
    for watch in set(_watches(run)):
        watch.atomic(run, reach, id(memory.allocation), places, writes)
    for watch in _watches(run, semantics if semantics & _ACQUIRE else 0):
        watch.acquire(run, scope)


def names_memory(semantics: int) -> bool:
    return bool(semantics & ANY_MEMORY)
