"""The arguments by which `show`, `export` and `reduce` choose cases, as `run` does."""

import argparse

from tosa_harness.engine.catalog import Catalog
from tosa_harness.options import add_expressions, add_selection, selection_of


def declare(parser: argparse.ArgumentParser, nargs: str = "*") -> None:
    """Declare the tests, `-k`, `-m` and the targets. With `nargs="+"`, a test must be named."""
    parser.add_argument(
        "paths", nargs=nargs, metavar="TEST[::CASE]", help="a file or folder, or a test's name"
    )
    add_expressions(parser.add_argument)
    add_selection(parser.add_argument)


def catalog_of(arguments: argparse.Namespace) -> Catalog:
    return Catalog(selection_of(arguments, arguments.paths))
