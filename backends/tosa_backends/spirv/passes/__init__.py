"""Passes from SPIR-V to SPIR-V that remove what WGSL lacks.

WGSL has no 64-bit integers, no 8- or 16-bit types, and no *extended* arithmetic: the instructions,
such as OpIAddCarry, that also return a carry or a high half. `PASSES` lists the passes, and the
functions here run them on a binary. Start with `rewrite`, whose `Rewriter` every pass extends, and
`words`, which lets a pass write integer code as Python expressions. `extended` is the simplest
whole pass. `wide` and `narrow` share the outline in `emulation`, which prepares a module with
`scalarize` and `flatten`; `pairs` and `half` hold their arithmetic. This package imports from the
enclosing `tosa_backends.spirv`, but not from its `interpreter`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from types import MappingProxyType

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.module import Instruction, Module
from tosa_backends.spirv.passes.extended import expand_extended, is_extended
from tosa_backends.spirv.passes.narrow import NarrowTypes
from tosa_backends.spirv.passes.rewrite import Selector, instructions
from tosa_backends.spirv.passes.wide import WideIntegers
from tosa_backends.spirv.reader import read
from tosa_backends.spirv.specialization import Specialization
from tosa_backends.spirv.text import disassemble
from tosa_backends.spirv.verifier import verify
from tosa_backends.spirv.writer import write
from tosa_harness import Unsupported


@dataclass(frozen=True)
class Pass:
    """A function from module to module, which returns its argument if there is nothing to do."""

    removes: str
    """What the pass removes, in words, for messages."""
    selects: Selector
    """Says whether an instruction is one that the pass must rewrite."""
    rewrite: Callable[[Module], Module]

    def targets(self, module: Module) -> Iterator[Instruction]:
        """Yield the instructions of a module that this pass must rewrite."""
        return filter(self.selects, instructions(module))

    def __call__(self, module: Module) -> Module:
        return self.rewrite(module) if any(self.targets(module)) else module


PASSES = {
    "emulate-wide-integers": Pass("64-bit integers", WideIntegers.selects, WideIntegers.apply),
    "emulate-narrow-types": Pass("8- or 16-bit types", NarrowTypes.selects, NarrowTypes.apply),
    "expand-extended-arithmetic": Pass("extended arithmetic", is_extended, expand_extended),
}
"""The passes by name, in their default order.

The order matters, because emulating wide integers emits extended arithmetic.
"""
SHIPPED_PASSES = MappingProxyType(dict(PASSES))
"""`PASSES` before any code outside this package has changed it."""


def check_names(names: Iterable[str]) -> tuple[str, ...]:
    """Return a list of passes' names as a tuple, or raise `ValueError` for an unknown one.

    The list may also be one string, with commas between the names.
    """
    chosen = tuple(names.replace(",", " ").split() if isinstance(names, str) else names)
    for name in chosen:
        if name not in PASSES:
            raise ValueError(f"no pass is named {name!r}: use {', '.join(PASSES)}")
    return chosen


def each_stage(
    binary: bytes, names: Iterable[str], specialization: Specialization | None = None
) -> Iterator[tuple[str, Module]]:
    """Yield the module as it is read, under `spirv`, and then after each pass, under its name."""
    names = check_names(names)
    module = read(binary, specialization)
    verify(module)
    yield "spirv", module
    for name in names:
        module = PASSES[name](module)
        yield name, module


def run_passes(
    binary: bytes, names: Iterable[str], specialization: Specialization | None = None
) -> bytes:
    """Return the binary after the named passes, or the very same binary if nothing is to change.

    A binary that has changed has no specialization constants: each has become its value.
    """
    # A pass with nothing to do returns its argument, so identity shows that none did anything.
    modules = [module for _, module in each_stage(binary, names, specialization)]
    return binary if modules[-1] is modules[0] and not specialization else write(modules[-1])


def stages(
    binary: bytes, names: Iterable[str], specialization: Specialization | None = None
) -> dict[str, str]:
    """Return the disassembly under `spirv` and after each pass, until one refuses the module."""
    texts = {"spirv": disassemble(binary)}
    with suppress(Unsupported, InvalidModule):
        for name, module in islice(each_stage(binary, names, specialization), 1, None):
            texts[name] = disassemble(write(module))
    return texts
