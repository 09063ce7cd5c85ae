"""`pack`, a runner, and `judge`: the verdict of `run`, and no pass for an answer that is amiss."""

import json
import shutil

import numpy as np
import pytest

from tests.command import write
from tests.daily.project import call
from tests.devices.project import field, make, results_of
from tests.devices.runner import run_pack

PLANTED = "tests.causes.backend:Planted"
FAULTS = [
    *("conv2d_pads_with_zero", "matmul_after_transpose_fails", "clamp_pair_keeps_second"),
    *("add_rounds_towards_zero", "concat_refuses_three"),
]
SAMPLE = ["-k", "chains or quantised or softmax or (two_clamps and i8) or (concat and smoke)"]
SUITE = [f"builtin:tosa_ops/{name}.yaml" for name in ("blocks", "fused_elementwise", "concat")]

# Each has a fault in a pair of ops, which only further runs can place.
CHAINS = """
cases:
  - name: wrong_when_fused
    inputs: {x: {dtype: i8, shape: [40], data: random}}
    graph:
      - {op: bitwise_not, name: a, inputs: {input1: x}}
      - {op: clamp, name: b, inputs: {input: a}, attrs: {min_val: -9, max_val: 9}}
      - {op: clamp, name: c, inputs: {input: b}, attrs: {min_val: -90, max_val: 90}}
      - {op: bitwise_not, name: d, inputs: {input1: c}}
      - {op: reverse, name: y, inputs: {input1: d}, attrs: {axis: 0}}
  - name: does_not_compile
    inputs: {x: {dtype: i8, shape: [1, 4, 4], data: random}}
    let: {zero: "{{ scalar('i8') }}"}
    graph:
      - {op: bitwise_not, name: a, inputs: {input1: x}}
      - {op: transpose, name: b, inputs: {input1: a}, attrs: {perms: [0, 2, 1]}}
      - {op: matmul, name: y, inputs: {A: b, B: x, A_zp: "{{ zero }}", B_zp: "{{ zero }}"}}
"""


def make_faulty(folder, backend):
    write(folder / "chains.yaml", CHAINS)
    make(folder, [*SUITE, "chains.yaml"], backend, options={"faults": FAULTS})


SMALL = """
op: bitwise_not
cases:
  - name: first
    inputs: {input1: {dtype: i8, shape: [9], data: random}}
  - name: second
    inputs: {input1: {dtype: i8, values: [1, 2, 3, 4, 5, 6, 7, 8, 9]}}
    expect: {output: {dtype: i8, values: [-2, -3, -4, -5, -6, -7, -8, -9, -10]}}
  - name: invalid
    inputs: {input1: {dtype: f32, values: [1]}}
    outputs: {output: {dtype: f32, shape: [1]}}
    expect: error
"""


def test_a_sample_has_the_statuses_of_run_and_after_a_follow_up_its_causes(tmp_path):
    make_faulty(tmp_path, PLANTED)
    direct = results_of(tmp_path, "run", *SAMPLE)
    assert {"pass", "mismatch", "error"} <= set(direct.statuses)
    assert call(tmp_path, "pack", *SAMPLE, "-o", "pack").code == 0
    run_pack(tmp_path / "pack", PLANTED, faults=FAULTS)
    first = results_of(tmp_path, "judge", "pack", "--follow-up", "more")
    assert (first.code, field(first, "status")) == (1, field(direct, "status"))
    waiting = [one["cause"].partition("/")[0] for one in first.results if one["needs_follow_up"]]
    assert waiting == ["graph", "graph"]
    assert "tosa-harness judge pack more" in first.output

    run_pack(tmp_path / "more", PLANTED, faults=FAULTS)
    second = results_of(tmp_path, "judge", "more", "pack", "--follow-up=none")
    for name in ("status", "stage", "cause", "judged"):
        assert field(second, name) == field(direct, name)
    assert "No follow-up pack is needed" in second.output
    assert "name the pack that it follows" in call(tmp_path, "judge", "more").output


