"""Under pytest, a case is a test like any other: markers, hooks, fixtures and plug-ins apply."""

import json
import subprocess
import sys

import pytest

from tests.command import harness, run, write
from tests.harness.samples import binary, manifest, unary

BACKEND = """
import os, time
from pathlib import Path
from tosa_harness import Backend, load_backend

class Mine(Backend):
    '''Logs each op that it runs. It gets `sub` wrong, hangs on `floor`, and fails `exp` twice.'''

    def __init__(self):
        self.device = os.environ.get("DEVICE", "none")

    def prepare(self, graphs):
        with open("batches", "a") as file:
            print(len(graphs), file=file)

    def run(self, graph, inputs):
        op = graph.nodes[0].op
        with open("log", "a") as file:
            print(op, file=file)
        if op == "floor":
            time.sleep(90)
        outputs = load_backend("reference").run(graph, inputs)
        if op == "sub" or (op == "exp" and Path("log").read_text().count("exp") <= 2):
            return {name: array + 1 for name, array in outputs.items()}
        return outputs
"""
MARKING = """
def pytest_collection_modifyitems(items):
    for item in items:
        if mark := %s.get(item.name.partition("[")[0]):
            item.add_marker(mark)
"""


def project(folder, ops, conftest="", more=""):
    """Make a suite with a case for each op, named after it."""
    cases = [(binary if op in ("add", "sub", "maximum") else unary)(op, op) for op in ops.split()]
    manifest(folder / "suite/t.yaml", *cases)
    write(folder / "mine.py", BACKEND)
    target = f"suite: suite, backend: 'mine:Mine', include: '*', {more}"
    write(folder / "BUILD.yaml", f"targets: {{mine: {{{target}}}}}")
    header = 'import os, pytest\npytest_plugins = ["tosa_harness.plugin"]\n'
    write(folder / "conftest.py", header + conftest)
    return folder


def under_pytest(folder, *words):
    return run(*words, cwd=folder, module="pytest")


def lines_of(path):
    return path.read_text().split() if path.exists() else []


def statuses(done):
    return {case: result["status"] for case, result in done.by_case().items()}


def test_markers_skip_cases_and_expect_failures(tmp_path):
    marks = """{
        "abs": pytest.mark.skip(reason="no abs today"),
        "ceil": pytest.mark.skipif(True, reason="nor ceil"),
        "floor": pytest.mark.xfail(run=False),
        "sub": pytest.mark.xfail(reason="known"),
    }"""
    done = under_pytest(project(tmp_path, "add abs ceil floor sub maximum", MARKING % marks))
    assert (done.code, "2 passed, 2 skipped, 2 xfailed" in done.output) == (0, True), done.output
    assert set(lines_of(tmp_path / "log")) == {"add", "sub", "maximum"}
    assert done.statuses == ["pass", "excluded", "excluded", "excluded", "xfail", "pass"]
    assert "no abs today" in done.by_case()["abs"]["reason"]
    assert done.by_case()["sub"]["observed"] == "mismatch"


def test_a_strict_xfail_that_passes_fails_the_run(tmp_path):
    marks = '{"add": pytest.mark.xfail(strict=True), "abs": pytest.mark.xfail()}'
    done = under_pytest(project(tmp_path, "add abs", MARKING % marks), "--jobs=0")
    assert (done.code, done.statuses) == (1, ["xpass", "pass"])
    assert "1 failed, 1 xpassed" in done.output


def test_a_manifests_own_markers_act_under_our_command(tmp_path):
    project(tmp_path, "add")
    cases = [binary("sub", "sub", more=", markers: xfail"), unary("floor", more=", markers: skip")]
    manifest(tmp_path / "suite/u.yaml", *cases)
    done = run("--jobs=1", cwd=tmp_path)
    assert (done.code, done.statuses) == (0, ["pass", "xfail", "excluded"])


def test_a_marker_that_a_conftest_adds_selects_cases(tmp_path):
    project(tmp_path, "add abs", MARKING % '{"abs": pytest.mark.smoke}')
    assert statuses(under_pytest(tmp_path, "-m", "smoke", "--jobs=0")) == {"abs": "pass"}


