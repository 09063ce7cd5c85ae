"""Reads and writes the memory of an IREE device, and poisons the memory that it will hand out next.

IREE's Vulkan driver cuts results and temporaries from one large allocation, its *slab*, and reuses
them without clearing them. An element that a shader fails to write would show an earlier case's
value, which may be the right one. So before each run the slab's free end is filled with a known
pattern, the *poison*. The driver would hand out gaps between live buffers first, and those hold no
poison, so `fill_gaps` occupies them with dummy buffers.

A wait for the device can take milliseconds, however little it has to do. On lavapipe the runtime's
threads spin, and the one that a wait needs must first get its turn on a core. So jobs that do not
depend on each other are submitted together, and share one wait.
"""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tosa_harness.toolkit.graphs import Tensor

BLOCK = 256
"""The driver allocates from the slab in multiples of this many bytes."""

_SLAB = 64 << 20
_LARGEST_GAP = 1 << 20
"""The most bytes of gaps that `fill_gaps` will fill."""

_Job = Callable[..., Any]
"""A queue operation that lacks only its last two arguments: what to wait for and what to signal."""


class Memory:
    """The memory of one device of IREE's hardware abstraction layer (HAL), as `runtime` uses it.

    `iree` is the module `iree.runtime`.
    """

    def __init__(self, iree: Any, device: Any) -> None:
        self.iree, self.device = iree, device
        self.gap_fillers: list[Any] = []
        """The dummy buffers that occupy gaps. `runtime` drops them when it unloads its modules."""
        self._spare = [self.allocate(BLOCK) for _ in range(3)]
        """Small buffers for the dummy jobs of `_releasing_jobs`."""
        self._probe = self._host_buffer(BLOCK)
        """Where `fill_gaps` reads a block. A new buffer each time would overwrite its mark."""

    def __del__(self) -> None:
        """Drop our buffers first: the runtime crashes if one is released after its device."""
        self.gap_fillers, self._spare, self._probe = [], [], None

    def write(self, tensors: Sequence[Tensor]) -> list[tuple[Any, Any]]:
        """For each array of bytes, return a device buffer and the host buffer they came through.

        The caller must keep the host buffers until the run is over. Releasing one before the
        results are allocated would leave a gap with no poison in it.
        """
        written = []
        for data in tensors:
            host = self._host_buffer(data.size)
            _mapped(host)[:] = data
            buffer = self.device.allocator.allocate_buffer(
                memory_type=int(self.iree.MemoryType.DEVICE_LOCAL),
                allowed_usage=int(self.iree.BufferUsage.DEFAULT),
                allocation_size=data.size,
            )
            written.append((buffer, host))
        self._run_together([self._copy(host, buffer) for buffer, host in written])
        return written

    def read(self, buffers: Sequence[Any]) -> list[Tensor]:
        """Return each buffer's bytes, and have the queues let go of all buffers of earlier work.

        The bytes go through host buffers, as the device's cannot be mapped.
        """
        hosts = [self._host_buffer(buffer.byte_length()) for buffer in buffers]
        self._run_together([*map(self._copy, buffers, hosts), *self._releasing_jobs()])
        return [_mapped(host).copy() for host in hosts]

    def poison(self, size: int, word: bytes) -> None:
        """Fill `size` bytes at the slab's free end with a repeated word, and leave them free.

        The next buffers are allocated there, unless they fit in a gap. Any earlier work must have
        ended with `read` or `fill_gaps`, or its buffers could become gaps later.
        """
        buffer = self.allocate(min(size, _SLAB))
        # The second job makes the queue let go of the buffer. See `_releasing_jobs`.
        self._run_together([self._fill(buffer, word), self._fill(self._spare[0], word)])

    def fill_gaps(self) -> None:
        """Allocate blocks until one comes from the slab's free end: then no gap is left.

        The free end is first filled with a random mark, by which a block from there is recognised.
        """
        self._run_together(self._releasing_jobs())
        self.poison(_LARGEST_GAP, mark := os.urandom(4))
        for _ in range(_LARGEST_GAP // BLOCK):
            block = self.allocate(BLOCK)
            self._run_together([self._copy(block, self._probe), *self._releasing_jobs()])
            if _mapped(self._probe).tobytes().startswith(mark):
                return
            self.gap_fillers.append(block)

    def allocate(self, size: int) -> Any:
        """Return a buffer from the slab, to which it goes back when nothing holds it any more."""
        return self._run_together([partial(self.device.queue_alloca, size)])[0]

    def _host_buffer(self, size: int) -> Any:
        kind, usage = self.iree.MemoryType, self.iree.BufferUsage
        return self.device.allocator.allocate_buffer(
            memory_type=int(kind.HOST_LOCAL | kind.DEVICE_VISIBLE),
            allowed_usage=int(usage.TRANSFER | usage.MAPPING_SCOPED),
            allocation_size=size,
        )

    def _releasing_jobs(self) -> list[_Job]:
        """Return a dummy job for each of the two queues, for commands and for transfers.

        A queue lets go of a job's buffers only after it has signalled that the job is done. Once
        its next job is done too, it is sure to have.
        """
        return [self._fill(self._spare[0], bytes(4)), self._copy(*self._spare[1:])]

    def _copy(self, source: Any, target: Any) -> _Job:
        return partial(self.device.queue_copy, source, target)

    def _fill(self, buffer: Any, word: bytes) -> _Job:
        commands = self.iree.HalCommandBuffer(self.device)
        commands.fill(buffer, word, end=True)
        return partial(self.device.queue_execute, commands)

    def _run_together(self, jobs: Sequence[_Job]) -> list[Any]:
        """Submit jobs in order, wait for them all, and return what each submission returned."""
        semaphores = [self.device.create_semaphore(0) for _ in jobs]
        # A job waits for the value 0, which its semaphore has already, and signals 1.
        results = [job([(s, 0)], [(s, 1)]) for job, s in zip(jobs, semaphores, strict=True)]
        for semaphore in reversed(semaphores):  # the last to be submitted is done last, as a rule
            self.iree.HalFence.create_at(semaphore, 1).wait()
        return results


def _mapped(host: Any) -> Tensor:
    return host.map().asarray([host.byte_length()], np.dtype(np.uint8))
