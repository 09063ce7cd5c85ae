"""Making a case's data for a target, and knowing ahead which runs it will need.

A case is one graph with a recipe for its data, and its trial is that graph with the data made. A
target is a backend with its settings, which a `Setup` holds. `runner.py` and packs use this module.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tosa_harness.backend import Run
from tosa_harness.case import BadInput, Case, Trial
from tosa_harness.engine.comparison import planned_runs
from tosa_harness.engine.describing import bare_result
from tosa_harness.engine.outcome import Outcome, exception_text
from tosa_harness.engine.progress import OracleTimeout, oracle_timeout_text
from tosa_harness.engine.result import Result
from tosa_harness.engine.settings import Setup
from tosa_harness.engine.text import storable
from tosa_harness.judge.judge import Judge
from tosa_harness.targets.interface import with_constants
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.validate import validate


def trial_for(case: Case, setup: Setup) -> Trial:
    """Make a case's trial as the target is handed it."""
    return with_constants(case.trial(setup.seed), setup.constants)


def runs_ahead(trial: Trial, setup: Setup) -> list[Run]:
    """List the runs that decide a trial's status. Raise for a graph that is invalid by mistake."""
    if not trial.invalid:
        validate(trial.graph, trial.inputs)
    return planned_runs(Judge(trial), setup.interface)


@dataclass
class LoadedCase:
    """A case with its data made, which the targets of a job share if they have one seed."""

    case: Case
    judge: Judge | None
    """Holds the trial and its oracle values. None if the case cannot be read."""
    description: Result
    """The fields of a result that do not depend on the target."""
    constants: Sequence[str]
    """The target's key of that name, for which the description was made."""
    fault: Outcome | None = None
    """Set when the case cannot be judged. It is then the outcome on every remaining target."""
    _judges: dict[tuple[str, ...], Judge] = field(default_factory=dict)
    """What `judge_for` has returned, by the target's `constants`."""

    @classmethod
    def of(cls, case: Case, setup: Setup) -> "LoadedCase":
        try:
            judge = Judge(case.trial(setup.seed))
        except (Exception, OracleTimeout) as error:
            return cls(
                case,
                None,
                bare_result(case, setup, None, ""),
                setup.constants,
                harness_fault(error),
            )
        return cls(case, judge, bare_result(case, setup, judge.graph, ""), setup.constants)

    def judge_for(self, setup: Setup) -> Judge:
        """Return the judge of the trial as a target is handed it. The case must have been read."""
        assert self.judge is not None
        if (key := tuple(setup.constants)) not in self._judges:
            trial = with_constants(self.judge.trial, setup.constants)
            self._judges[key] = self.judge if trial is self.judge.trial else Judge(trial)
        return self._judges[key]

    def result(self, outcome: Outcome, setup: Setup, device: str) -> Result:
        description = self.description
        if self.judge and setup.constants != self.constants:
            description = bare_result(self.case, setup, self.judge.graph, "")
        return description.changed(
            target=setup.name,
            backend=setup.backend,
            device=storable(device),
            status=outcome.status,
            # `tolerate` is one of the target's lists too.
            observed="mismatch" if outcome.status == "tolerated" else outcome.status,
            stage=outcome.stage,
            against=outcome.against,
            message=storable(outcome.message),
            seconds=outcome.seconds,
            invalid=self.judge is not None and self.judge.trial.invalid,
            elements=outcome.elements,
            constrained=outcome.constrained,
            end_to_end=outcome.end_to_end,
            judged=outcome.judged,
            checked=outcome.checked,
            unchecked=[c.stage for c in self.case.checks if c.stage not in outcome.checked],
            culprit=outcome.culprit,
            reached=outcome.reached,
            ran=outcome.ran,
        )


def harness_fault(error: BaseException) -> Outcome:
    """Return the outcome of a case that the harness cannot read, or cannot finish computing."""
    if isinstance(error, Unsupported):
        return Outcome("unsupported", "compile", str(error))
    if isinstance(error, OracleTimeout):
        message = oracle_timeout_text(error.seconds)
    else:
        message = str(error) if isinstance(error, BadInput) else exception_text(error)
    return Outcome("error", "compile", message, reached=False)
