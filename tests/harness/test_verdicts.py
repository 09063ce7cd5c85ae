"""What passes, what fails, and what a failure says."""

import os
import shlex
import subprocess

import numpy as np
import pytest

from tests.command import ACTIVATED, run, write
from tests.harness.samples import FAULTY, WITH_FAULTY, binary, manifest, project, run_in, unary
from tosa_harness import Backend, load_backend
from tosa_harness.cases.files import read_cases
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge

CHAIN = """
cases:
  - name: chain
    inputs: {x: {dtype: f32, shape: [9], data: random, range: [0.5, 2]}}
    graph:
      - {op: exp, name: a, inputs: {input1: x}}
      - {op: add, name: b, inputs: {input1: a, input2: x}}
      - {op: log, name: c, inputs: {input1: b}}
      - {op: sub, name: d, inputs: {input1: c, input2: x}}
"""


def test_a_wrong_expect_is_a_mismatch_on_each_backend(tmp_path):
    wrong_int = binary("add", "int", more=", expect: {output: {dtype: i32, values: [2, -5]}}")
    wrong_float = unary(
        "exp", "float", values="[0, 1]", more=", expect: {output: {values: [1, 2.7183]}}"
    )
    wrong_nan = unary("log", "nan", values="[-1, 1]", more=", expect: {output: {values: [0, 0]}}")
    manifest(tmp_path / "t.yaml", wrong_int, wrong_float, wrong_nan)
    done = run_in(tmp_path, "t.yaml")
    assert (done.code, done.statuses) == (1, ["mismatch"] * 9)
    assert {result["target"] for result in done.results} == {"reference", "spirv", "wgsl"}


@pytest.mark.parametrize(
    ("case", "right", "wrong"),
    [
        (binary("add", "a", "f16", "[60000, 1]", "@"), "inf, 2", "65504, 2"),
        (unary("exp", values="[100, 0]", more="@"), "inf, 1", "3.4e38, 1"),
        (unary("sin", values="[1e9, 0]", more="@"), "0.546, 0", "55, 0"),
    ],
)
def test_a_wrong_expect_cannot_hide_behind_an_overflow_or_a_wide_bound(
    tmp_path, case, right, wrong
):
    for values, status in ((right, "pass"), (wrong, "mismatch")):
        text = case.replace("@", f", expect: {{output: {{values: [{values}]}}}}")
        [one] = read_cases(manifest(tmp_path / "t.yaml", text))
        assert Attempt(Judge(one.trial(0)), load_backend("reference")).once().status == status


def test_a_failure_is_enough_to_start_from(tmp_path):
    manifest(tmp_path / "my t.yaml", binary("add", "sweep", more=", matrix: {n: [1, 2]}"))
    done = run_in(
        tmp_path,
        "my t.yaml",
        f"--backend={FAULTY}:WrongOnNegatives",
        "--artifacts=kept",
        "--seed",
        "3",
    )
    assert f"my t.yaml:2: sweep[n=1] on {FAULTY}:WrongOnNegatives (Test Device 1.0)" in done.output
    assert "add i32: 1 of 2 elements differ; the rule is exact" in done.output
    assert (
        "[1]    -2 (0xfffffffe)  -2 (0xfffffffe)  -4 (0xfffffffc)  -3 (0xfffffffd)" in done.output
    )
    rerun = shlex.split(done.results[1]["rerun"])
    assert (rerun[:2], "--seed=3" in rerun) == (["tosa-harness", "run"], True)
    assert [(r["case"], r["status"]) for r in run_in(tmp_path, *rerun[2:]).results] == [
        ("sweep[n=2]", "mismatch")
    ]
    [folder] = tmp_path.glob("kept/*/*/sweep?n=1?")
    assert np.load(folder / "actual/output.npy").tolist() == [2, -3]
    assert np.load(folder / "expected/output.npy").tolist() == [2, -4]
    assert "tosa.add" in (folder / "graph.mlir").read_text()
    replay = subprocess.run(
        [folder / "replay.sh"], env=os.environ | WITH_FAULTY | ACTIVATED, capture_output=True
    )
    assert (replay.returncode, b"1 of 2 elements differ" in replay.stdout) == (1, True)


def test_results_say_what_they_were_held_against(tmp_path):
    stated = binary("add", "stated", more=", expect: {output: {values: [2, -4]}}")
    invalid = binary("add", "invalid", "i8", more=", expect: error")
    manifest(tmp_path / "t.yaml", binary("add"), stated, invalid)
    done = run_in(tmp_path, "t.yaml", "--backend=reference", "--backend=spirv", "--jobs=0")
    assert done.statuses == ["pass"] * 6
    assert [r["against"] for r in done.results] == [
        "self",
        "oracle",
        "expect",
        "expect",
        "self",
        "self",
    ]
    assert done.results[0].keys() >= {
        "format",
        "backend",
        "device",
        "ops",
        "stage",
        "message",
        "seconds",
    }


def test_expect_error_needs_an_invalid_graph_and_a_refusal(tmp_path):
    cases = (
        binary("add", "invalid", "i8", more=", expect: error"),
        binary("add", more=", expect: error"),
    )
    manifest(tmp_path / "t.yaml", *cases)
    assert (
        run_in(tmp_path, "t.yaml", f"--backend={FAULTY}:Gullible", "--jobs=0").statuses
        == ["mismatch"] * 2
    )
    assert run_in(tmp_path, "t.yaml", "--backend=reference", "--jobs=0").statuses == [
        "pass",
        "mismatch",
    ]


