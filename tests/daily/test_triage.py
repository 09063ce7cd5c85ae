"""`triage`."""

import random
import re
import subprocess
import sys
from collections import defaultdict
from textwrap import dedent

import pytest

from tests.command import harness, run, write
from tests.daily.project import CASES, call, make, result, save_results
from tosa_harness.cases.files import read_cases
from tosa_harness.targets.build import read_build


def spec(build):
    return read_build(build).targets["toy"].spec


def cases_of(build):
    return [case for path in read_build(build).targets["toy"].tests() for case in read_cases(path)]


def made_up(build, status_of, name="results.jsonl", **more):
    """Write the results of a run in which each case had this status, or with None, did not run."""
    lines = [
        result(case.name, status, test=case.test, ops=[case.test], **more)
        for case in cases_of(build)
        if (status := status_of(f"{case.test}::{case.name}"))
    ]
    return save_results(build.with_name(name), lines)


def listed(build, key):
    entries = getattr(spec(build), key)
    return {f"{c.test}::{c.name}" for c in cases_of(build) if any(e.selects(c) for e in entries)}


def test_write_makes_a_target_green_with_an_entry_for_each_cause(tmp_path):
    faults = {"wrong": ["bitwise_or i8", "bitwise_xor size33"], "unsupported": ["i16"]}
    build = make(tmp_path, "jobs: 1  # keep me", dies=["logical_left_shift i32 size2"], **faults)
    done = harness("triage", "--write", cwd=tmp_path)
    assert done.code == 0 and "23 new failures, in " in done.output, done.output
    assert "# keep me" in build.read_text()
    assert listed(build, "exclude") == {"logical_left_shift::sweep[dtype=i32,size=2]"}
    assert all(e.dtype == ["i16"] for e in spec(build).xfail if e.status == "unsupported")
    after = run(cwd=tmp_path)
    causes = {result["cause"] for result in after.results if result["status"] == "xfail"}
    assert sorted(cause for entry in spec(build).xfail for cause in entry.cause) == sorted(causes)
    assert after.code == 0 and after.statuses.count("pass") == CASES - 23
    results = save_results(tmp_path / "after.jsonl", after.results)
    assert "the lists fit the results" in call(tmp_path, "triage", results).output


def test_its_own_run_finds_what_can_be_enabled(tmp_path):
    lists = """
        include: [bitwise_or, bitwise_xor, logical_left_shift]
        exclude:
          - {test: bitwise_and, reason: mended since}
          - {test: bitwise_or, reason: half mended, issue: "https://example.org/1"}
        xfail:
          - {test: bitwise_xor, reason: mended too}
          - {test: logical_left_shift, reason: no wide shifts, status: unsupported}
    """
    build = make(
        tmp_path, dedent(lists), wrong=["bitwise_or i8"], unsupported=["logical_left_shift i32"]
    )
    original = build.read_text()
    done = harness("triage", "--results=kept.jsonl", cwd=tmp_path)
    assert "BUILD.yaml:8: exclude {test: bitwise_and}: 12 cases can be enabled" in done.output
    assert build.read_text() == original
    assert call(tmp_path, "triage", "kept.jsonl", "--write").code == 0
    [exclusion], [xfail] = spec(build).exclude, spec(build).xfail
    assert (exclusion.dtype, exclusion.issue) == (["i8"], "https://example.org/1")
    assert (xfail.dtype, xfail.reason) == (["i32"], "no wide shifts")
    after = run(cwd=tmp_path)
    assert after.code == 0 and after.statuses.count("pass") == CASES - 8


def test_a_regression_is_never_listed(tmp_path):
    build = make(tmp_path)
    old = made_up(build, lambda name: "mismatch" if "i8,size=2" in name else "pass", "old.jsonl")
    new = made_up(build, lambda name: "mismatch" if "i8" in name else "pass")
    done = call(tmp_path, "triage", new, "--write", f"--baseline={old}")
    assert done.code == 1 and "12 regressions" in done.output
    assert len(listed(build, "xfail")) == 4
    assert all("i8,size=2" in name for name in listed(build, "xfail"))


def test_cases_that_did_not_run_are_neither_listed_nor_enabled(tmp_path):
    build = make(tmp_path, "exclude: [{test: bitwise_or, reason: r}]")
    ran = {
        "bitwise_and::sweep[dtype=i8,size=2]": "error",
        "bitwise_or::sweep[dtype=i8,size=2]": "pass",
    }
    call(tmp_path, "triage", made_up(build, ran.get), "--write")
    assert listed(build, "xfail") == {"bitwise_and::sweep[dtype=i8,size=2]"}
    assert len(listed(build, "exclude")) == 11 and not listed(build, "exclude") & set(ran)


