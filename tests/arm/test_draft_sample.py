"""Tests from Arm's generator at its default version, which is the draft."""

import subprocess
import sys

import pytest

from tests.command import run


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("draft")
    start = "import sys; from tosa_harness.cases.arm_generator import main; sys.exit(main())"
    command = [sys.executable, "-c", start, "-o", folder, "--seed", "5", "--test-type", "both"]
    command += ["--filter", "^(gather|intdiv)$", "--tensor-dim-range", "1,8"]
    command += ["--test-selection-criteria", "default", "--maximum-tests", "1"]
    subprocess.run(command, check=True, capture_output=True)
    return folder


def test_a_test_that_the_generator_cannot_build_is_left_out_and_named(sample):
    [line] = (sample / "left_out.txt").read_text().splitlines()
    name, _, reason = line.partition(": ")
    assert "Invalid block size" in reason
    assert not (sample / name).exists()
    assert list(sample.glob("intdiv/*ERRORIF*/desc.json"))


def test_they_pass_on_arms_model_and_fail_a_backend_that_spoils_its_outputs(sample):
    done = run("--backend=arm", "--backend=tests.arm.spoiler:Spoiler", "--jobs=0", sample)
    assert {result["spec"] for result in done.results} == {"1.1"}
    verdicts = {(result["backend"] == "arm", result["status"]) for result in done.results}
    assert verdicts == {(True, "pass"), (False, "mismatch")}
