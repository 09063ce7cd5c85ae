"""Printing a run's failures by cause, so that thousands of them stay readable.

The list of causes comes first. pytest then prints the details of one case for each of the commonest
causes. With `-v`, nothing is left out of either.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from tosa_harness.pytest_hooks.reports import result_of
from tosa_harness.report.causes import CauseGroup, by_cause
from tosa_harness.report.terminal import cause_lines
from tosa_harness.report.words import counted, headline

_MOST_IN_DETAIL = 10
_MOST_CAUSES = 100


class FailureList:
    """Chooses the failures that pytest prints in full, and words their lines in its summary."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._shown: list[pytest.TestReport] = []
        config.pluginmanager.register(self)

    @property
    def _shows_all(self) -> bool:
        return bool(self._config.option.verbose > 0)

    @contextmanager
    def shortened(self, terminal: pytest.TerminalReporter) -> Iterator[None]:
        """Print the causes. Within the context, pytest knows one failure of each, unless `-v`."""
        failed = terminal.stats.get("failed", [])
        results = [(report, result_of(report)) for report in failed]
        causes = by_cause(result for _, result in results if result)
        if causes:
            self._print_causes(terminal, causes)
        examples = {id(group.smallest) for group in causes[:_MOST_IN_DETAIL]}
        self._shown = [
            report
            for report, result in results
            if self._shows_all or result is None or id(result) in examples  # None: a Python test
        ]
        texts = [report.longrepr for report in self._shown]
        if self._config.option.tbstyle == "line":
            self._use_headlines()
        if failed:
            terminal.stats["failed"] = self._shown
        yield
        for report, text in zip(self._shown, texts, strict=True):
            report.longrepr = text
        if failed:
            terminal.stats["failed"] = failed
        if hidden := len(failed) - len(self._shown):
            terminal.write_line(f"{counted(hidden, 'more failure')}; -v shows them all")

    def _print_causes(self, terminal: pytest.TerminalReporter, causes: list[CauseGroup]) -> None:
        failures = counted(sum(len(group.results) for group in causes), "failure")
        terminal.write_sep("=", f"{counted(len(causes), 'cause')} of {failures}")
        shown = causes if self._shows_all else causes[:_MOST_CAUSES]
        for heading, *details in map(cause_lines, shown):
            terminal.write_line(heading, red=True, bold=True)
            terminal.write_line("\n".join([*details, ""]))
        if hidden := len(causes) - len(shown):
            terminal.write_line(f"{counted(hidden, 'rarer cause')}; -v shows them all")

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self) -> None:
        """pytest calls this after it has printed the failures, and before its short summary."""
        self._use_headlines()

    def _use_headlines(self) -> None:
        """pytest quotes the start of a failure's text, which is its place. Quote its message."""
        for report in self._shown:
            if result := result_of(report):
                report.longrepr = headline(result)
