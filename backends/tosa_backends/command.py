"""A backend that is one or two programs, which exchange files with the harness."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from tosa_backends.processes import crashed, ending
from tosa_harness.backend import Backend, CompileError, Unavailable
from tosa_harness.formats import npy
from tosa_harness.formats.shape_inputs import with_constant_shapes
from tosa_harness.formats.writable import writable
from tosa_harness.tosa.errors import Refused, Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor

REFUSED, UNSUPPORTED = 65, 69
"""Exit codes: `EX_DATAERR` and `EX_UNAVAILABLE` of sysexits.h."""

_PLACEHOLDER = re.compile(r"\{(graph|inputs|outputs|signature|work|python)\}")
_FILE_NAME = re.compile(r"[\w%][\w%.-]{0,100}", re.ASCII)
_SHOWN_CHARACTERS = 4000
_LARGEST_CODE = 16 << 20


class RunError(Exception):
    """The `run` command failed, or did not leave the outputs."""


@dataclass
class _Job:
    """One graph's files. The folder is new, so nothing in it is left from another graph."""

    folder: Path
    graph: Graph
    names: Mapping[str, str]
    """What the files call the graph's inputs and outputs."""
    places: Mapping[str, str]
    log: list[str] = field(default_factory=list)


class CommandBackend(Backend):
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
        self.commands = {"compile": _words("compile", compile), "run": _words("run", run)}
        self.compile_only = not run
        if "{graph}" not in " ".join(self.commands["compile"] + self.commands["run"]):
            raise Unavailable("it needs a compile or a run command that takes {graph}")
        if run and "{outputs}" not in " ".join(self.commands["run"]):
            raise Unavailable("its run command must take {outputs}")
        self.signals = [
            (Unsupported, UNSUPPORTED, _pattern("unsupported", unsupported)),
            (Refused, REFUSED, _pattern("refused", refused)),
        ]

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        with self._job(graph, inputs) as job:
            self._call("compile", job)
            self._call("run", job)
            return {name: _output(job, name) for name in graph.outputs}

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        """Return the text files that the commands leave in `{work}`, and all that they print."""
        with self._job(graph, inputs) as job:
            # Where a graph can run, `run` reports its failure, and the log of that is wanted here.
            with suppress(*() if self.compile_only else (Exception,)):
                self._call("compile", job)
                self._call("run", job)
            code = {}
            for path in sorted((job.folder / "work").iterdir()):
                if path.is_file() and path.stat().st_size <= _LARGEST_CODE:
                    with suppress(UnicodeDecodeError):
                        code[f"work.{path.name}"] = path.read_text(encoding="utf-8")
            return code | {"command.log": "\n".join(job.log)}

    @contextmanager
    def _job(self, graph: Graph, inputs: dict[str, Tensor]) -> Iterator[_Job]:
        graph = with_constant_shapes(graph, inputs)
        names = _file_names(graph)
        handed = _renamed(graph, names)
        with TemporaryDirectory(prefix="tosa-harness-") as temporary:
            folder = Path(temporary)
            paths = {name: folder / name for name in ("inputs", "outputs", "work")}
            for path in paths.values():
                path.mkdir()
            paths |= {
                "graph": folder / f"graph.{self.format}",
                "signature": folder / "signature.json",
            }
            is_text = self.format == "mlir"
            paths["graph"].write_bytes(
                writable(handed).to_mlir().encode() if is_text else writable(handed).to_flatbuffer()
            )
            paths["signature"].write_text(json.dumps(_signature(handed)), encoding="utf-8")
            for name in graph.inputs:
                if (values := inputs.get(name)) is not None:
                    npy.save(paths["inputs"] / f"{names[name]}.npy", values)
            places = {key: str(path) for key, path in paths.items()} | {"python": sys.executable}
            yield _Job(folder, graph, names, places)

    def _call(self, step: str, job: _Job) -> None:
        words = [
            _PLACEHOLDER.sub(lambda found: job.places[found[1]], w) for w in self.commands[step]
        ]
        if not words:
            return
        failure = CompileError if step == "compile" else RunError
        try:
            code, stdout, stderr = _finished(words, self.folder)
        except OSError as error:
            raise failure(f"the {step} command {words[0]} cannot start: {error.strerror}") from None
        job.log += filter(None, [f"$ {shlex.join(words)}", stdout, stderr, ending(code)])
        if not code:
            return
        said = _shortened((stderr or stdout).replace(f"{job.folder}/", ""))
        message = f"the {step} command {ending(code)}" + (said and f": {_led(said)}")
        for verdict, its_code, pattern in self.signals:
            # A crash is no verdict, whatever was printed before it.
            if code == its_code or (not crashed(code) and pattern and pattern.search(stderr)):
                raise verdict(message)
        raise failure(message)


