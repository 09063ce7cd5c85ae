"""Timing a function that runs in the benchmark's own process."""

import time
from collections.abc import Callable
from typing import Any

_MOST_CALLS, _ENOUGH_SECONDS = 7, 2.0


def least_cpu_time(function: Callable[..., Any], *arguments: Any) -> float:
    """Return the least CPU time of several calls, over all of the process's threads.

    A slow function is called fewer times, or only once.
    """
    times: list[float] = []
    while len(times) < _MOST_CALLS and sum(times) < _ENOUGH_SECONDS:
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return min(times)
