"""Users' models, in MLIR and as `.tosa` files."""

import pickle
import shutil

import numpy as np
import pytest

from tests.command import ROOT, run, write
from tests.kernels.nodes import one_node
from tests.mlir.graphs import structure
from tests.mlir.running import HERE, cases_of, outcome, tool
from tosa_harness import load_backend
from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases
from tosa_harness.formats.writable import writable

MODEL = HERE / "model.mlir"
IMAGE = np.array([128, 130, 255, 100], np.uint8).reshape(2, 1, 2, 1)
SCORES = [[10, -10, 14, -12], [127, -128, -46, 18]]


def saved(folder, values, name="image"):
    np.save(folder / f"{name}.npy", values)
    return {name: folder / f"{name}.npy"}


def scores(case):
    trial = case.trial(0)
    return load_backend("reference").run(trial.graph, trial.inputs)["scores"].tolist()


def test_an_input_file_fixes_the_dynamic_dimensions(tmp_path):
    [case] = read_cases(MODEL, saved(tmp_path, IMAGE))
    assert scores(case) == SCORES


def test_other_inputs_are_generated_from_the_seed():
    [case] = read_cases(MODEL)
    first, again, other = (case.trial(seed).inputs["image"] for seed in (0, 0, 1))
    assert first.shape == (2, 1, 2, 1)
    assert first.tolist() == again.tolist() != other.tolist()


def test_a_flatbuffer_takes_unsigned_data_for_a_rescale(tmp_path):
    inputs = saved(tmp_path, IMAGE)
    (tmp_path / "m.tosa").write_bytes(
        writable(read_cases(MODEL, inputs)[0].outline()).to_flatbuffer()
    )
    [case] = read_cases(tmp_path / "m.tosa", inputs)
    assert scores(case) == SCORES


def test_a_file_that_changes_is_read_again(tmp_path):
    for op in ("abs", "bitwise_not"):
        (tmp_path / "m.tosa").write_bytes(
            writable(one_node(op, [("i32", [1] * len(op))])[0]).to_flatbuffer()
        )
        assert read_cases(tmp_path / "m.tosa")[0].outline().ops == [op]


def test_bytecode_reads_as_its_text_does(tmp_path):
    tool("iree-opt", MODEL, "--emit-bytecode", "-o", tmp_path / "m.mlirbc")
    graph = read_cases(tmp_path / "m.mlirbc")[0].outline()
    assert structure(graph) == structure(read_cases(MODEL)[0].outline())
    assert graph.nodes[1].location == "m.mlirbc, from stem/conv, net.py:12"


def test_a_failure_names_the_first_wrong_op_and_its_source(tmp_path):
    file = saved(tmp_path, IMAGE)["image"]
    faulty = ["--backend=tests.harness.faulty:OffBy", "--option=op=conv2d"]
    [result] = run(MODEL, f"--input=image={file}", *faulty, cwd=ROOT).results
    assert result["status"] == "mismatch"
    assert result["message"].startswith("conv2d i8 to i32")
    assert "at model.mlir:16, from stem/conv, net.py:12" in result["message"]


def test_a_manifest_states_a_models_inputs_and_outputs(tmp_path):
    shutil.copy(MODEL, tmp_path)
    manifest = f"""
        model: model.mlir
        cases:
          - name: stated
            inputs: {{image: {{dtype: i8, values: {IMAGE.view(np.int8).tolist()}}}}}
            expect: {{scores: {{dtype: i8, values: {SCORES}}}}}
        """
    [case] = read_cases(write(tmp_path / "stated.yaml", manifest))
    assert (outcome(case).status, outcome(case).against) == ("pass", "expect")
    with pytest.raises(BadInput, match=r"image is ui8\[\?,1,2,1\], not i16\[2,1,2,1\]"):
        read_cases(write(tmp_path / "wide.yaml", manifest.replace("i8", "i16", 1)))


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("imgae", IMAGE, "imgae.*image"),
        ("image", IMAGE[0], r"it has shape \[1, 2, 1\], and image is ui8\[\?,1,2,1\]"),
        ("image", IMAGE - 200.0, "is outside"),
        ("image", IMAGE / 7, "is outside"),
    ],
)
def test_an_input_that_does_not_fit_is_an_error(tmp_path, name, values, message):
    with pytest.raises(BadInput, match=message):
        read_cases(MODEL, saved(tmp_path, values, name))[0].trial(0)


def test_unsigned_data_is_not_wrapped_into_a_signed_input(tmp_path):
    text = """func.func @f(%x: tensor<*xi8>) -> tensor<*xi8> {
        %y = tosa.identity %x : (tensor<*xi8>) -> tensor<*xi8> return %y : tensor<*xi8> }"""
    with pytest.raises(BadInput, match="128 is outside i8"):
        cases_of(tmp_path, text, saved(tmp_path, IMAGE, "x"))["f"].trial(0)


@pytest.mark.parametrize("form", ["dense_resource<__elided__>", 'opaque<"elided", "0xDEADBEEF">'])
def test_elided_weights_are_refused(tmp_path, form):
    text = MODEL.read_text().replace("dense_resource<kernel>", form)
    found = outcome(cases_of(tmp_path, text)["main"])
    assert found.status == "unsupported"
    assert "file0.mlir:11: tosa.const: its values were elided" in found.message


def test_weights_do_not_travel_with_a_case(tmp_path):
    weights, held = np.arange(1 << 18, dtype=np.int32), f"tensor<{1 << 18}xi32>"
    text = f"""func.func @main(%x: {held}) -> {held} {{
        %w = arith.constant dense<"0x{weights.tobytes().hex()}"> : {held}
        %y = tosa.bitwise_or %x, %w : ({held}, {held}) -> {held}
        return %y : {held} }}"""
    sent = pickle.dumps(cases_of(tmp_path, text)["main"])
    assert len(sent) < 2000
    assert np.array_equal(pickle.loads(sent).trial(0).graph.constants["w"], weights)


@pytest.mark.parametrize("name", ["m.tosa", "m.mlirbc"])
def test_a_damaged_binary_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"ML\xefR" + bytes(40))
    with pytest.raises(BadInput, match=f"{name}: "):
        read_cases(tmp_path / name)
