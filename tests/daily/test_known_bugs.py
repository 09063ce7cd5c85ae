"""Known bugs by cause: `cause` and `seed` in a target, and the causes that end a failing run."""

import re
import shlex
from unittest.mock import Mock

import pytest

from tests.command import harness, run, write
from tests.daily.project import MANIFEST, call, save_results
from tosa_harness.engine.result import Result
from tosa_harness.report.progress import Progress

BACKEND = """
import os, time
import numpy as np
from tosa_harness import Backend, load_backend

class Buggy(Backend):
    def __init__(self, fault="", sizes=(2, 5, 8, 33), seconds=0):
        if fault == "no_driver":
            raise RuntimeError("no driver")
        self.fault, self.sizes, self.seconds = fault, sizes, seconds
        self.reference = load_backend("reference")

    def run(self, graph, inputs):
        time.sleep(self.seconds)
        output = self.reference.run(graph, inputs)["output"]
        if output.size in self.sizes and graph.nodes[0].op == "bitwise_or":
            if self.fault == "error":
                raise RuntimeError("out of registers")
            if self.fault == "constant":
                output = np.full_like(output, 77)
        elif self.fault and graph.nodes[0].op == "bitwise_xor":
            raise RuntimeError("no such instruction")
        return {"output": output}
"""


def project(folder, *lines, ops=("bitwise_or",)):
    write(folder / "buggy.py", BACKEND)
    for op in ops:
        write(folder / "suite" / f"{op}.yaml", MANIFEST % op)
    lines = ["suite: suite", "backend: buggy:Buggy", "include: ['*']", "jobs: 0", *lines]
    text = "targets:\n  toy: &toy\n" + "".join(f"    {line}\n" for line in lines)
    return write(folder / "BUILD.yaml", text)


def run_with(folder, *options, seed=None):
    words = [f"--option={option}" for option in options] + [f"--seed={seed}"] * (seed is not None)
    return run("--target=toy", *words, cwd=folder)


def sizes_with(done, status):
    cases = (result["case"] for result in done.results if result["status"] == status)
    return {int(re.search(r"size=(\d+)", case)[1]) for case in cases}


@pytest.fixture(scope="module")
def cause(tmp_path_factory):
    """The cause of the fault `error`."""
    folder = project(tmp_path_factory.mktemp("cause")).parent
    [name] = {result["cause"] for result in run_with(folder, "fault=error").results}
    assert name
    return name


def test_at_the_targets_seed_an_entry_is_exact(tmp_path, cause):
    entry = f"{{case: ['*size=2]', '*size=5]'], cause: [other, '{cause}'], reason: r}}"
    project(tmp_path, "seed: 3", f"xfail: {entry}")
    done = run_with(tmp_path, "fault=error", "sizes=[5, 8]")
    assert {result["seed"] for result in done.results} == {3}
    found = [sizes_with(done, status) for status in ("xpass", "xfail", "error", "pass")]
    assert (done.code, found) == (1, [{2}, {5}, {8}, {33}])
    assert "knows this cause, but does not list this case" in done.output
    assert {r["cause"] for r in done.results if r["status"] == "xfail"} == {cause}
    assert "no entry lists" not in done.output

    done = run_with(tmp_path, "fault=error", "sizes=[5, 8]", seed=0)
    assert (done.code, sizes_with(done, "xfail"), sizes_with(done, "pass")) == (0, {5, 8}, {2, 33})
    note = "a known cause excused 3 cases that no entry lists"
    results = save_results(tmp_path / "r.jsonl", done.results)
    assert note in done.output and note in call(tmp_path, "report", results).output
    assert all("--seed=0" in r["rerun"] for r in done.results if r["status"] == "xfail")


@pytest.mark.parametrize("seed", [0, 1])
def test_an_entry_excuses_no_other_cause(tmp_path, cause, seed):
    project(tmp_path, f"xfail: {{test: bitwise_or, cause: '{cause}', reason: r}}")
    done = run_with(tmp_path, "fault=constant", seed=seed)
    assert (done.code, set(done.statuses)) == (1, {"mismatch"})
    assert (f"expects a failure with the cause {cause}" in done.output) == (seed == 0)


def test_at_another_seed_an_entry_keeps_to_its_device_and_one_with_no_cause_to_its_cases(
    tmp_path, cause
):
    elsewhere = f"{{device: another, cause: '{cause}', reason: r}}"
    plain = "{case: ['*size=2]', '*size=5]'], status: error, reason: r}"
    project(tmp_path, f"xfail: [{elsewhere}, {plain}]")
    done = run_with(tmp_path, "fault=error", "sizes=[5, 8]", seed=1)
    assert [sizes_with(done, status) for status in ("xpass", "xfail", "error")] == [{2}, {5}, {8}]


@pytest.mark.parametrize(("entry", "status"), [("dtype: f16", "pass"), ("case: refused", "xpass")])
def test_a_refusal_is_an_xpass_only_for_an_entry_that_names_its_case(tmp_path, entry, status):
    target = f"suite: builtin:tosa_ops/abs.yaml, include: ['*'], xfail: [{{{entry}, reason: r}}]"
    write(tmp_path / "BUILD.yaml", f"targets: {{mine: {{backend: reference, {target}}}}}")
    done = run("-k", "refused and f16 and not bf16", "--jobs=0", cwd=tmp_path)
    assert [result["status"] for result in done.results] == [status]


def test_a_backend_that_cannot_start_is_never_excused(tmp_path):
    project(tmp_path)
    name = run_with(tmp_path, "fault=no_driver").results[0]["cause"] or "none"
    project(tmp_path, f"xfail: {{test: '*', cause: '{name}', reason: r}}")
    done = run_with(tmp_path, "fault=no_driver", seed=1)
    assert (done.code, set(done.statuses)) == (1, {"error"})


