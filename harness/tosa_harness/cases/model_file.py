"""Reading users' model files as cases: `.tosa` flatbuffers, and the functions of MLIR files.

A *case* is a graph whose data is not made yet, and a *trial* is the graph with that data.
Each public function of an MLIR file is a case, and a `.tosa` file is the one case `main`. Inputs
come from `--input` files, from the function itself if it is an IREE check test, or else from the
seed. The `model` key of a YAML test file takes its graph from `read_model`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tosa_harness.case import BadInput, Case, Expected, Trial, place
from tosa_harness.cases.reading import read_bytes
from tosa_harness.cases.sources import NpyFile, Source, make_trial
from tosa_harness.data import Recipe
from tosa_harness.formats import npy
from tosa_harness.formats.flatbuffer import read_graph
from tosa_harness.formats.limits import MAX_MODEL_BYTES, sized
from tosa_harness.formats.mlir.files import open_file
from tosa_harness.formats.mlir.module import Function
from tosa_harness.formats.mlir.scanner import Unreadable
from tosa_harness.formats.mlir.values import Declared, declared
from tosa_harness.formats.mlir.versions import read_by_version
from tosa_harness.formats.opening import kept_open
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import TensorType
from tosa_harness.tosa.validate import gives_unsigned, takes_unsigned
from tosa_harness.tosa.versions import Version
from tosa_harness.wording import unknown

_Ports = Mapping[str, Callable[[], Declared]]
"""A function's arguments or results. Each type is read on demand, as an unused one may be any."""


class _EntryPoint(NamedTuple):
    """A function that can be run as a case."""

    line: int | None
    arguments: _Ports
    results: _Ports


@dataclass(frozen=True, kw_only=True)
class ModelCase(Case):
    """The function `name` of the file at `path`.

    Each worker process reads the file for itself, so that no weights are sent between processes.
    """

    files: Mapping[str, NpyFile] = field(default_factory=dict)
    """The inputs that the user gave, by argument."""
    expected: Mapping[str, NpyFile] = field(default_factory=dict)
    """The values that the model's framework gives for those inputs, by result."""
    spec: Version | None = None
    """The version by which to read the file, whatever it states."""

    def outline(self) -> Graph:
        """Return the function's graph, without making any inputs."""
        return self._stated().graph

    def trial(self, seed: int) -> Trial:
        """Return the graph with its inputs: stated in the file, given by the user, or random."""
        stated = self._stated()
        graph = stated.graph
        sources: dict[str, Source] = {
            name: self._source(graph, name) for name in graph.inputs if name not in stated.inputs
        }
        sources |= stated.inputs
        trial = make_trial(graph, sources, seed, self.name)
        # A function with checks of its own is a test, and only one without is reported as a model.
        expect = {**stated.expect, **{name: self._expected(graph, name) for name in self.expected}}
        return replace(trial, expect=expect, is_model=not stated.expect)

    def _source(self, graph: Graph, name: str) -> Source:
        """Return the user's file for an input, or else a recipe for random data."""
        if name in self.files:
            return _maybe_unsigned(self.files[name], takes_unsigned(graph, name))
        if self.expected:
            cause = f"--expect needs the inputs that gave its values: add --input={name}=FILE.npy"
            raise BadInput.at(self.path, self.line, cause)
        return Recipe("random")

    def _expected(self, graph: Graph, name: str) -> Expected:
        file = _maybe_unsigned(self.expected[name], gives_unsigned(graph, name))
        _check_shape(file, name, Declared.of(graph.types[name]))  # now that no size is dynamic
        return Expected(file.load(), from_framework=True)

    def _stated(self) -> Trial:
        """Return the graph, with only those inputs and expected outputs that the file gives."""
        given = {name: file.type for name, file in self.files.items()}
        return _read_function(self.path, self.name, given, self.spec)


def read_model_cases(
    path: Path,
    test: str,
    inputs: Mapping[str, Path],
    expected: Mapping[str, Path],
    version: Version | None,
) -> list[Case]:
    """Return a case for each public function.

    `inputs` and `expected` are `.npy` files, by the name of an argument and of a result.
    """
    functions = _entry_points(path, version, must_read=bool(inputs or expected))
    _check_names(path, "input", inputs, [n for one in functions.values() for n in one.arguments])
    _check_names(path, "output", expected, [n for one in functions.values() for n in one.results])
    return [
        ModelCase(
            test=test,
            name=name,
            path=path,
            line=function.line,
            files=_opened(path, name, function.arguments, inputs),
            expected=_opened(path, name, function.results, expected),
            spec=version,
        )
        for name, function in functions.items()
    ]


def check_expected_are_held(cases: Iterable[Case], names: Iterable[str]) -> None:
    """Refuse an `--expect` that applies to none of these cases, which would pass without it."""
    held = {name for case in cases if isinstance(case, ModelCase) for name in case.expected}
    for name in sorted(set(names) - held):
        raise BadInput(
            f"--expect={name}: no selected model file has that output; a manifest has `expect`"
        )


