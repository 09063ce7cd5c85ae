"""A sample of the planted faults, run through the measurement of scripts/causes."""

import pytest

from scripts.causes.running import run_targets
from tests.causes.faults import FAULTS

SAMPLE = ["negate_wraps", "negate_subtracts_from_zero", "clz_of_zero", "tile_fails_at_high_rank"]
ALONE = {name: [FAULTS[name]] for name in SAMPLE}


@pytest.fixture(scope="module")
def failures():
    return run_targets({**ALONE, "together": [FAULTS[name] for name in SAMPLE]}, ["--jobs=1"])


def test_each_fault_is_caught(failures):
    assert all(failures[name] for name in SAMPLE)
    cases_alone = {failure.case for name in SAMPLE for failure in failures[name]}
    assert {failure.case for failure in failures["together"]} == cases_alone
