"""`list`, `check`, `init`, `doctor`, `schema` and `coverage`."""

import json
import re

import jsonschema
import pytest

from tests.command import ROOT, SUITE, harness, run, write
from tests.daily.project import CASES, call, make, result, save_results
from tosa_harness.cases.document import read_document

LISTS = """
exclude: [{test: bitwise_or, reason: too slow, issue: "https://example.org/1"}]
xfail: [{dtype: i16, reason: no shorts}]
"""


def words_of(done):
    return [" ".join(line.split()) for line in done.output.splitlines()]


def test_list_gives_reasons_without_reading_a_manifest(tmp_path):
    make(tmp_path, LISTS)
    write(tmp_path / "suite" / "bitwise_and.yaml", "not: [yaml")
    lines = words_of(harness("list", cwd=tmp_path))
    assert lines[:3] == [
        "toy: backend faulty:Faulty, 4 tests",
        "bitwise_and enabled",
        "bitwise_or excluded too slow (https://example.org/1)",
    ]
    assert "(any test) xfail [dtype i16] no shorts" in lines
    assert "did you mean 'bitwise_or'" in call(tmp_path, "list", "bitwise_o").output


def test_list_gives_each_case_its_state(tmp_path):
    make(tmp_path, LISTS + "max_elements: 8")
    lines = words_of(call(tmp_path, "list", "--cases", "bitwise_xor"))
    assert "bitwise_xor::sweep[dtype=i8,size=2] enabled" in lines
    assert "bitwise_xor::sweep[dtype=i16,size=2] xfail no shorts" in lines
    assert "bitwise_xor::sweep[dtype=i8,size=33] left out by max_elements" in lines


def test_check_starts_no_backend(tmp_path):
    make(tmp_path, LISTS)
    (tmp_path / "faulty.py").unlink()
    done = harness("check", cwd=tmp_path)
    assert (done.code, done.output) == (0, f"4 tests, {CASES} cases: no faults\n")


def test_check_shows_every_fault_or_those_of_the_files_named(tmp_path):
    build = make(tmp_path, "xfail: [{test: bitwise_xor, dtype: f32, reason: r}]")
    build.write_text(build.read_text().replace("faulty:Faulty", "referense"))
    write(tmp_path / "suite" / "bitwise_or.yaml", "op: bitwise_or\ncase: []")
    write(tmp_path / "suite" / "other.yaml", "op: bitwize_or\ncases: [{name: a}]")
    for words in ([], ["BUILD.yaml"]):
        done = call(tmp_path, "check", *words)
        places = re.findall(r"^(\S+:\d+):", done.output, re.MULTILINE)
        assert done.code == 1
        assert places == [
            "suite/bitwise_or.yaml:2",
            "suite/other.yaml:1",
            "BUILD.yaml:7",
            "BUILD.yaml:4",
        ]
    assert call(tmp_path, "check", "suite/bitwise_and.yaml").code == 0
    assert call(tmp_path, "check", "suite/other.yaml").code == 1
    assert call(tmp_path, "check", "suite/absent.yaml").code == 1


def test_check_of_one_file_notices_that_it_is_on_no_list(tmp_path):
    make(tmp_path, "include: [bitwise_*]")
    done = call(tmp_path, "check", "suite/logical_left_shift.yaml")
    assert done.code == 1 and "neither `include` nor `exclude`" in done.output


def test_init_gives_a_repository_that_runs_the_packaged_suite(tmp_path):
    assert harness("init", "my repo", "--name=my-npu", cwd=tmp_path).code == 0
    folder = tmp_path / "my repo"
    assert sorted(path.name for path in folder.iterdir()) == ["BUILD.yaml", "my_npu_backend.py"]
    assert "mul_shift enabled" in words_of(call(folder, "list"))
    done = run(SUITE / "mul_shift.yaml", "--jobs=1", cwd=folder)
    assert done.code == 0 and {result["target"] for result in done.results} == {"my-npu"}
    assert "oracle" not in {result["against"] for result in done.results}


def test_init_overwrites_nothing(tmp_path):
    mine = write(tmp_path / "mine_backend.py", "precious")
    assert call(tmp_path, "init").code == 4
    assert mine.read_text() == "precious" and not (tmp_path / "BUILD.yaml").exists()
    assert call(tmp_path, "init", "--name=../x").code == 4


def test_doctor_starts_each_target_and_says_what_mends_it(tmp_path):
    build = make(tmp_path)
    write(tmp_path / "dying.py", "import os; os._exit(9)")
    others = {"gpu": "wgsl", "dying": "dying:Backend"}
    with build.open("a") as file:
        for name, backend in others.items():
            file.write(f"  {name}: {{suite: suite, backend: '{backend}', default: false}}\n")
    no_driver = {"VK_DRIVER_FILES": str(tmp_path / "none"), "TOSA_HARNESS_CACHE": str(tmp_path)}
    done = harness("doctor", "--offline", cwd=tmp_path, env=no_driver)
    lines = words_of(done)
    assert done.code == 0 and "ok toy toy" in lines
    assert any(line.startswith("ok numpy 2.") for line in lines)
    assert any(line.startswith("absent gpu") and "apt install" in line for line in lines)
    assert "absent dying its process ended with status 9 while starting" in lines
    assert call(tmp_path, "doctor", "--target=dying").code == 1


