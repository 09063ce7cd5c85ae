"""The verdict on whole float graphs, through the command line."""

import json
import re

import numpy as np
import pytest

from tests.command import ROOT, SUITE, harness, run, write
from tests.graphs import legal

WRONG, LEGAL = "tests.graphs.wrong", "tests.graphs.legal"
ENV = {"PYTHONPATH": str(ROOT)}


def results_of(folder, *words):
    return run("--jobs=0", *words, cwd=folder, env=ENV).results


def on_targets(folder, suite, **targets):
    """Run a suite on targets, each given as its backend, options and lists."""
    listed = {name: {"suite": suite, "include": ["*"], **keys} for name, keys in targets.items()}
    write(folder / "BUILD.yaml", json.dumps({"targets": listed}))
    found = {name: [] for name in targets}
    for result in results_of(folder):
        found[result["target"]].append(result)
    return found


def wrong(name, /, **options):
    return {"backend": f"{WRONG}:{name}", "options": options}


def statuses(found):
    return {target: [one["status"] for one in results] for target, results in found.items()}


def write_network(folder, dtype, layers, last, width=64):
    """Write one network three ways: as a model file, as a manifest's `model` and as its `graph`."""
    random, holder = np.random.default_rng(1), {"f32": "<f4", "f16": "<f2"}[dtype]
    x, w, z = (f"tensor<{shape}x{dtype}>" for shape in (f"1x16x{width}", f"1x{width}x{width}", 1))
    lines = [f'%z = "tosa.const"() {{values = dense<0.0> : {z}}} : () -> {z}']
    zero, nodes = {"dtype": dtype, "values": [0]}, []
    folder.mkdir()
    for i in range(layers):
        weights = random.normal(0, (2 / width) ** 0.5, (1, width, width)).astype(holder)
        np.save(folder / f"w{i}.npy", weights)
        op = last if i == layers - 1 else "abs"
        lines += [
            f'%w{i} = "tosa.const"() {{values = dense<"0x{weights.tobytes().hex()}"> : {w}}}'
            f" : () -> {w}",
            f"%m{i} = tosa.matmul %a{i}, %w{i}, %z, %z : ({x}, {w}, {z}, {z}) -> {x}",
            f"%a{i + 1} = tosa.{op} %m{i} : ({x}) -> {x}",
        ]
        factor = {"dtype": dtype, "file": f"w{i}.npy", "const": True}
        operands = {"A": f"a{i}", "B": factor, "A_zp": zero, "B_zp": zero}
        result = {"output": {"dtype": dtype}}
        nodes.append({"op": "matmul", "name": f"m{i}", "inputs": operands, "outputs": result})
        operand = "input" if op == "sigmoid" else "input1"
        nodes.append({"op": op, "name": f"a{i + 1}", "inputs": {operand: f"m{i}"}})
    text = "\n".join([f"func.func @main(%a0: {x}) -> {x} {{", *lines, f"return %a{layers} : {x}}}"])
    for name in ("file.mlir", "named.mlir"):
        write(folder / name, text)
    inputs = {"a0": {"dtype": dtype, "shape": [1, 16, width], "data": "random", "range": [-1, 1]}}
    cases = [{"name": "model", "model": "named.mlir"}]
    cases.append({"name": "graph", "inputs": inputs, "graph": nodes})
    write(folder / "manifest.yaml", json.dumps({"cases": cases}))


@pytest.mark.parametrize(("dtype", "layers", "last"), [("f32", 16, "sigmoid"), ("f16", 6, "abs")])
def test_a_deep_graph_gets_one_verdict_however_it_is_written(tmp_path, dtype, layers, last):
    write_network(tmp_path / "suite", dtype, layers, last)
    hows = ("invert", "tail", "scaled", "one_ulp")
    found = on_targets(tmp_path, "suite", **{how: wrong("SpoilsOutputs", how=how) for how in hows})
    assert statuses(found) == {
        how: ["pass" if how == "one_ulp" else "mismatch"] * 3 for how in hows
    }
    for result in found["tail"]:
        assert re.search(r"beyond what rounding explains, up to \S+ times", result["message"])
    for result in found["one_ulp"]:
        assert result["constrained"] > 0.9 * result["elements"]
        assert 0 < result["end_to_end"]["of_allowed"] <= 1
        assert 0 < result["end_to_end"]["relative"] < (1e-6 if dtype == "f32" else 2e-3)
        assert ("end to end" in result["message"]) == (result["case"] != "graph")


