"""Every test that a command names is collected, once, under the lists that belong to it."""

import json
import re
import shlex

import pytest

from tests.command import harness, run, write
from tests.harness.samples import FAULTY, WITH_FAULTY, binary, manifest, project, run_in, unary

ALL = 'include: ["*"]\n'
CONFTEST = 'pytest_plugins = ["tosa_harness.plugin"]\n'
BOTH = pytest.mark.parametrize("module", ["tosa_harness", "pytest"])


def names(done):
    return sorted(f"{r['test']}::{r['case']} {r['status']}" for r in done.results)


@BOTH
def test_links_and_folders_that_pytest_skips_are_part_of_a_suite(tmp_path, module):
    root = project(tmp_path / "root", ALL + "exclude: [{test: linked, reason: why}]")
    write(root / "conftest.py", CONFTEST)
    write(root / "test_own.py", "def test_own():\n    assert True\n")
    manifest(root / "suite/build/deep.yaml", unary("exp"))
    manifest(tmp_path / "far/more/floor.yaml", unary("floor"))
    manifest(tmp_path / "far/shared.yaml.j2", unary("ceil"))
    write(tmp_path / "far/ceil.yaml", "cases: [{use: shared.yaml.j2}]")
    (root / "suite/linked.yaml").symlink_to(tmp_path / "far/ceil.yaml")
    (root / "suite/more").symlink_to(tmp_path / "far/more")
    (root / "suite/loop").symlink_to(root / "suite")
    done = run_in(root, "--jobs=0", "--ignore=suite/add.yaml", module=module)
    assert (done.code, names(done)) == (
        0,
        ["abs::plain pass", "deep::plain pass", "floor::plain pass", "linked::plain excluded"],
    )
    (tmp_path / "alias").symlink_to(root)
    done = run_in(root, "--jobs=0", tmp_path / "alias/suite/linked.yaml", module=module)
    assert names(done) == ["linked::plain excluded"]


@pytest.mark.parametrize("python", ["helper.py", "test_own.py"])
def test_plain_pytest_runs_a_folder_that_is_no_suite(tmp_path, python):
    write(project(tmp_path) / "conftest.py", CONFTEST)
    manifest(tmp_path / "other/exp.yaml", unary("exp"))
    write(tmp_path / "other" / python, "def test_own():\n    assert True\n")
    if python == "test_own.py":
        write(tmp_path / "other/compose.yaml", "services: {}\n")
    done = run_in(tmp_path, "other", "--jobs=0", module="pytest")
    assert (done.code, names(done)) == (0, ["exp::plain pass"])


@BOTH
def test_a_file_named_beside_its_folder_hides_nothing(tmp_path, module):
    write(project(tmp_path) / "conftest.py", CONFTEST)
    (tmp_path / "suite").rename(tmp_path / "other")
    manifest(tmp_path / "suite/exp.yaml", unary("exp"))
    assert len(run_in(tmp_path, "other", "other/abs.yaml", "--jobs=0", module=module).results) == 3


def test_plain_pytest_runs_a_suite_of_another_checkout(tmp_path):
    for name in ("mine", "theirs"):
        write(project(tmp_path / name) / "conftest.py", CONFTEST)
    done = run_in(tmp_path / "mine", "--build=../theirs/BUILD.yaml", "--jobs=0", module="pytest")
    assert (done.code, done.statuses) == (0, ["pass"] * 3)


def test_each_named_target_keeps_to_its_own_suite(tmp_path):
    project(tmp_path)
    with (tmp_path / "BUILD.yaml").open("a") as build:
        build.write("  few: {suite: suite/abs.yaml, backend: reference, include: abs}\n")
    done = run_in(tmp_path, "--target", "mine", "--target", "few", "--jobs", "0")
    assert [r["test"] for r in done.results if r["target"] == "few"] == ["abs"]


def test_a_target_whose_tests_are_gone_fails_the_run(tmp_path):
    (project(tmp_path) / "empty").mkdir()
    with (tmp_path / "BUILD.yaml").open("a") as build:
        build.write('  none: {suite: empty, backend: reference, include: "*"}\n')
    done = run_in(tmp_path, "--jobs=0")
    assert (done.code, "BUILD.yaml:6: the suite of target none" in done.output) == (4, True)


