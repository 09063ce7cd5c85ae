"""The shipped suite catches each planted fault."""

from collections import defaultdict
from itertools import islice

import pytest

from tests.suite_power.faults import FAULTS, Faulty
from tosa_backends.reference import ReferenceBackend
from tosa_harness.cases import files
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge


@pytest.fixture(scope="module")
def cases_by_op():
    found = defaultdict(list)
    for path in files.tests_in(files.builtin_suites()["tosa_ops"]):
        for case in files.read_cases(path):
            for op in () if case.invalid else case.outline().ops:
                found[op].append(case)
    return found


def cases_that_reach(name, cases_by_op):
    fault = FAULTS[name]
    for case in cases_by_op[fault.ops[0]]:
        if fault.fires_in(case.outline()):
            yield case


def attempt(case, fault=None):
    return Attempt(Judge(case.trial(0)), Faulty(fault) if fault else ReferenceBackend()).once()


@pytest.mark.parametrize("name", FAULTS)
def test_the_fault_is_caught(name, cases_by_op):
    for case in cases_that_reach(name, cases_by_op):
        outcome = attempt(case, name)
        if outcome.status != "pass":
            assert outcome.status == "mismatch", outcome.message
            assert attempt(case).status == "pass"
            return
    pytest.fail("no case catches it")


@pytest.mark.parametrize("name", FAULTS)
def test_with_no_fault_the_cases_pass(name, cases_by_op):
    cases = islice(cases_that_reach(name, cases_by_op), 3)
    assert {attempt(case).status for case in cases} == {"pass"}
