"""How the cost of each feature grows: `python -m benchmarks.scaling [WORD ...]`.

Each feature's command runs on an input of size N and on one of size 10 N. Start-up can hide a
quadratic cost, so the command also runs on a tiny input, whose cost the *net* ratios leave out.
"""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.processes import HARNESS, Row, Usage, usage_of
from benchmarks.scaling.features import FEATURES, Feature
from benchmarks.scaling.inputs import write_input
from benchmarks.seed import seed

TINY = 2
ALLOWED_GROWTH = 12
SHORT_RUNS = 2
"""How often the two short runs are made. The net ratio divides by their small difference."""


class Growth(NamedTuple):
    size: int
    tiny: Usage
    small: Usage
    large: Usage

    def in_words(self) -> str:
        """Give the time and the memory at both sizes, each with its ratio and its net ratio."""
        seconds, memory = zip(self.tiny, self.small, self.large, strict=True)
        return f"{self._compared(seconds, 's', 2, 0.05)}; {self._compared(memory, 'MiB', 0, 3)}"

    def _compared(self, costs: Sequence[float], unit: str, digits: int, noise: float) -> str:
        tiny, small, large = costs
        # The tiny run does a little of the work too, so the line through it is taken back to 0.
        start_up = tiny - (small - tiny) * TINY / (self.size - TINY)
        is_clear = small - tiny > noise
        net = f"{(large - start_up) / (small - start_up):.1f}x" if is_clear else "in the noise"
        return f"{small:.{digits}f} to {large:.{digits}f} {unit}, {large / small:.1f}x, net {net}"


def _usage(feature: Feature, size: int, runs: int) -> Usage:
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "input")).mkdir()
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
            apart.submit(write_input, feature.write, folder, size).result()
        command = [HARNESS, *feature.command.format(size=size).split()]
        # Each run has a copy, since a command such as `triage --write` changes its input.
        copies = (shutil.copytree(folder, Path(name, str(run))) for run in range(runs))
        return min(usage_of(command, copy, feature.exit_code) for copy in copies)


def measured(words: Sequence[str] = ()) -> Iterator[tuple[str, Growth]]:
    """Measure the features whose names hold any of these words, or else all."""
    seed()  # drawn here, so that the processes that write the inputs share it
    for feature in FEATURES:
        if not words or any(word in feature.name for word in words):
            sizes = [(TINY, SHORT_RUNS), (feature.size, SHORT_RUNS), (10 * feature.size, 1)]
            growth = Growth(feature.size, *(_usage(feature, size, runs) for size, runs in sizes))
            yield feature.name.replace(" N ", f" {feature.size:,} ", 1), growth


def rows() -> Iterator[Row]:
    for what, growth in measured():
        peer = f"{ALLOWED_GROWTH} times the small run: {growth.in_words()}"
        yield f"10 x: {what}", peer, growth.large.seconds, ALLOWED_GROWTH * growth.small.seconds