def test_hooks_run_around_each_case_and_can_fail_it(tmp_path):
    conftest = """
def note(word):
    with open("log", "a") as file:
        print(word, file=file)

def pytest_runtest_setup(item):
    note("setup")
    assert "abs" not in item.name, "no device for abs"

def pytest_runtest_teardown():
    note("teardown")
"""
    done = under_pytest(project(tmp_path, "add abs ceil", conftest))
    assert (done.code, done.statuses) == (1, ["pass", "error", "pass"])
    assert "no device for abs" in done.by_case()["abs"]["message"]
    assert " ".join(lines_of(tmp_path / "log")) == (
        "setup add teardown setup teardown setup ceil teardown"
    )


def test_the_top_conftest_applies_to_a_packaged_suite(tmp_path):
    project(tmp_path, "add", "def pytest_runtest_setup():\n    assert False")
    done = under_pytest(
        tmp_path, "--backend=reference", "builtin:tosa_ops/abs.yaml::drops_the_sign"
    )
    assert (done.code, done.statuses) == (1, ["error"])


FIXTURE = """
import os, pytest

@pytest.fixture(scope="%s", autouse=True)
def simulator():
    os.environ["DEVICE"] = "simulator"
    with open("log", "a") as file:
        print("up", file=file, flush=True)
        yield
        print("down", file=file)
"""


def test_a_session_fixture_is_there_for_workers_which_still_get_batches(tmp_path):
    done = under_pytest(project(tmp_path, "add abs ceil", FIXTURE % "session"), "--jobs=1")
    assert {result["device"] for result in done.results} == {"simulator"}
    assert lines_of(tmp_path / "log") == ["up", "add", "abs", "ceil", "down"]
    assert lines_of(tmp_path / "batches") == ["3"]


@pytest.mark.parametrize("words", [[], ["--target=mine"]])
def test_a_fixture_in_the_suites_conftest_wraps_each_case(tmp_path, words):
    write(project(tmp_path, "add abs") / "suite/conftest.py", FIXTURE % "function")
    assert under_pytest(tmp_path, *words).code == 0
    assert lines_of(tmp_path / "log") == ["up", "add", "down", "up", "abs", "down"]


@pytest.mark.parametrize("module", ["pytest", "tosa_harness"])
@pytest.mark.parametrize("option", ["--setup-plan", "--setup-only"])
def test_setting_up_runs_no_case(tmp_path, module, option):
    done = run(option, cwd=project(tmp_path, "add sub"), module=module)
    assert (done.code, done.results, lines_of(tmp_path / "log")) == (0, [], [])
    assert "t.yaml::sub[mine]" in done.output


@pytest.mark.parametrize("command", [["pytest"], ["tosa_harness", "run"]])
def test_pdb_opens_on_a_failure(tmp_path, command):
    done = subprocess.run(
        [sys.executable, "-m", *command, "--pdb"],
        cwd=project(tmp_path, "sub add"),
        input="p result.status * 2\ncontinue\n",
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, "'mismatchmismatch'" in done.stdout) == (1, True), done.stdout
    assert "1 failed, 1 passed" in done.stdout


@pytest.mark.parametrize("jobs", [0, 1])
def test_pytest_timeout_stops_one_case(tmp_path, jobs):
    project(tmp_path, "add floor abs", MARKING % '{"floor": pytest.mark.timeout(1)}')
    done = under_pytest(tmp_path, f"--jobs={jobs}")
    assert (done.code, done.statuses) == (1, ["pass", "timeout", "pass"]), done.output
    assert "pytest-timeout" in done.output


@pytest.mark.parametrize("module", ["pytest", "tosa_harness"])
def test_rerunfailures_runs_a_case_again(tmp_path, module):
    done = run("--reruns=1", "--jobs=1", cwd=project(tmp_path, "exp sub add"), module=module)
    assert (done.code, done.statuses) == (1, ["pass", "mismatch", "pass"])
    assert "1 failed, 2 passed, 2 rerun" in done.output


