"""The seed from which the benchmarks pick their inputs.

It is drawn anew for each run, so that no code is tuned to one sample. The environment holds it,
so that every process of a run has the same one.
"""

import os
import random

VARIABLE = "TOSA_BENCH_SEED"


def seed() -> int:
    """Return this run's seed, drawing it on first use."""
    return int(os.environ.setdefault(VARIABLE, str(random.randrange(1, 1_000_000))))
