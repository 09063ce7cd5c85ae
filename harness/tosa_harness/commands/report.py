"""`tosa-harness report`: merge result files into a summary and an HTML report."""

import argparse
import os
from pathlib import Path

from tosa_harness.report.compare import compare
from tosa_harness.report.html import write_report
from tosa_harness.report.markdown import summary
from tosa_harness.report.merge import merge
from tosa_harness.saving import append, save


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="FILE", help="result files, or folders of them")
    for flag, kind, metavar, text in [
        ("--target", str, "T", "a target that must have results; repeatable"),
        ("--baseline", Path, "FILE", "an earlier run's results, to compare with; repeatable"),
    ]:
        add(flag, action="append", default=[], type=kind, metavar=metavar, help=text)
    for flag, text in [
        ("--results", "write the merged results"),
        ("--report", "write the HTML report"),
        ("--summary", "write the Markdown summary; by default it is added to $GITHUB_STEP_SUMMARY"),
    ]:
        add(flag, type=Path, metavar="FILE", help=text)


def main(arguments: argparse.Namespace) -> int:
    merged = merge(arguments.paths, arguments.target)
    results, changes = merged.results, None
    if arguments.baseline:
        changes = compare(results, merge(arguments.baseline).results)
    text = summary(results, merged.gaps, changes)
    if arguments.results:
        save(arguments.results, "".join(f"{result.to_json()}\n" for result in results).encode())
    if arguments.report:
        write_report(results, arguments.report, merged.gaps)
    if arguments.summary:
        save(arguments.summary, text.encode(errors="replace"))
    elif step := os.environ.get("GITHUB_STEP_SUMMARY"):
        append(Path(step), text.encode(errors="replace"))
    print(text, end="")
    return int(bool(merged.gaps) or not all(result.is_green for result in results))
