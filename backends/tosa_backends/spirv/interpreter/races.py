"""Finds data races, by marking each cell of memory with who has touched it, and how.

A `Ledger` tells apart agents of one size: invocations, subgroups or workgroups. A barrier wipes
the ledgers of agents smaller than its scope, so that what is left in any ledger is unordered.
Where something subtler may have given order, the `Watch` is in doubt, and a `History` decides.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tosa_backends.spirv.interpreter.run import Fault, Lanes, Launch, Run, local_index
from tosa_backends.spirv.interpreter.values import Data, anywhere
from tosa_backends.spirv.module import Instruction

READ, WRITE, ATOMIC_READ, ATOMIC_WRITE = "read", "write", "atomic read", "atomic write"
LOCAL_ATOMIC = "atomic of workgroup scope"
"""On a buffer. It is atomic only to the others of its workgroup."""
WRITES = (WRITE, ATOMIC_WRITE, LOCAL_ATOMIC)
CONFLICTS = {
    READ: WRITES,
    WRITE: (*WRITES, READ, ATOMIC_READ),
    ATOMIC_READ: (WRITE, LOCAL_ATOMIC),
    ATOMIC_WRITE: (WRITE, READ, LOCAL_ATOMIC),
    LOCAL_ATOMIC: (*WRITES, READ, ATOMIC_READ),
}
INVOCATION, SUBGROUP, WORKGROUP, DEVICE = range(4)
UNFENCED = (
    "\n  a barrier orders only the memory that its semantics or a fence before it names:"
    "\n  for a buffer, GLSL's barrier() needs memoryBarrierBuffer()"
)
_MAX_DEFERRED = 1 << 21


def agents(run: Run, scope: int) -> Data:
    """Name each lane's agent by its first invocation, counted from 1."""
    if scope == INVOCATION:
        return run.invocations
    if scope == DEVICE:
        return np.ones(run.size, np.int32)
    if ("agents", scope) not in run.cache:
        size = run.launch.subgroup_size if scope == SUBGROUP else run.group_size
        run.cache["agents", scope] = run.invocations - (local_index(run) % size).view(np.int32)
    return run.cache["agents", scope]


@dataclass(slots=True)
class Access:
    kind: str
    lanes: Lanes
    address: Data
    """For all lanes, in units of `width` cells from `start`."""
    start: int
    width: int
    coherent: bool
    cells: Data = None
    """For the active lanes, the first cell that each touches: an array, or a slice."""

    def locate(self) -> list[Data]:
        if self.cells is None:
            address = self.lanes.spread(self.address).astype(np.intp, copy=False)
            self.cells = (
                address * self.width + self.start if self.start or self.width > 1 else address
            )
        return [self.cells, *(self.cells + extra for extra in range(1, self.width))]


class Race(NamedTuple):
    position: int
    """Among the active lanes."""
    kind: str
    agent: int
    hint: str = ""
    scope: int = INVOCATION

    def fault(
        self, access: Access, launch: Launch, place: str, suspects: list[Instruction]
    ) -> Fault:
        other = launch.name(abs(self.agent) - 1)
        if self.scope != INVOCATION:
            other = f"the {'subgroup' if self.scope == SUBGROUP else 'workgroup'} of {other}"
        text = (
            f"data race on {place}: nothing orders this {access.kind} and the {self.kind} by "
            f"{'several invocations, such as ' * (self.agent < 0)}{other}"
        )
        if len(suspects) == 1:
            text += f"\n  the other is {launch.quote(suspects[0])}"
        return Fault(int(access.lanes.index[self.position]), text + self.hint)


class _Marks:
    """Each cell's agent: 0 for none, and negated where there are others too."""

    def __init__(self, size: int) -> None:
        self.agents = np.zeros(size, np.int32)
        self.recent: list[Data] = []
        """The cells marked in this run, so that a barrier need not scan them all."""
        self.recent_count = 0

    def put(self, cells: Data, who: Data, replacing: bool) -> None:
        if replacing:
            self.agents[cells] = who
        else:
            before = self.agents[cells]
            shared = (before != 0) & (before != who)
            self.agents[cells] = who
            shared |= self.agents[cells] != who
            if anywhere(shared):
                self.agents[cells[shared]] = -abs(who[shared])
        self.recent.append(cells)
        self.recent_count += max(who.size, 64)
        if self.recent_count > self.agents.size:
            self.recent = [slice(0, self.agents.size)]

    def remove(self, chosen: Data, first: int) -> None:
        """Clear the marks of agents for which `chosen[agent - first]` is true."""
        parts = [np.arange(c.start, c.stop) if isinstance(c, slice) else c for c in self.recent]
        cells = np.concatenate([np.arange(0), *parts])
        who = abs(self.agents[cells])
        theirs = chosen.take(who - first, mode="clip")
        self.agents[cells[theirs]] = 0
        self.recent = [cells[~theirs & (who > first)]]
        self.recent_count = self.recent[0].size


