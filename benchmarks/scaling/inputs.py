"""Writes each feature's input, at a given size, into the working directory."""

import json
import os
import random
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.processes import HARNESS, timed
from benchmarks.seed import seed
from tosa_harness import read_graph
from tosa_harness.formats.writable import writable
from tosa_harness.toolkit.operators import execute, results_of
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import DType, TensorType
from tosa_harness.tosa.versions import DRAFT

TARGETS = {
    "right": "backend: devices:Right",
    "wrong": "backend: devices:WrongAbs",
    "varying": "backend: devices:RoundsOtherwise",
    "fusing": "backend: devices:FusesAbs",
    "narrow": "backend: devices:Right, takes: [i8], returns: [i8]",
    "batch": "backend: command, options: {batch: ['{python}', devices.py, '{pack}']}",
}
CASES_IN_A_TEST = 100


def write_input(write: Callable[[int], None], folder: Path, size: int) -> None:
    """Make the folder a project with the `TARGETS`, and have `write` add the input."""
    os.chdir(folder)
    shutil.copy(Path(__file__).with_name("devices.py"), folder)
    Path("suite").mkdir()
    _write_targets(TARGETS)
    write(size)


def _write_targets(targets: dict[str, str]) -> None:
    common = "suite: suite, include: '*', dynamic_shapes: true, spec: ['1.0', '1.1']"
    lines = (f"  {name}: {{{common}, {keys}}}\n" for name, keys in targets.items())
    Path("BUILD.yaml").write_text(f"targets:\n{''.join(lines)}")


def _write_case(case: dict[str, object], **top: object) -> None:
    Path("suite/t.yaml").write_text(json.dumps({**top, "cases": [{"name": "a", **case}]}))


def _write_chain(ops: Sequence[str], dtypes: Sequence[str], shape: str = "4x8") -> None:
    """Write unary operators in a row. `dtypes` has the type of the input and of each result."""
    types = [f"tensor<{shape}x{dtype}>" for dtype in dtypes]
    lines = [
        f"%t{n + 1} = tosa.{op} %t{n} : ({types[n]}) -> {types[n + 1]}\n"
        for n, op in enumerate(ops)
    ]
    Path("suite/t.mlir").write_text(
        f"func.func @main(%t0: {types[0]}) -> {types[-1]} {{\n{''.join(lines)}"
        f"return %t{len(ops)} : {types[-1]}\n}}\n"
    )


def nothing(size: int) -> None:
    """For a command that is told its size."""
    cases(1)


def float_chain(size: int, shape: str = "4x8") -> None:
    ops = [("tanh", "exp", "sin", "sigmoid")[n % 4] for n in range(size)]
    _write_chain(ops, ["f32"] * (size + 1), shape)


def dynamic_chain(size: int) -> None:
    _write_chain(["bitwise_not"] * size, ["i32"] * (size + 1), "?x?")


def expected_output(size: int) -> None:
    float_chain(4, f"{size}x1024")
    x = np.random.default_rng(seed()).normal(size=(size, 1024)).astype(np.float32)
    np.save("x.npy", x)
    np.save("y.npy", execute(read_graph("suite/t.mlir"), {"t0": x}, results_of)["output"])


