"""What docs/reference/suite.md promises of the suite of rewrites."""

from functools import cache

from tests.graphs import legal
from tosa_harness.cases import files
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.levels import within_level_8k

SUITE = files.builtin_suites()["tosa_rewrites"]


@cache
def cases_of(manifest):
    return files.read_cases(SUITE / f"{manifest}.yaml")


def test_the_largest_graphs_keep_to_level_8k():
    cases = [*cases_of("limits"), *cases_of("graph_shapes")]
    assert [case.name for case in cases if not within_level_8k(case.outline())] == []


def test_every_operator_that_has_many_readers_is_in_a_pair():
    def ops(cases):
        return {op for case in cases for op in case.outline().ops}

    read = [case for case in cases_of("graph_shapes") if case.name.startswith("many_readers")]
    assert len(ops(read)) > 60
    assert ops(read) <= ops(cases_of("pairs"))


def test_a_legal_error_breaks_no_later_require():
    name = "feeds[first=sin,second=binary,between=float]"
    [case] = [one for one in cases_of("pairs") if one.name == name]
    judge = Judge(case.trial(0))
    assert "pow" in judge.graph.ops
    for backend in (legal.NoisyUp(), legal.NoisyDown()):
        assert Attempt(judge, backend).once().status == "pass"
