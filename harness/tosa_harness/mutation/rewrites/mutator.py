"""Chooses the wrong rewrites to plant, and tries each on a suite.

The choice does not look at the suite's graphs, or a suite would be scored only on what it covers.
The fuzzer draws random graphs of the suite's operators, and each rewrite that fires on one is a
*mutant*. It counts only if such a graph, its *witness*, fails with it. So a rewrite that the
specification allows never counts. The classes implement the protocols of `toolkit/mutation.py`.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tosa_harness.case import Trial
from tosa_harness.hunt.sample import shaped_trial
from tosa_harness.hunt.space import FUZZED, STRUCTURAL, Space
from tosa_harness.hunt.steering import Steering, features_of
from tosa_harness.mutation.rewrites.kinds import KINDS, rewrites_in
from tosa_harness.mutation.rewrites.running import KILLS, RewrittenTrial
from tosa_harness.mutation.rewrites.sites import Rewrite
from tosa_harness.toolkit.mutation import Fate, SuiteCase
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.lookup import records_in

_NO_WITNESS = "no random graph on which it fires shows it to be wrong"
_GRAPHS_FOR_EACH_OP = 12
"""How many random graphs are drawn, for each operator that the suite has."""
_FEWEST_GRAPHS = 100
_OPS_IN_A_WITNESS = 8
_ELEMENTS_IN_A_WITNESS = 1000
_MOST_WITNESSES = 4
"""How many random graphs are tried on a rewrite, before it is taken to be allowed."""
_LARGEST_CASE = 1 << 17
"""Cases with a tensor of more elements are about sizes, and would only take time."""


@dataclass(eq=False)
class _Test:
    """A case of the suite. Its data is made when a mutant first needs it."""

    case: SuiteCase
    size: int
    """The elements of all its tensors, by which the quickest cases are tried first."""
    _loaded: RewrittenTrial | None = None

    @cached_property
    def rewrites(self) -> set[Rewrite]:
        """Those that fire on it. They depend on the constants' values, which an outline lacks."""
        trial = self.case.trial()
        return set() if trial.invalid else set(rewrites_in(trial.graph))

    def killed_by(self, rewrite: Rewrite) -> str | None:
        if self._loaded is None:
            self._loaded = RewrittenTrial(self.case.trial())
            if not self._loaded.passes_as_it_is():
                raise self.case.error("fails with no fault planted")
        return self._loaded.killed_by(rewrite)

    def release(self) -> None:
        if self.size > _LARGEST_CASE:  # small cases serve the mutants of many operators
            self._loaded = None


@dataclass(eq=False)
class _Operator:
    """The `Subject` of all rewrites whose patterns end at one operator."""

    op: str
    tests: set[_Test] = field(default_factory=set)

    def release(self) -> None:
        for test in self.tests:
            test.release()


@dataclass(frozen=True, eq=False)
class RewriteMutant:
    """One rewrite, with the random graphs on which it fires, and the cases on which it may."""

    subject: _Operator
    rewrite: Rewrite
    witnesses: Sequence[RewrittenTrial]
    candidates: Sequence[_Test]

    @property
    def kind(self) -> str:
        return self.rewrite.kind

    def equivalence_rule(self) -> str | None:
        is_wrong = any(witness.killed_by(self.rewrite) for witness in self.witnesses)
        return None if is_wrong else _NO_WITNESS

    def run(self) -> Fate:
        for test in self._tests():
            self.subject.tests.add(test)
            if kill := test.killed_by(self.rewrite):
                return Fate(kill)
        return Fate(None)

    def _tests(self) -> Iterator[_Test]:
        """Yield the cases on which it fires. Most mutants die before the large ones are made."""
        return (test for test in self.candidates if self.rewrite in test.rewrites)

    def __str__(self) -> str:
        if not (tests := list(self._tests())):
            return f"{self.rewrite}\n    no case has this pattern"
        return f"{self.rewrite}\n    passes {len(tests)} cases, such as {tests[0].case.name}"


@dataclass
class RewriteMutator:
    """Plants wrong rewrites in the oracle. `seed` chooses the random graphs."""

    seed: int
    subjects: str = "groups of rewrites"
    kinds: Sequence[str] = tuple(KINDS)
    kills: Sequence[str] = KILLS

    def mutants(self, cases: Iterable[SuiteCase], ops: Collection[str]) -> Iterator[RewriteMutant]:
        """Yield no mutant for a suite of single operators, which does not set out to test these."""
        outlines = {case: case.outline() for case in cases}
        if all(len(graph.nodes) < 2 for graph in outlines.values()):
            return
        suite_ops = {op for graph in outlines.values() for op in graph.ops}
        witnesses = self._witnesses([op for op in (*FUZZED, *STRUCTURAL) if op in suite_ops])
        wanted = {one for one in witnesses if not ops or not set(ops).isdisjoint(one.ops)}
        tests = _tests_by_ops(outlines)
        subjects = {op: _Operator(op) for rewrite in wanted for op in rewrite.ops}
        for rewrite in sorted(wanted):
            yield RewriteMutant(
                subjects[rewrite.ops[-1]], rewrite, witnesses[rewrite], tests[rewrite.ops]
            )

    def _witnesses(self, ops: Sequence[str]) -> dict[Rewrite, list[RewrittenTrial]]:
        """Draw random graphs of these operators, and list some for each rewrite that fires."""
        found: dict[Rewrite, list[RewrittenTrial]] = defaultdict(list)
        for trial in self._random_trials(ops):
            witness = RewrittenTrial(trial)
            for rewrite in rewrites_in(trial.graph):
                # A loop counts with operators of its own, which the suite may not have.
                if len(found[rewrite]) < _MOST_WITNESSES and set(ops).issuperset(rewrite.ops):
                    found[rewrite].append(witness)
        return {rewrite: some for rewrite, some in found.items() if some}

    def _random_trials(self, ops: Sequence[str]) -> Iterator[Trial]:
        rng, steering = random.Random(self.seed), Steering()
        space = replace(Space.of(ops), max_elements=_ELEMENTS_IN_A_WITNESS)
        count = max(_GRAPHS_FOR_EACH_OP * len(ops), _FEWEST_GRAPHS) if space.computing_ops else 0
        for _ in range(count):
            if trial := shaped_trial(rng, _OPS_IN_A_WITNESS, space, steering):
                steering.drawn.update(features_of(trial.graph))
                yield trial


def _tests_by_ops(outlines: dict[SuiteCase, Graph]) -> dict[tuple[str, ...], list[_Test]]:
    """List the cases that have each operator, or each pair in a row, the smallest first."""
    found: dict[tuple[str, ...], list[_Test]] = defaultdict(list)
    for case, outline in outlines.items():
        sizes = [tensor_type.size for tensor_type in outline.types.values()]
        has_oracle = all(record.has_oracle for record in records_in(outline))
        if max(sizes, default=0) <= _LARGEST_CASE and has_oracle:
            test = _Test(case, sum(sizes))
            for ops in {*_ops_in_a_row(outline)}:
                found[ops].append(test)
    for tests in found.values():
        tests.sort(key=lambda test: test.size)
    return found


def _ops_in_a_row(graph: Graph) -> Iterator[tuple[str, ...]]:
    """Yield each `Rewrite.ops` that could match in a graph, valid or not."""
    sources = {name: node.op for node in graph.nodes for name in node.outputs}
    for node in graph.nodes:
        yield (node.op,)
        yield from ((sources[name], node.op) for name in node.inputs if name in sources)
        for region in node.regions:
            yield from _ops_in_a_row(region)
