"""The `cause` and `why` of failures, as a run's results have them."""

import re

import numpy as np
import pytest

from tests.command import SUITE, write
from tests.explaining.faults import FAULTS
from tests.harness.samples import FAULTY, binary, manifest, run_in, unary
from tosa_harness.cases.files import read_cases
from tosa_harness.causes.diagnostics import Symptom
from tosa_harness.judge.footprint import footprints
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.validate import call_of

HERE = "tests.explaining"
CHAIN = """
    func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
      %a = "tosa.abs"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
      %b = "tosa.floor"(%a) : (tensor<2x3xf32>) -> tensor<2x3xf32>
      %c = "tosa.tanh"(%b) : (tensor<2x3xf32>) -> tensor<2x3xf32>
      return %c : tensor<2x3xf32>
    }
"""
PLANTED = {
    "shift_is_arithmetic": ("logical_right_shift/as-arithmetic_right_shift", "input1 is negative"),
    "exp_is_scaled": ("exp/imprecise", "times 1.0001"),
    "exp_gives_nan": ("exp/gives-nan", "they are NaN"),
    "negate_wraps": ("negate/wraps", "wrapping where the op must saturate"),
    "negate_subtracts_from_0": ("negate/sign-of-zero", "zeros of the wrong sign"),
    "max_starts_finite": ("reduce_max/loses-infinity", "start value"),
    "min_drops_last": ("reduce_min/drops-terms", "leaving out the last term"),
    "greater_unsigned": ("greater/read-as-unsigned", "differ in sign"),
    "tanh_in_f16": ("tanh/imprecise", "held in f16"),
    "pool_pads_with_0": ("max_pool2d/wrong-pad", "counting the padding as zeros"),
    "matmul_has_no_zero_point": ("matmul/wrong-B_zp", "ignoring B_zp"),
    "rsqrt_does_not_compile": ("rsqrt/error-no-pattern", "compiling fails: no pattern"),
}


def failures(done):
    found = [result for result in done.results if result["observed"] != "pass"]
    assert found, done.output
    return found


def test_each_fault_has_one_cause_in_all_its_cases_at_any_seed(tmp_path):
    targets = "".join(
        f"  {name}: {{suite: {FAULTS[name].ops[0]}, include: ['*'], seed: {seed},"
        f" backend: '{HERE}.faults:Faulty', options: {{fault: {name}}}}}\n"
        for seed, name in enumerate(PLANTED)
    )
    for op in {FAULTS[name].ops[0] for name in PLANTED}:
        write(tmp_path / op / f"{op}.yaml", (SUITE / f"{op}.yaml").read_text())
    write(tmp_path / "BUILD.yaml", f"targets:\n{targets}")
    chosen = [f"--target={name}" for name in PLANTED]
    done = run_in(tmp_path, *chosen, "--jobs=0", "-k", "not every_value and not sizes")
    for name, (cause, words) in PLANTED.items():
        failed = [result for result in failures(done) if result["target"] == name]
        assert {result["cause"] for result in failed} == {cause}
        assert any(words in result["why"] for result in failed), failed[0]["why"]
    assert not any(r["cause"] or r["why"] for r in done.results if r["observed"] == "pass")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["op=floor"], "floor/error-no-tiling"),
        (["op=tanh", "source=floor"], "floor+tanh/error-no-tiling"),
        (["op=floor", "crashes=true"], "floor/crash-segmentation-fault"),
    ],
)
def test_a_graph_that_stops_is_narrowed_to_the_op_or_pair(tmp_path, options, cause):
    write(tmp_path / "chain.mlir", CHAIN)
    words = [f"--option={option}" for option in options]
    done = run_in(tmp_path, "chain.mlir", f"--backend={HERE}.backends:Stops", "--jobs=1", *words)
    assert [result["cause"] for result in done.results] == [cause]


def test_a_graph_that_does_not_compile_is_not_blamed_on_an_op_that_fails_to_run(tmp_path):
    write(tmp_path / "chain.mlir", CHAIN)
    backend = f"--backend={HERE}.backends:StopsOrFailsToRun"
    [result] = run_in(tmp_path, "chain.mlir", backend, "--option=op=floor", "--jobs=0").results
    assert result["cause"] == "graph/error-no-tiling"


