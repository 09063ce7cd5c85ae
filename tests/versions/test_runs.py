"""The keys `spec` of manifests and targets, and what the commands make of two versions."""

import json
import random

import jsonschema
import pytest

from tests.command import harness, run, write
from tosa_harness.case import BadInput
from tosa_harness.cases.files import builtin_suites, read_cases
from tosa_harness.cases.writer import write_manifest
from tosa_harness.engine.result import Result
from tosa_harness.hunt.sample import shaped_trial
from tosa_harness.hunt.space import Space
from tosa_harness.hunt.steering import Steering
from tosa_harness.report.conformance import statements_of
from tosa_harness.report.coverage import coverage
from tosa_harness.targets.schema import manifest_schema
from tosa_harness.tosa.validate import validate

SWEEP = """
op: abs
cases:
  - {name: each, matrix: {dtype: "{{ modes }}"}, generate: {shapes: [[2]]}}
"""
BUILD = """
targets:
  old: {suite: suite, backend: reference, include: [released]}
  both: {suite: suite, backend: reference, spec: [1.0, "1.1"], include: ["*"]}
"""


def types_swept(tmp_path, text, version=None):
    cases = read_cases(write(tmp_path / "t.yaml", text), version=version)
    return {(case.version(), case.outline().types["output"].dtype) for case in cases}


def test_a_sweep_takes_the_modes_of_its_version(tmp_path):
    released = ["i32", "f16", "bf16", "f32"]
    assert types_swept(tmp_path, SWEEP) == {("1.0", dtype) for dtype in released}
    draft = {("1.1", dtype) for dtype in [*released, "i64"]}
    assert types_swept(tmp_path, f"spec: 1.1{SWEEP}") == draft
    assert types_swept(tmp_path, SWEEP, version="1.1") == draft
    assert types_swept(tmp_path, f"spec: 1.1\nmodes: new{SWEEP}") == {("1.1", "i64")}
    named = SWEEP.replace('"{{ modes }}"', "[f32]")
    assert types_swept(tmp_path, f"spec: 1.1\nmodes: new{named}") == {("1.1", "f32")}


def test_a_shipped_suite_keeps_its_version():
    [case, *_] = read_cases(builtin_suites()["tosa_ops"] / "clz.yaml", version="1.1")
    assert case.version() == "1.0"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"spec: 1.2{SWEEP}", "t.yaml:1: unknown version of TOSA"),
        (f"modes: new{SWEEP}", "t.yaml:1: `modes: new` needs a `spec`"),
        (SWEEP.replace("abs", "argmin"), 'no operator argmin.*`spec: "1.1"`'),
        (SWEEP.replace('"{{ modes }}"', "[i64]"), 'type mode.*`spec: "1.1"`'),
    ],
)
def test_a_manifest_of_the_wrong_version_is_told_so(text, cause, tmp_path):
    with pytest.raises(BadInput, match=cause):
        read_cases(write(tmp_path / "t.yaml", text))


def test_the_schema_follows_the_manifests_version():
    validator = jsonschema.Draft7Validator(json.loads(json.dumps(manifest_schema())))
    for case in ({"op": "argmin"}, {"op": "cast", "attrs": {"input_unsigned": True}}):
        manifest = {"cases": [{"name": "a", **case}]}
        assert not validator.is_valid(manifest)
        assert validator.is_valid({"spec": "1.1", **manifest})


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "BUILD.yaml", BUILD)
    write(tmp_path / "suite/released.yaml", SWEEP.replace('"{{ modes }}"', "[f32]"))
    write(tmp_path / "suite/draft.yaml", f"spec: 1.1\nmodes: new{SWEEP}")
    write(tmp_path / "outside.yaml", f"spec: 1.1\nmodes: new{SWEEP}")
    return tmp_path


def test_a_target_takes_the_draft_in_its_suites_only_if_it_says_so(project):
    done = run("--jobs=0", "suite", "outside.yaml", cwd=project)
    assert done.code == 0
    assert "1 left out by spec" in done.output
    assert {
        (r["target"], r["test"], r["spec"], r["reason"] or r["status"]) for r in done.results
    } == {
        ("old", "released", "1.0", "pass"),
        ("old", "draft", "1.1", "left out by spec"),
        ("old", "outside", "1.1", "pass"),
        ("both", "released", "1.0", "pass"),
        ("both", "draft", "1.1", "pass"),
        ("both", "outside", "1.1", "pass"),
    }