def test_no_list_holds_outside_the_suite(tmp_path):
    lists = ALL + "markers: smoke\ntolerate: {op: add, ulp: 4, reason: x}"
    project(tmp_path, lists, f"{FAULTY}:OffBy")
    manifest(tmp_path / "t.yaml", binary("add", dtype="f32"))
    assert run_in(tmp_path, "t.yaml", "--backend=mine", "--jobs=0").statuses == ["mismatch"]


@BOTH
def test_last_failed_reruns_only_failures_from_a_subfolder(tmp_path, module):
    project(tmp_path, backend=f"{FAULTY}:OffBy")
    write(tmp_path / "conftest.py", CONFTEST)
    write(tmp_path / "pytest.ini", "[pytest]\n")
    assert len(run_in(tmp_path / "suite", "--jobs=0", module=module).results) == 3
    again = run_in(tmp_path / "suite", "--jobs=0", "--lf", module=module)
    assert [(r["status"], r["total"]) for r in again.results] == [("mismatch", 2)] * 2


def test_a_sweep_is_selected_by_its_name(tmp_path):
    manifest(tmp_path / "t.yaml", binary("add", "s", more=", matrix: {n: [1, 2]}"), unary("abs"))
    done = run_in(tmp_path, "t.yaml::s", "--backend=reference", "--jobs=0")
    assert list(done.by_case()) == ["s[n=1]", "s[n=2]"]


@pytest.mark.parametrize("option", ["--results", "--artifacts"])
def test_an_option_without_its_value_does_not_spoil_a_test(tmp_path, option):
    before = (project(tmp_path) / "suite/add.yaml").read_text()
    assert harness("run", option, "suite/add.yaml", cwd=tmp_path).code == 4
    assert (tmp_path / "suite/add.yaml").read_text() == before


def test_a_misnamed_build_file_is_not_passed_over(tmp_path):
    (project(tmp_path) / "BUILD.yaml").rename(tmp_path / "BUILD.yml")
    done = run_in(tmp_path, "--jobs=0")
    assert (done.code, "BUILD.yml: name it BUILD.yaml" in done.output) == (4, True)


@pytest.mark.parametrize("test", ["abs", "builtin:tosa_ops/abs.yaml"])
def test_a_packaged_test_is_run_without_its_path(tmp_path, test):
    done = run(f"{test}::drops_the_sign", "--backend=reference", "--jobs=0", cwd=tmp_path)
    assert (done.code, list(done.by_case())) == (0, ["drops_the_sign"])


def test_a_misspelt_test_is_named_with_the_nearest(tmp_path):
    done = run("reciprocl", "--backend=reference", "--jobs=0", cwd=tmp_path)
    assert (done.code, "reciprocal" in done.output) == (4, True)


def test_the_rerun_of_a_packaged_test_holds_no_path_of_this_machine(tmp_path):
    words = [f"--backend={FAULTY}:WrongOnNegatives", "--jobs=0"]
    done = run("add", "-x", *words, cwd=tmp_path, env=WITH_FAULTY)
    failure = done.results[-1]
    rerun = shlex.split(failure["rerun"])
    assert rerun[-1] == f"builtin:tosa_ops/add.yaml::{failure['case']}"
    again = run(*rerun[2:], "--jobs=0", cwd=tmp_path, env=WITH_FAULTY)
    assert [(r["case"], r["status"]) for r in again.results] == [(failure["case"], "mismatch")]


@pytest.mark.parametrize("twin", ["more/abs.yaml", "abs.yml"])
@pytest.mark.parametrize("words", [["run", "--jobs=0"], ["run", "suite/add.yaml"], ["check"]])
def test_two_tests_of_one_name_are_refused(tmp_path, twin, words):
    manifest(project(tmp_path) / "suite" / twin, unary("exp"))
    done = harness(*words, cwd=tmp_path)
    assert done.code == (1 if words == ["check"] else 4)
    assert f"BUILD.yaml:3: suite/abs.yaml and suite/{twin} are both the test 'abs'" in done.output


