"""What one target's results mean for its lists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tosa_harness.case import BadInput, Case
from tosa_harness.engine.result import Result
from tosa_harness.targets.build import Target
from tosa_harness.targets.edit import Change, Written, written
from tosa_harness.targets.lists import exclusion, narrowed_by, not_included
from tosa_harness.targets.selectors import Exclusion, ExpectedFailure, fits
from tosa_harness.targets.switch import including
from tosa_harness.triage.causes import Cause, cause_of, reason_for
from tosa_harness.triage.cover import Index, Selector, members, union

_EXCLUDED = ("crash", "timeout")
"""These cost a worker or a whole time limit on every run. Other failures are worth running."""
_RARE, _MOST_RARE_CAUSES = 20, 3
_KEPT_KEYS = ("device", "status", "stage", "reason", "issue")


@dataclass(frozen=True)
class Relief:
    """An entry that lists cases which no longer fail as it says."""

    key: str
    index: int
    passing: int
    replacements: list[Written]


@dataclass(frozen=True)
class Proposal:
    """New failures with one cause or several rare ones, and the entries that cover them."""

    key: str
    failures: list[Result]
    entries: list[Written]


@dataclass
class Plan:
    target: Target
    reliefs: list[Relief] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    regressions: list[Result] = field(default_factory=list)
    unlistable: list[Result] = field(default_factory=list)
    """Failures that are no fault of the backend's, or that no entry can tell from a pass."""
    enabled_tests: set[str] = field(default_factory=set)
    unknown: int = 0
    """How many results name no case of the target's suites."""

    def changes(self) -> list[Change]:
        changes = {key: Change(self.target.name, key) for key in ("exclude", "xfail")}
        for relief in self.reliefs:
            changes[relief.key].removed.add(relief.index)
            changes[relief.key].added += relief.replacements
        for proposal in self.proposals:
            changes[proposal.key].added += proposal.entries
        found = [change for change in changes.values() if change.added or change.removed]
        return found + including(self.target, sorted(self.enabled_tests))


def _as_it_ran(result: Result) -> Result:
    """Undo what the xfail list made of a result."""
    if result.status in ("xpass", "tolerated"):
        return replace(result, status="pass")
    if result.status == "xfail":
        status, _, rest = result.message.partition(", as expected: ")
        return replace(result, status=status, message=rest.removeprefix(result.reason).strip())
    return result


def _by_case(cases: Sequence[Case], results: Iterable[Result]) -> tuple[dict[int, Result], int]:
    """Give each case that ran its result, and count the results that belong to none."""
    named = {(case.test, case.name): index for index, case in enumerate(cases)}
    found: dict[int, Result] = {}
    unknown = 0
    for result in (_as_it_ran(result) for result in results if result.status != "excluded"):
        if (index := named.get((result.test, result.case))) is None:
            unknown += 1
        elif (first := found.setdefault(index, result)).status != result.status:
            worse = result if first.status == "pass" else first
            is_flaky = {first.status, result.status} <= {"pass", "mismatch", "flaky"}
            found[index] = replace(worse, status="flaky") if is_flaky else worse
    return found, unknown


def plan(
    target: Target, cases: Sequence[Case], results: Sequence[Result], baseline: Iterable[Result]
) -> Plan:
    ran, unknown = _by_case(cases, results)
    if unknown and not ran:
        raise BadInput(f"none of the results for {target.name} is for a case of its suites")
    passed_before = (r for r in map(_as_it_ran, baseline) if r.status == "pass")
    device = next((result.device for result in results if result.device), "")
    planner = _Planner(Plan(target, unknown=unknown), Index(cases), ran, device)
    planner.work(union(1 << index for index in _by_case(cases, passed_before)[0]))
    return planner.plan


