"""Memory as an invocation sees it, with checks of bounds, definedness and races."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.interpreter.history import History
from tosa_backends.spirv.interpreter.races import CONFLICTS, READ, WRITE, Access, Watch
from tosa_backends.spirv.interpreter.run import Fault, Launch, Run
from tosa_backends.spirv.interpreter.values import (
    UNSIGNED,
    Data,
    Origin,
    Tainted,
    anywhere,
    at,
    bits_of,
    data_of,
    spell,
)
from tosa_backends.spirv.module import BUFFERS, Instruction


class Doubt(Exception):
    """A `Watch` on this variable has found what may be a race."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable


@dataclass(eq=False)
class Allocation:
    """Bytes, and beside them the bits that are undefined, or None when there are none."""

    data: Data
    undefined: Data | None = None
    borrowed: bool = False
    """Whether `data` is someone else's, and must be copied before it changes."""

    def own(self) -> None:
        if self.borrowed:
            self.data, self.borrowed = self.data.copy(), False

    @classmethod
    def fresh(cls, size: int) -> Allocation:
        return cls(np.zeros(size, np.uint8), np.full(size, 255, np.uint8))

    def review(self) -> None:
        """Stop tracking definedness if every bit has been written."""
        if self.undefined is not None and not anywhere(self.undefined):
            self.undefined = None


@dataclass(eq=False)
class Variable:
    """What is known of a variable in memory before the module runs."""

    name: str
    storage: str
    number: int
    """Its place in `RunWithMemory.memories`."""
    binding: tuple[int, int] | None = None
    size: int = 0
    """For one invocation or one workgroup. A buffer's size comes with the dispatch."""
    slot: int | None = None
    """Outside buffers, the size that every scalar takes."""
    accesses: dict[str, list[Instruction]] = field(default_factory=dict)
    narrowest: int = 8
    coherent: bool = False

    @property
    def is_buffer(self) -> bool:
        return self.storage in BUFFERS


class Site(NamedTuple):
    """One scalar access in the code. Its addresses count elements of `dtype` from `offset`."""

    variable: int
    dtype: np.dtype[Any]
    offset: int
    coherent: bool


