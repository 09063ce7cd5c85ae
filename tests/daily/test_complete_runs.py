"""A run is green only if it is complete, and if its backends were given something to do."""

import json

import pytest

from tests.command import harness, run, write
from tests.daily.project import call, make, result, save_results
from tests.harness.samples import binary, manifest, unary


def shard(folder, part, *words):
    file = folder / f"{len(list(folder.glob('*.jsonl')))}.jsonl"
    done = harness("run", f"--shard={part}", f"--results={file}", "--jobs=0", *words, cwd=folder)
    return done.code, file


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--seed=1"], "shard 2/2 of toy is missing for seed 0: the one given has 1"),
        (["-k", "not size=33"], "the one given is from a run with another selection"),
        (["--max-elements=8"], "the one given is from a run with another selection"),
    ],
)
def test_shards_of_different_runs_do_not_add_up(tmp_path, words, complaint):
    make(tmp_path)
    (_, first), (_, second) = shard(tmp_path, "1/2"), shard(tmp_path, "2/2", *words)
    done = call(tmp_path, "report", first, second)
    assert (done.code, complaint in done.output) == (1, True), done.output


def test_a_shard_may_be_empty_but_a_run_that_died_may_not(tmp_path):
    make(tmp_path)
    selection = ["bitwise_or", "-k", "size=33 and not i8"]
    codes, files = zip(*(shard(tmp_path, f"{n}/3", *selection) for n in (1, 2, 3)), strict=True)
    assert (codes, files[2].read_text()) == ((0, 0, 0), "")
    assert call(tmp_path, "report", *files).code == 0
    assert call(tmp_path, "report", *files, write(tmp_path / "died.jsonl", "")).code == 1
    files[1].write_text("")
    assert "shard 2/3 of toy is missing" in call(tmp_path, "report", *files).output


@pytest.fixture
def two_targets(tmp_path):
    """`idle` excludes all its cases, and its backend does not exist. `busy` excludes `abs`."""
    manifest(tmp_path / "suite/add.yaml", binary("add"))
    manifest(tmp_path / "suite/abs.yaml", unary("abs"))
    build = """
        targets:
          idle: {suite: suite, backend: "gone:Backend", exclude: {test: "*", reason: r}}
          busy: {suite: suite, backend: reference, include: add, exclude: {test: abs, reason: r}}
    """
    return write(tmp_path / "BUILD.yaml", build).parent


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "no case of the suite of target idle reached its backend"),
        (["suite"], "no case of the suite of target idle reached its backend"),
        (["-n1"], "no case of the suite of target idle reached its backend"),
        (["abs"], "no case reached a backend"),
        (["add"], ""),
    ],
)
def test_run_and_report_fail_where_nothing_ran(two_targets, words, complaint):
    ran = run(*words, "--jobs=0", cwd=two_targets)
    reported = call(two_targets, "report", save_results(two_targets / "r.jsonl", ran.results))
    assert set(ran.statuses) <= {"pass", "excluded"}
    for done in (ran, reported):
        assert (done.code, complaint in done.output) == (int(bool(complaint)), True), done.output


def test_one_shard_may_hold_only_excluded_cases(two_targets):
    codes, files = zip(
        *(shard(two_targets, f"{n}/2", "--target=busy") for n in (1, 2)), strict=True
    )
    assert (codes, json.loads(files[1].read_text())["status"]) == ((0, 0), "excluded")
    assert call(two_targets, "report", *files).code == 0


def test_expected_failures_that_never_reach_the_backend_do_not_count(tmp_path):
    manifest(tmp_path / "suite/t.yaml", binary("intdiv", values="[0]"))
    lists = "include: t, xfail: {test: t, status: unpredictable, reason: r}"
    write(tmp_path / "BUILD.yaml", f"targets: {{t: {{suite: suite, backend: reference, {lists}}}}}")
    done = run("--jobs=0", cwd=tmp_path)
    assert (done.code, done.statuses) == (1, ["xfail"])


def test_report_applies_the_rule_to_files_of_the_last_release(tmp_path):
    lines = [result("a", "excluded"), result("a", target="other")]
    done = call(tmp_path, "report", save_results(tmp_path / "r.jsonl", lines))
    assert (done.code, done.output.count("Nothing was checked** on")) == (1, 1)
    assert call(tmp_path, "report", save_results(tmp_path / "r.jsonl", lines[1:])).code == 0


@pytest.mark.parametrize(("second", "code"), [("aaa", 0), ("", 0), ("bbb", 1)])
def test_shards_of_different_commits_do_not_add_up(tmp_path, second, code):
    files = [
        save_results(
            tmp_path / f"{n}.jsonl",
            [result(f"c{n}", shard=f"{n}/2", total=1, selection="s", commit=commit)],
        )
        for n, commit in [(1, "aaa"), (2, second)]
    ]
    done = call(tmp_path, "report", *files)
    assert (done.code, "the commits aaa and bbb" in done.output) == (code, bool(code))
