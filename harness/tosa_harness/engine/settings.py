"""What a process needs to know in order to run cases: each target's backend, limits and options.

The parent works these out once from BUILD.yaml and the command line, and sends them to every worker
process, so everything here can be pickled.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tosa_harness.case import Case
from tosa_harness.targets.interface import Interface

if TYPE_CHECKING:  # these load pydantic and jinja2, which a worker needs only for some runs
    from tosa_harness.targets.build import Target
    from tosa_harness.targets.known_failures import KnownFailures
    from tosa_harness.targets.selectors import Toleration

_DEFAULT_CASE_SECONDS = 300.0
_DEFAULT_START_SECONDS = 900.0
"""Long enough to install a driver."""
_LEAST_DERIVED_SECONDS = 30.0
"""A short limit for a fast backend's runs says little about its start-up, or about the oracle."""
_ORACLE_RUNS_TO_JUDGE = 20


@dataclass(frozen=True)
class RunOptions:
    """How to run cases, as opposed to which ones. `None` leaves a choice to the target."""

    jobs: int | None = None
    """The number of worker processes. With 0, backends run in the calling process."""
    case_timeout: float | None = None
    start_timeout: float | None = None
    oracle_timeout: float | None = None
    artifacts: Path | None = None
    """The folder in which to keep each failure's graph, tensors and code."""
    details: bool = False
    """Whether the results of failures carry what the HTML report shows."""
    rerun_command: Sequence[str] = ("tosa-harness", "run")
    """The start of the command that reruns a failure."""
    rerun_options: Sequence[str] = ()
    """The options that such a command needs, besides the target and the case."""
    packs: Sequence[Path] = ()
    """A pack and its follow-ups, whose files are judged in place of every target's backend."""
    follow_up_pack: Path | None = None
    """An empty pack, for the runs that those lack."""


@dataclass(frozen=True)
class TimeLimits:
    """The seconds that each kind of work may take on one target."""

    run: float
    """One call of the backend's `run` or `code`."""
    start: float
    """Importing and constructing the backend."""
    oracle: float
    """Making one case's data and running the oracle on it, before the backend is called."""

    @property
    def judging(self) -> float:
        """Judging the outputs of one call of the backend, which may run the oracle many times."""
        return max(_ORACLE_RUNS_TO_JUDGE * self.oracle, _DEFAULT_CASE_SECONDS)

    @classmethod
    def of(cls, target: Target, options: RunOptions) -> TimeLimits:
        stated = options.case_timeout or target.spec.timeout
        run = stated or _DEFAULT_CASE_SECONDS
        derived = max(run, _LEAST_DERIVED_SECONDS)
        start = options.start_timeout or (derived if stated else _DEFAULT_START_SECONDS)
        return cls(run, start, options.oracle_timeout or derived)


@dataclass(frozen=True)
class Setup:
    """The part of a target that is needed while its cases run."""

    name: str
    backend: str
    options: Mapping[str, Any]
    folder: Path
    """The folder of BUILD.yaml, in which the backend is constructed."""
    limits: TimeLimits
    constants: Sequence[str]
    """The names of operands that the target wants as constants of the graph, not as inputs."""
    check_prefixes: Sequence[str]
    tolerate: Sequence[Toleration]
    xfail: KnownFailures | None
    seed: int = 0
    """The seed of the cases' data. Targets of one run may differ in it."""
    suites: Sequence[Path] = ()
    """The places whose cases `tolerate` and `xfail` apply to. If empty, they apply everywhere."""
    is_only_target: bool = False
    """Whether BUILD.yaml has this target and no other."""
    interface: Interface = field(default_factory=Interface)

    @classmethod
    def of(cls, target: Target, backend_options: Mapping[str, Any], options: RunOptions) -> Setup:
        """Describe a target. `backend_options` override the options that BUILD.yaml gives it."""
        spec = target.spec
        return cls(
            target.name,
            spec.backend,
            # Through JSON, so that the backend gets plain lists, dicts and numbers.
            json.loads(json.dumps({**target.options(), **backend_options})),
            target.folder,
            TimeLimits.of(target, options),
            spec.constants,
            spec.check_prefixes,
            spec.tolerate,
            spec.known_failures if spec.xfail else None,
            interface=spec.interface,
        )

    def lists_apply_to(self, case: Case) -> bool:
        return not self.suites or any(map(case.path.is_relative_to, self.suites))

    def xfails_for(self, case: Case) -> KnownFailures | None:
        """Return the target's `xfail` list, if it has one that applies to a case."""
        return self.xfail if self.xfail and self.lists_apply_to(case) else None


@dataclass(frozen=True)
class Settings:
    """All that a worker is told before its first case."""

    setups: Mapping[str, Setup]
    """By the target's name."""
    options: RunOptions = RunOptions()
    driver_cores: int | None = None
    """How many cores a software driver may use in one worker. With None, it takes them all."""
