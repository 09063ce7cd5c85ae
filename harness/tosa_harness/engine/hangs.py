"""Noticing a backend that hangs on everything, as one does whose device has stopped responding.

Waiting out the time limit for each of thousands of cases would take days. After a few time-outs in
a row, the backend gets a trivial graph, and if that hangs too, the pool gives up on the target,
which is that backend with its settings.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from tosa_harness.case import Case
from tosa_harness.cases.files import read_cases
from tosa_harness.engine.result import Result

_TIMEOUTS_IN_A_ROW = 3
_TRIVIAL_CASES = Path(__file__).with_name("trivial.yaml")


class HangDetector:
    """Follows the results of all workers, target by target."""

    def __init__(self) -> None:
        self._timeouts: dict[str, list[Result]] = defaultdict(list)
        self._hangs_in_prepare: Counter[str] = Counter()

    def note(self, result: Result) -> None:
        if result.status == "timeout":
            self._timeouts[result.target].append(result)
        elif result.ran:
            self._timeouts.pop(result.target, None)

    def note_hang_in_prepare(self, target: str) -> None:
        self._hangs_in_prepare[target] += 1

    def not_worth_preparing(self) -> list[str]:
        """Name the targets whose `prepare` keeps hanging. They can run cases without it."""
        hangs = self._hangs_in_prepare.copy()  # other threads may be adding to it
        return [target for target, count in hangs.items() if count >= _TIMEOUTS_IN_A_ROW]

    def diagnose(self, target: str, run: Callable[[Case], Result]) -> str:
        """Return why the target's remaining cases should not be tried, or nothing if they should.

        `run` runs a case on the target.
        """
        if len(self._timeouts[target]) < _TIMEOUTS_IN_A_ROW:
            return ""
        timeouts = self._timeouts.pop(target, [])
        # Cases come grouped by operator, so a backend that hangs on one operator also times out
        # several times in a row. The trivial graph must be of another.
        hung_ops = {op for result in timeouts for op in result.ops}
        cases = sorted(
            read_cases(_TRIVIAL_CASES), key=lambda case: not hung_ops.isdisjoint(case.outline().ops)
        )
        # A backend that lacks one trivial graph's op has shown nothing, so it gets the next graph.
        answer = next((one for one in map(run, cases) if one.status != "unsupported"), None)
        if answer is None or answer.status != "timeout":
            return ""
        return (
            f"not tried, as the backend hangs on everything: after {len(timeouts)} time-outs in a "
            f"row, a trivial graph ({', '.join(answer.ops)}) timed out too"
        )
