"""A sketch's `formulas`, as a user writes them."""

import json

import numpy as np
import pytest

from tests.command import write
from tosa_harness import load_backend
from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge

INPUTS = {"x": {"values": [[1, -2, 3], [4, 5, -6]]}, "y": {"values": [[2, 2, 2], [4, 1, 1]]}}
X, Y = (np.array(one["values"]) for one in INPUTS.values())
SKIPPING = {"skip_invalid": True}


@pytest.fixture
def sketch(tmp_path):
    def read(formulas, **keys):
        keys = {"dtype": "i32", "shape": [2, 3], "inputs": INPUTS, "formulas": formulas, **keys}
        # With the anchor, a formula need not read all the inputs.
        text = f"cases:\n- name: c\n  sketch: &shared {json.dumps(keys)}"
        [case] = read_cases(write(tmp_path / "t.yaml", text))
        return case

    return read


def outputs_of(case):
    trial = case.trial(0)
    outputs = load_backend("reference").run(trial.graph, trial.inputs)
    return {name: one.tolist() for name, one in outputs.items()}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("10 - x * y + -1", 9 - X * Y),
        ("x // y", np.trunc(X / Y)),
        ("(x << 2 >> 1) & ~y | 64 ^ y", (X << 2 >> 1) & ~Y | 64 ^ Y),
        ("(x < y) | ~(x <= 3) & (x != y)", (X < Y) | (X > 3) & (X != Y)),
        ("select(x >= y, 7, 0)", np.where(X >= Y, 7, 0)),
        ("cast(x, f32) / cast(y, f32)", X / Y),
        ("transpose(x[-1:, 1:], [1, 0])", X[-1:, 1:].T),
        ("reduce_sum(pad(x, [0, 0, 1, 0], 9), 1)", 9 + X.sum(1, keepdims=True)),
        ("concat(x, [[7], [8]], y, axis=1)", np.hstack([X, [[7], [8]], Y])),
        ("c = const(1, 3, values=1, last=2); twice(x * c) + c", [1, 1, 2] * (2 * X + 1)),
    ],
)
def test_a_formula_computes_what_it_says(sketch, formula, expected):
    [actual] = outputs_of(sketch(formula, functions={"twice(v)": "v + v"})).values()
    assert actual == expected.tolist()


def test_each_choice_among_alternatives_is_a_strand(sketch):
    case = sketch("# two operators\nf = {add, sub}; f(f(x, {1, {2, y} }), 10)\n-x, +y")
    expected = [X + 11, X + 12, X + Y + 10, X - 11, X - 12, X - Y - 10, -X, Y]
    assert list(outputs_of(case).values()) == [one.tolist() for one in expected]
    assert next(iter(outputs_of(case))) == "line2_0_t1"


def test_an_expression_that_is_written_twice_is_one_node_and_an_unused_one_is_none(sketch):
    nodes = sketch("unused = -y; abs(x) * abs(x)").outline().nodes
    assert [node.op for node in nodes] == ["abs", "mul"]


@pytest.mark.parametrize(
    ("vary", "formula", "expected"),
    [
        ("constants", "x * 2", [X * 3, X * -2, X * [2, 2, 3]]),
        ("broadcasts", "x + const(1, 3, values=1, last=2)", [X + np.c_[1:3], X + 1 + (X == -6)]),
        ("orders", "(x + y) - 1", [Y + X - 1, 1 - (X + Y)]),
        ("attributes", "reverse(x, 0)", [X[:, ::-1]]),
        ("attributes", "arithmetic_right_shift(x, 1, round=false)", [(X + 1) >> 1]),
        ("readers", "abs(x - y)", [abs(X - Y), X - Y]),
        ("outputs", "-abs(x - y)", [-abs(X - Y), X - Y, -abs(X - Y), abs(X - Y)]),
    ],
)
def test_near_misses_differ_in_one_respect(sketch, vary, formula, expected):
    _, *varied = outputs_of(sketch(formula, vary=vary)).values()
    assert varied == [one.tolist() for one in expected]


def test_a_shared_operand_becomes_another_input(sketch):
    readers = [node.inputs for node in sketch("x - x", vary="sharing").outline().nodes]
    assert [len(set(one)) for one in readers] == [1, 2]