def test_a_dot_product_within_its_worst_case_is_blamed_and_can_be_tolerated(tmp_path):
    write_network(tmp_path / "suite", "f32", 2, "identity", width=512)
    fault = wrong("Scales", name="m0", by=1.00005)

    def tolerating(**amount):
        return fault | {"tolerate": [{"op": "matmul", "reason": "it truncates", **amount}]}

    found = on_targets(
        tmp_path,
        "suite/manifest.yaml",
        plain=fault,
        enough=tolerating(rel=1e-4),
        too_little=tolerating(rel=1e-7),
    )
    graphs = {target: results[1] for target, results in found.items()}
    assert {target: one["status"] for target, one in graphs.items()} == {
        "plain": "mismatch",
        "enough": "tolerated",
        "too_little": "mismatch",
    }
    message = graphs["plain"]["message"]
    assert "this one stands out:\nmatmul f32 (op 1 of 4" in message
    assert "on purpose stricter than the specification's worst-case bound" in message


def test_a_fault_of_fusion_in_a_deep_float_graph_is_placed_and_reduced(tmp_path):
    write_network(tmp_path / "suite", "f32", 8, "sigmoid")
    words = [f"--backend={WRONG}:Scales", "suite/manifest.yaml::graph"]
    words += ["--option=name=m4", "--option=by=1.001", "--option=fused=true"]
    [result] = results_of(tmp_path, *words)
    assert (result["status"], result["culprit"]) == ("mismatch", "matmul")
    assert "the fault goes once m4 is an output" in result["message"]
    done = harness("reduce", "--jobs=0", *words, cwd=tmp_path, env=ENV)
    assert "2 ops (matmul, abs), largest tensor 1" in done.output


def loop(body, start, limit):
    """A manifest that applies `body` to `x` for as long as `limit` is above it."""
    return f"""
        cases:
          - name: loop
            op: while_loop
            inputs: {{input_list: [{{dtype: f32, values: [{start}]}}]}}
            attrs:
              cond_graph:
                inputs: [x]
                graph:
                  - op: greater
                    name: more
                    inputs: {{input1: {{dtype: f32, values: [{limit}]}}, input2: x}}
                results: more
              body_graph: {{inputs: [x], graph: [{body}], results: y}}
        """


def test_a_loop_may_end_on_either_side_of_a_close_call_and_nowhere_between(tmp_path):
    """Ten steps of 0.1 give 1 within rounding, so an eleventh step is as right as none."""
    step = "{op: add, name: y, inputs: {input1: x, input2: {dtype: f32, values: [0.1]}}}"
    write(tmp_path / "t.yaml", loop(step, 0, 1))
    values = {"ten": 1, "eleven": 1.1, "between": 1.05, "nine": 0.9, "nan": "nan"}
    targets = {name: wrong("ReturnsFromLoops", value=value) for name, value in values.items()}
    assert statuses(on_targets(tmp_path, "t.yaml", **targets)) == {
        name: ["pass" if name in ("ten", "eleven") else "mismatch"] for name in values
    }


def test_a_loop_that_ends_clearly_has_one_result(tmp_path):
    step = "{op: add, name: y, inputs: {input1: x, input2: {dtype: f32, values: [3]}}}"
    write(tmp_path / "t.yaml", loop(step, 0, 9))
    targets = {f"v{value}": wrong("ReturnsFromLoops", value=value) for value in (9, 12)}
    found = on_targets(tmp_path, "t.yaml", **targets)
    assert statuses(found) == {"v9": ["pass"], "v12": ["mismatch"]}
    assert found["v12"][0]["culprit"] == "while_loop"


