"""The draft's microscaling types: what the judge allows a backend, and what it does not."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.command import SUITE
from tosa_harness import load_backend
from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa import microscaling
from tosa_harness.tosa.bounds import Bound, Tolerance, outside
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.microscaling import BLOCK_SCALED_TYPES, decode, encode, join, split
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.types import DType

DRAFT_SUITE = SUITE.with_name("tosa_draft")
CASTS = ("block_casts", "cast_to_block_scaled")


@cache
def cases(test):
    return [case for case in read_cases(DRAFT_SUITE / f"{test}.yaml") if not case.invalid]


def trials(tests, *prefixes):
    found = [c.trial(0) for test in tests for c in cases(test) if c.name.startswith(prefixes)]
    assert found
    return found


def run(trial, quantize=None, exposed=True):
    """Run a graph on the oracle, but for the casts to blocks, which `quantize` makes."""

    def compute(graph, node, operands):
        dtypes = [graph.types[name].dtype for name in node.outputs]
        if not (quantize and node.op.startswith("cast") and dtypes[-1].is_coded):
            return results_of(graph, node, operands)
        values, scales = quantize(BLOCK_SCALED_TYPES[dtypes[0].value_type], operands[0])
        return [values, scales] if len(dtypes) == 2 else [join(values, scales)]

    graph = trial.graph.exposing(trial.graph.intermediates) if exposed else trial.graph
    return execute(graph, trial.inputs, compute)


def is_accepted(trial, outputs):
    judge = Judge(trial)
    judge.prepare()
    return judge.verdict(outputs, outputs).difference is None


def at_scales(dtype, numbers, scales):
    """Round numbers at these scales, saturating the values that are too large."""
    limits, scales = microscaling.number_format(dtype), np.clip(scales, 0, 254).astype(np.uint8)
    factors = microscaling.per_element(decode(DType.FP8UE8M0, scales), numbers.shape)
    with np.errstate(invalid="ignore"):  # a signalling NaN
        quotients = np.clip(decode(DType.F32, numbers) / factors, limits.min, limits.max)
    return encode(dtype.value_type, quotients), scales


def right(dtype, numbers):
    return split(dtype, encode(dtype, numbers))


def as_the_ocp_does(dtype, numbers):
    """Take the scale from the exponent of a block's largest number, and saturate."""
    largest = microscaling.block_maxima(np.abs(decode(DType.F32, numbers)))
    top = np.floor(np.log2(microscaling.number_format(dtype).max))
    with np.errstate(divide="ignore"):
        return at_scales(dtype, numbers, np.nan_to_num(np.floor(np.log2(largest)) - top + 127))


def rescaled_by(steps):
    return lambda dtype, x: at_scales(dtype, x, right(dtype, x)[1].astype(int) + steps)


def only_the_scale_doubled(dtype, numbers):
    values, scales = right(dtype, numbers)
    return values, scales + np.uint8(1)


def scales_of_other_blocks(dtype, numbers):
    values, scales = right(dtype, numbers)
    return values, np.roll(scales, 1)


def three_steps_too_small(dtype, numbers):
    values, scales = right(dtype, numbers)
    unscaled = decode(dtype.value_type, values)
    steps = microscaling.number_format(dtype).step(unscaled)
    return encode(dtype.value_type, unscaled - 3 * np.copysign(steps, unscaled)), scales


def random_casts():
    found = [c for t in CASTS for c in cases(t) if c.name.startswith(("to_b", "values", "quant"))]
    return [c.trial(0) for c in found if "random" in c.name or c.name.startswith("quant")]


@pytest.mark.parametrize("quantize", [as_the_ocp_does, rescaled_by(1)])
def test_another_legal_scale_passes(quantize):
    for trial in trials(CASTS, "to_blocks", "values", "quantized_layer"):
        assert is_accepted(trial, run(trial, quantize))


@pytest.mark.parametrize("quantize", [as_the_ocp_does, rescaled_by(1)])
def test_another_legal_scale_passes_end_to_end(quantize):
    for trial in trials(CASTS, "quantized_layer"):
        assert Judge(trial).end_to_end(run(trial, quantize, exposed=False)).difference is None


@pytest.mark.parametrize(
    "quantize",
    [
        rescaled_by(2),
        rescaled_by(-2),
        only_the_scale_doubled,
        scales_of_other_blocks,
        three_steps_too_small,
    ],
)
def test_a_wrong_cast_to_blocks_fails(quantize):
    for trial in random_casts():
        assert not is_accepted(trial, run(trial, quantize))


def test_the_elements_of_a_block_must_share_their_scale():
    [trial] = trials(CASTS, "ties_go_to_even")
    outputs = run(trial)
    outputs["output"][-1] += 0x100  # a zero, which stands for the same number at any scale
    assert not is_accepted(trial, outputs)


def test_the_oracle_gives_the_very_values_that_the_manifests_state():
    for trial in trials(CASTS, ""):
        outputs = run(trial)
        for name, stated in trial.expect.items():
            dtype = trial.graph.types[name].dtype
            assert not outside(Bound("exact", stated.values), outputs[name], dtype).any()


