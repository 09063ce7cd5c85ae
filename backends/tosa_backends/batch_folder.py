"""The folder `{pack}` of a `batch` command: many runs, and how far the command has got with them.

A run is one graph with its inputs, in a folder of its own. The command may take the runs in any
order, and answers each with outputs or with a file such as `error`.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tosa_harness import Run
from tosa_harness.toolkit.graphs import Tensor
from tosa_harness.toolkit.run_folders import RUNS, NoAnswer, RunFiles, write_run_folder

_Answer = dict[str, Tensor] | Exception


class BatchFolder:
    """Writes the folders of a batch's runs, whose names sort in the runs' order."""

    def __init__(self, path: Path, runs: Sequence[Run]) -> None:
        self._files = [RunFiles(run.graph) for run in runs]
        self._folders = [path / RUNS / f"{number:05}" for number in range(len(runs))]
        for run, files, folder in zip(runs, self._files, self._folders, strict=True):
            write_run_folder(folder, files.contents(run.inputs))
        self._seconds = max((run.seconds for run in runs if run.seconds), default=None)
        self._changes = self._changes_by_run()
        self._changed_at = time.monotonic()

    def is_stalled(self) -> bool:
        """Say whether the command has added no file to any run for as long as one run may take."""
        if (changes := self._changes_by_run()) != self._changes:
            self._changes, self._changed_at = changes, time.monotonic()
        return self._seconds is not None and time.monotonic() - self._changed_at > self._seconds

    def answer(self, index: int) -> _Answer:
        """Read one run's answer, or raise `NoAnswer`."""
        return self._files[index].answer(self._folders[index])

    def answers(self) -> list[_Answer | None]:
        """Read the answer of each run, or None where there is no whole one."""
        answers: list[_Answer | None] = [None] * len(self._folders)
        for index in range(len(answers)):
            with suppress(NoAnswer):
                answers[index] = self.answer(index)
        return answers

    def finished_answers(self) -> list[_Answer | None]:
        """Read the answers of a command that failed, but for the last, at which it may have.

        File times are coarse, so several answers may be the last.
        """
        dated = list(zip(self.answers(), self._changes_by_run(), strict=True))
        last = max((changed for answer, changed in dated if answer is not None), default=0)
        return [None if changed == last else answer for answer, changed in dated]

    def _changes_by_run(self) -> list[int]:
        """Return the time at which a file was last added to each run."""
        return [max(_changed(folder), _changed(folder / "outputs")) for folder in self._folders]


def _changed(folder: Path) -> int:
    try:
        return folder.stat().st_mtime_ns
    except OSError:  # a command may replace the folder with one from the device
        return 0
