"""What the shipped suite covers, and faults that it must catch."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.command import SUITE
from tosa_harness import Backend, load_backend
from tosa_harness.cases.files import read_cases
from tosa_harness.cases.files import tests_in as files_in
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.bounds import MIN_DOT_PRODUCTS
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.extensions import modes_used
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.oracle import results_of

OPS = set(OPERATORS) - {"custom"}


@cache
def cases():
    return [case for path in files_in(SUITE) for case in read_cases(path)]


def test_every_mode_of_every_op_has_a_valid_case():
    valid = (case.outline() for case in cases() if not case.invalid)
    seen = {(node.op, mode.name) for graph in valid for _, node, mode in modes_used(graph)}
    wanted = {(op, mode.name) for op in OPS for mode in OPERATORS[op].modes}
    assert wanted - seen == set()
    assert len(wanted) == 388
    assert len(cases()) >= 5000


def test_an_op_that_can_be_refused_is_refused_in_every_mode():
    refused = (case.outline() for case in cases() if case.invalid and len(case.graph.ops) == 1)
    seen = {(node.op, mode.name) for graph in refused for _, node, mode in modes_used(graph)}
    wanted = {(op, mode.name) for op, _ in seen for mode in OPERATORS[op].modes}
    assert wanted - seen == set()
    assert len(wanted) > 350


def test_each_op_has_a_manifest_that_starts_with_stated_values():
    first = {case.test: case for case in reversed(cases())}
    assert [op for op in OPS if not first[op].expect] == []


def test_smoke_touches_every_op_and_stays_small():
    smoke = [case for case in cases() if "smoke" in case.markers]
    assert {op for case in smoke for op in case.graph.ops} == OPS
    assert len(smoke) < 120


def test_the_test_sets_are_large_enough_for_their_statistics():
    counts = Counter()
    for case in (case for case in cases() if "test_set" in case.name):
        assert case.graph.types[case.graph.outputs[0]].size >= MIN_DOT_PRODUCTS, case.name
        counts[case.test, case.trial(0).test_set] += 1
    ops = {op for op, _ in counts}
    assert len(ops) == 9
    assert set(counts) == {(op, number) for op in ops for number in range(6)}


def first_failure(backend, test, prefix=""):
    for case in cases():
        if case.test == test and case.name.startswith(prefix) and not case.invalid:
            outcome = Attempt(Judge(case.trial(0)), backend).once()
            if outcome.status != "pass":
                return outcome
    return None


class Faulty(Backend):
    """The oracle, but that one op's operands or attributes are spoilt first."""

    def __init__(self, op, spoil):
        self.op, self.spoil = op, spoil

    def run(self, graph, inputs):
        def compute(region, node, operands):
            if node.op == self.op:
                node, operands = self.spoil(region, node, operands)
            return results_of(region, node, operands)

        return execute(graph, inputs, compute)


def finite_start(_, node, operands):
    [values] = operands
    lowest = np.finfo(np.float32).min
    return node, [np.maximum(values, lowest) if values.dtype == np.float32 else values]


def folded_constants_lose_the_sign_of_zero(graph, node, operands):
    pairs = zip(node.inputs, operands, strict=True)
    return node, [np.asarray(x + x.dtype.type(0)) if n in graph.constants else x for n, x in pairs]


def nan_mode_is_lost(_, node, operands):
    return replace(node, attrs={**node.attrs, "nan_mode": "PROPAGATE"}), operands


def rounds_once(_, node, operands):
    return replace(node, attrs={**node.attrs, "rounding_mode": "SINGLE_ROUND"}), operands


