"""Judging the outputs of a graph of several ops, whatever the backend did in between.

Two checks apply. `spread.py` holds each element to the error that rounding usually gives, which is
the narrower check for a deep graph. `intervals.py` holds it to the worst case of each op's rule,
which is the narrower one for a few ops, and is exact where all the ops are. Neither tells -0
from +0, which `zeros.py` does.

The *oracle* is the harness's own numpy run of the graph. A `Witness` is another run of the backend,
with every intermediate made an output, in which each op kept its own rule. A `Widening` gives the
extra error that the user tolerates in a node.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tosa_harness.judge import stated, zeros
from tosa_harness.judge.intervals import propagate_bounds
from tosa_harness.judge.last_layers import LastLayers
from tosa_harness.judge.oracle_run import OracleRun
from tosa_harness.judge.spread import Spread, SpreadBound
from tosa_harness.judge.verdict import (
    Difference,
    Values,
    Verdict,
    Witness,
    hold,
    shares_of_allowed,
)
from tosa_harness.judge.widening import Widening
from tosa_harness.tosa.bounds import Bound, outside
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.types import Tensor, unsigned
from tosa_harness.tosa.validate import call_of

_COMPARED_IN_PLACE = 1 << 13
"""From this many elements, copying two tensors' bytes costs more than a call of numpy does."""


