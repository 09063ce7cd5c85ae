"""A new operator takes three files: its record, its kernel template and its manifest.

The test adds them to a copy of the source, changes nothing else, and runs the command line there.
"""

import os
import shutil

import pytest

from tests.command import ROOT, run, write

RECORD = """
    from tosa_harness.tosa.arguments import Rank2
    from tosa_harness.tosa.modes import Mode, modes
    from tosa_harness.tosa.precision import Terms, dot_product
    from tosa_harness.tosa.record import error_if, operator
    from tosa_harness.tosa.types import Tensor


    def _shape(call):
        error_if(call.A.shape != call.B.shape, "A and B differ in shape")
        return call.A.shape[:1]


    def _terms(call):
        width = call.A.shape[1]
        return Terms(width, ((1, width), (1, width)), has_weights=True)


    @operator(modes=modes("T, T -> T", "f32"), shape=_shape, precision=dot_product(_terms))
    def row_dot(A: Rank2, B: Rank2) -> Tensor:
        return (A * B).sum(1)
"""
TEMPLATE = """
    {% extends "fold.j2" %}
    {% set state, steps = [("total", "f32", 0)], (input.shape[1], 1) %}
    {% block fold %}
    {% do read(a=inputs[0], b=inputs[1]) %}
    {% do parameters(W=input.shape[1]) %}
    def fold(index: u32, total: f32) -> f32:
        for k in range(outer_begin, outer_end):
            total += a[index * W + k] * b[index * W + k]
        return total
    {% endblock %}
    {% block finish %}
    def finish(index: u32, total: f32) -> f32:
        return total
    {% endblock %}
"""
MANIFEST = """
    op: row_dot
    cases:
      - name: values
        matrix: {data: [set0, set1, set2, set3, set4, set5, random, highest]}
        inputs:
          A: {dtype: f32, shape: [1000, 16], data: "{{ data }}"}
          B: {dtype: f32, shape: [1000, 16], data: "{{ data }}"}
"""
BIASED_BACKEND = """
    import numpy as np

    from tosa_harness import Backend


    class Biased(Backend):
        "Errs upwards by half of what each element allows, which only the statistics can see."

        def run(self, graph, inputs):
            a, b = (inputs[name].astype(np.float64) for name in graph.inputs)
            error = a.shape[1] * np.maximum(np.abs(a * b).sum(1) * 2.0**-24, 2.0**-126)
            return {graph.outputs[0]: ((a * b).sum(1) + error).astype(np.float32)}


    class SeesSet2(Backend):
        "Right only if the first term of each sum, and no other, is the 1 that set 2 puts there."

        def run(self, graph, inputs):
            a, b = (inputs[name].astype(np.float64) for name in graph.inputs)
            small = np.where(np.abs(a * b) <= 1 / a.shape[1], a * b, 0)
            return {graph.outputs[0]: (1 + small.sum(1)).astype(np.float32)}
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The result of each case, by the backend's name and then by the kind of data."""
    copy = tmp_path_factory.mktemp("source")
    for folder in ("harness", "backends", "suites"):
        shutil.copytree(ROOT / folder, copy / folder)
    write(copy / "harness/tosa_harness/tosa/operators/row_dot.py", RECORD)
    write(copy / "backends/tosa_backends/kernels/templates/operators/row_dot.j2", TEMPLATE)
    write(copy / "row_dot.yaml", MANIFEST)
    write(copy / "biased.py", BIASED_BACKEND)
    backends = ["spirv", "biased:Biased", "biased:SeesSet2"]
    words = ["row_dot.yaml", *(f"--backend={name}" for name in backends), "--jobs=0"]
    path = os.pathsep.join(str(copy / folder) for folder in ("harness", "backends"))
    done = run(*words, cwd=copy, env={"PYTHONPATH": path})
    assert len(done.results) == 8 * len(backends), done.output
    found = {name: {} for name in backends}
    for result in done.results:
        found[result["target"]][result["case"].removeprefix("values[data=")[:-1]] = result
    return found


def test_its_kernel_passes_with_every_element_constrained(results):
    outcomes = {(result["status"], result["constrained"]) for result in results["spirv"].values()}
    assert outcomes == {("pass", 1000)}


def test_its_test_sets_follow_the_terms_of_its_record(results):
    passed = [data for data, one in results["biased:SeesSet2"].items() if one["status"] == "pass"]
    assert passed == ["set2"]


def test_the_statistics_apply_to_its_test_sets_alone(results):
    for data, result in results["biased:Biased"].items():
        if data.startswith("set"):
            statistic = "errors are biased" if data >= "set3" else "squared errors"
            assert (result["status"], statistic in result["message"]) == ("mismatch", True), data
        else:
            assert result["status"] == "pass", data