def odd_tail_is_zero(_, node, operands):
    values = operands[0].copy()
    values.reshape(-1)[values.size // 4 * 4 :] = 0
    return node, [values, *operands[1:]]


def channels_past_a_multiple_of_4_are_dropped(_, node, operands):
    values = operands[0].copy()
    if values.shape[-1] > 4:
        values[..., values.shape[-1] // 4 * 4 :] = 0
    return node, [values, *operands[1:]]


def finite_limits_are_no_limits(_, node, operands):
    largest = float(np.finfo(np.float32).max)
    if (node.attrs["min_val"], node.attrs["max_val"]) == (-largest, largest):
        node = replace(node, attrs={**node.attrs, "min_val": -np.inf, "max_val": np.inf})
    return node, operands


def a_splat_is_true_by_its_low_bit(graph, node, operands):
    is_folded = node.inputs[0] in graph.constants and graph.types[node.outputs[0]].dtype == "bool"
    return node, [operands[0] & 1] if is_folded else operands


def the_lowest_finite_float_is_an_identity(graph, node, operands):
    x, y = operands
    is_folded = node.inputs[1] in graph.constants and (y == np.finfo(np.float32).min).all()
    return node, [x, x] if is_folded else operands


@pytest.mark.parametrize(
    ("op", "swept", "spoil"),
    [
        ("reduce_max", "values", finite_start),
        ("max_pool2d", "values", finite_start),
        ("transpose", "constant", folded_constants_lose_the_sign_of_zero),
        ("clamp", "nan_ignored", nan_mode_is_lost),
        ("argmax", "nan_ignored", nan_mode_is_lost),
        ("rescale", "values", rounds_once),
        ("bitwise_not", "sizes", odd_tail_is_zero),
        *(
            (op, "tails", channels_past_a_multiple_of_4_are_dropped)
            for op in ("conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d", "matmul")
        ),
        ("clamp", "extreme_limits", finite_limits_are_no_limits),
        ("cast", "folded", a_splat_is_true_by_its_low_bit),
        ("maximum", "scalar_constant", the_lowest_finite_float_is_an_identity),
    ],
)
def test_the_sweeps_catch_a_kind_of_fault(op, swept, spoil):
    with np.errstate(invalid="ignore"):
        assert first_failure(Faulty(op, spoil), op, swept).status == "mismatch"


def test_a_fault_that_needs_conv2d_fused_with_rescale_is_caught_and_placed():
    class Fusing(Backend):
        def run(self, graph, inputs):
            outputs = load_backend("reference").run(graph, inputs)
            first, second = graph.nodes[:2]
            if (first.op, second.op) == ("conv2d", "rescale") and graph.intermediates:
                outputs[second.outputs[0]] = outputs[second.outputs[0]] ^ 1
            return outputs

    outcome = first_failure(Fusing(), "fused_producers")
    assert (outcome.status, outcome.culprit) == ("mismatch", "conv2d")


def test_each_manifest_of_rewrites_has_a_small_smoke_case():
    for path in files_in(SUITE.parent / "tosa_rewrites"):
        smoke = [case for case in read_cases(path, marker="smoke") if "smoke" in case.markers]
        assert 0 < sum(len(case.graph.nodes) for case in smoke) < 40, path.name


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "op",
    [
        *(op for op in sorted(OPS) if op.startswith("reduce_")),
        *("argmax", "max_pool2d", "avg_pool2d"),
    ],
)
def test_a_long_reduction_that_skips_one_element_is_caught(op, seed):
    [case] = [
        case
        for case in cases()
        if case.test == op and case.name.startswith("deciding_element") and "4135" in case.name
    ]
    judge = Judge(case.trial(seed))
    for place in (0, 63, 64, 255, 256, 1023, 1024, 4095, 4096, 4134):

        def skips(_, node, operands, place=place):
            values = operands[0].copy()
            along = np.moveaxis(values, node.attrs.get("axis", 2), 0)
            along[place] = along[100]
            return node, [values, *operands[1:]]

        assert Attempt(judge, Faulty(op, skips)).once().status == "mismatch", place


@pytest.mark.parametrize("op", ["reduce_max", "reduce_min", "argmax"])
def test_a_loop_that_stops_at_1024_is_caught_in_every_mode(op):
    def stops(_, node, operands):
        return node, [np.take(operands[0], range(1024), node.attrs["axis"])]

    long = [case for case in cases() if case.test == op and "deciding_element" in case.name]
    assert len(long) == len(OPERATORS[op].modes)
    for case in long:
        assert Attempt(Judge(case.trial(0)), Faulty(op, stops)).once().status == "mismatch"
