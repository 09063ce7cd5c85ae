"""The folder through which a program is handed one run, and gives its answer.

A *run* is one graph with its inputs. The backend `command` and packs both use such folders:

    graph.tosa, graph.mlir    the graph
    signature.json            the name, type and shape of each input and output, in order
    inputs/NAME.npy
    outputs/NAME.npy          left by the program, or else a text file: error, unsupported, refused

A tensor whose name cannot be a file's gets another, in the graph too. docs/reference/devices.md
describes the files for users.
"""

import io
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tosa_harness.backend import CompileError
from tosa_harness.formats import npy
from tosa_harness.formats.writable import WritableGraph, writable
from tosa_harness.tosa.errors import Refused, Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor
from tosa_harness.tosa.versions import DEFAULT_VERSION

RUNS = "runs"
"""The folder of a pack, or of a batch, that holds the folders of its runs."""
_FILE_NAME = re.compile(r"[\w%][\w%.-]{0,100}", re.ASCII)
"""The tensor names that are safe to use as file names on any system."""
_GRAPH_WRITERS: dict[str, Callable[[WritableGraph], bytes]] = {
    "tosa": WritableGraph.to_flatbuffer,
    "mlir": lambda graph: graph.to_mlir().encode(),
}
_SIGNATURE = "signature.json"
_LONGEST_REPORT = 64_000


class ReportedError(Exception):
    """A program left the file `error` for a run. The message is that file's text."""


class ReportedTimeout(Exception):
    """A program left the file `timeout` for a run that it had to stop."""


class NoAnswer(Exception):
    """A run's folder holds no whole answer: an output is missing or cut off, say."""


_REPORTS = {
    "compile_error": CompileError,
    "timeout": ReportedTimeout,
    "error": ReportedError,
    "unsupported": Unsupported,
    "refused": Refused,
}
"""The files that a program may leave in place of outputs. Of several, the first counts."""


@dataclass(frozen=True)
class RunFiles:
    """The files of one graph's run, in whichever folder they lie."""

    graph: Graph

    @cached_property
    def names(self) -> dict[str, str]:
        """What the files call each input and output, by its name in the graph.

        A tensor keeps its name if that is safe on any file system, including one that ignores case.
        """
        # `taken` has the names of all the graph's tensors, which a new name must avoid. `kept` has
        # only the file names given out so far, to catch two that differ only in case.
        graph, names, kept = self.graph, {}, set()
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

    @property
    def handed_over(self) -> list[str]:
        """The paths, within the folder, of the files from which a program learns what to run."""
        graphs = [f"graph.{suffix}" for suffix in _GRAPH_WRITERS]
        return [_SIGNATURE, *graphs, *map(self._input_file, self.graph.inputs)]

    def _input_file(self, name: str) -> str:
        return f"inputs/{self.names[name]}.npy"

    def contents(self, inputs: Mapping[str, Tensor], format: str | None = None) -> dict[str, bytes]:
        """Return the files to hand over, by their paths within the folder.

        With no `format`, the graph is given in both. A form that it lacks, as an invalid graph may,
        is then replaced by a file that says why, such as `graph.tosa.missing`.
        """
        graph = writable(_renamed(self.graph, self.names))
        files = {_SIGNATURE: _signature(graph)}
        for suffix in [format] if format else _GRAPH_WRITERS:
            try:
                files[f"graph.{suffix}"] = _GRAPH_WRITERS[suffix](graph)
            except Exception as error:
                if format:
                    raise
                files[f"graph.{suffix}.missing"] = f"{error}\n".encode(errors="replace")
        # An invalid graph may name an input that has no data. It gets no file.
        for name in filter(inputs.__contains__, self.graph.inputs):
            npy.save(saved := io.BytesIO(), inputs[name])
            files[self._input_file(name)] = saved.getvalue()
        return files

    def output(self, folder: Path, name: str) -> Tensor:
        """Read one output. Raise `OSError` or `ValueError` if its file is missing or faulty."""
        # An invalid graph may name an output that has no type. Any type will do to read that one.
        dtype = self.graph.types[name].dtype if name in self.graph.types else DType.F32
        return npy.load(folder / "outputs" / f"{self.names[name]}.npy", dtype)

    def answer(self, folder: Path) -> dict[str, Tensor] | Exception:
        """Return the outputs that a program left, or the exception for the file that it left.

        Raise `NoAnswer` unless the folder holds one or the other, whole and with nothing foreign.
        """
        # Names that start with a dot are left by file managers and archivers.
        found = {path.name for path in (folder / "outputs").glob("[!.]*.npy")}
        for file, exception in _REPORTS.items():
            if (folder / file).is_file():
                # A refusal can pass a case, so it counts only where nothing contradicts it.
                if exception is Refused and found:
                    raise NoAnswer("it has both outputs and the file `refused`")
                return exception(_text_of(folder / file) or f"its file `{file}` gives no reason")
        wanted = {f"{self.names[name]}.npy": name for name in self.graph.outputs}
        if not found:
            raise NoAnswer("it has no output, and no file `error`, `unsupported` or `refused`")
        if foreign := sorted(found - wanted.keys()):
            raise NoAnswer(f"it has an output that is none of this graph's\n{', '.join(foreign)}")
        outputs = {}
        for file, name in wanted.items():
            try:
                outputs[name] = self.output(folder, name)
            except FileNotFoundError:
                raise NoAnswer(f"an output is missing\n{file}") from None
            except (OSError, ValueError) as error:
                raise NoAnswer(f"an output cannot be read\n{file}: {error}") from None
        return outputs


def write_run_folder(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Make a new folder with a run's files, and with an empty `outputs`."""
    (folder / "inputs").mkdir(parents=True)
    (folder / "outputs").mkdir()
    for name, data in contents.items():
        (folder / name).write_bytes(data)


def _text_of(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(_LONGEST_REPORT).strip()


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
        dynamic={names.get(name, name): axes for name, axes in graph.dynamic.items()},
    )


def _signature(graph: Graph) -> bytes:
    def described(names: Iterable[str]) -> list[dict[str, object]]:
        typed = ((name, graph.types[name]) for name in names if name in graph.types)
        return [{"name": name, "dtype": one.dtype, "shape": one.shape} for name, one in typed]

    sides = {"inputs": described(graph.inputs), "outputs": described(graph.outputs)}
    # Without the key, the graph is of the released version.
    version = {} if graph.version == DEFAULT_VERSION else {"spec": graph.version}
    return json.dumps(sides | version).encode()
