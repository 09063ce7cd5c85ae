"""The judge's quicker ways with large graphs must give the verdicts of the thorough ones."""

from dataclasses import replace

import numpy as np
import pytest

from scripts.soundness.judging import judge_of
from scripts.soundness.lowering import Builder
from tests.command import SUITE
from tests.graphs import legal
from tests.tosa import builder
from tosa_harness.case import Trial
from tosa_harness.cases.files import read_cases
from tosa_harness.judge import noise
from tosa_harness.judge.intervals import propagate_bounds
from tosa_harness.judge.judge import Judge
from tosa_harness.judge.last_layers import LastLayers
from tosa_harness.judge.oracle_run import run_oracle
from tosa_harness.judge.widening import as_specified
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import DType


def network(width, rows, dtype=DType.F32):
    """Three dense layers, after some products that are zeros or subnormal."""
    random, b = np.random.default_rng(0), Builder(dtype, widens=False)
    values = random.normal(size=(1, rows, width))
    values[0, 0, :2] = -0.0, 0.0
    x = b.mul(b.input("x", values, dtype), 1.5)
    x = b.add(x, b.mul(x, dtype.normal_min))
    for _ in range(3):
        weight = random.normal(size=(width, width)) / np.sqrt(width)
        x = b.linear(b.relu(x), weight, random.normal(size=width))
    return Trial(b.graph(x), b.inputs)


@pytest.fixture(scope="module")
def judge():
    return judge_of(network(512, 144))


class Scaled(legal.Blocked):
    """Makes the first MATMUL's results slightly too large, though within the operator's bound."""

    hides = False

    def compute(self, graph, node, operands):
        [result] = super().compute(graph, node, operands)
        is_first = node is next(one for one in graph.nodes if one.op == "matmul")
        is_hidden = self.hides and node.outputs[0] in graph.outputs
        return [result * np.float32(1 + 3e-5) if is_first and not is_hidden else result]


class ScaledWhenFused(Scaled):
    hides = True


class ScaledWhenExposed(legal.Blocked):
    def compute(self, graph, node, operands):
        is_exposed = node.outputs[0] in graph.outputs
        return (Scaled() if is_exposed else super()).compute(graph, node, operands)


def test_a_large_graph_passes_by_its_dot_products_alone(judge):
    outcome = judge(legal.Blocked())
    assert outcome.status == "pass"
    assert 0.1 < outcome.end_to_end["of_allowed"] < 1
    assert outcome.elements > 5 * 512 * 144  # the intermediates count, as they were what was judged


@pytest.mark.parametrize(
    ("backend", "words"),
    [(Scaled, "this one stands out"), (ScaledWhenFused, "the fault goes once")],
)
def test_a_large_graph_fails_on_an_error_that_each_rule_allows(judge, backend, words):
    outcome = judge(backend())
    assert (outcome.status, outcome.culprit) == ("mismatch", "matmul")
    assert words in outcome.message


class SequentialWhenExposed(legal.Sequential):
    def run(self, graph, inputs):
        return (legal.Nearest() if graph.intermediates else super()).run(graph, inputs)


def test_an_exposed_run_needs_no_noisy_runs_unless_it_has_a_suspect(judge, monkeypatch):
    assert judge(ScaledWhenExposed()).status == "mismatch"
    monkeypatch.delattr(noise.NoisyOracle, "run")
    assert judge_of(network(256, 32))(SequentialWhenExposed()).status == "pass"


def test_the_last_layers_allow_nothing_beyond_the_worst_case():
    trial = network(24, 4)
    oracle, [name] = run_oracle(trial.graph, trial.inputs), trial.graph.outputs
    layers, right = LastLayers(oracle, as_specified), oracle.outputs[name]
    assert layers.allow(name, np.nextafter(right, np.float32(9)))
    for side, end in enumerate(
        propagate_bounds(trial.graph, trial.inputs, as_specified)[name].limits()
    ):
        for index in np.ndindex(right.shape):
            beyond = right.copy()
            beyond[index] = np.nextafter(np.float32(end[index]), np.float32(99 if side else -99))
            assert not layers.allow(name, beyond)


