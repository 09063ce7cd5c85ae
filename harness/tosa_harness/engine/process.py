"""Settings that speed up a process of the harness's own: the command line's, or a worker's.

They change the whole process, so the pytest plug-in does not apply them to pytest's.
"""

import ctypes
import gc
import os
import platform
import sys
from contextlib import suppress


def tune_process() -> None:
    """Apply the settings that suit every process of ours. Call this before importing numpy."""
    # OpenBLAS's idle threads spin, which takes time from the other workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for pydantic's plug-ins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # Parsers and compilers make many long-lived objects and few cycles.
    gc.set_threshold(20_000)
    _schedule_as_batch_work()


def count_cores() -> int:
    """Return how many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _schedule_as_batch_work() -> None:
    """Tell Linux that a thread which wakes up should not interrupt the one that woke it.

    A worker wakes its parent for each result, and a driver's threads wake each other for each
    dispatch. When every core is busy, each of those is otherwise two context switches, and wgpu's
    polling thread spins for a whole time slice, waiting for the thread that it has interrupted.
    The priority stays as it is.
    """
    if sys.platform == "linux":
        with suppress(OSError):  # a sandbox may forbid it
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def fit_lavapipe_threads(cores: int) -> None:
    """Hold the software Vulkan driver to some cores, unless the user has set its threads.

    With none of its own, it runs kernels on the thread that takes them from the queue.
    """
    os.environ.setdefault("LP_NUM_THREADS", str(cores if cores > 1 else 0))


def keep_freed_memory() -> None:
    """Make glibc reuse the memory of large arrays.

    By default it returns their pages to the system, and faulting them in again can take half of a
    worker's time. Only worker processes call this, as they are the ones that hold the arrays.
    """
    if platform.libc_ver()[0] == "glibc":
        m_trim_threshold, m_mmap_max = -1, -4  # from <malloc.h>
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(m_trim_threshold, 1 << 29)
        mallopt(m_mmap_max, 0)
