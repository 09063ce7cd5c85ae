"""The judge of one trial: it holds a backend's outputs to what the specification allows.

A trial is a graph with all its data, and any values that the test expects. The oracle is our own
numpy implementation of TOSA, and a `Bound` is what it allows for a tensor. A graph of one operator
is held to that operator's rule. A larger one is judged op by op (`per_op.py`), on a run in which
every intermediate is an output, and then end to end (`end_to_end.py`), on a run of the graph as
it stands. Model files and manifests' graphs all come through here alike. A `widening` is the extra
error that a target's `tolerate` entries allow each op. `engine/comparison.py` is the main caller.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tosa_harness.case import Expected, Trial
from tosa_harness.judge import stated
from tosa_harness.judge.digits import lost_digits
from tosa_harness.judge.end_to_end import EndToEndCheck, distance, same_bits
from tosa_harness.judge.framework import framework_difference
from tosa_harness.judge.oracle_run import OracleRun, run_oracle
from tosa_harness.judge.per_op import PerOpCheck, widened_bounds
from tosa_harness.judge.suspects import Suspects
from tosa_harness.judge.verdict import Difference, Values, Verdict, Witness, hold, hold_to_any
from tosa_harness.judge.widening import Widening, as_specified
from tosa_harness.tosa.bounds import Bound
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import unsigned
from tosa_harness.tosa.validate import gives_unsigned, validate

_LARGE_COST = 100_000_000
"""The `OracleRun.cost` from which a dozen noisy runs take a noticeable part of a second."""


@dataclass
class Judge:
    """Judges any number of backends on one trial. The oracle's work is done once for them all."""

    trial: Trial
    _widened_check: EndToEndCheck | None = None
    _passed: dict[Hashable, Verdict] = field(default_factory=dict)
    _cleared: dict[Hashable, float] = field(default_factory=dict)
    _is_valid: bool = False

    @property
    def graph(self) -> Graph:
        return self.trial.graph

    @cached_property
    def given(self) -> Values:
        """The graph's inputs and constants."""
        return {**self.graph.known_values(), **self.trial.inputs}

    @cached_property
    def is_one_op(self) -> bool:
        """Whether the outputs are all results of a single computing operator."""
        nodes = self.graph.nodes
        return (
            len(nodes) == 1
            and not record_for(self.graph, nodes[0]).runs_on_host
            and set(self.graph.outputs) <= set(nodes[0].outputs)
        )

    @cached_property
    def has_oracle(self) -> bool:
        """False for a graph with an unknown CUSTOM operator, which only stated values can judge."""
        return all(record_for(region, node).has_oracle for region, node in self.graph.walk())

    def prepare(self) -> None:
        """Run the oracle. Raises `InvalidGraph`, `Unpredictable` or `Unsupported` if it cannot."""
        if not self._is_valid:
            validate(self.graph, self.trial.inputs)
            self._is_valid = True
        # A graph with no oracle can be judged only if the test states every output. If it does not,
        # running the oracle raises the `Unsupported` that says so.
        if self.has_oracle or not self._stated.keys() >= set(self.graph.outputs):
            _ = self._evaluation if self.is_one_op else self._oracle_run

    def verdict(
        self, outputs: Values, exposed: Values, widening: Widening = as_specified
    ) -> Verdict:
        """Judge a backend's two runs: the graph as it stands, and with intermediates exposed.

        For a graph with none to expose, or with no oracle, the two are the same run. Raises
        `Unpredictable` if the backend's legal errors give some op operands that break a REQUIRE.
        """
        verdict = self._by_specification(outputs, exposed, widening)
        if not verdict.difference and (difference := self._unlike_expected(outputs, widening)):
            return replace(verdict, difference=difference, is_end_to_end=True, witness=None)
        return verdict

    def _unlike_expected(self, outputs: Values, widening: Widening) -> Difference | None:
        """Find that a graph, though rightly computed, does not give the values expected of it."""
        expect = self.trial.expect
        framework = {name: one.values for name, one in expect.items() if one.from_framework}
        # Neither a stated tolerance nor a single operator's rule grows with the graph's noise.
        by_spread = {
            name: one.values
            for name, one in self._stated.items()
            if not (self.is_one_op or self._stated_bound(name))
        }
        if not (framework or by_spread):
            return None
        spread = self._check(widening).spread
        difference = framework_difference(spread, framework, outputs)
        return difference or lost_digits(spread, framework | by_spread, outputs)

    def _by_specification(self, outputs: Values, exposed: Values, widening: Widening) -> Verdict:
        if not self.has_oracle:
            return self.end_to_end(outputs, widening)
        if self.is_one_op:
            return self.per_op(exposed, widening)
        # A suspect is an op that keeps its own rule, yet errs more than rounding usually does.
        suspects = Suspects(self.graph, {**self.given, **exposed}, widening, self._cleared)
        runs_agree = all(same_bits(outputs[name], exposed[name]) for name in self.graph.outputs)
        prefers_suspects = runs_agree and self._prefers_suspects(outputs)
        per_op = self.per_op(exposed, widening, suspects.examine if prefers_suspects else None)
        if per_op.difference:
            return per_op
        witness = Witness(exposed, suspects.worst, vouches=not per_op.undecided)
        is_checked_per_op = (
            witness.vouches and runs_agree and per_op.constrained and not per_op.unchecked
        )
        # The end-to-end check would pass these outputs, and could only add how narrowly.
        if prefers_suspects and is_checked_per_op and not suspects.exist():
            share = suspects.share_of_allowed if self.trial.measures_margin else 0.0
            return Verdict(
                per_op.elements, per_op.constrained, share_of_allowed=share, witness=witness
            )
        verdict = self.end_to_end(outputs, widening, witness)
        # Exposing intermediates can change what a compiler fuses, so both runs must pass.
        if not (verdict.difference or runs_agree or self._passes_as_witness(witness, widening)):
            verdict.difference = self.end_to_end(exposed, widening, witness).difference
        # Outputs that no end-to-end bound checks are still right if every op before them is.
        if verdict.unchecked and is_checked_per_op and not suspects.exist():
            verdict.unchecked = ""
        verdict.witness = witness
        return verdict

    def _passes_as_witness(self, witness: Witness, widening: Widening) -> bool:
        return not self._stated and self._check(widening).passes_as_witness(witness)

    def _prefers_suspects(self, outputs: Values) -> bool:
        """Say whether to look for a suspect before making noisy runs, which a pass then spares.

        The search costs about four runs. For a large graph, that is less than the noisy ones do.
        """
        if self._stated:  # only the end-to-end check reads stated values
            return False
        if not self.trial.measures_margin:
            return True
        oracle = self._oracle_run
        if oracle.cost < _LARGE_COST:
            return False
        return not all(same_bits(outputs[name], right) for name, right in oracle.outputs.items())

    def per_op(
        self,
        exposed: Values,
        widening: Widening = as_specified,
        on_evaluation: Callable[[Node, Evaluation], None] | None = None,
    ) -> Verdict:
        """Judge each op, or group of ops, on the operands that the backend gave it."""
        graph, test_set = self.graph, self.trial.test_set
        if not self.is_one_op:
            return PerOpCheck(
                graph, self.given, exposed, widening, test_set, self._passed, on_evaluation
            ).verdict()
        bounds, values = self._one_op_bounds(widening), {**self.given, **exposed}
        return hold_to_any(graph, graph.nodes[0].outputs, bounds, values, test_set)

    def end_to_end(
        self, outputs: Values, widening: Widening = as_specified, witness: Witness | None = None
    ) -> Verdict:
        """Judge the graph's outputs alone, with the help of any run that has passed `per_op`."""
        verdict = Verdict(is_end_to_end=True)
        if self.has_oracle:
            verdict = self._check(widening).verdict(outputs, witness)
        values = {**self.given, **outputs}
        for name in self.graph.outputs:
            if bound := self._stated_bound(name):
                verdict.add(hold(self.graph, name, bound, values))
        return verdict

    def distance(self, outputs: Values) -> dict[str, float]:
        """Measure how far outputs lie from the oracle's: `absolute` and `relative`."""
        if not self.is_one_op:
            return distance(outputs, self._oracle_run.outputs)
        results = dict(zip(self.graph.nodes[0].outputs, self._evaluation.results, strict=True))
        return distance(outputs, {name: results[name] for name in self.graph.outputs})

    def distance_from_expected(self, outputs: Values) -> dict[str, float]:
        """Measure the same beside the values that the test or `--expect` gives."""
        return distance(outputs, {name: one.values for name, one in self.trial.expect.items()})

    def allowed(self, name: str) -> list[Bound]:
        """Bound one output, for a test that is exported. Meeting any of the bounds is enough."""
        if bound := self._stated_bound(name):
            return [bound]
        if not self.is_one_op:
            return [self._check(as_specified).allowed(name)]
        index = self.graph.nodes[0].outputs.index(name)
        return [bounds[index] for bounds in self._one_op_bounds(as_specified)]

    @cached_property
    def _stated(self) -> dict[str, Expected]:
        """The expected values that take part in the specification's own checks."""
        return {name: one for name, one in self.trial.expect.items() if not one.from_framework}

    @cached_property
    def _evaluation(self) -> Evaluation:
        [node] = self.graph.nodes
        return Evaluation.of(self.graph, node, [self.given[name] for name in node.inputs])

    @cached_property
    def _oracle_run(self) -> OracleRun:
        return run_oracle(self.graph, self.trial.inputs)

    @cached_property
    def _plain_check(self) -> EndToEndCheck:
        expect = self._stated
        names = [name for name in self.graph.outputs if not self._stated_bound(name)]
        values = {name: expect[name].values for name in names if name in expect}
        return EndToEndCheck(self._oracle_run, as_specified, names, values)

    def _check(self, widening: Widening) -> EndToEndCheck:
        """Return the end-to-end check. The last widened one is kept, as bisection asks again."""
        if widening is as_specified:
            return self._plain_check
        if self._widened_check is None or self._widened_check.widening is not widening:
            self._widened_check = replace(self._plain_check, widening=widening)
        return self._widened_check

    def _one_op_bounds(self, widening: Widening) -> Iterable[Sequence[Bound]]:
        """Give the alternative sets of bounds for a single operator, with any stated values."""
        [node] = self.graph.nodes
        found: Iterable[Sequence[Bound]]
        found = widened_bounds(self._evaluation, widening(self.graph, node))
        if not self._stated:
            return found
        if is_joint := bool(self._evaluation.bounds[0].joint):
            pairs = zip(node.outputs, self._evaluation.results, strict=True)
            values = [self._stated[n].values if n in self._stated else one for n, one in pairs]
            found = stated.for_joint_rule(list(found), values)
        # `found` has one bound for each result in each alternative: unflushed operands, and perhaps
        # flushed ones. Stated values apply to one result, so regroup by result, and then back.
        by_result = []
        for name, bounds in zip(node.outputs, map(list, zip(*found, strict=True)), strict=True):
            if own := self._stated_bound(name):
                bounds = [own] * len(bounds)
            elif (expected := self._stated.get(name)) and not is_joint:
                bounds = stated.for_one_op(bounds, expected.values, self.graph.types[name].dtype)
            by_result.append(bounds)
        return zip(*by_result, strict=True)

    def _stated_bound(self, name: str) -> Bound | None:
        """Return an output's bound if the test's own values judge it, in place of the oracle."""
        expected = self._stated.get(name)
        if expected is None:
            return None
        if expected.tolerance is None:
            return None if self.has_oracle else Bound("exact", expected.values)
        values = unsigned(expected.values) if gives_unsigned(self.graph, name) else expected.values
        return expected.tolerance.bound(values, self.graph.types[name].dtype)