def test_a_fault_of_fusion_blames_the_pair(tmp_path):
    write(tmp_path / "chain.mlir", CHAIN)
    options = ["--option=op=tanh", "--option=source=floor", "--jobs=0"]
    [result] = run_in(
        tmp_path, "chain.mlir", f"--backend={FAULTY}:WrongWhenFused", *options
    ).results
    assert result["cause"] == "floor+tanh/fused"
    assert result["why"].startswith("floor f32 feeding tanh f32: each op is right by itself")


def test_a_wrong_op_within_a_loop_has_the_cause_that_it_has_alone(tmp_path):
    tests = [SUITE / "while_loop.yaml", "-k", "nested", f"--backend={FAULTY}:OffBy", "--jobs=0"]
    assert {r["cause"] for r in failures(run_in(tmp_path, *tests))} == {"add/off-by-one"}


def test_every_kind_of_failure_has_a_cause_and_keeps_it_under_an_xfail(tmp_path):
    manifest(tmp_path / "suite/add.yaml", binary("add"))
    expected = {
        "listed": (f"{FAULTY}:OffBy", "add/off-by-one"),
        "no_code": (f"{FAULTY}:CompilesNothing", "add/no-code"),
        "absent": ("no_such_module:Backend", "not-run/error-"),
    }
    entry = "{test: add, status: mismatch, reason: known}"
    targets = "".join(
        f"  {name}: {{suite: suite, include: ['*'], backend: '{backend}', xfail: [{entry}]}}\n"
        for name, (backend, _) in expected.items()
    )
    write(tmp_path / "BUILD.yaml", f"targets:\n{targets}")
    done = run_in(tmp_path, "--jobs=0", *(f"--target={name}" for name in expected))
    assert done.statuses == ["xfail", "error", "error"]
    for result in done.results:
        assert result["cause"].startswith(expected[result["target"]][1])
        assert result["why"]
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}\+00:00", result["started"])
        assert result["commit"] == ""


def kind_of(diagnostic):
    return Symptom("error", "", diagnostic).full_kind(Graph((), {}, (), ()))


def test_a_diagnostic_gives_one_name_whatever_its_numbers_types_and_paths():
    template = "{0}:{1}:4: cannot tile {2} of type {3} by {4} at {5}"
    assert {
        kind_of(template.format("/tmp/a/g.mlir", 3, "%x", "tensor<2xf32>", "[1, 2]", "0xdeadbeef")),
        kind_of(template.format("/var/b.mlir", 17, "%sum", "vector<8x4xi8>", "[]", "0x7f00")),
    } == {"error-cannot-tile-type"}


def test_diagnostics_that_differ_only_at_the_end_give_two_names():
    start = "the vector distribution pass gave up early because there was no"
    assert kind_of(f"{start} layout") != kind_of(f"{start} memory")


