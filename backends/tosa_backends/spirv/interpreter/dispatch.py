"""Compiles a SPIR-V module to a `Kernel` for the interpreter, and runs dispatches of it.

A dispatch is cut into *runs* of whole workgroups, which execute one after another. Within a run all
invocations execute together, as the lanes of numpy arrays. This module sets up each run's memory
and race detectors, and turns a `Fault` in one lane into the exception that the caller sees.
"""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache, partial
from math import gcd, prod
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.interpreter.compaction import Step
from tosa_backends.spirv.interpreter.exact_races import ExactRaceDetector
from tosa_backends.spirv.interpreter.imprecision import Imprecision
from tosa_backends.spirv.interpreter.lowering import lower
from tosa_backends.spirv.interpreter.memory import (
    Allocation,
    Memory,
    PossibleRace,
    RunWithMemory,
    Variable,
)
from tosa_backends.spirv.interpreter.races import LOCAL_ATOMIC, WORKGROUP, FastRaceDetector
from tosa_backends.spirv.interpreter.run import Fault, Launch, Run, Triple
from tosa_backends.spirv.interpreter.steps import compile_steps
from tosa_backends.spirv.module import Instruction, Module
from tosa_harness import Unsupported

SUBGROUP_SIZE = 32
"""The number of invocations in a subgroup, unless the caller chooses another."""
STEP_LIMIT = 10_000_000
"""By default, a loop that is still running after this much work is taken to be endless."""

MAX_WORKGROUP = 4096
"""The most invocations in a workgroup."""
MAX_INVOCATIONS = 1 << 30
"""The most invocations in a dispatch. The race detectors hold their numbers in an int32."""
MAX_WORKGROUP_BYTES = 256 << 20
"""The most memory that one workgroup's variables may take, buffers aside."""
_RUN_LANES = 16384  # enough to hide the cost of a numpy call, while values stay in the CPU's cache
_RUN_LANES_WITH_LOOPS = 32768  # loops leave few lanes active, and make many calls for those
_RUN_BYTES = 16 << 20
"""The most memory for a run's variables, buffers aside, unless one workgroup needs more."""
_RUN_REGISTER_ELEMENTS = 4 * _RUN_BYTES
"""The most lanes times registers in a run, so that a very large kernel gets fewer lanes."""
_SHOWN_SOURCE = 200
"""The most characters of a source line in a message."""


class Range(NamedTuple):
    """The bytes of an allocation that one binding covers."""

    allocation: Allocation
    start: int
    size: int


_RangesByAllocation = dict[Allocation, dict[Variable, Range]]
"""The buffer variables with their ranges, grouped by allocation.

Variables in one group may alias.
"""


@dataclass(frozen=True)
class Kernel:
    """An entry point, compiled for the interpreter.

    It holds no state, so any dispatch can reuse it.
    """

    step: Step
    """Executes the whole entry point."""
    registers: list[Any]
    """The registers' contents at the start of a run."""
    variables: list[Variable]
    local_size: Triple
    groups_per_run: int
    barrier_scopes: frozenset[int]
    has_fences: bool
    sources: Mapping[str, str]
    """The text of the shader's source files, by name, for messages."""


