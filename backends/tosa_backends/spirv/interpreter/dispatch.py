"""Compiles a module once, and runs dispatches of it a few workgroups at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from math import gcd, prod
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.interpreter.lowering import lower
from tosa_backends.spirv.interpreter.memory import Allocation, Memory, Variable, Watch
from tosa_backends.spirv.interpreter.races import (
    ATOMIC_WRITE,
    INVOCATION,
    WORKGROUP,
    WRITE,
    Ledger,
)
from tosa_backends.spirv.interpreter.run import Fault, Launch, Run, Triple
from tosa_backends.spirv.interpreter.steps import Step, compile_steps
from tosa_backends.spirv.module import Instruction
from tosa_backends.spirv.reader import read
from tosa_backends.spirv.verifier import verify
from tosa_harness.tosa.errors import Unsupported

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


@dataclass(frozen=True)
class Kernel:
    step: Step
    registers: list[Any]
    variables: list[Variable]
    local_size: Triple
    groups_per_run: int
    barrier_scopes: frozenset[int]
    synchronizes: bool
    sources: Mapping[str, str]


@lru_cache(maxsize=512)
def compile_kernel(
    binary: bytes, entry_point: str | None, specialization: tuple[tuple[int, float], ...] = ()
) -> Kernel:
    module = read(binary, dict(specialization))
    verify(module)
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
        lowering.pointers.has_fences and any(ATOMIC_WRITE in v.accesses for v in variables),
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
    total = prod(groups)
    if min(groups) < 0 or total * prod(kernel.local_size) > MAX_INVOCATIONS:
        raise ValueError(f"{groups} workgroups must make from 0 to {MAX_INVOCATIONS} invocations")
    quote = partial(_quote, kernel.sources)
    launch = Launch(
        groups, kernel.local_size, subgroup_size, step_limit, kernel.synchronizes, quote
    )
    buffers = _bind(kernel, bindings, push_constants)
    with np.errstate(all="ignore"):
        for first in range(0, total, kernel.groups_per_run):
            run = Run(launch, first, min(kernel.groups_per_run, total - first))
            run.memories = [buffers.get(v) or _allocate(kernel, v, run) for v in kernel.variables]
            try:
                kernel.step(list(kernel.registers), run)
            except Fault as fault:
                assert fault.instruction
                invocation = launch.name(first * run.group_size + fault.lane)
                message = f"{fault.text}\n  in {invocation}\n  at {quote(fault.instruction)}"
                raise fault.kind(message) from None
            for memory in buffers.values():
                if memory.watch:
                    memory.watch.acquired = memory.watch.signalled = None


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
) -> dict[Variable, Memory]:
    sharing: dict[Allocation, dict[Variable, Range]] = {}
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
    memories: dict[Variable, Memory] = {}
    for allocation, ranges in sharing.items():
        watch = None
        if writer := next(
            (v for v in ranges if WRITE in v.accesses or ATOMIC_WRITE in v.accesses), None
        ):
            allocation.own()
            if not allocation.data.flags.writeable:
                raise ValueError(f"the module writes to {writer.name}, whose array is read-only")
            watch = _watch(kernel, ranges, kernel.barrier_scopes)
        memories |= {v: Memory(v, *range_, watch) for v, range_ in ranges.items()}
    return memories


def _allocate(kernel: Kernel, variable: Variable, run: Run) -> Memory:
    size = variable.size * _copies(variable, run.groups, run.group_size)
    range_, watch = Range(Allocation.fresh(size), 0, size), None
    if variable.storage == "Workgroup":
        watch = _watch(kernel, {variable: range_}, kernel.barrier_scopes - {WORKGROUP})
    return Memory(variable, *range_, watch)


def _watch(kernel: Kernel, ranges: Mapping[Variable, Range], scopes: frozenset[int]) -> Watch:
    accesses: dict[str, list[Instruction]] = {}
    cell = 8
    for variable, (allocation, start, _) in ranges.items():
        cell, size = gcd(cell, variable.narrowest, start), allocation.data.size
        for kind, users in variable.accesses.items():
            accesses[kind] = accesses.get(kind, []) + users
    return Watch(
        [Ledger(size // cell, scope) for scope in (INVOCATION, *sorted(scopes))], cell, accesses
    )
