"""The backend `vgf`, on the real SDK: its verdicts, and that no graph pays for an earlier one."""

import sys

import numpy as np
import pytest

from tests.command import run, write
from tosa_backends.poison import POISONS
from tosa_backends.vgf import runner
from tosa_harness import Mismatch, Refused, Unavailable, load_backend
from tosa_harness.tosa.dynamic import with_dynamic_axes
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import DType, TensorType

BYTES = TensorType(DType.I8, (2,))
INVERT = Graph((Node("bitwise_not", ("x",), ("y",)),), {"x": BYTES, "y": BYTES}, ("x",), ("y",))


@pytest.fixture(scope="module")
def backend():
    return load_backend("vgf")


def inverted(backend, *values):
    return backend.run(INVERT, {"x": np.array(values, "u1").view("i1")})["y"].view("u1").tolist()


def test_an_output_may_equal_the_poison(backend):
    assert inverted(backend, *(255 - each for each in POISONS)) == list(POISONS)


def test_an_output_that_nothing_wrote_fails_although_zero_is_right(backend):
    """The SDK never writes a constant of zeros to an output, and its runner starts it at zero."""
    graph = Graph((), {"zeros": BYTES}, (), ("zeros",), {"zeros": np.zeros(2, "i1")})
    with pytest.raises(Mismatch, match="2 of the 2 bytes of output 'zeros' were never written"):
        backend.run(graph, {})


def test_outputs_that_share_a_binding_with_an_input_or_each_other(backend, monkeypatch):
    monkeypatch.delattr(runner._Resident, "has_run")  # this graph would corrupt that process's heap
    nodes = (*INVERT.nodes, Node("transpose", ("y",), ("same",), {"perms": (0,)}))
    types = dict.fromkeys(["unused", "x", "y", "same"], BYTES)
    graph = Graph(nodes, types, ("unused", "x"), ("same", "x", "y"))
    outputs = backend.run(graph, {"unused": np.int8([7, 7]), "x": np.int8([1, 2])})
    assert {name: values.tolist() for name, values in outputs.items()} == {
        "same": [-2, -3],
        "x": [1, 2],
        "y": [-2, -3],
    }


def test_dynamic_dimensions_reach_the_sdk(backend):
    graph, inputs = with_dynamic_axes(INVERT, {"x": [0]}), {"x": np.int8([1, 2])}
    assert "tensor<?xi8>" in backend.code(graph, inputs)["mlir"]
    assert backend.run(graph, inputs)["y"].tolist() == [-2, -3]


def test_an_invalid_graph_is_refused(backend):
    graph = Graph(INVERT.nodes, {"x": BYTES, "y": TensorType(DType.I8, (3,))}, ("x",), ("y",))
    with pytest.raises(Refused, match="bitwise_not"):
        backend.run(graph, {"x": np.int8([1, 2])})


def test_graphs_share_a_process_whose_death_costs_none_of_them(backend):
    inverted(backend, 1, 1)
    process = backend._runner._resident._process
    assert inverted(backend, 1, 2) == [254, 253]
    assert backend._runner._resident._process is process
    process.kill()
    assert inverted(backend, 1, 3) == [254, 252]
    assert inverted(backend, 1, 4) == [254, 251]


def test_a_rerun_does_not_meet_what_spoilt_the_shared_process(backend, monkeypatch):
    has_run = runner._Resident.has_run

    def spoilt(resident, scenario):
        np.save(scenario.with_name("before0.npy"), np.int8([0, 0]))
        return has_run(resident, scenario)

    monkeypatch.setattr(runner._Resident, "has_run", spoilt)
    assert inverted(backend, 2, 1) == [255, 255]
    assert inverted(backend, 2, 1) == [253, 254]


def test_a_failure_of_the_runner_is_reported_in_its_words(tmp_path):
    manifest = """
        op: negate
        cases:
          - name: zero_point_is_an_input
            inputs:
              input1: {dtype: i8, values: [1]}
              input1_zp: {dtype: i8, values: [0], const: false}
              output_zp: {dtype: i8, values: [0]}
          - name: after
            inputs:
              input1: {dtype: i8, values: [1]}
              input1_zp: {dtype: i8, values: [0]}
              output_zp: {dtype: i8, values: [0]}
    """
    done = run("--backend=vgf", "--jobs=0", write(tmp_path / "a.yaml", manifest), cwd=tmp_path)
    assert done.statuses == ["error", "pass"], done.output
    assert "Missing declared constant" in done.results[0]["why"]


def test_a_missing_package_is_named_with_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "model_converter", None)
    with pytest.raises(Unavailable, match=r"model_converter .*tosa-harness\[vgf\]"):
        load_backend("vgf")
