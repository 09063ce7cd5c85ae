"""IREE-style check files."""

import random
import re

import numpy as np
import pytest

from tests.command import run, write
from tests.harness.faulty import OffBy
from tests.mlir.graphs import structure
from tests.mlir.running import HERE, cases_of, outcome, outcome_of, tool
from tosa_harness import Backend, load_backend
from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases
from tosa_harness.cases.writer import write_manifest
from tosa_harness.export.check_test import write_check_test

BRACES = (HERE / "checks.mlir").read_text()
KEYWORDS = (
    re.sub(r"\{(kernel|min_val|scale32|axis) [^}]*\}", r"@\1@", BRACES)
    .replace("@kernel@", "kernel([2, 2]) stride([1, 1]) pad([0, 0, 0, 0])")
    .replace("@min_val@", "min_val(-2 : i32) max_val(70000 : i32)")
    .replace("@axis@", "axis(0) nan_mode<IGNORE>")
    .replace(
        "@scale32@",
        "scale32(true) rounding_mode<SINGLE_ROUND> per_channel(false) "
        "input_unsigned(true) output_unsigned(false)",
    )
)
F32 = "tensor<2xf32>"
ABS = f"""%x = util.unfoldable_constant dense<[-0.0, -100.0]> : {F32}
%y = tosa.abs %x : ({F32}) -> {F32}
"""


def described(cases):
    trials = {name: case.trial(0) for name, case in cases.items()}
    return {name: structure(trial.graph, trial.inputs) for name, trial in trials.items()}


def test_a_file_runs_from_the_command_line_with_its_lines():
    done = run(HERE / "checks.mlir", "--backend=spirv", "--jobs=1")
    assert (done.code, done.statuses) == (0, ["pass"] * 7)
    assert {result["against"] for result in done.results} == {"expect"}
    assert done.by_case()["pools"]["line"] == 7
    assert 'keeps a "variable"' in done.by_case()


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic", "--mlir-print-debuginfo"]])
def test_each_form_that_mlir_prints_reads_the_same(tmp_path, flags):
    cases = cases_of(tmp_path, tool("iree-opt", *flags, text=KEYWORDS))
    assert described(cases) == described(cases_of(tmp_path, BRACES))
    assert {outcome(case).status for case in cases.values()} == {"pass"}


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    path = tmp_path / "saved on windows.mlir"
    path.write_bytes(BRACES.replace("\n", "\r\n").encode("utf-8-sig"))
    saved, clean = {c.name: c for c in read_cases(path)}, cases_of(tmp_path, BRACES)
    assert described(saved) == described(clean)
    assert [case.line for case in saved.values()] == [case.line for case in clean.values()]


def test_only_opaque_constants_are_inputs(tmp_path):
    graph = cases_of(tmp_path, BRACES)["loops"].outline()
    assert graph.inputs == ("limit", "start")


@pytest.mark.parametrize(
    ("check", "status"),
    [
        ("eq_const(%y, dense<[0.0, 100.0]> : T)", "pass"),
        ("eq_const(%y, dense<[-0.0, 100.0]> : T)", "mismatch"),
        ("eq_const(%y, dense<[0.0, 100.00001]> : T)", "mismatch"),
        ("almost_eq_const(%y, dense<[0.00009, 100.0]> : T)", "pass"),
        ("almost_eq_const(%y, dense<[0.00011, 100.0]> : T)", "mismatch"),
        ("almost_eq_const(%y, dense<[1.0e-40, 100.0]> : T, atol 0.0)", "mismatch"),
        ("almost_eq_const(%y, dense<[0.0, 0x7FC00000]> : T, atol 1.0e9)", "mismatch"),
        ("almost_eq_const(%y, dense<[0.0, 101.0]> : T, atol 1.0)", "pass"),
        ("almost_eq_const(%y, dense<[0.0, 101.0]> : T, tolerance 0.9)", "mismatch"),
        ("almost_eq_const(%y, dense<[0.0, 200.0]> : T, rtol 0.5)", "pass"),
        ("almost_eq_const(%y, dense<[0.0, 50.0]> : T, rtol 0.5)", "mismatch"),
        ("almost_eq(%y, %x)", "mismatch"),
        ("almost_eq(%y, %x, rtol 2.0)", "pass"),
    ],
)
def test_a_check_allows_what_it_does_in_iree(tmp_path, check, status):
    body = f"{ABS}check.expect_{check.replace('T', F32)} : {F32}"
    assert outcome_of(tmp_path, body).status == status


def test_each_check_of_one_value_counts(tmp_path):
    right, wrong = (
        f"check.expect_eq_const(%y, dense<[0.0, {last}]> : {F32}) : {F32}\n"
        for last in (100.0, 99.0)
    )
    assert outcome_of(tmp_path, ABS + right + wrong).status == "mismatch"
    assert outcome_of(tmp_path, ABS + wrong + right).status == "mismatch"