def test_a_pack_is_judged_by_the_version_that_it_was_made_with(project):
    words = ["--target=old", "--spec=1.1", "-o", "pack", "outside.yaml", "suite/released.yaml"]
    assert harness("pack", *words, cwd=project).code == 0
    [folder] = (project / "pack/runs").iterdir()
    assert json.loads((folder / "signature.json").read_text())["spec"] == "1.1"
    (folder / "unsupported").write_text("no i64")
    harness("judge", "pack", "--results=r.jsonl", cwd=project)
    results = [json.loads(line) for line in (project / "r.jsonl").read_text().splitlines()]
    found = {(result["spec"], result["status"]) for result in results}
    assert found == {("1.1", "unsupported"), ("1.1", "excluded")}


def result(spec, mode, status="pass", **more):
    fields = {"ops": [mode.split()[0]], "modes": [mode], "constrained": 1, "claims": ["EXT-INT64"]}
    fields["claims"] += ["PRO-FP"]
    return Result(
        target="t", backend="b", test="t", case="c", spec=spec, status=status, **fields, **more
    )


def shortfalls(statement):
    return {
        (op, mode, status)
        for _, op, modes, status, *_ in statement.shortfalls
        for mode in modes.split()
    }


def test_no_case_of_the_draft_counts_towards_the_released_version():
    results = [
        result("1.0", "abs f32"),
        result("1.1", "abs f32", "mismatch"),
        result("1.1", "exp f32"),
    ]
    released, draft = statements_of([*results, result("1.0", "log f32")])
    assert not {one for one in shortfalls(released) if one[:2] == ("abs", "f32")}
    assert ("exp", "f32", "not run") in shortfalls(released)
    assert {("abs", "f32", "mismatch"), ("abs", "i64", "not run")} <= shortfalls(draft)
    assert not {one for one in shortfalls(draft) if one[:2] in [("exp", "f32"), ("log", "f32")]}
    left_out = result("1.1", "abs i64", "excluded", beyond_claims=True)
    assert len(statements_of([results[0], left_out])) == 1


def test_a_pass_of_the_released_version_counts_only_where_the_draft_is_no_stricter():
    modes = "resize f32,f32", "add f32", "matmul f32,f32"
    results = [result("1.0", mode) for mode in modes]
    assert "t: 3 of" in coverage(results, "1.0")
    assert "t: 2 of" in coverage(results, "1.1")
    [draft] = statements_of(results, version="1.1")
    assert ("resize", "f32,f32", "not run") in shortfalls(draft)
    [draft] = statements_of([*results, result("1.1", modes[0])], version="1.1")
    assert ("resize", "f32,f32", "not run") not in shortfalls(draft)


def test_coverage_lists_the_modes_that_the_draft_adds():
    results = [result("1.0", "abs f32"), result("1.1", "abs i64")]
    released, _, draft = coverage(results).partition("draft adds:")
    assert "i64" not in released
    assert "\n  add: i64\n" in draft
    assert "\n  abs" not in draft
    assert "t: 2 of" in coverage(results, "1.1")


def test_the_fuzzer_draws_valid_graphs_of_the_draft_that_read_back(tmp_path):
    ops = ["reshape_block_scaled", "row_gather", "tile", "concat_shape", "add_shape", "dim"]
    space, rng, seen = Space.of(ops, version="1.1"), random.Random(0), set()
    for trial in filter(None, (shaped_trial(rng, 6, space, Steering()) for _ in range(60))):
        validate(trial.graph, trial.inputs)
        if not seen.issuperset(trial.graph.ops):
            seen.update(trial.graph.ops)
            [case] = read_cases(write(tmp_path / "t.yaml", write_manifest(trial, "drawn")))
            assert (case.version(), case.outline().ops) == ("1.1", trial.graph.ops)
    assert seen == set(ops)


def test_a_shape_that_is_computed_needs_no_dynamic_extension():
    done = run(
        "builtin:tosa_draft/add_shape.yaml", "-m", "smoke", "--backend=reference", "--jobs=0"
    )
    assert [(one["ops"], one["features"]) for one in done.results] == [(["add_shape", "slice"], [])]
