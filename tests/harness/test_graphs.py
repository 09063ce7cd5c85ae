"""Graphs of several ops: what the specification allows passes, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest

from tests.command import write
from tests.harness.faulty import Flushes, OffBy, Wrapped, WrongWhenFused
from tosa_harness.cases.files import read_cases
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.bounds import Tolerance
from tosa_harness.tosa.types import unsigned


def trial_of(folder, inputs, *nodes, more=""):
    graph = ", ".join(f"{{{node}}}" for node in nodes)
    text = f"cases: [{{name: a, inputs: {{{inputs}}}, graph: [{graph}], {more}}}]"
    [case] = read_cases(write(folder / "t.yaml", text))
    return case.trial(0)


def status(trial, backend):
    return Attempt(Judge(trial), backend).once().status


EXP = "op: exp, name: e, inputs: {input1: x}"
ARGMAX = "op: argmax, name: y, inputs: {input: e}, attrs: {axis: 0}"
THREE = "x: {dtype: f32, values: [1, 3, 2]}"


class SpoilsX(Wrapped):
    def run(self, graph, inputs):
        return super().run(graph, {"x": inputs["x"] + np.float32(1)})


@pytest.mark.parametrize(("nodes", "last"), [([EXP], "e"), ([EXP, ARGMAX], "y")])
def test_an_input_that_is_an_output_is_checked(tmp_path, nodes, last):
    trial = trial_of(tmp_path, THREE, *nodes, more=f"results: [x, {last}]")
    assert [status(trial, backend) for backend in (Wrapped(), SpoilsX())] == ["pass", "mismatch"]


@pytest.mark.parametrize(("index", "wanted"), [(1, "pass"), (2, "mismatch")])
def test_stated_integers_hold_after_inexact_ops(tmp_path, index, wanted):
    trial = trial_of(tmp_path, THREE, EXP, ARGMAX, more=f"expect: {{y: {{values: {index}}}}}")
    assert status(trial, Wrapped()) == wanted


@pytest.mark.parametrize(
    ("stated", "wanted"),
    [("1", "pass"), ("7", "mismatch"), ("1.01, tolerance: {abs: 0.1}", "pass")],
)
def test_stated_floats_hold_where_no_bound_carries(tmp_path, stated, wanted):
    cast = "op: cast, name: z, inputs: {input: y}, outputs: {output: {dtype: f32}}"
    trial = trial_of(
        tmp_path, THREE, EXP, ARGMAX, cast, more=f"expect: {{z: {{values: {stated}}}}}"
    )
    assert status(trial, Wrapped()) == wanted


def test_a_fused_integer_output_is_checked_after_inexact_ops(tmp_path):
    trial = trial_of(tmp_path, THREE, EXP, ARGMAX)
    backend = WrongWhenFused("argmax", source="exp")
    assert [status(trial, Wrapped()), status(trial, backend)] == ["pass", "mismatch"]


class DriftsWhenFused(Wrapped):
    def spoil(self, graph, node, operands, result):
        return result * np.float32(1 if node.inputs[0] in graph.outputs else self.options["by"])


@pytest.mark.parametrize(
    ("more", "wanted"),
    [
        ("", "unpredictable"),
        ("expect: {y: {values: [0.5, 0.5, 0.5]}}", "mismatch"),
        ("expect: {y: {values: [0.5, 0.5, 0.5], tolerance: {abs: 0.1}}}", "pass"),
    ],
)
def test_an_output_that_rounding_can_turn_into_anything_is_not_taken_as_checked(
    tmp_path, more, wanted
):
    """A backend may round `e` for one reader only, and then `d` is anything from -128 to 128."""
    sub = "op: sub, name: d, inputs: {input1: e, input2: e}"
    sigmoid = "op: sigmoid, name: y, inputs: {input: d}"
    inputs = "x: {dtype: f32, values: [20, 21, 22]}"
    trial = trial_of(tmp_path, inputs, EXP, sub, sigmoid, more=more)
    assert status(trial, Wrapped()) == "pass"
    assert status(trial, DriftsWhenFused("sigmoid", by=0.9)) == wanted


@pytest.mark.parametrize("more", ["", "expect: {z: {values: 1}}"])
def test_an_integer_from_inexact_ops_in_a_branch_is_checked(tmp_path, more):
    branch = f"{{inputs: [x], graph: [{{{EXP}}}, {{{ARGMAX}}}], results: y}}"
    cond_if = f"""op: cond_if, name: z, attrs: {{then_graph: {branch}, else_graph: {branch}}},
        inputs: {{condition: {{dtype: bool, values: true}}, input_list: [a]}}"""
    trial = trial_of(tmp_path, THREE, "op: abs, name: a, inputs: {input1: x}", cond_if, more=more)
    assert [status(trial, Wrapped()), status(trial, OffBy("argmax"))] == ["pass", "mismatch"]


def test_bitwise_ops_after_a_value_near_a_tie_are_checked(tmp_path):
    cast = "op: cast, name: c, inputs: {input: e}, outputs: {output: {dtype: i8}}"
    xor = "op: bitwise_xor, inputs: {input1: c, input2: {dtype: i8, values: [100]}}"
    trial = trial_of(tmp_path, "x: {dtype: f16, values: [0.9165, 1]}", EXP, cast, xor)
    assert status(trial, WrongWhenFused("bitwise_xor", source="cast")) == "mismatch"


def test_a_zero_point_that_an_op_computes_is_held_to_its_error_if(tmp_path):
    negate = "op: negate, inputs: {input1: x, input1_zp: e, output_zp: x}"
    trial = trial_of(tmp_path, "x: {dtype: f32, values: [0]}", EXP, negate)
    assert "input1_zp must be 0 for f32" in Attempt(Judge(trial), Wrapped()).once().message


class Wraps(Wrapped):
    def spoil(self, graph, node, operands, result):
        return result - np.int8(1)


@pytest.mark.parametrize(("value", "wanted"), [(128, "pass"), (0, "mismatch")])
def test_a_tolerance_on_an_unsigned_result_counts_unsigned_steps(tmp_path, value, wanted):
    rescale = """op: rescale, name: y, outputs: {output: {dtype: i8}},
        attrs: {scale32: false, rounding_mode: SINGLE_ROUND, per_channel: false,
                input_unsigned: false, output_unsigned: true},
        inputs: {input: x, multiplier: {dtype: i16, values: [4]}, shift: {dtype: i8, values: [2]},
                 input_zp: {dtype: i16, values: [0]}, output_zp: {dtype: i8, values: [0]}}"""
    expect = f"expect: {{y: {{values: [{value}], tolerance: {{abs: 1}}}}}}"
    trial = trial_of(tmp_path, f"x: {{dtype: i16, values: [{value}]}}", rescale, more=expect)
    assert status(trial, Wraps("rescale")) == wanted
    lenient = Attempt(Judge(replace(trial, expect={})), Wraps("rescale"), lambda *_: Tolerance(1))
    assert lenient.once().status == wanted.replace("pass", "tolerated")


@pytest.mark.parametrize(
    ("dtype", "bits"), [("f32", 0x7F800001), ("bf16", 0xFF81), ("f16", 0x7C01)]
)
def test_a_nan_written_in_hex_keeps_its_bits(tmp_path, dtype, bits):
    trial = trial_of(tmp_path, f"x: {{dtype: {dtype}, values: [0, {bits:#x}]}}", EXP)
    assert unsigned(trial.inputs["x"]).tolist() == [0, bits]


class Fuses(Wrapped):
    """Computes `x * x - y` in a wider type, and rounds only what it returns."""

    def run(self, graph, inputs):
        x, y = (inputs[name].astype(self.options["wide"]) for name in "xy")
        values = {"p": x * x, "n": -(x * x), "d": y - x * x}
        return {name: values[name].astype(inputs["x"].dtype) for name in graph.outputs}


@pytest.mark.parametrize(("dtype", "wide"), [("f32", "f8"), ("f16", "f4"), ("bf16", "f4")])
def test_a_backend_may_go_on_from_unrounded_values(tmp_path, dtype, wide):
    data = f"{{dtype: {dtype}, shape: [500], data: random, range: [0.5, 2]}}"
    trial = trial_of(
        tmp_path,
        f"x: {data}, y: {data}, z: {{dtype: {dtype}, values: [0], const: true}}",
        "op: mul, name: p, inputs: {input1: x, input2: x, shift: {dtype: i8, values: [0]}}",
        "op: negate, name: n, inputs: {input1: p, input1_zp: z, output_zp: z}",
        "op: add, name: d, inputs: {input1: y, input2: n}",
    )
    assert status(trial, Fuses(wide=wide)) == status(trial, Flushes()) == "pass"
    for op in ("mul", "negate", "add"):
        assert status(trial, OffBy(op, steps=2 if op == "add" else 1)) == "mismatch"


class CeilsWholeNumbers(Wrapped):
    def spoil(self, graph, node, operands, result):
        return np.floor(operands[0]) + np.float32(1)


def test_unrounded_values_excuse_no_fault_at_a_step(tmp_path):
    nodes = "op: add, name: s, inputs: {input1: x, input2: x}", "op: ceil, inputs: {input1: s}"
    assert status(trial_of(tmp_path, THREE, *nodes), CeilsWholeNumbers("ceil")) == "mismatch"


class LogsUnrounded(Wrapped):
    def run(self, graph, inputs):
        small = np.exp(inputs["x"].astype(np.float32))
        values = {"e": small, "y": np.log(small)}
        return {name: values[name].astype(np.float16) for name in graph.outputs}


def test_an_unrounded_value_may_show_as_a_subnormal(tmp_path):
    log = "op: log, name: y, inputs: {input1: e}"
    trial = trial_of(tmp_path, "x: {dtype: f16, values: [-16.4, 1]}", EXP, log)
    assert status(trial, LogsUnrounded()) == "pass"
