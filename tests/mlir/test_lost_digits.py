"""A lowering that loses digits must not pass by the wide allowance that its own rounding earns."""

from dataclasses import replace

import numpy as np
import pytest

from scripts.soundness.judging import judge_of
from tests.command import run, write
from tests.graphs import legal
from tosa_harness.case import Expected
from tosa_harness.cases.files import read_cases

X = np.random.default_rng(0).normal(1000, 3, (4, 16)).astype(np.float32)
VARIANCE = X.astype(np.float64).var(axis=1, keepdims=True).astype(np.float32)
MODEL = """
    !t = tensor<4x16xf32>
    !r = tensor<4x1xf32>
    func.func @main(%x: !t) -> !r {{
      %shift = arith.constant dense<0> : tensor<1xi8>
      %n = arith.constant dense<0.0625> : !r
      %sum = tosa.reduce_sum %x {{axis = 1 : i32}} : (!t) -> !r
      %mean = tosa.mul %sum, %n, %shift : (!r, !r, tensor<1xi8>) -> !r
      %d = tosa.sub %x, %mean : (!t, !r) -> !t
      %squares = tosa.mul {of}, {of}, %shift : (!t, !t, tensor<1xi8>) -> !t
      %total = tosa.reduce_sum %squares {{axis = 1 : i32}} : (!t) -> !r
      {end}
      return %y : !r
    }}"""
SOUND = MODEL.format(of="%d", end="%y = tosa.mul %total, %n, %shift : (!r, !r, tensor<1xi8>) -> !r")
CANCELLING = MODEL.format(
    of="%x",
    end="""%a = tosa.mul %total, %n, %shift : (!r, !r, tensor<1xi8>) -> !r
      %b = tosa.mul %mean, %mean, %shift : (!r, !r, tensor<1xi8>) -> !r
      %y = tosa.sub %a, %b : (!r, !r) -> !r""",
)
WITH_A_COMPARISON = CANCELLING.replace(
    "return %y",
    """%c = tosa.greater %mean, %n : (!r, !r) -> tensor<4x1xi1>
      %z = tosa.select %c, %y, %n : (tensor<4x1xi1>, !r, !r) -> !r
      return %z""",
)


def judged(folder, model, x, expected, from_framework=True):
    np.save(folder / "x.npy", x)
    [case] = read_cases(write(folder / "model.mlir", model), {"x": folder / "x.npy"})
    expect = {"output": Expected(expected, from_framework=from_framework)}
    return judge_of(replace(case.trial(0), expect=expect))


@pytest.mark.parametrize("from_framework", [True, False], ids=["--expect", "manifest"])
@pytest.mark.parametrize("model", [CANCELLING, WITH_A_COMPARISON], ids=["plain", "comparing"])
def test_a_variance_that_cancels_fails(tmp_path, model, from_framework):
    found = judged(tmp_path, model, X, VARIANCE, from_framework)(legal.Nearest())
    assert (found.status, found.culprit) == ("mismatch", "")
    assert "loses so many digits" in found.message


@pytest.mark.parametrize("from_framework", [True, False], ids=["--expect", "manifest"])
def test_a_sound_variance_passes_on_every_legal_backend(tmp_path, from_framework):
    judge = judged(tmp_path, SOUND, X, VARIANCE, from_framework)
    assert {judge(getattr(legal, name)()).status for name in legal.NAMES} == {"pass"}


def test_a_framework_may_fall_on_the_other_side_of_a_threshold(tmp_path):
    model = """
        !t = tensor<2xf32>
        func.func @main(%x: !t) -> !t {
          %e = tosa.exp %x : (!t) -> !t
          %y = tosa.floor %e : (!t) -> !t
          return %y : !t
        }"""
    x = np.float32([np.log(3), 2])
    for first in (2, 3):
        assert judged(tmp_path, model, x, np.float32([first, 7]))(legal.Nearest()).status == "pass"


def test_the_command_gives_the_error_of_a_pass_and_blames_no_op_for_a_failure(tmp_path):
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "y.npy", VARIANCE)
    files = [write(tmp_path / "a.mlir", SOUND), write(tmp_path / "b.mlir", CANCELLING)]
    options = ["--input=x=x.npy", "--expect=output=y.npy", "--backend=reference", "--jobs=0"]
    done = run(*files, *options, cwd=tmp_path)
    passed, failed = done.results
    assert done.statuses == ["pass", "mismatch"]
    assert "beside the expected values, the largest error is" in done.output
    assert "beside the oracle" in passed["message"] and "oracle" not in failed["message"]
    assert failed["message"].startswith("output: ") and "output output" not in done.output
    assert "(several ops)  1 MISMATCH" in done.output
