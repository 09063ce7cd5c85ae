"""Dividing a run into shards of about equal cost, in the same way on every machine.

Each shard's process works the whole division out for itself, so nothing here may depend on a
device, on where the files lie, or on the order in which targets were named. A target is one
backend with its suites and lists, and a case is one graph with its data.
"""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tosa_harness.case import Case
from tosa_harness.targets.selectors import outline_of
from tosa_harness.tosa.lookup import cost_of

_OVERHEAD_OF_A_NODE = 4000
"""The fixed cost of running any op, in operations on elements."""
_COST_OF_EXCLUDED = 0.01
"""A case that its target's lists exclude does not run, and only has its result written. With a
cost of zero, all such cases would go to the one shard that is lightest at the end."""


class Member(NamedTuple):
    """A case on one target, as sharding sees it."""

    case: Case
    target: str
    is_excluded: bool


class Division(NamedTuple):
    numbers: list[int]
    """The shard of each member, counted from 1. Only the last shards can be empty."""
    digest: str
    """Identifies what was divided. Shards with different digests do not add up to one run."""


def divide(members: Sequence[Member], shards: int) -> Division:
    """Give each member a shard. All the targets of a case get the same, to share its oracle run."""
    # Files in two folders may have the same name. The whole path would differ between machines, so
    # its last folder tells them apart.
    keys = [(m.case.test, m.case.name, m.case.path.parts[-2:]) for m in members]
    cases = {key: member.case for key, member in zip(keys, members, strict=True)}
    cost_per_target = {key: _estimate(case) for key, case in cases.items()}
    costs: dict[tuple[str, str, tuple[str, ...]], float] = defaultdict(float)
    for key, member in zip(keys, members, strict=True):
        costs[key] += _COST_OF_EXCLUDED if member.is_excluded else cost_per_target[key]
    loads = [(0.0, number) for number in range(1, min(shards, len(costs)) + 1)]
    numbers = {}
    # The largest first, each to the lightest shard. Rounding hides the order of the additions.
    for key in sorted(costs, key=lambda key: (-round(costs[key], 6), key)):
        load, numbers[key] = loads[0]
        heapq.heapreplace(loads, (load + round(costs[key], 6), numbers[key]))
    division = [numbers[key] for key in keys]
    contents = sorted(
        (member.target, member.case.test, member.case.name, member.is_excluded, number)
        for member, number in zip(members, division, strict=True)
    )
    return Division(division, hashlib.sha256(ascii(contents).encode()).hexdigest()[:16])


def _estimate(case: Case) -> float:
    """Estimate a case's time, in units of the smallest case's."""
    graph = outline_of(case)  # the graph's ops and shapes, without making its data
    if graph is None:  # it cannot be read, so the case will fail at once
        return 1
    work = sum(_OVERHEAD_OF_A_NODE + cost_of(region, node) for region, node in graph.walk())
    return work / _OVERHEAD_OF_A_NODE
