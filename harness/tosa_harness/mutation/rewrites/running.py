"""Running and judging a trial, which is a graph with its inputs, with one wrong rewrite planted.

The trial is judged as on any backend: by a run of the graph as it stands, and by one in which every
intermediate is an output. A rewrite of a pair does not fire in the second, as in a real compiler.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.judge.judge import Judge
from tosa_harness.mutation.rewrites.kinds import rewrites_in
from tosa_harness.mutation.rewrites.sites import Effect, RegionState, Rewrite
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.types import Tensor

WRONG, ENDLESS = KILLS = ("wrong values", "endless loops")
"""The ways in which a trial can fail on a rewrite."""

_SPARE_CONDITIONS = 50
"""A run may test this many conditions beyond twice the right run's. More is an endless loop."""

_Memo = dict[tuple[Node, tuple[bytes, ...]], Sequence[Tensor]]


class _Endless(Exception):
    """Ends a run whose loop does not."""


class _RewritingWalker(Walker[Tensor]):
    """Runs a graph on the oracle, and applies a rewrite's effects at the nodes that it matches."""

    def __init__(self, effects: Mapping[Node, Effect], memo: _Memo, most_conditions: float) -> None:
        super().__init__(self._right_results, np.array, self._condition)
        self._effects, self._memo, self._most_conditions = effects, memo, most_conditions
        self._states: dict[Graph, RegionState] = defaultdict(RegionState)
        self.conditions = 0

    def outputs(self, graph: Graph, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        # Every tensor is a copy, so that an effect may write over one.
        return self.run(graph, {name: np.array(tensor) for name, tensor in inputs.items()})

    def step(self, graph: Graph, node: Node, operands: list[Tensor]) -> Sequence[Tensor]:
        state = self._states[graph]
        state.values.update(zip(node.inputs, operands, strict=True))
        results = list(map(np.array, super().step(graph, node, operands)))
        state.values.update(zip(node.outputs, results, strict=True))
        for name, result in zip(node.outputs, results, strict=True):
            state.first_results.setdefault(name, result)
        if node in self._effects and (wrong := self._effects[node](state)) is not None:
            results = list(map(np.array, wrong))
            state.values.update(zip(node.outputs, results, strict=True))
        return results

    def _right_results(self, graph: Graph, node: Node, operands: list[Tensor]) -> Sequence[Tensor]:
        """Compute a node, or recall it: most get the same operands whatever the rewrite."""
        key = (node, tuple(operand.tobytes() for operand in operands))
        if key not in self._memo:
            try:
                self._memo[key] = list(map(np.array, results_of(graph, node, operands)))
            except Unpredictable:  # the rewrite has broken a REQUIRE, so any result may follow
                self._memo[key] = [graph.types[name].placeholder() for name in node.outputs]
        return self._memo[key]

    def _condition(self, condition: Tensor) -> bool:
        self.conditions += 1
        if self.conditions > self._most_conditions:
            raise _Endless
        return bool(condition.item())


class RewrittenTrial:
    """One valid trial, on which any number of rewrites are tried, one at a time."""

    def __init__(self, trial: Trial) -> None:
        self._judge, self._memo = Judge(trial), _Memo()
        self._graph, self._inputs = trial.graph, trial.inputs
        self._exposing = trial.graph.exposing(trial.graph.intermediates)

    def killed_by(self, rewrite: Rewrite) -> str | None:
        """Return how the trial fails with the rewrite planted, as one of `KILLS`, or None."""
        right, conditions = self._right_run
        try:
            outputs, exposed = (
                _RewritingWalker(
                    rewrites.get(rewrite, {}), self._memo, 2 * conditions + _SPARE_CONDITIONS
                ).outputs(graph, self._inputs)
                for graph, rewrites in self._rewrites.items()
            )
        except _Endless:
            return ENDLESS
        tensors = (*outputs.items(), *exposed.items())
        if all(tensor.tobytes() == right[name].tobytes() for name, tensor in tensors):
            return None
        try:
            return WRONG if self._judge.verdict(outputs, exposed).difference else None
        except Unpredictable:
            return None

    def passes_as_it_is(self) -> bool:
        """Say whether the trial passes with no rewrite planted."""
        right, _ = self._right_run
        outputs = {name: right[name] for name in self._graph.outputs}
        try:
            self._judge.prepare()
            return not self._judge.verdict(outputs, right).difference
        except Unpredictable:
            return False

    @cached_property
    def _rewrites(self) -> dict[Graph, dict[Rewrite, dict[Node, Effect]]]:
        return {graph: rewrites_in(graph) for graph in (self._graph, self._exposing)}

    @cached_property
    def _right_run(self) -> tuple[dict[str, Tensor], int]:
        """All tensors of a run with no rewrite, and how many conditions that run tests."""
        walker = _RewritingWalker({}, self._memo, np.inf)
        return walker.outputs(self._exposing, self._inputs), walker.conditions
