"""The targets `mlir` and `mlir_passes` beside MLIR's tools started for each case.

Run it as `python -m benchmarks mlir`.
"""

import subprocess
from collections.abc import Iterator

from benchmarks.processes import ROOT, Row
from benchmarks.samples import Sample
from tosa_backends.compiling.passes import join_pipeline
from tosa_backends.mlir.pipeline import lowering_passes, validation_passes
from tosa_backends.mlir.tools import find_tools, llvm_version, runtime_libraries
from tosa_harness.case import Trial
from tosa_harness.formats.writable import writable
from tosa_harness.targets.build import read_build

CASES, PEER_CASES = 2000, 120
EMPTY_MAIN = "llvm.func @start() { llvm.return }\n"


def rows() -> Iterator[Row]:
    """Compare CPU times. We run a whole command.

    The peer only starts the tools on each graph: it runs no graph, and judges nothing.
    """
    tools = find_tools(None, ["mlir-opt", "mlir-runner"])
    version = subprocess.run([tools / "mlir-opt", "--version"], capture_output=True, text=True)
    llvm = llvm_version(version.stdout)[0]
    libraries = [f"--shared-libs={each}" for each in runtime_libraries(tools / "mlir-runner")]
    command = read_build(ROOT / "BUILD.yaml").targets["mlir_passes"].options()["command"]
    flags = [word for word in command if word.startswith("--")]

    def call(program: str, *words: str, text: str) -> str:
        done = subprocess.run([tools / program, *words], input=text, capture_output=True, text=True)
        return done.stdout

    def rewrite(trial: Trial) -> None:
        call("mlir-opt", *flags, text=writable(trial.graph).to_mlir(llvm))

    def lower_and_load(trial: Trial) -> None:
        graph = writable(trial.graph)
        passes = join_pipeline(validation_passes(graph, llvm) + lowering_passes(graph, llvm))
        if module := call("mlir-opt", f"--pass-pipeline={passes}", text=graph.to_mlir(llvm)):
            # The module's first line has a TOSA attribute, which `mlir-runner` cannot read.
            text = "module {\n" + EMPTY_MAIN + module.partition("\n")[2]
            call("mlir-runner", *libraries, "-e=start", "--entry-point-result=void", text=text)

    for target, peer, run_peer in (
        ("mlir", "mlir-opt and mlir-runner for each case", lower_and_load),
        ("mlir_passes", "mlir-opt for each case", rewrite),
    ):
        sample = Sample.of(target, CASES)
        theirs = sample.cpu_time_of_peer(run_peer, PEER_CASES)
        yield from sample.rows(sample.cold_and_warm(jobs=1), peer, theirs)
