"""Prints counts as a Markdown table, ready to paste into the docs."""

from collections import Counter
from collections.abc import Mapping, Sequence


def print_table(heading: str, rows: Mapping[str, Counter[str]], columns: Sequence[str]) -> None:
    """Print a row for each counter. Whatever they count beyond `columns` gets a column too."""
    names = list(dict.fromkeys([*columns, *(name for row in rows.values() for name in row)]))
    lines = [[heading, *names], ["---"] * (len(names) + 1)]
    lines += [[label, *(str(row[name]) for name in names)] for label, row in rows.items()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print()
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
