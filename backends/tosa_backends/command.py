"""The backend `command`: a compiler and a runner that are programs, given as lists of arguments.

For each graph, the backend writes the graph and its inputs to a new folder, fills placeholders such
as `{graph}` in the arguments, runs the `compile` and `run` commands, and reads the outputs back
from `.npy` files. A command reports that a graph is invalid or unsupported by its exit code, or by
a message that matches a pattern of the user's. A `batch` command gets the folders of many graphs
at once, from `batch_folder.py`. docs/reference/backends.md describes the options and the files.
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tosa_backends.batch_folder import BatchFolder
from tosa_backends.processes import as_text, crashed, describe_exit, run_program
from tosa_backends.user_commands import (
    PLACEHOLDER,
    REFUSED,
    UNSUPPORTED,
    checked_arguments,
    describe_failure,
    filled,
)
from tosa_harness import Backend, CompileError, Refused, Run, Unavailable, Unsupported
from tosa_harness.toolkit.graphs import Graph, Tensor
from tosa_harness.toolkit.run_folders import NoAnswer, RunFiles, write_run_folder

_LARGEST_STAGE_FILE = 16 << 20
"""The size in bytes above which `code` leaves out a file that a command wrote to `{work}`."""


class RunError(Exception):
    """The `run` or `batch` command failed, or did not leave the outputs."""


class _Verdict(NamedTuple):
    """How a command says that a graph is invalid or unsupported, and what we raise for that."""

    exception: type[Exception]
    exit_code: int
    pattern: re.Pattern[str] | None


@dataclass
class _Job:
    """The files of one graph or batch. The folder is new, so nothing in it is left over."""

    folder: Path
    placeholders: Mapping[str, str]
    """The text that replaces each placeholder in a command's arguments."""
    log: list[str] = field(default_factory=list)
    crashed: bool = False
    """Whether the last command did."""


@contextmanager
def _new_job(**paths: str) -> Iterator[_Job]:
    """Make a job's temporary folder. `paths` gives each placeholder's place within it."""
    with TemporaryDirectory(prefix="tosa-harness-") as temporary:
        folder = Path(temporary)
        (folder / "work").mkdir()
        placeholders = {key: str(folder / path) for key, path in {**paths, "work": "work"}.items()}
        yield _Job(folder, placeholders | {"python": sys.executable})


