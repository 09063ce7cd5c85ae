"""Compiles a module once, and runs dispatches of it a few workgroups at a time."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache, partial
from math import gcd, prod
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.interpreter.history import History
from tosa_backends.spirv.interpreter.lowering import lower
from tosa_backends.spirv.interpreter.memory import (
    Allocation,
    Doubt,
    Memory,
    RunWithMemory,
    Variable,
)
from tosa_backends.spirv.interpreter.races import LOCAL_ATOMIC, WORKGROUP, WRITES, Watch
from tosa_backends.spirv.interpreter.run import Fault, Launch, Run, Triple
from tosa_backends.spirv.interpreter.steps import Step, compile_steps
from tosa_backends.spirv.module import Instruction, Module
from tosa_harness import Unsupported

SUBGROUP_SIZE = 32
STEP_LIMIT = 10_000_000
MAX_WORKGROUP = 4096
MAX_INVOCATIONS = 1 << 30
MAX_WORKGROUP_BYTES = 256 << 20
_RUN_LANES = 16384  # enough to hide the cost of a numpy call, while values stay in the cache
_RUN_BYTES = 16 << 20


class Range(NamedTuple):
    allocation: Allocation
    start: int
    size: int


_Sharing = dict[Allocation, dict[Variable, Range]]


@dataclass(frozen=True)
class Kernel:
    step: Step
    registers: list[Any]
    variables: list[Variable]
    local_size: Triple
    groups_per_run: int
    barrier_scopes: frozenset[int]
    has_fences: bool
    sources: Mapping[str, str]


def compile_kernel(module: Module, entry_point: str | None) -> Kernel:
    """Compile an entry point of a module that has passed the verifier."""
    entry = module.entry_point(entry_point)
    if (size := prod(entry.local_size)) > MAX_WORKGROUP:
        raise Unsupported(f"a workgroup has {size} invocations; the limit is {MAX_WORKGROUP}")
    with np.errstate(all="ignore"):
        lowering = lower(module, entry)
    variables = lowering.pointers.variables
    own = sum(variable.size * _copies(variable, 1, size) for variable in variables)
    if own > MAX_WORKGROUP_BYTES:
        raise Unsupported(f"a workgroup needs {own} bytes; the limit is {MAX_WORKGROUP_BYTES}")
    step = compile_steps(lowering.code)
    registers = lowering.code.initial
    lanes = min(_RUN_LANES, 4 * _RUN_BYTES // (len(registers) + 1))
    return Kernel(
        step,
        registers,
        variables,
        entry.local_size,
        max(1, min(lanes // size, _RUN_BYTES // (own + 1))),
        frozenset(lowering.barrier_scopes),
        lowering.pointers.has_fences,
        module.sources,
    )


def _copies(variable: Variable, groups: int, group_size: int) -> int:
    return groups if variable.storage == "Workgroup" else groups * group_size


def dispatch(
    kernel: Kernel,
    bindings: Mapping[tuple[int, int], Range],
    groups: Triple,
    push_constants: bytes = b"",
    subgroup_size: int = SUBGROUP_SIZE,
    step_limit: int = STEP_LIMIT,
) -> None:
    """Run a kernel on ranges of memory, which are keyed by descriptor set and binding."""
    if subgroup_size not in (1, 2, 4, 8, 16, 32, 64, 128):
        raise ValueError(
            f"the subgroup size is {subgroup_size!r}, and must be a power of two up to 128"
        )
    if min(groups) < 0 or prod(groups) * prod(kernel.local_size) > MAX_INVOCATIONS:
        raise ValueError(f"{groups} workgroups must make from 0 to {MAX_INVOCATIONS} invocations")
    quote = partial(_quote, kernel.sources)
    launch = Launch(groups, kernel.local_size, subgroup_size, step_limit, kernel.has_fences, quote)
    sharing = _bind(kernel, bindings, push_constants)
    written = [allocation for allocation, ranges in sharing.items() if _writer(ranges)]
    before = deepcopy(written) if kernel.has_fences else []
    traced = {variable for variable in kernel.variables if LOCAL_ATOMIC in variable.accesses}
    while True:
        try:
            return _run(kernel, launch, sharing, traced)
        except Doubt as doubt:
            traced.add(doubt.variable)
        for allocation, saved in zip(written, deepcopy(before), strict=True):
            allocation.data[:], allocation.undefined = saved.data, saved.undefined


@np.errstate(all="ignore")
def _run(kernel: Kernel, launch: Launch, sharing: _Sharing, traced: set[Variable]) -> None:
    """Run every workgroup. The variables in `traced` get a `History` in place of a `Watch`."""
    buffers: dict[Variable, Memory] = {}
    for ranges in sharing.values():
        buffers |= _memories(ranges, kernel.barrier_scopes, traced)
    total = prod(launch.groups)
    # A lane's knowledge in a `History` can take tens of kilobytes.
    groups = -(-kernel.groups_per_run // 8) if traced else kernel.groups_per_run
    for first in range(0, total, groups):
        run = RunWithMemory(launch, first, min(groups, total - first))
        for variable in kernel.variables:
            memory = buffers.get(variable) or _allocate(kernel, variable, run, traced)
            run.memories.append(memory)
            if memory.watch:
                memory.watch.begin(run)
        try:
            kernel.step(list(kernel.registers), run)
        except Fault as fault:
            assert fault.instruction
            invocation = launch.name(first * run.group_size + fault.lane)
            message = f"{fault.text}\n  in {invocation}\n  at {launch.quote(fault.instruction)}"
            raise fault.kind(message) from None


def _quote(sources: Mapping[str, str], instruction: Instruction) -> str:
    if instruction.line is None:
        return str(instruction)
    file, number = instruction.line
    text = _source_lines(sources.get(file, "")).get(number, "").strip()
    return f"{instruction}\n    {file}:{number}{': ' * bool(text)}{text[:200]}"


@lru_cache(maxsize=8)
def _source_lines(source: str) -> dict[int, str]:
    """Number a source's lines as its compiler did, which `#line` directives steer."""
    lines, number = {}, 1
    for line in source.split("\n"):
        match line.split():
            case "#line", digits, *_ if digits.isdecimal() and len(digits) < 10:
                number = int(digits)
            case _:
                lines[number], number = line, number + 1
    return lines


