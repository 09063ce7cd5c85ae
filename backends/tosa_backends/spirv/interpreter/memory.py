"""The interpreter's memory: loads and stores, with checks of bounds, definedness and races.

An `Allocation` is a block of bytes, with a *shadow* of the same size that marks the undefined bits.
A `Variable` is what compiling learnt about an OpVariable, and a `Memory` ties one to its range of
an allocation for a *run*, the batch of workgroups that execute together. Each access handles all
invocations at once: an address or a value is a numpy array with one element, or *lane*, for each
invocation, or a scalar if they all agree.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from operator import is_
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.interpreter.exact_races import ExactRaceDetector
from tosa_backends.spirv.interpreter.races import (
    CONFLICTS,
    READ,
    WRITE,
    WRITES,
    Access,
    FastRaceDetector,
)
from tosa_backends.spirv.interpreter.run import Fault, Launch, Run
from tosa_backends.spirv.interpreter.values import (
    UNSIGNED,
    Data,
    Origin,
    Tainted,
    any_lane,
    data_of,
    format_scalar,
    lane_of,
    undefined_bits_of,
)
from tosa_backends.spirv.module import BUFFERS, Instruction

_ALL_UNDEFINED = 0xFF
"""The shadow of a byte in which no bit is defined."""
_NO_INDEX = np.int64(0)
_RECENT_ADDRESSES = 2
"""How many results `address_of` keeps for each variable."""
_SLICED_FROM = 2048
"""From this many lanes, a load tests whether its addresses make a slice."""


class PossibleRace(Exception):
    """The fast detector found what may be a race on this variable. The exact one must decide."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable


@dataclass(eq=False)
class Allocation:
    """A block of bytes. `undefined` is their shadow, or None while every bit is defined."""

    data: Data
    undefined: Data | None = None
    borrowed: bool = False
    """Whether `data` belongs to the caller, and must be copied before it is written."""

    def copy_if_borrowed(self) -> None:
        if self.borrowed:
            self.data, self.borrowed = self.data.copy(), False

    @classmethod
    def uninitialized(cls, size: int) -> Allocation:
        return cls(np.zeros(size, np.uint8), np.full(size, _ALL_UNDEFINED, np.uint8))

    def drop_shadow_if_defined(self) -> None:
        """Stop tracking definedness if every bit has been written."""
        if self.undefined is not None and not any_lane(self.undefined):
            self.undefined = None


@dataclass(eq=False)
class Variable:
    """What is known of a variable in memory before the module runs."""

    name: str
    storage: str
    number: int
    """Its place in `RunWithMemory.memories`."""
    binding: tuple[int, int] | None = None
    """A buffer's descriptor set and binding number. Any other variable has None."""
    size: int = 0
    """The bytes of one invocation's or one workgroup's instance.

    A buffer's size comes with the dispatch.
    """
    slot: int | None = None
    """Outside buffers the layout is ours, and every scalar takes this many bytes."""
    accesses: dict[str, list[Instruction]] = field(default_factory=dict)
    """The instructions that access it, by kind of access, such as `races.READ`."""
    narrowest_access: int = 8
    """The size in bytes of the smallest scalar that is accessed."""
    coherent: bool = False
    """Whether it is decorated Coherent or Volatile, so that other workgroups can see its writes."""

    @property
    def is_buffer(self) -> bool:
        return self.storage in BUFFERS

    @cached_property
    def is_written(self) -> bool:
        """Whether any instruction writes it. Ask only once the whole module is lowered."""
        return not self.accesses.keys().isdisjoint(WRITES)


class AccessSite(NamedTuple):
    """One scalar load or store in the code, of the variable with the number `variable`.

    An address at this site counts elements of `dtype`, starting `offset` elements into the
    variable.
    """

    variable: int
    dtype: np.dtype[Any]
    offset: int
    coherent: bool


@cache
def _racy_kinds(present: frozenset[str]) -> frozenset[str]:
    return frozenset(kind for kind, others in CONFLICTS.items() if not present.isdisjoint(others))


