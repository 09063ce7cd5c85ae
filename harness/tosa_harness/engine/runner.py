"""Running batches of cases on targets within one process, be it a worker or the caller's own.

A runner starts each backend once, makes each case's data and oracle values once for all its
targets, and turns the outcome of each attempt into a `Result`. It applies `tolerate` entries, which
change how values are compared. The targets' other lists are applied in `planning.py` and
`execution.py`. A case is one graph with the recipe for its data, and its trial is that graph with
the data made. A target is a backend with its settings, which a `Setup` holds.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from tosa_harness.backend import Backend, Unavailable
from tosa_harness.case import BadInput, Case, Trial
from tosa_harness.engine import artifacts, explaining
from tosa_harness.engine.attempt import Attempt
from tosa_harness.engine.describing import bare_result, not_run, with_cause, with_note
from tosa_harness.engine.detail import detail_of
from tosa_harness.engine.float_mode import FloatMode
from tosa_harness.engine.guard import Guard
from tosa_harness.engine.outcome import Outcome, exception_text
from tosa_harness.engine.progress import OracleTimeout, Step, Supervisor, oracle_timeout_text
from tosa_harness.engine.result import Result
from tosa_harness.engine.settings import Settings, Setup
from tosa_harness.engine.starting import StartedBackend, start_backend
from tosa_harness.engine.text import storable
from tosa_harness.formats.writable import writable
from tosa_harness.judge.judge import Judge
from tosa_harness.judge.widening import Widening, as_specified
from tosa_harness.targets.interface import with_constants
from tosa_harness.tosa.bounds import Tolerance
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph, Node

LARGEST_BATCH = 64
"""The most jobs in a batch, and so the most cases whose graphs a backend prepares together."""
_FLAKY_RERUNS = 20
"""For a case that is listed as flaky, and so may well fail twice in a row."""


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
class _LoadedCase:
    """A case with its data made, which the targets of a job share if they have one seed."""

    case: Case
    judge: Judge | None
    """Holds the trial and its oracle values. None if the case cannot be read."""
    description: Result
    """The fields of a result that do not depend on the target."""
    fault: Outcome | None = None
    """Set when the case cannot be judged. It is then the outcome on every remaining target."""

    @classmethod
    def of(cls, case: Case, setup: Setup) -> "_LoadedCase":
        try:
            judge = Judge(case.trial(setup.seed))
        except (Exception, OracleTimeout) as error:
            return cls(case, None, bare_result(case, setup, None, ""), _harness_fault(error))
        return cls(case, judge, bare_result(case, setup, judge.graph, ""))

    def result(self, outcome: Outcome, setup: Setup, device: str) -> Result:
        return self.description.changed(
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
            checked=outcome.checked,
            unchecked=[c.stage for c in self.case.checks if c.stage not in outcome.checked],
            culprit=outcome.culprit,
            reached=outcome.reached,
            ran=outcome.ran,
        )


@dataclass
class Runner:
    """Holds the backends that this process has started, and runs batches on them."""

    settings: Settings
    supervisor: Supervisor
    _backends: dict[str, StartedBackend | Unavailable] = field(default_factory=dict)

    def run(self, batch: Batch) -> Iterator[Result]:
        """Yield one result for each target of each job, in order."""
        jobs = batch.jobs
        for target in dict.fromkeys([*batch.start, *(t for job in jobs for t in job.targets)]):
            setup = self.settings.setups[target]
            self._start(setup)
            if jobs and target not in batch.unprepared:
                self._prepare(setup, [job.case for job in jobs if target in job.targets])
        for job in jobs:
            yield from self._run_job(job, batch.keep_failures)

    def _start(self, setup: Setup) -> None:
        if setup.name in self._backends:
            return
        self.supervisor.enter(Step.START, setup.name, setup.limits.start)
        try:
            self._backends[setup.name] = started = start_backend(setup)
            self.supervisor.started(setup.name, storable(started.device), "")
        except Unavailable as error:
            self._backends[setup.name] = error
            self.supervisor.started(setup.name, "", storable(str(error)))

    def _prepare(self, setup: Setup, cases: Sequence[Case]) -> None:
        """Show a backend the graphs to come. What goes wrong here is reported when they run."""
        started = self._backends[setup.name]
        if isinstance(started, Unavailable) or type(started.backend).prepare is Backend.prepare:
            return
        self.supervisor.enter(Step.PREPARE, setup.name, setup.limits.oracle)
        graphs = []
        for case in cases:
            with suppress(Exception):
                trial = case.trial(setup.seed)
                graph = with_constants(trial, setup.constants).graph
                if not trial.invalid:  # judging also runs it with its intermediates as outputs
                    graphs.append(graph)
                    graphs += [graph.exposing(graph.intermediates)] if graph.intermediates else []
        # The time limit is that of one run, and a second more for each case.
        self.supervisor.enter(Step.PREPARE, setup.name, setup.limits.run + len(cases))
        with suppress(Exception, SystemExit), started.float_mode:
            started.backend.prepare(list(map(writable, graphs)))

    def _run_job(self, job: Job, keep_failures: bool) -> Iterator[Result]:
        """Yield a case's result on each of its targets, with a cause for each failure."""
        loaded: _LoadedCase | None = None
        for setup in (self.settings.setups[target] for target in job.targets):
            self.supervisor.enter(Step.ORACLE, setup.name, setup.limits.oracle)
            if loaded is None or loaded.description.seed != setup.seed:
                loaded = _LoadedCase.of(job.case, setup)
            started = self._backends[setup.name]
            if isinstance(started, Unavailable):
                outcome = Outcome("error", "compile", str(started), reached=False)
                yield not_run(loaded.result(outcome, setup, device=""))
                continue
            device = started.device
            outcome = self._attempt(loaded, setup, started, device)
            result = loaded.result(outcome, setup, device)
            if result.status in ("pass", "tolerated"):  # no failure, so there is nothing to explain
                yield result
            elif loaded.judge is None or not result.reached:  # not the backend's own answer
                yield not_run(result)
            else:
                trial = with_constants(loaded.judge.trial, setup.constants)
                result = self._explained(result, trial, outcome, job.case, keep_failures)
                if keep_failures and not result.is_green:
                    result = self._keep_failure(result, trial, outcome, setup, started)
                yield result

    def _explained(
        self, result: Result, trial: Trial, outcome: Outcome, case: Case, may_run_parts: bool
    ) -> Result:
        """Give a failure its cause. Nothing here can change its status."""
        setup, started = self.settings.setups[result.target], self._backends[result.target]
        assert isinstance(started, StartedBackend)

        def run_part(part: Trial) -> Outcome:
            inside_backend = _InsideBackend(self.supervisor, setup, started.float_mode)
            widening = _widening(setup, case, result.device)
            return Attempt(
                Judge(part), started.backend, widening, inside_backend=inside_backend
            ).once()

        try:
            cause = explaining.plain_cause(trial.graph, outcome)
            if may_run_parts and explaining.needs_narrowing(trial.graph, outcome):
                self.supervisor.judged(with_cause(result, cause))  # in case a part crashes
                cause = explaining.narrowed_cause(trial, outcome, run_part) or cause
        except (Exception, OracleTimeout) as error:
            cause = explaining.unexplained(trial.graph, outcome, error)
        if not outcome.is_repeatable:
            cause = explaining.unrepeatable(cause, outcome)
        return with_cause(result, cause)

    def _attempt(
        self, loaded: _LoadedCase, setup: Setup, started: StartedBackend, device: str
    ) -> Outcome:
        if loaded.fault:
            return loaded.fault
        case, judge = loaded.case, loaded.judge
        assert judge is not None
        try:
            trial = with_constants(judge.trial, setup.constants)
            attempt = Attempt(
                judge if trial is judge.trial else Judge(trial),
                started.backend,
                _widening(setup, case, device),
                case.checks,
                setup.check_prefixes,
                loaded.description.file,
                setup.is_only_target,
                _InsideBackend(self.supervisor, setup, started.float_mode),
            )
            return attempt.confirmed(_reruns(setup, case, device))
        except OracleTimeout as error:
            loaded.fault = _harness_fault(error)
            return loaded.fault
        except Exception as error:
            message = f"judging failed: {exception_text(error)}"
            return Outcome("error", message=message, reached=False)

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
    is_flaky = any(e.selects(case, device) and setup.lists_apply_to(case) for e in setup.flaky)
    return _FLAKY_RERUNS if is_flaky else 1


def _harness_fault(error: BaseException) -> Outcome:
    """Return the outcome of a case that the harness cannot read, or cannot finish computing."""
    if isinstance(error, Unsupported):
        return Outcome("unsupported", "compile", str(error))
    if isinstance(error, OracleTimeout):
        message = oracle_timeout_text(error.seconds)
    else:
        message = str(error) if isinstance(error, BadInput) else exception_text(error)
    return Outcome("error", "compile", message, reached=False)
