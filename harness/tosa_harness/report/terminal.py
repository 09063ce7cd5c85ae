"""Failures, and the table of op by target, for the terminal."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tosa_harness.engine.result import GREEN, RED, Result
from tosa_harness.wording import table


def failure_text(result: Result) -> str:
    where = f"{result.file}:{result.line}" if result.line else result.file
    device = f" ({result.device})" if result.device else ""
    status = "" if result.status == "mismatch" else f"{result.status} at stage {result.stage}: "
    heading = f"{where}: {result.case} on {result.target}{device}"
    return f"{heading}\n{status}{result.message}\n\nrerun: {result.rerun}"


def _counts(statuses: Counter[str]) -> str:
    listed = [
        f"{statuses[s]} {s.upper() if s in RED else s}"
        for s in (*RED, *GREEN, "left out")
        if statuses[s]
    ]
    return ", ".join(listed) or "-"


@dataclass
class Tally:
    """Counts results as they arrive, so that none need be kept."""

    cells: dict[tuple[str, str], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    totals: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    devices: dict[str, str] = field(default_factory=dict)
    applied: dict[tuple[str, str, str], bool] = field(default_factory=dict)
    """For each file, case and stage that has code checks, whether any target applied them."""

    def add(self, result: Result) -> None:
        status = "left out" if result.left_out else result.status
        blamed = [result.culprit] if result.culprit else result.ops or ["(unread)"]
        for op in blamed:
            self.cells[op, result.target][status] += 1
        total = self.totals[result.target]
        total[status] += 1
        if status == "pass":
            total[result.against] += 1
            total["unconstrained"] += result.elements > 0 and not result.constrained
        if result.device:
            self.devices[result.target] = result.device
        for stage in result.checked:
            self.applied[result.file, result.case, stage] = True
        for stage in result.unchecked if status == "pass" else ():
            self.applied.setdefault((result.file, result.case, stage), False)

    def text(self) -> str:
        targets = list(self.totals)
        ops = sorted({op for op, _ in self.cells})
        rows = [[op, *(_counts(self.cells.get((op, t), Counter())) for t in targets)] for op in ops]
        lines = [table([["op", *targets], *rows]), "", *map(self._summary, targets)]
        if idle := [key for key, applied in self.applied.items() if not applied]:
            example = "{}::{} at stage {}".format(*idle[0])
            lines.append(f"code checks that no target applied: {len(idle)}, such as {example}")
        return "\n".join(lines)

    def _summary(self, target: str) -> str:
        total, device = self.totals[target], self.devices.get(target)
        notes = {
            "self": "only against the harness itself",
            "code": "on their code alone",
            "unconstrained": "with no element constrained",
        }
        apart = [f"{total[key]} {note}" for key, note in notes.items() if total[key]]
        text = f"{target}{f' ({device})' if device else ''}: {_counts(total)}"
        if not total.keys() - {"excluded", "left out"}:
            return f"{text}; NOTHING WAS CHECKED"
        return text + (f"; of the passes, {' and '.join(apart)}" if apart else "")
