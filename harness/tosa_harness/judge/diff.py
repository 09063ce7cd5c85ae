"""Holding a backend's outputs to what the specification allows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.judge import stated
from tosa_harness.judge.carry import Widening, bounds_before_rounding, carried_bounds
from tosa_harness.tosa.bounds import Bound, failed_statistic, outside
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import DType, Tensor, flush_subnormals, unsigned
from tosa_harness.tosa.validate import call_of, check_results, gives_unsigned, record_of, validate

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

    @property
    def dtype(self) -> DType:
        return self.graph.types[self.name].dtype


@dataclass
class Verdict:
    elements: int = 0
    constrained: int = 0
    difference: Difference | None = None
    """The first one."""
    unbounded: str = ""
    """A tensor that had to be held to a bound which allows anything."""
    strays: bool = False
    """Whether it is too far from its stated values or witness for rounding to be the cause."""

    def add(self, other: "Verdict") -> None:
        self.elements += other.elements
        self.constrained += other.constrained
        self.difference = self.difference or other.difference
        self.unbounded = other.unbounded if other.strays else self.unbounded or other.unbounded
        self.strays |= other.strays


@dataclass
class Judge:
    """Judges outputs for one trial. The oracle's values are made once, for all backends."""

    trial: Trial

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

    @cached_property
    def _carried(self) -> dict[str, Bound]:
        return carried_bounds(self.graph, self.trial.inputs, as_specified)

    def prepare(self) -> None:
        """Raise `InvalidGraph`, `Unpredictable` or `Unsupported` if no answer is right."""
        validate(self.graph, self.trial.inputs)
        if not self.has_oracle and self.trial.expect.keys() >= set(self.graph.outputs):
            return
        if self.is_one_op:
            _ = self._own
        else:
            execute(self.graph, self.trial.inputs, _checked_results)

    def verdict(
        self, outputs: Values, exposed: Values, widening: Widening = as_specified
    ) -> tuple[Verdict, bool]:
        """Judge per op, then as the graph stands. Also say whether only the second can have failed.

        `exposed` comes from a run in which the intermediates were outputs too.
        """
        if not self.has_oracle:
            return self.as_it_stands(outputs, widening), True
        verdict = self.per_op(exposed, widening)
        if verdict.difference or self.is_one_op:
            return verdict, False
        whole = self.as_it_stands(outputs, widening, exposed)
        if verdict.unbounded and self.trial.expect.keys() >= set(self.graph.outputs):
            return whole, True
        verdict.add(replace(whole, elements=0, constrained=0))
        return verdict, True

    def per_op(self, outputs: Values, widening: Widening = as_specified) -> Verdict:
        """Judge each op on the operands that the backend gave it. `outputs` has them all."""
        verdict, values = Verdict(), {**self.given, **outputs}
        for name in self.graph.outputs:
            if name in self.trial.inputs or name in self.graph.constants:
                verdict.add(self._judge([name], self._passed_on(name), values))
        if verdict.difference:
            return verdict
        structural = self._structural(values, widening)
        rounded: set[str] = set()
        for node in self.graph.nodes:
            if not any(name in outputs for name in node.outputs):
                continue
            if node.op in _STRUCTURAL:
                for name in (name for name in node.outputs if name in outputs):
                    verdict.add(self._whole(name, [structural[name]], values))
            elif self.is_one_op:
                verdict.add(self._judge(node.outputs, self._alternatives(widening), values))
            else:
                verdict.add(self._among_others(node, values, rounded, widening))
            if verdict.difference:
                break
        return verdict

    def _among_others(
        self, node: Node, values: Values, rounded: set[str], widening: Widening
    ) -> Verdict:
        """Judge one op of a graph. Add its results to `rounded` if they may stand for others."""
        evaluation = Evaluation.of(self.graph, node, [values[name] for name in node.inputs])
        verdict = self._judge(node.outputs, self._widened(node, evaluation, widening), values)
        inexact = any(bound.is_inexact for bound in evaluation.bounds)
        if verdict.difference and inexact and self._is_fused(verdict.difference, rounded, widening):
            verdict.difference = None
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
        self, node: Node, evaluation: Evaluation, widening: Widening
    ) -> Iterator[Sequence[Bound]]:
        tolerance = widening(self.graph, node)
        dtypes = [self.graph.types[name].dtype for name in node.outputs]
        for bounds in evaluation.alternatives():
            yield list(map(tolerance.widen, bounds, dtypes)) if tolerance else bounds

    def _alternatives(self, widening: Widening) -> Iterable[Sequence[Bound]]:
        """Give the sets of bounds for the results of a graph of one op, with the stated values."""
        [node] = self.graph.nodes
        found = self._widened(node, self._own, widening)
        if not self.trial.expect:
            return found
        columns = []
        for name, bounds in zip(node.outputs, map(list, zip(*found, strict=True)), strict=True):
            if own := self._by_its_tolerance(name):
                bounds = [own] * len(bounds)
            elif expected := self.trial.expect.get(name):
                bounds = stated.for_one_op(bounds, expected.values, self.graph.types[name].dtype)
            columns.append(bounds)
        return zip(*columns, strict=True)

    def _by_its_tolerance(self, name: str) -> Bound | None:
        expected = self.trial.expect.get(name)
        if expected is None or expected.tolerance is None:
            return None
        values = unsigned(expected.values) if gives_unsigned(self.graph, name) else expected.values
        return expected.tolerance.bound(values, self.graph.types[name].dtype)

    def allowed(self, name: str, widening: Widening = as_specified) -> list[Bound]:
        """Bound an output of the graph as it stands. Meeting any one of the bounds is enough."""
        expected = self.trial.expect.get(name)
        if own := self._by_its_tolerance(name):
            return [own]
        if expected and not self.has_oracle:
            return [Bound("exact", expected.values)]
        if self.is_one_op:
            index = self.graph.nodes[0].outputs.index(name)
            return [bounds[index] for bounds in self._alternatives(widening)]
        if widening is as_specified:
            bound = self._carried[name]
        else:
            bound = carried_bounds(self.graph, self.trial.inputs, widening)[name]
        if expected:
            return stated.for_a_graph(bound, expected.values, self.graph.types[name].dtype)
        return [bound]

    def as_it_stands(
        self, outputs: Values, widening: Widening = as_specified, witness: Values | None = None
    ) -> Verdict:
        """Judge the unmodified graph's outputs, by stated values and bounds carried through it.

        An output needs no bound if it equals its `witness`, from a run that passed per op.
        """
        verdict, values = Verdict(), {**self.given, **outputs}
        for name in self.graph.outputs:
            if expected := self.trial.expect.get(name):
                alternatives = [[bound] for bound in self.allowed(name, widening)]
                verdict.add(self._judge([name], alternatives, values))
                known = None if expected.tolerance else expected.values
            else:
                known = witness[name] if witness else None
                if known is not None and known.tobytes() == outputs[name].tobytes():
                    continue
                verdict.add(self._whole(name, self.allowed(name, widening), values))
            # At the end of a network, even a bound that counts, such as 0 to 1, may say little.
            is_model = not self.trial.must_bound_outputs
            if is_model and known is not None and _strays(self.graph, outputs[name], known):
                verdict.add(Verdict(unbounded=name, strays=True))
        return verdict

    def _whole(self, name: str, bounds: list[Bound], values: Values) -> Verdict:
        """Judge a tensor by bounds that were carried through several ops."""
        verdict = self._judge([name], [[bound] for bound in bounds], values)
        low, high = bounds[0].limits()
        if not verdict.constrained or (values[name].dtype == bool and np.all(low != high)):
            verdict.unbounded = name
        return verdict

    def _judge(
        self, names: Sequence[str], alternatives: Iterable[Sequence[Bound]], values: Values
    ) -> Verdict:
        """Accept the first set of bounds that all the tensors meet; else report the closest."""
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


def _strays(graph: Graph, actual: Tensor, known: Tensor) -> bool:
    """Say whether two tensors share less than half the bits of the graph's coarsest result type."""
    dtypes = {held.types[name].dtype for held, node in graph.walk() for name in node.outputs}
    bits = [t.fraction_bits if t.is_float else t.bits - 1 for t in dtypes if t != "bool"]
    with np.errstate(all="ignore"):
        a, b = actual.astype(np.float64), known.astype(np.float64)
        errors = np.where((a == b) | np.isnan(a) & np.isnan(b), 0, a - b)
        allowed = np.linalg.norm(b[np.isfinite(b)]) * 2 ** (-min(bits, default=0) / 2)
        return not np.linalg.norm(errors) <= allowed


def _checked_results(graph: Graph, node: Node, operands: Sequence[Tensor]) -> list[Tensor]:
    """Some ERROR_IFs are on values, such as a zero point's, which another op may compute."""
    call = call_of(graph, node, operands)
    check_results(call)
    return Evaluation(call).results
