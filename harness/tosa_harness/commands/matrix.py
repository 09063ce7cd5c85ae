"""`tosa-harness matrix`: print a GitHub Actions matrix of target by shard.

A target is one backend with its suites, as BUILD.yaml names it, and a shard is one part of its
cases. Each pair becomes a CI job. `cli.py` calls `declare` and `main`.
"""

import argparse
import json

from tosa_harness.case import BadInput
from tosa_harness.cases.files import read_cases
from tosa_harness.options import add_targets, at_least
from tosa_harness.targets.build import Target, find_build

MOST_JOBS = 256
"""GitHub's limit for one matrix."""


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_targets(add, "all default ones")
    add("--shards", type=at_least(1), default=1, metavar="N", help="jobs for each target")


def main(arguments: argparse.Namespace) -> int:
    targets = find_build(arguments.tosa_build).chosen(arguments.tosa_targets)
    counts = {target.name: _shards(target, arguments.shards) for target in targets}
    if (total := sum(counts.values())) > MOST_JOBS:
        raise BadInput(f"{total} jobs are over GitHub's limit of {MOST_JOBS}: lower --shards")
    jobs = [
        {"target": name, "shard": f"{index}/{count}"}
        for name, count in counts.items()
        for index in range(1, count + 1)
    ]
    print(json.dumps({"include": jobs}))
    return 0


def _shards(target: Target, wanted: int) -> int:
    """Return the number of shards wanted, or fewer if a job would start only to run no case."""
    cases = 0
    for path in target.tests():
        if (cases := cases + len(read_cases(path))) >= wanted:
            return wanted
    return max(cases, 1)
