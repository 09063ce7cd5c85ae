"""What users stored or wrote with the last release still works, but for the steps in CHANGELOG.md.

The files come from that release's commit, so this needs a checkout with its history.
"""

import json
import subprocess

import pytest

from tests.command import ACTIVATED, ROOT, harness, run
from tosa_harness.cases.files import read_cases

RELEASE = "a320060"
CASES_WITH_AN_UPGRADE_STEP = {("const_shape", "holds_its_values"): "error"}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def test_its_build_file_and_manifests_open_whole_and_pass(release):
    done = run("--target=reference", cwd=release)
    failed = {(r["test"], r["case"]): r["status"] for r in done.results if r["status"] != "pass"}
    assert (len(done.results), failed) == (6898, CASES_WITH_AN_UPGRADE_STEP)
    assert all(case in (ROOT / "CHANGELOG.md").read_text() for _, case in failed)

    listed = harness("list", "--target=wgsl_unprepared", cwd=release)
    assert listed.code == 0 and "WGSL has no wide multiplication" in listed.output


def test_the_shipped_suite_keeps_the_names_that_its_lists_hold(release):
    def names(root):
        manifests = (root / "suites" / "tosa_ops").glob("*.yaml")
        return {(path.stem, case.name) for path in manifests for case in read_cases(path)}

    assert names(release) - names(ROOT) <= set(CASES_WITH_AN_UPGRADE_STEP)


@pytest.mark.parametrize(
    "example",
    ["backends/command", "backends/python_class", "kernels/glsl", "kernels/spv", "kernels/wgsl"],
)
def test_its_examples_pass(release, example):
    done = run("-m", "smoke", "--jobs=0", cwd=release / "examples" / example, env=ACTIVATED)
    assert done.code == 0 and "pass" in done.statuses, done.output


def test_results_that_it_wrote_open_and_serve_as_a_baseline(release, tmp_path):
    (tmp_path / "wrong.py").write_text(
        "from tosa_harness import Backend\n"
        "class Wrong(Backend):\n    def run(self, graph, inputs):\n"
        "        return dict(zip(graph.outputs, inputs.values()))\n"
    )
    words = ["run", "abs::drops_the_sign", "--backend=wrong:Wrong", "--jobs=0"]
    its_code = {"PYTHONPATH": f"{release / 'harness'}:{release / 'backends'}"}
    assert harness(*words, "--results=old.jsonl", cwd=tmp_path, env=its_code).code == 1
    old = json.loads((tmp_path / "old.jsonl").read_text())
    assert old["status"] == "mismatch" and "cause" not in old

    opened = harness("report", "old.jsonl", "--report=report.html", cwd=tmp_path)
    assert opened.code == 1 and "drops_the_sign" in (tmp_path / "report.html").read_text()
    harness(*words, "--results=new.jsonl", cwd=tmp_path)
    compared = harness("report", "new.jsonl", "--baseline=old.jsonl", cwd=tmp_path)
    assert "Nothing has changed since the baseline" in compared.output, compared.output
