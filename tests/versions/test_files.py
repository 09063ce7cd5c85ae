"""The draft in `.tosa` and MLIR files: which version a file has, and that all of it survives."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.command import write
from tosa_harness import Unsupported, load_backend, read_graph
from tosa_harness.cases.files import read_cases
from tosa_harness.formats import npy
from tosa_harness.formats.arm_tools import installed_file
from tosa_harness.formats.flatbuffer.schema import OPS, attribute_table
from tosa_harness.formats.mlir import write_function
from tosa_harness.formats.versions import draft_hint
from tosa_harness.formats.writable import writable
from tosa_harness.tosa import microscaling
from tosa_harness.tosa.draft import with_version
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import constant_node
from tosa_harness.tosa.types import DType, TensorType

NEW_TYPES = [dtype for dtype in DType if dtype.since == "1.1"]
TARGET = (
    'tosa.target_env = #tosa.target_env<specification_version = "{}", level = none, '
    "profiles = [pro_int], extensions = [int64]>"
)


def function(operation, result, *operands):
    """Write a function that applies one operation to its arguments, `%a` and `%b`."""
    types = [f"tensor<{operand}>" for operand in operands]
    arguments = ", ".join(f"%{name}: {one}" for name, one in zip("ab", types, strict=False))
    return f"""
    func.func @main({arguments}) -> tensor<{result}> {{
      %0 = tosa.{operation} : ({", ".join(types)}) -> tensor<{result}>
      return %0 : tensor<{result}>
    }}"""


ABS = function("abs %a", "2xf32", "2xf32")
ARGMIN = function("argmin %a axis(0)", "i32", "2xf32")
WIDE_ARGMAX = function("argmax %a {axis = 0 : i32}", "i64", "2xf32")
BROADCAST = """
    func.func @main(%a: tensor<2x1x1xf32>, %b: tensor<1x1x1xf32>, %z: tensor<1xf32>)
        -> tensor<2x1x1xf32> {
      %0 = tosa.matmul %a, %b, %z, %z : (tensor<2x1x1xf32>, tensor<1x1x1xf32>, tensor<1xf32>,
        tensor<1xf32>) -> tensor<2x1x1xf32>
      return %0 : tensor<2x1x1xf32>
    }"""


def in_module(text, version):
    return f"module attributes {{{TARGET.format(version)}}} {{{text}}}"


@pytest.mark.parametrize(
    ("text", "override", "version"),
    [
        (ABS, None, "1.0"),
        (ABS, "1.1", "1.1"),
        (ARGMIN, None, "1.1"),
        (WIDE_ARGMAX, None, "1.1"),
        (WIDE_ARGMAX, "1.0", "1.0"),
        (function("cast %a input_unsigned(true)", "2xf32", "2xi8"), None, "1.1"),
        (function("cast %a input_unsigned(false)", "2xf32", "2xi8"), None, "1.0"),
        (function("identity %a", "2xf4E2M1FN", "2xf4E2M1FN"), None, "1.1"),
        (function("gather %a, %b", "1x1x1xi1", "1x1x1xi1", "1x1xi32"), None, "1.0"),
        (BROADCAST, None, "1.0"),
        (in_module(ABS, "1.1.draft"), None, "1.1"),
        (in_module(ABS, "1.1.draft"), "1.0", "1.0"),
        (in_module(WIDE_ARGMAX, "1.0"), None, "1.0"),
        (
            f'"builtin.module"() ({{{ABS}}}) {{{TARGET.format("1.1.draft")}}} : () -> ()',
            None,
            "1.1",
        ),
        (f'module attributes {{tosa.fbs_version = "1.1.0d"}} {{{ABS}}}', None, "1.1"),
    ],
)
def test_a_file_has_its_version_and_keeps_it_when_written(text, override, version, tmp_path):
    graph = read_graph(write(tmp_path / "a.mlir", text), spec=override)
    assert graph.version == version
    for index, written in enumerate(
        [graph.to_mlir(), graph.to_mlir(21), write_function(graph, "f")]
    ):
        assert read_graph(write(tmp_path / f"{index}.mlir", written)).version == version
    if version == "1.1":
        (tmp_path / "a.tosa").write_bytes(graph.to_flatbuffer())
        again = read_graph(tmp_path / "a.tosa")
        assert (again.version, again.nodes[0].attrs) == (version, graph.nodes[0].attrs)


def test_a_refusal_says_when_the_draft_would_allow_the_graph(tmp_path):
    zero = {"z": np.zeros(1, np.float32)}
    assert "--spec=1.1" in draft_hint(read_graph(write(tmp_path / "a.mlir", BROADCAST)), zero)
    wrong = read_graph(write(tmp_path / "b.mlir", function("abs %a", "3xf32", "2xf32")))
    assert draft_hint(wrong, {}) == ""
    [case] = read_cases(write(tmp_path / "c.mlir", in_module(ARGMIN, "1.0")))
    with pytest.raises(Unsupported, match=r"c.mlir:3: tosa.argmin: .*TOSA 1.0.*--spec=1.1"):
        case.trial(0)
    [case] = read_cases(write(tmp_path / "d.mlir", in_module(ABS, "2.0")))
    with pytest.raises(Unsupported, match=r"of TOSA 2\.0"):
        case.trial(0)


def test_a_computed_shape_gives_a_dynamic_result_its_sizes(tmp_path):
    text = """
    func.func @main(%a: tensor<?x6xi32>) -> tensor<?xi32> {
      %rows = tosa.dim %a axis(0) : (tensor<?x6xi32>) -> !tosa.shape<1>
      %six = tosa.const_shape values(dense<6> : tensor<1xindex>) : () -> !tosa.shape<1>
      %size = tosa.mul_shape %rows, %six : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
      %0 = tosa.reshape %a, %size : (tensor<?x6xi32>, !tosa.shape<1>) -> tensor<?xi32>
      return %0 : tensor<?xi32>
    }"""
    graph = read_graph(write(tmp_path / "a.mlir", text), [TensorType(DType.I32, (5, 6))])
    assert graph.types["output"].shape == (30,)


def every_code(dtype):
    """Return a tensor with each bit pattern of a type's values, under scales that include NaN."""
    held = dtype.value_type
    values = (np.arange(256) % (1 << held.bits)).astype(np.uint8).view(held.numpy).reshape(4, 64)
    scales = np.uint8([[0, 1], [126, 127], [128, 200], [254, 255]])
    return microscaling.join(values, scales) if dtype.is_block_scaled else values


