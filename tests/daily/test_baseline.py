"""`report --baseline` and the causes in the Markdown summary."""

import pytest

from tests.command import run
from tests.daily.project import call, make, result, save_results


def failure(cause, status="mismatch", case="a", **fields):
    why = cause and f"because of {cause}"
    return result(case, status, observed="mismatch", ran=True, cause=cause, why=why, **fields)


def report(folder, now, before=None):
    words = [save_results(folder / "now.jsonl", now)]
    if before:
        words += ["--baseline", save_results(folder / "before.jsonl", before)]
    return call(folder, "report", *words)


@pytest.mark.parametrize("before", ["mismatch", "xfail"])
@pytest.mark.parametrize("now", ["mismatch", "xfail"])
def test_a_changed_cause_is_a_regression(tmp_path, before, now):
    done = report(tmp_path, [failure("nan", now)], [failure("inexact", before)])
    assert done.code == 1 and done.output.startswith("## ✗")
    assert done.output.split("### ")[-1].startswith("Regressions: 1")
    assert f"| {before}: because of inexact | {now}: because of nan |" in done.output


@pytest.mark.parametrize(("before", "now"), [("x", "x"), ("", "x"), ("x", "")])
def test_the_same_cause_or_an_unrecorded_one_is_no_change(tmp_path, before, now):
    done = report(tmp_path, [failure(now, "xfail")], [failure(before, "xfail")])
    assert done.code == 0 and "Nothing has changed" in done.output


def test_at_another_seed_only_a_cause_that_is_new_to_the_target_is_a_regression(tmp_path):
    other = failure("y", "xfail", case="b")
    before = [failure("x", "xfail"), other]
    for cause, seed, code in [("y", 0, 1), ("y", 1, 0), ("z", 1, 1)]:
        now = [failure(cause, "xfail", seed=seed), other | {"seed": seed}]
        assert report(tmp_path, now, before).code == code


def test_a_case_may_have_a_cause_on_each_device(tmp_path):
    both = [failure("x", "xfail", device="one"), failure("y", "xfail", device="two")]
    assert report(tmp_path, both[::-1], both).code == 0
    assert report(tmp_path, [both[0], both[1] | {"cause": "z"}], both).code == 1


def test_the_summary_leads_with_the_causes_the_largest_first(tmp_path):
    now = [failure("rare"), failure("known", "xfail", case="k")]
    now += [failure("common", case=f"c{size}", elements=size, size=size) for size in (8, 2, 4)]
    now += [result("passing")]
    _, heading, table, *_ = report(tmp_path, now).output.split("\n\n")
    assert heading == "### Causes: 2"
    assert table.splitlines()[2:] == [
        "| 3 | common | because of common | toy | add::c2 |",
        "| 1 | rare | because of rare | toy | add::a |",
    ]


def test_a_known_failure_with_more_wrong_elements_is_listed(tmp_path):
    make(tmp_path, "xfail: {test: bitwise_or, reason: r}", wrong=["bitwise_or"])
    [now] = run("bitwise_or::sweep[dtype=i8,size=8]", "--jobs=0", cwd=tmp_path).results
    assert (now["status"], now["wrong"]) == ("xfail", 4)
    done = report(tmp_path, [now], [now | {"wrong": 3}])
    assert done.code == 0 and "### Failing before, and in more elements now: 1" in done.output
    for before in ({"wrong": 5}, {"wrong": 0}, {"wrong": 3, "seed": 1}):
        assert "Nothing has changed" in report(tmp_path, [now], [now | before]).output
