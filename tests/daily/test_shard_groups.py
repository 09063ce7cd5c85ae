"""The shards of a large suite expand only their own tests, and still add up to one whole run."""

import json

import pytest

from tests.command import harness, run, write
from tests.daily.project import call
from tosa_harness.case import BadInput
from tosa_harness.engine.planning import plan
from tosa_harness.engine.selection import Selection, Shard

TESTS, SHARDS = 165, 7


@pytest.fixture
def project(tmp_path):
    case = "{name: a, inputs: {input1: {dtype: i32, values: [-1]}}}"
    for index in range(TESTS):
        write(tmp_path / f"suite/t{index}.yaml", f"op: abs\ncases: [{case}]")
    return with_lists(tmp_path, "")


def with_lists(folder, lists):
    target = f"suite: suite, backend: reference, include: '*', {lists}"
    return write(folder / "BUILD.yaml", f"targets: {{t: {{{target}}}}}").parent


def planned(project, number):
    return plan(Selection(build=project / "BUILD.yaml", shard=Shard(number, SHARDS)))


def refusals(project):
    """Return the message of each shard that refuses to run."""
    found = []
    for number in range(1, SHARDS + 1):
        try:
            planned(project, number)
        except BadInput as error:
            found.append(str(error))
    return found


def run_shard(project, number):
    file = project / f"{number}.jsonl"
    done = harness(
        "run", f"--shard={number}/{SHARDS}", f"--results={file}", "--jobs=0", cwd=project
    )
    assert done.code == 0, done.output
    return file


def test_shards_are_disjoint_complete_and_even(project):
    shards = [[one.case.test for one in planned(project, n + 1).cases] for n in range(SHARDS)]
    assert sorted(test for shard in shards for test in shard) == sorted(
        f"t{index}" for index in range(TESTS)
    )
    assert {len(shard) for shard in shards} == {23, 24}


def test_only_its_own_group_reads_a_test(project):
    write(project / "suite/t0.yaml", "op: no_such_op")
    assert len(refusals(project)) == 3


@pytest.mark.parametrize(
    ("lists", "complaint"),
    [
        ("exclude: {op: add, reason: r}", "it matches no case"),
        ("exclude: {test: [t1, t10], case: b, reason: r}", "it matches no case"),
        ("markers: nightly", "has the marker"),
    ],
)
def test_one_group_still_finds_a_stale_entry(project, lists, complaint):
    found = refusals(with_lists(project, lists))
    assert len(found) in (3, 4)
    assert all(complaint in message for message in found)


def test_report_notices_a_shard_that_is_missing_or_of_other_tests(project):
    files = [run_shard(project, number + 1) for number in range(SHARDS)]
    assert call(project, "report", *files).code == 0
    assert "shard 1/7 of t is missing" in call(project, "report", *files[3:]).output

    # As if a file that its manifests include had changed.
    lines = [json.loads(line) for line in files[0].read_text().splitlines()]
    files[0].write_text("".join(json.dumps(one | {"shard_group": "1-3:0"}) + "\n" for one in lines))
    done = call(project, "report", *files)
    assert (done.code, "their selections differ" in done.output) == (1, True)

    other = project / "suite/t1.yaml"  # which the first group does not expand
    other.write_text(other.read_text().replace("name: a", "name: b"))
    run_shard(project, 1)
    assert "a run with another selection" in call(project, "report", *files).output


def test_workers_read_a_large_suite_as_the_parent_would(project):
    def outcome(jobs):
        done = run(f"--jobs={jobs}", "--continue-on-collection-errors", cwd=project)
        assert "t7.yaml:1: " in done.output
        return done.code, [(one["test"], one["status"]) for one in done.results]

    write(project / "suite/t7.yaml", "op: no_such_op")
    code, results = outcome(jobs=2)
    assert (code, len(results)) == (1, TESTS - 1)
    assert (code, results) == outcome(jobs=0)
