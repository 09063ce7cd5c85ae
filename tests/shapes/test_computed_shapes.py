"""Shapes that a graph computes: from front ends, on backends that get them wrong, and shrunk."""

import numpy as np
import pytest
import yaml

from tests.command import ROOT, harness, run, write
from tests.shapes.wrong import FAULTS
from tosa_harness.tosa.dynamic import with_dynamic_axes
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable
from tosa_harness.tosa.extensions import claims_needed
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.levels import within_level_8k
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.types import DType, TensorType
from tosa_harness.tosa.validate import validate

IMPORTS_TESTS = {"PYTHONPATH": str(ROOT)}
FLATTEN = """
    func.func @flatten(%x: tensor<?x?x4xf32>) -> tensor<?x4xf32> {
      %rows = tosa.dim %x {axis = 0 : i32} : (tensor<?x?x4xf32>) -> !tosa.shape<1>
      %columns = tosa.dim %x {axis = 1 : i32} : (tensor<?x?x4xf32>) -> !tosa.shape<1>
      %all = tosa.mul_shape %rows, %columns : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
      %four = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
      %shape = tosa.concat_shape %all, %four : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
      %flat = tosa.reshape %x, %shape : (tensor<?x?x4xf32>, !tosa.shape<2>) -> tensor<?x4xf32>
      %y = tosa.abs %flat : (tensor<?x4xf32>) -> tensor<?x4xf32>
      return %y : tensor<?x4xf32>
    }
"""


def test_a_front_ends_dynamic_reshape_runs(tmp_path):
    done = run(write(tmp_path / "flatten.mlir", FLATTEN), "--backend=spirv", "--backend=wgsl")
    assert [(one["status"], one["spec"]) for one in done.results] == [("pass", "1.1")] * 2


def test_each_manifest_fails_a_backend_that_gets_its_operator_wrong(tmp_path):
    targets = {
        op: {
            "suite": f"builtin:tosa_draft/{op}.yaml",
            "spec": "1.1",
            "backend": "tests.shapes.wrong:WrongShape",
            "options": {"op": op},
            "dynamic_shapes": True,
            "include": ["*"],
        }
        for op in FAULTS
    }
    write(tmp_path / "BUILD.yaml", yaml.safe_dump({"targets": targets}))
    done = run("--jobs=1", cwd=tmp_path, env=IMPORTS_TESTS)
    assert {one["target"] for one in done.results if one["status"] == "mismatch"} == set(FAULTS)


def test_a_kernels_wrong_shape_fails_even_in_a_reshape(tmp_path):
    write(
        tmp_path / "sum.comp",
        """
        #version 450
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer A { ivec2 a; };
        layout(binding = 1) buffer B { ivec2 b; };
        layout(binding = 2) buffer C { ivec2 c; };
        void main() { c = a + b; }
        """,
    )
    write(tmp_path / "flatten.mlir", FLATTEN)
    write(
        tmp_path / "BUILD.yaml",
        """
        targets:
          mine:
            suite: flatten.mlir
            spec: "1.1"
            backend: spirv
            dynamic_shapes: true
            include: ["*"]
            options:
              kernels:
                mul_shape: {file: sum.comp, bindings: [input1, input2, output], groups: 1}
        """,
    )
    [result] = run(cwd=tmp_path).results
    assert result["status"] == "mismatch"
    assert "kernels computed shape = [5, 4]" in result["message"]


def test_a_wrong_shape_is_reduced_to_the_nodes_from_its_operator_to_a_tensor(tmp_path):
    write(
        tmp_path / "BUILD.yaml",
        """
        targets:
          mine:
            suite: builtin:tosa_draft/dim.yaml
            spec: "1.1"
            backend: tests.shapes.wrong:WrongShape
            options: {op: exp2_shape}
            dynamic_shapes: true
            include: ["*"]
        """,
    )
    done = harness(
        "reduce", "dim::pads_to_a_power_of_two[dynamic=0]", cwd=tmp_path, env=IMPORTS_TESTS
    )
    assert "4 ops (exp2_shape, sub_shape, concat_shape, pad)" in done.output, done.output
    again = run("reduced/dim_reduced.yaml", "--target=mine", cwd=tmp_path, env=IMPORTS_TESTS)
    assert again.statuses == ["mismatch"]


def _graph(op, *shapes):
    """Make a graph whose only node computes a shape from constants."""
    constants = {f"in{at}": np.array(shape, np.int64) for at, shape in enumerate(shapes)}
    types = dict.fromkeys([*constants, "out"], TensorType(DType.SHAPE, (len(shapes[0]),)))
    return Graph((Node(op, tuple(constants), ("out",)),), types, (), (), constants, version="1.1")


@pytest.mark.parametrize(
    ("op", "shapes"),
    [
        ("add_shape", [[2**63 - 1], [1]]),
        ("sub_shape", [[-(2**63)], [1]]),
        ("mul_shape", [[2**32], [2**31]]),
        ("div_floor_shape", [[-1], [2]]),
        ("div_ceil_shape", [[1], [0]]),
        ("mod_shape", [[1], [-2]]),
        ("exp2_shape", [[-1]]),
        ("exp2_shape", [[63]]),
        ("log2_ceil_shape", [[0]]),
        ("log2_floor_shape", [[0]]),
    ],
)
def test_a_broken_require_leaves_the_graph_valid_and_its_result_open(op, shapes):
    graph = _graph(op, *shapes)
    validate(graph)
    with pytest.raises(Unpredictable):
        results_of(graph, graph.nodes[0], list(graph.constants.values()))


def test_level_8k_limits_a_shapes_length_and_values():
    shapes = [[1] * 16, [30], [1] * 17, [31]]
    assert [within_level_8k(_graph("exp2_shape", one)) for one in shapes] == [True] * 2 + [
        False
    ] * 2


def _tiled_by_its_rows():
    one, pair = (TensorType(DType.SHAPE, (length,)) for length in (1, 2))
    nodes = (
        Node("dim", ("x",), ("rows",), {"axis": 0}),
        Node("concat_shape", ("one", "rows"), ("times",)),
        Node("tile", ("row", "times"), ("y",)),
    )
    shapes = {"x": (3, 2), "row": (1, 2), "y": (1, 6)}
    types = {name: TensorType(DType.I32, shape) for name, shape in shapes.items()}
    types |= {"one": one, "rows": one, "times": pair}
    return Graph(nodes, types, ("x", "row"), ("y",), {"one": np.array([1])}, version="1.1")


def test_a_computed_shape_is_a_compile_time_constant():
    assert claims_needed(_tiled_by_its_rows()) == (["PRO-INT"], ["EXT-SHAPE"])


@pytest.mark.parametrize(("marked", "result"), [((0,), (1,)), ((1,), ())])
def test_a_size_of_a_dynamic_axis_makes_dynamic_what_it_shapes(marked, result):
    assert with_dynamic_axes(_tiled_by_its_rows(), {"x": marked}).dynamic_axes("y") == result


def test_a_count_that_sizes_the_result_cannot_be_an_input():
    shapes = {"values": (1, 3, 2), "indices": (1, 1), "count": (1,), "y": (1, 2, 2)}
    types = {name: TensorType(DType.I32, shape) for name, shape in shapes.items()}
    *inputs, _ = shapes
    node = Node("row_gather", tuple(inputs), ("y",))
    graph = Graph((node,), types, tuple(inputs), ("y",), version="1.1")
    with pytest.raises(InvalidGraph, match="row_count must be a compile-time constant"):
        validate(graph, {"count": np.array([2], np.int32)})
