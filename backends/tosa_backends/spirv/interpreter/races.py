"""The fast race detector, which marks each cell of memory with who has accessed it, and how.

Two accesses race if they touch the same bytes, their kinds conflict, they come from different
invocations, and nothing orders them. A *cell* is the narrowest unit in which an allocation is
accessed. An *agent* is an invocation, a subgroup or a workgroup, depending on the scope in
question.

The interpreter executes a *run*, a batch of whole workgroups, with each invocation as one *lane* of
its numpy arrays. An `AccessTable` records accesses by agents of one scope. A barrier clears the
tables of the scopes below its own, so whatever is left in a table is unordered, and a conflict
there is a race. Fences and atomics can give order that the tables do not show. After those, a
conflict is only a suspicion, and `exact_races` decides.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tosa_backends.spirv.interpreter.run import Fault, Lanes, Launch, Run, local_index
from tosa_backends.spirv.interpreter.values import Data, any_lane
from tosa_backends.spirv.module import Instruction

READ, WRITE, ATOMIC_READ, ATOMIC_WRITE = "read", "write", "atomic read", "atomic write"
LOCAL_ATOMIC = "atomic of workgroup scope"
"""An atomic of workgroup scope on a buffer. It is atomic only with respect to its own workgroup."""
WRITES = (WRITE, ATOMIC_WRITE, LOCAL_ATOMIC)
CONFLICTS = {
    READ: WRITES,
    WRITE: (*WRITES, READ, ATOMIC_READ),
    ATOMIC_READ: (WRITE, LOCAL_ATOMIC),
    ATOMIC_WRITE: (WRITE, READ, LOCAL_ATOMIC),
    LOCAL_ATOMIC: (*WRITES, READ, ATOMIC_READ),
}
"""For each kind of access, the kinds that it races with."""

INVOCATION, SUBGROUP, WORKGROUP, DEVICE = range(4)
"""The scopes, from the narrowest to the widest."""

MISSING_FENCE_HINT = (
    "\n  a barrier orders only the memory that its semantics or a fence before it names:"
    "\n  for a buffer, GLSL's barrier() needs memoryBarrierBuffer()"
)
_MAX_DEFERRED = 1 << 21
"""The `AccessTable.backlog` at which deferred accesses are marked anyway, to bound their memory."""
_MAX_SLICES = 32
"""The most `AccessTable.slices`, as each access is compared with them all."""
_MIN_DEFERRED_SIZE, _MIN_RECENT_SIZE = 1024, 64
"""The least that an array counts for in `backlog` and `recent_count`, as even a short one has a
cost.
"""


def agents(run: Run, scope: int) -> Data:
    """Return each lane's agent of a scope, identified by the number of its first invocation."""
    return run.invocations if scope == INVOCATION else run.per_lane(_agents, scope)


def _agents(run: Run, scope: int) -> Data:
    if scope == DEVICE:
        return np.ones(run.size, np.int32)
    size = run.launch.subgroup_size if scope == SUBGROUP else run.group_size
    place = local_index(run) % size if size < run.group_size else local_index(run)
    return run.invocations - place.view(np.int32)


@dataclass(slots=True)
class Access:
    """One load, store or atomic, made by all the active lanes together."""

    kind: str
    lanes: Lanes
    address: Data
    """The address in every lane, active or not, in units of `width` cells from the cell `start`.

    It may be None if `cells` is a slice.
    """
    start: int
    width: int
    coherent: bool
    cells: Data = None
    """For the active lanes, the first cell that each touches: an array, or a slice."""

    def locate(self) -> list[Data]:
        """Return the active lanes' first cells, then their second cells, up to `width`."""
        if self.cells is None:
            address = self.lanes.active_array(self.address).astype(np.intp, copy=False)
            self.cells = (
                address * self.width + self.start if self.start or self.width > 1 else address
            )
        return [self.cells, *(self.cells + extra for extra in range(1, self.width))]


class Race(NamedTuple):
    """A conflict between the access in hand and an earlier one."""

    position: int
    """Which of the active lanes made the access in hand."""
    kind: str
    """The kind of the earlier access."""
    agent: int
    """Who made the earlier access. It is negated if that is only one of several."""
    hint: str = ""
    scope: int = INVOCATION
    """The scope of `agent`."""

    def fault(
        self, access: Access, launch: Launch, place: str, other_instructions: list[Instruction]
    ) -> Fault:
        """Describe the race.

        `place` names the bytes. `other_instructions` are those that could have made the earlier
        access, and if there is only one, the message names it.
        """
        other = launch.describe_invocation(abs(self.agent) - 1)
        if self.scope != INVOCATION:
            other = f"the {'subgroup' if self.scope == SUBGROUP else 'workgroup'} of {other}"
        if self.agent < 0:
            other = f"several invocations, such as {other}"
        text = (
            f"data race on {place}: nothing orders this {access.kind} and the {self.kind} by "
            f"{other}"
        )
        if len(other_instructions) == 1:
            text += f"\n  the other is {launch.describe_instruction(other_instructions[0])}"
        return Fault(int(access.lanes.index[self.position]), text + self.hint)


