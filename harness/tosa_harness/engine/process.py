"""Settings that speed up a process of the harness's own: the command line's, or a worker's.

They change the whole process, so the pytest plug-in does not apply them to pytest's.
"""

import ctypes
import gc
import os
import platform


def tune_process() -> None:
    """Apply the settings that suit every process of ours. Call this before importing numpy."""
    # OpenBLAS's idle threads spin, which takes time from the other workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Parsers and compilers make many long-lived objects and few cycles.
    gc.set_threshold(20_000)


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