def chain_with_one_abs(size: int) -> None:
    ops = ["abs" if n == size * 2 // 3 else "bitwise_not" for n in range(size)]
    _write_chain(ops, ["i32"] * (size + 1))


def chain_of_groups(size: int) -> None:
    """Write a chain in which only every second tensor is an i8."""
    _write_chain(["cast"] * (2 * size), ["i8", *["f32", "i8"] * size])


def wide_graph(size: int) -> None:
    """Write strands side by side, each with its own input, constant and output. One has an ABS."""
    nodes = []
    for n in range(size):
        middle = "abs" if n == size * 2 // 3 else "sin"
        nodes += [
            Node("sub", (f"x{n}", f"c{n}"), (f"t{n}",)),
            Node(middle, (f"t{n}",), (f"u{n}",)),
            Node("sigmoid", (f"u{n}",), (f"y{n}",)),
        ]
    names = (name for node in nodes for name in (*node.inputs, *node.outputs))
    types = dict.fromkeys(names, TensorType(DType.F32, (16,)))
    inputs, outputs = (tuple(f"{letter}{n}" for n in range(size)) for letter in "xy")
    constants = {f"c{n}": np.full(16, 1 + n / size, np.float32) for n in range(size)}
    graph = Graph(tuple(nodes), types, inputs, outputs, constants)
    Path("suite/t.mlir").write_text(writable(graph).to_mlir())


def loop(size: int) -> None:
    condition = {"inputs": ["i", "a"], "steps": [{"op": "greater", "of": [size, "i"]}]}
    steps = [{"op": "add", "name": "next", "others": 1}, {"op": "cos", "of": "a"}, "tanh"]
    body = {"inputs": ["i", "a"], "steps": steps, "results": ["next", "_"]}
    regions = {"cond_graph": condition, "body_graph": body}
    step = {"op": "while_loop", "of": ["start", "x"], "args": regions}
    inputs = {"start": {"dtype": "i32", "shape": [1], "values": 0}}
    sketch = {"dtype": "f32", "shape": [8], "data": "random", "inputs": inputs, "steps": [step]}
    _write_case({"sketch": sketch})


def cases(size: int, in_a_test: int = CASES_IN_A_TEST) -> None:
    """Write this many cases of ABS, of 100 different shapes."""
    for number, first in enumerate(range(0, size, in_a_test)):
        numbers = list(range(min(in_a_test, size - first)))
        tensor = {"dtype": "i32", "shape": ["{{ 20 + n % 100 }}"], "data": "random"}
        case = {"name": "a", "matrix": {"n": numbers}, "inputs": {"input1": tensor}}
        Path(f"suite/t{number}.yaml").write_text(json.dumps({"op": "abs", "cases": [case]}))


def listed_cases(size: int) -> None:
    """Write one test, and a list file that has an entry for each of its cases."""
    cases(size, in_a_test=size)
    entries = (
        f"  - {{test: t0, case: 'a[n={n}]', status: mismatch, reason: bug {n}}}\n"
        for n in range(size)
    )
    Path("list.yaml").write_text(f"xfail:\n{''.join(entries)}")
    _write_targets({"wrong": f"{TARGETS['wrong']}, lists: [list.yaml]"})


def answered_pack(size: int) -> None:
    cases(size)
    timed([HARNESS, "pack", "--target=batch", "-o", "pack"], Path.cwd())
    timed([sys.executable, "devices.py", "pack"], Path.cwd())


def results(size: int) -> None:
    """Write two runs' results. In each a random third fail, with a cause for every 100 cases."""
    cases(1)
    command = [HARNESS, "run", "--target=right", "--target=wrong", "--jobs=0", "--results=two"]
    timed(command, Path.cwd(), codes=[1])
    passed, failed = map(json.loads, sorted(Path("two").read_text().splitlines()))
    cases(size)
    draw = random.Random(seed())
    for file in ("old.jsonl", "new.jsonl"):
        lines = []
        for n in range(size):
            test, number = divmod(n, CASES_IN_A_TEST)
            cause = f"abs/fault-{draw.randrange(1 + size // 100)}"
            line = failed | {"cause": cause} if n == 0 or draw.random() < 1 / 3 else passed
            place = {"test": f"t{test}", "case": f"a[n={number}]", "total": size}
            lines.append(json.dumps(line | place | {"target": "wrong", "backend": "toy"}) + "\n")
        Path(file).write_text("".join(lines))


def code_checks(size: int) -> None:
    """Write a check for every tenth line of the code, with each of the usual directives."""
    forms = [
        "CHECK: %[[R:r[0-9]+]] = step{0} %\nCHECK-NEXT: %[[R]],",
        "CHECK-NOT: spill{{{{[0-9]+}}}}\nCHECK: step{0} %",
        "CHECK-DAG: step{1} %r[[#N:]]\nCHECK-DAG: step{0} %\nCHECK: step{2} %",
    ]
    starts = range(0, size - 3, 10)
    lines = ["CHECK: %r", *(forms[n % 3].format(n + 1, n + 2, n + 3) for n in starts if n)]
    tensor = {"dtype": "i32", "shape": [size], "data": "random"}
    _write_case({"inputs": {"input1": tensor}, "checks": {"toy.asm": "\n".join(lines)}}, op="abs")


def _write_transform(passes: Sequence[str]) -> None:
    command = ["{mlir-opt}", *passes, "{graph}", "-o", "{output}"]
    _write_targets({"passes": f"backend: transform, options: {{command: {command}}}"})


def transformed_graph(size: int) -> None:
    wide_graph(size)
    _write_transform(["--cse", "--canonicalize"])


def passes(size: int) -> None:
    """Write a pipeline in which one pass, upstream's canonicaliser, folds `x * 0` to 0."""
    text = "x * const(33, values=0)"
    _write_case({"sketch": {"dtype": "f32", "shape": [33], "data": "edges", "formulas": text}})
    _write_transform(["--canonicalize" if n == size * 2 // 3 else "--cse" for n in range(size)])


def mlir_parts(size: int) -> None:
    float_chain(1)
    path = Path("suite/t.mlir")
    path.write_text("// -----\n".join([path.read_text()] * size))


def strands(size: int) -> None:
    numbers = ", ".join(map(str, range(size)))
    _write_case({"sketch": {"dtype": "i32", "shape": [4], "formulas": f"~x ^ {{{numbers}}}"}})


def pairs(size: int) -> None:
    """Write a suite in which some operators feed one another. The command is told its size."""
    ops = ["add", "sub", "maximum", "minimum", "negate", "abs", "reverse", "bitwise_and"]
    sketch = {"dtype": "i32", "steps": ["{{ first }}", {"op": ops}]}
    _write_case({"matrix": {"first": ops}, "sketch": sketch})


def formulas(size: int) -> None:
    lines = "".join(f"tanh(x * {n + 2}) + y\n" for n in range(size))
    sketch = {"dtype": "f32", "shape": [4], "data": "random", "vary": ["orders"]}
    _write_case({"sketch": sketch | {"formulas": lines}})


def shape_chain(size: int) -> None:
    """Write a RESHAPE whose shape comes from this many shape operators."""
    sums = [Node("add_shape", (f"s{n}", "zero"), (f"s{n + 1}",)) for n in range(size)]
    nodes = (*sums, Node("reshape", ("x", f"s{size}"), ("y",)))
    shapes = ["zero", *(f"s{n}" for n in range(size + 1))]
    types = dict.fromkeys(shapes, TensorType(DType.SHAPE, (2,)))
    types |= {"x": TensorType(DType.I32, (6,)), "y": TensorType(DType.I32, (2, 3))}
    constants = {"zero": np.array([0, 0]), "s0": np.array([2, 3])}
    graph = Graph(nodes, types, ("x",), ("y",), constants, version=DRAFT)
    Path("suite/t.mlir").write_text(writable(graph).to_mlir())


def block_scaled(suffix: str, size: int) -> None:
    """Write a CAST from blocks, of this many rows, that are a constant or an input in `x.npy`."""
    shape = (size, 1024)
    codes = np.random.default_rng(seed()).integers(0, 16, shape, np.uint16) | 127 << 8
    blocks = TensorType(DType("bs32_fp8ue8m0_fp4e2m1"), shape)
    types = {"x": blocks, "y": TensorType(DType.F32, shape)}
    cast = Node("cast", ("x",), ("y",), {"input_unsigned": False})
    graph = Graph((cast,), types, (), ("y",), {"x": codes}, version=DRAFT)
    if suffix == ".npy":
        np.save("x.npy", codes)
        graph = replace(graph, inputs=("x",), constants={})
    if suffix == ".mlir":
        Path("suite/t.mlir").write_text(writable(graph).to_mlir())
    else:
        Path("suite/t.tosa").write_bytes(writable(graph).to_flatbuffer())
