"""`tosa-harness triage`: say what can be enabled, and propose entries for new failures.

An entry is one item of a target's `exclude` or `xfail` list, and a target is one backend with its
suites. The work is done in the package `triage`. This module gets the results, and prints or
applies the changes that they call for. `cli.py` calls `declare` and `main`.
"""

import argparse
from functools import cache
from pathlib import Path

from tosa_harness.case import place
from tosa_harness.cases.files import read_cases
from tosa_harness.commands import result_source
from tosa_harness.engine.text import printable
from tosa_harness.report.merge import merge
from tosa_harness.report.words import counted
from tosa_harness.targets.build import find_build
from tosa_harness.targets.edit import apply, editable
from tosa_harness.triage.advice import advice
from tosa_harness.triage.findings import changes_for
from tosa_harness.triage.review import review


def declare(parser: argparse.ArgumentParser) -> None:
    result_source.declare(parser)
    parser.add_argument(
        "--write",
        action="store_true",
        help="make the changes, in BUILD.yaml or in a target's last list file",
    )
    parser.add_argument(
        "--baseline",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="earlier results: what passed there, or had another cause, is never listed",
    )


def main(arguments: argparse.Namespace) -> int:
    # Refuse a faulty command before a run that may take hours.
    build = find_build(arguments.tosa_build)
    if arguments.write:
        editable(build)
    for name in result_source.named_targets(arguments):
        build.target(name)
    baseline = merge(arguments.baseline).results

    results = result_source.results(arguments, run_excluded=True)
    cases_of, reviews = cache(read_cases), []
    for name in dict.fromkeys(result.target for result in results):
        target = build.target(name)
        cases = [case for test in target.tests() for case in cases_of(test)]
        now, before = ([r for r in some if r.target == name] for some in (results, baseline))
        reviews.append(review(build, target, cases, now, before))
    changes = changes_for(build, reviews)
    try:  # write first: printing ends the command if a reader such as `head` has gone
        is_to_write = changes and arguments.write
        written = apply(build, changes, drops_bare_keys=True) if is_to_write else []
    finally:
        for one in reviews:
            print(printable("\n".join(advice(one))), end="\n\n")
    if written:
        files = " and ".join(map(place, written))
        print(f"wrote {files}")
        if (count := sum(one.new_failures for one in reviews)) and not arguments.baseline:
            print(
                f"The lists now excuse {counted(count, 'new failure')}. To keep regressions off "
                "them, give --baseline=FILE, with the results of an earlier run."
            )
    elif changes:
        print("--write makes these changes")
    return int(any(one.needs_a_person for one in reviews))
