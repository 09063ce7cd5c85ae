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
        ("dtype: i8, steps: [exp], skip_invalid: true", "t.yaml:2: .* makes no case: no exp takes"),
        ("dtype: f32, steps: [{op: add, of: [x, w]}]", "unknown tensor 'w'"),
        ("dtype: f32, steps: [{op: add, at: input3}]", "unknown operand of add"),
        ("dtype: f32, steps: [{op: abs, of: [x, y]}]", "abs takes only 1 operands"),
        ("dtype: f32, steps: [{op: clamp, args: {min: 1}}]", "unknown argument of clamp"),
        ("dtype: f32, steps: [{op: [abs, add], at: both}]", "abs has no such operands"),
        ("dtype: f32, steps: [{op: sub, of: [x, y], at: both}]", "`of` lists several"),
        ("dtype: f32, steps: [{op: sub, args: {input1: y}}]", "its input1 both by position and"),
        ("dtype: i32, steps: [{op: [abs, exp], together: true}]", "exp does not fit"),
        ("dtype: f32, steps: [{op: abs, name: a}, {op: exp, name: a, of: x}]", "'a' is taken"),
        ("dtype: f32, steps: [{op: custom, to: each}]", "no custom takes"),
        ("dtype: f32, inputs: {input1: [1]}, steps: [abs]", "nothing reads the input 'input1'"),
        ("dtype: i32, steps: [abs], within: variables", "no tensor that it can put in a variable"),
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


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("{op: [abs, add], others: {cosnt: true}}", "unknown key 'cosnt'; did you mean 'const'"),
        ("{op: [abs, add], others: {dynamic: [0]}}", "takes no `dynamic`"),
        ("{op: [abs, clamp], args: {min: 1}}", "unknown argument 'min'"),
    ],
)
def test_skip_invalid_hides_no_misspelling(sketch, step, message):
    with pytest.raises(BadInput, match=message):
        sketch(f"dtype: f32, skip_invalid: true, steps: [{step}]")


@pytest.mark.parametrize(
    ("axis", "message"),
    [("shapes: [[2], [3]]", "did you mean 'shape'"), ("dtype: [i32]", "`sketch` overrides it")],
)
def test_an_axis_that_changes_nothing_is_refused(tmp_path, axis, message):
    text = f"cases:\n- name: c\n  matrix: {{{axis}}}\n  sketch: {{dtype: f32, steps: [abs]}}"
    with pytest.raises(BadInput, match=f"t.yaml:3: nothing reads the variable .*{message}"):
        read_cases(write(tmp_path / "t.yaml", text))


def test_entries_may_share_more_variables_and_inputs_than_each_reads(tmp_path):
    text = """
    cases:
    - {name: a, let: &ops {one: abs, two: exp}, sketch: {dtype: f32, inputs: &w {w: [1]}, steps: "{{ one }}"}}
    - {name: b, let: *ops, sketch: {dtype: f32, inputs: *w, steps: {op: "{{ two }}", of: w}}}
    """  # noqa: E501
    cases = read_cases(write(tmp_path / "t.yaml", text))
    assert [case.outline().ops for case in cases] == [["abs"], ["exp"]]


def test_a_step_is_not_remembered_from_a_sketch_of_another_type(sketch):
    keys = "inputs: {w: {dtype: f32, shape: [2]}}, steps: [{op: add, of: [3], others: w}]"
    assert sketch(f"dtype: f32, shape: [2], {keys}").outline().types["t0_input1"].shape == (2,)
    assert sketch(f"dtype: f32, shape: [1], {keys}").outline().types["t0_input1"].shape == (1,)
