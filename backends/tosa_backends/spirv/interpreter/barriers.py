"""Barriers and fences: which accesses they put in order, and who must reach them."""

from collections.abc import Iterator

import numpy as np

from tosa_backends.spirv.interpreter.memory import Memory, Watch
from tosa_backends.spirv.interpreter.races import SUBGROUP, WORKGROUP, agents
from tosa_backends.spirv.interpreter.run import Fault, Run
from tosa_backends.spirv.interpreter.values import Data

ACQUIRE, RELEASE = 0x2 | 0x8 | 0x10, 0x4 | 0x8 | 0x10
BUFFERS, SHARED = 0x40, 0x100
"""The bits of memory semantics that name each kind of memory."""


def _watches(run: Run, semantics: int) -> Iterator[tuple[Memory, Watch]]:
    for memory in run.memories:
        if memory.watch and semantics & (BUFFERS if memory.variable.is_buffer else SHARED):
            yield memory, memory.watch


def _whole(run: Run, scope: int) -> Data | None:
    """Widen the active lanes to whole subgroups or workgroups."""
    if run.lanes.mask is None:
        return None
    names = agents(run, scope) - run.invocations[0]
    reached = np.zeros(run.size, bool)
    reached[run.lanes.pick(names)] = True
    return reached[names]


def control_barrier(scope: int, semantics: int, run: Run) -> None:
    lanes = _whole(run, scope)
    if scope == WORKGROUP and lanes is not None and np.count_nonzero(lanes) != run.lanes.count:
        absent = int((lanes & ~np.asarray(run.lanes.mask)).argmax())
        present = run.lanes.first(agents(run, scope) == agents(run, scope)[absent])
        other = run.launch.name(int(run.invocations[absent]) - 1)
        raise Fault(present or 0, f"a barrier in divergent control flow: {other} does not reach it")
    for memory, watch in _watches(run, semantics | run.fenced):
        for ledger in watch.ledgers:
            if ledger.scope < scope:
                # Marks of other workgroups can go too, since the coarsest ledger has them.
                ledger.wipe(run, lanes, everything=lanes is None)
        if not memory.variable.is_buffer:
            memory.allocation.review()
    if lanes is None:
        run.fenced = 0


def fence(semantics: int, run: Run) -> None:
    run.fenced |= semantics
    if semantics & RELEASE:
        run.cache["released"] = semantics | run.cache.get("released", 0)
    if semantics & ACQUIRE and "signalled" in run.cache:
        _acquire(run, semantics, run.cache["signalled"])


def after_atomic(run: Run, semantics: int, writes: bool) -> None:
    """Synchronise through an atomic, with its own semantics or those of fences around it.

    A release is taken to reach every workgroup that acquires, whichever atomic each of them uses.
    """
    if not run.launch.has_fences:
        return
    active = np.ones(run.size, bool) if run.lanes.mask is None else run.lanes.mask
    released = (semantics if semantics & RELEASE else 0) | run.cache.get("released", 0)
    for _, watch in _watches(run, released if writes else 0):
        for ledger in watch.ledgers:
            ledger.publish(run, active)
    run.cache["signalled"] = active | run.cache.get("signalled", False)
    if semantics & ACQUIRE:
        _acquire(run, semantics, active)


def _acquire(run: Run, semantics: int, signalled: Data) -> None:
    active = signalled if run.lanes.mask is None else signalled & run.lanes.mask
    groups = active.reshape(run.groups, -1).any(axis=1).repeat(run.group_size)
    for _, watch in _watches(run, semantics):
        watch.acquired = groups if watch.acquired is None else groups | watch.acquired


SCOPES = {2: WORKGROUP, 3: SUBGROUP}
"""By SPIR-V's number, the scopes that a control barrier can have."""
