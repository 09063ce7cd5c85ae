"""Chooses a sample of a mutator's mutants, runs them, and reports the share that were killed.

A *mutant* is an implementation with one planted fault, and its *subject* is what the fault is
planted in, such as one kernel. A *mutator* makes and runs mutants. A mutant is *killed* if some
test case fails on it. One that is still right for every input is *equivalent*, and does not count.
The command `mutate` calls `measure` for each of `installed_mutators`.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from itertools import chain, islice, zip_longest

from tosa_harness.case import Case
from tosa_harness.mutation.cases import JudgedCase
from tosa_harness.mutation.rewrites.mutator import RewriteMutator
from tosa_harness.toolkit.mutation import MUTATORS, Mutant, Mutator, Subject

REWRITES = "rewrites"
"""The name of the mutator that comes with the harness."""


@dataclass
class Score:
    """The results of one mutator's mutants. `str` gives the command's report."""

    mutator: Mutator
    killed_by: dict[Mutant, str | None] = field(default_factory=dict)
    """For each mutant that counts, how a case failed on it, or None if it survived."""
    equivalent: Counter[str] = field(default_factory=Counter)
    """How many mutants were left out because no case could kill them, by the reason."""

    @property
    def survivors(self) -> list[Mutant]:
        return [mutant for mutant, kill in self.killed_by.items() if kill is None]

    @property
    def percent(self) -> float:
        return 100 * (1 - len(self.survivors) / max(len(self.killed_by), 1))

    def __str__(self) -> str:
        mutator, survivors = self.mutator, self.survivors
        subjects = {mutant.subject for mutant in self.killed_by}
        kills = Counter(self.killed_by.values())
        tried = Counter(mutant.kind for mutant in self.killed_by)
        killed = tried - Counter(mutant.kind for mutant in survivors)
        return "\n".join(
            [
                *(f"survived: {mutant}" for mutant in survivors),
                *([""] if survivors else []),
                *(f"{killed[kind]:6} of {tried[kind]:5} killed: {kind}" for kind in mutator.kinds),
                "",
                *(f"{count:6} left out: {reason}" for reason, count in self.equivalent.items()),
                *(f"{kills[kill]:6} killed by {kill}" for kill in mutator.kills),
                f"{len(survivors):6} survived",
                f"{self.percent:.2f}% of {len(self.killed_by)} mutants killed, in {len(subjects)} "
                f"{mutator.subjects} of {len({subject.op for subject in subjects})} ops",
            ]
        )


def installed_mutators(seed: int) -> dict[str, Mutator]:
    """Start each mutator that a package has registered, and then our own of rewrites, by name."""
    points = sorted(entry_points(group=MUTATORS), key=lambda point: point.name)
    return {point.name: point.load()() for point in points} | {REWRITES: RewriteMutator(seed)}


def measure(
    mutator: Mutator, cases: Iterable[Case], ops: Collection[str], count: int | None, seed: int
) -> Score:
    """Try `count` mutants, or all. Each op gets an equal share, as far as it has that many."""
    by_op: dict[str, list[Mutant]] = defaultdict(list)
    for mutant in mutator.mutants((JudgedCase(case, seed) for case in cases), ops):
        by_op[mutant.subject.op].append(mutant)
    shuffler = random.Random(seed)
    for mutants in by_op.values():
        shuffler.shuffle(mutants)
    # Take one mutant of each op in turn. An op that has run out gives None, which is dropped.
    round_robin = filter(None, chain.from_iterable(zip_longest(*by_op.values())))
    score = Score(mutator)
    candidates = _skip_equivalent(round_robin, score)
    # A mutant may prove equivalent only when it has run, and then another takes its place.
    while batch := list(islice(candidates, count and count - len(score.killed_by))):
        _run_batch(batch, score)
    return score


def _skip_equivalent(mutants: Iterable[Mutant], score: Score) -> Iterator[Mutant]:
    """Yield the mutants worth running, and count those that are known to be equivalent."""
    for mutant in mutants:
        if rule := mutant.equivalence_rule():
            score.equivalent[rule] += 1
        else:
            yield mutant


def _run_batch(mutants: list[Mutant], score: Score) -> None:
    """Run mutants subject by subject, so that only one subject's cases are in memory."""
    by_subject: dict[Subject, list[Mutant]] = defaultdict(list)
    for mutant in sorted(mutants, key=lambda mutant: mutant.subject.op):
        by_subject[mutant.subject].append(mutant)
    for subject, group in by_subject.items():
        for mutant in group:
            fate = mutant.run()
            if fate.equivalent_because:
                score.equivalent[fate.equivalent_because] += 1
            else:
                score.killed_by[mutant] = fate.killed_by
        subject.release()
