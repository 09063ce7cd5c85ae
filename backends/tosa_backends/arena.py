"""Lays a program's buffers side by side in one allocation, the *arena*, for WebGPU and Vulkan.

One upload and one read-back cost far less than one of each per buffer. The arena also fills
undefined memory with a known byte, the *poison*, so that it can report outputs that no dispatch
wrote; the module `poison` explains how. The executors in `wgsl` and `vulkan` make an `Arena` for
each `Program` that they run.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from tosa_backends.limits import Limits
from tosa_backends.poison import POISONS, describe_unwritten, holds_poison
from tosa_backends.program import Binding, Dispatch, Program
from tosa_harness import Mismatch, Unsupported
from tosa_harness.toolkit.graphs import Tensor

WORD = 4
"""The bytes in a 32-bit word. WebGPU binds and copies buffers only in whole words."""
ALIGNMENT = 256
"""Each buffer starts at a multiple of this, the strictest alignment that a device may ask for."""

KEPT_MEMORY = 1 << 22
"""The bytes in the one allocation that a device keeps, and reuses for every arena that fits."""


@dataclass(frozen=True)
class Arena:
    """Where each buffer of a program lies.

    The outputs come first, so that one range reads them all back.
    """

    program: Program
    limits: Limits
    offsets: Mapping[str, int]
    size: int
    output_size: int

    @classmethod
    def of(cls, program: Program, limits: Limits) -> "Arena":
        """Lay out a program's buffers, or raise `Unsupported` if they do not fit on the device."""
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
        """Return a binding's offset in the arena and its size, padded to whole words.

        `kind` is `uniform`, or anything else for a storage buffer. It selects the limits to check.
        """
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
        """Run the program, and return the bytes of its outputs, all of which it must have written.

        `execute` takes the arena's starting bytes, and returns its first `output_size` bytes
        afterwards. It is called again, with a second poison, if an output still holds the first.
        """
        memory = execute(self._image(POISONS[0]))
        if suspects := self._find_poison(memory, POISONS[0]):
            again = self._find_poison(execute(self._image(POISONS[1])), POISONS[1])
            for name in filter(again.__contains__, suspects):
                # An element may equal one poison by chance. One that equals each in turn was never
                # written.
                unwritten = suspects[name] & again[name]
                # An output that was not touched at all is a failure to run. One with gaps is a
                # wrong result, which is what `Mismatch` tells the harness.
                if unwritten.all():
                    raise RuntimeError(f"no dispatch wrote to the output {name!r}")
                if unwritten.any():
                    element_size = self.program.buffers[name].element_size
                    raise Mismatch(describe_unwritten(name, unwritten.repeat(element_size)))
        return {name: self._slice(memory, name) for name in self.program.outputs}

    def _find_poison(self, memory: Tensor, poison: int) -> dict[str, Tensor]:
        """Return a mask of the poisoned elements, for each output that has any."""
        masks = {}
        for name in self.program.outputs:
            buffer = self.program.buffers[name]
            # A buffer with starting contents was never poisoned.
            if buffer.contents is None:
                mask = holds_poison(self._slice(memory, name), buffer.element_size, poison)
                if mask.any():
                    masks[name] = mask
        return masks

    def _image(self, poison: int) -> Tensor:
        """Return the bytes with which the arena starts."""
        memory = np.full(self.size, poison, np.uint8)
        for name, buffer in self.program.buffers.items():
            if buffer.contents is not None:
                self._slice(memory, name)[:] = buffer.contents.reshape(-1).view(np.uint8)
        return memory

    def _slice(self, memory: Tensor, name: str) -> Tensor:
        return memory[self.offsets[name] :][: self.program.buffers[name].size]


def round_up(size: int, unit: int) -> int:
    """Round up to a multiple of `unit`.

    Zero becomes `unit` too, since devices refuse empty buffers.
    """
    return max(-(-size // unit), 1) * unit


def bindings_for(dispatch: Dispatch, numbers: Iterable[int]) -> list[Binding]:
    """Return the dispatch's bindings with the numbers that its shader declares."""
    try:
        return [dispatch.bindings[number] for number in numbers]
    except KeyError as error:
        raise ValueError(
            f"the shader uses binding {error}, and the dispatch has {sorted(dispatch.bindings)}"
        ) from None