def test_copies_and_siblings_surround_the_formula(sketch):
    copied, shared = (
        sketch("x - const()", vary=kind).strands[1:] for kind in ("copies", "siblings")
    )
    for at, strand in enumerate(copied):
        copy, sub = strand.graph.nodes
        assert (copy.op, copy.outputs[0]) == ("identity", sub.inputs[at])
    [(first, second)] = (strand.graph.nodes for strand in shared)
    assert [a == b for a, b in zip(first.inputs, second.inputs, strict=True)] == [False, True]
    assert len(copied) == 2


def test_other_types_and_shapes_are_those_that_fit(sketch):
    keys = {"dtype": ["bool", "i32", "i8", "f32"], "shape": [[2, 3], [4], [5, 5]], "inputs": {}}
    graph = sketch("abs(x[:, :2])", vary=["types", "shapes"], **keys).outline()
    assert [str(graph.types[one]) for one in graph.outputs] == ["i32[2,2]", "f32[2,2]", "i32[5,2]"]


def test_only_a_near_miss_may_lack_valid_data(sketch):
    assert len(outputs_of(sketch("x // -1", vary="constants"))) == 2  # two of them divide by zero
    outcome = Attempt(Judge(sketch("x + 1\nx // 0").trial(0)), load_backend("reference")).once()
    assert outcome.status == "unpredictable"


@pytest.mark.parametrize(
    ("formula", "keys", "message"),
    [
        ("x + 1\nexp(x)", {}, r"t.yaml:3: in `exp\(x\)`: no exp takes i32"),
        ("x + y\nexp(x)", SKIPPING, r"in `exp\(x\)`: no exp takes i32.* gives no strand"),
        ("x + {y, w}", SKIPPING, "unknown tensor 'w'"),
        ("x + {y, const(rnage=[0, 1])}", SKIPPING, "unknown key 'rnage'"),
        ("{x + y, reverse(x, axes=0)}", SKIPPING, "unknown argument of reverse: 'axes'"),
        ("sub(x, y, input2=z)", {}, "given its input2 both by position and by name"),
        ("reverse(x, 0, axis=1)", {}, "given its axis twice"),
        ("x +", {}, "cannot read the formula"),
        ("x + w", {}, "unknown tensor 'w'"),
        ("ads(x)", {}, "unknown operator .ads"),
        ("x % 2", {}, "no operator stands for"),
        ("x.__class__", {}, "a formula cannot have"),
        ("x[0]", {}, "spans such as 1:3"),
        ("x[:, :, 1:]", {}, "more spans"),
        ("t = x", {}, "ends with an expression"),
        ("3", {}, "ends with a tensor"),
        ("abs(x, 1)", {}, "at most 1 arguments"),
        ("while_loop(x)", {}, "write the sketch as `steps`"),
        ("f(x)", {"functions": {"f(v)": "f(v)"}}, "nested too deeply|over the limit"),
        ("f(x, y)", {"functions": {"f(v)": "v"}}, r"f takes \(v\)"),
        ("x", {"functions": {"f": "v"}}, "a function's head"),
        ("a = [x, x]; " + "a = [a, a]; " * 40 + "abs(a)", {}, "over the limit of 2,000 terms"),
        ("x + 0x" + "f" * 300, {}, "a number that no element type holds"),
        ("abs(x) + t0", {"inputs": {"t0": {}}}, "t0 is kept for a tensor that a formula makes"),
        ("x", {"steps": ["abs"]}, "exactly one of `steps` and `formulas`"),
        ("x", {"results": ["x"]}, "`results` does not go with `formulas`"),
        ("; ".join(["a = {1, 2}"] * 14) + "; x", {}, "over the limit of 10,000 strands"),
    ],
)
def test_a_mistake_is_named(sketch, formula, keys, message):
    with pytest.raises(BadInput, match=message):
        sketch(formula, **keys)


def test_a_line_may_be_skipped_in_some_cases_of_its_entry(tmp_path):
    keys = json.dumps({"formulas": "exp(x)\n~x", **SKIPPING})
    text = f"cases:\n- name: c\n  matrix: {{dtype: [f32, i8]}}\n  sketch: {keys}"
    cases = read_cases(write(tmp_path / "t.yaml", text))
    assert [case.outline().ops for case in cases] == [["exp"], ["bitwise_not"]]
