"""Compiles graphs many at a time where it can, and each only once.

Most of the cost of a small compile is the compiler's start, so `Library.add` compiles graphs in
batches. If a batch fails, it is divided until each failure belongs to a single graph. The results
go into a `Store`, which keeps the files of each compile as an *archive*, and for each graph an
*entry* that points to its archive. From there `Library.get` serves them.

All that is particular to one compiler is in an adapter's subclass of `Compiler`.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from tosa_backends.compiling.diagnostics import failure_of
from tosa_backends.compiling.failure import Failure
from tosa_backends.compiling.store import Archive, Compiled, DiskStore, MemoryStore, Store
from tosa_harness.toolkit.graphs import Graph
from tosa_harness.toolkit.mlir import write_function
from tosa_harness.toolkit.operators import records_in

T = TypeVar("T")

_MAX_BATCHED_BYTES = 1 << 20
"""A graph whose input for the compiler is this long, or longer, is compiled alone."""
_FRAGILE_TYPES = {"i4": "i4", "i48": "i48", "fp8e4m3": "fp8", "fp8e5m2": "fp8"}
"""Each of these families of types is batched apart: they often fail late, wasting a compile."""


class Features(NamedTuple):
    """What a graph uses. Graphs with the same features tend to fail together."""

    ops: frozenset[str]
    dtypes: frozenset[str]


@dataclass(frozen=True)
class Source:
    """A graph as a compiler's input."""

    graph: Graph
    """The graph, without the locations of its nodes."""
    contents: bytes
    """What `Compiler.write` makes of it."""

    @cached_property
    def key(self) -> str:
        """The digest of `contents`, which names the graph's entry in the store."""
        return hashlib.sha256(self.contents).hexdigest()[:32]

    @property
    def is_large(self) -> bool:
        """Whether compiling it takes so much longer than starting that a batch gains nothing."""
        return len(self.contents) >= _MAX_BATCHED_BYTES

    @property
    def features(self) -> Features:
        dtypes = (tensor_type.dtype for tensor_type in self.graph.types.values())
        return Features(frozenset(self.graph.ops), frozenset(dtypes))


@dataclass(frozen=True)
class Built:
    """What a compiler made of a batch."""

    files: Mapping[str, bytes]
    """The files to keep, by name."""
    functions: Sequence[str | None]
    """For each graph, the name by which the adapter finds its code in those files.

    None, in a batch of several, asks that the graph be compiled again by itself.
    """


class Compiler(ABC):
    """How one compiler takes graphs. Only `identity` and `compile` have no default."""

    name: str
    """The folder of the user's cache in which the compiled code is kept."""
    is_cacheable: bool
    """Whether `identity` covers all but the input that decides the output. See `Tool`."""
    max_batch_size = 64
    """The most graphs in one batch."""

    @abstractmethod
    def identity(self) -> str:
        """Return a digest of the compiler as it is now, with every option that it is given."""

    @abstractmethod
    def compile(self, batch: Sequence[Source]) -> Built | Failure:
        """Compile one graph, or several in one call."""

    def write(self, graph: Graph) -> bytes:
        """Return the compiler's input for one graph. Graphs with the same input share code."""
        return write_function(graph, "main").encode()

    def batch_group(self, source: Source) -> Hashable | None:
        """Return a value that graphs must share to be batched, or None to compile this one alone.

        Variables belong to a module, and would keep their values from one graph to the next.
        """
        has_variables = any(record.is_variable for record in records_in(source.graph))
        if has_variables or source.is_large:
            return None
        return frozenset(filter(None, map(_FRAGILE_TYPES.get, source.features.dtypes)))

    def read_failure(self, source: Source, diagnostics: str) -> Failure:
        """Interpret the cached `Failure.diagnostics` of a graph, by default as MLIR's errors."""
        text = source.contents.decode(errors="replace")
        return failure_of(self.name, [text], exit_code=1, stderr=diagnostics)