def test_our_kernels_round_to_nearest_though_the_rule_allows_more():
    backend = load_backend("spirv")
    for trial in trials(CASTS, "to_blocks", "values", "scale_doubles", "ties", "scales_stop"):
        if all(np.isfinite(decode(DType.F32, one)).all() for one in trial.inputs.values()):
            for name, actual in backend.run(trial.graph, trial.inputs).items():
                assert actual.tobytes() == run(trial)[name].tobytes()


@pytest.mark.parametrize("dtype", BLOCK_SCALED_TYPES.values())
def test_each_finite_block_stands_for_its_values_times_its_scale(dtype):
    bits = np.arange(256, dtype=np.uint8) >> (8 - dtype.value_type.bits)
    values = bits.view(dtype.value_type.numpy)
    scales = np.uint8([0, 1, 126, 127, 128, 200, 253, 254])
    numbers = values / 64 if dtype.value_type == "mxint8" else values.astype(np.float64)
    wanted = numbers * np.repeat(2.0 ** (scales.astype(int) - 127), 32)
    np.testing.assert_array_equal(decode(dtype, join(values, scales)), wanted)


@pytest.mark.parametrize(
    ("tensor", "cause"),
    [
        ("{dtype: bs32_fp8ue8m0_mxint8, shape: [32], values: 1}", "go together"),
        ("{dtype: f32, values: [1], scales: 1}", "go together"),
        ("{dtype: bs32_fp8ue8m0_mxint8, shape: [64], values: 1, scales: [1]}", "scales have shape"),
        ("{dtype: fp8ue8m0, values: [3]}", "no power of two"),
        ("{dtype: fp8ue8m0, values: [0]}", "outside fp8ue8m0"),
        ("{dtype: mxint8, values: [2]}", "outside mxint8"),
        ("{dtype: fp4e2m1, values: [7]}", "outside fp4e2m1"),
        ("{dtype: fp6e2m3, values: [nan]}", "has no NaN"),
    ],
)
def test_a_value_that_the_type_lacks_is_refused(tmp_path, tensor, cause):
    path = tmp_path / "bad.yaml"
    path.write_text(f'spec: "1.1"\nop: const\ncases:\n- name: a\n  attrs: {{values: {tensor}}}\n')
    with pytest.raises(BadInput, match=cause):
        list(read_cases(path))


def test_a_block_that_may_be_anything_counts_as_unchecked():
    for trial in trials(CASTS, "a_special_value"):
        outputs = run(trial)
        verdict = Judge(trial).verdict(outputs, outputs)
        assert (verdict.constrained, verdict.elements) == (32, 64)


def test_a_backend_may_hand_on_the_numbers_from_before_a_cast_to_blocks(tmp_path):
    path = tmp_path / "there_and_back.yaml"
    path.write_text(
        """
        spec: "1.1"
        cases:
        - name: a
          inputs: {x: {dtype: f32, shape: [4, 64], data: random}}
          graph:
          - op: cast
            name: q
            inputs: {input: x}
            outputs: {output: {dtype: bs32_fp8ue8m0_mxint8}}
          - {op: cast, name: y, inputs: {input: q}, outputs: {output: {dtype: f32}}}
    """.replace("\n        ", "\n")
    )
    [trial] = [case.trial(0) for case in read_cases(path)]
    outputs, numbers = run(trial), trial.inputs["x"]
    assert is_accepted(trial, outputs | {"y": numbers})
    assert not is_accepted(trial, outputs | {"y": numbers * np.float32(1.001)})

    for trial in trials(CASTS, "quantized_layer"):
        outputs, weight = run(trial), trial.graph.constants["w"]
        dtype = trial.graph.types["w"].dtype
        outputs["y"] = (trial.inputs["x"] @ decode(dtype, weight).mT).astype(np.float32)
        assert is_accepted(trial, outputs | {"z": encode(dtype, outputs["y"])})


@pytest.mark.parametrize("has_tolerance", ["output_data", "output_scale"])
@pytest.mark.parametrize("states_both", [False, True])
def test_a_tolerance_on_one_result_leaves_the_other_checked(has_tolerance, states_both):
    [trial] = trials(["cast_to_block_scaled"], "each_block_gets_its_own_scale")
    own = {has_tolerance: replace(trial.expect[has_tolerance], tolerance=Tolerance())}
    trial = replace(trial, expect={**trial.expect, **own} if states_both else own)
    outputs = run(trial)
    assert is_accepted(trial, outputs)
    for name, right in outputs.items():
        assert not is_accepted(trial, outputs | {name: np.zeros_like(right)})


def test_a_tolerance_still_lets_any_nan_in_a_block_stand_for_another():
    dtype, scales = DType.BS32_FP8E5M2, np.uint8([127])
    expected, actual = (join(np.full(32, nan, np.uint8), scales) for nan in (0x7E, 0x7F))
    assert not outside(Tolerance(abs=1).widen(Bound("exact", expected), dtype), actual, dtype).any()
