"""`tosa-harness conformance`: how far each target meets the profiles and extensions it claims.

The results come from files or from a run of the command's own, and `report/conformance.py` works
the statement out. The exit code is 1 unless every claim is met.
"""

import argparse
from pathlib import Path

from tosa_harness import options
from tosa_harness.case import BadInput
from tosa_harness.cases import arm_suite
from tosa_harness.commands import result_source
from tosa_harness.engine.catalog import Catalog
from tosa_harness.report import markdown, outputs
from tosa_harness.report.conformance import as_text, statements_of
from tosa_harness.report.html import write_report
from tosa_harness.tosa.versions import DEFAULT_VERSION

_LAYOUTS = {"text": as_text, "markdown": markdown.conformance}


def declare(parser: argparse.ArgumentParser) -> None:
    result_source.declare(parser)
    add = parser.add_argument
    add("--format", choices=_LAYOUTS, default="text", help="how to print the statement")
    add("--summary", type=Path, metavar="FILE", help="write the statement as Markdown")
    add("--report", type=Path, metavar="FILE", help="write the HTML report, with the statement")
    text = "also run Arm's official suite, made once by the extra [arm]: 7 minutes and 1.8 GB"
    add("--arm-suite", action="store_true", help=text)
    text = "also run about 2,300 small tests from Arm's generator"
    add("--arm-sample", type=options.at_least(0), metavar="SEED", help=text)


def main(arguments: argparse.Namespace) -> int:
    outputs.check_outputs(
        (arguments.summary, outputs.SUMMARY), (arguments.report, outputs.HTML_REPORT)
    )
    if arguments.arm_suite or arguments.arm_sample is not None:
        arguments.paths = _with_tests_of_arm(arguments)
    gaps: list[str] = []
    keeps_detail = bool(arguments.report)
    found = result_source.results(arguments, note_gap=gaps.append, keeps_detail=keeps_detail)
    results = result_source.with_claims(found, arguments)
    statements = statements_of(results, gaps, arguments.tosa_spec)
    if arguments.summary:
        outputs.write_output(arguments.summary, markdown.conformance(statements))
    if arguments.report:
        write_report(results, arguments.report, gaps, shows_conformance=True)
    print(_LAYOUTS[arguments.format](statements), end="")
    return int(not all(statement.is_met for statement in statements))


def _with_tests_of_arm(arguments: argparse.Namespace) -> list[str]:
    """Return the tests to run: the selected ones, and Arm's, which are made if need be."""
    if any(map(result_source.is_results, arguments.paths)):
        raise BadInput("Arm's tests are for a run, and result files were given: choose one")
    own = arguments.paths or map(str, Catalog(options.selection_of(arguments)).suites)
    folders = [arm_suite.official_suite()] if arguments.arm_suite else []
    if arguments.arm_sample is not None:
        folders.append(
            arm_suite.sample(arguments.arm_sample, arguments.tosa_spec or DEFAULT_VERSION)
        )
    return [*own, *map(str, folders)]
