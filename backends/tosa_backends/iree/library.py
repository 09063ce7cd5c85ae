"""Compiles graphs, many to a module where it can, and each only once."""

import tempfile
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path

from tosa_backends.iree.compiler import Compiler, digest
from tosa_backends.iree.diagnostics import Failure
from tosa_backends.iree.store import Compiled, Store
from tosa_harness.formats.mlir import write_function
from tosa_harness.tosa.graph import Graph

MODULE = "module.vmfb"
HOST_CODE = "hal.mlir"

_MOST_FUNCTIONS = 64
_MOST_SHARED_TEXT = 1 << 20
_RARE_TYPES = frozenset({"i4", "i48", "fp8e4m3", "fp8e5m2"})
"""Most late failures are in these, and a late failure wastes the whole module's work."""
_ASSEMBLY = (".s", ".rocmasm")


@dataclass(frozen=True)
class Source:
    graph: Graph
    text: str
    """As the function `main`."""
    key: str

    @classmethod
    def of(cls, graph: Graph) -> "Source":
        graph = _unlocated(graph)
        text = write_function(graph, "main")
        return cls(graph, text, digest(text))

    @property
    def has_state(self) -> bool:
        return "variable" in self.graph.ops

    @property
    def may_be_hoisted(self) -> bool:
        """Whether IREE may compute a part of it from constants, as the module loads."""
        known_values = cache(Graph.known_values)
        for region, node in self.graph.walk():
            known = known_values(region)
            data = [name for name in node.inputs if region.types[name].dtype != "shape"]
            if all(n in known for n in data) or any(known[n].size > 1 for n in data if n in known):
                return True
        return False

    @property
    def family(self) -> tuple[frozenset[str], frozenset[str]]:
        """Graphs with the same operators and types tend to fail together."""
        types = (held.dtype for held in self.graph.types.values())
        return frozenset(self.graph.ops), frozenset(types)


def _unlocated(graph: Graph) -> Graph:
    """Drop locations, so that diagnostics name our lines, and a moved file keeps its code."""
    nodes = []
    for node in graph.nodes:
        regions = {k: _unlocated(v) for k, v in node.attrs.items() if isinstance(v, Graph)}
        nodes.append(replace(node, location="", attrs={**node.attrs, **regions}))
    return replace(graph, nodes=tuple(nodes))


