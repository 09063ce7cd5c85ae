"""Running one trial on one backend, from its inputs to a status.

A trial is a graph with all its data. This module decides what the backend must do with it: refuse
an invalid graph, give the right values for a valid one (`comparison.py`), and generate code that
fits the case's FileCheck lines. It knows nothing of processes, and of the target (the backend with
its settings and lists of known failures) only what the fields of `Attempt` pass in.
"""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace

from tosa_harness.backend import Backend
from tosa_harness.case import CodeCheck
from tosa_harness.causes.diagnostics import Symptom, code_symptom
from tosa_harness.engine.comparison import compare, planned_runs
from tosa_harness.engine.float_mode import FloatMode
from tosa_harness.engine.guard import Guard, differ
from tosa_harness.engine.outcome import Ended, NotRun, Outcome
from tosa_harness.formats.versions import draft_hint
from tosa_harness.judge import checks
from tosa_harness.judge.judge import Judge
from tosa_harness.judge.widening import Widening, as_specified
from tosa_harness.targets.interface import Interface
from tosa_harness.tosa.errors import InvalidGraph, Refused, Unpredictable, Unsupported
from tosa_harness.tosa.validate import validate


@dataclass
class Attempt:
    """One trial, which the `judge` holds, on one backend."""

    judge: Judge
    backend: Backend
    widening: Widening = as_specified
    """Gives the extra error that the target's `tolerate` entries allow an op."""
    code_checks: Sequence[CodeCheck] = ()
    prefixes: Sequence[str] = ()
    """The target's FileCheck prefixes, which apply beside the backend's own."""
    file: str = ""
    """The file that the code checks are in, for messages."""
    is_only_target: bool = False
    """Whether the project has no other target for which a code check could be meant."""
    inside_backend: AbstractContextManager[None] = field(default_factory=FloatMode)
    """Entered around each call into the backend."""
    interface: Interface = field(default_factory=Interface)
    """The types that the device takes and returns."""

    def confirmed(self, reruns: int = 1) -> Outcome:
        """Run the trial, and again if the backend failed it. A status that changes is `flaky`."""
        first, note = self.once(), ""
        # A rerun tests the backend's running of the graph. It says nothing new if the harness was
        # at fault (`reached` is false), or if only the generated code was judged.
        is_worth_rerunning = (
            first.status in ("mismatch", "error") and first.reached and first.against != "code"
        )
        for _ in range(reruns if is_worth_rerunning else 0):
            again = self.once()
            if again.wanted:
                first.wanted += again.wanted
                break
            if again.status != first.status:
                change = f"it gave {first.status}, then {again.status} on a rerun"
                message = f"{change}\n{first.message}"
                return replace(first, status="flaky", message=message, is_repeatable=False)
            # Values that are wrong in another way each time, as stale memory is, stay a mismatch.
            if any(differ(one, again.outputs.get(name)) for name, one in first.outputs.items()):
                note, first.is_repeatable = "\n\nA rerun gave other wrong values.", False
        first.message += note
        return first

    def once(self) -> Outcome:
        """Run and judge the trial once. Judging a graph may take several calls of the backend."""
        trial = self.judge.trial
        guard = Guard(self.backend, trial.inputs, self.inside_backend)
        try:
            outcome = self._run_invalid(guard) if trial.invalid else self._run_valid(guard)
        except Ended as ended:
            outcome = ended.outcome
        except NotRun as missing:
            wanted = planned_runs(self.judge, self.interface)
            return Outcome("error", "run", str(missing), reached=False, wanted=wanted)
        except Unpredictable as error:
            outcome = Outcome("unpredictable", message=f"{error}, so the case checks nothing")
        # `against` says what the result was compared with. Values or a refusal that the case states
        # outrank the oracle, and a backend that is the oracle can only agree with itself.
        if outcome.against == "oracle" and (trial.expect or trial.invalid):
            outcome.against = "expect"
        elif outcome.against == "oracle" and self.backend.is_oracle:
            outcome.against = "self"
        outcome.seconds, outcome.ran = guard.seconds, guard.calls > 0
        return outcome

    def _run_invalid(self, guard: Guard) -> Outcome:
        """Pass only if the backend refuses the graph, and our validator agrees with it."""
        trial = self.judge.trial
        try:
            validate(trial.graph, trial.inputs)
            fault = ""
        except (InvalidGraph, Unsupported) as error:
            fault = str(error)
        try:
            guard.call(
                self.backend.code if self.backend.compile_only else self.backend.run, trial.graph
            )
        except Refused as refusal:
            if not fault:
                message = f"it refused a graph that is valid: {refusal}"
                return Outcome("mismatch", "compile", message, evidence=_wrong_refusal(refusal))
            # InvalidGraph comes from our own validator, so agreeing with it is no evidence.
            against = "self" if isinstance(refusal, InvalidGraph) else "expect"
            return Outcome("pass", "compile", str(refusal), against)
        taken = f"an invalid graph: {fault}" if fault else "the graph, which is in fact valid"
        message = f"a refusal was expected, but it took {taken}"
        return Outcome("mismatch", message=message, evidence=Symptom("not-refused", message))

    def _run_valid(self, guard: Guard) -> Outcome:
        try:
            self.judge.prepare()
        except InvalidGraph as error:
            hint = draft_hint(self.judge.trial.graph, self.judge.trial.inputs)
            message = f"the graph is invalid: {error}{hint}"
            return Outcome("error", "compile", message, reached=False)
        except Unsupported as error:
            symptom = Symptom("unsupported", "the harness cannot judge it", str(error))
            return Outcome("unsupported", "compile", str(error), evidence=symptom)
        try:
            if self.backend.compile_only:
                return self._check_code(guard, Outcome("pass", "compile", against="code"))
            outcome = compare(
                self.judge, guard.outputs, self.widening, self.interface, self.backend.runs_op_by_op
            )
            is_right = outcome.status in ("pass", "tolerated")
            if is_right and guard.left_graphs_unchanged:
                outcome.against = "unchanged"
            return self._check_code(guard, outcome) if is_right else outcome
        except Refused as refusal:
            message = f"it refused a valid graph: {refusal}"
            return Outcome("error", "compile", message, evidence=_wrong_refusal(refusal))

    def _check_code(self, guard: Guard, outcome: Outcome) -> Outcome:
        """Run the FileCheck lines that apply. Return `outcome` unless one of them fails.

        A backend gives its code by stage, which is its name for one step of compiling. That differs
        from an outcome's `stage`, which is `compile`, `run` or `diff`.
        """
        prefixes = [*self.backend.check_prefixes, *self.prefixes]
        wanted = [check for check in self.code_checks if checks.applies(check, prefixes)]
        if not wanted and not self.backend.compile_only:
            return outcome
        code = guard.call(self.backend.code, self.judge.graph)
        if self.backend.compile_only and not code:
            message = "it only compiles, and gave no code"
            return Outcome(
                "error", "compile", message, "code", evidence=Symptom("no-code", message)
            )
        for check in wanted:
            # A check on a stage that this backend lacks is skipped if it may be another backend's.
            if check.stage in code:
                outcome.checked.append(check.stage)
                complaint = checks.failure(check, code[check.stage], prefixes, self.file)
            elif self._is_meant_for_this_target(check, code):
                complaint = f"there is no such stage, only: {', '.join(code) or 'none'}"
            else:
                continue
            if complaint:
                message = f"the code at stage {check.stage} is not as checked:\n{complaint}"
                return replace(
                    outcome,
                    status="mismatch",
                    stage="compile",
                    against="code",
                    message=message,
                    evidence=code_symptom(check.stage, complaint),
                )
        if self.backend.compile_only:
            checked = (
                f"the code at {', '.join(outcome.checked)}"
                if outcome.checked
                else "that it compiles"
            )
            outcome.message = f"nothing ran: only {checked} was checked"
        return outcome

    def _is_meant_for_this_target(self, check: CodeCheck, stages: Collection[str]) -> bool:
        """Tell a check on a misspelt or missing stage from one that is for another backend.

        The manifest reader checks the names of the shipped backends' stages. Any other stage is
        named `FAMILY.NAME`, and only the backend knows whether it exists.
        """
        if checks.applies(check, self.prefixes):
            return True
        families = {stage.partition(".")[0] for stage in stages if "." in stage}
        if "command" in families:  # that backend has `work.FILE` only if its tools wrote a file
            families.add("work")
        family, dot, _ = check.stage.partition(".")
        return bool(dot) and (self.is_only_target or family in families)


def _wrong_refusal(refusal: Refused) -> Symptom:
    return Symptom("refused", "a valid graph is refused", str(refusal))
