"""One run, whoever drives it: the targets' lists applied before and after the pool's work."""

import shlex
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tosa_harness.case import Case, place
from tosa_harness.cases.files import portable
from tosa_harness.engine.artifacts import folder_for, save_data, save_log
from tosa_harness.engine.pool import Pool
from tosa_harness.engine.result import Result
from tosa_harness.engine.runner import Settings, blank_result
from tosa_harness.engine.selection import Selection
from tosa_harness.engine.shards import deal
from tosa_harness.engine.worker import Worker
from tosa_harness.targets.build import Target
from tosa_harness.targets.lists import enforce_glob, exclusion, narrowed_by, not_included
from tosa_harness.targets.selectors import outline_of

_REPEATED_OPTIONS = ("--build", "--option", "--input", "--seed", "--run-excluded", "--case-timeout")


@dataclass
class Run:
    arguments: Namespace
    selection: Selection
    workers: Callable[[], Sequence[Worker]]
    notify: Callable[[str], None]
    command: str
    """How the run was started, for rerun commands."""
    words: Sequence[str]
    """Its arguments as they were typed."""
    total: int = 0

    @cached_property
    def settings(self) -> Settings:
        folder = self.arguments.tosa_artifacts
        setups = self.selection.setups(self.arguments.tosa_case_timeout)
        return Settings(
            {t.name: replace(setups[t.name], suites=t.suites) for t in self.selection.targets},
            self.arguments.tosa_seed,
            Path(folder).resolve() if folder else None,
            details=bool(self.arguments.tosa_report or self.arguments.tosa_results),
        )

    @cached_property
    def pool(self) -> Pool:
        return Pool(self.settings, self.workers(), self.notify)

    def check(self) -> None:
        """Refuse faulty options, and lists that do not fit their suites."""
        self.selection.setups()
        if self.selection.unreadable:
            return
        read = set(self.selection.read)
        for target in self.selection.targets:
            if not self.selection.paths_given or any(map(target.holds, self.selection.collected)):
                enforce_glob(target, self.selection.cases, read)

    def excluded(self, case: Case, target: Target) -> Result | None:
        """Return the result of a case that the target does not run."""
        reason, left_out = "", False

        def device() -> str:
            return self.pool.device(target.name)

        if is_listed := target.holds(case.path):
            if entry := exclusion(target.spec, case, device):
                reason = "" if self.arguments.tosa_run_excluded else entry.reason
            elif not_included(target.spec, case, device) and not self.arguments.tosa_run_excluded:
                reason, left_out = "left out by `include`", True
        if not reason and (key := narrowed_by(target.spec, case, is_listed)):
            reason, left_out = f"left out by {key}", True
        if not reason:
            return None
        result = blank_result(case, self.settings.setups[target.name], outline_of(case), "excluded")
        result.message = result.reason = reason
        result.left_out, result.stage = left_out, "compile"
        return result

    def in_shard(self, pairs: Sequence[tuple[Case, Target]], runs: Sequence[bool]) -> list[bool]:
        """Mark the pairs of this shard. A case stays whole, and costs only where it `runs`."""
        index, count = self.arguments.tosa_shard
        if count == 1:
            return [True] * len(pairs)
        # Shards on unlike machines must still agree, so no cost may depend on the device.
        by_device = {t for t in self.selection.targets if any(e.device for *_, e in t.entries())}
        counted = (run or target in by_device for (_, target), run in zip(pairs, runs, strict=True))
        return [shard == index - 1 for shard in deal([c for c, _ in pairs], counted, count)]

    def finish(self, result: Result, case: Case, target: Target) -> Result:
        """Apply the target's xfails, and add what only the run as a whole knows."""
        result.shard = "{}/{}".format(*self.arguments.tosa_shard)
        result.seed, result.total = self.arguments.tosa_seed, self.total
        if result.status != "excluded" and target.spec.xfail and target.holds(case.path):
            _apply_xfails(result, case, target)
        if result.status not in ("pass", "excluded"):
            result.rerun = self._rerun(case, target)
        if not result.is_green and (root := self.settings.artifacts):
            folder = folder_for(root, result)
            if result.status in ("crash", "timeout"):  # the worker did not live to do it
                with suppress(Exception):
                    save_data(folder, case.trial(result.seed), None, {})
            save_log(folder, result)
        return result

    def _rerun(self, case: Case, target: Target) -> str:
        is_target = target.name in self.selection.build.targets and target.source is not None
        words = [f"--{'target' if is_target else 'backend'}={target.name}"]
        for word, following in zip(self.words, [*self.words[1:], ""], strict=False):
            if word.partition("=")[0] in _REPEATED_OPTIONS:
                words.append(
                    word if "=" in word or word == "--run-excluded" else f"{word}={following}"
                )
        where = place(case.path) if case.path.is_dir() else f"{portable(case.path)}::{case.name}"
        return f"{self.command} {shlex.join([*words, where])}"


def _apply_xfails(result: Result, case: Case, target: Target) -> None:
    about = target.spec.about("xfail", case.test)
    entries = [(index, entry) for index, entry in about if entry.selects(case, result.device)]
    if not entries or not result.reached:
        return
    passed = result.is_green
    for _, entry in entries:
        if result.status == entry.status and entry.stage in (None, result.stage):
            result.message = f"{result.status}, as expected: {entry.reason}\n{result.message}"
            result.status, result.reason, result.detail = "xfail", entry.reason, {}
            return
    if passed and any(entry.status == "flaky" for _, entry in entries):
        return
    index, entry = entries[0]
    where = place(*target.place("xfail", index))
    if passed:
        result.status, result.reason = "xpass", entry.reason
        result.message = (
            f"it passes, but {where} expects {entry.status}: narrow or delete that entry"
        )
    else:
        stage = f" at stage {entry.stage}" if entry.stage else ""
        found = f"{result.status} at stage {result.stage}"
        result.message += f"\n\n{where} expects {entry.status}{stage}, not {found}"
