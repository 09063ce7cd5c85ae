"""Applying a target's `xfail` list, the failures that it expects, to a result."""

from dataclasses import replace

from tosa_harness.case import Case, place
from tosa_harness.engine.describing import with_note
from tosa_harness.engine.result import Result
from tosa_harness.targets.build import Target


def apply_xfails(result: Result, case: Case, target: Target) -> Result:
    """Turn a failure that an entry expects into `xfail`, and a pass against one into `xpass`.

    Any other failure keeps its status, and its message says what was expected instead.
    """
    candidates = target.spec.entries_for_test("xfail", case.test)
    entries = [(index, entry) for index, entry in candidates if entry.selects(case, result.device)]
    if not entries or not result.reached:
        return result
    for _, entry in entries:
        if result.status == entry.status and entry.stage in (None, result.stage):
            return replace(result, status="xfail", reason=entry.reason, detail={})
    if result.is_green and any(entry.status == "flaky" for _, entry in entries):
        return result
    index, entry = entries[0]
    where = place(*target.place("xfail", index))
    if result.is_green:
        message = f"it passes, but {where} expects {entry.status}: narrow or delete that entry"
        return replace(result, status="xpass", reason=entry.reason, message=message)
    stage = f" at stage {entry.stage}" if entry.stage else ""
    found = f"{result.status} at stage {result.stage}"
    return with_note(result, f"{where} expects {entry.status}{stage}, not {found}")
