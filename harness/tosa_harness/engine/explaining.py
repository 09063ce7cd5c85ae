"""Giving a failure its cause, with further runs of the backend where they place the fault.

The package `causes` reads the evidence. This module chooses what to ask of it, and runs the parts
of a graph that it proposes: for an error, to find the op or pair that brings the error about, and
for a wrong branch or loop, to find the op within it that is wrong.
"""

from collections.abc import Callable

from tosa_harness.case import Trial
from tosa_harness.causes import values
from tosa_harness.causes.cause import Cause, cause_in
from tosa_harness.causes.diagnostics import Symptom, cause_of_symptom
from tosa_harness.causes.parts import inner_ops, own_nodes, small_parts
from tosa_harness.engine.outcome import Outcome, WrongValues
from tosa_harness.targets.interface import Interface
from tosa_harness.tosa.graph import Graph

RunPart = Callable[[Trial], Outcome]
"""Runs and judges a part of the failing trial, on the same backend."""


def plain_cause(graph: Graph, outcome: Outcome) -> Cause:
    """Explain a failure by the evidence that is at hand, with no further run."""
    evidence = outcome.evidence
    if isinstance(evidence, WrongValues):
        return _of_wrong_values(evidence)
    return cause_of_symptom(_symptom(outcome), graph, own_nodes(graph))


def needs_narrowing(graph: Graph, outcome: Outcome) -> bool:
    """Say whether running parts of the graph may lay the blame on fewer ops."""
    evidence = outcome.evidence
    if isinstance(evidence, WrongValues):
        nodes = evidence.difference.group or [evidence.difference.node]
        return evidence.is_in_op and any(node and node.regions for node in nodes)
    has_parts = len(graph.nodes) > 1 or any(node.regions for node in graph.nodes)
    is_about_ops = outcome.status not in ("unpredictable", "flaky") and outcome.against != "code"
    return has_parts and is_about_ops and outcome.reached and outcome.ran


def narrowed_cause(
    trial: Trial, outcome: Outcome, run: RunPart, interface: Interface
) -> Cause | None:
    """Return the cause of the first part of a trial that fails as the whole did, if any does.

    Only the parts whose inputs and outputs fit the device's `interface` are run.
    """

    def fits(part: Trial) -> bool:
        return not interface.unfit_key(part.graph)

    if isinstance(outcome.evidence, WrongValues):
        found = (run(part).evidence for part in filter(fits, inner_ops(trial)))
        return next((_of_wrong_values(e) for e in found if isinstance(e, WrongValues)), None)
    kind = _symptom(outcome).full_kind(trial.graph)
    fallback = None
    for part in filter(fits, small_parts(trial)):
        again = run(part)
        is_alike = (again.status, again.stage) == (outcome.status, outcome.stage)
        if is_alike and isinstance(again.evidence, Symptom):
            cause = cause_of_symptom(again.evidence, part.graph, part.graph.nodes)
            if again.evidence.full_kind(trial.graph) == kind:
                return cause
            fallback = fallback or cause  # one fault may be reported in other words by itself
    return fallback


def unrepeatable(cause: Cause, outcome: Outcome) -> Cause:
    """Rename the cause of a failure that a rerun did not repeat, as its symptom is by chance."""
    subject, _, _ = cause.name.partition("/")
    rerun = "did not fail alike" if outcome.status == "flaky" else "gave other wrong values"
    return Cause(f"{subject}/unrepeatable", f"{cause.why}; a rerun on the same inputs {rerun}")


def unexplained(graph: Graph, outcome: Outcome, error: BaseException) -> Cause:
    """Stand in for a cause that the harness failed to work out, so that the result is not lost."""
    finding = f"{outcome.status}, which the harness failed to explain: {error!r}"
    return cause_in(graph, [], "unexplained", finding)


def _symptom(outcome: Outcome) -> Symptom:
    """Return an outcome's symptom. Where the backend is not at fault, the status stands for one."""
    if isinstance(outcome.evidence, Symptom):
        return outcome.evidence
    return Symptom(outcome.status, outcome.message.partition("\n")[0])


def _of_wrong_values(evidence: WrongValues) -> Cause:
    if evidence.fused:
        return values.cause_in_pair(evidence.difference, *evidence.fused)
    explain = values.cause_in_op if evidence.is_in_op else values.cause_in_graph
    return explain(evidence.difference)
