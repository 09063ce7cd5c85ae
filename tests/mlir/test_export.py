"""Writing MLIR, and `tosa-harness export`."""

import os
import random
import re
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.command import SUITE, harness, run, write
from tests.harness.faulty import OffBy
from tests.kernels.nodes import one_node
from tests.mlir.graphs import structure
from tests.mlir.running import HERE, TOOLS, cases_of, outcome, tool
from tests.tosa.builder import Builder
from tosa_harness import Backend, Unsupported, load_backend
from tosa_harness.case import Trial
from tosa_harness.cases.files import read_cases
from tosa_harness.cases.files import tests_in as files_in
from tosa_harness.engine.attempt import Attempt
from tosa_harness.export.check_test import write_check_test
from tosa_harness.formats.mlir import write_function
from tosa_harness.formats.writable import writable
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.types import DType, round_to, unsigned

LLVM_CPU = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
]


@cache
def sample():
    """Return the smoke subset and some more of each test, as valid and small trials."""
    rng, trials = random.Random(0), []
    for path in [*files_in(SUITE), SUITE.with_name("spirv_ops") / "i_add_carry.yaml"]:
        cases = read_cases(path)
        for case in [c for c in cases if "smoke" in c.markers] + rng.choices(cases, k=3):
            if max(tensor_type.size for tensor_type in case.outline().types.values()) < 3000:
                trials.append(case.trial(0))
    return {f"f{index}": trial for index, trial in enumerate(trials) if not trial.invalid}


def test_every_operator_survives_mlirs_own_parser_and_printer(tmp_path):
    graphs = {name: trial.graph for name, trial in sample().items()}
    assert {op for graph in graphs.values() for op in graph.ops} == set(OPERATORS)
    text = "".join(write_function(graph, name) for name, graph in graphs.items())
    # MLIR's verifier refuses a few graphs that the specification allows.
    printed = tool(
        "iree-opt",
        "--mlir-very-unsafe-disable-verifier-on-parsing",
        "--verify-each=0",
        "--mlir-print-assume-verified",
        text=text,
    )
    for form in (text, printed):
        for name, case in cases_of(tmp_path, form).items():
            graph = case.outline()
            assert structure(graph) == structure(graphs[name])
            assert (graph.inputs, graph.outputs) == (graphs[name].inputs, graphs[name].outputs)


def test_check_tests_read_back_as_the_same_graphs_and_pass(tmp_path):
    texts = {}
    for name, trial in sample().items():
        try:
            texts[name] = write_check_test(trial, name)
        except Unsupported as error:
            assert "check nothing" in str(error)
    assert len(texts) > 0.95 * len(sample())
    for name, case in cases_of(tmp_path, "".join(texts.values())).items():
        back, trial = case.trial(0), sample()[name]
        assert structure(back.graph, back.inputs) == structure(trial.graph, trial.inputs)
        assert outcome(case).status == "pass", texts[name]


class Gives(Backend):
    def __init__(self, values):
        self.values = values

    def run(self, graph, inputs):
        return {graph.outputs[0]: self.values}


@pytest.mark.parametrize("dtype", [DType.F16, DType.BF16, DType.F32])
@pytest.mark.parametrize("op", ["exp", "reciprocal", "sin", "abs", "log"])
def test_a_check_allows_just_what_the_rule_does(tmp_path, op, dtype):
    verdicts = set()
    for values in ([1.5], [0.3, 9.0], [dtype.max / 8, 11.09], [np.nan, -np.inf, 0.7]):
        trial = Trial(*one_node(op, [(dtype, values)]), must_constrain=False)
        back = replace(cases_of(tmp_path, write_check_test(trial, "f"))["f"].trial(0))
        [right] = load_backend("reference").run(trial.graph, trial.inputs).values()
        for at in range(len(values)):
            steps = [-40, -9, -3, -2, -1, 0, 1, 2, 3, 9, 40]
            moved = (int(unsigned(right)[at]) + np.array(steps)).astype(unsigned(right).dtype)
            for value in [*moved.view(right.dtype), *round_to(dtype, [np.nan, np.inf, 1.0])]:
                given = right.copy()
                given[at] = value
                ruled, checked = (Attempt(Judge(t), Gives(given)).once() for t in (trial, back))
                assert (ruled.status == "mismatch") == (checked.status == "mismatch"), (
                    values,
                    given,
                )
                verdicts.add(checked.status)
    assert {"pass", "mismatch"} <= verdicts


def test_a_range_of_unsigned_results_may_span_the_sign_bit(tmp_path):
    operands = [("i16", [255]), ("i32", [1 << 30]), ("i8", [31]), ("i16", [0]), ("i8", [0])]
    flags = {"scale32": True, "per_channel": False, "input_unsigned": False}
    rescale = one_node(
        "rescale", operands, ["i8"], rounding_mode="INEXACT_ROUND", output_unsigned=True, **flags
    )
    back = cases_of(tmp_path, write_check_test(Trial(*rescale), "f"))["f"].trial(0)
    results = np.arange(256, dtype=np.uint8).view(np.int8).reshape(-1, 1)
    for trial in (Trial(*rescale), back):
        found = [Attempt(Judge(trial), Gives(one)).once().status == "pass" for one in results]
        assert np.flatnonzero(found).tolist() == [127, 128]


