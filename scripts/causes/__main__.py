"""The command line of the measurement. It prints each miss and then the figures.

It exits with 1 unless every fault is caught, nine in ten give one or two causes both alone and in
groups, and no two faults in one operator share a cause. Whether `why` names a fault takes a reader:
`why.txt` has a sentence for each fault, numbered in a shuffled order, and `key.txt` the answers.
"""

import argparse
import random
import sys
from collections.abc import Sequence
from pathlib import Path

from scripts.causes import scoring
from scripts.causes.running import Failure, run_targets
from scripts.causes.scoring import ByFault
from tests.causes.faults import FAULTS

_GROUP_SIZE = 10
_GOAL = 0.9
"""The share of the faults that should give one or two causes."""


def _shuffled(names: Sequence[str], purpose: str) -> list[str]:
    """Return the names in an order that is the same in every run, and differs by `purpose`."""
    return random.Random(purpose).sample(sorted(names), len(names))


def _describe(name: str, failures: Sequence[Failure]) -> str:
    """Return a fault's description, and under it each cause with its count, sentence and a case."""
    lines = [f"{name}: {FAULTS[name].description}"]
    for cause, count in scoring.causes_of(failures).most_common():
        same = [failure for failure in failures if failure.cause == cause]
        lines += [f"  {count:4} {cause or '(no cause)'}: {scoring.usual_why(same)}"]
        lines += [f"       {same[0].status} in {same[0].case}"]
    return "\n".join(lines)


def _write_files(folder: Path, alone: ByFault) -> None:
    """Write the sentences and the key for a reader, and the causes of every fault."""
    numbered = list(enumerate(_shuffled(list(alone), "reader"), start=1))
    files = {
        "why.txt": [f"{number}. {scoring.usual_why(alone[name])}" for number, name in numbered],
        "key.txt": [f"{number}. {FAULTS[name].description}" for number, name in numbered],
        "causes.txt": [_describe(name, failures) for name, failures in alone.items()],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for file, lines in files.items():
        (folder / file).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _report(alone: ByFault, in_groups: ByFault, without_overlaps: ByFault) -> bool:
    """Print the misses and the figures. Return whether the goals are met."""
    for heading, by_fault in (("alone", alone), ("in groups", in_groups)):
        for name, failures in by_fault.items():
            if not scoring.has_few_causes(failures):
                print(f"Miss {heading}: {_describe(name, failures)}\n")
    shared = scoring.shared_causes(alone)
    for (first, second), causes in shared.items():
        print(f"Shared by {first} and {second}: {', '.join(causes)}\n")

    def few(by_fault: ByFault) -> int:
        return sum(map(scoring.has_few_causes, by_fault.values()))

    total, caught = len(alone), sum(map(bool, alone.values()))
    visible = sum(map(bool, without_overlaps.values()))
    print(f"Caught: {caught} of {total} faults, by {sum(map(len, alone.values()))} failures")
    print(f"One or two causes, alone: {few(alone)} of {total}")
    print(f"One or two causes, in groups: {few(in_groups)} of {total}")
    print(f"  without the cases that two faults fail: {few(without_overlaps)} of {visible}")
    print(f"Pairs of faults in one op that share a cause: {len(shared)}")
    return caught == total and min(few(alone), few(in_groups)) >= _GOAL * total and not shared


def main() -> bool:
    parser = argparse.ArgumentParser("python -m scripts.causes", description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write why.txt, key.txt and causes.txt")
    parser.add_argument(
        "--fault", action="append", choices=FAULTS, metavar="NAME", help="by default, all"
    )
    parser.add_argument("--seed", type=int, default=0, help="the seed of generated data")
    parser.add_argument("--jobs", type=int, default=1, help="worker processes; by default, 1")
    given = parser.parse_args()

    names = list(dict.fromkeys(given.fault or FAULTS))
    order = _shuffled(names, "groups")
    groups = {
        f"group{start // _GROUP_SIZE}": order[start : start + _GROUP_SIZE]
        for start in range(0, len(order), _GROUP_SIZE)
    }
    targets = {name: [name] for name in names} | groups
    failures = run_targets(
        {target: [FAULTS[name] for name in members] for target, members in targets.items()},
        [f"--seed={given.seed}", f"--jobs={given.jobs}"],
    )
    alone = {name: failures[name] for name in names}

    def in_groups(count_overlaps: bool) -> ByFault:
        blamed: dict[str, Sequence[Failure]] = {}
        for target, members in groups.items():
            blamed.update(scoring.attribute(members, failures[target], alone, count_overlaps))
        return blamed

    _write_files(given.folder, alone)
    return _report(alone, in_groups(count_overlaps=True), in_groups(count_overlaps=False))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
