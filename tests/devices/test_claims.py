"""What follows from a target's claims: its smoke subset, exports, coverage and conformance."""

import json
import re

import pytest

from tests.command import harness, write
from tests.daily.project import call, result, save_results
from tests.devices.project import make, results_of
from tosa_harness.tosa.operators import OPERATORS


def ops_of(done):
    return {op for one in done.results for op in one["ops"]}


def test_smoke_touches_every_op_of_a_profile(tmp_path):
    make(tmp_path, profiles=["PRO-INT"])
    done = results_of(tmp_path, "run", "-m", "smoke")
    required = {
        name
        for name, record in OPERATORS.items()
        if any(mode.is_required_by(["PRO-INT"]) for mode in record.modes) and not record.is_custom
    }
    assert (done.code, ops_of(done)) == (0, required)
    assert len(done.results) < 2 * len(required)


def test_naming_a_backend_runs_a_file_beyond_the_claims_of_the_target_of_that_name(tmp_path):
    manifest = "op: abs\ncases: [{name: one, inputs: {input1: {dtype: f32, values: [-1]}}}]"
    for path in ("suite/listed.yaml", "mine.yaml"):
        write(tmp_path / path, manifest)
    target = {"suite": "suite", "backend": "reference", "include": ["*"], "profiles": ["PRO-INT"]}
    write(tmp_path / "BUILD.yaml", json.dumps({"targets": {"reference": target}}))
    for option, tests in (("--backend", ["mine"]), ("--target", [])):
        done = results_of(tmp_path, "run", f"{option}=reference", "suite", "mine.yaml")
        assert [one["test"] for one in done.results] == tests


SMOKY = """
op: bitwise_not
cases:
  - {name: invalid, inputs: {input1: {dtype: i8, values: [1]}}, expect: error,
     outputs: {output: {dtype: i8, shape: [2]}}}
  - {name: marked, markers: smoke, inputs: {input1: {dtype: i32, values: [1]}}}
  - {name: first, inputs: {input1: {dtype: i8, values: [1]}}}
  - {name: second, inputs: {input1: {dtype: i8, values: [2]}}}
"""


@pytest.mark.parametrize("keys", [{"takes": "i8"}, {"exclude": {"dtype": "i32", "reason": "no"}}])
def test_one_valid_case_stands_in_for_a_smoke_case_that_cannot_run(tmp_path, keys):
    write(tmp_path / "smoky.yaml", SMOKY)
    make(tmp_path, "smoky.yaml", **keys)
    for words, names in [
        (["-m", "smoke"], ["first"]),
        (["smoky", "-m", "smoke"], ["first"]),
        (["-m", "not smoke"], ["invalid", "second"]),
    ]:
        assert list(results_of(tmp_path, "run", *words).by_case()) == names


def test_plain_pytest_selects_the_stand_in_too(tmp_path):
    write(tmp_path / "smoky.yaml", SMOKY)
    make(tmp_path, "smoky.yaml", takes="i8")
    words = ["-p", "tosa_harness.plugin", "-m", "smoke", "--collect-only", "-q"]
    listed = harness(*words, module="pytest", cwd=tmp_path).output
    assert re.findall(r"::(\w+)", listed) == ["first"]


def test_export_obeys_the_keys_and_constants_of_its_target(tmp_path):
    write(tmp_path / "smoky.yaml", SMOKY)
    make(tmp_path, "smoky.yaml", returns="i32", constants="input1")
    done = call(tmp_path, "export", "--target=device", "--format=arm", "-o", "out")
    assert done.code == 0 and "leave out 3 of 4" in done.output
    [description] = (tmp_path / "out").rglob("desc.json")
    assert "marked" in description.parent.name
    assert json.loads(description.read_text())["ifm_name"] == []


CLAIMS = ["PRO-INT", "EXT-DOUBLEROUND"]


def passing(op, mode, name="", status="pass", **fields):
    base = {"ops": [op], "modes": [f"{op} {mode}"], "constrained": 1, "ran": True}
    return result(name or f"{op} {mode}", status, **base | {"claims": CLAIMS} | fields)


def all_passing():
    results = [
        passing(op, mode.name)
        for op, record in OPERATORS.items()
        for mode in record.modes
        if mode.is_required_by(CLAIMS)
    ]
    return [*results, passing("rescale", "i8,i8", "twice", features=["rescale EXT-DOUBLEROUND"])]


def statement(folder, results, *words):
    done = call(folder, "conformance", save_results(folder / "r.jsonl", results), *words)
    rows = re.findall(r"^  ((?:PRO|EXT)-\w+) +\d+ +\d+ +([\d ]+)$", done.output, re.MULTILINE)
    return done, {claim: " ".join(counts.split()) for claim, counts in rows}


