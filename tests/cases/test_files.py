"""Which files of a folder are tests, and files that are too large to read."""

import json
import re
import resource
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.command import run, write
from tests.mlir.graphs import structure
from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases
from tosa_harness.formats.flatbuffer import write_graph
from tosa_harness.tosa.errors import Unsupported

FUNCTION = """
func.func @{name}(%x: tensor<2xf32>) -> tensor<2xf32> {{
  %y = tosa.{op} %x : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}}
"""
MAIN, OTHER = FUNCTION.format(name="main", op="abs"), FUNCTION.format(name="other", op="floor")


def test_a_manifests_model_leaves_the_files_other_functions_in_the_suite(tmp_path):
    for manifest, model, text in [
        ("of_one", "one", MAIN),
        ("of_two", "two", MAIN + OTHER),
        ("same_stem", "same_stem", MAIN + OTHER),
    ]:
        write(tmp_path / f"suite/{model}.mlir", text)
        write(tmp_path / f"suite/{manifest}.yaml", f"model: {model}.mlir\ncases: [{{name: a}}]")
    write(tmp_path / "BUILD.yaml", "targets: {t: {suite: suite, backend: reference, include: '*'}}")
    done = run("--jobs=0", cwd=tmp_path)
    assert done.code == 0
    assert {f"{result['test']}::{result['case']}" for result in done.results} == {
        *("of_one::a", "of_two::a", "two::main", "two::other"),
        *("same_stem::a", "same_stem.mlir::main", "same_stem.mlir::other"),
    }


def test_a_model_has_the_same_trial_as_a_file_and_through_a_manifest(tmp_path):
    paths = [write(tmp_path / "m.mlir", MAIN)]
    paths.append(write(tmp_path / "t.yaml", "model: m.mlir\ncases: [{name: main}]"))
    direct, through_manifest = (read_cases(path)[0].trial(3) for path in paths)
    assert structure(direct.graph) == structure(through_manifest.graph)
    assert direct.inputs["x"].tobytes() == through_manifest.inputs["x"].tobytes()
    assert replace(direct, graph=None, inputs={}) == replace(
        through_manifest, graph=None, inputs={}
    )


@pytest.mark.parametrize(
    "keys", ["results: [y]", "inputs: {x: {dtype: f32, values: [1, 2], const: true}}"]
)
def test_a_key_that_a_model_would_ignore_is_refused(tmp_path, keys):
    write(tmp_path / "m.mlir", MAIN)
    with pytest.raises(BadInput, match=r"t.yaml:2: .*model"):
        read_cases(write(tmp_path / "t.yaml", f"model: m.mlir\ncases: [{{name: a, {keys}}}]"))


def flatbuffer_of_shape(folder, shape):
    graph = read_cases(write(folder / "m.mlir", MAIN))[0].outline()
    types = {name: replace(one, shape=shape) for name, one in graph.types.items()}
    (path := folder / "m.tosa").write_bytes(write_graph(replace(graph, types=types)))
    return path


def test_a_flatbuffers_dynamic_or_huge_tensor_is_named(tmp_path):
    path = flatbuffer_of_shape(tmp_path, (-1, 3))
    with pytest.raises(Unsupported, match=r"m.tosa: 'x' is f32\[-1,3\].*dynamic"):
        read_cases(path)[0].trial(0)
    with pytest.raises(BadInput, match="dynamic"):
        read_cases(path, {"x": tmp_path / "x.npy"})
    with pytest.raises(BadInput, match=r"m.tosa: 'x': shape .* is over the limit"):
        read_cases(flatbuffer_of_shape(tmp_path, (100_000, 100_000, 1)))


def limit_resources():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def matrices(count):
    keys = "matrix: {i: '{{ range(99999) }}'}, inputs: {input1: {dtype: i32, values: [1]}}"
    return "op: abs\ncases:\n" + "".join(f"  - {{name: c{n}, {keys}}}\n" for n in range(count))


@pytest.fixture(scope="module")
def too_large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    write(folder / "two.yaml", matrices(2))
    write(folder / "twenty.yaml", matrices(20))
    write(folder / "model.yaml", "model: named/m.tosa\ncases: [{name: a}]")
    write(folder / "macros.yaml", "macros: m.j2\ncases: [{name: a}]")
    write(folder / "arm/desc.json", json.dumps({"tosa_file": "test.tosa"}))
    (folder / "named").mkdir()
    for name in ("a.tosa", "b.mlir", "c.mlirbc", "d.yaml", "m.j2", "named/m.tosa", "arm/test.tosa"):
        with (folder / name).open("wb") as file:
            file.truncate(3 << 30)  # sparse, so it takes no space
    return folder


def output_within_a_gigabyte(folder, *words):
    command = [sys.executable, "-m", "tosa_harness", *words]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, preexec_fn=limit_resources
    )
    output = done.stdout + done.stderr
    assert done.returncode > 0 and "MemoryError" not in output, output
    return output


def test_too_many_cases_and_too_large_files_are_refused(too_large):
    output = output_within_a_gigabyte(too_large, "check", ".")
    for complaint in [
        r"two.yaml:4: .* limit of 100,000 cases",
        r"twenty.yaml:13: .* limit of 1,000,000 combinations",
        r"model.yaml:\d: named/m.tosa: .* limit of 2 GiB",
        r"m.j2:1: .* limit of 100,000 characters",
        r"d.yaml: .* limit of 8 MiB",
        *(rf"{name}: .* limit of 2 GiB" for name in ("a.tosa", "b.mlir", "c.mlirbc")),
    ]:
        assert re.search(f"(?m)^{complaint}", output), output


def test_too_large_a_graph_in_one_of_arms_folders_is_refused(too_large):
    output = output_within_a_gigabyte(too_large, "run", "arm", "--backend=reference", "--jobs=0")
    assert "test.tosa: the file is over the limit of 2 GiB" in output