WIDER = """
    cases:
      - name: overflow
        inputs: {x: {dtype: f16, values: [50000]}}
        graph:
          - {op: add, name: s, inputs: {input1: x, input2: x}}
          - {op: sub, name: y, inputs: {input1: s, input2: x}}
      - name: product_overflows
        inputs: {x: {dtype: f32, values: [3e38]}, two: {dtype: f32, values: [2]}}
        graph:
          - {op: mul, name: p, inputs: {input1: x, input2: two, shift: {dtype: i8, values: [0]}}}
          - {op: sub, name: y, inputs: {input1: p, input2: x}}
      - name: thresholds
        inputs: {x: {dtype: f16, values: [3, 3, 3]}, d: {dtype: f16, values: [-1e-4, 1e-4, 0]}}
        graph:
          - {op: add, name: s, inputs: {input1: x, input2: d}}
          - {op: greater, name: above, inputs: {input1: s, input2: x}}
          - {op: equal, name: same, inputs: {input1: s, input2: x}}
          - {op: floor, name: whole, inputs: {input1: s}}
          - {op: argmax, name: position, inputs: {input: s}, attrs: {axis: 0}}
      - name: there_and_back
        matrix: {by: [bf16, f16, fp8e4m3]}
        inputs: {x: {dtype: f32, values: [257, 1000, 70000]}}
        graph:
          - {op: cast, name: n, inputs: {input: x}, outputs: {output: {dtype: "{{ by }}"}}}
          - {op: cast, name: y, inputs: {input: n}, outputs: {output: {dtype: f32}}}
    """


def test_legal_backends_pass_wider_intermediates_and_the_shipped_blocks(tmp_path):
    write(tmp_path / "t.yaml", WIDER)
    backends = [f"--backend={LEGAL}:{name}" for name in legal.NAMES]
    results = results_of(tmp_path, *backends, "t.yaml", SUITE / "blocks.yaml")
    assert len(results) == 20 * len(backends)
    assert [(r["target"], r["case"], r["message"]) for r in results if r["status"] != "pass"] == []


def test_a_wider_type_excuses_only_the_value_that_it_would_hold(tmp_path):
    write(tmp_path / "t.yaml", WIDER)
    words = ["t.yaml::overflow", f"--backend={WRONG}:ReturnsFromLoops", "--option=value=65504"]
    assert [result["status"] for result in results_of(tmp_path, *words)] == ["mismatch"]


def test_a_flushed_zero_keeps_its_sign(tmp_path):
    write(
        tmp_path / "t.yaml",
        """
        op: mul
        cases:
          - name: product
            matrix: {x: [-1e-20, 1e-20], y: [1e-20]}
            inputs: &operands
              input1: {dtype: f32, values: ["{{ x }}"]}
              input2: {dtype: f32, values: ["{{ y }}"]}
              shift: {dtype: i8, values: [0]}
          - {name: operand, matrix: {x: [-1e-40, 1e-40], y: [1]}, inputs: *operands}
        """,
    )
    flushing = {"backend": f"{LEGAL}:Flushing"}
    found = on_targets(tmp_path, "t.yaml", right=flushing, wrong=wrong("FlushesToPositiveZero"))
    assert statuses(found) == {"right": ["pass"] * 4, "wrong": ["mismatch", "pass"] * 2}


def test_a_subnormal_maximum_may_be_a_zero_of_either_sign(tmp_path):
    write(
        tmp_path / "t.yaml",
        """
        op: maximum
        cases:
          - name: first
            matrix: {x: [1e-40, 1e-30]}
            inputs:
              input1: {dtype: f32, values: ["{{ x }}", 1e-40]}
              input2: {dtype: f32, values: [-1, -1]}
        """,
    )
    found = on_targets(tmp_path, "t.yaml", zero=wrong("FirstIsNegativeZero"))
    assert statuses(found) == {"zero": ["pass", "mismatch"]}


