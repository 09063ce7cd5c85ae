"""Graphs for the IREE tests, written as manifests."""

from tests.command import write
from tosa_harness.cases.files import read_cases
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge

ADDS = """
    op: add
    cases:
      - name: add
        matrix: {size: [1, 2, 3, 4, 5, 6]}
        inputs:
          input1: {dtype: i32, shape: ["{{ size }}"], data: random}
          input2: {dtype: i32, shape: ["{{ size }}"], data: random}
"""


def trials(folder, manifest):
    return [case.trial(0) for case in read_cases(write(folder / "cases.yaml", manifest))]


def outcomes(backend, trials):
    """Prepare and run, as a worker does."""
    backend.prepare([trial.graph for trial in trials if not trial.invalid])
    backend.prepare_invalid([trial.graph for trial in trials if trial.invalid])
    return [Attempt(Judge(trial), backend).once() for trial in trials]


def statuses(backend, trials):
    return [outcome.status for outcome in outcomes(backend, trials)]