def test_an_xfail_whose_status_has_changed_is_replaced(tmp_path):
    build = make(tmp_path, "xfail: [{test: bitwise_or, reason: r}]")
    results = made_up(build, lambda name: "error" if "_or:" in name else "pass")
    call(tmp_path, "triage", results, "--write")
    assert [(entry.test, entry.status) for entry in spec(build).xfail] == [
        (["bitwise_or"], "error")
    ]


def with_causes(build, cause_of, name="results.jsonl", **more):
    """Write the results of a run in which each case had this cause, or with "", passed."""
    lines = [
        result(case.name, "mismatch" if cause else "pass", test=case.test, **more)
        | {"observed": "mismatch" if cause else "pass", "cause": cause, "why": f"why {cause}"}
        for case in cases_of(build)
        if (cause := cause_of(f"{case.test}::{case.name}")) is not None
    ]
    return save_results(build.with_name(name), lines)


def causes_listed(build):
    """Map each case that the xfail list selects to the causes that it may have."""
    pairs = ((c, e) for c in cases_of(build) for e in spec(build).xfail if e.selects(c))
    found = defaultdict(list)
    for case, entry in pairs:
        found[f"{case.test}::{case.name}"] += entry.cause
    return found


@pytest.mark.parametrize("seed", range(6))
def test_each_bug_has_one_exact_entry_from_run_to_run(tmp_path, seed):
    start = ["", "xfail: [{test: '*', reason: old}]", "xfail:\n  - dtype: i8\n    reason: old"]
    build, rng = make(tmp_path, start[seed % 3]), random.Random(seed)
    names = [f"{case.test}::{case.name}" for case in cases_of(build)]
    for choices in (["", "a", "a", "b/1"], ["", "", "a", "b/1", "c: #"], ["b/1"], [""]):
        causes = {name: rng.choice(choices) for name in names}
        results = with_causes(build, causes.get)
        done = call(tmp_path, "triage", results, "--write")
        assert done.code == 0, done.output
        assert causes_listed(build) == {name: [cause] for name, cause in causes.items() if cause}
        assert len(spec(build).xfail) == len(set(causes.values()) - {""})
        assert all(e.reason == "old" or f"why {e.cause[0]}" in e.reason for e in spec(build).xfail)
        assert "the lists fit the results" in call(tmp_path, "triage", results).output


