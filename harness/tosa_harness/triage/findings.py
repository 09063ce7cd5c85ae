"""What a review of a target's lists has found, and the edits that this calls for.

`review.py` fills these classes in. `advice.py` prints them, and `changes_for` turns them into the
`Change`s that `triage --write` hands to `targets.edit`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from tosa_harness.engine.result import Result
from tosa_harness.report.causes import CauseGroup
from tosa_harness.targets.build import Build, Target
from tosa_harness.targets.edit import Change, sharers
from tosa_harness.targets.switch import including


@dataclass
class OutdatedEntry:
    """An entry that selects the wrong cases, or that does not name its cause."""

    key: str
    """The list that it is on: `exclude` or `xfail`."""
    index: int
    replacements: list[Mapping[str, Any]]
    """The entry as it is to be: nothing if it is dropped, and several if it is split."""
    passing: int
    """How many of its cases pass."""
    is_wrong: bool
    """Whether it selects cases that no longer fail as it says, which calls for an edit."""
    failing_otherwise: int = 0
    """How many of its cases fail, but not as it says."""
    gained: list[Result] = field(default_factory=list)
    """The new failures of its cause, which the replacements select too."""
    obstacle: str = ""
    """Why the entry has to be changed by hand, if it has."""


@dataclass(frozen=True)
class Proposal:
    """New failures with one cause, and the entry for them on the list `key`."""

    key: str
    failures: CauseGroup
    entry: Mapping[str, Any]


@dataclass
class Review:
    """All that one target's results mean for its lists."""

    target: Target
    unknown: int
    """How many results name no case of the target's suites."""
    at_other_seeds: int
    """How many results are for another seed than the one at which the lists are exact."""
    doubts_setup: bool
    """Whether errors were kept off the lists because no valid graph ran to its end."""
    outdated: list[OutdatedEntry] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    regressions: list[Result] = field(default_factory=list)
    unlistable: list[Result] = field(default_factory=list)
    """Failures that are no fault of the backend's, or that no entry can tell from a pass."""
    enabled_tests: set[str] = field(default_factory=set)
    """Tests that come off the `exclude` list, and so must be on the `include` list."""

    @property
    def new_failures(self) -> int:
        """How many failures the edits put on a list."""
        widened = sum(len(entry.gained) for entry in self.outdated)
        return widened + sum(len(proposal.failures.results) for proposal in self.proposals)

    @property
    def needs_a_person(self) -> bool:
        """Whether the target still fails, or excludes too much, once the edits have been made."""
        is_stuck = any(entry.obstacle and entry.is_wrong for entry in self.outdated)
        return bool(self.regressions or self.unlistable or is_stuck)


def changes_for(build: Build, reviews: Sequence[Review]) -> list[Change]:
    """Return the edits that the reviews call for.

    An entry is edited where it stands if all the targets that share it want the same of it.
    Otherwise each target gets its own replacements, unless the entry only lacks its cause: that is
    no reason to give up the sharing, so it is given an `obstacle` and left alone.
    """
    wanted = {(r.target.name, e.key, e.index): e.replacements for r in reviews for e in r.outdated}
    sharers_in = cache(lambda target, key: sharers(build, target, key))
    found = []
    for review in reviews:
        changes = {key: Change(review.target.name, key) for key in ("exclude", "xfail")}
        for entry in (entry for entry in review.outdated if not entry.obstacle):
            change, users = changes[entry.key], sharers_in(review.target, entry.key)[entry.index]
            is_agreed = all(wanted.get((t, entry.key, i)) == entry.replacements for t, i in users)
            if is_agreed and entry.replacements:
                change.rewritten[entry.index] = entry.replacements[0]
                change.added += entry.replacements[1:]
            elif entry.is_wrong:
                change.removed.add(entry.index)
                change.added += entry.replacements
            else:
                names = ", ".join(name for name, _ in users)
                entry.obstacle = f"it serves {names}, and these results do not say so for them all"
        for proposal in review.proposals:
            changes[proposal.key].added.append(proposal.entry)
        found += [change for change in changes.values() if change.added or change.indices]
        found += including(review.target, sorted(review.enabled_tests))
    return found
