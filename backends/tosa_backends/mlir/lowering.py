"""Has `mlir-opt` lower a batch of graphs to the LLVM dialect, for a `Library`.

Each graph is a module of its own, nested in the one that `mlir-opt` reads, and the passes run on
each nested module. So a graph is lowered apart from the others, and its text can later be linked
with any other's.
"""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent

from tosa_backends.compiling.diagnostics import failures_by_graph
from tosa_backends.compiling.failure import Failure
from tosa_backends.compiling.library import Built, Compiler, Source, function_names
from tosa_backends.compiling.passes import join_pipeline
from tosa_backends.compiling.screening import screen
from tosa_backends.compiling.tool import Tool
from tosa_backends.fingerprints import digest
from tosa_backends.processes import as_text
from tosa_harness.toolkit.graphs import Graph, writable

_STORE_FORMAT = 1
"""Part of the cache key. Raise it when the files that are kept change their meaning."""
_SECONDS = 240
"""The time limit for one run of `mlir-opt`."""
_C_INTERFACE = "func.func(llvm-request-c-wrappers)"
"""Asks for the function `_mlir_ciface_main`, which takes its arguments as C would pass them."""
_OPTIONS = ("--mlir-print-local-scope",)  # no aliases, which would lie outside a nested module
_NESTED_MODULE = re.compile(r"^  module\b.*\n((?:   .*\n|\n)*)  }", re.MULTILINE)
_EMPTY_MODULE = "module {}\n"
"""Follows the graphs' modules, to keep a lone one from being taken for the outermost."""
_ONE_THREAD = "--mlir-disable-threading"
_PIPELINE_COMMENT = "// mlir-opt --pass-pipeline="


class Lowering(Compiler):
    """Lowers each graph with the passes that `passes_for` lists for it.

    `llvm` is the major version of `opt`.
    """

    name = "mlir"

    def __init__(self, opt: Tool, llvm: int, passes_for: Callable[[Graph], Sequence[str]]) -> None:
        self._opt, self._llvm, self._passes_for = opt, llvm, passes_for
        self.is_cacheable = opt.is_cacheable

    def identity(self) -> str:
        return digest(repr((self._opt.identity(), _STORE_FORMAT, _C_INTERFACE, _OPTIONS)))

    def write(self, graph: Graph) -> bytes:
        """Put the passes in a comment on the first line, which makes them part of the cache key."""
        pipeline = join_pipeline(self._passes_for(graph))
        return f"{_PIPELINE_COMMENT}{pipeline}\n{self._text_of(graph)}".encode()

    def batch_group(self, source: Source) -> Hashable | None:
        # Here too variables keep a graph alone: validation remembers their names between modules.
        if super().batch_group(source) is None:
            return None
        return tuple(self._passes_for(source.graph))

    def compile(self, batch: Sequence[Source]) -> Built | Failure:
        passes = [_C_INTERFACE, *self._passes_for(batch[0].graph)]
        texts = [source.contents.decode() for source in batch]
        modules = self._run_passes(texts, passes)
        if isinstance(modules, Failure):
            return replace(modules, own=self._own_failures(modules, texts, passes))
        names = function_names(batch)
        return Built(dict(zip(names, map(str.encode, modules), strict=True)), names)

    def lower(self, graph: Graph, passes: Sequence[str]) -> str:
        """Lower one graph with other passes than its own, with no cache, or raise the failure."""
        modules = self._run_passes([self._text_of(graph)], [_C_INTERFACE, *passes])
        if isinstance(modules, Failure):
            raise modules.exception()
        return modules[0]

    def remembering_runs(self) -> Callable[[Graph, Sequence[str]], str | Failure]:
        """Return a function that gives a graph's text after some passes, and runs none twice."""

        @cache
        def after(text: str, *passes: str) -> str | Failure:
            modules = self._run_passes([text], passes)
            return modules if isinstance(modules, Failure) else dedent(modules[0])

        return lambda graph, passes: after(self._text_of(graph), *passes)

    def _text_of(self, graph: Graph) -> str:
        return writable(graph).to_mlir(self._llvm)

    def _own_failures(
        self, failure: Failure, modules: Sequence[str], passes: Sequence[str]
    ) -> Mapping[int, Failure]:
        """Give each graph of a failed batch its own failure.

        A refusal can pass a case, so it is confirmed: in one module, a graph whose error failed no
        pass looks the same as one that was refused.
        """
        own = failures_by_graph(failure, self._opt.name, modules)
        if len(modules) == 1 or all(each.kind != "refused" for each in own.values()):
            return own

        def lower_apart(parts: list[str], flags: list[str]) -> Failure | None:
            return self._opt.compile(parts, [*_arguments(passes), _ONE_THREAD, *flags], _SECONDS)

        return screen(self._opt.name, [text + _EMPTY_MODULE for text in modules], lower_apart)

    def _run_passes(self, modules: Sequence[str], passes: Sequence[str]) -> list[str] | Failure:
        """Run passes on some modules, and return what each of them then holds."""
        # Without threads, `mlir-opt` would stop at the first graph that fails, and not report the
        # others.
        arguments = _arguments(passes) + [_ONE_THREAD] * (len(modules) == 1)
        texts = [*modules[:-1], modules[-1] + _EMPTY_MODULE]
        with TemporaryDirectory(prefix="tosa-harness-") as folder:
            output = Path(folder, "output.mlir")
            if failure := self._opt.compile(texts, [*arguments, "-o", output], _SECONDS):
                return failure
            found = _NESTED_MODULE.findall(as_text(output.read_bytes())) if output.exists() else []
        if len(found) != len(modules) + 1:
            return Failure("error", "mlir-opt did not write the modules that it was given")
        return found[:-1]


def pipeline_fault(opt: Tool, passes: Sequence[str]) -> Failure | None:
    """Return the way in which `mlir-opt` refuses these passes, if it does.

    They are nested in a module that its input lacks, so they are read and never run.
    """
    return opt.compile([], _arguments(passes), _SECONDS)


def _arguments(passes: Sequence[str]) -> list[str]:
    """Return the arguments with which `mlir-opt` runs passes on each module nested in its input."""
    return ["-", f"--pass-pipeline={join_pipeline([join_pipeline(passes)])}", *_OPTIONS]
