"""The one place where these scripts reach into the harness's engine, to judge in this process.

Going through the command line would load a model and run the oracle again for every backend and
every fault. A `Judge` keeps the oracle's values for one trial (a graph with its inputs), so one
serves all the backends that run that trial.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from tests.graphs import legal
from tosa_harness import Backend, load_backend
from tosa_harness.case import Trial
from tosa_harness.cases.files import read_cases
from tosa_harness.engine.attempt import Attempt
from tosa_harness.engine.outcome import Outcome
from tosa_harness.formats.writable import writable
from tosa_harness.judge.judge import Judge


def judge_of(trial: Trial) -> Callable[[Backend], Outcome]:
    """Return a function that runs the trial on a backend, and judges it as a user's run would."""
    judge = Judge(trial)
    return lambda backend: Attempt(judge, backend).once()


def prepare(backend: Backend, trials: Sequence[Trial]) -> None:
    """Let a compiler take the trials' graphs in one batch, with and without their intermediates."""
    graphs = [trial.graph for trial in trials]
    graphs += [graph.exposing(graph.intermediates) for graph in graphs if graph.intermediates]
    backend.prepare([writable(graph) for graph in graphs])


def read_model(manifest: Path) -> Trial:
    [case] = read_cases(manifest)
    return case.trial(0)


def start(name: str) -> Backend:
    """Start a legal backend by its class's name, or any other as `--backend` names it.

    `iree_host` is IREE compiling for this very CPU, and so with its fused multiply-add.
    """
    if name == "iree_host":
        return load_backend("iree", flags=["--iree-llvmcpu-target-cpu=host"])
    return load_backend(f"{legal.__name__}:{name}" if name in legal.NAMES else name)
