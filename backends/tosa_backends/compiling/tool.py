"""Runs one of a compiler's programs, and gives the part of a cache key that stands for it.

That part is the program's files and its environment. Where something outside it, such as a wrapper
script, could change the output, `is_cacheable` is false, and compiled code lasts for one run only.
"""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tosa_backends.compiling.diagnostics import MACHINE_FAULT, failure_of
from tosa_backends.compiling.failure import Failure
from tosa_backends.fingerprints import digest, digest_files, trace_program
from tosa_backends.processes import run_program
from tosa_harness import Unavailable

_RELEASE_VARIABLES = re.compile(r"(IREE|LLVM|MLIR)_")
"""The environment variables that can change what a released compiler writes."""

_SHELL_VARIABLES = re.compile(r"(_|PWD|OLDPWD|SHLVL|PYTEST_\w+|TOSA_HARNESS_\w+)$")
"""The variables that change from one shell command to the next, and so stay out of the key.

A compiler that the user built may read any other variable, so all others are in its key.
"""


class Tool:
    """One build of a program that is built on MLIR, such as `mlir-opt` or `iree-compile`.

    It always runs in the folder and with the environment that were current when it was found.
    """

    def __init__(self, program: Path, is_release: bool, name: str = "") -> None:
        """`is_release` says that the program is a packaged one, and not the user's own build.

        `name` is what messages call it, by default the name of its file.
        """
        self.program, self.name = program, name or program.name
        self.folder, self.environment = Path.cwd(), dict(os.environ)
        try:
            trace = trace_program(program, ["--version"])
        except OSError as error:
            raise Unavailable(f"{program} does not start: {error.strerror}") from None
        self.version_text = "" if trace.finished.exit_code else trace.finished.stdout
        """What `--version` printed, or nothing if the program failed."""
        self.files = trace.files
        """The program and the libraries that it loads."""
        self.variables = sorted(
            f"{name}={value}{_digest_if_file(value)}"
            for name, value in self.environment.items()
            if (_RELEASE_VARIABLES.match(name) if is_release else not _SHELL_VARIABLES.match(name))
        )
        """The environment variables that may change the program's output, and any file's digest."""
        # Where the system cannot tell a wrapper from the real program, trust only a release.
        self.is_cacheable = is_release if trace.is_direct is None else trace.is_direct

    def identity(self) -> str:
        """Return a digest of the program as it is now: the user may rebuild it during a run."""
        return digest(repr((self.variables, digest_files(self.files))))

    def compile(
        self,
        texts: Sequence[str],
        arguments: Sequence[str | Path],
        seconds: float,
        niceness: int = 0,
    ) -> Failure | None:
        """Run the program with `texts`, one for each graph, joined on its standard input.

        Return None or the failure. `arguments` say what to write where. The time limit is
        `seconds`, and one more second for each graph after the first. `niceness` is passed on to
        `run_program`.
        """
        seconds += max(len(texts) - 1, 0)
        try:
            finished = run_program(
                [self.program, *arguments],
                cwd=self.folder,
                env=self.environment,
                stdin="".join(texts).encode(),
                timeout=seconds,
                watch=[MACHINE_FAULT],
                niceness=niceness,
            )
        except subprocess.TimeoutExpired:
            return Failure("timeout", f"{self.name} gave no answer within {seconds:g} s")
        if finished.exit_code:
            return failure_of(self.name, texts, finished.exit_code, finished.stderr)
        return None


def _digest_if_file(value: str) -> str:
    # Unlike pathlib's, this `isfile` takes a value that is too long to be a file's name.
    is_file = os.path.isfile(value) and os.access(value, os.R_OK)  # noqa: PTH113
    return f" {digest_files([Path(value).absolute()])}" if is_file else ""


def files_named_in(flags: Sequence[str]) -> list[Path]:
    """List the files and folders that flags name, whose contents may change a tool's output."""
    values = (part for flag in flags for part in re.split("[=,@]", flag) if part)
    # Unlike pathlib's, this `exists` takes a value that is too long to be a file's name.
    return [Path(value).absolute() for value in values if os.path.exists(value)]  # noqa: PTH110
