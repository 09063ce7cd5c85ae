"""`tosa-harness coverage`: show op by type mode by backend, from results."""

import argparse

from tosa_harness.commands import evidence
from tosa_harness.report.coverage import coverage

declare = evidence.declare


def main(arguments: argparse.Namespace) -> int:
    print(coverage(evidence.results(arguments)))
    return 0