@pytest.mark.parametrize(
    "op", ["reduce_sum", "avg_pool2d", "matmul", "conv2d", "depthwise_conv2d", "transpose_conv2d"]
)
def test_a_footprint_is_exactly_what_an_element_depends_on(op):
    trials = (case.trial(0) for case in read_cases(SUITE / f"{op}.yaml") if "f32" in case.name)
    small = [
        t for t in trials if not t.invalid and max(x.size for x in t.graph.types.values()) < 999
    ]
    small = [trial for trial in small if len(trial.graph.nodes) == 1]
    assert small
    for trial in small[:12]:
        graph, values = trial.graph, {**trial.graph.known_values(), **trial.inputs}
        node = graph.nodes[0]
        ones = [np.ones_like(values[name]) for name in node.inputs]
        shape = graph.types[node.outputs[0]].shape
        for index in ((0,) * len(shape), tuple(n // 2 for n in shape), tuple(n - 1 for n in shape)):
            [footprint, *_] = footprints(call_of(graph, node), index)
            inside = np.zeros_like(ones[0])
            footprint.of(inside)[...] = 1

            def element(first, node=node, graph=graph, ones=ones, index=index):
                return Evaluation.of(graph, node, [first, *ones[1:]]).unrounded[0][index]

            assert element(inside) == element(ones[0])
            if op != "avg_pool2d":  # every element of the footprint adds 1 to the sum
                assert element(inside) - element(inside * 0) == np.count_nonzero(inside)


def test_a_message_shows_the_row_behind_a_wrong_element(tmp_path):
    rows = [[1] * 40, [2] * 39 + [-7]]
    tensor = f"{{dtype: i32, values: {rows}}}"
    case = f"  - {{name: rows, op: reduce_min, attrs: {{axis: 1}}, inputs: {{input: {tensor}}}}}\n"
    manifest(tmp_path / "t.yaml", case)
    backend = [f"--backend={HERE}.faults:Faulty", "--option=fault=min_drops_last", "--jobs=0"]
    [result] = run_in(tmp_path, "t.yaml", *backend, "--report=r.html").results
    assert "element [1, 0] reads input[1, 0:40] = [32 values left out ..., 2," in result["message"]
    [shown] = result["detail"]["inputs"]
    assert (shown["name"], shown["values"][-1], shown["behind"]) == (
        "input[1, 0:40]",
        "-7",
        "[1, 0]",
    )


def test_a_wrong_sign_of_zero_is_called_that(tmp_path):
    manifest(tmp_path / "t.yaml", unary("sin", values="[-0.0, 1]"))
    backend = [f"--backend={HERE}.faults:Faulty", "--option=fault=sin_adds_zero", "--jobs=0"]
    [result] = run_in(tmp_path, "t.yaml", *backend, "--report=r.html").results
    assert result["detail"]["error"]["worst"] == "only the sign of a zero is wrong"
    assert result["detail"]["rows"][1][-1] == "only -0"


def planted_results(tmp_path, fault, *tests):
    backend = [f"--backend={HERE}.faults:Faulty", f"--option=fault={fault}", "--jobs=0"]
    return failures(run_in(tmp_path, *tests, *backend))


@pytest.mark.parametrize(
    ("fault", "values", "place"),
    [
        ("sin_adds_zero", [[1, 2, -0.0, 3, 4, 0.5] * 5] * 4, None),
        ("exp_is_wrong_at_2", [[1, 3, 2, 2.5, 1.5] * 6 + [4]] * 4, None),
        ("exp_is_wrong_at_2_and_7", [[1, 3, 2, 4, 5, 7] * 5] * 4, None),
        ("exp_is_wrong_at_2", [1, 3, 2], None),
        ("abs_poisons_a_tail", [1, 2, 3] * 9, "in the last 3 of them"),
    ],
)
def test_a_place_is_named_only_if_values_and_chance_cannot_explain_it(
    tmp_path, fault, values, place
):
    manifest(tmp_path / "t.yaml", unary(FAULTS[fault].ops[0], values=str(values)))
    [result] = planted_results(tmp_path, fault, "t.yaml")
    found = re.search(r"in the (last|first|indices)[^;(]*", result["why"])
    assert (found and found[0].strip()) == place, result["why"]


@pytest.mark.parametrize(
    ("fault", "chosen", "cause"),
    [
        ("rescale_ignores_input_unsigned", "unsigned_scales and i16-i16", "wrong-input_unsigned"),
        ("resize_rounds_ties_down", "layouts and f32 and NEAREST", "wrong-ties"),
    ],
)
def test_a_rival_is_found_though_it_leaves_the_domain_of_the_op(tmp_path, fault, chosen, cause):
    op = fault.partition("_")[0]
    backend = ["--backend=tests.causes.backend:Planted", f"--option=faults=[{fault}]", "--jobs=0"]
    done = run_in(tmp_path, SUITE / f"{op}.yaml", "-k", chosen, *backend)
    assert {result["cause"] for result in failures(done)} == {f"{op}/{cause}"}


def test_a_tolerated_result_is_no_failure_and_has_no_cause(tmp_path):
    manifest(tmp_path / "suite/exp.yaml", unary("exp", values="[1, 2]"))
    target = (
        f"{{suite: suite, include: ['*'], backend: '{HERE}.faults:Faulty',"
        " options: {fault: exp_is_scaled}, tolerate: [{op: exp, rel: 0.01, reason: fast}]}"
    )
    write(tmp_path / "BUILD.yaml", f"targets:\n  lenient: {target}\n")
    [result] = run_in(tmp_path, "--target=lenient", "--jobs=0").results
    assert (result["status"], result["cause"], result["why"]) == ("tolerated", "", "")
