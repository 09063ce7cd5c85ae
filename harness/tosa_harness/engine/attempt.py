"""One trial on one backend, from its inputs to a status."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tosa_harness.backend import Backend
from tosa_harness.case import CodeCheck
from tosa_harness.engine.comparison import compare
from tosa_harness.engine.guard import Guard, differ
from tosa_harness.engine.outcome import Ended, Outcome
from tosa_harness.judge import checks
from tosa_harness.judge.carry import Widening
from tosa_harness.judge.diff import Judge, as_specified
from tosa_harness.tosa.errors import InvalidGraph, Refused, Unpredictable, Unsupported
from tosa_harness.tosa.validate import validate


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

    @cached_property
    def _guard(self) -> Guard:
        return Guard(self.backend, self.judge.trial.inputs, self.before_run)

    def confirmed(self, reruns: int = 1) -> Outcome:
        """Run the trial, and again if the backend failed it: a status that changes is flaky."""
        first, note = self.once(), ""
        repeatable = first.reached and first.against != "code"
        for _ in range(reruns if repeatable and first.status in ("mismatch", "error") else 0):
            again = self.once()
            if again.status != first.status:
                change = f"it gave {first.status}, then {again.status} on a rerun"
                return replace(first, status="flaky", message=f"{change}\n{first.message}")
            # Wrong each time is what matters: stale memory, say, differs from run to run.
            if any(differ(one, again.outputs.get(name)) for name, one in first.outputs.items()):
                note = "\n\nA rerun gave other wrong values."
        first.message += note
        return first

    def once(self) -> Outcome:
        self._guard.seconds = 0.0
        trial = self.judge.trial
        try:
            outcome = self._invalid() if trial.invalid else self._valid()
        except Ended as ended:
            outcome = ended.outcome
        except Unpredictable as error:
            outcome = Outcome("unpredictable", message=f"{error}, so the case checks nothing")
        if outcome.against == "oracle" and (trial.expect or trial.invalid):
            outcome.against = "expect"
        elif outcome.against == "oracle" and self.backend.is_oracle:
            outcome.against = "self"
        outcome.seconds = self._guard.seconds
        return outcome

    def _invalid(self) -> Outcome:
        trial = self.judge.trial
        try:
            validate(trial.graph, trial.inputs)
            fault = ""
        except (InvalidGraph, Unsupported) as error:
            fault = str(error)
        try:
            self._guard.call(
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
            outcome = compare(self.judge, self._guard.outputs, self.widening)
            return self._code(outcome) if outcome.status in ("pass", "tolerated") else outcome
        except Refused as refusal:
            return Outcome("error", "compile", f"it refused a valid graph: {refusal}")

    def _code(self, outcome: Outcome) -> Outcome:
        prefixes = [*self.backend.check_prefixes, *self.prefixes]
        wanted = [check for check in self.code_checks if checks.applies(check, prefixes)]
        if not wanted and not self.backend.compile_only:
            return outcome
        code = self._guard.call(self.backend.code, self.judge.graph)
        if self.backend.compile_only and not code:
            return Outcome("error", "compile", "it only compiles, and gave no code", "code")
        for check in wanted:
            if check.stage in code:
                outcome.checked.append(check.stage)
                complaint = checks.failure(check, code[check.stage], prefixes, self.file)
            elif checks.applies(check, self.prefixes):  # they are meant for this very target
                complaint = f"there is no such stage, only: {', '.join(code) or 'none'}"
            else:
                continue
            if complaint:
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
