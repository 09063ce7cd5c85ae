"""Graphs of several ops: what the specification allows passes, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest

from tests.command import write
from tests.harness.faulty import Flushes, OffBy, Wrapped, WrongWhenFused
from tosa_harness.run.attempt import Attempt
from tosa_harness.run.diff import Judge
from tosa_harness.suite.files import read_cases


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


def test_a_fused_output_that_no_bound_reaches_is_not_taken_as_checked(tmp_path):
    trial = trial_of(tmp_path, THREE, EXP, ARGMAX)
    backend = WrongWhenFused("argmax", source="exp")
    assert [status(trial, Wrapped()), status(trial, backend)] == ["pass", "unpredictable"]
    as_model = Attempt(Judge(replace(trial, must_bound_outputs=False)), backend).once()
    assert (as_model.status, as_model.constrained) == ("pass", 0)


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
