"""Turns the failures of the planted faults into the measurement's figures.

`ByFault` maps each fault's name to the failures that are put down to it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from scripts.causes.running import Failure
from tests.causes.faults import FAULTS

ByFault = Mapping[str, Sequence[Failure]]


def causes_of(failures: Iterable[Failure]) -> Counter[str]:
    """Count the failures of each cause. A failure that was given none counts under ''."""
    return Counter(failure.cause for failure in failures)


def has_few_causes(failures: Sequence[Failure]) -> bool:
    """Say whether there are failures, each has a cause, and they have one or two between them."""
    causes = causes_of(failures)
    return len(causes) in (1, 2) and all(causes)


def usual_why(failures: Sequence[Failure]) -> str:
    """Return the most common sentence of the most common cause, or '' if nothing failed."""
    if not failures:
        return ""
    [(cause, _)] = causes_of(failures).most_common(1)
    [(why, _)] = Counter(one.why for one in failures if one.cause == cause).most_common(1)
    return why


def attribute(
    group: Sequence[str], failures: Sequence[Failure], alone: ByFault, count_overlaps: bool
) -> ByFault:
    """Put each failure of a group of faults down to those of them that fail its case alone.

    A case that several fail alone has one cause all the same. It counts for each of them if
    `count_overlaps` is set, and otherwise for none.
    """
    cases = {name: {failure.case for failure in alone[name]} for name in group}
    blamed: dict[str, list[Failure]] = {name: [] for name in group}
    for failure in failures:
        names = [name for name in group if failure.case in cases[name]]
        if count_overlaps or len(names) == 1:
            for name in names:
                blamed[name].append(failure)
    return blamed


def shared_causes(alone: ByFault) -> dict[tuple[str, str], list[str]]:
    """Return each pair of faults in one operator that have causes in common, with those causes."""
    return {
        (first, second): sorted(common)
        for first, second in combinations(alone, 2)
        if FAULTS[first].op == FAULTS[second].op
        and (common := causes_of(alone[first]).keys() & causes_of(alone[second]).keys())
    }
