"""`tosa-harness report`: merge result files into a summary and an HTML report.

This is the last job of a sharded CI run, and its exit code is the verdict on the run as a whole:
1 if a result fails, the run is incomplete, or a case has regressed since the baseline. `cli.py`
calls `declare` to add the arguments, and then `main` with their values.
"""

import argparse
import os
from pathlib import Path

from tosa_harness.case import BadInput
from tosa_harness.report import outputs
from tosa_harness.report.compare import compare
from tosa_harness.report.html import write_report
from tosa_harness.report.markdown import summary
from tosa_harness.report.merge import Merged, merge
from tosa_harness.report.overview import FAILS, verdict_of
from tosa_harness.report.reading import read_results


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
    outputs.check_outputs(
        (arguments.results, outputs.RESULTS),
        (arguments.report, outputs.HTML_REPORT),
        (arguments.summary, outputs.SUMMARY),
    )
    keeps_detail = bool(arguments.results or arguments.report)
    merged = merge(arguments.paths, arguments.target, keeps_detail)
    if arguments.results:
        _refuse_to_replace_a_part(arguments, merged)
    results, comparison = merged.results, None
    if arguments.baseline:
        comparison = compare(
            results, merge(arguments.baseline, keeps_detail=bool(arguments.report)).results
        )
    text = summary(merged, comparison)
    complaints = [*merged.gaps, *merged.idle_complaints]
    if arguments.results:
        outputs.write_output(arguments.results, "".join(f"{r.to_json()}\n" for r in results))
    if arguments.report:
        write_report(results, arguments.report, complaints, comparison)
    if summary_path := arguments.summary or os.environ.get("GITHUB_STEP_SUMMARY"):
        outputs.write_output(Path(summary_path), text)
    print(text, end="")
    return int(verdict_of(results, complaints, comparison).mark == FAILS)


def _refuse_to_replace_a_part(arguments: argparse.Namespace, merged: Merged) -> None:
    """Catch `report --results results/*.jsonl`, where the first file becomes the output.

    The output is taken to be one CI job's part of the run if it holds a single shard that would
    close a gap, or if it lies beside the files that are read and has none of their targets.
    """
    path = arguments.results
    is_beside = any(one.is_file() and one.parent == path.parent for one in arguments.paths)
    if not (merged.gaps or is_beside) or not path.is_file() or outputs.is_stream(path):
        return
    held = {(result.target, result.shard) for result in read_results(path)}
    targets = {result.target for result in merged.results}
    if is_beside and held and not any(target in targets for target, _ in held):
        cause = "it holds the results of other targets, so it is not replaced; is a name missing?"
        raise BadInput.at(path, None, cause)
    is_one_shard = len({shard for _, shard in held}) == 1
    if merged.gaps and is_one_shard:
        gaps_with_it = merge([*arguments.paths, path], arguments.target).gaps
        if set(gaps_with_it) < set(merged.gaps):
            cause = "it holds a part of this very run, so it is not replaced; is a name missing?"
            raise BadInput.at(path, None, cause)
