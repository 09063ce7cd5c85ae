"""Reads and writes the memory of an IREE device, and poisons the memory that it will hand out next.

IREE's Vulkan driver cuts results and temporaries from one large allocation, its *slab*, and reuses
them without clearing them. An element that a shader fails to write would show an earlier case's
value, which may be the right one. So before each run the slab's free end is filled with a known
pattern, the *poison*. The driver would hand out gaps between live buffers first, and those hold no
poison, so `fill_gaps` occupies them with dummy buffers.
"""

import os
from typing import Any

import numpy as np

from tosa_harness.toolkit.graphs import Tensor

BLOCK = 256
"""The driver allocates from the slab in multiples of this many bytes."""

_SLAB = 64 << 20
_LARGEST_GAP = 1 << 20
"""The most bytes of gaps that `fill_gaps` will fill."""


class Memory:
    """The memory of one device of IREE's hardware abstraction layer (HAL), as `runtime` uses it.

    `iree` is the module `iree.runtime`.
    """

    def __init__(self, iree: Any, device: Any) -> None:
        self.iree, self.device = iree, device
        self.gap_fillers: list[Any] = []
        """The dummy buffers that occupy gaps. `runtime` drops them when it unloads its modules."""
        # Two small buffers for the dummy jobs of `_finish_releases`.
        self._spare = [self.allocate(BLOCK), self.allocate(BLOCK)]

    def __del__(self) -> None:
        """Drop our buffers first: the runtime crashes if one is released after its device."""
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
        """Return a buffer's bytes.

        They go through a host buffer, as the device's cannot be mapped.
        """
        host = self._host_buffer(buffer.byte_length())
        self._run_on_queue(self.device.queue_copy, buffer, host)
        return _mapped(host).copy()

    def poison(self, size: int, word: bytes) -> None:
        """Fill `size` bytes at the slab's free end with a repeated word, and leave them free.

        The next buffers are allocated there, unless they fit in a gap.
        """
        self._finish_releases()
        buffer = self.allocate(min(size, _SLAB))
        self._fill(buffer, word)
        self.release(buffer)

    def fill_gaps(self) -> None:
        """Allocate blocks until one comes from the slab's free end: then no gap is left.

        The free end is first filled with a random mark, by which a block from there is recognised.
        """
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
        """Make sure that buffers from earlier work have gone back to the slab.

        A queue releases its buffers only after it has signalled that the work is done. So each of
        the two queues, for transfers and for commands, gets one more small job to wait for.
        """
        self._run_on_queue(self.device.queue_copy, *self._spare)
        self._fill(self._spare[0], bytes(4))

    def _fill(self, buffer: Any, word: bytes) -> None:
        commands = self.iree.HalCommandBuffer(self.device)
        commands.fill(buffer, word, end=True)
        self._run_on_queue(self.device.queue_execute, commands)

    def _run_on_queue(self, operation: Any, *arguments: Any) -> Any:
        """Submit one queue operation, and wait for it."""
        semaphore = self.device.create_semaphore(0)
        # The two lists are what to wait for, which is already so, and what to signal when done.
        result = operation(*arguments, [(semaphore, 0)], [(semaphore, 1)])
        self.iree.HalFence.create_at(semaphore, 1).wait()
        return result


def _mapped(host: Any) -> Tensor:
    return host.map().asarray([host.byte_length()], np.dtype(np.uint8))
