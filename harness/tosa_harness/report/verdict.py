"""The rule that a run which checked nothing fails, though none of its results does.

`excluded` is a green status, so without this rule a list that excludes every case would keep CI
green even if the backend no longer existed. `run` and `report` both apply it.
"""

from collections.abc import Collection, Iterable


def idle_complaints(whole_suites: Iterable[str], ran: Collection[str]) -> list[str]:
    """Return a sentence for each way in which a run checked nothing.

    `whole_suites` are the targets for which every case of their suites was selected. `ran` are
    those whose backend was handed a case, in any shard. A narrower selection may well be excluded
    on one target, so it only has to run somewhere.
    """
    complaints = [
        f"no case of the suite of target {target} reached its backend"
        for target in whole_suites
        if target not in ran
    ]
    return complaints if complaints or ran else ["no case reached a backend"]
