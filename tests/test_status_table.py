"""The script that renews the README's table of what passes."""

from scripts.status_table import HEADER
from tests.command import harness, write

BUILD = """
    targets:
      mine:
        suite: builtin:tosa_ops/logical_not.yaml
        backend: reference
        include: ["*"]
        exclude: [{case: truth_table, reason: r}]
"""
OTHER = "| `other` | a GPU | 3 | 3 | 0 | 0 |\n"


def renewed(folder, *selection):
    write(folder / "BUILD.yaml", BUILD)
    page = write(folder / "page.md", f"Before\n\n{HEADER}| `mine` | old |\n{OTHER}\nAfter\n")
    harness("run", *selection, "--jobs=0", "--results=results.jsonl", cwd=folder)
    done = harness(folder / "results.jsonl", f"--page={page}", module="scripts.status_table")
    return done, page.read_text()


def test_only_the_row_of_the_run_is_renewed(tmp_path):
    done, text = renewed(tmp_path)
    count = len((tmp_path / "results.jsonl").read_text().splitlines())
    row = f"| `mine` | numpy | {count} | {count - 1} | 0 | 1 |\n"
    assert (done.code, text) == (0, f"Before\n\n{HEADER}{row}{OTHER}\nAfter\n")


def test_a_part_of_a_suite_is_refused(tmp_path):
    done, text = renewed(tmp_path, "-k", "sizes")
    assert done.code == 1 and "whole suites" in done.output and "| `mine` | old |" in text