def _finished(words: Sequence[str], folder: Path) -> tuple[int, str, str]:
    """Run a command for its exit code and what it prints.

    That goes to files: a pipe stays open for as long as a server that the command starts lives.
    """
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        code = subprocess.call(
            words, cwd=folder, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )
        return code, _text_in(stdout), _text_in(stderr)


def _text_in(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace").strip()


def _led(said: str) -> str:
    """Lead with the telling line, by which `triage`, `fuzz` and `reduce` tell causes apart."""
    lines = said.splitlines()
    telling = next((line for line in lines if "error:" in line.lower()), lines[-1])
    return said if telling == lines[0] else f"{telling.strip()}\n{said}"


def _words(step: str, command: Any) -> list[str]:
    if not isinstance(command, list | tuple):
        raise Unavailable(
            f"{step} is a list of arguments, such as [prog, '{{graph}}']: no shell is used"
        )
    for word in command:
        if isinstance(word, bool) or not isinstance(word, str | int | float):
            raise Unavailable(
                f"{step} has the argument {word}, which is not text: put it in quotes"
            )
    words = list(map(str, command))
    if words and not _PLACEHOLDER.search(words[0]) and not shutil.which(words[0]):
        raise Unavailable(
            f"the program {words[0]} of its {step} command is missing or not executable"
        )
    return words


def _pattern(option: str, text: str | None) -> re.Pattern[str] | None:
    try:
        return re.compile(text, re.MULTILINE) if text else None
    except re.error as error:
        raise Unavailable(f"{option} is no regular expression: {error}") from None


def _shortened(text: str) -> str:
    half = _SHOWN_CHARACTERS // 2
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:half]}\n...\n{text[-half:]}"


def _file_names(graph: Graph) -> dict[str, str]:
    """Keep each name that can be a file's, even where the case of letters does not count."""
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
        types={names.get(name, name): held for name, held in graph.types.items()},
        inputs=each(graph.inputs),
        outputs=each(graph.outputs),
        constants={names.get(name, name): values for name, values in graph.constants.items()},
    )


def _signature(graph: Graph) -> dict[str, Any]:
    return {
        side: [
            {"name": name, "dtype": held.dtype, "shape": held.shape}
            for name in names
            if (held := graph.types.get(name))
        ]
        for side, names in (("inputs", graph.inputs), ("outputs", graph.outputs))
    }


def _output(job: _Job, name: str) -> Tensor:
    path = job.folder / "outputs" / f"{job.names[name]}.npy"
    dtype = job.graph.types[name].dtype if name in job.graph.types else DType.F32
    try:
        return npy.load(path, dtype)
    except FileNotFoundError:
        found = ", ".join(sorted(other.name for other in path.parent.glob("*"))) or "nothing"
        raise RunError(
            f"the run command exited with 0, but wrote {found} to {{outputs}}, and no {path.name}"
        ) from None
    except (OSError, ValueError) as error:
        raise RunError(f"the run command wrote {path.name}, but {error}") from None
