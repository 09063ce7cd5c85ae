"""Arm's test folders as input and output, and Arm's model as a backend."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.arm.test_flatbuffer import chain, with_variable
from tests.arm.test_verifier import GRAPHS
from tests.command import run
from tests.kernels.nodes import one_node
from tosa_harness import Refused, Unavailable, Unsupported, load_backend
from tosa_harness.case import BadInput, Trial
from tosa_harness.cases import arm_folder
from tosa_harness.cases.arm_folder import GENERATOR, read_cases
from tosa_harness.cases.files import tests_in as folders_in
from tosa_harness.export.arm_writer import write_folder
from tosa_harness.formats.arm_tools import installed_file
from tosa_harness.tosa.errors import InvalidGraph
from tosa_harness.tosa.graph import Node

ONES = {"x": np.ones(2, np.float32)}
OPERATORS = "add|clamp|cond_if_const|gather|identity|pad|rescale|while_loop"
EXTENSIONS = [f"tosa-ext-{name}" for name in ["bf16", "controlflow", "fp8e5m2", "int16", "int4"]]


@pytest.fixture(scope="module")
def eager(build_tests):
    return build_tests(OPERATORS, "--test-type", "both", "--extension", *EXTENSIONS)


@pytest.fixture(scope="module")
def lazy(build_tests):
    lazily = ["--lazy-data-generation", "--generate-lib-path", installed_file(GENERATOR)]
    return build_tests(OPERATORS, *lazily, "--extension", *EXTENSIONS)


def trial_of(folder):
    [case] = read_cases(folder)
    return case.trial(0)


def has_floats(graph):
    return any(tensor_type.dtype.is_float for tensor_type in graph.types.values())


def data_of(trial):
    tensors = trial.inputs | {
        f"{index} {name}": values
        for index, (region, _) in enumerate(trial.graph.walk())
        for name, values in region.constants.items()
    }
    return {name: (values.dtype, values.tobytes()) for name, values in tensors.items()}


def test_generated_tests_pass_on_arms_model_in_silence_and_are_left_untouched(eager):
    before = sorted(eager.rglob("*"))
    done = run("--backend=reference", "--backend=arm", "--jobs=0", "-s", eager)
    assert set(done.statuses) == {"pass"}
    assert len(done.results) == 2 * len(folders_in(eager)) > 300
    against = {(one["backend"], "ERRORIF" in one["test"], one["against"]) for one in done.results}
    assert against == {
        ("reference", False, "self"),
        ("reference", True, "self"),
        ("arm", False, "oracle"),
        ("arm", True, "expect"),
    }
    assert "WARNING" not in done.output
    assert sorted(eager.rglob("*")) == before


def test_lazy_data_is_the_data_that_arm_would_have_written(eager, lazy):
    folders = folders_in(lazy)
    assert len(folders) > 100
    assert not list(lazy.rglob("*.npy"))
    for folder in folders:
        assert data_of(trial_of(folder)) == data_of(trial_of(eager / folder.relative_to(lazy)))


def test_without_the_extra_the_message_has_the_install_command(lazy, monkeypatch):
    monkeypatch.setitem(sys.modules, "tosa_tools", None)
    arm_folder._generator.cache_clear()
    command = re.escape("pip install 'tosa-harness[arm]'")
    with pytest.raises(Unavailable, match=command):
        load_backend("arm")
    with pytest.raises(Unsupported, match=command):
        trial_of(folders_in(lazy)[0])


@pytest.mark.parametrize(
    ("platform", "asked", "name"),
    [
        ("darwin", GENERATOR, "/libtosa_reference_generate_lib.dylib"),
        ("win32", GENERATOR, "/tosa_reference_generate_lib.dll"),
        ("win32", "bin/tosa_reference_model", "/tosa_reference_model.exe"),
    ],
)
def test_arms_files_are_sought_by_each_platforms_names(platform, asked, name, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(Unavailable, match=re.escape(f"{name}: pip install")):
        installed_file(asked)


def test_graphs_and_data_may_be_json(eager, tmp_path):
    from tosa_tools.json2numpy.json2numpy import npy_to_json

    original = next(eager.glob("add/add_[1-9]*_bf16"))
    folder = shutil.copytree(original, tmp_path / "json")
    flatc = [installed_file("bin/flatc"), "--json", "--strict-json", installed_file("bin/tosa.fbs")]
    subprocess.run([*flatc, "--", "test.tosa"], cwd=folder, check=True)
    for file in list(folder.glob("*.npy")):
        npy_to_json(file)
        file.unlink()
    description = json.loads((folder / "desc.json").read_text())
    description = description | {"tosa_file": "test.json", "meta": {}}
    (folder / "desc.json").write_text(json.dumps(description), encoding="utf-8-sig")
    assert data_of(trial_of(folder)) == data_of(trial_of(original))


def test_the_drafts_tests_pass_and_as_1_0_name_their_feature(build_tests):
    folder = build_tests("argmin|matmul|abs", version="1.1.0-draft")
    done = run("--backend=arm", folder)
    assert {(result["status"], result["spec"]) for result in done.results} == {("pass", "1.1")}
    done = run("--backend=reference", "--spec=1.0", folder)
    messages = " ".join(result["message"] for result in done.results)
    assert "the operator ARGMIN" in messages
    assert "the element type INT64" in messages


@pytest.mark.parametrize(
    ("file", "contents", "cause"),
    [
        ("desc.json", b'{\n"tosa_file": }', "desc.json:2: Expecting value"),
        ("desc.json", b"{}", "desc.json: 'tosa_file' is missing"),
        ("test.tosa", b"\0\0\0\0TOSA", "test.tosa: "),
        ("test.tosa", None, "test.tosa: No such file"),
        ("input-0.npy", b"", "input-0.npy: "),
        ("input-0.npy", None, "input-0.npy: there is no such file"),
        ("input-0.npy", np.zeros(3, np.float32), r"input-0.npy: it has shape \[3\]"),
        ("input-0.npy", np.full((2, 2), 0.1), "input-0.npy: it holds float64 values"),
    ],
)
def test_a_faulty_folder_names_the_file_and_the_cause(file, contents, cause, tmp_path):
    write_folder(Trial(*chain()), tmp_path)
    if contents is None:
        (tmp_path / file).unlink()
    elif isinstance(contents, bytes):
        (tmp_path / file).write_bytes(contents)
    else:
        np.save(tmp_path / file, contents)
    with pytest.raises(BadInput, match=cause):
        trial_of(tmp_path)


def test_exported_folders_pass_under_arms_runner_and_read_back(eager, tmp_path):
    trials = [trial_of(folder) for folder in folders_in(eager)[::9]]
    # Arm's runner has no rule for floats that a loop adds up.
    trials = [t for t in trials if "while_loop" not in t.graph.ops or not has_floats(t.graph)]
    trials += [Trial(*GRAPHS[name]) for name in list(GRAPHS)[::2]]
    trials += [Trial(*chain()), Trial(*GRAPHS["matmul f32"], test_set=2)]
    trials += [Trial(with_variable(Node("variable_read", (), ("y",), {"name": "x"})), ONES)]
    for index, trial in enumerate(trials):
        write_folder(trial, tmp_path / "tests" / str(index))
        again = trial_of(tmp_path / "tests" / str(index))
        assert (again.graph.ops, again.invalid) == (trial.graph.ops, trial.invalid)
        assert again.test_set == trial.test_set
    runner = [Path(sys.executable).with_name("tosa_verif_run_tests"), "-r", "-t", "tests"]
    done = subprocess.run([*runner, "--no-color"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    judged = done.stdout.count("tosa_refmodel_sut_run: Result PASS")
    assert judged == sum(not trial.invalid for trial in trials)


def test_it_is_arms_model_that_refuses():
    graph, inputs = one_node("clamp", [("i8", [1])], min_val=0, max_val=1)
    graph.nodes[0].attrs["min_val"] = 2
    with pytest.raises(Refused, match="max smaller than min") as refusal:
        load_backend("arm").run(graph, inputs)
    assert not isinstance(refusal.value, InvalidGraph)


def test_what_would_end_the_process_is_an_exception():
    with pytest.raises(RuntimeError, match="Arm's model"):
        load_backend("arm").run(*one_node("intdiv", [("i32", [1]), ("i32", [0])]))
    with pytest.raises(Unsupported, match="rank above 6"):
        load_backend("arm").run(*one_node("abs", [("i32", np.ones((1,) * 7))]))


def test_the_file_that_a_result_names_runs_its_test(tmp_path):
    write_folder(Trial(*GRAPHS["matmul f32"]), tmp_path / "product")
    [first] = run("--backend=reference", "--jobs=0", "product", cwd=tmp_path).results
    [again] = run("--backend=reference", "--jobs=0", first["file"], cwd=tmp_path).results
    assert (again["file"], again["status"]) == ("product/desc.json", "pass")
