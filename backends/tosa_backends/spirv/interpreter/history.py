"""Finds data races lane by lane, following the order that fences and atomics give.

This is far slower than a `Watch`, so it takes over only where one cannot tell. Once a lane passes
on what it has released, by a barrier or an atomic, those accesses get a token. What a lane knows to
have happened is a set of tokens, held as the bits of an integer.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np

from tosa_backends.spirv.interpreter.races import (
    CONFLICTS,
    DEVICE,
    INVOCATION,
    READ,
    SUBGROUP,
    UNFENCED,
    WRITE,
    Access,
    Race,
    agents,
)
from tosa_backends.spirv.interpreter.run import Run
from tosa_backends.spirv.interpreter.values import Data
from tosa_harness import Unsupported

MAX_TOKENS = 1 << 18
_INCOHERENT = "\n  a workgroup sees another's writes only through buffers that are coherent"


@dataclass(eq=False, slots=True)
class _Stretch:
    """An invocation's accesses from one of its releases to the next."""

    invocation: int
    group: int
    writes: bool = False
    reach: int = INVOCATION
    """The widest scope to which it has been released."""
    token: int = 0


class History:
    """The race detection of one allocation."""

    def __init__(self, cell: int) -> None:
        self.cell = cell
        self.touched: dict[str, dict[int, dict[_Stretch, bool]]] = {kind: {} for kind in CONFLICTS}
        """By kind and cell, the accesses since the last write, and whether each was coherent."""
        self.messages: dict[tuple[int, ...], int] = {}
        """By a scope, an agent of that scope and an atomic variable, what was passed on there."""
        self.tokens = count(1)
        self.hint = ""

    def begin(self, run: Run) -> None:
        self.unsent: dict[int, list[_Stretch]] = defaultdict(list)
        self.known = np.zeros(run.size, object)
        self.released = np.zeros((DEVICE + 1, run.size), object)
        """By scope, what each lane knew at its last release."""
        self.heard = np.zeros((DEVICE + 1, run.size), object)
        """By scope, what each lane will know at its next acquire."""
        self.fenced = False
        self.messages = {key: news for key, news in self.messages.items() if key[0] == DEVICE}

    def record(self, run: Run, access: Access) -> Race | None:
        kind, lanes = access.kind, access.lanes.index.tolist()
        stretches = [self._stretch(run, lane) for lane in lanes]
        for cells in access.locate():
            for position, cell in enumerate(np.r_[cells].tolist()):
                own, known = stretches[position], self.known[lanes[position]]
                own.writes |= kind == WRITE
                for other in CONFLICTS[kind]:
                    for earlier, coherent in self.touched[other].get(cell, {}).items():
                        near = earlier.group == own.group
                        atomic = {kind, other}.isdisjoint((READ, WRITE))
                        if earlier.invocation == own.invocation or (near and atomic):
                            continue
                        if not known >> earlier.token & 1:
                            return Race(position, other, earlier.invocation, self.hint * near)
                        if not (near or other == READ or (coherent and access.coherent)):
                            return Race(position, other, earlier.invocation, _INCOHERENT)
                    if kind == WRITE:
                        self.touched[other].pop(cell, None)
                self.touched[kind].setdefault(cell, {})[own] = access.coherent
        return None

    def _stretch(self, run: Run, lane: int) -> _Stretch:
        unsent = self.unsent[lane]
        if not unsent or unsent[-1].reach != INVOCATION:
            group = run.first_group + lane // run.group_size
            unsent.append(_Stretch(int(run.invocations[lane]), group))
        return unsent[-1]

    def _stretches(self, lanes: Data) -> Iterable[_Stretch]:
        return (each for lane in self.unsent.keys() & lanes.tolist() for each in self.unsent[lane])

    def acquire(self, run: Run, scope: int) -> None:
        lanes = run.lanes.index
        self.known[lanes] |= np.bitwise_or.reduce(self.heard[: scope + 1, lanes])

    def release(self, run: Run, scope: int) -> None:
        lanes, self.fenced = run.lanes.index, True
        self.released[: scope + 1, lanes] = self.known[lanes]
        for stretch in self._stretches(lanes):
            stretch.reach = max(stretch.reach, scope)

    def barrier(self, run: Run, scope: int, whole: bool) -> None:
        active = run.lanes.index
        for stretch in self._stretches(active):
            if self.fenced and not stretch.writes:
                stretch.reach = max(stretch.reach, scope)
            elif stretch.reach < scope:
                self.hint = UNFENCED
        for lanes in np.split(active, np.flatnonzero(np.diff(agents(run, scope)[active])) + 1):
            self._pass_on(lanes, scope)
            for table in (*self.released[scope:], *self.heard[scope:]):
                table[lanes] = np.bitwise_or.reduce(table[lanes])
            self.known[lanes] |= self.released[scope, lanes]

    def atomic(self, run: Run, scope: int, memory: int, places: Data, writes: bool) -> None:
        """Take each lane's turn at an atomic variable, which is at its place in this memory."""
        scopes = range(SUBGROUP, scope + 1)
        names = {each: agents(run, each).tolist() for each in scopes}
        for lane, place in zip(run.lanes.index.tolist(), places.tolist(), strict=True):
            if writes and lane in self.unsent:
                self._pass_on(np.array([lane]), SUBGROUP)
            for each in scopes:
                key = each, names[each][lane], memory, place
                message = self.messages.get(key, 0)
                self.heard[each, lane] |= message
                if writes and (news := self.released[each, lane]):
                    self.messages[key] = message | news

    def _pass_on(self, lanes: Data, scope: int) -> None:
        """Give tokens to what some lanes have released to a scope that holds them all."""
        tokens: dict[int, int] = defaultdict(self.tokens.__next__)
        for lane in self.unsent.keys() & lanes.tolist():
            for stretch in self.unsent.pop(lane):
                if stretch.reach >= scope:
                    stretch.token = tokens[stretch.reach]
                else:
                    self.unsent[lane].append(stretch)
        for reach, token in tokens.items():
            if token > MAX_TOKENS:
                raise Unsupported(f"over {MAX_TOKENS} releases are too many to check for races")
            self.known[lanes] |= 1 << token
            self.released[: reach + 1, lanes] |= 1 << token
