"""The backend `command`: a compiler and a runner that are programs, given as lists of arguments.

For each graph, the backend writes the graph and its inputs to a new folder, fills placeholders such
as `{graph}` in the arguments, runs the `compile` and `run` commands, and reads the outputs back
from `.npy` files. A command reports that a graph is invalid or unsupported by its exit code, or by
a message that matches a pattern of the user's. docs/backends.md describes the options and the
files.
"""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from tosa_backends.processes import as_text, crashed, describe_exit, run_program
from tosa_harness import Backend, CompileError, Refused, Unavailable, Unsupported
from tosa_harness.toolkit.graphs import DType, Graph, Tensor, writable
from tosa_harness.toolkit.tensor_files import load_npy, save_npy

REFUSED, UNSUPPORTED = 65, 69
"""The exit codes by which a command says that a graph is invalid, or that it is unsupported.

They are `EX_DATAERR` and `EX_UNAVAILABLE` of sysexits.h.
"""

_PLACEHOLDER = re.compile(r"\{(graph|inputs|outputs|signature|work|python)\}")
_FILE_NAME = re.compile(r"[\w%][\w%.-]{0,100}", re.ASCII)
"""The tensor names that are safe to use as file names on any system."""
_SHOWN_CHARACTERS = 4000
"""How much of a failed command's output goes into the error message."""
_LARGEST_STAGE_FILE = 16 << 20
"""The size in bytes above which `code` leaves out a file that a command wrote to `{work}`."""


class RunError(Exception):
    """The `run` command failed, or did not leave the outputs."""


class _Verdict(NamedTuple):
    """How a command says that a graph is invalid or unsupported, and what we raise for that."""

    exception: type[Exception]
    exit_code: int
    pattern: re.Pattern[str] | None


@dataclass
class _Job:
    """One graph's files. The folder is new, so nothing in it is left from another graph."""

    folder: Path
    graph: Graph
    names: Mapping[str, str]
    """What the files call the graph's inputs and outputs."""
    placeholders: Mapping[str, str]
    """The text that replaces each placeholder in a command's arguments."""
    log: list[str] = field(default_factory=list)


class CommandBackend(Backend):
    """Runs the user's commands once for each graph.

    With no `run` command, only compiling is checked.

    `format` is that of the file `{graph}`. `refused` and `unsupported` are regular expressions for
    what a failing command prints to stderr about such a graph. `device` only labels the results.
    """

    def __init__(
        self,
        format: str = "tosa",
        compile: Sequence[str] = (),
        run: Sequence[str] = (),
        refused: str | None = None,
        unsupported: str | None = None,
        device: str = "cpu",
    ) -> None:
        if format not in ("tosa", "mlir"):
            raise Unavailable(f"its format is tosa or mlir, not {format!r}")
        self.format, self.device, self.folder = format, device, Path.cwd()
        self.commands = {
            "compile": _checked_arguments("compile", compile),
            "run": _checked_arguments("run", run),
        }
        self.compile_only = not run
        if "{graph}" not in " ".join(self.commands["compile"] + self.commands["run"]):
            raise Unavailable("it needs a compile or a run command that takes {graph}")
        if run and "{outputs}" not in " ".join(self.commands["run"]):
            raise Unavailable("its run command must take {outputs}")
        self.verdicts = [
            _Verdict(Unsupported, UNSUPPORTED, _pattern("unsupported", unsupported)),
            _Verdict(Refused, REFUSED, _pattern("refused", refused)),
        ]

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        with self._job(graph, inputs) as job:
            self._call("compile", job)
            self._call("run", job)
            return {name: _read_output(job, name) for name in graph.outputs}

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        """Return the text files that the commands leave in `{work}`, and all that they print."""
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
        names = _file_names(graph)
        renamed = _renamed(graph, names)
        with TemporaryDirectory(prefix="tosa-harness-") as temporary:
            folder = Path(temporary)
            paths = {name: folder / name for name in ("inputs", "outputs", "work")}
            for path in paths.values():
                path.mkdir()
            paths |= {
                "graph": folder / f"graph.{self.format}",
                "signature": folder / "signature.json",
            }
            # `writable` returns the same graph with methods that write it in each file format.
            is_text = self.format == "mlir"
            paths["graph"].write_bytes(
                writable(renamed).to_mlir().encode()
                if is_text
                else writable(renamed).to_flatbuffer()
            )
            paths["signature"].write_text(json.dumps(_signature(renamed)), encoding="utf-8")
            for name in graph.inputs:
                # An invalid graph may name an input that has no data. It gets no file.
                if (values := inputs.get(name)) is not None:
                    save_npy(paths["inputs"] / f"{names[name]}.npy", values)
            placeholders = {key: str(path) for key, path in paths.items()} | {
                "python": sys.executable
            }
            yield _Job(folder, graph, names, placeholders)

    def _call(self, step: str, job: _Job) -> None:
        """Run the `compile` or the `run` command, if there is one, and raise if it fails."""
        arguments = [
            _PLACEHOLDER.sub(lambda found: job.placeholders[found[1]], w)
            for w in self.commands[step]
        ]
        if not arguments:
            return
        failure = CompileError if step == "compile" else RunError
        # `run_program` drops the middle of a long output, but keeps lines that match `watch`.
        patterns = [verdict.pattern for verdict in self.verdicts if verdict.pattern]
        try:
            finished = run_program(arguments, cwd=self.folder, watch=patterns)
        except OSError as error:
            raise failure(
                f"the {step} command {arguments[0]} cannot start: {error.strerror}"
            ) from None
        code, stdout, stderr = finished.exit_code, finished.stdout.strip(), finished.stderr.strip()
        job.log += filter(None, [f"$ {shlex.join(arguments)}", stdout, stderr, describe_exit(code)])
        if not code:
            return
        # The temporary folder's name is removed, so that equal failures get equal messages.
        printed = _shortened((stderr or stdout).replace(f"{job.folder}/", ""))
        message = f"the {step} command {describe_exit(code)}" + (
            printed and f": {_with_error_first(printed)}"
        )
        for exception, verdict_code, pattern in self.verdicts:
            # A command that crashed has failed, even if its output matches a pattern.
            if code == verdict_code or (not crashed(code) and pattern and pattern.search(stderr)):
                raise exception(message)
        raise failure(message)


