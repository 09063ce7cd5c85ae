"""Reviewing one target's `exclude` and `xfail` lists against its results.

A target is one backend with its suites, and each entry of its lists selects some test cases. The
aim is one entry for each bug, which at the target's seed selects just the cases that the bug
breaks. A bug is known by its failures' `cause`. So entries are narrowed or dropped where cases
pass, gain a `cause` if they have none, are split if they hide several, and are widened to new
failures of their cause. Each cause that is left gets a new entry. Nothing is written here.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from tosa_harness.case import Case
from tosa_harness.engine.result import Result
from tosa_harness.report.causes import CauseGroup
from tosa_harness.targets.build import Build, Target
from tosa_harness.targets.edit import as_plain_data, plain_keys, sharers, why_not_removable
from tosa_harness.targets.lists import exclusion, narrowed_by, not_included
from tosa_harness.targets.patterns import matches_patterns
from tosa_harness.targets.selectors import SELECTORS, Entry, ExpectedFailure
from tosa_harness.triage.cover import Coverer, Index
from tosa_harness.triage.evidence import Evidence, gather, is_listable
from tosa_harness.triage.findings import OutdatedEntry, Proposal, Review

_STATUSES_TO_EXCLUDE = ("crash", "timeout")
"""These cost a worker or a whole time limit on every run. Other failures go on the xfail list."""


def review(
    build: Build,
    target: Target,
    cases: Sequence[Case],
    results: Sequence[Result],
    baseline: Iterable[Result],
) -> Review:
    """Review a target's lists, given all the cases of its suites and results for some of them."""
    evidence = gather(target, cases, results, baseline)
    return _Reviewer(build, target, Index(cases), evidence).work()


@dataclass
class _Listing:
    """An `xfail` entry as it is to be: an old one, or one of the parts that it is split into."""

    entry: ExpectedFailure
    """Its keys. The selectors are still the old ones."""
    cases: set[int]
    """The cases that it must select at the target's seed."""
    needs_selectors: bool
    """Whether the old selectors are to be replaced by ones for just those cases."""
    gained: list[Result] = field(default_factory=list)
    """The new failures that it is widened to."""


@dataclass
class _OldXfail:
    """An entry that is on the `xfail` list now, and what is to take its place."""

    position: int
    listings: list[_Listing]
    passing: int = 0
    is_wrong: bool = False
    """Whether it selects cases that no longer fail as it says."""
    failing_otherwise: int = 0


