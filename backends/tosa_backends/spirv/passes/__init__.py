"""Passes from SPIR-V to SPIR-V, which remove what WGSL lacks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.module import Instruction, Module
from tosa_backends.spirv.passes.extended import expand_extended, is_extended
from tosa_backends.spirv.passes.narrow import NarrowTypes
from tosa_backends.spirv.passes.rewrite import Selector, instructions
from tosa_backends.spirv.passes.wide import WideIntegers
from tosa_backends.spirv.reader import read
from tosa_backends.spirv.text import disassemble
from tosa_backends.spirv.verifier import verify
from tosa_backends.spirv.writer import write
from tosa_harness import Unsupported


@dataclass(frozen=True)
class Pass:
    removes: str
    selects: Selector
    rewrite: Callable[[Module], Module]

    def targets(self, module: Module) -> Iterator[Instruction]:
        return filter(self.selects, instructions(module))

    def __call__(self, module: Module) -> Module:
        return self.rewrite(module) if any(self.targets(module)) else module


PASSES = {
    "emulate-wide-integers": Pass("64-bit integers", WideIntegers.selects, WideIntegers.apply),
    "emulate-narrow-types": Pass("8- or 16-bit types", NarrowTypes.selects, NarrowTypes.apply),
    "expand-extended-arithmetic": Pass("extended arithmetic", is_extended, expand_extended),
}
"""In the order that works: the first emits what the last removes."""


def check_names(names: Iterable[str]) -> tuple[str, ...]:
    """Return a list of passes as a tuple. It may also be one string, with commas between them."""
    chosen = tuple(names.replace(",", " ").split() if isinstance(names, str) else names)
    for name in chosen:
        if name not in PASSES:
            raise ValueError(f"no pass is named {name!r}: use {', '.join(PASSES)}")
    return chosen


def each_stage(binary: bytes, names: Iterable[str]) -> Iterator[tuple[str, Module]]:
    """Yield a module as it is read, under `spirv`, and then after each pass."""
    names = check_names(names)
    module = read(binary)
    verify(module)
    yield "spirv", module
    for name in names:
        module = PASSES[name](module)
        yield name, module


def run_passes(binary: bytes, names: Iterable[str]) -> bytes:
    (_, first), *later = each_stage(binary, names)
    return write(later[-1][1]) if later and later[-1][1] is not first else binary


def stages(binary: bytes, names: Iterable[str]) -> dict[str, str]:
    """Return the disassembly under `spirv` and after each pass, until one refuses the module."""
    texts = {"spirv": disassemble(binary)}
    with suppress(Unsupported, InvalidModule):
        for name, module in islice(each_stage(binary, names), 1, None):
            texts[name] = disassemble(write(module))
    return texts
