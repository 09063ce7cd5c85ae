"""Running cases on targets within one process, be it a worker or pytest's own."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tosa_harness import user_modules
from tosa_harness.backend import Backend, Unavailable, load_backend
from tosa_harness.case import BadInput, Case, Trial, place
from tosa_harness.engine import artifacts
from tosa_harness.engine.attempt import Attempt
from tosa_harness.engine.detail import detail_of
from tosa_harness.engine.guard import Guard
from tosa_harness.engine.outcome import Outcome, exception_text
from tosa_harness.engine.result import Result
from tosa_harness.formats.writable import writable
from tosa_harness.judge.carry import Widening
from tosa_harness.judge.diff import Judge, as_specified
from tosa_harness.targets.build import Target
from tosa_harness.targets.selectors import ExpectedFailure, Toleration
from tosa_harness.tosa.bounds import Tolerance
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.needs import modes_used
from tosa_harness.tosa.operators import OPERATORS

DEFAULT_TIMEOUT = 300.0
_FLAKY_RERUNS = 20
"""For a case that is listed as flaky, and so may well fail twice running."""


@dataclass(frozen=True)
class Setup:
    """What it takes to run cases for a target, in a form that can go to a worker."""

    name: str
    backend: str
    options: Mapping[str, Any]
    folder: Path
    timeout: float = DEFAULT_TIMEOUT
    constants: Sequence[str] = ()
    check_prefixes: Sequence[str] = ()
    tolerate: Sequence[Toleration] = ()
    flaky: Sequence[ExpectedFailure] = ()
    suites: Sequence[Path] = ()
    """If any, the only places where those two lists hold."""

    @classmethod
    def of(
        cls, target: Target, options: Mapping[str, Any] | None = None, timeout: float | None = None
    ) -> "Setup":
        """Options go through JSON, so that a backend gets plain lists, dicts and numbers."""
        spec = target.spec
        return cls(
            target.name,
            spec.backend,
            json.loads(json.dumps({**target.options(), **(options or {})})),
            target.folder,
            timeout or spec.timeout or DEFAULT_TIMEOUT,
            spec.constants,
            spec.check_prefixes,
            spec.tolerate,
            [entry for entry in spec.xfail if entry.status == "flaky"],
        )

    def lists(self, case: Case) -> bool:
        return not self.suites or any(map(case.path.is_relative_to, self.suites))

    def start(self) -> Backend:
        """Start the backend, or raise `Unavailable` with the cause."""
        try:
            user_modules.prefer(self.backend, [self.folder, Path.cwd()])
            with chdir(self.folder):
                return load_backend(self.backend, **self.options)
        except (Exception, SystemExit) as error:
            cause = error if isinstance(error, Unavailable | BadInput) else exception_text(error)
            raise Unavailable(f"the backend {self.backend} cannot start: {cause}") from None


@dataclass(frozen=True)
class Job:
    case: Case
    targets: tuple[str, ...]


@dataclass(frozen=True)
class Settings:
    setups: Mapping[str, Setup]
    seed: int = 0
    artifacts: Path | None = None
    details: bool = False
    """Whether failures carry what the HTML report shows."""


def blank_result(case: Case, setup: Setup, graph: Graph | None, status: str) -> Result:
    """Return a result that says only which case, target and ops it is about."""
    result = Result(
        target=setup.name,
        backend=setup.backend,
        test=case.test,
        case=case.name,
        status=status,
        file=place(case.path),
        line=case.line,
    )
    if graph is not None:
        result.ops = graph.ops
        names = (f"{node.op} {mode.name}" for _, node, mode in modes_used(graph))
        result.modes = list(dict.fromkeys(names))
        types = (
            region.types.get(n)
            for region, node in graph.walk()
            for n in (*node.inputs, *node.outputs)
        )
        result.dtypes = list(dict.fromkeys(str(held.dtype) for held in types if held))
    return result


def with_constants(trial: Trial, operands: Sequence[str]) -> Trial:
    """Make the inputs that serve as these operands constants of the graph."""
    graph = trial.graph
    moved = {
        name: trial.inputs[name]
        for node in graph.nodes
        for index, name in enumerate(node.inputs)
        if operands
        and name in trial.inputs
        and OPERATORS[node.op].operand_at(index).name in operands
    }
    if not moved:
        return trial
    kept = {name: tensor for name, tensor in trial.inputs.items() if name not in moved}
    graph = replace(graph, inputs=tuple(kept), constants=graph.constants | moved)
    return replace(trial, graph=graph, inputs=kept)


def _widening(setup: Setup, case: Case, device: str) -> Widening:
    entries = [entry for entry in setup.tolerate if entry.names(case, device) and setup.lists(case)]

    def widening(graph: Graph, node: Node) -> Tolerance | None:
        fitting = (entry for entry in entries if entry.selects_node(graph, node))
        return next((Tolerance(entry.abs, entry.rel, entry.ulp) for entry in fitting), None)

    return widening if entries else as_specified


@dataclass
class Runner:
    settings: Settings
    announce: Callable[[str, str], None] = lambda step, target: None
    """Told of each step that has a time limit of its own: `start`, `prepare` and `run`."""
    backends: dict[str, Backend | Unavailable] = field(default_factory=dict)

    def backend(self, target: str) -> Backend | Unavailable:
        if target not in self.backends:
            self.announce("start", target)
            try:
                self.backends[target] = self.settings.setups[target].start()
            except Unavailable as error:
                self.backends[target] = error
            self.announce("started", target)
        return self.backends[target]

    def device(self, target: str) -> str:
        return str(getattr(self.backends.get(target), "device", ""))

    def run(self, jobs: Sequence[Job], prepare: bool = True) -> Iterator[Result]:
        """Yield one result for each target of each job, in order."""
        for target in dict.fromkeys(target for job in jobs for target in job.targets):
            backend = self.backend(target)
            if (
                prepare
                and isinstance(backend, Backend)
                and type(backend).prepare is not Backend.prepare
            ):
                self._prepare(backend, target, [job.case for job in jobs if target in job.targets])
        for job in jobs:
            yield from self._run_job(job)

    def _prepare(self, backend: Backend, target: str, cases: Sequence[Case]) -> None:
        self.announce("prepare", target)
        graphs = []
        for case in cases:
            with suppress(Exception):  # the case reports it when it runs
                trial = case.trial(self.settings.seed)
                graph = with_constants(trial, self.settings.setups[target].constants).graph
                if not trial.invalid:
                    graphs.append(graph)
                    graphs += [graph.exposing(graph.intermediates)] if graph.intermediates else []
        with suppress(Exception):
            backend.prepare(list(map(writable, graphs)))
        self.announce("run", target)

    def _run_job(self, job: Job) -> Iterator[Result]:
        try:
            judge = Judge(job.case.trial(self.settings.seed))
        except Exception as error:
            for target in job.targets:
                result = blank_result(job.case, self.settings.setups[target], None, "error")
                result.device, result.stage = self.device(target), "compile"
                if isinstance(error, Unsupported):
                    result.status, result.message = "unsupported", str(error)
                else:
                    result.message = (
                        str(error) if isinstance(error, BadInput) else exception_text(error)
                    )
                    result.reached = False
                yield result
            return
        first = self.settings.setups[job.targets[0]]
        about = blank_result(job.case, first, judge.graph, "")
        for target in job.targets:
            yield self._run_on(job.case, judge, self.settings.setups[target], about)

    def _run_on(self, case: Case, judge: Judge, setup: Setup, about: Result) -> Result:
        backend, device = self.backends[setup.name], self.device(setup.name)
        if isinstance(backend, Unavailable):
            outcome = Outcome("error", "compile", str(backend), reached=False)
        else:
            if (trial := with_constants(judge.trial, setup.constants)) is not judge.trial:
                judge = Judge(trial)
            attempt = Attempt(
                judge,
                backend,
                _widening(setup, case, device),
                case.checks,
                setup.check_prefixes,
                about.file,
                lambda: self.announce("run", setup.name),
            )
            flaky = any(e.selects(case, device) and setup.lists(case) for e in setup.flaky)
            try:
                outcome = attempt.confirmed(_FLAKY_RERUNS if flaky else 1)
            except Exception as error:
                outcome = Outcome(
                    "error", message=f"judging failed: {exception_text(error)}", reached=False
                )
        told = {key: value for key, value in vars(outcome).items() if hasattr(about, key)}
        result = replace(about, target=setup.name, backend=setup.backend, device=device, **told)
        result.invalid = judge.trial.invalid
        result.unchecked = [c.stage for c in case.checks if c.stage not in outcome.checked]
        if not result.is_green and outcome.reached and isinstance(backend, Backend):
            self._keep(result, judge.trial, outcome, backend)
        return result

    def _keep(self, result: Result, trial: Trial, outcome: Outcome, backend: Backend) -> None:
        if self.settings.artifacts is None and not self.settings.details:
            return
        self.announce("run", result.target)
        code: Mapping[str, str] = {}
        with suppress(Exception):  # whatever stops the code is already the failure
            code = dict(Guard(backend, trial.inputs, lambda: None).call(backend.code, trial.graph))
        if self.settings.details:
            result.detail = detail_of(trial, outcome, code)
        if root := self.settings.artifacts:
            folder = artifacts.folder_for(root, result)
            artifacts.save_data(folder, trial, outcome, code)
