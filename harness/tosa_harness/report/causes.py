"""Grouping failed results by their cause, for the terminal, the reports and `triage`.

A result's `cause` is a short name that the engine gives to the fault behind it, and that is the
same in every case which the fault breaks. Nothing is worked out anew here. Result files of release
0.1.0 have no causes, so their failures are grouped by status alone.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from tosa_harness.engine.result import Result
from tosa_harness.report.words import headline


@dataclass(frozen=True)
class CauseGroup:
    """The failures that have one cause, on any number of targets, in the order of the run."""

    results: list[Result]

    @property
    def cause(self) -> str:
        """The name that an `xfail` entry takes. It is empty if the results record no cause."""
        return self.results[0].cause

    @property
    def status(self) -> str:
        """How the smallest case failed, whether or not a list expects that."""
        return _failure_status(self.smallest)

    @property
    def name(self) -> str:
        """What to call the group in a report: its cause or, with none, its status."""
        return self.cause or self.status

    @property
    def why(self) -> str:
        """The smallest case's sentence or, if it has none, the first line of its message."""
        return self.smallest.why or headline(self.smallest)

    @cached_property
    def smallest(self) -> Result:
        """The failure that is easiest to debug: the one with fewest ops, and then fewest values."""
        return min(self.results, key=_size)

    @property
    def ops(self) -> list[str]:
        """The ops at fault. For a failure that is pinned on no op, all those of its graph."""
        return sorted({op for r in self.results for op in r.blamed_ops or r.ops})

    @property
    def dtypes(self) -> list[str]:
        return sorted({dtype for result in self.results for dtype in result.dtypes})

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys(result.target for result in self.results))


def by_cause(failures: Iterable[Result]) -> list[CauseGroup]:
    """Group failures, which may include `xfail` and `xpass` results. The largest group is first."""
    groups: dict[tuple[str, ...], list[Result]] = defaultdict(list)
    for result in failures:
        groups[_key(result)].append(result)
    return [CauseGroup(results) for results in sorted(groups.values(), key=len, reverse=True)]


def _key(result: Result) -> tuple[str, ...]:
    if result.cause:
        return (result.cause,)
    status = _failure_status(result)
    # Unexpected passes belong together if one entry lists them, which its reason stands for.
    return (status, result.reason if status == "xpass" else "")


def _failure_status(result: Result) -> str:
    return result.observed if result.status == "xfail" else result.status


def _size(result: Result) -> tuple[int, int]:
    return len(result.ops), result.size or result.elements  # older files have no `size`