@pytest.fixture(scope="module")
def validators():
    schemas = {kind: json.loads(harness("schema", kind).output) for kind in ("manifest", "build")}
    for schema in schemas.values():
        jsonschema.Draft7Validator.check_schema(schema)
    return {kind: jsonschema.Draft7Validator(schema) for kind, schema in schemas.items()}


def test_the_schemas_accept_this_repository(validators):
    validators["build"].validate(read_document(ROOT / "BUILD.yaml"))
    for path in sorted((ROOT / "suites").rglob("*.yaml")):
        errors = list(validators["manifest"].iter_errors(read_document(path)))
        assert not errors, f"{path}: {jsonschema.exceptions.best_match(errors)}"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("argmax", "argmux"),
        ("input:", "input1:"),
        ("axis", "axes"),
        ("i8", "i7"),
        ("values", "vals"),
    ],
)
@pytest.mark.parametrize(
    "form",
    ["op: argmax\ncases: [{name: a, %s}]", "cases: [{name: a, graph: [{op: argmax, %s}]}]"],
)
def test_the_manifest_schema_knows_each_ops_names(tmp_path, validators, form, right, wrong):
    text = form % "attrs: {axis: 0}, inputs: {input: {dtype: i8, values: [1]}}"
    for written, valid in ((text, True), (text.replace(right, wrong), False)):
        document = read_document(write(tmp_path / "a.yaml", written))
        assert validators["manifest"].is_valid(document) == valid


@pytest.mark.parametrize(
    "line", ["exlude: []", "exclude: [{test: a}]", "xfail: [{test: a, reason: r, status: bad}]"]
)
def test_the_build_schema_refuses_what_the_model_does(tmp_path, validators, line):
    assert not validators["build"].is_valid(read_document(make(tmp_path, line)))


def test_coverage_from_a_run_of_its_own(tmp_path):
    make(tmp_path, wrong=["bitwise_or i8", "bitwise_xor i16 size2"])
    lines = words_of(
        harness("coverage", "--target=toy", "--backend=reference", "--jobs=1", cwd=tmp_path)
    )
    assert "toy: 11 of 389 modes pass, 1 of them with failures too" in lines
    assert "reference: 0 of 389 modes pass" in lines
    assert "bitwise_or i8 - - (4 FAIL)" in lines and "bitwise_or: i8" in lines


def test_coverage_counts_only_evidence(tmp_path):
    def one(mode, **fields):
        op = mode.split()[0]
        return result(mode, **{"ops": [op], "modes": [mode], "constrained": 1, **fields})

    results = [
        one("abs i32"),
        one("abs f32", against="self"),
        one("abs f16", against="expect", invalid=True),
        one("abs bf16", constrained=0),
        one("add i32", against="code"),
        one("add f32", status="tolerated"),
        one("add f16", status="excluded"),
        one("cond_if any", ops=["cond_if", "sub"], modes=["cond_if any", "sub i32"]),
        one("abs i32", target="arm", backend="arm"),
    ]
    done = call(tmp_path, "coverage", save_results(tmp_path / "r.jsonl", results))
    assert "toy: 2 of 389 modes pass" in done.output
    assert "  abs: f16 | bf16 | f32\n" in done.output.partition("does not confirm the oracle")[2]


def test_a_list_file_is_not_taken_for_a_test(tmp_path):
    make(tmp_path, "lists: known.yaml")
    write(tmp_path / "known.yaml", "exclude: [{test: bitwise_or, reason: r}]")
    for word in ("known.yaml", "."):
        assert call(tmp_path, "check", word).output == f"4 tests, {CASES} cases: no faults\n"
    done = run(".", "--jobs=0", cwd=tmp_path)
    assert (done.code, len(done.results)) == (0, CASES)


def test_list_knows_the_tests_of_a_version_that_the_target_does_not_take(tmp_path):
    make(tmp_path, "include: [bitwise_*, logical_*]\n" + LISTS)
    for name in ("bitwise_and", "bitwise_or", "new"):
        case = "{name: a, inputs: {input1: {dtype: i8, values: [1]}}}"
        write(tmp_path / f"suite/{name}.yaml", f'spec: "1.1"\nop: bitwise_not\ncases: [{case}]')
    lines = words_of(call(tmp_path, "list")) + words_of(call(tmp_path, "list", "--cases"))
    for name in ("bitwise_and", "bitwise_or", "new"):
        assert {f"{name} left out by spec", f"{name}::a left out by spec"} <= set(lines)
    assert "bitwise_xor enabled" in lines
