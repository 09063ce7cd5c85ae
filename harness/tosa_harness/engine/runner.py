"""Running batches of cases on targets within one process, be it a worker or the caller's own.

A runner starts each backend once, makes each case's data and oracle values once for all its
targets, and turns the outcome of each attempt into a `Result`. It applies `tolerate` entries, which
change how values are compared. The targets' other lists are applied in `planning.py` and
`execution.py`. A case is one graph with the recipe for its data, and its trial is that graph with
the data made. A target is a backend with its settings, which a `Setup` holds.

Where a backend takes batches of runs, or packs stand in for it, each case is judged in the same
way, but on stored answers: see `answers.py`.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from tosa_harness.backend import Backend, Run, Unavailable
from tosa_harness.case import Case, Trial
from tosa_harness.engine import artifacts, explaining
from tosa_harness.engine.answers import AnswerSource
from tosa_harness.engine.attempt import Attempt
from tosa_harness.engine.batching import Batcher, Rehearsal
from tosa_harness.engine.comparison import planned_graphs
from tosa_harness.engine.describing import not_run, with_cause, with_explanation, with_note
from tosa_harness.engine.detail import detail_of
from tosa_harness.engine.float_mode import FloatMode
from tosa_harness.engine.guard import Guard
from tosa_harness.engine.loading import LoadedCase, harness_fault, trial_for
from tosa_harness.engine.outcome import Outcome, exception_text
from tosa_harness.engine.progress import (
    OracleTimeout,
    Started,
    Step,
    Supervisor,
)
from tosa_harness.engine.result import Result
from tosa_harness.engine.settings import Settings, Setup
from tosa_harness.engine.starting import StartedBackend, start_backend
from tosa_harness.engine.text import storable
from tosa_harness.formats.writable import writable
from tosa_harness.judge.judge import Judge
from tosa_harness.judge.widening import Widening, as_specified
from tosa_harness.tosa.bounds import Tolerance
from tosa_harness.tosa.graph import Graph, Node

LARGEST_BATCH = 64
"""The most jobs in a batch, and so the most cases whose graphs a backend prepares together."""
_FLAKY_RERUNS = 20
"""For a case that is listed as flaky, and so may well fail twice in a row."""
_NEEDS_A_FOLLOW_UP = (
    "Placing this fault needs more runs, and its cause may then change: "
    "`judge --follow-up=DIR` writes them as a pack."
)


@dataclass(frozen=True)
class Job:
    """A case with the names of the targets to run it on."""

    case: Case
    targets: tuple[str, ...]


@dataclass(frozen=True)
class Batch:
    """Jobs that one process runs in order."""

    jobs: Sequence[Job]
    start: Sequence[str] = ()
    """Targets whose backends are to be started even if no job needs them."""
    unprepared: Collection[str] = ()
    """Targets whose backend's `prepare` is not to be called with the batch's graphs first."""
    keep_failures: bool = True
    """Whether failures get the artifacts and details that the settings ask for."""
    gathers_runs: bool = True
    """Whether a backend that takes batches of runs gets them. If not, each run goes by itself."""


def jobs_of(pairs: Iterable[tuple[Case, str]]) -> list[Job]:
    """Group neighbouring pairs of case and target name that have the same case."""
    jobs: list[Job] = []
    for case, target in pairs:
        if jobs and jobs[-1].case is case:
            jobs[-1] = Job(case, (*jobs[-1].targets, target))
        else:
            jobs.append(Job(case, (target,)))
    return jobs


def _widening(setup: Setup, case: Case, device: str) -> Widening:
    """Return a function that finds the target's first `tolerate` entry for an op of this case."""
    entries = [
        e for e in setup.tolerate if e.matches_names(case, device) and setup.lists_apply_to(case)
    ]

    def widening(graph: Graph, node: Node) -> Tolerance | None:
        fitting = (entry for entry in entries if entry.selects_node(graph, node))
        return next((Tolerance(entry.abs, entry.rel, entry.ulp) for entry in fitting), None)

    return widening if entries else as_specified


