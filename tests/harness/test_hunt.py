"""`fuzz` and `reduce`."""

import random
from dataclasses import replace

import pytest

from tests.command import harness, write
from tests.harness.samples import FAULTY, WITH_FAULTY, binary, manifest, run_in
from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases
from tosa_harness.hunt.sample import random_trial
from tosa_harness.hunt.space import FUZZED
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.arguments import ConstScalar, Rank1
from tosa_harness.tosa.modes import modes
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.precision import exact
from tosa_harness.tosa.record import error_if, operator, require_within


def test_every_operator_can_be_drawn_valid_and_defined():
    for op in FUZZED:
        trial = random_trial(random.Random(op), 1, [op])
        assert trial.graph.ops == [op]
        Judge(trial).prepare()


def test_a_new_operator_with_indices_and_a_count_is_drawn_from_its_record(monkeypatch):
    def shape(call):
        error_if(call.count[0] < 1, "the count is below 1")
        return (call.indices.size * int(call.count[0]),)

    monkeypatch.setitem(OPERATORS, "pick", None)

    @operator(modes=modes("T, i32, i32 -> T", "i8"), shape=shape, precision=exact)
    def pick(values: Rank1, indices: Rank1, count: ConstScalar):
        require_within(indices, 0, len(values) - 1, "an index is outside the values")
        return values[indices].repeat(count[0])

    for seed in range(5):
        assert random_trial(random.Random(seed), 1, ["pick"]).graph.ops == ["pick"]


def test_an_operator_that_cannot_be_drawn_is_no_empty_graph_that_passes(monkeypatch):
    never = replace(OPERATORS["abs"], shape=lambda call: error_if(True, "never valid"))
    monkeypatch.setitem(OPERATORS, "abs", never)
    monkeypatch.setattr("tosa_harness.hunt.builder._PROPOSALS", 5)
    with pytest.raises(BadInput, match="no valid use of abs"):
        random_trial(random.Random(0), 1, ["abs"])


def test_fuzz_groups_and_reduces_what_it_finds(tmp_path):
    words = ["fuzz", "--cases=40", "--op=clz", "--op=add", "--max-ops=2", "--dtype=i32", "--jobs=0"]
    faulty = f"--backend={FAULTY}:WrongOnNegatives"
    done = harness(*words, faulty, cwd=tmp_path, env=WITH_FAULTY)
    assert (done.code, "), 1 cause\n" in done.output) == (1, True)
    [found] = (tmp_path / "findings").glob("*.yaml")
    assert [
        (r["ops"], r["status"], r["elements"]) for r in run_in(tmp_path, found, faulty).results
    ] == [(["add"], "mismatch", 1)]
    harness(*words, faulty, cwd=tmp_path, env=WITH_FAULTY)
    assert [path.read_text() for path in (tmp_path / "findings").glob("*.yaml")] == [
        found.read_text()
    ] * 2


def test_fuzz_finds_nothing_on_the_interpreter(tmp_path):
    done = harness("fuzz", "--backend=spirv", "--cases=30", "--jobs=0", cwd=tmp_path)
    assert (done.code, "30 runs" in done.output) == (0, True)


def reduced(folder, *words):
    done = harness("reduce", "t.yaml", *words, cwd=folder, env=WITH_FAULTY)
    assert done.code == 0, done.output
    assert run_in(folder, "reduced", *words).statuses == ["mismatch"] * 3
    assert run_in(folder, "reduced", "--backend=spirv", "--jobs=0").statuses == ["pass"] * 3
    [case] = read_cases(folder / "reduced/t_reduced.yaml")
    return case.outline()


def test_twenty_ops_reduce_to_the_one_at_fault(tmp_path):
    ops = ["exp", "abs", "sin", "cos"] * 5
    ops[11] = "floor"
    lines = [
        f"      - {{op: {op}, name: t{n + 1}, inputs: {{input1: t{n}}}}}\n"
        for n, op in enumerate(ops)
    ]
    head = (
        "cases:\n  - name: long\n    inputs: {t0: {dtype: f32, shape: [3, 17, 9], data: random}}\n"
    )
    write(tmp_path / "t.yaml", f"{head}    graph:\n{''.join(lines)}")
    graph = reduced(
        tmp_path, f"--backend={FAULTY}:OffBy", "--option=op=floor", "--option=steps=0x20000000"
    )
    assert (graph.ops, max(held.size for held in graph.types.values())) == (["floor"], 1)


def test_a_fault_of_fusion_reduces_to_the_pair(tmp_path):
    write(
        tmp_path / "t.yaml",
        """
        cases:
          - name: block
            inputs: {x: {dtype: i8, shape: [1, 9, 9, 3], data: random}}
            graph:
              - {op: bitwise_not, name: y, inputs: {input1: x}}
              - op: conv2d
                name: sums
                attrs: {pad: [1, 1, 1, 1], stride: [2, 2], dilation: [1, 1], acc_type: INT32}
                inputs:
                  input: y
                  weight: {dtype: i8, shape: [4, 3, 3, 3], data: random}
                  bias: {dtype: i32, values: [1, 2, 3, 4]}
                  input_zp: &zero {dtype: i8, values: [0]}
                  weight_zp: *zero
              - op: rescale
                name: scaled
                attrs: {scale32: true, rounding_mode: SINGLE_ROUND, per_channel: true,
                        input_unsigned: false, output_unsigned: false}
                outputs: {output: {dtype: i8}}
                inputs:
                  input: sums
                  multiplier: {dtype: i32, shape: [4], values: 0x40000000}
                  shift: {dtype: i8, shape: [4], values: 40}
                  input_zp: {dtype: i32, values: [0]}
                  output_zp: *zero
              - {op: clamp, inputs: {input: scaled}, attrs: {min_val: -100, max_val: 100}}
        """,
    )
    options = ["--option=op=rescale", "--option=source=conv2d"]
    graph = reduced(tmp_path, f"--backend={FAULTY}:WrongWhenFused", *options)
    assert graph.ops == ["conv2d", "rescale"]
    assert max(held.size for held in graph.types.values()) <= 8


def test_a_passing_case_has_nothing_to_reduce(tmp_path):
    manifest(tmp_path / "t.yaml", binary("add"))
    done = harness("reduce", "t.yaml", "--backend=reference", cwd=tmp_path)
    assert (done.code, "nothing to reduce" in done.output) == (1, True)