class _Reviewer:
    """Fills in a `Review`. A case is known by its index among all those of the target's suites.

    `outside` are the cases that the target leaves out anyway, by `include` or by what it claims.
    The others are `passing`, `failing` or `unrun`, by their results at the target's seed.
    """

    def __init__(self, build: Build, target: Target, index: Index, evidence: Evidence) -> None:
        self.build, self.target, self.index, self.evidence = build, target, index, evidence
        self.ran = evidence.exact
        self.outside = {i for i, case in enumerate(index.cases) if self._is_outside(case)}
        self.unrun = set(range(len(index.cases))) - self.outside - self.ran.keys()
        self.passing = {i for i, r in self.ran.items() if r.status == "pass"} - self.outside
        self.failing = self.ran.keys() - self.passing - self.outside
        self.regressed = {i for i in self.failing if evidence.is_regression(i, self.ran[i])}
        self.review = Review(
            target, evidence.unknown, len(evidence.at_other_seeds), evidence.doubts_setup
        )

    def _is_outside(self, case: Case) -> bool:
        spec, device = self.target.spec, lambda: self.evidence.device
        is_unlisted = not_included(spec, case, device) and not exclusion(spec, case, device)
        return is_unlisted or bool(narrowed_by(spec, case))

    def work(self) -> Review:
        # These will not run, so an xfail entry may select them or not.
        harmless = self.outside | self._review_exclusions()
        coverer = Coverer(self.index, harmless)
        old = self._review_xfails(harmless)
        expected = set[int]().union(*(one.cases for entry in old for one in entry.listings))
        new = self.failing - harmless - expected
        self.review.regressions = self._results(new & self.regressed)
        listable = {index for index in new - self.regressed if is_listable(self.ran[index])}
        listed = self._list_new_failures(listable, old, coverer)
        self.review.unlistable = self._results(new - self.regressed - listed)
        for entry in old:
            self._note_xfail(entry, coverer)
        self._list_other_seeds([one for entry in old for one in entry.listings], harmless, listed)
        return self.review

    def _results(self, cases: Iterable[int]) -> list[Result]:
        return [self.ran[index] for index in sorted(cases)]

    def _grouped(self, cases: Iterable[int], key: Callable[[Result], Any]) -> list[set[int]]:
        """Group failed cases by something about their results. The largest group is first."""
        groups = defaultdict(set)
        for index in sorted(cases):
            groups[key(self.ran[index])].add(index)
        return sorted(groups.values(), key=len, reverse=True)

    def _review_exclusions(self) -> set[int]:
        """Narrow or drop the entries that list passes. Return the cases that stay excluded."""
        entries, excluded = self.target.spec.exclude, set[int]()
        coverer = Coverer(self.index, self.outside)
        for position, selected in enumerate(self.index.selected_by(entries, self.evidence.device)):
            freed = selected & self.passing
            staying = selected - freed - self.outside
            # That a backend refuses an invalid graph is no sign that it can run the valid ones.
            if freed and not (staying and all(self.ran[index].invalid for index in freed)):
                selected, entry = staying - self.regressed, entries[position]
                narrower = [_with_selectors(entry, selected, coverer)] if selected else []
                self._note(OutdatedEntry("exclude", position, narrower, len(freed), is_wrong=True))
                self.review.enabled_tests |= {self.index.cases[index].test for index in freed}
            excluded |= selected
        return excluded

    def _review_xfails(self, harmless: Set[int]) -> list[_OldXfail]:
        """Work out which cases each entry must keep, before any is widened to new failures."""
        entries = self.target.spec.xfail
        selections = self.index.selected_by(entries, self.evidence.device)
        selections = [selected - harmless for selected in selections]
        expectations = [
            {index for index in selected & self.failing if _expects(entry, self.ran[index])}
            for entry, selected in zip(entries, selections, strict=True)
        ]
        expected = set[int]().union(*expectations)
        return [
            self._review_xfail(position, selections[position], expectations[position], expected)
            if entry.applies_at_seed(self.target.spec.seed)
            else self._review_entry_for_another_seed(position, entry, selections[position])
            for position, entry in enumerate(entries)
        ]

    def _review_xfail(
        self, position: int, selected: Set[int], as_expected: set[int], expected: Set[int]
    ) -> _OldXfail:
        """Review one entry.

        Of the cases that it has `selected`, `as_expected` fail as it says. `expected` are those
        that fail as any entry says.
        """
        entry = self.target.spec.xfail[position]
        passing, unrun = selected & self.passing, selected & self.unrun
        failing_otherwise = {
            index for index in (selected & self.failing) - as_expected if self.ran[index].reached
        }
        # Entries may overlap, so a failure of another kind counts only if no entry expects it.
        has_new_failures = not failing_otherwise <= expected
        is_obsolete = bool(failing_otherwise) and not (as_expected or unrun)
        is_wrong = bool(passing) or is_obsolete or (bool(entry.cause) and has_new_failures)
        if entry.status == "flaky":  # one run shows nothing about cases that come and go
            cases = as_expected | unrun | passing
            return _OldXfail(position, [_Listing(entry, cases, needs_selectors=False)])
        staying = (as_expected - self.regressed if is_wrong else as_expected) | unrun
        listings = [_Listing(entry, staying, is_wrong)] if staying or not is_wrong else []
        # A case that did not run, or has no cause, might turn red once the entry names one.
        has_all_causes = not unrun and all(self.ran[index].cause for index in staying)
        if staying and has_all_causes and not entry.cause:
            listings = self._by_cause(entry, staying, is_wrong or has_new_failures)
        return _OldXfail(position, listings, len(passing), is_wrong, len(failing_otherwise))

    def _review_entry_for_another_seed(
        self, position: int, entry: ExpectedFailure, selected: Set[int]
    ) -> _OldXfail:
        """Drop an entry with `seed` if all its cases pass at that seed."""
        results = self.evidence.at_other_seeds
        passing = {index for index, r in results if r.seed == entry.seed and r.status == "pass"}
        if selected and selected <= passing:
            return _OldXfail(position, [], len(selected), is_wrong=True)
        return _OldXfail(position, [_Listing(entry, set(), needs_selectors=False)])

    def _by_cause(
        self, entry: ExpectedFailure, cases: Set[int], is_too_wide: bool
    ) -> list[_Listing]:
        """Give an entry its cause. If it has several, the commonest keeps the entry's reason."""
        groups, listings = self._grouped(cases, lambda result: result.cause), list[_Listing]()
        for group in groups:
            bug = CauseGroup(self._results(group))
            reason = f"{bug.why} (was listed as: {entry.reason})" if listings else entry.reason
            with_cause = entry.model_copy(update={"cause": [bug.cause], "reason": reason})
            listings.append(_Listing(with_cause, group, is_too_wide or len(groups) > 1))
        return listings

    def _list_new_failures(
        self, new: Set[int], old: Sequence[_OldXfail], coverer: Coverer
    ) -> set[int]:
        """Add each cause's cases to its entry, or propose one. Return the cases that get listed."""
        listed, shared = set[int](), sharers(self.build, self.target, "xfail")
        naming: dict[str, list[tuple[int, _Listing]]] = defaultdict(list)
        for one in old:
            for listing in one.listings:
                if matches_patterns(self.evidence.device, listing.entry.device):
                    for cause in listing.entry.cause:
                        naming[cause].append((one.position, listing))
        for group in self._grouped(new, lambda result: (_list_for(result), _bug_of(result))):
            cover = coverer.cover(group)
            if not cover.cases:
                continue
            listed |= cover.cases
            bug = CauseGroup(self._results(cover.cases))
            key, known = _list_for(bug.smallest), naming[bug.cause]
            widenable = [
                listing
                for position, listing in known
                if key == "xfail"
                and len(shared[position]) == 1
                and not self._obstacle("xfail", position)
                and all(_expects(listing.entry, result) for result in bug.results)
            ]
            if widenable:
                self._widen(widenable, cover.cases)
            else:
                keys = _describing(bug, key) | (
                    {"reason": known[0][1].entry.reason} if known else {}
                )
                self.review.proposals.append(Proposal(key, bug, plain_keys(cover.selectors | keys)))
        return listed

    def _widen(self, listings: Sequence[_Listing], new: Set[int]) -> None:
        """Add new failures to the entries for their cause.

        Several bugs can share a cause, and then mostly differ in the element types that they
        affect. So a failure joins the entry with the most cases of its types, or else the largest.
        """

        def types_of(index: int) -> frozenset[str]:
            return frozenset(dtype for _, dtype in self.index.nodes(index))

        has_choice = len(listings) > 1
        counted = [
            (one, Counter(map(types_of, one.cases if has_choice else ()))) for one in listings
        ]
        for index in sorted(new):
            types = types_of(index)
            chosen, _ = max(counted, key=lambda pair: (pair[1][types], pair[1].total()))
            chosen.cases.add(index)
            chosen.needs_selectors = True
            chosen.gained.append(self.ran[index])

    def _note_xfail(self, old: _OldXfail, coverer: Coverer) -> None:
        entry = self.target.spec.xfail[old.position]
        gained = [result for listing in old.listings for result in listing.gained]
        if not (old.is_wrong or gained or any(one.entry is not entry for one in old.listings)):
            return
        replacements = [
            _with_selectors(one.entry, one.cases, coverer)
            if one.needs_selectors
            else as_plain_data(one.entry)
            for one in old.listings
        ]
        self._note(
            OutdatedEntry(
                "xfail",
                old.position,
                replacements,
                old.passing,
                old.is_wrong,
                old.failing_otherwise,
                gained,
            )
        )

    def _note(self, outdated: OutdatedEntry) -> None:
        outdated.obstacle = self._obstacle(outdated.key, outdated.index)
        self.review.outdated.append(outdated)

    def _obstacle(self, key: str, position: int) -> str:
        return why_not_removable(self.build, self.target, key, position)

    def _list_other_seeds(
        self, listings: Sequence[_Listing], harmless: Set[int], listed: Set[int]
    ) -> None:
        """Propose an entry for each cause that shows only at other seeds than the target's."""
        failures = list(self._unexpected_at_other_seeds(listings, harmless, listed))
        by_cause = defaultdict(list)
        for index, result in failures:
            if self.evidence.is_regression(index, result):
                self.review.regressions.append(result)
            elif is_listable(result) and result.cause:
                by_cause[result.cause].append(result)
            else:
                self.review.unlistable.append(result)
        for bug in map(CauseGroup, by_cause.values()):
            example = {"test": bug.smallest.test, "case": bug.smallest.case}
            entry = example | {"seed": bug.smallest.seed} | _describing(bug, "xfail")
            self.review.proposals.append(Proposal("xfail", bug, entry))

    def _unexpected_at_other_seeds(
        self, listings: Sequence[_Listing], harmless: Set[int], listed: Set[int]
    ) -> Iterator[tuple[int, Result]]:
        """Yield the failures that would still be red, once the `listed` cases have entries."""
        device = self.evidence.device
        new = self._results(listed)
        newly_excluded = {i for i in listed if _list_for(self.ran[i]) == "exclude"}
        new_causes = {r.cause for r in new if r.cause and _list_for(r) == "xfail"}
        by_cause = defaultdict(list)
        for entry in (one.entry for one in listings if matches_patterns(device, one.entry.device)):
            for cause in entry.cause or [""]:
                by_cause[cause].append(entry)
        for index, result in self.evidence.at_other_seeds:
            if result.status == "pass" or index in harmless or index in newly_excluded:
                continue
            entries = (e for e in (*by_cause[result.cause], *by_cause[""]) if _expects(e, result))
            is_expected = any(e.cause or e.selects(self.index.cases[index]) for e in entries)
            if not is_expected and not (result.reached and result.cause in new_causes):
                yield index, result


