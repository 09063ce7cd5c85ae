"""The state of a *run*: a batch of whole workgroups that the interpreter executes in lockstep.

Each invocation of a run is a *lane*, one element of every numpy array. Lanes are numbered by
workgroup and then by LocalInvocationIndex. In divergent control flow only some lanes are *active*,
and `Lanes` says which. This module also computes the built-in inputs, such as GlobalInvocationId,
for every lane.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any, Self

import numpy as np

from tosa_backends.spirv.errors import UndefinedBehavior
from tosa_backends.spirv.interpreter.values import Data, Origin, Tainted, any_lane
from tosa_backends.spirv.module import Instruction

Triple = tuple[int, int, int]


class Fault(Exception):
    """Undefined behaviour in one lane, on its way up to `dispatch`, which writes the message.

    The step that was executing fills in `instruction`. `kind` is the exception that the caller
    gets.
    """

    instruction: Instruction | None = None

    def __init__(self, lane: int, text: str, kind: type[Exception] = UndefinedBehavior) -> None:
        self.lane, self.text, self.kind = lane, text, kind


@dataclass(frozen=True)
class Launch:
    """What all the runs of one dispatch have in common."""

    groups: Triple
    local_size: Triple
    subgroup_size: int
    step_limit: int
    has_fences: bool
    """Whether the kernel has any barrier, fence or atomic that orders memory accesses."""
    describe_instruction: Callable[[Instruction], str]
    """Writes an instruction for a message, with its source line."""

    def describe_invocation(self, invocation: int) -> str:
        """Write an invocation's ids for a message, given its number within the whole dispatch."""
        group, local = divmod(invocation, prod(self.local_size))
        group_id, local_id = _unflatten(group, self.groups), _unflatten(local, self.local_size)
        parts = zip(group_id, self.local_size, local_id, strict=True)
        global_id = tuple(group * size + local for group, size, local in parts)
        return f"invocation {global_id} (workgroup {group_id}, local {local_id})"


def _unflatten(flat: int, sizes: Triple) -> Triple:
    return flat % sizes[0], flat // sizes[0] % sizes[1], flat // (sizes[0] * sizes[1])


class Lanes:
    """The set of active lanes, which is never empty. `mask` is None when every lane is active."""

    __slots__ = ("_index", "count", "mask")

    def __init__(self, mask: Data | None, count: int) -> None:
        self.mask = mask
        self.count = count
        self._index: Data = None

    @property
    def index(self) -> Data:
        """The numbers of the active lanes, in order."""
        if self._index is None:
            self._index = np.arange(self.count) if self.mask is None else self.mask.nonzero()[0]
        return self._index

    def active(self, data: Data) -> Data:
        """Return a value's elements in the active lanes.

        A scalar, which all lanes share, stays one.
        """
        return data if self.mask is None or not data.ndim else data.take(self.index, mode="wrap")

    def active_array(self, data: Data) -> Data:
        """Return a value's elements in the active lanes, as an array even if it is uniform."""
        return self.active(data) if data.ndim else np.full(self.count, data)

    def scatter(self, data: Data) -> Data:
        """Undo `active`: return an element for every lane, with zero in the inactive ones."""
        if self.mask is None:
            return data
        whole = np.zeros(self.mask.size, data.dtype)
        whole[self.index] = data
        return whole

    def only_active(self, data: Data) -> Data:
        """Return a condition or a shadow with zero in the inactive lanes."""
        return data if self.mask is None else data * self.mask

    def first(self, condition: Data) -> int | None:
        """Return the first active lane in which a condition holds."""
        if not condition.ndim:
            return int(self.index[0]) if condition else None
        if self.mask is not None:
            condition = condition & self.mask
        lane = condition.argmax()
        return int(lane) if condition[lane] else None


def union(a: Lanes | None, b: Lanes, whole: Lanes | None = None) -> Lanes:
    """Join two disjoint sets of lanes.

    If together they make up `whole`, return that very object.
    """
    if a is None:
        return b
    if whole and a.count + b.count == whole.count:
        return whole
    return Lanes(np.logical_or(a.mask, b.mask), a.count + b.count)  # type: ignore[arg-type]


