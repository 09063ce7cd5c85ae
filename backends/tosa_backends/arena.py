"""A program's buffers side by side in one allocation, which is how real devices run them.

One upload and one read-back cost far less than one of each per buffer.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from tosa_backends.program import Binding, Dispatch, Program
from tosa_backends.spirv.layout import packed_size
from tosa_backends.spirv.module import Module, pointee, result_of
from tosa_harness import Unsupported
from tosa_harness.tosa.types import Tensor

WORD = 4
ALIGNMENT = 256
"""The most that Vulkan or WebGPU may ask of a binding's offset."""

KEPT_MEMORY = 1 << 22
"""One allocation of this size serves every small program. A larger program gets its own."""

POISONS = (0x7B, 0xD6)
"""Bytes that fill undefined memory. Repeated, each is a large finite number in every float type."""


@dataclass(frozen=True)
class BindingLimits:
    """For one kind of buffer. Real GPUs allow far less for uniform buffers than for storage."""

    count: int
    size: int
    alignment: int


@dataclass(frozen=True)
class Limits:
    """What a device can take. Sizes are in bytes."""

    memory: int
    storage: BindingLimits
    uniform: BindingLimits
    groups: tuple[int, int, int]
    workgroup_size: tuple[int, int, int]
    invocations: int
    workgroup_memory: int

    def of_kind(self, kind: str) -> BindingLimits:
        return self.uniform if kind == "uniform" else self.storage

    def check_bindings(self, kinds: Mapping[int, str]) -> None:
        uniform = list(kinds.values()).count("uniform")
        for kind, count in (("uniform", uniform), ("storage", len(kinds) - uniform)):
            if count > (most := self.of_kind(kind).count):
                raise Unsupported(f"{count} {kind} bindings exceed the device's {most}")

    def check_module(self, module: Module, entry_point: str) -> None:
        """Drivers need not check this, and lavapipe does not."""
        shape = module.entry_point(entry_point).local_size
        if math.prod(shape) > self.invocations or _exceeds(shape, self.workgroup_size):
            raise Unsupported(
                f"the workgroup size {shape} exceeds the device's {self.workgroup_size}, "
                f"or its {self.invocations} invocations in all"
            )
        variables = (
            result_of(each) for each in module.variables if each.operands[0] == "Workgroup"
        )
        size = sum(packed_size(pointee(variable)) for variable in variables)
        if size > self.workgroup_memory:
            raise Unsupported(
                f"{size} bytes of workgroup memory exceed the device's {self.workgroup_memory}"
            )

    def check_groups(self, dispatch: Dispatch) -> None:
        if _exceeds(dispatch.groups, self.groups):
            raise Unsupported(f"{dispatch.groups} workgroups exceed the device's {self.groups}")


def _exceeds(counts: Iterable[int], limits: Iterable[int]) -> bool:
    return any(count > most for count, most in zip(counts, limits, strict=True))


@dataclass(frozen=True)
class Arena:
    """Where each buffer lies. The outputs come first, so that one range reads them all back."""

    program: Program
    limits: Limits
    offsets: Mapping[str, int]
    size: int
    output_size: int

    @classmethod
    def of(cls, program: Program, limits: Limits) -> "Arena":
        offsets = {}
        end = output_size = 0
        for name in dict.fromkeys([*program.outputs, *program.buffers]):
            offsets[name] = end
            end += round_up(program.buffers[name].size, ALIGNMENT)
            if name in program.outputs:
                output_size = end
        if end > limits.memory:
            raise Unsupported(f"buffers of {end} bytes in all exceed the device's {limits.memory}")
        return cls(program, limits, offsets, max(end, ALIGNMENT), max(output_size, ALIGNMENT))

    def locate(self, binding: Binding, kind: str) -> tuple[int, int]:
        """Return a binding's offset in the arena and its size, padded to whole words."""
        whole = self.program.buffers[binding.buffer].size
        size = whole - binding.offset if binding.size is None else binding.size
        if min(size, binding.offset) < 0 or binding.offset + size > round_up(whole, WORD):
            raise ValueError(f"{binding} reaches outside its buffer of {whole} bytes")
        limits = self.limits.of_kind(kind)
        if size > limits.size:
            raise Unsupported(f"a binding of {size} bytes exceeds the device's {limits.size}")
        if binding.offset % limits.alignment:
            raise Unsupported(
                f"a binding starts at byte {binding.offset}, and the device needs a multiple "
                f"of {limits.alignment}"
            )
        return self.offsets[binding.buffer] + binding.offset, round_up(size, WORD)

    def run(self, execute: Callable[[Tensor], Tensor]) -> dict[str, Tensor]:
        """Return the outputs. `execute` takes the arena's bytes, and gives back the first ones.

        An output that is all poison may be the right answer, so it is tried with another poison.
        """
        buffers = self.program.buffers
        unwritten = [
            name
            for name in self.program.outputs
            if buffers[name].contents is None and buffers[name].size
        ]
        for poison in POISONS:
            memory = execute(self._image(poison))
            outputs = {name: self._slice(memory, name) for name in self.program.outputs}
            unwritten = [
                name
                for name in unwritten
                if outputs[name][0] == poison and (outputs[name] == poison).all()
            ]
            if not unwritten:
                return outputs
        raise RuntimeError(f"no dispatch wrote to the output {unwritten[0]!r}")

    def _image(self, poison: int) -> Tensor:
        memory = np.full(self.size, poison, np.uint8)
        for name, buffer in self.program.buffers.items():
            if buffer.contents is not None:
                self._slice(memory, name)[:] = buffer.contents.reshape(-1).view(np.uint8)
        return memory

    def _slice(self, memory: Tensor, name: str) -> Tensor:
        return memory[self.offsets[name] :][: self.program.buffers[name].size]


def round_up(size: int, unit: int) -> int:
    """Round up to at least one unit, since devices refuse what is empty."""
    return max(-(-size // unit), 1) * unit


def bindings_for(dispatch: Dispatch, numbers: Iterable[int]) -> list[Binding]:
    """Return the dispatch's bindings with the numbers that its shader declares."""
    try:
        return [dispatch.bindings[number] for number in numbers]
    except KeyError as error:
        raise ValueError(
            f"the shader uses binding {error}, and the dispatch has {sorted(dispatch.bindings)}"
        ) from None
