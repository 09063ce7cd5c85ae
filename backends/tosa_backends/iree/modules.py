"""How IREE compiles a batch of graphs: as the functions of one module.

A `Library` from `tosa_backends.compiling` chooses the batches and caches the results.
"""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tosa_backends.compiling.failure import Failure
from tosa_backends.compiling.library import Built, Compiler, Source, function_names
from tosa_backends.compiling.screening import screen
from tosa_backends.compiling.store import Archive, Store
from tosa_backends.fingerprints import digest
from tosa_backends.iree.compiler import IreeCompile
from tosa_backends.processes import as_text
from tosa_harness.toolkit.graphs import Graph
from tosa_harness.toolkit.mlir import write_function

MODULE = "module.vmfb"
"""The name, in an archive, of the module that IREE's runtime loads."""

HOST_CODE = "hal.mlir"
"""The name, in an archive, of the MLIR that allocates buffers and launches the shaders."""

_STORE_FORMAT = 2
"""Part of the cache key. Raise it when entries or archives change their meaning."""

# In these options for the compiler, `{}` stands for the folder to write to.
_MODULE_OPTIONS = (f"-o={{}}/{MODULE}",)
_SHADER_OPTIONS = (
    "--iree-hal-dump-executable-binaries-to={}",
    "--dump-compilation-phases-to={}",
    "--mlir-print-op-generic",
    "--mlir-print-elementsattrs-with-hex-if-larger=0",
)
_STAGE_OPTIONS = ("--iree-hal-dump-executable-files-to={}", *_MODULE_OPTIONS)
_STAGE_SUFFIXES = {"spirv": (".spv",), "llvm.ir": (".optimized.ll",), "asm": (".s", ".rocmasm")}
"""The stages of code that `ModuleCompiler.stages` returns, each with its files' endings."""


class Stages(NamedTuple):
    """The code that IREE makes on its way, by the stage's name, as far as it got."""

    texts: dict[str, str]
    failure: Failure | None = None


class ModuleCompiler(Compiler):
    """Runs `iree-compile` for a `Library`."""

    name = "iree"

    def __init__(self, program: IreeCompile, timeout: float, keeps_shaders: bool) -> None:
        """With `keeps_shaders`, an archive also holds the module's SPIR-V and its `HOST_CODE`."""
        self._program, self._timeout, self._keeps_shaders = program, timeout, keeps_shaders
        self._options = _MODULE_OPTIONS + (_SHADER_OPTIONS if keeps_shaders else ())
        self.is_cacheable = program.is_cacheable
        self._passed_screening: set[str] = set()
        """The keys of graphs in which `_screened` found no failure, and so would find none."""
        self._failed_stages: dict[tuple[Store, str], tuple[dict[str, bytes], Failure]] = {}
        """What `stages` got for graphs that do not compile. Many cases may share one graph."""
        self.before_compile: Callable[[], None] = lambda: None
        """Called before each compile of a module. The backend sets it, to close an idle device."""

    def identity(self) -> str:
        settings = (_STORE_FORMAT, self._options, _STAGE_OPTIONS, _STAGE_SUFFIXES)
        return digest(repr((self._program.identity(), settings)))

    def compile(self, batch: Sequence[Source]) -> Built | Failure:
        names = function_names(batch)
        texts = [write_function(s.graph, name) for s, name in zip(batch, names, strict=True)]
        files = self._compile_module(texts)
        if isinstance(files, Failure):
            return self._screened(batch, files) if len(batch) > 1 and files.diagnostics else files
        # A module has one initializer, which runs when it is loaded. A faulty shader there could
        # spoil the constants of other graphs, so graphs that may add to it go alone. IREE names a
        # shader's file after its function, so the names show if there is one.
        shares_initializer = len(batch) > 1 and any("_initializer_" in file for file in files)
        functions = [
            None if shares_initializer and _may_run_at_load_time(source.graph) else name
            for source, name in zip(batch, names, strict=True)
        ]
        return Built(files, functions)

    def stages(self, source: Source, store: Store) -> Stages:
        """Compile a graph by itself, for the text of the intermediate code."""
        text, key, failure = source.contents.decode(), f"{source.key}.stages", None
        if entry := store.read_entry(key):
            files = Archive(store, entry["archive"]).files()
        elif (store, key) in self._failed_stages:
            files, failure = self._failed_stages[store, key]
        else:
            suffixes = tuple(suffix for each in _STAGE_SUFFIXES.values() for suffix in each)
            with tempfile.TemporaryDirectory() as folder:
                options = [option.format(folder) for option in _STAGE_OPTIONS]
                failure = self._program.compile([text], options, self._timeout)
                paths = sorted(Path(folder).iterdir())
                files = {p.name: p.read_bytes() for p in paths if p.name.endswith(suffixes)}
            if failure is None:
                store.write_entry(key, archive=store.add_archive(files))
            else:
                self._failed_stages[store, key] = files, failure
        return Stages({"mlir": text, **_stage_texts(files)}, failure)

    def _screened(self, batch: Sequence[Source], failure: Failure) -> Failure:
        """Find every graph of a failed batch that fails by itself in the compiler's first phase.

        That phase verifies TOSA and lowers it, and so most failures arise there. One process takes
        each graph through it apart from the others, for a few milliseconds a graph.
        """
        if self._passed_screening.issuperset(source.key for source in batch):
            return failure

        def first_phase(parts: list[str], flags: list[str]) -> Failure | None:
            return self._program.compile(parts, [*flags, "--compile-to=input"], self._timeout)

        own = screen(self.name, [source.contents.decode() for source in batch], first_phase)
        self._passed_screening |= {each.key for n, each in enumerate(batch) if n not in own}
        return replace(failure, own=own)

    def _compile_module(self, texts: Sequence[str]) -> dict[str, bytes] | Failure:
        self.before_compile()
        with tempfile.TemporaryDirectory() as name:
            folder, options = Path(name), [option.format(name) for option in self._options]
            if failure := self._program.compile(texts, options, self._timeout):
                return failure
            if not (folder / MODULE).exists():
                return Failure("error", "iree-compile wrote no module")
            files = {file.name: file for file in (folder / MODULE, *folder.glob("*.spv"))}
            if self._keeps_shaders:
                [files[HOST_CODE]] = folder.glob(f"*.{HOST_CODE}")
            return {name: file.read_bytes() for name, file in files.items()}


def _may_run_at_load_time(graph: Graph) -> bool:
    """Say whether IREE may hoist a computation on constants into the module's initializer.

    This errs towards yes. It holds if an operator has only constant data operands, or has any
    constant one of more than one element, which IREE may rearrange ahead of time.
    `Graph.known_values` gives the constants' values by name.
    """
    known_values = cache(Graph.known_values)
    for region, node in graph.walk():
        known = known_values(region)
        data = [name for name in node.inputs if region.types[name].dtype != "shape"]
        if all(n in known for n in data) or any(known[n].size > 1 for n in data if n in known):
            return True
    return False


def _stage_texts(files: Mapping[str, bytes]) -> dict[str, str]:
    from tosa_backends.spirv.text import disassemble

    stages = {}
    for stage, suffixes in _STAGE_SUFFIXES.items():
        to_text = disassemble if stage == "spirv" else as_text
        if texts := [to_text(data) for name, data in files.items() if name.endswith(suffixes)]:
            stages[stage] = "\n".join(texts)
    return stages