def test_a_test_in_two_overlapping_suites_runs_once(tmp_path):
    build = project(tmp_path) / "BUILD.yaml"
    build.write_text(build.read_text().replace("suite: suite", "suite: [suite, suite/abs.yaml]"))
    assert run_in(tmp_path, "--jobs=0").statuses == ["pass"] * 3


@pytest.fixture
def sweeps(tmp_path):
    more = ", matrix: {n: [one, two]}"
    manifest(project(tmp_path) / "suite/add.yaml", binary("add", "s", more=more))
    manifest(tmp_path / "suite/abs.yaml", unary("abs", "s", more=more + ", markers: quick"))
    return tmp_path


@pytest.mark.parametrize(
    ("words", "chosen"),
    [
        (["add::s", "abs", "-k", "not one"], ["abs::s[n=two]", "add::s[n=two]"]),
        (["add::s[n=one][mine]", "add::s[n=one]"], ["add::s[n=one]"]),
        (["suite", "-k", "(QUICK or nothing) and not two"], ["abs::s[n=one]"]),
        (
            ["suite", "-k", "add.yaml and suite", "-m", "not quick"],
            ["add::s[n=one]", "add::s[n=two]"],
        ),
    ],
)
def test_run_and_show_choose_the_same_cases(sweeps, words, chosen):
    assert names(run_in(sweeps, *words, "--jobs=0")) == [f"{name} pass" for name in chosen]
    shown = harness("show", *words, cwd=sweeps).output
    assert sorted(re.findall(r"name: (\S+)[^-]*?op: (\w+)", shown)) == sorted(
        tuple(reversed(name.split("::"))) for name in chosen
    )


@pytest.mark.parametrize(
    "words",
    [["abs", "add::z"], ["abs", "add::s[n=one][other]"], ["abs", "BUILD.yaml"], ["-k", "a b"]],
)
def test_a_faulty_argument_is_not_passed_over(sweeps, words):
    build = sweeps / "BUILD.yaml"
    other = "  other: {suite: suite, backend: spirv, include: '*', default: false}\n"
    build.write_text(f"{build.read_text()}    exclude: {{test: add, reason: r}}\n{other}")
    done = run_in(sweeps, *words, "--jobs=0")
    assert (done.code, done.results) == (4, [])


@pytest.mark.parametrize("source", ["a b", "a (b)", "(a", "a or"])
def test_show_refuses_a_bad_expression(sweeps, source):
    done = harness("show", "add", "-k", source, cwd=sweeps)
    assert (done.code, "bad expression" in done.output) == (4, True)


def test_a_folder_may_have_brackets_in_its_name(tmp_path):
    manifest(tmp_path / "copy [2]/t.yaml", unary("abs"))
    done = run_in(tmp_path, "copy [2]/t.yaml::plain", "--backend=reference", "--jobs=0")
    assert done.statuses == ["pass"]


def test_python_tests_in_two_folders_run_around_cases(tmp_path):
    write(project(tmp_path) / "conftest.py", CONFTEST)
    for name in ("one", "two"):
        manifest(tmp_path / name / f"{name}.yaml", unary("exp"))
        write(tmp_path / name / f"test_{name}.py", "def test_own():\n    assert True\n")
    done = run_in(tmp_path, "one", "two", "--jobs=0", module="pytest")
    assert (done.code, "4 passed" in done.output) == (0, True)


@pytest.mark.parametrize("option", ["--continue-on-collection-errors", "-n1"])
def test_a_run_that_goes_on_past_a_faulty_manifest_is_listed_and_incomplete(tmp_path, option):
    write(project(tmp_path, ALL + "exclude: {test: add, reason: r}") / "suite/bad.yaml", "cases: [")
    assert harness("run", option, "--jobs=0", "--results=r.jsonl", cwd=tmp_path).code == 1
    lines = map(json.loads, (tmp_path / "r.jsonl").read_text().splitlines())
    assert sorted(line["status"] for line in lines) == ["excluded", "excluded", "pass"]
    done = harness("report", "r.jsonl", cwd=tmp_path)
    assert (done.code, "incomplete" in done.output) == (1, True)