def read_model(
    path: Path,
    given: Mapping[str, TensorType] | Sequence[TensorType],
    version: Version | None = None,
) -> Graph:
    """Return the graph of `main`, or of the only function.

    `given` has the types of the inputs that the caller will supply, which fix dynamic dimensions.
    They are by name, or in the arguments' order. `version` overrides the file's.
    """
    functions = _entry_points(path, version, must_read=True)
    if "main" not in functions and len(functions) > 1:
        raise BadInput.at(path, None, f"it has {len(functions)} functions, and none is main")
    if "main.2" in functions:
        raise BadInput.at(path, functions["main.2"].line, "it has a second function main")
    name = "main" if "main" in functions else next(iter(functions))
    line, arguments, _ = functions[name]
    if isinstance(given, Sequence):
        given = dict(zip(arguments, given, strict=False))
    _check_names(path, "input", given, arguments)
    for argument, tensor_type in given.items():
        if not (stated := _declared(path, name, arguments, argument)).admits(tensor_type):
            raise BadInput.at(path, line, f"{argument} is {stated}, not {tensor_type}")
    with _as_bad_input():
        trial = _read_function(path, name, given, version)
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


def _entry_points(
    path: Path, version: Version | None = None, must_read: bool = False
) -> dict[str, _EntryPoint]:
    """List a file's functions. With `must_read`, an unsupported `.tosa` file is an error now."""
    if _is_flatbuffer(path):
        try:
            graph = _flatbuffer(path, version)
        except Unsupported as error:
            if must_read:
                raise BadInput(str(error)) from None
            return {"main": _EntryPoint(None, {}, {})}  # the case reports the cause when it is run
        return {
            "main": _EntryPoint(
                None, _ports_of(graph, graph.inputs), _ports_of(graph, graph.outputs)
            )
        }
    found = {}
    for name, entry in open_file(path).items():
        function = entry.content
        sides = (
            (function.arguments, function.results) if isinstance(function, Function) else ((), ())
        )
        arguments, results = (
            {port.name: partial(declared, entry.module, port.type) for port in side}
            for side in sides
        )
        found[name] = _EntryPoint(entry.line, arguments, results)
    if not found:
        raise BadInput.at(path, None, "it has no public function")
    return found


def _ports_of(graph: Graph, names: Iterable[str]) -> _Ports:
    return {name: partial(Declared.of, graph.types[name]) for name in names if name in graph.types}


def _check_names(path: Path, kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            cause = unknown(kind, name, known) if known else f"it has no {kind}, such as {name!r}"
            raise BadInput.at(path, None, cause)


def _declared(path: Path, function: str, ports: _Ports, name: str) -> Declared:
    """Read the type of an argument or a result, for which the user has data."""
    try:
        return ports[name]()
    except ValueError as error:
        raise BadInput.at(path, _entry_points(path)[function].line, str(error)) from None


def _opened(
    path: Path, function: str, ports: _Ports, files: Mapping[str, Path]
) -> dict[str, NpyFile]:
    """Open those of the user's files that are for these arguments or results."""
    opened = {}
    for name in filter(files.__contains__, ports):
        stated = _declared(path, function, ports, name)
        file = NpyFile.open(files[name], stated.dtype)
        _check_shape(file, name, stated)
        opened[name] = replace(file, unsigned=stated.unsigned)
    return opened


def _check_shape(file: NpyFile, name: str, stated: Declared) -> None:
    if not stated.admits(file.type):
        cause = f"it has shape {list(file.type.shape)}, and {name} is {stated}"
        raise BadInput.at(file.path, None, cause)


def _maybe_unsigned(file: NpyFile, is_unsigned: bool) -> NpyFile:
    """An integer tensor is unsigned if a RESCALE says so.

    Its file may then hold unsigned values, or their bits as signed ones.
    """
    if not is_unsigned:
        return file
    is_signed = npy.header_of(file.path).dtype == file.type.dtype.numpy
    return replace(file, unsigned=file.unsigned or not is_signed)


def _read_function(
    path: Path, name: str, given: Mapping[str, TensorType], version: Version | None
) -> Trial:
    """Read a function's graph, with the inputs and expected outputs that its own text states."""
    if _is_flatbuffer(path):
        return Trial(_flatbuffer(path, version), {})
    with _function(path, name) as function:
        return read_by_version(function, given, version)


@kept_open
def _flatbuffer(path: Path, version: Version | None) -> Graph:
    contents = read_bytes(path, MAX_MODEL_BYTES)
    try:
        graph = read_graph(contents, version)
    except BadInput as error:
        raise BadInput.at(path, None, str(error)) from None
    if missing := [name for name in graph.inputs if name not in graph.types]:
        raise BadInput.at(path, None, f"its input {missing[0]!r} is not declared")
    for name, tensor_type in graph.types.items():
        if min(tensor_type.shape, default=0) < 0 and name in graph.inputs:
            cause = f"{name!r} is {tensor_type}, and only an MLIR file may have dynamic dimensions"
            raise Unsupported(f"{place(path)}: {cause}")
        try:
            sized(tensor_type.dtype, tensor_type.shape)
        except ValueError as error:
            raise BadInput.at(path, None, f"{name!r}: {error}") from None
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
