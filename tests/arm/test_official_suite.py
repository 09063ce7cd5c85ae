"""Generating Arm's official suite, cut down to one small operator."""

import os

from tests.command import run
from tosa_harness.cases import arm_suite


def test_it_is_generated_in_an_environment_that_is_not_activated(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path))
    one_operator = [
        "--operators",
        "logical_not",
        "--extension",
        "none",
        "--profile",
        "tosa-pro-int",
    ]
    monkeypatch.setattr(arm_suite, "_OFFICIAL", [*arm_suite._OFFICIAL, *one_operator])
    done = run("--backend=arm", "--jobs=0", arm_suite.official_suite())
    assert (done.code, set(done.statuses)) == (0, {"pass"})
