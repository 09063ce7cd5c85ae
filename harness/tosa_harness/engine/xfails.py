"""Applying a target's `xfail` list, the failures that it expects, to a result.

A target is one backend with its suites, and each entry of its list selects some cases.
`targets/known_failures.py` finds the entries, and this module makes a status and a message of them.
"""

from tosa_harness.case import Case, place
from tosa_harness.engine.describing import with_note
from tosa_harness.engine.result import Result
from tosa_harness.targets.build import Target
from tosa_harness.targets.selectors import ExpectedFailure


def apply_xfails(result: Result, case: Case, target: Target) -> Result:
    """Turn a failure that an entry expects into `xfail`, and a pass against one into `xpass`.

    Any other failure keeps its status. If an entry is about its case or its cause, its message
    says why that is no excuse.
    """
    if not result.reached:
        return result
    known = target.spec.known_failures
    if not result.is_green and (excuse := known.excuse_for(case, result)):
        unlisted = result.seed != known.seed and not known.lists_case(case, result)
        return result.changed(status="xfail", reason=excuse.reason, unlisted=unlisted, detail={})
    selecting = known.selecting(case, result)
    if result.is_green:
        # That a backend refuses an invalid graph is no sign that it can run the valid ones.
        if result.invalid:
            selecting = [(i, e) for i, e in selecting if e.cause or e.case or e.cases]
        if not selecting or any(entry.status == "flaky" for _, entry in selecting):
            return result
        index, entry = selecting[0]
        message = f"it passes, but {_expectation(target, index)}: narrow or delete that entry"
        return result.changed(status="xpass", reason=entry.reason, message=message)
    of_its_cause = known.naming_cause(result)
    if result.seed == known.seed and of_its_cause and not selecting:
        where = place(*target.place("xfail", of_its_cause[0][0]))
        return with_note(result, f"{where} knows this cause, but does not list this case")
    if entries := selecting + of_its_cause:
        index, entry = entries[0]
        cause = f" with the cause {result.cause}" if entry.cause else ""
        found = f"{result.status} at stage {result.stage}{cause}"
        return with_note(result, f"{_expectation(target, index)}, not {found}")
    return result


def _expectation(target: Target, index: int) -> str:
    """Say where an entry is, and what it expects, as in `BUILD.yaml:9 expects error`."""
    entry: ExpectedFailure = target.spec.xfail[index]
    status = "a failure" if entry.takes_any_status else entry.status
    stage = f" at stage {entry.stage}" if entry.stage else ""
    cause = f" with the cause {' or '.join(entry.cause)}" if entry.cause else ""
    return f"{place(*target.place('xfail', index))} expects {status}{stage}{cause}"
