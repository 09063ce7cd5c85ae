"""One run, whoever drives it: the targets' lists applied before and after the pool's work."""

import shlex
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tosa_harness.case import Case, place
from tosa_harness.run.artifacts import folder_for, save_data, save_log
from tosa_harness.run.pool import Pool
from tosa_harness.run.result import Result
from tosa_harness.run.runner import Settings, blank_result
from tosa_harness.run.selection import Selection, cost, partition
from tosa_harness.run.worker import Worker
from tosa_harness.suite.build import Target
from tosa_harness.suite.files import portable
from tosa_harness.suite.lists import enforce_glob, exclusion, narrowed_by, not_included
from tosa_harness.suite.selectors import outline_of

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
    def pool(self) -> Pool:
        folder = self.arguments.tosa_artifacts
        setups = self.selection.setups(self.arguments.tosa_case_timeout)
        settings = Settings(
            {t.name: replace(setups[t.name], suites=t.suites) for t in self.selection.targets},
            self.arguments.tosa_seed,
            Path(folder).resolve() if folder else None,
            details=bool(self.arguments.tosa_report or self.arguments.tosa_results),
        )
        return Pool(settings, self.workers(), self.notify)

    def enforce_lists(self) -> None:
        read = set(self.selection.read)
        for target in self.selection.targets:
            if not self.selection.paths_given or any(map(target.holds, self.selection.collected)):
                enforce_glob(target, self.selection.cases, read)

    def excluded(self, case: Case, target: Target) -> Result | None:
        """Return the result of a case that the target does not run."""
        reason, left_out = "", False

        def device() -> str:
            return self.pool.device(target.name)

        if target.holds(case.path):
            if entry := exclusion(target.spec, case, device):
                reason = "" if self.arguments.tosa_run_excluded else entry.reason
            elif not_included(target.spec, case, device) and not self.arguments.tosa_run_excluded:
                reason, left_out = "left out by `include`", True
        if not reason and (key := narrowed_by(target.spec, case, target.holds(case.path))):
            reason, left_out = f"left out by {key}", True
        if not reason:
            return None
        result = blank_result(
            case, self.pool.settings.setups[target.name], outline_of(case), "excluded"
        )
        result.message = result.reason = reason
        result.left_out, result.stage = left_out, "compile"
        return result

    def in_shard(self, pairs: Sequence[tuple[Case, Target]], runs: Sequence[bool]) -> list[bool]:
        """Mark the pairs of this shard. A case stays whole, and costs only where it `runs`."""
        index, count = self.arguments.tosa_shard or (1, 1)
        if count == 1:
            return [True] * len(pairs)
        costs: dict[tuple[str, str, str], float] = {}
        keys = [(case.test, case.name, place(case.path)) for case, _ in pairs]
        # Shards on unlike machines must still agree, so no cost may depend on the device.
        by_device = {t for t in self.selection.targets if any(e.device for *_, e in t.entries())}
        for key, (case, target), running in zip(keys, pairs, runs, strict=True):
            counts = running or target in by_device
            costs[key] = costs.get(key, 0) + (cost(case) if counts else 0.01)
        ordered = sorted(costs)
        shards = dict(zip(ordered, partition([costs[key] for key in ordered], count), strict=True))
        return [shards[key] == index - 1 for key in keys]

    def finish(self, result: Result, case: Case, target: Target) -> Result:
        """Apply the target's xfails, and add what only the run as a whole knows."""
        index, count = self.arguments.tosa_shard or (1, 1)
        result.seed, result.shard, result.total = (
            self.arguments.tosa_seed,
            f"{index}/{count}",
            self.total,
        )
        if result.status != "excluded" and target.spec.xfail and target.holds(case.path):
            _apply_xfails(result, case, target)
        if result.status not in ("pass", "excluded"):
            result.rerun = self._rerun(case, target)
        if not result.is_green and (root := self.pool.settings.artifacts):
            folder = folder_for(root, result.target, result.test, result.case)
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
    entries = [(i, e) for i, e in enumerate(target.spec.xfail) if e.selects(case, result.device)]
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