@dataclass
class EndToEndCheck:
    """Judges any number of runs of one graph on one set of inputs, and keeps its bounds."""

    oracle: OracleRun
    widening: Widening
    names: list[str]
    """The outputs to judge."""
    stated_values: Mapping[str, Tensor] = field(default_factory=dict)
    """What the test expects of some of them, with no tolerance of its own."""

    @cached_property
    def spread(self) -> Spread:
        return Spread(self.oracle, self.widening)

    @cached_property
    def _spread_freeing_undefined(self) -> Spread:
        return Spread(self.oracle, self.widening, frees_undefined=True)

    @cached_property
    def worst_case(self) -> dict[str, Bound]:
        """The bound of each output by interval arithmetic, moved onto any stated values."""
        graph = self.oracle.graph
        bounds = propagate_bounds(graph, self.oracle.inputs, self.widening)
        return bounds | {
            name: stated.for_worst_case(bounds[name], values, graph.types[name].dtype)
            for name, values in self.stated_values.items()
        }

    @cached_property
    def _last_layers(self) -> LastLayers:
        return LastLayers(self.oracle, self.widening)

    @cached_property
    def _fixed_signs(self) -> dict[str, Tensor | np.bool_]:
        return zeros.fixed_signs(self.oracle.graph, self.oracle.inputs, self.widening)

    def verdict(self, outputs: Values, witness: Witness | None = None) -> Verdict:
        """Judge a run's outputs."""
        verdict, values = self._by_spread(outputs, witness), self._known(outputs)
        for name in self.names:
            if verdict.difference:
                break
            # Stated values move the worst case, so then it is always applied.
            if name in self.stated_values or not self._is_plainly_possible(name, outputs, witness):
                bound = self.worst_case[name]
                verdict.difference = hold(self.oracle.graph, name, bound, values).difference
        verdict.difference = verdict.difference or self._wrong_zeros(outputs, witness)
        verdict.is_end_to_end = True
        return verdict

    def _wrong_zeros(self, outputs: Values, witness: Witness | None) -> Difference | None:
        """Return the first output with a zero of a sign that no legal backend gives it."""
        graph = self.oracle.graph
        # Working out the fixed signs is costly, so it waits for a zero that differs from the
        # oracle's, and from that of any run in which each op was held to its own rule.
        for name in self.names:
            actual, right = outputs[name], self.oracle.outputs[name]
            if not graph.types[name].dtype.is_float or same_bits(actual, right):
                continue
            wrong = zeros.zeros_of_other_sign(actual, right)
            if wrong.any() and witness and witness.outputs.keys() >= set(graph.intermediates):
                wrong &= unsigned(actual) != unsigned(witness.outputs[name])
            if wrong.any() and (wrong := wrong & self._fixed_signs[name]).any():
                bound = Bound(zeros.RULE, right)
                return Difference(graph, name, bound, actual, wrong, self._known(outputs))
        return None

    def passes_as_witness(self, witness: Witness) -> bool:
        """Try to show that a witness's own outputs pass, without making any more noisy runs.

        `verdict` accepts them after the last run if the witness has no suspect. For a large graph
        the search for one costs less than the runs do, unless those made so far are enough.
        The test must state no values.
        """
        if self.oracle.is_small or not witness.vouches:
            return False
        bounds = self.spread.so_far()
        if bounds and not self._within(bounds, witness.outputs).difference:
            return False
        return not witness.suspect()

    def _is_plainly_possible(self, name: str, outputs: Values, witness: Witness | None) -> bool:
        """Try to show that an output is within the worst case, without its costly arithmetic."""
        # The oracle's and the witness's own outputs are within it.
        known = [self.oracle.outputs, *([witness.outputs] if witness and witness.vouches else [])]
        if any(same_bits(outputs[name], one[name]) for one in known):
            return True
        return not self.oracle.is_small and self._last_layers.allow(name, outputs[name])

    def _by_spread(self, outputs: Values, witness: Witness | None) -> Verdict:
        """Hold the outputs to the spread of noisy runs, trying the cheapest ways to pass first."""
        size = sum(outputs[name].size for name in self.names)
        # `Verdict(size, size)` is a pass in which every element counts as checked.
        wanted = {**self.oracle.outputs, **self.stated_values}
        if all(same_bits(outputs[name], wanted[name]) for name in self.names):
            return Verdict(size, size)
        # With no noise the worst case alone decides, unless a subnormal that may be flushed has
        # made it too wide to check anything.
        if not (self._has_inexact_ops or any(np.any(self.worst_case[n].loose) for n in self.names)):
            return Verdict(size, size)
        verdict = self._by_runs(self.spread, outputs, witness)
        # Lying beyond the spread proves nothing if most runs gave no outputs, or if the backend may
        # have left an op's domain. The runs are then made again, and in those an element that
        # breaks a REQUIRE may be anything.
        if not verdict or (verdict.difference and witness and not witness.vouches):
            verdict = self._by_runs(self._spread_freeing_undefined, outputs, witness)
        return verdict or Verdict(size, unchecked=self.names[0])

    def _by_runs(self, spread: Spread, outputs: Values, witness: Witness | None) -> Verdict | None:
        """Give the verdict of one set of noisy runs, or None if too few of them gave outputs."""
        for bounds in spread.candidates():
            verdict = self._within(bounds, outputs)
            if not verdict.difference:
                return verdict
        for bounds in spread.erring_when_exact:
            verdict = self._within(bounds, outputs)
            if not verdict.difference and not verdict.unchecked:
                return verdict
        if not spread.is_reliable:
            return None
        bounds = spread.along_oracle_path()
        # If no op of the witness erred more than rounding usually does, its outputs are right too,
        # even where no noisy run reached them.
        if witness and witness.vouches and not witness.suspect():
            bounds = {name: bounds[name].allowing(witness.outputs[name]) for name in self.names}
        return self._within(bounds, outputs)

    @cached_property
    def _has_inexact_ops(self) -> bool:
        for region, node in self.oracle.graph.walk():
            if not record_for(region, node).runs_on_host:
                call = call_of(region, node)
                if self.widening(region, node) or not call.op.precision.rule.is_exact(call):
                    return True
        return False

    def _within(self, bounds: Mapping[str, SpreadBound], outputs: Values) -> Verdict:
        """Hold all the outputs to one set of the spread's bounds."""
        verdict, values = Verdict(), self._known(outputs)
        for name in self.names:
            bound, actual = bounds[name], outputs[name]
            if name in self.stated_values:
                dtype = self.oracle.graph.types[name].dtype
                bound = stated.for_spread(bound, self.stated_values[name], dtype)
            found = hold(self.oracle.graph, name, bound, values)
            found.constrained = bound.checked(actual)
            # An output counts as unchecked if under half of its elements were really checked.
            found.unchecked = name if 2 * found.constrained < actual.size else ""
            wrong = found.difference.wrong if found.difference else np.zeros((), np.bool_)
            share = float(shares_of_allowed(bound, actual, wrong).max())
            verdict.share_of_allowed = max(verdict.share_of_allowed, share)
            verdict.add(found)
        return verdict

    def _known(self, outputs: Values) -> Values:
        return {**self.oracle.graph.known_values(), **self.oracle.inputs, **outputs}

    def allowed(self, name: str) -> Bound:
        """Return one bound for an output, as narrow as both checks together where they agree."""
        worst, dtype = self.worst_case[name], self.oracle.graph.types[name].dtype
        # `above` and `below` are the errors that a bound allows. With none, nothing can narrow it.
        if worst.above is None or not worst.is_inexact:
            return worst
        spread = self.spread.widest()[name]
        if name in self.stated_values:
            spread = stated.for_spread(spread, self.stated_values[name], dtype)
        with np.errstate(all="ignore"):
            least, most = spread.limits()
            below = worst.above if worst.below is None else worst.below
            # The spread narrows an element only where it holds the worst case's expected value, and
            # is a plain finite range. One that `also` allows an infinity or a NaN does not fit in
            # one range, so there the worst case stays.
            narrows = ~outside(spread, worst.expected, dtype) & np.isfinite(least + most)
            narrows &= np.isfinite(worst.expected) & np.all(np.isfinite(spread.also), axis=0)
            above = np.where(narrows, np.fmin(worst.above, most - worst.expected), worst.above)
            below = np.where(narrows, np.fmin(below, worst.expected - least), below)
        return Bound(spread.rule, worst.expected, above, below)


def same_bits(first: Tensor, second: Tensor) -> bool:
    """Compare two tensors bit by bit, so that equal NaNs are the same, and -0 and 0 are not."""
    if first.size < _COMPARED_IN_PLACE or first.shape != second.shape:
        return first.tobytes() == second.tobytes()
    return first.itemsize == second.itemsize and np.array_equal(unsigned(first), unsigned(second))


def distance(outputs: Values, right: Values) -> dict[str, float]:
    """Measure how far outputs lie from the oracle's, among the elements that are finite in both.

    `absolute` is the largest error of any element. `relative` is the Euclidean norm of an output's
    errors divided by that of its right values, for the output in which that is largest.
    """
    absolute = relative = 0.0
    with np.errstate(all="ignore"):
        for name, tensor in right.items():
            if same_bits(tensor, outputs[name]):
                continue
            wanted, actual = tensor.astype(np.float64), outputs[name].astype(np.float64)
            finite = np.isfinite(wanted) & np.isfinite(actual)
            errors = np.abs(actual[finite] - wanted[finite])
            absolute = max(absolute, float(errors.max(initial=0)))
            if scale := np.linalg.norm(wanted[finite]):
                relative = max(relative, float(np.linalg.norm(errors) / scale))
    return {"absolute": absolute, "relative": relative}
