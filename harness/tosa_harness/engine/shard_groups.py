"""Sharing out a large run's tests before any is read, so that a shard expands only some of them.

To divide cases by their cost, `shards.py` must expand every test, and in a large suite that takes
longer than running one shard of it. So the shards form *groups*. Each test goes to one group by
its name, and only that group's shards expand it and divide its cases among themselves.

A test's cost is unknown until it is expanded. Groups come out about even only because each has many
tests, so a small suite is not shared out, and nor is one of which only some cases are selected.
"""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tosa_harness.cases.files import MANIFESTS, test_name
from tosa_harness.engine.catalog import Catalog, Tests
from tosa_harness.targets.build import Target
from tosa_harness.targets.lists import may_run_test

_LEAST_TESTS = 80
"""In a group. Among fewer, one large manifest would make its group much slower than the others."""
_LEAST_SHARDS = 3
"""In a group. So few spend less time on expanding its tests than on running their share of them."""
_KEYS_OF_THE_MACHINE = {"suite", "lists", "options", "jobs", "timeout"}
"""The keys of a target that may differ between machines, and select no case of a given test."""


@dataclass(frozen=True)
class ShardGroup:
    """The shards that divide some of a run's tests among themselves."""

    shards: range
    """Their numbers, counted from 1."""
    tests: Tests
    other_tests: frozenset[Path]
    """The tests that other groups have."""
    digest: str
    """Identifies the tests of all the groups, and what is selected of them."""


def group_of_shard(catalog: Catalog, tests: Tests) -> ShardGroup | None:
    """Return the group of the selected shard, or None if every shard is to expand every test."""
    selection, shards = catalog.selection, catalog.selection.shard.out_of
    selects_cases = selection.keywords or selection.markers or any(tests.values())
    if shards < 2 * _LEAST_SHARDS or selects_cases or selection.expected:
        return None
    # Tests that the lists exclude by name cost little. They come last, and so are spread evenly.
    is_idle = {path: not _is_run(catalog, path) for path in tests}
    running = len(tests) - sum(is_idle.values())
    groups = min(shards // _LEAST_SHARDS, running // _LEAST_TESTS)
    if groups < 2 or running < shards:
        return None
    # The whole path would differ between machines, so its last folder tells namesakes apart.
    ordered = sorted(tests, key=lambda path: (is_idle[path], path.name, path.parts[-2:]))
    bounds = [1 + shards * index // groups for index in range(groups + 1)]
    [own] = [one for one in map(range, bounds, bounds[1:]) if selection.shard.number in one]
    # Tests are dealt to the shards in turn, so a group's share follows its size. The turns
    # alternate between the groups, as neighbours by name tend to cost alike.
    turns = sorted(range(1, shards + 1), key=lambda n: n - max(b for b in bounds if b <= n))
    dealt = {path for index, path in enumerate(ordered) if turns[index % shards] in own}
    return ShardGroup(
        own,
        {path: names for path, names in tests.items() if path in dealt},
        frozenset(tests.keys() - dealt),
        _digest(catalog, ordered),
    )


def runs_elsewhere(catalog: Catalog, group: ShardGroup, target: Target) -> bool:
    """Say whether another group has a test that the target does not exclude by its name."""
    return any(
        target in catalog.targets_for(path) and _is_run_on(catalog, path, target)
        for path in group.other_tests
    )


def _is_run(catalog: Catalog, path: Path) -> bool:
    return any(_is_run_on(catalog, path, target) for target in catalog.targets_for(path))


def _is_run_on(catalog: Catalog, path: Path, target: Target) -> bool:
    lists_apply = target.has_in_suite(path) and not catalog.selection.run_excluded
    return not lists_apply or may_run_test(target.spec, test_name(path))


def _digest(catalog: Catalog, tests: Sequence[Path]) -> str:
    keys = sorted(
        (target.name, target.spec.model_dump_json(exclude=_KEYS_OF_THE_MACHINE))
        for target in catalog.targets
    )
    digest = hashlib.sha256(ascii((keys, catalog.selection.run_excluded)).encode())
    for path in tests:
        targets = sorted(target.name for target in catalog.targets_for(path))
        digest.update(ascii((path.name, targets)).encode())
        if path.suffix.lower() in MANIFESTS:
            with suppress(OSError):  # the group that has the test reports it
                digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
