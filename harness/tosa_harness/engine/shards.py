"""Dealing cases to shards of about equal cost, the same way on every machine."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence

from tosa_harness.case import Case
from tosa_harness.targets.selectors import outline_of


def deal(cases: Sequence[Case], runs: Iterable[bool], shards: int) -> list[int]:
    """Give each its shard, counted from 0. A case stands once for each target, and stays whole."""
    keys = [(case.test, case.name, case.path.parts[-2:]) for case in cases]
    each = {key: _cost(case) for key, case in dict(zip(keys, cases, strict=True)).items()}
    costs: dict[tuple[str, str, tuple[str, ...]], float] = defaultdict(float)
    for key, running in zip(keys, runs, strict=True):
        costs[key] += each[key] if running else 0.01
    loads = [(0.0, shard) for shard in range(min(shards, len(costs)))]
    dealt = {}
    # The largest first, each to the lightest shard. Rounding hides the order of the targets.
    for key in sorted(costs, key=lambda key: (-round(costs[key], 6), key)):
        load, dealt[key] = loads[0]
        heapq.heapreplace(loads, (load + round(costs[key], 6), dealt[key]))
    return [dealt[key] for key in keys]


def _cost(case: Case) -> float:
    """Estimate a case's time, in units of the smallest case's."""
    graph = outline_of(case)
    if graph is None:
        return 1
    work = 0
    for region, node in graph.walk():
        sizes = [region.types[n].size for n in (*node.inputs, *node.outputs) if n in region.types]
        terms = max(sizes[1:2], default=1) ** 0.5 if "conv" in node.op or node.op == "matmul" else 1
        work += 4000 + max(sizes, default=0) * int(abs(terms) + 1)
    return work / 4000