@pytest.fixture
def project(tmp_path):
    """A project whose backend cannot start, with an answered pack of three runs."""
    folder = tmp_path / "project"
    write(folder / "small.yaml", SMALL)
    make(folder, "small.yaml", "command")
    assert call(folder, "pack", "-o", "pack", "--device=far away").code == 0
    run_pack(folder / "pack")
    return folder


def run_of(project, case, pack="pack"):
    [folder] = (project / pack / "runs").glob(f"small.{case}-*")
    return folder


def test_a_pack_holds_only_what_to_run(project):
    assert call(project, "pack", "-o", "new").code == 0
    folder = run_of(project, "second", "new")
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*")} == {
        *("graph.tosa", "graph.mlir", "signature.json", "inputs", "inputs/input1.npy", "outputs")
    }
    answer = np.load(run_of(project, "second") / "outputs" / "output.npy").tobytes()
    files = [path for path in (project / "new").rglob("*") if path.is_file()]
    assert not any(answer in (data := path.read_bytes()) or b"-9, -10" in data for path in files)
    assert set(results_of(project, "judge", "new").statuses) == {"error"}


def test_a_pack_is_judged_after_it_and_the_project_have_moved(project, tmp_path):
    assert call(project, "pack", project / "small.yaml", "--seed=5", "-o", "../away").code == 0
    run_pack(tmp_path / "away")
    moved, back = project.rename(tmp_path / "moved"), (tmp_path / "away").rename(tmp_path / "back")
    manifest = moved / "small.yaml"
    manifest.write_bytes(manifest.read_bytes().replace(b"\n", b"\r\n"))
    done = results_of(moved, "judge", back, "--report", "page.html", "--junitxml=j.xml", jobs=1)
    assert (done.code, done.statuses) == (0, ["pass"] * 3)
    assert {one["seed"] for one in done.results} == {5}
    assert (moved / "page.html").stat().st_size and (moved / "j.xml").stat().st_size


def cut_off(path):
    path.write_bytes(path.read_bytes()[:-1])


def copy_files(source, destination):
    shutil.copytree(source, destination, dirs_exist_ok=True)


ACCIDENTS = {
    "no output": lambda run, other: (run / "outputs/output.npy").unlink(),
    "no folder": lambda run, other: shutil.rmtree(run),
    "cut off": lambda run, other: cut_off(run / "outputs/output.npy"),
    "empty": lambda run, other: (run / "outputs/output.npy").write_bytes(b""),
    "another's folder": lambda run, other: copy_files(other, run),
    "another's output": lambda run, other: copy_files(other / "outputs", run / "outputs"),
    "a further output": lambda run, other: np.save(run / "outputs/y.npy", [1]),
    "another type": lambda run, other: np.save(run / "outputs/output.npy", np.zeros(9)),
    "changed input": lambda run, other: copy_files(other / "inputs", run / "inputs"),
    "an error too": lambda run, other: (run / "error").write_bytes(b"\xff"),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_answer_that_is_amiss_fails_its_case_alone(project, accident):
    ACCIDENTS[accident](run_of(project, "first"), run_of(project, "second"))
    done = results_of(project, "judge", "pack")
    assert (done.code, done.statuses[1:]) == (1, ["pass", "pass"])
    assert done.statuses[0] in ("error", "mismatch")
    assert done.results[0]["device"] == "far away"


def test_a_runner_can_report_a_hang(project):
    (run_of(project, "first") / "timeout").touch()
    first, *_ = results_of(project, "judge", "pack").results
    assert (first["status"], first["cause"]) == ("timeout", "bitwise_not/timeout")


def test_no_list_excuses_a_missing_answer_and_a_follow_up_asks_for_it_again(project):
    make(
        project, "small.yaml", "command", xfail={"case": "first", "status": "error", "reason": "x"}
    )
    ACCIDENTS["cut off"](run_of(project, "first"), None)
    np.save(run_of(project, "invalid") / "outputs/output.npy", np.zeros(1, np.float32))
    done = results_of(project, "judge", "pack", "--follow-up=more")
    assert done.statuses == ["error", "pass", "error"]
    run_pack(project / "more")
    assert results_of(project, "judge", "pack", "more").statuses == ["xpass", "pass", "pass"]


def test_the_answers_to_an_earlier_pack_are_stale(project):
    shutil.copytree(project / "pack", project / "on_device")
    assert "--force" in call(project, "pack", "-o", "pack").output
    assert call(project, "pack", "-o", "pack", "--force").code == 0
    copy_files(project / "pack", project / "on_device")  # and there, the runner fails to start
    assert results_of(project, "judge", "on_device").statuses == ["error"] * 3


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda p: write(p / "small.yaml", SMALL.replace("-10", "-1")), "test small has changed"),
        (lambda p: make(p, "small.yaml", seed=1), "small::first[device] has another graph"),
        (lambda p: make(p, ["small.yaml", "builtin:tosa_ops/clz.yaml"]), "test clz is new"),
        (lambda p: (p / "pack/pack.json").write_text("{"), "it is damaged"),
        (lambda p: (p / "pack/pack.json").unlink(), "it is no pack"),
    ],
)
def test_a_pack_that_no_longer_fits_is_refused(project, change, complaint):
    change(project)
    done = results_of(project, "judge", "pack")
    assert (done.code, done.results) == (4, [])
    assert complaint in done.output


