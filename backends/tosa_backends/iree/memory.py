"""A HAL device's memory: reading it, and poisoning what its queue hands out next.

IREE's Vulkan driver cuts results and temporaries from a slab, and reuses them as they are. An
element that a shader fails to write would show an earlier case's value, which may be the right one.
"""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tosa_harness.tosa.types import Tensor

BLOCK = 256
"""The slab is cut in multiples of this."""

_SLAB = 64 << 20
_LARGEST_GAP = 1 << 20


@dataclass(frozen=True)
class Memory:
    iree: Any
    device: Any
    plugs: list[Any] = field(default_factory=list)

    def __del__(self) -> None:
        """Releasing a queue's buffer after its device crashes the runtime."""
        self.plugs.clear()

    def read(self, buffer: Any) -> Tensor:
        """Copy through a host buffer, since the device's own cannot be mapped."""
        iree, size = self.iree, buffer.byte_length()
        host = self.device.allocator.allocate_buffer(
            memory_type=int(iree.MemoryType.HOST_LOCAL | iree.MemoryType.DEVICE_VISIBLE),
            allowed_usage=int(iree.BufferUsage.TRANSFER_TARGET | iree.BufferUsage.MAPPING_SCOPED),
            allocation_size=size,
        )
        self._queue(self.device.queue_copy, buffer, host)
        return np.array(host.map().asarray([size], np.dtype(np.uint8)))

    def poison(self, size: int, word: bytes) -> None:
        """Fill the start of the slab's free end, which serves the next buffers if no gap can."""
        size = min(size, _SLAB)
        buffer = self.take(size)
        commands = self.iree.HalCommandBuffer(self.device)
        commands.fill(buffer, word, 0, size, end=True)
        self._queue(self.device.queue_execute, commands)
        self.give_back(buffer)

    def plug_gaps(self) -> None:
        """Take up the gaps between the buffers in use."""
        self.poison(_LARGEST_GAP, mark := os.urandom(4))
        for _ in range(_LARGEST_GAP // BLOCK):
            block = self.take(BLOCK)
            if self.read(block).tobytes().startswith(mark):
                return self.give_back(block)
            self.plugs.append(block)

    def take(self, size: int) -> Any:
        return self._queue(self.device.queue_alloca, size)

    def give_back(self, buffer: Any) -> None:
        self._queue(self.device.queue_dealloca, buffer)

    def _queue(self, operation: Any, *arguments: Any) -> Any:
        semaphore = self.device.create_semaphore(0)
        result = operation(*arguments, [(semaphore, 0)], [(semaphore, 1)])
        self.iree.HalFence.create_at(semaphore, 1).wait()
        return result
