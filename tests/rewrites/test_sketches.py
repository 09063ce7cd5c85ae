"""The key `sketch`, as a user writes it."""

import numpy as np
import pytest

from tests.command import write
from tosa_harness import load_backend
from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge


@pytest.fixture
def sketch(tmp_path):
    def read(keys):
        [case] = read_cases(write(tmp_path / "t.yaml", f"cases:\n- name: c\n  sketch: {{{keys}}}"))
        return case

    return read


def outputs_of(case):
    trial = case.trial(0)
    return list(load_backend("reference").run(trial.graph, trial.inputs).values())


def test_steps_compute_what_they_say(sketch):
    case = sketch(
        "dtype: i32, shape: [3], inputs: {x: {values: [1, 2, 3]}}, steps: [{op: sub, at: 1, others:"
        " 10}, {op: mul, others: {values: 1, last: 2}}, {op: concat, of: [_, x]}]"
    )
    assert [one.tolist() for one in outputs_of(case)] == [[9, 8, 14, 1, 2, 3]]


def test_each_choice_has_a_strand_of_its_own(sketch):
    graph = sketch("dtype: f32, steps: [abs, {op: [sub, exp], at: each}]").outline()
    readers = [(node.op, node.inputs) for node in graph.nodes if node.op != "abs"]
    assert readers == [
        ("sub", ("sub0_t0", "sub0_t1_input2")),
        ("sub", ("sub1_t1_input1", "sub1_t0")),
        ("exp", ("exp0_t0",)),
    ]


def test_data_is_valid_for_a_computed_operand_and_the_same_at_every_seed(sketch):
    case = sketch("dtype: i8, steps: [bitwise_not, {op: logical_left_shift, at: 1}]")
    first, second = case.trial(0), case.trial(7)
    assert set(np.invert(first.inputs["x"]).flat) <= set(range(8))
    assert len(set(first.inputs["t1_input1"].flat)) > 30
    assert all(np.array_equal(first.inputs[name], second.inputs[name]) for name in first.inputs)


def test_a_strand_with_no_valid_data_is_left_out_only_on_request(sketch):
    keys = "dtype: i32, steps: [{op: [add, intdiv], others: 0}]"
    assert sketch(f"{keys}, skip_invalid: true").trial(0).graph.ops == ["add"]
    outcome = Attempt(Judge(sketch(keys).trial(0)), load_backend("reference")).once()
    assert outcome.status == "unpredictable"


@pytest.mark.parametrize(
    ("within", "op"),
    [
        ("then_branch", "cond_if"),
        ("else_branch", "cond_if"),
        ("loop", "while_loop"),
        ("variables", "variable_read"),
        ("update", "variable_write"),
    ],
)
def test_an_enclosed_graph_gives_the_same_values(sketch, within, op):
    keys = "dtype: f32, data: random, steps: [{op: sub, of: [x, y]}, transpose], results: [_, y]"
    plain, enclosed = sketch(keys), sketch(f"{keys}, within: {within}")
    assert op in enclosed.outline().ops
    np.testing.assert_array_equal(outputs_of(enclosed), outputs_of(plain))


def test_twins_differ_in_one_argument_each(sketch):
    first, *twins = sketch("dtype: f32, steps: [{op: clamp, twins: true}]").outline().nodes
    changes = [
        [name for name in first.attrs if twin.attrs[name] != first.attrs[name]]
        + ["input"] * (twin.inputs != first.inputs)
        for twin in twins
    ]
    assert changes == [[], ["min_val"], ["max_val"], ["nan_mode"], ["input"]]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("dtype: i8, steps: [negate, exp]", r"t.yaml:3: no exp takes i8\[3,3,3,3\] as input1"),
        ("dtype: i8, steps: [exp], skip_invalid: true", "t.yaml:2: this sketch makes no case"),
        ("dtype: f32, steps: [{op: add, of: [x, w]}]", "unknown tensor 'w'"),
        ("dtype: f32, steps: [{op: add, at: input3}]", "unknown operand of add"),
        ("dtype: f32, steps: [{op: abs, of: [x, y]}]", "abs takes only 1 operands"),
        ("dtype: f32, steps: [{op: clamp, args: {min: 1}}]", "unknown attribute of clamp"),
        ("dtype: f32, steps: [{op: add, other: 1}]", "unknown key 'other'.*others"),
        ("dtype: f32, steps: [{op: add, others: {dynamic: [0]}}]", "takes no `dynamic`"),
        ("dtype: f32, steps: [any, any, any]", "over the limit of 10,000 strands"),
        ("dtype: f32, steps: [cond_if]", "expected keys and values"),
        ("dtype: f32, steps: [variable_write]", "needs the attribute 'name'"),
    ],
)
def test_a_mistake_is_named(sketch, keys, message):
    with pytest.raises(BadInput, match=message):
        sketch(keys)
