"""Compiles graphs with IREE, many to a module where it can, and each only once.

Most of the cost of a small compile is the compiler's start, so `Library.add` compiles a batch of
graphs as the functions of one module. If the module fails, the batch is divided until each failure
belongs to a single graph. The results go into a `Store`, which keeps each module's files as an
*archive*, and for each graph an *entry* that points to its archive. From there `Library.get` serves
them.
"""

import tempfile
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from tosa_backends.fingerprints import digest
from tosa_backends.iree.compiler import Compiler
from tosa_backends.iree.diagnostics import Failure, failure_of
from tosa_backends.iree.store import Archive, Compiled, DiskStore, MemoryStore, Store
from tosa_backends.processes import as_text
from tosa_harness.toolkit.graphs import Graph
from tosa_harness.toolkit.mlir import write_function
from tosa_harness.toolkit.operators import records_in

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
"""The stages of code that `Library.stages` returns, each with the endings of the files it is in."""

_MAX_FUNCTIONS = 64
"""The most graphs in one module."""
_MAX_BATCHED_TEXT = 1 << 20
"""A graph with this many characters of MLIR, or more, is compiled alone."""
_FRAGILE_TYPES = frozenset({"i4", "i48", "fp8e4m3", "fp8e5m2"})
"""Graphs with these types are batched apart: they often fail late, which wastes a whole compile."""


class Features(NamedTuple):
    """What a graph uses. Graphs with the same features tend to fail together."""

    ops: frozenset[str]
    dtypes: frozenset[str]


@dataclass(frozen=True)
class Source:
    """A graph as the compiler's input."""

    graph: Graph
    text: str
    """The graph in MLIR, as the function `main`."""
    key: str
    """The digest of `text`, which names the graph's entry in the store."""

    @classmethod
    def of(cls, graph: Graph) -> "Source":
        graph = _without_locations(graph)
        text = write_function(graph, "main")
        return cls(graph, text, digest(text))

    @property
    def can_share_module(self) -> bool:
        """Whether the graph can be batched: it is not very long, and has no variables.

        Variables belong to a module, and would keep their values from one graph to the next.
        """
        has_variables = any(record.is_variable for record in records_in(self.graph))
        return not has_variables and len(self.text) < _MAX_BATCHED_TEXT

    @property
    def may_run_at_load_time(self) -> bool:
        """Whether IREE may hoist a computation on constants into the module's initializer.

        This errs towards yes. It holds if an operator has only constant data operands, or has any
        constant one of more than one element, which IREE may rearrange ahead of time.
        `Graph.known_values` gives the constants' values by name.
        """
        known_values = cache(Graph.known_values)
        for region, node in self.graph.walk():
            known = known_values(region)
            data = [name for name in node.inputs if region.types[name].dtype != "shape"]
            if all(n in known for n in data) or any(known[n].size > 1 for n in data if n in known):
                return True
        return False

    @property
    def features(self) -> Features:
        dtypes = (tensor_type.dtype for tensor_type in self.graph.types.values())
        return Features(frozenset(self.graph.ops), frozenset(dtypes))


class Stages(NamedTuple):
    """The code that IREE makes on its way, by the stage's name, as far as it got."""

    texts: dict[str, str]
    failure: Failure | None = None


