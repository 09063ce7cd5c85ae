"""`tosa-harness coverage`: count the passing cases of each operator's type modes on each target.

A type mode is one of the combinations of element types that the specification lists for an
operator, and a target is a backend with its suites. The results come from files or from a run of
the command's own, and `report/coverage.py` makes the table. `cli.py` calls `declare` and `main`.
"""

import argparse

from tosa_harness.commands import result_source
from tosa_harness.report.coverage import coverage

declare = result_source.declare


def main(arguments: argparse.Namespace) -> int:
    results = result_source.with_claims(result_source.results(arguments), arguments)
    print(coverage(results, arguments.tosa_spec))
    return 0
