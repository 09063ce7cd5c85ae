"""A zero must have its sign wherever the rules of a graph's operators fix it, and nowhere else."""

import json

import pytest

from scripts.soundness.judging import judge_of, read_model
from tests.command import write
from tests.graphs import legal
from tests.graphs.test_domain_edges import node
from tests.graphs.wrong import Overwrites

X = {"dtype": "f32", "values": [0.0, -0.0, 1e-40, 0.3]}
ZERO = {"dtype": "f32", "values": [0.0]}
NEGATE = node("negate", "y", input1="t", input1_zp=ZERO, output_zp=ZERO)
ABS, TANH = node("abs", "t", input1="x"), node("tanh", "t", input="x")
SUM = node("add", "t", input1="x", input2="x")
CHOICE = [
    node("exp", "e", input1="x"),
    node("greater", "c", input1="e", input2={"dtype": "f32", "values": [1.2]}),
    node("select", "y", input1="c", input2="e", input3="x"),
]


def judged(folder, graph):
    cases = [{"name": "a", "inputs": {"x": X}, "graph": graph}]
    text = json.dumps({"cases": cases}).replace("1e-40", "1.0e-40")
    return judge_of(read_model(write(folder / "t.yaml", text)))


@pytest.mark.parametrize("fused", [True, False])
@pytest.mark.parametrize(
    ("graph", "at", "right"),
    [
        ([ABS, NEGATE], 1, -0.0),
        ([ABS, NEGATE], 2, -0.0),
        ([TANH, NEGATE], 0, -0.0),
        ([TANH, NEGATE], 1, 0.0),
        ([TANH, node("cast", "y", "f16", input="t")], 1, -0.0),
        ([TANH, node("ceil", "y", input1="t")], 1, -0.0),
        ([SUM, node("abs", "y", input1="t")], 1, 0.0),
        (CHOICE, 1, -0.0),
    ],
    ids=["exact", "flushed", "tanh", "tanh_of_minus", "cast", "ceil", "abs_of_a_sum", "select"],
)
def test_a_zero_of_the_wrong_sign_fails(tmp_path, graph, at, right, fused):
    judge = judged(tmp_path, graph)
    assert judge(Overwrites(at=at, value=-right, fused=fused)).status == "mismatch"
    assert judge(Overwrites(at=at, value=right, fused=True)).status == "pass"
    for backend in (legal.Flushing, legal.Wide64, legal.NoisyDown):
        assert judge(backend()).status == "pass"


@pytest.mark.parametrize(
    "graph",
    [
        [SUM, NEGATE],
        [node("maximum", "t", input1="x", input2="x"), NEGATE],
        [
            node("concat", "c", input1=["x", "x"]) | {"attrs": {"axis": 0}},
            node("reduce_max", "m", input="c") | {"attrs": {"axis": 0}},
            node("mul", "y", input1="x", input2="m", shift={"dtype": "i8", "values": [0]}),
        ],
        [SUM, node("tanh", "y", input="t")],
        [SUM, node("cast", "y", "f16", input="t")],
    ],
    ids=["sum", "maximum", "product", "tanh_of_a_sum", "cast_of_a_sum"],
)
def test_a_sign_that_an_earlier_rule_leaves_open_stays_open(tmp_path, graph):
    judge = judged(tmp_path, graph)
    for value in (0.0, -0.0):
        assert judge(Overwrites(at=1, value=value, fused=True)).status == "pass"
