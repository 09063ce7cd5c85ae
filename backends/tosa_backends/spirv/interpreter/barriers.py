"""Barriers and fences: which accesses they put in order, and who must reach them."""

from collections.abc import Iterator

import numpy as np

from tosa_backends.spirv.interpreter.memory import Memory, Watch
from tosa_backends.spirv.interpreter.races import PUBLISHED, RELEASED, SUBGROUP, WORKGROUP, agents
from tosa_backends.spirv.interpreter.run import Fault, Run
from tosa_backends.spirv.interpreter.values import Data

ACQUIRE, RELEASE = 0x2 | 0x8 | 0x10, 0x4 | 0x8 | 0x10
BUFFERS, SHARED = 0x40, 0x100
"""The bits of memory semantics that name each kind of memory."""
SCOPES = {2: WORKGROUP, 3: SUBGROUP}
"""By SPIR-V's number, the scopes that a control barrier can have."""
_WHOLE_DEVICE = (0, 1, 5)


def _bit(memory: Memory) -> int:
    return BUFFERS if memory.variable.is_buffer else SHARED


def _watches(run: Run, semantics: int) -> Iterator[tuple[Memory, Watch]]:
    for memory in run.memories:
        if memory.watch and semantics & _bit(memory):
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
        absent = int((lanes & ~_active(run)).argmax())
        present = run.lanes.first(agents(run, scope) == agents(run, scope)[absent])
        other = run.launch.name(int(run.invocations[absent]) - 1)
        raise Fault(present or 0, f"a barrier in divergent control flow: {other} does not reach it")
    for memory, watch in _watches(run, BUFFERS | SHARED):
        if not watch.fenced and not semantics & _bit(memory):
            watch.unfenced_barrier = True
            continue
        for ledger in watch.ledgers:
            if ledger.scope < scope:
                # Marks from earlier runs may go too, since the coarsest ledger keeps them.
                ledger.wipe(run, lanes)
        if not memory.variable.is_buffer:
            memory.allocation.review()


def fence(scope: int, semantics: int, run: Run) -> None:
    for _, watch in _watches(run, semantics):
        watch.fenced = True
    if run.launch.synchronizes:
        _acquire(run, scope, semantics)
        _release(run, scope, semantics)


def after_atomic(scope: int, semantics: int, run: Run, writes: bool) -> None:
    """Synchronise through an atomic, by its own semantics or those of the fences around it.

    A release is taken to reach each workgroup that then acquires, whichever atomic either uses.
    """
    if not run.launch.synchronizes:
        return
    if writes:
        _release(run, scope, semantics)
    for _, watch in _watches(run, BUFFERS | SHARED):
        if writes and sum(each.advance(run, _active(run), PUBLISHED) for each in watch.ledgers):
            watch.acquired = watch.signalled = None
        watch.signalled = _add(_active(run), watch.signalled)
    _acquire(run, scope, semantics)


def _reached(run: Run, scope: int, semantics: int, order: int) -> Iterator[Watch]:
    """Yield the memory that is released or acquired for everyone who can touch it."""
    everyone = scope in _WHOLE_DEVICE or run.launch.groups == (1, 1, 1)
    for memory, watch in _watches(run, semantics if semantics & order else 0):
        if everyone or not memory.variable.is_buffer:
            yield watch


def _release(run: Run, scope: int, semantics: int) -> None:
    for watch in _reached(run, scope, semantics, RELEASE):
        for ledger in watch.ledgers:
            ledger.advance(run, _active(run), RELEASED)


def _acquire(run: Run, scope: int, semantics: int) -> None:
    for watch in _reached(run, scope, semantics, ACQUIRE):
        if watch.signalled is not None:
            groups = (watch.signalled & _active(run)).reshape(run.groups, -1).any(axis=1)
            watch.acquired = _add(groups.repeat(run.group_size), watch.acquired)


def _active(run: Run) -> Data:
    return np.ones(run.size, bool) if run.lanes.mask is None else run.lanes.mask


def _add(lanes: Data, others: Data | None) -> Data:
    return lanes if others is None else lanes | others
