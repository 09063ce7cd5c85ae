"""Reads and writes the memory of an IREE device, and poisons the memory that it will hand out next.

IREE's Vulkan driver cuts results and temporaries from one large allocation, its *slab*, and reuses
them without clearing them. An element that a shader fails to write would show an earlier case's
value, which may be the right one. So before each run the slab's free end is filled with a known
pattern, the *poison*. Gaps between live buffers would be handed out first, so they are kept full.
"""

import os
from typing import Any

import numpy as np

from tosa_harness.toolkit.graphs import Tensor

BLOCK = 256
"""The slab is cut in multiples of this."""

_SLAB = 64 << 20
_LARGEST_GAP = 1 << 20


class Memory:
    """The memory of one HAL device. `iree` is the module `iree.runtime`."""

    def __init__(self, iree: Any, device: Any) -> None:
        self.iree, self.device = iree, device
        self.gap_fillers: list[Any] = []
        self._spare = [self.allocate(BLOCK), self.allocate(BLOCK)]

    def __del__(self) -> None:
        """Releasing a queue's buffer after its device crashes the runtime."""
        self.gap_fillers, self._spare = [], []

    def write(self, data: Tensor) -> tuple[Any, Any]:
        """Return a device buffer with these bytes, and the host buffer they came through.

        The caller must keep the host buffer until the run is over. Releasing it before the results
        are allocated would leave a gap with no poison in it.
        """
        host = self._host_buffer(data.size)
        _mapped(host)[:] = data
        buffer = self.device.allocator.allocate_buffer(
            memory_type=int(self.iree.MemoryType.DEVICE_LOCAL),
            allowed_usage=int(self.iree.BufferUsage.DEFAULT),
            allocation_size=data.size,
        )
        self._run_on_queue(self.device.queue_copy, host, buffer)
        return buffer, host

    def read(self, buffer: Any) -> Tensor:
        """Copy through a host buffer, since the device's own cannot be mapped."""
        host = self._host_buffer(buffer.byte_length())
        self._run_on_queue(self.device.queue_copy, buffer, host)
        return _mapped(host).copy()

    def poison(self, size: int, word: bytes) -> None:
        """Fill the start of the slab's free end, which serves the next buffers if no gap can."""
        self._finish_releases()
        buffer = self.allocate(min(size, _SLAB))
        self._fill(buffer, word)
        self.release(buffer)

    def fill_gaps(self) -> None:
        """Allocate blocks until one comes from the slab's free end: then no gap is left."""
        self.poison(_LARGEST_GAP, mark := os.urandom(4))
        for _ in range(_LARGEST_GAP // BLOCK):
            block = self.allocate(BLOCK)
            if self.read(block).tobytes().startswith(mark):
                return self.release(block)
            self.gap_fillers.append(block)

    def allocate(self, size: int) -> Any:
        return self._run_on_queue(self.device.queue_alloca, size)

    def release(self, buffer: Any) -> None:
        self._run_on_queue(self.device.queue_dealloca, buffer)

    def _host_buffer(self, size: int) -> Any:
        kind, usage = self.iree.MemoryType, self.iree.BufferUsage
        return self.device.allocator.allocate_buffer(
            memory_type=int(kind.HOST_LOCAL | kind.DEVICE_VISIBLE),
            allowed_usage=int(usage.TRANSFER | usage.MAPPING_SCOPED),
            allocation_size=size,
        )

    def _finish_releases(self) -> None:
        """Give both queues more to do, as a queue releases buffers only after it signals."""
        self._run_on_queue(self.device.queue_copy, *self._spare)
        self._fill(self._spare[0], bytes(4))

    def _fill(self, buffer: Any, word: bytes) -> None:
        commands = self.iree.HalCommandBuffer(self.device)
        commands.fill(buffer, word, end=True)
        self._run_on_queue(self.device.queue_execute, commands)

    def _run_on_queue(self, operation: Any, *arguments: Any) -> Any:
        """Submit one queue operation, and wait for it."""
        semaphore = self.device.create_semaphore(0)
        result = operation(*arguments, [(semaphore, 0)], [(semaphore, 1)])
        self.iree.HalFence.create_at(semaphore, 1).wait()
        return result


def _mapped(host: Any) -> Tensor:
    return host.map().asarray([host.byte_length()], np.dtype(np.uint8))
