"""Shards, xdist, JUnit, `matrix`, `report`, and this repository's workflow."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest

from tests.command import ROOT, harness, run, write
from tests.daily.project import CASES, call, make, result, save_results
from tosa_backends.toolchain import Bundle, install

LISTS = """
exclude: [{test: bitwise_and, dtype: i8, reason: r}]
xfail: [{test: bitwise_or, dtype: i16, reason: r}]
jobs: 1
"""


def essence(results):
    kept = ("target", "test", "case", "status", "message", "against", "elements")
    return sorted([result[key] for key in kept] for result in results)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make(
        tmp_path_factory.mktemp("ci"), LISTS, wrong=["bitwise_or size8", "bitwise_or i16"]
    ).parent


@pytest.fixture(scope="module")
def whole(project):
    return run("--junitxml=junit.xml", cwd=project)


@pytest.fixture(scope="module")
def shards(project):
    jobs = json.loads(harness("matrix", "--shards=3", cwd=project).output)["include"]
    files = [project / "shards" / f"{index}.jsonl" for index in range(len(jobs))]
    for index, (job, file) in enumerate(zip(jobs, files, strict=True)):
        words = [f"--target={job['target']}", f"--shard={job['shard']}", f"--results={file}"]
        # As on separate machines, sets have another order in each shard.
        harness("run", *words, cwd=project, env={"PYTHONHASHSEED": str(index)})
    return files


def test_merged_shards_equal_an_unsharded_run(project, whole, shards):
    done = harness("report", "shards", "--results=merged.jsonl", "--report=r.html", cwd=project)
    assert done.code == 1 and f"2 of {CASES} results fail\n" in done.output
    merged = map(json.loads, (project / "merged.jsonl").read_text().splitlines())
    assert essence(merged) == essence(whole.results)
    sizes = [len(file.read_text().splitlines()) for file in shards]
    assert sum(sizes) == CASES and min(sizes) >= 14
    assert "incomplete" not in call(project, "report", "merged.jsonl").output


def test_report_notices_what_is_missing_or_cut_off(tmp_path, shards):
    assert "shard 2/3 of toy is missing" in call(tmp_path, "report", *shards[::2]).output
    assert "target gpu is missing" in call(tmp_path, "report", *shards, "--target=gpu").output
    text, cut = shards[1].read_text(), tmp_path / "cut.jsonl"
    for kept, said in [
        (text[:-20], "cut off"),
        (text[: text.index("\n") + 1], "has 1 of"),
        ("", "no results"),
    ]:
        cut.write_text(kept)
        assert said in call(tmp_path, "report", *shards[::2], cut).output


def test_an_incomplete_run_fails_though_every_result_is_green(tmp_path):
    file = save_results(tmp_path / "r.jsonl", [result("a", shard="1/2", total=1)])
    assert call(tmp_path, "report", file).code == 1
    other = save_results(tmp_path / "s.jsonl", [result("b", shard="2/2", total=1)])
    assert call(tmp_path, "report", file, other).code == 0


def test_a_gap_shows_in_files_that_were_joined(tmp_path):
    jobs = [("a", "one", "1/2"), ("b", "one", "2/2"), ("a", "two", "1/2"), ("a", "one", "2/2")]
    lines = [result(case, target=target, shard=shard, total=1) for case, target, shard in jobs]
    done = call(tmp_path, "report", save_results(tmp_path / "r.jsonl", lines))
    assert "shard 2/2 of two is missing" in done.output and "1/2 and 2/2 overlap" in done.output


def test_report_compares_and_adds_to_the_step_summary(tmp_path, monkeypatch):
    old = [result("broke"), result("mended", "error"), result("gone"), result("same")]
    new = [
        result("broke", "mismatch", message="<b>a|b</b> [x](y)"),
        result("mended"),
        result("same"),
    ]
    (step := tmp_path / "step.md").write_text("before\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(step))
    files = save_results(tmp_path / "new.jsonl", new), save_results(tmp_path / "old.jsonl", old)
    assert call(tmp_path, "report", files[0], "--baseline", files[1]).code == 1
    before, _causes, regressions, fixed, gone = step.read_text().split("### ")
    assert before.startswith("before\n## ✗")
    assert regressions.startswith("Regressions: 1") and r"\<b\>a\|b\</b\> \[x\](y)" in regressions
    assert "mended" in fixed and "gone" in gone and "same" not in step.read_text()


def test_a_flood_of_failures_fits_a_step_summary(tmp_path):
    flood = [result(f"c{i}", "error", message="|" * 600) for i in range(3000)]
    file = save_results(tmp_path / "r.jsonl", [*flood, result("rare", "crash")])
    call(tmp_path, "report", file, "--summary=s.md")
    assert (tmp_path / "s.md").stat().st_size < 1 << 20
    assert "rare" in (tmp_path / "s.md").read_text()


def test_report_refuses_a_file_of_something_else(tmp_path):
    (tmp_path / "r.jsonl").write_text("hello\n")
    done = call(tmp_path, "report", "r.jsonl")
    assert (done.code, done.output) == (4, "r.jsonl:1: this is not a result line\n")
    done = call(tmp_path, "report", save_results(tmp_path / "r.jsonl", [result("a", ops=None)]))
    assert done.code == 4 and "ops: Input should be a valid list" in done.output


def test_matrix_keeps_to_the_cases_and_to_githubs_limit(project):
    assert len(json.loads(call(project, "matrix", "--shards=200").output)["include"]) == CASES
    done = call(ROOT, "matrix", "--shards=100")
    assert done.code == 4 and "limit of 256" in done.output


def test_junit_has_each_case_that_ran(project, whole):
    cases = list(ElementTree.parse(project / "junit.xml").iter("testcase"))
    assert len(cases) == len(whole.results) - whole.statuses.count("excluded")
    failures = [failure.text for case in cases for failure in case.iter("failure")]
    assert len(failures) == 2 and all("elements differ" in text for text in failures)


@contextmanager
def hosts_on_loopback(project, *environments):
    serve = (
        "import os, execnet.script.socketserver as server\n"
        "from execnet.gateway_base import get_execmodel\n"
        "server.print_ = lambda *words: None\n"
        "server.execmodel = model = get_execmodel('thread')\n"
        "listening = server.bind_and_listen(('127.0.0.1', 0), model)\n"
        "print(listening.getsockname()[1], flush=True)\n"
        "server.startserver(listening)\n"
    )
    command = [sys.executable, "-c", serve]
    hosts = [
        subprocess.Popen(command, cwd=project, env=os.environ | env, stdout=subprocess.PIPE)
        for env in environments
    ]
    try:
        ports = [int(host.stdout.readline()) for host in hosts]
        yield ["--dist=load", *(f"--tx=socket=127.0.0.1:{port}//chdir={project}" for port in ports)]
    finally:
        for host in hosts:
            host.kill()
            host.communicate()


def test_xdist_over_gateways_on_loopback_gives_the_same_results(project, whole):
    with hosts_on_loopback(project, {}, {}) as gateways:
        spread = run(*gateways, "-v", cwd=project)
    assert spread.code == 1 and "[gw0]" in spread.output and "[gw1]" in spread.output
    assert essence(spread.results) == essence(whole.results)
    assert {result["total"] for result in spread.results} == {CASES}


def test_hosts_may_have_the_package_in_different_places(tmp_path):
    for name in ("harness", "suites"):
        shutil.copytree(ROOT / name, tmp_path / "elsewhere" / name)
    moved = {"PYTHONPATH": str(tmp_path / "elsewhere" / "harness")}
    target = "{suite: 'builtin:tosa_ops/abs.yaml', backend: reference, include: '*', jobs: 0}"
    project = write(tmp_path / "no popen" / "BUILD.yaml", f"targets: {{t: {target}}}").parent
    with hosts_on_loopback(project, {}, moved) as gateways:
        spread = run(*gateways, cwd=project)
    assert (spread.code, set(spread.statuses)) == (0, {"pass"}), spread.output


@pytest.mark.parametrize("mode", ["each", "loadfile", "loadscope", "loadgroup", "worksteal"])
def test_each_way_to_distribute_runs_every_case(project, whole, mode):
    spread = run("-n2", f"--dist={mode}", "--jobs=0", cwd=project)
    assert essence(spread.results) == essence(whole.results * (2 if mode == "each" else 1))


@pytest.mark.parametrize("spread", [[], ["-n1"]])
def test_a_shard_with_no_case_is_green(project, spread):
    assert run("--shard=99/99", "--jobs=0", *spread, cwd=project).code == 0


def test_a_case_that_takes_an_xdist_worker_with_it_is_a_crash(tmp_path):
    make(tmp_path, dies=["bitwise_or i8 size2"])
    done = run("-n1", "--jobs=0", cwd=tmp_path)
    assert (done.code, sorted(done.statuses)) == (1, ["crash"] + ["pass"] * (CASES - 1))
    assert {result["total"] for result in done.results} == {CASES}


def test_a_worker_that_is_lost_before_its_first_case_fails_the_run(tmp_path):
    make(tmp_path)
    lost = """
        import os, time, pytest

        pytest_plugins = ["tosa_harness.plugin"]

        @pytest.hookimpl(optionalhook=True)
        def pytest_xdist_node_collection_finished():
            open("collected", "w").close()

        def pytest_collection():
            while os.getenv("PYTEST_XDIST_WORKER") == "gw1":
                if os.path.exists("collected"):
                    os._exit(1)
                time.sleep(0.05)
    """
    write(tmp_path / "conftest.py", lost)
    words = ["-n2", "--max-worker-restart=0", "--jobs=0"]
    done = run(*words, cwd=tmp_path, module="pytest", env={"PYTEST_XDIST_WORKER": ""})
    assert (done.code, done.results, "a worker was lost" in done.output) == (2, [], True)


def test_the_report_of_a_run_that_stopped_says_so(project, tmp_path):
    run("-x", "--jobs=0", f"--report={tmp_path}/r.html", cwd=project)
    assert f"of its {CASES} results" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize("option", ["--results", "--report"])
def test_a_full_disk_is_named(project, option):
    done = harness("run", "bitwise_xor", "--jobs=0", f"{option}=/dev/full", cwd=project)
    assert (done.code, "/dev/full: cannot write it: No space" in done.output) == (4, True)


@pytest.mark.parametrize("words", [["report", "r.jsonl"], ["run", "--jobs=0"]])
def test_a_reader_that_has_gone_does_not_turn_a_failure_green(tmp_path, words):
    make(tmp_path, wrong=["bitwise_or"])
    save_results(tmp_path / "r.jsonl", [result("a", "mismatch")])
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "tosa_harness", *words]
    assert subprocess.run(command, cwd=tmp_path, stdout=writing).returncode != 0
    os.close(writing)


def test_report_takes_text_that_is_no_unicode_and_any_number_of_shards(tmp_path):
    line = result("a", "error", message="caf\udce9", shard=f"1/{10**12}", total=1)
    done = harness("report", save_results(tmp_path / "r.jsonl", [line]), "--report=r", cwd=tmp_path)
    assert (done.code, "caf" in done.output, "is missing" in done.output) == (1, True, True)


def test_actionlint_accepts_the_workflow():
    actionlint = Bundle("actionlint", ("actionlint",), "conda install -c conda-forge actionlint")
    program = install(actionlint, "the workflow is checked by actionlint") / "bin" / "actionlint"
    [workflow] = (ROOT / ".github" / "workflows").iterdir()
    done = subprocess.run([program, workflow], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