class CommandBackend(Backend):
    """Runs the user's commands once for each graph or, with `batch`, once for many.

    With no `run` command, only compiling is checked.

    `format` is that of the file `{graph}`. `refused` and `unsupported` are regular expressions for
    what a failing command prints to stderr about such a graph. `device` only labels the results.
    """

    times_its_batches = True

    def __init__(
        self,
        format: str = "tosa",
        compile: Sequence[str] = (),
        run: Sequence[str] = (),
        refused: str | None = None,
        unsupported: str | None = None,
        device: str = "cpu",
        batch: Sequence[str] = (),
    ) -> None:
        if format not in ("tosa", "mlir"):
            raise Unavailable(f"its format is tosa or mlir, not {format!r}")
        self.format, self.device, self.folder = format, device, Path.cwd()
        self.commands = {
            "compile": checked_arguments("compile", compile),
            "run": checked_arguments("run", run),
            "batch": checked_arguments("batch", batch),
        }
        self.compile_only = not run and not batch
        _check_placeholders(self.commands)
        self.verdicts = [
            _Verdict(Unsupported, UNSUPPORTED, _pattern("unsupported", unsupported)),
            _Verdict(Refused, REFUSED, _pattern("refused", refused)),
        ]

    @property
    def takes_batches(self) -> bool:
        return bool(self.commands["batch"])

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        if self.takes_batches:
            return super().run(graph, inputs)
        with self._job(graph, inputs) as job:
            self._call("compile", job)
            self._call("run", job)
            files = RunFiles(graph)
            return {name: _read_output(job, files, name) for name in graph.outputs}

    def run_batch(self, runs: Sequence[Run]) -> list[dict[str, Tensor] | Exception | None]:
        """Start the `batch` command once. If it fails, keep the answers that it surely finished."""
        with _new_job(pack="pack") as job:
            pack = BatchFolder(job.folder / "pack", runs)
            try:
                self._call("batch", job, pack.is_stalled)
            except subprocess.TimeoutExpired:
                return pack.finished_answers()
            except (RunError, Refused, Unsupported) as failure:
                if len(runs) > 1:
                    return _answers_after_failure(pack, job)
                # A file that gives the reason outranks the exit code, unless the command crashed.
                [left] = pack.answers()
                return [left if isinstance(left, Exception) and not job.crashed else failure]
            if len(runs) > 1:
                return pack.answers()
            try:
                return [pack.answer(0)]
            except NoAnswer as fault:
                return [RunError(f"the batch command exited with 0, but in the run, {fault}")]

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        """Return the text files that the commands leave in `{work}`, and all that they print."""
        if self.takes_batches:  # it is not worth starting the device again for a log
            return {}
        with self._job(graph, inputs) as job:
            # If there is a run command, the method `run` reports any failure, and this method only
            # collects the log. With none, the harness never calls `run`, so a failure is raised
            # here.
            with suppress(*() if self.compile_only else (Exception,)):
                self._call("compile", job)
                self._call("run", job)
            code = {}
            for path in sorted((job.folder / "work").iterdir()):
                if path.is_file() and path.stat().st_size <= _LARGEST_STAGE_FILE:
                    contents = path.read_bytes()
                    if b"\0" not in contents:  # as git and grep tell text from binary
                        code[f"work.{_printable_name(path)}"] = as_text(contents)
            return code | {"command.log": "\n".join(job.log)}

    @contextmanager
    def _job(self, graph: Graph, inputs: dict[str, Tensor]) -> Iterator[_Job]:
        """Write a graph and its inputs to a temporary folder, which lasts for the `with` block."""
        paths = {"graph": f"graph.{self.format}", "signature": "signature.json"}
        with _new_job(inputs="inputs", outputs="outputs", **paths) as job:
            write_run_folder(job.folder, RunFiles(graph).contents(inputs, self.format))
            yield job

    def _call(self, step: str, job: _Job, is_stalled: Callable[[], bool] | None = None) -> None:
        """Run the command of one step, if there is one, and raise if it fails."""
        arguments = filled(self.commands[step], job.placeholders)
        if not arguments:
            return
        failure = CompileError if step == "compile" else RunError
        # `run_program` drops the middle of a long output, but keeps lines that match `watch`.
        patterns = [verdict.pattern for verdict in self.verdicts if verdict.pattern]
        try:
            finished = run_program(
                arguments, cwd=self.folder, watch=patterns, is_stalled=is_stalled
            )
        except OSError as error:
            raise failure(
                f"the {step} command {arguments[0]} cannot start: {error.strerror}"
            ) from None
        code, stdout, stderr = finished.exit_code, finished.stdout.strip(), finished.stderr.strip()
        job.log += filter(None, [f"$ {shlex.join(arguments)}", stdout, stderr, describe_exit(code)])
        job.crashed = crashed(code)
        if not code:
            return
        # The temporary folder's name is removed, so that equal failures get equal messages.
        printed = (stderr or stdout).replace(f"{job.folder}/", "")
        message = describe_failure(f"the {step} command", code, printed)
        for exception, verdict_code, pattern in self.verdicts:
            # A command that crashed has failed, even if its output matches a pattern.
            if code == verdict_code or (not job.crashed and pattern and pattern.search(stderr)):
                raise exception(message)
        raise failure(message)


def _answers_after_failure(
    pack: BatchFolder, job: _Job
) -> list[dict[str, Tensor] | Exception | None]:
    """Keep no answer of a command that gave them all, and then failed with no reason given.

    Any run may be behind that, as by spoiling the heap, and smaller batches will find which.
    """
    answers = pack.answers()
    is_explained = not job.crashed and any(isinstance(one, Exception) for one in answers)
    if is_explained or any(one is None for one in answers):
        return pack.finished_answers()
    return [None] * len(answers)


def _printable_name(path: Path) -> str:
    return as_text(os.fsencode(path.name))


def _check_placeholders(commands: Mapping[str, Sequence[str]]) -> None:
    """Refuse commands that cannot learn what to run, or that use another kind's placeholders."""
    used = {step: set(PLACEHOLDER.findall(" ".join(words))) for step, words in commands.items()}
    if commands["batch"]:
        if commands["compile"] or commands["run"]:
            raise Unavailable("batch stands in place of compile and run: give one or the other")
        if used["batch"] - {"work", "python"} != {"pack"}:
            raise Unavailable("its batch command must take {pack}, which holds each run's files")
    elif "pack" in used["compile"] | used["run"]:
        raise Unavailable("only a batch command takes {pack}")
    elif "graph" not in used["compile"] | used["run"]:
        raise Unavailable("it needs a compile or a run command that takes {graph}, or a batch one")
    elif commands["run"] and "outputs" not in used["run"]:
        raise Unavailable("its run command must take {outputs}")


def _pattern(option: str, text: str | None) -> re.Pattern[str] | None:
    try:
        return re.compile(text, re.MULTILINE) if text else None
    except re.error as error:
        raise Unavailable(f"{option} is no regular expression: {error}") from None


def _read_output(job: _Job, files: RunFiles, name: str) -> Tensor:
    file = f"{files.names[name]}.npy"
    try:
        return files.output(job.folder, name)
    except FileNotFoundError:
        written = (job.folder / "outputs").glob("*")
        found = ", ".join(sorted(map(_printable_name, written))) or "nothing"
        raise RunError(
            f"the run command exited with 0, but wrote {found} to {{outputs}}, and no {file}"
        ) from None
    except (OSError, ValueError) as error:
        raise RunError(f"the run command wrote {file}, but {error}") from None