@dataclass(frozen=True)
class _InsideBackend:
    """The context of a call into a backend: its own time limit and floating-point mode."""

    supervisor: Supervisor
    setup: Setup
    float_mode: FloatMode

    def __enter__(self) -> None:
        self.supervisor.enter(Step.RUN, self.setup.name, self.setup.limits.run)
        self.float_mode.__enter__()

    def __exit__(self, *exception: object) -> None:
        self.float_mode.__exit__(*exception)
        self.supervisor.enter(Step.ORACLE, self.setup.name, self.setup.limits.judging)


@dataclass
class Runner:
    """Holds the backends that this process has started, and runs batches on them."""

    settings: Settings
    supervisor: Supervisor
    _backends: dict[str, StartedBackend | Unavailable] = field(default_factory=dict)

    def run(self, batch: Batch) -> Iterator[Result]:
        """Yield one result for each target of each job, in order."""
        jobs, sources = batch.jobs, {}
        for target in dict.fromkeys([*batch.start, *(t for job in jobs for t in job.targets)]):
            setup = self.settings.setups[target]
            self._start(setup)
            cases = [job.case for job in jobs if target in job.targets]
            if cases and target not in batch.unprepared:
                self._prepare(setup, cases)
            sources[target] = self._source_of_answers(setup, cases, batch)
        for job in jobs:
            yield from self._run_job(job, sources, batch.keep_failures)

    def _start(self, setup: Setup) -> None:
        if setup.name in self._backends:
            return
        self.supervisor.enter(Step.START, setup.name, setup.limits.start)
        options = self.settings.options
        try:
            if options.packs:
                from tosa_harness.engine.packs.answers import PackAnswers  # it loads pydantic

                answers = PackAnswers(setup.name, options.packs, options.follow_up_pack)
                started = StartedBackend(answers, FloatMode())
            else:
                started = start_backend(setup)
            self._backends[setup.name] = started
            news = Started(setup.name, storable(started.device), "", started.backend.takes_batches)
        except Unavailable as error:
            self._backends[setup.name] = error
            news = Started(setup.name, "", storable(str(error)))
        self.supervisor.started(news)

    def _prepare(self, setup: Setup, cases: Sequence[Case]) -> None:
        """Show a backend the graphs to come. What goes wrong here is reported when they run."""
        started = self._backends[setup.name]
        if isinstance(started, Unavailable) or type(started.backend).prepare is Backend.prepare:
            return
        self.supervisor.enter(Step.PREPARE, setup.name, setup.limits.oracle)
        graphs: list[Graph] = []
        invalid: list[Graph] = []
        for case in cases:
            with suppress(Exception):
                if (trial := trial_for(case, setup)).invalid:
                    invalid.append(trial.graph)
                else:
                    graphs += planned_graphs(Judge(trial), setup.interface)
        # The time limit is that of one run, and a second more for each case.
        self.supervisor.enter(Step.PREPARE, setup.name, setup.limits.run + len(cases))
        with suppress(Exception, SystemExit), started.float_mode:
            started.backend.prepare(list(map(writable, graphs)))
            started.backend.prepare_invalid(list(map(writable, invalid)))

    def _source_of_answers(
        self, setup: Setup, cases: Sequence[Case], batch: Batch
    ) -> AnswerSource | None:
        """Return what answers these cases' runs, unless the backend is called for each."""
        started = self._backends[setup.name]
        if isinstance(started, Unavailable):
            return None
        if self.settings.options.packs:
            return cast("AnswerSource", started.backend)
        if not (started.backend.takes_batches and batch.gathers_runs):
            return None
        rehearser = replace(self, supervisor=Rehearsal(self.supervisor))

        def rehearse(case: Case, backend: Backend) -> Sequence[Run]:
            loaded, stand_in = LoadedCase.of(case, setup), replace(started, backend=backend)
            return rehearser._judged(loaded, setup, stand_in, batch.keep_failures)[1].wanted

        return Batcher(cases, setup, started, self.supervisor, rehearse)

    def _run_job(
        self, job: Job, sources: Mapping[str, AnswerSource | None], keep_failures: bool
    ) -> Iterator[Result]:
        """Yield a case's result on each of its targets, with a cause for each failure."""
        loaded: LoadedCase | None = None
        for setup in (self.settings.setups[target] for target in job.targets):
            self.supervisor.enter(Step.ORACLE, setup.name, setup.limits.oracle)
            if loaded is None or loaded.description.seed != setup.seed:
                loaded = LoadedCase.of(job.case, setup)
            started = self._backends[setup.name]
            if isinstance(started, Unavailable):
                outcome = Outcome("error", "compile", str(started), reached=False)
                yield not_run(loaded.result(outcome, setup, device=""))
                continue
            if source := sources[setup.name]:
                result, outcome = self._replayed(loaded, setup, started, source, keep_failures)
            else:
                result, outcome = self._judged(loaded, setup, started, keep_failures)
            if keep_failures and not result.is_green and result.reached and loaded.judge:
                trial = loaded.judge_for(setup).trial
                result = self._with_explanation(result, outcome, loaded, setup, started)
                result = self._keep_failure(result, trial, outcome, setup, started)
            yield result

    def _replayed(
        self,
        loaded: LoadedCase,
        setup: Setup,
        started: StartedBackend,
        source: AnswerSource,
        may_run_parts: bool,
    ) -> tuple[Result, Outcome]:
        """Judge a case on stored answers, and again as long as the source supplies more."""
        while True:
            stand_in = replace(started, backend=source.backend_for(loaded.case))
            result, outcome = self._judged(loaded, setup, stand_in, may_run_parts)
            if not outcome.wanted or not source.supply(loaded.case, outcome.wanted):
                break
        seconds = result.seconds + source.finish(loaded.case)
        result = result.changed(seconds=seconds, needs_follow_up=bool(outcome.wanted))
        if outcome.wanted and result.reached:
            result = with_note(result, _NEEDS_A_FOLLOW_UP)
        return result, outcome

    def _judged(
        self, loaded: LoadedCase, setup: Setup, started: StartedBackend, may_run_parts: bool
    ) -> tuple[Result, Outcome]:
        """Run a case on one backend, and explain it if it fails."""
        device = started.device
        outcome = self._attempt(loaded, setup, started, device)
        result = loaded.result(outcome, setup, device)
        if result.status in ("pass", "tolerated"):  # no failure, so there is nothing to explain
            return result, outcome
        if loaded.judge is None or not result.reached:  # not the backend's own answer
            return not_run(result), outcome
        trial = loaded.judge_for(setup).trial
        return self._explained(result, trial, outcome, loaded.case, started, may_run_parts), outcome

    def _explained(
        self,
        result: Result,
        trial: Trial,
        outcome: Outcome,
        case: Case,
        started: StartedBackend,
        may_run_parts: bool,
    ) -> Result:
        """Give a failure its cause. Nothing here can change its status."""
        setup = self.settings.setups[result.target]

        def run_part(part: Trial) -> Outcome:
            inside_backend = _InsideBackend(self.supervisor, setup, started.float_mode)
            widening = _widening(setup, case, result.device)
            found = Attempt(
                Judge(part),
                started.backend,
                widening,
                inside_backend=inside_backend,
                interface=setup.interface,
            ).once()
            outcome.wanted += found.wanted
            return found

        try:
            cause = explaining.plain_cause(trial.graph, outcome)
            if may_run_parts and explaining.needs_narrowing(trial.graph, outcome):
                self.supervisor.judged(with_cause(result, cause))  # in case a part crashes
                cause = (
                    explaining.narrowed_cause(trial, outcome, run_part, setup.interface) or cause
                )
        except (Exception, OracleTimeout) as error:
            cause = explaining.unexplained(trial.graph, outcome, error)
        if not outcome.is_repeatable:
            cause = explaining.unrepeatable(cause, outcome)
        elif outcome.difference:
            result = result.changed(wrong=int(outcome.difference.wrong.sum()))
        return with_cause(result, cause)

    def _attempt(
        self, loaded: LoadedCase, setup: Setup, started: StartedBackend, device: str
    ) -> Outcome:
        if loaded.fault:
            return loaded.fault
        case, has_packs = loaded.case, bool(self.settings.options.packs)
        try:
            attempt = Attempt(
                loaded.judge_for(setup),
                started.backend,
                _widening(setup, case, device),
                () if has_packs else case.checks,  # a pack brings no code back
                setup.check_prefixes,
                loaded.description.file,
                setup.is_only_target,
                _InsideBackend(self.supervisor, setup, started.float_mode),
                setup.interface,
            )
            return attempt.confirmed(0 if has_packs else _reruns(setup, case, device))
        except OracleTimeout as error:
            loaded.fault = harness_fault(error)
            return loaded.fault
        except Exception as error:
            message = f"judging failed: {exception_text(error)}"
            return Outcome("error", message=message, reached=False)

    def _with_explanation(
        self,
        result: Result,
        outcome: Outcome,
        loaded: LoadedCase,
        setup: Setup,
        started: StartedBackend,
    ) -> Result:
        """Add what the backend's `explain` says of a failure. Nothing here can change its status.

        That may take many more runs, so a failure that the target expects goes without.
        """
        if (
            type(started.backend).explain is Backend.explain
            or result.status not in ("mismatch", "error")
            or outcome.against == "code"
            or ((known := setup.xfails_for(loaded.case)) and known.excuse_for(loaded.case, result))
        ):
            return result

        def fails_on(backend: Backend) -> bool:
            again = self._attempt(loaded, setup, replace(started, backend=backend), result.device)
            self.supervisor.enter(Step.RUN, setup.name, setup.limits.run)
            return again.status == result.status and again.against != "code"

        trial = loaded.judge_for(setup).trial
        self.supervisor.judged(result)
        self.supervisor.enter(Step.RUN, setup.name, setup.limits.run)
        guard = Guard(started.backend, trial.inputs, nullcontext())
        with suppress(Exception):
            text = guard.call(partial(started.backend.explain, fails_on=fails_on), trial.graph)
            return with_explanation(result, text)
        return result

    def _keep_failure(
        self, result: Result, trial: Trial, outcome: Outcome, setup: Setup, started: StartedBackend
    ) -> Result:
        """Collect a failure's artifacts and details. Nothing here can change its status."""
        options = self.settings.options
        if options.artifacts is None and not options.details:
            return result
        self.supervisor.judged(result)
        inside_backend = _InsideBackend(self.supervisor, setup, started.float_mode)
        guard = Guard(started.backend, trial.inputs, inside_backend)
        code: Mapping[str, str] = {}
        with suppress(Exception):  # most likely the very fault that the result reports
            stages = guard.call(started.backend.code, trial.graph)
            code = {str(stage): str(text) for stage, text in stages.items()}
        self.supervisor.enter(Step.SAVE, setup.name, setup.limits.judging)
        try:
            if options.details:
                result = replace(result, detail=detail_of(trial, outcome, code))
        except Exception as error:
            result = with_note(result, f"The report's detail is missing: {exception_text(error)}")
        if options.artifacts:
            result = artifacts.save_data(options.artifacts, result, trial, outcome, code)
        return result


def _reruns(setup: Setup, case: Case, device: str) -> int:
    known = setup.xfails_for(case)
    return _FLAKY_RERUNS if known and known.lists_as_flaky(case, device) else 1
