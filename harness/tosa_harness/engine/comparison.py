"""Running a valid graph on a backend as often as judging needs, and turning the verdict into words.

A graph of several ops runs twice: as it stands, and with every intermediate *exposed*, which means
made an output. Only to place a fault that has been found does it run again.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

from tosa_harness.engine.outcome import Outcome, WrongValues
from tosa_harness.judge.describe import describe, headline, label, worst_error
from tosa_harness.judge.framework import AS_EXPECTED
from tosa_harness.judge.judge import Judge
from tosa_harness.judge.rounding import BY_ROUNDING
from tosa_harness.judge.verdict import Values, Verdict, Witness
from tosa_harness.judge.widening import Widening, as_specified
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.graph import Graph

RunGraph = Callable[[Graph], Values]
"""Runs a graph on the backend under test, with the trial's inputs, and returns its outputs."""

_NOT_THE_MODEL = (
    "The backend computes the graph rightly, so the graph does not give the expected values: look"
    " at the front end that wrote it."
)
_STRICTER = (
    "This check is on purpose stricter than the specification's worst-case bound on a dot product."
    " A `tolerate` entry for an op widens it."
)


def compare(judge: Judge, run: RunGraph, widening: Widening) -> Outcome:
    """Judge a backend's values. `widening` is what the target's `tolerate` entries allow."""
    graph = judge.graph
    outputs = exposed = run(graph)
    if graph.intermediates and judge.has_oracle:
        exposed = run(graph.exposing(graph.intermediates))
    try:
        return _judged(judge, run, widening, outputs, exposed)
    except Unpredictable as error:
        status = "unpredictable" if judge.trial.must_constrain else "pass"
        return Outcome(status, message=f"after this backend's legal errors, {error}")


def _judged(
    judge: Judge, run: RunGraph, widening: Widening, outputs: Values, exposed: Values
) -> Outcome:
    """Judge the `outputs` of the graph as it stands, and the tensors of its `exposed` run."""
    # The specification's bounds come first, so that a pass that needs a `tolerate` entry shows.
    verdict = judge.verdict(outputs, exposed)
    outcome = Outcome("pass")
    if verdict.difference and widening is not as_specified:
        summary = headline(verdict.difference, verdict.is_end_to_end)
        outcome = Outcome("tolerated", message=f"{summary}; {worst_error(verdict.difference)}")
        verdict = judge.verdict(outputs, exposed, widening)
    outcome.elements, outcome.constrained = verdict.elements, verdict.constrained
    if verdict.difference:
        outcome.status, outcome.outputs = "mismatch", outputs
        # `difference` stays what the report shows. `evidence` is for the cause, and the search
        # below may move it to another tensor.
        outcome.difference = verdict.difference
        outcome.evidence = WrongValues(verdict.difference, is_in_op=not verdict.is_end_to_end)
        outcome.message = describe(verdict.difference, verdict.is_end_to_end)
        outcome.culprit = verdict.difference.node.op if verdict.difference.node else ""
        if verdict.difference.bound.rule == AS_EXPECTED:
            outcome.message += f"\n\n{_NOT_THE_MODEL}"
        if verdict.witness:  # set once each op has kept its own rule, so none is blamed yet
            _Search(judge, run, widening, verdict.witness).place(outcome)
    elif complaint := _why_nothing_is_checked(judge, verdict):
        outcome.constrained, outcome.message = 0, complaint
        if judge.trial.must_constrain:  # otherwise the case may pass with nothing checked
            outcome.status = "unpredictable"
    if judge.has_oracle and (judge.trial.is_model or not judge.is_one_op):
        _add_distance(outcome, judge, outputs, verdict)
    return outcome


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
    if judge.trial.is_model:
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
            outcome.message += "\n\nEach op is right by itself, so the stated values may be wrong."
            return
        if outcome.difference.bound.rule == BY_ROUNDING:
            outcome.message += f"\n\n{_STRICTER}"

    def _is_right(self, outputs: Values) -> bool:
        return self.judge.end_to_end(outputs, self.widening, self.witness).difference is None

    def _place_by_bisection(self, outcome: Outcome) -> None:
        """Find the intermediate whose exposure hides a fault that the unmodified graph shows."""
        graph, hidden = self.judge.graph, self.judge.graph.intermediates

        def passes(count: int) -> bool:
            return self._is_right(self.run(graph.exposing(hidden[:count])))

        # With none exposed the outputs are wrong, and with all of them right. So the last one of
        # the shortest run that passes is the one that matters.
        name = hidden[bisect_left(range(1, len(hidden)), True, key=passes)]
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
