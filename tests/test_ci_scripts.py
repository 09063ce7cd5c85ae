"""The scripts and the workflow by which this repository is checked."""

import os
import shutil
import subprocess

import pytest
import yaml

from tests.command import ROOT, write


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)
    return done.stdout


@pytest.mark.parametrize("shallow", [True, False])
def test_installs_refuses_a_shallow_checkout_before_it_starts_python(tmp_path, shallow):
    """Python is a stand-in that fails, so that pip cannot start even if the refusal breaks."""
    python = write(tmp_path / "python", "#!/bin/sh\necho python was started\nexit 7\n")
    python.chmod(0o755)
    checkout = tmp_path / "checkout"
    shutil.copytree(ROOT / ".ci", checkout / ".ci")
    git(checkout, "init")
    git(checkout, "commit", "--allow-empty", "--no-gpg-sign", "--message=first")
    if shallow:
        (checkout / ".git" / "shallow").write_bytes(git(checkout, "rev-parse", "HEAD"))
    done = subprocess.run(
        [checkout / ".ci" / "installs"],
        env={**os.environ, "PYTHON": str(python)},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stdout) == ((1, "") if shallow else (7, "python was started\n"))
    assert ("git fetch --unshallow" in done.stderr) == shallow


def test_the_job_that_installs_from_git_fetches_the_history():
    jobs = yaml.safe_load((ROOT / ".github/workflows/ci.yaml").read_text())["jobs"].values()
    [steps] = [job["steps"] for job in jobs if {"run": ".ci/run"} in job["steps"]]
    [checkout] = [step for step in steps if step.get("uses", "").startswith("actions/checkout")]
    assert checkout["with"]["fetch-depth"] == 0
