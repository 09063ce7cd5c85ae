"""What the shipped suite catches on a device that takes and returns only narrow integers."""

from functools import cache

import numpy as np
import pytest

from tests.suite.test_shipped import Faulty, cases
from tosa_harness import Unsupported, load_backend
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.operators import OPERATORS

CONVOLUTIONS = ["conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d"]


def moves_only(graph, dtype):
    return all(graph.types[name].dtype == dtype for name in (*graph.inputs, *graph.outputs))


@cache
def cases_for(op, dtype):
    """List the valid cases of an op's own manifest that have an input and fit the device."""
    own = (case for case in cases() if case.test == op and not case.invalid)
    return [case for case in own if case.graph.inputs and moves_only(case.graph, dtype)]


class Narrow(Faulty):
    """A faulty device that cannot show its wide intermediates."""

    def run(self, graph, inputs):
        if not (moves_only(graph, "i8") or moves_only(graph, "i16")):
            raise Unsupported("only narrow integers pass to and from memory")
        return super().run(graph, inputs)


def test_a_device_of_i8_sees_every_op_of_the_integer_profile():
    required = {
        name
        for name, record in OPERATORS.items()
        if any(mode.is_required_by(["PRO-INT"]) for mode in record.modes)
    }
    unseen = {op for op in required if not cases_for(op, "i8")}
    # CAST is in the cases of the logical operators, since it has no mode from i8 to i8.
    assert unseen == {"cast", "const", "const_shape", "custom"}


@pytest.mark.parametrize("op", [*CONVOLUTIONS, "matmul", "mul", "table", "resize", "argmax"])
def test_a_device_of_i16_sees_the_ops_with_wide_results(op):
    assert any(case.graph.nodes[-1].op == "rescale" for case in cases_for(op, "i16"))


def zeroed(index, when=lambda node: True):
    def spoil(_, node, operands):
        operands = list(operands)
        if when(node):
            operands[index] = np.zeros_like(operands[index])
        return node, operands

    return spoil


def has(attribute):
    return lambda node: max(node.attrs[attribute]) > 1


FAULTS = {
    "input_zp_is_ignored": (zeroed(-2), [*CONVOLUTIONS, "matmul"]),
    "weight_zp_is_ignored": (zeroed(-1), [*CONVOLUTIONS, "matmul"]),
    "a_stride_loses_the_bias": (zeroed(2, has("stride")), CONVOLUTIONS),
    "a_dilation_loses_the_input": (zeroed(0, has("dilation")), CONVOLUTIONS[:3]),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("op", "fault"), [(op, name) for name, (_, ops) in FAULTS.items() for op in ops]
)
def test_a_fault_in_the_sums_shows_through_the_rescale(op, fault, seed):
    device = Narrow(op, FAULTS[fault][0])
    outcomes = (Attempt(Judge(case.trial(seed)), device).once() for case in cases_for(op, "i8"))
    assert any(outcome.status == "mismatch" for outcome in outcomes)


@pytest.mark.parametrize("seed", range(3))
def test_narrowed_results_are_neither_saturated_nor_flat(seed):
    reference = load_backend("reference")
    narrowed = [case for case in cases() if case.graph.outputs == ("narrowed",)]
    assert len(narrowed) > 70
    for case in narrowed:
        trial = case.trial(seed)
        [values] = reference.run(trial.graph, trial.inputs).values()
        limits = np.iinfo(values.dtype)
        assert np.isin(values, [limits.min, limits.max]).mean() < 0.35, case.name
        assert np.unique(values, return_counts=True)[1].max() < 0.98 * values.size, case.name
        is_truth = case.graph.nodes[-1].op == "cast"
        assert is_truth or len(np.unique(values)) > 4, (case.test, case.name)