def test_a_wrong_backend_is_shown_the_line(tmp_path):
    found = outcome(cases_of(tmp_path, BRACES)['keeps a "variable"'], OffBy("add", steps=2))
    assert found.status == "mismatch"
    assert "file0.mlir:85" in found.message


def test_a_branch_that_must_not_be_taken_fails(tmp_path):
    taken = BRACES.replace("dense<false>", "dense<true>").replace("dense<[3, 4]>", "dense<[5, 6]>")
    assert outcome(cases_of(tmp_path, taken)["branches"]).status == "mismatch"


@pytest.mark.parametrize(
    ("rest", "line", "cause"),
    [
        ("", 1, "neither checks nor returns"),
        ("%t = arith.constant 1 : i32 check.expect_true(%t) : i32", 1, "neither checks"),
        ("%t = arith.constant 0 : i32 check.expect_true(%t) : i32", 4, "fails whatever"),
        ("check.expect_sorted(%y) : T", 4, "not known"),
        ("check.expect_eq(%y, %y) : T", 4, "must be a constant"),
        ("check.expect_almost_eq(%x, %y, rtol 0.1) : T", 4, "must be a constant"),
        ("check.expect_almost_eq(%y, %x, ulp 2.0) : T", 4, "ulp is not known"),
        ("check.expect_almost_eq(%y, %x, atol 0x7F800000) : T", 4, "must be finite"),
        ("check.expect_eq_const(%y, dense<0.0> : tensor<1xf32>) : T", 4, "expects f32[1]"),
        ("check.expect_eq_const(%y, dense<[[0.0], [1.0]]> : T) : T", 4, "the shape of f32[2]"),
        ("check.expect_eq_const(%z, dense<0.0> : T) : T", 4, "defines %z"),
        ("%y = tosa.abs %x : (T) -> T", 4, "%y is defined twice"),
        ("%z = math.absf %x : T", 4, "math.absf is neither"),
        ("%z = tosa.fully_connected %x : (T) -> T", 4, "not an operator of TOSA 1.0"),
        ('%z = "tosa.abs"(%x) <{shift = 1 : i8}> : (T) -> T', 4, "no attribute shift"),
        ("%z = tosa.abs %x shift(1) : (T) -> T", 4, "no attribute shift"),
        ("%z = tosa.cast %x {input_unsigned = true} : (T) -> T", 4, "no attribute input_unsigned"),
        ("%z = tosa.reverse %x : (T) -> T", 4, "axis is missing"),
        ("%z = tosa.abs %x : (tensor<3xf32>) -> T", 4, "stated as (f32[3])"),
        ("%z = arith.constant dense<1.0> : tensor<f64>", 4, "no type f64"),
        ("%z = arith.constant dense<256> : tensor<i8>", 4, "256 is outside i8"),
        ("%z = arith.constant dense<1.5> : tensor<i8>", 4, "1.5 is not a value of i8"),
        ('%z = arith.constant dense<"0x0102"> : T', 4, "it has 2 bytes"),
        ("%z = arith.constant dense<0> : tensor<99999x99999xi8>", 4, "over the limit"),
        ("%z = tosa.abs %x {a.b = " + "[" * 999 + "]" * 999 + "} : (T) -> T", 4, "64 levels"),
        ("%z = tosa.abs %x : (T) ->> T", 4, "expected a type"),
        ("func.call @f() : () -> ()", 1, "64 levels"),
        (
            "%z = tosa.cast %x : (T) -> tensor<2xui8>",
            4,
            "it does not compute on unsigned types",
        ),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_not_understood_never_passes(tmp_path, rest, line, cause):
    found = outcome_of(tmp_path, ABS + re.sub(r"\bT\b", F32, rest))
    assert found.status == "unsupported"
    assert f"file0.mlir:{line}: " in found.message
    assert cause in found.message


def test_an_unreadable_function_costs_one_case(tmp_path):
    text = "func.func @odd() {\n  %0 = tensor.empty() : tensor<2xi8>\n  return\n}\n" + BRACES
    done = run(write(tmp_path / "mixed.mlir", text), "--backend=reference", "--jobs=0")
    assert (done.code, done.statuses) == (1, ["unsupported"] + ["pass"] * 7)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", r"bad.mlir: it has no public function"),
        (b"\nfunc.func @f() {\n", r"bad.mlir:2: this '\{' is never closed"),
        (b"func.fun @f() { return }", r"bad.mlir:1: expected a module or a function"),
        (b"func.func @f()\nreturn }", r"bad.mlir:2: expected the body of @f"),
        (b"func.func @f() { return }\n" * 2, r"bad.mlir:2: @f is defined twice"),
        (b"module {" * 1000, r"bad.mlir:1: the nesting is over the limit"),
        ("module {}".encode("utf-16"), r"bad.mlir: it is UTF-16"),
    ],
    ids=range(7),
)
def test_a_broken_file_is_named_with_its_line(tmp_path, data, message):
    (tmp_path / "bad.mlir").write_bytes(data)
    with pytest.raises(BadInput, match=message):
        read_cases(tmp_path / "bad.mlir")


