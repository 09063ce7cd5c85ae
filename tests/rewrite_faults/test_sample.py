"""The suite of rewrites catches a sample of faults at five seeds. The script scores them all."""

import numpy as np
import pytest

from scripts.rewrite_faults import score
from tests.rewrite_faults import ROUNDS, faults_of
from tests.suite_power.planting import fault
from tosa_harness.cases.files import builtin_suites, read_cases


@fault("clamp")
def clamp_to_the_largest_is_removed(clamp):
    """https://github.com/llvm/llvm-project/issues/62341"""
    largest = np.finfo(np.float32).max
    if clamp.dtype == "f32" and (clamp.min_val, clamp.max_val) == (-largest, largest):
        return lambda: clamp.input.data


@fault("cast")
def splat_becomes_its_low_bit(cast):
    """https://github.com/llvm/llvm-project/issues/150302"""
    if cast.dtype == "bool" and cast.input.dtype.kind == "integer" and cast.input.is_splat:
        return lambda: cast.input.data % 2 == 1


@fault("reshape")
def shuffle_is_removed(outer):
    """https://github.com/ROCm/rocMLIR/pull/1403"""
    turned = outer.input1
    if turned.op == "transpose" and turned.input1.op == "reshape":
        source = turned.input1.input1
        return (lambda: source.data) if source.shape == outer.shape else None


@fault("rescale")
def rescale_with_two_readers_gives_zeros(rescale):
    """https://github.com/pytorch/executorch/pull/21106"""
    if len(rescale.readers) > 1:
        return lambda: np.zeros(rescale.shape, int)


BLIND = {one.name: one for number in ROUNDS for one in faults_of(number)}
SAMPLE = [
    ("comparisons", clamp_to_the_largest_is_removed),
    ("constants", splat_becomes_its_low_bit),
    ("layout_idioms", shuffle_is_removed),
    ("front_ends", rescale_with_two_readers_gives_zeros),
    ("front_ends", BLIND["pool_skips_negative_scale"]),
    ("control_flow", BLIND["trip_count_is_rounded_down"]),
    ("buffers", BLIND["accumulator_overwrites_returned_input"]),
]


@pytest.mark.parametrize("manifest", dict(SAMPLE))
def test_the_manifest_catches_its_faults_at_five_seeds(manifest):
    cases = read_cases(builtin_suites()["tosa_rewrites"] / f"{manifest}.yaml")
    scores = score([one for name, one in SAMPLE if name == manifest], cases, range(5))
    assert [one.fault.name for one in scores if not one.caught_by] == []