def compile_kernel(
    module: Module, entry_point: str | None, imprecision: Imprecision | None
) -> Kernel:
    """Compile an entry point of a module that has passed the verifier."""
    entry = module.entry_point(entry_point)
    if (size := prod(entry.local_size)) > MAX_WORKGROUP:
        raise Unsupported(f"a workgroup has {size} invocations; the limit is {MAX_WORKGROUP}")
    with np.errstate(all="ignore"):
        lowering = lower(module, entry, imprecision)
    variables = lowering.pointers.variables
    workgroup_bytes = sum(variable.size * _copies(variable, 1, size) for variable in variables)
    if workgroup_bytes > MAX_WORKGROUP_BYTES:
        raise Unsupported(
            f"a workgroup needs {workgroup_bytes} bytes; the limit is {MAX_WORKGROUP_BYTES}"
        )
    step = compile_steps(lowering.code)
    registers = lowering.code.initial
    # A run gets as many workgroups as the limits on lanes and on memory both allow, and at least
    # one. Each `+ 1` avoids a division by zero.
    lanes = _RUN_LANES_WITH_LOOPS if lowering.has_loops else _RUN_LANES
    lanes = min(lanes, _RUN_REGISTER_ELEMENTS // (len(registers) + 1))
    return Kernel(
        step,
        registers,
        variables,
        entry.local_size,
        max(1, min(lanes // size, _RUN_BYTES // (workgroup_bytes + 1))),
        frozenset(lowering.barrier_scopes),
        lowering.pointers.has_fences,
        module.sources,
    )


def _copies(variable: Variable, groups: int, group_size: int) -> int:
    """Return how many instances of a variable that is not a buffer these workgroups need."""
    return groups if variable.storage == "Workgroup" else groups * group_size


def dispatch(
    kernel: Kernel,
    bindings: Mapping[tuple[int, int], Range],
    groups: Triple,
    push_constants: bytes = b"",
    subgroup_size: int = SUBGROUP_SIZE,
    step_limit: int = STEP_LIMIT,
) -> None:
    """Run a kernel on ranges of memory, which are keyed by descriptor set and binding.

    There are two race detectors. The fast one, in `races`, understands only barriers, and raises
    `PossibleRace` if fences and atomics may have ordered a conflict. The exact one, in
    `exact_races`, follows those too, and is far slower.
    """
    if subgroup_size not in (1, 2, 4, 8, 16, 32, 64, 128):
        raise ValueError(
            f"the subgroup size is {subgroup_size!r}, and must be a power of two up to 128"
        )
    if min(groups) < 0 or prod(groups) * prod(kernel.local_size) > MAX_INVOCATIONS:
        raise ValueError(f"{groups} workgroups must make from 0 to {MAX_INVOCATIONS} invocations")
    describe = partial(_describe_instruction, kernel.sources)
    launch = Launch(
        groups, kernel.local_size, subgroup_size, step_limit, kernel.has_fences, describe
    )
    bound_ranges = _bind(kernel, bindings, push_constants)
    # If the fast race detector cannot decide, the dispatch starts again from the same memory, with
    # the exact detector on that variable. That can only happen in a kernel with fences.
    written, before = [], []
    if kernel.has_fences:
        written = [one for one, ranges in bound_ranges.items() if _first_written(ranges)]
        before = deepcopy(written)
    # The fast detector cannot judge an atomic that is atomic only within its own workgroup.
    exactly_checked = {
        variable for variable in kernel.variables if LOCAL_ATOMIC in variable.accesses
    }
    while True:
        try:
            return _run_workgroups(kernel, launch, bound_ranges, exactly_checked)
        except PossibleRace as possible_race:
            exactly_checked.add(possible_race.variable)
        for allocation, saved in zip(written, deepcopy(before), strict=True):
            allocation.data[:], allocation.undefined = saved.data, saved.undefined


@np.errstate(all="ignore")
def _run_workgroups(
    kernel: Kernel,
    launch: Launch,
    bound_ranges: _RangesByAllocation,
    exactly_checked: set[Variable],
) -> None:
    """Run every workgroup. The variables in `exactly_checked` get the exact race detector."""
    buffers: dict[Variable, Memory] = {}
    for ranges in bound_ranges.values():
        buffers |= _open_allocation(ranges, kernel.barrier_scopes, exactly_checked)
    total = prod(launch.groups)
    # The exact detector can take tens of kilobytes for each lane, so its runs are smaller.
    groups = -(-kernel.groups_per_run // 8) if exactly_checked else kernel.groups_per_run
    for first in range(0, total, groups):
        run = RunWithMemory(launch, first, min(groups, total - first))
        run.can_compact = not exactly_checked  # that detector goes by the lanes' places
        for variable in kernel.variables:
            memory = buffers.get(variable) or _allocate(kernel, variable, run, exactly_checked)
            run.memories.append(memory)
            if memory.detector:
                memory.detector.begin(run)
        try:
            kernel.step(list(kernel.registers), run)
        except Fault as fault:
            assert fault.instruction
            invocation = launch.describe_invocation(first * run.group_size + fault.lane)
            instruction = launch.describe_instruction(fault.instruction)
            raise fault.kind(f"{fault.text}\n  in {invocation}\n  at {instruction}") from None


def _describe_instruction(sources: Mapping[str, str], instruction: Instruction) -> str:
    if instruction.line is None:
        return str(instruction)
    file, number = instruction.line
    text = _source_lines(sources.get(file, "")).get(number, "").strip()
    return f"{instruction}\n    {file}:{number}" + (f": {text[:_SHOWN_SOURCE]}" if text else "")


@lru_cache(maxsize=8)
def _source_lines(source: str) -> dict[int, str]:
    """Number a source's lines as its compiler did, which `#line` directives steer."""
    lines, number = {}, 1
    for line in source.split("\n"):
        match line.split():
            # A number of ten digits or more is no real line number.
            case "#line", digits, *_ if digits.isdecimal() and len(digits) < 10:
                number = int(digits)
            case _:
                lines[number], number = line, number + 1
    return lines


def _bind(
    kernel: Kernel, bindings: Mapping[tuple[int, int], Range], push_constants: bytes
) -> _RangesByAllocation:
    """Find the range of each buffer that the kernel uses, and make the written ones writable."""
    bound_ranges: _RangesByAllocation = {}
    for variable in kernel.variables:
        if not variable.is_buffer or not variable.accesses:
            continue
        if variable.binding is None:
            data = np.frombuffer(push_constants, np.uint8)
            range_ = Range(Allocation(data), 0, data.size)
        elif variable.binding in bindings:
            range_ = bindings[variable.binding]
        else:
            raise ValueError(
                f"the module uses {variable.name} in set {variable.binding[0]}, "
                "and nothing is bound there"
            )
        bound_ranges.setdefault(range_.allocation, {})[variable] = range_
    for allocation, ranges in bound_ranges.items():
        if written := _first_written(ranges):
            allocation.copy_if_borrowed()
            if not allocation.data.flags.writeable:
                raise ValueError(f"the module writes to {written.name}, whose array is read-only")
    return bound_ranges


def _first_written(variables: Iterable[Variable]) -> Variable | None:
    return next(filter(attrgetter("is_written"), variables), None)


def _allocate(
    kernel: Kernel, variable: Variable, run: Run, exactly_checked: set[Variable]
) -> Memory:
    """Make one run's memory, undefined at first, for a variable that is not a buffer."""
    size = variable.size * _copies(variable, run.groups, run.group_size)
    range_ = Range(Allocation.uninitialized(size), 0, size)
    if variable.storage != "Workgroup":
        return Memory(variable, *range_)
    # Workgroups do not share this memory, so races between workgroups need no tracking.
    return _open_allocation(
        {variable: range_}, kernel.barrier_scopes - {WORKGROUP}, exactly_checked
    )[variable]


def _open_allocation(
    ranges: Mapping[Variable, Range], scopes: frozenset[int], exactly_checked: set[Variable]
) -> dict[Variable, Memory]:
    """Give each variable of one allocation its `Memory`.

    If any is written, they share a race detector.

    `scopes` are the scopes of the barriers that can order accesses to the allocation.
    """
    if not _first_written(ranges):
        return {variable: Memory(variable, *range_) for variable, range_ in ranges.items()}
    all_accesses: dict[str, list[Instruction]] = {}
    # The detector tracks memory in cells: the largest unit, up to the 8 bytes of the widest scalar,
    # that divides every access's size and every range's start.
    cell = 8
    for variable, (allocation, start, _) in ranges.items():
        cell, size = gcd(cell, variable.narrowest_access, start), allocation.data.size
        for kind, users in variable.accesses.items():
            all_accesses[kind] = all_accesses.get(kind, []) + users
    detector = (
        FastRaceDetector(cell, size, scopes)
        if exactly_checked.isdisjoint(ranges)
        else ExactRaceDetector(cell)
    )
    return {v: Memory(v, *range_, detector, all_accesses) for v, range_ in ranges.items()}