@dataclass
class _Planner:
    """Sets of cases are integers here, as `Index` has them."""

    plan: Plan
    index: Index
    ran: Mapping[int, Result]
    device: str

    def work(self, passed_before: int) -> None:
        spec, cases = self.plan.target.spec, self.index.cases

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
        faulty = new & (self._with(reached=False) | self._with(status="unpredictable"))
        self.plan.regressions = self._results(new & passed_before)
        left = self._propose(new & ~passed_before & ~faulty, harmless)
        self.plan.unlistable = self._results(left | faulty & ~passed_before)

    def _with(self, **fields: Any) -> int:
        """Return the cases that ran, and whose results have these values."""
        return union(
            1 << index
            for index, result in self.ran.items()
            if all(value in (None, getattr(result, name)) for name, value in fields.items())
        )

    def _results(self, cases: int) -> list[Result]:
        return [self.ran[index] for index in members(cases)]

    def _selected(self, entry: Exclusion) -> int:
        if not fits(self.device, entry.device):
            return 0
        named = union(cases for test, cases in self.index.tests.items() if fits(test, entry.test))
        return union(1 << i for i in members(named) if entry.selects(self.index.cases[i]))

    def _review_exclusions(
        self, passing: int, unrun: int, failing: int, passed_before: int, outside: int
    ) -> int:
        """Narrow or drop the entries that hold passes. Return the cases that stay excluded."""
        excluded, refusals = 0, self._with(invalid=True)
        for position, entry in enumerate(self.plan.target.spec.exclude):
            selected = self._selected(entry)
            staying = selected & (unrun | failing)
            # That a backend refuses an invalid graph is no sign that it can run the valid ones.
            if selected & passing and (not staying or selected & passing & ~refusals):
                freed, staying = selected & passing, staying & ~(failing & passed_before)
                self._relieve("exclude", position, entry, freed, staying, outside)
                self.plan.enabled_tests |= {self.index.cases[i].test for i in members(freed)}
                selected = staying
            excluded |= selected
        return excluded

    def _review_xfails(self, passing: int, unrun: int, passed_before: int, harmless: int) -> int:
        """Narrow or drop the entries that no longer hold. Return the failures that stay listed."""
        expected, reached = 0, self._with(reached=True)
        for position, entry in enumerate(self.plan.target.spec.xfail):
            selected = self._selected(entry)
            held = selected & reached & self._as_expected(entry)
            freed, unseen = selected & passing & ~harmless, selected & unrun & ~harmless
            is_obsolete = selected & reached & ~harmless and not held | unseen
            if entry.status != "flaky" and (freed or is_obsolete):
                held &= ~passed_before
                self._relieve("xfail", position, entry, freed, held | unseen, harmless)
            expected |= held
        return expected

    def _as_expected(self, entry: ExpectedFailure) -> int:
        statuses = (entry.status, "mismatch") if entry.status == "flaky" else (entry.status,)
        return union(self._with(status=status, stage=entry.stage) for status in statuses)

    def _relieve(
        self, key: str, position: int, entry: Exclusion, freed: int, staying: int, allowed: int
    ) -> None:
        kept = {name: value for name, value in written(entry).items() if name in _KEPT_KEYS}
        replacements = [_entry(one, kept) for one in self.index.cover(staying, allowed)]
        self.plan.reliefs.append(Relief(key, position, freed.bit_count(), replacements))

    def _propose(self, new: int, harmless: int) -> int:
        """Cover the new failures cause by cause. Return those that could not be covered."""
        left = new
        for status, group in self._groups(new):
            key = "exclude" if status in _EXCLUDED else "xfail"
            # An xfail holds for its own status only, so other failures are safe from it.
            others = new & ~self._with(status=status) if key == "xfail" else 0
            entries = []
            for selector in self.index.cover(group, harmless | others):
                covered = self.index.selected(selector) & group
                keys = {"status": status} if key == "xfail" else {}
                reason = reason_for(self._results(covered))
                entries.append(_entry(selector, {**keys, "reason": reason}))
                left &= ~covered
            self.plan.proposals.append(Proposal(key, self._results(group), entries))
        return left

    def _groups(self, failures: int) -> Iterator[tuple[str, int]]:
        """Yield the failures of each cause. A long tail of rare causes comes as one group."""
        causes: dict[str, dict[Cause, int]] = defaultdict(lambda: defaultdict(int))
        for index in members(failures):
            causes[self.ran[index].status][cause_of(self.ran[index])] |= 1 << index
        for status in sorted(causes):
            groups = sorted(causes[status].values(), key=int.bit_count, reverse=True)
            rare = [group for group in groups if group.bit_count() < _RARE]
            if len(rare) > _MOST_RARE_CAUSES:
                groups[-len(rare) :] = [union(rare)]
            yield from ((status, group) for group in groups)


def _entry(selector: Selector, more: Mapping[str, Any]) -> Written:
    keys = {key: names[0] if len(names) == 1 else names for key, names in selector.keys().items()}
    return {**keys, **more}
