import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build_tests(tmp_path_factory):
    """Return a function that has Arm's generator make small tests, and gives their folder."""

    def build(operators, *more, version="1.0.2"):
        folder = tmp_path_factory.mktemp("arm tests")
        command = [Path(sys.executable).with_name("tosa_verif_build_tests"), "-o", folder]
        command += ["--tosa-version", version, "--filter", f"^({operators})$", "--seed", "5"]
        command += ["--test-selection-criteria", "default", "--maximum-tests", "1"]
        command += ["--tensor-dim-range", "1,5", "--target-rank", "1", "3", "4", *more]
        subprocess.run(command, check=True, capture_output=True)
        return folder

    return build
