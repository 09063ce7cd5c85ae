"""The hooks that write a run's results to its output files, and sum them up on the terminal.

They also fail a run that checked nothing. Under xdist they run in the controller only.
"""

import os
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from tosa_harness.engine.planning import Plan
from tosa_harness.engine.result import Result
from tosa_harness.engine.text import printable
from tosa_harness.pytest_hooks import reports
from tosa_harness.pytest_hooks.collection import as_usage_error
from tosa_harness.pytest_hooks.failures import FailureList
from tosa_harness.pytest_hooks.modes import is_dry_run
from tosa_harness.report import outputs
from tosa_harness.report.html import write_report
from tosa_harness.report.progress import Progress
from tosa_harness.report.terminal import Tally
from tosa_harness.report.verdict import idle_complaints
from tosa_harness.saving import save

WORKER_OUTPUT = "tosa_scope"
"""The key under which a worker of xdist's hands its `RunScope` to the controller."""
_QUIET = -1
"""pytest's verbosity under one `-q`. A second one turns the lines of progress off."""


class RunScope(NamedTuple):
    """The fields of a `Plan` that say what must run for the run to have checked something."""

    whole_suites: list[str]
    run_in_other_shards: list[str]

    @classmethod
    def of(cls, plan: Plan) -> "RunScope":
        return cls(sorted(plan.whole_suites), sorted(plan.run_in_other_shards))


class Recorder:
    """Receives every result of the run.

    The output files are checked at once, but none is touched until `begin` or the first result, so
    a mistyped command leaves the last run's outputs as they are.
    """

    def __init__(self, config: pytest.Config) -> None:
        self._config, option = config, config.option
        self._is_dry_run = is_dry_run(config)
        self._arguments = list(config.args)
        self._results_path, self._report_path = (
            _path(option.tosa_results),
            _path(option.tosa_report),
        )
        junit = config.getoption("xmlpath", None)
        self._junit_path = Path(os.path.expandvars(junit)).expanduser() if junit else None
        with as_usage_error():
            outputs.check_outputs(
                (self._results_path, outputs.RESULTS),
                (self._report_path, outputs.HTML_REPORT),
                (self._junit_path, outputs.JUNIT),
            )
            if option.tosa_artifacts:
                outputs.check_folder(Path(option.tosa_artifacts))
        self.latest: Result | None = None
        self._scope: RunScope | None = None
        self._has_opened_outputs = False
        self._results_file: outputs.ResultsFile | None = None
        self._for_report: list[Result] = []
        self._tally, self._failures = Tally(), FailureList(config)
        self._progress = Progress()
        self._targets_that_ran: set[str] = set()
        self._complaints: list[str] = []
        self._notices: set[str] = set()

    def begin(self, scope: RunScope) -> None:
        """Note that the command is valid and has cases, though perhaps none in this shard."""
        self._scope = scope
        if self.latest is None:  # so that the time to collect the cases is not in the estimate
            self._progress = Progress()
        self._open_outputs()

    def _open_outputs(self) -> None:
        """Empty the outputs, so that a run that ends early leaves none that looks like its own."""
        if self._has_opened_outputs or self._is_dry_run:
            return
        self._has_opened_outputs = True
        with as_usage_error():
            if self._results_path:
                self._results_file = outputs.ResultsFile(self._results_path)
                self._config.add_cleanup(self._results_file.close)
            if self._report_path:
                outputs.write_output(self._report_path, "")

    def notify(self, line: str) -> None:
        """Print a line while the run goes on, but only once: each worker's backend may say it."""
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if terminal and line not in self._notices:
            self._notices.add(line)
            terminal.ensure_newline()
            if self._config.get_terminal_writer().width_of_current_line:  # `-q` ends no line itself
                terminal.write("\n")
            terminal.write_line(printable(line))

    def record(self, result: Result) -> None:
        if self._is_dry_run:
            return
        self._open_outputs()
        self._tally.add(result)
        self.latest = result
        if (line := self._progress.add(result)) and self._config.option.verbose >= _QUIET:
            self.notify(line)
        if result.ran:
            self._targets_that_ran.add(result.target)
        if self._report_path:
            self._for_report.append(result)
        if self._results_file:
            with as_usage_error():
                self._results_file.write(result)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_final = report.passed or report.failed or report.skipped  # not one that will be rerun
        if is_final and (result := reports.result_of(report)):
            self.record(result)
            if (
                report.when == "setup"
                and report.skipped
                and not self._config.option.tosa_cases_only
            ):
                # A marker, hook or fixture of the user's skipped it, which pytest takes as green.
                self._targets_that_ran.add(result.target)
            if report.passed:
                delattr(report, reports.RESULT)  # pytest keeps every report to the end

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """Name a failure by its status, and print no letter for a case: there are thousands."""
        if getattr(report, "when", "") != "call" or reports.IS_CASE not in report.keywords:
            return None
        if report.failed:
            return "failed", "", getattr(report, reports.RESULT)["status"].upper()
        if hasattr(report, "wasxfail"):
            return ("xfailed", "", "XFAIL") if report.skipped else None
        return ("passed", "", "PASSED") if report.passed else None

    def pytest_sessionstart(self) -> None:
        """In `tosa-harness run`, the lines of progress stand in for pytest's line for each file."""
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if terminal and self._config.option.tosa_cases_only:
            terminal.showfspath = False

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        junit, old_junit = self._junit_path, None
        never_began = self._config.option.tosa_cases_only and not self._has_opened_outputs
        if never_began and junit and junit.is_file() and not outputs.is_stream(junit):
            old_junit = junit.read_bytes()  # pytest writes its own even after a faulty command
        yield
        with as_usage_error():
            if junit and old_junit:
                save(junit, old_junit)
            if self._scope:
                self._settle_exit_status(session, self._scope)
            if self._report_path and self._for_report:
                done, total = len(self._for_report), self._for_report[0].total
                cut_short = f"the run ended after {done:,} of its {total:,} results"
                notes = [cut_short] if done < total else self._complaints
                write_report(self._for_report, self._report_path, notes)

    def _settle_exit_status(self, session: pytest.Session, scope: RunScope) -> None:
        """pytest does not count the cases that are excluded or in other shards, and we do."""
        if session.exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            return
        if not self._is_dry_run:
            ran = self._targets_that_ran.union(scope.run_in_other_shards)
            self._complaints = idle_complaints(scope.whole_suites, ran)
        session.exitstatus = (
            pytest.ExitCode.TESTS_FAILED if self._complaints else pytest.ExitCode.OK
        )

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        with self._failures.shortened(terminalreporter):
            yield
        if self._tally.has_results:
            is_verbose = self._config.option.verbose > 0
            if table := self._tally.table(every_op=is_verbose):
                terminalreporter.write_sep("=", "op by target")
                terminalreporter.write_line(f"{table}\n")
            terminalreporter.write_line(self._tally.summary(self._arguments, is_verbose))
        for complaint in self._complaints:
            terminalreporter.write_line(f"The run fails: {complaint}.", red=True, bold=True)


def _path(option: str | None) -> Path | None:
    return Path(option) if option else None