class Library:
    def __init__(self, compiler: Compiler, seconds: float, keeps_shaders: bool) -> None:
        """With `keeps_shaders`, a module comes with its SPIR-V and the code that launches it."""
        self.compiler, self.seconds, self.keeps_shaders = compiler, seconds, keeps_shaders
        self.before_compile: Callable[[], None] = lambda: None
        self._stores = cache(Store)
        self._passing: dict[tuple[Store, str], Failure] = {}
        """Failures that another run should try again."""

    def _store(self) -> Store:
        return self._stores(self.compiler.identity())

    def add(self, sources: Iterable[Source]) -> None:
        """Compile together those that are new. What this leaves undone, `get` does."""
        store = self._store()
        new = {s.key: s for s in sources if not s.has_state and len(s.text) < _MOST_SHARED_TEXT}
        groups: dict[frozenset[str], list[Source]] = {}
        for key, source in new.items():
            if self._find(store, key) is None:
                groups.setdefault(source.family[1] & _RARE_TYPES, []).append(source)
        for group in groups.values():
            count = -(-len(group) // _MOST_FUNCTIONS)
            for index in range(count):
                self._split(store, group[index::count])

    def shared(self, sources: Iterable[Source]) -> list[Compiled]:
        """Return the code that these graphs have in modules of several functions."""
        store = self._store()
        found = (store.find(source.key) for source in sources)
        return [each for each in found if isinstance(each, Compiled) and not each.alone]

    def get(self, source: Source, alone: bool = False) -> Compiled:
        """Return a graph's code, or raise what its failure to compile amounts to."""
        store = self._store()
        found = self._find(store, source.key)
        if found is None or (alone and isinstance(found, Compiled) and not found.alone):
            self._split(store, [source])
            found = self._find(store, source.key)
        if isinstance(found, Failure):
            raise found.exception()
        assert found is not None
        return found

    def stages(self, source: Source) -> tuple[dict[str, str], Failure | None]:
        """Compile a graph by itself, for the code that IREE makes on the way."""
        store, key = self._store(), f"{source.key}.stages"
        if (stages := store.read(key)) is not None:
            return stages, None
        with tempfile.TemporaryDirectory() as folder:
            options = [f"--iree-hal-dump-executable-files-to={folder}", f"-o={folder}/{MODULE}"]
            failure = self.compiler.compile(source.text, options, self.seconds)
            stages = {"mlir": source.text, **_texts(sorted(Path(folder).iterdir()))}
        if failure is None:
            store.write(key, stages)
        return stages, failure

    def _find(self, store: Store, key: str) -> Compiled | Failure | None:
        return self._passing.get((store, key)) or store.find(key)

    def _split(self, store: Store, batch: Sequence[Source]) -> None:
        """Compile a batch, or else its parts. A graph fails only if it fails by itself."""
        names = ["main"] if len(batch) == 1 else [f"case{n}" for n in range(len(batch))]
        texts = [write_function(s.graph, name) for s, name in zip(batch, names, strict=True)]
        built = self._build("".join(texts), self.seconds + len(batch) - 1)
        if not isinstance(built, Failure):
            # A module has one initializer, where one graph's faulty shader could spoil another's.
            shared = len(batch) > 1 and any("_initializer_" in file for file in built)
            apart = [source for source in batch if shared and source.may_be_hoisted]
            pairs = zip(batch, names, strict=True)
            store.add_module(built, {s.key: n for s, n in pairs if s not in apart}, len(batch) == 1)
            for source in apart:
                self._split(store, [source])
        elif len(batch) > 1:
            # Halving a batch that hangs would wait out the limit once for each halving.
            for part in [] if built.kind == "timeout" else _parts(batch, texts, built):
                self._split(store, part)
        elif built.repeatable:
            store.add_failure(batch[0].key, built)
        else:
            self._passing[store, batch[0].key] = built

    def _build(self, text: str, seconds: float) -> dict[str, bytes] | Failure:
        self.before_compile()
        with tempfile.TemporaryDirectory() as name:
            folder, options = Path(name), [f"-o={name}/{MODULE}"]
            if self.keeps_shaders:
                options += [
                    f"--iree-hal-dump-executable-binaries-to={folder}",
                    f"--dump-compilation-phases-to={folder}",
                    "--mlir-print-op-generic",
                    "--mlir-print-elementsattrs-with-hex-if-larger=0",
                ]
            if failure := self.compiler.compile(text, options, seconds):
                return failure
            if not (folder / MODULE).exists():
                return Failure("error", "iree-compile wrote no module", repeatable=False)
            files = {file.name: file for file in (folder / MODULE, *folder.glob("*.spv"))}
            if self.keeps_shaders:
                [files[HOST_CODE]] = folder.glob(f"*.{HOST_CODE}")
            return {name: file.read_bytes() for name, file in files.items()}


def _parts(batch: Sequence[Source], texts: list[str], failure: Failure) -> list[Sequence[Source]]:
    """Divide a batch that failed: those blamed one by one, then their kin, then the rest."""
    ends = list(accumulate(text.count("\n") for text in texts))
    blamed = {bisect_left(ends, line) for line in failure.lines if line <= ends[-1]}
    if not blamed:
        return _halves(batch)
    families = {batch[index].family for index in blamed}
    others = [source for index, source in enumerate(batch) if index not in blamed]
    kin = [source for source in others if source.family in families]
    rest = [source for source in others if source.family not in families]
    return [*([batch[index]] for index in sorted(blamed)), *_halves(kin), *([rest] if rest else [])]


def _halves(batch: Sequence[Source]) -> list[Sequence[Source]]:
    middle = len(batch) // 2
    return [half for half in (batch[:middle], batch[middle:]) if half]


def _texts(files: Sequence[Path]) -> dict[str, str]:
    from tosa_backends.spirv import disassemble

    stages = {
        "spirv": [disassemble(file.read_bytes()) for file in files if file.suffix == ".spv"],
        "llvm.ir": [file.read_text() for file in files if file.name.endswith(".optimized.ll")],
        "asm": [file.read_text() for file in files if file.suffix in _ASSEMBLY],
    }
    return {stage: "\n".join(texts) for stage, texts in stages.items() if texts}