def _bind(
    kernel: Kernel, bindings: Mapping[tuple[int, int], Range], push_constants: bytes
) -> _Sharing:
    sharing: _Sharing = {}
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
        sharing.setdefault(range_.allocation, {})[variable] = range_
    for allocation, ranges in sharing.items():
        if writer := _writer(ranges):
            allocation.own()
            if not allocation.data.flags.writeable:
                raise ValueError(f"the module writes to {writer.name}, whose array is read-only")
    return sharing


def _writer(variables: Iterable[Variable]) -> Variable | None:
    return next((each for each in variables if each.accesses.keys() & WRITES), None)


def _allocate(kernel: Kernel, variable: Variable, run: Run, traced: set[Variable]) -> Memory:
    size = variable.size * _copies(variable, run.groups, run.group_size)
    range_ = Range(Allocation.fresh(size), 0, size)
    if variable.storage != "Workgroup":
        return Memory(variable, *range_)
    return _memories({variable: range_}, kernel.barrier_scopes - {WORKGROUP}, traced)[variable]


def _memories(
    ranges: Mapping[Variable, Range], scopes: frozenset[int], traced: set[Variable]
) -> dict[Variable, Memory]:
    """Open the variables of one allocation, and watch it for races if any of them is written."""
    if not _writer(ranges):
        return {variable: Memory(variable, *range_) for variable, range_ in ranges.items()}
    rivals: dict[str, list[Instruction]] = {}
    cell = 8
    for variable, (allocation, start, _) in ranges.items():
        cell, size = gcd(cell, variable.narrowest, start), allocation.data.size
        for kind, users in variable.accesses.items():
            rivals[kind] = rivals.get(kind, []) + users
    watch = Watch(cell, size, scopes) if traced.isdisjoint(ranges) else History(cell)
    return {v: Memory(v, *range_, watch, rivals) for v, range_ in ranges.items()}
