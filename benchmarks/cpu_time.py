"""Timing a function that runs in the benchmark's own process."""

import time
from collections.abc import Callable
from typing import Any


def least_cpu_time(function: Callable[..., Any], *arguments: Any, repeats: int = 3) -> float:
    """Return the least CPU time of several calls, over all of the process's threads."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return min(times)
