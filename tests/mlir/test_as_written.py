"""MLIR as people write it: in parts, among other dialects, and with results that are printed."""

import numpy as np
import pytest

from tests.mlir.running import cases_of, outcome
from tosa_harness import load_backend
from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases

SPLIT = "\n// -----\n"


def unary(op, name="f", marks="", more="", held="tensor<3xi32>"):
    return f"""func.func @{name}({more}%x: {held}) -> {held} {{
  %y = tosa.{op} %x {marks} : ({held}) -> {held}
  return %y : {held}
}}
"""


def ops_by_case(folder, text):
    """Give each case's first op. Returning a callee's result adds an IDENTITY after it."""
    return {name: case.outline().ops[:1] for name, case in cases_of(folder, text).items()}


def computed(case, **inputs):
    trial = case.trial(0)
    return load_backend("reference").run(trial.graph, trial.inputs | inputs)


def test_parts_and_modules_may_use_the_same_names(tmp_path):
    def calling(op):
        return (
            unary(op, "inner").replace("func.func", "func.func private")
            + "func.func @f(%x: !t) -> !t { %y = call @inner(%x) : (!t) -> !t return %y : !t }"
        )

    alias = "!t = tensor<3xi32>\n"
    parts = [alias + calling("abs"), f"{alias}module {{{calling('clz')}}}\nmodule @b {{"]
    text = SPLIT.join(parts) + calling("bitwise_not") + "}"
    assert ops_by_case(tmp_path, text) == {"f": ["abs"], "f.2": ["clz"], "f.3": ["bitwise_not"]}


@pytest.mark.parametrize("bad", ["func.func @g() {", "module {", "}", "func.func @g(%x", "hello"])
def test_a_bad_part_costs_that_part(tmp_path, bad):
    cases = cases_of(tmp_path, SPLIT.join([unary("abs"), bad, unary("clz")]))
    outcomes = {name: outcome(case) for name, case in cases.items()}
    statuses = {name: found.status for name, found in outcomes.items()}
    assert statuses == {"f": "pass", "part_2": "unsupported", "f.2": "pass"}
    assert "file0.mlir:7: " in outcomes["part_2"].message


def test_a_separator_may_be_an_ornament(tmp_path):
    within = f"module {{{unary('abs')}{SPLIT}{unary('clz', 'g')}}}"
    assert ops_by_case(tmp_path, within) == {"f": ["abs"], "g": ["clz"]}
    caller = "func.func @g(%x: !t) -> !t { %y = call @f(%x) : (!t) -> !t return %y : !t }"
    between = SPLIT.join(["!t = tensor<3xi32>", caller, unary("abs", held="!t")])
    assert ops_by_case(tmp_path, between) == {"g": ["abs"], "f": ["abs"]}


def test_other_dialects_are_skipped_unless_they_hold_tosa(tmp_path):
    text = f"""module attributes {{tosa.target_env = #tosa.target_env<level = none>}} {{
        memref.global "private" constant @table : memref<2xi8> =
            dense<[1, 2]> {{alignment = 64}} // with a ) in a comment
        llvm.func @puts(!llvm.ptr) -> i32
        {unary("abs")}
        transform.named_sequence @steps(%root: !transform.any_op) {{
          transform.yield
        }}
        "my.thing"() ({{ "my.inner"() : () -> () }}) : () -> ()
        {unary("clz", "hidden").replace("func.func", "my.func")}
        {unary("clz", "g")}
    }}"""
    statuses = {name: outcome(case).status for name, case in cases_of(tmp_path, text).items()}
    assert statuses == {"f": "pass", "my.func": "unsupported", "g": "pass"}


@pytest.mark.parametrize(
    "text",
    [
        unary("abs", marks='{stage = 2 : i64, fused, note = "x" : i8, id = distinct[0]<unit>}'),
        unary("abs", more="%n: index, %m: memref<2xf64>, %s: !tosa.shape<2>, "),
    ],
    ids=["marks", "unused_arguments"],
)
def test_what_has_no_effect_is_ignored(tmp_path, text):
    results = computed(cases_of(tmp_path, text)["f"], x=np.array([-1, 0, 2], np.int32))
    assert results["output"].tolist() == [1, 0, 2]


def test_a_printed_tensor_is_an_output_and_the_data_of_a_call_an_input(tmp_path):
    text = f"""func.func private @printMemrefI32(memref<*xi32>)
        func.func private @printNewline()
        {unary("abs", held="tensor<?xi32>")}
        func.func @main() {{
          %data = arith.constant dense<[-4, 5]> : tensor<2xi32>
          %open = tensor.cast %data : tensor<2xi32> to tensor<?xi32>
          %got = func.call @f(%open) : (tensor<?xi32>) -> tensor<?xi32>
          %buffer = bufferization.to_buffer %got read_only : tensor<?xi32> to memref<?xi32>
          %any = memref.cast %buffer : memref<?xi32> to memref<*xi32>
          vector.print str "the result:"
          func.call @printMemrefI32(%any) : (memref<*xi32>) -> ()
          func.call @printNewline() : () -> ()
          return
        }}"""
    case = cases_of(tmp_path, text)["main"]
    graph = case.outline()
    assert [graph.dynamic_axes(name) for name in graph.inputs] == [(0,)]
    assert [values.tolist() for values in computed(case).values()] == [[4, 5]]


@pytest.mark.parametrize("element", ["5xui8", "?x!quant.uniform<u8:f32, 0.5:3>"])
def test_an_unsigned_clamp_orders_values_as_unsigned(tmp_path, element):
    np.save(file := tmp_path / "x.npy", np.array([0, 127, 128, 141, 255], np.uint8))
    limits = "{min_val = 10 : ui8, max_val = 140 : ui8}"
    case = cases_of(tmp_path, unary("clamp", marks=limits, held=f"tensor<{element}>"), {"x": file})[
        "f"
    ]
    assert computed(case)["output"].view(np.uint8).tolist() == [10, 127, 128, 140, 140]


def test_a_stray_carriage_return_ends_a_comment_as_in_mlir(tmp_path):
    hidden = unary("clz", "g").replace("\n", " ")
    text = unary("abs").replace("\n}", " // done\r}") + f"// next\r{hidden}\n"
    assert ops_by_case(tmp_path, text) == {"f": ["abs"], "g": ["clz"]}


def test_comments_and_strings_may_hold_any_bytes(tmp_path):
    text = "// café\r\n" + unary("abs", marks='{by = "Zoë"}').replace("\n", " // ½\r\n")
    (tmp_path / "old.mlir").write_bytes(text.encode("latin-1"))
    assert outcome(read_cases(tmp_path / "old.mlir")[0]).status == "pass"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (unary("abs").encode("utf-16-be"), "it is UTF-16"),
        (unary("abs").encode("utf-32"), "it is UTF-32"),
        (("// A test.\n" + unary("abs")).replace("\n", "\r").encode(), "lines end in CR alone"),
        (("\xa0" + unary("abs")).encode("latin-1"), "a byte that is not UTF-8"),
    ],
    ids=range(4),
)
def test_another_encoding_or_line_end_is_named(tmp_path, data, cause):
    (tmp_path / "saved.mlir").write_bytes(data)
    with pytest.raises(BadInput, match=cause):
        read_cases(tmp_path / "saved.mlir")
