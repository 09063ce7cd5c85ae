"""Choosing cases by path, `path::case`, `-k` and `-m`, for the commands that are not pytest."""

import argparse
import re
from collections.abc import Callable, Iterable

from jinja2 import TemplateError

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import keyword_of, names_of
from tosa_harness.cases.templates import expression
from tosa_harness.engine.selection import Selection
from tosa_harness.options import add_selection

_WORD = re.compile(r"[^\s()]+")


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
    targets = [*selection.build.targets, *(target.name for target in selection.targets)]
    cases = [
        case
        for path, names in selection.wanted(arguments.paths, targets).items()
        for case in selection.cases(path)
        if names is None or not names.isdisjoint(names_of(case, targets))
    ]
    if arguments.keywords:
        cases = _where(cases, arguments.keywords, _has_keyword)
    if arguments.markers:
        cases = _where(cases, arguments.markers, lambda case, word: word in case.markers)
    if not cases:
        raise BadInput("no case is selected")
    return cases


def _has_keyword(case: Case, word: str) -> bool:
    names = (case.name, keyword_of(case.path), *case.markers)
    return any(word.lower() in name.lower() for name in names)


def _where(cases: Iterable[Case], source: str, holds: Callable[[Case, str], bool]) -> list[Case]:
    """pytest's parser is private. With a variable for each word, jinja2 reads the same grammar."""
    words = dict.fromkeys(w for w in _WORD.findall(source) if w not in ("and", "or", "not"))
    names = {word: f"word{index}" for index, word in enumerate(words)}
    try:
        is_true = expression(_WORD.sub(lambda word: names.get(word[0], word[0]), source))
        return [case for case in cases if is_true({names[w]: holds(case, w) for w in words})]
    except (TemplateError, TypeError):
        raise BadInput(f"bad expression {source!r}: join words by and, or, not and ( )") from None
