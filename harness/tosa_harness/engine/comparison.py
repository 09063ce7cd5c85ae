"""Running a valid graph on a backend as often as judging needs, and turning the verdict into words.

A graph of several ops runs twice: as it stands, and with its intermediates *exposed*, which means
made outputs. `planned_graphs` lists those runs, so that a batch or a pack can hold them before any
has returned. Only to place a fault that has been found does the graph run again, and what happens
in those runs never changes the status.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tosa_harness.backend import Run
from tosa_harness.engine.outcome import Ended, NotRun, Outcome, WrongValues
from tosa_harness.judge.describe import describe, headline, label, worst_error
from tosa_harness.judge.digits import HALF_THE_DIGITS
from tosa_harness.judge.framework import AS_EXPECTED
from tosa_harness.judge.judge import Judge
from tosa_harness.judge.rounding import BY_ROUNDING
from tosa_harness.judge.verdict import Values, Verdict, Witness
from tosa_harness.judge.widening import Widening, as_specified
from tosa_harness.targets.interface import Interface
from tosa_harness.tosa.errors import Refused, Unpredictable
from tosa_harness.tosa.graph import Graph

RunGraph = Callable[[Graph], Values]
"""Runs a graph on the backend under test, with the trial's inputs, and returns its outputs."""

_FAULTS_OF_THE_GRAPH = {
    AS_EXPECTED: (
        "The backend computes the graph rightly, so the graph does not give the expected values:"
        " look at the front end that wrote it."
    ),
    HALF_THE_DIGITS: (
        "The backend computes the graph rightly, but on these inputs the graph loses so many digits"
        " to rounding that it cannot confirm the expected values. Look in its lowering for a"
        " difference of nearly equal terms, or accept the loss with a manifest's `expect` and"
        " `tolerance`."
    ),
}
"""What to say of a mismatch that no op is to blame for, by the rule that it breaks."""
_STRICTER = (
    "This check is on purpose stricter than the specification's worst-case bound on a dot product."
    " A `tolerate` entry for an op widens it."
)
_STEPS_ASKED_AHEAD = 6
"""A bisection that must wait for its runs asks for all that its next steps may need: up to 63."""


def planned_graphs(judge: Judge, interface: Interface) -> list[Graph]:
    """List the graphs that decide a trial's status: its own, and any with intermediates exposed."""
    graph = judge.graph
    if judge.trial.invalid or not judge.has_oracle or not (names := interface.exposable(graph)):
        return [graph]
    return [graph, graph.exposing(names)]


def planned_runs(judge: Judge, interface: Interface) -> list[Run]:
    return [Run(graph, judge.trial.inputs) for graph in planned_graphs(judge, interface)]


def compare(
    judge: Judge, run: RunGraph, widening: Widening, interface: Interface, is_op_by_op: bool
) -> Outcome:
    """Judge a backend's values. `widening` is what the target's `tolerate` entries allow.

    `is_op_by_op` says that the backend gives the same outputs whatever else is exposed.
    """
    graph, *exposing = planned_graphs(judge, interface)
    first = run(exposing.pop() if exposing and is_op_by_op else graph)
    outputs = {name: first[name] for name in graph.outputs}
    comparison = _Comparison(judge, run, widening, outputs, exposed=first)
    try:
        if exposing:
            comparison.exposed = run(exposing[0])
    except Ended as ended:
        if ended.outcome.status != "unsupported":
            raise
        comparison.unsupported = exposing[0]
    try:
        return comparison.outcome()
    except Unpredictable as error:
        status = "unpredictable" if judge.trial.must_constrain else "pass"
        return Outcome(status, message=f"after this backend's legal errors, {error}")