class Ledger:
    def __init__(self, size: int, scope: int) -> None:
        self.size = size
        self.scope = scope
        self.marks: dict[str, _Marks] = {}
        """By kind of access."""
        self.deferred: dict[str, list[tuple[Access, Data]]] = {}
        """Accesses that are not marked until one that could conflict comes, as often none does."""
        self.backlog = 0

    def record(self, run: Run, access: Access) -> Race | None:
        kind, everyone = access.kind, agents(run, self.scope)
        if self.deferred:
            self._settle(*self.deferred.keys() & CONFLICTS[kind])
        for other in self.marks:
            if other in CONFLICTS[kind] and (race := self._clash(other, access, everyone)):
                return race
        if kind != WRITE:
            self.deferred.setdefault(kind, []).append((access, everyone))
            self.backlog += max(run.size, 1024)
            if self.backlog > _MAX_DEFERRED:
                self._settle(*self.deferred)
            return None
        self._mark(access, everyone)
        # Of several lanes that write one cell, only the last has left its mark.
        distinct = isinstance(access.cells, slice)
        return None if distinct else self._clash(WRITE, access, everyone)

    def _mark(self, access: Access, everyone: Data) -> None:
        if access.kind not in self.marks:
            self.marks[access.kind] = _Marks(self.size)
        marks, who = self.marks[access.kind], access.lanes.pick(everyone)
        for cells in access.locate():
            marks.put(cells, who, replacing=access.kind == WRITE)

    def _clash(self, kind: str, access: Access, everyone: Data) -> Race | None:
        for cells in access.locate():
            seen = self.marks[kind].agents[cells]
            if not anywhere(seen):
                continue
            clash = (seen != access.lanes.pick(everyone)) & (seen != 0)
            if anywhere(clash):
                position = int(clash.argmax())
                return Race(position, kind, int(seen[position]), scope=self.scope)
        return None

    def _settle(self, *kinds: str) -> None:
        for kind in kinds:
            for access, everyone in self.deferred.pop(kind):
                self._mark(access, everyone)
        if not self.deferred:
            self.backlog = 0

    def wipe(self, run: Run) -> None:
        """Forget the accesses of the active lanes."""
        if run.lanes.mask is None:
            # Marks from earlier runs may go too, since the coarsest ledger keeps them.
            self.marks, self.deferred, self.backlog = {}, {}, 0
            return
        self._settle(*self.deferred)
        first = int(run.invocations[0]) - 1
        chosen = np.zeros(run.size + 2, bool)
        chosen[run.lanes.pick(agents(run, self.scope)) - first] = True
        for marks in self.marks.values():
            marks.remove(chosen, first)


class Watch:
    """The race detection of one allocation, which several variables may share."""

    def __init__(self, cell: int, size: int, scopes: Iterable[int]) -> None:
        self.cell = cell
        self.ledgers = [Ledger(size // cell, scope) for scope in (INVOCATION, *sorted(scopes))]
        self.hint = ""
        self.in_doubt = False
        """Whether accesses may have been ordered in a way that the ledgers do not show."""

    def begin(self, run: Run) -> None:
        self.fenced = False
        self.fence: tuple[Lanes, int] | None = None
        """The lanes and the scope of the last release, until a write comes."""

    def record(self, run: Run, access: Access) -> Race | None:
        if access.kind == WRITE:
            self.fence = None
        for ledger in self.ledgers:
            if race := ledger.record(run, access):
                return race._replace(hint=self.hint * (ledger.scope != WORKGROUP))
        return None

    def acquire(self, run: Run, scope: int) -> None:
        pass

    def release(self, run: Run, scope: int) -> None:
        self.fenced, self.fence = True, (run.lanes, scope)

    def barrier(self, run: Run, scope: int, whole: bool) -> None:
        """`whole` tells whether every subgroup that reaches it does so with all its lanes."""
        lanes, reach = self.fence or (run.lanes, INVOCATION)
        if whole and reach >= scope and (lanes is run.lanes or lanes.mask is None):
            for ledger in self.ledgers:
                if ledger.scope < scope:
                    ledger.wipe(run)
        else:
            self.in_doubt |= self.fenced
            self.hint = UNFENCED

    def atomic(self, run: Run, scope: int, memory: int, places: Data, writes: bool) -> None:
        self.in_doubt |= self.fenced