@pytest.mark.parametrize("dtype", [DType.F32, DType.F16, DType.BF16])
def test_noise_made_from_bits_is_that_of_the_rule(dtype, monkeypatch):
    random, b = np.random.default_rng(0), Builder(dtype, widens=False)
    values = random.normal(size=(2, 400))
    values[:, :3] = [0.0, -0.0, 1.0], [1.0, 1.0, -1.0]
    x, y = (b.input(name, row, dtype) for name, row in zip("xy", values, strict=True))
    graph = b.graph(b.mul(b.add(x, y), y), b.mul(x, y), b.mul(x, dtype.normal_min))

    def runs():
        oracle = noise.NoisyOracle(graph, b.inputs, as_specified, most_steps=9)
        styles = [noise.NOISELESS, *map(noise.style_of, range(48))]
        outputs = [oracle.run(style, seed, None)[0] for seed, style in enumerate(styles)]
        return [one[name].tobytes() for one in outputs for name in graph.outputs]

    quick = runs()
    monkeypatch.setattr(noise, "only_rounds", lambda call: False)
    assert quick == runs()


class OneSumOff(legal.Sequential):
    def compute(self, graph, node, operands):
        [result] = super().compute(graph, node, operands)
        if node.op == "matmul":
            result[0, 1, 2] += 5e-4  # as much as the sums on the diagonal err
        return [result]


def factors_with_large_partial_sums():
    """Ten sums on the product's diagonal rise for half of their terms, and then fall back."""
    random = np.random.default_rng(0)
    left, right = random.normal(size=(1, 120, 1024)), random.normal(size=(1, 1024, 120))
    right[0, :, :10] = abs(right[0, :, :10]) * np.sign(left[0, :10].T)
    right[0, 512:, :10] *= -1
    return left, right


def test_only_sums_with_large_partial_sums_may_err_more():
    (left, right), b = factors_with_large_partial_sums(), Builder(DType.F32, widens=False)
    x = b.add(b.matmul(b.input("x", left, DType.F32), b.constant(right)), 0.0)
    judge = judge_of(Trial(b.graph(x), b.inputs))
    assert judge(legal.Sequential()).status == "pass"
    assert judge(OneSumOff()).status == "mismatch"


@pytest.mark.parametrize("op", ["depthwise_conv2d", "transpose_conv2d"])
def test_every_convolution_has_room_for_a_few_large_partial_sums(op):
    (left, right), zero = factors_with_large_partial_sums(), ("f32", [0])
    attrs = {"stride": (1, 1), "acc_type": "FP32", "local_bound": True}
    if op == "depthwise_conv2d":
        x, weight = left.reshape(120, 32, 32, 1), right.reshape(32, 32, 1, 120)
        attrs |= {"pad": (0, 0, 0, 0), "dilation": (1, 1)}
    else:
        x, weight = left.reshape(120, 1, 1, 1024), right.mT.reshape(120, 1, 1, 1024)
        attrs |= {"out_pad": (0, 0, 0, 0)}
    b = builder.Builder(x=("f32", x))
    y = b.add("identity", b.add(op, "x", ("f32", weight), zero, zero, zero, **attrs))
    judge = judge_of(Trial(replace(b.graph(), outputs=(y,)), b.inputs, measures_margin=False))
    assert judge(legal.Sequential()).status == "pass"


@pytest.mark.parametrize(
    "op",
    [
        *("matmul", "conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d"),
        *("matmul_t", "matmul_t_block_scaled", "conv2d_block_scaled"),
    ],
)
def test_the_listed_terms_of_a_sum_add_up_to_it(op):
    suite = SUITE if op in OPERATORS else SUITE.with_name("tosa_draft")
    cases = (one for one in read_cases(suite / f"{op}.yaml") if not one.invalid)
    trials = (
        one.trial(0) for one in cases if one.name.startswith("values") or "random" in one.name
    )
    trial = next(one for one in trials if one.graph.types[one.graph.outputs[0]].dtype == "f32")
    [node], given = trial.graph.nodes, Judge(trial).given
    evaluation = Evaluation.of(trial.graph, node, [given[name] for name in node.inputs])
    call, [result] = evaluation.call, evaluation.unrounded
    terms_at = call.op.precision.rule.terms_at(call)
    sums = np.reshape([terms_at(*index).sum() for index in np.ndindex(result.shape)], result.shape)
    np.testing.assert_allclose(
        sums + call.arguments.get("bias", 0), result, atol=abs(result).max() * 1e-9
    )