class _Marks:
    """For one kind of access, the agent that touched each cell.

    It is 0 for none, and negated if several did.
    """

    def __init__(self, size: int) -> None:
        self.agents = np.zeros(size, np.int32)
        self.recent: list[Data] = []
        """The cells marked in this run, so that a barrier need not scan them all."""
        self.recent_count = 0

    def put(self, cells: Data, agent: Data, replacing: bool) -> None:
        """Mark cells. With `replacing`, as for writes, any earlier mark is simply overwritten."""
        if replacing:
            self.agents[cells] = agent
        elif isinstance(cells, slice):  # no two lanes have the same cell
            before = self.agents[cells]
            shared = (before != 0) & (before != agent)
            before[:] = np.where(shared, -agent, agent) if any_lane(shared) else agent
        else:
            # A cell is shared if another agent marked it earlier, or does so in this very call. Of
            # several stores to one cell numpy keeps one, so reading back shows those.
            before = self.agents[cells]
            shared = (before != 0) & (before != agent)
            self.agents[cells] = agent
            shared |= self.agents[cells] != agent
            if any_lane(shared):
                self.agents[cells[shared]] = -abs(agent[shared])
        self.recent.append(cells)
        self.recent_count += max(agent.size, _MIN_RECENT_SIZE)
        if self.recent_count > self.agents.size:
            self.recent = [slice(0, self.agents.size)]

    def remove(self, chosen: Data, first: int) -> None:
        """Clear the marks of agents for which `chosen[agent - first]` is true."""
        parts = [
            np.arange(c.start, c.stop, c.step) if isinstance(c, slice) else c for c in self.recent
        ]
        cells = np.concatenate([np.arange(0), *parts])
        agent = abs(self.agents[cells])
        is_chosen = chosen.take(agent - first, mode="clip")
        self.agents[cells[is_chosen]] = 0
        self.recent = [cells[~is_chosen & (agent > first)]]
        self.recent_count = self.recent[0].size


def _may_overlap(a: slice, b: slice) -> bool:
    """Say no for slices that lie apart, or that interleave, as a vector's components do."""
    interleave = a.step == b.step and (a.start - b.start) % a.step
    return a.start < b.stop and b.start < a.stop and not interleave


class AccessTable:
    """The accesses to `size` cells that are unordered between the agents of one scope."""

    def __init__(self, size: int, scope: int) -> None:
        self.size = size
        self.scope = scope
        self.marks: dict[str, _Marks] = {}
        """By kind of access."""
        self.deferred: dict[str, list[tuple[Access, Data]]] = {}
        """Accesses that are not marked until one that could conflict comes, as often none does."""
        self.backlog = 0
        """About how many addresses `deferred` holds, which bounds its memory."""
        self.slices: list[tuple[Access, Data]] = []
        """The latest accesses to slices of cells, which are neither marked nor deferred yet."""
        self.reach = 0
        """No access that is marked or deferred touches a cell from this one on."""

    def record(self, run: Run, access: Access) -> Race | None:
        """Add an access, and return any race with an earlier one, or between its own lanes."""
        kind, agent_of_lane = access.kind, agents(run, self.scope)
        if isinstance(access.cells, slice) and self._is_plainly_safe(access, agent_of_lane):
            return None
        if self.slices:
            self._defer_slices()
        if self.deferred:
            self._mark_deferred(*self.deferred.keys() & CONFLICTS[kind])
        for other in self.marks:
            if other in CONFLICTS[kind] and (
                race := self._find_conflict(other, access, agent_of_lane)
            ):
                return race
        # Reads and atomics here never race with their own kind, so marking them can wait.
        if kind != WRITE:
            self._defer(access, agent_of_lane)
            return None
        self._extend_reach(access)
        self._mark(access, agent_of_lane)
        # Of several lanes that write one cell, only the last has left its mark.
        distinct = isinstance(access.cells, slice)
        return None if distinct else self._find_conflict(WRITE, access, agent_of_lane)

    def _is_plainly_safe(self, access: Access, agent_of_lane: Data) -> bool:
        """Note an access to a slice of cells, if the slices alone show that it has no race.

        Most kernels move through a buffer in order, and then no cell need ever be marked.
        """
        cells, is_new = access.cells, True
        if cells.start < self.reach or len(self.slices) >= _MAX_SLICES:
            return False
        entries, self.slices = self.slices, []
        for entry in entries:
            if entry[0].cells.stop <= cells.start:  # the kernel has moved past it
                self._defer(*entry)
            else:
                self.slices.append(entry)
        for earlier, _ in self.slices:
            if earlier.lanes is access.lanes and earlier.cells == cells:  # each lane's own cell
                is_new &= earlier.kind != access.kind
            elif earlier.kind in CONFLICTS[access.kind] and _may_overlap(earlier.cells, cells):
                return False
        if is_new:
            self.slices.append((access, agent_of_lane))
        return True

    def _defer_slices(self) -> None:
        for entry in self.slices:
            self._defer(*entry)
        self.slices = []

    def _defer(self, access: Access, agent_of_lane: Data) -> None:
        self._extend_reach(access)
        self.deferred.setdefault(access.kind, []).append((access, agent_of_lane))
        self.backlog += max(agent_of_lane.size, _MIN_DEFERRED_SIZE)
        if self.backlog > _MAX_DEFERRED:
            self._mark_deferred(*self.deferred)

    def _extend_reach(self, access: Access) -> None:
        end = access.cells.stop if isinstance(access.cells, slice) else self.size
        self.reach = max(self.reach, end)

    def _mark(self, access: Access, agent_of_lane: Data) -> None:
        if access.kind not in self.marks:
            self.marks[access.kind] = _Marks(self.size)
        marks, agent = self.marks[access.kind], access.lanes.active(agent_of_lane)
        for cells in access.locate():
            marks.put(cells, agent, replacing=access.kind == WRITE)

    def _find_conflict(self, kind: str, access: Access, agent_of_lane: Data) -> Race | None:
        for cells in access.locate():
            seen = self.marks[kind].agents[cells]
            if not any_lane(seen):
                continue
            conflicts = (seen != access.lanes.active(agent_of_lane)) & (seen != 0)
            if any_lane(conflicts):
                position = int(conflicts.argmax())
                return Race(position, kind, int(seen[position]), scope=self.scope)
        return None

    def _mark_deferred(self, *kinds: str) -> None:
        for kind in kinds:
            for access, agent_of_lane in self.deferred.pop(kind):
                self._mark(access, agent_of_lane)
        if not self.deferred:
            self.backlog = 0

    def clear(self, run: Run) -> None:
        """Forget the accesses of the active lanes, which a barrier has ordered."""
        if run.lanes.mask is None:
            # Marks from earlier runs may go too, since the table of the widest scope keeps them.
            self.marks, self.deferred, self.backlog = {}, {}, 0
            self.slices, self.reach = [], 0
            return
        self._defer_slices()
        self._mark_deferred(*self.deferred)
        first = int(run.invocations[0]) - 1
        # The extra entry at each end stays false, for the agents of earlier and later runs.
        chosen = np.zeros(run.size + 2, bool)
        chosen[run.lanes.active(agents(run, self.scope)) - first] = True
        for marks in self.marks.values():
            marks.remove(chosen, first)


