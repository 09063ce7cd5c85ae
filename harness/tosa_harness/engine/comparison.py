"""Running a valid graph on a backend, as often as judging needs, and comparing the values."""

from bisect import bisect_left
from collections.abc import Callable

from tosa_harness.engine.outcome import Outcome
from tosa_harness.judge.carry import Widening
from tosa_harness.judge.describe import describe, label, worst_error
from tosa_harness.judge.diff import Judge, Values, as_specified
from tosa_harness.tosa.graph import Graph

Run = Callable[[Graph], Values]


def compare(judge: Judge, run: Run, widening: Widening) -> Outcome:
    graph = judge.graph
    outputs = exposed = run(graph)
    if graph.intermediates and judge.has_oracle:
        exposed = run(graph.exposing(graph.intermediates))
    verdict, whole = judge.verdict(outputs, exposed, as_specified)
    status, message, difference = "pass", "", verdict.difference
    if difference and widening is not as_specified:
        message = f"{describe(difference, whole).splitlines()[0]}; {worst_error(difference)}"
        verdict, whole = judge.verdict(outputs, exposed, widening)
        status, difference = "tolerated", verdict.difference
    outcome = Outcome(
        status, message=message, elements=verdict.elements, constrained=verdict.constrained
    )
    if difference:
        outcome.status, outcome.message = "mismatch", describe(difference, whole)
        outcome.difference, outcome.outputs = difference, outputs
        outcome.culprit = difference.node.op if difference.node else ""
        if whole and exposed is not outputs:
            _locate(judge, run, widening, outcome, exposed)
    elif verdict.unbounded:
        outcome.constrained = 0
        outcome.message = (
            f"no bound is narrow enough to show that {verdict.unbounded} is right"
            + ", and it is far from what was expected of it" * verdict.strays
            + ": give the outputs `expect` with a `tolerance`"
        )
        if judge.trial.must_bound_outputs or verdict.strays:
            outcome.status = "unpredictable"
    elif not verdict.constrained and judge.trial.must_constrain:
        outcome.status = "unpredictable"
        outcome.message = (
            "on these inputs the rule constrains no element, so the case checks nothing"
        )
    return outcome


def _locate(judge: Judge, run: Run, widening: Widening, outcome: Outcome, exposed: Values) -> None:
    """Find the tensor whose exposure hides a fault that only the unmodified graph shows."""
    graph, hidden = judge.graph, judge.graph.intermediates

    def passes(count: int) -> bool:
        outputs = run(graph.exposing(hidden[:count]))
        return judge.as_it_stands(outputs, widening, exposed).difference is None

    if judge.as_it_stands(exposed, widening, exposed).difference:
        outcome.message += "\n\nEach op is right by itself, so the stated values may be wrong."
        return
    name = hidden[bisect_left(range(1, len(hidden)), True, key=passes)]
    [source] = [node for node in graph.nodes if name in node.outputs]
    takers = " and ".join(label(graph, node) for node in graph.nodes if name in node.inputs)
    outcome.culprit = source.op
    outcome.message += (
        f"\n\nEach op is right by itself, and the fault goes once {name} is an output: "
        f"it lies where {label(graph, source)} feeds {takers}."
    )