OLD_ENTRIES = """
xfail:
  # The first.
  - test: [bitwise_or,  # a note in a list
           bitwise_xor]
    case: "sweep"  # a note on a key
    reason: &words 'our own words'  # a note on the reason
    issue: "https://example.org/1"

  # The second.
  - {test:   bitwise_and, dtype: i8, reason: *words}  # a last note
jobs: 1
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_older_entries_gain_their_causes_where_they_stand(tmp_path, newline):
    build = make(tmp_path, OLD_ENTRIES)
    before = build.read_text()
    build.write_text(before, newline=newline)

    def cause_of(name):
        if name.startswith("bitwise_and"):
            return "and" * ("i8" in name)
        return "xor" if "xor::sweep[dtype=i8" in name else "or" * name.startswith("bitwise")

    assert call(tmp_path, "triage", with_causes(build, cause_of), "--write").code == 0
    first, second, split_off = spec(build).xfail
    assert (first.cause, first.reason, second.cause) == (["or"], "our own words", ["and"])
    assert (split_off.cause, split_off.issue) == (["xor"], first.issue)
    assert split_off.reason == "why xor (was listed as: our own words)"
    assert causes_listed(build) == {name: [cause_of(name)] for name in listed(build, "xfail")}
    after = build.read_text()
    assert re.findall("#.*", after) == re.findall("#.*", before)
    assert "- {test:   bitwise_and, dtype: i8, cause: and, reason: *words}  # a last note" in after
    assert build.read_bytes().decode() == after.replace("\n", newline)


def test_an_entry_gains_no_cause_while_some_of_its_cases_have_not_run(tmp_path):
    build = make(tmp_path, "xfail: [{test: bitwise_or, reason: r}]")
    results = with_causes(build, lambda name: "a" if "_or::sweep[dtype=i8" in name else None)
    assert "the lists fit the results" in call(tmp_path, "triage", results).output


def test_a_shared_entry_gains_its_cause_only_if_all_its_targets_agree(tmp_path):
    build = make(tmp_path, "xfail: [{test: bitwise_or, reason: r}]")
    before = build.read_text().replace("toy:", "toy: &toy") + "  twin: {<<: *toy}\n"
    build.write_text(before)
    toy, twin = (
        with_causes(build, lambda name: "a" * ("_or:" in name), f"{target}.jsonl", target=target)
        for target in ("toy", "twin")
    )
    done = call(tmp_path, "triage", toy, "--write")
    assert (done.code, "edit by hand" in done.output, build.read_text()) == (0, True, before)
    assert call(tmp_path, "triage", toy, twin, "--write").code == 0
    assert build.read_text() == before.replace("reason", "cause: a, reason")


def test_a_changed_cause_is_a_regression_from_the_baseline(tmp_path):
    build = make(tmp_path)
    old = with_causes(build, lambda name: "a" * ("_or:" in name), "old.jsonl")
    new = with_causes(build, lambda name: "b" * ("_or:" in name))
    done = call(tmp_path, "triage", new, "--write", f"--baseline={old}")
    assert (done.code, "12 regressions" in done.output, spec(build).xfail) == (1, True, [])


def test_a_flaky_entry_keeps_its_passing_cases_as_it_is_widened(tmp_path):
    build = make(tmp_path, "xfail: [{test: bitwise_or, status: flaky, cause: a, reason: r}]")
    results = with_causes(build, lambda name: "a" * ("_xor:" in name))
    results.write_text(results.read_text().replace("mismatch", "flaky"))
    assert call(tmp_path, "triage", results, "--write").code == 0
    assert [entry.test for entry in spec(build).xfail] == [["bitwise_or", "bitwise_xor"]]


def test_passes_at_another_seed_change_no_entry(tmp_path):
    build = make(tmp_path, "xfail: [{test: bitwise_or, cause: a, reason: r}]")
    results = with_causes(build, lambda name: "a" * ("_xor:" in name), seed=1)
    assert "the lists fit the results" in call(tmp_path, "triage", results).output


def test_enable_takes_a_test_out_of_an_entry_that_triage_wrote(tmp_path):
    build = make(tmp_path, "exclude: {cases: {bitwise_or: '*i8,*', bitwise_xor: sweep}, reason: r}")
    rows = r"bitwise_or +excluded +\[cases \*i8,\*\] r\n +bitwise_or +enabled +\[any other case\]"
    assert re.search(rows, call(tmp_path, "list").output)
    assert call(tmp_path, "enable", "bitwise_xor", "--target=toy").code == 0
    assert len(listed(build, "exclude")) == 4
    assert call(tmp_path, "enable", "bitwise_or", "--target=toy").code == 0
    assert not spec(build).exclude


def test_write_takes_effect_though_no_one_reads_the_advice(tmp_path):
    build = make(tmp_path)
    results = made_up(build, lambda name: "mismatch")
    command = [sys.executable, "-u", "-m", "tosa_harness", "triage", results, "--write"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert len(listed(build, "xfail")) == CASES


def test_a_backend_that_cannot_start_is_not_listed(tmp_path):
    build = make(tmp_path)
    write(tmp_path / "faulty.py", "raise ImportError('no driver')")
    original = build.read_text()
    done = harness("triage", "--write", cwd=tmp_path)
    assert done.code == 1 and "no driver" in done.output and build.read_text() == original


@pytest.mark.parametrize("seed", range(12))
def test_the_entries_cover_just_the_failures(tmp_path, seed):
    build, rng = make(tmp_path, ["", "xfail: []", "xfail:"][seed % 3]), random.Random(seed)
    names = [f"{case.test}::{case.name}" for case in cases_of(build)]
    statuses = {
        name: rng.choice(["pass"] * (1 + seed // 2) + ["mismatch", "timeout"]) for name in names
    }
    assert call(tmp_path, "triage", made_up(build, statuses.get), "--write").code == 0
    assert listed(build, "exclude") == {name for name in names if statuses[name] == "timeout"}
    assert listed(build, "xfail") - listed(build, "exclude") == {
        name for name in names if statuses[name] == "mismatch"
    }
    assert len(spec(build).xfail) == 1


def test_a_test_is_run_by_its_name(tmp_path):
    make(tmp_path, wrong=["bitwise_or", "bitwise_xor"])
    done = harness("triage", "bitwise_or", "--jobs=0", cwd=tmp_path)
    assert "ops: bitwise_or;" in done.output and "bitwise_xor" not in done.output, done.output


def test_an_xfail_is_read_from_its_fields_or_from_the_last_releases_message(tmp_path):
    build = make(tmp_path, "xfail: [{test: bitwise_or, status: error, reason: r}]")
    for fields in ({"observed": "error", "message": "?"}, {"message": "error, as expected: r\n?"}):
        lines = [
            result(case.name, "xfail", test=case.test, reason="r", **fields)
            for case in cases_of(build)
            if case.test == "bitwise_or"
        ]
        done = call(tmp_path, "triage", save_results(tmp_path / "r.jsonl", lines))
        assert (done.code, "the lists fit the results" in done.output) == (0, True)


def test_an_entry_in_a_shared_list_file_is_left_to_a_person(tmp_path):
    build = make(tmp_path, "lists: [shared.yaml, own.yaml]")
    shared = write(tmp_path / "shared.yaml", "xfail: [{test: bitwise_or, reason: r}]\n")
    own, before = write(tmp_path / "own.yaml", ""), shared.read_text()
    results = made_up(build, lambda name: "mismatch" if "_xor:" in name else "pass")
    done = call(tmp_path, "triage", results, "--write")
    assert (done.code, "edit by hand" in done.output, "wrote own.yaml" in done.output) == (1, 1, 1)
    assert shared.read_text() == before and "bitwise_xor" in own.read_text()


@pytest.mark.parametrize("in_a_list_file", [False, True])
def test_a_list_that_is_emptied_leaves_no_bare_key(tmp_path, in_a_list_file):
    lists = "exclude:\n  - {test: bitwise_or, reason: r}\nxfail:\n  - {dtype: i8, reason: r}\n"
    write(tmp_path / "known.yaml", "# ours\n" + lists * in_a_list_file)
    wanted = make(tmp_path, "lists: known.yaml").read_text()
    build = make(tmp_path, "lists: known.yaml\n" + lists * (not in_a_list_file))
    assert call(tmp_path, "triage", made_up(build, lambda _: "pass"), "--write").code == 0
    assert (build.read_text(), (tmp_path / "known.yaml").read_text()) == (wanted, "# ours\n")


@pytest.mark.parametrize(
    "entry", ["{test: bitwise_or, reason: r}", "test: bitwise_or\n        reason: r"]
)
def test_an_emptied_list_still_overrides_the_one_that_is_merged(tmp_path, entry):
    build = make(tmp_path)
    keys = 'suite: suite, backend: reference, include: "*", exclude: {test: "*", reason: r}'
    toy = f"  toy:\n    <<: *base\n    exclude:\n      - {entry}\n"
    build.write_text(f"targets:\n  base: &base {{{keys}}}\n{toy}")
    assert call(tmp_path, "triage", made_up(build, lambda _: "pass"), "--write").code == 0
    assert build.read_text().endswith("<<: *base\n    exclude: []\n")


def test_a_mistyped_script_is_not_listed_and_drops_no_entry(tmp_path):
    build = make(tmp_path, "xfail: [{test: bitwise_or, cause: a, reason: r}]")
    options = '{run: [sh, runn.sh, "{graph}", "{inputs}", "{outputs}"]}'
    text = build.read_text().replace("faulty:Faulty", "command").replace("{}", options)
    build.write_text(text)
    done = harness("triage", "--write", "--jobs=0", "-k", "size=2", cwd=tmp_path)
    assert (done.code, build.read_text()) == (1, text)
    assert "runn.sh" in done.output and "the set-up may be broken" in done.output


@pytest.mark.parametrize("status", ["error", "crash", "timeout"])
@pytest.mark.parametrize("is_refusal", [False, True])
def test_only_a_valid_graph_shows_that_the_set_up_works(tmp_path, status, is_refusal):
    build = make(tmp_path)
    results = made_up(build, lambda name: "pass" if "_or:" in name else status, invalid=is_refusal)
    done = call(tmp_path, "triage", results, "--write")
    assert done.code == is_refusal
    assert bool(spec(build).xfail or spec(build).exclude) != is_refusal


def test_a_mended_bug_is_dropped_and_what_the_change_broke_is_accounted_for(tmp_path):
    build = make(tmp_path, "xfail: [{test: bitwise_or, cause: a, reason: r}]")
    old = with_causes(build, lambda name: "a" * ("_or:" in name), "old.jsonl")
    new = with_causes(build, lambda name: "b" * ("i8" in name))
    done = call(tmp_path, "triage", new, "--write", f"--baseline={old}")
    assert "8 cases passed; 4 cases failed in another way; drop it" in done.output
    assert (done.code, spec(build).xfail, "now excuse" in done.output) == (1, [], False)
    done = call(tmp_path, "triage", new, "--write")
    assert "now excuse 16 new failures" in done.output and "--baseline" in done.output


def test_a_new_failure_joins_the_entry_that_has_its_types(tmp_path):
    entries = [f"{{test: bitwise_or, dtype: {t}, cause: a, reason: {t}}}" for t in ("i8", "i16")]
    build = make(tmp_path, f"xfail: [{', '.join(entries)}]")
    results = with_causes(build, lambda name: "a" * ("or:" in name and "i32" not in name))
    assert call(tmp_path, "triage", results, "--write").code == 0
    for entry in spec(build).xfail:
        names = [case.name for case in cases_of(build) if entry.selects(case)]
        assert len(names) == 8 and all(f"dtype={entry.reason}," in name for name in names)
