"""Says which faults of `tests/rewrite_faults` the suites catch.

    python -m scripts.rewrite_faults [--round N]... [--seed N]... [PATH ...]

Each fault is planted alone in the reference backend, and judged as any backend is. A case catches
it if the backend gives wrong values or fails to compile, and the clean reference passes that case.
With several seeds, one case must catch it at them all. The cases are those of BUILD.yaml's target
`reference`, or those at the paths. Each runs only with the faults that fire in it and that no
earlier case has caught.
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from tests.rewrite_faults import ROUNDS, faults_of
from tests.suite_power.planting import Fault, FaultyBackend
from tosa_backends.reference import ReferenceBackend
from tosa_harness.case import BadInput, Case
from tosa_harness.engine.attempt import Attempt
from tosa_harness.engine.planning import plan
from tosa_harness.engine.selection import Selection
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.errors import Unsupported

_TARGET = "reference"


@dataclass
class Score:
    """What the cases so far have made of one fault."""

    fault: Fault
    caught_by: str = ""
    """The first case that caught it."""
    fired: int = 0
    """In how many cases it has fired."""
    undecided: list[str] = field(default_factory=list)
    """The cases that neither passed nor caught it, as when a wrong value broke a later REQUIRE."""

    def try_case(self, case: Case, judge: Judge, further_seeds: Sequence[int]) -> None:
        if not self.fault.fires_in(judge.graph):
            return
        self.fired += 1
        label = f"{case.test}::{case.name}"
        judges = chain([judge], (Judge(case.trial(seed)) for seed in further_seeds))
        if all(self._is_caught(one, label) for one in judges):
            self.caught_by = label

    def _is_caught(self, judge: Judge, label: str) -> bool:
        outcome = Attempt(judge, FaultyBackend(self.fault)).once()
        if outcome.status == "pass":
            return False
        does_not_compile = outcome.status == "error" and outcome.stage == "compile"
        if outcome.status != "mismatch" and not does_not_compile:
            self.undecided.append(f"{label}: {outcome.status}: {outcome.message}")
            return False
        if Attempt(judge, ReferenceBackend()).once().status != "pass":
            self.undecided.append(f"{label}: the clean reference fails it too")
            return False
        return True


def score(faults: Sequence[Fault], cases: Iterable[Case], seeds: Sequence[int]) -> list[Score]:
    scores = [Score(one) for one in faults]
    for case in cases:
        if not (uncaught := [one for one in scores if not one.caught_by]):
            break
        try:
            ops = case.outline().ops
            if not (candidates := [one for one in uncaught if one.fault.may_fire(ops)]):
                continue
            trial = case.trial(seeds[0])
        except Unsupported:
            continue
        if not trial.invalid:
            judge = Judge(trial)
            for one in candidates:
                one.try_case(case, judge, seeds[1:])
    return scores


def report(scores: Sequence[Score]) -> str:
    width = max(len(one.fault.name) for one in scores)
    lines = []
    for one in scores:
        if one.caught_by:
            lines.append(f"caught  {one.fault.name:{width}}  {one.caught_by}")
            continue
        lines.append(f"MISSED  {one.fault.name:{width}}  cases in which it fires: {one.fired}")
        lines += [f"    undecided: {' '.join(why.split())}" for why in one.undecided]
    caught = sum(bool(one.caught_by) for one in scores)
    return "\n".join([*lines, f"{caught} of {len(scores)} caught"])


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="*", help="tests to use in place of the target's suites")
    parser.add_argument("--round", type=int, choices=ROUNDS, action="append", help="default: all")
    parser.add_argument("--seed", type=int, action="append", help="default: 0")
    arguments = parser.parse_intermixed_args(argv)
    faults = [one for number in arguments.round or ROUNDS for one in faults_of(number)]
    try:
        planned = plan(Selection(paths=arguments.paths, targets=[_TARGET]))
    except BadInput as error:
        parser.error(str(error))
    cases = (one.case for one in planned.cases if not one.excluded)
    print(report(score(faults, cases, arguments.seed or [0])))


if __name__ == "__main__":
    main()
