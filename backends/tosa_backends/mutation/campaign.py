"""Choosing mutants, running them, and reporting the score."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

from tosa_backends.mutation.equivalence import rule_for
from tosa_backends.mutation.faults import KINDS, Fault, faults_in, planted
from tosa_backends.mutation.flow import Flow
from tosa_backends.mutation.kernels import KILLS, Kernel, kernels_of
from tosa_harness.case import Case

SURVIVED = "survived"
EXHAUSTED = "right for every input that the kernel can be given, all of which were tried"


@dataclass(frozen=True)
class Mutant:
    kernel: Kernel
    fault: Fault

    def __str__(self) -> str:
        kernel, line = self.kernel, self.fault.site.line
        number, case = line.line if line else 1, kernel.witnesses[0].case
        return (
            f"{kernel.op}.kernel:{number}: {self.fault.change}\n"
            f"    {kernel.source.splitlines()[number - 1].strip()}\n"
            f"    passes {len(kernel.witnesses)} cases, such as {case.path.name}::{case.name}"
        )


@dataclass
class Score:
    fates: dict[Mutant, str] = field(default_factory=dict)
    """One of `KILLS`, or `SURVIVED`."""
    equivalent: Counter[str] = field(default_factory=Counter)
    """How many were left out, by rule."""

    @property
    def survivors(self) -> list[Mutant]:
        return [mutant for mutant, fate in self.fates.items() if fate == SURVIVED]

    @property
    def percent(self) -> float:
        return 100 * (1 - len(self.survivors) / max(len(self.fates), 1))

    def __str__(self) -> str:
        kernels = {mutant.kernel for mutant in self.fates}
        by_fate = Counter(self.fates.values())
        by_kind = Counter(mutant.fault.kind for mutant in self.fates)
        missed = Counter(mutant.fault.kind for mutant in self.survivors)
        return "\n".join(
            [
                *(f"survived: {mutant}" for mutant in self.survivors),
                *[""] * bool(self.survivors),
                *(f"{by_kind[k] - missed[k]:6} of {by_kind[k]:5} killed: {k}" for k in KINDS),
                "",
                *(f"{count:6} left out: {rule}" for rule, count in self.equivalent.items()),
                *(f"{by_fate[kill]:6} killed by {kill}" for kill in KILLS),
                f"{by_fate[SURVIVED]:6} survived",
                f"{self.percent:.2f}% of {len(self.fates)} mutants killed, in {len(kernels)} "
                f"kernels of {len({kernel.op for kernel in kernels})} ops",
            ]
        )


def mutate(cases: Iterable[Case], ops: Collection[str], count: int | None, seed: int) -> Score:
    """Try `count` mutants, or all. Each op gets an equal share, as far as it has that many."""
    pools: dict[str, list[Mutant]] = defaultdict(list)
    for kernel in kernels_of(cases, ops, seed):
        pools[kernel.op] += (Mutant(kernel, fault) for fault in faults_in(kernel.module))
    shuffler = random.Random(seed)
    for pool in pools.values():
        shuffler.shuffle(pool)
    in_turn = filter(None, chain.from_iterable(zip_longest(*pools.values())))
    score = Score()
    wanted = _not_equivalent(in_turn, score.equivalent)
    while batch := list(islice(wanted, None if count is None else count - len(score.fates))):
        _try(batch, score)
    return score


def _not_equivalent(mutants: Iterable[Mutant], left_out: Counter[str]) -> Iterator[Mutant]:
    flows: dict[Kernel, Flow] = {}
    for mutant in mutants:
        if mutant.kernel not in flows:
            flows[mutant.kernel] = Flow(mutant.kernel.module)
        if rule := rule_for(flows[mutant.kernel], mutant.fault):
            left_out[rule] += 1
        else:
            yield mutant


def _try(mutants: list[Mutant], score: Score) -> None:
    """Go kernel by kernel, so that only one kernel's cases are in memory."""
    by_kernel: dict[Kernel, list[Mutant]] = defaultdict(list)
    for mutant in sorted(mutants, key=lambda mutant: mutant.kernel.op):
        by_kernel[mutant.kernel].append(mutant)
    for kernel, group in by_kernel.items():
        for mutant in group:
            kill = kernel.killed_by(planted(kernel.module, mutant.fault))
            if kill is None and kernel.is_exhausted:
                score.equivalent[EXHAUSTED] += 1
            else:
                score.fates[mutant] = kill or SURVIVED
        for witness in kernel.witnesses:
            witness.forget()
