"""Keeping pytest's closing list of failures readable when thousands of cases fail."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from tosa_harness.pytest_hooks.reports import result_of
from tosa_harness.report.words import headline

_MOST_FAILURES = 30
_MOST_OF_A_KIND = 2
_FEW_FAILURES = 10
"""Up to this many, all failures are shown, however alike they are."""


class FailureList:
    """Chooses the failures that pytest prints in full, and words their lines in its summary."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._shown: list[pytest.TestReport] = []
        config.pluginmanager.register(self)

    @contextmanager
    def shortened(self, terminal: pytest.TerminalReporter) -> Iterator[None]:
        """Within this context, pytest knows only a sample of the failures, unless `-v` is given."""
        failed = terminal.stats.get("failed", [])
        self._shown = failed if self._config.option.verbose > 0 else _sample(failed)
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
            terminal.write_line(f"{hidden} more failures; -v shows them all")

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self) -> None:
        """pytest calls this after it has printed the failures, and before its short summary."""
        self._use_headlines()

    def _use_headlines(self) -> None:
        """pytest quotes the start of a failure's text, which says where it is. Quote the cause."""
        for report in self._shown:
            if result := result_of(report):
                report.longrepr = headline(result)


def _sample(reports: list[pytest.TestReport]) -> list[pytest.TestReport]:
    """Keep a few failures of each target, status and test, and all that are not cases."""
    seen: Counter[tuple[str, ...]] = Counter()
    shown: list[pytest.TestReport] = []
    for report in reports:
        if len(reports) > _FEW_FAILURES and (result := result_of(report)):
            # A backend that cannot start fails all tests alike.
            kind = (result.target, result.status, result.test if result.reached else "")
            seen[kind] += 1
            if seen[kind] > _MOST_OF_A_KIND or len(shown) >= _MOST_FAILURES:
                continue
        shown.append(report)
    return shown
