"""Elements that fp64 cannot hold, or that interval arithmetic cannot bound, are still checked."""

import json
from dataclasses import replace

import numpy as np
import pytest

from scripts.soundness.judging import judge_of, read_model
from tests.command import write
from tests.graphs import legal
from tests.graphs.test_domain_edges import SQUARE, node
from tests.graphs.wrong import Overwrites
from tosa_harness.case import Expected
from tosa_harness.judge.describe import worst_error
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.bounds import Tolerance

HUGE = 2**62


@pytest.fixture
def trial_of(tmp_path):
    def read(*graph, **inputs):
        tensors = {name: {"dtype": one[0], "values": one[1]} for name, one in inputs.items()}
        cases = [{"name": "a", "inputs": tensors, "graph": graph}]
        return read_model(write(tmp_path / "t.yaml", json.dumps({"spec": "1.1", "cases": cases})))

    return read


def difference(trial, values, tolerance=None):
    outputs = {"y": np.int64(values)}
    return Judge(trial).verdict(outputs, outputs, lambda *_: tolerance).difference


@pytest.mark.parametrize(("tolerance", "most"), [(Tolerance(ulp=9), 0), (Tolerance(abs=1), 1)])
def test_a_tolerance_heeds_the_low_bits_of_an_i64(trial_of, tolerance, most):
    plain = trial_of(node("abs", "y", input1="x"), x=("i64", [HUGE + 5]))
    stated = replace(plain, expect={"y": Expected(np.int64([HUGE + 5]), tolerance)})
    for off in range(-2, 3):
        for found in (
            difference(plain, [HUGE + 5 + off], tolerance),
            difference(stated, [HUGE + 5 + off]),
        ):
            assert bool(found) == (abs(off) > most)
            assert not found or worst_error(found) == f"worst error {abs(off)}"
    assert difference(plain, [-HUGE - 5], tolerance)


def test_a_frameworks_i64_is_compared_in_full(trial_of):
    plain = trial_of(node("abs", "y", input1="x"), x=("i64", [HUGE]))
    trial = replace(plain, expect={"y": Expected(np.int64([HUGE + 1]), from_framework=True)})
    assert difference(trial, [HUGE])


def test_a_tolerance_lets_no_other_byte_stand_for_true(trial_of):
    trial = trial_of(node("logical_not", "y", input1="x"), x=("bool", [False]))
    outputs = {"y": np.uint8([255]).view(np.bool_)}
    assert Judge(trial).verdict(outputs, outputs, lambda *_: Tolerance(abs=1)).difference


def close_call(trial_of, *more, **inputs):
    """The first square is 1 + 2^-22 once it is rounded, and a little more in a wider type."""
    limit = {"dtype": "f32", "values": [1 + 2.0**-22]}
    return trial_of(
        SQUARE,
        node("greater", "c", input1="s", input2=limit),
        *more,
        x=("f32", [1 + 2.0**-23, 2, 3]),
        b=("i64", [5, 0, 0]),
        **inputs,
    )


def test_an_uncertain_choice_of_i64_leaves_the_other_elements_exact(trial_of):
    select = node("select", "y", input1="c", input2="a", input3="b")
    judge = Judge(close_call(trial_of, select, a=("i64", [4, 2**63 - 1, HUGE + 1])))
    for values, is_right in [
        ([4, 2**63 - 1, HUGE + 1], True),
        ([5, 2**63 - 1, HUGE + 1], True),
        ([5, 2**63 - 2, HUGE + 1], False),
        ([5, 2**63 - 1, HUGE], False),
    ]:
        assert (judge.end_to_end({"y": np.int64(values)}).difference is None) == is_right


def test_an_i64_without_a_worst_case_may_have_any_value_that_rounding_explains(trial_of):
    trial = close_call(
        trial_of,
        node("cast", "i", "i64", input="c"),
        node("bitwise_xor", "y", input1="i", input2="b"),
    )
    assert Judge(trial).end_to_end(legal.Wide64().run(trial.graph, trial.inputs)).difference is None


def test_a_subnormal_leaves_the_rest_of_an_exact_graph_checked(trial_of):
    # The subnormal may be flushed, so the first row's count is uncertain.
    trial = trial_of(
        node("greater", "c", input1="x", input2={"dtype": "f32", "values": [[0]]}),
        node("cast", "i", "i32", input="c"),
        node("reduce_sum", "y", input="i") | {"attrs": {"axis": 1}},
        x=("f32", [[1e-40, 1, 2], [1, -1, 3], [4, 5, 6]]),
    )
    judge = judge_of(trial)
    assert judge(Overwrites(at=1, value=77, fused=True)).status == "mismatch"
    assert judge(Overwrites(at=0, value=2, fused=True)).status == "pass"
    assert judge(legal.Flushing()).status == "pass"


def test_stated_values_are_checked_though_no_margin_is_wanted(trial_of):
    plain = trial_of(SQUARE, node("abs", "y", input1="s"), x=("f32", [3]))
    trial = replace(plain, expect={"y": Expected(np.float32([8]))}, measures_margin=False)
    assert judge_of(trial)(legal.Nearest()).status == "mismatch"
