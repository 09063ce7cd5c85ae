"""Each fault is a real one by the harness's own verdict, and the scorer says so."""

from functools import cache
from pathlib import Path

import pytest

from scripts.rewrite_faults import main
from tests.rewrite_faults import ROUNDS, faults_of
from tests.suite_power.planting import FaultyBackend
from tosa_backends.reference import ReferenceBackend
from tosa_harness.cases.manifest import read_manifest
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge

WITNESSES = Path(__file__).parent / "witnesses"
"""Manifests, named `.txt` so that `pytest tests` does not also run them on every target."""


@cache
def witnesses_of(round_number):
    return {case.name: case for case in read_manifest(WITNESSES / f"round_{round_number}.txt")}


@pytest.mark.parametrize(
    ("round_number", "fault"),
    [pytest.param(number, one, id=one.name) for number in ROUNDS for one in faults_of(number)],
)
def test_the_witness_fails_only_with_its_fault(round_number, fault):
    judge = Judge(witnesses_of(round_number)[fault.name].trial(0))
    assert Attempt(judge, ReferenceBackend()).once().status == "pass"
    outcome = Attempt(judge, FaultyBackend(fault)).once()
    assert outcome.status == "mismatch" or (outcome.status, outcome.stage) == ("error", "compile")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Work in a project whose target `reference` has the suite `cases`."""
    (tmp_path / "cases").mkdir()
    build = "targets: {reference: {suite: cases, backend: reference, include: ['*']}}"
    (tmp_path / "BUILD.yaml").write_text(build)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cases"


@pytest.mark.parametrize("round_number", ROUNDS)
def test_the_scorer_finds_a_round_caught_by_its_witnesses(round_number, project, capsys):
    (project / "own.yaml").write_text((WITNESSES / f"round_{round_number}.txt").read_text())
    main([f"--round={round_number}", "--seed=5", "--seed=6"])
    assert capsys.readouterr().out.endswith("20 of 20 caught\n")


def test_a_fault_that_fires_and_changes_nothing_is_missed(project, capsys):
    (project / "tame.yaml").write_text(
        "{op: reduce_max, cases: [{name: finite, attrs: {axis: 0},"
        " inputs: {input: {dtype: f32, values: [1, 2]}}}]}"
    )
    main([])
    report = capsys.readouterr().out
    assert report.endswith(f"\n0 of {20 * len(ROUNDS)} caught\n")
    assert report.count("cases in which it fires: 1") == 1
