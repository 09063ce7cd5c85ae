"""Which entries of a target's `xfail` list speak of a case or a failure, at a given seed.

At the target's own seed the list is exact: each entry's cases must fail as it says, and no others
may. At another seed the data differ, and a known bug may show in other cases or in none. There an
entry that names its `cause` excuses that cause in any case, and its cases are free to pass.
"""

from dataclasses import dataclass
from typing import Protocol

from tosa_harness.case import Case
from tosa_harness.targets.entry_index import EntryIndex
from tosa_harness.targets.patterns import matches_patterns
from tosa_harness.targets.selectors import ExpectedFailure

Entries = list[tuple[int, ExpectedFailure]]
"""Some entries, each after its position in the list."""


class Observation(Protocol):
    """The fields of the engine's `Result` that an entry is compared with."""

    @property
    def status(self) -> str: ...
    @property
    def stage(self) -> str: ...
    @property
    def cause(self) -> str: ...
    @property
    def device(self) -> str: ...
    @property
    def seed(self) -> int: ...


@dataclass(frozen=True)
class KnownFailures:
    """One target's `xfail` list. Worker processes get a copy."""

    index: EntryIndex[ExpectedFailure]
    seed: int
    """The target's own seed, at which the list is exact."""

    def selecting(self, case: Case, seen: Observation) -> Entries:
        """Return the entries by which a case is to fail, on this device and at this seed."""
        is_exact = seen.seed == self.seed
        return [
            (position, entry)
            for position, entry in self.index.for_case(case)
            if (entry.applies_at_seed(self.seed) if is_exact else not entry.cause)
            and entry.selects(case, seen.device)
        ]

    def naming_cause(self, seen: Observation) -> Entries:
        """Return the entries for this device that name a failure's cause, in whichever cases."""
        found = self.index.for_cause(seen.cause)
        return [pair for pair in found if matches_patterns(seen.device, pair[1].device)]

    def excuse_for(self, case: Case, seen: Observation) -> ExpectedFailure | None:
        """Return the first entry that expects a failure, if any does."""
        entries = self.selecting(case, seen)
        if seen.seed != self.seed:
            entries += self.naming_cause(seen)
        return next((e for _, e in entries if e.expects(seen.status, seen.stage, seen.cause)), None)

    def lists_case(self, case: Case, seen: Observation) -> bool:
        """Say whether an entry both selects a case and expects its failure, whatever the seed."""
        return any(
            entry.expects(seen.status, seen.stage, seen.cause) and entry.selects(case, seen.device)
            for _, entry in self.index.for_case(case)
        )

    def lists_as_flaky(self, case: Case, device: str) -> bool:
        return any(
            entry.status == "flaky" and entry.selects(case, device)
            for _, entry in self.index.for_case(case)
        )