@pytest.mark.parametrize(
    ("literal", "values"),
    [
        ('dense<"0x0F07"> : tensor<2xi4>', [-1, 7]),
        ('dense<"0xFFFFFFFFFFFF000000000001"> : tensor<2xi48>', [-1, 1 << 40]),
        ('dense<"0x803F"> : tensor<2xbf16>', [1, 1]),
        ('dense<"0x000100"> : tensor<3xi1>', [False, True, False]),
        ('dense<"0x0201"> : tensor<9xi1>', [False, True, *[False] * 6, True]),
        ("dense<[255, -128, 0x80]> : tensor<3xi8>", [-1, -128, -128]),
        ("dense<[1., 2.5e+01, 0xFC00]> : tensor<3xf16>", [1, 25, -np.inf]),
        ("dense<[0, 1]> : tensor<2xi1>", [False, True]),
        ("dense<[[3]]> : tensor<1x1xui16>", [[3]]),
    ],
)
def test_literals(tmp_path, literal, values):
    type_ = literal.partition(" : ")[2]
    text = f"func.func @f() -> {type_} {{ %0 = arith.constant {literal} return %0 : {type_} }}"
    graph = cases_of(tmp_path, text)["f"].outline()
    assert load_backend("reference").run(graph, {})["output"].tolist() == values


@pytest.mark.parametrize("form", ["list", "string", "resource"])
def test_long_literals(tmp_path, form):
    values = np.arange(-15000, 15000, dtype=np.int32).reshape(3, -1)
    type_ = "tensor<3x10000xi32>"
    digits = values.tobytes().hex()
    literal = {"list": f"dense<{values.tolist()}>", "string": f'dense< "0x{digits}" >'}
    blobs = f'first: "0x04000000", second: "0x04000000{digits}"'
    text = f"""func.func @f() -> {type_} {{
      %0 = arith.constant {literal.get(form, "dense_resource<second>")} : {type_}
      return %0 : {type_} }}
      {{-# dialect_resources: {{ builtin: {{ {blobs} }} }} #-}}"""
    assert np.array_equal(cases_of(tmp_path, text)["f"].outline().known_values()["output"], values)
    short = text.replace(", 14999]", "]").replace(f'{digits[-8:]}"', '"')
    assert outcome(cases_of(tmp_path, short)["f"]).status == "unsupported"


class Idle(Backend):
    def run(self, graph, inputs):
        return {name: np.array(graph.types[name].placeholder()) for name in graph.outputs}


@pytest.mark.parametrize("source", ["checks.mlir", "model.mlir"])
def test_damaged_text_gives_no_exception(tmp_path, source):
    rng, statuses = random.Random(0), set()
    tokens = re.findall(r'\s+|[\w.%#!@"]+|.', (HERE / source).read_text())
    for _ in range(150):
        damaged = list(tokens)
        damaged[rng.randrange(len(tokens))] = rng.choice([rng.choice(tokens), ""])
        try:
            cases = cases_of(tmp_path, "".join(damaged))
        except BadInput:
            continue
        statuses |= {outcome(case, Idle()).status for case in cases.values()}
    assert {"unsupported", "mismatch"} <= statuses
    assert "pass" not in statuses


def test_a_check_file_is_written_as_a_manifest_that_passes(tmp_path):
    """The functions have tolerances, ranges for each element, and types outside the profiles."""
    text = "cases: [{name: c, sketch: {dtype: f32, shape: [9], data: random, steps: [exp]}}]"
    ranges = write_check_test(read_cases(write(tmp_path / "e.yaml", text))[0].trial(0), "ranges")
    for case in read_cases(write(tmp_path / "c.mlir", BRACES + ranges)):
        trial = case.trial(0)
        write(tmp_path / f"again/{case.name}.yaml", write_manifest(trial, "c"))
        again = read_cases(tmp_path / f"again/{case.name}.yaml")[0].trial(0)
        kept = {} if case.name == "ranges" else trial.expect
        assert [(n, e.values.tolist(), e.tolerance.abs) for n, e in again.expect.items()] == [
            (n, e.values.tolist(), e.tolerance.abs) for n, e in kept.items()
        ]
    assert set(run(tmp_path / "again", "--backend=reference", "--jobs=0").statuses) == {"pass"}
