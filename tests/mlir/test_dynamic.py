"""Dynamic dimensions: what a compiler is handed, and the sizes that are generated for them."""

import re

import pytest

from tests.command import run, write
from tests.mlir.running import cases_of, outcome
from tosa_harness import load_backend
from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases
from tosa_harness.cases.writer import write_manifest
from tosa_harness.formats.run_folder import RunFiles
from tosa_harness.formats.writable import writable


def shape(name, *sizes):
    values = f"dense<{list(sizes)}> : tensor<{len(sizes)}xindex>"
    return f"%{name} = tosa.const_shape {{values = {values}}} : () -> !tosa.shape<{len(sizes)}>\n"


def function(arguments, body, result):
    return f"func.func @f({arguments}) -> {result} {{\n{body}\nreturn %y : {result}\n}}"


def strided_pool(source, name, taken, given):
    window = "kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>"
    return f"%{name} = tosa.max_pool2d %{source} {{{window}}} : ({taken}) -> {given}\n"


IMAGE = "tensor<?x?x?x2xf32>"
FLATTEN = function(
    "%x: tensor<?x2x3xi8>",
    shape("s", -1, 6)
    + "%y = tosa.reshape %x, %s : (tensor<?x2x3xi8>, !tosa.shape<2>) -> tensor<?x6xi8>",
    "tensor<?x6xi8>",
)


def signature(graph):
    """List the types of `main`'s arguments and results."""
    return re.findall(r"tensor<(.*?)>", writable(graph).to_mlir().splitlines()[1])


def manifest_case(folder, keys):
    return read_cases(write(folder / "case.yaml", f"cases: [{{name: one, {keys}}}]"))[0]


def test_a_compiler_is_handed_the_files_own_types_and_sizes(tmp_path):
    graph = cases_of(tmp_path, FLATTEN)["f"].outline()
    assert graph.types["x"].shape == (2, 2, 3)
    assert signature(graph) == ["?x2x3xi8", "?x6xi8"]
    assert re.findall(r"dense<(.*?)>", writable(graph).to_mlir()) == ["[-1, 6]"]


@pytest.mark.parametrize(
    ("arguments", "body", "result", "sizes"),
    [
        (
            "%x: tensor<?xi8>",
            shape("at", 37) + shape("size", 4) + "%y = tosa.slice %x, %at, %size"
            " : (tensor<?xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<4xi8>",
            "tensor<4xi8>",
            [(41,)],
        ),
        (
            "%x: tensor<?x1xf32>, %w: tensor<700x?xf32>",
            "%y = tosa.sub %x, %w : (tensor<?x1xf32>, tensor<700x?xf32>) -> tensor<?x?xf32>",
            "tensor<?x?xf32>",
            [(700, 1), (700, 3)],
        ),
        (
            f"%x: {IMAGE}",
            strided_pool("x", "a", IMAGE, IMAGE)
            + strided_pool("a", "b", IMAGE, IMAGE)
            + strided_pool("b", "y", IMAGE, IMAGE),
            IMAGE,
            [(2, 15, 15, 2)],
        ),
        (
            f"%x: {IMAGE}",
            strided_pool("x", "y", IMAGE, "tensor<1x5x9x2xf32>"),
            "tensor<1x5x9x2xf32>",
            [(1, 11, 19, 2)],
        ),
        (
            "%x: tensor<*xi8>",
            "%y = tosa.reverse %x {axis = 2 : i32} : (tensor<*xi8>) -> tensor<*xi8>",
            "tensor<*xi8>",
            [(2, 3, 4)],
        ),
        (
            f"%x: {IMAGE}, %w: tensor<9x9x9x2xf32>",
            "%y = tosa.concat %x, %w {axis = 0 : i32}"
            f" : ({IMAGE}, tensor<9x9x9x2xf32>) -> {IMAGE}",
            IMAGE,
            [(2, 9, 9, 2), (9, 9, 9, 2)],
        ),
    ],
    ids=["room", "partner", "strides", "stated_result", "unknown_rank", "small_batch"],
)
def test_generated_sizes_suit_the_graph(tmp_path, arguments, body, result, sizes):
    case = cases_of(tmp_path, function(arguments, body, result))["f"]
    assert [values.shape for values in case.trial(0).inputs.values()] == sizes
    assert outcome(case).status == "pass"


