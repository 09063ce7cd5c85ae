"""The targets `mlir` and `mlir_passes` beside MLIR's tools started for each case.

Run it as `python -m benchmarks mlir`.
"""

import subprocess
import tempfile
from collections.abc import Iterator

from benchmarks.iree import SUITE, spent, time_run
from tosa_backends.compiling.passes import join_pipeline
from tosa_backends.mlir.pipeline import lowering_passes, validation_passes
from tosa_backends.mlir.tools import find_tools, llvm_version, runtime_libraries
from tosa_harness.cases.files import read_cases
from tosa_harness.formats.writable import WritableGraph, writable
from tosa_harness.targets.build import read_build

SAMPLE = 50
"""The peer runs every so many cases, and its time is scaled up."""
EMPTY_MAIN = "llvm.func @start() { llvm.return }\n"


def rows() -> Iterator[tuple[str, str, float, float]]:
    """Yield what was timed, the peer, our seconds of CPU and the peer's.

    We run the whole suite on one worker, with an empty cache. The peer only starts the tools on
    each graph: it makes no data, runs no graph, and judges nothing.
    """
    tools = find_tools(None, ["mlir-opt", "mlir-runner"])
    version = subprocess.run([tools / "mlir-opt", "--version"], capture_output=True, text=True)
    llvm = llvm_version(version.stdout)[0]
    libraries = [f"--shared-libs={each}" for each in runtime_libraries(tools / "mlir-runner")]
    command = (
        read_build(SUITE.parents[1] / "BUILD.yaml").targets["mlir_passes"].options()["command"]
    )
    flags = [word for word in command if word.startswith("--")]

    def call(program: str, *words: str, text: str) -> str:
        done = subprocess.run([tools / program, *words], input=text, capture_output=True, text=True)
        return done.stdout

    def rewrite(graph: WritableGraph) -> None:
        call("mlir-opt", *flags, text=graph.to_mlir(llvm))

    def lower_and_load(graph: WritableGraph) -> None:
        passes = join_pipeline(validation_passes(graph, llvm) + lowering_passes(graph, llvm))
        if module := call("mlir-opt", f"--pass-pipeline={passes}", text=graph.to_mlir(llvm)):
            # The module's first line has a TOSA attribute, which `mlir-runner` cannot read.
            text = "module {\n" + EMPTY_MAIN + module.partition("\n")[2]
            call("mlir-runner", *libraries, "-e=start", "--entry-point-result=void", text=text)

    cases = [case for test in sorted(SUITE.glob("*.yaml")) for case in read_cases(test)]
    graphs = [writable(case.trial(0).graph) for case in cases[::SAMPLE]]
    for target, peer, run_peer in (
        ("mlir", "mlir-opt and mlir-runner for each case", lower_and_load),
        ("mlir_passes", "mlir-opt for each case", rewrite),
    ):
        start = spent()
        for graph in graphs:
            run_peer(graph)
        theirs = (spent() - start) * len(cases) / len(graphs)
        with tempfile.TemporaryDirectory() as cache:
            yield f"{len(cases)} cases on {target}, cold", peer, time_run(target, cache), theirs
