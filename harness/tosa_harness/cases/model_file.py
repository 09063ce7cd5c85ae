"""Reading users' model files as cases: `.tosa` flatbuffers, and the functions of MLIR files.

A *case* is a graph whose data is not made yet, and a *trial* is the graph with that data.
Each public function of an MLIR file is a case, and a `.tosa` file is the one case `main`. Inputs
come from `--input` files, from the function itself if it is an IREE check test, or else from the
seed. The `model` key of a YAML test file takes its graph from `read_model`.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tosa_harness.case import BadInput, Case, Trial, place
from tosa_harness.cases.reading import read_bytes
from tosa_harness.cases.sources import NpyFile, Source, make_trial
from tosa_harness.data import Recipe
from tosa_harness.formats import npy
from tosa_harness.formats.flatbuffer import read_graph
from tosa_harness.formats.limits import MAX_MODEL_BYTES
from tosa_harness.formats.mlir.files import open_file
from tosa_harness.formats.mlir.module import Function
from tosa_harness.formats.mlir.scanner import Unreadable
from tosa_harness.formats.mlir.sizes import read_with_sizes
from tosa_harness.formats.mlir.values import Declared, declared
from tosa_harness.formats.opening import kept_open
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import TensorType
from tosa_harness.tosa.validate import takes_unsigned
from tosa_harness.wording import unknown

DeclaredInputs = Mapping[str, Declared]
"""A function's arguments as its signature declares them, perhaps with dynamic dimensions."""


class _EntryPoint(NamedTuple):
    """A function that can be run as a case."""

    line: int | None
    arguments: list[str]


@dataclass(frozen=True, kw_only=True)
class ModelCase(Case):
    """The function `name` of the file at `path`.

    Each worker process reads the file for itself, so that no weights are sent between processes.
    """

    files: Mapping[str, NpyFile] = field(default_factory=dict)
    """The inputs that the user gave, by argument."""

    def outline(self) -> Graph:
        """Return the function's graph, without making any inputs."""
        return self._stated().graph

    def trial(self, seed: int) -> Trial:
        """Return the graph with its inputs: stated in the file, given by the user, or random."""
        stated = self._stated()
        graph = stated.graph
        sources: dict[str, Source] = {
            name: _input_source(graph, name, self.files.get(name))
            for name in graph.inputs
            if name not in stated.inputs
        }
        sources |= stated.inputs
        trial = make_trial(graph, sources, seed, self.name)
        # A function with checks of its own is a test, and only one without is reported as a model.
        return replace(trial, expect=stated.expect, is_model=not stated.expect)

    def _stated(self) -> Trial:
        """Return the graph, with only those inputs and expected outputs that the file gives."""
        return _read_function(
            self.path, self.name, {name: file.type for name, file in self.files.items()}
        )


def read_model_cases(path: Path, test: str, inputs: Mapping[str, Path]) -> list[Case]:
    """Return a case for each public function. `inputs` are `.npy` files, by argument's name."""
    cases: list[Case] = []
    known: list[str] = []
    for name, (line, arguments) in _entry_points(path).items():
        known += arguments
        files = {}
        if given := [argument for argument in arguments if argument in inputs]:
            with _as_bad_input():
                stated = _declared_inputs(path, name, given)
                files = {one: _open_input(inputs[one], one, stated[one]) for one in given}
        cases.append(ModelCase(test=test, name=name, path=path, line=line, files=files))
    _check_names(path, inputs, known)
    return cases


def read_model(path: Path, given: Mapping[str, TensorType]) -> Graph:
    """Return the graph of `main`, or of the only function.

    `given` has the types of the inputs that the caller will supply, which fix dynamic dimensions.
    """
    functions = _entry_points(path)
    if "main" not in functions and len(functions) > 1:
        raise BadInput.at(path, None, f"it has {len(functions)} functions, and none is main")
    if "main.2" in functions:
        raise BadInput.at(path, functions["main.2"].line, "it has a second function main")
    name = "main" if "main" in functions else next(iter(functions))
    line, arguments = functions[name]
    _check_names(path, given, arguments)
    with _as_bad_input():
        stated = _declared_inputs(path, name, given)
        for argument, tensor_type in given.items():
            if not stated[argument].admits(tensor_type):
                raise BadInput.at(
                    path, line, f"{argument} is {stated[argument]}, not {tensor_type}"
                )
        trial = _read_function(path, name, given)
    if trial.expect:
        raise BadInput.at(path, line, "it has checks of its own: run it as a test, not as a model")
    # `trial.inputs` are the constants that the function hides from the compiler. The caller has no
    # data for them, so they go back to being constants of the graph.
    graph = trial.graph
    inputs = tuple(name for name in graph.inputs if name not in trial.inputs)
    return replace(graph, inputs=inputs, constants=graph.constants | trial.inputs)


