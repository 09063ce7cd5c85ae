"""The lines by which a long run says how far it is, and about how long the rest will take.

They are whole lines, and come less often as the run goes on, so that they suit a CI log as well as
a terminal. A short run prints none.
"""

import time

from tosa_harness.engine.result import Result

_LEAST_SECONDS_APART, _MOST_SECONDS_APART = 5, 60
_SHARE_OF_ELAPSED = 0.5
"""Within those limits, the next line is due after this share of the time so far."""
_LEAST_SECONDS_FOR_A_RATE = 3


class Progress:
    """Counts the results of a run that starts when the object is made."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._due = float(_LEAST_SECONDS_APART)
        self._first_result_at = 0.0
        self._done = self._failed = self._excluded = 0

    def add(self, result: Result, excluded_in_all: int = 0) -> str:
        """Count a result, and return a line if one is due, or else "".

        Excluded cases take no time, so they are not counted. A caller that knows how many are yet
        to come gives `excluded_in_all`.
        """
        if result.status == "excluded":
            self._excluded += 1
            return ""
        self._done += 1
        self._failed += not result.is_green
        total = result.total - max(self._excluded, excluded_in_all)
        elapsed = time.monotonic() - self._start
        # The rate is taken from the first result on, since that one waits for the start-up.
        if self._done == 1:
            self._first_result_at = elapsed
        running = elapsed - self._first_result_at
        if elapsed < self._due or running < _LEAST_SECONDS_FOR_A_RATE or self._done >= total:
            return ""
        wait = min(max(elapsed * _SHARE_OF_ELAPSED, _LEAST_SECONDS_APART), _MOST_SECONDS_APART)
        self._due = elapsed + wait
        left = running / (self._done - 1) * (total - self._done)
        return (
            f"progress: {self._done:,} of {total:,} ({self._done * 100 // total}%), "
            f"{self._failed:,} failed, in {_duration(elapsed)}; about {_duration(left)} left"
        )


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 2:
        return f"{max(round(seconds), 1)} s"
    return f"{minutes} min" if minutes < 120 else f"{minutes / 60:.1f} h"