def test_commands_that_would_lose_or_mix_up_files_are_refused(project):
    assert call(project, "pack", "-o", "other").code == 0
    index = json.loads((project / "pack/pack.json").read_text())
    for words, complaint in [
        (["pack", "-o", ".", "--force"], "neither empty nor a pack"),
        (["judge", "pack", "other"], "is no follow-up of"),
        (["judge", "pack", "--seed=3"], "--seed is for `pack`"),
        (["judge", "pack", "--follow-up=pack", "--force"], "it is being judged"),
    ]:
        done = call(project, *words)
        assert done.code == 4 and complaint in done.output
    assert json.loads((project / "pack/pack.json").read_text()) == index


def test_force_spares_a_folder_with_another_tools_pack_json(project):
    theirs = [write(project / "own" / name, '{"id": "x"}') for name in ("pack.json", "runs/a.json")]
    for words in (["pack", "-o", "own"], ["judge", "pack", "--follow-up=own"]):
        assert call(project, *words, "--force").code == 4
        assert [path.read_text() for path in theirs] == ['{"id": "x"}'] * 2


def test_checks_on_code_are_counted_as_not_applied_and_make_no_xpass(tmp_path):
    check = '    checks: {spirv: "CHECK: OpNothing"}\n  - name: second'
    write(tmp_path / "small.yaml", SMALL.replace("  - name: second", check))
    make(tmp_path, "small.yaml", "spirv", xfail={"case": "first", "reason": "no such code"})
    assert results_of(tmp_path, "run").statuses == ["xfail", "pass", "pass"]
    assert call(tmp_path, "pack", "-o", "pack").code == 0
    run_pack(tmp_path / "pack")
    done = results_of(tmp_path, "judge", "pack")
    assert (done.code, done.results[0]["unchecked"]) == (0, ["spirv"])
    assert "no target here takes, such as small.yaml::first at stage spirv" in done.output


def test_a_judging_that_does_not_run_says_nothing_of_a_follow_up(project):
    done = call(project, "judge", "pack", "--follow-up=more", "--results=small.yaml")
    assert done.code == 4 and "No follow-up" not in done.output


def test_a_follow_up_that_is_not_needed_can_be_run_judged_and_written_again(project):
    for _ in range(2):
        assert "holds no runs" in results_of(project, "judge", "pack", "--follow-up=more").output
    run_pack(project / "more")
    assert results_of(project, "judge", "pack", "more").code == 0
