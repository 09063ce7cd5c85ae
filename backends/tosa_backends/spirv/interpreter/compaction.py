"""Runs a branch's arm, or the rest of a loop, on arrays that hold only its active lanes.

An operation computes every lane of its arrays, active or not, and masks make each access to memory
slower. Where that wastes more than moving the values does, the active lanes are *compacted*: what
the code reads is gathered into shorter arrays, and what it writes is scattered back afterwards.
Lanes keep their order, so results and reports are the same either way.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.interpreter.code import Branch, Call, Exit, Move, Node, Region, Repeat
from tosa_backends.spirv.interpreter.run import Fault, Lanes, Run, union
from tosa_backends.spirv.interpreter.values import Data, Origin, Tainted, merge

Step = Callable[[list[Any], Run], bool | None]
"""Takes the registers and the run. Returns true if no lane goes on to the next step."""

# Rough costs, in units of one arithmetic operation on one lane.
_CALL = 5000
"""The fixed cost of a call of numpy. A mask adds about half of one to each operation."""
_SETTING_UP, _GATHER, _SCATTER = 4, 2, 5
"""As multiples of an arithmetic operation."""
_TURNS = 4
"""How often a loop is guessed to turn."""


class _Usage(NamedTuple):
    """What some code needs from the code around it."""

    read: list[int]
    """The registers whose earlier values it may read."""
    written: list[int]
    returned: list[int]
    """Those of the written registers that may be read after it."""
    waiting: list[int]
    """The waiting registers of the regions around it that it may leave."""
    cost: int


@dataclass
class Compactable:
    """Some nodes with their compiled `step`, and what the compiler knew at their place."""

    nodes: Sequence[Node]
    step: Step
    live_before: tuple[int, ...]
    live_after: tuple[int, ...]
    entries: tuple[int, ...]
    """The entry registers of the constructs around the nodes."""
    regions: Mapping[Region, tuple[int, set[int]]]
    """For each region: its waiting register, and the registers that are live after it."""

    @cached_property
    def _usage(self) -> _Usage | None:
        """None if the nodes have a barrier or the like, which needs whole workgroups in place."""
        touched, written, inner, left, cost = set[int](), set[int](), set(), set(), 0
        for node, turns in _walk(self.nodes):
            if isinstance(node, Call):
                if not node.is_lane_local:
                    return None
                touched.update(node.inputs)
                cost += node.cost * turns
            elif isinstance(node, Move | Branch):
                touched.add(node.source if isinstance(node, Move) else node.condition)
            elif isinstance(node, Exit):
                left.add(node.region)
            elif isinstance(node, Region):
                inner.add(node)
            if isinstance(node, Call | Move):
                written.add(node.out)
        outer = [self.regions[region] for region in left - inner]
        awaited = set(self.live_after).union(*(live for _, live in outer))
        read = (touched | written).intersection(self.live_before)
        return _Usage([*read], [*written], [*written & awaited], [one for one, _ in outer], cost)

    def is_possible(self, run: Run) -> bool:
        return run.can_compact and self._usage is not None

    def is_worth_it(self, run: Run) -> bool:
        """Say whether compacting the run's active lanes is possible, and likely to save time."""
        if not run.can_compact or not (usage := self._usage):
            return False
        moves = _SETTING_UP + _GATHER * len(usage.read) + _SCATTER * len(usage.returned)
        saved = usage.cost * (run.size - run.lanes.count + _CALL // 2)
        return saved > moves * (run.size + _CALL) + 20 * _CALL

    def run(self, registers: list[Any], run: Run) -> bool | None:
        """Execute the step on compacted lanes."""
        usage, lanes, part = self._usage, run.lanes, run.compacted()
        assert usage
        own = registers.copy()
        for register in (*usage.written, *usage.waiting):
            own[register] = None
        for register in usage.read:
            own[register] = _gathered(registers[register], lanes)
        for register in self.entries:
            own[register] = part.lanes
        before = [own[register] for register in usage.returned]
        try:
            have_left = self.step(own, part)
        except Fault as fault:
            fault.lane = int(lanes.index[fault.lane])
            raise
        for register, old in zip(usage.returned, before, strict=True):
            if own[register] is not old:
                registers[register] = _scattered(own[register], lanes, registers[register])
        for register in usage.waiting:
            if own[register]:
                registers[register] = union(registers[register], _among(own[register], lanes))
        run.steps = part.steps
        if not have_left:
            run.lanes = _among(part.lanes, lanes)
        return have_left


def _walk(nodes: Sequence[Node]) -> Iterator[tuple[Node, int]]:
    """Yield every node, with a guess of how often it is executed."""
    pending = [(nodes, 1)]
    while pending:
        body, turns = pending.pop()
        for node in body:
            yield node, turns
            if isinstance(node, Branch):
                pending += [(node.then, turns), (node.otherwise, turns)]
            elif isinstance(node, Region | Repeat):
                pending.append((node.body, turns * _TURNS if isinstance(node, Repeat) else turns))


def _among(chosen: Lanes, lanes: Lanes) -> Lanes:
    """Turn some compacted lanes into the lanes that they were made from."""
    if chosen.count == lanes.count:
        return lanes
    return Lanes(lanes.scatter(chosen.mask), chosen.count)


def _gathered(value: Any, lanes: Lanes) -> Any:
    if value.__class__ is not Tainted:
        return None if value is None else lanes.active(value)
    return _moved(value, lanes.active, lambda lane: int(lanes.index[lane]))


def _scattered(value: Any, lanes: Lanes, old: Any) -> Any:
    """Put compacted values back in their lanes. The other lanes keep the `old` value, if any."""
    if value.__class__ is Tainted:
        # Without the last index, even a lane that was not compacted gets a place that exists.
        places = lanes.index[:-1]
        value = _moved(value, lanes.scatter, lambda lane: int(np.searchsorted(places, lane)))
    elif value.ndim and old.__class__ is np.ndarray:
        whole = old.copy()
        whole[lanes.index] = value
        return whole
    elif value.ndim:
        value = lanes.scatter(value)
    return value if old is None else merge(lanes.mask, value, old)


def _moved(value: Tainted, move: Callable[[Data], Data], source: Callable[[int], int]) -> Tainted:
    """Move a value with undefined bits to other lanes. `source` says where each lane came from."""

    def moved(origin: Origin) -> Origin:
        return Origin(move(origin.lanes), lambda lane: origin.explain(source(lane)))

    return Tainted(move(value.data), move(value.undefined_bits), tuple(map(moved, value.origins)))
