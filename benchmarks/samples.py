"""Samples of `tosa_ops` for the benchmarks of compilers, picked by the run's seed.

A sample is made of whole manifests, so that its graphs are batched as those of the whole suite are.
"""

import random
import subprocess
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.processes import HARNESS, ROOT, Row, clocks, empty_caches, timed
from benchmarks.seed import seed
from tosa_harness.case import Trial
from tosa_harness.cases.files import read_cases

SUITE = "suites/tosa_ops"
FEWEST_MANIFESTS = 4


def collected(target: str, program: Sequence[object] = (HARNESS,), folder: Path = ROOT) -> set[str]:
    """Return pytest's names for the cases of the suite that a target runs."""
    words = [*program, "run", f"--target={target}", "--collect-only", "-q", SUITE]
    printed = subprocess.check_output(list(map(str, words)), cwd=folder, text=True)
    return {line for line in printed.splitlines() if line.startswith(SUITE)}


def manifest_of(name: str) -> str:
    return name.partition("::")[0]


@dataclass(frozen=True)
class Sample:
    """Some of a target's cases, by pytest's names for them."""

    target: str
    names: frozenset[str]

    @classmethod
    def of(cls, target: str, size: float, among: Collection[str] | None = None) -> "Sample":
        """Pick manifests until they hold `size` cases, of the target's or of those given."""
        among = collected(target) if among is None else among
        manifests = sorted(set(map(manifest_of, among)))
        random.Random(seed()).shuffle(manifests)
        names: set[str] = set()
        for count, manifest in enumerate(manifests, 1):
            names.update(name for name in among if manifest_of(name) == manifest)
            if len(names) >= size and count >= FEWEST_MANIFESTS:
                break
        return cls(target, frozenset(names))

    @property
    def manifests(self) -> list[str]:
        return sorted(set(map(manifest_of, self.names)))

    def __str__(self) -> str:
        return f"{len(self.names)} cases of {len(self.manifests)} manifests on {self.target}"

    def cpu_time_of_peer(self, run_case: Callable[[Trial], object], count: int) -> float:
        """Return the CPU time of the processes that a peer starts, for all of the sample's cases.

        A peer keeps nothing between cases, so it runs `count` of them, and its time is scaled up.
        """
        cases = [
            case
            for manifest in self.manifests
            for case in read_cases(ROOT / manifest)
            if f"{manifest}::{case.name}[{self.target}]" in self.names
        ]
        picked = random.Random(seed()).sample(cases, min(count, len(cases)))
        start = clocks().cpu
        for case in picked:
            run_case(case.trial(0))
        return (clocks().cpu - start) * len(cases) / len(picked)

    def cold_and_warm(self, jobs: int) -> dict[str, float]:
        """Return the CPU time of a whole command with every cache empty, and then of another."""
        command = [HARNESS, "run", f"--target={self.target}", f"--jobs={jobs}", *self.manifests]
        with empty_caches():
            return {state: timed(command).cpu for state in ("cold", "warm")}

    def rows(self, ours: dict[str, float], peer: str, theirs: float) -> Iterator[Row]:
        for state, seconds in ours.items():
            yield f"{self}, {state}", peer, seconds, theirs
