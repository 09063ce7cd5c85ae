"""The backend `mlir`: checks its options, and joins `mlir-opt`'s lowering to `mlir-runner`."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from tosa_backends.compiling.library import Library, halves
from tosa_backends.compiling.passes import Variant, join_pipeline, split_pipeline
from tosa_backends.compiling.store import Compiled
from tosa_backends.compiling.tool import Tool, files_named_in
from tosa_backends.mlir.linking import check_lowered
from tosa_backends.mlir.locating import locate
from tosa_backends.mlir.lowering import Lowering, pipeline_fault
from tosa_backends.mlir.pipeline import lowering_passes, validation_passes
from tosa_backends.mlir.runner import Runner
from tosa_backends.mlir.tools import find_tools, is_packaged, llvm_version, runtime_libraries
from tosa_harness import Backend, CompileError, Refused, Unavailable, Unsupported
from tosa_harness.toolkit.graphs import Graph, Tensor, writable
from tosa_harness.toolkit.operators import validate

_NOT_COMPILED = (CompileError, Refused, Unsupported)


class _Loaded(NamedTuple):
    """Where a graph's code is in a running program."""

    runner: Runner
    position: int


class MlirBackend(Backend):
    """Lowers with `mlir-opt`, and runs with `mlir-runner`.

    `tools` is the folder of both, by default that of the newest release on the machine. `pipeline`
    has the passes from TOSA to the LLVM dialect, as `--pass-pipeline` takes them or as a list.
    """

    check_prefixes = ("CHECK", "MLIR")

    def __init__(
        self, tools: str | None = None, pipeline: str | Sequence[str] | None = None
    ) -> None:
        folder = find_tools(tools, ["mlir-opt", "mlir-runner"])
        self._opt = Tool(folder / "mlir-opt", is_release=is_packaged(folder))
        if not (version := llvm_version(self._opt.version_text)):
            raise Unavailable(f"{self._opt.program} does not answer as mlir-opt does")
        self.device, self._llvm = f"cpu, MLIR {'.'.join(map(str, version))}", version[0]
        libraries = (f"--shared-libs={each}" for each in runtime_libraries(folder / "mlir-runner"))
        self._command: list[str | Path] = [folder / "mlir-runner", *libraries]
        self._own_passes = None if pipeline is None else self._checked_passes(pipeline)
        self._lowering = Lowering(self._opt, self._llvm, self._passes_for)
        # A pass may read a file that its options name, and further files that this one names.
        words = re.findall(r"[^\s{}()\"']+", " ".join(self._own_passes or ()))
        self._lowering.is_cacheable &= not files_named_in(words)
        self._library = Library(self._lowering)
        self._prepared: dict[Compiled, _Loaded] = {}
        self._latest: dict[Compiled, _Loaded] = {}
        """The last graph that ran without being prepared. A failing case runs twice in a row."""

    def prepare(self, graphs: Sequence[Graph]) -> None:
        """Lower the coming graphs with one `mlir-opt`, and load them into one `mlir-runner`."""
        self._prepared.clear()
        modules = {}
        for graph, compiled in zip(graphs, self._library.add_and_find(graphs), strict=True):
            if compiled:
                module = compiled.contents().decode()
                with suppress(*_NOT_COMPILED):  # `run` reports it
                    check_lowered(module, graph)
                    modules[compiled] = module
        if modules:
            self._load_together(list(modules.items()), max(len(graph.inputs) for graph in graphs))

    def prepare_invalid(self, graphs: Sequence[Graph]) -> None:
        self._library.add(graphs, are_invalid=True)

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        compiled = self._library.get(graph)
        known = (loaded.get(compiled) for loaded in (self._prepared, self._latest))
        loaded = next((each for each in known if each and each.runner.close.alive), None)
        if loaded is None:
            loaded = _Loaded(self._runner_for(compiled.contents().decode(), graph), 0)
            self._latest = {compiled: loaded}
        return loaded.runner.run(loaded.position, graph, inputs)

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        """Return the stages `mlir`, `mlir.passes` with the pipeline, and `mlir.llvm` after it."""
        pipeline = join_pipeline(self._passes_for(graph))
        stages = {"mlir": writable(graph).to_mlir(self._llvm), "mlir.passes": f"{pipeline}\n"}
        with suppress(*_NOT_COMPILED):
            stages["mlir.llvm"] = dedent(self._library.get(graph).contents().decode())
        return stages

    def explain(
        self, graph: Graph, inputs: dict[str, Tensor], fails_on: Callable[[Backend], bool]
    ) -> str:
        """Name the first pass after which the graph is wrong, and show it before and after."""
        validate(graph, inputs)  # no one pass is to blame if all of them take an invalid graph
        after = self._lowering.remembering_runs()
        finishing = None if self._own_passes is None else self._finishing
        return locate(graph, self._passes_for(graph), after, finishing, fails_on)

    def _passes_for(self, graph: Graph) -> Sequence[str]:
        if self._own_passes is not None:
            return self._own_passes
        return validation_passes(graph, self._llvm) + lowering_passes(graph, self._llvm)

    def _checked_passes(self, pipeline: str | Sequence[str]) -> list[str]:
        texts = pipeline if isinstance(pipeline, list | tuple) else [pipeline]
        if not all(isinstance(text, str) for text in texts):
            raise Unavailable(f"pipeline={pipeline} is not text: put it in quotes")
        try:
            passes = [each for text in texts for each in split_pipeline(str(text))]
        except ValueError as error:
            raise Unavailable(f"the pipeline cannot be read: {error}") from None
        if failure := pipeline_fault(self._opt, passes):
            raise Unavailable(f"mlir-opt does not take the pipeline: {failure.message}")
        return passes

    def _load_together(self, modules: Sequence[tuple[Compiled, str]], most_inputs: int) -> None:
        """Start a runner for these lowered graphs, or failing that, one for each half of them."""
        try:
            runner = Runner(self._command, [text for _, text in modules], most_inputs)
        except CompileError:
            for half in halves(modules):
                if len(half) > 1:  # `run` loads a single graph, and reports its failure
                    self._load_together(half, most_inputs)
            return
        self._prepared |= {each: _Loaded(runner, n) for n, (each, _) in enumerate(modules)}

    def _runner_for(self, module: str, graph: Graph) -> Runner:
        check_lowered(module, graph)
        return Runner(self._command, [module], len(graph.inputs))

    def _finishing(self, passes: Sequence[str]) -> Backend:
        """Return a backend that lowers with these passes, and then with the default ones."""

        def run(graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
            module = self._lowering.lower(graph, [*passes, *lowering_passes(graph, self._llvm)])
            return self._runner_for(module, graph).run(0, graph, inputs)

        return Variant(run)