def constant_graph(dtype):
    values = every_code(dtype)
    types = {"c": TensorType(dtype, values.shape)}
    return writable(Graph((constant_node("c", dtype, values),), types, (), ("c",), version="1.1"))


def numbers(dtype, values):
    return microscaling.decode(dtype, values).astype(str).tolist()


@pytest.mark.parametrize("dtype", NEW_TYPES)
def test_arms_model_and_we_agree_on_the_bits_of_each_new_type(dtype, tmp_path):
    graph, values, arm = constant_graph(dtype), every_code(dtype), load_backend("arm")
    (tmp_path / "c.tosa").write_bytes(graph.to_flatbuffer())
    assert read_graph(tmp_path / "c.tosa").known_values()["c"].tobytes() == values.tobytes()
    assert numbers(dtype, arm.run(graph, {})["c"]) == numbers(dtype, values)
    if not dtype.is_block_scaled:  # the model has no IDENTITY of the others
        return
    types = dict.fromkeys("xy", graph.types["c"])
    copy = with_version(Graph((Node("identity", ("x",), ("y",)),), types, ("x",), ("y",)), "1.1")
    assert numbers(dtype, arm.run(copy, {"x": values})["y"]) == numbers(dtype, values)


@pytest.mark.parametrize("tool", ["iree-opt", "tosa-opt"])
def test_a_constant_of_each_new_type_comes_back_from_mlirs_printer(tool, tmp_path):
    text = "// -----\n".join(constant_graph(dtype).to_mlir() for dtype in NEW_TYPES)
    command = [Path(sys.executable).with_name(tool), "--split-input-file"]
    printed = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    for dtype, case in zip(NEW_TYPES, read_cases(write(tmp_path / "c.mlir", printed)), strict=True):
        [values] = case.outline().known_values().values()
        assert values.tobytes() == every_code(dtype).tobytes()


def test_a_constant_with_its_type_first_is_read(tmp_path):
    values = "values(dense<tensor<2xmxi8> : [1 : i8, -2 : i8]>)"
    graph = read_graph(write(tmp_path / "a.mlir", function(f"const {values}", "2xmxi8")))
    assert graph.known_values()["output"].tolist() == [1, -2]


def test_the_attributes_of_every_operator_are_those_of_arms_schema():
    schema = re.sub("//.*", "", installed_file("bin/tosa.fbs").read_text())
    union = re.findall(r"\w+", re.search(r"union Attribute \{(.*?)\}", schema, re.DOTALL)[1])
    for op, table in zip(OPS.names[1:], union, strict=True):
        fields = re.search(rf"table {table} \{{(.*?)\}}", schema, re.DOTALL)[1]
        assert list(attribute_table(op)) == re.findall(r"(\w+)\s*:[^;]*;", fields), op


def test_floats_in_a_users_file_are_numbers_and_integers_are_codes():
    assert npy.converted(np.float32([1, -0.5]), DType.MXINT8).tolist() == [64, -32]
    assert npy.converted(np.int32([1, -2]), DType.MXINT8).tolist() == [1, -2]
    with pytest.raises(ValueError, match=r"3\.0 is no value of fp8ue8m0"):
        npy.converted(np.float32([3]), DType.FP8UE8M0)


@pytest.mark.parametrize(
    ("dtype", "stored", "message"),
    [
        ("bs32_fp8ue8m0_mxint8", np.arange(32, dtype=np.uint16) << 8, "have different scales"),
        ("bs32_fp8ue8m0_fp4e2m1", np.full(32, 0x7FF2), "0xf2 has more bits than fp4e2m1"),
        ("fp6e2m3", np.uint8([1, 0x41]), "0x41 has more bits than fp6e2m3"),
        ("fp4e2m1", np.float32([1, 100]), "100.0 is outside fp4e2m1"),
        ("fp4e2m1", np.float32([1, np.nan]), "nan is outside fp4e2m1"),
    ],
)
def test_a_users_file_holds_only_what_its_type_can(tmp_path, dtype, stored, message):
    np.save(tmp_path / "a.npy", stored)
    with pytest.raises(ValueError, match=message):
        npy.converted(npy.load(tmp_path / "a.npy", DType(dtype)), DType(dtype))