@pytest.mark.parametrize("command", [["pytest"], ["tosa_harness", "run"]])
def test_pytest_cov_measures_the_backend(tmp_path, command):
    words = [*command[1:], "--cov=.", "--cov-report=json"]
    assert harness(*words, cwd=project(tmp_path, "add"), module=command[0]).code == 0
    covered = json.loads((tmp_path / "coverage.json").read_text())["files"]["mine.py"]
    source = (tmp_path / "mine.py").read_text().splitlines()
    assert source[covered["executed_lines"][-1] - 1].strip() == "return outputs"
    assert "time.sleep(90)" in {source[line - 1].strip() for line in covered["missing_lines"]}


def test_a_listed_failure_is_an_xfail_to_pytest(tmp_path):
    project(tmp_path, "sub add", more="xfail: {op: sub, reason: known}")
    done = under_pytest(tmp_path, "--jobs=0", "-rx")
    assert (done.code, "XFAIL suite/t.yaml::sub[mine] - known" in done.output) == (0, True)
    done = under_pytest(tmp_path, "--jobs=0", "--runxfail")
    assert (done.code, done.statuses) == (1, ["mismatch", "pass"])


@pytest.mark.parametrize("module", ["pytest", "tosa_harness"])
def test_the_short_summary_gives_the_cause_and_the_failure_its_rerun(tmp_path, module):
    done = run("--jobs=0", cwd=project(tmp_path, "sub"), module=module, env={"CI": "1"})
    failure, _, rest = done.output.partition("short test summary info")
    summary = rest.partition("op by target")[0]
    assert "--target=mine suite/t.yaml::sub" in failure and "rerun" not in summary
    assert "MISMATCH suite/t.yaml::sub[mine] - sub i32: 2 of 2 elements differ" in summary


def test_pytest_takes_a_name_that_is_no_path(tmp_path):
    """This holds `pytest_hooks/internals.py` to its word."""
    done = under_pytest(project(tmp_path, "add abs"), "--target=mine", "t::abs", "--jobs=0")
    assert statuses(done) == {"abs": "pass"}


def test_pytest_and_our_commands_read_k_alike(tmp_path):
    project(tmp_path, "add abs ceil")
    words = ["-k", "(A or nothing) and mine and not (abs or ceil) and suite/t.yaml", "--jobs=0"]
    assert statuses(under_pytest(tmp_path, *words)) == {"add": "pass"}
    assert statuses(run(*words, cwd=tmp_path)) == {"add": "pass"}


def test_a_python_test_in_a_folder_named_tosa_is_no_case(tmp_path):
    own = "def test_one():\n    assert True\ndef test_two():\n    assert False\n"
    write(project(tmp_path, "add") / "tosa/test_own.py", own)
    assert "1 failed, 1 passed" in under_pytest(tmp_path, "tosa").output


def test_our_command_fails_if_a_manifests_markers_skip_every_case(tmp_path):
    manifest(project(tmp_path, "add") / "suite/t.yaml", unary("abs", more=", markers: skip"))
    done = run("--jobs=0", cwd=tmp_path)
    assert (done.code, done.statuses) == (1, ["excluded"])


def test_last_failed_forgets_a_failure_that_has_been_excluded(tmp_path):
    assert run("--jobs=0", cwd=project(tmp_path, "add sub")).code == 1
    project(tmp_path, "add sub", more="exclude: {op: sub, reason: known}")
    assert statuses(run("--jobs=0", "--lf", cwd=tmp_path)) == {"sub": "excluded"}
    assert run("--jobs=0", "--lf", cwd=tmp_path).by_case()["add"]["status"] == "pass"


def test_a_conftest_ignores_what_is_found_and_not_what_is_named(tmp_path):
    project(tmp_path, "add", 'collect_ignore = ["suite/old", "suite/gone.yaml"]')
    write(tmp_path / "suite/new/conftest.py", 'collect_ignore_glob = ["*_wip.yaml"]')
    for name in ("old/a", "gone", "new/b", "new/c_wip", "d_wip"):
        manifest(tmp_path / f"suite/{name}.yaml", unary("abs"))

    def tests_run(*words):
        return {one["test"] for one in under_pytest(tmp_path, "--jobs=0", *words).results}

    assert tests_run() == {"t", "b", "d_wip"}
    assert tests_run("suite", "suite/old", "suite/new/c_wip.yaml") == {
        "t",
        "a",
        "b",
        "c_wip",
        "d_wip",
    }
