"""Each kind of file, small and large, read and written: `python -m benchmarks.formats [WORD ...]`.

Times are the CPU's, for whole commands. Ours also runs and judges what it reads. A peer only reads.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.processes import usage_of
from benchmarks.seed import seed
from tosa_harness.case import Trial
from tosa_harness.export.arm_writer import write_folder
from tosa_harness.export.check_test import write_check_test
from tosa_harness.formats.arm_tools import installed_file
from tosa_harness.formats.writable import writable
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import DType, TensorType

SIZES = {"small": (16, 4), "large": (1 << 22, 4000)}
"""How many elements a tensor has, and how many operators or functions a file."""

RUN = [sys.executable, "-m", "tosa_harness", "run", "-q", "--jobs=0"]
REFERENCE = [*RUN, "--backend=reference"]
EXPORT = [sys.executable, "-m", "tosa_harness", "export", "--force", "-o", "exported"]
_MANIFEST = """\
op: {op}
cases:
  - {{name: one, inputs: {{input1: {{dtype: f32, file: x.npy}}}}{more}}}
"""


def _chain(elements: int, length: int) -> Trial:
    """XORs in a row, each with a constant of its own."""
    random = np.random.default_rng(seed())
    data = random.integers(-(1 << 31), 1 << 31, (length + 1, elements), np.int32)
    nodes = [Node("bitwise_xor", (f"t{n}", f"w{n}"), (f"t{n + 1}",)) for n in range(length)]
    names = [name for node in nodes for name in (*node.inputs, *node.outputs)]
    types = dict.fromkeys(names, TensorType(DType.I32, (elements,)))
    constants = {f"w{n}": data[n] for n in range(length)}
    return Trial(Graph(tuple(nodes), types, ("t0",), (names[-1],), constants), {"t0": data[-1]})


def _write_inputs(folder: Path, elements: int, count: int) -> None:
    for name, trial in {"weights": _chain(elements, 4), "ops": _chain(16, count)}.items():
        (folder / f"{name}.mlir").write_text(writable(trial.graph).to_mlir())
        (folder / f"{name}.tosa").write_bytes(writable(trial.graph).to_flatbuffer())
        write_folder(trial, folder / name)
    tests = (write_check_test(_chain(16, 1), f"f{n}") for n in range(count))
    (folder / "checks.mlir").write_text("".join(tests))
    x = np.random.default_rng(seed()).normal(size=elements).astype(np.float32)
    np.save(folder / "x.npy", x)
    held, listed = f"tensor<{elements}xf32>", ", ".join(f"{value:e}" for value in x.tolist())
    (folder / "listed.mlir").write_text(
        f"func.func @main() -> {held} {{\n%x = arith.constant dense<[{listed}]> : {held}\n"
        f"%y = tosa.abs %x : ({held}) -> {held}\nreturn %y : {held}\n}}\n"
    )
    wrong = ", expect: {output: {dtype: f32, file: x.npy}}"
    for name, op, more in [("copy", "identity", ""), ("exp", "exp", ""), ("wrong", "abs", wrong)]:
        (folder / f"{name}.yaml").write_text(_MANIFEST.format(op=op, more=more))


def _commands() -> Iterator[tuple[str, list[Any], int, str, list[Any]]]:
    """Yield what is timed, our command and its exit code, and the peer with its command."""
    parse = [
        shutil.which("iree-opt", path=Path(sys.executable).parent),
        "--emit-bytecode",
        "-o",
        os.devnull,
    ]
    model = [installed_file("bin/tosa_reference_model"), "--validate_only=1"]
    for name, what in {"weights": "four constants", "ops": "a chain of ops"}.items():
        arms = "Arm's model, validating", [*model, f"--test_desc={name}/desc.json"]
        yield (
            f".mlir, {what}",
            [*REFERENCE, f"{name}.mlir"],
            0,
            "iree-opt",
            [*parse, f"{name}.mlir"],
        )
        yield f".tosa, {what}", [*REFERENCE, f"{name}.tosa"], 0, *arms
        yield f"Arm folder, {what}", [*REFERENCE, name], 0, *arms
    for name, what in {"listed": "a list of floats", "checks": "check tests"}.items():
        yield (
            f".mlir, {what}",
            [*REFERENCE, f"{name}.mlir"],
            0,
            "iree-opt",
            [*parse, f"{name}.mlir"],
        )
    load = [sys.executable, "-c", "import numpy; numpy.load('x.npy')"]
    yield ".npy in a manifest", [*REFERENCE, "copy.yaml"], 0, "numpy.load", load
    copy = ["--backend=command", '--option=run=[cp, "{inputs}/input1.npy", "{outputs}/output.npy"]']
    copy += ['--option=compile=[test, -s, "{graph}"]', "copy.yaml"]
    yield "backend command, cp", [*RUN, *copy], 0, "reference", [*REFERENCE, "copy.yaml"]
    failing = [*REFERENCE, "wrong.yaml"]
    yield "--artifacts", [*failing, "--artifacts=kept"], 1, "the run without", failing
    for format, file in [
        *(("mlir", file) for file in ("exp.yaml", "weights.tosa", "ops.tosa", "checks.mlir")),
        *(("arm", file) for file in ("exp.yaml", "weights.tosa", "ops.tosa", "checks.mlir")),
    ]:
        words = [*EXPORT, f"--format={format}", file]
        yield f"export --format={format} {file}", words, 0, "running it", [*REFERENCE, file]


def measured(words: Sequence[str] = ()) -> Iterator[tuple[str, str, float, float, float]]:
    for size, amounts in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
                apart.submit(_write_inputs, Path(folder), *amounts).result()
            for what, ours, code, peer, theirs in _commands():
                if all(word in f"{what}, {size}" for word in words):
                    seconds, peak = usage_of(ours, folder, code)
                    yield f"{what}, {size}", peer, seconds, usage_of(theirs, folder, code)[0], peak


def rows() -> Iterator[tuple[str, str, float, float]]:
    return (row[:4] for row in measured())


if __name__ == "__main__":
    for what, peer, ours, theirs, peak in measured(sys.argv[1:]):
        print(f"{what:46}{ours:7.2f} s{peak:6.0f} MiB   {peer}: {theirs:.2f} s", flush=True)
