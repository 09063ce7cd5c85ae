"""Files for upstream's `mlir-runner`, run by the commands that they open with."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.command import ROOT, SUITE, harness, write
from tests.mlir.running import outcome
from tosa_harness.cases.files import read_cases
from tosa_harness.formats.writable import writable

needs_mlir = pytest.mark.skipif(
    not Path("/usr/lib/llvm-22/bin/mlir-runner").exists(), reason="mlir-22-tools is not installed"
)
CASES = """
    cases:
      - name: open_rows
        op: bitwise_not
        inputs: {input1: {dtype: i8, values: [[65, -1], [127, 0]], dynamic: [0]}}
      - name: halves
        op: reciprocal
        inputs: {input1: {dtype: f16, values: [2, .nan, -4]}}
      - name: a_few_steps_off
        op: add
        inputs: {input1: {dtype: f32, values: [1, 1]}, input2: {dtype: f32, values: [1, 2]}}
        expect: {output: {dtype: f32, values: [2, 3.000001]}}
    """


def printed(path):
    """Run a file's commands, and list the numbers of each tensor that it prints."""
    commands = "\n".join(re.findall(r"^//   (.*)", path.read_text(), re.MULTILINE))
    done = subprocess.run(["bash", "-c", commands], cwd=path.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    tensors = (part.partition("data =")[2] for part in done.stdout.split("Unranked")[1:])
    return [" ".join(re.findall(r"nan|-?[\d.]+", text)) for text in tensors]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runner")
    manifest = write(folder / "some.yaml", CASES)
    assert harness("export", manifest, "--format=runner", "-o", folder, cwd=folder).code == 0
    return folder / "some"


@needs_mlir
@pytest.mark.parametrize(
    ("name", "comment", "tensors"),
    [
        ("open_rows", "// [[-66, 0],", ["-66 0 -128 -1"]),
        ("halves", "// [0.5, nan, -0.25]", ["0.5 nan -0.25", "1 1 1"]),
        ("a_few_steps_off", "// [2.0, 3.000001]", ["2 3", "1 0"]),
    ],
)
def test_the_commands_print_the_results_and_mark_wrong_floats(exported, name, comment, tensors):
    assert comment in (exported / f"{name}.mlir").read_text()
    assert printed(exported / f"{name}.mlir") == tensors


def test_main_reads_back_with_its_data_and_dynamic_axes(exported):
    mains = {path.stem: read_cases(path)[-1] for path in exported.iterdir()}
    assert {outcome(case).status for case in mains.values()} == {"pass"}
    trial = mains["open_rows"].trial(0)
    [(name, values)] = trial.inputs.items()
    assert (values.tolist(), trial.graph.dynamic_axes(name)) == ([[65, -1], [127, 0]], (0,))


@needs_mlir
def test_reduce_writes_one_too(tmp_path):
    faulty = ["--backend=tests.harness.faulty:OffBy", "--option=op=bitwise_not", "--jobs=0"]
    manifest = write(tmp_path / "some.yaml", CASES)
    harness("reduce", f"{manifest}::open_rows", *faulty, f"--output={tmp_path}", cwd=ROOT)
    [value] = read_cases(tmp_path / "some_reduced.yaml")[0].trial(0).inputs.values()
    assert printed(tmp_path / "some_reduced.runner.mlir") == [str(~value.item())]


def test_llvm_21_gets_strings_for_enums_and_they_read_back(tmp_path):
    graph = writable(read_cases(SUITE / "resize.yaml")[0].outline())
    assert "mode = #tosa.resize_mode<BILINEAR>" in graph.to_mlir()
    text = graph.to_mlir(llvm=21)
    assert 'mode = "BILINEAR"' in text
    [case] = read_cases(write(tmp_path / "old.mlir", text))
    assert case.outline().nodes[0].attrs == graph.nodes[0].attrs
