"""An output replaces only an empty file or one of its own kind, and only for a valid command."""

import json
import subprocess
import sys

import pytest

from tests.command import harness, write
from tests.daily.project import call, make, result, save_results

OUTPUTS = ["--results=r.jsonl", "--report=r.html", "--junitxml=j.xml"]
ONE_CASE = "bitwise_or::sweep[dtype=i8,size=2]"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {p: p.read_bytes() for p in files if not {".pytest_cache", "__pycache__"} & {*p.parts}}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A project after a run, with one output of each kind."""
    folder = make(tmp_path_factory.mktemp("outputs"), "jobs: 0").parent
    assert harness("run", ONE_CASE, *OUTPUTS, cwd=folder).code == 0
    assert call(folder, "report", "r.jsonl", "--summary=s.md").code == 0
    write(folder / "notes.jsonl", '{"note": "mine"}\n')
    (folder / "link").symlink_to("faulty.py")
    return folder


@pytest.mark.parametrize(
    "victim", ["BUILD.yaml", "suite/bitwise_or.yaml", "faulty.py", "link", "notes.jsonl", "j.xml"]
)
@pytest.mark.parametrize(
    "words",
    [
        ["report", "r.jsonl", "--results"],
        ["report", "r.jsonl", "--report"],
        ["report", "r.jsonl", "--summary"],
        ["triage", "--results"],
        ["coverage", "--results"],
    ],
)
def test_other_files_are_not_replaced(project, words, victim):
    before = contents(project)
    done = call(project, *words, victim)
    assert (done.code, "is not replaced" in done.output) == (4, True)
    assert contents(project) == before


@pytest.mark.parametrize(
    "words",
    [
        ["--results=link"],
        ["--report=r.jsonl"],
        ["--junitxml=BUILD.yaml"],
        ["--results=same", "--report=same"],
        [*OUTPUTS, "--target=tyo"],
        [*OUTPUTS, "-k", "nothing"],
        [*OUTPUTS, "--collect-only"],
        [*OUTPUTS, "--artifacts=faulty.py"],
    ],
)
def test_a_run_that_is_refused_or_runs_nothing_writes_nothing(project, words):
    before = contents(project)
    assert harness("run", *words, cwd=project).code in (
        [0] if "--collect-only" in words else [4, 5]
    )
    assert contents(project) == before


def test_faulty_lists_leave_the_last_outputs(tmp_path):
    make(tmp_path, "jobs: 0")
    harness("run", ONE_CASE, *OUTPUTS, cwd=tmp_path)
    make(tmp_path, "exclude: [{test: gone, reason: r}]")
    before = contents(tmp_path)
    assert harness("run", *OUTPUTS, cwd=tmp_path).code == 4
    assert call(tmp_path, "triage", "--results=r.jsonl").code == 4
    assert contents(tmp_path) == before


def test_each_output_replaces_its_own_kind_and_an_empty_file(tmp_path):
    make(tmp_path, "jobs: 0")
    (tmp_path / "r.html").touch()
    for size in (2, 33):
        case = f"sweep[dtype=i8,size={size}]"
        assert harness("run", f"bitwise_or::{case}", *OUTPUTS, cwd=tmp_path).code == 0
        assert all(case in (tmp_path / name).read_text() for name in ("r.jsonl", "r.html", "j.xml"))
        words = ["--results=all.jsonl", "--report=r.html", "--summary=s.md"]
        assert call(tmp_path, "report", "r.jsonl", *words).code == 0
        assert json.loads((tmp_path / "all.jsonl").read_text())["case"] == case


@pytest.mark.parametrize("option", ["--report", "--summary", "--results"])
def test_a_shard_that_the_shell_made_the_output_is_kept(tmp_path, option):
    lines = [result(f"c{n}", shard=f"{n}/2", total=1) for n in (1, 2)]
    shards = [save_results(tmp_path / f"{n}.jsonl", [line]) for n, line in enumerate(lines)]
    before = contents(tmp_path)
    assert call(tmp_path, "report", option, *shards).code == 4
    assert contents(tmp_path) == before


def test_standard_output_and_the_step_summary_are_added_to(project, tmp_path, monkeypatch):
    log = write(tmp_path / "log", "earlier\n")
    for words in (["run", ONE_CASE], ["report", "r.jsonl"]):
        with log.open("a") as stdout:
            command = [sys.executable, "-m", "tosa_harness", *words, "--results=/dev/stdout"]
            assert subprocess.run(command, cwd=project, stdout=stdout).returncode == 0
    assert log.read_text().startswith("earlier\n") and log.read_text().count('"format": 1') == 2
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(log))
    assert call(project, "report", "r.jsonl", f"--summary={log}").code == 0
    assert log.read_text().startswith("earlier\n") and log.read_text().count("## ✓") == 2


def test_artifacts_leave_a_users_files_alone(tmp_path):
    make(tmp_path, "jobs: 0", wrong=["bitwise_or"], note="first")
    harness("run", ONE_CASE, "--artifacts=kept", cwd=tmp_path)
    [folder] = tmp_path.glob("kept/toy/bitwise_or/sweep*")
    mine = [write(folder / name, "mine") for name in ("notes.txt", "inputs/x.npy", "graph.mlir")]
    (folder / "log.txt").unlink()
    (folder / "log.txt").symlink_to(tmp_path / "faulty.py")
    make(tmp_path, "jobs: 0", unsupported=["bitwise_or"], note="second")
    done = harness("run", ONE_CASE, "--artifacts=kept", cwd=tmp_path)
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert "class Faulty" in (tmp_path / "faulty.py").read_text()
    assert "left as they are: graph.mlir" in done.output
    assert "second" in (folder / "code-toy.source.txt").read_text()
    assert not list(folder.glob("actual/*")), "the first failure's outputs would mislead"


def test_artifacts_of_the_last_release_are_replaced(tmp_path):
    make(tmp_path, "jobs: 0", wrong=["bitwise_or"])
    harness("run", ONE_CASE, "--artifacts=kept", cwd=tmp_path)
    [index] = tmp_path.glob("kept/toy/bitwise_or/*/.written.json")
    index.unlink()
    log, notes = (write(index.with_name(name), "old") for name in ("log.txt", "notes.txt"))
    assert (
        "left as they are" not in harness("run", ONE_CASE, "--artifacts=kept", cwd=tmp_path).output
    )
    assert log.read_text().startswith("mismatch") and notes.read_text() == "old"


@pytest.mark.parametrize("words", [["reduce", ONE_CASE], ["fuzz", "--cases=1"]])
def test_a_file_in_place_of_an_output_folder_is_refused_at_once(project, words):
    done = call(project, *words, "--output=faulty.py")
    assert (done.code, "is no folder" in done.output) == (4, True)


def test_a_targets_results_that_the_shell_made_the_output_are_kept(tmp_path):
    files = [save_results(tmp_path / f"{t}.jsonl", [result("c", target=t)]) for t in ("a", "b")]
    before = contents(tmp_path)
    assert call(tmp_path, "report", "--results", *files).code == 4
    assert contents(tmp_path) == before
