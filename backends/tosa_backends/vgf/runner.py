"""Runs scenarios on the SDK's runner: quickly in a process that stays, or alone in a new one.

Most of a run's time goes to the tensor layer, which compiles each operator's shader from GLSL and
remembers it only until its process ends. So scenarios share one *resident* process. A faulty shader
on a software driver can spoil that process for later graphs, so it never reports a failure: the
scenario then runs alone, on the SDK's own program, and that run counts.
"""

import json
import re
import subprocess
import sys
import weakref
from contextlib import suppress
from pathlib import Path

from tosa_backends.processes import describe_exit, run_program
from tosa_backends.vgf.installed import program, runner_environment

_ERROR = re.compile(r"(?:ERROR:|\[Error\]|what\(\):) *(.*\S)")
"""Matches an error of the runner, one of a layer, or an uncaught exception."""
_SHOWN_ERRORS = 4


class Runner:
    """The scenario runner, with the emulation layers beneath it."""

    def __init__(self) -> None:
        self._program = program("scenario_runner", "scenario-runner")
        self._environment = runner_environment()
        self._resident: _Resident | None = None

    def run(self, scenario: Path) -> None:
        """Run a scenario in the resident process or, if that fails, alone."""
        # The process is kept only once it has answered, so a time-out cannot leave a stale answer.
        resident, self._resident = self._resident or _Resident(self._environment), None
        try:
            if resident.has_run(scenario):
                self._resident = resident
                return
        finally:
            if self._resident is None:
                resident.end()
        self.run_alone(scenario)

    def run_alone(self, scenario: Path) -> None:
        """Run a scenario in a new process. Raises `RuntimeError` if it fails."""
        options = ["--scenario", str(scenario), "--output", str(scenario.parent)]
        finished = run_program([self._program, *options], env=self._environment)
        if finished.exit_code:
            # The temporary folder's name is removed, so that equal failures get equal messages.
            log = (finished.stdout + finished.stderr).replace(f"{scenario.parent}/", "")
            errors = _ERROR.findall(log)[:_SHOWN_ERRORS]
            ending = f"scenario-runner {describe_exit(finished.exit_code)}"
            raise RuntimeError("\n".join([*errors, ending]))


class _Resident:
    """A process that runs the module `resident`. It ends with this object, at the latest."""

    def __init__(self, environment: dict[str, str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("resident.py")],
            env=environment,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.end = weakref.finalize(self, _kill, self._process)

    def has_run(self, scenario: Path) -> bool:
        """Have the process run a scenario, and say whether it succeeded."""
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{json.dumps(str(scenario))}\n".encode())
        return self._process.stdout.read(1) == b"\n"


def _kill(process: subprocess.Popen[bytes]) -> None:
    with process:  # closes its pipes, and waits for it
        process.kill()
