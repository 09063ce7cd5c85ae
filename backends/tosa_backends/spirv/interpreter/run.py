"""A run: some whole workgroups of a dispatch, whose invocations execute in step."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import Any

import numpy as np

from tosa_backends.spirv.errors import UndefinedBehavior
from tosa_backends.spirv.interpreter.values import Data, Origin, Tainted, anywhere, at
from tosa_backends.spirv.module import Instruction

Triple = tuple[int, int, int]


class Fault(Exception):
    """Undefined behaviour in one lane. The step that it passes through adds the instruction."""

    instruction: Instruction | None = None

    def __init__(self, lane: int, text: str, kind: type[Exception] = UndefinedBehavior) -> None:
        self.lane, self.text, self.kind = lane, text, kind


@dataclass(frozen=True)
class Launch:
    groups: Triple
    local_size: Triple
    subgroup_size: int
    step_limit: int
    has_fences: bool
    """Whether any instruction gives order to memory."""
    quote: Callable[[Instruction], str]
    """Spells an instruction, with its source line."""

    def name(self, invocation: int) -> str:
        """Spell an invocation, given its place in the order of the whole dispatch."""
        group, local = divmod(invocation, prod(self.local_size))
        group_id, local_id = _triple(group, self.groups), _triple(local, self.local_size)
        parts = zip(group_id, self.local_size, local_id, strict=True)
        global_id = tuple(group * size + local for group, size, local in parts)
        return f"invocation {global_id} (workgroup {group_id}, local {local_id})"


def _triple(flat: int, sizes: Triple) -> Triple:
    return flat % sizes[0], flat // sizes[0] % sizes[1], flat // (sizes[0] * sizes[1])


class Lanes:
    """The invocations that are active: at least one. `mask` is None where all of them are."""

    __slots__ = ("_index", "count", "mask")

    def __init__(self, mask: Data | None, count: int) -> None:
        self.mask = mask
        self.count = count
        self._index: Data = None

    @property
    def index(self) -> Data:
        if self._index is None:
            self._index = np.arange(self.count) if self.mask is None else self.mask.nonzero()[0]
        return self._index

    def pick(self, data: Data) -> Data:
        """Return the active lanes of a value. A uniform one stays as it is."""
        return data if self.mask is None or not data.ndim else data.take(self.index)

    def spread(self, data: Data) -> Data:
        """Return the active lanes of a value, as an array even if it is uniform."""
        return self.pick(data) if data.ndim else np.full(self.count, data)

    def place(self, data: Data) -> Data:
        """Undo `pick`."""
        if self.mask is None:
            return data
        whole = np.zeros(self.mask.size, data.dtype)
        whole[self.index] = data
        return whole

    def first(self, condition: Data) -> int | None:
        """Return the first active lane in which a condition holds."""
        if not anywhere(condition):
            return None
        if self.mask is not None:
            condition = condition & self.mask
        lane = int(condition.argmax())
        return lane if at(condition, lane) else None


class Run:
    def __init__(self, launch: Launch, first_group: int, groups: int) -> None:
        self.launch = launch
        self.first_group = first_group
        self.groups = groups
        self.group_size = prod(launch.local_size)
        self.size = groups * self.group_size
        self.lanes: Lanes = Lanes(None, self.size)
        self.steps = 0
        self.cache: dict[Any, Any] = {}

    @cached_property
    def invocations(self) -> Data:
        """Each lane's place in the order of the whole dispatch, counted from 1."""
        start = self.first_group * self.group_size + 1
        return np.arange(start, start + self.size, dtype=np.int32)

    def taint(self, data: Data, bits: Data, origins: tuple[Origin, ...]) -> Data | Tainted:
        """Mark bits as undefined, unless that concerns no active lane."""
        mask = self.lanes.mask
        if mask is not None and bits.ndim:
            bits = bits * mask
        return Tainted(data, bits, origins) if anywhere(bits) else data

    def defined(self, value: Data | Tainted, sink: str) -> Data:
        """Return the data of a value that is used where it must be defined."""
        if value.__class__ is not Tainted:
            return value
        lane = self.lanes.first(value.bits != 0)
        if lane is not None:
            raise Fault(lane, f"an undefined value reaches {sink}: {value.explain(lane)}")
        return value.data


@lru_cache(maxsize=128)
def local_id(local_size: Triple, groups: int, axis: int | None) -> Data:
    """Return one axis of each lane's LocalInvocationId, or for None, its LocalInvocationIndex."""
    flat = np.arange(prod(local_size), dtype=np.uint32)
    if axis is None:
        return np.tile(flat, groups)
    if local_size[axis] == 1:
        return np.uint32(0)
    return np.tile(flat // prod(local_size[:axis]) % local_size[axis], groups)


def local_index(run: Run) -> Data:
    return local_id(run.launch.local_size, run.groups, None)


def _workgroup_id(run: Run, axis: int) -> Data:
    groups = run.launch.groups
    below = prod(groups[:axis])
    first, last = run.first_group // below, (run.first_group + run.groups - 1) // below
    if first == last or groups[axis] == 1:
        return np.uint32(first % groups[axis])
    flat = np.arange(run.first_group, run.first_group + run.groups, dtype=np.uint32)
    return (flat // below % groups[axis]).repeat(run.group_size)


def _global_id(run: Run, axis: int) -> Data:
    size = run.launch.local_size
    return _workgroup_id(run, axis) * size[axis] + local_id(size, run.groups, axis)


def _subgroup_mask(compare: np.ufunc) -> Callable[[Run, int], Data]:
    def word(run: Run, axis: int) -> Data:
        size = run.launch.subgroup_size
        others = np.arange(32 * axis, 32 * axis + 32)
        flags = compare(others, np.arange(size)[:, None]) & (others < size)
        words = np.packbits(flags, axis=1, bitorder="little").view(np.uint32)[:, 0]
        return words[local_index(run) % size]

    return word


BUILT_INS: dict[str, tuple[int, Callable[[Run, int], Data]]] = {
    "GlobalInvocationId": (3, _global_id),
    "WorkgroupId": (3, _workgroup_id),
    "LocalInvocationId": (3, lambda run, axis: local_id(run.launch.local_size, run.groups, axis)),
    "NumWorkgroups": (3, lambda run, axis: np.uint32(run.launch.groups[axis])),
    "WorkgroupSize": (3, lambda run, axis: np.uint32(run.launch.local_size[axis])),
    "LocalInvocationIndex": (1, lambda run, _: local_index(run)),
    "DeviceIndex": (1, lambda run, _: np.uint32(0)),
    "SubgroupSize": (1, lambda run, _: np.uint32(run.launch.subgroup_size)),
    "NumSubgroups": (1, lambda run, _: np.uint32(-(-run.group_size // run.launch.subgroup_size))),
    "SubgroupId": (1, lambda run, _: local_index(run) // run.launch.subgroup_size),
    "SubgroupLocalInvocationId": (1, lambda run, _: local_index(run) % run.launch.subgroup_size),
    "SubgroupEqMask": (4, _subgroup_mask(np.equal)),
    "SubgroupGeMask": (4, _subgroup_mask(np.greater_equal)),
    "SubgroupGtMask": (4, _subgroup_mask(np.greater)),
    "SubgroupLeMask": (4, _subgroup_mask(np.less_equal)),
    "SubgroupLtMask": (4, _subgroup_mask(np.less)),
}
"""How many 32-bit components each has, and how to compute one."""