@dataclass
class _Comparison:
    """The planned runs of one trial, once the backend has answered them."""

    judge: Judge
    run: RunGraph
    widening: Widening
    outputs: Values
    """From the graph as it stands."""
    exposed: Values
    """From the run with intermediates exposed or, if there was none, the `outputs` again."""
    unsupported: Graph | None = None
    """The graph with intermediates exposed, if the backend runs only the graph as it stands."""

    def outcome(self) -> Outcome:
        judge = self.judge
        # The specification's bounds come first, so that a pass that needs a `tolerate` entry shows.
        verdict = judge.verdict(self.outputs, self.exposed)
        outcome = Outcome("pass")
        if verdict.difference and self.widening is not as_specified:
            summary = headline(verdict.difference, verdict.is_end_to_end)
            outcome = Outcome("tolerated", message=f"{summary}; {worst_error(verdict.difference)}")
            verdict = judge.verdict(self.outputs, self.exposed, self.widening)
        outcome.elements, outcome.constrained = verdict.elements, verdict.constrained
        if verdict.difference:
            self._report(self._with_fewer_exposed(outcome) or verdict, outcome)
        elif complaint := _why_nothing_is_checked(judge, verdict):
            outcome.constrained, outcome.message = 0, complaint
            if judge.trial.must_constrain:  # otherwise the case may pass with nothing checked
                outcome.status = "unpredictable"
        outcome.judged = self._fineness()
        if judge.has_oracle and (judge.trial.is_model or not judge.is_one_op):
            _add_distance(outcome, judge, self.outputs, verdict)
        return outcome

    def _fineness(self) -> str:
        """Say how finely the graph was judged, as the field `judged` of a result does."""
        if not self.judge.has_oracle:
            return "end-to-end"
        computed = [n for n in self.judge.graph.intermediates if n not in self.judge.given]
        seen = [name for name in computed if name in self.exposed]
        return "per-op" if seen == computed else "per-group" if seen else "end-to-end"

    def _with_fewer_exposed(self, outcome: Outcome) -> Verdict | None:
        """Place a fault on a backend that would not expose all that it was asked to.

        It has shown that it returns the types of the graph's outputs, so it is asked for those.
        """
        graph = self.judge.graph
        if self.unsupported is None:
            return None
        returned = Interface(returns={graph.types[name].dtype for name in graph.outputs})
        fewer = graph.exposing(returned.exposable(graph))
        if fewer.outputs in (graph.outputs, self.unsupported.outputs):
            return None
        try:
            exposed = self.run(fewer)
            verdict = self.judge.verdict(self.outputs, exposed, self.widening)
        except NotRun:
            outcome.wanted.append(Run(fewer, self.judge.trial.inputs))
            return None
        except (Ended, Refused, Unpredictable):
            return None
        if not verdict.difference:
            return None
        self.exposed = exposed
        return verdict

    def _report(self, verdict: Verdict, outcome: Outcome) -> None:
        """Make an outcome the mismatch that a verdict found."""
        assert verdict.difference
        outcome.status, outcome.outputs = "mismatch", self.outputs
        # `difference` stays what the report shows. `evidence` is for the cause, and the search
        # below may move it to another tensor.
        outcome.difference = verdict.difference
        outcome.evidence = WrongValues(verdict.difference, is_in_op=not verdict.is_end_to_end)
        outcome.message = describe(verdict.difference, verdict.is_end_to_end)
        outcome.culprit = verdict.difference.node.op if verdict.difference.node else ""
        if advice := _FAULTS_OF_THE_GRAPH.get(verdict.difference.bound.rule):
            outcome.culprit, outcome.message = "", f"{outcome.message}\n\n{advice}"
        if verdict.witness:  # set once each op has kept its own rule, so none is blamed yet
            _Search(self.judge, self.run, self.widening, verdict.witness).place(outcome)


def _why_nothing_is_checked(judge: Judge, verdict: Verdict) -> str:
    if verdict.unchecked:
        return (
            f"rounding alone can change {verdict.unchecked} so much that nothing shows it to be "
            "right: choose other inputs, or give it `expect` with a `tolerance`"
        )
    if not verdict.constrained and not verdict.witness and judge.trial.must_constrain:
        return "on these inputs the rule constrains no element, so the case checks nothing"
    return ""


