"""The first half of a run: from a `Selection` to a `Plan` that says what is to run where.

Planning reads the tests, checks that the targets' lists still fit their suites, marks the cases
that those lists exclude, and keeps one shard. It starts no backend, so once a plan exists the
command is known to be valid. `execution.py` is the second half.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tosa_harness.case import Case
from tosa_harness.cases.model_file import check_expected_are_held
from tosa_harness.engine.catalog import Catalog, Pair
from tosa_harness.engine.process import count_cores
from tosa_harness.engine.selection import Selection
from tosa_harness.engine.settings import RunOptions, Settings, Setup
from tosa_harness.engine.shard_groups import ShardGroup, group_of_shard, runs_elsewhere
from tosa_harness.engine.shards import Member, divide
from tosa_harness.targets.build import DEFAULT_BACKENDS, Target
from tosa_harness.targets.lists import (
    Excluded,
    check_lists_fit_suite,
    why_excluded,
)

_MOST_DEFAULT_WORKERS = 8
_CASES_WORTH_A_WORKER = 16
_DEFAULT_OPTIONS = RunOptions()


@dataclass(frozen=True, eq=False)
class PlannedCase:
    """One case on one target, which will have exactly one result."""

    case: Case
    target: Target
    excluded: Excluded | None = None
    depends_on_device: bool = False
    """Whether the case may yet be excluded, by an entry that names a device."""
    applies_xfails: bool = False
    """Whether the target's `xfail` list is applied to the result."""


@dataclass(frozen=True)
class Plan:
    """The cases of one shard of a run, with all that is needed to execute them."""

    selection: Selection
    settings: Settings
    workers: int
    """The number of worker processes, or 0 to run backends in the calling process."""
    cases: Sequence[PlannedCase] = ()
    total: int = 0
    """How many results the shard should have. A test that cannot be read counts as one, which
    leaves the results short, so that `report` notices."""
    digest: str = ""
    """In a sharded run, identifies the cases of all the shards."""
    filled_shards: int = 0
    """In a sharded run, how many shards have cases."""
    shard_group: str = ""
    """If the shards form groups, names this one's, and identifies the cases that it divided."""
    whole_suites: frozenset[str] = field(default_factory=frozenset)
    """The targets for which every case of their suites was selected."""
    run_in_other_shards: frozenset[str] = field(default_factory=frozenset)
    """The targets that have a case to run in some other shard."""

    def only(self, cases: Iterable[PlannedCase]) -> "Plan":
        """Return a plan for some cases, whose results still describe the run as a whole."""
        return replace(self, cases=tuple(cases))


def plan(selection: Selection, options: RunOptions = _DEFAULT_OPTIONS) -> Plan:
    """Plan a run. Raise `BadInput` for a faulty argument, test or list."""
    catalog = Catalog(selection)
    tests = catalog.find_tests(selection.paths)
    group = group_of_shard(catalog, tests)
    return plan_pairs(catalog, catalog.pairs(group.tests if group else tests), options, group)


def plan_pairs(
    catalog: Catalog, pairs: Sequence[Pair], options: RunOptions, group: ShardGroup | None
) -> Plan:
    """Plan a run of pairs that the caller took from the catalog, and may have filtered or sorted.

    That is how pytest gets its say, through `--last-failed` or a `conftest.py`. With a `group`,
    the pairs are from its tests alone.
    """
    selection = catalog.selection
    setups = setups_of(catalog, options)
    for target in catalog.targets:
        setups[target.name] = replace(setups[target.name], suites=target.suites)
    _check_lists(catalog, group)
    if selection.expected and not catalog.unreadable:
        check_expected_are_held([case for case, _ in pairs], selection.expected)
    cases = [_planned(case, target, selection.run_excluded) for case, target in pairs]
    whole = Plan(
        selection,
        Settings(setups, options),
        workers=0,
        cases=tuple(cases),
        whole_suites=_whole_suites(catalog, pairs, group.other_tests if group else ()),
    )
    shard = _shard_of(whole, catalog, group) if selection.shard.out_of > 1 else whole
    worth_starting = 1 + len({id(one.case) for one in shard.cases}) // _CASES_WORTH_A_WORKER
    workers = count_workers(catalog, options, worth_starting)
    return replace(
        shard,
        settings=replace(shard.settings, driver_cores=_driver_cores(setups.values(), workers)),
        workers=workers,
        total=len(shard.cases) + len(catalog.unreadable),
    )


