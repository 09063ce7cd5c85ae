"""A HAL device's memory: reading it, and poisoning what its queue hands out next.

IREE's Vulkan driver cuts results and temporaries from a slab, and reuses them as they are. An
element that a shader fails to write would show an earlier case's value, which may be the right one.
"""

import os
from typing import Any

import numpy as np

from tosa_harness.tosa.types import Tensor

BLOCK = 256
"""The slab is cut in multiples of this."""

_SLAB = 64 << 20
_LARGEST_GAP = 1 << 20


class Memory:
    def __init__(self, iree: Any, device: Any) -> None:
        self.iree, self.device = iree, device
        self.plugs: list[Any] = []
        self._spare = [self.take(BLOCK), self.take(BLOCK)]

    def __del__(self) -> None:
        """Releasing a queue's buffer after its device crashes the runtime."""
        self.plugs, self._spare = [], []

    def write(self, data: Tensor) -> tuple[Any, Any]:
        """Return a device buffer of these bytes, and the host buffer that they came through.

        Releasing the second before a run's results are cut would leave a gap with no poison.
        """
        host = self._on_host(data.size)
        _mapped(host)[:] = data
        buffer = self.device.allocator.allocate_buffer(
            memory_type=int(self.iree.MemoryType.DEVICE_LOCAL),
            allowed_usage=int(self.iree.BufferUsage.DEFAULT),
            allocation_size=data.size,
        )
        self._queue(self.device.queue_copy, host, buffer)
        return buffer, host

    def read(self, buffer: Any) -> Tensor:
        """Copy through a host buffer, since the device's own cannot be mapped."""
        host = self._on_host(buffer.byte_length())
        self._queue(self.device.queue_copy, buffer, host)
        return _mapped(host).copy()

    def poison(self, size: int, word: bytes) -> None:
        """Fill the start of the slab's free end, which serves the next buffers if no gap can."""
        self._settle()
        buffer = self.take(min(size, _SLAB))
        self._fill(buffer, word)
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

    def _on_host(self, size: int) -> Any:
        kind, usage = self.iree.MemoryType, self.iree.BufferUsage
        return self.device.allocator.allocate_buffer(
            memory_type=int(kind.HOST_LOCAL | kind.DEVICE_VISIBLE),
            allowed_usage=int(usage.TRANSFER | usage.MAPPING_SCOPED),
            allocation_size=size,
        )

    def _settle(self) -> None:
        """A queue lets go of buffers only after it signals, so give both queues more to do."""
        self._queue(self.device.queue_copy, *self._spare)
        self._fill(self._spare[0], bytes(4))

    def _fill(self, buffer: Any, word: bytes) -> None:
        commands = self.iree.HalCommandBuffer(self.device)
        commands.fill(buffer, word, end=True)
        self._queue(self.device.queue_execute, commands)

    def _queue(self, operation: Any, *arguments: Any) -> Any:
        semaphore = self.device.create_semaphore(0)
        result = operation(*arguments, [(semaphore, 0)], [(semaphore, 1)])
        self.iree.HalFence.create_at(semaphore, 1).wait()
        return result


def _mapped(host: Any) -> Tensor:
    return host.map().asarray([host.byte_length()], np.dtype(np.uint8))
