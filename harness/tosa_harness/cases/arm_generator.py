"""Arm's `tosa_verif_build_tests`, made to go on past a test that it fails to build.

At the draft, the generator raises an error on a few of its own ERROR_IF tests, which ones depending
on the seed, and would then drop all that follow. It has no option against that, so this module
puts a subclass in the place of its `TosaTestGen`. `arm_suite.py` calls `main` in a new process.
"""

import shutil
from pathlib import Path
from typing import Any
from unittest.mock import patch

from tosa_tools.generator import tosa_verif_build_tests

LEFT_OUT = "left_out.txt"
"""The file, beside the tests, that names each one that could not be built, and why."""


class _Generator(tosa_verif_build_tests.TosaTestGen):  # type: ignore[misc]
    def serializeTest(self, test: Any) -> bool:
        try:
            if super().serializeTest(test):
                return True
            reason = "it does not meet the ERROR_IF that it is for"
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
        shutil.rmtree(Path(self.basePath, self.testPath), ignore_errors=True)
        with Path(self.basePath, LEFT_OUT).open("a") as file:
            print(f"{self.testPath}: {reason}", file=file)
        return True


def main() -> int:
    with patch.object(tosa_verif_build_tests, "TosaTestGen", _Generator):
        return tosa_verif_build_tests.main()
