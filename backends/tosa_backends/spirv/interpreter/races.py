"""Finds data races, by marking each cell of memory with who has touched it, and how.

A `Ledger` tells apart agents of one size: invocations, subgroups or workgroups. A barrier wipes
the ledgers of agents smaller than its scope, so that what is left in any ledger is unordered.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tosa_backends.spirv.interpreter.run import Fault, Lanes, Launch, Run, local_index
from tosa_backends.spirv.interpreter.values import Data, anywhere
from tosa_backends.spirv.module import Instruction

READ, WRITE, ATOMIC_READ, ATOMIC_WRITE = "read", "write", "atomic read", "atomic write"
CONFLICTS = {
    READ: (WRITE, ATOMIC_WRITE),
    WRITE: (WRITE, READ, ATOMIC_READ, ATOMIC_WRITE),
    ATOMIC_READ: (WRITE,),
    ATOMIC_WRITE: (WRITE, READ),
}
INVOCATION, SUBGROUP, WORKGROUP = range(3)
FRESH, RELEASED, PUBLISHED = range(3)
"""An access is released by a fence after it, and then published by an atomic write."""
_MAX_DEFERRED = 1 << 21


def agents(run: Run, scope: int) -> Data:
    """Name each lane's agent by its first invocation, counted from 1."""
    if scope == INVOCATION:
        return run.invocations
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
    scope: int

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
        return Fault(int(access.lanes.index[self.position]), text)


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

    def remove(self, chosen: Data, first: int) -> tuple[Data, Data]:
        """Clear and return the marks of agents for which `chosen[agent - first]` is true."""
        parts = [np.arange(c.start, c.stop) if isinstance(c, slice) else c for c in self.recent]
        cells = np.concatenate([np.arange(0), *parts])
        who = self.agents[cells]
        theirs = chosen.take(abs(who) - first, mode="clip")
        self.agents[cells[theirs]] = 0
        self.recent = [cells[~theirs & (abs(who) > first)]]
        self.recent_count = self.recent[0].size
        return cells[theirs], who[theirs]


class Ledger:
    def __init__(self, size: int, scope: int) -> None:
        self.size = size
        self.scope = scope
        self.marks: dict[tuple[str, int], _Marks] = {}
        """By kind of access and stage."""
        self.deferred: dict[str, list[tuple[Access, Data]]] = {}
        """Accesses that are not marked until one that could conflict comes, as often none does."""
        self.backlog = 0

    def record(self, run: Run, access: Access, acquired: Data | None) -> Race | None:
        kind, everyone = access.kind, agents(run, self.scope)
        if self.deferred:
            self._settle(*self.deferred.keys() & CONFLICTS[kind])
        for other, stage in self.marks:
            excused = acquired if stage == PUBLISHED else None
            if other in CONFLICTS[kind] and (
                race := self._clash((other, stage), access, everyone, excused)
            ):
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
        return None if distinct else self._clash((WRITE, FRESH), access, everyone)

    def _table(self, kind: str, stage: int) -> _Marks:
        if (kind, stage) not in self.marks:
            self.marks[kind, stage] = _Marks(self.size)
        return self.marks[kind, stage]

    def _mark(self, access: Access, everyone: Data) -> None:
        marks, who = self._table(access.kind, FRESH), access.lanes.pick(everyone)
        for cells in access.locate():
            marks.put(cells, who, replacing=access.kind == WRITE)

    def _clash(
        self, key: tuple[str, int], access: Access, everyone: Data, excused: Data = None
    ) -> Race | None:
        for cells in access.locate():
            seen = self.marks[key].agents[cells]
            if not anywhere(seen):
                continue
            clash = (seen != access.lanes.pick(everyone)) & (seen != 0)
            if excused is not None:
                clash &= ~access.lanes.pick(excused)
            if anywhere(clash):
                position = int(clash.argmax())
                return Race(position, key[0], int(seen[position]), self.scope)
        return None

    def _settle(self, *kinds: str) -> None:
        for kind in kinds:
            for access, everyone in self.deferred.pop(kind):
                self._mark(access, everyone)
        if not self.deferred:
            self.backlog = 0

    def wipe(self, run: Run, lanes: Data | None) -> None:
        """Forget the accesses of the lanes in a mask, or with none, all accesses."""
        if lanes is None:
            self.marks, self.deferred, self.backlog = {}, {}, 0
        else:
            choice = self._choose(run, lanes)
            for marks in self.marks.values():
                marks.remove(*choice)

    def advance(self, run: Run, lanes: Data, stage: int) -> bool:
        """Move some lanes' accesses on to a stage, and tell whether there were any."""
        choice, moved = self._choose(run, lanes), False
        for kind in [kind for kind, earlier in self.marks if earlier == stage - 1]:
            cells, who = self.marks[kind, stage - 1].remove(*choice)
            self._table(kind, stage).put(cells, who, replacing=kind == WRITE)
            moved |= bool(cells.size) and kind in (READ, WRITE)
        return moved

    def _choose(self, run: Run, lanes: Data) -> tuple[Data, int]:
        self._settle(*self.deferred)
        first = int(run.invocations[0]) - 1
        chosen = np.zeros(run.size + 2, bool)
        chosen[agents(run, self.scope)[lanes] - first] = True
        return chosen, first
