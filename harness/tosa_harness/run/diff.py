"""Holding a backend's outputs to what the specification allows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.tosa.bounds import Bound, failed_statistic, held_to, outside
from tosa_harness.tosa.carry import Widening, carried_bounds
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import record_of, validate

Values = Mapping[str, Tensor]
_STRUCTURAL = ("cond_if", "while_loop", "variable", "variable_read", "variable_write")


def as_specified(graph: Graph, node: Node) -> None:
    """The widening that widens nothing."""


@dataclass(frozen=True)
class Difference:
    """A tensor that its bound does not allow."""

    graph: Graph
    name: str
    bound: Bound
    actual: Tensor
    wrong: Tensor
    values: Values
    """The tensors that are known, the operands of the node at fault among them if it is one op."""
    statistic: str = ""
    """What is wrong with the tensor as a whole, if no one element is."""

    @property
    def node(self) -> Node | None:
        return next((node for node in self.graph.nodes if self.name in node.outputs), None)


@dataclass
class Verdict:
    elements: int = 0
    constrained: int = 0
    difference: Difference | None = None
    """The first one."""

    def add(self, other: "Verdict") -> None:
        self.elements += other.elements
        self.constrained += other.constrained
        self.difference = self.difference or other.difference


@dataclass
class Judge:
    """Judges outputs for one trial. The oracle's values are made once, for all backends."""

    trial: Trial
    _carried: dict[str, Bound] = field(default_factory=dict)

    @property
    def graph(self) -> Graph:
        return self.trial.graph

    @cached_property
    def given(self) -> Values:
        return {**self.graph.known_values(), **self.trial.inputs}

    @cached_property
    def is_one_op(self) -> bool:
        return len(self.graph.nodes) == 1 and self.graph.nodes[0].op not in _STRUCTURAL

    @cached_property
    def has_oracle(self) -> bool:
        return all(record_of(n.op, n.attrs).name != "custom" for _, n in self.graph.walk())

    @cached_property
    def _own(self) -> Evaluation:
        [node] = self.graph.nodes
        return Evaluation.of(self.graph, node, [self.given[name] for name in node.inputs])

    def prepare(self) -> None:
        """Raise `InvalidGraph`, `Unpredictable` or `Unsupported` if no answer is right."""
        validate(self.graph, self.trial.inputs)
        if not self.has_oracle and self.trial.expect.keys() >= set(self.graph.outputs):
            return
        if self.is_one_op:
            _ = self._own
        else:
            execute(self.graph, self.trial.inputs, lambda *call: Evaluation.of(*call).results)

    def per_op(self, outputs: Values, widening: Widening = as_specified) -> Verdict:
        """Judge each op on the operands that the backend gave it. `outputs` has them all."""
        verdict, values = Verdict(), {**self.given, **outputs}
        structural = self._structural(values, widening)
        for node in self.graph.nodes:
            if not any(name in outputs for name in node.outputs):
                continue
            if node.op in _STRUCTURAL:
                found: Iterable[list[Bound]] = [[structural[name] for name in node.outputs]]
            else:
                operands = [values[name] for name in node.inputs]
                evaluation = (
                    self._own if self.is_one_op else Evaluation.of(self.graph, node, operands)
                )
                found = self._widened(node, evaluation.alternatives(), widening)
            verdict.add(self._judge(node.outputs, found, values, stated=self.is_one_op))
            if verdict.difference:
                break
        return verdict

    def _structural(self, values: Values, widening: Widening) -> dict[str, Bound]:
        """Bound control flow and variables, whose insides cannot be exposed, on their operands."""
        nodes = tuple(node for node in self.graph.nodes if node.op in _STRUCTURAL)
        if not nodes:
            return {}
        results = tuple(name for node in nodes for name in node.outputs)
        operands = {n: values[n] for node in nodes for n in node.inputs if n not in results}
        part = replace(
            self.graph, nodes=nodes, inputs=tuple(operands), outputs=results, constants={}
        )
        return carried_bounds(part, operands, widening)

    def _widened(
        self, node: Node, alternatives: Iterable[list[Bound]], widening: Widening
    ) -> Iterator[list[Bound]]:
        tolerance = widening(self.graph, node)
        dtypes = [self.graph.types[name].dtype for name in node.outputs]
        for bounds in alternatives:
            yield list(map(tolerance.widen, bounds, dtypes)) if tolerance else bounds

    def as_it_stands(
        self, outputs: Values, widening: Widening = as_specified, witness: Values | None = None
    ) -> Verdict:
        """Judge the unmodified graph's outputs, by stated values and bounds carried through it.

        An output needs no bound if it equals its `witness`, from a run that passed per op.
        """
        verdict = Verdict()
        for name in self.graph.outputs:
            actual, stated = outputs[name], self.trial.expect.get(name)
            if not stated and witness and witness[name].tobytes() == actual.tobytes():
                continue
            if stated and (stated.tolerance or not self.has_oracle):
                bound = Bound("exact", stated.values)
            elif widening is as_specified:
                self._carried = self._carried or carried_bounds(
                    self.graph, self.trial.inputs, widening
                )
                bound = self._carried[name]
            else:
                bound = carried_bounds(self.graph, self.trial.inputs, widening)[name]
            verdict.add(self._judge([name], [[bound]], {**self.given, **outputs}, stated=True))
        return verdict

    def _judge(
        self,
        names: Sequence[str],
        alternatives: Iterable[list[Bound]],
        values: Values,
        stated: bool,
    ) -> Verdict:
        """Accept the first set of bounds that all the tensors meet; else report the closest."""
        if stated and self.trial.expect:
            columns = zip(names, zip(*alternatives, strict=True), strict=True)
            alternatives = map(
                list, zip(*(self._stated(n, list(b)) for n, b in columns), strict=True)
            )
        failures = []
        for bounds in alternatives:
            verdict = Verdict()
            for name, bound in zip(names, bounds, strict=True):
                if name in values:
                    verdict.add(self._tensor(name, bound, values))
            if verdict.difference is None:
                return verdict
            failures.append((np.count_nonzero(verdict.difference.wrong), verdict))
        return min(failures, key=lambda failure: failure[0])[1]

    def _stated(self, name: str, bounds: list[Bound]) -> list[Bound]:
        stated, dtype = self.trial.expect.get(name), self.graph.types[name].dtype
        if stated is None:
            return bounds
        if stated.tolerance:
            return [stated.tolerance.bound(stated.values, dtype)] * len(bounds)
        return held_to(bounds, stated.values, dtype)

    def _tensor(self, name: str, bound: Bound, values: Values) -> Verdict:
        actual = values[name]
        wrong = outside(bound, actual, self.graph.types[name].dtype)
        differs = bool(wrong.any())
        statistic = "" if differs else failed_statistic(bound, actual, self.trial.test_set)
        verdict = Verdict(actual.size, bound.constrained())
        if differs or statistic:
            verdict.difference = Difference(
                self.graph, name, bound, actual, wrong, values, statistic
            )
        return verdict