def _shard_of(whole: Plan, catalog: Catalog, group: ShardGroup | None) -> Plan:
    """Keep the selected shard's part of the cases, and note how the other shards stand to it."""
    shard = whole.selection.shard
    sharing = group.shards if group else range(1, shard.out_of + 1)
    members = [Member(one.case, one.target.name, one.excluded is not None) for one in whole.cases]
    numbers, digest = divide(members, len(sharing))
    own, running_elsewhere = [], set()
    for one, number in zip(whole.cases, numbers, strict=True):
        if sharing[number - 1] == shard.number:
            own.append(one)
        elif not one.excluded:
            running_elsewhere.add(one.target.name)
    if group:
        running_elsewhere |= {t.name for t in catalog.targets if runs_elsewhere(catalog, group, t)}
    return replace(
        whole.only(own),
        digest=group.digest if group else digest,
        filled_shards=shard.out_of if group else max(numbers, default=0),
        shard_group=f"{sharing[0]}-{sharing[-1]}:{digest}" if group else "",
        run_in_other_shards=frozenset(running_elsewhere),
    )


def empty_plan(catalog: Catalog, options: RunOptions) -> Plan:
    """Return a plan with targets and no cases, for a caller that makes cases of its own.

    Such cases belong to no suite, so the targets' `tolerate` entries apply to any case.
    """
    settings = Settings(setups_of(catalog, options), options)
    return Plan(catalog.selection, settings, count_workers(catalog, options))


def setups_of(catalog: Catalog, options: RunOptions = _DEFAULT_OPTIONS) -> dict[str, Setup]:
    """Describe each selected target for the process that will run it."""
    return {
        target.name: replace(
            Setup.of(target, catalog.selection.backend_options, options),
            seed=catalog.seed_of(target),
            is_only_target=list(catalog.build.targets) == [target.name],
        )
        for target in catalog.targets
    }


def _planned(case: Case, target: Target, run_excluded: bool) -> PlannedCase:
    needs_device = False

    def unknown_device() -> str:
        nonlocal needs_device
        needs_device = True
        return ""

    excluded = why_excluded(case, target, unknown_device, run_excluded)
    applies_xfails = bool(target.spec.xfail) and target.has_in_suite(case.path)
    return PlannedCase(case, target, excluded, needs_device and not excluded, applies_xfails)


def _check_lists(catalog: Catalog, group: ShardGroup | None) -> None:
    """Refuse the lists of a target if they miss a test of its suites, or have a stale entry."""
    if catalog.unreadable:  # an entry about a faulty test would look stale
        return
    already_read = set(catalog.fully_read)
    for target in catalog.targets:
        if not catalog.selection.paths or any(map(target.has_in_suite, catalog.visited)):
            is_shared_out = group is not None and all(
                path in group.tests or path in group.other_tests for path in target.tests()
            )
            check_lists_fit_suite(target, catalog.cases_in, already_read, is_shared_out)


def _whole_suites(
    catalog: Catalog, pairs: Sequence[Pair], of_other_groups: Collection[Path]
) -> frozenset[str]:
    """Name the targets for which the pairs, and other groups, hold every case of their suites."""
    selected = Counter(target.name for case, target in pairs if target.has_in_suite(case.path))

    def is_whole(target: Target) -> bool:
        tests = [path for path in target.tests() if path not in of_other_groups]
        is_named = selected[target.name] or len(tests) < len(target.tests())
        return (
            bool(is_named or not catalog.selection.paths)
            and all(path in catalog.fully_read for path in tests)
            and selected[target.name] == sum(len(catalog.fully_read[path]) for path in tests)
        )

    return frozenset(target.name for target in catalog.targets if is_whole(target))


def _driver_cores(setups: Iterable[Setup], workers: int) -> int | None:
    """Divide the cores among the workers' drivers, if the run has only the shipped kernels.

    Any other kernel may have a race between workgroups, which a driver with one thread would hide.
    """
    are_shipped = all(one.backend in DEFAULT_BACKENDS and not one.options for one in setups)
    return max(count_cores() // workers, 1) if are_shipped and workers > 1 else None


def count_workers(catalog: Catalog, options: RunOptions, most: int = _MOST_DEFAULT_WORKERS) -> int:
    """Take `--jobs`, else the targets' lowest `jobs`, else a worker for each core up to `most`."""
    if options.jobs is not None:
        return options.jobs
    stated = (target.spec.jobs for target in catalog.targets if target.spec.jobs is not None)
    return min(stated, default=min(count_cores(), _MOST_DEFAULT_WORKERS, most))