class FastRaceDetector:
    """Finds races in one allocation, which several variables may share.

    It has a table for invocations, and one for each of the `scopes` of the kernel's barriers.
    `cell` and `size` are in bytes. `ExactRaceDetector` has the same methods.
    """

    def __init__(self, cell: int, size: int, scopes: Iterable[int]) -> None:
        self.cell = cell
        self.tables = [AccessTable(size // cell, scope) for scope in (INVOCATION, *sorted(scopes))]
        self.hint = ""
        """Advice for the next race's message, once a barrier has failed to order this memory."""
        self.is_uncertain = False
        """Whether accesses may have been ordered in a way that the tables do not show."""

    def begin(self, run: Run) -> None:
        """Start on a new run.

        Accesses by earlier runs are remembered, as they are other workgroups'.
        """
        self.fenced = False
        """Whether any release fence of this run has covered this memory."""
        self.fence: tuple[Lanes, int] | None = None
        """The lanes and the scope of the last release, until a write comes."""

    def record(self, run: Run, access: Access) -> Race | None:
        """Add an access, and return its conflict with another, if it has any."""
        if access.kind in WRITES:
            self.fence = None
        for table in self.tables:
            if race := table.record(run, access):
                # No barrier orders different workgroups, so there the hint would mislead.
                return race if table.scope == WORKGROUP else race._replace(hint=self.hint)
        return None

    def acquire(self, run: Run, scope: int) -> None:
        """Do nothing: only the exact detector follows acquire fences."""

    def release(self, run: Run, scope: int) -> None:
        """Note a release fence, which lets the next barrier order this memory's writes."""
        self.fenced, self.fence = True, (run.lanes, scope)

    def barrier(self, run: Run, scope: int, all_present: bool) -> None:
        """Clear the tables below a barrier's scope, if this memory's writes have been fenced.

        `all_present` says that each agent which reaches the barrier does so with all its
        invocations.
        """
        # A barrier orders this memory only if a release fence came after the last write, was at
        # least as wide, and covered all these lanes. Any other fence may still order some accesses,
        # which only the exact detector can tell.
        lanes, fence_scope = self.fence or (run.lanes, INVOCATION)
        if all_present and fence_scope >= scope and (lanes is run.lanes or lanes.mask is None):
            for table in self.tables:
                if table.scope < scope:
                    table.clear(run)
        else:
            self.is_uncertain |= self.fenced
            self.hint = MISSING_FENCE_HINT

    def atomic(self, run: Run, scope: int, memory: int, places: Data, writes: bool) -> None:
        """Note an atomic. After a release fence, it may give order that the tables cannot show."""
        self.is_uncertain |= self.fenced
