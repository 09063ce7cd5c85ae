"""A run says what it did not test: options, cases that are left out, and weak passes."""

import pytest

from tests.command import harness, run, write
from tests.daily.project import MANIFEST, call, make, save_results

CASE = "bitwise_or::sweep[dtype=i8,size=2]"


@pytest.mark.parametrize("more", ["", "default: false"])
def test_a_bare_backend_is_not_taken_for_a_target_with_options(tmp_path, more):
    build = make(tmp_path, more, wrong=["bitwise_or"])
    if more:
        build.write_text(f"{build.read_text()}  other: {{suite: suite, backend: reference}}\n")
    words = [CASE, "--backend=faulty:Faulty", "--jobs=0"]
    done = run(*words, cwd=tmp_path)
    assert done.code == 4 and "(wrong): give --target=toy" in done.output
    assert run(*words, "--option=wrong=[]", cwd=tmp_path).statuses == ["pass"]


def test_another_option_does_not_stand_in_for_a_targets_own(tmp_path):
    make(tmp_path, wrong=["bitwise_or"])
    assert call(tmp_path, "show", CASE, "--backend=faulty:Faulty", "--option=note=x").code == 4


def test_cases_that_are_left_out_are_counted_by_key_and_a_named_file_is_named(tmp_path):
    make(tmp_path, "max_elements: 8\ntakes: [i8, i16]")
    write(tmp_path / "wide.yaml", (MANIFEST % "bitwise_or").replace("i8, i16, ", ""))
    done = run("suite/bitwise_or.yaml", "wide.yaml", "--jobs=0", cwd=tmp_path)
    assert "toy (toy): 6 pass, 4 left out by max_elements, 6 left out by takes" in done.output
    [notice] = [line for line in done.output.splitlines() if line.startswith("NOT RUN on toy")]
    assert notice.endswith(": wide.yaml") and "deselected" not in done.output
    results = save_results(tmp_path / "r.jsonl", done.results)
    assert "| pass | left out |" in call(tmp_path, "report", results).output


def test_a_target_that_only_compiles_says_that_nothing_was_run(tmp_path):
    build = make(tmp_path, compile=["cp", "{graph}", "{work}"])
    build.write_text(build.read_text().replace("faulty:Faulty", "command"))
    done = run(CASE, "--jobs=0", cwd=tmp_path)
    assert "1 pass; of the passes, 1 only compiled: nothing was run" in done.output


def test_the_shipped_checks_on_code_are_mentioned_only_with_v(tmp_path):
    words = ["builtin:tosa_ops/mul_shift.yaml", "-m", "smoke", "--backend=reference", "--jobs=0"]
    assert "generated code" not in run(*words, cwd=tmp_path).output
    assert "on generated code that no target" in run(*words, "-v", cwd=tmp_path).output


def test_the_conformance_statement_is_set_apart_from_a_green_verdict(tmp_path):
    make(tmp_path, "profiles: PRO-INT")
    results = save_results(tmp_path / "r.jsonl", run(CASE, "--jobs=0", cwd=tmp_path).results)
    done = call(tmp_path, "report", results)
    assert done.code == 0
    assert done.output.index("does not change the verdict") < done.output.index("not shown")


@pytest.mark.parametrize("option", ["--shard=0/3", "--expect=y.npy", "--shrad=1/2"])
def test_a_faulty_option_gets_one_line(tmp_path, option):
    done = harness("run", option, cwd=tmp_path)
    [line] = done.output.strip().splitlines()
    assert done.code == 4 and option.partition("=")[0] in line and "pytest" not in line
