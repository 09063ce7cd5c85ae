"""Comparing one target's lists with its results.

A review finds the entries that list cases which no longer fail, and proposes entries for the
failures that are on no list. A failure that passed in the baseline, an earlier run, is a
regression and is never listed. Sets of cases are bit masks here, as `cover.Index` has them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tosa_harness.case import BadInput, Case
from tosa_harness.engine.result import Result
from tosa_harness.targets.build import Build, Target
from tosa_harness.targets.edit import Change, PlainEntry, as_plain_data, why_not_removable
from tosa_harness.targets.lists import exclusion, narrowed_by, not_included
from tosa_harness.targets.selectors import Exclusion, ExpectedFailure, matches_patterns
from tosa_harness.targets.switch import including
from tosa_harness.triage.causes import Cause, cause_of, reason_for
from tosa_harness.triage.cover import Index, Selector, members, union

_STATUSES_TO_EXCLUDE = ("crash", "timeout")
"""These cost a worker or a whole time limit on every run. Other failures go on the xfail list."""
_RARE, _MOST_RARE_CAUSES = 20, 3
"""If more than 3 causes have under 20 cases each, those share their entries."""
_KEPT_KEYS = ("device", "status", "stage", "reason", "issue")
"""The keys of an entry that its narrower replacements inherit."""


@dataclass(frozen=True)
class OutdatedEntry:
    """An entry that lists cases which no longer fail as it says."""

    key: str
    """The list that it is on: `exclude` or `xfail`."""
    index: int
    passing: int
    """How many of its cases pass."""
    replacements: list[PlainEntry]
    """Narrower entries for the cases that must stay listed."""
    obstacle: str
    """Why the entry has to be changed by hand, if it has."""


@dataclass(frozen=True)
class Proposal:
    """New failures with one cause or several rare ones, and entries for the list `key`."""

    key: str
    failures: list[Result]
    entries: list[PlainEntry]


@dataclass
class Review:
    """All that one target's results mean for its lists."""

    target: Target
    outdated: list[OutdatedEntry] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    regressions: list[Result] = field(default_factory=list)
    unlistable: list[Result] = field(default_factory=list)
    """Failures that are no fault of the backend's, or that no entry can tell from a pass."""
    enabled_tests: set[str] = field(default_factory=set)
    """Tests that come off the `exclude` list, and so must be on the `include` list."""
    unknown: int = 0
    """How many results name no case of the target's suites."""

    @property
    def needs_a_person(self) -> bool:
        """Whether something is left to do once `changes` have been made."""
        return bool(self.regressions or self.unlistable or any(e.obstacle for e in self.outdated))

    def changes(self) -> list[Change]:
        changes = {key: Change(self.target.name, key) for key in ("exclude", "xfail")}
        for entry in (entry for entry in self.outdated if not entry.obstacle):
            changes[entry.key].removed.add(entry.index)
            changes[entry.key].added += entry.replacements
        for proposal in self.proposals:
            changes[proposal.key].added += proposal.entries
        found = [change for change in changes.values() if change.added or change.removed]
        return found + including(self.target, sorted(self.enabled_tests))


def _without_xfails(result: Result) -> Result:
    """Undo what the xfail list made of a result. `tolerate` entries are not under review."""
    if result.status in ("xpass", "tolerated"):
        return replace(result, status="pass")
    return replace(result, status=result.observed) if result.status == "xfail" else result


def _by_case(cases: Sequence[Case], results: Iterable[Result]) -> tuple[dict[int, Result], int]:
    """Return one result for the index of each case that ran, and how many fit no case."""
    named = {(case.test, case.name): index for index, case in enumerate(cases)}
    found: dict[int, Result] = {}
    unknown = 0
    for result in (_without_xfails(result) for result in results if result.status != "excluded"):
        if (index := named.get((result.test, result.case))) is None:
            unknown += 1
        elif (first := found.setdefault(index, result)).status != result.status:
            worse = result if first.status == "pass" else first
            is_flaky = {first.status, result.status} <= {"pass", "mismatch", "flaky"}
            found[index] = replace(worse, status="flaky") if is_flaky else worse
    return found, unknown


def review(
    build: Build,
    target: Target,
    cases: Sequence[Case],
    results: Sequence[Result],
    baseline: Iterable[Result],
) -> Review:
    """Review a target's lists, given all the cases of its suites and results for some of them."""
    ran, unknown = _by_case(cases, results)
    if unknown and not ran:
        raise BadInput(f"none of the results for {target.name} is for a case of its suites")
    old_passes, _ = _by_case(cases, (r for r in baseline if _without_xfails(r).status == "pass"))
    device = next((result.device for result in results if result.device), "")
    reviewer = _Reviewer(build, Review(target, unknown=unknown), Index(cases), ran, device)
    reviewer.work(passed_before=union(1 << index for index in old_passes))
    return reviewer.review