def test_a_case_that_checks_nothing_fails(tmp_path):
    manifest(
        tmp_path / "t.yaml",
        binary("add", values="[1, 2147483647]"),
        unary("sin", "huge", values="[1e9]"),
    )
    done = run_in(tmp_path, "t.yaml", "--backend=reference", "--jobs=0")
    assert (done.code, done.statuses) == (1, ["unpredictable"] * 2)
    assert "overflows i32 at index [1]" in done.results[0]["message"]
    assert "constrains no element" in done.results[1]["message"]


def test_flushing_subnormals_is_allowed(tmp_path):
    tiny = "[1e-40, -1e-40, 1]"
    manifest(tmp_path / "t.yaml", unary("ceil", values=tiny), unary("log", "log", values=tiny))
    assert (
        run_in(tmp_path, "t.yaml", f"--backend={FAULTY}:Flushes", "--jobs=0").statuses
        == ["pass"] * 2
    )


@pytest.mark.parametrize(("steps", "status"), [(1, "pass"), (40, "mismatch")])
def test_a_graph_is_judged_op_by_op(tmp_path, steps, status):
    write(tmp_path / "t.yaml", CHAIN)
    options = ["--option=op=log", f"--option=steps={steps}", "--jobs=0"]
    [result] = run_in(tmp_path, "t.yaml", f"--backend={FAULTY}:OffBy", *options).results
    assert result["status"] == status
    assert status == "pass" or result["message"].startswith(
        "log f32 (op 3 of 4, giving c, at t.yaml:7)"
    )


def test_a_fault_of_fusion_is_caught_and_placed(tmp_path):
    write(tmp_path / "t.yaml", CHAIN)
    options = ["--option=op=log", "--option=source=add", "--jobs=0"]
    [result] = run_in(tmp_path, "t.yaml", f"--backend={FAULTY}:WrongWhenFused", *options).results
    assert result["status"] == "mismatch"
    assert "where add f32 (op 2 of 4, giving b, at t.yaml:6) feeds log f32" in result["message"]


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        (["CHECK-LABEL: OpEntryPoint", "CHECK-DAG: OpStore", "CHECK-DAG: OpLoad"], "pass"),
        (["CHECK: OpEntryPoint", "CHECK: OpFDiv"], "mismatch"),
        (["CHECK-NOT: OpIAdd"], "mismatch"),
        (["OTHER: OpFDiv"], "pass"),
    ],
)
def test_checks_on_generated_code(tmp_path, lines, status):
    write(
        tmp_path / "t.yaml",
        "op: add\ncases:\n  - name: a\n"
        "    inputs: {input1: &t {dtype: i32, values: [1]}, input2: *t}\n"
        "    checks:\n      spirv: |\n" + "".join(f"        {line}\n" for line in lines),
    )
    [result] = run_in(tmp_path, "t.yaml", "--backend=spirv", "--jobs=0").results
    assert result["status"] == status
    if status == "mismatch":
        assert (result["against"], f"t.yaml:{6 + len(lines)}: " in result["message"]) == (
            "code",
            True,
        )


def test_code_checks_that_apply_nowhere_are_not_passed_over(tmp_path):
    project(tmp_path, 'include: ["*"]\ncheck_prefixes: MINE')
    cases = [unary("abs", one, more=f", checks: {{asm: '{one}: x'}}") for one in ("MINE", "CHECK")]
    manifest(tmp_path / "t.yaml", *cases)
    done = run_in(tmp_path, "t.yaml", "--jobs=0")
    assert done.statuses == ["mismatch", "pass"]
    assert "no target here takes, such as t.yaml::CHECK at stage asm" in done.output


def test_a_backend_that_only_compiles_must_give_code(tmp_path):
    project(tmp_path, backend=f"{FAULTY}:CompilesNothing")
    assert run_in(tmp_path, "--jobs=0").statuses == ["error"] * 3


@pytest.mark.parametrize(("batches", "status"), [(7, "pass"), (8, "mismatch")])
def test_biased_errors_fail_from_a_thousand_dot_products(tmp_path, batches, status):
    """RFFT2D counts its inputs, 128 to a batch here, and has only 72 outputs for them."""
    tensor = f"{{dtype: f32, shape: [{batches}, 8, 16], data: set3}}"
    text = f"{{op: rfft2d, cases: [{{name: a, inputs: {{input_real: {tensor}}}}}]}}"
    [case] = read_cases(write(tmp_path / "rfft2d.yaml", text))
    judge = Judge(case.trial(0))

    class Biased(Backend):
        def run(self, graph, inputs):
            bounds = {name: judge.allowed(name)[0] for name in graph.outputs}
            return {n: np.float32(b.expected + b.above / 2) for n, b in bounds.items()}

    outcome = Attempt(judge, Biased()).once()
    assert outcome.status == status
    assert ("errors are biased" in outcome.message) == (status == "mismatch")


@pytest.mark.parametrize("more", ["--jobs=0", "--numprocesses=1"])
def test_the_short_summary_gives_the_cause_and_repeats_no_failure(tmp_path, more):
    project(tmp_path, backend=f"{FAULTY}:OffBy")
    done = run("add::ints", more, cwd=tmp_path, env=WITH_FAULTY | {"CI": "true"})
    cause = "add i32: 2 of 2 elements differ; the rule is exact"
    assert f"\nMISMATCH suite/add.yaml::ints[mine] - {cause}\n==" in done.output
    assert done.output.count("\nrerun: ") == 1