class Memory:
    """A variable's range of an allocation."""

    def __init__(
        self,
        variable: Variable,
        allocation: Allocation,
        start: int,
        size: int,
        watch: Watch | History | None = None,
        rivals: Mapping[str, list[Instruction]] | None = None,
    ) -> None:
        self.variable = variable
        self.allocation = allocation
        self.start = start
        self.size = size
        self.watch = watch
        self.rivals = rivals or {}
        """By kind, the accesses of every variable in a watched allocation."""
        self.watched = {
            kind for kind in variable.accesses if self.rivals.keys() & CONFLICTS.get(kind, ())
        }
        self._views: dict[Site, Data] = {}

    def view(self, site: Site) -> Data:
        if (view := self._views.get(site)) is None:
            view = self._views[site] = self._cut(self.allocation.data, site).view(site.dtype)
        return view

    def shadow(self, site: Site) -> Data | None:
        undefined = self.allocation.undefined
        if undefined is None:
            return None
        return self._cut(undefined, site).view(UNSIGNED[site.dtype.itemsize])

    def _cut(self, data: Data, site: Site) -> Data:
        size = site.dtype.itemsize
        return data[self.start + site.offset * size : self.start + self.size // size * size]

    def spell(self, site: Site, address: Any) -> str:
        size, variable = site.dtype.itemsize, self.variable
        first = (int(address) + site.offset) * size
        if variable.slot:
            first %= variable.size
        return f"bytes {first} to {first + size - 1} of {variable.name}"

    def check_bounds(self, run: Run, site: Site, kind: str, address: Data) -> None:
        lane = run.lanes.first(address >= len(self.view(site)))
        if lane is not None:
            index = at(address, lane)
            element = f"element {spell(index)}, " if index.dtype == np.uint32 else ""
            raise Fault(
                lane,
                f"out of bounds: {kind} of {element}{self.spell(site, index)}, "
                f"which has {self.size} bytes",
            )

    def record(self, run: Run, site: Site, kind: str, address: Data, span: Data = None) -> None:
        """Look for a race. `span` may give the active lanes' addresses."""
        watch, size = self.watch, site.dtype.itemsize
        assert watch
        start, width = (self.start + site.offset * size) // watch.cell, size // watch.cell
        access = Access(kind, run.lanes, address, start, width, site.coherent)
        if width == 1 and span is not None:
            is_slice = isinstance(span, slice)
            access.cells = (
                slice(span.start + start, span.stop + start) if is_slice else span + start
            )
        if race := watch.record(run, access):
            if isinstance(watch, Watch) and watch.in_doubt:
                raise Doubt(self.variable)
            place = self.spell(site, at(address, run.lanes.index[race.position]))
            raise race.fault(access, run.launch, place, self.rivals[race.kind])

    def unwritten(self, run: Run, site: Site, address: Data, data: Data, bits: Data) -> Any:
        """Taint what was read from memory with its undefined bits."""

        def explain(lane: int) -> str:
            cause = "" if self.variable.is_buffer else ", or were given an undefined value"
            return f"{self.spell(site, at(address, lane))} were never written{cause}"

        if site.dtype.kind == "b":
            bits = bits != 0
        return run.taint(data, bits, (Origin(bits, explain),))


class RunWithMemory(Run):
    """A run together with the memory of its variables, which is what the kernel's steps get."""

    def __init__(self, launch: Launch, first_group: int, groups: int) -> None:
        super().__init__(launch, first_group, groups)
        self.memories: list[Memory] = []
        """By `Variable.number`."""


def load(site: Site, run: RunWithMemory, address: Any, kind: str = READ) -> Data | Tainted:
    memory = run.memories[site.variable]
    view = memory.view(site)
    if address.__class__ is Tainted:
        address = run.defined(address, "an address")
    largest = address[address.argmax()] if address.ndim else address
    if largest < len(view):
        # Nothing wraps. This mode has the quickest loop of numpy's gathers.
        data = view.take(address, mode="wrap") if address.ndim else view[address]
    else:
        memory.check_bounds(run, site, kind, address)
        data = view.take(address, mode="clip")
    if kind in memory.watched:
        memory.record(run, site, kind, address)
    if (shadow := memory.shadow(site)) is not None:
        bits = shadow.take(address, mode="clip")
        if anywhere(bits):
            return memory.unwritten(run, site, address, data, bits)
    return data


def store(site: Site, run: RunWithMemory, address: Any, value: Any) -> None:
    memory, lanes = run.memories[site.variable], run.lanes
    view = memory.view(site)
    address = run.defined(address, "an address")
    if value.__class__ is Tainted and memory.variable.is_buffer:
        value = run.defined(value, memory.variable.name)
    span = lanes.spread(address)
    first, last = int(span[0]), int(span[-1])
    if last - first == lanes.count - 1 and not anywhere(span[1:] <= span[:-1]):
        span = slice(first, last + 1)
    else:
        span = span.astype(np.intp, copy=False)
        last = span.max()
    if last >= len(view):
        memory.check_bounds(run, site, WRITE, address)
    if memory.watched:
        memory.record(run, site, WRITE, address, span)
    view[span] = lanes.pick(data_of(value))
    if value.__class__ is Tainted and memory.allocation.undefined is None:
        memory.allocation.undefined = np.zeros_like(memory.allocation.data)
    if (shadow := memory.shadow(site)) is not None:
        shadow[span] = lanes.pick(bits_of(value)) if value.__class__ is Tainted else 0


def forget(variable: int, run: RunWithMemory) -> None:
    """Make a function's variable undefined again, as each call starts with."""
    allocation = run.memories[variable].allocation
    allocation.undefined = np.full_like(allocation.data, 255)


class Term(NamedTuple):
    """An index that is known only at run time, in an array of `length` parts `stride` apart."""

    stride: int
    length: int | None


def address_of(variable: Variable, size: int, terms: list[Term], run: Run, *indices: Any) -> Data:
    """Return each lane's address in elements of `size` bytes, with each index in its own bounds."""
    address: Any = np.int64(0) if variable.is_buffer or not size else _base(variable, size, run)
    for (stride, length), index in zip(terms, indices, strict=True):
        index = run.defined(index, "an address")
        if length is not None and (lane := run.lanes.first(index >= length)) is not None:
            raise Fault(
                lane,
                f"out of bounds: index {spell(at(index, lane))} "
                f"among {length} elements of {variable.name}",
            )
        index = index.astype(np.int64)
        address = address + (index if stride == 1 else index * stride)
    return address


def _base(variable: Variable, size: int, run: Run) -> Data:
    key = ("base", variable.storage == "Workgroup", variable.size // size)
    if key not in run.cache:
        if variable.storage != "Workgroup":
            run.cache[key] = np.arange(run.size) * key[2]
        elif run.groups > 1:
            run.cache[key] = (np.arange(run.groups) * key[2]).repeat(run.group_size)
        else:
            run.cache[key] = np.int64(0)
    return run.cache[key]