def test_a_tolerance_switches_no_other_check_off(tmp_path):
    write(
        tmp_path / "dot.yaml",
        "{op: rfft2d, cases: [{name: a, inputs: {input_real:"
        " {dtype: f32, shape: [8, 8, 16], data: set3}}}]}",
    )
    entry = {"op": "rfft2d", "reason": "it is biased"}
    targets = {
        name: wrong("BiasedDotProducts") | {"tolerate": [entry | {"abs": by}]}
        for name, by in (("tiny", 1e-30), ("enough", 0.5))
    }
    found = on_targets(tmp_path, "dot.yaml", **targets)
    assert statuses(found) == {"tiny": ["mismatch"], "enough": ["tolerated"]}
    assert "errors are biased" in found["tiny"][0]["message"]


def test_units_in_the_last_place_excuse_no_integer(tmp_path):
    write(
        tmp_path / "t.yaml",
        """
        op: add
        cases:
          - name: a
            matrix: {dtype: [f32, i32]}
            inputs: {input1: &x {dtype: "{{ dtype }}", values: [3]}, input2: *x}
        """,
    )
    lists = {"tolerate": [{"op": "add", "ulp": 1, "reason": "it rounds up"}]}
    found = on_targets(tmp_path, "t.yaml", mine={"backend": "tests.harness.faulty:OffBy", **lists})
    assert statuses(found) == {"mine": ["tolerated", "mismatch"]}


def test_a_chaotic_graph_is_not_passed_on_a_dot_products_worst_case(tmp_path):
    """SIN of a large product may be anything, so only the per-op check could vouch for `y`."""
    write(
        tmp_path / "t.yaml",
        """
        cases:
          - name: a
            inputs:
              a: {dtype: f32, shape: [1, 4, 512], data: random, range: [-100, 100]}
              b: {dtype: f32, shape: [1, 512, 4], data: random, range: [-100, 100]}
              zero: {dtype: f32, values: [0], const: true}
            graph:
              - {op: matmul, name: m, inputs: {A: a, B: b, A_zp: zero, B_zp: zero}}
              - {op: sin, name: y, inputs: {input1: m}}
        """,
    )
    sequential, scaled = {"backend": f"{LEGAL}:Sequential"}, wrong("Scales", name="m", by=1.00005)
    found = on_targets(tmp_path, "t.yaml", legal=sequential, wrong=scaled)
    assert statuses(found) == {"legal": ["pass"], "wrong": ["unpredictable"]}


def test_an_attention_mask_does_not_loosen_the_verdict(tmp_path):
    """One step of error in the cast would be multiplied by 3e38, and drown the scores."""
    write(
        tmp_path / "t.yaml",
        """
        cases:
          - name: masked
            inputs:
              x: {dtype: f32, shape: [4, 8], data: random, range: [-1, 1]}
              mask: {dtype: i32, values: [[1, 1, 1, 1, 1, 1, 0, 0]]}
              shift: {dtype: i8, values: [0], const: true}
            graph:
              - {op: cast, name: kept, inputs: {input: mask}, outputs: {output: {dtype: f32}}}
              - {op: sub, name: off, inputs: {input1: {dtype: f32, values: [[1]]}, input2: kept}}
              - op: mul
                name: bias
                inputs: {input1: off, input2: {dtype: f32, values: [[-3e38]]}, shift: shift}
              - {op: tanh, name: scores, inputs: {input: x}}
              - {op: add, name: masked, inputs: {input1: scores, input2: bias}}
              - {op: exp, name: y, inputs: {input1: masked}}
        """,
    )
    fault = wrong("Scales", name="scores", by=1.001, fused=True)
    found = on_targets(tmp_path, "t.yaml", legal={"backend": f"{LEGAL}:NoisyDown"}, wrong=fault)
    assert statuses(found) == {"legal": ["pass"], "wrong": ["mismatch"]}


def test_legal_errors_pass_where_the_exposed_run_does_not_show_them(tmp_path):
    inners = ("Wide", "FmaSecond", "NoisyInwards")
    targets = {inner: wrong("DiffersWhenFused", inner=inner) for inner in inners}
    found = on_targets(tmp_path, str(SUITE / "fused_elementwise.yaml"), **targets)
    assert {status for results in statuses(found).values() for status in results} == {"pass"}