class Run:
    """`groups` consecutive workgroups of a dispatch, starting at the number `first_group`."""

    def __init__(self, launch: Launch, first_group: int, groups: int) -> None:
        self.launch = launch
        self.first_group = first_group
        self.groups = groups
        self.group_size = prod(launch.local_size)
        self.size = groups * self.group_size
        self.lanes: Lanes = Lanes(None, self.size)
        self.steps = 0
        """The work done in loops so far, which the step limit bounds."""
        self.cache: dict[Any, Any] = {}
        """What is worth computing only once for these lanes, kept by whichever module does so."""
        self.can_compact = True
        self._source: tuple[Run, Lanes] | None = None
        """For compacted lanes: the run that they were taken from, and which of its lanes they are.
        """

    def compacted(self) -> Self:
        """Return a run of only the active lanes, with the same memory. See `compaction`."""
        part = copy(self)
        part.size, part._source = self.lanes.count, (self, self.lanes)
        part.lanes, part.cache = Lanes(None, part.size), {}
        return part

    def per_lane(self, compute: Callable[..., Data], *arguments: Any) -> Data:
        """Return `compute(run, *arguments)`, a value that follows from each lane's place alone.

        It is computed once, and on the whole workgroups if these lanes are compacted.
        """
        if (found := self.cache.get(key := (compute, *arguments))) is None:
            if self._source:
                whole, lanes = self._source
                found = lanes.active(whole.per_lane(compute, *arguments))
            else:
                found = compute(self, *arguments)
            self.cache[key] = found
        return found

    @property
    def invocations(self) -> Data:
        """Each lane's number within the whole dispatch.

        It counts from 1, so that 0 can mean nobody.
        """
        return self.per_lane(_invocations)

    def taint(self, data: Data, bits: Data, origins: tuple[Origin, ...]) -> Data | Tainted:
        """Return the data marked with undefined bits, or bare if no active lane has any."""
        if bits.ndim:
            bits = self.lanes.only_active(bits)
        return Tainted(data, bits, origins) if any_lane(bits) else data

    def require_defined(self, value: Data | Tainted, sink: str) -> Data:
        """Return a value's data, or raise a `Fault` if an active lane has an undefined bit.

        `sink` names the use for the message, such as "a branch".
        """
        if value.__class__ is not Tainted:
            return value
        lane = self.lanes.first(value.undefined_bits != 0)
        if lane is not None:
            raise Fault(lane, f"an undefined value reaches {sink}: {value.explain(lane)}")
        return value.data


def _invocations(run: Run) -> Data:
    return _counting(run.size) + (run.first_group * run.group_size + 1)


@lru_cache(maxsize=16)
def _counting(size: int) -> Data:
    return np.arange(size, dtype=np.int32)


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
    """Return each lane's LocalInvocationIndex."""
    return local_id(run.launch.local_size, run.groups, None)


def _workgroup_id(run: Run, axis: int) -> Data:
    groups = run.launch.groups
    # Workgroups are numbered with x changing fastest, so this axis steps once in `below` of them.
    # If it does not change within the run, one scalar serves all lanes.
    below = prod(groups[:axis])
    first, last = run.first_group // below, (run.first_group + run.groups - 1) // below
    if first == last or groups[axis] == 1:
        return np.uint32(first % groups[axis])
    flat = np.arange(run.first_group, run.first_group + run.groups, dtype=np.uint32)
    return (flat // below % groups[axis]).repeat(run.group_size)


def _global_id(run: Run, axis: int) -> Data:
    size = run.launch.local_size
    if (
        axis == 0
        and size[0] == run.group_size
        and run.first_group + run.groups <= run.launch.groups[0]
    ):
        return _counting(run.size).view(np.uint32) + run.first_group * size[0]
    return _workgroup_id(run, axis) * size[axis] + local_id(size, run.groups, axis)


def _subgroup_mask(compare: np.ufunc) -> Callable[[Run, int], Data]:
    """Return the function for a built-in such as SubgroupLtMask, whose bits compare lane ids."""

    def word(run: Run, axis: int) -> Data:
        size = run.launch.subgroup_size
        # The mask is four words, and `axis` picks one. `flags` has a row for each id in a subgroup,
        # and a column for each of the 32 ids that this word covers.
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
"""For each built-in input: its number of 32-bit components, and a function that computes one."""
