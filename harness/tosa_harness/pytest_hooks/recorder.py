"""The hooks that write results down and sum them up. Under xdist they run in the controller."""

import os
from collections import Counter
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import pytest

from tosa_harness.cases.files import MANIFESTS, MODELS
from tosa_harness.engine.result import Result
from tosa_harness.pytest_hooks.collection import as_usage_error
from tosa_harness.report.terminal import Tally

_MOST_FAILURES = 30
_MOST_OF_A_KIND = 2


@dataclass(frozen=True)
class _Cause:
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class _Failure:
    """A report's text, with the line that pytest's short summary takes in place of all of it."""

    text: str
    reprcrash: _Cause

    def __str__(self) -> str:
        return self.text


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self.config, self.tally = config, Tally()
        self.kept: list[Result] = []
        self.notices: set[str] = set()
        self.file: TextIO | None = None
        self.total = 0
        if config.option.collectonly:
            return
        if name := config.option.tosa_results:
            self.file = _emptied(Path(name))
        if name := config.option.tosa_report:
            _emptied(Path(name)).close()
        if name := config.option.tosa_artifacts:
            _check_folder(Path(name))

    def notify(self, line: str) -> None:
        """Pass on, once, a line that a backend printed while it started."""
        terminal = self.config.pluginmanager.get_plugin("terminalreporter")
        if terminal and line not in self.notices:
            self.notices.add(line)
            terminal.write_line(line)

    def record(self, result: Result) -> None:
        if self.config.option.collectonly:
            return
        self.tally.add(result)
        self.total = result.total
        if self.config.option.tosa_report:
            self.kept.append(result)
        if self.file:
            try:
                self.file.write(result.to_json() + "\n")
            except OSError as error:
                raise _unwritable(self.file.name, error) from None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if fields := getattr(report, "tosa_result", None):
            self.record(Result(**fields))
            if report.passed:
                del report.tosa_result  # pytest keeps every report

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """Print no dot for a pass: there are tens of thousands."""
        fields = getattr(report, "tosa_result", None)
        if fields and report.failed:
            return "failed", "F", fields["status"].upper()
        is_case = "tosa" in getattr(report, "keywords", ())
        return ("passed", "", "PASSED") if is_case and report.passed else None

    def pytest_unconfigure(self) -> None:
        if self.file:
            with suppress(OSError):  # each line is flushed, so `record` has reported it
                self.file.close()

    def pytest_sessionfinish(self) -> None:
        if self.kept:
            from tosa_harness.report.html import write_report

            short = f"the run ended after {len(self.kept):,} of its {self.total:,} results"
            notes = [short] if len(self.kept) < self.total else []
            with as_usage_error():
                write_report(self.kept, Path(self.config.option.tosa_report), notes)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        failed = terminalreporter.stats.get("failed", [])
        shown = failed if self.config.option.verbose > 0 else _sample(failed)
        for report in shown:
            if fields := getattr(report, "tosa_result", None):
                cause = _Cause(fields["message"].partition("\n")[0])
                report.longrepr = _Failure(str(report.longrepr), cause)
        if failed:
            terminalreporter.stats["failed"] = shown
        yield
        if failed:
            terminalreporter.stats["failed"] = failed
        if len(shown) < len(failed):
            terminalreporter.write_line(
                f"{len(failed) - len(shown)} more failures; -v shows them all"
            )
        if self.tally.totals:
            terminalreporter.write_sep("=", "op by target")
            terminalreporter.write_line(self.tally.text())


def _emptied(path: Path) -> TextIO:
    """A run that ends early must not leave an earlier run's file looking like its own."""
    if path.suffix.lower() in (*MANIFESTS, *MODELS):
        raise pytest.UsageError(f"{path}: output is not written over a test; is a name missing?")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("w", encoding="utf-8", buffering=1)
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: object, error: OSError) -> pytest.UsageError:
    return pytest.UsageError(f"{path}: cannot write it: {error.strerror}")


def _check_folder(path: Path) -> None:
    there = next(one for one in (path.absolute(), *path.absolute().parents) if os.path.lexists(one))
    if not there.is_dir() or not os.access(there, os.W_OK):
        raise pytest.UsageError(f"{path}: {there} is no folder that can be written to")


def _sample(reports: list[pytest.TestReport]) -> list[pytest.TestReport]:
    """Keep a few failures of each kind, and all that are not cases."""
    seen: Counter[tuple[str, ...]] = Counter()
    shown: list[pytest.TestReport] = []
    for report in reports:
        fields = getattr(report, "tosa_result", None)
        if fields and len(reports) > _MOST_FAILURES // 3:
            kind = (fields["target"], fields["status"], fields["test"] if fields["reached"] else "")
            seen[kind] += 1
            if seen[kind] > _MOST_OF_A_KIND or len(shown) >= _MOST_FAILURES:
                continue
        shown.append(report)
    return shown
