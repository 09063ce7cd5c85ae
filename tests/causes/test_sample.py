"""A sample of the planted faults, run through the measurement of scripts/causes."""

from scripts.causes.running import run_targets
from scripts.causes.scoring import attribute, causes_of, usual_why
from tests.causes.faults import FAULTS

SAMPLE = ["negate_wraps", "negate_subtracts_from_zero", "clz_of_zero", "tile_fails_at_high_rank"]


def test_a_fault_has_one_cause_of_its_own_alone_and_among_others_at_another_seed():
    alone = run_targets({name: [FAULTS[name]] for name in SAMPLE}, ["--jobs=1"])
    group = run_targets({"all": [FAULTS[name] for name in SAMPLE]}, ["--jobs=1", "--seed=1"])
    among_others = attribute(SAMPLE, group["all"], alone, count_overlaps=True)

    causes = {name: list(causes_of(alone[name])) for name in SAMPLE}
    assert all(len(names) == 1 for names in causes.values()), causes
    assert len({cause for [cause] in causes.values() if cause}) == len(SAMPLE), causes
    assert {name: list(causes_of(among_others[name])) for name in SAMPLE} == causes
    assert all(FAULTS[name].op in usual_why(alone[name]) for name in SAMPLE)
