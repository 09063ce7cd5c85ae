"""A shape is no input or output of a graph, nor of a region."""

from tests.command import ROOT, run, write
from tosa_harness.cases.files import read_cases
from tosa_harness.cases.files import tests_in as files_in

MANIFEST = """
cases:
  - name: asked_for_as_an_input
    op: reshape
    inputs: &inputs
      input1: {dtype: i32, values: [1, 2]}
      shape: {values: [2, 1], const: false}
    expect: {output: {values: [[1], [2]]}}
  - {name: refused_as_an_input, op: reshape, inputs: *inputs, expect: error}
  - name: returned
    op: const_shape
    attrs: {values: [3, 2]}
    expect: {output: [3, 2]}
  - {name: refused_as_an_output, op: const_shape, attrs: {values: [3, 2]}, expect: error}
  - name: unused
    graph:
      - {op: const_shape, name: shape, attrs: {values: [3, 2]}}
      - {op: abs, name: y, inputs: {input1: {dtype: i32, values: [-1]}}}
  - name: handed_to_a_region
    graph:
      - {op: const_shape, name: shape, attrs: {values: [1, 1]}}
      - op: cond_if
        inputs:
          condition: {dtype: bool, values: true}
          input_list: [{dtype: i32, values: [1]}, shape]
        attrs:
          then_graph: &branch
            inputs: [x, s]
            graph: [{op: abs, name: y, inputs: {input1: x}}]
            results: y
          else_graph: *branch
"""

MLIR = """
func.func @returns_a_shape() -> !tosa.shape<2> {
  %0 = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  return %0 : !tosa.shape<2>
}
"""


def test_a_graph_or_region_that_takes_or_returns_a_shape_is_invalid(tmp_path):
    write(tmp_path / "shapes.yaml", MANIFEST)
    write(tmp_path / "model.mlir", MLIR)
    done = run("shapes.yaml", "model.mlir", "--backend=reference", "--jobs=0", cwd=tmp_path)
    results = done.by_case()
    for name in ("asked_for_as_an_input", "refused_as_an_input", "refused_as_an_output", "unused"):
        assert results[name]["status"] == "pass", results[name]
    sides = {"returned": "output", "returns_a_shape": "output", "handed_to_a_region": "input"}
    for name, side in sides.items():
        assert results[name]["status"] == "error"
        assert f"is a shape, which cannot be an {side} of a graph" in results[name]["message"]


def test_no_shipped_graph_takes_or_returns_a_shape():
    for path in files_in(ROOT / "suites"):
        for case in read_cases(path):
            graph = case.outline()
            for one in (graph, *(region for _, node in graph.walk() for region in node.regions)):
                names = (*one.inputs, *one.outputs)
                assert all(one.types[name].dtype != "shape" for name in names), case.name
