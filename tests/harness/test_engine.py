"""`plan` and `execute`, called as a program would call them."""

import dataclasses

import pytest

from tests.command import run, write
from tests.harness.samples import FAULTY, project
from tosa_harness.case import BadInput
from tosa_harness.engine.execution import execute
from tosa_harness.engine.planning import plan
from tosa_harness.engine.result import Result
from tosa_harness.engine.selection import Selection
from tosa_harness.engine.settings import RunOptions
from tosa_harness.report.terminal import Tally

LISTS = """include: ["*"]
exclude: {test: abs, device: Test*, reason: slow}
xfail: {case: ints, reason: known}
tolerate: {op: add, dtype: f32, ulp: 4, reason: close}"""


@pytest.mark.parametrize("jobs", [0, 1])
def test_results_are_frozen_and_say_what_was_observed(tmp_path, jobs):
    build = project(tmp_path, LISTS, f"{FAULTY}:OffBy") / "BUILD.yaml"
    results = list(execute(plan(Selection(build=build), RunOptions(jobs=jobs))))
    assert [(r.case, r.status, r.observed, r.ran) for r in results] == [
        ("plain", "excluded", "excluded", False),
        ("ints", "xfail", "mismatch", True),
        ("floats", "tolerated", "mismatch", True),
    ]
    with pytest.raises(dataclasses.FrozenInstanceError):
        results[0].status = "pass"


def test_planning_starts_no_backend_and_refuses_a_bad_selection(tmp_path):
    build = project(tmp_path, LISTS, f"{FAULTY}:DiesAtStart") / "BUILD.yaml"
    planned = plan(Selection(build=build, keywords="not floats"), RunOptions(jobs=0))
    assert [one.case.name for one in planned.cases] == ["plain", "ints"]
    with pytest.raises(BadInput, match="bad expression"):
        plan(Selection(build=build, keywords="a b"))


def test_the_summary_gives_the_worst_end_to_end_errors():
    tally = Tally()
    for share in (0.2, 0.9, 0.1, 0.5, 0.3):
        names = {"target": "t", "backend": "b", "test": "model", "case": f"c{share}"}
        errors = {"absolute": 1.0, "relative": 1.0, "of_allowed": share}
        tally.add(Result(**names, status="pass", end_to_end=errors, message=f"{share} of allowed"))
    shown = [line for line in tally.summary().splitlines() if "allowed" in line]
    assert shown == [f"model::c{share} on t: {share} of allowed" for share in (0.9, 0.5, 0.3)]


def test_a_run_prints_the_end_to_end_error_of_models_of_one_op_and_of_several(tmp_path):
    exp = '%{} = "tosa.exp"(%{}) : (tensor<2xf32>) -> tensor<2xf32>\n'.format
    for name, body in {"one": exp("y", "x"), "two": exp("t", "x") + exp("y", "t")}.items():
        signature = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32>"
        write(tmp_path / f"{name}.mlir", f"{signature} {{\n{body}return %y : tensor<2xf32>\n}}\n")
    done = run("one.mlir", "two.mlir", "--backend=spirv", "--jobs=0", cwd=tmp_path)
    assert (done.code, done.output.count("on spirv: end to end, the largest error")) == (0, 2)


@pytest.mark.parametrize("base", ["reference.ReferenceBackend", "kernels.backend.SpirvBackend"])
def test_a_subclass_that_fuses_wrongly_is_still_run_on_the_graph_as_it_stands(tmp_path, base):
    module, _, name = base.rpartition(".")
    backend = f"""
        from tosa_backends.{module} import {name}

        class Fuses({name}):
            def run(self, graph, inputs):
                outputs = super().run(graph, inputs)
                return {{name: one + bool(graph.intermediates) for name, one in outputs.items()}}
    """
    manifest = """
        cases:
          - name: two_ops
            inputs: {x: {dtype: i32, values: [-1, 2]}}
            graph:
              - {op: abs, name: a, inputs: {input1: x}}
              - {op: clz, name: b, inputs: {input1: a}}
    """
    write(tmp_path / f"fuses_{name}.py", backend)
    test = write(tmp_path / "t.yaml", manifest)
    done = run(test, f"--backend=fuses_{name}:Fuses", "--jobs=0", cwd=tmp_path)
    assert done.statuses == ["mismatch"], done.output
    assert "the fault goes once a is an output" in done.output


@pytest.mark.parametrize(
    ("backend", "options", "is_limited"),
    [("wgsl", {}, True), ("wgsl", {"kernels": {}}, False), ("iree", {}, False)],
)
def test_a_driver_keeps_its_threads_for_kernels_that_may_race(backend, options, is_limited):
    selection = Selection(paths=["abs"], backends=[backend], backend_options=options)
    settings = plan(selection, RunOptions(jobs=2)).settings
    assert (settings.driver_cores is not None) == is_limited