def _expects(entry: ExpectedFailure, result: Result) -> bool:
    # A case that is listed as flaky may well be wrong each time in one run.
    is_flaky = entry.status == "flaky" and result.status == "mismatch" and not entry.cause
    status = "flaky" if is_flaky else result.status
    return result.reached and entry.expects(status, result.stage, result.cause)


def _list_for(failure: Result) -> str:
    return "exclude" if failure.status in _STATUSES_TO_EXCLUDE else "xfail"


def _bug_of(failure: Result) -> tuple[str, bool]:
    """Return what failures share if they go in one entry. Only flaky cases may also pass."""
    return failure.cause or failure.status, failure.status == "flaky"


def _describing(bug: CauseGroup, key: str) -> dict[str, Any]:
    """Return the keys of a new entry for the list `key`, other than its selectors."""
    keys = {}
    if key == "xfail" and len({result.status for result in bug.results}) == 1:
        keys["status"] = bug.status
    if key == "xfail" and bug.cause:
        keys["cause"] = bug.cause
    if bug.cause or bug.smallest.why:
        return keys | {"reason": bug.why or bug.cause}
    return keys | {"reason": f"{bug.status}, such as: {bug.why}" if bug.why else bug.status}


def _with_selectors(entry: Entry, cases: Set[int], coverer: Coverer) -> Mapping[str, Any]:
    """Write an entry anew, so that it selects these cases at the target's seed."""
    replaced = {*SELECTORS, "seed"} - {"device"}
    kept = {key: value for key, value in as_plain_data(entry).items() if key not in replaced}
    return plain_keys(coverer.cover(cases, replacing=entry).selectors | kept)