class Library:
    """The compiled code of every graph that one backend has been asked for."""

    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self._stores: dict[str, Store] = {}
        self._uncached_failures: dict[tuple[Store, str], Failure] = {}
        """Crashes, hangs and the like, by store and key. The next run tries those graphs again."""

    def add(self, graphs: Iterable[Graph], are_invalid: bool = False) -> list[Compiled]:
        """Compile the new graphs in batches. Any graph that this skips, `get` compiles alone.

        Return the code that these graphs, new or not, have in archives of several graphs.
        `are_invalid` says that the compiler should refuse them all.
        """
        found = self.add_and_find(graphs, are_invalid)
        return list(dict.fromkeys(each for each in found if each and not each.is_alone))

    def add_and_find(
        self, graphs: Iterable[Graph], are_invalid: bool = False
    ) -> list[Compiled | None]:
        """As `add`, but return each graph's code, or None where it has none so far."""
        store, sources = self.store(), list(map(self.source, graphs))
        groups: dict[Hashable, list[Source]] = {}
        for source in {source.key: source for source in sources}.values():
            is_new = not store.read_entry(source.key)
            if is_new and (group := self._compiler.batch_group(source)) is not None:
                groups.setdefault(group, []).append(source)
        for members in groups.values():
            count = -(-len(members) // self._compiler.max_batch_size)
            for index in range(count):
                # Every `count`th graph goes to one batch, which keeps the batches near one size.
                self._compile_batch(store, members[index::count], are_invalid)
        found = (self._find(store, source) for source in sources)
        return [each if isinstance(each, Compiled) else None for each in found]

    def get(self, graph: Graph, alone: bool = False) -> Compiled:
        """Return a graph's code, or raise its failure. `alone` asks for an archive of its own."""
        store, source = self.store(), self.source(graph)
        found = self._find(store, source)
        if found is None or (alone and isinstance(found, Compiled) and not found.is_alone):
            self._compile_batch(store, [source])
            found = self._find(store, source)
        if isinstance(found, Failure):
            raise found.exception()
        assert found is not None
        return found

    def source(self, graph: Graph) -> Source:
        graph = without_locations(graph)
        return Source(graph, self._compiler.write(graph))

    def store(self) -> Store:
        """Return the store for the compiler's current files and flags, which a rebuild changes."""
        compiler, identity = self._compiler, self._compiler.identity()
        if identity not in self._stores:
            on_disk = compiler.is_cacheable
            self._stores[identity] = (
                DiskStore(compiler.name, identity) if on_disk else MemoryStore()
            )
        return self._stores[identity]

    def _find(self, store: Store, source: Source) -> Compiled | Failure | None:
        if failure := self._uncached_failures.get((store, source.key)):
            return failure
        entry = store.read_entry(source.key)
        if "archive" in entry:
            return Compiled(Archive(store, entry["archive"]), entry["function"], entry["is_alone"])
        if "diagnostics" in entry:
            return self._compiler.read_failure(source, entry["diagnostics"])
        return None

    def _compile_batch(
        self, store: Store, batch: Sequence[Source], are_invalid: bool = False
    ) -> None:
        """Compile a batch and store the results. If it fails, compile smaller parts of it.

        A graph's failure is stored only if it fails when compiled alone, since a pass may carry
        state from one graph to the next. Invalid and unsupported graphs are the exceptions: suites
        have too many of those to give each a process.
        """
        is_alone = len(batch) == 1
        built = self._compiler.compile(batch)
        if isinstance(built, Built):
            archive = store.add_archive(built.files)
            for source, name in zip(batch, built.functions, strict=True):
                if name is None:
                    assert not is_alone
                    self._compile_batch(store, [source])
                else:
                    store.write_entry(source.key, archive=archive, function=name, is_alone=is_alone)
        elif is_alone:
            self._keep_failure(store, batch[0], built)
        elif built.own:
            for index, failure in built.own.items():
                if are_invalid or failure.kind == "unsupported":
                    self._keep_failure(store, batch[index], failure)
                else:
                    self._compile_batch(store, [batch[index]])
            if others := [each for index, each in enumerate(batch) if index not in built.own]:
                self._compile_batch(store, others, are_invalid)
        # A batch that hangs is not divided, as every division would wait out the time limit again.
        # `get` compiles its graphs alone later.
        elif built.kind != "timeout":
            for part in _divide(batch, built.blamed):
                self._compile_batch(store, part, are_invalid)

    def _keep_failure(self, store: Store, source: Source, failure: Failure) -> None:
        if failure.diagnostics is not None:
            # A failure has diagnostics only if it is sure to recur, so it can be cached.
            store.write_entry(source.key, diagnostics=failure.diagnostics)
        else:
            self._uncached_failures[store, source.key] = failure
            # An entry with no result keeps `add` from letting this graph spoil another batch.
            store.write_entry(source.key, compile_alone=True)


def function_names(batch: Sequence[Source]) -> list[str]:
    """Return a name for each graph's function in a module. A graph that is alone is `main`."""
    return ["main"] if len(batch) == 1 else [f"case{index}" for index in range(len(batch))]


def without_locations(graph: Graph) -> Graph:
    """Drop locations, so that errors name lines of our text and a moved file stays cached."""
    nodes = []
    for node in graph.nodes:
        regions = {k: without_locations(v) for k, v in node.attrs.items() if isinstance(v, Graph)}
        nodes.append(replace(node, location="", attrs={**node.attrs, **regions}))
    return replace(graph, nodes=tuple(nodes))


def _divide(batch: Sequence[Source], blamed: frozenset[int]) -> list[Sequence[Source]]:
    """Divide a batch that failed into smaller ones.

    Each graph that the errors point to goes alone. If that is just one, the compiler may have
    stopped at its first error, so the graphs with the same features go in two halves. All others
    stay together.
    """
    if not blamed:
        return halves(batch)
    suspect_features = {batch[index].features for index in blamed if len(blamed) == 1}
    others = [source for index, source in enumerate(batch) if index not in blamed]
    similar = [source for source in others if source.features in suspect_features]
    rest = [source for source in others if source.features not in suspect_features]
    singles = ([batch[index]] for index in sorted(blamed))
    return [*singles, *halves(similar), *([rest] if rest else [])]


def halves(batch: Sequence[T]) -> list[Sequence[T]]:
    """Cut a batch in two. A half that would be empty is left out."""
    middle = len(batch) // 2
    return [half for half in (batch[:middle], batch[middle:]) if half]
