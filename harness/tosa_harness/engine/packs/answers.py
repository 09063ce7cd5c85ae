"""Answering the engine's runs from packs, in place of a target's backend, for `judge`."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from tosa_harness.backend import Answer, Backend, Run
from tosa_harness.case import Case
from tosa_harness.engine.answers import Replay
from tosa_harness.engine.outcome import NotRun
from tosa_harness.engine.packs.pack import Pack
from tosa_harness.formats.run_folder import NoAnswer


class PackAnswers(Backend):
    """The `AnswerSource` of one target. As a backend, it only knows the device."""

    def __init__(self, target: str, packs: Sequence[Path], follow_up: Path | None) -> None:
        """`packs` starts with the first pack. Runs that they all lack go to `follow_up`."""
        self._target, self._packs = target, [Pack.open(path) for path in packs]
        self._follow_up = Pack.open(follow_up) if follow_up else None
        self.device = self._packs[0].index.devices.get(target, "")

    def backend_for(self, case: Case) -> Backend:
        return Replay(partial(self._answer, case), self)

    def supply(self, case: Case, wanted: Sequence[Run]) -> bool:
        if self._follow_up:
            for run in wanted:
                with suppress(NotRun):
                    self._answer(case, run)
                    continue
                self._follow_up.add(self._target, case, run)
        return False

    def finish(self, case: Case) -> float:
        return 0.0

    def _answer(self, case: Case, run: Run) -> Answer:
        """Return the first whole answer that any of the packs has for a run."""
        fault = "its folder is missing"
        for pack in self._packs:
            try:
                if (answer := pack.answer(self._target, case, run)) is not None:
                    return answer
            except NoAnswer as error:
                fault = str(error)
        raise NotRun(f"no answer in the pack: {fault}")