def test_a_graph_that_no_sizes_suit_asks_for_an_input(tmp_path):
    text = FLATTEN.replace("[-1, 6]", "[5, 7]").replace("?x6x", "5x7x")
    found = outcome(cases_of(tmp_path, text)["f"])
    assert found.status == "unsupported"
    assert re.search(r"file0.mlir:\d: tosa.reshape: .* give --input=x=FILE.npy", found.message)


@pytest.mark.parametrize(
    ("keys", "types"),
    [
        ("op: add, generate: {shapes: [[2, 3], [1, 3]], dynamic: [[0, 1]]", "?x? 1x3 ?x3"),
        ("op: matmul, generate: {shapes: [[2, 2, 2], [2, 2, 4]], dynamic: [[0, 2], [0, 1]]",
         "?x2x? ?x?x4 ?x2x4"),
        ("op: reduce_sum, attrs: {axis: 0}, generate: {shapes: [[3, 3]], dynamic: [[0, 1]]",
         "?x? 1x?"),
        ("op: max_pool2d, attrs: {kernel: [3, 3], stride: [3, 3], pad: [0, 0, 0, 0]},"
         " generate: {shapes: [[2, 6, 6, 2]], dynamic: [[1]]", "2x?x6x2 2x?x2x2"),
        ("op: reshape, generate: {shapes: [[4, 6], [3, 8]], dynamic: [[0], [1]]", "?x6 3x?"),
    ],
)  # fmt: skip
def test_a_manifest_marks_inputs_and_the_results_follow(tmp_path, keys, types):
    trial = manifest_case(tmp_path, keys + ", dtype: f32}").trial(0)
    assert signature(trial.graph) == [f"{sizes}xf32" for sizes in types.split()]
    [again] = read_cases(write(tmp_path / "again.yaml", write_manifest(trial, "one")))
    assert signature(again.outline()) == signature(trial.graph)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("op: abs, generate: {shapes: [[2]], dynamic: [[1]]", "axis 1 is outside rank 1"),
        ("op: abs, generate: {shapes: [[2]], dynamic: [[0]], constant: all", "a constant has no"),
        ("op: tile, generate: {shapes: [[2], [2]], dynamic: [[], [0]]", "tile cannot infer"),
    ],
)
def test_a_mark_that_means_nothing_is_refused(tmp_path, keys, message):
    with pytest.raises(BadInput, match=f"case.yaml:1: {message}"):
        manifest_case(tmp_path, keys + ", dtype: f32}")


def test_only_a_target_that_takes_dynamic_shapes_runs_a_manifests_but_any_runs_a_file(tmp_path):
    (tmp_path / "suite").mkdir()
    write(tmp_path / "suite/model.mlir", FLATTEN)
    manifest_case(
        tmp_path / "suite", "op: abs, generate: {dtype: f32, shapes: [[2]], dynamic: [[0]]}"
    )
    build = """
        targets:
          fixed: &fixed {suite: suite, backend: reference, include: ["*"]}
          open: {<<: *fixed, dynamic_shapes: true}
        """
    write(tmp_path / "BUILD.yaml", build)
    passed = {(r["target"], r["test"]) for r in run(cwd=tmp_path).results if r["status"] == "pass"}
    assert passed == {("fixed", "model"), ("open", "model"), ("open", "case")}


@pytest.mark.parametrize("options", [{}, {"executor": "spirv"}], ids=["cpu", "spirv"])
def test_iree_runs_a_dynamic_graph(tmp_path, options):
    body = (
        "%t = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<?x?xi32>) -> tensor<?x?xi32>\n"
        "%y = tosa.bitwise_not %t : (tensor<?x?xi32>) -> tensor<?x?xi32>"
    )
    case = cases_of(tmp_path, function("%x: tensor<?x?xi32>", body, "tensor<?x?xi32>"))["f"]
    assert outcome(case, load_backend("iree", **options)).status == "pass"


def test_a_tensor_that_is_renamed_for_its_file_stays_dynamic(tmp_path):
    text = FLATTEN.replace("i8>)", 'i8> {ml_program.identifier = "serving/x:0"})', 1)
    trial = read_cases(write(tmp_path / "m.mlir", text))[0].trial(0)
    files = RunFiles(trial.graph).contents(trial.inputs, "mlir")
    assert "@main(%tensor0: tensor<?x2x3xi8>" in files["graph.mlir"].decode()