def test_claims_are_met_only_by_a_whole_run(tmp_path):
    unclaimed = passing("add", "i32", "mixed", "excluded", left_out=True, beyond_claims=True)
    done, rows = statement(tmp_path, [*all_passing(), unclaimed])
    assert (done.code, rows) == (0, dict.fromkeys(CLAIMS, "0 0 0 0"))
    assert "130 of 130 required modes pass" in done.output and "no certificate" in done.output
    for part in ({"whole_suite": False}, {"total": 500}):
        done, _ = statement(tmp_path, [one | part for one in all_passing()])
        assert done.code == 1 and "Incomplete" in done.output


def test_a_whole_run_on_one_device_does_not_speak_for_another(tmp_path):
    whole = [one | {"device": "rev A"} for one in all_passing()]
    done, _ = statement(tmp_path, [*whole, whole[0] | {"device": "rev B", "whole_suite": False}])
    assert done.code == 1 and "selected on rev B" in done.output


TWO_OPS = {"ops": ["conv2d", "rescale"], "modes": ["conv2d i8,i8,i32,i32", "rescale i32,i8"]}


@pytest.mark.parametrize(
    ("fields", "profile", "extension", "shown"),
    [
        ({"status": "mismatch", "cause": "add/carry"}, "1 0 0 0", "0 0 0 0", "add/carry"),
        ({"status": "xfail", "observed": "error", "cause": "add/x"}, "1 0 0 0", "0 0 0 0", "xfail"),
        ({"status": "excluded", "reason": "it hangs"}, "0 1 0 0", "0 0 0 0", "it hangs"),
        ({"status": "tolerated"}, "0 0 1 0", "0 0 0 0", "tolerate"),
        ({"status": "error", "cause": "conv2d/x", **TWO_OPS}, "1 0 0 0", "0 0 0 0", "conv2d/x"),
        (
            {"status": "mismatch", "culprit": "rescale", "cause": "conv2d+rescale/x", **TWO_OPS},
            *("2 0 0 0", "0 0 0 0", "conv2d+rescale/x"),
        ),
        (
            {"status": "error", "features": ["rescale EXT-DOUBLEROUND"], **TWO_OPS},
            *("0 0 0 0", "1 0 0 0", "EXT-DOUBLEROUND"),
        ),
        ({"status": "error", "features": ["add EXT-DYNAMIC"]}, "1 0 0 0", "0 0 0 0", "error"),
        ({"status": "mismatch", "invalid": True, "cause": "add/y"}, "0 0 0 0", "0 0 0 0", "add/y"),
    ],
)
def test_what_counts_against_a_claim(tmp_path, fields, profile, extension, shown):
    """The counts are of the modes that fail, are excluded, are tolerated, and were not run."""
    done, rows = statement(tmp_path, [*all_passing(), passing("add", "i32", "more", **fields)])
    assert (done.code, rows) == (1, dict(zip(CLAIMS, (profile, extension), strict=True)))
    assert shown in done.output


def test_a_run_of_its_own_as_markdown(tmp_path):
    suite = [f"builtin:tosa_ops/{name}.yaml" for name in ("clz", "bitwise_not", "ceil")]
    excluded = {"op": "bitwise_not", "dtype": "i16", "reason": "no <b>i16</b> | yet"}
    options = {"faults": "clz_of_zero"}
    planted = "tests.causes.backend:Planted"
    make(tmp_path, suite, planted, options=options, profiles="PRO-INT", exclude=excluded)
    words = ["--jobs=0", "--format=markdown", "--summary=s.md", "--results=r.jsonl"]
    done = call(tmp_path, "conformance", *words)
    text = (tmp_path / "s.md").read_text()
    assert done.code == 1 and text in done.output
    assert "| PRO-INT | 129 | 2 | 1 | 1 | 0 | 125 |" in text
    assert "| PRO-INT | clz | i32 | mismatch |" in text
    assert r"no \<b\>i16\</b\> \| yet" in text and "ceil" not in text
    assert "| PRO-INT | 129 | 2 |" in call(tmp_path, "report", "r.jsonl").output

    holes = call(tmp_path, "coverage", "r.jsonl").output
    assert "bitwise_not: i16" in holes and "f32" not in holes and "3 of 130 modes pass" in holes


def test_a_run_of_its_own_gives_the_report_its_details(tmp_path):
    planted = "tests.causes.backend:Planted"
    make(tmp_path, "builtin:tosa_ops/clz.yaml", planted, options={"faults": "clz_of_zero"})
    assert call(tmp_path, "conformance", "--jobs=0", "--report=r.html").code == 1
    assert '"picture":' in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize("status", ["xfail", "tolerated"])
def test_a_second_run_that_passes_does_not_cancel_a_listed_failure(tmp_path, status):
    listed = all_passing()[0] | {"status": status, "observed": "mismatch", "ran": True}
    done, _ = statement(tmp_path, [listed, *(one | {"ran": True} for one in all_passing())])
    assert done.code == 1


def test_a_run_is_not_whole_if_some_of_its_shards_left_tests_out(tmp_path):
    first, *others = (one | {"selection": "s", "shard": "1/2"} for one in all_passing())
    done, _ = statement(tmp_path, [first | {"shard": "2/2", "whole_suite": False}, *others])
    assert done.code == 1 and "only a part" in done.output
