"""`tosa-harness coverage`: show op by type mode by backend, from results."""

import argparse

from tosa_harness.commands import result_source
from tosa_harness.report.coverage import coverage

declare = result_source.declare


def main(arguments: argparse.Namespace) -> int:
    print(coverage(result_source.results(arguments)))
    return 0