def has_several_functions(path: Path) -> bool:
    """Say whether a file has more than one function to run. An unreadable file has none."""
    try:
        return not _is_flatbuffer(path) and len(_entry_points(path)) > 1
    except BadInput:
        return False


def _is_flatbuffer(path: Path) -> bool:
    return path.suffix.lower() == ".tosa"


def _entry_points(path: Path) -> dict[str, _EntryPoint]:
    if _is_flatbuffer(path):
        try:
            return {"main": _EntryPoint(None, list(_flatbuffer(path).inputs))}
        except Unsupported:
            return {"main": _EntryPoint(None, [])}  # the case reports the cause when it is run
    found = {}
    for name, entry in open_file(path).items():
        ports = entry.content.arguments if isinstance(entry.content, Function) else []
        found[name] = _EntryPoint(entry.line, [port.name for port in ports])
    if not found:
        raise BadInput.at(path, None, "it has no public function")
    return found


def _check_names(path: Path, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            cause = (
                unknown("input", name, known) if known else f"it takes no input, such as {name!r}"
            )
            raise BadInput.at(path, None, cause)


def _declared_inputs(path: Path, name: str, wanted: Collection[str]) -> DeclaredInputs:
    if _is_flatbuffer(path):
        graph = _flatbuffer(path)
        return {name: Declared.of(graph.types[name]) for name in graph.inputs}
    with _function(path, name) as function:
        ports = (port for port in function.arguments if port.name in wanted)
        return {port.name: declared(function.module, port.type) for port in ports}


def _open_input(path: Path, name: str, stated: Declared) -> NpyFile:
    file = NpyFile.open(path, stated.dtype)
    if not stated.admits(file.type):
        raise BadInput.at(
            path, None, f"it has shape {list(file.type.shape)}, and {name} is {stated}"
        )
    return replace(file, unsigned=stated.unsigned)


def _input_source(graph: Graph, name: str, file: NpyFile | None) -> Source:
    """Return the user's file for an input, or else a recipe for random data."""
    if file is None:
        return Recipe("random")
    # An integer input is unsigned if the RESCALE that takes it says so. The file may then hold
    # unsigned values, or their bits as signed ones.
    if takes_unsigned(graph, name):
        is_signed = npy.header_of(file.path).dtype == file.type.dtype.numpy
        return replace(file, unsigned=file.unsigned or not is_signed)
    return file


def _read_function(path: Path, name: str, given: Mapping[str, TensorType]) -> Trial:
    """Read a function's graph, with the inputs and expected outputs that its own text states."""
    if _is_flatbuffer(path):
        return Trial(_flatbuffer(path), {})
    with _function(path, name) as function:
        return read_with_sizes(function, given)


@kept_open
def _flatbuffer(path: Path) -> Graph:
    contents = read_bytes(path, MAX_MODEL_BYTES)
    try:
        graph = read_graph(contents)
    except BadInput as error:
        raise BadInput.at(path, None, str(error)) from None
    if missing := [name for name in graph.inputs if name not in graph.types]:
        raise BadInput.at(path, None, f"its input {missing[0]!r} is not declared")
    return graph


@contextmanager
def _function(path: Path, name: str) -> Iterator[Function]:
    """Open a function. An error in reading it is `Unsupported`, so the file's others still run."""
    if (entry := open_file(path).get(name)) is None:
        raise BadInput.at(path, None, f"it no longer has a function @{name}")
    try:
        if isinstance(entry.content, Unreadable):
            raise Unreadable(entry.content.at, str(entry.content))
        yield entry.content
    except (Unreadable, ValueError) as error:
        line = entry.module.line(error.at) if isinstance(error, Unreadable) else entry.line
        raise Unsupported(f"{place(path, line)}: {error}") from None


@contextmanager
def _as_bad_input() -> Iterator[None]:
    """Make an unreadable function an error of the command, where the user gave it inputs."""
    try:
        yield
    except Unsupported as error:
        raise BadInput(str(error)) from None
