"""`tosa-harness mutate`."""

import re

import numpy as np
import pytest

from tests.command import SUITE, harness, write
from tosa_backends.mutation.dataflow import Dataflow
from tosa_backends.mutation.equivalence import RULES, rule_for
from tosa_backends.mutation.faults import KINDS, faults_in, plant
from tosa_backends.mutation.kernels import kernels_of
from tosa_backends.spirv.reader import read
from tosa_backends.spirv.verifier import verify
from tosa_harness.cases.files import read_cases
from tosa_harness.mutation.cases import JudgedCase

ONLY_POSITIVE = """
    op: logical_right_shift
    cases:
      - name: positive
        inputs:
          input1: {dtype: i16, values: [5, 8, 32767]}
          input2: {dtype: i16, values: [1, 3, 7]}
"""


def test_positive_inputs_let_an_arithmetic_shift_survive(tmp_path):
    done = harness("mutate", write(tmp_path / "weak.yaml", ONLY_POSITIVE), "--fail-under=100")
    assert done.code == 1
    assert "OpShiftRightLogical became OpShiftRightArithmetic\n    return a >> b\n" in done.output
    assert "1 survived" in done.output


def test_the_shipped_cases_kill_it():
    done = harness("mutate", SUITE / "logical_right_shift_16.yaml", "--count=0", "--fail-under=90")
    assert done.code == 0
    assert "Arithmetic" not in done.output


def test_kills_are_counted_apart_and_add_up():
    done = harness("mutate", SUITE / "reduce_any.yaml", "--op=reduce_any", "--count=0")
    counts = [int(count) for count in re.findall(r"(\d+) (?:killed by|survived)", done.output)]
    assert all(counts[:3])
    assert f"of {sum(counts)} mutants" in done.output


def test_a_case_that_fails_anyway_kills_nothing(tmp_path):
    wrong = ONLY_POSITIVE + "        expect: {output: {dtype: i16, values: [0, 0, 0]}}\n"
    done = harness("mutate", write(tmp_path / "wrong.yaml", wrong))
    assert done.code == 4
    assert "wrong.yaml:3: positive fails with no fault plant" in done.output


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--op=resise"], "did you mean 'resize'"),
        ([SUITE / "abs.yaml", "--op=add"], "nothing to mutate"),
    ],
)
def test_a_bad_choice_is_named(words, cause):
    done = harness("mutate", *words)
    assert done.code == 4
    assert cause in done.output


@pytest.fixture(scope="module")
def kernels():
    wanted = {
        "maximum": "dtype=f16",
        "add": "dtype=bf16",
        "mul_shift": "shift=31",
        "intdiv": "",
        "log": "dtype=f32",
    }
    cases = [
        case
        for test, part in wanted.items()
        for case in read_cases(SUITE / f"{test}.yaml")
        if part in case.name and case.name.startswith(("values", "sweep", "nan_ignored"))
    ]
    return kernels_of([JudgedCase(case, 0) for case in cases], ())


def test_every_mutant_is_a_valid_module_of_its_own(kernels):
    kinds = set()
    for kernel in kernels:
        binaries = {kernel.tests[0].shaders[kernel.source]}
        for fault in faults_in(kernel.module):
            binary = plant(kernel.module, fault)
            verify(read(binary))
            assert binary not in binaries, fault.description
            binaries.add(binary)
            kinds.add(fault.kind)
    assert kinds == set(KINDS)


def test_no_case_kills_a_mutant_that_a_rule_calls_equivalent(kernels):
    used = set()
    for kernel in kernels:
        flow = Dataflow(kernel.module)
        for fault in faults_in(kernel.module):
            if rule := rule_for(flow, fault):
                assert kernel.killed_by(plant(kernel.module, fault)) is None, (
                    rule,
                    fault.description,
                )
                used.add(rule)
    assert used == set(RULES)


def test_no_sum_of_two_bf16_lies_near_a_tie():
    """One of the rules rests on this."""
    first = np.arange(128, 256, dtype=np.float32)
    second = np.outer(np.concatenate([first, -first]), np.exp2(-np.arange(40, dtype=np.float32)))
    dropped = np.add.outer(first, second).view(np.uint32) & 0xFFFF
    distances = np.abs(dropped.astype(int) - 0x8000)
    assert distances[distances > 0].min() >= 64


def pairs(values):
    return f"""
    cases:
      - name: pairs
        matrix: {{first: [abs, bitwise_not], second: [abs, bitwise_not]}}
        inputs: {{x: {{dtype: i32, values: {values}}}}}
        graph:
          - {{op: "{{{{ first }}}}", name: y, inputs: {{input1: x}}}}
          - {{op: "{{{{ second }}}}", name: z, inputs: {{input1: y}}}}
    """


def surviving_rewrites(folder, values):
    suite = write(folder / "pairs.yaml", pairs(values))
    done = harness("mutate", suite, "--mutator=rewrites", "--count=0", "--fail-under=100")
    assert done.code == 1 and "left out: no random graph" in done.output
    return done.output


def test_a_wrong_rewrite_survives_only_the_data_that_hides_it(tmp_path):
    cancelled = "survived: a pair cancelled: abs(input1=abs(x)) gives x, on integers\n    passes 1"
    assert cancelled in surviving_rewrites(tmp_path, [1, 2])
    output = surviving_rewrites(tmp_path, [1, -2])
    assert "gives x, on integers\n    passes" not in output
    # This rewrite is right, and so it is no survivor.
    assert "abs(input1=abs(x)) gives abs(x)" not in output
    # The suite has no tensor with two readers.
    assert "abs writes over its input1 that a later op reads, on integers\n    no case" in output
