"""The exact race detector, which follows the happens-before order that fences and atomics give.

It goes through accesses one invocation, or *lane*, at a time, and so is far slower than the
detector in `races`. It takes over only where that one cannot decide. As there, a *cell* is the
narrowest unit in which memory is accessed, an *agent* is an invocation, a subgroup or a workgroup,
and a *run* is the batch of workgroups that execute together.

A lane's accesses between two release fences form an *epoch*. When a barrier or an atomic makes a
released epoch visible to others, the epoch gets a numbered *token*. What a lane knows to have
happened is a set of tokens, held as the bits of a Python integer. An access races with an earlier,
conflicting one whose token its lane does not know.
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
    MISSING_FENCE_HINT,
    READ,
    SUBGROUP,
    WRITE,
    WRITES,
    Access,
    Race,
    agents,
)
from tosa_backends.spirv.interpreter.run import Run
from tosa_backends.spirv.interpreter.values import Data
from tosa_harness import Unsupported

MAX_TOKENS = 1 << 18
"""The most tokens in a dispatch. A set of tokens takes one bit for each, in every lane."""
_INCOHERENT_HINT = "\n  a workgroup sees another's writes only through buffers that are coherent"


@dataclass(eq=False, slots=True)
class _Epoch:
    """An invocation's accesses from one of its release fences to the next."""

    invocation: int
    group: int
    writes: bool = False
    reach: int = INVOCATION
    """The widest scope to which it has been released."""
    token: int = 0
    """0 until the epoch is published. No lane ever knows the token 0."""


