"""Holding a backend's outputs to what the specification allows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.tosa.bounds import Bound, failed_statistic, held_to, outside
from tosa_harness.tosa.carry import Widening, bounds_before_rounding, carried_bounds
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import DType, Tensor, flush_subnormals, round_to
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
    unbounded: str = ""
    """An output that had to be held to a bound which allows anything."""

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
        nodes = self.graph.nodes
        return (
            len(nodes) == 1
            and nodes[0].op not in _STRUCTURAL
            and set(self.graph.outputs) <= set(nodes[0].outputs)
        )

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
        for name in self.graph.outputs:
            if name in self.trial.inputs or name in self.graph.constants:
                verdict.add(self._judge([name], self._passed_on(name), values, stated=False))
        if verdict.difference:
            return verdict
        structural = self._structural(values, widening)
        rounded: set[str] = set()
        for node in self.graph.nodes:
            if not any(name in outputs for name in node.outputs):
                continue
            if node.op in _STRUCTURAL:
                found: Iterable[list[Bound]] = [[structural[name] for name in node.outputs]]
                inexact = False
            else:
                operands = [values[name] for name in node.inputs]
                evaluation = (
                    self._own if self.is_one_op else Evaluation.of(self.graph, node, operands)
                )
                found = self._widened(node, evaluation.alternatives(), widening)
                inexact = not self.is_one_op and any(map(_is_inexact, evaluation.bounds))
            judged = self._judge(node.outputs, found, values, stated=self.is_one_op)
            if (
                judged.difference
                and inexact
                and self._is_fused(judged.difference, rounded, widening)
            ):
                judged.difference = None
            verdict.add(judged)
            if verdict.difference:
                break
            if inexact or not rounded.isdisjoint(node.inputs):
                rounded.update(node.outputs)
        return verdict

    def _passed_on(self, name: str) -> list[list[Bound]]:
        """Bound an output that is an input or a constant."""
        given, dtype = self.given[name], self.graph.types[name].dtype
        return [[Bound("exact", one)] for one in (given, flush_subnormals(dtype, given))]

    def _is_fused(self, difference: Difference, rounded: set[str], widening: Widening) -> bool:
        """Say whether a node is right for operands that were rounded only to be shown.

        A fused multiply-add, say, may store the rounded product and add the exact one.
        """
        node, values = difference.node, difference.values
        if node is None or rounded.isdisjoint(node.inputs) or difference.statistic:
            return False
        if node.op in ("ceil", "floor"):  # it would excuse any fault at a whole number
            return False
        bounds = bounds_before_rounding(self.graph, node, values, rounded, widening)
        dtypes = [self.graph.types[name].dtype for name in node.outputs]
        return all(
            dtype.is_float
            and not (outside(bound, values[name], dtype) | bound.free & difference.wrong).any()
            for name, bound, dtype in zip(node.outputs, bounds, dtypes, strict=True)
        )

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
            if stated and not self.graph.types[name].dtype.is_float:
                bound = Bound("exact", stated.values)
            elif stated:
                bound = _pinned(bound, stated.values, _loose(bound))
            elif _allows_anything(bound, actual):
                verdict.unbounded = name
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
        if dtype.is_float and bounds[0].above is not None:
            astray = _astray(bounds[0], stated.values, dtype)
            bounds = [_pinned(bound, stated.values, astray) for bound in bounds]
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


def _is_inexact(bound: Bound) -> bool:
    return bound.above is not None and bool(np.any(bound.above))


def _pinned(bound: Bound, stated: Tensor, where: Tensor) -> Bound:
    """Allow only the stated values in these elements."""
    if bound.above is None or not np.any(where):
        return bound
    return replace(
        bound,
        rule=f"{bound.rule}, or where that says nothing, the stated value",
        expected=np.where(where, stated.astype(np.float64), bound.expected),
        above=np.where(where, 0, bound.above),
        below=None if bound.below is None else np.where(where, 0, bound.below),
    )


def _loose(bound: Bound) -> Tensor:
    """Mark the elements that `Bound.constrained` does not count."""
    above = 0 if bound.above is None else bound.above
    return bound.free | (above > np.maximum(np.abs(bound.expected), 1))


def _astray(bound: Bound, stated: Tensor, dtype: DType) -> Tensor:
    """Mark stated floats that are wrong, though a loose bound or an overflow would hide it."""
    right = round_to(dtype, bound.expected).astype(np.float64)
    with np.errstate(invalid="ignore"):
        written = stated.astype(np.float64)
        near = np.isfinite(right) & (np.abs(written - right) <= np.maximum(np.abs(right), 1))
    same = (written == right) | np.isnan(written) & np.isnan(right)
    overflows = ~np.isfinite(right) & outside(bound, stated, dtype)
    return overflows | _loose(bound) & ~near & ~same


def _allows_anything(bound: Bound, actual: Tensor) -> bool:
    low, high = bound.limits()
    return not bound.constrained() or (actual.dtype == bool and bool(np.all(low != high)))