@dataclass
class _Reviewer:
    """Fills in a `Review`. The sets of cases that its methods pass around are:

    - `outside`: the cases that the target leaves out anyway, by `include` or by what it claims.
    - `passing`, `failing` and `unrun`: the other cases, by their results.
    - `harmless`: those that will not run, so that a new entry may select them or not.
    """

    build: Build
    review: Review
    index: Index
    ran: Mapping[int, Result]
    device: str

    def work(self, passed_before: int) -> None:
        spec, cases = self.review.target.spec, self.index.cases

        def is_outside(case: Case) -> bool:
            unlisted = not_included(spec, case, lambda: self.device)
            unlisted = unlisted and not exclusion(spec, case, lambda: self.device)
            return unlisted or bool(narrowed_by(spec, case))

        outside = union(1 << i for i, case in enumerate(cases) if is_outside(case))
        passing = self._with(status="pass") & ~outside
        unrun = self.index.all & ~outside & ~self._with()
        failing = self._with() & ~passing & ~outside
        excluded = self._review_exclusions(passing, unrun, failing, passed_before, outside)
        harmless = outside | excluded
        expected = self._review_xfails(passing, unrun, passed_before, harmless)
        new = failing & ~excluded & ~expected
        not_the_backends = new & (self._with(reached=False) | self._with(status="unpredictable"))
        self.review.regressions = self._results(new & passed_before)
        uncovered = self._propose(new & ~passed_before & ~not_the_backends, harmless)
        self.review.unlistable = self._results(uncovered | not_the_backends & ~passed_before)

    def _with(self, **fields: Any) -> int:
        """Return the cases that ran, and whose results have these values. None fits any."""
        return union(
            1 << index
            for index, result in self.ran.items()
            if all(value in (None, getattr(result, name)) for name, value in fields.items())
        )

    def _results(self, cases: int) -> list[Result]:
        return [self.ran[index] for index in members(cases)]

    def _selected(self, entry: Exclusion) -> int:
        if not matches_patterns(self.device, entry.device):
            return 0
        named = union(
            cases for test, cases in self.index.tests.items() if matches_patterns(test, entry.test)
        )
        return union(1 << i for i in members(named) if entry.selects(self.index.cases[i]))

    def _review_exclusions(
        self, passing: int, unrun: int, failing: int, passed_before: int, outside: int
    ) -> int:
        """Narrow or drop the entries that list passes. Return the cases that stay excluded."""
        excluded, refusals = 0, self._with(invalid=True)
        for position, entry in enumerate(self.review.target.spec.exclude):
            selected = self._selected(entry)
            staying = selected & (unrun | failing)
            # That a backend refuses an invalid graph is no sign that it can run the valid ones.
            if selected & passing and (not staying or selected & passing & ~refusals):
                freed, staying = selected & passing, staying & ~(failing & passed_before)
                self._note_outdated("exclude", position, entry, freed, staying, outside)
                self.review.enabled_tests |= {self.index.cases[i].test for i in members(freed)}
                selected = staying
            excluded |= selected
        return excluded

    def _review_xfails(self, passing: int, unrun: int, passed_before: int, harmless: int) -> int:
        """Narrow or drop the entries that no longer hold. Return the failures that stay listed."""
        expected, reached = 0, self._with(reached=True)
        for position, entry in enumerate(self.review.target.spec.xfail):
            selected = self._selected(entry)
            as_expected = selected & reached & self._as_expected(entry)
            freed, unseen = selected & passing & ~harmless, selected & unrun & ~harmless
            is_obsolete = selected & reached & ~harmless and not as_expected | unseen
            if entry.status != "flaky" and (freed or is_obsolete):
                as_expected &= ~passed_before
                self._note_outdated("xfail", position, entry, freed, as_expected | unseen, harmless)
            expected |= as_expected
        return expected

    def _as_expected(self, entry: ExpectedFailure) -> int:
        statuses = (entry.status, "mismatch") if entry.status == "flaky" else (entry.status,)
        return union(self._with(status=status, stage=entry.stage) for status in statuses)

    def _note_outdated(
        self, key: str, position: int, entry: Exclusion, freed: int, staying: int, allowed: int
    ) -> None:
        """Record that an entry must let go of the `freed` cases, and keep the `staying` ones."""
        kept = {name: value for name, value in as_plain_data(entry).items() if name in _KEPT_KEYS}
        replacements = [_entry(one, kept) for one in self.index.cover(staying, allowed)]
        obstacle = why_not_removable(self.build, self.review.target, key, position)
        self.review.outdated.append(
            OutdatedEntry(key, position, freed.bit_count(), replacements, obstacle)
        )

    def _propose(self, new: int, harmless: int) -> int:
        """Cover the new failures cause by cause. Return those that could not be covered."""
        uncovered = new
        for status, group in self._groups(new):
            key = "exclude" if status in _STATUSES_TO_EXCLUDE else "xfail"
            # An xfail holds for its own status only, so other failures are safe from it.
            others = new & ~self._with(status=status) if key == "xfail" else 0
            entries = []
            for selector in self.index.cover(group, harmless | others):
                covered = self.index.selected(selector) & group
                keys = {"status": status} if key == "xfail" else {}
                reason = reason_for(self._results(covered))
                entries.append(_entry(selector, {**keys, "reason": reason}))
                uncovered &= ~covered
            self.review.proposals.append(Proposal(key, self._results(group), entries))
        return uncovered

    def _groups(self, failures: int) -> Iterator[tuple[str, int]]:
        """Yield the status and the cases of each cause. Many rare causes come as one group."""
        causes: dict[str, dict[Cause, int]] = defaultdict(lambda: defaultdict(int))
        for index in members(failures):
            causes[self.ran[index].status][cause_of(self.ran[index])] |= 1 << index
        for status in sorted(causes):
            groups = sorted(causes[status].values(), key=int.bit_count, reverse=True)
            rare = [group for group in groups if group.bit_count() < _RARE]
            if len(rare) > _MOST_RARE_CAUSES:
                groups[-len(rare) :] = [union(rare)]
            yield from ((status, group) for group in groups)


def _entry(selector: Selector, more: Mapping[str, Any]) -> PlainEntry:
    """Make an entry as a person would write it, with a list of one name as that name."""
    keys = {key: names[0] if len(names) == 1 else names for key, names in selector.keys().items()}
    return {**keys, **more}
