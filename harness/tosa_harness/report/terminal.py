"""What a run prints: the text of one failure, the table of op by target, and the causes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from tosa_harness.cases.files import builtin_suites
from tosa_harness.engine.result import GREEN, RED, Result
from tosa_harness.engine.text import printable
from tosa_harness.report.causes import CauseGroup
from tosa_harness.report.overview import op_at_fault, shows_a_working_backend
from tosa_harness.report.words import LEFT_OUT, counted, headline, name_of, unlisted_note
from tosa_harness.wording import table

_WEAK_PASSES = {
    "self": "only compared the oracle with itself",
    "validator": "were invalid graphs that the harness itself refused",
    "unchanged": "left the graph unchanged ({changed} changed it)",
    "code": "only compiled: nothing was run",
    "unconstrained": "allowed almost any value",
    "per-group": "had some ops checked only as a group",
    "end-to-end": "had only the graph's outputs checked, and not each op",
}
_MOST_END_TO_END_ERRORS = 3
_MOST_NAMES = 8
_MOST_ROWS = 20


def failure_text(result: Result) -> str:
    """Say where a failed case is, what went wrong, and how to run it again."""
    where = f"{result.file}:{result.line}" if result.line else result.file
    device = f" ({result.device})" if result.device else ""
    heading = f"{where}: {result.case} on {result.target}{device}"
    if result.status == "xfail":
        status = f"{result.observed}, as expected: {result.reason}\n"
    else:
        status = "" if result.status == "mismatch" else f"{result.status} at stage {result.stage}: "
    cause = f"cause: {result.cause}\nwhy: {result.why}\n" if result.cause else ""
    return printable(f"{heading}\n{status}{result.message}\n\n{cause}rerun: {result.rerun}")


def cause_lines(group: CauseGroup) -> list[str]:
    """Describe a cause: how many failures it has, in what, and which of them to start with."""
    count, smallest = len(group.results), group.smallest
    where = {"ops": group.ops, "types": group.dtypes, "on": group.targets}
    details = [
        group.why,
        "; ".join(f"{label}: {_some(names)}" for label, names in where.items() if names),
        f"smallest: {name_of(smallest)}",
        smallest.rerun and f"rerun: {smallest.rerun}",
    ]
    status = f" ({group.status})" if group.cause else ""
    lines = [f"{counted(count, 'failure')}: {group.name}{status}"]
    return [*map(printable, lines + [f"  {line}" for line in details if line])]


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")


def _counts_text(statuses: Counter[str]) -> str:
    """List the counts of the statuses, and then any others, which are of cases left out."""
    order = dict.fromkeys([*RED, *GREEN, *statuses])
    listed = [f"{statuses[s]} {s.upper() if s in RED else s}" for s in order if statuses[s]]
    return ", ".join(listed) or "-"


class Tally:
    """The closing summary of a run. It counts results as they arrive, so that few need be kept."""

    def __init__(self) -> None:
        self._by_op_and_target: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._by_target: dict[str, Counter[str]] = defaultdict(Counter)
        self._weak_passes: dict[str, Counter[str]] = defaultdict(Counter)
        self._devices: dict[str, str] = {}
        self._code_checks: dict[tuple[str, str, str], bool] = {}
        """For each file, case and stage with FileCheck lines, whether any target applied them."""
        self._closest_passes: list[Result] = []
        """The passing models whose end-to-end error came closest to what is allowed."""
        self._need_follow_up = 0
        self._working_targets: set[str] = set()
        self._unlisted: Counter[str] = Counter()
        self._why_not_run: dict[tuple[str, str, str], str] = {}
        """By target, file and test, why its cases were left out, or "" if any was not."""

    @property
    def has_results(self) -> bool:
        return bool(self._by_target)

    def add(self, result: Result) -> None:
        status = LEFT_OUT if result.left_out else result.status
        is_failure = result.status not in ("pass", "tolerated", "xpass", "excluded")
        for op in [op_at_fault(result)] if is_failure or not result.ops else result.ops:
            self._by_op_and_target[op, result.target][status] += 1
        why_not_run = (result.reason or LEFT_OUT) if result.left_out else ""
        self._by_target[result.target][why_not_run or status] += 1
        test = (result.target, result.file, result.test)
        self._why_not_run[test] = why_not_run and self._why_not_run.get(test, why_not_run)
        self._need_follow_up += result.needs_follow_up
        if shows_a_working_backend(result):
            self._working_targets.add(result.target)
        if result.unlisted:
            self._unlisted[result.target] += 1
        if result.device:
            self._devices[result.target] = result.device
        for stage in result.checked:
            self._code_checks[result.file, result.case, stage] = True
        for stage in result.unchecked if status in ("pass", "tolerated") else ():
            self._code_checks.setdefault((result.file, result.case, stage), False)
        if status == "pass":
            self._add_pass(result)

    def _add_pass(self, result: Result) -> None:
        weak = self._weak_passes[result.target]
        is_our_refusal = result.against == "self" and result.invalid
        weak["validator" if is_our_refusal else result.against] += 1
        weak["changed"] += result.against != "unchanged" and not result.invalid
        weak[result.judged] += 1
        weak["unconstrained"] += result.elements > 0 and not result.constrained
        if result.end_to_end and result.message:
            self._closest_passes.append(result)
            self._closest_passes.sort(key=lambda one: -one.end_to_end.get("of_allowed", 0))
            del self._closest_passes[_MOST_END_TO_END_ERRORS:]

    def table(self, every_op: bool) -> str:
        """Return the counts of op by target, for every op or for those that fail most."""
        targets, cells = list(self._by_target), self._by_op_and_target
        failures: Counter[str] = Counter()
        for (op, _), counts in cells.items():
            failures[op] += sum(counts[status] for status in RED)
        shown = failures if every_op else dict((+failures).most_common(_MOST_ROWS))
        rows = [
            [op, *(_counts_text(cells.get((op, target), Counter())) for target in targets)]
            for op in sorted(shown)
        ]
        if not rows:
            return ""
        text = printable(table([["op", *targets], *rows]))
        hidden = len((+failures).keys() - shown.keys())
        return f"{text}\n{counted(hidden, 'more failing op')}; -v shows all" if hidden else text

    def summary(self, arguments: Collection[str] = (), is_verbose: bool = False) -> str:
        """Return a line of counts for each target, and notes on what the passes do not show.

        `arguments` are the files and tests that the user named.
        """
        lines = [self._target_line(target) for target in self._by_target]
        lines += self._named_and_left_out(arguments)
        lines += [unlisted_note(target, count) for target, count in self._unlisted.items()]
        lines += [f"{name_of(r)} on {r.target}: {headline(r)}" for r in self._closest_passes]
        lines += self._skipped_code_checks(is_verbose)
        if self._need_follow_up:
            lines.append(
                f"More runs would settle or place {counted(self._need_follow_up, 'failure')}"
                ": `judge --follow-up=DIR` writes them as a pack."
            )
        return printable("\n".join(lines))

    def _named_and_left_out(self, arguments: Collection[str]) -> Iterator[str]:
        """Name the tests that the user asked for one by one, and that a target wholly left out."""
        words = {word.partition("::")[0] for word in arguments}
        paths = {Path(word).absolute() for word in words}
        files = defaultdict(list)
        for (target, file, test), why in self._why_not_run.items():
            if why and (test in words or Path(file).absolute() in paths):
                files[target, why].append(file)
        for (target, why), names in files.items():
            yield f"NOT RUN on {target}, {why}: {_some(names)}"

    def _skipped_code_checks(self, is_verbose: bool) -> Iterator[str]:
        """Count the FileCheck lines that no target took. Shipped ones are for shipped backends."""
        skipped = [key for key, applied in self._code_checks.items() if not applied]
        if skipped and not is_verbose:
            shipped = builtin_suites().values()
            skipped = [
                key
                for key in skipped
                if not any(map(Path(key[0]).resolve().is_relative_to, shipped))
            ]
        if skipped:
            example = "{}::{} at stage {}".format(*skipped[0])
            count = counted(len(skipped), "check")
            yield f"skipped {count} on generated code that no target here takes, such as {example}"

    def _target_line(self, target: str) -> str:
        counts, weak = self._by_target[target], self._weak_passes[target]
        device = f" ({self._devices[target]})" if target in self._devices else ""
        text = f"{target}{device}: {_counts_text(counts)}"
        if counts.keys() & {*RED, *GREEN} <= {"excluded"}:
            return f"{text}; NOTHING WAS CHECKED"
        if counts["xfail"] and target not in self._working_targets:
            return f"{text}; NO VALID GRAPH PASSED"
        notes = [
            f"{weak[kind]} {note.format_map(weak)}"
            for kind, note in _WEAK_PASSES.items()
            if weak[kind]
        ]
        return text + (f"; of the passes, {'; '.join(notes)}" if notes else "")
