"""One trial on one backend, from its inputs to a status."""

import time
import traceback
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from tosa_harness.backend import Backend, CompileError
from tosa_harness.case import CodeCheck
from tosa_harness.run import checks
from tosa_harness.run.describe import describe, label, worst_error
from tosa_harness.run.diff import Difference, Judge, Values, Verdict, as_specified
from tosa_harness.tosa.carry import Widening
from tosa_harness.tosa.errors import InvalidGraph, Refused, Unpredictable, Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import validate

T = TypeVar("T")


@dataclass
class Outcome:
    status: str
    stage: str = "diff"
    message: str = ""
    against: str = "oracle"
    seconds: float = 0.0
    elements: int = 0
    constrained: int = 0
    checked: list[str] = field(default_factory=list)
    culprit: str = ""
    reached: bool = True
    difference: Difference | None = None
    outputs: Values = field(default_factory=dict)


class _Ended(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass
class Attempt:
    judge: Judge
    backend: Backend
    widening: Widening = as_specified
    code_checks: Sequence[CodeCheck] = ()
    prefixes: Sequence[str] = ()
    """FileCheck prefixes beside the backend's own."""
    file: str = ""
    before_run: Callable[[], None] = lambda: None
    """Called before each further run of the backend, which then has its own time limit."""
    _seconds: float = 0.0
    _runs: int = 0

    def confirmed(self) -> Outcome:
        """Run the trial, and again if the backend failed it: a result that changes is flaky."""
        first = self.once()
        if (
            first.status not in ("mismatch", "error")
            or not first.reached
            or first.against == "code"
        ):
            return first
        second = self.once()
        if second.status != first.status:
            change = f"{first.status}, then {second.status}"
        elif any(
            _differ(tensor, second.outputs.get(name)) for name, tensor in first.outputs.items()
        ):
            # Wrong both times is what matters: stale memory, say, differs from run to run.
            return replace(first, message=f"{first.message}\n\nA rerun gave other wrong values.")
        else:
            return first
        return replace(
            first, status="flaky", message=f"it gave {change} on a rerun\n{first.message}"
        )

    def once(self) -> Outcome:
        self._seconds = 0.0
        trial = self.judge.trial
        try:
            outcome = self._invalid() if trial.invalid else self._valid()
        except _Ended as ended:
            outcome = ended.outcome
        except Unpredictable as error:
            outcome = Outcome("unpredictable", message=f"{error}, so the case checks nothing")
        if outcome.against == "oracle" and (trial.expect or trial.invalid):
            outcome.against = "expect"
        elif outcome.against == "oracle" and self.backend.is_oracle:
            outcome.against = "self"
        outcome.seconds = self._seconds
        return outcome

    def _invalid(self) -> Outcome:
        trial = self.judge.trial
        try:
            validate(trial.graph, trial.inputs)
            fault = ""
        except (InvalidGraph, Unsupported) as error:
            fault = str(error)
        try:
            self._call(
                self.backend.code if self.backend.compile_only else self.backend.run, trial.graph
            )
        except Refused as refusal:
            if not fault:
                return Outcome(
                    "mismatch", "compile", f"it refused a graph that is valid: {refusal}"
                )
            against = "self" if isinstance(refusal, InvalidGraph) else "expect"
            return Outcome("pass", "compile", str(refusal), against)
        cause = f"an invalid graph: {fault}" if fault else "the graph, which is in fact valid"
        return Outcome("mismatch", message=f"a refusal was expected, but it took {cause}")

    def _valid(self) -> Outcome:
        try:
            self.judge.prepare()
        except InvalidGraph as error:
            return Outcome("error", "compile", f"the graph is invalid: {error}", reached=False)
        except Unsupported as error:
            return Outcome("unsupported", "compile", str(error))
        try:
            if self.backend.compile_only:
                return self._code(Outcome("pass", "compile", against="code"))
            outcome = self._values()
            return self._code(outcome) if outcome.status in ("pass", "tolerated") else outcome
        except Refused as refusal:
            return Outcome("error", "compile", f"it refused a valid graph: {refusal}")

    def _values(self) -> Outcome:
        graph, judge = self.judge.graph, self.judge
        outputs = exposed = self._outputs(graph)
        if graph.intermediates and judge.has_oracle:
            exposed = self._outputs(graph.exposing(graph.intermediates))
        verdict, whole = self._verdict(outputs, exposed, as_specified)
        status, message, difference = "pass", "", verdict.difference
        if difference and self.widening is not as_specified:
            message = f"{describe(difference, whole).splitlines()[0]}; {worst_error(difference)}"
            verdict, whole = self._verdict(outputs, exposed, self.widening)
            status, difference = "tolerated", verdict.difference
        outcome = Outcome(
            status, message=message, elements=verdict.elements, constrained=verdict.constrained
        )
        if difference:
            outcome.status, outcome.message = "mismatch", describe(difference, whole)
            outcome.difference, outcome.outputs = difference, outputs
            outcome.culprit = difference.node.op if difference.node else ""
            if whole and exposed is not outputs:
                self._locate(outcome, exposed)
        elif not verdict.constrained and judge.trial.must_constrain:
            outcome.status = "unpredictable"
            outcome.message = (
                "on these inputs the rule constrains no element, so the case checks nothing"
            )
        return outcome

    def _verdict(
        self, outputs: Values, exposed: Values, widening: Widening
    ) -> tuple[Verdict, bool]:
        """Judge per op, then as the graph stands. Also say whether only the second failed."""
        judge = self.judge
        verdict = judge.per_op(exposed, widening) if judge.has_oracle else Verdict()
        if verdict.difference or (judge.is_one_op and judge.has_oracle):
            return verdict, False
        whole = judge.as_it_stands(outputs, widening, exposed if judge.has_oracle else None)
        verdict.difference = whole.difference
        return (verdict if judge.has_oracle else whole), True

    def _locate(self, outcome: Outcome, exposed: Values) -> None:
        """Find the tensor whose exposure hides a fault that only the unmodified graph shows."""
        graph, hidden = self.judge.graph, self.judge.graph.intermediates

        def passes(count: int) -> bool:
            outputs = self._outputs(graph.exposing(hidden[:count]))
            return self.judge.as_it_stands(outputs, self.widening, exposed).difference is None

        if self.judge.as_it_stands(exposed, self.widening, exposed).difference:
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

    def _code(self, outcome: Outcome) -> Outcome:
        prefixes = [*self.backend.check_prefixes, *self.prefixes]
        wanted = [check for check in self.code_checks if checks.applies(check, prefixes)]
        if not wanted and not self.backend.compile_only:
            return outcome
        code = self._call(self.backend.code, self.judge.graph)
        for check in (check for check in wanted if check.stage in code):
            outcome.checked.append(check.stage)
            if complaint := checks.failure(check, code[check.stage], prefixes, self.file):
                message = f"the code at stage {check.stage} is not as checked:\n{complaint}"
                return replace(
                    outcome, status="mismatch", stage="compile", against="code", message=message
                )
        if self.backend.compile_only:
            checked = (
                f"the code at {', '.join(outcome.checked)}"
                if outcome.checked
                else "that it compiles"
            )
            outcome.message = f"nothing ran: only {checked} was checked"
        return outcome

    def _outputs(self, graph: Graph) -> Values:
        returned = self._call(self.backend.run, graph)
        if not isinstance(returned, Mapping):
            raise _Ended(
                Outcome("error", "run", f"run returned {type(returned).__name__}, not a dict")
            )
        if set(returned) != set(graph.outputs):
            message = (
                f"it returned {list(returned)}, and the graph's outputs are {list(graph.outputs)}"
            )
            raise _Ended(Outcome("mismatch", message=message))
        for name, tensor in returned.items():
            held = graph.types[name]
            if not isinstance(tensor, np.ndarray | np.generic):
                fault = f"is a {type(tensor).__name__}, not a numpy array"
            elif tensor.dtype != held.dtype.numpy:
                fault = f"has type {tensor.dtype}, not {held.dtype.numpy} ({held.dtype})"
            elif tensor.shape != held.shape:
                fault = f"has shape {list(tensor.shape)}, not {list(held.shape)}"
            else:
                continue
            raise _Ended(Outcome("mismatch", message=f"the output {name} {fault}"))
        # Plain copies: a backend may reuse its buffers, and a masked array would hide elements.
        return {name: np.array(tensor, order="C") for name, tensor in returned.items()}

    def _call(
        self, method: Callable[[Graph, dict[str, Tensor]], Mapping[str, T]], graph: Graph
    ) -> Mapping[str, T]:
        """Call the backend on copies, so that it cannot spoil what it and others are judged by."""
        if self._runs:
            self.before_run()
        self._runs += 1
        originals = {**graph.constants, **self.judge.trial.inputs}
        copies = {name: tensor.copy() for name, tensor in originals.items()}
        handed = replace(
            graph,
            nodes=tuple(replace(node, attrs=_copied(node.attrs)) for node in graph.nodes),
            types=dict(graph.types),
            constants={name: copies[name] for name in graph.constants},
        )
        start = time.perf_counter()
        try:
            returned = method(handed, {name: copies[name] for name in self.judge.trial.inputs})
        except Refused:
            raise
        except Exception as error:
            raise _Ended(_raised(error)) from None
        finally:
            self._seconds += time.perf_counter() - start
        if changed := [name for name, tensor in originals.items() if _differ(tensor, copies[name])]:
            raise _Ended(Outcome("error", "run", f"it changed its input {', '.join(changed)}"))
        return returned


def _copied(attrs: Mapping[str, object]) -> dict[str, object]:
    return {k: deepcopy(v) if isinstance(v, np.ndarray | Graph) else v for k, v in attrs.items()}


def _differ(first: Tensor, second: Tensor | None) -> bool:
    return second is None or first.shape != second.shape or first.tobytes() != second.tobytes()


def _raised(error: Exception) -> Outcome:
    if isinstance(error, Unsupported):
        return Outcome("unsupported", "compile", str(error))
    if isinstance(error, CompileError):
        return Outcome("error", "compile", f"compiling failed: {error}")
    return Outcome("error", "run", exception_text(error))


def exception_text(error: BaseException) -> str:
    """Give an exception, and unless it is one of ours with its own story, where it was raised."""
    text = f"{type(error).__name__}: {error}"
    if type(error).__module__.startswith(("tosa_harness", "tosa_backends")):
        return text
    return (
        f"{text}\n\n{''.join(traceback.format_tb(error.__traceback__)[1:][-4:]).rstrip()}".rstrip()
    )