class Library:
    """The compiled code of every graph that one backend has been asked for."""

    def __init__(self, compiler: Compiler, timeout: float, keeps_shaders: bool) -> None:
        """With `keeps_shaders`, an archive also holds the module's SPIR-V and its `HOST_CODE`."""
        self._compiler, self._timeout, self._keeps_shaders = compiler, timeout, keeps_shaders
        self._options = _MODULE_OPTIONS + (_SHADER_OPTIONS if keeps_shaders else ())
        self.before_compile: Callable[[], None] = lambda: None
        """Called before each compile of a module. The backend sets it, to close an idle device."""
        self._stores: dict[str, Store] = {}
        self._uncached_failures: dict[tuple[Store, str], Failure] = {}
        """Crashes, hangs and the like, by store and key. The next run tries those graphs again."""

    def add(self, sources: Iterable[Source]) -> None:
        """Compile the new graphs in batches. Any graph that this skips, `get` compiles alone."""
        store = self._store()
        groups: dict[frozenset[str], list[Source]] = {}
        for key, source in {source.key: source for source in sources}.items():
            if not store.read_entry(key) and source.can_share_module:
                groups.setdefault(source.features.dtypes & _FRAGILE_TYPES, []).append(source)
        for group in groups.values():
            count = -(-len(group) // _MAX_FUNCTIONS)
            for index in range(count):
                # Every `count`th graph goes to one module, which keeps the modules near one size.
                self._compile_batch(store, group[index::count])

    def in_shared_modules(self, sources: Iterable[Source]) -> list[Compiled]:
        """Return the code that these graphs have in modules of several functions."""
        store = self._store()
        found = (self._find(store, source) for source in sources)
        return [each for each in found if isinstance(each, Compiled) and not each.is_alone]

    def get(self, source: Source, alone: bool = False) -> Compiled:
        """Return a graph's code, or raise its failure. `alone` asks for a module of its own."""
        store = self._store()
        found = self._find(store, source)
        if found is None or (alone and isinstance(found, Compiled) and not found.is_alone):
            self._compile_batch(store, [source])
            found = self._find(store, source)
        if isinstance(found, Failure):
            raise found.exception()
        assert found is not None
        return found

    def stages(self, source: Source) -> Stages:
        """Compile a graph by itself, for the text of the intermediate code."""
        store, key, failure = self._store(), f"{source.key}.stages", None
        if entry := store.read_entry(key):
            files = Archive(store, entry["archive"]).files()
        else:
            suffixes = tuple(suffix for each in _STAGE_SUFFIXES.values() for suffix in each)
            with tempfile.TemporaryDirectory() as folder:
                options = [option.format(folder) for option in _STAGE_OPTIONS]
                failure = self._compiler.compile(source.text, options, self._timeout)
                paths = sorted(Path(folder).iterdir())
                files = {p.name: p.read_bytes() for p in paths if p.name.endswith(suffixes)}
            if failure is None:
                store.write_entry(key, archive=store.add_archive(files))
        return Stages({"mlir": source.text, **_stage_texts(files)}, failure)

    def _store(self) -> Store:
        """Return the store for the compiler's current files and flags, which a rebuild changes."""
        settings = (_STORE_FORMAT, self._options, _STAGE_OPTIONS, _STAGE_SUFFIXES)
        identity = digest(repr((self._compiler.identity(), settings)))
        if identity not in self._stores:
            is_cacheable = self._compiler.is_cacheable
            self._stores[identity] = DiskStore(identity) if is_cacheable else MemoryStore()
        return self._stores[identity]

    def _find(self, store: Store, source: Source) -> Compiled | Failure | None:
        if failure := self._uncached_failures.get((store, source.key)):
            return failure
        entry = store.read_entry(source.key)
        if "archive" in entry:
            return Compiled(Archive(store, entry["archive"]), entry["function"], entry["is_alone"])
        if "diagnostics" in entry:
            return failure_of(source.text, exit_code=1, stderr=entry["diagnostics"])
        return None

    def _compile_batch(self, store: Store, batch: Sequence[Source]) -> None:
        """Compile a batch and store the results. If it fails, compile smaller parts of it.

        A failure is stored for a graph only if the graph fails when compiled alone.
        """
        is_alone = len(batch) == 1
        names = ["main"] if is_alone else [f"case{n}" for n in range(len(batch))]
        texts = [write_function(s.graph, name) for s, name in zip(batch, names, strict=True)]
        # The time limit grows by one second for each graph after the first.
        built = self._compile_module("".join(texts), self._timeout + len(batch) - 1)
        if not isinstance(built, Failure):
            archive = store.add_archive(built)
            # A module has one initializer, which runs when it is loaded. A faulty shader there
            # could spoil the constants of other graphs, so graphs that may add to it go alone.
            # IREE names a shader's file after its function, so the names show if there is one.
            shares_initializer = not is_alone and any("_initializer_" in file for file in built)
            for source, name in zip(batch, names, strict=True):
                if shares_initializer and source.may_run_at_load_time:
                    self._compile_batch(store, [source])
                else:
                    store.write_entry(source.key, archive=archive, function=name, is_alone=is_alone)
        elif not is_alone:
            # A batch that hangs is not divided, as every division would wait out the time limit
            # again. `get` compiles its graphs alone later.
            for part in [] if built.kind == "timeout" else _divide(batch, texts, built):
                self._compile_batch(store, part)
        elif built.diagnostics is not None:
            # A failure has diagnostics only if it is sure to recur, so it can be cached.
            store.write_entry(batch[0].key, diagnostics=built.diagnostics)
        else:
            self._uncached_failures[store, batch[0].key] = built
            # An entry with no result keeps `add` from letting this graph spoil another batch.
            store.write_entry(batch[0].key, compile_alone=True)

    def _compile_module(self, text: str, timeout: float) -> dict[str, bytes] | Failure:
        self.before_compile()
        with tempfile.TemporaryDirectory() as name:
            folder, options = Path(name), [option.format(name) for option in self._options]
            if failure := self._compiler.compile(text, options, timeout):
                return failure
            if not (folder / MODULE).exists():
                return Failure("error", "iree-compile wrote no module")
            files = {file.name: file for file in (folder / MODULE, *folder.glob("*.spv"))}
            if self._keeps_shaders:
                [files[HOST_CODE]] = folder.glob(f"*.{HOST_CODE}")
            return {name: file.read_bytes() for name, file in files.items()}


def _without_locations(graph: Graph) -> Graph:
    """Drop locations, so that errors name lines of our text and a moved file stays cached."""
    nodes = []
    for node in graph.nodes:
        regions = {k: _without_locations(v) for k, v in node.attrs.items() if isinstance(v, Graph)}
        nodes.append(replace(node, location="", attrs={**node.attrs, **regions}))
    return replace(graph, nodes=tuple(nodes))


def _divide(batch: Sequence[Source], texts: list[str], failure: Failure) -> list[Sequence[Source]]:
    """Divide a batch that failed into smaller ones.

    Each graph that the errors point to goes alone. The graphs with the same features as one of
    those go in two halves, and all others stay together.
    """
    # The module is `texts` joined, so an error's line number tells which graph it is in.
    last_lines = list(accumulate(text.count("\n") for text in texts))
    blamed = {bisect_left(last_lines, line) for line in failure.lines if line <= last_lines[-1]}
    if not blamed:
        return _halves(batch)
    suspect_features = {batch[index].features for index in blamed}
    others = [source for index, source in enumerate(batch) if index not in blamed]
    similar = [source for source in others if source.features in suspect_features]
    rest = [source for source in others if source.features not in suspect_features]
    singles = ([batch[index]] for index in sorted(blamed))
    return [*singles, *_halves(similar), *([rest] if rest else [])]


def _halves(batch: Sequence[Source]) -> list[Sequence[Source]]:
    middle = len(batch) // 2
    return [half for half in (batch[:middle], batch[middle:]) if half]


def _stage_texts(files: Mapping[str, bytes]) -> dict[str, str]:
    from tosa_backends.spirv.text import disassemble

    stages = {}
    for stage, suffixes in _STAGE_SUFFIXES.items():
        to_text = disassemble if stage == "spirv" else as_text
        if texts := [to_text(data) for name, data in files.items() if name.endswith(suffixes)]:
            stages[stage] = "\n".join(texts)
    return stages