class ExactRaceDetector:
    """Finds races in one allocation. It has the same methods as `FastRaceDetector`."""

    def __init__(self, cell: int) -> None:
        self.cell = cell
        self.touched: dict[str, dict[int, dict[_Epoch, bool]]] = {kind: {} for kind in CONFLICTS}
        """By kind and cell, the accesses since the last write, and whether each was coherent."""
        self.messages: dict[tuple[int, ...], int] = {}
        """The tokens that atomic writes have left, by scope, agent, allocation and address."""
        self.tokens = count(1)
        self.hint = ""
        """Advice for the next race's message, once a barrier has failed to order this memory."""

    def begin(self, run: Run) -> None:
        """Start on a new run. Only messages of device scope carry over from earlier workgroups."""
        self.unpublished: dict[int, list[_Epoch]] = defaultdict(list)
        """By lane, the epochs that have no token yet."""
        self.known = np.zeros(run.size, object)
        """By lane, the tokens of the epochs that happened before its next access."""
        self.released = np.zeros((DEVICE + 1, run.size), object)
        """By scope, what each lane knew at its last release."""
        self.received = np.zeros((DEVICE + 1, run.size), object)
        """By scope, what each lane has read from atomics, and will know after its next acquire."""
        self.fenced = False
        self.messages = {key: tokens for key, tokens in self.messages.items() if key[0] == DEVICE}

    def record(self, run: Run, access: Access) -> Race | None:
        """Add an access, and return its race with an earlier one, if it has any."""
        kind, lanes = access.kind, access.lanes.index.tolist()
        epochs = [self._current_epoch(run, lane) for lane in lanes]
        # An access that is several cells wide gives one array of cells for each. `np.r_` expands
        # one that is given as a slice.
        for cells in access.locate():
            for position, cell in enumerate(np.r_[cells].tolist()):
                current, known = epochs[position], self.known[lanes[position]]
                current.writes |= kind in WRITES
                for other in CONFLICTS[kind]:
                    for earlier, coherent in self.touched[other].get(cell, {}).items():
                        same_group = earlier.group == current.group
                        atomic = {kind, other}.isdisjoint((READ, WRITE))
                        # An invocation never races with itself. Two atomics are listed as
                        # conflicting only if one has workgroup scope, which is enough within one
                        # workgroup.
                        if earlier.invocation == current.invocation or (same_group and atomic):
                            continue
                        # Nothing orders the earlier access before this one.
                        if not known >> earlier.token & 1:
                            hint = self.hint if same_group else ""
                            return Race(position, other, earlier.invocation, hint)
                        # They are ordered, but another workgroup's write is visible only if both
                        # accesses are coherent.
                        if not (same_group or other == READ or (coherent and access.coherent)):
                            return Race(position, other, earlier.invocation, _INCOHERENT_HINT)
                    # This write is ordered after those accesses, so it now stands for them.
                    if kind == WRITE:
                        self.touched[other].pop(cell, None)
                self.touched[kind].setdefault(cell, {})[current] = access.coherent
        return None

    def _current_epoch(self, run: Run, lane: int) -> _Epoch:
        unpublished = self.unpublished[lane]
        if not unpublished or unpublished[-1].reach != INVOCATION:
            group = run.first_group + lane // run.group_size
            unpublished.append(_Epoch(int(run.invocations[lane]), group))
        return unpublished[-1]

    def _unpublished_epochs(self, lanes: Data) -> Iterable[_Epoch]:
        return (
            each
            for lane in self.unpublished.keys() & lanes.tolist()
            for each in self.unpublished[lane]
        )

    def acquire(self, run: Run, scope: int) -> None:
        """Execute an acquire fence: the active lanes now know the tokens that they received."""
        lanes = run.lanes.index
        self.known[lanes] |= np.bitwise_or.reduce(self.received[: scope + 1, lanes])

    def release(self, run: Run, scope: int) -> None:
        """Execute a release fence, which ends the active lanes' epochs."""
        lanes, self.fenced = run.lanes.index, True
        self.released[: scope + 1, lanes] = self.known[lanes]
        for epoch in self._unpublished_epochs(lanes):
            epoch.reach = max(epoch.reach, scope)

    def barrier(self, run: Run, scope: int, all_present: bool) -> None:
        """Let the lanes of each subgroup or workgroup learn what any of them has released."""
        active = run.lanes.index
        for epoch in self._unpublished_epochs(active):
            # Reads count as released if any lane has executed a release fence, because the
            # usual GLSL idioms put a fence only after writes.
            if self.fenced and not epoch.writes:
                epoch.reach = max(epoch.reach, scope)
            elif epoch.reach < scope:
                self.hint = MISSING_FENCE_HINT
        # Each piece is the active lanes of one subgroup or workgroup, which pool their tokens.
        for lanes in np.split(active, np.flatnonzero(np.diff(agents(run, scope)[active])) + 1):
            self._publish(lanes, scope)
            for table in (*self.released[scope:], *self.received[scope:]):
                table[lanes] = np.bitwise_or.reduce(table[lanes])
            self.known[lanes] |= self.released[scope, lanes]

    def atomic(self, run: Run, scope: int, memory: int, places: Data, writes: bool) -> None:
        """Let each lane in turn receive the tokens at its address, and if it writes, add its own.

        `memory` identifies the atomic's allocation, and `places` are the lanes' byte offsets in it.
        """
        scopes = range(SUBGROUP, scope + 1)
        agent_of = {each: agents(run, each).tolist() for each in scopes}
        for lane, place in zip(run.lanes.index.tolist(), places.tolist(), strict=True):
            if writes and lane in self.unpublished:
                self._publish(np.array([lane]), SUBGROUP)
            for each in scopes:
                key = each, agent_of[each][lane], memory, place
                message = self.messages.get(key, 0)
                self.received[each, lane] |= message
                if writes and (tokens := self.released[each, lane]):
                    self.messages[key] = message | tokens

    def _publish(self, lanes: Data, scope: int) -> None:
        """Give tokens to the epochs that these lanes have released to at least this scope."""
        tokens: dict[int, int] = defaultdict(self.tokens.__next__)
        for lane in self.unpublished.keys() & lanes.tolist():
            for epoch in self.unpublished.pop(lane):
                if epoch.reach >= scope:
                    epoch.token = tokens[epoch.reach]
                else:
                    self.unpublished[lane].append(epoch)
        for reach, token in tokens.items():
            if token > MAX_TOKENS:
                raise Unsupported(f"over {MAX_TOKENS} releases are too many to check for races")
            self.known[lanes] |= 1 << token
            self.released[: reach + 1, lanes] |= 1 << token