def _add_distance(outcome: Outcome, judge: Judge, outputs: Values, verdict: Verdict) -> None:
    """Record the end-to-end error, and for a model, put it in the message too."""
    found = outcome.end_to_end = judge.distance(outputs)
    sentence = (
        f"end to end, the largest error beside the oracle is {found['absolute']:.3g} "
        f"({found['relative']:.3g} of the outputs, by the Euclidean norm)"
    )
    if outcome.status != "mismatch" and verdict.is_end_to_end:
        found["of_allowed"] = verdict.share_of_allowed
        if verdict.share_of_allowed:
            sentence += f", at most {verdict.share_of_allowed:.0%} of what rounding explains"
    elif outcome.status != "mismatch" and verdict.witness and judge.trial.measures_margin:
        found["of_allowed"] = share = verdict.share_of_allowed
        sentence += f"; each dot product errs by at most {share:.0%} of what rounding explains"
    if outcome.status != "mismatch" and judge.trial.is_model and judge.trial.expect:
        missed = judge.distance_from_expected(outputs)
        sentence += (
            f"; beside the expected values, the largest error is {missed['absolute']:.3g} "
            f"({missed['relative']:.3g} of them)"
        )
    if outcome.judged != "per-op":
        sentence += f"; not every intermediate was returned, so it was judged {outcome.judged}"
    # A distance of 0 would mislead beside a wrong NaN, or where the oracle shares the fault.
    is_of_the_graph = outcome.difference and outcome.difference.bound.rule in _FAULTS_OF_THE_GRAPH
    misleads = outcome.status == "mismatch" and (is_of_the_graph or not found["absolute"])
    if judge.trial.is_model and not misleads:
        outcome.message = "\n\n".join(filter(None, (outcome.message, sentence)))


@dataclass
class _Search:
    """Looks for the op behind wrong outputs, after every op has passed its own rule."""

    judge: Judge
    run: RunGraph
    widening: Widening
    witness: Witness

    def place(self, outcome: Outcome) -> None:
        """Name the op at fault in the outcome's `culprit` and message."""
        assert outcome.difference
        if self._is_right(self.witness.outputs):
            self._place_by_bisection(outcome)
        elif (suspect := self.witness.suspect()) and suspect.node:
            outcome.culprit, outcome.evidence = suspect.node.op, WrongValues(suspect)
            outcome.message += (
                f"\n\nEach op keeps its own rule, but this one stands out:\n{describe(suspect)}"
            )
        elif outcome.difference.name in self.judge.trial.expect:
            outcome.culprit = ""
            outcome.message += "\n\nEach op is right by itself, so the stated values may be wrong."
            return
        if outcome.difference.bound.rule == BY_ROUNDING:
            outcome.message += f"\n\n{_STRICTER}"

    def _is_right(self, outputs: Values) -> bool:
        return self.judge.end_to_end(outputs, self.widening, self.witness).difference is None

    def _place_by_bisection(self, outcome: Outcome) -> None:
        """Find the intermediate whose exposure hides a fault that the unmodified graph shows."""
        graph = self.judge.graph
        exposed = [name for name in graph.intermediates if name in self.witness.outputs]
        # With none exposed the outputs are wrong, and with all of them right. So the last one of
        # the shortest run that passes is the one that matters.
        wrong, right = 0, len(exposed)
        while right - wrong > 1:
            middle = (wrong + right) // 2
            try:
                passes = self._is_right(self.run(graph.exposing(exposed[:middle])))
            except NotRun:
                graphs = (graph.exposing(exposed[:count]) for count in _middles(wrong, right))
                outcome.wanted += [Run(one, self.judge.trial.inputs) for one in graphs]
                return
            except (Ended, Refused):
                return
            wrong, right = (wrong, middle) if passes else (middle, right)
        name = exposed[right - 1]
        [source] = [node for node in graph.nodes if name in node.outputs]
        reading = [node for node in graph.nodes if name in node.inputs]
        readers = " and ".join(label(graph, node) for node in reading)
        assert outcome.difference
        outcome.culprit, fused = source.op, (source, reading[0] if reading else None)
        outcome.evidence = WrongValues(outcome.difference, is_in_op=False, fused=fused)
        outcome.message += (
            f"\n\nEach op is right by itself, and the fault goes once {name} is an output: "
            f"it lies where {label(graph, source)} feeds {readers or 'nothing'}."
        )


def _middles(low: int, high: int, steps: int = _STEPS_ASKED_AHEAD) -> list[int]:
    """List the points that the next steps of a bisection between two others may try."""
    if not steps or high - low <= 1:
        return []
    middle = (low + high) // 2
    return [middle, *_middles(low, middle, steps - 1), *_middles(middle, high, steps - 1)]
