"""Carrying a `Result` on pytest's test report, which is what xdist sends between processes."""

from dataclasses import replace
from typing import Any, Literal

import pytest

from tosa_harness.engine.result import Result
from tosa_harness.report.terminal import failure_text

RESULT = "tosa_result"
"""The attribute of a report that holds a result's fields, as a dict."""
IS_CASE = "tosa_harness/case"
"""A keyword of each report that was given a result, which stays when the result is taken off.
Folders' names are keywords too, so this is one that no folder can have."""
_BLANK = Result(target="", backend="", test="", case="", status="")


def result_of(report: pytest.TestReport) -> Result | None:
    fields = getattr(report, RESULT, None)
    return _BLANK.changed(**fields) if fields else None


def attach(report: pytest.TestReport, result: Result) -> None:
    setattr(report, RESULT, vars(result))
    report.keywords = {**report.keywords, IS_CASE: 1}


def direct_report(item: pytest.Item, result: Result) -> pytest.TestReport:
    """Make the report that pytest's protocol would have made for the call of a case."""
    outcome: Literal["passed", "failed", "skipped"] = "passed"
    text: Any = None
    extra: dict[str, Any] = {RESULT: vars(result), "duration": result.seconds}
    if not result.is_green:
        outcome, text = "failed", failure_text(result)
    elif result.status == "xfail":
        outcome, text, extra["wasxfail"] = "skipped", failure_text(result), result.reason
    elif result.status == "excluded":
        outcome, text = "skipped", (result.file, result.line or 0, result.reason)
    return pytest.TestReport(
        item.nodeid, item.location, {IS_CASE: 1}, outcome, text, "call", **extra
    )


def as_pytest_judged(result: Result, report: pytest.TestReport, raised: bool) -> Result:
    """Make a result agree with pytest's verdict, which markers and hooks may have changed.

    `raised` says whether the test's call ended in an exception.
    """
    if report.failed and result.status == "xfail":  # under --runxfail
        return replace(result, status=result.observed)
    if report.failed and result.is_green:  # a strict xfail marker passed, or a hook raised
        return replace(result, status="error" if raised else "xpass", message=report.longreprtext)
    if hasattr(report, "wasxfail") and report.skipped and not result.is_green and result.reached:
        return replace(result, status="xfail", reason=report.wasxfail, detail={})
    return result