def test_triage_lists_a_cause_that_only_another_seed_shows(tmp_path):
    build = project(tmp_path)
    at_0, at_4 = run_with(tmp_path), run_with(tmp_path, "fault=error", "sizes=[5]", seed=4)
    results = save_results(tmp_path / "r.jsonl", at_0.results + at_4.results)
    assert call(tmp_path, "triage", results, "--write").code == 0
    assert "seed: 4" in build.read_text()
    assert run_with(tmp_path, "fault=error", "sizes=[8]", seed=5).code == 0
    assert run_with(tmp_path).code == 0
    now_at_0 = run_with(tmp_path, "fault=error", "sizes=[5]")
    assert sizes_with(now_at_0, "error") == {5}
    call(tmp_path, "triage", save_results(results, now_at_0.results), "--write")
    assert "seed: 4" not in build.read_text() and build.read_text().count("cause:") == 1


def test_targets_of_one_run_each_have_their_own_seed(tmp_path):
    build = project(tmp_path, "options: {fault: constant}")
    build.write_text(build.read_text() + "  other: {<<: *toy, seed: 9}\n")
    shards = [run(f"--shard={number}/2", cwd=tmp_path).results for number in (1, 2)]
    alone = run("--target=toy", "--seed=9", cwd=tmp_path).results
    messages = {
        target: {r["case"]: r["message"] for r in shards[0] + shards[1] if r["target"] == target}
        for target in ("toy", "other")
    }
    assert messages["other"] == {r["case"]: r["message"] for r in alone} != messages["toy"]
    files = [save_results(tmp_path / f"{n}.jsonl", shard) for n, shard in enumerate(shards)]
    assert "ncomplete" not in call(tmp_path, "report", *files).output
    assert "shard 2/2 of toy is missing" in call(tmp_path, "report", files[0]).output


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("{test: bitwise_or, cause: [], reason: r}", "`cause` is empty"),
        ("{cause: a, reason: r}", "an entry needs one of"),
        ("{test: bitwise_or, seed: 1, reason: r}", "needs `cause`"),
        ("{cases: [sweep], reason: r}", "write `case`"),
        ("{cases: {bitwise_or: []}, reason: r}", "cannot be empty"),
        ("{cases: {bitwise_or: sweep, gone: sweep}, reason: r}", "no test is named 'gone'"),
    ],
)
def test_a_faulty_entry_is_refused(tmp_path, entry, complaint):
    project(tmp_path, f"xfail: {entry}")
    done = call(tmp_path, "check")
    assert done.code and complaint in done.output and "BUILD.yaml:7" in done.output, done.output


def test_a_failing_run_leads_with_its_causes_and_shows_one_case_of_each(tmp_path):
    project(tmp_path, "options: {fault: error, sizes: [5, 33]}", ops=["bitwise_or", "bitwise_xor"])
    done = run(cwd=tmp_path)
    before, _, rest = done.output.partition("2 causes of 18 failures")
    causes, _, details = rest.partition("= FAILURES =")
    assert len(before.strip().splitlines()) <= 5
    assert details.count("rerun: ") == 2 and "16 more failures; -v shows them all" in details
    first, second = causes.split("\n6 failures: ")
    assert "\n12 failures: " in first and "ops: bitwise_xor; types: i16, i32, i8" in first
    assert "out of registers" in second and "smallest: bitwise_or::sweep[dtype=i8,size=5]" in second
    again = run(*shlex.split(re.search("rerun: (.*)", second)[1])[2:], cwd=tmp_path)
    assert [r["case"] for r in again.results] == ["sweep[dtype=i8,size=5]"]
    assert "progress:" not in again.output
    assert harness("run", "-v", cwd=tmp_path).output.count("rerun: ") == 18 + 2


def test_a_green_run_prints_a_line_for_each_target_and_with_v_one_for_each_op():
    words = ["run", "-m", "smoke", "--target=reference", "--jobs=0"]
    lines = [line for line in harness(*words).output.splitlines() if line]
    assert len(lines) <= 7 and any(line.startswith("reference (numpy): ") for line in lines)
    assert re.search(r"^abs +\d+ pass$", harness(*words, "-v").output, re.MULTILINE)


def test_a_long_run_shows_progress_with_an_estimate(tmp_path):
    project(tmp_path, "options: {seconds: 0.8}", "exclude: {dtype: i32, reason: r}")
    done = run("-q", cwd=tmp_path)
    assert re.search(
        r"progress: \d of 8 \(\d+%\), 0 failed, in \d+ s; about \d+ s left", done.output
    )


def test_the_estimate_leaves_the_start_up_out(monkeypatch):
    clock = iter([0, 60, 61, 64])
    monkeypatch.setattr("tosa_harness.report.progress.time", Mock(monotonic=clock.__next__))
    progress = Progress()
    passed = Result(target="t", backend="b", test="t", case="c", status="pass", total=13)
    *early, line = (progress.add(passed) for _ in range(3))
    assert early == ["", ""] and line.endswith("in 64 s; about 20 s left")


def test_a_green_run_with_no_pass_says_so(tmp_path, cause):
    project(tmp_path, f"xfail: {{cause: '{cause}', test: '*', reason: r}}")
    done = run_with(tmp_path, "fault=error")
    assert (done.code, "12 xfail; NO VALID GRAPH PASSED" in done.output) == (0, True)
    results = save_results(tmp_path / "r.jsonl", done.results)
    assert "No valid graph passed" in call(tmp_path, "report", results).output
