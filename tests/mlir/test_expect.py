"""`run --expect`: a model's outputs, held to those of the framework that it came from."""

import numpy as np
import pytest

from tests.command import SUITE, harness, run, write
from tests.harness.faulty import OffBy
from tests.mlir.running import outcome
from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases

X = np.random.default_rng(0).normal(0, 2, 500).astype(np.float32)
MEAN, SCALE = np.float32(0.7), np.float32(1 / 3)
NORMALISE = f"""
    !t = tensor<?xf32>
    func.func @main(%x: !t) -> !t {{
      %mean = arith.constant dense<{MEAN:.9f}> : tensor<1xf32>
      %scale = arith.constant dense<{SCALE:.9f}> : tensor<1xf32>
      %shift = arith.constant dense<0> : tensor<1xi8>
      %d = tosa.sub %x, %mean : (!t, tensor<1xf32>) -> !t
      %y = tosa.mul %d, %scale, %shift : (!t, tensor<1xf32>, tensor<1xi8>) -> !t
      return %y : !t
    }}"""
RIGHT = (X - MEAN) * SCALE


def saved(folder, expected):
    np.save(folder / "x.npy", X)
    np.save(folder / "y.npy", expected)
    return write(folder / "model.mlir", NORMALISE)


def case_for(folder, expected, inputs=("x",)):
    given = dict.fromkeys(inputs, folder / "x.npy")
    return read_cases(saved(folder, expected), given, expected={"output": folder / "y.npy"})[0]


@pytest.mark.parametrize(
    ("expected", "status"),
    [
        ((X - MEAN) / np.float32(3), "pass"),
        (X * SCALE - MEAN * SCALE, "pass"),
        ((X.astype(np.float64) - 0.7) / 3, "pass"),
        (RIGHT * np.float32(1.00001), "mismatch"),
        (np.where(np.arange(X.size) == 7, np.inf, RIGHT), "mismatch"),
        (np.where(np.arange(X.size) == 7, np.nan, RIGHT), "mismatch"),
    ],
    ids=["divides", "distributes", "fp64", "other_scale", "infinity", "nan"],
)
def test_only_rounding_may_part_a_model_from_its_framework(tmp_path, expected, status):
    assert not np.array_equal(expected, RIGHT)
    found = outcome(case_for(tmp_path, expected))
    assert (found.status, found.against) == (status, "expect")
    assert ("look at the front end" in found.message) == (status == "mismatch")


def test_a_graph_that_magnifies_rounding_gets_no_room_for_a_gross_error(tmp_path):
    """With x near 1e8, `(x + 1) - x` is 0 in f32, and rounding could explain anything up to 16."""
    model = """
        !t = tensor<2xf32>
        func.func @main(%x: !t) -> !t {
          %one = arith.constant dense<1.0> : !t
          %sum = tosa.add %x, %one : (!t, !t) -> !t
          %y = tosa.sub %sum, %x : (!t, !t) -> !t
          return %y : !t
        }"""
    np.save(tmp_path / "x.npy", np.float32([1e8, 3]))
    np.save(tmp_path / "y.npy", np.float32([1, 1]))
    files = {"x": tmp_path / "x.npy"}
    expected = {"output": tmp_path / "y.npy"}
    [case] = read_cases(write(tmp_path / "model.mlir", model), files, expected=expected)
    found = outcome(case)
    assert found.status == "mismatch" and "1 of 2 elements differ" in found.message


def test_a_wrong_backend_is_blamed_even_if_the_framework_agrees_with_it(tmp_path):
    backend = OffBy(op="mul")
    trial = case_for(tmp_path, RIGHT).trial(0)
    found = outcome(case_for(tmp_path, backend.run(trial.graph, trial.inputs)["output"]), backend)
    assert (found.status, found.culprit) == ("mismatch", "mul")
    assert "front end" not in found.message


def test_the_command_fails_and_says_how_to_rerun(tmp_path):
    options = ["--input=x=x.npy", "--expect=output=y.npy", "--backend=reference", "--jobs=0"]
    done = run(saved(tmp_path, -RIGHT), *options, cwd=tmp_path)
    assert (done.code, done.statuses) == (1, ["mismatch"])
    assert "--expect=output=y.npy" in done.results[0]["rerun"]


def test_values_that_cannot_be_held_are_an_error(tmp_path):
    with pytest.raises(BadInput, match=r"add --input=x=FILE\.npy"):
        case_for(tmp_path, RIGHT, inputs=()).trial(0)
    with pytest.raises(BadInput, match=r"it has shape \[499\], and output is f32\[500\]"):
        case_for(tmp_path, RIGHT[1:]).trial(0)
    with pytest.raises(BadInput, match=r"outptu.*output"):
        read_cases(tmp_path / "model.mlir", expected={"outptu": tmp_path / "y.npy"})
    done = harness("run", SUITE / "clz.yaml", "--expect=output=y.npy", cwd=tmp_path)
    assert done.code == 4
    assert "no selected model file has that output" in done.output


@pytest.mark.parametrize("again", ["--input=x=y.npy", "--expect=output=x.npy"])
def test_two_files_for_one_tensor_are_an_error(tmp_path, again):
    options = ["--input=x=x.npy", "--expect=output=y.npy", again, "--backend=reference"]
    done = harness("run", saved(tmp_path, RIGHT), *options, cwd=tmp_path)
    assert done.code == 4
    assert "gives two files" in done.output


@pytest.mark.parametrize("option", ["--input=z=x.npy", "--expect=z=y.npy"])
def test_an_unknown_name_is_a_faulty_argument(tmp_path, option):
    done = harness("run", saved(tmp_path, RIGHT), option, "--backend=reference", cwd=tmp_path)
    assert (done.code, "'z'" in done.output) == (4, True), done.output
