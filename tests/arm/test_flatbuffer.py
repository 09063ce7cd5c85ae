"""Writing and reading `.tosa` files, with Arm's model and `flatc` as the other party."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.kernels.nodes import one_node
from tests.tosa.builder import Builder
from tosa_harness import Refused, Unsupported, load_backend
from tosa_harness.case import BadInput
from tosa_harness.formats.arm_tools import installed_file
from tosa_harness.formats.flatbuffer import read_graph, write_graph
from tosa_harness.formats.flatbuffer.binary import decode, encode
from tosa_harness.formats.flatbuffer.reader import graph_of
from tosa_harness.formats.flatbuffer.schema import BLOCK_SCALING
from tosa_harness.formats.flatbuffer.writer import document_of
from tosa_harness.formats.writable import writable
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import DType, TensorType
from tosa_harness.tosa.validate import validate

PAIR = TensorType(DType.F32, (2,))


def chain():
    builder = Builder(x=("f32", [[1, -2], [3, 4]]))
    flat = builder.add("reshape", builder.add("abs", "x"), ("shape", [4]))
    builder.add("clamp", flat, min_val=1.5, max_val=3.0, nan_mode="IGNORE")
    return builder.graph(), builder.inputs


def block_of(document):
    return document["regions"][0]["blocks"][0]


def outputs_of(backend, graph, inputs):
    return [values.tolist() for values in load_backend(backend).run(graph, inputs).values()]


@pytest.mark.parametrize(
    "dtype", [d for d in DType if d not in ("i64", "shape") and d.since == "1.0"]
)
def test_a_constant_of_each_type_is_what_arms_model_reads(dtype):
    values = np.array([dtype.min, dtype.max, 1]).astype(dtype.numpy)
    graph, _ = one_node("const", [], [dtype], values=values)
    again = read_graph(write_graph(graph))
    assert again.ops == ["const"]
    assert outputs_of("arm", graph, {}) == outputs_of("reference", again, {}) == [values.tolist()]


def test_operators_in_any_order_keep_their_attributes_and_locations():
    graph, inputs = chain()
    located = tuple(replace(node, location=f"módulo.py:{node.op}") for node in graph.nodes)
    document = document_of(replace(graph, nodes=located))
    block_of(document)["operators"].reverse()
    again = read_graph(encode(document))
    assert [vars(node) for node in again.nodes] == [vars(node) for node in located]
    assert [values.tolist() for values in again.constants.values()] == [[4]]
    assert outputs_of("reference", again, inputs)[-1] == [1.5, 2, 3, 3]


def as_flatc_reads(graph, folder):
    (folder / "graph.tosa").write_bytes(writable(graph).to_flatbuffer())
    flatc = [installed_file("bin/flatc"), "--json", "--strict-json", installed_file("bin/tosa.fbs")]
    subprocess.run([*flatc, "--", "graph.tosa"], cwd=folder, check=True)
    return json.loads((folder / "graph.json").read_text())


def test_flatc_reads_our_file_and_we_read_its_json(tmp_path):
    graph, inputs = chain()
    again = graph_of(as_flatc_reads(graph, tmp_path))
    assert outputs_of("reference", again, inputs) == outputs_of("arm", graph, inputs)


def test_data_may_follow_the_flatbuffer():
    graph, _ = one_node("const", [], ["i16"], values=np.int16([7, -9]))
    document = document_of(graph)
    [tensor] = block_of(document)["tensors"]
    outside = tensor.pop("data")
    tensor |= {"offset": 4096, "size": len(outside)}
    data = encode(document).ljust(4096) + outside
    assert outputs_of("reference", read_graph(data), {}) == [[7, -9]]
    with pytest.raises(BadInput, match="holds 3 bytes"):
        read_graph(data[:-1])


def with_variable(*nodes):
    attrs = {"name": "x", "var_shape": (2,), "type": "FP32", "initial_value": np.float32([1, 2])}
    types = {name: PAIR for node in nodes for name in ("x", *node.outputs)}
    outputs = tuple(name for node in nodes for name in node.outputs)
    return Graph((Node("variable", (), (), attrs), *nodes), types, ("x",), outputs)


def test_the_reads_and_writes_of_a_variable_keep_their_order():
    named, inputs = {"name": "x"}, {"x": np.float32([10, 20])}
    graph = with_variable(
        Node("variable_read", (), ("before",), named),
        Node("add", ("before", "x"), ("sum",)),
        Node("variable_write", ("sum",), (), named),
        Node("variable_read", (), ("after",), named),
    )
    again = read_graph(write_graph(graph))
    assert [node.op for node in again.nodes] == [node.op for node in graph.nodes]
    assert outputs_of("reference", again, inputs) == [[1, 2], [11, 22], [11, 22]]


def test_an_operators_attribute_is_of_its_own_kind(tmp_path):
    graph = with_variable(Node("variable_read", (), ("y",), {"name": "x"}))
    [operator] = block_of(as_flatc_reads(graph, tmp_path))["operators"]
    assert (operator["op"], operator["attribute_type"]) == ("IDENTITY", "IdentityAttribute")


def test_any_operator_may_name_a_variable_tensor():
    document = document_of(with_variable(Node("variable_write", ("x",), (), {"name": "x"})))
    block = block_of(document)
    [state] = block["operators"][0]["outputs"]
    block["operators"] = [{"op": "ADD", "inputs": [state, "x"], "outputs": [state]}]
    block["outputs"] = [state]
    assert outputs_of("reference", graph_of(document), {"x": np.float32([5, 5])}) == [[6, 7]]


@pytest.mark.parametrize(
    ("part", "change", "feature"),
    [
        ("operators", {"op": "ARGMIN"}, "the operator ARGMIN"),
        ("operators", {"op": "CAST", "attribute": {"input_unsigned": True}}, "input_unsigned"),
        ("tensors", {"type": "INT64"}, "the element type INT64"),
        ("tensors", {"type": "MXINT8", **BLOCK_SCALING}, "block-scaled"),
    ],
)
def test_a_feature_of_the_draft_is_named(part, change, feature):
    document = document_of(one_node("exp", [("f32", [1])])[0])
    block_of(document)[part][0] |= change
    with pytest.raises(Unsupported, match=f"{feature}.* 1.1 draft.*--spec=1.1"):
        read_graph(encode(document))


def test_a_cycle_is_read_and_then_refused():
    nodes = (Node("abs", ("a",), ("b",)), Node("abs", ("b",), ("a",)))
    graph = read_graph(write_graph(Graph(nodes, {"a": PAIR, "b": PAIR}, (), ("b",))))
    with pytest.raises(Refused, match="nothing gives its operand"):
        validate(graph)


def test_a_region_cannot_hold_itself():
    document = document_of(chain()[0])
    regions = {"cond_graph": "main", "body_graph": "main"}
    block_of(document)["operators"][1] |= {"op": "WHILE_LOOP", "attribute": regions}
    with pytest.raises(BadInput, match="holds itself"):
        read_graph(encode(document))


def test_a_damaged_file_never_gives_a_traceback():
    data, random = write_graph(chain()[0]), np.random.default_rng(0)
    damaged = [data[:length] for length in range(0, len(data), 7)]
    for _ in range(3000):
        changed = np.frombuffer(data, np.uint8).copy()
        changed[random.integers(len(data), size=2)] = random.choice([0, 1, 4, 64, 128, 255], 2)
        damaged.append(changed.tobytes())
    outcomes = set()
    for one in damaged:
        try:
            validate(read_graph(one))
        except (BadInput, Unsupported, Refused) as error:
            outcomes.add(type(error).__name__)
    assert outcomes == {"BadInput", "Unsupported", "InvalidGraph"}
    with pytest.raises(BadInput, match="not a TOSA flatbuffer"):
        decode(json.dumps({}).encode())


def test_the_format_does_not_need_arms_tools():
    script = """if True:
        import sys
        sys.modules["tosa_tools"] = None
        from tosa_harness.formats.flatbuffer import read_graph, write_graph
        sys.stdout.buffer.write(write_graph(read_graph(sys.stdin.buffer.read())))"""
    data = write_graph(chain()[0])
    done = subprocess.run([sys.executable, "-c", script], input=data, capture_output=True)
    assert read_graph(done.stdout).ops == ["abs", "reshape", "clamp"]