def test_iree_computes_a_range_check_as_it_is_meant(tmp_path):
    """IREE's wheels cannot run checks, so the function returns the mask that it would check."""
    trial = Trial(*one_node("exp", [("f32", [1.0, np.nan, -np.inf, 30.0])]))
    text = write_check_test(trial, "main")
    tool("iree-compile", "-", *LLVM_CPU, "-o", os.devnull, text=text)
    text = re.sub(r"check\.\w+\((%\w+),.*\s+return", r"return \1 : tensor<4xi1>", text)
    text = text.replace("@main()", "@main() -> tensor<4xi1>")
    text += text.replace("@main", "@wrong").replace("tosa.exp", "tosa.floor")
    tool("iree-compile", "-", *LLVM_CPU, "-o", tmp_path / "m.vmfb", text=text)
    for function, mask in {"main": "01 01 01 01", "wrong": "00 01 00 00"}.items():
        words = [f"--module={tmp_path}/m.vmfb", "--device=local-sync", f"--function={function}"]
        assert f"4xi1={mask}" in tool("iree-run-module", *words)


def test_names_stay_text(tmp_path):
    odd = 'a") } // \\ é\n%0'
    graph, _ = one_node("abs", [("f32", [1.0])])
    node = replace(graph.nodes[0], inputs=(odd,), outputs=("1",), location=odd)
    tensor_type = graph.types["in0"]
    graph = replace(
        graph,
        nodes=(node,),
        types={odd: tensor_type, "1": tensor_type},
        inputs=(odd,),
        outputs=("1",),
    )
    printed = tool("iree-opt", "--mlir-print-debuginfo", text=write_function(graph, odd))
    back = cases_of(tmp_path, printed)[odd].outline()
    assert (back.inputs, back.outputs) == ((odd,), ("1",))
    assert back.nodes[0].location.endswith(odd)


def test_an_invalid_graph_is_written_as_it_is():
    graph, _ = one_node("abs", [("f32", [1.0, 2.0])])
    graph = replace(graph, types={**graph.types, "out0": replace(graph.types["in0"], shape=(3,))})
    assert "(tensor<2xf32>) -> tensor<3xf32>" in writable(graph).to_mlir()


def test_exported_tests_find_a_wrong_backend(tmp_path):
    done = harness("export", HERE / "checks.mlir", SUITE / "exp.yaml::known_points", "-o", tmp_path)
    assert (done.code, sorted(p.name for p in tmp_path.iterdir())) == (
        0,
        ["checks.mlir", "exp.mlir"],
    )
    assert run(tmp_path, "--backend=spirv", "--jobs=0").statuses == ["pass"] * 8
    [case] = read_cases(tmp_path / "exp.mlir")
    assert outcome(case, OffBy("exp", steps=20)).status == "mismatch"


def test_exported_folders_pass_under_arms_runner(tmp_path):
    tests = [SUITE / f"{name}.yaml" for name in ("conv2d", "exp", "mul_shift")]
    assert harness("export", *tests, "-m", "smoke", "--format=arm", "-o", tmp_path / "t").code == 0
    count = len(list(tmp_path.glob("t/*/*/desc.json")))
    words = [TOOLS / "tosa_verif_run_tests", "-r", "-t", "t", "--no-color"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, count >= 3) == (0, True), done.stdout
    assert done.stdout.count("tosa_refmodel_sut_run: Result PASS") == count


def test_export_replaces_nothing_unasked(tmp_path):
    source = write(tmp_path / "checks.mlir", (HERE / "checks.mlir").read_text())
    mine = write(tmp_path / "out" / "checks.mlir", "mine")
    refused = harness("export", source, "-o", mine.parent)
    assert (refused.code, "--force" in refused.output, mine.read_text()) == (4, True, "mine")
    assert harness("export", source, "-o", tmp_path, "--force").code == 4
    (link := tmp_path / "link").symlink_to(tmp_path)
    assert harness("export", link / source.name, "-o", link, "--force").code == 4
    assert source.read_text() == (HERE / "checks.mlir").read_text()
    assert harness("export", source, "-o", mine.parent, "--force").code == 0
    assert len(read_cases(mine)) == 7


def test_a_case_that_is_left_out_is_named(tmp_path):
    manifest = """
        op: abs
        cases:
          - {name: refused, inputs: {input1: {dtype: bool, values: [true]}},
             outputs: {output: {dtype: bool, shape: [1]}}, expect: error}
        """
    done = harness("export", write(tmp_path / "t.yaml", manifest), "-o", tmp_path / "out")
    assert done.code == 1
    assert "t.yaml:3: left out refused: a test of results cannot expect a refusal" in done.output


def test_no_function_has_a_name_that_iree_check_module_skips(tmp_path):
    names = ["__a", "a$b", "a_b", "a[b=1]"]
    tests = (write_check_test(Trial(*one_node("abs", [("i32", [-1])])), name) for name in names)
    assert (
        harness("export", write(tmp_path / "t.mlir", "".join(tests)), "-o", tmp_path / "out").code
        == 0
    )
    written = [case.name for case in read_cases(tmp_path / "out" / "t.mlir")]
    assert (len(written), written[2:]) == (4, names[2:])
    assert not any(name.startswith("__") or "$" in name for name in written)


def test_what_arms_runner_would_pass_unjudged_is_left_out(tmp_path):
    builder = Builder(x=("f32", [1.0]))
    builder.add("exp", builder.add("abs", "x"))
    done = harness(
        "export",
        write(tmp_path / "m.mlir", writable(builder.graph()).to_mlir()),
        "--format=arm",
        "-o",
        tmp_path / "out",
    )
    assert (done.code, list(tmp_path.rglob("desc.json"))) == (1, [])
    assert "left out main: Arm's runner has no rule for an inexact operator" in done.output