def _printable_name(path: Path) -> str:
    return as_text(os.fsencode(path.name))


def _with_error_first(printed: str) -> str:
    """Put the line that names the error first: the harness groups failures by their first line."""
    lines = printed.splitlines()
    error_line = next((line for line in lines if "error:" in line.lower()), lines[-1])
    return printed if error_line == lines[0] else f"{error_line.strip()}\n{printed}"


def _checked_arguments(step: str, command: Any) -> list[str]:
    if not isinstance(command, list | tuple):
        raise Unavailable(
            f"{step} is a list of arguments, such as [prog, '{{graph}}']: no shell is used"
        )
    for argument in command:
        if isinstance(argument, bool) or not isinstance(argument, str | int | float):
            raise Unavailable(
                f"{step} has the argument {argument}, which is not text: put it in quotes"
            )
    arguments = list(map(str, command))
    if arguments and not _PLACEHOLDER.search(arguments[0]) and not shutil.which(arguments[0]):
        raise Unavailable(
            f"the program {arguments[0]} of its {step} command is missing or not executable"
        )
    return arguments


def _pattern(option: str, text: str | None) -> re.Pattern[str] | None:
    try:
        return re.compile(text, re.MULTILINE) if text else None
    except re.error as error:
        raise Unavailable(f"{option} is no regular expression: {error}") from None


def _shortened(text: str) -> str:
    half = _SHOWN_CHARACTERS // 2
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:half]}\n...\n{text[-half:]}"


def _file_names(graph: Graph) -> dict[str, str]:
    """Return a file name for each input and output of a graph, by the tensor's name.

    A tensor keeps its name if that is safe on any file system, including one that ignores case.
    """
    # `taken` has the names of all the graph's tensors, which a new name must avoid. `kept` has only
    # the file names given out so far, to catch two that differ only in case.
    names, kept = {}, set()
    taken = {name.lower() for name in graph.types}
    for index, name in enumerate(dict.fromkeys((*graph.inputs, *graph.outputs))):
        new = name
        if not _FILE_NAME.fullmatch(name) or name.lower() in kept:
            new = f"tensor{index}"
            while new in taken:
                new += "_"
        names[name] = new
        kept.add(new.lower())
    return names


def _renamed(graph: Graph, names: Mapping[str, str]) -> Graph:
    def each(tensors: Sequence[str]) -> tuple[str, ...]:
        return tuple(names.get(name, name) for name in tensors)

    return replace(
        graph,
        nodes=tuple(
            replace(n, inputs=each(n.inputs), outputs=each(n.outputs)) for n in graph.nodes
        ),
        types={names.get(name, name): tensor_type for name, tensor_type in graph.types.items()},
        inputs=each(graph.inputs),
        outputs=each(graph.outputs),
        constants={names.get(name, name): values for name, values in graph.constants.items()},
    )


def _signature(graph: Graph) -> dict[str, Any]:
    """Return the contents of the file `{signature}`."""
    return {
        side: [
            {"name": name, "dtype": tensor_type.dtype, "shape": tensor_type.shape}
            for name in names
            if (tensor_type := graph.types.get(name))
        ]
        for side, names in (("inputs", graph.inputs), ("outputs", graph.outputs))
    }


def _read_output(job: _Job, name: str) -> Tensor:
    path = job.folder / "outputs" / f"{job.names[name]}.npy"
    # An invalid graph may name an output that has no type. Any type will do to read that one.
    dtype = job.graph.types[name].dtype if name in job.graph.types else DType.F32
    try:
        return load_npy(path, dtype)
    except FileNotFoundError:
        found = ", ".join(sorted(map(_printable_name, path.parent.glob("*")))) or "nothing"
        raise RunError(
            f"the run command exited with 0, but wrote {found} to {{outputs}}, and no {path.name}"
        ) from None
    except (OSError, ValueError) as error:
        raise RunError(f"the run command wrote {path.name}, but {error}") from None