class Memory:
    """A variable's range of an allocation, and that allocation's race detector if it has one."""

    def __init__(
        self,
        variable: Variable,
        allocation: Allocation,
        start: int,
        size: int,
        detector: FastRaceDetector | ExactRaceDetector | None = None,
        all_accesses: Mapping[str, list[Instruction]] | None = None,
    ) -> None:
        self.variable = variable
        self.allocation = allocation
        self.start = start
        self.size = size
        self.detector = detector
        self.all_accesses = all_accesses or {}
        """The instructions that access any variable of the allocation, by kind of access."""
        self.racy_kinds = _racy_kinds(frozenset(all_accesses)) if all_accesses else ()
        """The kinds of access that some instruction could conflict with."""
        self._views: dict[AccessSite, Data] = {}
        self.constants: dict[AccessSite, Data] = {}
        """What `load_fixed` has found, if the dispatch never writes to the allocation."""

    def view(self, site: AccessSite) -> Data:
        """Return the memory as an array that the site's addresses index."""
        if (view := self._views.get(site)) is None:
            view = self._views[site] = self._bytes_from(self.allocation.data, site).view(site.dtype)
        return view

    def shadow(self, site: AccessSite) -> Data:
        """Return the shadow of `view`, or None if every bit is defined."""
        undefined = self.allocation.undefined
        if undefined is None:
            return None
        return self._bytes_from(undefined, site).view(UNSIGNED[site.dtype.itemsize])

    def _bytes_from(self, data: Data, site: AccessSite) -> Data:
        size = site.dtype.itemsize
        return data[self.start + site.offset * size : self.start + self.size // size * size]

    def describe(self, site: AccessSite, address: Any) -> str:
        """Name the bytes at an address, counting within one instance of the variable."""
        size, variable = site.dtype.itemsize, self.variable
        first = (int(address) + site.offset) * size
        # Outside buffers, the instances of all invocations or workgroups lie end to end.
        if variable.slot:
            first %= variable.size
        return f"bytes {first} to {first + size - 1} of {variable.name}"

    def check_bounds(self, run: Run, site: AccessSite, kind: str, address: Data) -> None:
        lane = run.lanes.first(address >= len(self.view(site)))
        if lane is not None:
            index = lane_of(address, lane)
            element = f"element {format_scalar(index)}, " if index.dtype == np.uint32 else ""
            raise Fault(
                lane,
                f"out of bounds: {kind} of {element}{self.describe(site, index)}, "
                f"which has {self.size} bytes",
            )

    def record(
        self, run: Run, site: AccessSite, kind: str, address: Data, span: Data = None
    ) -> None:
        """Report an access to the race detector, and raise if it races.

        `span` may give the active lanes' addresses, as an array or a slice, if the caller has them
        already.

        The detector counts memory in *cells* of `detector.cell` bytes, the narrowest access to this
        allocation. So the site's offset and its element's size are converted to cells.
        """
        detector, size = self.detector, site.dtype.itemsize
        assert detector
        start, width = (self.start + site.offset * size) // detector.cell, size // detector.cell
        access = Access(kind, run.lanes, address, start, width, site.coherent)
        if width == 1 and span is not None:
            if isinstance(span, slice):  # the detector may keep the access, so let the array go
                access.cells = slice(span.start + start, span.stop + start, span.step)
                access.address = None
            else:
                access.cells = span + start if start else span
        if race := detector.record(run, access):
            # Fences or atomics, which the fast detector cannot follow, may have ordered the two.
            if isinstance(detector, FastRaceDetector) and detector.is_uncertain:
                raise PossibleRace(self.variable)
            place = self.describe(site, lane_of(address, run.lanes.index[race.position]))
            raise race.fault(access, run.launch, place, self.all_accesses[race.kind])

    def taint_loaded(
        self, run: Run, site: AccessSite, address: Data, data: Data, bits: Data
    ) -> Any:
        """Return loaded data, marked with the undefined bits that the shadow had for it."""

        def explain(lane: int) -> str:
            cause = "" if self.variable.is_buffer else ", or were given an undefined value"
            return f"{self.describe(site, lane_of(address, lane))} were never written{cause}"

        if site.dtype.kind == "b":
            bits = bits != 0
        return run.taint(data, bits, (Origin(run.lanes.only_active(bits), explain),))


class RunWithMemory(Run):
    """A run together with the memory of its variables, which is what the kernel's steps get."""

    def __init__(self, launch: Launch, first_group: int, groups: int) -> None:
        super().__init__(launch, first_group, groups)
        self.memories: list[Memory] = []
        """By `Variable.number`."""


def load(site: AccessSite, run: RunWithMemory, address: Any, kind: str = READ) -> Data | Tainted:
    """Load one scalar in each lane. The result is `Tainted` if any of its bits are undefined.

    `pointers` lowers SPIR-V's loads to calls of this, and its stores to calls of `store`.
    """
    memory = run.memories[site.variable]
    view = memory.view(site)
    if address.__class__ is Tainted:
        address = run.require_defined(address, "an address")
    span = _progression(run, address) if address.size >= _SLICED_FROM else None
    if span and span.stop <= len(view):
        data = view[span].copy()
    elif not address.ndim:
        if address >= len(view):
            memory.check_bounds(run, site, kind, address)
        data = view[address]
    else:
        if address.item(address.argmax()) >= len(view):
            active = run.lanes.active(address)
            if active.item(active.argmax()) >= len(view):
                memory.check_bounds(run, site, kind, address)
            # Only inactive lanes are out of bounds, and what they read does not matter.
            data, span = view.take(address, mode="clip"), None
        else:  # nothing wraps: the mode is only numpy's quickest gather
            data = view.take(address, mode="wrap")
    if kind in memory.racy_kinds:
        memory.record(run, site, kind, address, span if run.lanes.mask is None else None)
    if memory.allocation.undefined is not None:
        shadow = memory.shadow(site)
        bits = shadow[span] if span else shadow.take(address, mode="clip")
        if any_lane(bits):
            return memory.taint_loaded(run, site, address, data, bits.copy())
    return data


def load_fixed(site: AccessSite, run: RunWithMemory) -> Data | Tainted:
    """Load from a buffer at the site's own offset, with no index, as a kernel's parameters are."""
    memory = run.memories[site.variable]
    if (found := memory.constants.get(site)) is None:
        size, allocation = site.dtype.itemsize, memory.allocation
        start = site.offset * size
        if memory.detector or allocation.undefined is not None or start + size > memory.size:
            return load(site, run, _NO_INDEX)
        found = np.frombuffer(allocation.data, site.dtype, 1, memory.start + start)[0]
        memory.constants[site] = found
    return found


def _progression(run: Run, addresses: Data) -> slice | None:
    """Return addresses as a slice if they rise evenly, since a slice is far quicker to access.

    The last answer is kept, as a vector's components, or a load and a store, share their addresses.
    """
    last, span = run.cache.get(_progression, (None, None))
    if addresses is not last:
        first, final, count = addresses.item(0), addresses.item(-1), len(addresses)
        step = addresses.item(1) - first if count > 1 else 1
        # Unsigned differences may wrap, but not if they add up to the whole distance.
        is_even = step > 0 and final - first == step * (count - 1)
        if is_even and not any_lane(addresses[1:] - addresses[:-1] != step):
            span = slice(first, final + 1, step)
        else:
            span = None
        run.cache[_progression] = addresses, span
    return span


def store(site: AccessSite, run: RunWithMemory, address: Any, value: Any) -> None:
    """Store one scalar in each active lane. An undefined value may go anywhere but to a buffer."""
    memory, lanes = run.memories[site.variable], run.lanes
    view = memory.view(site)
    address = run.require_defined(address, "an address")
    if value.__class__ is Tainted and memory.variable.is_buffer:
        value = run.require_defined(value, memory.variable.name)
    active = lanes.active_array(address)
    span: Any = _progression(run, active)
    if span:
        last = span.stop - 1
    else:
        span = active.astype(np.intp, copy=False)
        last = span[span.argmax()]
    if last >= len(view):
        memory.check_bounds(run, site, WRITE, address)
    if memory.detector:
        memory.record(run, site, WRITE, address, span)
    view[span] = lanes.active(data_of(value))
    if value.__class__ is Tainted and memory.allocation.undefined is None:
        memory.allocation.undefined = np.zeros_like(memory.allocation.data)
    if (shadow := memory.shadow(site)) is not None:
        shadow[span] = lanes.active(undefined_bits_of(value)) if value.__class__ is Tainted else 0


def forget(variable: int, run: RunWithMemory) -> None:
    """Make a function's variable undefined again, as it is at the start of each call."""
    allocation = run.memories[variable].allocation
    allocation.undefined = np.full_like(allocation.data, _ALL_UNDEFINED)


class IndexTerm(NamedTuple):
    """Describes an index that is known only at run time. `length` is None for a runtime array."""

    stride: int
    length: int | None


def address_of(
    variable: Variable, size: int, terms: tuple[IndexTerm, ...], run: Run, *indices: Any
) -> Data:
    """Return each lane's address, in elements of `size` bytes, after checking each index's bounds.

    A `size` of 0 means a variable held in registers, whose addresses count scalars.
    """
    # Loops and updates in place come back to one index, so a recent answer is kept if it holds for
    # every lane, active or not.
    recent = run.cache.setdefault((variable, size, terms), deque(maxlen=_RECENT_ADDRESSES))
    for earlier, address in recent:
        if all(map(is_, earlier, indices)):
            return address
    address, holds_for_all = None, True
    if size and not variable.is_buffer:
        address = run.per_lane(_instance_base, variable.storage, variable.size // size)
    for (stride, length), given in zip(terms, indices, strict=True):
        index = run.require_defined(given, "an address")
        holds_for_all &= index is given
        if length is not None and (index[index.argmax()] if index.ndim else index) >= length:
            holds_for_all = False
            if (lane := run.lanes.first(index >= length)) is not None:
                raise Fault(
                    lane,
                    f"out of bounds: index {format_scalar(lane_of(index, lane))} "
                    f"among {length} elements of {variable.name}",
                )
        index = index.astype(np.int64)
        index = index if stride == 1 else index * stride
        address = index if address is None else address + index
    if holds_for_all:
        recent.append((indices, address))
    return address


def _instance_base(run: Run, storage: str, elements: int) -> Data:
    """Return the address at which each lane's own instance of a variable starts."""
    # There is one instance for each workgroup in workgroup memory, and otherwise one for each lane.
    if storage != "Workgroup":
        return np.arange(run.size) * elements
    if run.groups == 1:
        return np.int64(0)
    return (np.arange(run.groups) * elements).repeat(run.group_size)
