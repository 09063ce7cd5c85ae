"""Renews the README's table of what passes on each compiler and driver.

    tosa-harness run --target=mlir --results=build/results/mlir.jsonl
    python -m scripts.status_table build/results

Each target in the result files gets its row written anew, and the other rows stay. A run must be
whole and green, so that every failure in the table is one that the target's lists explain.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from tosa_harness.engine.result import Result
from tosa_harness.report.merge import merge

HEADER = (
    "| Target | Runs on | Cases | Pass | Known failures | Not run |\n|---|---|--:|--:|--:|--:|\n"
)
_TABLE = re.compile(re.escape(HEADER) + r"((?:\|.*\n)*)")
_COLUMNS = (("pass",), ("xfail", "tolerated"), ("excluded",))


def row_of(results: Sequence[Result]) -> str:
    """Write the row of one target's results."""
    target = results[0].target
    if not all(result.is_green and result.whole_suite for result in results):
        sys.exit(f"the run on {target} is red, or is not of its whole suites")
    statuses = Counter(result.status for result in results)
    counts = [len(results), *(sum(statuses[status] for status in one) for one in _COLUMNS)]
    device = next(result.device for result in results if result.device)
    return f"| `{target}` | {device} | {' | '.join(f'{count:,}' for count in counts)} |\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="result files, or folders of them")
    parser.add_argument("--page", type=Path, default=Path(__file__).parents[1] / "README.md")
    arguments = parser.parse_args()
    merged = merge(arguments.results)
    if merged.gaps:
        sys.exit("\n".join(merged.gaps))
    by_target = defaultdict(list)
    for result in merged.results:
        by_target[result.target].append(result)

    text = arguments.page.read_text(encoding="utf-8")
    if not (table := _TABLE.search(text)):
        sys.exit(f"{arguments.page} has no table that starts with:\n{HEADER}")
    rows = {row.split("`")[1]: row for row in table[1].splitlines(keepends=True)}
    rows |= {target: row_of(results) for target, results in by_target.items()}
    renewed = text[: table.start(1)] + "".join(rows.values()) + text[table.end(1) :]
    arguments.page.write_text(renewed, encoding="utf-8")


if __name__ == "__main__":
    main()
