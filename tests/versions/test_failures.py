"""A wrong backend on the draft's operators: that it fails, and what the failure says."""

import numpy as np
import pytest

from tests.command import SUITE, run, write
from tests.harness.faulty import Wrapped
from tosa_harness.cases.files import read_cases
from tosa_harness.judge.judge import Judge

PRODUCT = """
  - name: {name}
    op: {op}
    generate: {{shapes: {shapes}}}
    matrix: {{dtype: [{dtype}]}}
"""
POOL = """
  - name: pool
    op: avg_pool2d_adaptive
    matrix: {dtype: [f32-f32]}
    generate:
      shapes: [[1, 4, 4, 3]]
      stated: {kernel: [2, 2], stride: [2, 2], pad: [0, 0, 0, 0]}
"""


class LastIsWrong(Wrapped):
    def compute(self, graph, node, operands):
        [result] = super().compute(graph, node, operands)
        result.flat[-1] += 1000
        return [result]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    products = [
        ("shared", "matmul", [[2, 1, 2, 3], [4, 3, 5]], "i8-i32"),
        ("transposed", "matmul_t", [[2, 2, 3], [1, 5, 3]], "i8-i8-i32"),
    ]
    cases = [PRODUCT.format(name=n, op=op, shapes=s, dtype=d) for n, op, s, d in products]
    path = tmp_path_factory.mktemp("draft") / "t.yaml"
    write(path, "".join(["spec: 1.1\ncases:", *cases, POOL]))
    done = run(path, f"--backend={__name__}:LastIsWrong", "--jobs=0")
    assert {result["status"] for result in done.results} == {"mismatch"}
    return {result["case"].partition("[")[0]: result for result in done.results}


@pytest.mark.parametrize(
    ("case", "parts"),
    [
        ("shared", ["A[1, 0, 1, 0:3]", "B[3, 0:3, 4]"]),
        ("transposed", ["A[1, 1, 0:3]", "B[0, 4, 0:3]"]),
        ("pool", ["input[0, 2:4, 2:4, 2]"]),
    ],
)
def test_a_failure_shows_what_the_wrong_element_reads(results, case, parts):
    for part in parts:
        assert f"reads {part}" in results[case]["message"]


class DropsLastTerm(Wrapped):
    def compute(self, graph, node, operands):
        operands = [one.copy() for one in operands]
        operands[2][..., -1] = 0
        return super().compute(graph, node, operands)


def test_a_product_of_blocks_that_drops_a_term_is_explained():
    test = SUITE.with_name("tosa_draft") / "matmul_t_block_scaled.yaml"
    case = "extreme_scales_cancel"
    done = run(f"{test}::{case}", f"--backend={__name__}:DropsLastTerm", "--jobs=0")
    assert [result["cause"] for result in done.results] == ["matmul_t_block_scaled/drops-terms"]


def test_zeros_fail_even_where_the_bound_of_a_dot_product_allows_them():
    cases = read_cases(SUITE.with_name("tosa_draft") / "mixed_convolutions.yaml")
    loose = [case for case in cases if case.name.count("fp8") == 2 and "f16-f32]" in case.name]
    assert len(loose) == 24
    for case in loose:
        judge = Judge(trial := case.trial(0))
        judge.prepare()
        result = trial.graph.types["output"]
        zeros = {"output": np.zeros(result.shape, result.dtype.numpy)}
        assert judge.verdict(zeros, zeros).difference, case.name
