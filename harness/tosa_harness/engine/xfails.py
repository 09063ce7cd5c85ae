"""Applying a target's `xfail` list, the failures that it expects, to a result.

A target is one backend with its suites, and each entry of its list selects some cases. At the
target's own seed the list is exact: each entry's cases must fail as it says, and no others may. At
another seed the data differ, and a known bug may show in other cases or in none. There an entry
that names its `cause` excuses that cause in any case, and its cases are free to pass.
"""

from tosa_harness.case import Case, place
from tosa_harness.engine.describing import with_note
from tosa_harness.engine.result import Result
from tosa_harness.targets.build import Target
from tosa_harness.targets.patterns import matches_patterns
from tosa_harness.targets.selectors import ExpectedFailure


def apply_xfails(result: Result, case: Case, target: Target) -> Result:
    """Turn a failure that an entry expects into `xfail`, and a pass against one into `xpass`.

    Any other failure keeps its status. If an entry is about its case or its cause, its message
    says why that is no excuse.
    """
    if not result.reached:
        return result
    spec = target.spec
    is_exact = result.seed == spec.seed
    selecting = [
        (index, entry)
        for index, entry in spec.indexed("xfail").for_case(case)
        if (entry.applies_at_seed(spec.seed) if is_exact else not entry.cause)
        and entry.selects(case, result.device)
    ]
    if result.is_green:
        # That a backend refuses an invalid graph is no sign that it can run the valid ones.
        if result.invalid:
            selecting = [(i, e) for i, e in selecting if e.cause or e.case or e.cases]
        if not selecting or any(entry.status == "flaky" for _, entry in selecting):
            return result
        index, entry = selecting[0]
        message = f"it passes, but {_expectation(target, index)}: narrow or delete that entry"
        return result.changed(status="xpass", reason=entry.reason, message=message)
    of_its_cause = [
        (index, entry)
        for index, entry in spec.indexed("xfail").for_cause(result.cause)
        if matches_patterns(result.device, entry.device)
    ]
    for _, entry in selecting if is_exact else selecting + of_its_cause:
        if entry.expects(result.status, result.stage, result.cause):
            return result.changed(status="xfail", reason=entry.reason, detail={})
    if is_exact and of_its_cause and not selecting:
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
