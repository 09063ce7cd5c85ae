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


class Ledger:
    def __init__(self, size: int, scope: int) -> None:
        self.size = size
        self.scope = scope
        self.marks: dict[str, Data] = {}
        """By kind of access, each cell's agent: 0 for none, and negated if there are others too."""
        self.published: dict[str, Data] = {}
        """Marks that a release has ordered before whoever acquires."""
        self.deferred: dict[str, list[tuple[Access, Data]]] = {}
        """Accesses that are not marked until one that could conflict comes, as often none does."""
        self.backlog = 0

    def record(self, run: Run, access: Access, acquired: Data | None) -> Race | None:
        kind, everyone = access.kind, agents(run, self.scope)
        for other in CONFLICTS[kind]:
            if other in self.deferred:
                self._settle(other)
            if other in self.marks and (race := self._clash(self.marks, other, access, everyone)):
                return race
            if other in self.published and (
                race := self._clash(self.published, other, access, everyone, acquired)
            ):
                return race
        if kind != WRITE:
            self.deferred.setdefault(kind, []).append((access, everyone))
            self.backlog += max(run.size, 1024)
            if self.backlog > _MAX_DEFERRED:
                self._settle(*self.deferred)
            return None
        marks, who = self._marks(WRITE), access.lanes.pick(everyone)
        for cells in access.locate():
            marks[cells] = who
        if isinstance(access.cells, slice):
            return None
        return self._clash(self.marks, WRITE, access, everyone)

    def _marks(self, kind: str) -> Data:
        if kind not in self.marks:
            self.marks[kind] = np.zeros(self.size, np.int32)
        return self.marks[kind]

    def _clash(
        self,
        table: dict[str, Data],
        kind: str,
        access: Access,
        everyone: Data,
        excused: Data = None,
    ) -> Race | None:
        for cells in access.locate():
            seen = table[kind][cells]
            if not anywhere(seen):
                continue
            clash = (seen != access.lanes.pick(everyone)) & (seen != 0)
            if excused is not None:
                clash &= ~access.lanes.pick(excused)
            if anywhere(clash):
                position = int(clash.argmax())
                return Race(position, kind, int(seen[position]), self.scope)
        return None

    def _settle(self, *kinds: str) -> None:
        for kind in kinds:
            marks = self._marks(kind)
            for access, everyone in self.deferred.pop(kind):
                who = access.lanes.pick(everyone)
                for cells in access.locate():
                    before = marks[cells]
                    shared = (before != 0) & (before != who)
                    marks[cells] = who
                    shared |= marks[cells] != who
                    if anywhere(shared):
                        marks[cells[shared]] = -who[shared]
        if not self.deferred:
            self.backlog = 0

    def wipe(self, run: Run, lanes: Data | None, everything: bool) -> None:
        """Forget the accesses of some lanes. `everything` says that no other has left any."""
        if everything:
            self.marks, self.deferred, self.backlog = {}, {}, 0
        else:
            for marks, _, theirs in self._owned(run, lanes):
                marks[theirs] = 0

    def publish(self, run: Run, lanes: Data | None) -> None:
        for marks, kind, theirs in self._owned(run, lanes):
            if kind not in self.published:
                self.published[kind] = np.zeros_like(marks)
            self.published[kind][theirs] = marks[theirs]
            marks[theirs] = 0

    def _owned(self, run: Run, lanes: Data | None) -> list[tuple[Data, str, Data]]:
        self._settle(*self.deferred)
        chosen = np.zeros(run.size + 2, bool)
        first = int(run.invocations[0]) - 1
        chosen[agents(run, self.scope)[slice(None) if lanes is None else lanes] - first] = True
        return [
            (marks, kind, chosen.take(abs(marks) - first, mode="clip").nonzero()[0])
            for kind, marks in self.marks.items()
        ]
