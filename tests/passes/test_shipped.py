"""Every kernel that the shipped suites reach, through every pass."""

import pytest

from tosa_backends.kernels.backend import KernelBackend, WgslBackend
from tosa_backends.spirv.executor import Interpreter
from tosa_backends.spirv.passes import PASSES, each_stage, extended, narrow, pairs, stages, wide
from tosa_backends.spirv.writer import write
from tosa_backends.wgsl import write_wgsl
from tosa_harness.cases import files
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge

from ..wgsl.tint import check_with_tint
from .elementwise import validate

SUITES = files.builtin_suites()
WIDE, NARROW, EXTENDED = PASSES


class Collector(Interpreter):
    """Keeps the first program in which each module appears."""

    def __init__(self):
        super().__init__()
        self.programs = {}

    def code(self, program):
        for dispatch in program.dispatches:
            self.programs.setdefault(dispatch.shader, program)
        return {}


# The rewrites have no kernel that the suites of single operators lack.
@pytest.mark.parametrize("suite", sorted(SUITES.keys() - {"tosa_rewrites"}))
def test_kernels_stay_valid_and_defined(suite):
    collector, sanitizer = Collector(), Interpreter(passes=PASSES)
    backend = KernelBackend(collector)
    for path in files.tests_in(SUITES[suite]):
        for case in files.read_cases(path):
            if not (trial := case.trial(0)).invalid:
                backend.code(trial.graph, trial.inputs)
    assert collector.programs
    for binary, program in collector.programs.items():
        modules = [module for _, module in each_stage(binary, PASSES)]
        changed = list(dict.fromkeys(modules))[1:]
        for stage in [binary, *map(write, changed)]:
            validate(stage)
        check_with_tint(write_wgsl(modules[-1]))
        if changed:
            sanitizer.run(program)


def statuses(test):
    backend = WgslBackend()
    cases = files.read_cases(SUITES["tosa_ops"] / f"{test}.yaml")
    return {Attempt(Judge(case.trial(0)), backend).once().status for case in cases}


def add_without_carry(a, b):
    return pairs.Pair(a.low + b.low, a.high + b.high)


@pytest.mark.parametrize(
    ("test", "table", "op", "fault"),
    [
        ("mul_shift", wide.RULES, "OpIAdd", add_without_carry),
        ("logical_right_shift_16", narrow.OPERAND_EXTENSIONS, "OpShiftRightLogical", "SU"),
        ("mul_shift", extended.RULES, "OpSMulExtended", extended.multiply_unsigned),
    ],
    ids=list(PASSES),
)
def test_the_suite_catches_a_broken_pass(test, table, op, fault, monkeypatch, tmp_path):
    assert statuses(test) == {"pass"}
    monkeypatch.setitem(table, op, fault)
    # The cache knows a pass by its source, which this fault leaves as it is.
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path))
    assert "mismatch" in statuses(test)


def test_a_product_of_sign_extended_words_is_one_multiplication():
    collector = Collector()
    for case in files.read_cases(SUITES["tosa_ops"] / "mul_shift.yaml"):
        trial = case.trial(0)
        KernelBackend(collector).code(trial.graph, trial.inputs)
    texts = [stages(binary, PASSES) for binary in collector.programs]
    wide_products = [text for text in texts if "MulExtended" in text[WIDE]]
    assert wide_products
    for text in wide_products:
        assert text[NARROW].count("MulExtended") == text[NARROW].count("OpSMulExtended") == 1
        assert "MulExtended" not in text[EXTENDED]
