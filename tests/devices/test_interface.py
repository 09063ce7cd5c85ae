"""Devices that take and return only some types: what is left out, and how the rest is judged."""

import pytest

from tests.command import ROOT, write
from tests.daily.project import call
from tests.devices.project import field, make, results_of

MODEL = str(ROOT / "examples" / "board" / "model.yaml")
NARROW = "tests.devices.backends:Narrow"

CASES = """
cases:
  - {name: i8, op: bitwise_not, inputs: {input1: {dtype: i8, values: [1, 2]}}}
  - {name: i16, op: bitwise_not, inputs: {input1: {dtype: i16, values: [1, 2]}}}
  - {name: rank3, op: bitwise_not, inputs: {input1: {dtype: i8, values: [[[1]]]}}}
  - name: widens
    op: cast
    inputs: {input: {dtype: i8, values: [1]}}
    outputs: {output: {dtype: i32}}
  - name: gathers
    op: gather
    inputs: {values: {dtype: i8, values: [[[5], [6]]]}, indices: {dtype: i32, values: [[1]]}}
"""


@pytest.mark.parametrize(
    ("keys", "run"),
    [
        ({"takes": "i8"}, "i8 rank3 widens"),
        ({"takes": ["i8"], "constants": ["indices"]}, "i8 rank3 widens gathers"),
        ({"returns": ["i8", "int16"]}, "i8 i16 rank3 gathers"),
        ({"max_rank": 2}, "i8 i16 widens"),
    ],
)
def test_cases_that_do_not_fit_are_left_out(tmp_path, keys, run):
    write(tmp_path / "small.yaml", CASES)
    make(tmp_path, "small.yaml", **keys)
    done = results_of(tmp_path, "run")
    assert (done.code, list(done.by_case())) == (0, run.split())


def test_an_unknown_type_is_refused(tmp_path):
    make(tmp_path, takes=["i9"])
    done = call(tmp_path, "check")
    assert done.code != 0 and "unknown element type 'i9'" in done.output


@pytest.mark.parametrize(
    ("keys", "judged"), [({"returns": ["i8"]}, "per-group"), ({}, "end-to-end")]
)
def test_hidden_accumulators_are_judged_with_their_rescale(tmp_path, keys, judged):
    """Whether the target says what it returns or not, the fault is placed in its layer."""
    make(tmp_path, MODEL, NARROW, options={"returns": ["i8"]}, **keys)
    [right] = results_of(tmp_path, "run").results
    assert (right["status"], right["judged"]) == ("pass", judged)
    # With one target, `--option` needs no `--target`.
    [wrong] = results_of(tmp_path, "run", "--option=faults=conv2d_pads_with_zero").results
    assert (wrong["status"], wrong["judged"]) == ("mismatch", "per-group")
    assert wrong["cause"].startswith("conv2d+rescale/")
    assert "(ops 1, 2 of 10, giving stem," in wrong["why"]


def test_a_device_that_returns_no_intermediate_is_judged_end_to_end(tmp_path):
    options = {"returns": ["i8"], "most_outputs": 1, "faults": "conv2d_pads_with_zero"}
    make(tmp_path, MODEL, NARROW, options=options)
    [wrong] = results_of(tmp_path, "run").results
    assert (wrong["status"], wrong["judged"]) == ("mismatch", "end-to-end")
    assert wrong["cause"].startswith("graph/")


FLOATS = """
cases:
  - name: through_f32
    inputs: {x: {dtype: f16, shape: [1, 8, 64], data: random, range: [-1, 1]}}
    graph:
      - {op: abs, name: size, inputs: {input1: x}}
      - {op: cast, name: wide, inputs: {input: size}, outputs: {output: {dtype: f32}}}
      - {op: reduce_sum, name: total, inputs: {input: wide}, attrs: {axis: 2}}
      - {op: cast, name: narrow, inputs: {input: total}, outputs: {output: {dtype: f16}}}
      - {op: sub, name: y, inputs: {input1: narrow, input2: x}}
  - name: counted_loop
    inputs: {x: {dtype: f16, values: [1.5, -2]}}
    graph:
      - {op: abs, name: count, inputs: {input1: {dtype: i32, values: -3, const: true}}}
      - op: while_loop
        name: [left, doubled]
        inputs: {input_list: [count, x]}
        attrs:
          cond_graph:
            inputs: [n, v]
            graph: [{op: greater, name: more, inputs: {input1: n, input2: {dtype: i32, values: 0}}}]
            results: [more]
          body_graph:
            inputs: [n, v]
            graph:
              - {op: sub, name: fewer, inputs: {input1: n, input2: {dtype: i32, values: 1}}}
              - {op: add, name: twice, inputs: {input1: v, input2: v}}
            results: [fewer, twice]
      - {op: abs, name: y, inputs: {input1: doubled}}
    results: [y]
"""


def test_groups_of_float_ops_and_of_control_flow(tmp_path):
    write(tmp_path / "floats.yaml", FLOATS)
    make(tmp_path, "floats.yaml", NARROW, options={"returns": ["f16"]}, returns=["f16"])
    done = results_of(tmp_path, "run")
    assert (done.statuses, set(field(done, "judged").values())) == (["pass"] * 2, {"per-group"})
    write(tmp_path / "floats.yaml", FLOATS.replace("64]", "63]").replace("-3,", "0,"))
    faults = "--option=faults=[reduce_sum_drops_odd_element, loop_tests_after_body]"
    causes = [one["cause"].partition("/")[0] for one in results_of(tmp_path, "run", faults).results]
    assert causes == ["cast+reduce_sum", "abs+while_loop"]
