"""Choosing cases by path, `path::case`, `-k` and `-m`, for the commands that are not pytest."""

import argparse
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from tosa_harness.case import BadInput, Case
from tosa_harness.options import add_selection
from tosa_harness.run.selection import Selection
from tosa_harness.suite.document import unknown
from tosa_harness.suite.files import tests_in


def declare(parser: argparse.ArgumentParser, count: str = "*") -> None:
    parser.add_argument(
        "paths", nargs=count, metavar="TEST[::CASE]", help="a file or folder, or a test's name"
    )
    parser.add_argument("-k", dest="keywords", metavar="EXPRESSION", help="as pytest's -k")
    parser.add_argument("-m", dest="markers", metavar="EXPRESSION", help="as pytest's -m")
    add_selection(parser.add_argument)


def selected(arguments: argparse.Namespace, selection: Selection | None = None) -> list[Case]:
    """Return the cases asked for, or with no paths, those of the targets' suites."""
    selection = selection or Selection.of(arguments)
    words = arguments.paths or map(str, selection.suites)
    cases = [case for word in words for case in _named(word, selection)]
    if arguments.keywords:
        cases = _where(
            cases, arguments.keywords, lambda c, w: w.lower() in f"{c.test} {c.name}".lower()
        )
    if arguments.markers:
        cases = _where(cases, arguments.markers, lambda case, word: word in case.markers)
    if not cases:
        raise BadInput("no case is selected")
    return cases


def _named(word: str, selection: Selection) -> list[Case]:
    where, _, name = word.partition("::")
    if Path(where).exists():
        paths = tests_in(selection.spelt(Path(os.path.abspath(where))))  # noqa: PTH100 - keeps links
    else:
        paths = [path for found in selection.named(where) for path in tests_in(found)]
    cases = [case for path in paths for case in selection.cases(path)]
    if not name:
        return cases
    # pytest's ids end in the target.
    for wanted in (name, *(name.removesuffix(f"[{target}]") for target in selection.build.targets)):
        if found := [case for case in cases if wanted in (case.name, case.name.partition("[")[0])]:
            return found
    raise BadInput(f"{where}: {unknown('case', name, (case.name for case in cases))}")


def _where(cases: Iterable[Case], source: str, holds: Callable[[Case, str], bool]) -> list[Case]:
    from _pytest.mark.expression import Expression

    try:
        expression = Expression.compile(source)
    except SyntaxError as error:
        raise BadInput(f"bad expression {source!r}: {error.msg}") from None

    def is_wanted(case: Case) -> bool:
        return expression.evaluate(lambda word, /, **_: holds(case, word))

    return list(filter(is_wanted, cases))
