"""Gathering the runs of many cases, for a backend that is slow to start and so takes batches.

Cases are still judged one by one, in order, on stored answers (see `answers.py`). When a case wants
a run that has none, the runs that the next cases will want go into the same batch. At first those
are their planned runs. Once a case has failed, and wants a rerun or the runs that place its fault,
the next cases are *rehearsed*: judged only to learn what they will want too. So a backend starts a
few times for some hundred cases, however many of them fail.

A batch may end early, by a crash or a hang. The cases at which it stopped then run by themselves,
like those of any other backend, and so the failure costs only the case that brings it about.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from tosa_harness.backend import Answer, Backend, Run
from tosa_harness.case import Case
from tosa_harness.engine.answers import Replay, key_of
from tosa_harness.engine.guard import copy_of_run, kept_answer
from tosa_harness.engine.loading import runs_ahead, trial_for
from tosa_harness.engine.outcome import NotRun
from tosa_harness.engine.progress import Started, Step, Supervisor
from tosa_harness.engine.result import Result
from tosa_harness.engine.settings import Setup
from tosa_harness.engine.starting import StartedBackend

MOST_CASES = 512
"""In one batch of runs."""
_MOST_BYTES = 256 << 20
"""A batch takes no further case once the tensors of its runs reach this size."""
_SUSPECTS = 2
"""How many cases run by themselves after a batch has stopped. A backend may hold back the answer
that it finished last, so the culprit is either of the first two cases that lack one."""


@dataclass(eq=False)
class _Progress:
    """What is known so far of one case's runs."""

    case: Case
    answers: dict[str, list[Answer]] = field(default_factory=lambda: defaultdict(list))
    """By the run's key. A rerun needs an answer of its own, so one key may have several."""
    wanted: Sequence[Run] | None = None
    """The runs that it waits for, or None if that has yet to be worked out."""
    runs_alone: bool = False
    seconds: float = 0.0

    def replay(self, original: Backend) -> Replay:
        uses: Counter[str] = Counter()

        def look_up(run: Run) -> Answer:
            answers = self.answers[key := key_of(run)]
            if uses[key] == len(answers):
                raise NotRun("its batch has not run yet")
            uses[key] += 1
            return answers[uses[key] - 1]

        return Replay(look_up, original)


@dataclass(frozen=True)
class Rehearsal:
    """Supervises the judging of a case before its turn, so that no other is blamed for a hang."""

    supervisor: Supervisor

    def enter(self, step: Step, target: str, seconds: float) -> None:
        self.supervisor.enter(Step.BATCH, target, seconds)

    def started(self, news: Started) -> None:
        self.supervisor.started(news)

    def judged(self, result: Result) -> None:
        """Do nothing: the result is not final."""


class Batcher:
    """The `AnswerSource` of one target for some cases, which must be judged in their order."""

    def __init__(
        self,
        cases: Sequence[Case],
        setup: Setup,
        started: StartedBackend,
        supervisor: Supervisor,
        rehearse: Callable[[Case, Backend], Sequence[Run]],
    ) -> None:
        """`rehearse` judges a case on a backend, and returns the runs that it still wants."""
        self._setup, self._started, self._supervisor = setup, started, supervisor
        self._rehearse = rehearse
        self._unfinished = {id(case): _Progress(case) for case in cases}
        self._most_cases = MOST_CASES

    def backend_for(self, case: Case) -> Backend:
        progress, backend = self._unfinished.get(id(case)), self._started.backend
        return backend if progress is None or progress.runs_alone else progress.replay(backend)

    def finish(self, case: Case) -> float:
        progress = self._unfinished.pop(id(case), None)
        return progress.seconds if progress else 0.0

    def supply(self, case: Case, wanted: Sequence[Run]) -> bool:
        first = self._unfinished[id(case)]
        first.wanted = wanted
        members = list(self._gathered(has_failed=any(first.answers.values())))
        runs = [(one, key, run) for one in members for key, run in _by_key(one.wanted).items()]
        start, unanswered = time.perf_counter(), defaultdict(list)
        answers = self._answers([run for _, _, run in runs])
        share = (time.perf_counter() - start) / len(runs)
        for (progress, key, run), answer in zip(runs, answers, strict=True):
            progress.seconds += share
            if answer is None:
                unanswered[progress].append(run)
            else:
                progress.answers[key].append(answer)
        for progress in members:
            progress.wanted = unanswered.get(progress)
        for progress in islice(unanswered, _SUSPECTS):
            progress.runs_alone, progress.wanted = True, ()
        # A batch that gave nothing does not show where it stopped, so the next is half as large.
        is_fruitless = all(answer is None for answer in answers)
        self._most_cases = max(len(members) // 2, 1) if is_fruitless else 2 * self._most_cases
        self._most_cases = min(self._most_cases, MOST_CASES)
        return True

    def _gathered(self, has_failed: bool) -> Iterator[_Progress]:
        """Yield the cases for the next batch, starting with the one that is being judged."""
        size = 0
        for progress in islice(self._unfinished.values(), self._most_cases):
            if progress.wanted is None:
                has_begun = any(progress.answers.values())
                if has_failed and not has_begun:
                    return  # beyond the last batch, whose answers are still held in memory
                if has_failed or not has_begun:
                    progress.wanted = self._wanted_by(progress, has_begun)
            if progress.wanted:
                yield progress
                size += sum(map(_bytes_of, progress.wanted))
                if size >= _MOST_BYTES:
                    return

    def _wanted_by(self, progress: _Progress, has_begun: bool) -> Sequence[Run]:
        self._supervisor.enter(Step.BATCH, self._setup.name, self._setup.limits.oracle)
        with suppress(Exception):  # reported when the case's turn comes
            if has_begun:  # the original is a blank backend, so that no code is generated
                return self._rehearse(progress.case, progress.replay(Backend()))
            return runs_ahead(trial_for(progress.case, self._setup), self._setup)
        return ()

    def _answers(self, runs: Sequence[Run]) -> list[Answer | None]:
        """Hand the backend a batch. Whatever goes wrong leaves the rest of it unanswered."""
        backend, seconds = self._started.backend, self._setup.limits.run
        copies = [replace(copy_of_run(run), seconds=seconds) for run in runs]
        limit = seconds * (len(runs) + 1 if backend.times_its_batches else 1)
        answers: list[Answer | None] = []
        self._supervisor.enter(Step.BATCH, self._setup.name, limit)
        try:
            with self._started.float_mode:
                given = iter(backend.run_batch(copies))
                for run, copy, answer in zip(runs, copies, given, strict=False):
                    answers.append(kept_answer(answer, run, copy))
                    self._supervisor.enter(Step.BATCH, self._setup.name, limit)
                next(given, None)  # lets a generator finish, and so free its device
        except (Exception, SystemExit):
            if len(answers) == len(runs):  # it failed at its end, which any run may have caused
                answers.clear()
        self._supervisor.enter(Step.ORACLE, self._setup.name, self._setup.limits.oracle)
        return [*answers, *[None] * (len(runs) - len(answers))]


def _by_key(runs: Sequence[Run] | None) -> dict[str, Run]:
    return {key_of(run): run for run in runs or ()}


def _bytes_of(run: Run) -> int:
    """Estimate the memory that a run's inputs, constants and outputs take."""
    graph = run.graph
    names = (*graph.inputs, *graph.constants, *graph.outputs)
    types = (graph.types[name] for name in names if name in graph.types)
    return sum(one.size * one.dtype.numpy.itemsize for one in types)
